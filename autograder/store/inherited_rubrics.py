"""Rubrics that a course takes over from the term before.

When a question's points change, its rubric is rescaled from the scale that the students' records hold. A new
term has no records yet, so each inherited rubric brings its scale along. If `why` was marked out of 4 last
term, for example, and is given 8 points before anyone hands in, its items are still doubled.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.model import Plan
from autograder.store.migration import with_likely_scheme
from autograder.store.planned_scales import planned_scales
from autograder.store.records import CellKey, MarkScale, PlannedScale, StudentState, is_name_of
from autograder.store.rescaling import rescale_rubric
from autograder.store.rubrics_and_locks import RubricsAndLocks

_Points = Mapping[CellKey, float | None]  # of the cells in nbgrader's rows


def for_next_term(
    shared: RubricsAndLocks, states: Collection[StudentState], stored_points: _Points
) -> RubricsAndLocks:
    """A copy without the locks, in which each rubric knows the scale that it is stated against."""
    scales = {}
    for question in shared.rubrics:
        if scale := _last_scale(question, shared, states, stored_points):
            scales[question] = scale
    return RubricsAndLocks(
        rubrics=shared.rubrics,
        taken_over=shared.taken_over,
        earlier_rubrics=shared.earlier_rubrics,
        inherited_scales=scales,
    )


def _last_scale(
    question: str, shared: RubricsAndLocks, states: Collection[StudentState], stored_points: _Points
) -> MarkScale | None:
    """Find a rubric's scale: in a student's record, from the term before that, or in nbgrader's rows."""
    for state in states:
        for scale in state.grading.scales:
            if is_name_of(question, scale.cell) and scale.cell in stored_points:
                return scale
    if question in shared.inherited_scales:
        return shared.inherited_scales[question]
    for cell, points in stored_points.items():
        if is_name_of(question, cell) and points is not None:
            _, grade_id = cell
            return MarkScale(cell, points, question=grade_id)
    return None


def restate_inherited_rubrics(
    shared: RubricsAndLocks,
    course: CourseFolder,
    plan: Plan,
    states: Collection[StudentState],
    stored_points: _Points,
) -> None:
    """Let the inherited rubrics follow the source, until there are students' records for them to follow."""
    if not any(state.grading.scales for state in states):
        for planned in planned_scales(course, plan).values():
            _, grade_id = planned.scale.cell
            if grade_id != planned.scale.question:  # A rubric belongs to a question's own cell.
                continue
            if states:
                # Stock nbgrader has graded. Its rows are what the records will take their scales from.
                points = stored_points.get(planned.scale.cell) or planned.scale.points
                planned = replace(planned, scale=replace(planned.scale, points=points))
            _restate(shared, planned)
    if states:
        shared.inherited_scales.clear()


def _restate(shared: RubricsAndLocks, planned: PlannedScale) -> None:
    key = planned.question_key
    # A question's key changes when its assignment goes from one notebook to several, or back.
    for old_key, scale in list(shared.inherited_scales.items()):
        if scale.cell == planned.scale.cell and old_key != key:
            shared.move_rubric(old_key, key)
    if key not in shared.inherited_scales:
        return
    old = with_likely_scheme(shared.inherited_scales[key], planned)
    if old != planned.scale:
        rescale_rubric(shared, key, planned.scheme_items, old, planned.scale)
    shared.inherited_scales[key] = planned.scale
