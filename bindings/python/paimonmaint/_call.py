"""What all operations share: dry run, guards, consents, progress and cancellation."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta, timezone
from io import RawIOBase
from typing import IO, Any, TypedDict, TypeVar

from . import _values as values
from ._errors import Error, check, to_native
from ._ffi import ffi, lib
from ._handle import Handle, adopt, make, unwrap
from ._result import Result, copy_of
from ._waiting import wait_for

T = TypeVar("T")


class CallOptions(TypedDict, total=False):
    """The keywords that every operation takes. docs/python.md describes them."""

    dry_run: bool
    table_options: values.Options | None
    max_files: int | str | None
    max_bytes: int | str | None
    max_share: str | None
    audit_log: values.Path | None
    delete_imported: bool
    discard_damaged: bool
    sweep_external: bool
    ignore_outside_state: bool
    expire_without_fluss: bool
    allow_unknown_fields: Iterable[str] | None
    approve: Callable[[Result], bool] | None
    progress: Callable[[str, int, int], object] | None
    timeout: timedelta | None
    cancel: threading.Event | None


_CONSENTS = {
    "delete_imported": lib.PMAINT_CONSENT_DELETE_IMPORTED,
    "discard_damaged": lib.PMAINT_CONSENT_DISCARD_DAMAGED,
    "sweep_external": lib.PMAINT_CONSENT_SWEEP_EXTERNAL,
    "ignore_outside_state": lib.PMAINT_CONSENT_OUTSIDE_STATE,
    "expire_without_fluss": lib.PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS,
}
_CAPS = ("max_files", "max_bytes", "max_share")


class _Callbacks:
    """The host's functions, and the first exception that one of them raised."""

    def __init__(self, options: CallOptions, stream: IO[bytes] | None) -> None:
        self.progress: Any = options.get("progress")
        self.approve: Any = options.get("approve")
        self.stream: Any = stream
        self.call: Any = None
        self.raised: BaseException | None = None


class Call:
    def __init__(self, options: CallOptions, stream: IO[bytes] | None = None) -> None:
        if unknown := options.keys() - CallOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self._callbacks = _Callbacks(options, stream)
        self._event = options.get("cancel")
        payload = ffi.new_handle(self._callbacks)
        self.handle = make("call", lib.pmaint_call_new, needs=(payload,))
        call = self._callbacks.call = self.handle.pointer
        _configure(call, options)
        if self._callbacks.progress is not None:
            lib.pmaint_call_set_progress(call, lib.on_progress, payload)
        if self._callbacks.approve is not None:
            lib.pmaint_call_set_approver(call, lib.on_approve, payload)
        if stream is not None:
            lib.pmaint_call_set_streams(call, lib.on_input, lib.on_output, payload)

    def cancel(self) -> None:
        lib.pmaint_call_cancel(self.handle.pointer)

    def wait_for(self, work: Callable[[], T]) -> T:
        """An exception of a callback takes the place of the outcome."""
        try:
            return wait_for(work, self.cancel, self._event)
        finally:
            raised, self._callbacks.raised = self._callbacks.raised, None
            if raised is not None:
                raise raised

    def invoke(self, function: Any, *arguments: object) -> None:
        """Calls, on this thread, a function whose last parameters are `call` and `err`."""
        check(function, *map(unwrap, arguments), self.handle.pointer)

    def open(self, kind: str, function: Any, *arguments: object) -> Handle:
        """The same for one that makes a `pmaint_<kind>`, which may need the other handles."""
        out = ffi.new(f"pmaint_{kind} **")
        self.invoke(function, out, *arguments)
        return adopt(kind, out[0], *(a for a in arguments if isinstance(a, Handle)))

    def result(self, function: Any, *arguments: object) -> Result:
        """The same for one that gives a result, as it can after a failure too."""
        out = ffi.new("pmaint_result **")
        try:
            self.invoke(function, out, *arguments)
        except Error as error:
            error.result = Result(adopt("result", out[0])) if out[0] else None
            raise
        return Result(adopt("result", out[0]))

    def run(self, function: Any, *arguments: object) -> Result:
        return self.wait_for(lambda: self.result(function, *arguments))


def _configure(call: Any, options: CallOptions) -> None:
    given: dict[str, Any] = dict(options)
    lib.pmaint_call_set_dry_run(call, values.flag(options.get("dry_run", False)))
    consents = sum(bit for name, bit in _CONSENTS.items() if values.flag(given.get(name, False)))
    check(lib.pmaint_call_consent, call, consents)
    for name in values.names(options.get("allow_unknown_fields") or ()):
        check(lib.pmaint_call_allow_field, call, values.encode(name))

    if not isinstance(options.get("max_share"), str | None):
        raise TypeError("max_share is text, such as '10%'")
    table_options = dict(options.get("table_options") or {})
    for cap in _CAPS:
        if given.get(cap) is not None:
            table_options[f"maintenance.{cap.replace('_', '-')}"] = given[cap]
    for key, value in table_options.items():
        text = values.encode(values.as_text(value))
        check(lib.pmaint_call_set_table_option, call, values.encode(key), text)

    if (audit_log := options.get("audit_log")) is not None:
        check(lib.pmaint_call_set_audit_log, call, values.encode_path(audit_log))
    if (timeout := options.get("timeout")) is not None:
        now = values.time_ms(datetime.now(timezone.utc))
        lib.pmaint_call_set_deadline(call, now + values.duration_ms(timeout))


def _callback(function: Callable[..., Any]) -> None:
    """Exports a function that takes the callbacks first. Its exception cancels the call."""

    @functools.wraps(function)
    def guarded(*arguments: Any) -> Any:
        callbacks: _Callbacks = ffi.from_handle(arguments[-1])
        try:
            if callbacks.raised is None:
                return function(callbacks, *arguments[:-1])
        except BaseException as error:
            callbacks.raised = error
            lib.pmaint_call_cancel(callbacks.call)
        return failed()

    def failed(*exception: object) -> Any:
        if function.__name__ == "on_progress":
            return None
        return to_native(lib.PMAINT_ECANCELLED, "a callback raised an exception")

    ffi.def_extern(onerror=failed)(guarded)


@_callback
def on_progress(callbacks: _Callbacks, step: Any, done: int, total: int) -> None:
    callbacks.progress(values.decode(step), done, total)


@_callback
def on_approve(callbacks: _Callbacks, changes: Any) -> Any:
    answer = callbacks.approve(copy_of(changes))
    # The text "no" is true, and so is a coroutine that has not run.
    if answer and values.flag(answer):
        return ffi.NULL
    return to_native(lib.PMAINT_EREFUSED, "the changes were not approved")


@_callback
def on_input(callbacks: _Callbacks, buffer: Any, size: int, got: Any) -> Any:
    data = callbacks.stream.read(size)
    ffi.buffer(buffer, size)[: len(data)] = data
    got[0] = len(data)
    return ffi.NULL


@_callback
def on_output(callbacks: _Callbacks, data: Any, size: int) -> Any:
    rest = ffi.buffer(data, size)[:]
    while rest:
        written = callbacks.stream.write(rest)
        if written is None and isinstance(callbacks.stream, RawIOBase):
            raise BlockingIOError("the archive's stream must block until it takes the bytes")
        rest = b"" if written is None else rest[written:]
    return ffi.NULL
