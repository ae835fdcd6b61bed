"""What Fluss reads survives our maintenance."""

import pytest
from fluss_cluster import JavaError
from lakes import MARK, tier_a_round
from support import FAILED, KEEP_ONE, assert_does_as_planned


def compact_on_top(lake):
    """Makes sure that the latest snapshot is not Fluss's, and that Java has expired none."""
    before = lake.snapshot_ids()
    lake.compact()
    assert lake.snapshot_ids() == [*range(1, before[-1] + 2)]
    assert lake.snapshot(before[-1] + 1)["commitKind"] == "COMPACT"
    assert lake.java("latest")["id"] == before[-1]
    return before[-1] + 1


def oldest_on_record(lake):
    return next(each for each in lake.snapshot_ids() if lake.java("snapshot", id=each))


@pytest.mark.parametrize("name", ["log", "keyed", "vectors", "keyed_by_path", "vectors_by_path"])
def test_union_reads_and_tiering_outlive_a_compaction_and_the_strictest_expiry(lakes, name):
    lake, consent = lakes[name], ()
    compaction = compact_on_top(lake)
    needed = oldest_on_record(lake)
    if name == "vectors_by_path":
        consent = ("--expire_without_fluss",)
        lake.refuses("expire_snapshots", *KEEP_ONE, status=FAILED, saying=["type=fluss"])

    run = assert_does_as_planned(lake, "expire_snapshots", *KEEP_ONE, *consent)
    earliest = lake.snapshot_ids()[0]
    assert 1 < earliest <= needed if name.endswith("by_path") else 1 < earliest == needed
    assert not lake.has_key or any("/data-" in row["path"] for row in run.rows)
    assert run.totals["held_by"] == "catalog" and run.totals["holder"].startswith("Fluss")
    assert ("type=fluss" in run.stderr) == name.endswith("by_path")
    assert lake.union_read() == lake.rows

    # Fluss takes this commit for a compaction too.
    lake.run("compact_manifest")
    tier_a_round([lake])
    assert lake.java("latest")["id"] > compaction
    assert lake.java("readable")["id"] >= compaction
    lake.run("expire_snapshots", *KEEP_ONE, *consent)
    assert lake.snapshot_ids()[0] > earliest or name == "vectors_by_path"
    assert lake.union_read() == lake.rows
    lake.assert_checks_clean()


@pytest.mark.parametrize("name", ["expired_by_us", "expired_by_java"])
def test_an_expiry_that_ignores_fluss_does_break_union_reads(lakes, name):
    lake = lakes[name]
    lake.open_by_path()
    if name == "expired_by_us":
        compact_on_top(lake)
    lake.run("set_options", "--reset", MARK)
    if name == "expired_by_us":
        lake.run("expire_snapshots", *KEEP_ONE)
    else:
        lake.compact()
    assert lake.snapshot_ids() == [lake.java("latest")["id"] + 1]
    with pytest.raises(JavaError, match="out of available snapshotId range"):
        lake.union_read()


def test_a_rollback_stops_at_the_snapshot_of_fluss(lakes):
    lake = lakes["rolled_back"]
    tiered = compact_on_top(lake) - 1
    for flags in ("--path", lake.path), lake.flags:
        lake.flags = flags
        for action in "rollback_to", "rollback_to_as_latest":
            saying = ["Fluss", f"snapshot {tiered}"]
            lake.refuses(action, "--snapshot_id", tiered - 1, status=FAILED, saying=saying)

    lake.run("rollback_to", "--snapshot_id", tiered)
    assert lake.snapshot_ids()[-1] == tiered
    # Tiering must not take a commit of ours for one of its own.
    lake.run("rollback_to_as_latest", "--snapshot_id", tiered)
    tier_a_round([lake])
    assert lake.java("latest")["id"] > tiered + 1
    assert lake.union_read() == lake.rows


def test_union_reads_lose_a_dropped_partition_only_once_fluss_drops_it_too(lakes):
    lake = lakes["partitioned"]
    assert "Fluss keeps its own" in lake.run("drop_partition", "--partition", "v=round1").stderr
    tier_a_round([lake])
    lake.run("expire_snapshots", *KEEP_ONE)
    assert lake.union_read() == lake.rows

    # The lake still has the second.
    for name in "round1", "round2":
        lake.fluss.sql(f"ALTER TABLE db.partitioned DROP PARTITION (v = '{name}')")
    assert lake.union_read() == [row for row in lake.rows if row[1] != "round1"]
