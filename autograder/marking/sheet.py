"""The answers to mark as a spreadsheet, and its marks read back."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import ascii_uppercase

from autograder.errors import UserError
from autograder.files import digest, write_atomically
from autograder.grading.class_list import ClassList
from autograder.marking.answer_groups import AnswerGroups, alias_of
from autograder.marking.decisions import typed_number
from autograder.model import RubricItem
from autograder.spreadsheets import Table, csv_text, points, readings, spreadsheet_text
from autograder.store.work import GradedCell

_WIDTHS = {"Question": 16, "Students": 18, "Answer": 70, "Out of": 7, "Mark": 7, "Items": 8, "Comment": 40}
_WIDTHS |= {"Leans on": 60, "How to mark": 70, "Key": 12}
_LONGEST_CELL = 30_000  # Excel's limit is 32,767


def write_answer_sheet(
    students: ClassList, questions: list[AnswerGroups], path: Path, hide_names: bool
) -> int:
    """Returns the number of answers."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise UserError(f"--sheet writes .xlsx or .csv, so {path.name} needs one of those endings.")
    if path.exists():
        raise UserError(f"{path} exists already, and may hold marks. Name another file, or delete it.")
    rows = [row for piles in questions for row in _rows(students, piles, hide_names)]
    if rows:
        table = [list(_WIDTHS), *rows]
        write_atomically(
            path, _workbook(table) if path.suffix.lower() == ".xlsx" else f"\ufeff{csv_text(table)}"
        )
    return len(rows)


def _rows(students: ClassList, piles: AnswerGroups, hide_names: bool) -> Iterator[list[str]]:
    question, rubric, unmarked = piles.question, piles.rubric(), set(piles.unmarked)
    items = [
        f"{letter} ({item.points:+g}) {item.text}. {question.scheme.guidance.get(item.id, '')}"
        for letter, item in zip(ascii_uppercase, rubric, strict=False)
    ]
    guide = [*question.prompt[-1:], "\n".join(items), question.scheme.rest, question.scheme.model_answer]
    for group in piles.grouped():
        if group[0] not in unmarked:
            continue
        if current := [one for one in group if students.fetch(one) and students.is_current(one)]:
            pile, alias = piles.pile(current[0]), alias_of(students.assignment, current[0])
            listed = [one for one in pile.students if one in current]
            who = ", ".join(alias_of(students.assignment, one) if hide_names else one for one in listed)
            row = [question.key, who, _text(pile.reading.answer), points(question.points), "", ""]
            row += [pile.given.comment, _text(pile.reading.leaned_on), "\n\n".join(filter(None, guide))]
            yield [*map(_clipped, row), f"{alias}-{pile.version}-{_rubric_key(rubric)}"]


def _rubric_key(rubric: list[RubricItem]) -> str:
    """What the letters stood for. Items that are added later change none of them."""
    return f"{len(rubric)}x{digest([item.id for item in rubric])[:4]}"


def _text(cells: list[GradedCell]) -> str:
    picture, texts = "[A picture, which only the marking pages show.]", []
    for cell in cells:
        texts += [cell.source, *[picture] * len(cell.all_pictures)]
        for output in cell.outputs:
            data = output.get("data", {})
            text = (
                output.get("text")
                or data.get("text/plain")
                or f"{output.get('ename')}: {output.get('evalue')}"
            )
            texts.append(
                picture if any(kind.startswith("image/") for kind in data) else f"Output: {''.join(text)}"
            )
    return "\n\n".join(texts)


def _clipped(text: str) -> str:
    return (
        text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}\n[The marking pages show the rest.]"
    )


