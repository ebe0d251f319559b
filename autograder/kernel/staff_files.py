"""Noticing when a student's code opens a staff file, in a process that has some for its tests.

The code shares this process and can silence all of this. So the checker also reads the code for their names.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.kernel.error_report import Author, acting_author


class StaffFileWatch:
    """Collects the staff files that the student's code opens or imports. A test's own use does not count."""

    def __init__(self, authors: Mapping[str, Author]) -> None:
        """`authors` has the author of each cell that has run, by its code's file name."""
        self._authors = authors
        self._names: dict[str, str] = {}  # by real path
        self._opened: set[str] = set()

    def watch(self, names: Iterable[str]) -> None:
        """Start to watch these files."""
        self._names = {os.path.realpath(name): name for name in names}
        sys.addaudithook(self._on_event)

    def take_opened(self) -> list[str]:
        """Return those that were opened since the last call, and forget them."""
        opened, self._opened = self._opened, set()
        return sorted(opened)

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", "os.link", "os.rename"):
            return
        path = arguments[0]
        if not isinstance(path, str | bytes | os.PathLike):
            return
        name = self._names.get(os.path.realpath(os.fsdecode(path)))
        if name and acting_author(sys._getframe(1), self._authors) is Author.STUDENT:
            self._opened.add(name)
