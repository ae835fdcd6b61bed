"""Lake tables of Fluss, known by their own files. check-fluss has the real thing."""

import json
import shlex

import pytest
from support import FAILED, KEEP_ONE, USAGE, assert_does_as_planned, paimonmaint

MARK = "fluss.table.datalake.enabled"
TIERING = "__fluss_lake_tiering"
HOLDER = "Fluss tiering"
FORCED = ("--force_start_flink_job", "true")


def tier(table, *ids, user=TIERING, mark="true"):
    """Makes a lake table of a fixture, as if Fluss had committed these snapshots."""
    table.store_option(MARK, mark)
    for snapshot_id in ids:
        snapshot = table.snapshot(snapshot_id)
        snapshot |= {"commitUser": user, "properties": {"fluss-offsets": "/remote/1.offsets"}}
        (table.path / f"snapshot/snapshot-{snapshot_id}").write_text(json.dumps(snapshot))
    return table


@pytest.fixture
def lake(orders):
    return tier(orders, 9, 12, 14, 17)


@pytest.fixture
def vectors(copy):
    """2, 5, 7 and 10 are compactions."""
    return tier(copy("deletion_vectors"), 1, 4, 6, 9)


@pytest.mark.parametrize(("user", "mark"), [(TIERING, "true"), (f"{TIERING}_3f2a", "false")])
def test_expiry_keeps_the_two_newest_rounds_of_tiering(orders, user, mark):
    tier(orders, 9, 12, 14, 17, user=user, mark=mark)
    run = assert_does_as_planned(orders, "expire_snapshots", *KEEP_ONE)
    assert orders.snapshot_ids() == list(range(14, 21))
    assert (run.totals["held_by"], run.totals["holder"]) == ("catalog", HOLDER)
    assert "type=fluss" in run.stderr
    orders.assert_checks_clean()


@pytest.mark.parametrize(
    ("tiered", "earliest"),
    [((), 20), ((17,), 17), ((9, 14, 18, 19), 14), ((15, 18), 15)],
    ids=["none", "one", "a compaction ends the round", "only a round's compaction is left"],
)
def test_what_counts_as_a_round(orders, tiered, earliest):
    tier(orders, *tiered).json("expire_snapshots", *KEEP_ONE)
    assert orders.snapshot_ids()[0] == earliest


def test_an_unmarked_table_and_a_branch_keep_nothing_for_fluss(lake):
    lake.json("create_tag", "--tag_name", "t", "--snapshot", 17)
    lake.json("create_branch", "--branch_name", "b", "--tag_name", "t")
    branch = (*lake.flags[:-1], "t$branch_b")
    assert paimonmaint("expire_snapshots", *branch, *KEEP_ONE).stderr == ""

    assert "no lake table" in lake.json("set_options", "--reset", MARK).stderr
    assert lake.json("expire_snapshots", *KEEP_ONE).stderr == ""
    assert lake.snapshot_ids() == [20]


def test_no_override_hides_the_mark_or_the_vectors(vectors):
    hiding = ("--table_conf", f"{MARK}=false", "--table_conf", "deletion-vectors.enabled=false")
    vectors.refuses("expire_snapshots", *KEEP_ONE, *hiding, status=FAILED, saying=["only Fluss"])


@pytest.mark.parametrize("action", [("maintain",), ("vacuum_table", "--retain_days", 0)])
def test_scripts_say_that_fluss_holds_snapshots(lake, action):
    run = lake.json(*action, "--table_conf", "snapshot.num-retained.min=1")
    assert lake.snapshot_ids()[0] == 14
    assert any(f"'{HOLDER}' holds back 6" in row["reason"] for row in run.rows)


@pytest.mark.parametrize("action", ["expire_snapshots", "maintain", "vacuum_table"])
def test_with_deletion_vectors_expiry_needs_fluss_or_a_consent(vectors, action):
    words = (action, "--table_conf", "snapshot.num-retained.min=1")
    vectors.refuses(*words, status=FAILED, saying=["type=fluss", "expire_without_fluss"])
    vectors.json(*words, "--expire_without_fluss")
    # Two rounds, the compaction before them, and the round before that.
    assert vectors.snapshot_ids() == list(range(4, 11))


def test_a_call_gives_the_consent_too(vectors):
    call = (
        "CALL sys.expire_snapshots(table => 'db.t', retain_min => 1, expire_without_fluss => true)"
    )
    paimonmaint("sql", "--warehouse", vectors.warehouse, call)
    assert vectors.snapshot_ids()[0] == 4


