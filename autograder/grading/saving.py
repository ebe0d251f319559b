"""Saving a result everywhere it belongs, in an order that survives a kill at any moment."""

from dataclasses import replace

from autograder.checker.job import Outcome
from autograder.errors import Unreadable, UserError
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.model import Cell, Output, Plan, PlanNotebook, Role, Standing, Submission
from autograder.store.hand_marks import carry_over
from autograder.store.migration import is_fit_for_student
from autograder.store.records import LastGrading, ScoreBox
from autograder.store.work import GradedCell, Work, work_in
from autograder.views.autograded import write_autograded
from autograder.views.exchange import write_for_exchange
from autograder.views.feedback import render_page, stamped, tells_of
from autograder.views.pictures import named_pictures


def save_result(
    students: ClassList,
    student: str,
    setup: str,
    boxes: tuple[ScoreBox, ...],
    sent: Submission,
    outcome: Outcome,
) -> None:
    """The gradebook first and the feedback page last: without a page, the next run grades again."""
    course, plan = students.course, students.plan
    work = _work_of(plan, sent, outcome) if outcome.outputs else work_in({})
    grading = LastGrading(outcome.result, students.handed_in(student).files, setup, work.digests, boxes=boxes)
    course.feedback_page(plan.assignment, student).unlink(missing_ok=True)
    with students.editing(student) as state:
        # Where stock nbgrader graded before us, only its notebooks show what the marks were given to.
        marked_on = state.grading.answers or (students.work(student).digests if state.marks else {})
        carry_over(state, marked_on, grading)
        students.book.write_work(student, work)
    standing = students.standing(student)
    folder = course.path("autograded", plan.assignment, student)
    write_autograded(folder, plan, sent, outcome, standing.submitted_at)
    _write_pages(students, standing, work)


def _work_of(plan: Plan, sent: Submission, outcome: Outcome | None) -> Work:
    other_files = {**plan.files, **(outcome.files if outcome else {})}

    def graded(planned: PlanNotebook, cell: Cell, outputs: list[Output]) -> GradedCell:
        marks = {} if cell.plan_index is None else planned.cells[cell.plan_index].metadata.get("nbgrader", {})
        bare = GradedCell(cell.cell_type, cell.source, outputs, marks, planned.is_by_student(cell))
        if cell.cell_type != "markdown" or bare.role not in (Role.ANSWER, Role.OWN):
            return bare
        handed_in = cell.attachments | named_pictures(cell.source, sent.files)
        return replace(bare, attachments=handed_in, other_pictures=named_pictures(cell.source, other_files))

    notebooks = {}
    for planned in plan.notebooks:
        cells = sent.notebooks[planned.name]
        outputs = outcome.outputs[planned.name] if outcome else [[] for _ in cells]
        notebooks[planned.name] = [graded(planned, *pair) for pair in zip(cells, outputs, strict=True)]
    return work_in(notebooks)


def work_for_page(students: ClassList, holder: str) -> Work:
    """Where only autograded/ has it, and stock nbgrader spoilt that, it is read as it was handed in."""
    if work := students.book.work(holder):
        return work
    cells, result = students.autograded(holder), students.states[holder].grading.result
    if (result and result.unreadable) or is_fit_for_student(cells, students.plan):
        return work_in(cells)
    from autograder.intake.submission import read_submission

    folder = students.course.path("submitted", students.assignment, holder)
    try:
        return _work_of(students.plan, read_submission(students.plan, folder), None)
    except Unreadable as error:
        raise UserError(f"No page can be made for {holder}: {error} {students.run_grade}") from None


def refresh(students: ClassList, standing: Standing) -> None:
    """Bring the page, and the gradebook's late penalty, up to today's marks and due dates."""
    holder = students.holder(standing.student)
    state, of_work = students.states[holder], students.standing_of_work(holder)
    if state.grading.result and of_work.late_penalty != state.late_penalty and not of_work.outdated:
        with students.editing(holder):
            pass  # saving works the penalty out
    _write_pages(students, standing, work_for_page(students, holder))


def refresh_behind(students: ClassList, standings: list[Standing]) -> list[Standing]:
    """Refresh the pages that are behind. Returns those whose page now tells of their standing."""
    current = [standing for standing in standings if students.is_current(students.holder(standing.student))]
    for standing in current:
        page = students.course.feedback_page(students.assignment, standing.student)
        if not tells_of(page, students.states[students.holder(standing.student)].grading, standing):
            refresh(students, standing)
    return current


def _write_pages(students: ClassList, standing: Standing, work: Work) -> None:
    course, assignment, student = students.course, students.assignment, standing.student
    grading = students.states[students.holder(student)].grading
    page = stamped(render_page(course, assignment, standing, work), grading, standing)
    if students.uses_exchange:
        write_for_exchange(course, assignment, student, page)
    write_atomically(course.feedback_page(assignment, student), page)
