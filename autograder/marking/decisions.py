"""What a person decides of one student's work: `mark`, `resolve`, a reply, `excuse` and `adjust`.

Each is one transaction with its line in the log. A mark or a resolution is about the work, and so holds for a
whole group. An excusal or an adjustment is the student's own.
"""

from dataclasses import replace
from typing import Any

from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.marking.validation import (
    clean_comment,
    is_number,
    name_in_log,
    require_range,
    require_same_points,
)
from autograder.model import Part, QuestionResult, Result, Standing, Status
from autograder.notes import GIVEN_ZERO, Note
from autograder.store.hand_marks import set_comment, set_total
from autograder.store.log import AuditEntry, OverrideChange, Revision, audit_entry, revision_between
from autograder.store.mark_notes import SCHEME_CHANGED
from autograder.store.records import Override, is_name_of
from autograder.store.regrade_notes import is_note_on
from autograder.store.rescaling import Settlement, settle_marks
from autograder.store.resolutions import resolution_keys

_SECONDS_BETWEEN_BACKUPS = 600


def mark(
    class_list: ClassList, student: str, target: str, score: float | None, comment: str, by: str
) -> None:
    """Set a question's total, or the score of the test with the id `target`. None takes the mark back."""
    submitter = _graded_submitter(class_list, student)
    with class_list.editing(submitter) as state:
        question, parts = _find_target(class_list.result_in(state), target)
        for part in parts:
            cell = question.notebook, part.grade_id
            if cell not in state.marks:
                raise UserError(f"The tests of {target} have changed. {class_list.run_grade_advice}")
            require_same_points(class_list, state, cell)
        require_range(target, score, round(sum(part.points for part in parts), 6))

        before = state.copy()
        change = set_total(state, question.notebook, parts, None if score is None else float(score))
        if comment:
            _, _, grade_id = target.rpartition("/")
            is_about_a_test = grade_id != question.grade_id
            change += set_comment(state, question.cell, clean_comment(comment), append=is_about_a_test)
        entry = audit_entry(
            name_in_log(by), "mark", student=submitter, subject=target, change=change, why=comment
        )
        class_list.book.log(replace(entry, revision=revision_between(before, state)))
    if comment and question.cell not in class_list.fetch(submitter).comments:
        class_list.listener.message(f"{target} has no answer cell to hold a comment, so only the log has it.")
    back_up_now_and_then(class_list)


def resolve(class_list: ClassList, student: str, why: str, by: str, zero: bool = False) -> list[Note]:
    """Close the open notes on a student's work, and return them with their resolution.

    With `zero`, unreadable work also gets 0. That is kept as a resolution, so it holds for these files alone.
    """
    standing = _current_standing(class_list, student)
    if zero and standing.is_graded:
        raise UserError(f"The work of {student} is graded. Only unreadable work can be resolved with 0.")
    notes = [note for note in standing.notes if note.is_open]
    if zero and standing.score is None:
        notes.append(GIVEN_ZERO)
    return _close(class_list, standing.student, notes, why, by, reply="") if notes else []


def answer_requests(
    class_list: ClassList, student: str, text: str, why: str, by: str, number: int | None = None
) -> list[Note]:
    """Answer the request for a regrade with that `number`, or else all of them. Other notes stay open."""
    standing = _current_standing(class_list, student)
    requests = class_list.states[standing.student].grading.requests
    meant = [request for request in requests if number in (None, request.number)]
    notes = [note for note in standing.notes if note.is_open and any(is_note_on(one, note) for one in meant)]
    if not notes:
        raise UserError(f"{student} has no open request for a regrade. Someone may have answered it.")
    if not clean_comment(text):
        raise UserError("Write the reply first.")
    return _close(class_list, standing.student, notes, why, by, clean_comment(text))


def _current_standing(class_list: ClassList, student: str) -> Standing:
    """The standing of the work that counts for a student. Raises UserError unless it is graded as it is."""
    submitter = _graded_submitter(class_list, student)
    if not class_list.is_current(submitter):
        raise UserError(f"The files of {submitter} have changed. {class_list.run_grade_advice}")
    return class_list.standing_of_work(submitter)


def _close(
    class_list: ClassList, submitter: str, notes: list[Note], why: str, by: str, reply: str
) -> list[Note]:
    """Resolve these notes. The student reads `reply` under each request for a regrade among them."""
    codes = ", ".join(note.code for note in notes)
    texts = " ".join(str(note) for note in notes)
    if reply:
        texts += f" The reply: “{reply}”"
    entry = audit_entry(name_in_log(by), "resolve", student=submitter, subject=codes, change=texts, why=why)
    day = entry.when.astimezone(class_list.course.settings.zone).date()
    ending = f": {why}" if why else "."
    resolution = f"(Resolved by {entry.by} on {day}{ending})"
    work = class_list.handed_in(submitter).work
    resolutions = {key: resolution for note in notes for key in resolution_keys(note, work)}

    # To resolve a mark from another mark scheme is to keep it.
    unsettled_ids = {note.subject for note in notes if note.code == SCHEME_CHANGED}
    with class_list.editing(submitter) as state:
        before = state.copy()
        requests = tuple(
            replace(request, reply=reply) if any(is_note_on(request, note) for note in notes) else request
            for request in state.grading.requests
        )
        all_resolutions = state.grading.resolutions | resolutions
        state.grading = replace(state.grading, resolutions=all_resolutions, requests=requests)
        for notebook, grade_id in list(state.marks):
            if grade_id in unsettled_ids:
                settle_marks(state, (notebook, grade_id), Settlement.KEEP, rubric=())
        class_list.book.log(replace(entry, revision=revision_between(before, state, is_side_effect=True)))
    back_up_now_and_then(class_list)
    return [replace(note, resolution=resolution) for note in notes]


