"""Writing the answers that are still to be marked as a spreadsheet. `sheet_import` reads its marks back.

A row is one answer group. The marker fills in its Mark, its Items (letters, which "How to mark" explains) or
both. Its Key says whose answer it is and what the marker saw, so rows can be sorted, shared out or deleted:

>>> key = RowKey.parse("s0123456789-1a2b3c4d.5e6f7a8b-3x9c0d")
>>> key.alias, key.answer_version, key.rubric_version, key.item_count
('s0123456789', '1a2b3c4d.5e6f7a8b', '3x9c0d', 3)
"""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.marking.answer_groups import AnswerGroups, alias_of
from autograder.marking.questions import ManualQuestion
from autograder.marking.versions import rubric_version
from autograder.model import Output, RubricItem
from autograder.spreadsheets import Table, csv_text, format_points, spreadsheet_text
from autograder.store.work import GradedCell

# The sheet's titles in order, each with its column's width.
COLUMNS = {
    "Question": 16,
    "Students": 18,
    "Answer": 70,
    "Out of": 7,
    "Mark": 7,
    "Items": 8,
    "Comment": 40,
    "Leans on": 60,
    "How to mark": 70,
    "Key": 12,
}
_MAX_CELL_LENGTH = 30_000  # Excel's limit is 32,767
_LINE_HEIGHT = 15
_MAX_ROW_HEIGHT = 400
_PICTURE = "[A picture, which only the marking pages show.]"


class RowKey(NamedTuple):
    """What a row's Key holds."""

    alias: str  # of one student of the answer group
    answer_version: str
    rubric_version: str

    @classmethod
    def parse(cls, text: str) -> "RowKey | None":
        match = re.fullmatch(r"(\w+)-([\w.]+)-(\d+x\w+)", text.lower())
        return cls(*match.groups()) if match else None

    def __str__(self) -> str:
        return "-".join(self)

    @property
    def item_count(self) -> int:
        """How many items the rubric had."""
        count, _, _ = self.rubric_version.partition("x")
        return int(count)


def items_by_letter(rubric: list[RubricItem]) -> dict[str, RubricItem]:
    return dict(zip(ascii_uppercase, rubric, strict=False))


def write_answer_sheet(
    class_list: ClassList, questions: list[AnswerGroups], path: Path, hide_names: bool
) -> int:
    """Write a row for each unmarked answer group, and return how many. Without any, it makes no file."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx"):
        raise UserError(f"--sheet writes .xlsx or .csv, so {path.name} needs one of those endings.")
    if path.exists():
        raise UserError(f"{path} exists already, and may hold marks. Name another file, or delete it.")
    rows: list[list[str]] = []
    for groups in questions:
        rows.extend(_rows(class_list, groups, hide_names))
    if rows:
        table = [list(COLUMNS), *rows]
        # The byte order mark tells Excel that a CSV file is UTF-8.
        write_atomically(path, _workbook(table) if suffix == ".xlsx" else f"\ufeff{csv_text(table)}")
    return len(rows)


def _rows(class_list: ClassList, groups: AnswerGroups, hide_names: bool) -> Iterator[list[str]]:
    """The rows of one question. Work that has changed since it was graded is left out."""
    question = groups.question
    rubric = groups.rubric()
    unmarked = set(groups.unmarked)
    guide = _how_to_mark(question, rubric)
    for students in groups.grouped():
        if students[0] not in unmarked:
            continue
        current = [student for student in students if _is_still_graded(class_list, student)]
        if not current:
            continue
        group = groups.group_of(current[0])
        names = [student for student in group.students if student in current]
        if hide_names:
            names = [alias_of(class_list.assignment, student) for student in names]
        key = RowKey(alias_of(class_list.assignment, current[0]), group.version, rubric_version(rubric))
        row = {
            "Question": question.key,
            "Students": ", ".join(names),
            "Answer": _as_text(group.view.answer),
            "Out of": format_points(question.points),
            "Comment": group.assessment.comment,
            "Leans on": _as_text(group.view.context),
            "How to mark": guide,
            "Key": str(key),
        }
        yield [_clipped(row.get(title, "")) for title in COLUMNS]


def _is_still_graded(class_list: ClassList, student: str) -> bool:
    class_list.fetch(student)
    return class_list.is_current(student)


def _how_to_mark(question: ManualQuestion, rubric: list[RubricItem]) -> str:
    """The question, its rubric with the letters, the rest of its mark scheme, and the staff's answer."""
    scheme = question.scheme
    items = [
        f"{letter} ({item.points:+g}) {item.text}. {scheme.guidance.get(item.id, '')}"
        for letter, item in items_by_letter(rubric).items()
    ]
    paragraphs = [*question.prompt[-1:], "\n".join(items), scheme.rest, scheme.model_answer]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph)


def _as_text(cells: list[GradedCell]) -> str:
    texts = []
    for cell in cells:
        texts.append(cell.source)
        texts.extend(_PICTURE for _ in cell.all_pictures)
        texts.extend(_output_as_text(output) for output in cell.outputs)
    return "\n\n".join(texts)


def _output_as_text(output: Output) -> str:
    data = output.get("data", {})
    if any(media_type.startswith("image/") for media_type in data):
        return _PICTURE
    error = f"{output.get('ename')}: {output.get('evalue')}"
    lines = output.get("text") or data.get("text/plain") or error
    return f"Output: {''.join(lines)}"


def _clipped(text: str) -> str:
    if len(text) <= _MAX_CELL_LENGTH:
        return text
    return f"{text[:_MAX_CELL_LENGTH]}\n[The marking pages show the rest.]"


def _workbook(table: Table) -> bytes:
    """The table as an .xlsx file, with each row tall enough for its answer."""
    import openpyxl
    from openpyxl.styles import Alignment, Font

    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.freeze_panes = "A2"
    for row_number, row in enumerate(table, 1):
        texts = dict(zip(COLUMNS, row, strict=True))
        for column_number, (title, text) in enumerate(texts.items(), 1):
            cell = sheet.cell(row_number, column_number, spreadsheet_text(text))
            # As text, an answer is no formula, and a typed 2.5 never becomes the second of May.
            cell.data_type = "s"
            cell.number_format = "General" if len(text) > 255 else "@"
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.font = Font(bold=row_number == 1)
            sheet.column_dimensions[cell.column_letter].width = COLUMNS[title]
        answer = texts["Answer"]
        lines = 2 + len(answer) // COLUMNS["Answer"] + answer.count("\n")
        sheet.row_dimensions[row_number].height = min(_MAX_ROW_HEIGHT, _LINE_HEIGHT * lines)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()
