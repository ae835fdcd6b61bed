"""What `repair` and changed partitions send to a metastore, and what they leave alone."""

import copy as copying
import json

import pytest
from hive_support import DAYS, conf, hive, stand_in  # noqa: F401
from support import DONE, FAILED, USAGE, paimonmaint

# ruff: noqa: F811

DROP = ("drop_partition", "--partition", "dt=2024-07-01")


def repair(hive, *flags, **options):
    return paimonmaint("repair", *hive.flags, *flags, "--format", "json", **options)


def changes(run):
    return [(row["table"], row["kind"], row["action"]) for row in run.rows]


def edit_schema(table, **changed):
    path = table.path / "schema/schema-0"
    path.write_text(json.dumps(json.loads(path.read_text()) | changed))


@pytest.fixture
def listed(orders, hive):
    """`orders`, with its partitions in the metastore."""
    orders.store_option("metastore.partitioned-table", "true")
    hive.tables.clear()
    repair(hive)
    assert hive.partitions == DAYS
    hive.calls.clear()
    return orders


def test_all_is_registered_as_planned_and_only_once(orders, copy, hive):
    copy("append", "Log")
    orders.store_option("metastore.partitioned-table", "true")
    hive.tables.clear(), hive.databases.clear()
    flags, before = ("--warehouse", orders.warehouse), orders.state()

    plan = repair(hive, *flags, "--dry_run")
    assert not hive.databases and not hive.tables and not hive.partitions
    assert repair(hive, *flags).rows == plan.rows
    assert changes(plan) == [
        ("db", "database", "create"),
        ("db.Log", "table", "create"),
        ("db.t", "table", "create"),
        *[("db.t", "partition", "create")] * 4,
    ]
    assert hive.tables["log"][7][2] == f"file:{orders.warehouse}/db.db/Log"
    again = repair(hive, *flags)
    assert (again.rows, again.totals["tables"], orders.state()) == ([], 2, before)


def test_a_copy_that_has_not_finished_is_not_registered(orders, hive):
    (orders.path / ".paimonmaint").mkdir()
    (orders.path / ".paimonmaint/unfinished-copy").write_text("{}")
    hive.tables.clear()
    assert "has not finished" in repair(hive, status=FAILED).stderr
    assert not hive.tables


@pytest.mark.parametrize(
    ("call", "tables"),
    [
        ("repair()", "abc"),
        ("repair('')", "abc"),
        ("repair('db')", "abc"),
        ("repair(`table` => 'db.a, db.c')", "ac"),
        ("repair(database_or_table => 'db.b')", "b"),
    ],
)
def test_each_of_javas_calls_covers_its_tables(copy, hive, call, tables):
    for name in "abc":
        copy("codec_null", name)
    run = paimonmaint("sql", *hive.flags, "--format", "json", f"CALL sys.{call}")
    assert (run.rows, set(hive.tables)) == ([{"result": "Success"}], {"t", *tables})


@pytest.mark.parametrize(
    ("identifier", "status", "words"),
    [
        ("", USAGE, "needs a value"),
        ("db,", USAGE, "blank"),
        ("db.", USAGE, "blank"),
        ("db,a.b.c", USAGE, "database.table"),
        ("db.*", USAGE, "plain names"),
        ("db.t$branch_b", USAGE, "plain names"),
        ("bd", FAILED, "database 'bd' does not exist"),
        ("bd.t", FAILED, "there is no table at"),
        ("db.u", FAILED, "table 'db.u' does not exist"),
    ],
)
def test_a_bad_name_changes_nothing(orders, hive, identifier, status, words):
    before = copying.deepcopy((hive.databases, hive.tables))
    run = repair(hive, "--warehouse", orders.warehouse, "--identifier", identifier, status=status)
    assert words in run.stderr and (hive.databases, hive.tables) == before


def test_the_file_system_catalog_refuses(orders):
    run = paimonmaint("repair", "--warehouse", orders.warehouse, status=FAILED)
    assert "metastore=hive" in run.stderr


