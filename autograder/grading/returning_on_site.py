"""Returning feedback on the site, and noting feedback that goes out another way while the site takes work."""

from collections.abc import Collection

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.time_left import extra_time_before_feedback, has_time_left, is_before_due
from autograder.listener import as_warning
from autograder.lms.returned import note_returned
from autograder.lms.site.site_class import SiteClass
from autograder.notes import listed


def return_on_site(students: ClassList, graded: Collection[str]) -> list[str]:
    """Let these students read their feedback on the site. Returns those whom it does not reach."""
    course, assignment, tell = students.course, students.assignment, students.listener.message
    site_class = SiteClass(course, assignment)
    if not site_class.linked:
        raise UserError("No student has a link to the site yet. Run `pokergrade links ROSTER` first.")
    running = extra_time_before_feedback(students)
    held_back = [student for student in graded if student in running]
    without_link = [student for student in graded if student not in site_class.site_ids]
    unreached = [student for student in graded if student in held_back or student in without_link]
    note_returned(
        course, assignment, (student for student in graded if student not in unreached), on_site=True
    )

    if is_before_due(students):
        tell(as_warning(f"{assignment} is not due yet, but new attempts of these students will not count."))
    if running:
        end = max(running.values()).astimezone(course.settings.zone)
        who = listed(running, 30)
        text = f"Extensions or slip days still run for {who}, the last until {end:%Y-%m-%d %H:%M}."
        tell(as_warning(f"{text} They could hear of anyone else's feedback."))
    if held_back:
        tell(f"Held back from {listed(held_back, 30)}. Return it again once their time is up.")
    if without_link:
        tell(
            f"This will not reach {listed(without_link, 30)}. "
            "Run `pokergrade links` with a roster that has their ids."
        )
    return unreached


def note_sent_elsewhere(students: ClassList, sent_to: Collection[str]) -> None:
    """Record that these students' pages go out by mail or through the LMS, if the site takes work."""
    if not students.course.settings.of(students.assignment).opens:
        return
    if early := [student for student in sent_to if has_time_left(students, student)]:
        text = (
            f"The time of {listed(early, 30)} is not up, but with this feedback a new attempt will not count."
        )
        students.listener.message(as_warning(text))
    note_returned(students.course, students.assignment, sent_to, on_site=False)
