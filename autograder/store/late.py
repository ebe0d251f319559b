"""What lateness costs."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from autograder.course.settings import AssignmentSettings
from autograder.model import Person, Standing
from autograder.notes import Note


def assess(settings: AssignmentSettings, zone: ZoneInfo, standing: Standing, marked_late: bool) -> Standing:
    """`standing` with its late penalty, and a note on it."""
    raw_score, max_score = standing.raw_score, standing.max_score
    due = _deadline(settings, zone, standing.person)
    if standing.submitted_at is None or due is None:
        return replace(standing, notes=(_untimed(settings, standing, due),)) if marked_late else standing
    # Python subtracts two times of one zone by the wall clock, so compare in UTC.
    when = standing.submitted_at.astimezone(UTC)
    if when - due.astimezone(UTC) <= timedelta(minutes=settings.grace_minutes):
        return standing
    days = _started_days(due, when)
    percent = min(days * settings.late_percent_per_day, settings.late_percent_max)
    full_penalty = round(max_score * percent / 100, 6)
    penalty = min(full_penalty, max(raw_score or 0.0, 0.0))
    note = f"Handed in {_shown(when, zone)}, due {_shown(due, zone)}: {days} day{'s' * (days != 1)} late"
    note += " (a started day counts)."
    if penalty:
        capped = ", limited to the points earned" if penalty < full_penalty else ""
        note += f" Late penalty: {penalty:g} of {raw_score:g} points ({percent:g}% of {max_score:g}{capped})."
    return replace(standing, late_penalty=penalty, notes=(Note("late", note),))


def policy_warnings(settings: AssignmentSettings, people: Iterable[Person]) -> list[str]:
    """Settings that are valid, but unlikely to do what their author meant."""
    known, percent = {key for person in people for key in _keys(person)}, settings.late_percent_per_day
    warnings = [
        f"The extension for {key!r} in course.toml matches no student. "
        "Use the name of their folder in submitted/, or their email address on the roster."
        for key in settings.extensions
        if _plain(key) not in known
    ]
    if percent and settings.due is None:
        warnings.append("course.toml sets late_percent_per_day but no `due`, so nobody pays a penalty.")
    if 0 < percent < 1:
        warnings.append(f"late_percent_per_day is {percent:g}%. For {percent:.0%}, write {percent * 100:g}.")
    return warnings


def _untimed(settings: AssignmentSettings, standing: Standing, due: datetime | None) -> Note:
    """The LMS says late, and we lack the time of arrival or the due date."""
    if due is None and not settings.late_percent_per_day:
        return Note("late", "The LMS marked this submission late. The assignment has no late penalty.")
    steps = [] if due else ["setting `due` in course.toml"]
    if standing.submitted_at is None:
        steps.append(
            "writing the time that the LMS shows, such as 2027-02-02 08:15:00, in timestamp.txt "
            f"beside the submitted notebook of {standing.student}"
        )
    text = "The LMS marked this submission late, but not how late, so no late penalty was applied."
    advice = f"Staff can settle it by {' and '.join(steps)}."
    return Note("late_untimed", text, needs_person=True, advice=advice)


def _deadline(settings: AssignmentSettings, zone: ZoneInfo, person: Person) -> datetime | None:
    """An extension never brings the due date forward."""
    keys = _keys(person)
    dates = [date for key, date in settings.extensions.items() if _plain(key) in keys]
    if settings.due:
        dates.append(settings.due)
    local = [date.astimezone(zone) if date.tzinfo else date.replace(tzinfo=zone) for date in dates]
    return max(local, key=datetime.timestamp, default=None)


def _started_days(due: datetime, when: datetime) -> int:
    """Days end at the due time on the course's clock, so one may have 23 or 25 hours."""
    days = max(1, math.floor((when - due.astimezone(UTC)) / timedelta(days=1)) - 1)
    while (due + timedelta(days=days)).astimezone(UTC) < when:
        days += 1
    return days


def _keys(person: Person) -> set[str]:
    return {_plain(key) for key in (person.id, person.email) if key}


def _plain(key: str) -> str:
    return unicodedata.normalize("NFC", key).strip().casefold()


def _shown(when: datetime, zone: ZoneInfo) -> str:
    return f"{when.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"
