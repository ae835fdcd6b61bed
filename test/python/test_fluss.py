"""The connection to Fluss, and its catalog."""

import paimonmaint as pm
import pytest
from fluss_stand_in import fluss_stand_in  # noqa: F401


@pytest.fixture
def options(fluss_stand_in):  # noqa: F811
    return {"bootstrap.servers": fluss_stand_in.address}


def test_each_call_sends_its_own_request(options):
    with pm.Fluss(options) as fluss:
        assert (fluss.databases(), fluss.tables("db")) == (["db"], ["t"])
        assert fluss.schema("db", "t")["schema_id"] == 2
        assert fluss.lake_snapshot("db", "t").totals == {"snapshot_id": 18, "table_id": 7}
        assert fluss.lake_snapshot("db", "t", readable=True).totals["snapshot_id"] == 17
        assert list(fluss.lake_snapshot("db", "t", 18)) == [
            {"partition_id": 0, "partition_name": None, "bucket": 1, "log_offset": 42}
        ]
        with pytest.raises(pm.NotFoundError, match="no lake snapshot 3"):
            fluss.lake_snapshot("db", "t", 3)
        with pytest.raises(pm.InvalidError):
            fluss.lake_snapshot("db", "t", -1)
        with pytest.raises(TypeError):
            fluss.lake_snapshot("db", "t", 18, readable=True)
    with pytest.raises(pm.InvalidError, match="closed"):
        fluss.databases()


def test_a_catalog_keeps_what_fluss_reads(options, copy):
    directory = copy("orders")
    directory.rename(directory.with_name("t"))
    lake = pm.Catalog(options={"type": "fluss", **options}).table("db", "t$lake")
    assert lake.expire_snapshots(retain_min=1).totals["holder"] == "Fluss union reads"
    assert lake.snapshots.ids() == range(17, 21)
