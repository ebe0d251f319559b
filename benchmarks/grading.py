"""Grades plus feedback, by the wall clock, against stock nbgrader."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from autograder.course import CourseFolder
from autograder.store.gradebook import Gradebook
from benchmarks.classes import keep_students, released_class, switch_carrying_off
from benchmarks.timing import RUNS, Row, Run, Runs, copy_of, pokergrade, timed

WORKS = ("euler54", "combinatorics", "whowin", "ranges", "decisions", "trivial", "tables", "slow_setup")
CLASS_SIZE = 100
_STOCK_SAMPLE = 20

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


def seconds_for_class(seconds_for: Callable[[int], float], fewest: int, sample: int) -> float:
    """What a slow peer would take for a whole class, from its times for the first few students and a sample.

    The two times tell its start-up apart from what each further student adds.
    """
    start = seconds_for(fewest)
    each = (seconds_for(sample) - start) / (sample - fewest)
    return start + each * (CLASS_SIZE - fewest)


def whole_class(work: str) -> Runs:
    """One work's row. Ours is timed as `init` sets it up, and once more without carrying."""
    with released_class(work, CLASS_SIZE) as course:
        times = [_first_run_and_rerun(course, work) for _ in range(RUNS)]
        switch_carrying_off(course, work)
        with copy_of(course) as copy:
            without_carrying = grade(copy, work).seconds
            ours = scores_in(copy, work)
        stock = seconds_for_class(lambda count: _stock_seconds(course, work, count, ours), 1, _STOCK_SAMPLE)
    return [
        {
            "Work": work,
            "nbgrader, s": stock,
            "pokergrade, s": first.seconds,
            "Times faster": stock / first.seconds,
            "Without carrying, s": without_carrying,
            "Rerun, s": rerun.seconds,
        }
        for first, rerun in times
    ]


def large_classes() -> Iterator[Runs]:
    for size in (400, 2000):
        with released_class("trivial", size) as course:
            first, rerun = _first_run_and_rerun(course, "trivial")
        row: Row = {
            "Submissions": f"{size:,}",
            "Time, s": first.seconds,
            "Rerun, s": rerun.seconds,
            "Main process at its peak, MB": first.peak_mb,
        }
        yield [row]


def _first_run_and_rerun(course: Path, work: str) -> tuple[Run, Run]:
    with copy_of(course) as copy:
        return grade(copy, work), grade(copy, work)


def _stock_seconds(course: Path, work: str, count: int, ours: Scores) -> float:
    """What stock nbgrader takes for the first students of a class, to whom it must give our scores."""
    with copy_of(course) as copy:
        keep_students(copy, count)
        steps = [timed(copy, "nbgrader", step, work) for step in ("autograde", "generate_feedback")]
        require_agreement(dict(sorted(ours.items())[:count]), scores_in(copy, work), "nbgrader")
    return sum(step.seconds for step in steps)
