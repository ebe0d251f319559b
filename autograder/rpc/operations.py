"""The special methods that a proxy can forward, each with the function that applies it to the real object.

They are grouped by how far a test can trust them. See `proxy_operators`.
"""

import copy
import importlib
import math
import operator
import os
from collections.abc import Callable, Iterable
from typing import Any

Operations = dict[str, Callable[..., Any]]


def _from_operator(names: Iterable[str]) -> Operations:
    """The `operator` module's functions for these special methods, named without their underscores."""
    return {f"__{name}__": getattr(operator, f"__{name}__") for name in names}


def _from_functions(*functions: Callable[..., Any]) -> Operations:
    """Functions that are named after their special method, as `len` is."""
    return {f"__{function.__name__}__": function for function in functions}


def _enter(manager: Any) -> Any:
    return type(manager).__enter__(manager)


def _exit(manager: Any, error: BaseException | None) -> bool:
    """Leave a `with` block, and return whether the manager swallows the error. No traceback crosses."""
    return bool(type(manager).__exit__(manager, error and type(error), error, None))


def _as_array(value: Any) -> Any:
    return importlib.import_module("numpy").asarray(value)


# These give a value and cannot see what the test expects, so any test may use them.
UNRESTRICTED: Operations = {
    **_from_operator(["call", "getitem", "index", "neg", "pos", "abs", "invert"]),
    **_from_functions(iter, next, reversed, len, bool, str, repr, format, dir, hash),
    **_from_functions(int, float, complex, bytes, round, math.floor, math.ceil, math.trunc),
    **_from_functions(os.fspath, copy.copy, copy.deepcopy),
    "__array__": _as_array,
}

# The rest see an operand of the test's, or steer it. A test may use those that it used on the reference's.
COMPARISONS = _from_operator(["eq", "ne", "lt", "le", "gt", "ge"])
_ARITHMETIC_NAMES = ["add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"]
_ARITHMETIC_NAMES += ["lshift", "rshift", "and", "xor", "or"]
ARITHMETIC: Operations = {
    **_from_operator(_ARITHMETIC_NAMES),
    **_from_operator(f"i{name}" for name in _ARITHMETIC_NAMES),  # in place, as `+=`
    "__divmod__": divmod,
}
CONTAINER_AND_CONTEXT: Operations = {
    **_from_operator(["contains", "setitem", "delitem"]),
    "__enter__": _enter,
    "__exit__": _exit,
}

OPERATIONS = UNRESTRICTED | COMPARISONS | ARITHMETIC | CONTAINER_AND_CONTEXT

# For `__radd__` and its like, the operator to apply with the operands swapped.
REFLECTED = {f"__r{name}__": f"__{name}__" for name in (*_ARITHMETIC_NAMES, "divmod")}

SPECIAL_METHODS = frozenset({*OPERATIONS, *REFLECTED})