def test_the_suffix_without_fluss_is_explained(lake):
    assert "type=fluss" in paimonmaint("health", *lake.flags[:-1], "t$lake", status=USAGE).stderr


def test_nothing_due_needs_no_consent(vectors):
    assert vectors.json("expire_snapshots", "--retain_min", 10).totals["snapshots"] == 0


@pytest.mark.parametrize("name", ["lake", "vectors"])
def test_reports_name_fluss(request, name):
    table = request.getfixturevalue(name)
    table.store_option("snapshot.num-retained.min", "1")
    assert f"'{HOLDER}' holds back" in table.json("health", status=None).stdout
    assert HOLDER in table.json("explain_storage").stdout
    erasure = table.json("check_erasure", "--snapshot", table.snapshot_ids()[-1], status=None)
    assert f"'{HOLDER}' pins" in erasure.stdout
    assert "rows that Fluss keeps" in erasure.stderr


def test_the_compaction_that_erasure_suggests_expires_nothing(vectors):
    rows = vectors.json("check_erasure", "--snapshot", 9, status=None).rows
    command = next(row["command"] for row in rows if row["holder"] == "bucket")
    plan = paimonmaint(*shlex.split(command)[1:], "--dry_run").stdout
    assert "snapshot.expire.limit=0" in plan and "force-rewrite-all-files=true" in plan


@pytest.mark.parametrize(
    "words",
    [
        ("rollback_to", "--version", 16),
        ("rollback_to", "--version", "first-day"),
        ("rollback_to_timestamp", "--timestamp", "2024-07-01T16:30:00Z"),
        ("rollback_to_as_latest", "--snapshot_id", 16),
        ("rollback_to_as_latest", "--tag", "first-day"),
    ],
)
def test_no_rollback_undoes_tiering(lake, words):
    saying = ["Fluss has tiered rows into snapshot 17"]
    lake.refuses(*words, "--ignore_outside_state", status=FAILED, saying=saying)


def test_a_rollback_may_undo_what_others_have_committed_since(lake):
    lake.json("rollback_to", "--version", 17)
    assert lake.snapshot_ids()[-1] == 17


def test_a_snapshot_that_is_damaged_or_gone_may_have_been_tiered(orders):
    tier(orders).json("expire_snapshots", "--retain_min", 2)
    saying = ["may have tiered rows into snapshot 18"]
    orders.refuses("rollback_to", "--version", "first-day", status=FAILED, saying=saying)
    (orders.path / "snapshot/snapshot-20").write_text("")
    saying = ["may have tiered rows into snapshot 20"]
    orders.refuses("rollback_to", "--version", 19, status=FAILED, saying=saying)


@pytest.mark.parametrize(
    "words",
    [
        ("rollback_to_as_latest", "--snapshot_id", 20),
        ("drop_partition", "--partition", "dt=2024-07-01"),
        ("compact_manifest",),
    ],
)
def test_our_commits_do_not_claim_to_have_tiered(orders, words):
    tiered = tier(orders, 20).snapshot(20)
    orders.json(*words)
    assert orders.snapshot(20) == tiered
    assert "fluss" not in json.dumps(orders.snapshot(21))


def test_a_fast_forward_needs_a_consent_and_undoes_no_tiering(lake):
    for name, start in ("before", 16), ("after", 18):
        lake.json("create_tag", "--tag_name", name, "--snapshot", start)
        lake.json("create_branch", "--branch_name", name, "--tag_name", name)
    forward, consent = ("fast_forward", "--branch_name"), "--ignore_outside_state"
    lake.refuses(*forward, "before", consent, status=FAILED, saying=["Fluss has tiered"])
    lake.refuses(*forward, "after", status=FAILED, saying=["ignore_outside_state", "Fluss"])
    assert "Fluss keeps its own" in lake.json(*forward, "after", consent).stderr
    assert lake.snapshot_ids()[-1] == 18


def test_a_merge_needs_a_consent_and_a_purge_is_refused(copy):
    table = tier(copy("append"), 8)
    table.json("create_branch", "--branch_name", "b")
    merge = ("merge_branch", "--source_branch", "b", "--target_branch", "main")
    table.refuses(*merge, status=FAILED, saying=["ignore_outside_state", "Fluss"])
    table.refuses("purge_files", "--ignore_outside_state", status=FAILED, saying=["Fluss", MARK])


