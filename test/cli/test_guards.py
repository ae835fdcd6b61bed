"""Limits, the freeze and the audit trail."""

import json
import re
import subprocess
import time

import pytest
from support import COMMAND, FAILED, KEEP_ONE, USAGE, paimonmaint

HOLD = 'Legal hold "17" 法务'


def read_trail(directory):
    files = sorted(directory.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().split("\n")[:-1]]


def deletions(trail, of_type):
    return {
        line["path"]
        for line in trail
        if line["type"] == of_type and line["action"] == "delete" and line["kind"] != "directory"
    }


@pytest.mark.parametrize(
    "cap", [("--max_files", 5), ("--max_bytes", "1 kb"), ("--max_share", "10%")]
)
def test_a_plan_over_a_cap_changes_nothing_and_its_error_gives_the_flag_that_lifts_it(orders, cap):
    orders.refuses("expire_snapshots", *KEEP_ONE, *cap, "--dry_run", status=FAILED, saying=["cap"])
    refused = orders.refuses("expire_snapshots", *KEEP_ONE, *cap, status=FAILED, saying=["cap"])
    flag, figure = refused.json["error"]["message"].split(" pass ")[1].split()
    assert flag == cap[0]

    done = orders.json("expire_snapshots", *KEEP_ONE, flag, figure)
    assert f"deletes {done.totals['files']} files of {done.totals['bytes']} bytes" in refused.stderr


def test_a_flag_wins_over_the_stored_cap(orders):
    orders.run("set_options", "--set", "maintenance.max-files=3")
    orders.refuses("expire_snapshots", *KEEP_ONE, status=FAILED, saying=["where the cap is 3"])
    assert orders.json("expire_snapshots", *KEEP_ONE, "--max_files", "none").totals["files"] > 3


@pytest.mark.parametrize(
    "cap", ["max-share=0.1", "max-share=101%", "max-files=-1", "max-bytes=much"]
)
def test_a_cap_that_could_be_misread_is_refused(orders, cap):
    key, value = cap.split("=")
    orders.refuses("set_options", "--set", f"maintenance.{cap}", status=USAGE, saying=[key])
    orders.refuses("expire_snapshots", f"--{key}={value}", status=USAGE, saying=[key])


@pytest.mark.parametrize("cap", ["max_files => 5", "max_bytes => 1000", "max_share => '10%'"])
def test_a_call_takes_a_cap_and_a_trail(orders, tmp_path, cap):
    def call(more, **options):
        keep_one = "`table` => 'db.t', retain_min => 1, retain_max => 1"
        statement = f"CALL sys.expire_snapshots({keep_one}, {more})"
        return paimonmaint("sql", "--warehouse", orders.warehouse, statement, **options)

    before = orders.state()
    assert "where the cap is" in call(cap, status=FAILED).stderr
    assert orders.state() == before
    call(f"max_files => 1000, audit_log => '{tmp_path}/trail'")
    assert "snapshot/snapshot-1" in deletions(read_trail(tmp_path / "trail"), "outcome")


@pytest.mark.parametrize("guard", ["max_files", "max_bytes", "max_share", "audit_log"])
def test_an_unset_shell_variable_does_not_switch_a_guard_off(orders, guard):
    orders.refuses("expire_snapshots", f"--{guard}", "", status=USAGE, saying=["needs a value"])


@pytest.mark.parametrize("key", ["maintenance.frozen", "maintenance.max-deleted-files"])
def test_a_misnamed_guard_is_refused_or_if_it_is_stored_reported(orders, key):
    orders.refuses("set_options", "--set", f"{key}=1", status=USAGE, saying=[key])
    orders.refuses("expire_snapshots", "--table_conf", f"{key}=1", status=USAGE, saying=[key])
    orders.store_option(key, "1")
    assert key in orders.run("expire_snapshots").stderr
    orders.run("set_options", "--reset", key)
    assert key not in orders.run("expire_snapshots").stderr


def test_a_fast_forward_warns_of_the_cap_that_it_takes_away(copy):
    table = copy("branched")
    table.run("set_options", "--set", "maintenance.max-files=1000")
    forwarded = table.run("fast_forward", "--branch_name", "dev")
    assert "maintenance.max-files changes from 1000 to none" in forwarded.stderr


