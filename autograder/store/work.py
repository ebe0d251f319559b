"""What a student wrote for each question, as it was graded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.files import digest
from autograder.model import Cell, Output, PlanNotebook, Role
from autograder.store.records import Digests


@dataclass(frozen=True)
class GradedCell:
    role: Role  # OWN also for an unlocked cell that the student edited
    grade_id: str
    is_code: bool
    source: str
    outputs: list[Output]
    scored: bool  # it has a score box
    locked: bool


@dataclass(frozen=True)
class Work:
    """Each answer, by notebook and grade_id, with the student's own cells near it. Never a cell of staff's."""

    cells: dict[str, dict[str, list[GradedCell]]]
    digests: Digests


def graded_cells(
    planned: PlanNotebook, cells: Sequence[Cell], outputs: list[list[Output]]
) -> list[GradedCell]:
    graded = []
    for cell, shown in zip(cells, outputs, strict=True):
        marks = {} if cell.plan_index is None else planned.cells[cell.plan_index].metadata.get("nbgrader", {})
        graded.append(graded_cell(marks, planned.is_by_student(cell), cell.cell_type, cell.source, shown))
    return graded


def graded_cell(
    marks: dict, by_student: bool, cell_type: str, source: str, outputs: list[Output]
) -> GradedCell:
    """`marks` is nbgrader's metadata of the cell, as released."""
    flags = (("task", Role.TASK), ("solution", Role.ANSWER), ("grade", Role.TEST))
    role = next((role for flag, role in flags if marks.get(flag)), Role.OWN if by_student else Role.GIVEN)
    scored, locked = bool(marks.get("grade") or marks.get("task")), bool(marks.get("locked"))
    return GradedCell(role, marks.get("grade_id", ""), cell_type == "code", source, outputs, scored, locked)


def work_in(notebooks: Mapping[str, list[GradedCell]]) -> Work:
    cells = {name: _by_question(cells) for name, cells in notebooks.items()}
    return Work(cells, {name: _digests(cells) for name, cells in notebooks.items()})


def _by_question(cells: list[GradedCell]) -> dict[str, list[GradedCell]]:
    found: dict[str, list[GradedCell]] = {}
    current: list[GradedCell] = []
    waiting: list[GradedCell] = []
    question_is_open = False
    for cell in cells:
        if cell.role in (Role.ANSWER, Role.TASK):
            current = found[cell.grade_id] = [*waiting, *([cell] if cell.role is Role.ANSWER else [])]
            waiting, question_is_open = [], True
        elif cell.role is Role.OWN and cell.source.strip():
            (current if question_is_open else waiting).append(cell)
        elif cell.role is Role.GIVEN:
            question_is_open = False
    current += waiting
    return found


def _digests(cells: list[GradedCell]) -> dict[str, str]:
    """For each cell that can be marked by hand, what the mark is about. Stored marks depend on this form."""
    texts = [" ".join(cell.source.split()) for cell in cells]
    everything = [text for cell, text in zip(cells, texts, strict=True) if cell.role is Role.ANSWER]
    digests, coded = {}, digest(everything)
    for index, cell in enumerate(cells):
        if cell.role is Role.ANSWER and cell.is_code:
            coded = digests[cell.grade_id] = digest(
                [line.rstrip() for line in cell.source.strip().splitlines()]
            )
        elif cell.role is Role.ANSWER:
            digests[cell.grade_id] = digest(texts[index])
        elif cell.role is Role.TEST:
            digests[cell.grade_id] = coded
        elif cell.role is Role.TASK:  # its work is what stands below it, up to the next score box
            end = next((at for at in range(index + 1, len(cells)) if cells[at].scored), len(cells))
            below = [texts[at] for at in range(index + 1, end) if texts[at] and not cells[at].locked]
            digests[cell.grade_id] = digest(below or everything)
    return digests
