"""Changing settings in course.toml, with its comments and layout left as they are.

>>> from datetime import date
>>> text = "[assignments.hw]\\ndue = 2027-02-01  # a Monday\\n"
>>> changes = {("assignments", "hw", "due"): date(2027, 2, 8), ("assignments", "hw", "weight"): 2}
>>> print(changed_text(text, changes), end="")
[assignments.hw]
due = 2027-02-08  # a Monday
weight = 2
"""

import tomllib
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable, Table

from autograder.course import CourseFolder
from autograder.course.settings import FORMAT, parse_settings
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.listener import Listener
from autograder.store.log import audit_entry
from autograder.text import read_typed_text

Keys = tuple[str, ...]  # those that lead from the top of the file to a table or a value
Changes = Mapping[Keys, object]  # new values. None takes a setting out.


def change_settings(course: CourseFolder, changes: Changes, by: str, listener: Listener) -> None:
    """Write the changes, all or none, and log those of an assignment's in its history.

    Raises UserError if the file would no longer be valid.
    """
    path = course.settings_file
    with FileLock(course.make_cache() / "settings.lock"):
        text = read_typed_text(path) if path.exists() else f"format = {FORMAT}\n"
        old = tomllib.loads(text)
        changes = {keys: value for keys, value in changes.items() if value != _look_up(old, keys)}
        if not changes:
            return
        text = changed_text(text, changes)
        parse_settings(text, path)
        if path.exists() and b"\r\n" in path.read_bytes():
            text = text.replace("\n", "\r\n")
        write_atomically(path.resolve(), text)

    for keys, value in changes.items():
        match keys:
            case ("assignments", assignment, *setting) if assignment in course.assignments():
                change = f"from {_in_words(_look_up(old, keys))} to {_in_words(value)}"
                _log(ClassList(course, assignment, listener, None), setting, change, by)


def changed_text(text: str, changes: Changes) -> str:
    """Return the text of a valid course.toml with those changes."""
    expected = tomllib.loads(text)
    try:
        for keys, value in changes.items():
            # Each change starts from the text, since tomlkit loses track of a table that stands in pieces.
            document = tomlkit.parse(text)
            _put(document, keys, value)
            _put(expected, keys, value)
            text = tomlkit.dumps(document)
        is_right = _without_empty_tables(tomllib.loads(text)) == _without_empty_tables(expected)
    except (TOMLKitError, tomllib.TOMLDecodeError):
        is_right = False
    if not is_right:
        names = ", ".join(f"`{'.'.join(keys)}`" for keys in changes)
        raise UserError(f"course.toml is laid out so that {names} cannot be changed safely. Edit it by hand.")
    return text


def _put(table: Any, keys: Keys, value: object) -> None:
    """Set or delete a value below `table`, which is tomlkit's or a plain dict."""
    key, *rest = keys
    if not rest and value is not None:
        table[key] = _as_item(value) if _is_tomlkits(table) else value
    elif not rest:
        table.pop(key, None)
    elif key in table:
        _put(table[key], tuple(rest), value)
        if value is None and _is_bare(table[key]):
            del table[key]
    elif value is not None:
        inner = _new_table(table, holds_only_tables=len(rest) > 1)
        _put(inner, tuple(rest), value)
        table[key] = inner


def _is_tomlkits(table: Any) -> bool:
    return type(table) is not dict


def _as_item(value: object) -> object:
    """A time is written with a space, as the manual has it."""
    return tomlkit.value(value.isoformat(sep=" ")) if isinstance(value, datetime) else value


def _new_table(parent: Any, holds_only_tables: bool) -> Any:
    if not _is_tomlkits(parent):
        return {}
    if isinstance(parent, InlineTable):
        return tomlkit.inline_table()
    return tomlkit.table(is_super_table=holds_only_tables)


def _is_bare(table: Any) -> bool:
    """Whether a table holds nothing, not even a comment. That may be the next table's, and must stay."""
    has_comment = isinstance(table, Table) and "#" in table.as_string() + table.trivia.comment
    return not (table or has_comment)


def _without_empty_tables(value: object) -> object:
    if not isinstance(value, dict):
        return value
    items = {key: _without_empty_tables(item) for key, item in value.items()}
    return {key: item for key, item in items.items() if item != {}}


def _look_up(document: dict[str, Any], keys: Keys) -> Any:
    *tables, last = keys
    for key in tables:
        document = document.get(key, {})
    return document.get(last)


def _in_words(value: object) -> str:
    if value is None:
        return "not set"
    return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else str(value)


def _log(class_list: ClassList, setting: list[str], change: str, by: str) -> None:
    """An extension goes under its student, so that hiding names, or removing the student, covers it too."""
    student = setting.pop() if setting[0] == "extensions" and setting[1:] else ""
    with class_list, class_list.book.writing():
        class_list.book.log(
            audit_entry(by, "setting", student=student, subject=".".join(setting), change=change)
        )
