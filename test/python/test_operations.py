import io
import os
import pickle
from datetime import datetime, timedelta, timezone
from pathlib import Path

import paimonmaint as pm
import pytest


def at(hour):
    return datetime(2024, 7, 1, hour, tzinfo=timezone.utc)


def test_a_dry_run_foretells_the_real_one(orders, files):
    before = files(Path(orders.path))
    plan = orders.expire_snapshots(retain_min=3, dry_run=True)
    assert files(Path(orders.path)) == before
    done = orders.expire_snapshots(retain_min=3)
    deleted = {row["path"] for row in done if row["action"] == "delete" and row["bytes"]}
    assert deleted == before.keys() - files(Path(orders.path)).keys()
    assert done.totals["files"] == plan.totals["files"] == len(deleted)
    assert plan.totals["dry_run"] is True
    assert orders.snapshots.ids() == range(18, 21)
    assert done[-1] == list(done)[-1] == done[-1:][0]


def test_times_are_aware_or_ages(orders):
    shanghai = at(6).astimezone(timezone(timedelta(hours=8)))
    for run in (orders.expire_snapshots, lambda **given: orders.call("expire_snapshots", given)):
        with pytest.raises(ValueError, match="no time zone"):
            run(older_than=datetime(2024, 7, 1))
        assert run(older_than=timedelta(days=30 * 365)).totals["snapshots"] == 0
        assert run(older_than=shanghai).totals["cutoff"] == at(6)
    assert orders.snapshots.get(7)["commit_time"] == at(7)
    assert orders.snapshots.find(time=at(9) + timedelta(minutes=1))["snapshot_id"] == 9
    assert orders.snapshots.find(time=at(9) + timedelta(minutes=1), after=True)["snapshot_id"] == 10


@pytest.mark.parametrize(
    "mistake",
    [{"dry_run": None}, {"dryrun": True}, {"delete_imported": "no"}, {"max_share": 0.5}]
    + [{"older_than": 5}, {"retain_min": "1"}, {"writer_grace": 5}],
)
def test_a_mistyped_argument_changes_nothing(orders, mistake):
    with pytest.raises(TypeError):
        orders.expire_snapshots(**mistake)
    assert len(orders.snapshots.list()) == 20


def test_tags(orders):
    orders.tags.create("week", snapshot_id=7, time_retained=timedelta(days=2))
    orders.tags.create("noon", time=at(12))
    assert orders.tags.get("week")["time_retained"] == timedelta(days=2)
    with pytest.raises(pm.AlreadyExistsError):
        orders.tags.create("noon")
    orders.tags.rename("noon", "midday")
    assert orders.tags.get("midday")["snapshot_id"] == 12
    orders.tags.replace("midday", snapshot_id=13)
    assert orders.tags.delete("week").totals["tags"] == 1
    assert [tag["snapshot_id"] for tag in orders.tags.list()] == [4, 13]
    assert orders.tags.trigger_automatic_creation().totals["created_tags"] == 0
    assert orders.tags.expire(older_than=datetime.now(timezone.utc)).totals["tags"] == 2


def test_branches_and_consumers(copy, catalog):
    path = copy("branched")
    table = catalog.table("db", "branched")
    table.branches.create("fix", tag="base")
    table.branches.create("fix", ignore_if_exists=True)
    table.branches.rename("fix", "mend")
    assert [row["branch_name"] for row in table.branches.list()] == ["dev", "mend"]
    table.branches.delete(["mend"])
    with pytest.raises(pm.RefusedError):
        table.branches.merge("dev")
    dev = pm.Table(f"{path}$branch_dev")
    assert (dev.branch, dev.snapshots.ids()) == ("dev", range(2, 6))
    assert [row["snapshot_id"] for row in dev.system_table("snapshots")] == [2, 3, 4, 5]

    table.consumers.reset("audit", 3)
    assert table.consumers.get("audit")["next_snapshot_id"] == 3
    assert table.consumers.expire(expiration_time=timedelta(days=9999)).totals["consumers"] == 0
    assert table.consumers.clear(excluding="bill.*").totals["consumers"] == 1
    table.consumers.delete("billing")
    assert len(table.consumers.list()) == 0
    assert table.branches.fast_forward("dev").totals["latest_snapshot"] == 5


