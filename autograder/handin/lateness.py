"""What a student is told of their dates, their slip days, and what a late attempt costs."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.course.settings import AssignmentSettings
from autograder.grades.deadline import Deadline
from autograder.grades.lateness import late_percent
from autograder.grades.slip_days import coverable_days, days_to_spend, spending_order
from autograder.grading.class_list import ClassList
from autograder.grading.slip_ledger import SlipAccount
from autograder.listener import Listener
from autograder.lms.returned import Returned, read_returned


class LateCost(NamedTuple):
    """What it costs to hand in at one time."""

    days: int  # late
    slip_days: int  # that it takes
    percent: float  # of the maximum
    is_closed: bool  # so that it earns nothing


@dataclass(frozen=True)
class Terms:
    """The dates and late rules for one student or group."""

    settings: AssignmentSettings
    class_due: datetime | None
    deadline: Deadline
    slip_days: int | None  # that they can spend here. It is None if the assignment takes none.
    has_other_policy: bool  # the LMS's or that of nbgrader's plugin, of which we cannot tell the cost

    @property
    def due(self) -> datetime | None:
        """Their own due date. An extension sets none where the class has none."""
        return self.deadline.due if self.class_due else None

    @property
    def has_extension(self) -> bool:
        return bool(self.due and self.class_due and self.due.timestamp() > self.class_due.timestamp())

    def cost_at(self, when: datetime) -> LateCost:
        days = self.deadline.days_late(when) if self.due else 0
        slip_days = 0
        if self.slip_days and (coverable := coverable_days(self.deadline, when)):
            slip_days = days_to_spend(self.settings, coverable, [self.slip_days])
        percent = 0 if self.has_other_policy else late_percent(self.settings, days - slip_days)
        return LateCost(days, slip_days, percent, self.deadline.is_closed(when))


def slip_accounts(course: CourseFolder) -> dict[str, dict[str, SlipAccount]]:
    """Work out the slip days that students may be told of, by assignment and folder id."""
    order = spending_order(course.settings, course.assignments())
    if not order:
        return {}
    with _AsStudentsKnowIt(course, order[0], Listener(), None) as class_list:
        return class_list.slip_ledger.accounts()


class _AsStudentsKnowIt(ClassList):
    """A class in which slip days do not give away which attempt was the best."""

    @cached_property
    def _returned(self) -> Returned:
        return read_returned(self.course, self.assignment)

    def slip_days_spent(self, student: str) -> int:
        """Until the feedback, count the most that any of their attempts would take."""
        if not self.choices.are_made or self.override(student).excused or student in self._returned.given:
            return super().slip_days_spent(student)
        rivals = self.choices.rivals(student)
        return max((self.deadline_at(student, rival.arrival.when).slip_days for rival in rivals), default=0)
