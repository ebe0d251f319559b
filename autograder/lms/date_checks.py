"""After collecting: looking for times and due dates that would make a late penalty wrong."""

from collections import defaultdict

from autograder.course import CourseFolder
from autograder.intake.arrival import TIMESTAMP_FILE, read_arrival, read_receipt
from autograder.lms.statuses import with_hidden_extension
from autograder.lms.systems import adapter_for, title_of
from autograder.model import Arrival
from autograder.notes import listed
from autograder.roster.class_record import ClassRecord


def record_hidden_extensions(course: CourseFolder, assignment: str, record: ClassRecord) -> None:
    """Put a doubt into `record` for each student whose missing late mark suggests an extension.

    This is for systems whose downloads mark late work without a time, once staff have given the times.
    """
    students_by_source = defaultdict(list)
    for student in course.submitters(assignment):
        source = read_receipt(course.path("submitted", assignment, student)).source
        if adapter_for(source).marks_late_without_time:
            students_by_source[source].append(student)

    for source, students in students_by_source.items():
        arrivals = _arrivals(course, assignment, students)
        times = {student: arrival.when for student, arrival in arrivals.items() if arrival.when}
        marked_late = {student for student, arrival in arrivals.items() if arrival.marked_late}
        for student in students:
            record.date_doubts.pop(student, None)
        for student in with_hidden_extension(times, marked_late):
            if student not in record.extensions:
                record.date_doubts[student] = f"{title_of(source)} marks earlier work late, but not this."


def notes_on_missing_times(
    course: CourseFolder, assignment: str, source: str, students: list[str]
) -> list[str]:
    """Name the students for whom a late penalty is set, and cannot be worked out."""
    settings = course.settings.of(assignment)
    if not (settings.late_percent_per_day or settings.closes):
        return []
    adapter = adapter_for(source)
    untimed = []
    for student, arrival in _arrivals(course, assignment, students).items():
        is_known_on_time = adapter.marks_late_without_time and not arrival.marked_late
        if not arrival.when and not is_known_on_time:
            untimed.append(student)
    if not untimed:
        return []
    timestamp_file = course.path("submitted", assignment, "STUDENT") / TIMESTAMP_FILE
    return [
        f"No time of arrival, so no late penalty yet, for {', '.join(untimed)}. "
        f"{adapter.time_advice} in {timestamp_file}, or pass --times."
    ]


def notes_on_moved_due_date(
    course: CourseFolder, assignment: str, record: ClassRecord, source: str, students: list[str]
) -> list[str]:
    """Say so if work is late by our due date and the LMS marks none late, since its date may have moved."""
    if not (adapter_for(source).marks_late_with_time and course.settings.of(assignment).late_percent_per_day):
        return []
    arrivals = _arrivals(course, assignment, students)
    late = []
    for student, arrival in arrivals.items():
        deadline = record.deadline(course, assignment, record.people[student])
        if deadline.days_late(arrival.when):
            late.append(student)
    if not late or any(arrival.marked_late for arrival in arrivals.values()):
        return []
    system = title_of(source)
    return [
        f"{system} calls no work late, but by `due` in course.toml these pay for lateness: "
        f"{listed(late, 30)}. If the due date was moved in {system}, move `due` too."
    ]


def _arrivals(course: CourseFolder, assignment: str, students: list[str]) -> dict[str, Arrival]:
    zone = course.settings.zone
    return {
        student: read_arrival(course.path("submitted", assignment, student), zone) for student in students
    }
