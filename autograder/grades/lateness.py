"""What lateness costs, and the notes that explain it.

Each late day that no slip day covers costs a percentage of the assignment's maximum. At 10% a day, work that
earned 18 of 20 points and came two days late loses 4 points. The penalty never exceeds the points earned.

We deduct nothing where the LMS has a late policy of its own, or where nbgrader's late plugin sets the
penalty. Where the LMS says "late" and we cannot tell how late, a person is asked.
"""

from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.course.settings import AssignmentSettings
from autograder.grades.deadline import Deadline
from autograder.model import Arrival, Standing
from autograder.notes import Audience, Note


def apply_late_policy(
    settings: AssignmentSettings, zone: ZoneInfo, standing: Standing, arrival: Arrival, deadline: Deadline
) -> Standing:
    """Return `standing` with its late penalty, and a note on it. `standing` has no notes yet."""
    when = arrival.when
    if when and deadline.closes and deadline.is_closed(when):
        return _after_closing(standing, when, deadline.closes, zone)
    if when and deadline.plugin_due:
        return standing
    if settings.due is None and deadline.days_late(when):
        # An extension sets no due date where the class has none.
        deadline = replace(deadline, due=None)

    if when is None or deadline.due is None:
        if not arrival.marked_late:
            return replace(standing, notes=())
        return replace(standing, notes=(_note_on_late_mark(settings, standing, arrival, deadline),))

    days = deadline.days_late(when)
    if not days:
        return standing
    text = (
        f"Handed in {_format_time(when, zone)}, due {_format_time(deadline.due, zone)}: "
        f"{_format_days(days)} late (a started day counts)."
    )
    if deadline.lms_deducts:
        return replace(standing, notes=(Note("late", f"{text} The LMS applies its own late policy."),))
    if deadline.slip_days:
        text += f" Slip days cover {_format_days(deadline.slip_days)}."
    return _with_penalty(settings, standing, days - deadline.slip_days, text)


def notes_on_due_date(standing: Standing, deadline: Deadline) -> list[Note]:
    """Ask staff to look, if lateness costs this work points or slip days and its due date is in doubt."""
    costs_something = standing.late_penalty or deadline.slip_days
    if not (deadline.doubt and costs_something):
        return []
    text = f"This work counts as late, but may have an extension. {deadline.doubt}"
    advice = "If it has one, give that under `extensions` in course.toml. If not, resolve this."
    note = Note(
        "due_date_unsure", text, Audience.STAFF, needs_person=True, advice=advice, subject=deadline.doubt
    )
    return [note]


def penalty_warnings(settings: AssignmentSettings) -> list[str]:
    """Warn of a late penalty that is valid, but unlikely to do what its author meant."""
    percent = settings.late_percent_per_day
    warnings = []
    if percent and settings.due is None:
        warnings.append("course.toml sets late_percent_per_day but no `due`, so nobody pays a penalty.")
    if 0 < percent < 1:
        warnings.append(f"late_percent_per_day is {percent:g}%. For {percent:.0%}, write {percent * 100:g}.")
    return warnings


def _after_closing(standing: Standing, when: datetime, closes: datetime, zone: ZoneInfo) -> Standing:
    """Take all points away, and ask a person: a download may hold only the last of several attempts."""
    text = (
        f"Handed in {_format_time(when, zone)}, after the assignment closed at "
        f"{_format_time(closes, zone)}, so it earns nothing."
    )
    advice = "If an earlier attempt came in time, put that in submitted/. To accept this, give an extension."
    note = Note("closed", text, needs_person=True, advice=advice)
    raw_score = standing.raw_score or 0.0
    return replace(standing, late_penalty=max(raw_score, 0.0), notes=(note,))


def late_percent(settings: AssignmentSettings, days: int) -> float:
    """What so many late days cost, in percent of the maximum."""
    return min(days * settings.late_percent_per_day, settings.late_percent_max)


def _with_penalty(settings: AssignmentSettings, standing: Standing, days: int, text: str) -> Standing:
    """Deduct for `days` late days. The note starts with `text`, and goes on to show the sum."""
    raw_score = standing.raw_score or 0.0
    percent = late_percent(settings, days)
    full_penalty = round(standing.max_score * percent / 100, 6)
    penalty = min(full_penalty, max(raw_score, 0.0))
    if penalty:
        reckoning = f"{percent:g}% of {standing.max_score:g}"
        if penalty < full_penalty:
            reckoning += ", limited to the points earned"
        text += f" Late penalty: {penalty:g} of {raw_score:g} points ({reckoning})."
    return replace(standing, late_penalty=penalty, notes=(Note("late", text),))


def _note_on_late_mark(
    settings: AssignmentSettings, standing: Standing, arrival: Arrival, deadline: Deadline
) -> Note:
    """Explain work that the LMS marks late, where we lack the time of arrival or the due date.

    The note needs a person unless the missing fact could not change the score.
    """
    # Work cannot have arrived after it was collected, nor after this moment.
    latest_possible = arrival.when or arrival.by or datetime.now(UTC)
    due = deadline.plugin_due or deadline.due
    if due and not deadline.is_after(due, latest_possible):
        return Note("late", "The LMS marked this submission late, but it came before your own due date.")
    if not deadline.is_closed(latest_possible):
        if deadline.lms_deducts:
            return Note("late", "The LMS marked this submission late, and applies its own late policy.")
        if due is None and not settings.late_percent_per_day:
            return Note("late", "The LMS marked this submission late. The assignment has no late penalty.")

    steps = []
    if due is None and settings.late_percent_per_day:
        steps.append("setting `due` in course.toml")
    if arrival.when is None:
        steps.append(
            "writing the time that the LMS shows, such as 2027-02-02 08:15:00, in timestamp.txt "
            f"beside the submitted notebook of {standing.student}"
        )
    text = "The LMS marked this submission late, but not how late, so no late penalty was applied."
    advice = f"Staff can settle it by {' and '.join(steps)}."
    return Note("late_untimed", text, needs_person=True, advice=advice)


def _format_days(count: int) -> str:
    return "1 day" if count == 1 else f"{count} days"


def _format_time(when: datetime, zone: ZoneInfo) -> str:
    return f"{when.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}"
