"""`accept`: letting an attempt count that came after the feedback, or after the best one was marked."""

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.rivals import Rival
from autograder.lms.attempts import AttemptStore
from autograder.lms.choices import Chosen, write_choices
from autograder.marking.validation import name_in_log
from autograder.store.log import audit_entry


def attempts_to_accept(class_list: ClassList, student: str) -> list[Rival]:
    """List the attempts that `accept` would take in, with the one that would count first.

    One that came in time, but after the marking, goes before any that came after the feedback.
    """
    choices = class_list.choices
    chosen = choices.by_folder.get(class_list.submitter(student))
    if chosen and chosen.passed_over:
        return [rival for rival in choices.rivals(student) if rival.key == chosen.passed_over][:1]
    return choices.held(student)


def accept(class_list: ClassList, student: str, by: str) -> None:
    """Move the student's waiting attempt into submitted/. The caller holds the course's lock."""
    course, assignment = class_list.course, class_list.assignment
    store = AttemptStore(course, assignment)
    attempts = attempts_to_accept(class_list, class_list.require(student))
    if not attempts:
        raise UserError(f"{student} has no attempt at {assignment} that waits to be accepted.")
    latest = attempts[0]
    submitter = class_list.submitter(student)  # A teammate's attempt goes there too, to keep the marks.

    if class_list.choices.are_made:
        authors = class_list.class_record.sharing(student)
        earlier = class_list.choices.by_folder
        choices = {folder: chosen for folder, chosen in earlier.items() if folder not in authors}
        write_choices(course, assignment, choices | {submitter: Chosen(latest.key, is_accepted=True)})
    for attempt in reversed(attempts):  # So the others end among the earlier attempts.
        store.promote(submitter, attempt.folder)

    when = latest.arrival.when
    change = f"of {when.astimezone(course.settings.zone):%Y-%m-%d %H:%M:%S}" if when else ""
    with class_list.book.writing():
        entry = audit_entry(name_in_log(by), "accept", student=submitter, subject="an attempt", change=change)
        class_list.book.log(entry)