def _workbook(table: Table) -> bytes:
    import openpyxl
    from openpyxl.styles import Alignment, Font

    sheet = (book := openpyxl.Workbook()).active
    sheet.freeze_panes = "A2"
    for number, row in enumerate(table, 1):
        for column, (text, width) in enumerate(zip(row, _WIDTHS.values(), strict=True), 1):
            cell = sheet.cell(number, column, spreadsheet_text(text))
            # As text, an answer is no formula, and a typed 2.5 never becomes the second of May.
            cell.data_type, cell.number_format = "s", "General" if len(text) > 255 else "@"
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=number == 1)
            sheet.column_dimensions[cell.column_letter].width = width
        sheet.row_dimensions[number].height = min(400, 15 * (2 + len(row[2]) // 70 + row[2].count("\n")))
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def read_answer_sheet(students: ClassList, questions: Mapping[str, AnswerGroups], path: Path, by: str) -> int:
    """All or nothing. Returns the number of students' answers that it marked."""
    rows, problems, marked = list(_filled_rows(path)), [], 0
    for piles in questions.values():
        piles.grouped()
    with students.book.writing():
        for place, row in rows:
            try:
                marked += len(_save(students, questions, row, by))
            except UserError as error:
                problems.append(f"{place}: {error}")
        if problems:
            advice = "Mend these rows, or delete them to leave those answers as they are."
            raise UserError("\n".join([f"Nothing was imported from {path}. {advice}", *problems]))
    return marked


def _filled_rows(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each with its place, in words. Markers may have shared the rows out over a workbook's tabs."""
    tabs = [(tab, table, _header_in(table)) for tab, table in enumerate(readings(path), 1)]
    found = [(tab, table, header) for tab, table, header in tabs if header is not None]
    if not found:
        advice = "Start from `pokergrade mark --sheet`."
        raise UserError(f"{path} lacks the columns Question, Mark and Key. {advice}")
    for tab, table, header in found:
        titles = _titles(table[header])
        if twice := [title for title in _WIDTHS if titles.count(title) > 1]:
            raise UserError(f"{path} has the column {twice[0]} twice. Keep one.")
        for number, cells in enumerate(table[header + 1 :], header + 2):
            row = defaultdict(str, zip(titles, map(str.strip, cells), strict=False))
            if cells != table[header] and any(row[title] for title in ("Mark", "Items", "Comment")):
                yield f"Tab {tab}, row {number}" if found[1:] else f"Row {number}", row


def _header_in(table: Table) -> int | None:
    """The index of the row with the sheet's titles, if this is such a sheet."""
    headers = (at for at, cells in enumerate(table[:20]) if {"Question", "Mark", "Key"} <= {*_titles(cells)})
    return next(headers, None)


def _titles(cells: list[str]) -> list[str]:
    return [" ".join(title.split()).capitalize() for title in cells]


def _save(
    students: ClassList, questions: Mapping[str, AnswerGroups], row: dict[str, str], by: str
) -> list[str]:
    if not (piles := questions.get(row["Question"])):
        raise UserError(
            f"{row['Question']!r} is no question of {students.assignment} that is marked by hand."
        )
    key = re.fullmatch(r"(\w+)-([\w.]+)-((\d+)x\w+)", row["Key"].lower())
    student = next((one for one in piles.marks if key and alias_of(students.assignment, one) == key[1]), None)
    if not (key and student):
        raise UserError(f"Its Key, {row['Key']!r}, names no answer that counts in {students.assignment}.")
    rubric, letters = piles.rubric()[: int(key[4])], re.sub(r"[\s,;+]", "", row["Items"].upper())
    by_letter = dict(zip(ascii_uppercase, rubric, strict=False))
    if letters and _rubric_key(rubric) != key[3]:
        raise UserError("The rubric has changed since this sheet was written. Give a Mark in place of Items.")
    if set(letters) - set(by_letter):
        raise UserError(
            f"Items takes the letters {', '.join(by_letter) or 'of a rubric'}, not {row['Items']!r}."
        )
    score, comment = typed_number(row["Mark"]), re.sub(r"^'(?=\s*[=+\-@])", "", row["Comment"])
    if score is None and not letters:
        if comment == piles.comments.get(student):  # it was there already
            return []
        raise UserError("It has a comment, but no mark.")
    ids, out_of = [by_letter[letter].id for letter in letters], _out_of(students, row)
    if not (listed := _listed(students, row["Students"])):
        return piles.save(student, key[2], ids, score, comment, by, out_of=out_of)
    marked = []
    for one in listed:
        try:
            marked += piles.save(one, key[2], ids, score, comment, by, alone=True, out_of=out_of)
        except UserError as error:
            if listed == [student]:
                raise
            advice = "To leave them out, take them off the row's Students."
            raise UserError(f"It lists {one}. {error} {advice}") from None
    return marked


def _out_of(students: ClassList, row: dict[str, str]) -> float | None:
    """The maximum that the row's marker saw. It need not be known if the question never had another."""
    if row["Out of"]:
        return typed_number(row["Out of"])
    if any((act.kind, act.subject) == ("points", row["Question"]) for act in students.book.history()):
        raise UserError("The points of this question have been changed, so fill in its Out of.")
    return None


def _listed(students: ClassList, text: str) -> list[str]:
    """Those whom a row's Students names, by id or by alias, and whose work counts."""

    def between_commas(names: str) -> str:  # an id may hold a comma itself
        return "," + ",".join(name.strip() for name in names.split(",")) + ","

    names, listed = between_commas(text.removeprefix("'")), []
    for student in sorted(students.submitters):
        spellings = student, alias_of(students.assignment, student)
        if any(between_commas(one) in names for one in spellings) and not students.ruling(student).excused:
            listed.append(student)
    return listed
