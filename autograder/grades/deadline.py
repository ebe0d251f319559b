"""When one student's or group's work is due, and how late a time of arrival is.

Work within the grace period is on time. After it, each day that has started since the due time counts.

>>> due = datetime(2027, 2, 1, 23, 59, tzinfo=UTC)
>>> deadline = Deadline(due, closes=None, grace=timedelta(minutes=15))
>>> [deadline.days_late(due + timedelta(minutes=minutes)) for minutes in (15, 16, 24 * 60 + 1)]
[0, 1, 2]
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from autograder.course.settings import AssignmentSettings, in_zone


@dataclass(frozen=True)
class Deadline:
    """The dates and late rules that hold for one student or group."""

    due: datetime | None
    closes: datetime | None  # work that comes after this earns nothing
    grace: timedelta
    slip_days: int = 0  # how many are spent on this work
    lms_deducts: bool = False  # the LMS has a late policy of its own, so we deduct nothing
    doubt: str = ""  # why the LMS may have a later due date
    plugin_due: datetime | None = None  # the due date for nbgrader's late plugin, where that sets the penalty

    def days_late(self, when: datetime | None) -> int:
        """Count the days that had started between the due time and `when`. An unknown time is not late."""
        if self.due is None or when is None or not self.is_after(self.due, when):
            return 0
        return _started_days(self.due, when)

    def is_closed(self, when: datetime | None) -> bool:
        """Whether work that arrived at `when` came after closing. An unknown time did not."""
        if self.closes is None or when is None:
            return False
        return self.is_after(self.closes, when)

    def plugin_sets_penalty(self, when: datetime | None) -> bool:
        """Whether nbgrader's late plugin decides for work that arrived at `when`. Closing overrules it."""
        return self.plugin_due is not None and not self.is_closed(when)

    def is_after(self, limit: datetime, when: datetime) -> bool:
        """Whether `when` is past `limit` by more than the grace period."""
        # Python subtracts two times of one zone by the wall clock, so compare in UTC.
        return when.astimezone(UTC) - limit.astimezone(UTC) > self.grace


def make_deadline(
    settings: AssignmentSettings, zone: ZoneInfo, extensions: Sequence[datetime] = ()
) -> Deadline:
    """Work out the deadline of someone who has these extensions.

    The latest date holds, so an extension never brings a date forward. One that ends after the assignment
    closes moves the closing time too.
    """
    due = _latest([settings.due, *extensions], zone)
    closes = _latest([settings.closes, *extensions], zone) if settings.closes else None
    return Deadline(due, closes, timedelta(minutes=settings.grace_minutes))


def with_plugin_due(deadline: Deadline, gradebook_due: datetime | None) -> Deadline:
    """Add the due date by which nbgrader's late plugin goes, for an assignment where that sets the penalty.

    It is the date in nbgrader's gradebook, unless an extension of ours or the LMS's is later.
    """
    if gradebook_due is None or deadline.lms_deducts:
        return deadline
    return replace(deadline, plugin_due=max(gradebook_due, deadline.due or gradebook_due))


def _latest(dates: Sequence[datetime | None], zone: ZoneInfo) -> datetime | None:
    given = [in_zone(date, zone) for date in dates if date]
    return max(given, key=datetime.timestamp, default=None)


def _started_days(due: datetime, when: datetime) -> int:
    """Count the days that have started since `due`.

    A day ends at the due time on the course's clock, so it has 23 or 25 hours when the clocks change. The
    count therefore starts from an estimate that is too low.
    """
    elapsed = when.astimezone(UTC) - due.astimezone(UTC)
    days = max(1, math.floor(elapsed / timedelta(days=1)) - 1)
    while (due + timedelta(days=days)).astimezone(UTC) < when:
        days += 1
    return days
