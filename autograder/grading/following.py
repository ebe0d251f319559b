"""Bringing the gradebook's cells, marks and rubrics in line with a source that has been edited.

Staff can edit the source after marking has begun. Each student's record has the scale (the points and the
mark scheme) that each mark was given against, so `follow_source` can see what has changed. For example, with
a mark of 3 out of 4 on the cell `why`:

| The edit                         | The mark                                                        |
|----------------------------------|-----------------------------------------------------------------|
| `why` gets 2 points              | becomes 1.5, and the rubric's items are halved                  |
| 8 points and a new mark scheme   | stays 3, under review until `pokergrade settle`                 |
| `why` is deleted                 | is set aside                                                    |
| `why` goes, and `reason` is new  | is set aside, under review with the advice to run `rename`      |

This module finds the changes, saves them and tells of them. `store.rescaling` has the arithmetic.
"""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from autograder.grading.class_list import ClassList
from autograder.grading.renamed import refuse_if_renumbered
from autograder.model import Plan
from autograder.store.hand_marks import set_aside_all_but
from autograder.store.log import audit_entry
from autograder.store.migration import complete_scales
from autograder.store.planned_scales import planned_scales
from autograder.store.records import CellKey, MarkScale, PlannedScale, ScalingStatus, SetAside, StudentState
from autograder.store.rescaling import points_changed_since, rescale_marks, rescale_rubric, spread_total
from autograder.store.rubrics_and_locks import RubricsAndLocks

_NAME_IN_LOG = "pokergrade"


def follow_source(class_list: ClassList, plan: Plan, tell: bool = True) -> tuple[MarkScale, ...]:
    """Give nbgrader the plan's cells, let all that people gave follow them, and return the plan's scales.

    It is one transaction for the whole class, so formgrader never shows a mark against the wrong maximum.
    With `tell`, the listener hears what became of the marks.
    """
    edit = _SourceEdit(class_list, plan)
    with class_list.book.writing():
        edit.apply()
    class_list.states.update(edit.states)
    if tell:
        for message in edit.messages():
            class_list.listener.message(message)
    return edit.scales


