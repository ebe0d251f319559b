"""Renaming an assignment or a question in course.toml, with its comments and layout left as they are.

TOML can write one key in many ways, and the same word can stand in a comment or a value. So each place
where the name stands is tried: it is the one that we look for, if the parser then finds a probe there.
For example, with `hw` to be renamed in

    [assignments.hw]  # hw is due on Friday

the parser sees an assignment named after the probe when that replaces the first `hw`, and not the second.
"""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import Any

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.text import read_typed_text, with_line_ends_of

_PROBE = "pokergrade-probe"
_NamesIn = Callable[[dict[str, Any]], Iterable[str]]  # picks the names of one kind from the parsed file


def rename_assignment_settings(course: CourseFolder, old: str, new: str) -> None:
    """Rename the assignment's table, and its entry in `never_drop`."""

    def assignments(table: dict[str, Any]) -> list[str]:
        return [*table.get("assignments", ()), *table.get("term", {}).get("never_drop", ())]

    _rename(course, old, new, assignments)


def rename_question_settings(course: CourseFolder, assignment: str, old: str, new: str) -> None:
    """Rename a question's table in that assignment's."""

    def questions(table: dict[str, Any]) -> Iterable[str]:
        return table.get("assignments", {}).get(assignment, {}).get("questions", ())

    _rename(course, old, new, questions)


def _rename(course: CourseFolder, old: str, new: str, names_in: _NamesIn) -> None:
    """Write `new` wherever `old` stands as one of the names that `names_in` finds."""
    if not course.settings_file.exists():
        return
    text = read_typed_text(course.settings_file)

    def is_wanted(match: re.Match[str]) -> bool:
        with_probe = f'{text[: match.start()]}"{_PROBE}"{text[match.end() :]}'
        try:
            return _PROBE in names_in(tomllib.loads(with_probe))
        except tomllib.TOMLDecodeError:
            return False

    def replacement(match: re.Match[str]) -> str:
        if not is_wanted(match):
            return match[0]
        can_stay_bare = match[0] == old and re.fullmatch(r"[A-Za-z0-9_-]+", new)
        return new if can_stay_bare else json.dumps(new, ensure_ascii=False)

    name = re.escape(old)
    spellings = [f'"{name}"', f"'{name}'", rf"(?<![\w-]){name}(?![\w-])"]
    changed = re.sub("|".join(spellings), replacement, text)
    if changed != text:
        write_atomically(course.settings_file.resolve(), with_line_ends_of(course.settings_file, changed))
