"""Moving and deleting all rows of an assignment or of a student: nbgrader's, and ours beside them.

Call the functions that change rows inside `Gradebook.writing`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from autograder.store.gradebook import Gradebook
from autograder.store.log import AuditEntry
from autograder.store.own_tables import LOG, OVERRIDES, RECORDS, TABLES, WORK
from autograder.store.planned_cells import sync_notebooks

_SUBMISSIONS = """SELECT sa.id, sa.extension FROM submitted_assignment sa
    JOIN assignment a ON sa.assignment_id = a.id WHERE a.name = :assignment AND sa.student_id = :student"""


def has_work_by_hand(book: Gradebook) -> bool:
    """Whether people have marked, commented on or decided anything in this assignment."""
    for state in book.read().values():
        if state.has_marks_by_hand or state.grading.set_aside or state.grading.resolutions:
            return True
    return bool(book.overrides())


def rename_assignment_rows(book: Gradebook, new: str) -> None:
    """Store the assignment under a new name. Whatever the gradebook has under that name is deleted."""
    for (assignment_id,) in book.select("assignment", "id", name=new):
        sync_notebooks(book, assignment_id, ())
        book.delete("submitted_assignment", assignment_id=assignment_id)
        book.delete("assignment", id=assignment_id)
    names = {"old": book.assignment, "new": new}
    book.run("UPDATE assignment SET name = :new WHERE name = :old", **names)
    for table in TABLES:
        book.delete(table, assignment=new)
        book.run(f"UPDATE {table} SET assignment = :new WHERE assignment = :old", **names)


def rewrite_log(book: Gradebook, change: Callable[[AuditEntry], AuditEntry]) -> None:
    """Replace each line of the assignment's log by what `change` makes of it."""
    entries = book.history()
    book.delete(LOG, assignment=book.assignment)
    for entry in entries:
        book.log(change(entry))


def hand_over_rows(book: Gradebook, student: str, teammate: str) -> None:
    """Store a group's result and marks under another member. Excusals and adjustments are each one's own."""
    key = {"assignment": book.assignment, "student": student}
    submissions = _submissions(book, student)
    if not (submissions or book.select(RECORDS, "format", **key)):
        return
    # A group has the longest of its members' extensions.
    extensions = [extension for _, extension in submissions + _submissions(book, teammate) if extension]
    new_owner = {"student_id": teammate, "extension": max(extensions, default=None)}

    _delete_results(book, teammate)
    book.put("student", {"id": teammate}, {})
    for submission_id, _ in submissions:
        book.put("submitted_assignment", {"id": submission_id}, new_owner)
    for table in (RECORDS, WORK):
        sql = f"UPDATE {table} SET student = :teammate WHERE assignment = :assignment AND student = :student"
        book.run(sql, teammate=teammate, **key)

    def handed_over(entry: AuditEntry) -> AuditEntry:
        is_about_the_work = entry.student == student and entry.kind not in ("excuse", "adjust")
        return replace(entry, student=teammate) if is_about_the_work else entry

    rewrite_log(book, handed_over)


def delete_student_rows(book: Gradebook, student: str) -> None:
    """Delete a student's rows in this assignment. Their own row goes with the last of their results."""
    _delete_results(book, student)
    for table in (OVERRIDES, LOG):
        book.delete(table, assignment=book.assignment, student=student)
    has_records = book.select(RECORDS, "format", student=student)
    if not (has_records or book.select("submitted_assignment", "id", student_id=student)):
        book.delete("student", id=student)


def _submissions(book: Gradebook, student: str) -> list[Any]:
    """The id and the extension of the student's row in `submitted_assignment`, if there is one."""
    return book.run(_SUBMISSIONS, assignment=book.assignment, student=student)


def _delete_results(book: Gradebook, student: str) -> None:
    for submission_id, _ in _submissions(book, student):
        for (notebook_id,) in book.select("submitted_notebook", "id", assignment_id=submission_id):
            book.delete("grade", notebook_id=notebook_id)
            book.delete("comment", notebook_id=notebook_id)
        book.delete("submitted_notebook", assignment_id=submission_id)
        book.delete("submitted_assignment", id=submission_id)
    for table in (RECORDS, WORK):
        book.delete(table, assignment=book.assignment, student=student)
