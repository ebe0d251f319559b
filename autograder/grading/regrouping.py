"""Marks that go along when a group's work comes to count under another folder.

Results are stored under one member's folder. If that member leaves the group or the course, the next
`collect` files the same work under another member, who has no marks yet.
"""

from autograder.grading.class_list import ClassList
from autograder.roster.enrolment import Enrolment
from autograder.store.hand_marks import as_set_aside


def pass_marks_on(students: ClassList, before: Enrolment) -> None:
    """Give ungraded work a copy of what its authors' former group was given by hand.

    The copy is set aside, so grading counts it for unchanged answers and asks a person about the others.
    """
    book, states = students.book, students.states
    for holder in sorted(filter(students.can_grade, students.submitters)):
        authors = students.enrolment.sharing(holder)
        former = {one for author in authors for one in before.sharing(author)} - set(authors)
        marked = [one for one in sorted(former) if states[one].has_marks_by_hand]
        if marked and not (states[holder].marks or states[holder].grading.set_aside):
            with book.writing():
                book.put("student", {"id": holder}, {})
                book.write_marks(holder, as_set_aside(book.read(marked[0])[marked[0]]))
