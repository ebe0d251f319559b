"""Finding the assignment's column on a roster.

A grade in another assignment's column would overwrite it, so where the choice is not clear, staff must name
the column. A title need not be the assignment's name, but must mention it in whole words:

>>> _mentions("HW 3: Who Win", "whowin"), _mentions("HW 12", "hw1")
(True, False)
"""

import itertools
import re
from collections.abc import Iterable

from autograder.errors import UserError
from autograder.lms.grade_sheets import Column, GradeSheet
from autograder.roster.roster_file import RosterFile, Row
from autograder.roster.spelling import name_words, squashed
from autograder.spreadsheets import parse_number


def choose_column(
    roster: RosterFile,
    sheet: GradeSheet,
    assignment: str,
    other_assignments: Iterable[str],
    wanted_title: str | None,
) -> tuple[Column, list[str]]:
    """Choose the column to fill, and return it with any warnings. Raises UserError if that is not clear."""
    columns = _columns(roster, sheet)
    if wanted_title:
        return _only(roster, _titled(columns, wanted_title), columns, repr(wanted_title)), []

    fixed_indexes = sheet.fixed_columns(roster)
    if fixed_indexes is not None:
        fixed = [column for column in columns if column.index in fixed_indexes]
        return _only(roster, fixed, columns, "the grade"), []

    lms_columns = [column for column in columns if column.is_titled_by_lms]
    named = [column for column in lms_columns if squashed(column.name) == squashed(assignment)]
    if named:
        return _only(roster, named, lms_columns, assignment), []

    titled_by_hand = [column for column in columns if squashed(column.title) == squashed(assignment)]
    if titled_by_hand:
        return sheet.adopt(roster, _only(roster, titled_by_hand, columns, assignment)), []

    if not lms_columns:
        new = sheet.adopt(roster, Column(sheet.new_title.format(assignment), assignment))
        warning = f"The roster has no column for {assignment}, so {new.title!r} is new."
        return new, [f"{warning} {sheet.new_column_advice} at upload."]

    likely = _likely(roster, lms_columns, assignment, other_assignments)
    guess = _only(roster, likely, lms_columns, assignment)
    return guess, [f"Filled the column {guess.title!r}. If that is not {assignment}, choose with --column."]


def excused_rows(roster: RosterFile, sheets: Iterable[GradeSheet], assignment: str) -> list[Row] | None:
    """List the rows that are excused from the assignment. Return None unless one column is surely its own."""
    for sheet in sheets:
        if not sheet.fits(roster):
            continue
        columns = _columns(roster, sheet)
        found = [column for column in columns if squashed(column.name) == squashed(assignment)]
        if not found:
            lms_columns = [column for column in columns if column.is_titled_by_lms]
            found = [column for column in lms_columns if _mentions(column.name, assignment)]
        if len(found) == 1:
            return [row for row in roster.rows if found[0].excuses(row)]
    return None


def _columns(roster: RosterFile, sheet: GradeSheet) -> list[Column]:
    """Read the title of each column that may hold grades, as the sheet's system writes titles."""
    columns = []
    for index in roster.columns_without_field:
        title = roster.titles[index]
        match = re.fullmatch(sheet.title_pattern, title, re.IGNORECASE)
        parts = match.groupdict() if match else {}
        name = parts.get("name") or parts.get("item") or title
        maximum = sheet.stated_maximum(roster, index) or parts.get("maximum") or ""
        columns.append(Column(title, name, index, parse_number(maximum)))
    return columns


def _titled(columns: list[Column], wanted: str) -> list[Column]:
    """Find the columns that staff may mean by a title: the exact ones, or else ever looser ones."""
    exact = [column for column in columns if column.title == wanted]
    if exact:
        return exact
    key = squashed(wanted)
    alike = [column for column in columns if key in (squashed(column.title), squashed(column.name))]
    return alike or [column for column in columns if _mentions(column.title, wanted)]


def _likely(
    roster: RosterFile, columns: list[Column], assignment: str, other_assignments: Iterable[str]
) -> list[Column]:
    """Find the columns that mention this assignment and no other, or else an only column without grades."""
    # A column for whowin-2 cannot help mentioning whowin.
    rivals = [other for other in other_assignments if not _mentions(assignment, other)]
    free = [column for column in columns if not any(_mentions(column.name, rival) for rival in rivals)]
    mentioning = [column for column in free if _mentions(column.name, assignment)]
    if mentioning or len(columns) != 1:
        return mentioning
    has_grades = any(parse_number(columns[0].cell(row)) is not None for row in roster.rows)
    return [] if has_grades else free


def _mentions(title: str, name: str) -> bool:
    """Whether a run of the title's words spells the name."""
    words = name_words(title)
    wanted = squashed(name)
    spans = itertools.combinations(range(len(words) + 1), 2)
    return any("".join(words[start:end]) == wanted for start, end in spans)


def _only(roster: RosterFile, found: list[Column], choices: list[Column], subject: str) -> Column:
    """Return the one column that was found. If there are several or none, list what staff can choose."""
    if len(found) == 1:
        return found[0]
    titles = ", ".join(repr(column.title) for column in found or choices if column.title) or "none"
    count = "several columns that could be" if found else "no column for"
    raise UserError(
        f"{roster.name} has {count} {subject}. Its columns for grades: {titles}. Name one with "
        "--column TITLE, or make the assignment in the LMS and download the gradebook again."
    )