def test_partitions_options_and_rollback(orders):
    orders.set_options({"snapshot.time-retained": timedelta(hours=2), "write-only": True})
    orders.set_options(reset="write-only")
    assert orders.options()["snapshot.time-retained"] == "7200000 ms"
    assert "write-only" not in orders.options()
    assert orders.schemas.list()[-1] == orders.schemas.get(2)

    day = next(orders.system_table("partitions"))["partition"].strip("{}").removeprefix("dt=")
    orders.mark_partitions_done([{"dt": day}])
    assert Path(orders.path, f"dt={day}/_SUCCESS").exists()
    assert orders.drop_partitions({"dt": day}).totals["partitions"] == 1
    assert orders.expire_partitions(expiration_time=timedelta(days=1)).totals["partitions"] > 0
    assert orders.rollback_to_as_latest(snapshot_id=20).totals["rolled_back_snapshot_id"] == 20
    with pytest.raises(pm.RefusedError):
        orders.rollback_to(snapshot_id=9, expected_latest=20)
    with pytest.raises(TypeError, match="exactly one"):
        orders.rollback_to(snapshot_id=9, tag="first-day")
    assert orders.rollback_to(time=at(9)).totals["current_snapshot_id"] == 9
    assert orders.rollback_to(tag="first-day").totals["current_snapshot_id"] == 4


def test_cleaning_looking_and_repairing(orders, copy):
    stray = Path(orders.path, "manifest/stray")
    stray.write_text("x")
    os.utime(stray, (1e9, 1e9))
    assert orders.explain_file("manifest/stray")[0]["kind"] == "none"
    assert orders.remove_orphan_files(older_than=timedelta(days=2)).totals["files"] == 1
    assert orders.remove_orphan_blobs().totals["files"] == 0
    assert orders.explain_storage().totals["bytes"] == orders.health({"top": 1}).totals["bytes"]
    assert orders.check_erasure(16, deleted_at=at(16)).alerts
    assert orders.vacuum(expire_snapshots=False).totals["snapshots"] == 0
    assert orders.maintain(time_budget=timedelta(minutes=1)).totals["snapshots"] == 10
    assert orders.repair_earliest_snapshot(11).totals["current_earliest_snapshot_id"] == 11
    assert orders.compact_manifest(drop_statistics=True).totals["snapshot_id"] == 21
    assert orders.compact_manifest(to="avro").totals["blocking_roots"] == 0
    assert not orders.check().alerts
    Path(next(orders.system_table("files"))["file_path"].replace("file:", "")).unlink()
    assert orders.check().alerts
    assert orders.remove_unexisting_files(force=True).totals["dropped_files"] == 1
    assert orders.remove_unexisting_manifests(rebuild=True).totals["snapshot_id"] == 23
    orders.purge_files()
    assert not list(Path(orders.path).rglob("*.parquet"))

    logged = pm.Table(copy("changelog_input"))
    assert logged.expire_changelogs(retain_min=1, retain_max=1).totals["changelogs"] == 1
    assert logged.delete_all_changelogs().totals["changelogs"] == 1


def test_backups_go_to_paths_and_file_objects(orders, catalog, tmp_path):
    archive = io.BytesIO()
    orders.backup(archive, compression="zstd")
    catalog.restore_table("db", "again", io.BytesIO(archive.getvalue()))
    assert catalog.table("db", "again").snapshots.ids() == range(1, 21)
    with pytest.raises(pm.CorruptError):
        pm.Context().verify_backup(io.BytesIO(archive.getvalue()[:-100]))
    orders.backup(tmp_path / "one.tar", latest_only=True)
    pm.Context().restore_table(tmp_path / "one", tmp_path / "one.tar")
    assert pm.Table(tmp_path / "one").snapshots.ids() == range(20, 21)
    with pm.Catalog(tmp_path / "other") as other:
        catalog.copy_files("db", "*", other, latest_only=True)
        assert (other.databases(), other.tables("db")) == (["db"], ["again", "orders"])


