"""One offline page on how the class did."""

import math
import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.model import QuestionResult, RubricItem, Standing, Status, Verdict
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
    """How the class did on one question."""

    key: str
    answers: list[QuestionResult]
    passed: int  # how many have full marks
    scores: list[float]  # of those that are marked
    items: list[tuple[RubricItem, int]]  # and how many have each


def write_report(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    with_page: list[Standing],
    work_of: Callable[[str], Work],
) -> Path:
    """Write the report, and return its path. `work_of` gives a student's cells.

    It links only to the feedback pages of those `with_page`, which must be up to date.
    """
    path = course.report_page(assignment)
    similar = course.similarity_page(assignment)
    links = {}
    for standing in with_page:
        links[standing.student] = _relative_url(
            course.feedback_page(assignment, standing.student), path.parent
        )
    scored = [standing for standing in standings if standing.score is not None]
    scores = [standing.score or 0.0 for standing in scored]
    page = render(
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
        questions=_question_rows(scored),
        mistakes=class_mistakes(scored, work_of),
        similar=quote(similar.name) if similar.exists() else "",
        links=links,
    )
    write_atomically(path, page)
    return path


def histogram(scores: list[float], maximum: float) -> list[Bin]:
    """The scores in equal bins from 0 to `maximum`. The last takes full marks and extra credit too."""
    width = (maximum or 1) / _BINS
    counts = Counter[int]()
    for score in scores:
        # It is rounded first, so that a score on an edge is not just below it.
        index = math.floor(round(score / width, 9))
        counts[min(index, _BINS - 1)] += 1
    return [Bin(index * width, (index + 1) * width, counts[index]) for index in range(_BINS)]


def _question_rows(scored: list[Standing]) -> list[QuestionRow]:
    answers_by_key = defaultdict(list)
    for standing in scored:
        for question in standing.questions:
            answers_by_key[question.key].append(question)
    return [_question_row(key, answers) for key, answers in answers_by_key.items()]


def _question_row(key: str, answers: list[QuestionResult]) -> QuestionRow:
    marked = [answer for answer in answers if answer.score is not None]
    items = Counter[RubricItem]()
    for answer in marked:
        for part in answer.parts:
            items.update(part.rubric)
    passed = sum(_has_full_marks(answer) for answer in marked)
    return QuestionRow(key, answers, passed, [answer.earned for answer in marked], items.most_common())


def _has_full_marks(answer: QuestionResult) -> bool:
    if not answer.max_score:  # everyone has 0 of 0
        return answer.verdict is Verdict.PASSED
    return answer.earned >= answer.max_score


def _needs_a_look(standing: Standing) -> bool:
    return standing.needs_person or standing.status in (Status.MISSING, Status.UNGRADED)


def _relative_url(page: Path, folder: Path) -> str:
    relative = os.path.relpath(page, folder).replace(os.sep, "/")
    return quote(os.fsencode(relative))
