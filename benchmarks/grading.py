"""Grades plus feedback, by the wall clock, against stock nbgrader."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from autograder.course import CourseFolder
from autograder.store.gradebook import Gradebook
from benchmarks.classes import released_class
from benchmarks.timing import Figure, Row, Run, copy_of, pokergrade, timed

TARGETS = {"trivial": 80, "combinatorics": 80, "euler54": 20, "whowin": 15, "tables": None}

Scores = Mapping[str, Mapping[str, float | None]]  # by student and test


def grade(course: Path, work: str, *options: str) -> Run:
    return pokergrade(course, "grade", work, "--require-sandbox", *options)


def scores_in(course: Path, work: str) -> Scores:
    with Gradebook(CourseFolder.open(course), work, print) as book:
        states = book.load()[0].items()
    return {student: {test: mark.auto for (_, test), mark in one.marks.items()} for student, one in states}


def require_agreement(ours: Scores, theirs: Scores, peer: str) -> None:
    if differing := sorted(who for who in {*ours, *theirs} if ours.get(who) != theirs.get(who)):
        shown = "".join(f"\n{who}\n  ours: {ours.get(who)}\n  theirs: {theirs.get(who)}" for who in differing)
        raise SystemExit(f"{peer} gives other scores, so the times mean nothing:{shown}")
    if not any(ours.values()):
        raise SystemExit("Nothing was scored.")


def _stock_seconds(course: Path, work: str, ours: Scores, *options: str) -> float:
    with copy_of(course) as copy:
        steps = [timed(copy, "nbgrader", step, work, *options) for step in ("autograde", "generate_feedback")]
        require_agreement(ours, scores_in(copy, work), "nbgrader")
    return sum(step.seconds for step in steps)


def whole_class(work: str, size: int = 100) -> Iterator[Row]:
    with released_class(work, size) as course:
        while True:
            with copy_of(course) as copy:
                first, rerun = grade(copy, work).seconds, grade(copy, work).seconds
                allowed, ours = max(2 * pokergrade(copy, "--help").seconds, first / 10), scores_in(copy, work)
            peer = _stock_seconds(course, work, ours)
            yield {
                "Work": work,
                "nbgrader, s": Figure(peer),
                "pokergrade, s": Figure(first),
                "Ratio": Figure(peer / first, least=TARGETS[work]),
                "Target": str(TARGETS[work] or "none"),
                "Rerun, as a share of its target": Figure(rerun / allowed, most=1),
            }


def one_student(work: str) -> Iterator[Row]:
    """The first of the class who loses no point, and the first who does."""
    with released_class(work, 12) as course:
        with copy_of(course) as copy:
            grade(copy, work)
            totals = {who: sum(filter(None, tests.values())) for who, tests in scores_in(copy, work).items()}
        right = max(sorted(totals), key=totals.__getitem__)
        wrong = min(student for student in totals if totals[student] < totals[right])
        while True:
            row: Row = {"Work": work}
            for kind, student in {"Right": right, "Wrong": wrong}.items():
                with copy_of(course) as copy:
                    ours, scores = grade(copy, work, "--student", student).seconds, scores_in(copy, work)
                peer = _stock_seconds(course, work, scores, "--student", student)
                row[f"{kind}: pokergrade, s"] = Figure(ours)
                row[f"{kind}: share of nbgrader's"] = Figure(ours / peer, most=1 / 3)
            yield row


def large_class(size: int) -> Iterator[Row]:
    with released_class("trivial", size) as course:
        while True:
            with copy_of(course) as copy:
                first, rerun = grade(copy, "trivial"), grade(copy, "trivial")
            yield {
                "Submissions": f"{size:,}",
                "For each, ms": Figure(first.seconds / size * 1000),
                "Main process at its peak, MB": Figure(first.peak_mb, most=500),
                "Rerun, % of the first": Figure(rerun.seconds / first.seconds * 100, most=10),
            }
