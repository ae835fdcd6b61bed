"""We list and find the tables that Java's Hive catalog does."""

import pytest
from hive_tables import HiveTable, folder_of
from support import FAILED, KEEP_ONE


def names(run):
    return [name for row in run.rows for name in row.values()]


def written(db, name="t", commits=2, **catalog_options):
    java = db.java(name, **catalog_options)
    java.create(columns={"id": "INT"}, options={"file.format": "avro"})
    for id_ in range(commits):
        java.write(rows=[{"id": id_}])
    return java


def snapshot_ids(db, table="t"):
    query = f"SELECT snapshot_id FROM {db.name}.`{table}$snapshots`"
    return names(db.sql(query))


def test_listings_agree_with_javas(db):
    for name in "orders", "a_1", "Mixed":
        written(db, name, 0)
    HiveTable(db, "of_hive")
    HiveTable(db, "a_view", tableType="VIRTUAL_VIEW", viewOriginalText="SELECT 1")
    # Left to itself, Java also lists Hive's own tables, which it can read as "format tables".
    java = db.java(**{"format-table.enabled": "false"})

    assert names(db.sql("SHOW DATABASES")) == sorted(java.catalog(question="databases"))
    tables = names(db.sql(f"SHOW TABLES IN {db.name}"))
    assert tables == sorted(java.catalog(question="tables")) == ["a_1", "mixed", "orders"]
    assert snapshot_ids(db, "MIXED") == []


def test_a_run_over_a_database_takes_only_paimons_tables(db):
    java = written(db)
    hive = HiveTable(db, "of_hive").insert([1])
    keep_one = [f"--table_conf=snapshot.num-retained.{end}=1" for end in ("min", "max")]
    run = db.run("maintain", "--database", db.name, "--table", "*", *keep_one, table=None)
    assert "of_hive" not in run.stdout
    assert (snapshot_ids(db), java.rows()) == ([2], ["0", "1"])
    assert "not a Paimon table" in db.run("health", table=hive.name, status=FAILED).stderr
    assert "does not exist" in db.run("health", table="absent", status=FAILED).stderr


def test_a_table_is_where_the_metastore_says_whatever_the_warehouse(db, tmp_path):
    db.metastore.create_database({"name": db.name, "locationUri": f"file:{tmp_path}/else where"})
    written(db)
    assert folder_of(db.entry()) == tmp_path / "else where/t" and not db.path.exists()
    assert snapshot_ids(db) == [1, 2]


@pytest.mark.parametrize("told", ["true", "false"])
def test_paimon_location_wins_over_the_location_field(db, told):
    java = written(db, **{"location-in-properties": "true"})
    written(db, "decoy", 3)
    entry = db.entry()
    assert entry["parameters"]["paimon_location"].endswith(str(db.path / "t"))
    decoy = {"location": f"file:{db.path}/decoy", "cols": [], "serdeInfo": {}}
    formats = {key: entry["sd"][key] for key in ("inputFormat", "outputFormat")}
    same = {key: entry[key] for key in ("dbName", "tableName", "tableType", "parameters")}
    db.metastore.alter_table(db.name, "t", same | {"sd": decoy | formats, "partitionKeys": []})
    assert folder_of(db.entry()) == db.path / "decoy"
    assert java.catalog(question="location").endswith(str(db.path / "t"))

    db.run("expire_snapshots", *KEEP_ONE, conf={"location-in-properties": told})
    assert (snapshot_ids(db), snapshot_ids(db, "decoy")) == ([2], [1, 2, 3])
    assert java.rows() == ["0", "1"]