def test_a_taken_name_or_folder_is_left_alone_and_stops_no_other_table(copy, hive):
    repair(hive)
    copy("codec_null", "a"), copy("codec_null", "b"), copy("codec_null", "z")
    (copy("codec_null", "damaged").path / "schema/schema-0").write_text("{")
    hive.tables["a"] = stand_in.table_entry("a", "file:/hive/a", "Text")
    hive.tables["b"] = hive.tables.pop("t") | {1: "b"}
    before = copying.deepcopy(hive.tables)

    run = repair(hive, status=FAILED)
    failed = {row["table"]: row["reason"] for row in run.rows if row["action"] == "failed"}
    assert list(failed) == ["db.a", "db.b", "db.damaged"] and run.totals["failed_tables"] == 3
    assert "not Paimon's" in failed["db.a"] and "db.db/t'" in failed["db.b"]
    assert "as the table 'db.b' already" in repair(hive, "--table", "db.t", status=FAILED).stderr
    assert hive.tables.pop("z") and hive.tables == before


def test_an_update_sends_back_all_that_is_not_ours(orders, hive):
    unknown = {-1: 1.5, 70: [stand_in.Map(a="b\0")], 99: {1: stand_in.Long(-2)}}
    entry = hive.tables["t"]
    entry |= unknown | {12: "EXTERNAL_TABLE"}
    entry[7] |= unknown
    entry[9] |= {"EXTERNAL": "TRUE", "owner-team": "sales", "bucket": "9"}
    orders.store_option("EXTERNAL", "FALSE"), orders.store_option("paimon_location", "/other")

    assert changes(repair(hive, "--table", "DB.T")) == [("DB.T", "table", "update")]
    [sent] = hive.sent("alter_table_with_environment_context")
    assert (sent[1], sent[2]) == ("db", "t")
    assert sent[3] | {7: sent[3][7] | {1: []}, 9: entry[9]} == entry
    assert sent[3][9].items() > {"EXTERNAL": "TRUE", "owner-team": "sales", "bucket": "1"}.items()
    assert "paimon_location" not in sent[3][9] and repair(hive).rows == []


def test_a_creation_whose_reply_is_lost_still_counts(hive):
    def lose_the_first(call):
        reply = hive.answer(call)
        return reply if len(hive.sent("create_table")) > 1 else None

    hive.tables.clear()
    hive.faults["create_table"] = lose_the_first
    run = repair(hive, *conf(f"uri=thrift://{hive.address},thrift://{hive.address}"))
    assert changes(run) == [("db.t", "table", "create")]


def test_the_options_of_the_catalog_shape_a_new_entry(orders, hive):
    hive.tables.clear()
    orders.store_option("hive.team", "sales")
    options = "table.type=external", "sync-all-properties=false", "location-in-properties=true"
    repair(hive, *conf(*options))
    entry = hive.tables["t"]
    assert entry[12] == "EXTERNAL_TABLE" and 2 not in entry[7]
    assert entry[9].pop("paimon_location") == f"file:{orders.path}"
    assert set(entry[9]) == {"EXTERNAL", "team", "table_type", "storage_handler"}


def test_rare_types_and_long_comments_are_as_hive_takes_them(copy, hive):
    table = copy("append", "u")
    types = {
        "VARIANT": "struct<value:binary,metadata:binary>",
        "BLOB NOT NULL": "binary",
        "VARCHAR(65535)": "varchar(65535)",
        "VARCHAR(65536)": "string",
        "CHAR(256)": "string",
        "TIMESTAMP(3) WITH LOCAL TIME ZONE": "timestamp with local time zone",
    }
    kinds = [*types, {"type": "VECTOR", "element": "FLOAT", "length": 3}]
    fields = [{"id": i, "name": f"c{i}", "type": kind} for i, kind in enumerate(kinds)]
    fields[0]["description"], fields[1]["description"] = "a\r\n" + "é" * 252, "😀" * 128
    edit_schema(table, fields=fields, comment="Ours")
    repair(hive)
    columns = hive.tables["u"][7][1]
    assert [column[2] for column in columns] == [*types.values(), "array<float>"]
    assert [column[3] for column in columns[:2]] == ["a  " + "é" * 252, "😀" * 126 + "..."]
    assert hive.tables["u"][9]["comment"] == "Ours"

    columns[5][2] = "timestamp"
    assert repair(hive).rows == [], "Java with Hive 2 registers that type"
    edit_schema(table, fields=[{"id": 0, "name": "where", "type": "GEOGRAPHY"}])
    assert "column 'where': Hive has no type" in repair(hive, status=FAILED).stderr


