"""What a person decides of a student's work. These take no lock on the course, so a long run can go on."""

import getpass
import numbers
import re
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from autograder.course.source import has_tests
from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.model import Part, QuestionResult, Result, Status
from autograder.notes import Note
from autograder.store.hand_marks import set_comment, set_total
from autograder.store.mark_notes import SCHEME_CHANGED
from autograder.store.records import AuditEntry, CellKey, Override, StudentState
from autograder.store.rescaling import Settlement, settle_marks
from autograder.store.standing import resolution_keys

BACKUP_SECONDS = 600  # while marking goes on


def mark(students: ClassList, student: str, target: str, score: float | None, comment: str, by: str) -> None:
    student = _graded_holder(students, student)
    with students.editing(student) as state:
        question, parts = _find(students.result_in(state), target)
        for cell in ((question.notebook, part.grade_id) for part in parts):
            if cell not in state.marks:
                raise UserError(f"The tests of {target} have changed. {students.run_grade}")
            require_same_points(students, state, cell)
        require_range(target, score, round(sum(part.points for part in parts), 6))
        change = set_total(state, question.notebook, parts, None if score is None else float(score))
        if comment:
            is_of_a_test = target.rpartition("/")[2] != question.grade_id
            change += set_comment(state, question, clean_comment(comment), is_of_a_test)
        students.book.log(
            AuditEntry(datetime.now(UTC), name_in_log(by), "mark", student, target, change, comment)
        )
    if comment and question.cell not in students.fetch(student).comments:
        students.listener.message(f"{target} has no answer cell to hold a comment, so only the log has it.")
    students.back_up(unless_within=BACKUP_SECONDS)


def resolve(students: ClassList, student: str, why: str, by: str) -> list[Note]:
    student = _graded_holder(students, student)
    if not students.is_current(student):
        raise UserError(f"The files of {student} have changed. {students.run_grade}")
    if notes := [note for note in students.standing_of_work(student).notes if note.is_open]:
        codes, texts = ", ".join(note.code for note in notes), " ".join(map(str, notes))
        act = AuditEntry(datetime.now(UTC), name_in_log(by), "resolve", student, codes, texts, why)
        day = act.when.astimezone(students.course.settings.zone).date()
        words = f"(Resolved by {act.by} on {day}{f': {why}' if why else '.'})"
        work = students.handed_in(student).work
        closed = {key: words for note in notes for key in resolution_keys(note, work)}
        kept = {note.subject for note in notes if note.code == SCHEME_CHANGED}
        with students.editing(student) as state:
            state.grading = replace(state.grading, resolutions=state.grading.resolutions | closed)
            for cell in [cell for cell in state.marks if cell[1] in kept]:
                settle_marks(state, cell, Settlement.KEEP, rubric=())
            students.book.log(act)
        students.back_up(unless_within=BACKUP_SECONDS)
        return [replace(note, resolution=words) for note in notes]
    return []


def excuse(students: ClassList, student: str, why: str, undo: bool, by: str) -> None:
    _require_reason(students, student, why)
    if undo and student in students.enrolment.excused:
        raise UserError(
            f"The LMS has {student} as excused. Lift that there, and run `collect` with its roster."
        )
    words = {True: "excused", False: "not excused"}
    change = f"from {words[students.ruling(student).excused]} to {words[not undo]}"
    _rule(
        students,
        AuditEntry(datetime.now(UTC), name_in_log(by), "excuse", student, "", change, why),
        excused=not undo,
    )


def adjust(students: ClassList, student: str, points: float, why: str, by: str) -> None:
    _require_reason(students, student, why)
    most = students.source.max_score
    if not (_is_number(points) and abs(points) <= most):
        raise UserError(f"An adjustment must be a number from {-most:g} to {most:g}, not {points!r}.")
    if points and (status := students.standing(student).status) in (Status.MISSING, Status.EXCUSED):
        raise UserError(f"{student} is {status}, and so has no score to adjust.")
    change = f"from {students.ruling(student).adjustment:+g} to {float(points):+g}"
    act = AuditEntry(datetime.now(UTC), name_in_log(by), "adjust", student, "", change, why)
    _rule(students, act, adjustment=float(points), reason=why)


def _rule(students: ClassList, act: AuditEntry, **changes: Any) -> None:
    known_as = tuple(sorted(students.identities[act.student].keys))
    inherited = students.rulings.get(act.student, Override())
    with students.book.writing():
        ruling = students.book.rulings().get(act.student, inherited)
        students.book.write_ruling(act.student, replace(ruling, known_as=known_as, **changes))
        students.book.log(act)
    students.reload()
    students.back_up(unless_within=BACKUP_SECONDS)


def _require_reason(students: ClassList, student: str, why: str) -> None:
    if students.require(student) not in students.students:
        members = ", ".join(students.enrolment.group_of[student].members)
        raise UserError(f"{student} is a group's folder. Name one of its members: {members}.")
    if not why.strip():
        raise UserError("Give the reason, with --reason. It goes into the log.")


def require_same_points(students: ClassList, state: StudentState, cell: CellKey) -> None:
    """A mark has no clear meaning while the source, the gradebook and the result disagree on its maximum."""
    result = students.result_in(state)
    questions = (one for one in result.questions if one.notebook == cell[0]) if result else ()
    maxima = {part.points for question in questions for part in question.parts if part.grade_id == cell[1]}
    if box := state.grading.box(cell):
        maxima.add(box.points)
    is_source_unchanged = state.grading.setup and has_tests(state.grading.setup, students.tests)
    if not is_source_unchanged:  # the plan is slow to make
        planned = (one for nb in students.plan.notebooks if nb.name == cell[0] for one in nb.cells)
        maxima |= {one.points or 0.0 for one in planned if one.grade_id == cell[1]}
    if len(maxima) > 1:
        raise points_have_changed(students, cell[1])


def points_have_changed(students: ClassList, target: str) -> Conflict:
    return Conflict(f"The points of {target} have changed since grading. {students.run_grade}")


def require_range(target: str, score: float | None, most: float) -> None:
    if score is not None and not (_is_number(score) and 0 <= score <= most):
        raise UserError(f"The mark for {target} must be a number from 0 to {most:g}, not {score!r}.")


def typed_number(text: str) -> float | None:
    """2.5 or 2,5. None for an empty box."""
    plain = text.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if plain and not re.fullmatch(r"[+-]?(\d{1,9}\.?\d*|\.\d+)", plain):
        raise UserError(f"{text.strip()[:40]!r} is not a number. Write it as 2.5 or 2,5.")
    return round(float(plain), 6) + 0.0 if plain else None


def clean_comment(comment: str) -> str:
    return comment.replace("\r\n", "\n").replace("\0", "").strip().encode("utf-8", "replace").decode()


def last_marker(students: ClassList, student: str, question: str) -> str:
    acts = [act for act in students.book.history(student) if (act.kind, act.subject) == ("mark", question)]
    return acts[-1].by if acts else ""


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _graded_holder(students: ClassList, student: str) -> str:
    holder = students.holder(students.require(student))
    if not (students.can_grade(holder) and students.result_in(students.states[holder])):
        raise UserError(f"{student} has no graded work. {students.standing_of_work(holder).notes[0]}")
    return holder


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


def name_in_log(by: str) -> str:
    try:
        return by or getpass.getuser()
    except (OSError, KeyError):
        raise UserError("This account has no name for the log. Give yours, with --by.") from None
