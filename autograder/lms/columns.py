"""Which column of a gradebook is the assignment's."""

import re
from collections.abc import Iterable

from autograder.errors import UserError
from autograder.lms.roster import Roster
from autograder.lms.spelling import name_words, squashed
from autograder.lms.system import Column, Upload
from autograder.lms.tables import number


def choose_column(
    roster: Roster, upload: Upload, assignment: str, others: Iterable[str], wanted: str | None
) -> tuple[Column, list[str]]:
    """The column and any warnings. `others` are the course's other assignments."""
    every = [_column(roster, upload, index) for index, field in enumerate(roster.fields) if not field]
    if wanted:
        return _named(roster, every, wanted), []
    if (fixed := upload.grade_columns(roster)) is not None:
        return _one(roster, [column for column in every if column.index in fixed], every, "the grade"), []
    gradable = [column for column in every if column.name != column.title]
    if exact := [c for c in gradable if squashed(c.name) == squashed(assignment)]:
        return _one(roster, exact, gradable, assignment), []
    if plain := [column for column in every if squashed(column.title) == squashed(assignment)]:
        return upload.adopt(roster, _one(roster, plain, every, assignment)), []
    if not gradable:
        new = upload.adopt(roster, Column(upload.new_title.format(assignment), assignment))
        warning = f"The roster has no column for {assignment}, so {new.title!r} is new."
        return new, [f"{warning} {upload.new_advice} at upload."]
    free = [
        column
        for column in gradable
        if not any(_mentions(column.name, other) and not _mentions(assignment, other) for other in others)
    ]
    likely = [column for column in free if _mentions(column.name, assignment)]
    if not likely and len(gradable) == 1 and not filled_rows(roster, gradable[0]):
        likely = free
    column = _one(roster, likely, gradable, assignment)
    return column, [f"Filled the column {column.title!r}. If that is not {assignment}, choose with --column."]


def filled_rows(roster: Roster, column: Column) -> list[int]:
    """The lines that have a grade in the column already."""
    index = column.index
    return [row.line for row in roster.rows if index is not None and number(row.cells[index]) is not None]


def _column(roster: Roster, upload: Upload, index: int) -> Column:
    title = roster.titles[index]
    match = re.fullmatch(upload.title_pattern, title, re.IGNORECASE)
    found = match.groupdict() if match else {}
    stated = upload.stated_maximum(roster, index) or found.get("maximum") or ""
    return Column(title, found.get("name") or found.get("item") or title, index, number(stated))


def _mentions(title: str, assignment: str) -> bool:
    """Whole words only: HW 3: Who Win mentions whowin, and HW 12 does not mention hw1."""
    parts, wanted = name_words(title), squashed(assignment)
    runs = ("".join(parts[start:end]) for end in range(len(parts) + 1) for start in range(end))
    return wanted in runs


def _named(roster: Roster, columns: list[Column], wanted: str) -> Column:
    found = (
        [column for column in columns if column.title == wanted]
        or [
            column
            for column in columns
            if squashed(wanted) in (squashed(column.title), squashed(column.name))
        ]
        or [column for column in columns if _mentions(column.title, wanted)]
    )
    return _one(roster, found, columns, repr(wanted))


def _one(roster: Roster, found: list[Column], columns: list[Column], subject: str) -> Column:
    if len(found) == 1:
        return found[0]
    titles = ", ".join(repr(column.title) for column in found or columns if column.title) or "none"
    count = "several columns that could be" if found else "no column for"
    raise UserError(
        f"{roster.name} has {count} {subject}. Its columns for grades: {titles}. Name one with "
        "--column TITLE, or make the assignment in the LMS and download the gradebook again."
    )
