"""The time zones that pandas 2 makes from a name."""

from datetime import timedelta
from typing import Any

import pytz

from .form import checked, constant, register_type, require


def _take(zone: Any) -> tuple[Any, ...]:
    require(zone.zone in pytz.all_timezones_set, "unknown time zone")
    # A zone has an instance for each offset that it ever had, and no public way to tell or to get them.
    return (zone.zone, zone._utcoffset, zone._dst, zone._tzname) if hasattr(zone, "_dst") else (zone.zone,)


def _zone(name: str, *variant: Any) -> Any:
    require(name in pytz.all_timezones_set, "unknown time zone")
    zone: Any = pytz.timezone(name)
    return zone._tzinfos[variant] if variant else zone


constant("pytz.utc", pytz.utc)
register_type("pytz.tzfile", "pytz.zone", _take, checked(_zone, str, rest={timedelta, str}))
register_type(
    type(pytz.FixedOffset(1)),
    "pytz.offset",
    lambda zone: (zone.utcoffset(None) // timedelta(minutes=1),),
    checked(pytz.FixedOffset, int),
)
