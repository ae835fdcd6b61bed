"""What a Fluss cluster knows of its tables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._call import Call, CallOptions
from ._context import Context
from ._errors import InvalidError
from ._ffi import lib
from ._handle import Resource, make
from ._result import Result
from ._values import Options, Row, encode, flag, properties

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Fluss(Resource):
    """A connection, by `bootstrap.servers` and Fluss's client options. Opening contacts nothing.

    To maintain the lakes, give the same options and `"type": "fluss"` to a `Catalog`.
    """

    def __init__(self, options: Options, *, context: Context | None = None) -> None:
        owner = (context or Context())._handle
        self._held = make("fluss", lib.pmaint_fluss_open, owner, properties(options))

    def databases(self, **call: Unpack[CallOptions]) -> list[str]:
        rows = Call(call).run(lib.pmaint_fluss_list_databases, self._handle)
        return [row["database"] for row in rows]

    def tables(self, database: str, **call: Unpack[CallOptions]) -> list[str]:
        rows = Call(call).run(lib.pmaint_fluss_list_tables, self._handle, encode(database))
        return [row["table"] for row in rows]

    def schema(self, database: str, table: str, **call: Unpack[CallOptions]) -> Row:
        names = encode(database), encode(table)
        return Call(call).run(lib.pmaint_fluss_get_schema, self._handle, *names)[0]

    def lake_snapshot(
        self,
        database: str,
        table: str,
        snapshot_id: int | None = None,
        *,
        readable: bool = False,
        **call: Unpack[CallOptions],
    ) -> Result:
        """The latest, one by its id, or the `readable` one that union reads open.

        A row tells how far it holds a bucket's log. The totals are `snapshot_id` and `table_id`.
        """
        if snapshot_id is None:
            snapshot_id = lib.PMAINT_FLUSS_READABLE if flag(readable) else lib.PMAINT_FLUSS_LATEST
        elif flag(readable):
            raise TypeError("give at most one of snapshot_id, readable")
        elif snapshot_id < 0:
            raise InvalidError(f"{snapshot_id} is not the id of a snapshot")
        names = encode(database), encode(table)
        return Call(call).run(lib.pmaint_fluss_get_lake_snapshot, self._handle, *names, snapshot_id)