def test_the_other_tables_go_on_beside_one_over_its_cap_and_one_frozen(copy):
    capped, frozen, free = (copy("orders", name) for name in ("capped", "frozen", "free"))
    capped.run("set_options", "--set", "maintenance.max-files=1")
    frozen.run("set_options", "--set", f"maintenance.freeze={HOLD}")
    before = capped.files(), frozen.files()

    run = paimonmaint(
        *("maintain", "--warehouse", free.warehouse, "--database", "db", "--format", "json"),
        *("--table_conf", "snapshot.num-retained.max=10"),
        status=FAILED,
    )
    assert (capped.files(), frozen.files()) == before
    assert free.snapshot_ids() == list(range(11, 21))
    assert (run.totals["failed_tables"], run.totals["frozen_tables"]) == (1, 1)
    assert any("db.frozen" in warning and HOLD in warning for warning in run.json["warnings"])


def test_a_freeze_holds_on_every_branch_and_against_every_flag_until_it_is_reset(copy):
    table = copy("branched")
    table.run("set_options", "--set", f"maintenance.freeze={HOLD}")
    before = table.state()

    on_branch = paimonmaint(
        "expire_snapshots", "--path", f"{table.path}$branch_dev", *KEEP_ONE, status=FAILED
    )
    assert HOLD in on_branch.stderr
    table.run("expire_snapshots", "--table_conf", "maintenance.freeze=", status=USAGE)
    table.run("expire_snapshots", *KEEP_ONE, "--discard_damaged", status=FAILED)
    assert table.state() == before

    assert table.json("explain_storage").rows
    table.run("set_options", "--reset", "maintenance.freeze")
    assert table.json("expire_snapshots", *KEEP_ONE).totals["snapshots"] > 0


@pytest.mark.parametrize(
    "name, action, flags",
    [
        ("deletion_vectors", "expire_snapshots", KEEP_ONE),
        ("orders", "rollback_to", ("--version", 3)),
        ("orders", "vacuum_table", ()),
        ("branched", "delete_branch", ("--branch_name", "dev")),
        ("branched", "purge_files", ()),
    ],
)
def test_the_trail_lists_exactly_what_is_gone_with_its_size(copy, tmp_path, name, action, flags):
    table = copy(name)
    (table.path / "manifest/stray").write_text("left by a failed commit")
    before = table.aged().files()
    table.run(action, *flags, "--audit_log", tmp_path / "trail")

    trail = read_trail(tmp_path / "trail")
    made_again = {line["path"] for line in trail if line.get("action") == "create"}
    gone = before.keys() - table.files().keys()
    assert gone and gone <= deletions(trail, "intent")
    assert deletions(trail, "outcome") - made_again == gone
    for line in trail:
        if line["type"] == "intent" and line["action"] == "delete" and line["path"] in gone:
            assert line["bytes"] == len(before[line["path"]]) and line["reason"]


def test_the_trail_says_who_ran_what_under_which_options_and_holds_no_secret(orders, tmp_path):
    orders.store_option("s3.secret-key", "hunter2")
    orders.store_option("path", "file:///hunter2/t")
    orders.store_option("data-file.external-paths", f"file://{tmp_path}/hunter2")
    orders.run(
        *("expire_snapshots", "--retain_min", 3, "--audit_log", tmp_path / "trail"),
        *("--catalog_conf", "s3.secret-key=hunter2", "--catalog_conf", "s3.access-key=hunter2"),
        *("--table_conf", "fs.token=hunter2"),
        *("--options", "snapshot.expire.limit=7,password=hunter2"),
    )
    trail = read_trail(tmp_path / "trail")
    start, end = trail[0], trail[-1]
    assert "hunter2" not in json.dumps(trail)
    assert {(line["version"], line["run"]) for line in trail} == {(1, start["run"])}
    assert (start["type"], start["table"]) == ("start", "db.t")
    assert start["arguments"]["retain_min"] == "3"
    assert start["options"]["snapshot.expire.limit"] == "7"
    assert start["who"]["pid"] > 0 and start["who"]["host"]
    assert (end["type"], end["status"], end["totals"]["snapshots"]) == ("end", "ok", 7)


