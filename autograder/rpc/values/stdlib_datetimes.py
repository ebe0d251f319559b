"""The standard library's dates, times, durations and time zones."""

import functools
import zoneinfo
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from types import NoneType
from typing import Any

from .registry import Reducer, inline, register_type
from .validation import RegisteredSubclasses, checked_builder, require

OPTIONAL_TIME_ZONE = RegisteredSubclasses(tzinfo, NoneType)

_DATE_FIELDS = ("year", "month", "day")
_TIME_FIELDS = ("hour", "minute", "second", "microsecond")
_available_zones = functools.cache(zoneinfo.available_timezones)


def _fields_reducer(base: type, *names: str) -> Reducer:
    """Make a reducer that reads attributes by the descriptors of `base`, past any property of a subclass."""
    getters = [getattr(base, name).__get__ for name in names]
    return lambda value: tuple(inline(get(value)) for get in getters)


def _register_with_zone(cls: Any, fields: tuple[str, ...]) -> None:
    """Register `time` or `datetime`. The parts are `fold`, the integer `fields`, and the time zone."""

    def construct(fold: int, *arguments: Any) -> Any:
        return cls(*arguments, fold=fold)

    field_types = [int] * len(fields)
    register_type(
        cls,
        cls.__name__,
        reducer=_fields_reducer(cls, "fold", *fields, "tzinfo"),
        builder=checked_builder(construct, int, *field_types, OPTIONAL_TIME_ZONE),
    )


def checked_zone_key(key: str) -> str:
    """Return `key` if it names a known zone. `ZoneInfo` would make a path or an import of any other."""
    require(key in _available_zones(), "unknown time zone")
    return key


_register_with_zone(time, _TIME_FIELDS)
_register_with_zone(datetime, _DATE_FIELDS + _TIME_FIELDS)
register_type(
    date, "date", reducer=_fields_reducer(date, *_DATE_FIELDS), builder=checked_builder(date, int, int, int)
)
register_type(
    timedelta,
    "timedelta",
    reducer=_fields_reducer(timedelta, "days", "seconds", "microseconds"),
    builder=checked_builder(timedelta, int, int, int),
)
register_type(
    timezone,
    "timezone",
    reducer=lambda zone: tuple(map(inline, zone.__getinitargs__())),  # the offset, and a name if it has one
    builder=checked_builder(timezone, RegisteredSubclasses(timedelta), rest=str),
)
register_type(
    zoneinfo.ZoneInfo,
    "ZoneInfo",
    reducer=lambda zone: (checked_zone_key(zone.key),),
    builder=checked_builder(lambda key: zoneinfo.ZoneInfo(checked_zone_key(key)), str),
)
