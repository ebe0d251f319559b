"""Taking cells apart that hold the text of one of the staff's cells, and more.

Merging an answer with its test, or typing under a question, makes such a cell. It is cut into the lines above
the staff's text, that text, and the lines below:

    def square(side):          # becomes a cell that keeps the answer's label
        return side * side
    assert square(12) == 144   # becomes a cell that is labelled as the test
"""

from bisect import bisect_left
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from autograder.intake.source_index import SourceCell, SourceIndex, bare_text
from autograder.intake.submitted_cell import SubmittedCell
from autograder.notes import Notes

MIN_MERGED_CHARACTERS = 20  # a shorter text turns up inside other cells by chance


class _MissingText(NamedTuple):
    """The bare text of a cell of the source that no cell of the submission has."""

    text: str
    source_cell: SourceCell


def split_merged_cells(index: SourceIndex, cells: list[SubmittedCell], notes: Notes) -> list[SubmittedCell]:
    """Cut the text of the source's cells out of cells that hold more, and number the cells afresh."""
    missing_texts = _missing_texts(index, cells)
    if not missing_texts:
        return cells
    done: list[SubmittedCell] = []
    pending = cells[::-1]
    while pending:
        cell = pending.pop()
        for text, source_cell in _texts_to_cut_out(index, cell, missing_texts):
            if parts := _cut(cell, text, source_cell):
                if source_cell is not cell.labelled_as:
                    notes.note("cells_merged", "Cells that had been merged were taken apart.")
                missing_texts = [other for other in missing_texts if other.source_cell is not source_cell]
                pending.extend(reversed(parts))  # a part may hold yet another cell
                break
        else:
            done.append(cell)
    for position, cell in enumerate(done):
        cell.position = position
    return done


def _missing_texts(index: SourceIndex, cells: list[SubmittedCell]) -> list[_MissingText]:
    """Return the texts to look for, the longest first."""
    present = {cell.bare_text for cell in cells}
    missing = []
    for source_cell in index.cells:
        is_meant_to_hold_more = source_cell.is_answer or source_cell in index.gaps
        if is_meant_to_hold_more or not source_cell.bare_texts.isdisjoint(present):
            continue
        for text in sorted(source_cell.bare_texts):
            if len(text) >= MIN_MERGED_CHARACTERS:
                missing.append(_MissingText(text, source_cell))
    return sorted(missing, key=lambda entry: -len(entry.text))


def _texts_to_cut_out(
    index: SourceIndex, cell: SubmittedCell, missing_texts: list[_MissingText]
) -> list[_MissingText]:
    """Return the missing texts that a cell holds, unless it is just an unlocked cell that has grown."""
    if cell.bare_text in index.by_bare_text:
        return []
    inside = [entry for entry in missing_texts if entry.text in cell.bare_text]
    if all(source_cell is cell.labelled_as and _may_grow(index, source_cell) for _, source_cell in inside):
        return []
    return inside


def _may_grow(index: SourceIndex, source_cell: SourceCell) -> bool:
    """Whether what a student adds to a cell belongs to it.

    An unlocked cell is the student's to edit, but text under a question is likelier to be its answer.
    """
    is_last = source_cell is index.cells[-1]
    precedes_answer = not is_last and index.cells[source_cell.index + 1].is_answer
    return source_cell.is_editable and (source_cell.is_code or not precedes_answer)


def _cut(cell: SubmittedCell, text: str, source_cell: SourceCell) -> list[SubmittedCell]:
    """Return the parts of `cell` above, at and below the bare `text`, or none if it cannot be cut there."""
    lines = cell.source.split("\n")
    line_starts = [0, *accumulate(len(bare_text(line)) for line in lines)]  # within the cell's bare text
    start = cell.bare_text.find(text)
    end = start + len(text)
    start_line = bisect_left(line_starts, start)
    end_line = bisect_left(line_starts, end)
    if line_starts[start_line] != start or line_starts[end_line] != end:
        return []  # it shares a line with other text
    opening_line = next(line for line in lines[start_line:] if bare_text(line))
    if source_cell.is_code and opening_line.startswith((" ", "\t")):
        return []  # it is the body of something that the student wrote

    answer_label = cell.labelled_as if cell.labelled_as and cell.labelled_as.is_answer else None

    def student_part(part_lines: list[str]) -> SubmittedCell:
        source = "\n".join(part_lines).strip("\n")
        return replace(cell, source=source, labelled_as=answer_label, cut_from=source_cell)

    staff_text = "\n".join(lines[start_line:end_line])
    staff_part = SubmittedCell(
        cell.source_index, source_cell.planned.cell_type, staff_text, labelled_as=source_cell
    )
    parts = [student_part(lines[:start_line]), staff_part, student_part(lines[end_line:])]
    return [part for part in parts if part.bare_text]
