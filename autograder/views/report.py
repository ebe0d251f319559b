"""One offline page on how the class did."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from autograder.model import Part, QuestionResult, RubricItem, Standing, Status, Verdict
from autograder.notes import SLOW
from autograder.store.work import Work
from autograder.views.mistakes import class_mistakes
from autograder.views.pages import render

_BINS = 10


class Bin(NamedTuple):
    """One bar of the histogram of scores."""

    low: float
    high: float
    students: int


@dataclass(frozen=True)
class QuestionRow:
    """How the class did on one question, whatever its `credit`."""

    answers: list[QuestionResult]
    passed: int  # how many have full marks
    scores: list[float]  # of those that are marked
    items: list[tuple[RubricItem, int]]  # and how many have each
    without_items: int  # how many have a mark of which the items are not known


def render_report(
    assignment: str,
    standings: list[Standing],
    work_of: Callable[[str], Work],
    rubrics: Mapping[str, Sequence[RubricItem]],
    links: Mapping[str, str],
    similar: str,
) -> str:
    """The report as HTML. `work_of` gives a student's cells, and `rubrics` are those in use, by question.

    `links` are the URLs of feedback pages, by student, and `similar` is that of any page on similar work.
    """
    scored = [standing for standing in standings if standing.score is not None]
    scores = [standing.score or 0.0 for standing in scored]
    return render(
        "report.html",
        assignment=assignment,
        standings=standings,
        counts=Counter(standing.status for standing in standings),
        need_a_look=[standing for standing in standings if _needs_a_look(standing)],
        slow=[standing for standing in standings if any(note.code == SLOW for note in standing.notes)],
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        histogram=histogram(scores, standings[0].max_score),
        questions=_question_rows(scored, rubrics),
        mistakes=class_mistakes(scored, work_of),
        similar=similar,
        links=links,
    )


def histogram(scores: list[float], maximum: float) -> list[Bin]:
    """The scores in equal bins from 0 to `maximum`. The last takes full marks and extra credit too."""
    width = (maximum or 1) / _BINS
    counts = Counter[int]()
    for score in scores:
        # It is rounded first, so that a score on an edge is not just below it.
        index = math.floor(round(score / width, 9))
        counts[min(index, _BINS - 1)] += 1
    return [Bin(index * width, (index + 1) * width, counts[index]) for index in range(_BINS)]


def _question_rows(scored: list[Standing], rubrics: Mapping[str, Sequence[RubricItem]]) -> list[QuestionRow]:
    answers_by_key = defaultdict(list)
    for standing in scored:
        for question in standing.questions:
            answers_by_key[question.key].append(question)
    return [_question_row(answers, rubrics.get(key, ())) for key, answers in answers_by_key.items()]


def _question_row(answers: list[QuestionResult], rubric: Sequence[RubricItem]) -> QuestionRow:
    marked = [answer for answer in answers if answer.is_marked]
    counts = Counter(dict.fromkeys(rubric, 0))
    without_items = 0
    for answer in marked:
        for part in answer.parts:
            if part.grade_id != answer.grade_id:  # a test, which has no rubric
                continue
            items = _items_behind(part, rubric)
            counts.update(items or ())
            without_items += items is None
    passed = sum(_has_full_marks(answer) for answer in marked)
    scores = [answer.merited for answer in marked]
    return QuestionRow(answers, passed, scores, list(counts.items()), without_items if counts else 0)


def _items_behind(part: Part, rubric: Sequence[RubricItem]) -> Sequence[RubricItem] | None:
    """The items that a mark stands for, or None if it is a typed number that does not tell."""
    if part.rubric:
        return part.rubric
    mark = round((part.score or 0.0) - part.extra_credit, 6)
    credits = [item for item in rubric if item.points > 0]
    if mark >= part.points:
        # Where the items add up to more, full marks tell only of those that the others cannot do without.
        spare = round(sum(item.points for item in credits) - part.points, 6)
        needed = [item for item in credits if item.points > spare]
        return needed if needed or not credits else None
    return () if not mark and credits else None


def _has_full_marks(answer: QuestionResult) -> bool:
    if not answer.points:  # everyone has 0 of 0
        return answer.verdict is Verdict.PASSED
    return answer.merited >= answer.points


def _needs_a_look(standing: Standing) -> bool:
    return standing.needs_person or standing.status in (Status.MISSING, Status.UNGRADED)
