"""Rubrics, and the marks that are made of their items."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.marking.questions import HandQuestion
from autograder.model import RubricItem
from autograder.store.records import Act, Award, StudentState, Teamwork


def rubric_in(teamwork: Teamwork, question: HandQuestion) -> list[RubricItem]:
    """It follows the mark scheme until it is used. After that, the scheme can only add to it."""
    new = [item for item in question.scheme.items if f"{question.key} {item.id}" not in teamwork.taken_over]
    return [*teamwork.rubrics.get(question.key, []), *new]


def keep_rubric(teamwork: Teamwork, question: HandQuestion, items: list[RubricItem]) -> None:
    teamwork.rubrics[question.key] = items
    seen = (f"{question.key} {item.id}" for item in question.scheme.items)
    teamwork.taken_over = sorted({*teamwork.taken_over, *seen})


def starting_mark(question: HandQuestion, rubric: list[RubricItem]) -> float:
    """A rubric of nothing but deductions counts down from full marks."""
    worths = [item.points for item in rubric]
    return question.points if worths and min(worths) < 0 >= max(worths) else 0.0


def award_for(question: HandQuestion, items: Sequence[RubricItem], offset: float, answer: str = "") -> Award:
    """Items cannot take a mark below 0, or past the maximum."""
    total = sum(item.points for item in items) + offset
    score = round(min(max(total, 0.0), question.points), 6)
    return Award(question.cell, answer, score, tuple(items), offset)


def put_award(state: StudentState, award: Award) -> None:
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
        rubric = rubric_in(teamwork := students.book.teamwork(), question)
        if old and old not in rubric:
            raise Conflict("Someone has changed this item meanwhile.")
        keep_rubric(teamwork, question, _with(rubric, old, new) if old else [*rubric, *filter(None, [new])])
        students.book.write_teamwork(teamwork)
        change = f"from {_described(old)} to {_described(new)}"
        students.book.log(act := Act(datetime.now(UTC), by, "rubric", "", question.key, change, ""))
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
                count += (counts := _rescore(state, award, changed))
                if counts and changed.score != award.score:
                    change = f"from {award.score:g} to {changed.score:g}, as the rubric changed"
                    students.book.log(replace(act, kind="mark", student=student, change=change))
    return count


def _rescore(state: StudentState, old: Award, new: Award) -> bool:
    """Whether it counts now. A mark that is set aside follows too, since its answer may come back."""
    if counts := state.award(old.cell) == old:
        state.marks[old.cell] = replace(state.marks[old.cell], manual=new.score)
    before = state.grading.set_aside
    behind = [one for one in before if old.explains(one.cell, one.answer, one.score)]
    aside = tuple(replace(one, score=new.score) if one in behind else one for one in before)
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
