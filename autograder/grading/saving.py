"""Saving a result everywhere it belongs, in an order that survives a kill at any moment."""

from collections.abc import Iterator

from autograder.engine.job import Outcome
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.model import PlanNotebook, Standing, Submission
from autograder.store.hand_marks import carry_over
from autograder.store.records import LastGrading
from autograder.store.work import GradedCell, Work, work_in
from autograder.views.autograded import write_autograded
from autograder.views.exchange import write_for_exchange
from autograder.views.feedback import render_page, stamped


def save_result(students: ClassList, student: str, setup: str, sent: Submission, outcome: Outcome) -> None:
    """The gradebook first and the feedback page last: without a page, the next run grades again."""
    course, plan = students.course, students.plan
    graded = {nb.name: list(_graded_cells(nb, sent, outcome)) for nb in plan.notebooks if outcome.outputs}
    work = work_in(graded)
    grading = LastGrading(outcome.result, students.handed_in(student).files, setup, work.digests)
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


def _graded_cells(planned: PlanNotebook, sent: Submission, outcome: Outcome) -> Iterator[GradedCell]:
    for cell, outputs in zip(sent.notebooks[planned.name], outcome.outputs[planned.name], strict=True):
        marks = {} if cell.plan_index is None else planned.cells[cell.plan_index].metadata.get("nbgrader", {})
        yield GradedCell(cell.cell_type, cell.source, outputs, marks, planned.is_by_student(cell))


def refresh(students: ClassList, standing: Standing) -> None:
    """Bring the page, and the gradebook's late penalty, up to today's marks and due dates."""
    holder = students.holder(standing.student)
    state, of_work = students.states[holder], students.standing_of_work(holder)
    if state.grading.result and of_work.late_penalty != state.late_penalty and not of_work.outdated:
        with students.editing(holder):
            pass  # saving works the penalty out
    _write_pages(students, standing, students.work(holder))


def _write_pages(students: ClassList, standing: Standing, work: Work) -> None:
    course, assignment, student = students.course, students.assignment, standing.student
    page = stamped(students.states[students.holder(student)].grading, standing)
    page += render_page(course, assignment, standing, work)
    if students.uses_exchange:
        write_for_exchange(course, assignment, student, page)
    write_atomically(course.feedback_page(assignment, student), page)
