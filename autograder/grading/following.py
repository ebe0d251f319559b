"""Bringing the gradebook's cells, marks and rubrics in line with a source that has been edited."""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from autograder.course import CourseFolder
from autograder.course.scheme import read_scheme
from autograder.files import digest
from autograder.grading.class_list import ClassList
from autograder.grading.renamed import refuse_if_renumbered
from autograder.model import Plan, Role, RubricItem
from autograder.store.hand_marks import set_aside_all_but
from autograder.store.records import (
    AuditEntry,
    CellKey,
    Fate,
    Mark,
    RubricsAndLocks,
    ScoreBox,
    SetAside,
    StudentState,
)
from autograder.store.rescaling import boxes_behind, follow_box, follow_rubric, spread_total

_BY = "pokergrade"  # in the log


@dataclass(frozen=True)
class PlannedBox:
    """A score box as the source has it now."""

    box: ScoreBox
    key: str  # of its question
    scheme: tuple[RubricItem, ...]
    is_test: bool


def planned_boxes(course: CourseFolder, plan: Plan) -> dict[CellKey, PlannedBox]:
    boxes = {}
    for notebook in plan.notebooks:
        grade_ids = {question.key: question.grade_id for question in notebook.questions}
        for cell in notebook.cells:
            if cell.points is None:
                continue
            key, scheme = str(cell.question), read_scheme(course, cell)
            place = notebook.name, str(cell.grade_id)
            identity = cell.cell_id or digest(cell.source)
            box = ScoreBox(place, cell.points, grade_ids[key], digest(scheme.text.split()), identity)
            boxes[place] = PlannedBox(box, key, scheme.items, cell.role is Role.TEST)
    return boxes


def follow_source(students: ClassList, plan: Plan, tell: bool = True) -> tuple[ScoreBox, ...]:
    """Give nbgrader the plan's cells, let all that people gave follow them, and return the score boxes.

    It is one transaction for the whole class, so formgrader never shows a mark against the wrong maximum.
    """
    edit = _Edit(students, plan)
    with students.book.writing():
        edit.follow()
    students.states.update(edit.states)
    for line in edit.account() if tell else ():
        students.listener.message(line)
    return tuple(planned.box for planned in edit.planned.values())


