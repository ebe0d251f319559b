"""What the students' pages keep between requests. Each part is made anew when the files behind it change."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import file_version
from autograder.grading.class_list import ClassList
from autograder.grading.slip_ledger import SlipAccount
from autograder.handin.lateness import slip_accounts
from autograder.lms.site.site_class import SiteClass
from autograder.model import Plan
from autograder.roster.class_record import class_record_path
from autograder.roster.links import Links

T = TypeVar("T")

_MAX_AGE_SECONDS = 30  # of what also depends on files that are too many to watch


class CourseState:
    """Threads may share it."""

    def __init__(self, open_folder: Callable[[], CourseFolder]) -> None:
        self._open_folder = open_folder
        self.last_course = open_folder()  # as it was last read without a fault
        self.links = Links(self.last_course.root)
        self._kept: dict[tuple[str, ...], tuple[object, Any]] = {}  # each after its version
        self._locks: dict[tuple[str, ...], threading.Lock] = {}

    def course(self) -> CourseFolder:
        """Read the settings anew. After a slip in course.toml the last good ones hold, so students go on."""
        with contextlib.suppress(UserError, OSError):  # Each of the instructor's pages tells of it.
            self.last_course = self._open_folder()
        return self.last_course

    def site_class(self, course: CourseFolder, assignment: str) -> SiteClass:
        files = (class_record_path(course, assignment), self.links.path, course.settings_file)
        version = (*map(file_version, files), _period())
        return self._made_once(("class", assignment), version, lambda: SiteClass(course, assignment))

    def slip_accounts(self, course: CourseFolder, assignment: str) -> dict[str, SlipAccount]:
        """Everyone's slip days in an assignment, by folder id. It is empty if the assignment takes none."""
        if not course.settings.term.slip_days:
            return {}
        has_classes = [class_record_path(course, name).exists() for name in course.settings.assignments]
        version = (course.settings, file_version(self.links.path), has_classes, _period())
        return self._made_once(("slip days",), version, lambda: slip_accounts(course)).get(assignment, {})

    def plan(self, class_list: ClassList) -> Plan:
        return self._made_once(("plan", class_list.assignment), class_list.tests, lambda: class_list.plan)

    def _made_once(self, name: tuple[str, ...], version: object, make: Callable[[], T]) -> T:
        """Return what is kept under `name`. If that is of another version, one thread makes it anew."""
        with self._locks.setdefault(name, threading.Lock()):
            if name not in self._kept or self._kept[name][0] != version:
                self._kept[name] = version, make()
            return self._kept[name][1]


def _period() -> int:
    return int(time.monotonic() // _MAX_AGE_SECONDS)
