"""Finding tables through a Hive metastore, and servers that are no use."""

import socket
import struct

import pytest
from hive_support import conf, hive, stand_in  # noqa: F401
from support import FAILED, KEEP_ONE, USAGE, paimonmaint

# ruff: noqa: F811

QUICK = conf("hive.metastore.client.socket.timeout=200ms")
EXPIRE = "expire_snapshots"


def names(hive, statement, *more):
    rows = paimonmaint("sql", *hive.flags, *more, "--format", "json", statement).rows
    return [name for row in rows for name in row.values()]


@pytest.fixture
def down():
    """An address of ours at which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{bound.getsockname()[1]}"


def test_only_paimons_tables_are_listed_and_in_batches(hive):
    for i in range(250):
        formats = stand_in.PAIMON if i % 100 == 0 else "Text"
        hive.tables[f"u{i}"] = stand_in.table_entry(f"u{i}", "file:/nowhere", formats)
    assert names(hive, "SHOW DATABASES") == ["db"]
    assert names(hive, "SHOW TABLES IN DB") == ["t", "u0", "u100", "u200"]
    assert [len(call[1][2]) for call in hive.sent("get_table_objects_by_name_req")] == [
        100,
        100,
        51,
    ]


def test_the_parameter_wins_over_the_location(orders, hive):
    hive.tables["t"] = stand_in.table_entry("t", "file:/nowhere", paimon_location=str(orders.path))
    paimonmaint(EXPIRE, *hive.flags, "--table", "DB.T", *KEEP_ONE)
    assert orders.snapshot_ids() == [20]


@pytest.mark.parametrize("location", ["", "relative", "file:/a/../b", "file:/a\x1b[2J", "/a\0b"])
def test_a_bad_parameter_does_not_give_way_to_the_location(orders, hive, location):
    hive.tables["t"][9]["paimon_location"] = location
    run = orders.refuses(EXPIRE, *KEEP_ONE, status=FAILED, saying=["location"])
    assert "\x1b" not in run.stderr


def test_what_is_absent_or_foreign_is_named(orders, hive):
    hive.tables["t"] = stand_in.table_entry("t", f"file:{orders.path}", "Text")
    orders.refuses(EXPIRE, status=FAILED, saying=["not a Paimon table", hive.address])
    del hive.tables["t"]
    orders.refuses(EXPIRE, status=FAILED, saying=["table 'db.t' does not exist", hive.address])
    del hive.databases["db"]
    orders.refuses(EXPIRE, status=FAILED, saying=["database 'db' does not exist", hive.address])


def test_the_user_is_told_once_a_connection(hive, monkeypatch):
    monkeypatch.setenv("HADOOP_USER_NAME", "etl")
    names(hive, "SHOW TABLES IN db")
    names(hive, "SHOW DATABASES", *conf("hive.metastore.execute.setugi=false"))
    assert hive.sent("set_ugi") == [{1: "etl", 2: []}]


@pytest.mark.parametrize(
    ("option", "status", "words"),
    [
        ("hive.metastore.sasl.enabled=true", FAILED, "Kerberos"),
        ("hadoop.hive.metastore.sasl.enabled=TRUE", FAILED, "Kerberos"),
        ("metastore.use.SSL=true", FAILED, "TLS"),
        ("hive.metastore.thrift.framed.transport.enabled=true", FAILED, "framed"),
        ("hive.metastore.thrift.compact.protocol.enabled=true", FAILED, "compact"),
        ("metastore.client.class=com.example.Client", FAILED, "another client"),
        ("metastore.catalog.default=spark", FAILED, "metastore.catalog.default"),
        ("lock.type=jdbc", FAILED, "lock.type 'jdbc'"),
        ("uri=", FAILED, "needs the option 'uri'"),
        ("uri=jdbc:mysql://h?password=hunter2", USAGE, "thrift://host:9083"),
        ("uri=thrift://h:port", USAGE, "host:port"),
        ("hive-conf-dir=/dev/null", USAGE, "hive-site.xml"),
        ("lock.enabled=yes", USAGE, "lock.enabled"),
        ("lock-acquire-timeout=soon", USAGE, "lock-acquire-timeout"),
        ("table.type=other", USAGE, "managed or external"),
    ],
)
def test_an_option_that_cannot_be_honoured_is_refused(orders, hive, option, status, words):
    run = orders.refuses(EXPIRE, *conf(option), status=status, saying=[words])
    assert not hive.calls and "hunter2" not in run.stderr


def test_a_uri_is_not_ignored_for_want_of_the_option_metastore(orders, hive):
    orders.flags = ("--warehouse", orders.warehouse, "--table", "db.t", *hive.flags[2:])
    orders.refuses(EXPIRE, *KEEP_ONE, status=USAGE, saying=["metastore=hive"])
    orders.run(EXPIRE, *KEEP_ONE, *conf("metastore=filesystem"))
    assert not hive.calls


def test_hive_site_gives_settings_under_the_options(hive, tmp_path, monkeypatch):
    settings = {"hive.metastore.uris": f"thrift://{hive.address}/", "metastore.use.SSL": "true"}
    listed = (
        f"<property><name>{k}</name><value>{v}</value></property>" for k, v in settings.items()
    )
    (tmp_path / "hive-site.xml").write_text(f"<configuration>{''.join(listed)}</configuration>")
    hive.flags = conf("metastore=hive", f"hive-conf-dir={tmp_path}")
    refusal = paimonmaint("sql", *hive.flags, "SHOW DATABASES", status=FAILED).stderr
    if "no XML parser" in refusal:
        pytest.skip("this build has no expat")
    assert "TLS" in refusal
    assert names(hive, "SHOW DATABASES", *conf("metastore.use.SSL=false")) == ["db"]
    monkeypatch.setenv("HIVE_CONF_DIR", str(tmp_path))
    hive.flags = conf("metastore=hive", "metastore.use.SSL=false")
    assert names(hive, "SHOW DATABASES") == ["db"]


def test_a_server_that_is_down_is_named(orders, hive, down):
    orders.refuses(EXPIRE, *conf(f"uri=thrift://{down}"), status=FAILED, saying=[down, "refused"])


@pytest.mark.parametrize("method", ["set_ugi", "get_table_req"])
def test_a_silent_server_is_given_up(orders, hive, method):
    hive.faults[method] = hive.stay_silent
    orders.refuses(EXPIRE, *QUICK, status=FAILED, saying=[hive.address, "within 200 ms"])


def test_a_trickling_server_does_not_prolong_the_wait(orders, hive):
    def trickle(call):
        call.send(call.header() + struct.pack(">bhi", 11, 0, 1 << 20))
        while not hive.is_over.wait(0.01):
            call.send(b"x")

    hive.faults["get_table_req"] = trickle
    orders.refuses(EXPIRE, *QUICK, status=FAILED, saying=[hive.address, "within 200 ms"])


def cut_off(call):
    call.send(call.reply({0: {1: stand_in.table_entry("t", "file:/t")}})[:-9])


def changed(call, **changes):
    vars(call).update(changes)
    return call.reply({0: {}})


def with_field(layout, *values):
    return lambda call: call.header() + struct.pack(">" + layout, *values)


BAD_REPLIES = {
    "speaks HTTP": lambda _: b"HTTP/1.1 400 Bad Request\r\n\r\n",
    "speaks TLS": lambda _: b"\x15\x03\x03\x00\x02\x02\x50",
    # Fluss, and Thrift with frames, begin with a length.
    "another protocol than": lambda _: struct.pack(">ibi", 5, 1, 0),
    "without a reply": lambda _: None,
    "cut off": cut_off,
    "limit of 100 MiB": with_field("bhi", 11, 0, 2**31 - 1),
    "more values than": with_field("bhbi", 15, 0, 12, 2**31 - 1),
    "negative length": with_field("bhbbi", 13, 0, 11, 11, -1),
    "unknown type 99": with_field("bh", 99, 0),
    "nested deeper": lambda call: call.header() + struct.pack(">bh", 12, 0) * 1000,
    "names a method of": lambda call: changed(call, method="m" * 1000),
    "not to our call": lambda call: changed(call, sequence=call.sequence + 1),
    "call of get_table_req": lambda call: changed(call, method="get_table"),
    "no result": lambda call: call.reply({}),
    "of the right type": lambda call: call.reply({0: "text"}),
    "holds no table": lambda call: call.reply({0: {}}),
    "Invalid method": lambda call: call.reply({1: "Invalid method"}, stand_in.EXCEPTION),
    "failed: ?[2Jxx": lambda call: call.reply({1: {1: "\x1b[2J" + "x" * 100_000}}),
}


@pytest.mark.parametrize("words", BAD_REPLIES)
def test_a_bad_reply_is_a_short_error_with_the_address(orders, hive, words):
    hive.faults["get_table_req"] = BAD_REPLIES[words]
    run = orders.refuses(EXPIRE, *KEEP_ONE, status=FAILED, saying=[hive.address, words])
    assert len(run.stderr) < 500 and run.stderr.strip().isprintable()


def test_the_next_address_is_tried_and_then_kept(orders, hive, down):
    with stand_in.serving() as broken:
        broken.faults["set_ugi"] = BAD_REPLIES["speaks HTTP"]
        addresses = (down, broken.address, hive.address)
        uri = conf("uri=" + ", ".join(f"thrift://{address}" for address in addresses))
        assert names(hive, "SHOW TABLES IN db", *uri) == ["t"]
        assert len(broken.calls) == 1
        hive.faults["get_table_req"] = cut_off
        orders.refuses(EXPIRE, *uri, status=FAILED, saying=addresses)
