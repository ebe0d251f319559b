"""One offline page on how the class did."""

import math
import os
import re
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.model import Part, QuestionResult, Standing, Status, Verdict
from autograder.notes import SLOW
from autograder.views.pages import render

_BINS = 10
_MISTAKES_SHOWN = 12
# What differs between two students who read the same hint: quoted code, lists, numbers and short labels.
_PARTICULARS = re.compile(r"`[^`]*`|'[^' ]*'|\[[^\]]*\]|\S*\d\S*|\b\w\w?\b")


@dataclass(frozen=True)
class QuestionRow:
    key: str
    answers: list[QuestionResult]
    passed: int
    scores: list[float]  # of those that are marked


@dataclass(frozen=True)
class Mistake:
    question: str
    test: str
    hint: str  # as the first of its students read it
    students: list[Standing]


def write_report(course: CourseFolder, assignment: str, standings: list[Standing]) -> Path:
    path = course.root / "reports" / f"{assignment}.html"
    pages = {s.person.id: course.feedback_page(assignment, s.person.id) for s in standings}
    links = {id_: os.path.relpath(page, path.parent) for id_, page in pages.items() if page.exists()}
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
        mistakes=mistakes(scored)[:_MISTAKES_SHOWN],
        links={id_: quote(os.fsencode(link.replace(os.sep, "/"))) for id_, link in links.items()},
    )
    write_atomically(path, f"<!DOCTYPE html>\n{page}")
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
        rows.append(QuestionRow(key, questions, passed, [question.earned for question in marked]))
    return rows


def mistakes(scored: list[Standing]) -> list[Mistake]:
    """Commonest first. A student counts once for each question, under the first test that they failed."""
    groups: dict[tuple[str, str, str], Mistake] = {}
    for standing in scored:
        for question in standing.questions:
            failed = [part for part in question.failed if part.message]
            if failed and question.verdict not in (Verdict.PASSED, Verdict.BLANK):
                key = (question.key, failed[0].grade_id, _gist(failed[0]))
                groups.setdefault(key, Mistake(question.key, failed[0].title, failed[0].message, []))
                groups[key].students.append(standing)
    return sorted(groups.values(), key=lambda mistake: -len(mistake.students))


def _gist(part: Part) -> str:
    """A hint is its author's text, which ends with its advice, after the example."""
    if part.verdict is not Verdict.FAILED:
        return part.cause
    return " ".join(re.split(r"(?<=[.?!])\s+", _PARTICULARS.sub("", part.message).strip())[-1].split())
