"""Moodle's grading worksheet: a row for each participant in one assignment.

Its titles are in the teacher's language. But the title of one column names another in its brackets, as
"Last modified (grade)" does, and that finds the grade in any language:

>>> from autograder.roster.parsing import parse_roster
>>> titles = ["ID", "Bewertung", "Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)"]
>>> find_columns(parse_roster("worksheet.csv", [titles, ["Teilnehmer/in7301", "", "-", "-"]]))
WorksheetColumns(grade=1, submitted=2)
"""

import re
from collections import defaultdict
from typing import NamedTuple

from autograder.errors import UserError
from autograder.files import digest
from autograder.lms.sent import SentRecord
from autograder.notes import listed
from autograder.roster.roster_file import Field, RosterFile

_BRACKETS_AT_END = re.compile(r"[(（](.+)[)）]$")


class WorksheetColumns(NamedTuple):
    """The indexes of two columns, where the worksheet has them."""

    grade: int | None
    submitted: int | None  # Last modified (submission)


def is_worksheet(roster: RosterFile) -> bool:
    return Field.PARTICIPANT in roster.fields


def find_columns(roster: RosterFile) -> WorksheetColumns:
    """Find the grade and the time of submission, in any language."""
    in_brackets = {}
    for index, title in enumerate(roster.titles):
        match = _BRACKETS_AT_END.search(title)
        if match:
            in_brackets[index] = match[1]

    submitted_in_english = roster.column("Last modified (submission)")
    for index, subject in in_brackets.items():
        grade = roster.column(subject)
        if grade is None:
            continue
        # This is Last modified (grade), and the submission's title starts in the same way.
        opening = roster.titles[index][: -len(subject) - 1]
        alike = [
            other for other in in_brackets if other != index and roster.titles[other].startswith(opening)
        ]
        return WorksheetColumns(grade, alike[0] if alike else submitted_in_english)
    return WorksheetColumns(roster.column("Grade"), submitted_in_english)


def mark_as_used(sent: SentRecord, worksheet: RosterFile) -> bool:
    """Record that an upload was made from this worksheet, and return whether one was made before.

    Moodle skips a row whose grade or feedback has changed since the worksheet was downloaded.
    """
    fingerprint = digest(sorted(row.cells for row in worksheet.rows))
    was_used = fingerprint in sent.worksheets
    sent.worksheets = sorted({*sent.worksheets, fingerprint})
    return was_used


def require_same_numbers(stored: RosterFile, fresh: RosterFile, advice: str) -> None:
    """Raise UserError if two worksheets number a student differently, as those of two assignments do."""
    before = _numbers_by_email(stored)
    after = _numbers_by_email(fresh)
    renumbered = sorted(email for email in before.keys() & after.keys() if before[email] != after[email])
    if renumbered:
        raise UserError(
            f"{fresh.name} seems to be another assignment's worksheet: it has other participant numbers than "
            f"the one that `collect` was given, for {listed(renumbered)}. If it is the right one, {advice}."
        )


def _numbers_by_email(worksheet: RosterFile) -> dict[str, set[str]]:
    numbers_by_email: dict[str, set[str]] = defaultdict(set)
    for row in worksheet.rows:
        numbers = row.keys(Field.PARTICIPANT)
        if not numbers:
            continue
        for email in row.keys(Field.EMAIL):
            numbers_by_email[email] |= numbers
    return numbers_by_email
