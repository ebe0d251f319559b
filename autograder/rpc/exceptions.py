"""Making an exception anew from its class and its arguments, as both ends must."""

import builtins
import contextlib
from typing import Any


def is_built_in(kind: type) -> bool:
    """Whether this very class is one of Python's built-ins."""
    return vars(builtins).get(kind.__name__) is kind


def rebuild_exception(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    """An exception with these `args`. Only a built-in class is trusted to take them in its constructor."""
    with contextlib.suppress(Exception):
        if is_built_in(kind):
            return kind(*arguments)
    error = kind.__new__(kind)
    error.args = arguments
    return error
