"""`nbchecks.calls` for an isolated test: many calls of one function in one exchange.

A round trip costs more than most calls do. So the test sends a *batch* of cases, the student's process loops
over them, and the results come back together:

    nbchecks.calls("double", [(1,), (2,), (3,)])    # the request `call each`
                                                    # its reply: ("values", (2, 4, 6))

Only small, plain values go in batches, so no batch meets a limit that its calls would not meet one by one. A
batch ends early at any other result, and before a call that raises. The test then asks for the rest.
"""

import copy
import math
import sys
from collections.abc import Callable, Sequence
from typing import Any

Case = tuple[Any, ...]  # the arguments of one call
Packed = tuple[str, Any]  # a batch's results: the form that they are in, and the data

MAX_CASES = 2000  # in a batch
_MAX_SIZE = 200_000  # of a batch's cases, and of its results, in items
_MAX_DEPTH = 4
_SCALARS = frozenset({int, float, bool, type(None)})
_CHARACTERS_PER_ITEM = 32


def _size(value: Any, depth: int = _MAX_DEPTH) -> float:
    """About how many items a value holds. It is infinite for one that is not plain data."""
    kind = type(value)
    if kind in _SCALARS:
        return 1
    if kind is str:
        return 1 + len(value) / _CHARACTERS_PER_ITEM
    if kind in (tuple, list, dict):
        if not depth or len(value) > _MAX_SIZE:
            return math.inf
        items = value.items() if kind is dict else value
        return 1 + sum([_size(item, depth - 1) for item in items])
    return 1 + value.size if _holds_numbers(value) else math.inf


def _holds_numbers(value: Any) -> bool:
    """Whether a value is one of NumPy's numbers, or an ordinary array of them."""
    numpy = sys.modules.get("numpy")
    if numpy is None or not (type(value) is numpy.ndarray or issubclass(type(value), numpy.number)):
        return False
    return value.dtype.kind in "biuf"


# The checker's end


def leading_batch(cases: Sequence[Case]) -> tuple[Case, ...]:
    """As many of the first cases as can go together. There are none if the first must go alone."""
    room: float = _MAX_SIZE
    for count, case in enumerate(cases):
        room -= _size(case)
        if room < 0:
            return tuple(cases[:count])
    return tuple(cases)


def unpack(packed: Any, most: int, is_column: bool = False) -> list[Any]:
    """The results of a batch of `most` cases. Raises ValueError or TypeError if the reply is nonsense."""
    if type(packed) is not tuple or type(packed[0]) is not str:
        raise TypeError("no batch")
    form, data = packed
    if not (type(data) is tuple or _holds_numbers(data)):
        raise TypeError("no data")
    if form == "columns" and not is_column and len(data) > 0:
        columns = [unpack(column, most, is_column=True) for column in data]
        return list(zip(*columns, strict=True))
    if not 1 <= len(data) <= most:
        raise ValueError("too few or too many results")
    return [row.copy() for row in data] if _holds_numbers(data) else list(data)


# The student process's end


class Batches:
    """Runs batches. Its `call_each` is the handler of that request."""

    def __init__(self) -> None:
        self._error: BaseException | None = None  # of the call that the last batch ended before

    def call_each(self, function: Callable[..., Any], cases: Sequence[Case]) -> Packed:
        """Call a function on a copy of each case, and return the results of at least the first.

        A call's exception is raised once the test has the results before it, so that it can name the case.
        """
        if self._error is not None:
            error, self._error = self._error, None
            raise error
        results: list[Any] = []
        room: float = _MAX_SIZE
        for case in cases:
            try:
                result = function(*_copied(case))
            except BaseException as error:
                if not results:
                    raise
                self._error = error
                break
            room -= _size(result)
            if room < 0:
                results.append(result)
                break
            results.append(_copied(result))  # since the next call may change it
        return _pack(results)

    def end_test(self) -> None:
        """Forget the exception of a test that was cut short."""
        self._error = None


def _copied(value: Any) -> Any:
    """A deep copy of plain data. Most is a few texts, numbers or arrays, for which `deepcopy` is too slow."""
    kind = type(value)
    if kind is str or kind in _SCALARS:
        return value
    if _holds_numbers(value):
        return value.copy("K")
    if kind is tuple:
        mutable = [item for item in value if type(item) is not str and type(item) not in _SCALARS]
        if not mutable:
            return value
        # An array that stands twice must stay one array.
        if all(map(_holds_numbers, mutable)) and len(set(map(id, mutable))) == len(mutable):
            return tuple(map(_copied, value))
    return copy.deepcopy(value)


def _pack(results: Sequence[Any], is_column: bool = False) -> Packed:
    """Put results into the form that crosses quickest: one large array beats many small ones."""
    first = results[0]
    are_alike = len(results) > 1 and all(type(result) is type(first) for result in results)
    are_rows = are_alike and type(first) is tuple and all(len(result) == len(first) for result in results)
    if are_rows and 0 < len(first) < len(results) and not is_column:
        columns = zip(*results, strict=True)
        return "columns", tuple(_pack(column, is_column=True) for column in columns)
    are_arrays = are_alike and _holds_numbers(first) and first.ndim > 0
    if are_arrays and all((result.shape, result.dtype) == (first.shape, first.dtype) for result in results):
        return "array", sys.modules["numpy"].array(results, dtype=first.dtype)
    return "values", tuple(results)
