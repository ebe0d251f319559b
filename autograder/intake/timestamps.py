"""Times as people and systems write them.

A wrong time can cost a student a late penalty, so a text that could mean two times is refused. It is split at
its time of day: the date stands before that, and any zone after it.

>>> timestamp_text(parse_time("Jan 10, 2027 at 8:00 pm PST", ZoneInfo("Europe/London")))
'2027-01-11 04:00:00 UTC'
"""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

# Hours east of UTC. The course zone's own abbreviations come first, which settles IST or China's CST.
_ABBREVIATIONS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "MSK": 3, "SAST": 2, "SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "ACDT": 10.5,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "NST": -3.5, "NDT": -2.5, "EST": -5, "EDT": -4,
    "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip

_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"(?: ?(?P<half>[ap])\.? ?m\b\.?)?",
    re.IGNORECASE,
)
_OFFSET = re.compile(
    r"(?:UTC|GMT)? ?(?P<sign>[+-])(?P<hours>\d{1,2})(?::?(?P<minutes>[0-5]\d))?(?: \(?[a-z ]+\)?)?",
    re.IGNORECASE,
)
_MAX_OFFSET_HOURS = 14
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")
_TRAILING_YEAR = re.compile(r"(?:^| )(\d{4})$")  # as `date` prints it: Sat Jan 10 20:00:00 PST 2026
_BEFORE_CLOCK = re.compile(r"(?:(?<=\d)[Tt_]|\bat)$")  # what joins a date to its time of day
_BRACKETED_ZONE = re.compile(r"\[[\w/+-]+\]$")  # as in 20:00-08:00[America/Los_Angeles]


def timestamp_text(when: datetime) -> str:
    """Write a time for timestamp.txt, in the form that stock nbgrader reads rightly."""
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def parse_time(text: str, zone: ZoneInfo) -> datetime:
    """Read a date and a time of day, and return them in UTC, to the second.

    `zone` is the course's, for a text that names none. Raises ValueError with the cause rather than guess.
    """
    text = text.replace("\N{MINUS SIGN}", "-")
    text = " ".join(text.split()).strip("\"' \x1a")
    if not text:
        raise ValueError("it is empty")
    try:
        return _parse(text, zone)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text[:60]!r} is no usable time ({error})") from None


def _parse(text: str, course_zone: ZoneInfo) -> datetime:
    clock = _CLOCK.search(text)
    if not clock:
        raise ValueError("it needs a date and a time of day")
    date_text = text[: clock.start()]
    zone_text = text[clock.end() :].strip(" ,")
    if year := _TRAILING_YEAR.search(zone_text):
        date_text = f"{date_text} {year[1]}"
        zone_text = zone_text[: year.start()]

    hour = _hour_of_day(int(clock["hour"]), clock["half"])
    minute = int(clock["minute"])
    second = int(clock["second"] or 0)
    local_time = _parse_date(date_text).replace(hour=hour, minute=minute, second=second)
    if not 1990 <= local_time.year <= 2200:
        raise ValueError(f"the year is {local_time.year}")
    zone = _parse_zone(zone_text, local_time.year, course_zone)
    return local_time.replace(tzinfo=zone).astimezone(UTC)


def _hour_of_day(hour: int, half: str | None) -> int:
    """Return the hour on a 24-hour clock. `half` is the first letter of AM or PM, if either was given."""
    if not half:
        return hour
    if not 1 <= hour <= 12:
        raise ValueError("the hour does not go with AM or PM")
    is_afternoon = half.lower() == "p"
    return hour % 12 + (12 if is_afternoon else 0)


def _parse_date(text: str) -> datetime:
    """Read a date in numbers, where their order leaves no doubt, or with the month's English name."""
    text = _BEFORE_CLOCK.sub("", text.strip(" ,")).strip(" ,")
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = map(int, match.groups())
        return datetime(year, month, day)
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        month, day = sorted((first, second))
        if month != day and day <= 12:
            raise ValueError("day and month could be either way round")
        return datetime(year, month, day)
    has_word = re.search(r"[^\W\d]{3}", text)
    has_year = re.search(r"\d{4}", text)
    if not (has_word and has_year):
        raise ValueError("the date is not year-month-day")
    return _parse_date_in_words(text)


def _parse_date_in_words(text: str) -> datetime:
    from dateutil import parser  # slow to import

    # dateutil fills what is absent from a default, so two defaults show whether it had to.
    try:
        date = parser.parse(text, default=datetime(2000, 1, 1), ignoretz=True)
        with_other_default = parser.parse(text, default=datetime(2004, 3, 2), ignoretz=True)
    except ValueError:
        raise ValueError("the date is not year-month-day, nor in English") from None
    if date != with_other_default:
        raise ValueError("part of the date is absent")
    return date


def _parse_zone(text: str, year: int, course_zone: ZoneInfo) -> tzinfo:
    """Read an offset from UTC, an abbreviation or a zone's name. No text at all means the course's zone."""
    name = _BRACKETED_ZONE.sub("", text) or text.strip("[]")
    if not name:
        return course_zone
    if offset := _OFFSET.fullmatch(name):
        hours = int(offset["hours"])
        if hours > _MAX_OFFSET_HOURS:
            raise ValueError(f"{name} is no offset from UTC")
        size = timedelta(hours=hours, minutes=int(offset["minutes"] or 0))
        return timezone(-size if offset["sign"] == "-" else size)

    name = name.strip("()")
    for month in (1, 7):  # winter and summer time
        in_season = datetime(year, month, 15, tzinfo=course_zone)
        if in_season.tzname() == name.upper():
            return timezone(in_season.utcoffset() or timedelta())
    if name.upper() in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[name.upper()]))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name[:40]!r} is no known time zone") from None
