"""What a test can do with an object that stays in the student's process, by special method."""

import copy
import importlib
import math
import operator
import os
from collections.abc import Callable
from typing import Any

Operations = dict[str, Callable[..., Any]]


def _of_operator(names: str, prefix: str = "") -> Operations:
    return {f"__{prefix}{name}__": getattr(operator, f"__{prefix}{name}__") for name in names.split()}


def _exit(manager: Any, error: BaseException | None) -> bool:
    return bool(type(manager).__exit__(manager, error and type(error), error, None))


# These yield a value, and cannot see what the test expects.
YIELDING: Operations = {
    **_of_operator("call getitem index neg pos abs invert"),
    **{f"__{f.__name__}__": f for f in (iter, next, reversed, len, bool, str, repr, format, dir, hash)},
    **{
        f"__{f.__name__}__": f for f in (int, float, complex, bytes, round, math.floor, math.ceil, math.trunc)
    },
    "__fspath__": os.fspath,
    "__copy__": copy.copy,
    "__deepcopy__": copy.deepcopy,
    "__array__": lambda value: importlib.import_module("numpy").asarray(value),
}
COMPARING = _of_operator("eq ne lt le gt ge")
ARITHMETIC_NAMES = "add sub mul matmul truediv floordiv mod pow lshift rshift and xor or"
ARITHMETIC = _of_operator(ARITHMETIC_NAMES) | _of_operator(ARITHMETIC_NAMES, "i") | {"__divmod__": divmod}
REFLECTED = {f"__r{name}__": f"__{name}__" for name in (*ARITHMETIC_NAMES.split(), "divmod")}
OTHER: Operations = {
    **_of_operator("contains setitem delitem"),
    "__enter__": lambda manager: type(manager).__enter__(manager),
    "__exit__": _exit,
}

SPECIAL_METHODS = frozenset({*YIELDING, *COMPARING, *ARITHMETIC, *REFLECTED, *OTHER})
_ATTRIBUTES: Operations = {"getattr": getattr, "setattr": setattr, "delattr": delattr, "hasattr": hasattr}
OPERATIONS = YIELDING | COMPARING | ARITHMETIC | OTHER | _ATTRIBUTES
