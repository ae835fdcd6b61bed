import pytest

pytest.register_assert_rewrite("flink_cluster", "fluss_cluster", "lakes", "support")

from fluss_cluster import FlussCluster
from lakes import build_lakes


@pytest.fixture(scope="session")
def fluss(tmp_path_factory):
    with FlussCluster(tmp_path_factory.mktemp("fluss")) as started:
        yield started


@pytest.fixture(scope="session")
def lakes(fluss):
    """The tables of `lakes.TABLES`. A test that changes one has it to itself."""
    return build_lakes(fluss)
