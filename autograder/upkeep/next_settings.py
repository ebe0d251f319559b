"""Rewriting course.toml for the next term, with its comments and layout left as they are.

>>> import tomllib
>>> text = "[assignments.hw]\\ndue = 2027-02-01  # a Monday\\n# Ada was ill.\\nextensions.ada = 2027-02-03\\n"
>>> settings = Settings.model_validate(tomllib.loads(text))
>>> print(next_settings_text(text, settings, days=182, lessons={}), end="")
[assignments.hw]
due = 2027-08-02  # a Monday

A comment on a dropped setting must go with it, since it may name a student.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum
from typing import Any
from zoneinfo import ZoneInfo

import tomlkit
from tomlkit.items import Item

from autograder.course.settings import AssignmentSettings, Settings, in_zone
from autograder.model import Credit
from autograder.upkeep.changing_settings import changed_text
from autograder.upkeep.toml_statements import Keys, Statement, inline_text, statements_in


class Fate(Enum):
    """What becomes of a setting in the next term."""

    KEPT = "kept"
    MOVED = "moved"  # It is a date of an assignment's.
    DROPPED = "dropped"  # It is about a student, or about this term's course in the LMS.


# A star stands for any name. A test fails for a setting that is missing here.
_SETTINGS_BY_FATE = {
    Fate.KEPT: """
        format separate_tests carry_forward hand_out shared_data preload review_if_uses timezone limits
        term.slip_days term.drop_lowest term.never_drop term.missing site
        assignments.*.lesson assignments.*.separate_tests assignments.*.carry_forward
        assignments.*.staff_files assignments.*.shared_data assignments.*.review_if_uses
        assignments.*.grace_minutes assignments.*.late_percent_per_day assignments.*.late_percent_max
        assignments.*.max_slip_days assignments.*.weight assignments.*.counts
        assignments.*.before_due assignments.*.results_per_day assignments.*.regrade_days
        assignments.*.questions.*.review_if_uses assignments.*.questions.*.solution_is_public
        assignments.*.questions.*.credit
    """,
    Fate.MOVED: "assignments.*.opens assignments.*.due assignments.*.closes",
    # All of [canvas] goes, since its `url` is not valid without a `course_id`.
    Fate.DROPPED: "assignments.*.extensions assignments.*.canvas_id canvas lti",
}
_COMMENTED_OUT_EXTENSIONS = re.compile(r"""\bextensions["']?\s*(=|\]|\.["'\w])""")
_SHORTEST_TELLING_ID = 3  # A shorter one, such as 2, stands in comments by chance.


def fate_of(keys: Keys) -> Fate | None:
    """Look up a setting, or anything inside one. A table of several settings has no fate of its own."""
    for fate, settings in _SETTINGS_BY_FATE.items():
        for setting in settings.split():
            pattern = setting.split(".")
            pairs = zip(pattern, keys, strict=False)
            if len(keys) >= len(pattern) and all(wanted in ("*", key) for wanted, key in pairs):
                return fate
    return None


def moved_dates(table: AssignmentSettings) -> dict[str, datetime | None]:
    """The values of an assignment's settings that move, by name."""
    return {name: value for name, value in table if fate_of(("assignments", "*", name)) is Fate.MOVED}


def days_later(moment: datetime, days: int, zone: ZoneInfo) -> datetime:
    """The time that the clocks of `zone` show alike so many days later, even if they change in between."""
    return in_zone(moment, zone) + timedelta(days=days)


def next_settings_text(text: str, settings: Settings, days: int, lessons: Mapping[str, str]) -> str:
    """Rewrite the `text` that `settings` were read from. `lessons` are new paths, by assignment."""
    editor = _Editor(settings, days, lessons)
    students = {student for table in settings.assignments.values() for student in table.extensions}
    pieces = []
    is_in_dropped_table = False
    for statement in statements_in(text):
        pieces.append(_without_students(_comments_kept(statement, is_in_dropped_table), students))
        if not _is_dropped(statement):
            pieces.append(editor.edited(statement))
        if statement.is_header:
            is_in_dropped_table = _is_dropped(statement)
    return changed_text("".join(pieces), dict.fromkeys(_credits_for_one_class(settings)))


def _credits_for_one_class(settings: Settings) -> Iterator[Keys]:
    """A bonus is part of the course. Any other `credit` made up for what went wrong in this term."""
    for assignment, table in settings.assignments.items():
        for question, credit in table.credits.items():
            if credit is not Credit.BONUS:
                yield "assignments", assignment, "questions", question, "credit"


# Comments


def _is_dropped(statement: Statement) -> bool:
    return fate_of(statement.keys) is Fate.DROPPED


def _comments_kept(statement: Statement, is_in_dropped_table: bool) -> str:
    """The lines above a statement, without those that belong to something that is dropped."""
    lines = statement.comments.splitlines(keepends=True)
    after_last_blank = max((number for number, line in enumerate(lines, 1) if not line.strip()), default=0)
    set_off = "".join(lines[:after_last_blank])
    right_above = "".join(lines[after_last_blank:])

    if is_in_dropped_table:
        if _is_dropped(statement) or not statement.text:
            return ""
        # This header ends the table. A comment is its own only if a blank line parts that from the table.
        return f"\n{right_above}" if set_off else ""
    if not _is_dropped(statement):
        return statement.comments
    # The next header brings its own blank line.
    return set_off.removesuffix("\n") if statement.is_header else set_off


def _without_students(comments: str, students: set[str]) -> str:
    """Take out each run of comments that holds an old extension, or names a student who has one."""
    ids = [re.escape(student) for student in students if len(student) >= _SHORTEST_TELLING_ID]

    def unless_private(run: re.Match[str]) -> str:
        names_student = any(re.search(rf"(?i)(?<!\w){id_}(?!\w)", run[0]) for id_ in ids)
        return "" if names_student or _COMMENTED_OUT_EXTENSIONS.search(run[0]) else run[0]

    return re.sub(r"(?m)(?:^\n)?(?:^[ \t]*#.*\n?)+", unless_private, comments)


# Values


@dataclass(frozen=True)
class _Editor:
    """Gives the settings that are not dropped their values for the next term."""

    settings: Settings
    days: int
    lessons: Mapping[str, str]

    def edited(self, statement: Statement) -> str:
        """The statement's new text."""
        if statement.is_header or not statement.text:
            return statement.text
        document, table, last = statement.parsed()
        old = table[last]
        new = self._value(statement.keys, old)
        if new is old:
            return statement.text
        table[last] = new
        if isinstance(old, Mapping) and _has_dropped_setting(statement.keys, old):
            new.trivia.comment_ws = new.trivia.comment = ""  # It may be about what was dropped.
        return tomlkit.dumps(document)

    def _value(self, keys: Keys, old: Any) -> Any:
        """The new value, which is `old` itself unless something changes."""
        fate = fate_of(keys)
        if fate is None:
            return self._inline_table(keys, old)
        match keys:
            case ("assignments", assignment, setting) if fate is Fate.MOVED:
                moment = getattr(self.settings.of(assignment), setting)
                return _moved(old, moment, self.days, self.settings.zone)
            case ("assignments", assignment, "lesson") if assignment in self.lessons:
                return tomlkit.string(self.lessons[assignment])
        return old

    def _inline_table(self, keys: Keys, old: Any) -> Any:
        """Build the table anew, since tomlkit leaves stray commas where it deletes from one."""
        values = {}
        is_changed = False
        for key, value in old.items():
            if fate_of((*keys, key)) is Fate.DROPPED:
                is_changed = True
            else:
                values[key] = self._value((*keys, key), value)
                is_changed |= values[key] is not value
        return tomlkit.value(inline_text(values)) if is_changed else old


def _has_dropped_setting(keys: Keys, value: Any) -> bool:
    if fate := fate_of(keys):
        return fate is Fate.DROPPED
    return any(_has_dropped_setting((*keys, key), item) for key, item in value.items())


def _moved(old: Item, moment: datetime, days: int, zone: ZoneInfo) -> Item:
    """Write a date so many days later, in the form that it had. `moment` is what `old` was read as."""
    later = days_later(moment, days, zone)
    if moment.tzinfo is None:
        later = later.replace(tzinfo=None)
    elif moment.utcoffset() != in_zone(moment, zone).utcoffset():  # It was given in another zone, such as Z.
        later = later.astimezone(moment.tzinfo)

    spelling = old.as_string()
    old_day = moment.date().isoformat()
    has_same_time = (later.time(), later.utcoffset()) == (moment.time(), moment.utcoffset())
    if has_same_time and old_day in spelling:
        return tomlkit.value(spelling.replace(old_day, later.date().isoformat()))
    written = later.isoformat(sep="T" if "T" in spelling else " ").replace("+00:00", "Z")
    return tomlkit.string(written) if isinstance(old, str) else tomlkit.value(written)
