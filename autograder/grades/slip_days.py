"""Slip days: late days that cost nothing, until a student's allowance for the term is spent.

They are spent without being asked for, in the order of due dates, and only where they lower the percentage
that we deduct. Here the penalty stops at 30%, so two slip days help work that is four days late, but would
be wasted on work that is five days late:

>>> settings = AssignmentSettings(late_percent_per_day=10, late_percent_max=30)
>>> days_to_spend(settings, days_late=4, days_left=[2])
2
>>> days_to_spend(settings, days_late=5, days_left=[2])
0
"""

from collections.abc import Iterable
from datetime import datetime

from autograder.course.settings import AssignmentSettings, Settings
from autograder.grades.deadline import Deadline


def spending_order(settings: Settings, assignments: Iterable[str]) -> list[str]:
    """List the assignments that have a due date and a late penalty, earliest due date first."""
    due_dates = {}
    for name in assignments:
        due = settings.due_of(name)
        if due and settings.of(name).late_percent_per_day:
            due_dates[name] = due
    return sorted(due_dates, key=lambda name: due_dates[name])


def coverable_days(deadline: Deadline, when: datetime | None) -> int:
    """Count the late days that slip days could cover. They undo neither closing nor the LMS's own penalty."""
    if deadline.lms_deducts or deadline.is_closed(when):
        return 0
    return deadline.days_late(when)


def days_to_spend(settings: AssignmentSettings, days_late: int, days_left: Iterable[int]) -> int:
    """Decide how many slip days go to one piece of work.

    `days_left` has a number for each of its authors: a group can spend the days that every member has left.
    """
    days = min([days_late, *days_left])
    if settings.max_slip_days is not None:
        days = min(days, settings.max_slip_days)
    percent_after = (days_late - days) * settings.late_percent_per_day
    return days if percent_after < settings.late_percent_max else 0
