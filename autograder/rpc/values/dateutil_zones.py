"""The time zones that dateutil's parser makes."""

from datetime import timedelta
from types import NoneType

from dateutil import tz

from .registry import inline, register_singleton, register_type
from .validation import checked_builder

register_singleton("dateutil.tz.utc", tz.UTC)
register_type(
    tz.tzoffset,
    "dateutil.tz.offset",
    reducer=lambda zone: (inline(zone.tzname(None)), zone.utcoffset(None)),
    builder=checked_builder(tz.tzoffset, {str, NoneType}, timedelta),
)
