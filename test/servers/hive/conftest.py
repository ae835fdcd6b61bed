from contextlib import closing

import pytest

pytest.register_assert_rewrite("flink_cluster", "metastore", "race", "support")

from hive_catalog import Database, start_java
from metastore import Metastore
from minio_server import bucket, minio, no_aws  # noqa: F401


@pytest.fixture(scope="session")
def metastore(tmp_path_factory):
    with closing(Metastore(tmp_path_factory.mktemp("hive"))) as started:
        yield started.wait_until_ready()


@pytest.fixture(scope="session")
def jvm(no_aws):  # noqa: F811
    with closing(start_java()) as started:
        yield started


@pytest.fixture
def db(metastore, jvm, tmp_path):
    return Database(metastore, jvm, tmp_path / "lake")


@pytest.fixture
def db_on_s3(metastore, jvm, bucket):  # noqa: F811
    return Database(metastore, jvm, bucket)
