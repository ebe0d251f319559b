"""Moving and deleting all rows of an assignment or of a student: nbgrader's, and ours beside them."""

from collections.abc import Callable
from dataclasses import replace

from autograder.store.gradebook import Gradebook
from autograder.store.own_tables import LOG, RECORD, RULING, TABLES, WORK
from autograder.store.planned_cells import sync_notebooks
from autograder.store.records import AuditEntry

_SUBMISSIONS = """SELECT sa.id, sa.extension FROM submitted_assignment sa
    JOIN assignment a ON sa.assignment_id = a.id WHERE a.name = :assignment AND sa.student_id = :student"""


def has_work_by_hand(book: Gradebook) -> bool:
    """Whether people have marked, commented on or decided anything in this assignment."""
    states = book.read().values()
    given = (one.has_marks_by_hand or one.grading.set_aside or one.grading.resolutions for one in states)
    return any(given) or bool(book.rulings())


def rename_assignment_rows(book: Gradebook, new: str) -> None:
    """What the gradebook has under the new name makes way."""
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
    acts = book.history()
    book.delete(LOG, assignment=book.assignment)
    for act in acts:
        book.log(change(act))


def hand_over_rows(book: Gradebook, student: str, heir: str) -> None:
    """Store a group's result and marks under another member. Excusals and adjustments are each one's own."""
    key = {"assignment": book.assignment, "student": student}
    submissions = book.run(_SUBMISSIONS, **key)
    if not (submissions or book.select(RECORD, "format", **key)):
        return
    # A group has the longest of its members' extensions.
    rows = [*submissions, *book.run(_SUBMISSIONS, assignment=book.assignment, student=heir)]
    extension = max((extension for _, extension in rows if extension), default=None)
    _delete_results(book, heir)
    book.put("student", {"id": heir}, {})
    for submission, _ in submissions:
        book.put("submitted_assignment", {"id": submission}, {"student_id": heir, "extension": extension})
    for table in (RECORD, WORK):
        sql = f"UPDATE {table} SET student = :heir WHERE assignment = :assignment AND student = :student"
        book.run(sql, heir=heir, **key)

    def handed_over(act: AuditEntry) -> AuditEntry:
        is_of_the_work = act.student == student and act.kind not in ("excuse", "adjust")
        return replace(act, student=heir) if is_of_the_work else act

    rewrite_log(book, handed_over)


def delete_student_rows(book: Gradebook, student: str) -> None:
    """Those of this assignment. nbgrader's row for the student goes with the last of their results."""
    _delete_results(book, student)
    for table in (RULING, LOG):
        book.delete(table, assignment=book.assignment, student=student)
    has_records = book.select(RECORD, "format", student=student)
    if not (has_records or book.select("submitted_assignment", "id", student_id=student)):
        book.delete("student", id=student)


def _delete_results(book: Gradebook, student: str) -> None:
    for submission, _ in book.run(_SUBMISSIONS, assignment=book.assignment, student=student):
        for (notebook,) in book.select("submitted_notebook", "id", assignment_id=submission):
            book.delete("grade", notebook_id=notebook)
            book.delete("comment", notebook_id=notebook)
        book.delete("submitted_notebook", assignment_id=submission)
        book.delete("submitted_assignment", id=submission)
    for table in (RECORD, WORK):
        book.delete(table, assignment=book.assignment, student=student)
