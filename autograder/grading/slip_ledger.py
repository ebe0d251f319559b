"""How many slip days each student has left when an assignment falls due.

Slip days are never stored. What is left for the third assignment depends on what the first two took, so it is
worked out by asking those, which in turn ask the ledger about the ones before them. An excusal or an
extension therefore gives days back by itself. The rules for one piece of work are in `grades.slip_days`.
"""

from collections.abc import Callable, Collection, Mapping
from datetime import datetime
from functools import cache, cached_property
from typing import NamedTuple, Protocol

from autograder.course import CourseFolder
from autograder.grades.deadline import Deadline
from autograder.grades.slip_days import coverable_days, days_to_spend, spending_order
from autograder.roster.identities import Identity, join_identities


class Spenders(Protocol):
    """What the ledger needs to know of one assignment's class."""

    @property
    def identities(self) -> Mapping[str, Identity]: ...

    def slip_days_spent(self, student: str) -> int: ...


class SlipAccount(NamedTuple):
    """One student's slip days in one assignment."""

    available: int  # when it falls due
    spent: int


class SlipLedger:
    """The slip days of a whole course. It opens an assignment's class once, and only for late work."""

    def __init__(self, course: CourseFolder, open_class: Callable[[str], Spenders]) -> None:
        self._course = course
        self._class_of = cache(open_class)

    def to_spend(
        self, assignment: str, members: Collection[str], deadline: Deadline, when: datetime | None
    ) -> int:
        """Decide how many slip days go to the work that `members` handed in at `when`."""
        if assignment not in self._order or not members:
            return 0
        days_late = coverable_days(deadline, when)
        if not days_late:
            return 0
        days_left = [self._days_left(assignment, member) for member in members]
        return days_to_spend(self._course.settings.of(assignment), days_late, days_left)

    def accounts(self) -> dict[str, dict[str, SlipAccount]]:
        """Work out everyone's slip days in each assignment that takes them, by folder id."""
        accounts = {}
        for assignment in self._order:
            spenders = self._class_of(assignment)
            accounts[assignment] = {
                student: SlipAccount(self._days_left(assignment, student), spenders.slip_days_spent(student))
                for student in spenders.identities
            }
        return accounts

    def _days_left(self, assignment: str, student: str) -> int:
        ids = self._identities[assignment, student].ids
        days = self._course.settings.term.slip_days
        for earlier in self._order[: self._order.index(assignment)]:
            if earlier in ids:
                days -= self._class_of(earlier).slip_days_spent(ids[earlier])
        return days

    @cached_property
    def _order(self) -> list[str]:
        return spending_order(self._course.settings, self._course.assignments())

    @cached_property
    def _identities(self) -> dict[tuple[str, str], Identity]:
        """Each student's identity across the course, by an assignment and their folder id in it."""
        # An assignment that takes no slip days may still hold the id that links two others.
        assignments = dict.fromkeys([*self._order, *self._course.assignments()])
        classes = {name: self._class_of(name).identities.values() for name in assignments}
        identities = {}
        for identity in join_identities(classes):
            for assignment, student in identity.ids.items():
                identities[assignment, student] = identity
        return identities
