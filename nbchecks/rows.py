"""Whether two tables have the same rows in any order, each as often, with numbers within a tolerance.

Sorting both is not enough. With a tolerance of 0.1 these are the same rows, but they sort differently:

    (1.00, 5)  (1.01, 9)        (1.02, 5)  (1.00, 9)

So the rows are first put into groups, such that a row's partner can only be in its own group. Most groups
hold one row of each table. Any other is paired off in sorted order or, failing that, by a bipartite matching.
"""

import contextlib
import datetime
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy

from .closeness import ROOM, Tolerance, cell_value, same
from .showing import is_a, plain

Array = numpy.ndarray
_NUMBER = 0  # the code of each cell that holds a finite number
_UNKNOWN = -1  # that of a cell which equals none of the expected ones


def stray_row(columns: Sequence[tuple[Any, Any, Tolerance]]) -> int | None:
    """The position of a row that has no partner among the expected ones, if there is such a row.

    Each column is the student's cells, as many expected ones, and their tolerance.
    """
    got_columns: list[Array] = []
    wanted_columns: list[Array] = []
    tolerances = []
    for got, wanted, tolerance in columns:
        codes = _Codes()
        wanted_columns += codes.encode(wanted, is_expected=True)
        got_columns += codes.encode(got, is_expected=False)
        tolerances += [Tolerance(0), tolerance]
    for codes_of_cells in got_columns[::2]:
        if (is_unknown := codes_of_cells == _UNKNOWN).any():
            return int(is_unknown.argmax())
    return stray_point(numpy.column_stack(got_columns), numpy.column_stack(wanted_columns), tolerances)


class _Codes:
    """Numbers the different values of one column, so that its cells can be compared in bulk."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, int] = {}
        self._compound: list[tuple[Any, int]] = []  # lists and the like, with their codes
        self._has_unknown = False

    def encode(self, cells: Iterable[Any], is_expected: bool) -> tuple[Array, Array]:
        """A code for each cell, and its number if it holds one."""
        codes, numbers = [], []
        for value in map(cell_value, cells):
            number = _finite(value)
            codes.append(_NUMBER if number is not None else self._code_of(value, is_expected))
            numbers.append(number or 0.0)
        return numpy.array(codes, dtype=float), numpy.array(numbers, dtype=float)

    def _code_of(self, value: Any, is_expected: bool) -> int:
        key = _key_of(value)
        if key in self._by_key:
            return self._by_key[key]
        # Floats inside a list may differ by rounding. Once one cell is wrong, no search is worth its time.
        if (key is None or not is_expected) and not self._has_unknown:
            for other, code in self._compound:
                if same(value, other):
                    return code
        if not is_expected:
            self._has_unknown = True
            return _UNKNOWN
        code = 1 + len(self._by_key) + len(self._compound)
        if key is not None:
            self._by_key[key] = code
        if key is None or isinstance(value, list | tuple | dict):
            self._compound.append((value, code))
        return code


def _finite(value: Any) -> float | None:
    if type(value) in (float, int) or isinstance(value, Real | Decimal):
        with contextlib.suppress(OverflowError, ValueError):
            if abs(number := float(value)) < numpy.inf:
                return number
    return None


def _key_of(value: Any) -> Hashable | None:
    """A key that equal values share. None for an object whose own hash and `==` are not to be trusted."""
    value = plain(value)
    if isinstance(value, dict | set | frozenset):
        unordered = frozenset(map(_key_of, value.items() if isinstance(value, dict) else value))
        return None if None in unordered else (isinstance(value, dict), unordered)
    if isinstance(value, list | tuple):
        keys = tuple(_key_of(item) if item is not value else None for item in value)
        return None if None in keys else (isinstance(value, list), keys)
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    is_span = is_a(value, "pandas", "Period") or is_a(value, "pandas", "Interval")
    is_simple = value is None or isinstance(value, str | bytes | int | float) or is_time or is_span
    return (value,) if is_simple else None


# Rows of numbers


def are_close(got: Array, wanted: Array, tolerances: Sequence[Tolerance]) -> Array:
    """For each pair of rows, whether all their numbers are close. Either side may be a single row."""
    within, absolute = numpy.array(tolerances, dtype=float).T
    allowed = numpy.maximum(within * numpy.maximum(abs(got), abs(wanted)), absolute * ROOM)
    allowed = numpy.where(wanted == 0, numpy.maximum(allowed, within), allowed)
    return (abs(got - wanted) <= allowed).all(axis=-1)


def stray_point(got: Array, wanted: Array, tolerances: Sequence[Tolerance]) -> int | None:
    """Like `stray_row`, for two arrays of one shape that hold finite numbers."""
    if are_close(got, wanted, tolerances).all():
        return None
    got_groups, wanted_groups = numpy.split(_groups(got, wanted, tolerances), 2)
    sizes = numpy.bincount(got_groups, minlength=2 * len(got))
    is_surplus = (sizes > numpy.bincount(wanted_groups, minlength=2 * len(got)))[got_groups]
    if is_surplus.any():
        return int(is_surplus.argmax())

    got_order = numpy.lexsort((*got.T, got_groups))
    wanted_order = numpy.lexsort((*wanted.T, wanted_groups))
    is_paired = are_close(got[got_order], wanted[wanted_order], tolerances)
    ends = numpy.cumsum(sizes)
    for group in numpy.unique(got_groups[got_order][~is_paired]):
        members = slice(ends[group] - sizes[group], ends[group])
        rows = got_order[members]
        stray = _unmatched(got[rows], Neighbours(wanted[wanted_order[members]], tolerances))
        if stray is not None:
            return int(rows[stray])
    return None


def _groups(got: Array, wanted: Array, tolerances: Sequence[Tolerance]) -> Array:
    """A group's number for each row of `got`, and then of `wanted`. Close rows always share a group."""
    groups = numpy.zeros(2 * len(got), dtype=numpy.int64)
    for column, tolerance in zip(numpy.vstack([got, wanted]).T, tolerances, strict=True):
        order = numpy.lexsort((column, groups))
        values = column[order]
        is_new_group = (numpy.diff(groups[order]) != 0) | (numpy.diff(values) > _reach(values[1:], tolerance))
        groups[order] = numpy.concatenate([[0], numpy.cumsum(is_new_group)])
    return groups


