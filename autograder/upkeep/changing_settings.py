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
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import takewhile
from typing import Any

import tomlkit
from filelock import FileLock

from autograder.course import CourseFolder
from autograder.course.settings import FORMAT, parse_settings
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.listener import Listener
from autograder.store.log import audit_entry
from autograder.text import read_typed_text, with_line_ends_of
from autograder.upkeep.toml_statements import Keys, Statement, inline_text, statements_in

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
        write_atomically(path.resolve(), with_line_ends_of(path, text))

    for keys, value in changes.items():
        match keys:
            case ("assignments", assignment, *setting) if assignment in course.assignments():
                change = f"from {_in_words(_look_up(old, keys))} to {_in_words(value)}"
                _log(ClassList(course, assignment, listener, None), setting, change, by)


def changed_text(text: str, changes: Changes) -> str:
    """Return the text of a valid course.toml with those changes."""
    expected = tomllib.loads(text)
    for keys, value in changes.items():
        _put(expected, keys, value)
        statements = list(statements_in(text if text.endswith("\n") or not text else f"{text}\n"))
        _change(statements, keys, value)
        text = "".join(statement.comments + statement.text for statement in statements)
    try:
        is_right = _without_empty_tables(tomllib.loads(text)) == _without_empty_tables(expected)
    except tomllib.TOMLDecodeError:
        is_right = False
    if not is_right:
        names = ", ".join(f"`{'.'.join(keys)}`" for keys in changes)
        raise UserError(f"course.toml is laid out so that {names} cannot be changed safely. Edit it by hand.")
    return text


def _change(statements: list[Statement], keys: Keys, value: object) -> None:
    """Edit the statement that holds a setting, or else add one."""
    for index, statement in enumerate(statements):
        has_value = statement.keys and not statement.is_header
        if has_value and keys[: len(statement.keys)] == statement.keys:
            if value is None and keys == statement.keys:
                _delete(statements, index)
            else:
                statements[index] = replace(statement, text=_edited(statement, keys, value))
            return
    if value is not None:
        _add(statements, keys, value)


def _edited(statement: Statement, keys: Keys, value: object) -> str:
    """A statement's text with a new value. The setting may lie inside its inline table."""
    document, table, last = statement.parsed()
    if keys == statement.keys:
        table[last] = _as_item(value)
    else:
        inline = _as_dicts(table[last])
        _put(inline, keys[len(statement.keys) :], None if value is None else _as_item(value))
        table[last] = tomlkit.value(inline_text(inline))
    return tomlkit.dumps(document)


def _delete(statements: list[Statement], index: int) -> None:
    """Take a statement out, and the header of a table that this leaves bare. Comments above it stay."""
    before, statement, after = statements[index - 1], statements[index], statements[index + 1]
    statements[index] = replace(statement, text="")
    was_alone = before.is_header and (after.is_header or not after.text)
    if was_alone and "#" not in before.comments + before.text + statement.comments:
        del statements[index - 1 : index + 1]


def _add(statements: list[Statement], keys: Keys, value: object) -> None:
    """Put a new setting at the end of its table, beside the dotted keys of that, or in a new one."""
    *table, _ = keys
    for index, statement in reversed(list(enumerate(statements[:-1]))):
        section = statement.keys if statement.is_header else statement.table
        is_dotted_neighbour = _shared_length(statement.keys, keys) > len(section)
        if list(section) == table or is_dotted_neighbour:
            statements.insert(index + 1, Statement("", _line(keys[len(section) :], value), section, keys))
            return
    if not table:
        statements.insert(0, Statement("", _line(keys, value), (), keys))
        return

    header = f"[{_dotted(table)}]\n"
    added = Statement("\n" if statements[:-1] else "", header + _line(keys[-1:], value), (), keys)
    statements.insert(_place_for_table(statements, keys), added)


def _place_for_table(statements: list[Statement], keys: Keys) -> int:
    """The index after the tables that are most like this one, such as those of the same assignment."""
    likeness = [_shared_length(one.keys if one.is_header else one.table, keys) for one in statements]
    if not max(likeness):
        return len(statements)
    return max(index for index, length in enumerate(likeness) if length == max(likeness)) + 1


def _shared_length(keys: Keys, others: Keys) -> int:
    pairs = zip(keys, others, strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _line(keys: Keys, value: object) -> str:
    return f"{_dotted(keys)} = {inline_text(_as_item(value))}\n"


def _dotted(keys: Sequence[str]) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys)


def _as_item(value: object) -> object:
    """A time is written with a space, as the manual has it."""
    return tomlkit.value(value.isoformat(sep=" ")) if isinstance(value, datetime) else value


def _as_dicts(value: Any) -> Any:
    """Turn inline tables into dicts, since tomlkit leaves stray commas where it deletes from one."""
    return {key: _as_dicts(item) for key, item in value.items()} if isinstance(value, Mapping) else value


def _put(table: dict[str, Any], keys: Keys, value: object) -> None:
    """Set a value below `table`, or with None delete it and any table that this leaves empty."""
    key, *rest = keys
    if rest:
        inner = table.setdefault(key, {})
        _put(inner, tuple(rest), value)
        value = inner or None
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value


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
