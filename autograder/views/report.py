"""One offline page on how the class did."""

import math
import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.model import QuestionResult, RubricItem, Standing, Status, Verdict
from autograder.notes import SLOW
from autograder.store.work import Work
from autograder.views.mistakes import class_mistakes
from autograder.views.pages import render

_BINS = 10


@dataclass(frozen=True)
class QuestionRow:
    key: str
    answers: list[QuestionResult]
    passed: int
    scores: list[float]  # of those that are marked
    items: list[tuple[RubricItem, int]]  # and how many have each


def write_report(
    course: CourseFolder,
    assignment: str,
    standings: list[Standing],
    with_page: list[Standing],
    work_of: Callable[[str], Work],
) -> Path:
    """It links only to the pages of those `with_page`, which must be up to date."""
    path, similar = course.report_page(assignment), course.similarity_page(assignment)
    pages = {s.person.id: course.feedback_page(assignment, s.person.id) for s in with_page}
    links = {id_: os.path.relpath(page, path.parent) for id_, page in pages.items()}
    scored = [standing for standing in standings if standing.score is not None]
    scores = [standing.score or 0.0 for standing in scored]
    page = render(
        "report.html",
        assignment=assignment,
        standings=standings,
        counts=Counter(standing.status for standing in standings),
        needy=[s for s in standings if s.needs_person or s.status in (Status.MISSING, Status.UNGRADED)],
        slow=[s for s in standings if any(note.code == SLOW for note in s.notes)],
        scores=scores,
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        histogram=histogram(scores, standings[0].max_score),
        questions=question_rows(scored),
        mistakes=class_mistakes(scored, work_of),
        similar=quote(similar.name) if similar.exists() else "",
        links={id_: quote(os.fsencode(link.replace(os.sep, "/"))) for id_, link in links.items()},
    )
    write_atomically(path, page)
    return path


def histogram(scores: list[float], maximum: float) -> list[tuple[float, float, int]]:
    """Lower edge, upper edge and count. The last bin takes full marks and extra credit too."""
    width = (maximum or 1) / _BINS
    counts = Counter(min(math.floor(round(score / width, 9)), _BINS - 1) for score in scores)
    return [(number * width, (number + 1) * width, counts[number]) for number in range(_BINS)]


def question_rows(scored: list[Standing]) -> list[QuestionRow]:
    answers = defaultdict(list)
    for standing in scored:
        for question in standing.questions:
            answers[question.key].append(question)
    rows = []
    for key, questions in answers.items():
        marked = [question for question in questions if question.score is not None]
        passed = sum(q.earned >= q.max_score if q.max_score else q.verdict is Verdict.PASSED for q in marked)
        items = Counter(item for question in marked for part in question.parts for item in part.rubric)
        rows.append(QuestionRow(key, questions, passed, [q.earned for q in marked], items.most_common()))
    return rows
