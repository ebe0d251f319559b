"""Marks that go along when a group's work comes to count under another folder.

Results are stored under one member's folder. If that member leaves the group or the course, the next
`collect` files the same work under another member, who has no marks yet.
"""

from autograder.grading.class_list import ClassList
from autograder.roster.class_record import ClassRecord
from autograder.store.hand_marks import as_set_aside


def pass_marks_on(students: ClassList, before: ClassRecord) -> None:
    """Give ungraded work a copy of the marks by hand that its authors' group had `before` this `collect`.

    The copy is set aside, so grading counts it for unchanged answers and asks a person about the others.
    """
    book = students.book
    for submitter in sorted(filter(students.can_grade, students.submitters)):
        donor = _former_teammate_with_marks(students, before, submitter)
        if donor is None:
            continue
        state = students.states[submitter]
        if state.marks or state.grading.set_aside:
            continue
        with book.writing():
            book.put("student", {"id": submitter}, {})
            book.write_marks(submitter, as_set_aside(book.read(donor)[donor]))


def _former_teammate_with_marks(students: ClassList, before: ClassRecord, submitter: str) -> str | None:
    authors = students.class_record.sharing(submitter)
    former_teammates: set[str] = set()
    for author in authors:
        former_teammates.update(before.sharing(author))
    former_teammates -= set(authors)
    marked = [student for student in former_teammates if students.states[student].has_marks_by_hand]
    return min(marked, default=None)
