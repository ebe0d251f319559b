"""What a student wrote for each question, as it was graded."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from autograder.files import digest
from autograder.model import Output, Role
from autograder.store.records import CellKey, Digests

_ROLES = {"task": Role.TASK, "solution": Role.ANSWER, "grade": Role.TEST}


@dataclass(frozen=True)
class GradedCell:
    cell_type: str
    source: str
    outputs: list[Output]
    marks: dict[str, Any]  # nbgrader's metadata, as released
    by_student: bool
    attachments: dict[str, Any] = field(default_factory=dict)  # with those that it names and were handed in
    # For staff alone: code may have put what it saw of a hidden test into a picture that it saved.
    other_pictures: dict[str, Any] = field(default_factory=dict)

    @property
    def all_pictures(self) -> dict[str, Any]:
        return self.other_pictures | self.attachments

    @property
    def role(self) -> Role:
        """OWN also for an unlocked cell that the student edited."""
        roles = (role for flag, role in _ROLES.items() if self.marks.get(flag))
        return next(roles, Role.OWN if self.by_student else Role.GIVEN)


@dataclass(frozen=True)
class Work:
    """Each notebook's cells. Of the staff's, only code that showed something keeps its text."""

    notebooks: dict[str, list[GradedCell]]
    digests: Digests

    @cached_property
    def _questions(self) -> dict[str, dict[str, list[GradedCell]]]:
        return {name: _by_question(cells) for name, cells in self.notebooks.items()}

    def cells_for(self, cell: CellKey) -> list[GradedCell]:
        """An answer, with the student's own cells near it. No cell of staff's."""
        return self._questions.get(cell[0], {}).get(cell[1], [])


def work_in(notebooks: Mapping[str, list[GradedCell]]) -> Work:
    kept = {name: list(map(_slimmed, cells)) for name, cells in notebooks.items()}
    return Work(kept, {name: _digests(cells) for name, cells in notebooks.items()})


def _slimmed(cell: GradedCell) -> GradedCell:
    if cell.role in (Role.ANSWER, Role.OWN) or (cell.role is Role.GIVEN and cell.outputs):
        return cell
    return replace(cell, source="", outputs=[], attachments={}, other_pictures={})


def _by_question(cells: list[GradedCell]) -> dict[str, list[GradedCell]]:
    found: dict[str, list[GradedCell]] = {}
    current: list[GradedCell] = []
    waiting: list[GradedCell] = []
    question_is_open = False
    for cell in cells:
        if cell.role in (Role.ANSWER, Role.TASK):
            current = [*waiting, cell] if cell.role is Role.ANSWER else waiting
            found[cell.marks["grade_id"]], waiting, question_is_open = current, [], True
        elif cell.role is Role.OWN and cell.source.strip():
            (current if question_is_open else waiting).append(cell)
        elif cell.role is Role.GIVEN:
            question_is_open = False
    current += waiting
    return found


def whole_answer(cells: list[GradedCell], at: int) -> list[GradedCell]:
    """An answer with the cells that the student added below it. A task's runs to the next score box."""
    if cells[at].role is Role.TASK:
        below = takewhile(_has_no_score, cells[at + 1 :])
    else:
        below = takewhile(lambda cell: cell.role in (Role.OWN, Role.TEST), cells[at + 1 :])
    return [
        cell for cell in (cells[at], *below) if cell.role in (Role.ANSWER, Role.OWN) and cell.source.strip()
    ]


def _has_no_score(cell: GradedCell) -> bool:
    return not (cell.marks.get("grade") or cell.marks.get("task"))


def _digests(cells: list[GradedCell]) -> dict[str, str]:
    """For each cell that can be marked by hand, what the mark is about. Stored marks depend on this form."""
    everything = [" ".join(cell.source.split()) for cell in cells if cell.role is Role.ANSWER]
    digests, coded = {}, digest(everything)
    for index, cell in enumerate(cells):
        grade_id = cell.marks.get("grade_id", "")
        if cell.role is Role.ANSWER and cell.cell_type == "code":
            coded = digests[grade_id] = digest([line.rstrip() for line in cell.source.strip().splitlines()])
        elif cell.role in (Role.ANSWER, Role.TEST):
            digests[grade_id] = coded if cell.role is Role.TEST else digest(" ".join(cell.source.split()))
        elif cell.role is Role.TASK:  # its work is what stands below it, up to the next score box
            below = takewhile(_has_no_score, cells[index + 1 :])
            work = [" ".join(other.source.split()) for other in below if not other.marks.get("locked")]
            digests[grade_id] = digest(list(filter(None, work)) or everything)
        if cell.role is Role.TASK or (cell.role is Role.ANSWER and cell.marks.get("grade")):
            whole = [(" ".join(one.source.split()), one.attachments) for one in whole_answer(cells, index)]
            digests[grade_id] += f"+{digest(whole)}"
    return digests
