"""Reading back the marks of a spreadsheet that `sheet` wrote.

Each row is saved as the marking pages would save it, so one that has gone stale meanwhile is refused. Markers
may have sorted the rows, moved the columns, or shared the rows out over a workbook's tabs.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.marking.answer_groups import AnswerGroups, alias_of
from autograder.marking.sheet import COLUMNS, RowKey, items_by_letter
from autograder.marking.validation import typed_number
from autograder.marking.versions import require_version, rubric_version
from autograder.spreadsheets import Table, candidate_tables

_MAX_HEADER_ROW = 20
# The apostrophe that keeps a spreadsheet from reading a text as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@])")

_Row = Mapping[str, str]  # by title, with "" for a column that is missing


def read_answer_sheet(
    class_list: ClassList, questions: Mapping[str, AnswerGroups], path: Path, by: str
) -> int:
    """Save the sheet's marks, and return how many students' answers got one.

    It is all or nothing: UserError lists every row that cannot be saved.
    """
    rows = list(_filled_rows(path))
    for groups in questions.values():
        groups.grouped()  # reads all answers now, to keep the transaction short
    count = 0
    problems = []
    with class_list.book.writing():
        for place, row in rows:
            try:
                count += len(_save_row(class_list, questions, row, by))
            except UserError as error:
                problems.append(f"{place}: {error}")
        if problems:
            advice = "Mend these rows, or delete them to leave those answers as they are."
            raise UserError("\n".join([f"Nothing was imported from {path}. {advice}", *problems]))
    return count


def _filled_rows(path: Path) -> Iterator[tuple[str, _Row]]:
    """Each row that has a mark, items or a comment, after its place in words."""
    tabs = []
    for tab_number, table in enumerate(candidate_tables(path), 1):
        header_index = _find_header(table)
        if header_index is not None:
            tabs.append((tab_number, table, header_index))
    if not tabs:
        advice = "Start from `pokergrade mark --sheet`."
        raise UserError(f"{path} lacks the columns Question, Mark and Key. {advice}")

    for tab_number, table, header_index in tabs:
        header = table[header_index]
        titles = _titles(header)
        for title in COLUMNS:
            if titles.count(title) > 1:
                raise UserError(f"{path} has the column {title} twice. Keep one.")
        for row_number, cells in enumerate(table[header_index + 1 :], header_index + 2):
            row = defaultdict(str, zip(titles, map(str.strip, cells), strict=False))
            if cells != header and (row["Mark"] or row["Items"] or row["Comment"]):
                place = f"Tab {tab_number}, row {row_number}" if len(tabs) > 1 else f"Row {row_number}"
                yield place, row


def _find_header(table: Table) -> int | None:
    """The index of the row with the sheet's titles, if this is such a sheet."""
    for index, cells in enumerate(table[:_MAX_HEADER_ROW]):
        if {"Question", "Mark", "Key"}.issubset(_titles(cells)):
            return index
    return None


def _titles(cells: list[str]) -> list[str]:
    return [" ".join(title.split()).capitalize() for title in cells]


def _save_row(class_list: ClassList, questions: Mapping[str, AnswerGroups], row: _Row, by: str) -> list[str]:
    """Save one row, and return who was marked."""
    assignment = class_list.assignment
    groups = questions.get(row["Question"])
    if not groups:
        raise UserError(f"{row['Question']!r} is no question of {assignment} that is marked by hand.")
    key = RowKey.parse(row["Key"])
    by_alias = {alias_of(assignment, student): student for student in groups.marks}
    if not key or key.alias not in by_alias:
        raise UserError(f"Its Key, {row['Key']!r}, names no answer that counts in {assignment}.")
    student = by_alias[key.alias]

    item_ids = _item_ids(groups, key, row["Items"])
    score = typed_number(row["Mark"])
    comment = _FORMULA_GUARD.sub("", row["Comment"])
    if score is None and not item_ids:
        if comment == groups.comments.get(student):  # it was there already
            return []
        raise UserError("It has a comment, but no mark.")
    out_of = _out_of(class_list, row)

    listed = _listed_students(class_list, row["Students"])
    if not listed:
        return groups.save(student, key.answer_version, item_ids, score, comment, by, out_of=out_of)
    marked = []
    for member in listed:
        try:
            marked += groups.save(
                member, key.answer_version, item_ids, score, comment, by, alone=True, out_of=out_of
            )
        except UserError as error:
            if listed == [student]:
                raise
            advice = "To leave them out, take them off the row's Students."
            raise UserError(f"It lists {member}. {error} {advice}") from None
    return marked


def _item_ids(groups: AnswerGroups, key: RowKey, typed: str) -> list[str]:
    """The ids of the rubric items whose letters were typed."""
    letters = re.sub(r"[\s,;+]", "", typed.upper())
    if not letters:
        return []
    rubric = groups.rubric()[: key.item_count]
    stale = "The rubric has changed since this sheet was written. Give a Mark in place of Items."
    require_version(key.rubric_version, rubric_version(rubric), stale)
    by_letter = items_by_letter(rubric)
    if any(letter not in by_letter for letter in letters):
        raise UserError(f"Items takes the letters {', '.join(by_letter) or 'of a rubric'}, not {typed!r}.")
    return [by_letter[letter].id for letter in letters]


def _out_of(class_list: ClassList, row: _Row) -> float | None:
    """The maximum that the row's marker saw. It need not be known if the question never had another."""
    if row["Out of"]:
        return typed_number(row["Out of"])
    for entry in class_list.book.history():
        if entry.kind == "points" and entry.subject == row["Question"]:
            raise UserError("The points of this question have been changed, so fill in its Out of.")
    return None


def _listed_students(class_list: ClassList, text: str) -> list[str]:
    """Those whom a row's Students names, by id or by alias, and whose work counts."""

    def between_commas(names: str) -> str:
        return "," + ",".join(name.strip() for name in names.split(",")) + ","

    # An id may hold a comma itself, so the text is searched, not split.
    names = between_commas(text.removeprefix("'"))
    listed = []
    for student in sorted(class_list.submitters):
        spellings = student, alias_of(class_list.assignment, student)
        is_named = any(between_commas(spelling) in names for spelling in spellings)
        if is_named and not class_list.override(student).excused:
            listed.append(student)
    return listed