def excuse(class_list: ClassList, student: str, why: str, undo: bool, by: str) -> None:
    """Excuse a student from the assignment, or take that back with `undo`."""
    _require_student_and_reason(class_list, student, why)
    if undo and student in class_list.class_record.excused:
        raise UserError(
            f"The LMS has {student} as excused. Lift that there, and run `collect` with its roster."
        )
    words = {True: "excused", False: "not excused"}
    change = f"from {words[class_list.override(student).excused]} to {words[not undo]}"
    entry = audit_entry(name_in_log(by), "excuse", student=student, change=change, why=why)
    _save_override(class_list, entry, excused=not undo)


def adjust(class_list: ClassList, student: str, points: float, why: str, by: str) -> None:
    """Add `points` to one student's score, in place of any earlier adjustment."""
    _require_student_and_reason(class_list, student, why)
    limit = class_list.source.max_score
    if not (is_number(points) and abs(points) <= limit):
        raise UserError(f"An adjustment must be a number from {-limit:g} to {limit:g}, not {points!r}.")
    if points:
        status = class_list.standing(student).status
        if status in (Status.MISSING, Status.EXCUSED):
            raise UserError(f"{student} is {status}, and so has no score to adjust.")
    change = f"from {class_list.override(student).adjustment:+g} to {float(points):+g}"
    entry = audit_entry(name_in_log(by), "adjust", student=student, change=change, why=why)
    _save_override(class_list, entry, adjustment=float(points), reason=why)


def back_up_now_and_then(class_list: ClassList) -> None:
    """Back the gradebook up after a change, unless that was done lately."""
    class_list.back_up(unless_within=_SECONDS_BETWEEN_BACKUPS)


def _save_override(class_list: ClassList, entry: AuditEntry, **changes: Any) -> None:
    """Change those fields of the override of the student whom `entry` is about, and log it."""
    student = entry.student
    known_as = tuple(sorted(class_list.identities[student].keys))
    inherited = class_list.overrides.get(student, Override())  # which may be stored under an earlier id
    with class_list.book.writing():
        override = class_list.book.overrides().get(student, inherited)
        changed = replace(override, known_as=known_as, **changes)
        class_list.book.write_override(student, changed)
        class_list.book.log(replace(entry, revision=Revision(override=OverrideChange(override, changed))))
    class_list.reload()
    back_up_now_and_then(class_list)


def _require_student_and_reason(class_list: ClassList, student: str, why: str) -> None:
    if class_list.require(student) not in class_list.students:
        members = ", ".join(class_list.class_record.group_of[student].members)
        raise UserError(f"{student} is a group's folder. Name one of its members: {members}.")
    if not why.strip():
        raise UserError("Give the reason, with --reason. It goes into the log.")


def _graded_submitter(class_list: ClassList, student: str) -> str:
    """Whose folder counts for this student. Raises UserError unless its work has been graded."""
    submitter = class_list.submitter(class_list.require(student))
    if not (class_list.can_grade(submitter) and class_list.result_in(class_list.states[submitter])):
        reason = class_list.standing_of_work(submitter).notes[0]
        raise UserError(f"{student} has no graded work. {reason}")
    return submitter


def _find_target(result: Result | None, target: str) -> tuple[QuestionResult, list[Part]]:
    """The question that `target` names, with all its parts; or that test's question, with the test alone.

    With several notebooks, an id needs its notebook's name only where two of them have it.
    """
    if not result or result.unreadable:
        raise UserError(
            "Unreadable work has nothing to mark. Put a good copy in submitted/, and grade it. "
            "Or give it 0 with `pokergrade resolve --zero`."
        )
    found = {}
    for question in result.questions:
        parts_by_id = {part.grade_id: [part] for part in question.parts}
        parts_by_id[question.grade_id] = list(question.parts)
        for grade_id, parts in parts_by_id.items():
            if is_name_of(target, (question.notebook, grade_id)):
                found[f"{question.notebook}/{grade_id}"] = question, parts
    if not found:
        keys = ", ".join(question.key for question in result.questions)
        raise UserError(f"{target!r} is no question, and no test's id. Choose from: {keys}.")
    if len(found) > 1:
        raise UserError(f"{target!r} is in several notebooks. Choose from: {', '.join(found)}.")
    [match] = found.values()
    return match
