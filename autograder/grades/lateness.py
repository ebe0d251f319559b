"""What lateness costs."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from autograder.course.settings import AssignmentSettings, local
from autograder.model import Arrival, Person, Standing
from autograder.notes import Audience, Note


@dataclass(frozen=True)
class Deadline:
    """As it holds for one student or group."""

    due: datetime | None
    closes: datetime | None
    grace: timedelta
    slip_days: int = 0  # that are spent on this work
    lms_deducts: bool = False
    doubt: str = ""  # why the LMS may have a later due date
    plugin_due: datetime | None = None  # the due date for nbgrader's late plugin, where that sets the penalty

    def days_late(self, when: datetime | None) -> int:
        return _started_days(self.due, when) if self.due and when and self.is_after(self.due, when) else 0

    def is_closed(self, when: datetime | None) -> bool:
        return bool(self.closes and when and self.is_after(self.closes, when))

    def is_after(self, limit: datetime, when: datetime) -> bool:
        # Python subtracts two times of one zone by the wall clock, so compare in UTC.
        return when.astimezone(UTC) - limit.astimezone(UTC) > self.grace


def deadline_of(
    settings: AssignmentSettings,
    zone: ZoneInfo,
    people: Iterable[Person],
    granted: Iterable[datetime] = (),
    doubt: str = "",
) -> Deadline:
    """For work that `people` share. An extension, ours or one `granted` in the LMS, only moves a date on.

    One of ours also settles any `doubt` about the LMS's.
    """
    keys = {key for person in people for key in _keys(person)}
    ours = [date for key, date in settings.extensions.items() if _plain(key) in keys]
    extensions = [*granted, *ours]

    def extended(date: datetime | None) -> datetime | None:
        dates = (local(one, zone) for one in (date, *extensions) if one)
        return max(dates, key=datetime.timestamp, default=None)

    closes = settings.closes and extended(settings.closes)
    grace = timedelta(minutes=settings.grace_minutes)
    return Deadline(extended(settings.due), closes, grace, doubt="" if ours else doubt)


def under_plugin(deadline: Deadline, gradebook_due: datetime | None) -> Deadline:
    """Where nbgrader's late plugin sets the penalty. Any extension of ours or the LMS's moves its date on."""
    if gradebook_due is None or deadline.lms_deducts:
        return deadline
    return replace(deadline, plugin_due=max(gradebook_due, deadline.due or gradebook_due))


def plugin_penalty(config: Any, standing: Standing, notebook: str, deadline: Deadline) -> float:
    """For one notebook, by the late policy of nbgrader_config.py. Only late work waits for that import."""
    when, due = standing.submitted_at, deadline.plugin_due
    if standing.score is None or not (when and due and deadline.is_after(due, when)):
        return 0.0
    from autograder.store.schema import ask_late_plugin

    score = sum(question.earned for question in standing.questions if question.notebook == notebook)
    seconds = when.timestamp() - due.timestamp()
    return min(max(ask_late_plugin(config, standing.student, score, seconds), 0.0), score)


def doubts_about(standing: Standing, deadline: Deadline) -> list[Note]:
    """A note for staff, if lateness costs this work something and its due date is in doubt."""
    if not (deadline.doubt and (standing.late_penalty or deadline.slip_days)):
        return []
    text = f"This work counts as late, but may have an extension. {deadline.doubt}"
    advice = "If it has one, give that under `extensions` in course.toml. If not, resolve this."
    return [Note("due_date_unsure", text, Audience.STAFF, True, advice, deadline.doubt)]


def assess(
    settings: AssignmentSettings, zone: ZoneInfo, standing: Standing, arrival: Arrival, deadline: Deadline
) -> Standing:
    """`standing` with its late penalty, and a note on it."""
    raw_score, max_score, when = standing.raw_score or 0.0, standing.max_score, arrival.when
    if when and deadline.closes and deadline.is_closed(when):
        text = f"Handed in {_shown(when, zone)}, after the assignment closed at "
        text += f"{_shown(deadline.closes, zone)}, so it earns nothing."
        advice = (
            "If an earlier attempt came in time, put that in submitted/. To accept this, give an extension."
        )
        note = Note("closed", text, needs_person=True, advice=advice)
        return replace(standing, late_penalty=max(raw_score, 0.0), notes=(note,))
    if when and deadline.plugin_due:
        return standing
    if settings.due is None and deadline.days_late(when):
        deadline = replace(deadline, due=None)  # an extension sets no due date where the class has none
    if when is None or deadline.due is None:
        is_late = arrival.marked_late
        return replace(standing, notes=(_untimed(settings, standing, arrival, deadline),) if is_late else ())
    if not (days := deadline.days_late(when)):
        return standing
    text = f"Handed in {_shown(when, zone)}, due {_shown(deadline.due, zone)}: {_days(days)} late"
    text += " (a started day counts)."
    if deadline.lms_deducts:
        return replace(standing, notes=(Note("late", f"{text} The LMS applies its own late policy."),))
    if deadline.slip_days:
        text += f" Slip days cover {_days(deadline.slip_days)}."
    percent = min((days - deadline.slip_days) * settings.late_percent_per_day, settings.late_percent_max)
    full_penalty = round(max_score * percent / 100, 6)
    if penalty := min(full_penalty, max(raw_score, 0.0)):
        capped = ", limited to the points earned" if penalty < full_penalty else ""
        text += f" Late penalty: {penalty:g} of {raw_score:g} points ({percent:g}% of {max_score:g}{capped})."
    return replace(standing, late_penalty=penalty, notes=(Note("late", text),))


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


def _untimed(settings: AssignmentSettings, standing: Standing, arrival: Arrival, deadline: Deadline) -> Note:
    """The LMS says late, and we lack the time of arrival or the due date."""
    latest, due = arrival.when or arrival.by or datetime.now(UTC), deadline.plugin_due or deadline.due
    if due and not deadline.is_after(due, latest):
        return Note("late", "The LMS marked this submission late, but it came before your own due date.")
    if not deadline.is_closed(latest):
        if deadline.lms_deducts:
            return Note("late", "The LMS marked this submission late, and applies its own late policy.")
        if due is None and not settings.late_percent_per_day:
            return Note("late", "The LMS marked this submission late. The assignment has no late penalty.")
    steps = [] if due or not settings.late_percent_per_day else ["setting `due` in course.toml"]
    if arrival.when is None:
        steps.append(
            "writing the time that the LMS shows, such as 2027-02-02 08:15:00, in timestamp.txt "
            f"beside the submitted notebook of {standing.student}"
        )
    text = "The LMS marked this submission late, but not how late, so no late penalty was applied."
    advice = f"Staff can settle it by {' and '.join(steps)}."
    return Note("late_untimed", text, needs_person=True, advice=advice)


def _days(count: int) -> str:
    return f"{count} day{'s' * (count != 1)}"


def _started_days(due: datetime, when: datetime) -> int:
    """Days end at the due time on the course's clock, so one may have 23 or 25 hours."""
    days = max(1, math.floor((when.astimezone(UTC) - due.astimezone(UTC)) / timedelta(days=1)) - 1)
    while (due + timedelta(days=days)).astimezone(UTC) < when:
        days += 1
    return days


def _keys(person: Person) -> set[str]:
    return {_plain(key) for key in (person.id, person.email) if key}


def _plain(key: str) -> str:
    return unicodedata.normalize("NFC", key).strip().casefold()


def _shown(when: datetime, zone: ZoneInfo) -> str:
    return f"{when.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"
