"""All of grading one submission that needs no gradebook: reading it, running its job, and rendering.

One process writes every result, so whatever it does for each student limits how many workers it can feed. It
therefore only loads the student's files into a `GradingTask`. A worker does the rest, and sends back a
`Graded`, which is ready to be saved.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.checker.job import Environment, Job, Outcome
from autograder.errors import Unreadable
from autograder.intake.listing import Listing, list_folder
from autograder.intake.submission import read_listing
from autograder.model import Cell, Output, Plan, PlanNotebook, Result, Role, Submission
from autograder.notes import Note
from autograder.store.records import CellKey, Digests
from autograder.store.work import GradedCell, Work, work_in
from autograder.views.autograded import autograded_files
from autograder.views.feedback import RenderedQuestions, render_questions
from autograder.views.pictures import named_pictures


@dataclass(frozen=True)
class Graded:
    """One submission's result, and all that is stored with it."""

    result: Result
    answers: Digests  # of what marks are given to
    packed_work: str  # the student's cells, for the gradebook
    autograded: dict[str, bytes]  # the files of autograded/
    rendered: RenderedQuestions
    is_our_failure: bool = False  # which the next run is to try again


@dataclass(frozen=True)
class GradingTask:
    """A backend's task, for one submission. Make one with `task_for`."""

    plan: Plan  # without its files, which the environment has
    handed_in: Listing | Submission  # read already, if it was too large to send
    broken_tests: Collection[CellKey]  # which the reference fails

    def __call__(self, run: Callable[[Job], Outcome], environment: Environment) -> Graded:
        plan = replace(self.plan, files=environment.handout, staff_files=environment.staff_files)
        submission = self.handed_in
        if isinstance(submission, Listing):
            try:
                submission = read_listing(plan, submission)
            except Exception as error:
                return not_read(plan, error)

        outcome = run(Job(self.plan, submission))
        submission = outcome.other_alignment or submission
        result = _flag_broken_tests(outcome.result, self.broken_tests)
        work = graded_work(plan, submission, outcome)
        files = autograded_files(plan, submission, outcome)
        return Graded(result, work.digests, work.packed(), files, render_questions(plan, result, work))


def task_for(plan: Plan, folder: Path, broken_tests: Collection[CellKey]) -> GradingTask:
    """The task of grading a student's folder. Pass any exception of this to `not_read`."""
    listing = list_folder(folder)
    return GradingTask(plan.without_files, listing.loaded() or read_listing(plan, listing), broken_tests)


def not_read(plan: Plan, error: Exception) -> Graded:
    """What to save for work whose reading has raised."""
    if not isinstance(error, Unreadable):
        return our_failure(plan, "The grader failed to read this work.", f"Cause: {error!r}.")
    return _without_score(plan, Note("unreadable", str(error), needs_person=True, advice=error.advice))


def our_failure(plan: Plan, text: str, advice: str) -> Graded:
    """What to save for work on which the grader itself has failed."""
    note = Note("grader_failed", text, needs_person=True, advice=advice)
    return replace(_without_score(plan, note), is_our_failure=True)


def _without_score(plan: Plan, reason: Note) -> Graded:
    result = Result(plan.max_score, notes=(reason,), unreadable=True)
    work = work_in({})
    return Graded(result, work.digests, work.packed(), {}, render_questions(plan, result, work))


def _flag_broken_tests(result: Result, broken_tests: Collection[CellKey]) -> Result:
    """`result`, with a note for review wherever an answer lost points to a test that the reference fails."""
    notes = []
    for question in result.questions:
        if question.blank:
            continue
        for part in question.parts:
            test = part.grade_id
            if (question.notebook, test) in broken_tests and part.score != part.points:
                text = f"The test {test} may be at fault, not this work: the staff's own answer fails it too."
                notes.append(Note("broken_test", text, needs_person=True, subject=test))
    return replace(result, notes=(*notes, *result.notes))


def graded_work(plan: Plan, submission: Submission, outcome: Outcome | None) -> Work:
    """The submission's cells, with their outputs if it has run, and with the pictures that they name."""
    other_files = plan.files | (outcome.files if outcome else {})

    def graded_cell(planned: PlanNotebook, cell: Cell, outputs: list[Output]) -> GradedCell:
        metadata = {}
        if cell.plan_index is not None:
            metadata = planned.cells[cell.plan_index].metadata.get("nbgrader", {})
        graded = GradedCell(cell.cell_type, cell.source, outputs, metadata, cell.is_by_student(planned))
        if cell.cell_type != "markdown" or graded.role not in (Role.ANSWER, Role.OWN):
            return graded
        handed_in = cell.attachments | named_pictures(cell.source, submission.files)
        return replace(graded, attachments=handed_in, other_pictures=named_pictures(cell.source, other_files))

    notebooks = {}
    for planned in plan.notebooks:
        cells = submission.notebooks[planned.name]
        all_outputs = outcome.outputs[planned.name] if outcome else [[] for _ in cells]
        notebooks[planned.name] = [
            graded_cell(planned, cell, outputs) for cell, outputs in zip(cells, all_outputs, strict=True)
        ]
    return work_in(notebooks)
