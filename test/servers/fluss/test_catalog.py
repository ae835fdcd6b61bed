"""Our answers are those of Fluss's Java client, and of its catalog for Flink."""

import json
import select
import socket
import socketserver
import threading
from ctypes import byref, c_int64, c_size_t, c_void_p
from datetime import datetime

import pytest
from fluss_cluster import PASSWORD, USER
from harness.library import Catalog, LibraryError
from lakes import catalog_flags
from support import FAILED, KEEP_ONE, USAGE, paimonmaint

LATEST, READABLE = -1, -2


class Library(Catalog):
    """The C API, on a catalog and a connection with the same options."""

    def __init__(self, address):
        options = {"bootstrap.servers": address}
        super().__init__({"type": "fluss", **options}, "UTC")
        for name in "result_get", "result_total":
            self._function(name).restype = c_void_p
        context = self._open("context_new", "context")
        self._fluss = self._open("fluss_open", "fluss", context, self._properties(options))

    def _read(self, value):
        if not self._function("value_type")(c_void_p(value)):
            return None
        text = self._function("value_text")(c_void_p(value))
        return text.decode() if text else self._function("value_integer")(c_void_p(value))

    def ask(self, function, *arguments, columns):
        """Returns these columns of each row, and the total `snapshot_id`."""
        result = self._open(f"fluss_{function}", "result", self._fluss, *arguments, None)
        get, count = self._function("result_get"), self._function("result_row_count")(result)
        rows = [
            [self._read(get(result, c_size_t(row), name.encode())) for name in columns]
            for row in range(count)
        ]
        return rows, self._read(self._function("result_total")(result, b"snapshot_id"))

    def lake_snapshot(self, table, which):
        """As Driver.java gives it."""
        columns = ["partition_id", "bucket", "log_offset"]
        try:
            rows, found = self.ask(
                "get_lake_snapshot", "db", table, c_int64(which), columns=columns
            )
        except LibraryError as error:
            assert "snapshot" in str(error)
            return None
        return {"id": found, "offsets": {f"{part}/{bucket}": at for part, bucket, at in rows}}

    def open_table(self, name):
        return self._open("table_open", "table", self._catalog, "db", name, None)

    def expire(self, table):
        result = c_void_p()
        self.callback(self._function("result_free"), result)
        self._call("expire_snapshots", byref(result), table, None, None)


@pytest.fixture
def library(fluss):
    with Library(fluss.address) as opened:
        yield opened


@pytest.fixture(scope="module")
def others(fluss):
    """A database with a table that has no lake, and one whose lake is empty."""
    fluss.sql("CREATE DATABASE others")
    fluss.sql("CREATE TABLE others.plain (k INT)")
    fluss.sql(
        "CREATE TABLE others.wide (k INT, dt STRING, price DECIMAL(9, 2), at_ TIMESTAMP(3),"
        " PRIMARY KEY (k, dt) NOT ENFORCED) PARTITIONED BY (dt)"
        " WITH ('bucket.num' = '3', 'table.datalake.enabled' = 'true')"
    )


def sql(address, statement, status=0, **options):
    flags = catalog_flags(address, **options)
    return paimonmaint("sql", *flags, "--format", "json", statement, status=status)


def names(run):
    return [name for row in run.rows for name in row.values()]


def test_listings_agree(fluss, lakes, others, library):
    databases = sorted(fluss.java("databases"))
    assert {"db", "others"} < set(databases)
    assert names(sql(fluss.address, "SHOW DATABASES")) == databases
    assert library.ask("list_databases", columns=["database"])[0] == [[x] for x in databases]
    for database in databases:
        tables = sorted(fluss.java("tables", database=database))
        assert names(sql(fluss.address, f"SHOW TABLES FROM {database}")) == tables
        assert library.ask("list_tables", database, columns=["table"])[0] == [[x] for x in tables]


@pytest.mark.parametrize("name", ["db.log", "db.vectors", "others.plain", "others.wide"])
def test_schemas_agree(fluss, lakes, others, library, name):
    database, table = name.split(".")
    theirs = fluss.java("describe", database=database, table=table)
    (row,), _ = library.ask("get_schema", database, table, columns=list(theirs))
    ours = {k: json.loads(v) if isinstance(v, str) else v for k, v in zip(theirs, row, strict=True)}
    ours["fields"] = [[field["name"], field["data_type"]["type"]] for field in ours["fields"]]
    assert ours == theirs


@pytest.mark.parametrize("name", ["log", "partitioned", "keyed", "vectors"])
def test_lake_snapshots_agree(lakes, library, name):
    lake = lakes[name]
    latest, readable = lake.java("latest"), lake.java("readable")
    assert (readable["id"] < latest["id"]) == (name == "vectors")
    assert library.lake_snapshot(name, LATEST) == latest
    assert library.lake_snapshot(name, READABLE) == readable
    for each in range(1, latest["id"] + 2):
        assert library.lake_snapshot(name, each) == lake.java("snapshot", id=each)


