"""When two values count as the same."""

import contextlib
import math
from collections.abc import Set
from numbers import Number
from typing import Any, NamedTuple

from .answers import number_in
from .showing import is_a, plain

ROOM = 1 + 1e-6  # on an absolute tolerance: as floats, 0.38 and 0.375 are a little over 0.005 apart


class Tolerance(NamedTuple):
    """How far a number may be off. As in `math.isclose`, meeting either bound is enough."""

    within: float = 1e-9  # a share of the value. No share of 0 is any use, so there it is a distance.
    absolute: float = 0.0

    def allows(self, got: float, expected: float) -> bool:
        distance = self.absolute if expected else max(self.absolute, self.within)
        return math.isclose(got, expected, rel_tol=self.within, abs_tol=distance * ROOM)


def same(got: Any, expected: Any, absolute: float = 0.0) -> bool:
    """Numbers compare by value, and a list, tuple, dict or set must be of that kind."""
    got, expected = plain(got), plain(expected)
    if is_a(expected, "numpy", "ndarray"):
        return is_a(got, "numpy", "ndarray") and same(got.tolist(), expected.tolist(), absolute)
    for kind in (list, tuple):
        if isinstance(expected, kind):
            has_length = isinstance(got, kind) and len(got) == len(expected)
            return has_length and all(same(got[at], one, absolute) for at, one in enumerate(expected))
    if isinstance(expected, dict):
        has_keys = isinstance(got, dict) and got.keys() == expected.keys()
        return has_keys and all(same(got[key], value, absolute) for key, value in expected.items())
    if absolute and abs(number_in(got) - number_in(expected)) <= absolute * ROOM:
        return True
    if isinstance(expected, float):
        is_close = Tolerance().allows(number_in(got), expected)
        return is_close or (type(got) is float and repr(got) == repr(expected))
    if got is expected or expected is None:
        return got is expected
    with contextlib.suppress(ArithmeticError, TypeError, ValueError):  # as from `bool` of an array
        is_kin = all(isinstance(got, kin) == isinstance(expected, kin) for kin in (str, Number, Set))
        return is_kin and not hasattr(type(got), "__array__") and bool(got == expected)
    return False


def cell_value(value: Any) -> Any:
    """A cell of a table as an ordinary value. Each way to say "missing" gives None."""
    if type(value) in (str, int):
        return value
    if is_a(value, "numpy", "datetime64") or is_a(value, "numpy", "timedelta64"):
        import pandas

        value = pandas.array([value])[0]  # `plain` would give a count of nanoseconds
    value = plain(value)
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if type(value) is tuple:  # a label of a MultiIndex
        return tuple(map(cell_value, value))
    return None if type(value).__name__ in ("NAType", "NaTType") else value


def same_cell(got: Any, expected: Any, tolerance: Tolerance) -> bool:
    """Whether two cells of a table hold the same, or are both missing."""
    got, expected = cell_value(got), cell_value(expected)
    return same(got, expected) or tolerance.allows(number_in(got), number_in(expected))
