"""Grades plus feedback, by the wall clock, against stock nbgrader and against a larger class."""

import contextlib
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.course import CourseFolder
from autograder.store.gradebook import Gradebook
from autograder.store.records import StudentState
from benchmarks.classes import TRIVIAL, make_class

TARGETS = {TRIVIAL: 50, "combinatorics": 20, "euler54": 12, "whowin": 6}


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float  # of the main process


def timed(course: Path, module: str, *arguments: str) -> Run:
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    with tempfile.TemporaryFile() as log:
        began, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            [sys.executable, "-m", module, *arguments],
            cwd=course,
            env=os.environ | {"PATH": path},
            stdout=log,
            stderr=log,
        )
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, psutil.Process(process.pid).memory_info().rss)
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        if process.returncode != 0:
            log.seek(0)
            raise SystemExit(f"{module} {' '.join(arguments)} failed:\n{log.read().decode()[-2000:]}")
    return Run(seconds, peak / 1e6)


@contextlib.contextmanager
def released_class(assignment: str, size: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder, "course")
        make_class(course, assignment, size)
        timed(course, "autograder", "release", assignment)
        yield course


def _copy(course: Path, name: str) -> Path:
    return Path(shutil.copytree(course, course.with_name(name)))


def _grade(course: Path, assignment: str, *options: str) -> Run:
    return timed(course, "autograder", "grade", assignment, "--require-sandbox", *options)


def _states(course: Path, assignment: str) -> dict[str, StudentState]:
    with Gradebook(CourseFolder.open(course), assignment, print) as book:
        return book.load()[0]


def against_nbgrader(assignment: str, size: int) -> str:
    """A row of the table."""
    with released_class(assignment, size) as course:
        carrying = _grade(_copy(course, "carrying"), assignment).seconds
        settings = course / "course.toml"  # stock nbgrader carries nothing forward
        settings.write_text(settings.read_text().replace("carry_forward = true", "carry_forward = false"))
        ours, single, stock = (_copy(course, name) for name in ("ours", "single", "stock"))
        first, rerun = _grade(ours, assignment).seconds, _grade(ours, assignment).seconds
        one_job = _grade(single, assignment, "--jobs", "1").seconds
        peer = sum(
            timed(stock, "nbgrader", step, assignment).seconds for step in ("autograde", "generate_feedback")
        )
        our_marks, their_marks = _states(ours, assignment), _states(stock, assignment)
    agreeing = sum(entry.marks == their_marks[student].marks for student, entry in our_marks.items())
    ratio, target = peer / first, TARGETS[assignment]
    missed = "" if ratio >= target else ", MISSED"
    return (
        f"| {assignment} | {peer:.0f} s | {first:.1f} s | {ratio:.1f} | {target}{missed} "
        f"| {peer / one_job:.1f} | {peer / carrying:.1f} | {rerun / first:.1%} | {agreeing} of {size} |"
    )


def scaling(size: int) -> str:
    """A row of the table."""
    with released_class(TRIVIAL, size) as course:
        first, rerun = _grade(course, TRIVIAL), _grade(course, TRIVIAL)
    each = first.seconds / size * 1000
    return f"| {size} | {each:.1f} ms | {first.peak_mb:.0f} MB | {rerun.seconds / first.seconds:.1%} |"
