"""One database of the metastore, as Java's Hive catalog and our command reach it."""

import itertools
from pathlib import Path

from harness.java import REFERENCE, Java
from java_on_s3 import PLUGIN, java_options
from metastore import client_jars
from minio_server import flags_of
from support import paimonmaint

NUMBERS = itertools.count()


def start_java():
    return Java(REFERENCE, "UTC", [PLUGIN, *client_jars()])


class Database:
    """Has a new name, and lies in `warehouse`: a local folder, or a bucket of minio_server.py."""

    def __init__(self, metastore, jvm, warehouse, name=None):
        self.metastore, self.jvm = metastore, jvm
        self.name = name or f"db{next(NUMBERS)}"
        self.options = {"metastore": "hive", "uri": metastore.uri}
        if isinstance(warehouse, Path):
            self.bucket, self.folder, self.warehouse = None, warehouse, str(warehouse)
        else:
            self.bucket, self.folder, self.warehouse = warehouse, Path("/w"), warehouse.warehouse
            # The metastore itself cannot reach S3.
            self.options["location-in-properties"] = "true"
        self.path = self.folder / f"{self.name}.db"

    def java(self, table="t", jvm=None, **options):
        """The table through Java's catalog, with `options` laid over the catalog's."""
        return self.files(table, jvm, **(self.options | options))

    def files(self, table="t", jvm=None, **options):
        """The table as Java reaches it without the metastore."""
        where = {"catalog_conf": options}
        if self.bucket:
            where = {
                "storage": self.bucket.uri,
                "catalog_conf": java_options(self.bucket) | options,
            }
        return JavaTable(jvm or self.jvm, self.path / table, where)

    def flags(self, **options):
        storage = self.bucket.options if self.bucket else {}
        return ["--warehouse", self.warehouse, *flags_of(storage | self.options | options)]

    def run(self, action, *words, table="t", conf=None, **more):
        """Our command on one table; or, without a table, on the catalog."""
        target = ("--table", f"{self.name}.{table}") if table else ()
        flags = self.flags(**(conf or {}))
        return paimonmaint(action, *flags, *target, "--format", "json", *words, **more)

    def sql(self, statement, **more):
        return self.run("sql", statement, table=None, **more)

    def entry(self, table="t"):
        return self.metastore.get_table(self.name, table)

    def partitions(self, table="t"):
        """The metastore's entries, by their values joined with `|`."""
        found = self.metastore.get_partitions(self.name, table, -1)
        return {"|".join(partition["values"]): partition for partition in found}


class JavaTable:
    """`table.write(rows=...)` runs the harness's `write`."""

    def __init__(self, jvm, path, where):
        self._jvm, self._path, self._where = jvm, path, where

    def __getattr__(self, op):
        return lambda **arguments: self._jvm.call(op, self._path, **self._where, **arguments)

    def rows(self, **options):
        """Sorted, as `a|b`. `options` are the scan's."""
        return [row.removeprefix("+I|") for row in self.select(filters=[{}], options=options)[0]]
