"""Saving a result everywhere it belongs, in an order that survives a kill at any moment."""

from collections.abc import Iterator

from autograder.engine.job import Outcome
from autograder.grading.class_list import ClassList
from autograder.model import PlanNotebook, Standing, Submission
from autograder.store.hand_marks import carry_over
from autograder.store.records import LastGrading
from autograder.store.work import GradedCell, work_in
from autograder.views.autograded import write_autograded
from autograder.views.feedback import write_page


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
    write_page(course, plan.assignment, students.states[student].grading, standing, work)


def _graded_cells(planned: PlanNotebook, sent: Submission, outcome: Outcome) -> Iterator[GradedCell]:
    for cell, outputs in zip(sent.notebooks[planned.name], outcome.outputs[planned.name], strict=True):
        marks = {} if cell.plan_index is None else planned.cells[cell.plan_index].metadata.get("nbgrader", {})
        yield GradedCell(cell.cell_type, cell.source, outputs, marks, planned.is_by_student(cell))


def refresh(students: ClassList, standing: Standing) -> None:
    """Bring the page, and the gradebook's late penalty, up to today's marks and due dates."""
    student = standing.student
    state = students.states[student]
    if state.grading.result and standing.late_penalty != state.late_penalty and not standing.outdated:
        with students.editing(student):
            pass  # saving works the penalty out
    write_page(students.course, students.assignment, state.grading, standing, students.work(student))
