"""What a person does to a graded submission. These take no lock on the course, so a long run can go on."""

import getpass
import numbers
from dataclasses import replace
from datetime import UTC, datetime

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.model import Part, QuestionResult, Result
from autograder.notes import Note
from autograder.store.hand_marks import set_comment, set_total
from autograder.store.records import Act
from autograder.store.standing import resolution_keys

_BACKUP_SECONDS = 600  # while marking goes on


def mark(students: ClassList, student: str, target: str, score: float | None, comment: str, by: str) -> None:
    _require_graded(students, student)
    with students.editing(student) as state:
        question, parts = _find(students.result_in(state), target)
        most = round(sum(part.points for part in parts), 6)
        is_number = isinstance(score, numbers.Real) and not isinstance(score, bool)
        if score is not None and not (is_number and 0 <= score <= most):
            raise UserError(f"The mark for {target} must be a number from 0 to {most:g}, not {score!r}.")
        if any((question.notebook, part.grade_id) not in state.marks for part in parts):
            raise UserError(f"The tests of {target} have changed. {students.run_grade}")
        change = set_total(state, question.notebook, parts, None if score is None else float(score))
        if comment:
            change += set_comment(state, question, comment, target.rpartition("/")[2] != question.grade_id)
        students.book.log(Act(datetime.now(UTC), _who(by), "mark", student, target, change, comment))
    if comment and question.cell not in students.book.read(student)[student].comments:
        students.listener.message(f"{target} has no answer cell to hold a comment, so only the log has it.")
    students.back_up(unless_within=_BACKUP_SECONDS)


def resolve(students: ClassList, student: str, why: str, by: str) -> list[Note]:
    _require_graded(students, student)
    if not students.is_current(student):
        raise UserError(f"The files of {student} have changed. {students.run_grade}")
    if notes := [note for note in students.standing(student).notes if note.is_open]:
        codes, texts = ", ".join(note.code for note in notes), " ".join(map(str, notes))
        act = Act(datetime.now(UTC), _who(by), "resolve", student, codes, texts, why)
        day = act.when.astimezone(students.course.settings.zone).date()
        words = f"(Resolved by {act.by} on {day}{f': {why}' if why else '.'})"
        closed = {key: words for note in notes for key in resolution_keys(note, students.handed_in(student))}
        with students.editing(student) as state:
            state.grading = replace(state.grading, resolutions=state.grading.resolutions | closed)
            students.book.log(act)
        students.back_up(unless_within=_BACKUP_SECONDS)
        return [replace(note, resolution=words) for note in notes]
    return []


def _require_graded(students: ClassList, student: str) -> None:
    if not (students.can_grade(students.require(student)) and students.result_in(students.states[student])):
        raise UserError(f"{student} has no graded work. {students.standing(student).notes[0]}")


def _find(result: Result | None, target: str) -> tuple[QuestionResult, list[Part]]:
    """With several notebooks, an id needs its notebook's name only where two of them have it."""
    if not result or result.unreadable:
        raise UserError("Unreadable work has nothing to mark. Put a good copy in submitted/, and grade it.")
    found = {}
    for question in result.questions:
        tests = {part.grade_id: [part] for part in question.parts}
        for grade_id, parts in (tests | {question.grade_id: list(question.parts)}).items():
            if target in (grade_id, f"{question.notebook}/{grade_id}"):
                found[f"{question.notebook}/{grade_id}"] = (question, parts)
    if len(found) != 1:
        problem = "is in several notebooks" if found else "is no question, and no test's id"
        choices = ", ".join(found or [question.key for question in result.questions])
        raise UserError(f"{target!r} {problem}. Choose from: {choices}.")
    return found.popitem()[1]


def _who(by: str) -> str:
    try:
        return by or getpass.getuser()
    except (OSError, KeyError):
        raise UserError("This account has no name for the log. Give yours, with --by.") from None