def test_repair_needs_a_metastore_and_a_tables_database(tmp_path):
    with pm.Catalog(tmp_path) as catalog:
        with pytest.raises(pm.UnsupportedError, match="metastore=hive"):
            catalog.repair("db", "orders", dry_run=True)
        with pytest.raises(pm.InvalidError, match="database name"):
            catalog.repair(table="orders")


def test_guards_and_the_audit_log(orders, tmp_path):
    for guard in ({"max_files": 3}, {"max_bytes": "1 kb"}, {"max_share": "1%"}):
        with pytest.raises(pm.RefusedError):
            orders.expire_snapshots(**guard)
    for guard in ({"max_files": ""}, {"max_share": "lots"}, {"audit_log": ""}):
        with pytest.raises(pm.InvalidError):
            orders.expire_snapshots(**guard)
    shown = []
    with pytest.raises(pm.RefusedError, match="not approved"):
        orders.expire_snapshots(approve=shown.append)
    assert sum(row["kind"] == "snapshot" for row in shown[0]) == 10
    orders.expire_snapshots(
        table_options={"snapshot.num-retained.min": 15}, audit_log=tmp_path / "log"
    )
    assert len(orders.snapshots.ids()) == 15
    assert "snapshot-5" in "".join(path.read_text() for path in (tmp_path / "log").iterdir())
    orders.set_options({"maintenance.freeze": "audit"})
    with pytest.raises(pm.FrozenError, match="audit"):
        orders.maintain()


def test_a_consent_is_needed_and_heard(orders):
    Path(orders.path, "snapshot/snapshot-2").write_text("{")
    with pytest.raises(pm.Error):
        orders.expire_snapshots()
    orders.expire_snapshots(discard_damaged=True)
    assert orders.snapshots.ids() == range(11, 21)


def test_an_error_carries_what_was_done(orders, copy, catalog):
    (copy("append") / "schema/schema-0").write_text("{")
    with pytest.raises(pm.CorruptError, match="db.append") as caught:
        catalog.call(
            "maintain", database="*", table="*", table_options={"snapshot.num-retained.min": 5}
        )
    assert caught.value.result.totals["snapshots"] == 15
    assert pickle.loads(pickle.dumps(caught.value)).status == "corrupt"
    with pytest.raises(pm.InvalidError, match="both"):
        catalog.call("maintain", database="db")
    with pytest.raises(pm.NotFoundError):
        catalog.table("db", "absent")


def test_a_procedure_that_the_package_does_not_know(orders, warehouse):
    catalog = pm.Catalog(warehouse, context=pm.Context(plugins=[os.environ["PLUGIN"]]))
    assert len(catalog.call("generate_n", {"n": 3})) == 3
    with pytest.raises(pm.InvalidError, match="retain_max"):
        orders.call("expire_snapshots", {"retain_mx": 3})


def test_sql(orders, catalog, warehouse):
    expire = "CALL sys.expire_snapshots(`table` => 'db.orders', retain_min => 2)"
    count = "SELECT count(*) AS n, 1.5 AS n FROM `orders$snapshots`"
    assert catalog.sql(expire, dry_run=True).report.totals["snapshots"] == 18
    with pytest.raises(pm.InvalidError):
        catalog.sql(f"{expire}; CALL (")
    assert list(catalog.sql(count, database="db")) == [{"n": 20, "n:2": 1.5}]
    script = f"CREATE CATALOG c WITH ('type'='paimon', 'warehouse'='{warehouse}'); USE CATALOG c"
    assert next(pm.Context().sql(f"{script}; USE db; {expire}; {count}"))["n"] == 2
    assert [row["table_name"] for row in catalog.system_table("tables")] == ["orders"]
    next(Path(orders.path).glob("manifest/manifest-list-*")).unlink()
    with pytest.raises(pm.RefusedError, match="alert"):
        catalog.sql(f"CALL sys.check_table('db.orders'); {expire}")
