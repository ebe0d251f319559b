"""Saving a result everywhere it belongs, in an order that survives a kill at any moment.

1. The student's old feedback page is deleted.
2. The result and their cells go into the gradebook, in one transaction.
3. autograded/ is written.
4. The feedback page is written. It carries a stamp of the result, and of the standing that it shows.

So a page with the right stamp proves that all was saved. If a run is killed after step 2, for example, the
gradebook has the new scores and autograded/ the old notebook. But there is no page, so the next run grades
that student again. A mark that is given later changes only the standing, and then `refresh_stale_pages`
rewrites the page without grading.
"""

from typing import TYPE_CHECKING, NamedTuple

from autograder.errors import Unreadable, UserError
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.model import Standing
from autograder.store.hand_marks import carry_over
from autograder.store.migration import is_fit_for_student
from autograder.store.records import LastGrading, MarkScale
from autograder.store.work import Work, work_in
from autograder.views.autograded import write_autograded
from autograder.views.exchange import write_for_exchange
from autograder.views.feedback import (
    RenderedQuestions,
    page_around,
    page_is_current,
    render_questions,
    stamped,
)

if TYPE_CHECKING:
    from autograder.grading.task import Graded


class Conditions(NamedTuple):
    """What a run's results were graded under."""

    setup: str  # the `setup_digest`
    scales: tuple[MarkScale, ...]  # from `follow_source`
    shared_files: dict[str, str]  # from `digests_of_files`


def save_result(class_list: ClassList, student: str, conditions: Conditions, graded: "Graded") -> None:
    """Save one result, keeping the marks that were given to unchanged answers."""
    course = class_list.course
    plan = class_list.plan
    files = class_list.handed_in(student).files
    setup = "" if graded.is_our_failure else conditions.setup  # Without it, the next run tries again.
    grading = LastGrading(graded.result, files, setup, graded.answers, shared_files=conditions.shared_files)
    grading = grading.with_scales(conditions.scales)

    course.feedback_page(plan.assignment, student).unlink(missing_ok=True)
    with class_list.editing(student) as state:
        marked_on = state.grading.answers
        if state.marks and not marked_on:
            # Where stock nbgrader graded before us, only its notebooks show what the marks were given to.
            marked_on = class_list.work(student).digests
        carry_over(state, marked_on, grading)
        class_list.book.write_work(student, graded.packed_work)
    standing = class_list.standing(student)
    folder = course.path("autograded", plan.assignment, student)
    write_autograded(folder, plan, graded.autograded, standing.submitted_at)
    rendered = graded.rendered
    if not rendered.shows(standing):
        rendered = render_questions(plan, standing, work_for_page(class_list, student))
    _write_page(class_list, standing, rendered)


def work_for_page(class_list: ClassList, submitter: str) -> Work:
    """The cells to show on a student's feedback page.

    They come from the gradebook, or else from autograded/. Where stock nbgrader has put hidden tests there,
    the work is read as it was handed in, and has no outputs.
    """
    if work := class_list.book.work(submitter):
        return work
    cells = class_list.autograded(submitter)
    result = class_list.states[submitter].grading.result
    if (result and result.unreadable) or is_fit_for_student(cells, class_list.plan):
        return work_in(cells)

    from autograder.grading.task import graded_work
    from autograder.intake.submission import read_submission

    folder = class_list.course.path("submitted", class_list.assignment, submitter)
    try:
        return graded_work(class_list.plan, read_submission(class_list.plan, folder), None)
    except Unreadable as error:
        raise UserError(
            f"No page can be made for {submitter}: {error} {class_list.run_grade_advice}"
        ) from None


def refresh_page(class_list: ClassList, standing: Standing) -> None:
    """Bring a student's page, and the gradebook's late penalty, up to today's marks and due dates."""
    submitter = class_list.submitter(standing.student)
    state = class_list.states[submitter]
    of_work = class_list.standing_of_work(submitter)
    if state.grading.result and of_work.late_penalty != state.late_penalty and not of_work.outdated:
        with class_list.editing(submitter):
            pass  # saving works the penalty out
    work = work_for_page(class_list, submitter)
    _write_page(class_list, standing, render_questions(class_list.plan, standing, work))


def refresh_stale_pages(class_list: ClassList, standings: list[Standing]) -> list[Standing]:
    """Rewrite the pages that do not show these standings. Returns the standings that now have such a page.

    Work that has changed since it was graded gets none.
    """
    graded = [
        standing for standing in standings if class_list.is_current(class_list.submitter(standing.student))
    ]
    for standing in graded:
        page = class_list.course.feedback_page(class_list.assignment, standing.student)
        if not page_is_current(page, _grading_of(class_list, standing.student), standing):
            refresh_page(class_list, standing)
    return graded


def _grading_of(class_list: ClassList, student: str) -> LastGrading:
    """The record of the work that counts for this student, who may be in a group."""
    return class_list.states[class_list.submitter(student)].grading


def _write_page(class_list: ClassList, standing: Standing, questions: RenderedQuestions) -> None:
    course = class_list.course
    assignment = class_list.assignment
    page = page_around(questions, course, assignment, standing)
    page = stamped(page, _grading_of(class_list, standing.student), standing)
    if class_list.uses_exchange:
        write_for_exchange(course, assignment, standing.student, page)
    write_atomically(course.feedback_page(assignment, standing.student), page)
