"""Reading what today's code did not store: our own older formats, and stock nbgrader's results.

Nothing is converted in bulk. A record is brought up to date as it is read, and is rewritten when it next
changes. So a course can be opened and exported without a byte of its gradebook changing.

| Stored by      | Lacks                                         | Made up for by                        |
|----------------|-----------------------------------------------|---------------------------------------|
| Stock nbgrader | Our record                                    | `result_from_nbgrader`                |
| It or format 1 | The student's cells                           | `autograded_cells`                    |
| Format 1       | A note's code and audience                    | `read_record`                         |
| Formats 1, 2   | The scales that marks were given against      | `read_record`, and `complete_scales`  |
| Any of them    | The second half of a digest, or all of it     | `stored_forms`, and `was_graded_with` |

Two digests have gained a second half, after a "+": an answer's covers pictures and added cells too, and the
tests' covers nbgrader's options. An old digest cannot be converted, since what it was made from is gone, and
so it can live on in a record of any format. The conversion goes the other way: from today's digest to each
form under which the same thing may be stored.

>>> stored_forms("text+pictures")
('text+pictures', 'text', '')
>>> was_graded_with("tests:limits", "tests+options"), was_graded_with("tests+other:limits", "tests+options")
(True, False)
"""

import contextlib
import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from autograder.course.additions import without_added_code
from autograder.formats import from_json
from autograder.model import Part, Plan, PlanCell, QuestionResult, Result, Role, Verdict
from autograder.notes import Audience, Note
from autograder.store.database import Database
from autograder.store.own_tables import TABLES
from autograder.store.records import FORMAT, CellKey, LastGrading, MarkScale, PlannedScale, StudentState
from autograder.store.work import GradedCell, Work, work_in

# Format 1 kept only a note's words. These are all of its notes that were not fit for a student.
_FORMAT_1_STAFF_NOTES = re.compile(
    "may do the question's work|too involved to check|staff can install it|^The test .* gave the score"
    "|^The grader (itself failed|failed to read)|Copy the files in"
)

# Older digests.


def stored_forms(todays_digest: str) -> tuple[str, ...]:
    """Each digest under which the same answer, or the same tests, may be stored.

    An older digest, or none at all, cannot show a change in what it did not cover.
    """
    return todays_digest, _first_half(todays_digest), ""


def was_graded_with(setup: str, tests: str) -> bool:
    """Whether work with this `setup_digest` met the tests with this `tests_digest`, as far as is recorded."""
    tests_then, _, _ = setup.partition(":")
    return tests_then in stored_forms(tests)


def _first_half(todays_digest: str) -> str:
    first_half, _, _ = todays_digest.partition("+")
    return first_half


# Our own older formats.


