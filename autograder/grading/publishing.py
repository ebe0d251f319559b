"""`publish`: handing the class's grades and pages to an LMS's API.

The package `lms` lies below the gradebook's standings and the pages, so it is given them as a `GradedClass`.
"""

import contextlib
from collections.abc import Collection, Iterator

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.returning_on_site import note_sent_elsewhere
from autograder.grading.saving import refresh_page, work_for_page
from autograder.grading.time_left import (
    extra_time_before_feedback,
    is_before_due,
    too_early_to_send,
    with_teammates,
)
from autograder.listener import Listener
from autograder.lms import systems
from autograder.lms.api import GradedClass, Publication
from autograder.lms.returned import note_returned
from autograder.model import Standing
from autograder.views.feedback import render_page


def publish(
    course: CourseFolder,
    assignment: str,
    listener: Listener,
    yes: bool | Publication,
    overwrite: Collection[str],
) -> Publication:
    """Publish through the API that the course is set up for. The caller holds the course's lock."""

    @contextlib.contextmanager
    def open_class() -> Iterator[GradedClass]:
        with _ClassWithPages(course, assignment, listener, None) as students:
            students.back_up()
            yield students

    system = systems.configured_api_name(course, assignment)
    if not system:
        raise UserError(
            f"{course.settings_file} names no LMS to publish to. It needs [lti], or else `url` and "
            f"`course_id` under [canvas], and `canvas_id` under [assignments.{assignment}]. See docs/lti.md "
            "or docs/canvas.md."
        )
    return systems.api_for(system).publish(course, assignment, open_class, yes, overwrite)


class _ClassWithPages(ClassList):
    """A class list with the rest of what `GradedClass` asks for."""

    def render_page(self, standing: Standing) -> str:
        work = work_for_page(self, self.submitter(standing.student))
        return render_page(self.course, self.plan, standing, work)

    def refreshed_page(self, student: str) -> bytes:
        refresh_page(self, self.standing(student))
        note_sent_elsewhere(self, self.class_record.sharing(student))  # It is about to be posted.
        return self.course.feedback_page(self.assignment, student).read_bytes()

    @property
    def is_before_due(self) -> bool:
        return is_before_due(self)

    def too_early_for_feedback(self) -> set[str]:
        return with_teammates(self, extra_time_before_feedback(self))

    def too_early_to_send(self) -> set[str]:
        return too_early_to_send(self)

    def open_feedback(self, student: str) -> None:
        note_returned(self.course, self.assignment, self.class_record.sharing(student), on_site=True)