class _SourceEdit:
    """The difference between the gradebook and the source, and what it does to each student's marks."""

    def __init__(self, class_list: ClassList, plan: Plan) -> None:
        self._class_list = class_list
        self._book = class_list.book
        self._plan = plan
        self._planned = planned_scales(class_list.course, plan)
        self.scales = tuple(planned.scale for planned in self._planned.values())
        # `apply` fills these in.
        self.states: dict[str, StudentState] = {}
        self._cells_before: dict[CellKey, float | None] = {}  # nbgrader's, with their points
        self._cells_after: dict[CellKey, float | None] = {}
        self._lost = Counter[CellKey]()  # for each cell that is gone, how many had been given something

    def apply(self) -> None:
        """Change the gradebook, in the caller's transaction."""
        book = self._book
        self._cells_before = book.cells()
        self.states = book.read()  # now, since `sync` deletes the marks of cells that are gone
        refuse_if_renumbered(book.assignment, self.states.values(), self._cells_before, self.scales)
        book.sync(self._plan)
        self._cells_after = book.cells()
        remaining = book.read()

        as_stored = {student: state.copy() for student, state in self.states.items()}
        for state in self.states.values():
            state.grading = complete_scales(state.grading, self._cells_before, self._planned)
        shared = self._follow_rubrics()
        for student, state in self.states.items():
            lost = set_aside_all_but(state, remaining[student])
            self._lost.update(item.cell for item in lost)
            self._name_successors(state)
            self._follow_marks(student, state, shared)
            if state != as_stored[student]:
                book.write_marks(student, state)

    def _follow_rubrics(self) -> RubricsAndLocks:
        """Rescale the rubric of each question whose marking has begun, and return them all."""
        shared = self._book.rubrics_and_locks()
        as_stored = copy.deepcopy(shared)
        self._move_rubrics(shared)
        for cell, planned in self._planned.items():
            marked = [state for state in self.states.values() if _has_mark(state, cell)]
            if planned.is_test or not (marked or planned.question_key in shared.rubrics):
                continue
            stored_scales = (state.grading.scale_of(cell) for state in marked or self.states.values())
            old = next(filter(None, stored_scales), planned.scale)
            if old != planned.scale:
                rescale_rubric(shared, planned.question_key, planned.scheme_items, old, planned.scale)
            if old.points != planned.scale.points:
                self._log("", planned, f"from {old.points:g} to {planned.scale.points:g} points")
        if shared != as_stored:
            self._book.write_rubrics_and_locks(shared)
        return shared

    def _move_rubrics(self, shared: RubricsAndLocks) -> None:
        """Follow a change of keys. A question's key names its notebook only where there are several."""
        graded_under: set[tuple[CellKey, str]] = set()
        for state in self.states.values():
            if result := state.grading.result:
                graded_under.update((question.cell, question.key) for question in result.questions)
        for cell, old_key in graded_under:
            planned = self._planned.get(cell)
            if planned and planned.question_key != old_key:
                shared.move_rubric(old_key, planned.question_key)

    def _name_successors(self, state: StudentState) -> None:
        """For what was given to a cell that is gone, note the new cells that this may have become."""
        set_aside = [
            replace(item, successors=self._successors(state, item)) for item in state.grading.set_aside
        ]
        state.grading = replace(state.grading, set_aside=tuple(set_aside))

    def _successors(self, state: StudentState, item: SetAside) -> tuple[CellKey, ...]:
        """The cells that the lost cell of `item` may have become. There are none if it is still there."""
        can_stay = item.cell in self._planned or not item.has_points
        if item.cell in self._cells_after and can_stay:
            return ()
        known = [cell for cell in item.successors if cell in self._cells_after]
        new = [cell for cell in self._cells_after if self._may_have_become(state, item, cell)]
        # A new cell with the same id is in a renamed notebook, and then the others are no candidates.
        with_same_id = [(notebook, grade_id) for notebook, grade_id in new if grade_id == item.grade_id]
        return tuple(dict.fromkeys(known + (with_same_id or new)))

    def _may_have_become(self, state: StudentState, item: SetAside, cell: CellKey) -> bool:
        """Whether `cell` may be the lost cell of `item` under a new name.

        Any new cell that could take `item` may be, but for a test of another question.
        """
        planned = self._planned.get(cell)
        if not item.has_points:  # a comment, which a test cannot take
            return cell not in self._cells_before and not (planned and planned.is_test)
        if not planned or self._cells_before.get(cell) is not None:
            return False
        if not planned.is_test:
            return True
        old = state.grading.scale_of(item.cell)
        new = planned.scale
        is_new_question = (new.notebook, new.question) not in self._cells_before
        return is_new_question or not old or old.question == new.question

    def _follow_marks(self, student: str, state: StudentState, shared: RubricsAndLocks) -> None:
        """Restate one student's marks against today's scales, and log each that changes."""
        self._spread_totals(state)
        for cell, planned in self._planned.items():
            old = state.grading.scale_of(cell)
            new = planned.scale
            if not old or old == new:
                continue
            before = state.mark(cell)
            rescale_marks(state, old, new, shared.rubric(planned.question_key, planned.scheme_items))
            if before.auto and old.points and not state.grading.result:
                # Stock nbgrader graded this, and its rows are all the result that there is.
                auto = round(before.auto * new.points / old.points, 6)
                state.marks[cell] = replace(state.marks[cell], auto=auto)
            if before.manual is not None and (old.points != new.points or state.marks[cell] != before):
                change = f"from {before.manual:g} of {old.points:g} to {_mark_in_words(state, new)}"
                self._log(student, planned, change)
        state.grading = state.grading.with_scales([*state.grading.scales, *self.scales])

    def _spread_totals(self, state: StudentState) -> None:
        """Call `spread_total` for each question in which a test's points change."""
        by_question: dict[str, list[MarkScale]] = {}
        for scale in state.grading.scales:
            if planned := self._planned.get(scale.cell):
                by_question.setdefault(planned.question_key, []).append(scale)
        for scales in by_question.values():
            if any(scale.points != self._planned[scale.cell].scale.points for scale in scales):
                spread_total(state, scales)

    def _log(self, student: str, planned: PlannedScale, change: str) -> None:
        subject = planned.scale.grade_id if planned.is_test else planned.question_key
        self._book.log(audit_entry(_NAME_IN_LOG, "points", student=student, subject=subject, change=change))

    def messages(self) -> Iterator[str]:
        """What staff should know. A change of points is told until all whose marks it moved are regraded."""
        assignment = self._plan.assignment
        for (cell, old_points), count in _count_scaled_marks(self._class_list).items():
            scale = self._planned[cell].scale
            yield (
                f"`{scale.grade_id}` has gone from {old_points:g} to {scale.points:g} points. Marks given by "
                f"hand keep their share, for {_students(count)}."
            )
        for cell, planned in self._planned.items():
            if count := sum(state.is_unsettled(cell) for state in self.states.values()):
                yield (
                    f"The mark scheme of `{planned.scale.grade_id}` changed with its points, so nothing was "
                    f"scaled for {_students(count)}. Say what becomes of those marks with `pokergrade settle "
                    f"{assignment} {planned.question_key} keep`, or scale, items or discard."
                )
        for (_, grade_id), count in self._lost.items():
            yield (
                f"`{grade_id}` is gone from the source, so what it was given by hand no longer counts, for "
                f"{_students(count)}. If it was renamed, run `pokergrade rename {assignment}/{grade_id} NEW`."
            )


def _has_mark(state: StudentState, cell: CellKey) -> bool:
    """Whether the cell has a mark by hand, even one that is set aside."""
    is_set_aside = any(item.cell == cell and item.score is not None for item in state.grading.set_aside)
    return is_set_aside or state.mark(cell).manual is not None


def _mark_in_words(state: StudentState, scale: MarkScale) -> str:
    score = state.marks[scale.cell].manual
    if score is None:
        return f"no mark, out of {scale.points:g}"
    remark = ", not scaled, as the mark scheme changed too" if state.is_unsettled(scale.cell) else ""
    return f"{score:g} of {scale.points:g}{remark}"


def _count_scaled_marks(class_list: ClassList) -> Counter[tuple[CellKey, float]]:
    """How many marks have followed a change of points, by cell and by the points that it was graded with."""
    counts = Counter[tuple[CellKey, float]]()
    for student, state in class_list.states.items():
        if not class_list.can_grade(student):
            continue
        for cell, old_points in _earlier_points(state):
            if state.mark(cell).manual is not None and not state.is_unsettled(cell):
                counts[cell, old_points] += 1
    return counts


def _earlier_points(state: StudentState) -> Iterator[tuple[CellKey, float]]:
    """Each cell whose points have changed since this work was graded, with the points that it had."""
    if result := state.grading.result:
        for change in points_changed_since(state, result):
            yield change.scale.cell, change.graded_with
    else:  # stock nbgrader graded it, so only the marks themselves remember
        for original in state.grading.originals:
            if original.status is ScalingStatus.SCALED:
                yield original.scale.cell, original.scale.points


def _students(count: int) -> str:
    return "1 student" if count == 1 else f"{count} students"
