"""Jobs that are handed to a real Flink with a Hive catalog, and Hive's client on its class path."""

from contextlib import closing

import pytest
from flink_cluster import FlinkCluster, free_ports
from hive_tables import HiveTable
from metastore import client_jars
from support import FAILED, KEEP_ONE, paimonmaint

HIVE = ("--source_type", "hive")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(FlinkCluster(tmp_path_factory.mktemp("flink"), extra_jars=client_jars())) as made:
        yield made


@pytest.fixture(autouse=True)
def flink(cluster, monkeypatch):
    monkeypatch.setenv("PAIMONMAINT_FLINK_ADDRESS", cluster.url)
    monkeypatch.delenv("PAIMONMAINT_FLINK_JAR", raising=False)
    return cluster


def migrate_table(db, name, *words, **more):
    return db.run("migrate_table", *HIVE, *words, table=name, **more)


def migrate_database(db, *words, **more):
    return db.run("migrate_database", *HIVE, "--database", db.name, *words, table=None, **more)


def partitioned(db, name, file_format):
    table = HiveTable(db, name, file_format, partitioned=True)
    return table.insert([1, 2], "a").insert([3], "a").insert([4], "中/文 x")


def assert_migrated(db, source):
    """Java reads every row, and we find the table and every file of it through the metastore."""
    assert db.java(source.name).rows() == source.rows != []
    files = db.sql(f"SELECT record_count FROM {db.name}.`{source.name}$files`").rows
    assert sum(file["record_count"] for file in files) == len(source.rows)
    assert db.run("check_table", table=source.name).rows == []


def assert_refused(db, flink, run, saying):
    def state():
        return flink.jobs(), db.metastore.get_all_tables(db.name), set(db.folder.rglob("*"))

    before = state()
    assert saying in run(status=FAILED).stderr
    assert state() == before


def test_a_migrated_table_is_paimons_and_can_be_maintained(db):
    source = partitioned(db, "t", "parquet")
    (db.path / "t/_SUCCESS").write_text("hidden from Hive")
    options = ("--options", "metastore.partitioned-table=true")
    migrate_table(db, "t", *options, "--dry_run")
    assert "table_type" not in db.entry()["parameters"]

    assert migrate_table(db, "t", *options).totals["state"] == "FINISHED"
    assert_migrated(db, source)
    assert db.metastore.get_all_tables(db.name) == ["t"]

    db.run("compact", "--table_conf", "compaction.min.file-num=2")
    db.run("drop_partition", "--partition", "dt=中/文 x")
    db.run("expire_snapshots", *KEEP_ONE)
    assert (db.java().rows(), list(db.partitions())) == (source.rows[:3], ["a"])
    assert len(list(db.path.glob("t/dt=*/bucket-0/*"))) == 1


