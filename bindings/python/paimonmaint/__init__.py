"""Maintenance of Apache Paimon tables, without a JVM.

with paimonmaint.Catalog("/data/warehouse") as catalog:
    orders = catalog.table("shop", "orders")
    print(orders.expire_snapshots(retain_min=10, dry_run=True).totals)
"""

from ._call import CallOptions
from ._catalog import Catalog
from ._context import Context
from ._cursor import Cursor
from ._errors import (
    AlreadyExistsError,
    CancelledError,
    ConflictError,
    CorruptError,
    Error,
    FrozenError,
    InvalidError,
    NotFoundError,
    OutOfMemoryError,
    RefusedError,
    StorageError,
    UnsupportedError,
)
from ._ffi import lib as _lib
from ._fileio import FileIO
from ._fluss import Fluss
from ._managers import Branches, Consumers, Schemas, Snapshots, Tags
from ._result import Result
from ._table import Table
from ._values import decode as _decode

__version__: str = _decode(_lib.pmaint_version())

__all__ = [
    "AlreadyExistsError",
    "Branches",
    "CallOptions",
    "CancelledError",
    "Catalog",
    "ConflictError",
    "Consumers",
    "Context",
    "CorruptError",
    "Cursor",
    "Error",
    "FileIO",
    "Fluss",
    "FrozenError",
    "InvalidError",
    "NotFoundError",
    "OutOfMemoryError",
    "RefusedError",
    "Result",
    "Schemas",
    "Snapshots",
    "StorageError",
    "Table",
    "Tags",
    "UnsupportedError",
]