@pytest.mark.parametrize(
    "option",
    [
        "partition.legacy-name=true",
        "partition.default-name=x",
        "partition.default-name=__default_partition__",
    ],
)
def test_no_override_changes_where_a_partition_lies(copy, option):
    expire = ("expire_snapshots", *KEEP_ONE, "--table_conf", option)
    copy("partition_types").refuses(*expire, status=USAGE, saying=["cannot be overridden"])


def test_file_names_stay_text_in_the_trail(orders, tmp_path):
    forged = 'a"}\n{"version":1,"type":"end" 中文\\'
    for name in forged, "bad-\udcff":
        (orders.path / "manifest" / name).write_text("stray")
    orders.aged().run("remove_orphan_files", "--audit_log", tmp_path / "trail")

    trail = read_trail(tmp_path / "trail")
    paths = [line["path"] for line in trail if line["type"] == "intent"]
    assert paths == [f"manifest/{forged}", {"hex": b"manifest/bad-\xff".hex()}]
    assert [line["type"] for line in trail].count("end") == 1
    explained = orders.json("explain_storage", "--file", forged, "--audit_log", tmp_path / "trail")
    assert [row["kind"] for row in explained.rows] == ["deleted"]


def test_a_run_that_cannot_write_its_trail_changes_nothing(orders, tmp_path):
    (tmp_path / "file").write_text("not a directory")
    (tmp_path / "link").symlink_to(orders.path)
    expire = ("expire_snapshots", *KEEP_ONE, "--audit_log")

    orders.refuses(*expire, tmp_path / "file/trail", status=FAILED, saying=["audit trail"])
    for inside in orders.path / "trail", tmp_path / "link/trail":
        orders.refuses(*expire, inside, status=USAGE, saying=["outside the table"])


def test_a_sweep_that_only_removes_empty_directories_needs_its_trail_too(orders, tmp_path):
    (orders.path / "dt=1999-01-01/bucket-0").mkdir(parents=True)
    (tmp_path / "file").write_text("not a directory")
    sweep = ("remove_orphan_files", "--audit_log")

    orders.aged().refuses(*sweep, tmp_path / "file/trail", status=FAILED, saying=["audit trail"])
    orders.run(*sweep, tmp_path / "trail")
    paths = [line["path"] for line in read_trail(tmp_path / "trail") if line["type"] == "outcome"]
    assert paths == ["dt=1999-01-01/bucket-0", "dt=1999-01-01"]


def test_a_dry_run_writes_no_trail(orders, tmp_path):
    for action in "expire_snapshots", "vacuum_table":
        assert orders.json(action, "--dry_run", "--audit_log", tmp_path / "trail").rows
    assert not (tmp_path / "trail").exists()


@pytest.mark.parametrize("pages", range(1, 5))
def test_a_killed_run_has_deleted_nothing_that_its_trail_lacks(orders, tmp_path, pages):
    before, trail = orders.files(), tmp_path / "trail"
    words = ("expire_snapshots", *orders.flags, *KEEP_ONE, "--audit_log", trail)
    with subprocess.Popen([COMMAND, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(trail.glob("*.jsonl"))) < pages:
            time.sleep(0)
        process.kill()
    listed = deletions(read_trail(trail), "intent")
    assert listed and before.keys() - orders.files().keys() <= listed


def test_explain_storage_tells_which_run_removed_a_file_and_why(copy, tmp_path):
    table, twin, trail = copy("orders"), copy("orders", "twin"), tmp_path / "trail"
    twin.run("expire_snapshots", *KEEP_ONE, "--audit_log", trail)
    rows = table.json("vacuum_table", "--audit_log", trail).rows
    path = next(row["path"] for row in rows if row["kind"] == "data")
    run = next(
        line["run"]
        for line in read_trail(trail)
        if line.get("path") == path and line["location"] == str(table.path)
    )

    for spelling in path, table.path / path, path.rpartition("/")[2]:
        (row,) = table.json("explain_storage", "--file", spelling, "--audit_log", trail).rows
        assert (row["kind"], row["path"], row["name"]) == ("deleted", path, run)
        assert re.match(r"vacuum_table, run by .* deleted it at ", row["detail"])
        assert "no root reaches it" in row["detail"]
    unknown = ("explain_storage", "--file", "data-0.avro", "--audit_log", trail)
    table.refuses(*unknown, status=FAILED, saying=["no run in the audit trail"])
