"""The fixture itself."""

import os

import pytest
from metastore import Metastore


@pytest.mark.parametrize("outer", [None, os.readlink("/proc/self/ns/net")], ids=["unknown", "same"])
def test_no_metastore_starts_in_the_machines_own_network(outer, monkeypatch, tmp_path):
    monkeypatch.delenv("OUTER_NETWORK")
    if outer:
        monkeypatch.setenv("OUTER_NETWORK", outer)
    with pytest.raises(RuntimeError, match="only under isolated.sh"):
        Metastore(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_java_goes_through_the_metastore(db):
    options = {"metastore.partitioned-table": "true"}
    db.java().create(columns={"id": "INT", "dt": "STRING"}, partition_keys=["dt"], options=options)
    db.java().write(rows=[{"id": 1, "dt": "中/文"}])
    assert db.entry()["parameters"]["table_type"] == "PAIMON"
    assert list(db.partitions()) == ["中/文"]
    assert db.metastore.locks(db.name) == []
