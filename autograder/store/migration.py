"""Taking over what we did not store this way: stock nbgrader's results, and our own of older formats."""

import contextlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from autograder.course.additions import without_added_code
from autograder.model import Part, Plan, PlanCell, QuestionResult, Result, Role, Verdict
from autograder.notes import Audience, Note
from autograder.store.records import CellKey, LastGrading, Mark, ScoreBox, StudentState
from autograder.store.work import GradedCell, Work, work_in

# Format 1 kept only a note's words. These are all of its notes that were not fit for a student.
_FOR_STAFF = re.compile(
    "may do the question's work|too involved to check|staff can install it|^The test .* gave the score"
    "|^The grader (itself failed|failed to read)|Copy the files in"
)


def from_format_1(row: dict[str, Any]) -> dict[str, Any]:
    """It did not say which notes were the reason for a review, so until a regrade all of them are."""
    if result := row["result"]:
        result["unreadable"] = result["status"] == "unreadable"
        result["notes"] = [
            Note("format_1", text, audience, result["status"] != "graded", subject=text)
            for text in result["notes"]
            for audience in [Audience.STAFF if _FOR_STAFF.search(text) else Audience.STUDENT]
        ]
    return row


def with_boxes_of_result(grading: LastGrading) -> LastGrading:
    """Before format 3, only the result told how many points the marks were given against."""
    if grading.boxes or not grading.result:
        return grading
    boxes = [
        ScoreBox((question.notebook, part.grade_id), part.points, question.grade_id)
        for question in grading.result.questions
        for part in question.parts
    ]
    return grading.with_boxes(boxes)


def autograded_cells(folder: Path, plan: Plan) -> dict[str, list[GradedCell]]:
    """By notebook. Neither kept the student's cells anywhere else."""
    notebooks, handed_out = {}, {cell.released for cell in plan.cells}
    for path in sorted(folder.glob("*.ipynb")):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            cells = [c for c in json.loads(path.read_bytes())["cells"] if not _is_added(c)]
            notebooks[path.stem] = [_cell(cell, handed_out) for cell in cells]
    return notebooks


def adopted_work(notebooks: dict[str, list[GradedCell]]) -> Work:
    """Its digests cover only the answers' text, since it holds added cells and pictures in another form."""
    work = work_in(notebooks)
    short = {
        name: {id_: one.partition("+")[0] for id_, one in own.items()} for name, own in work.digests.items()
    }
    return Work(work.notebooks, short)


def _is_added(cell: dict[str, Any]) -> bool:
    source = "".join(cell["source"])
    return bool(source.strip("\n")) and not without_added_code(source)[0]


def _cell(cell: dict[str, Any], handed_out: set[str]) -> GradedCell:
    marks, ours = (cell["metadata"].get(key, {}) for key in ("nbgrader", "pokergrade"))
    source = "".join(ours.get("source", cell["source"]))
    by_student = bool(ours) or not (marks.get("locked") or source in handed_out)
    outputs, attachments = cell.get("outputs", []), cell.get("attachments", {})
    return GradedCell(cell["cell_type"], source, outputs, marks, by_student, attachments)


def is_fit_for_student(notebooks: dict[str, list[GradedCell]], plan: Plan) -> bool:
    """Whether every answer is there, and no hidden test: beside one, any output could show it."""
    for planned in plan.notebooks:
        cells = notebooks.get(planned.name, [])
        for given in (cell for cell in planned.cells if cell.role is not Role.GIVEN):
            found = [cell for cell in cells if cell.marks.get("grade_id") == given.grade_id]
            if given.role is Role.ANSWER and not any(cell.role is Role.ANSWER for cell in found):
                return False
            if given.role is not Role.ANSWER and any(cell.source != given.released for cell in found):
                return False
    return True


def result_from_nbgrader(plan: Plan, state: StudentState, maxima: Mapping[CellKey, float | None]) -> Result:
    """The result of `nbgrader autograde`, for a submission that we never graded.

    Its scores are out of the gradebook's `maxima`, which differ from the plan's if the source was edited.
    """

    def part(notebook: str, cell: PlanCell) -> Part:
        key = notebook, str(cell.grade_id)
        score, points = state.marks.get(key, Mark()).auto, maxima.get(key, cell.points) or 0.0
        if cell.role is not Role.TEST or score is None:
            verdict = Verdict.MANUAL if score is None else Verdict.BLANK
        else:
            verdict = Verdict.PASSED if score >= points else Verdict.FAILED
        return Part(str(cell.grade_id), cell.title, points, score, verdict)

    questions = []
    for notebook in plan.notebooks:
        boxes = [cell for cell in notebook.cells if cell.points is not None]
        for question in notebook.questions:
            parts = tuple(part(notebook.name, cell) for cell in boxes if cell.question == question.key)
            blank = {part.verdict for part in parts} == {Verdict.BLANK}
            questions.append(QuestionResult(question.key, notebook.name, question.grade_id, parts, blank))
    note = Note("graded_by_nbgrader", "Scored by stock nbgrader.", Audience.STAFF)
    max_score = round(sum(question.max_score for question in questions), 6)
    return Result(max_score, tuple(questions), (note,))
