"""The fields of the forms that edit course.toml: how each setting is shown, read back and saved.

A form sends each field with the text that it first had. Only a field whose text differs is written, so a
setting that nobody touched keeps its spelling and its seconds, and another person's change to it stays.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any
from zoneinfo import ZoneInfo

from flask import g, request

from autograder import UserError
from autograder.api.marking import typed_number
from autograder.errors import Conflict
from autograder.web.context import ask_first, current_site

Keys = tuple[str, ...]  # the path of a setting


class Kind(StrEnum):
    """What a field takes."""

    TEXT = "text"
    NUMBER = "number"
    TIME = "time"
    CHOICE = "choice"


@dataclass(frozen=True)
class Field:
    """One setting, with the value that it has now."""

    keys: Keys
    label: str
    kind: Kind
    value: Any  # A time is on the course's clock.
    help: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)  # their words, by value

    @property
    def name(self) -> str:
        return ".".join(self.keys)

    @property
    def text(self) -> str:
        """The value as the form shows it."""
        if self.value is None:
            return ""
        if self.kind is Kind.TIME:
            return f"{self.value:%Y-%m-%dT%H:%M}"
        return f"{self.value:.15g}" if self.kind is Kind.NUMBER else str(self.value)

    def read(self, text: str) -> object:
        """The value that was typed. An empty field gives None, which takes the setting out."""
        if not text:
            return None
        try:
            if self.kind is Kind.TIME:
                return typed_time(text)
            if self.kind is Kind.NUMBER:
                number = typed_number(text) or 0.0
                return int(number) if number.is_integer() else number
        except UserError as error:
            raise UserError(f"{self.label}: {error}") from None
        return text


def typed_time(text: str) -> datetime:
    """Read a browser's field for a date and time. It names no zone, and so is on the course's clock."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError("Give a date and a time.") from None
    if not 2000 <= moment.year < 2200:  # A year typed as 27 is sent as 0027.
        raise UserError(f"The year {moment.year} cannot be meant. Give all four digits.")
    return moment


def on_clock(moment: datetime | None, zone: ZoneInfo) -> datetime | None:
    """A time of course.toml as the course's clock shows it."""
    return moment.astimezone(zone) if moment and moment.tzinfo else moment


def changed_values(fields: Iterable[Field]) -> dict[Keys, object]:
    """Read the request's form. Raises Conflict for a field that someone else has changed as well."""
    changes = {}
    for one in fields:
        text = request.form.get(one.name, one.text).strip()
        first_text = request.form.get(f"was:{one.name}", one.text)
        if text in (first_text, one.text):
            continue
        if first_text != one.text:
            raise Conflict(f"“{one.label}” has been changed meanwhile.")
        changes[one.keys] = one.read(text)
    return changes


def save_settings(changes: Mapping[Keys, object]) -> None:
    """Write the changes to course.toml, in the instructor's name."""
    course = current_site().course
    if changes and not course.has_settings_file:
        ask_first(
            "settings_file",
            "This nbgrader course has no course.toml yet. With one, tests run apart from students' code and "
            "releases are checked more strictly, and work that is graded must be graded again.",
            "Make course.toml",
        )
    course.configure(changes, g.marker)