def _reach(values: Any, tolerance: Tolerance) -> Any:
    """A distance from each value beyond which no number is close to it."""
    within, absolute = tolerance
    if within >= 0.5:
        return numpy.inf
    relative = numpy.where(abs(values) <= within, within, within * abs(values) / (1 - within))
    return 1.001 * numpy.maximum(relative, absolute)  # with room for rounding


class Neighbours:
    """Finds the expected rows that are close to a given row, without trying them all."""

    def __init__(self, wanted: Array, tolerances: Sequence[Tolerance]) -> None:
        self._column = int(numpy.argmax([len(numpy.unique(column)) for column in wanted.T]))
        self._rows = wanted[numpy.argsort(wanted[:, self._column])]
        self._keys = self._rows[:, self._column].copy()
        self._tolerances = tolerances

    def of(self, row: Array) -> list[int]:
        """A number for each expected row that is close, the nearest first."""
        key = row[self._column]
        reach = _reach(key, self._tolerances[self._column])
        start = self._keys.searchsorted(key - reach, side="left")
        end = self._keys.searchsorted(key + reach, side="right")
        found = start + numpy.flatnonzero(are_close(row, self._rows[start:end], self._tolerances))
        distances = abs(self._rows[found] - row).sum(axis=1)
        return found[numpy.argsort(distances)].tolist()


def _unmatched(got: Array, neighbours: Neighbours) -> int | None:
    """A row that is left over however the rows are paired, by the method of augmenting paths."""
    holders: dict[int, int] = {}  # of each expected row that is taken
    partners: dict[int, int] = {}  # the reverse
    for row in range(len(got)):
        reached_from: dict[int, int] = {}  # for each expected row that the search has seen
        waiting = deque([row])
        free = None
        while waiting and free is None:
            seeker = waiting.popleft()
            for candidate in neighbours.of(got[seeker]):
                if candidate in reached_from:
                    continue
                reached_from[candidate] = seeker
                if candidate not in holders:
                    free = candidate
                    break
                waiting.append(holders[candidate])
        if free is None:
            return row
        while free is not None:  # Each row on the path moves on to the partner that it has found.
            seeker = reached_from[free]
            given_up = partners.get(seeker)
            holders[free] = seeker
            partners[seeker] = free
            free = given_up
    return None
