"""Saving a result everywhere it belongs, in an order that survives a kill at any moment."""

from autograder.engine.job import Outcome
from autograder.grading.class_list import ClassList
from autograder.model import Standing, Submission
from autograder.store.hand_marks import carry_over
from autograder.store.records import LastGrading
from autograder.store.work import graded_cells, work_in
from autograder.views.autograded import write_autograded
from autograder.views.feedback import write_page


def save_result(
    students: ClassList, student: str, setup: str, submission: Submission, outcome: Outcome
) -> None:
    """The gradebook first and the feedback page last: without a page, the next run grades again."""
    course, plan = students.course, students.plan
    notebooks = [
        (nb, submission.notebooks[nb.name], outcome.outputs[nb.name])
        for nb in plan.notebooks
        if outcome.outputs
    ]
    work = work_in({nb.name: graded_cells(nb, cells, outputs) for nb, cells, outputs in notebooks})
    grading = LastGrading(outcome.result, students.handed_in(student).files, setup, work.digests)
    course.feedback_page(plan.assignment, student).unlink(missing_ok=True)
    with students.editing(student) as state:
        # Where stock nbgrader graded before us, only its notebooks show what the marks were given to.
        marked_on = state.grading.answers or (students.work(student).digests if state.marks else {})
        carry_over(state, marked_on, grading)
        students.book.write_work(student, work)
    standing = students.standing(student)
    folder = course.path("autograded", plan.assignment, student)
    write_autograded(folder, notebooks, plan.files, standing.submitted_at)
    write_page(course, plan.assignment, students.states[student].grading, standing, work)


def refresh(students: ClassList, standing: Standing) -> None:
    """Bring the page, and the gradebook's late penalty, up to today's marks and due dates."""
    student = standing.student
    state = students.states[student]
    if state.grading.result and standing.late_penalty != state.late_penalty and not standing.outdated:
        with students.editing(student):
            pass  # saving works the penalty out
    write_page(students.course, students.assignment, state.grading, standing, students.work(student))
