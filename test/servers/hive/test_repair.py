"""`repair` registers tables from their files. Java's own repair of the same files is the model."""

import json

import pytest
from hive_tables import HiveTable
from support import FAILED

LISTED = {"metastore.partitioned-table": "true"}
TYPES = {
    "BOOLEAN": True,
    "TINYINT": 1,
    "SMALLINT": 2,
    "INT NOT NULL": 3,
    "BIGINT": 4,
    "FLOAT": 1.5,
    "DOUBLE": 2.5,
    "DECIMAL(38, 9)": "1.25",
    "CHAR(3)": "abc",
    "CHAR(256)": "beyond Hive's",
    "VARCHAR(10)": "中文",
    "VARCHAR(65536)": "beyond Hive's",
    "STRING": "text",
    "BINARY(2)": "ab",
    "VARBINARY(5)": "abc",
    "BYTES": "abcd",
    "DATE": "2024-07-01",
    "TIME(3)": "10:15:30",
    "TIMESTAMP(9)": "2024-07-01T10:15:30",
    "TIMESTAMP(3) WITH LOCAL TIME ZONE": "2024-07-01T10:15:30",
    "VARIANT": None,
}
NESTED = {
    "array": {"type": "ARRAY", "element": "DECIMAL(5, 2)"},
    "map": {"type": "MAP", "key": "STRING", "value": {"type": "ARRAY", "element": "DATE"}},
    "multiset": {"type": "MULTISET", "element": "STRING"},
    "Row": {"type": "ROW", "fields": [{"name": "Inner", "type": "VARCHAR(4)"}]},
}
PLAIN = {"id": "INT", "dt": "STRING", "hh": "INT"}
ROWS = [{"id": 1, "dt": dt, "hh": 7} for dt in ("a/b", "c d", "中文", None)]
# The table's design, and its rows.
TABLES = {
    "types": (
        {"columns": {f"c{i}": name for i, name in enumerate(TYPES)} | NESTED},
        [{f"c{i}": value for i, value in enumerate(TYPES.values())}],
    ),
    "listed": ({"columns": PLAIN, "partition_keys": ["hh", "dt"], "options": LISTED}, ROWS),
    "unlisted": ({"columns": PLAIN, "partition_keys": ["dt"]}, ROWS),
    "keyed": (
        {
            "columns": PLAIN,
            "partition_keys": ["dt"],
            "primary_keys": ["dt", "id"],
            "options": LISTED | {"bucket": "2", "hive.owner-team": "shop"},
        },
        ROWS[:3],
    ),
    "tagged": ({"columns": PLAIN, "options": {"metastore.tag-to-partition": "day"}}, ROWS),
}
TIMES = ("createTime", "lastAccessTime", "transient_lastDdlTime")


def write(db, name, design=None):
    """Without the metastore's knowledge. Returns the rows."""
    design, rows = TABLES[design or name]
    db.files(name).create(**design)
    db.files(name).write(rows=rows)
    return db.files(name).rows()


def fields(value, path=""):
    """Each but the times, as a line with its path."""
    if not value or not isinstance(value, dict | list):
        return {f"{path} = {value!r}"}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        line for key, part in parts if key not in TIMES for line in fields(part, f"{path}/{key}")
    }


def registered(db):
    """All that the metastore has of the database."""
    names = db.metastore.get_all_tables(db.name)
    tables = {name: {"entry": db.entry(name), "partitions": db.partitions(name)} for name in names}
    return {"database": db.metastore.get_database(db.name), **tables}


def forget(db):
    for name in db.metastore.get_all_tables(db.name):
        db.metastore.drop_table(db.name, name, False)
    db.metastore.drop_database(db.name, False, False)


def repair(db, *words, **more):
    return db.run("repair", "--identifier", db.name, *words, table=None, **more)


def comment(db, name):
    path = db.path / name / "schema/schema-0"
    schema = json.loads(path.read_text())
    schema["comment"] = "Of the table"
    for field, text in zip(schema["fields"], ("two\nlines", "长" * 300, "of a key"), strict=True):
        field["description"] = text
    path.write_text(json.dumps(schema))


