"""The metastore's partitions follow a table with `metastore.partitioned-table`."""

import pytest

NULL = "__DEFAULT_PARTITION__"
ODD = [NULL, "a/b", "c d", "中文", "e=f", "50%", "g:h"]


def create(db, keys=None, **options):
    keys = keys or {"p": "STRING"}
    options |= {"metastore.partitioned-table": "true", "file.format": "avro"}
    db.java().create(columns={"id": "INT", **keys}, partition_keys=list(keys), options=options)
    return db.java()


def write(java, *values, **more):
    java.write(rows=[{"id": 1, "p": None if p == NULL else p} for p in values], **more)


def data_files(db):
    return set(db.path.glob("t/**/bucket-*/*"))


def lasting(partitions):
    """Without the times of their creation."""
    return {
        name: {key: entry[key] for key in ("values", "sd", "dbName", "tableName")}
        for name, entry in partitions.items()
    }


def test_a_dropped_partition_leaves_the_metastore_and_its_files_stay(db):
    java = create(db)
    write(java, "kept", *ODD)
    files, as_java_added = data_files(db), db.partitions()
    assert set(as_java_added) == {"kept", *ODD} and len(files) == len(as_java_added)

    db.run("drop_partition", "--partition", "p=kept", "--dry_run")
    assert db.partitions() == as_java_added
    for count, value in enumerate(ODD, 1):
        db.run("drop_partition", "--partition", f"p={value}")
        assert set(db.partitions()) == {"kept", *ODD[count:]}
    assert java.rows() == ["1|kept"]
    assert data_files(db) == files
    assert len(java.rows(**{"scan.snapshot-id": "1"})) == len(files)

    db.run("rollback_to", "--version", 1)
    assert lasting(db.partitions()) == lasting(as_java_added)


def test_keys_of_other_types_are_spelled_as_java_spells_them(db):
    java = create(db, {"day": "DATE", "hour": "INT", "flag": "BOOLEAN", "Region": "STRING"})
    row = {"id": 1, "day": "2024-07-01", "flag": True, "Region": "East"}
    java.write(rows=[row | {"hour": 7}, row | {"hour": None}, row | {"hour": 7, "Region": " "}])
    as_java_added = db.partitions()
    assert len(as_java_added) == 3

    db.run("drop_partition", "--partition", "flag=true")
    assert db.partitions() == {}
    db.run("rollback_to", "--version", 1)
    assert lasting(db.partitions()) == lasting(as_java_added)


@pytest.mark.parametrize("action", ["expire_partitions", "maintain"])
def test_an_expired_partition_leaves_the_metastore(db, action):
    java = create(db, **{"partition.expiration-time": "30 d"})
    write(java, "2001-01-01", "2001-01-02", "2999-01-01")
    files = data_files(db)
    db.run(action)
    assert (list(db.partitions()), java.rows()) == (["2999-01-01"], ["1|2999-01-01"])
    assert data_files(db) == files


def test_a_partition_on_s3_leaves_the_metastore(db_on_s3):
    java = create(db_on_s3)
    write(java, "a/b", "中文")
    db_on_s3.run("drop_partition", "--partition", "p=a/b")
    assert (list(db_on_s3.partitions()), java.rows()) == (["中文"], ["1|中文"])
    assert java.rows(**{"scan.snapshot-id": "1"}) == ["1|a/b", "1|中文"]


@pytest.fixture
def changed(db):
    """Had a and b under the tag `first`, and has b and c now."""
    java = create(db)
    write(java, "a", "b")
    java.create_tag(name="first", snapshot=1)
    write(java, "c")
    db.run("drop_partition", "--partition", "p=a")
    assert set(db.partitions()) == {"b", "c"}
    return java


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rollback_to --version first", "ab"),
        ("rollback_to --version 2", "abc"),
        ("rollback_to_as_latest --tag first", "ab"),
        ("purge_files", ""),
    ],
)
def test_the_partitions_follow_a_rewritten_history(db, changed, line, expected):
    db.run(*line.split(), "--dry_run")
    assert set(db.partitions()) == {"b", "c"}
    db.run(*line.split())
    assert sorted(db.partitions()) == list(expected)
    assert changed.rows() == [f"1|{p}" for p in expected]


def test_the_partitions_follow_a_fast_forward(db, changed):
    db.run("create_branch", "--branch_name", "fix", "--tag_name", "first")
    write(changed, "d", branch="fix")
    db.run("fast_forward", "--branch_name", "fix")
    assert sorted(db.partitions()) == list("abd")
    assert changed.rows() == ["1|a", "1|b", "1|d"]


def test_a_done_marker_outlasts_a_repair_and_expires_with_its_partition(db):
    java = create(db, **{"partition.expiration-time": "30 d"})
    write(java, "2001-01-01", "2999-01-01")
    for day, entry in db.partitions().items():
        db.metastore.add_partition(entry | {"values": [f"{day}.done"]})
    assert db.run("repair").rows == [] and len(db.partitions()) == 4
    db.run("expire_partitions")
    assert sorted(db.partitions()) == ["2999-01-01", "2999-01-01.done"]
