"""What a student wrote for each question, as it was graded.

The gradebook keeps these cells with their outputs, so pages can be made and answers marked without opening a
submission. Each cell that can be marked also has a digest of what the mark is about. `hand_marks` compares
those after a regrade, to tell which marks still apply. Spacing in prose is no change:

>>> def digest_of(text):
...     cell = GradedCell("markdown", text, [], {"grade_id": "why", "solution": True, "grade": True}, True)
...     return work_in({"hw": [cell]}).digests["hw"]["why"]
>>> digest_of("It evens out.") == digest_of("It  evens out. ") != digest_of("It does not.")
True
"""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from typing import Any

from autograder.files import digest
from autograder.formats import to_json
from autograder.model import Output, Role
from autograder.store.records import CellKey, Digests

_ROLE_BY_FLAG = {"task": Role.TASK, "solution": Role.ANSWER, "grade": Role.TEST}  # the first one counts


@dataclass(frozen=True)
class GradedCell:
    """A cell as it was graded, with its outputs. Its field names are stored."""

    cell_type: str
    source: str
    outputs: list[Output]
    marks: dict[str, Any]  # read it as `nbgrader_metadata`
    by_student: bool
    attachments: dict[str, Any] = field(default_factory=dict)  # with those that it names and were handed in
    # For staff alone: code may have put what it saw of a hidden test into a picture that it saved.
    other_pictures: dict[str, Any] = field(default_factory=dict)

    @property
    def nbgrader_metadata(self) -> dict[str, Any]:
        """As it was released, whatever the student's copy says."""
        return self.marks

    @property
    def grade_id(self) -> str:
        """It is empty for a cell that nbgrader does not know."""
        return self.nbgrader_metadata.get("grade_id", "")

    def with_grade_id(self, grade_id: str) -> "GradedCell":
        return replace(self, marks=self.marks | {"grade_id": grade_id})

    @property
    def all_pictures(self) -> dict[str, Any]:
        """The pictures that staff may see."""
        return self.other_pictures | self.attachments

    @property
    def role(self) -> Role:
        """What the cell is for. An unlocked cell that the student edited counts as their own."""
        for flag, role in _ROLE_BY_FLAG.items():
            if self.nbgrader_metadata.get(flag):
                return role
        return Role.OWN if self.by_student else Role.GIVEN


@dataclass(frozen=True)
class Work:
    """Each notebook's cells. Of the staff's, only code that showed something keeps its text."""

    notebooks: dict[str, list[GradedCell]]
    digests: Digests

    @cached_property
    def _cells_by_question(self) -> dict[str, dict[str, list[GradedCell]]]:
        return {name: _by_question(cells) for name, cells in self.notebooks.items()}

    def cells_for(self, cell: CellKey) -> list[GradedCell]:
        """A question's answer, with the student's own cells near it. It has no cell of staff's."""
        notebook, grade_id = cell
        return self._cells_by_question.get(notebook, {}).get(grade_id, [])

    def packed(self) -> str:
        """The text that the gradebook stores: compressed JSON, in base64."""
        compressed = zlib.compress(to_json(self).encode(), level=1)
        return base64.b64encode(compressed).decode()


def unpacked(packed: str) -> Any:
    """The JSON data in a text from `Work.packed`."""
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def work_in(notebooks: Mapping[str, list[GradedCell]]) -> Work:
    """What is worth storing of these notebooks, with the digests of their answers."""
    kept = {name: [_slimmed(cell) for cell in cells] for name, cells in notebooks.items()}
    digests = {name: _digests(cells) for name, cells in notebooks.items()}
    return Work(kept, digests)


def whole_answer(cells: list[GradedCell], index: int) -> list[GradedCell]:
    """The answer at `index`, with the cells that the student added below it.

    A task has no answer cell, so its work runs to the next cell that has points.
    """
    if cells[index].role is Role.TASK:
        below = takewhile(_has_no_points, cells[index + 1 :])
    else:
        below = takewhile(lambda cell: cell.role in (Role.OWN, Role.TEST), cells[index + 1 :])
    candidates = [cells[index], *below]
    return [cell for cell in candidates if cell.role in (Role.ANSWER, Role.OWN) and cell.source.strip()]


def _slimmed(cell: GradedCell) -> GradedCell:
    """The cell, emptied if it is the same for the whole class."""
    if cell.role in (Role.ANSWER, Role.OWN) or (cell.role is Role.GIVEN and cell.outputs):
        return cell
    return replace(cell, source="", outputs=[], attachments={}, other_pictures={})


def _by_question(cells: list[GradedCell]) -> dict[str, list[GradedCell]]:
    """The student's cells, by their question's grade_id.

    A cell that they added goes with the question above it, unless a cell of staff's prose or setup lies
    between. Then it goes with the next question, or with the last one if none follows.
    """
    by_question: dict[str, list[GradedCell]] = {}
    current: list[GradedCell] = []
    for_next_question: list[GradedCell] = []
    question_is_open = False
    for cell in cells:
        if cell.role in (Role.ANSWER, Role.TASK):
            current = for_next_question
            if cell.role is Role.ANSWER:
                current.append(cell)
            by_question[cell.grade_id] = current
            for_next_question = []
            question_is_open = True
        elif cell.role is Role.OWN and cell.source.strip():
            if question_is_open:
                current.append(cell)
            else:
                for_next_question.append(cell)
        elif cell.role is Role.GIVEN:
            question_is_open = False
    current.extend(for_next_question)
    return by_question


def _has_no_points(cell: GradedCell) -> bool:
    return not (cell.nbgrader_metadata.get("grade") or cell.nbgrader_metadata.get("task"))


def _words(cell: GradedCell) -> str:
    return " ".join(cell.source.split())


def _digests(cells: list[GradedCell]) -> dict[str, str]:
    """For each cell that can be marked by hand, a digest of what the mark is about.

    Stored marks depend on this form: any change to it would set them all aside.
    """
    all_answers = [_words(cell) for cell in cells if cell.role is Role.ANSWER]
    last_code_answer = digest(all_answers)  # for a test that stands above every coded answer
    digests = {}
    for index, cell in enumerate(cells):
        role = cell.role
        if role is Role.ANSWER and cell.cell_type == "code":
            last_code_answer = digest([line.rstrip() for line in cell.source.strip().splitlines()])
            digests[cell.grade_id] = last_code_answer
        elif role is Role.ANSWER:
            digests[cell.grade_id] = digest(_words(cell))
        elif role is Role.TEST:
            digests[cell.grade_id] = last_code_answer
        elif role is Role.TASK:
            digests[cell.grade_id] = digest(_words_below_task(cells, index) or all_answers)

        # Where a person marks, they also see pictures and added cells.
        if role is Role.TASK or (role is Role.ANSWER and cell.nbgrader_metadata.get("grade")):
            seen = [(_words(shown), shown.attachments) for shown in whole_answer(cells, index)]
            digests[cell.grade_id] += f"+{digest(seen)}"
    return digests


def _words_below_task(cells: list[GradedCell], index: int) -> list[str]:
    below = takewhile(_has_no_points, cells[index + 1 :])
    texts = [_words(cell) for cell in below if not cell.nbgrader_metadata.get("locked")]
    return [text for text in texts if text]