def assert_registers_as_java_does(db, rows, **options):
    db.java(**options).catalog(question="repair")
    javas = registered(db)
    assert javas.keys() == {"database", *rows}
    assert repair(db, conf=options).rows == []
    for name in rows:
        javas[name]["entry"]["parameters"].pop("path", None)  # Java's `create` has none either.
    forget(db)

    plan = repair(db, "--dry_run", conf=options)
    assert db.name not in db.metastore.get_all_databases()
    assert repair(db, conf=options).rows == plan.rows
    ours = registered(db)
    assert fields(ours) == fields(javas)
    assert {name: db.java(name, **options).rows() for name in rows} == rows

    assert repair(db, conf=options).rows == []
    assert registered(db) == ours


def test_each_field_is_as_javas_repair_writes_it(db):
    rows = {name: write(db, name) for name in TABLES}
    comment(db, "listed")
    assert all(rows.values())
    assert_registers_as_java_does(db, rows)
    assert len(db.partitions("listed")) == len(ROWS)


@pytest.mark.parametrize("options", [{"table.type": "external"}, {"sync-all-properties": "false"}])
def test_the_catalogs_options_shape_the_entry_as_in_java(db, options):
    assert_registers_as_java_does(db, {"keyed": write(db, "keyed")}, **options)


def test_a_table_on_s3_is_registered_as_in_java(db_on_s3):
    assert_registers_as_java_does(db_on_s3, {"keyed": write(db_on_s3, "keyed")})


def test_what_java_has_registered_needs_no_repair(db):
    for name, (design, rows) in TABLES.items():
        db.java(name).create(**design)
        db.java(name).write(rows=rows)
        assert "path" not in db.entry(name)["parameters"]
    assert repair(db).rows == []


def test_an_entry_catches_up_with_what_was_written_past_it(db):
    write(db, "t", "keyed")
    repair(db)
    db.files().alter(add={"note": "STRING"}, set={"snapshot.time-retained": "2 h"})
    db.files().write(rows=[{"id": 2, "dt": "new", "note": "late"}])
    db.files().procedure(action="drop_partition", spec={"dt": "a/b"})
    files = set(db.path.rglob("*"))

    [row] = db.sql(f"CALL sys.repair('{db.name}.t')").rows
    assert row == {"result": "Success"}
    entry = db.entry()
    assert [column["name"] for column in entry["sd"]["cols"]] == ["id", "hh", "note"]
    assert entry["parameters"]["snapshot.time-retained"] == "2 h"
    assert set(db.partitions()) == {"c d", "中文", "new"}
    assert set(db.path.rglob("*")) == files
    assert db.java().write(rows=[{"id": 3, "dt": "newer"}]) and "newer" in db.partitions()
    assert repair(db).rows == []


def test_a_table_of_hives_own_keeps_its_name(db):
    HiveTable(db, "t")
    write(db, "t", "unlisted")
    before = registered(db)
    assert "not Paimon's" in repair(db, status=FAILED).stderr
    assert registered(db) == before


def test_an_altered_entry_is_as_java_leaves_it(db):
    for name in "javas", "t":
        db.java(name).create(columns=PLAIN, options={"snapshot.num-retained.max": "20"})
    db.java("javas").alter(
        set={"snapshot.time-retained": "2 h"}, reset=["snapshot.num-retained.max"]
    )
    db.sql(f"ALTER TABLE {db.name}.t SET ('snapshot.time-retained' = '2 h')")
    db.sql(f"ALTER TABLE {db.name}.t RESET ('snapshot.num-retained.max')")
    ours, javas = (db.entry(name)["parameters"] for name in ("t", "javas"))
    assert "snapshot.time-retained" in ours and "snapshot.num-retained.max" not in javas
    counted = dict.fromkeys(("numFiles", "totalSize"))  # By the server, and we ask it not to.
    assert fields(ours | counted) == fields(javas | counted)
