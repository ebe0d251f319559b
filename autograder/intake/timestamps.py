"""Times as people and systems write them."""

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
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])(\d{1,2})(?::?([0-5]\d))?(?: \(?[a-z ]+\)?)?", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})")


def timestamp_text(when: datetime) -> str:
    """The form that stock nbgrader reads rightly."""
    return f"{when.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def parse_time(text: str, zone: ZoneInfo) -> datetime:
    """A date and time, in UTC and to the second. Raises ValueError with the cause rather than guess."""
    text = " ".join(text.replace("\u2212", "-").split()).strip("\"' \x1a")
    if not text:
        raise ValueError("it is empty")
    try:
        return _parse(text, zone)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text[:60]!r} is no usable time ({error})") from None


def _parse(text: str, zone: ZoneInfo) -> datetime:
    clock = _CLOCK.search(text)
    if not clock:
        raise ValueError("it needs a date and a time of day")
    day, place = text[: clock.start()], text[clock.end() :].strip(" ,")
    if year := re.search(r"(?:^| )(\d{4})$", place):  # as `date` prints it: Sat Jan 10 20:00:00 PST 2026
        day, place = f"{day} {year[1]}", place[: year.start()]
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("the hour does not go with AM or PM")
        hour = hour % 12 + (12 if clock["half"].lower() == "p" else 0)
    wall = _date(day).replace(hour=hour, minute=int(clock["minute"]), second=int(clock["second"] or 0))
    if not 1990 <= wall.year <= 2200:
        raise ValueError(f"the year is {wall.year}")
    return wall.replace(tzinfo=_zone(place, wall, zone)).astimezone(UTC)


def _date(text: str) -> datetime:
    text = re.sub(r"(?:(?<=\d)[Tt_]|\bat)$", "", text.strip(" ,")).strip(" ,")
    if match := _YEAR_FIRST.fullmatch(text):
        return datetime(int(match[1]), int(match[2]), int(match[3]))
    if match := _YEAR_LAST.fullmatch(text):
        low, high = sorted((int(match[1]), int(match[2])))
        if low != high and high <= 12:
            raise ValueError("day and month could be either way round")
        return datetime(int(match[3]), low, high)
    if not (re.search(r"[^\W\d]{3}", text) and re.search(r"\d{4}", text)):
        raise ValueError("the date is not year-month-day")
    from dateutil import parser

    # dateutil fills what is absent from a default, so two defaults show whether it had to.
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 2))
    try:
        first, second = (parser.parse(text, default=default, ignoretz=True) for default in defaults)
    except ValueError:
        raise ValueError("the date is not year-month-day, nor in English") from None
    if first != second:
        raise ValueError("part of the date is absent")
    return first


def _zone(name: str, wall: datetime, course_zone: ZoneInfo) -> tzinfo:
    name = re.sub(r"\[[\w/+-]+\]$", "", name) or name.strip("[]")  # 20:00-08:00[America/Los_Angeles]
    if not name:
        return course_zone
    if offset := _OFFSET.fullmatch(name):
        if int(offset[2]) > 14:
            raise ValueError(f"{name} is no offset from UTC")
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    name = name.strip("()")
    for month in (1, 7):
        season = datetime(wall.year, month, 15, tzinfo=course_zone)
        if season.tzname() == name.upper():
            return timezone(season.utcoffset() or timedelta())
    if name.upper() in _ABBREVIATIONS:
        return timezone(timedelta(hours=_ABBREVIATIONS[name.upper()]))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{name[:40]!r} is no known time zone") from None
