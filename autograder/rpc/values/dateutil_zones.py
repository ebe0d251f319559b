"""The time zones that dateutil's parser makes."""

from datetime import timedelta

from dateutil import tz

from .form import NONE, checked, constant, nested, register_type

constant("dateutil.tz.utc", tz.UTC)
register_type(
    tz.tzoffset,
    "dateutil.tz.offset",
    lambda zone: (nested(zone.tzname(None)), zone.utcoffset(None)),
    checked(tz.tzoffset, {str, NONE}, timedelta),
)
