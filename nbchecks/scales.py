"""Comparing the values that a test expects along an axis with the positions at which something is drawn.

The same year can stand at 2024, at 0 under a tick that says "2024", or at a count of days or of periods. So
a `Scale` turns the expected values into numbers, and gives each *reading* of the drawn positions as such
numbers too. A name or a date becomes its place among the different ones that are expected.
"""

import contextlib
import datetime
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy

from .answers import number_in
from .closeness import Tolerance, cell_value
from .panels import Axis
from .showing import folded, is_a

Array = numpy.ndarray

_SECONDS_PER_DAY = 86_400
_MILLISECOND = 0.001 / _SECONDS_PER_DAY
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}")
_MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])")
_NO_MATCH = -1.0  # the code of a position that stands for none of the expected names or dates


class Scale:
    """The values that are expected along one axis."""

    def __init__(self, values: Iterable[Any], tolerance: Tolerance) -> None:
        cells = [_cell(value) for value in values]
        if all(cell is None or (isinstance(cell, str) and _WHOLE_NUMBER.fullmatch(cell)) for cell in cells):
            cells = [cell and int(cell) for cell in cells]  # "2024" and 2024 make the same picture
        present = [cell for cell in cells if cell is not None]
        self.is_numeric = all(isinstance(cell, bool) or not math.isnan(number_in(cell)) for cell in present)
        self.tolerance = tolerance if self.is_numeric else Tolerance(0)
        self._distinct = list(dict.fromkeys(present))
        self._are_dates = not self.is_numeric and all(map(_span_of, self._distinct))
        if self._are_dates:
            self._distinct.sort(key=lambda date: _span_of(date) or ())
        codes = {cell: float(cell if self.is_numeric else code) for code, cell in enumerate(self._distinct)}
        self._codes_by_name = {_name_of(cell): code for cell, code in codes.items()}
        self.codes = numpy.array([codes.get(cell, math.nan) for cell in cells])  # NaN for a missing value

    def readings(self, positions: Array, axis: Axis, slack: float = 0.0) -> Iterator[Array]:
        """Each way to take these positions. `slack` is how far a bar may stand beside its value."""
        if self.is_numeric and (len(axis.periods) or axis.epoch is not None):
            yield _years_at(positions, axis)
        elif self.is_numeric:
            yield from self._as_numbers(positions, axis, slack)
        else:
            yield from self._as_names_or_dates(positions, axis, slack)

    def _as_names_or_dates(self, positions: Array, axis: Axis, slack: float) -> Iterator[Array]:
        if self._are_dates and len(axis.periods):
            yield self._from_periods(positions, axis.periods)
        if self._are_dates and axis.epoch is not None:
            yield self._from_days(positions + axis.epoch, slack)
        if axis.ticks:
            named = {position: self._code_of(text) for position, text in axis.ticks.items()}
            yield _from_ticks(positions, named, _NO_MATCH)
            yield from self._by_place(positions, named)

    def _as_numbers(self, positions: Array, axis: Axis, slack: float) -> Iterator[Array]:
        named = {position: self._code_of(text) for position, text in axis.ticks.items()}
        named = {position: code for position, code in named.items() if not math.isnan(code)}
        if named:
            by_ticks = _from_ticks(positions, named, math.nan)
            are_places = sorted(named) == list(range(len(named)))
            # Unless they count off places, ticks are mere marks, and a point may lie between two.
            is_on_ticks = slack > 0 or bool(numpy.isin(positions, list(named)).all())
            is_renamed = any(position != code for position, code in named.items())
            if not numpy.isnan(by_ticks).any() and (is_on_ticks or (are_places and is_renamed)):
                yield by_ticks
                if are_places:
                    return
            yield from self._by_place(positions, named)
        expected = numpy.unique(self.codes[~numpy.isnan(self.codes)])
        if slack and len(expected):
            nearest = expected[_nearest(positions, expected)]
            yield numpy.where(abs(positions - nearest) <= slack, nearest, positions)
        else:
            yield positions

    def _code_of(self, text: str) -> float:
        """What a tick's text stands for. On a scale of numbers that is NaN if it is no number."""
        name = _name_of(text)
        if name in self._codes_by_name:
            return self._codes_by_name[name]
        if self.is_numeric:
            with contextlib.suppress(ValueError):
                return number_in(float(name.replace("\N{MINUS SIGN}", "-")))
            return math.nan
        if self._are_dates and (span := _span_of(text)):
            return self._from_days(numpy.array(span[:1]), slack=0)[0]
        return _NO_MATCH

    def _by_place(self, positions: Array, named: dict[float, float]) -> Iterator[Array]:
        """Where only some of the places 0, 1, 2, ... have a tick, those that do must confirm an order."""
        places = positions.round().astype(int)
        count = len(self._distinct)
        ticks = {
            int(place): code for place, code in named.items() if place.is_integer() and 0 <= place < count
        }
        is_exact = not self.is_numeric or (places == positions).all()
        if not (ticks and is_exact and ((places >= 0) & (places < count)).all()):
            return
        given = list(self._codes_by_name.values())
        alphabetical = [code for _, code in sorted(self._codes_by_name.items())]
        for order in (given, alphabetical):
            if len(order) == count and all(order[place] == code for place, code in ticks.items()):
                yield numpy.array(order)[places]

    def _from_days(self, days: Array, slack: float) -> Array:
        """The expected dates at these moments. A period of time may be drawn anywhere within itself."""
        starts, ends = numpy.array([_span_of(date) for date in self._distinct]).T
        latest = numpy.maximum(starts.searchsorted(days + _MILLISECOND) - 1, 0)
        is_inside = (starts[latest] - _MILLISECOND <= days) & (days <= ends[latest] + _MILLISECOND)
        nearest = _nearest(days, starts)
        beside = numpy.where(abs(days - starts[nearest]) <= slack, nearest, _NO_MATCH)
        return numpy.where(is_inside, latest, beside)

    def _from_periods(self, positions: Array, periods: Array) -> Array:
        """The expected dates within these periods. pandas goes by the wall clock there, whatever the zone."""
        days = numpy.array([_span_of(date, by_wall_clock=True) for date in self._distinct])[:, 0]
        _, starts, ends = periods[_nearest(positions, periods[:, 0])].T
        first = numpy.minimum(days.searchsorted(starts - _MILLISECOND), len(days) - 1)
        is_inside = (starts - _MILLISECOND <= days[first]) & (days[first] < ends - _MILLISECOND)
        return numpy.where(is_inside, first, _NO_MATCH)


