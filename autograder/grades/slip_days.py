"""Late days that cost nothing, until a student's share for the term is spent."""

from collections.abc import Callable, Collection
from datetime import datetime
from functools import cache, cached_property
from typing import TYPE_CHECKING

from autograder.course import CourseFolder
from autograder.course.settings import local
from autograder.grades.lateness import Deadline

if TYPE_CHECKING:
    from autograder.grading.class_list import ClassList


class SlipDays:
    """They are spent in the order of due dates, and only where they lower a penalty's percentage."""

    def __init__(self, course: CourseFolder, open_class: Callable[[str], "ClassList"]) -> None:
        self._course, self._class = course, cache(open_class)

    def to_spend(
        self, assignment: str, members: Collection[str], deadline: Deadline, when: datetime | None
    ) -> int:
        """A group can spend the days that every member has left."""
        own = self._course.settings.of(assignment)
        saves = assignment in self._order and not (deadline.lms_deducts or deadline.is_closed(when))
        if not (saves and members and (days := deadline.days_late(when))):
            return 0
        most = days if own.max_slip_days is None else own.max_slip_days
        spent = min(days, most, *(self._left(assignment, one) for one in members))
        return spent if (days - spent) * own.late_percent_per_day < own.late_percent_max else 0

    def _left(self, assignment: str, student: str) -> int:
        ids, earlier = self._ids[assignment, student], self._order[: self._order.index(assignment)]
        spent = sum(self._class(name).slip_days_spent(ids[name]) for name in earlier if name in ids)
        return self._course.settings.term.slip_days - spent

    @cached_property
    def _order(self) -> list[str]:
        settings = self._course.settings
        own = {name: settings.of(name) for name in self._course.assignments()}
        dues = {name: local(one.due, settings.zone) for name, one in own.items() if one.due}
        return sorted((name for name in dues if own[name].late_percent_per_day), key=dues.__getitem__)

    @cached_property
    def _ids(self) -> dict[tuple[str, str], dict[str, str]]:
        """For a student of one assignment, their id in each."""
        from autograder.roster.identities import across

        names = dict.fromkeys([*self._order, *self._course.assignments()])
        everyone = across({name: self._class(name).identities.values() for name in names})
        return {place: one.ids for one in everyone for place in one.ids.items()}
