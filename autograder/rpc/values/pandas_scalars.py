"""pandas' scalars: missing values, date offsets, timestamps, durations, periods and intervals."""

import operator
from collections.abc import Sequence
from datetime import time, timedelta
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from .registry import Reducer, inline, register_singleton, register_type
from .runs import ItemType, are_naive, register_item_type
from .stdlib_datetimes import OPTIONAL_TIME_ZONE
from .validation import RegisteredSubclasses, checked_builder, require, require_types

OPTIONAL_OFFSET = RegisteredSubclasses(pd.offsets.BaseOffset, NoneType)
_INTERVAL_BOUND = RegisteredSubclasses(int, float, np.number, pd.Timestamp, pd.Timedelta)
_MAX_PERIOD_YEARS = 20_000  # before or after 1970


def attributes_reducer(*names: str) -> Reducer:
    """Make a reducer whose parts are the named attributes of the value."""
    return lambda value: tuple(inline(getattr(value, name)) for name in names)


register_singleton("pandas.NA", pd.NA)
register_singleton("pandas.NaT", pd.NaT)

# Date offsets, which also serve as frequencies


def _offset_classes() -> dict[str, Any]:
    """Find the offset classes by name, but for aliases, abstract classes and those with a custom calendar."""
    classes = {}
    for name in pd.offsets.__all__:
        cls = getattr(pd.offsets, name)
        if isinstance(cls, type) and cls.__name__ == name and not name.startswith(("Custom", "Base", "Tick")):
            classes[name] = cls
    return classes


_OFFSET_CLASSES = _offset_classes()
_KEYWORD_TYPES = {NoneType, int, float, str, time, timedelta}
_KEYWORD_RANGES = {"month": range(1, 13), "startingMonth": range(1, 13), "weekday": range(7)}


def _check_offset(cls: type, multiple: int, keywords: dict[str, Any]) -> None:
    """Raise `ValueError` unless an offset's multiple and keywords have ordinary types and sizes."""
    limit = 2**63 if issubclass(cls, pd.offsets.Tick) else 10**6
    require(abs(multiple) < limit, "offset too large")
    for name, value in keywords.items():
        elements = value if type(value) is tuple else [value]
        require_types(elements, _KEYWORD_TYPES)
        if type(value) in (int, float):
            require(abs(value) < 10**12, "offset too large")
        if value is not None and name in _KEYWORD_RANGES:
            require(value in _KEYWORD_RANGES[name], "bad offset")


def _reduce_offset(offset: Any) -> tuple[Any, ...]:
    _check_offset(type(offset), offset.n, offset.kwds)
    return type(offset).__name__, offset.n, offset.normalize, *sorted(offset.kwds.items())


def _build_offset(class_name: str, multiple: int, normalize: bool, *keyword_items: tuple[str, Any]) -> Any:
    require_types((name for name, _ in keyword_items), str)
    cls = _OFFSET_CLASSES[class_name]
    keywords = dict(keyword_items)
    _check_offset(cls, multiple, keywords)
    return cls(multiple, normalize=normalize, **keywords)


register_type(
    list(_OFFSET_CLASSES.values()),
    "pandas.offset",
    reducer=_reduce_offset,
    builder=checked_builder(_build_offset, str, int, bool, rest=tuple),
)

# Times

_UNITS = ("s", "ms", "us", "ns")


def from_utc(times: Any, zone: Any) -> Any:
    """Convert a naive timestamp, or an array of them, from UTC to `zone`. Without a zone it stays naive."""
    if zone is None:
        return times
    return times.tz_localize("UTC").tz_convert(zone)


def _build_timestamp(utc_time: np.datetime64, zone: Any, fold: int) -> Any:
    value = from_utc(pd.Timestamp(utc_time), zone)
    return value if value.fold == fold else value.replace(fold=fold)


def _pack_timestamps(timestamps: Sequence[Any]) -> bytes | None:
    """Pack naive timestamps of one unit: first the unit's place in `_UNITS`, and then a number for each."""
    unit, *other_units = set(map(operator.attrgetter("unit"), timestamps))
    if other_units or not are_naive(timestamps):
        return None
    times = np.fromiter(map(pd.Timestamp.to_datetime64, timestamps), f"M8[{unit}]", len(timestamps))
    return np.int64(_UNITS.index(unit)).tobytes() + times.tobytes()


def _unpack_timestamps(payload: bytes) -> list[Any]:
    numbers = np.frombuffer(payload, np.int64)
    unit = _UNITS[numbers[0]]
    return list(map(pd.Timestamp, numbers[1:].view(f"M8[{unit}]")))


register_item_type(
    pd.Timestamp,
    ItemType("pandas.Timestamp", _pack_timestamps, _unpack_timestamps, packed_bytes=8, object_bytes=160),
)


def check_ordinals(ordinals: Any, freq: Any) -> None:
    """Raise `ValueError` for periods in years so far away that pandas' calendar code would overflow.

    An ordinal counts periods from 1970. `ordinals` is one of them, or an array.
    """
    periods_per_year = max(pd.Period("1971-01-01", freq).ordinal, 1)
    numbers = np.asarray(ordinals, np.int64)
    present = numbers[numbers != pd.NaT.value].astype(float)
    require((abs(present) <= _MAX_PERIOD_YEARS * periods_per_year).all(), "period too far away")


def _reduce_period(period: Any) -> tuple[Any, ...]:
    check_ordinals(period.ordinal, period.freq)
    return period.ordinal, inline(period.freq)


def _build_period(ordinal: int, freq: Any) -> Any:
    check_ordinals(ordinal, freq)
    return pd.Period(ordinal=ordinal, freq=freq)


register_type(
    pd.Timestamp,
    "pandas.Timestamp",
    reducer=attributes_reducer("asm8", "tz", "fold"),
    builder=checked_builder(_build_timestamp, np.datetime64, OPTIONAL_TIME_ZONE, int),
)
register_type(
    pd.Timedelta,
    "pandas.Timedelta",
    reducer=attributes_reducer("asm8"),
    builder=checked_builder(pd.Timedelta, np.timedelta64),
)
register_type(
    pd.Period,
    "pandas.Period",
    reducer=_reduce_period,
    builder=checked_builder(_build_period, int, OPTIONAL_OFFSET),
)
register_type(
    pd.Interval,
    "pandas.Interval",
    reducer=attributes_reducer("left", "right", "closed"),
    builder=checked_builder(pd.Interval, _INTERVAL_BOUND, _INTERVAL_BOUND, str),
)
