"""Tables by their names."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING

from . import _values as values
from ._call import Call, CallOptions
from ._context import Archive, Context, archive_call
from ._cursor import Cursor
from ._errors import InvalidError, check
from ._ffi import ffi, lib
from ._handle import Handle, Resource
from ._procedures import Arguments, bind, run_sql
from ._result import Result
from ._table import Table, copy_options
from ._values import encode, encode_optional

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Opened(Handle):
    """A native catalog, with what SQL and procedures need beside it."""

    def __init__(self, context: Handle, options: Handle) -> None:
        self.context, self.options = context, options
        out = ffi.new("pmaint_catalog **")
        check(lib.pmaint_catalog_open, out, context.pointer, options.pointer)
        super().__init__(out[0], lib.pmaint_catalog_free, context)


class Catalog(Resource):
    """A catalog, by its warehouse and Paimon's catalog options. Opening one contacts nothing."""

    def __init__(
        self,
        warehouse: values.Path | None = None,
        options: values.Options | None = None,
        *,
        context: Context | None = None,
    ) -> None:
        given: dict[str, object] = dict(options or {})
        if warehouse is not None:
            if "warehouse" in given:
                raise InvalidError("the warehouse is given twice: also among the options")
            given["warehouse"] = warehouse
        self._held = _Opened((context or Context())._handle, values.properties(given))

    @property
    def _opened(self) -> _Opened:
        opened = self._handle
        assert isinstance(opened, _Opened)
        return opened

    def databases(self, **call: Unpack[CallOptions]) -> list[str]:
        rows = Call(call).run(lib.pmaint_catalog_list_databases, self._handle)
        return [row["database"] for row in rows]

    def tables(self, database: str, **call: Unpack[CallOptions]) -> list[str]:
        rows = Call(call).run(lib.pmaint_catalog_list_tables, self._handle, encode(database))
        return [row["table"] for row in rows]

    def table(self, database: str, name: str, **call: Unpack[CallOptions]) -> Table:
        """Opens a table. `t$branch_b` is its branch `b`."""
        opened, table = self._opened, Table.__new__(Table)
        table._open(opened.context, (opened, encode(database), encode(name)), Call(call))
        return table

    def call(
        self,
        procedure: str,
        arguments: Arguments | None = None,
        *,
        database: str | None = None,
        table: str | None = None,
        **call: Unpack[CallOptions],
    ) -> Result:
        """Runs a procedure by its name, with the arguments of the command.

        Some take "*" for the table, and then for the database. One that needs no table takes
        neither name.
        """
        opened = self._opened
        bound = bind(opened.context, procedure, arguments)
        if database is None and table is None:
            return Call(call).run(lib.pmaint_procedure_run_no_table, bound, opened)
        if database is None or table is None:
            raise InvalidError("give both the database and the table; '*' is every one")
        names = encode(database), encode(table)
        return Call(call).run(lib.pmaint_procedure_run, bound, opened, *names)

    def sql(self, text: str, *, database: str | None = None, **call: Unpack[CallOptions]) -> Cursor:
        """Runs statements in turn, and gives the rows of the last. A syntax error runs none."""
        opened = self._opened
        return run_sql(opened.context, text, Call(call), opened.options, database)

    def system_table(self, name: str, **call: Unpack[CallOptions]) -> Cursor:
        """Opens `sys.<name>`, such as "tables"."""
        opened, made, out = self._handle, Call(call), ffi.new("pmaint_cursor **")

        def start() -> Cursor:
            made.invoke(lib.pmaint_catalog_system_table_open, out, opened, encode(name))
            return Cursor(out[0], made, opened)

        return made.wait_for(start)

    def repair(
        self, database: str | None = None, table: str | None = None, **call: Unpack[CallOptions]
    ) -> Result:
        """Registers a table, a database or everything in the metastore, from the files."""
        names = encode_optional(database), encode_optional(table)
        return Call(call).run(lib.pmaint_catalog_repair, self._handle, *names)

    def restore_table(
        self,
        database: str,
        table: str,
        archive: Archive,
        *,
        share_blobs: bool = False,
        **call: Unpack[CallOptions],
    ) -> Result:
        """Makes a new table from an archive."""
        made, name = archive_call(archive, call)
        options = values.options("copy", ("share_blobs", share_blobs))
        names = encode(database), encode(table)
        return made.run(lib.pmaint_restore_table, self._handle, *names, name, options)

    def copy_files(
        self,
        database: str,
        table: str,
        target: Catalog,
        *,
        target_database: str | None = None,
        target_table: str | None = None,
        snapshot_id: int | None = None,
        tag: str | None = None,
        latest_only: bool = False,
        pin_retained: timedelta | None = None,
        share_blobs: bool = False,
        **call: Unpack[CallOptions],
    ) -> Result:
        """Copies a table, or with "*" every one, into another catalog."""
        return Call(call).run(
            lib.pmaint_copy_files,
            self._handle,
            *(ffi.NULL if name == "*" else encode(name) for name in (database, table)),
            target._handle,
            encode_optional(target_database),
            encode_optional(target_table),
            copy_options(snapshot_id, tag, latest_only, pin_retained, share_blobs=share_blobs),
        )