def test_a_drop_never_lets_the_server_delete(listed, hive):
    listed.run(*DROP)
    request = {1: "db", 2: "t", 3: {1: ["dt=2024-07-01"]}, 4: False, 5: True, 8: False}
    assert hive.sent("drop_partitions_req") == [{1: request}]


@pytest.mark.parametrize(
    "words", [DROP, ("purge_files",), ("maintain", "--table_conf", "partition.expiration-time=1d")]
)
def test_a_dry_run_takes_no_lock_and_changes_no_partition(listed, hive, words):
    assert listed.json(*words, "--dry_run", *conf("lock.enabled=true")).totals["dropped_files"]
    assert {call.method for call in hive.calls} == {"set_ugi", "get_table_req"}


def test_a_drop_that_the_metastore_missed_is_healed(listed, hive):
    hive.faults["drop_partitions_req"] = lambda _: None
    stderr = listed.run(*DROP, status=FAILED).stderr
    assert "`repair`" in stderr and hive.address in stderr and hive.partitions == DAYS
    hive.faults.clear()
    assert [(row["path"], row["action"]) for row in repair(hive).rows] == [
        ("dt=2024-07-01", "drop")
    ]
    assert hive.partitions == DAYS - {"dt=2024-07-01"}


def test_many_partitions_go_in_batches_and_a_branch_keeps_its_own(listed, hive):
    listed.run("create_branch", "--branch_name", "dev", "--tag_name", "first-day")
    listed.run(*DROP)
    hive.partitions |= {f"dt=a%2F{i}}}" for i in range(150)}
    assert len(repair(hive).rows) == 150 and hive.partitions == DAYS
    assert [len(call[1][3][1]) for call in hive.sent("drop_partitions_req")] == [100, 50]


def test_other_partition_keys_are_refused(listed, hive):
    hive.tables["t"][8] = []
    assert "other partition keys" in repair(hive, status=FAILED).stderr
    assert "other partition keys" in listed.run(*DROP, status=FAILED).stderr
    assert hive.partitions == DAYS


def test_a_frozen_table_keeps_its_listed_partitions(listed, hive):
    listed.store_option("maintenance.freeze", "case 17")
    hive.partitions.add("dt=gone")
    assert "case 17" in repair(hive).stderr and "dt=gone" in hive.partitions


def test_a_copy_into_the_metastore_says_which_repair_to_run(orders, hive):
    target = [word.replace("--catalog", "--target_catalog") for word in hive.flags]
    source = ("--warehouse", orders.warehouse, "--database", "db", "--table", "t")
    run = paimonmaint("copy_files", *source, *target, "--target_table", "u", status=FAILED)
    assert "`repair --identifier db.u`" in run.stderr


def test_the_flags_of_other_actions_name_tables_too(copy, hive):
    copy("codec_null", "a"), copy("codec_null", "b")
    repair(hive, "--database", "db", "--table", "b")
    assert set(hive.tables) == {"t", "b"}
    repair(hive, "--database", "db")
    assert set(hive.tables) == {"t", "a", "b"}


def test_a_folder_that_another_database_has_gets_no_second_entry(hive):
    hive.databases["other"] = {1: "other", 3: "file:/nowhere"}
    hive.tables["moved"] = hive.tables.pop("t") | {1: "moved", 2: "other"}
    assert "the table 'other.moved' already" in repair(hive, "--table", "db", status=FAILED).stderr
    assert list(hive.tables) == ["moved"]


