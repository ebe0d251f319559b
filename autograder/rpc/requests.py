"""The one table of all that a test can ask of the student's process.

A `Request` names a row. The checker reads from the row what may come back, and the student process calls its
handler. There are two kinds:

- A *call* acts on a subject, usually a proxy, and may run the student's code. `len(deck)` is the call
  `__len__`, and `deck.cards` is `getattr`. It can give any value, or raise.
- A *query* is the checker's own, such as `fetch` for the value of a name. It runs none of the student's
  functions, and its reply has a fixed type.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from types import NoneType
from typing import Any

from autograder.rpc.batches import Batches
from autograder.rpc.notebook_state import NotebookState
from autograder.rpc.operations import OPERATIONS
from autograder.rpc.watching import Watches


class Call(StrEnum):
    """The calls other than special methods, which go by their own names, such as "__len__"."""

    GET_ATTRIBUTE = "getattr"
    SET_ATTRIBUTE = "setattr"
    DELETE_ATTRIBUTE = "delattr"
    HAS_ATTRIBUTE = "hasattr"
    REFLECTED = "reflected"
    INSPECT = "inspect"
    IMPORT = "import"
    PUBLIC_NAMES = "public names"
    EVALUATE = "evaluate"
    CALL_EACH = "call each"
    APPLY = "apply"


CALLS_ITS_SUBJECT = frozenset({"__call__", Call.CALL_EACH, Call.APPLY})


class Query(StrEnum):
    """The checker's own requests. Each handler's docstring says what it gives."""

    FETCH = "fetch"
    IMPORT_PATH = "import path"
    FINGERPRINT = "fingerprint"
    READ_FILE = "read file"
    WRITTEN_FILES = "written files"
    BIND = "bind"
    SYNC = "sync"
    WATCH = "watch"
    UNWATCH = "unwatch"
    TAKE_WATCHED_CALLS = "take watched calls"


@dataclass(frozen=True)
class RequestType:
    """One row of the table."""

    handler: Callable[..., Any]  # runs in the student's process, on the request's arguments
    method_of: type | None = None  # the class, if it is a method
    reply_types: tuple[type, ...] = ()  # of a query
    is_read_only: bool = False  # whether it can change no shared value
    is_lookup: bool = False  # whether its arguments tell the student's process no more than a name


def _lookup(handler: Callable[..., Any], *reply_types: type, is_read_only: bool = True) -> RequestType:
    return RequestType(handler, NotebookState, reply_types, is_read_only, is_lookup=True)


def _reflected(value: Any, other: Any, operator: str) -> Any:
    """Apply an operator with the student's object on its right."""
    return OPERATIONS[operator](other, value)


def _inspect(value: Any, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
    """Apply a library's function that looks inside an object. See `inspecting`."""
    return function(value, *arguments, **keywords)


def _apply(value: Any, helper_path: str, arguments: tuple[Any, ...]) -> Any:
    """Have the function of nbchecks that has this `module:name` call, or look at, the student's object."""
    return pkgutil.resolve_name(helper_path)(value, arguments)


def _public_names(module: Any) -> tuple[str, ...]:
    """What `from module import *` binds."""
    return tuple(name for name in vars(module) if name[0] != "_")


def _do_nothing() -> None:
    """For a request that is sent only for the changes that travel with it."""


REQUESTS: dict[str, RequestType] = {
    **{name: RequestType(function) for name, function in OPERATIONS.items()},
    Call.GET_ATTRIBUTE: RequestType(getattr),
    Call.SET_ATTRIBUTE: RequestType(setattr),
    Call.DELETE_ATTRIBUTE: RequestType(delattr),
    Call.HAS_ATTRIBUTE: RequestType(hasattr),
    Call.REFLECTED: RequestType(_reflected),
    Call.INSPECT: RequestType(_inspect),
    Call.IMPORT: RequestType(importlib.import_module),
    Call.PUBLIC_NAMES: RequestType(_public_names),
    Call.EVALUATE: RequestType(NotebookState.evaluate, NotebookState),
    Call.CALL_EACH: RequestType(Batches.call_each, Batches),
    Call.APPLY: RequestType(_apply),
    Query.FETCH: _lookup(NotebookState.fetch, tuple),
    Query.IMPORT_PATH: _lookup(NotebookState.import_path, tuple),
    Query.FINGERPRINT: _lookup(NotebookState.fingerprint, str, NoneType),
    Query.READ_FILE: _lookup(NotebookState.read_file, bytes, NoneType),
    Query.WRITTEN_FILES: _lookup(NotebookState.written_files, tuple, is_read_only=False),
    Query.BIND: RequestType(NotebookState.bind, NotebookState, reply_types=(NoneType,)),
    Query.SYNC: RequestType(_do_nothing, reply_types=(NoneType,)),
    Query.WATCH: RequestType(Watches.watch, Watches, reply_types=(NoneType,)),
    Query.UNWATCH: RequestType(Watches.unwatch, Watches, reply_types=(NoneType,)),
    Query.TAKE_WATCHED_CALLS: RequestType(
        Watches.take_calls, Watches, reply_types=(tuple,), is_read_only=True
    ),
}