def test_the_snapshots_table_agrees_with_flinks(fluss, lakes, library):
    columns = (
        "snapshot_id, schema_id, commit_user, commit_identifier, commit_kind, base_manifest_list,"
        " delta_manifest_list, total_record_count, delta_record_count, commit_time"
    )
    query = f"SELECT {columns} FROM db.`listed$lake$snapshots`"
    theirs, ours = (
        sorted([*cells, datetime.fromisoformat(time)] for *cells, time in rows)
        for rows in (
            fluss.sql(query),
            [row.values() for row in sql(fluss.address, query).rows],
        )
    )
    assert ours == theirs
    assert [row[0] for row in theirs] == lakes["listed"].snapshot_ids()
    rows = library.system_table("db", "listed$lake$snapshots", {})["rows"]
    assert [row["base_manifest_list"] for row in rows] == [row[5] for row in theirs]


def test_a_run_over_many_tables_skips_those_without_a_lake(fluss, others):
    flags = ("--database", "others", "--table", "*", "--format", "json")
    run = paimonmaint("maintain", *catalog_flags(fluss.address), *flags)
    assert "others.wide" in run.stdout
    assert "has no lake" in sql(fluss.address, "SELECT * FROM others.`plain$lake`", FAILED).stderr


@pytest.mark.parametrize("words", [("maintain", "--dry_run"), ("health",), ("explain_storage",)])
def test_rehearsals_and_reports_ask_fluss_and_name_it(lakes, words):
    run = lakes["vectors"].json(*words, status=None)
    assert "Fluss lake history" in run.stdout
    assert "type=fluss" not in run.stderr


def login(password):
    return {
        "client.security.protocol": "SASL",
        "client.security.sasl.mechanism": "PLAIN",
        "client.security.sasl.username": USER,
        "client.security.sasl.password": password,
    }


def test_sasl_lets_in_only_the_right_password(fluss, lakes):
    query = "SELECT snapshot_id FROM db.`listed$lake$snapshots`"
    assert (
        names(sql(fluss.sasl_address, query, **login(PASSWORD))) == lakes["listed"].snapshot_ids()
    )
    for options in login("a-wrong-one"), {}:
        refused = sql(fluss.sasl_address, query, FAILED, **options)
        assert fluss.sasl_address in refused.stderr
        assert "a-wrong-one" not in refused.stdout + refused.stderr


def test_flink_gets_the_catalog_of_the_lake_and_no_login(fluss, lakes):
    flags = (*catalog_flags(fluss.sasl_address, **login(PASSWORD)), "--dry_run", "--format", "json")
    rows = paimonmaint("compact", *flags, *lakes["listed"].names).rows
    assert sorted(row["value"] for row in rows if row["name"] == "--catalog_conf") == [
        "metastore=filesystem",
        f"warehouse=file://{fluss.warehouse}",
    ]
    assert "warehouse of its lake" in paimonmaint("compact_database", *flags, status=USAGE).stderr


@pytest.fixture
def dead_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_dead_first_address_is_passed_over_for_a_tablet_server(fluss, lakes, dead_address):
    lake = lakes["listed"]
    flags = catalog_flags(f"{dead_address},{fluss.tablet_address}")
    run = paimonmaint(
        "expire_snapshots", *flags, *lake.names, *KEEP_ONE, "--dry_run", "--format", "json"
    )
    assert run.totals["earliest_snapshot"] == lake.java("latest")["id"]


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to `target`. Once it is cut, it hangs up instead."""

    daemon_threads = True

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), None)
        self.target, self.is_cut = target, False
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def finish_request(self, request, client_address):
        with socket.create_connection(tuple(self.target.split(":"))) as server:
            peers = {request: server, server: request}
            while True:
                source = select.select(peers, [], [])[0][0]
                if self.is_cut or not (data := source.recv(65536)):
                    return
                peers[source].sendall(data)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def test_nothing_is_deleted_when_fluss_cannot_be_asked(fluss, lakes, dead_address):
    lake = lakes["unreachable"]
    before = lake.state()
    words = ("expire_snapshots", *catalog_flags(dead_address), *lake.names)
    assert dead_address in paimonmaint(*words, status=FAILED).stderr

    with Relay(fluss.address) as relay, Library(relay.address) as library:
        table = library.open_table("unreachable$lake")
        relay.is_cut = True
        with pytest.raises(LibraryError, match=relay.address):
            library.expire(table)
        assert lake.state() == before
        relay.is_cut = False
        library.expire(table)
    assert lake.snapshot_ids() == [lake.java("latest")["id"]]
