"""Returning feedback on the site, and noting feedback that goes out another way while the site takes work.

Feedback shows hidden cases, so it ends a student's time to hand in. It is therefore held back from those who
were given more time than the class.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.listener import as_warning
from autograder.lms.returned import note_returned, read_returned
from autograder.lms.site.site_class import SiteClass
from autograder.notes import listed


def return_on_site(students: ClassList, graded: Collection[str]) -> list[str]:
    """Let these students read their feedback on the site. Returns those whom it does not reach."""
    course, assignment, tell = students.course, students.assignment, students.listener.message
    site_class = SiteClass(course, assignment)
    if not site_class.linked:
        raise UserError("No student has a link to the site yet. Run `pokergrade links ROSTER` first.")
    already = read_returned(course, assignment).on_site
    running = [student for student in students_with_more_time(students) if student not in already]
    held_back = [student for student in graded if student in running]
    without_link = [student for student in graded if student not in site_class.site_ids]
    unreached = [student for student in graded if student in held_back or student in without_link]
    note_returned(
        course, assignment, (student for student in graded if student not in unreached), on_site=True
    )

    if is_before_due(students):
        tell(as_warning(f"{assignment} is not due yet, but new attempts of these students will not count."))
    if running:
        tell(
            as_warning(
                f"Extensions or slip days still run for {listed(running, 30)}, who may hear of the feedback."
            )
        )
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


def has_time_left(students: ClassList, student: str) -> bool:
    """Whether a student could still hand in without a penalty, though there is a due date."""
    return is_before_due(students) or _has_more_time(students, student, datetime.now(UTC))


def is_before_due(students: ClassList) -> bool:
    """Whether the class's own due date, with its grace, is still to come."""
    settings = students.course.settings
    due = settings.due_of(students.assignment)
    grace = timedelta(minutes=settings.of(students.assignment).grace_minutes)
    return due is not None and datetime.now(UTC) - grace <= due


def students_with_more_time(students: ClassList) -> list[str]:
    """List those who could still hand in without a penalty, by an extension or with slip days."""
    now = datetime.now(UTC)
    return [
        student
        for student in students.students
        if not students.override(student).excused and _has_more_time(students, student, now)
    ]


def _has_more_time(students: ClassList, student: str, now: datetime) -> bool:
    deadline = students.deadline_at(student, None)
    if deadline.due is None:
        return False
    class_due = students.course.settings.due_of(students.assignment)
    has_extension = class_due is None or deadline.due.timestamp() > class_due.timestamp()
    if has_extension and not deadline.days_late(now):
        return True
    first_late_moment = max(now, deadline.due.astimezone(UTC) + deadline.grace + timedelta(seconds=1))
    slip_days = students.deadline_at(student, first_late_moment).slip_days
    return slip_days >= deadline.days_late(first_late_moment)
