"""pytz's time zones, which pandas 2 makes from a zone's name."""

from datetime import timedelta
from typing import Any

import pytz

from .registry import register_singleton, register_type
from .validation import checked_builder, require


def _reduce_zone(zone: Any) -> tuple[Any, ...]:
    """Return the zone's name and, if its offset ever changed, what tells this instance from the others.

    Such a zone has an instance for each offset that it ever had, and no public way to tell or to get them.
    """
    require(zone.zone in pytz.all_timezones_set, "unknown time zone")
    if hasattr(zone, "_dst"):
        return zone.zone, zone._utcoffset, zone._dst, zone._tzname
    return (zone.zone,)


def _build_zone(name: str, *instance_key: Any) -> Any:
    require(name in pytz.all_timezones_set, "unknown time zone")
    zone: Any = pytz.timezone(name)
    return zone._tzinfos[instance_key] if instance_key else zone


register_singleton("pytz.utc", pytz.utc)
register_type(
    "pytz.tzfile",  # This module makes a class for each zone.
    "pytz.zone",
    reducer=_reduce_zone,
    builder=checked_builder(_build_zone, str, rest={timedelta, str}),
)
register_type(
    type(pytz.FixedOffset(1)),
    "pytz.offset",
    reducer=lambda zone: (zone.utcoffset(None) // timedelta(minutes=1),),
    builder=checked_builder(pytz.FixedOffset, int),
)