def _cell(value: Any) -> Any:
    """A value, or None for one that is not drawn."""
    value = cell_value(value)
    return None if isinstance(value, float) and math.isinf(value) else value


def _name_of(value: Any) -> str:
    """A value as on a tick, in lower case. pandas writes the label of a MultiIndex without quotes."""
    text = f"({', '.join(map(str, value))})" if isinstance(value, tuple) else str(value)
    return folded(text)


def _span_of(value: Any, by_wall_clock: bool = False) -> tuple[float, float] | None:
    """The first and last moment of a date, a time or a period, in days since 1970. None for other values."""
    if is_a(value, "pandas", "Period"):
        last = value.end_time.timestamp() / _SECONDS_PER_DAY - 2 * _MILLISECOND
        return value.start_time.timestamp() / _SECONDS_PER_DAY, last
    if isinstance(value, str) and _MONTH.fullmatch(value):
        start, end = (numpy.datetime64(value) + numpy.arange(2)).astype("datetime64[D]").astype(float)
        return start, end - 2 * _MILLISECOND
    if not isinstance(value, str | datetime.date):
        return None
    try:
        moment = datetime.datetime.fromisoformat(str(value))
    except ValueError:
        return None
    if by_wall_clock or moment.tzinfo is None:
        moment = moment.replace(tzinfo=datetime.timezone.utc)  # noqa: UP017 (Python 3.10 has no `UTC`)
    day = moment.timestamp() / _SECONDS_PER_DAY
    return day, day


def _years_at(positions: Array, axis: Axis) -> Array:
    """The year at each position on an axis of dates. No other number can be meant there."""
    if len(axis.periods):
        days = axis.periods[_nearest(positions, axis.periods[:, 0]), 1]
    else:
        days = positions + (axis.epoch or 0)
    dates = numpy.floor(days + _MILLISECOND).astype("datetime64[D]")
    return dates.astype("datetime64[Y]").astype(float) + 1970


def _nearest(positions: Array, marks: Array) -> Array:
    """The index of the nearest of the sorted `marks`. Half-way counts as the lower, whose bar it begins."""
    halfway = marks[:-1] + numpy.diff(marks) * 0.500001
    return halfway.searchsorted(positions)


def _from_ticks(positions: Array, named: dict[float, float], default: float) -> Array:
    """The code of the tick at each position. Bars of several colours stand a little beside theirs."""
    places = numpy.array(sorted(named))
    codes = numpy.array([named[place] for place in places])
    nearest = _nearest(positions, places)
    return numpy.where(abs(positions - places[nearest]) <= 0.5, codes[nearest], default)
