"""The log as people read it: as acts, each of which can be undone, and as who gave a mark.

Undoing puts back what an act's lines have as "before", wherever "after" still holds. So it never overwrites
later work: if Ana marks three identical answers, and Bo then changes one of them, undoing Ana's act takes
back the other two. An undoing is an act too, and can itself be undone.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.marking import rubrics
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
from autograder.store.records import CellKey, StudentState


@dataclass(frozen=True)
class Act:
    """One thing that a person did, with its lines in the log."""

    entries: list[AuditEntry]
    is_undone: bool

    @property
    def first(self) -> AuditEntry:
        return self.entries[0]

    @property
    def students(self) -> list[str]:
        return list(dict.fromkeys(entry.student for entry in self.entries if entry.student))

    @property
    def rubric_change(self) -> RubricChange | None:
        changes = (entry.revision.rubric for entry in self.entries if entry.revision)
        return next(filter(None, changes), None)

    @property
    def can_be_undone(self) -> bool:
        return not self.is_undone and any(entry.revision for entry in self.entries)

    @property
    def is_instructors(self) -> bool:
        """Whether it is an excusal or an adjustment, or the undoing of one. Markers cannot do those."""
        return any(entry.revision and entry.revision.override for entry in self.entries)


def acts_in(entries: Iterable[AuditEntry]) -> list[Act]:
    """Gather the lines of the log, which come oldest first, into acts, newest first."""
    by_act: dict[object, list[AuditEntry]] = {}
    for number, entry in enumerate(entries):
        by_act.setdefault(entry.act or number, []).append(entry)

    acts = []
    undone = set()
    for act_id, lines in reversed(by_act.items()):
        act = Act(lines, is_undone=act_id in undone)
        if not act.is_undone:
            undone.add(act.first.undoes)
        acts.append(act)
    return acts


def marker_of(class_list: ClassList, student: str, state: StudentState, cells: Collection[CellKey]) -> str:
    """Who last marked any of these cells, or "" if they have changed outside the log, as in formgrader."""
    logged: dict[CellKey, GivenToCell] = {}
    marker = ""
    for entry in class_list.book.history(student):
        revision = entry.revision or Revision()
        for change in revision.cells:
            if change.after.cell not in cells:
                continue
            logged[change.after.cell] = change.after
            if not revision.is_side_effect:
                marker = entry.by
    is_accounted_for = all(_is_as_logged(state, cell, logged.get(cell)) for cell in cells)
    return marker if is_accounted_for else ""


def _is_as_logged(state: StudentState, cell: CellKey, logged: GivenToCell | None) -> bool:
    if logged is None:
        return not state.is_marked(cell)
    now = GivenToCell.of(state, cell)
    scores = (
        [now.score, now.original.score] if now.original else [now.score]
    )  # It may have been scaled since.
    return logged.score in scores and (logged.extra_credit, logged.comment) == (now.extra_credit, now.comment)


def find_act(class_list: ClassList, act_id: str) -> Act:
    """Look an act up. Raises UserError if the log has none with that id."""
    for act in acts_in(class_list.book.history()):
        if act_id and act.first.act == act_id:
            return act
    raise UserError("The history has no such entry.")


def undo(class_list: ClassList, questions: Mapping[str, ManualQuestion], act_id: str, by: str) -> list[str]:
    """Take an act back, and return the students who were left out because theirs has changed since.

    Raises Conflict if there is nothing that can be taken back.
    """
    with class_list.book.writing():
        act = find_act(class_list, act_id)
        if not act.can_be_undone:
            raise Conflict("That has been undone already." if act.is_undone else "That cannot be undone.")
        undoing = replace(audit_entry(by, "undo"), undoes=act_id)
        rubric_change = act.rubric_change
        # Where the rubric goes back too, the marks fit it as they were.
        to_catch_up = [] if rubric_change else list(questions.values())
        left_out = []
        for entry in act.entries:
            if not (entry.student and entry.revision):
                continue
            line = replace(undoing, student=entry.student, subject=entry.subject, change=_in_words(entry))
            if not _undo_for_student(class_list, entry.revision, line, to_catch_up):
                left_out.append(entry.student)

        if rubric_change:
            _undo_rubric(class_list, questions, rubric_change, replace(undoing, subject=act.first.subject))
        elif len(left_out) == len(act.students):
            raise Conflict("That has been changed since, so it was left as it is now.")
    class_list.reload()
    return left_out


def _in_words(undone: AuditEntry) -> str:
    """What the line that undoes this one says."""
    if undone.kind == "undo":
        return f"the undoing by {undone.by}"
    return f"what {undone.by} did: {undone.change}"


def _undo_rubric(
    class_list: ClassList, questions: Mapping[str, ManualQuestion], change: RubricChange, line: AuditEntry
) -> None:
    """Put the rubric back. That also reaches anyone who has been given one of its items since."""
    question = questions.get(line.subject)
    if not question:
        raise Conflict(f"{line.subject} is no longer a question that is marked by hand.")
    rubrics.replace_rubric(
        class_list, question, whole_rubric_version(change.after), list(change.before), line
    )


def _undo_for_student(
    class_list: ClassList, revision: Revision, line: AuditEntry, questions: Iterable[ManualQuestion]
) -> bool:
    """Put back what one student had, and log that `line`. Returns False if theirs has changed since.

    A mark that comes back to one of the `questions` follows any change to its rubric meanwhile.
    """
    student = line.student
    if revision.override:
        return _undo_override(class_list, revision.override, line)
    if not (class_list.can_grade(student) and _still_holds(revision, class_list.fetch(student))):
        return False

    with class_list.editing(student) as state:
        before = state.copy()
        for change in revision.cells:
            change.before.put_into(state)
        restored = {change.before.cell for change in revision.cells}
        shared = class_list.book.rubrics_and_locks()
        for question in questions:
            if question.cell in restored:
                rubrics.catch_up(state, question, shared.rubric(question.key, question.scheme.items))
        resolutions = state.grading.resolutions | {
            change.key: change.before for change in revision.resolutions
        }
        state.grading = replace(
            state.grading, resolutions={key: text for key, text in resolutions.items() if text}
        )
        class_list.book.log(replace(line, revision=revision_between(before, state, revision.is_side_effect)))
    return True


def _still_holds(revision: Revision, state: StudentState) -> bool:
    resolutions = state.grading.resolutions
    has_marks = all(GivenToCell.of(state, change.after.cell) == change.after for change in revision.cells)
    return has_marks and all(
        resolutions.get(change.key, "") == change.after for change in revision.resolutions
    )


def _undo_override(class_list: ClassList, change: OverrideChange, line: AuditEntry) -> bool:
    """An excusal and an adjustment are stored together, so only the fields that the act changed go back."""
    now = class_list.book.overrides().get(line.student)
    before, after = vars(change.before), vars(change.after)
    fields = [name for name in ("excused", "adjustment", "reason") if before[name] != after[name]]
    if now is None or any(vars(now)[name] != after[name] for name in fields):
        return False
    restored = replace(now, **{name: before[name] for name in fields})
    class_list.book.write_override(line.student, restored)
    class_list.book.log(replace(line, revision=Revision(override=OverrideChange(now, restored))))
    return True