@pytest.mark.parametrize(
    "words",
    [
        ("drop_partition", "--partition", "dt=2024-07-01"),
        ("expire_partitions", "--expiration_time", "1 d"),
        ("remove_unexisting_files",),
        ("remove_unexisting_manifests",),
    ],
)
def test_taking_rows_away_warns_that_fluss_is_not_told(lake, words):
    assert "Fluss keeps its own" in lake.json(*words).stderr


def test_the_earliest_hint_does_not_pass_what_fluss_reads(lake):
    repair = ("repair_earliest_snapshot", "--snapshot_id")
    (lake.path / "snapshot/snapshot-10").unlink()
    lake.json(*repair, 11)
    (lake.path / "snapshot/snapshot-18").unlink()
    lake.refuses(*repair, 19, status=FAILED, saying=[HOLDER, "snapshot 14"])


@pytest.mark.parametrize(
    "change",
    [
        ("--set", "bucket=7"),
        ("--set", f"{MARK}=false"),
        ("--set", "fluss.table.log.ttl=1d"),
        ("--reset", "fluss.bucket.num"),
        ("--set", "deletion-vectors.enabled=true"),
    ],
)
def test_options_that_fluss_relies_on_cannot_change(lake, change):
    lake.store_option("fluss.bucket.num", "1")
    lake.json("set_options", "--set", "deletion-vectors.modifiable=true")
    saying = [change[1].split("=")[0], "in Fluss"]
    lake.refuses("set_options", *change, status=FAILED, saying=saying)


def test_copies_stay_lake_tables_and_say_so(orders, tmp_path):
    lake = tier(orders, 20)
    archive = tmp_path / "t.tar"
    target = ("--warehouse", lake.warehouse, "--database", "db", "--table", "restored")
    for run in (
        lake.json("copy_files", "--target_warehouse", lake.warehouse, "--target_table", "copied"),
        lake.json("backup_table", "--archive", archive),
        paimonmaint("restore_table", "--archive", archive, *target),
    ):
        assert "a copy of a lake table" in run.stderr
    for name in "copied", "restored":
        path = lake.path.with_name(name)
        assert json.loads((path / "snapshot/snapshot-20").read_text()) == lake.snapshot(20)
        assert "lake table" in paimonmaint("expire_snapshots", "--path", path, *KEEP_ONE).stderr


@pytest.mark.parametrize(
    "words",
    [
        ("rescale", "--bucket_num", 4),
        ("delete", "--where", "1 = 1"),
        ("merge_into", "--source_table", "db.s", "--on", "1 = 1", "--matched_upsert_set", "*"),
        ("rewrite_file_index",),
        ("expire_snapshots", *FORCED),
        ("rollback_to", "--version", 18, *FORCED),
        ("rollback_to_timestamp", "--timestamp", 1, *FORCED),
        ("fast_forward", "--branch_name", "b", *FORCED),
        ("drop_partition", "--partition", "dt=2024-07-01", *FORCED),
    ],
)
def test_jobs_that_would_harm_fluss_are_not_sent(lake, words):
    lake.refuses(*words, "--dry_run", status=FAILED, saying=["lake table of Fluss"])


def test_harmless_jobs_are_sent(lake):
    lake.json("create_tag", "--tag_name", "t", *FORCED, "--dry_run")
    lake.json("set_options", "--set", "snapshot.expire.limit=0")
    lake.json("rewrite_file_index", "--dry_run")


def test_a_lake_table_is_cloned_from_but_not_into(lake, copy):
    copy("append", "plain")

    def clone(source, target, **expected):
        return paimonmaint(
            *("clone", "--warehouse", lake.warehouse, "--clone_from", "paimon", "--dry_run"),
            *("--database", "db", "--table", source),
            *("--target_database", "db", "--target_table", target),
            **expected,
        )

    clone("t", "new")
    assert "lake table of Fluss" in clone("plain", "t", status=FAILED).stderr


@pytest.mark.parametrize("action", ["compact", "compact_database"])
def test_java_expires_nothing_while_it_compacts_a_lake_table(orders, action):
    def limits():
        flags = orders.flags if action == "compact" else orders.flags[:2]
        given = ("--table_conf", "snapshot.expire.limit=5", "--dry_run", "--format", "json")
        rows = paimonmaint(action, *flags, *given).rows
        return [row["value"] for row in rows if row["name"] == "--table_conf"]

    assert limits() == ["snapshot.expire.limit=5"]
    tier(orders, 17)
    assert limits() == ["snapshot.expire.limit=0"]
