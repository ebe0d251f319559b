"""Telling whether the two processes mean the same thing, without sending it.

Code is compared by where it can be imported from, and data by a fingerprint:

>>> import math
>>> import_path_of(math.isclose), import_path_of(math), import_path_of([1, 2])
('math:isclose', 'math:', None)
>>> fingerprint_of([1, 2]) == fingerprint_of([1, 2]) != fingerprint_of([2, 1])
True
"""

import contextlib
import io
import pickle
import sys
import types
from typing import Any

from autograder.files import digest
from autograder.rpc.codec import Encoder
from autograder.sandbox.channel import Attachment

# The fingerprints that are no digests.
CODE = "code"  # of a function, a class or a module
UNKNOWN = "unknown"  # of data that cannot be serialised


def import_path_of(value: Any) -> str | None:
    """Where a library's module, class or function can be imported from, as `module:name`."""
    if issubclass(type(value), types.ModuleType):
        name = vars(value).get("__name__", "")
        return f"{name}:" if sys.modules.get(name) is value else None
    with contextlib.suppress(Exception):
        module = getattr(value, "__module__", None) or type(value).__module__
        name = value.__name__
        if module != "__main__" and vars(sys.modules[module]).get(name) is value:
            return f"{module}:{name}"
    return None


def is_code(value: object) -> bool:
    """Whether a value is a class, a module or a function, rather than data."""
    if issubclass(type(value), type | types.ModuleType | types.FunctionType):
        return True
    return import_path_of(value) is not None


def fingerprint_of(value: object) -> str:
    """A digest of a value's data, or else `CODE` or `UNKNOWN`."""
    if is_code(value):
        return CODE
    with contextlib.suppress(Exception):
        return digest(repr(_DigestingEncoder().encode(value)).encode())
    with contextlib.suppress(Exception):
        return digest(_pickled(value))
    return UNKNOWN


class _DigestingEncoder(Encoder):
    """Keeps only a digest of each attachment. So it holds one at a time, and a value may have any size."""

    def __init__(self) -> None:
        super().__init__(max_bytes=sys.maxsize)

    def attach(self, attachment: Attachment) -> Any:
        return (repr(attachment),)  # in a tuple, so that no text can pass for it


def _pickled(value: object) -> bytes:
    """A pickle that is only ever digested, and never loaded."""
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer)
    pickler.fast = True  # or equal values would differ by which of their parts are one object
    pickler.dump(value)
    return buffer.getvalue()
