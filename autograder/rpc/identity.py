"""Telling whether the two processes mean the same thing, without sending it."""

import contextlib
import io
import pickle
import sys
import types
from typing import Any

from autograder.files import digest
from autograder.rpc import codec


def path_of(value: Any) -> str | None:
    """Where a library's module, class or function can be imported from, as `module:name`."""
    if issubclass(type(value), types.ModuleType):
        name = vars(value).get("__name__", "")
        return f"{name}:" if sys.modules.get(name) is value else None
    with contextlib.suppress(Exception):
        module, name = getattr(value, "__module__", None) or type(value).__module__, value.__name__
        if module != "__main__" and vars(sys.modules[module]).get(name) is value:
            return f"{module}:{name}"
    return None


def is_code(value: object) -> bool:
    return issubclass(type(value), type | types.ModuleType | types.FunctionType) or path_of(value) is not None


def digest_of(value: object) -> str:
    """A digest of data: "code" for what is none, and "unknown" for what cannot be digested."""
    if is_code(value):
        return "code"
    for serialise in (lambda: repr(codec.encode(value)).encode(), lambda: _pickled(value)):
        with contextlib.suppress(Exception):
            return digest(serialise())
    return "unknown"


def _pickled(value: object) -> bytes:
    """Never read back."""
    pickler = pickle.Pickler(buffer := io.BytesIO())
    pickler.fast = True  # or equal values would differ by which of their parts are one object
    pickler.dump(value)
    return buffer.getvalue()
