"""Which column of a gradebook is the assignment's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.lms.roster import Roster
from autograder.lms.spelling import name_words, squashed
from autograder.lms.tables import number

# How each LMS titles a column that takes points.
_TITLES = {
    "canvas": r"(?P<name>.+?) ?\(\d+\)",
    "moodle": r"(?!.*\((?:percentage|letter|feedback|prozent|pourcentage|porcentaje)\)$)"
    r"(?:[^:]+: ?(?=.))(?P<name>.+?)(?: \((?:real|punkte|brut)\))?|(?P<item>(?!.*\btotal\b).+) \(real\)",
    "blackboard": r"(?P<name>.+?) ?(?:\[(?:[^\]\d]*(?P<maximum>[\d.,]+))?[^\]]*\])? ?\| ?\d+",
    "brightspace": r"(?P<name>.+?) Points Grade(?: ?<(?:.*?MaxPoints: ?(?P<maximum>[\d.,]+))?.*>)?",
}


@dataclass(frozen=True)
class Column:
    title: str
    name: str  # the title without what the LMS adds
    index: int | None = None  # None for a column that the roster lacks
    maximum: float | None = None


def choose_column(
    roster: Roster, to: str, assignment: str, others: Iterable[str], wanted: str | None
) -> tuple[Column, list[str]]:
    """The column and any warnings. `others` are the course's other assignments."""
    every = [_column(roster, to, index) for index, field in enumerate(roster.fields) if not field]
    if wanted:
        return _named(roster, every, wanted), []
    if to == "moodle-worksheet":
        grade, _ = roster.worksheet_columns()
        return _one(roster, [column for column in every if column.index == grade], every, "the grade"), []
    gradable = [column for column in every if column.name != column.title]
    if exact := [c for c in gradable if squashed(c.name) == squashed(assignment)]:
        return _one(roster, exact, gradable, assignment), []
    if plain := [column for column in every if squashed(column.title) == squashed(assignment)]:
        return _without_id(roster, to, _one(roster, plain, every, assignment))
    if not gradable:
        titles = {"moodle": f"Assignment: {assignment}", "brightspace": f"{assignment} Points Grade"}
        return _without_id(roster, to, Column(titles.get(to, assignment), assignment))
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


def _column(roster: Roster, to: str, index: int) -> Column:
    title = roster.titles[index]
    match = re.fullmatch(_TITLES.get(to, "(?!)"), title, re.IGNORECASE)
    found = match.groupdict() if match else {}
    stated = found.get("maximum") or ""
    if roster.points_possible:
        stated = roster.points_possible[index]
    elif to == "moodle-worksheet":
        beside = roster.column("Maximum grade")
        beside = index + 1 if beside is None else beside  # it follows Grade in every language
        values = (cell for row in roster.rows for cell in row.cells[beside : beside + 1])
        stated = next(filter(number, values), "")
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


def _without_id(roster: Roster, to: str, column: Column) -> tuple[Column, list[str]]:
    """A column that the LMS did not title itself."""
    if to == "blackboard":
        raise UserError(
            f"{roster.name} has no column for {column.name} with Blackboard's column id, as in "
            "'Title [Total Pts: 20 Score] |574283'. Without it an upload makes a text column worth nothing. "
            "Make the column in the Grade Center, download it again and pass it as --roster."
        )
    if to == "brightspace" and column.index is not None:
        return Column(f"{column.title} Points Grade", column.name, column.index), []
    if column.index is not None:
        return column, []
    then = (
        "Map it to the assignment" if to == "moodle" else "The LMS will offer to make a new assignment of it"
    )
    return column, [
        f"The roster has no column for {column.name}, so {column.title!r} is new. {then} at upload."
    ]
