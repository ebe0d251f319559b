"""Noticing when a student's code opens a staff file, in a process that has some for its tests.

The code shares this process and can silence all of this. So the checker also reads the code for their names,
and on Linux counts their openings. Any that Python has not heard of are by a program, a pool or compiled
code.
"""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from types import FrameType
from typing import Any

from autograder.kernel.error_report import Author


class StaffFileWatch:
    """Collects the staff files that the student's code opens or imports. A test's own use does not count."""

    def __init__(self, authors: Mapping[str, Author], staff_modules: Iterable[str]) -> None:
        """`authors` has the author of each cell that has run, by its code's file name.

        `staff_modules` are the ends of the paths of the staff's modules in the working folder.
        """
        self._authors = authors
        self._staff_modules = tuple(staff_modules)
        self._folder = os.path.join(os.getcwd(), "")
        self._names: dict[str, str] = {}  # by real path
        self._opened: set[str] = set()
        self._openings: Counter[str] = Counter()

    def watch(self, names: Iterable[str]) -> None:
        """Start to watch these files."""
        self._names = {os.path.realpath(name): name for name in names}
        sys.addaudithook(self._on_event)

    def take_opened(self) -> list[str]:
        """Return those that were opened since the last call, and forget them."""
        opened, self._opened = self._opened, set()
        return sorted(opened)

    def take_openings(self) -> list[tuple[str, int]]:
        """Return how often anyone's Python code has opened each since the last call, a test's too."""
        openings, self._openings = self._openings, Counter()
        return list(openings.items())

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", "os.link", "os.rename"):
            return
        path = arguments[0]
        if not isinstance(path, str | bytes | os.PathLike):
            return
        name = self._names.get(os.path.realpath(os.fsdecode(path)))
        if not name:
            return
        self._openings[name] += 1
        if self._is_by_student(sys._getframe(1)):
            self._opened.add(name)

    def _is_by_student(self, frame: FrameType | None) -> bool:
        """Whether the student's code is behind a frame. A thread with no staff code counts as theirs."""
        is_by_setup = False
        while frame:
            file = frame.f_code.co_filename
            author = self._authors.get(file)
            if author is Author.TEST:
                return False
            is_own_module = file.startswith(self._folder) and not file.endswith(self._staff_modules)
            if author is Author.STUDENT or is_own_module:
                return True
            is_by_setup |= author is Author.SETUP
            frame = frame.f_back
        return not is_by_setup