class _Edit:
    """The difference between the gradebook and the source, and what it does to each student's marks."""

    def __init__(self, students: ClassList, plan: Plan) -> None:
        self._students, self._book, self._plan = students, students.book, plan
        self.planned = planned_boxes(students.course, plan)
        self.states: dict[str, StudentState] = {}
        self._gone = Counter[CellKey]()  # how many students had been given something for each such cell

    def follow(self) -> None:
        book = self._book
        self._cells_before, self.states = book.cells(), book.read()
        boxes = [planned.box for planned in self.planned.values()]
        refuse_if_renumbered(book.assignment, self.states.values(), self._cells_before, boxes)
        book.sync(self._plan)
        self._cells, remaining = book.cells(), book.read()
        stored = {student: copy.copy(state) for student, state in self.states.items()}
        for state in self.states.values():
            self._complete_boxes(state)
        teamwork = self._follow_rubrics()
        for student, state in self.states.items():
            already_aside = len(state.grading.set_aside)
            set_aside_all_but(state, remaining[student])
            self._gone.update(item.cell for item in state.grading.set_aside[already_aside:])
            self._name_successors(state)
            self._follow_marks(student, state, teamwork)
            if state != stored[student]:
                book.write_marks(student, state)

    def _complete_boxes(self, state: StudentState) -> None:
        """Work out what marks were given against, where stock nbgrader or an older format did not say."""
        boxes = []
        for cell, points in self._cells_before.items():
            if points is not None and not state.grading.box(cell):
                question = self.planned[cell].box.question if cell in self.planned else cell[1]
                boxes.append(ScoreBox(cell, points, question))
        completed = []
        for box in (*state.grading.boxes, *boxes):
            if box.scheme is None and (planned := self.planned.get(box.cell)):
                box = replace(box, scheme=planned.box.scheme if _scheme_fits(planned, box.points) else "")
            completed.append(box)
        state.grading = state.grading.with_boxes(completed)

    def _follow_rubrics(self) -> RubricsAndLocks:
        teamwork = self._book.teamwork()
        stored = copy.deepcopy(teamwork)
        results = (state.grading.result for state in self.states.values() if state.grading.result)
        keys = {(question.cell, question.key) for result in results for question in result.questions}
        for cell, key in keys:  # a key names its notebook only where there are several
            if cell in self.planned and key != self.planned[cell].key:
                teamwork.move_rubric(key, self.planned[cell].key)
        for cell, planned in self.planned.items():
            marked = [state for state in self.states.values() if _has_mark(state, cell)]
            if planned.is_test or not (marked or planned.key in teamwork.rubrics):
                continue
            boxes = (state.grading.box(cell) for state in marked or self.states.values())
            if (old := next(filter(None, boxes), planned.box)) != planned.box:
                follow_rubric(teamwork, planned.key, planned.scheme, old, planned.box)
            if old.points != planned.box.points:
                self._log("", planned, f"from {old.points:g} to {planned.box.points:g} points")
        if teamwork != stored:
            self._book.write_teamwork(teamwork)
        return teamwork

    def _name_successors(self, state: StudentState) -> None:
        """For what was given to a cell that is gone, note the new cells that this may have become."""

        def successors(item: SetAside) -> tuple[CellKey, ...]:
            if item.cell in self._cells and (item.cell in self.planned or not item.holds_points):
                return ()
            new = [cell for cell in self._cells if self._may_have_become(state, item, cell)]
            namesakes = [cell for cell in new if cell[1] == item.grade_id]  # in a renamed notebook
            known = [cell for cell in item.successors if cell in self._cells]
            return tuple(dict.fromkeys([*known, *(namesakes or new)]))

        set_aside = (replace(item, successors=successors(item)) for item in state.grading.set_aside)
        state.grading = replace(state.grading, set_aside=tuple(set_aside))

    def _may_have_become(self, state: StudentState, item: SetAside, cell: CellKey) -> bool:
        """Any new cell that could take it may be the old one, but for a test of another question."""
        planned = self.planned.get(cell)
        if item.holds_points:
            if not planned or self._cells_before.get(cell) is not None:
                return False
        elif cell in self._cells_before or (planned and planned.is_test):
            return False
        if not planned or not planned.is_test:
            return True
        old = state.grading.box(item.cell)
        question = planned.box.question
        return (cell[0], question) not in self._cells_before or not old or old.question == question

    def _follow_marks(self, student: str, state: StudentState, teamwork: RubricsAndLocks) -> None:
        state.marks = dict(state.marks)
        self._spread_totals(state)
        for cell, planned in self.planned.items():
            old, new = state.grading.box(cell), planned.box
            if not old or old == new:
                continue
            before = state.marks.get(cell, Mark())
            follow_box(state, old, new, teamwork.rubric(planned.key, planned.scheme))
            if before.auto and old.points and not state.grading.result:
                # Stock nbgrader graded this, and its rows are all the result that there is.
                auto = round(before.auto * new.points / old.points, 6)
                state.marks[cell] = replace(state.marks[cell], auto=auto)
            if before.manual is not None and (old.points != new.points or state.marks[cell] != before):
                given = f"{before.manual:g} of {old.points:g}"
                self._log(student, planned, f"from {given} to {_outcome(state, new)}")
        state.grading = state.grading.with_boxes([planned.box for planned in self.planned.values()])

    def _spread_totals(self, state: StudentState) -> None:
        """Of the questions in which a test's points change."""
        boxes = [box for box in state.grading.boxes if box.cell in self.planned]
        changed = {self.planned[b.cell].key for b in boxes if b.points != self.planned[b.cell].box.points}
        for key in changed:
            spread_total(state, [box for box in boxes if self.planned[box.cell].key == key])

    def _log(self, student: str, planned: PlannedBox, change: str) -> None:
        subject = planned.box.cell[1] if planned.is_test else planned.key
        self._book.log(AuditEntry(datetime.now(UTC), _BY, "points", student, subject, change, ""))

    def account(self) -> Iterator[str]:
        """What staff should know. A change of points is told until all whose marks it moved are regraded."""
        assignment = self._plan.assignment
        for (cell, then), count in _moved_marks(self._students).items():
            now = self.planned[cell].box.points
            yield (
                f"`{cell[1]}` has gone from {then:g} to {now:g} points. Marks given by hand keep their "
                f"share, for {_students(count)}."
            )
        for cell in self.planned:
            if count := sum(state.is_unsettled(cell) for state in self.states.values()):
                yield (
                    f"The mark scheme of `{cell[1]}` changed with its points, so nothing was scaled for "
                    f"{_students(count)}. Say what becomes of those marks with `pokergrade settle "
                    f"{assignment} {self.planned[cell].key} keep`, or scale, items or discard."
                )
        for (_, grade_id), count in self._gone.items():
            yield (
                f"`{grade_id}` is gone from the source, so what it was given by hand no longer counts, for "
                f"{_students(count)}. If it was renamed, run `pokergrade rename {assignment}/{grade_id} NEW`."
            )


def _scheme_fits(planned: PlannedBox, points: float) -> bool:
    """Whether today's mark scheme can be the one that went with these points."""
    total = round(sum(item.points for item in planned.scheme if item.points > 0), 6)
    return points == planned.box.points or total in (0, points)


def _has_mark(state: StudentState, cell: CellKey) -> bool:
    is_set_aside = any(item.cell == cell and item.score is not None for item in state.grading.set_aside)
    return is_set_aside or state.marks.get(cell, Mark()).manual is not None


def _outcome(state: StudentState, box: ScoreBox) -> str:
    if (score := state.marks[box.cell].manual) is None:
        return f"no mark, out of {box.points:g}"
    waits = ", not scaled, as the mark scheme changed too" if state.is_unsettled(box.cell) else ""
    return f"{score:g} of {box.points:g}{waits}"


def _moved_marks(students: ClassList) -> Counter[tuple[CellKey, float]]:
    """How many marks have followed a change of points, by cell and by the points that it was graded with."""
    moved = Counter[tuple[CellKey, float]]()
    for student, state in students.states.items():
        if state.grading.result:
            graded_with = [(box.cell, points) for box, points in boxes_behind(state, state.grading.result)]
        else:
            scaled = (one for one in state.grading.originals if one.fate is Fate.SCALED)
            graded_with = [(original.box.cell, original.box.points) for original in scaled]
        for cell, points in graded_with if students.can_grade(student) else ():
            if state.marks.get(cell, Mark()).manual is not None and not state.is_unsettled(cell):
                moved[cell, points] += 1
    return moved


def _students(count: int) -> str:
    return "1 student" if count == 1 else f"{count} students"