@pytest.mark.parametrize("flags", [(), ("--dry_run",)])
def test_databases_that_share_a_directory_do_not_share_a_new_table(hive, flags):
    hive.tables.clear()
    hive.databases["twin"] = hive.databases["db"] | {1: "twin"}
    run = repair(hive, *flags, status=FAILED)
    assert changes(run) == [("db.t", "table", "create"), ("twin.t", "table", "failed")]
    assert "the table 'db.t' already" in run.stderr


def test_a_database_that_is_barred_is_named_and_stops_no_other(hive):
    def bar(call):
        return call.reply({1: {1: "denied"}}) if call.arguments[1] == "hr" else hive.answer(call)

    hive.tables.clear()
    hive.databases["hr"], hive.faults["get_all_tables"] = {1: "hr", 3: "file:/nowhere"}, bar
    assert "database 'hr' may have" in repair(hive, "--table", "db").stderr
    assert list(hive.tables) == ["t"]


def test_a_table_is_repaired_though_its_database_lies_out_of_reach(listed, hive):
    hive.databases["db"][3] = "unknown://bucket/db.db"
    for identifier, status in ("db.t", DONE), ("db", FAILED):
        hive.partitions.clear()
        repair(hive, "--table", identifier, status=status)
        assert hive.partitions == DAYS
    assert "unknown" in repair(hive, "--table", "db.u", status=FAILED).stderr


def test_only_expiry_takes_a_done_marker_off_the_list(listed, hive):
    markers = {"dt=2024-07-01.done", "dt=2024-07-02.done", "dt=had-no-rows.done"}
    hive.partitions |= markers
    listed.run(*DROP)
    assert repair(hive).rows == [] and hive.partitions > markers
    listed.run("expire_partitions", "--expiration_time", "1d")
    assert hive.partitions == markers - {"dt=2024-07-02.done"}


def test_the_list_follows_a_branch_that_comes_and_goes(listed, hive):
    listed.run(*DROP)
    listed.run("create_branch", "--branch_name", "dev", "--tag_name", "first-day")
    assert hive.partitions == DAYS
    listed.run("delete_branch", "--branch_name", "dev")
    assert hive.partitions == DAYS - {"dt=2024-07-01"}


def test_the_list_follows_a_rollback_that_fails_halfway(listed, hive):
    stuck = next(listed.path.glob("dt=2024-07-04/*/data-*"))
    stuck.unlink(), (stuck / "inner").mkdir(parents=True)
    listed.run("rollback_to", "--version", "first-day", status=FAILED)
    assert hive.partitions == {"dt=2024-07-01"}


def test_the_entry_follows_the_options_of_main_alone(orders, hive):
    hive.tables["t"][9]["theirs"] = "kept"
    orders.run("set_options", "--set", "a=1", "--dry_run")
    assert "a" not in hive.tables["t"][9]
    orders.run("set_options", "--set", "a=1", "--set", "b=2")
    orders.run("set_options", "--reset", "a")
    stored = hive.tables["t"][9]
    assert (stored.get("a"), stored["b"], stored["theirs"]) == (None, "2", "kept")

    orders.run("create_tag", "--tag_name", "now")
    orders.run("create_branch", "--branch_name", "dev", "--tag_name", "now")
    paimonmaint("set_options", *hive.flags, "--table", "db.t$branch_dev", "--set", "c=3")
    assert hive.tables["t"][9] == stored
    orders.run("fast_forward", "--branch_name", "dev")
    assert hive.tables["t"][9]["c"] == "3" and repair(hive).rows == []


def test_an_alteration_never_brings_back_an_entry_that_was_dropped(orders, hive):
    hive.faults["get_table_req"] = lambda call: (hive.answer(call), hive.tables.clear())[0]
    assert "`repair --identifier db.t`" in orders.run("set_options", "--set", "a=1").stderr
    assert not hive.tables
