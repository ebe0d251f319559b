"""Rubrics, and the marks that are made of their items."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.marking.decisions import points_have_changed
from autograder.marking.questions import HandQuestion
from autograder.model import RubricItem
from autograder.store.hand_marks import set_mark
from autograder.store.records import AuditEntry, RubricSelection, StudentState

_SETTLE = "Settle them first, from any such student's review."


def starting_mark(question: HandQuestion, rubric: list[RubricItem]) -> float:
    """A rubric of nothing but deductions counts down from full marks."""
    worths = [item.points for item in rubric]
    return question.points if worths and min(worths) < 0 >= max(worths) else 0.0


def award_for(
    question: HandQuestion, items: Sequence[RubricItem], offset: float, answer: str = ""
) -> RubricSelection:
    """Items cannot take a mark below 0, or past the maximum."""
    total = sum(item.points for item in items) + offset
    score = round(min(max(total, 0.0), question.points), 6)
    return RubricSelection(question.cell, answer, score, tuple(items), offset)


def put_award(state: StudentState, award: RubricSelection) -> None:
    others = (one for one in state.grading.awards if one.cell != award.cell)
    state.grading = replace(state.grading, awards=(*others, award))


def change_item(
    students: ClassList,
    question: HandQuestion,
    old: RubricItem | None,
    text: str,
    points: float | None,
    by: str,
) -> int:
    """Add an item, change one, or remove one that is given no `points`. Returns how many students have it."""
    if points is not None and not (text.strip() and abs(points) <= question.points):
        most = question.points
        raise UserError(f"A rubric item needs some words, and points from {-most:g} to {most:g}.")
    new = None if points is None else RubricItem(old.id if old else uuid4().hex[:12], text.strip(), points)
    with students.book.writing():
        _require_points(students, question)
        teamwork = students.book.teamwork()
        rubric = teamwork.rubric(question.key, question.scheme.items)
        if old and old not in rubric:
            raise Conflict("Someone has changed this item meanwhile.")
        rubric = _with(rubric, old, new) if old else [*rubric, *filter(None, [new])]
        teamwork.keep_rubric(question.key, question.scheme.items, rubric)
        teamwork.earlier_rubrics.pop(question.key, None)  # which would undo this change
        students.book.write_teamwork(teamwork)
        change = f"from {_described(old)} to {_described(new)}"
        students.book.log(act := AuditEntry(datetime.now(UTC), by, "rubric", "", question.key, change, ""))
        holders = [
            (student, award)
            for student, state in (students.book.read() if old else {}).items()
            for award in state.grading.awards
            if award.cell == question.cell and old in award.items and student in students.people
        ]
        count = 0
        for student, award in holders:
            changed = award_for(question, _with(award.items, old, new), award.offset, award.answer)
            with students.editing(student) as state:
                if state.is_unsettled(question.cell):
                    raise UserError(
                        f"Some marks of {question.key} are from an earlier mark scheme. {_SETTLE}"
                    )
                count += (counts := _rescore(state, award, changed))
                if counts and changed.score != award.score:
                    change = f"from {award.score:g} to {changed.score:g}, as the rubric changed"
                    students.book.log(replace(act, kind="mark", student=student, change=change))
    return count


def _require_points(students: ClassList, question: HandQuestion) -> None:
    """An item is worth a part of the points that the marks stand against."""
    if students.book.cells().get(question.cell, question.points) != question.points:
        raise points_have_changed(students, question.key)
    if not question.points:
        raise UserError(f"{question.key} has no points, so its rubric cannot be changed.")


def _rescore(state: StudentState, old: RubricSelection, new: RubricSelection) -> bool:
    """Whether it counts now. A mark that is set aside follows too, since its answer may come back."""
    if counts := state.award(old.cell) == old:
        set_mark(state, old.cell, new.score)
    before = state.grading.set_aside
    behind = [one for one in before if old.explains(one.cell, one.answer, one.score)]
    aside = tuple(replace(one, score=new.score, original=None) if one in behind else one for one in before)
    others = tuple(one for one in state.grading.awards if one != old)
    # One that a plain mark has replaced goes, or its new score might match that mark by chance.
    state.grading = replace(
        state.grading, set_aside=aside, awards=(*others, new) if counts or behind else others
    )
    return counts


def _with(items: Iterable[RubricItem], old: RubricItem | None, new: RubricItem | None) -> list[RubricItem]:
    return list(filter(None, (new if item == old else item for item in items)))


def _described(item: RubricItem | None) -> str:
    return f"{item.text!r} ({item.points:+g})" if item else "nothing"