def test_a_call_migrates_a_database(db, tmp_path):
    sources = [HiveTable(db, "a").insert([1, 2]).insert([3]), partitioned(db, "b", "orc")]
    sources[1].insert([5], "away", folder=tmp_path / "away")
    HiveTable(db, "a_view", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT 1")
    db.java("c").create(columns={"id": "INT"})
    db.java("c").write(rows=[{"id": 7}])

    [row] = db.sql(f"CALL sys.migrate_database('hive', '{db.name}')").rows
    assert row["result"].startswith("JobID=")
    for source in sources:
        assert_migrated(db, source)
    assert db.metastore.get_all_tables(db.name) == ["a", "a_view", "b", "c"]
    assert db.java("c").rows() == ["7"]


def test_the_tables_that_java_fails_on_in_silence_are_named(db):
    good = HiveTable(db, "good").insert([1])
    HiveTable(db, "of_text", "text").insert([2])
    external = {"tableType": "EXTERNAL_TABLE", "parameters": {"EXTERNAL": "TRUE"}}
    outer = HiveTable(db, "outer", **external).insert([3])

    run = migrate_database(db, status=FAILED)
    assert "on 2 of the 3 Hive tables" in run.stderr
    assert "of_text, outer (left as outer_paimon_)" in run.stderr
    assert_migrated(db, good)
    assert db.java("outer_paimon_").rows() == outer.rows
    assert (db.path / "of_text/000000_0").read_text() == "2\x01note 2\n"


@pytest.mark.parametrize(
    ("dt", "below", "is_away"),
    [
        (None, "HIVE_UNION_SUBDIR_1", False),
        ("a", "delta_0000001_0000001", False),
        ("a", "../dt=unregistered", False),
        ("a", "HIVE_UNION_SUBDIR_1", True),
    ],
)
def test_a_migration_that_would_lose_a_file_is_refused(db, flink, tmp_path, dt, below, is_away):
    source = HiveTable(db, "t", "orc", partitioned=bool(dt))
    source.insert([1], dt, folder=tmp_path / "away" if is_away else None).insert([2], dt, below)
    lost = f"{below.removeprefix('../')}/000001_0"
    assert_refused(db, flink, lambda **more: migrate_table(db, "t", **more), lost)
    assert_refused(db, flink, lambda **more: migrate_database(db, "--dry_run", **more), lost)


@pytest.fixture
def unlisted(db):
    """A Paimon table with a row in a partition that the metastore has lost."""
    options = {"metastore.partitioned-table": "true"}
    db.java().create(columns={"id": "INT", "dt": "STRING"}, partition_keys=["dt"], options=options)
    db.java().write(rows=[{"id": 1, "dt": "a"}])
    db.metastore.drop_partition(db.name, "t", ["a"], False)
    return db.java()


def test_no_migration_replaces_a_paimon_table(db, flink, unlisted):
    assert_refused(db, flink, lambda **more: migrate_table(db, "t", **more), "Paimon table already")
    assert_refused(db, flink, lambda **more: migrate_database(db, **more), "with an empty one")


def test_java_does_lose_those_rows_where_we_can_only_warn(db, unlisted):
    HiveTable(db, "nested").insert([1]).insert([2], below="HIVE_UNION_SUBDIR_1")
    assert unlisted.rows() == ["1|a"]
    run = migrate_database(db, conf={"lock.type": "jdbc"})  # Which we do not support.
    assert "no one has looked for files that a migration would lose" in run.stderr
    assert (db.java("nested").rows(), unlisted.rows()) == (["1|note 1"], [])


def test_clone_copies_a_hive_table_and_leaves_it(db):
    source = partitioned(db, "t", "orc")
    files = set((db.path / "t").rglob("*"))
    db.run("clone", "--target_table", f"{db.name}.copy")
    assert db.java("copy").rows() == source.rows
    assert db.run("check_table", table="copy").rows == []
    assert set((db.path / "t").rglob("*")) == files


def test_a_frozen_table_is_found_wherever_the_metastore_has_it(db, flink, tmp_path):
    db.metastore.create_database({"name": db.name, "locationUri": f"file:{tmp_path}/elsewhere"})
    db.java("held").create(columns={"id": "INT"}, options={"maintenance.freeze": "case 17"})
    HiveTable(db, "t", parameters={"maintenance.freeze": "means nothing to Hive"}).insert([1])
    for line in (
        f"migrate_database --source_type hive --database {db.name}",
        f"compact_database --including_databases {db.name}",
        f"clone --table {db.name}.t --target_table {db.name.upper()}.HELD",
    ):
        assert "case 17" in db.run(*line.split(), table=None, status=FAILED).stderr
    assert "freeze" not in migrate_table(db, "t", "--dry_run").stderr


@pytest.mark.parametrize(
    "line",
    [
        "migrate_table --source_type hive --table db.t",
        "migrate_database --source_type hive --database db",
        "compact_database",
        "compact --table db.t",
        "clone --table db.t --target_table db.u",
        "clone --database db --target_database other",
    ],
)
def test_a_metastore_that_is_down_does_not_pass_for_one_without_the_table(flink, tmp_path, line):
    address, jobs = f"127.0.0.1:{free_ports(1)[0]}", flink.jobs()
    catalog = ("--catalog_conf", "metastore=hive", "--catalog_conf", f"uri=thrift://{address}")
    run = paimonmaint(*line.split(), "--warehouse", tmp_path, *catalog, status=FAILED)
    assert f"Hive metastore at {address}" in run.stderr and flink.jobs() == jobs
