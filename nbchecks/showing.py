"""Values as short text. What does not fit is left out whole, and counted."""

import contextlib
import math
import sys
from collections.abc import Callable, Collection
from fractions import Fraction
from typing import Any

_BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}"}
_LEAST_ROOM = 12


def show(value: Any, room: int = 120) -> str:
    """Like `repr`, in about `room` characters.

    >>> show(list(range(100)), 20)
    '[0, 1, 2, 3, 4, 5, ... 94 more]'
    """
    if is_a(value, "numpy", "ndarray"):
        return f"array({show(value.tolist(), room)})"
    value = plain(value)
    if is_a(value, "pandas", "DataFrame"):
        return f"a table with {len(value)} rows and the columns {show(list(value.columns), room)}"
    if is_a(value, "pandas", "Series"):
        return f"a Series of {show(value.tolist(), room)}"
    if isinstance(value, str):
        return _words(value, room)
    if isinstance(value, dict) and value:
        return _items("{}", value.items(), room, lambda pair, left: ": ".join(show(x, left) for x in pair))
    for kind, brackets in _BRACKETS.items():
        if isinstance(value, kind) and value:
            return _items(brackets, value, room, show)
    if isinstance(value, int | Fraction) and (size := max(abs(value.numerator), value.denominator)) > 10**40:
        noun = "number" if value.denominator == 1 else "fraction"
        return f"a {noun} of about {round(math.log10(size))} digits"
    if callable(value) and not isinstance(value, type):
        return "a function"
    with contextlib.suppress(Exception):
        if len(text := repr(value)) <= max(room, 60) and "\n" not in text and " at 0x" not in text:
            return text
    return f"an object of type {type(value).__name__}"


def plain(value: Any) -> Any:
    """Python's own value for one of NumPy's."""
    is_scalar = is_a(value, "numpy", "generic") or (is_a(value, "numpy", "ndarray") and not value.ndim)
    return value.item() if is_scalar else value


def folded(text: str) -> str:
    """A text in lower case and with single spaces, in which form texts are compared."""
    return " ".join(text.casefold().split())


def is_a(value: Any, library: str, kind: str) -> bool:
    """Imports nothing: a value cannot come from a library that is not loaded."""
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def _words(text: str, room: int) -> str:
    if len(text) <= max(room, 40):
        return repr(str(text))
    start = text[: room + 1].rpartition(" ")[0]
    return f"a text of {len(text):,} characters" + (f" that starts {start!r}" if start else "")


def _items(brackets: str, items: Collection[Any], room: int, shown: Callable[[Any, int], str]) -> str:
    texts: list[str] = []
    left = room
    for item in items:
        if left < _LEAST_ROOM and not (texts and left > 0):
            break
        text = shown(item, room - _LEAST_ROOM)
        if (left := left - len(text) - 2) < 0 and texts:
            break
        texts.append(text)
    if left_out := len(items) - len(texts):
        texts.append(f"... {left_out:,} more" if texts else "...")
    comma = "," if brackets == "()" and len(items) == 1 else ""
    return f"{brackets[0]}{', '.join(texts)}{comma}{brackets[1]}"
