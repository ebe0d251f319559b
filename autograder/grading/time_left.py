"""Who can still hand in, and so must wait for their feedback.

Feedback shows hidden cases, so it ends a student's time to hand in. It is therefore held back from those who
were given more time than the class.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from autograder.grading.class_list import ClassList
from autograder.lms.returned import read_returned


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


def too_early_to_send(students: ClassList) -> set[str]:
    """Name those whose page must not go out by mail or through the LMS yet, and their teammates.

    While the whole class still has time, early feedback is what staff intend, so nobody is named.
    """
    if is_before_due(students):
        return set()
    running = extra_time(students, students.students)
    has_due_date = students.course.settings.due_of(students.assignment) is not None
    all_have_time = all(one in running or students.override(one).excused for one in students.students)
    if all_have_time and not has_due_date:  # Without a due date of ours, the LMS's is everyone's extension.
        return set()
    already = read_returned(students.course, students.assignment).given
    return with_teammates(students, running.keys() - already.keys())


def with_teammates(students: ClassList, waiting: Iterable[str]) -> set[str]:
    """Name these students and all who share their work, whose feedback would show them as much."""
    return {member for student in waiting for member in students.class_record.sharing(student)}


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
