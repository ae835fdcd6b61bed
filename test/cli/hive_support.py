"""What the tests of the Hive catalog share."""

import sys

import pytest
from support import CHECKOUT

sys.path.append(str(CHECKOUT / "test/servers"))

import hive_stand_in as stand_in

DAYS = {f"dt=2024-07-0{day}" for day in (1, 2, 3, 4)}


def conf(*pairs):
    return [word for pair in pairs for word in ("--catalog_conf", pair)]


@pytest.fixture
def hive(orders, monkeypatch):
    """The stand-in, through which `orders` is now named."""
    monkeypatch.delenv("HIVE_CONF_DIR", raising=False)
    with stand_in.serving() as server:
        server.flags = conf("metastore=hive", f"uri=thrift://{server.address}")
        server.databases["db"] = {1: "db", 3: f"file:{orders.path.parent}"}
        server.tables["t"] = stand_in.table_entry("t", f"file:{orders.path}")
        orders.flags = (*server.flags, "--table", "db.t")
        yield server
