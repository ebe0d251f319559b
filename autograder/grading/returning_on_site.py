"""Returning feedback on the site, and noting feedback that goes out another way while the site takes work.

Feedback shows hidden cases, so it ends a student's time to hand in. It is therefore held back from those who
were given more time than the class.
"""

from collections.abc import Collection, Iterable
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


def has_time_left(students: ClassList, student: str) -> bool:
    """Whether a student could still hand in without a penalty, though there is a due date."""
    return is_before_due(students) or bool(extra_time(students, [student]))


def is_before_due(students: ClassList) -> bool:
    """Whether the class's own due date, with its grace, is still to come."""
    settings = students.course.settings
    due = settings.due_of(students.assignment)
    grace = timedelta(minutes=settings.of(students.assignment).grace_minutes)
    return due is not None and datetime.now(UTC) - grace <= due


def extra_time(students: ClassList, among: Iterable[str]) -> dict[str, datetime]:
    """Say until when each can still hand in for free, for those whose extension or slip days still run."""
    now = datetime.now(UTC)
    ends = {one: _end_of_extra_time(students, one) for one in among if not students.override(one).excused}
    return {student: end for student, end in ends.items() if end and now <= end}


def extra_time_before_feedback(students: ClassList) -> dict[str, datetime]:
    """The `extra_time` of those who cannot read their feedback on the site yet, and so must wait for it."""
    already = read_returned(students.course, students.assignment).on_site
    return extra_time(students, (student for student in students.students if student not in already))


def _end_of_extra_time(students: ClassList, student: str) -> datetime | None:
    deadline = students.deadline_at(student, None)
    if deadline.due is None:
        return None
    first_late_moment = deadline.due + deadline.grace + timedelta(seconds=1)
    days = 0
    while students.deadline_at(student, first_late_moment + timedelta(days=days)).slip_days > days:
        days += 1
    if days:
        end = deadline.due + timedelta(days=days)
        return min(end, deadline.closes + deadline.grace) if deadline.closes else end
    class_due = students.course.settings.due_of(students.assignment)
    has_extension = class_due is None or deadline.due.timestamp() > class_due.timestamp()
    return deadline.due + deadline.grace if has_extension else None
