"""Runs a command beside a metastore and MinIO, in which Java has made a few tables."""

import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from hive_catalog import Database, start_java
from metastore import Metastore
from minio_server import Bucket, Minio

TABLES = {"plain": {}, "parts": {"metastore.partitioned-table": "true"}}


def fill(database):
    for name, options in TABLES.items():
        java = database.java(name)
        java.create(columns={"id": "INT", "dt": "STRING"}, partition_keys=["dt"], options=options)
        for day in (1, 2, 3):
            java.write(rows=[{"id": day, "dt": f"2024-07-0{day}"}])


def main():
    with (
        tempfile.TemporaryDirectory() as home,
        closing(Metastore(Path(home))) as metastore,
        closing(start_java()) as jvm,
        Minio(Path(tempfile.mkdtemp(dir=home))) as minio,
    ):
        metastore.wait_until_ready()
        variables = {"HIVE_URI": metastore.uri}
        for name, warehouse in ("disk", Path(home) / "lake"), ("s3", Bucket(minio)):
            database = Database(metastore, jvm, warehouse, name)
            fill(database)
            variables[f"ON_{name.upper()}"] = " ".join(database.flags())
            print(f"$ON_{name.upper()} has the flags for", *(f"{name}.{table}" for table in TABLES))
        sys.stdout.flush()
        return subprocess.run(sys.argv[1:], env=os.environ | variables, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
