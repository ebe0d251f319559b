"""What a person does to a graded submission. These take no lock on the course, so a long run can go on."""

import getpass
import numbers
from dataclasses import replace
from datetime import UTC, datetime

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.model import Part, QuestionResult, Result
from autograder.notes import Note
from autograder.store.hand_marks import shared_out
from autograder.store.records import Act, Mark, StudentState
from autograder.store.standing import keys_of

_BACKUP_SECONDS = 600  # while marking goes on


def mark(
    students: ClassList, student: str, target: str, score: float | None, comment: str | None, by: str | None
) -> None:
    _graded(students, student, students.states[student])
    with students.editing(student) as state:
        question, parts = _find(_graded(students, student, state), target, student)
        keys, most = (
            [(question.notebook, part.grade_id) for part in parts],
            sum(part.points for part in parts),
        )
        is_number = isinstance(score, numbers.Real) and not isinstance(score, bool)
        if score is not None and not (is_number and 0 <= score <= most + 1e-9):
            raise UserError(f"The mark for {target} must be a number from 0 to {most:g}, not {score!r}.")
        if not state.marks.keys() >= {*keys}:
            raise UserError(
                f"The tests of {target} have changed. Run `pokergrade grade {students.assignment}`."
            )

        old = [state.marks[key] for key in keys]
        by_hand = [
            replace(part, score=mark.auto if mark.manual is None else mark.manual)
            for part, mark in zip(parts, old, strict=True)
        ]
        before = sum(part.score or 0.0 for part in by_hand) + sum(mark.extra_credit or 0.0 for mark in old)
        scores = [None] * len(parts) if score is None else shared_out(float(score), by_hand)
        for key, manual in zip(keys, scores, strict=True):
            state.marks[key] = Mark(state.marks[key].auto, manual)
        change = f"{before:g} to {'the automatic score' if score is None else format(float(score), 'g')}"

        if comment is not None:
            key = (question.notebook, question.grade_id)
            earlier, text = state.comments.get(key, ""), comment.encode("utf-8", "replace").decode()
            if earlier and target.rpartition("/")[2] != question.grade_id:  # a test has no comment of its own
                text = earlier if text in earlier else f"{earlier}\n{text}"
            state.comments[key] = text
            change += f"; the comment was {earlier!r}" * (earlier not in text)
        students.book.log(_act("mark", by, student, target, change, comment or ""))
    students.back_up(unless_within=_BACKUP_SECONDS)


def resolve(students: ClassList, student: str, why: str, by: str | None) -> list[Note]:
    _graded(students, student, students.states[student])
    if not students.is_current(student):
        raise UserError(f"The files of {student} have changed. Run `pokergrade grade {students.assignment}`.")
    if notes := [note for note in students.standing(student).notes if note.is_open]:
        act = _act("resolve", by, student, ", ".join(n.code for n in notes), " ".join(map(str, notes)), why)
        day = act.when.astimezone(students.course.settings.zone).date()
        words = f"(Resolved by {act.by} on {day}{f': {why}' if why else '.'})"
        closed = {key: words for note in notes for key in keys_of(note, students.handed_in(student))}
        with students.editing(student) as state:
            state.grading = replace(state.grading, resolutions=state.grading.resolutions | closed)
            students.book.log(act)
        students.back_up(unless_within=_BACKUP_SECONDS)
    return notes


def _graded(students: ClassList, student: str, state: StudentState) -> Result:
    if not (students.can_grade(students.require(student)) and (result := students.result_in(state))):
        raise UserError(f"{student} has no graded work. {students.standing(student).notes[0]}")
    return result


def _find(result: Result, target: str, student: str) -> tuple[QuestionResult, list[Part]]:
    """With several notebooks, an id needs its notebook's name only where two of them have it."""
    if result.unreadable:
        raise UserError(f"The work of {student} is unreadable, so it has nothing to mark. {result.notes[0]}")
    found = {}
    for question in result.questions:
        choices = {part.grade_id: [part] for part in question.parts} | {
            question.grade_id: list(question.parts)
        }
        for grade_id, parts in choices.items():
            if target in (grade_id, f"{question.notebook}/{grade_id}"):
                found[f"{question.notebook}/{grade_id}"] = (question, parts)
    if len(found) != 1:
        problem = "is in several notebooks" if found else "is no question, and no test's id"
        raise UserError(
            f"{target!r} {problem}. Choose from: {', '.join(found or [q.key for q in result.questions])}."
        )
    return found.popitem()[1]


def _act(kind: str, by: str | None, student: str, subject: str, change: str, why: str) -> Act:
    try:
        by = by or getpass.getuser()
    except (OSError, KeyError):
        raise UserError("This account has no name for the log. Give yours, with --by.") from None
    return Act(datetime.now(UTC), by, kind, student, subject, change, why)