def has_older_format(database: Database, present: set[str]) -> bool:
    """Whether a gradebook with the tables `present` lacks one of ours, or has only rows of older formats."""
    if TABLES.keys() - present:
        return True

    def has_row(condition: str) -> bool:
        queries = (f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1" for table in TABLES)
        return any(database.run(query, format=FORMAT) for query in queries)

    return not has_row("format = :format") and has_row("format < :format")


def read_record(stored: dict[str, Any], stored_format: int) -> LastGrading:
    """A record's parsed JSON, of any format, as today's type.

    Raises ValueError, LookupError or TypeError if it is damaged.
    """
    if stored_format == 1 and stored["result"]:
        _upgrade_format_1_result(stored["result"])
    grading = from_json(LastGrading, stored)
    if grading.result and not grading.scales:
        return grading.with_scales(_scales_in(grading.result))
    return grading


def read_work(stored: dict[str, Any]) -> Work | None:
    """The parsed JSON of a student's cells. None for an older form, which does not hold whole notebooks."""
    return from_json(Work, stored) if "notebooks" in stored else None


def _upgrade_format_1_result(result: dict[str, Any]) -> None:
    """Format 1 did not say which notes were the reason for a review, so until a regrade all of them are."""
    result["unreadable"] = result["status"] == "unreadable"
    needs_person = result["status"] != "graded"
    notes = []
    for text in result["notes"]:
        audience = Audience.STAFF if _FORMAT_1_STAFF_NOTES.search(text) else Audience.STUDENT
        notes.append(Note("format_1", text, audience, needs_person, subject=text))
    result["notes"] = notes


def _scales_in(result: Result) -> list[MarkScale]:
    """Before format 3, only the result told how many points the marks were given against."""
    scales = []
    for question in result.questions:
        for part in question.parts:
            scales.append(MarkScale((question.notebook, part.grade_id), part.points, question.grade_id))
    return scales


def complete_scales(
    grading: LastGrading,
    stored_points: Mapping[CellKey, float | None],
    planned: Mapping[CellKey, PlannedScale],
) -> LastGrading:
    """Work out what marks were given against, where stock nbgrader or an older format did not say.

    `stored_points` are the cells' points in nbgrader's rows, and `planned` is what the source says now.
    """
    scales = list(grading.scales)
    for cell, points in stored_points.items():
        if points is not None and not grading.scale_of(cell):
            _, grade_id = cell
            question = planned[cell].scale.question if cell in planned else grade_id
            scales.append(MarkScale(cell, points, question))
    return grading.with_scales(with_likely_scheme(scale, planned.get(scale.cell)) for scale in scales)


def with_likely_scheme(scale: MarkScale, planned: PlannedScale | None) -> MarkScale:
    """Take an unrecorded mark scheme to be today's, if today's can have gone with the scale's points."""
    if scale.scheme is not None or planned is None:
        return scale
    scheme_total = round(sum(item.points for item in planned.scheme_items if item.points > 0), 6)
    if scale.points == planned.scale.points or scheme_total in (0, scale.points):
        return replace(scale, scheme=planned.scale.scheme)
    return replace(scale, scheme="")  # which equals no scheme's digest


# The student's cells, which stock nbgrader and format 1 kept only in autograded/.


def autograded_cells(folder: Path, plan: Plan) -> dict[str, list[GradedCell]]:
    """The cells of each readable notebook in a student's folder of autograded/, less those of `release`."""
    handed_out = {cell.released for cell in plan.cells}
    notebooks = {}
    for path in sorted(folder.glob("*.ipynb")):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            cells = json.loads(path.read_bytes())["cells"]
            cells = [cell for cell in cells if not _is_added_by_release(cell)]
            notebooks[path.stem] = [_graded_cell(cell, handed_out) for cell in cells]
    return notebooks


def work_from_autograded(notebooks: dict[str, list[GradedCell]]) -> Work:
    """Those cells as `Work`.

    Its digests cover only the answers' text, as autograded/ has added cells and pictures in another form.
    """
    work = work_in(notebooks)
    digests = {}
    for name, answers in work.digests.items():
        digests[name] = {grade_id: _first_half(answer) for grade_id, answer in answers.items()}
    return Work(work.notebooks, digests)


def _is_added_by_release(cell: dict[str, Any]) -> bool:
    source = "".join(cell["source"])
    return bool(source.strip("\n")) and not without_added_code(source)[0]


def _graded_cell(cell: dict[str, Any], handed_out: set[str]) -> GradedCell:
    nbgrader_metadata = cell["metadata"].get("nbgrader", {})
    # Where format 1 showed a student's cell in a harmless form, it kept the real text here.
    our_metadata = cell["metadata"].get("pokergrade", {})
    source = "".join(our_metadata.get("source", cell["source"]))
    by_student = bool(our_metadata) or not (nbgrader_metadata.get("locked") or source in handed_out)
    outputs = cell.get("outputs", [])
    attachments = cell.get("attachments", {})
    return GradedCell(cell["cell_type"], source, outputs, nbgrader_metadata, by_student, attachments)


def is_fit_for_student(notebooks: dict[str, list[GradedCell]], plan: Plan) -> bool:
    """Whether a feedback page may be made from these cells.

    Every answer must be there, and no hidden test: beside one, any output could show it.
    """
    for notebook in plan.notebooks:
        cells = notebooks.get(notebook.name, [])
        for planned in notebook.cells:
            if planned.role is Role.GIVEN:
                continue
            found = [cell for cell in cells if cell.grade_id == planned.grade_id]
            if planned.role is Role.ANSWER:
                if not any(cell.role is Role.ANSWER for cell in found):
                    return False
            elif any(cell.source != planned.released for cell in found):
                return False
    return True


# Stock nbgrader's scores.


def result_from_nbgrader(plan: Plan, state: StudentState, maxima: Mapping[CellKey, float | None]) -> Result:
    """The result of `nbgrader autograde`, for a submission that we never graded.

    Its scores are out of the gradebook's `maxima`, which differ from the plan's if the source was edited.
    """

    def part_for(notebook: str, cell: PlanCell) -> Part:
        key = notebook, str(cell.grade_id)
        score = state.mark(key).auto
        points = maxima.get(key, cell.points) or 0.0
        return Part(str(cell.grade_id), cell.title, points, score, _verdict(cell, score, points))

    questions = []
    for notebook in plan.notebooks:
        scored = [cell for cell in notebook.cells if cell.points is not None]
        for question in notebook.questions:
            parts = tuple(part_for(notebook.name, cell) for cell in scored if cell.question == question.key)
            blank = {part.verdict for part in parts} == {Verdict.BLANK}
            result = QuestionResult(question.key, notebook.name, question.grade_id, parts, blank)
            questions.append(replace(result, heading=question.heading))
    note = Note("graded_by_nbgrader", "Scored by stock nbgrader.", Audience.STAFF)
    max_score = round(sum(question.max_score for question in questions), 6)
    return Result(max_score, tuple(questions), (note,))


def _verdict(cell: PlanCell, score: float | None, points: float) -> Verdict:
    if score is None:
        return Verdict.MANUAL
    if cell.role is not Role.TEST:
        return Verdict.BLANK  # nbgrader scores a written answer only if it is unchanged
    return Verdict.PASSED if score >= points else Verdict.FAILED
