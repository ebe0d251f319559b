"""Taking back an act of the log.

Undoing puts back what the act's lines have as "before", wherever nobody has been at it since. So it never
overwrites later work: if Ana marks three identical answers, and Bo then marks one of them again, undoing
Ana's act takes back the other two. An undoing is an act too, and can itself be undone.
"""

from collections.abc import Mapping
from dataclasses import replace

from autograder.errors import Conflict
from autograder.grading.class_list import ClassList
from autograder.marking import rubrics
from autograder.marking.history import Act, acts_in, find_act
from autograder.marking.questions import ManualQuestion
from autograder.marking.versions import whole_rubric_version
from autograder.store.log import (
    AuditEntry,
    GivenToCell,
    OverrideChange,
    Revision,
    RubricChange,
    audit_entry,
    revision_between,
)
from autograder.store.records import StudentState


def undo(class_list: ClassList, questions: Mapping[str, ManualQuestion], act_id: str, by: str) -> list[str]:
    """Take an act back, and return the students who were left out because theirs has changed since.

    A rubric that goes back reaches those too, as any change to it does. Raises Conflict if there is nothing
    that can be taken back.
    """
    with class_list.book.writing():
        acts = acts_in(class_list.book.history())
        act = find_act(acts, act_id)
        if not act.can_be_undone:
            raise Conflict("That has been undone already." if act.is_undone else "That cannot be undone.")
        later_acts = acts[: acts.index(act)]
        left_out = _Undoing(class_list, questions, act, later_acts, by).apply()
    class_list.reload()
    return left_out


class _Undoing:
    """The undoing of one act, inside the caller's transaction. `later_acts` come newest first."""

    def __init__(
        self,
        class_list: ClassList,
        questions: Mapping[str, ManualQuestion],
        act: Act,
        later_acts: list[Act],
        by: str,
    ) -> None:
        self._class_list = class_list
        self._book = class_list.book
        self._questions = questions
        self._act = act
        self._later_acts = later_acts
        self._line = replace(audit_entry(by, "undo"), undoes=act.first.act)

    def apply(self) -> list[str]:
        """Take the act back, and return the students who were left out."""
        redone = self._redone_since()
        entries = [entry for entry in self._act.entries if entry.student and entry.revision]
        left_out = []
        for entry in entries:
            is_undone = redone.isdisjoint(_touched_by(entry)) and self._undo_for_student(entry)
            if not is_undone:
                left_out.append(entry.student)
        if self._act.rubric_change:
            self._undo_rubric(self._act.rubric_change)
        elif len(left_out) == len(entries):
            raise Conflict("That has been changed since, so it was left as it is now.")
        return left_out

    def _redone_since(self) -> set[tuple[str, object]]:
        """What later acts have set, and that still stands. It may be the very value that this act gave."""
        redone: set[tuple[str, object]] = set()
        for act in self._later_acts:
            if not (act.is_undone or act.first.undoes):
                for entry in act.entries:
                    redone |= _touched_by(entry)
        return redone

    def _undo_for_student(self, entry: AuditEntry) -> bool:
        """Put back what one student had, and log that. Returns False if theirs has changed since."""
        student, revision = entry.student, entry.revision
        assert revision
        line = replace(self._line, student=student, subject=entry.subject, change=_in_words(entry))
        if revision.override:
            return self._undo_override(revision.override, line)
        if not (
            self._class_list.can_grade(student) and _still_holds(revision, self._class_list.fetch(student))
        ):
            return False

        with self._class_list.editing(student) as state:
            before = state.copy()
            _put_back(revision, state)
            self._follow_rubrics(revision, state)
            self._book.log(replace(line, revision=revision_between(before, state, revision.is_side_effect)))
        return True

    def _follow_rubrics(self, revision: Revision, state: StudentState) -> None:
        """Let the marks that have come back follow any change to their rubric meanwhile."""
        cells = {change.before.cell for change in revision.cells}
        for act in reversed(self._later_acts):  # The oldest change shows how the rubric was then.
            question = self._questions.get(act.first.subject)
            if act.rubric_change and question and question.cell in cells:
                cells.remove(question.cell)
                now = self._book.rubrics_and_locks().rubric(question.key, question.scheme.items)
                rubrics.catch_up(state, question, act.rubric_change.before, now)

    def _undo_override(self, change: OverrideChange, line: AuditEntry) -> bool:
        now = self._book.overrides().get(line.student)
        if now is None or change.parts & OverrideChange(change.after, now).parts:
            return False
        restored = now
        if "excuse" in change.parts:
            restored = replace(restored, excused=change.before.excused)
        if "adjust" in change.parts:
            restored = replace(restored, adjustment=change.before.adjustment, reason=change.before.reason)
        self._book.write_override(line.student, restored)
        self._book.log(replace(line, revision=Revision(override=OverrideChange(now, restored))))
        return True

    def _undo_rubric(self, change: RubricChange) -> None:
        key = self._act.first.subject
        if key not in self._questions:
            raise Conflict(f"{key} is no longer a question that is marked by hand.")
        seen = whole_rubric_version(change.after)
        line = replace(self._line, subject=key)
        rubrics.replace_rubric(self._class_list, self._questions[key], seen, list(change.before), line)


def _touched_by(entry: AuditEntry) -> set[tuple[str, object]]:
    """What a line set, each after its student: some cells, the excusal or the adjustment."""
    things: set[object] = {entry.kind} if entry.kind in ("excuse", "adjust") else set()
    if entry.revision:
        things.update(change.after.cell for change in entry.revision.cells)
        things.update(entry.revision.override.parts if entry.revision.override else ())
    return {(entry.student, thing) for thing in things}


def _still_holds(revision: Revision, state: StudentState) -> bool:
    """Whether the student's marks and resolutions are still as a line of the log left them."""
    resolutions = state.grading.resolutions
    has_marks = all(GivenToCell.of(state, change.after.cell) == change.after for change in revision.cells)
    has_resolutions = all(resolutions.get(change.key, "") == change.after for change in revision.resolutions)
    return has_marks and has_resolutions


def _put_back(revision: Revision, state: StudentState) -> None:
    for change in revision.cells:
        change.before.put_into(state)
    resolutions = state.grading.resolutions | {change.key: change.before for change in revision.resolutions}
    state.grading = replace(
        state.grading, resolutions={key: text for key, text in resolutions.items() if text}
    )


def _in_words(undone: AuditEntry) -> str:
    """What the line that undoes this one says."""
    if undone.kind == "undo":
        return f"the undoing by {undone.by}"
    return f"what {undone.by} did: {undone.change}"
