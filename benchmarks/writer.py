"""The main process's part of each submission, which no number of cores or workers can shorten."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from autograder import Listener
from autograder.backends.choice import open_backend
from autograder.checker.job import job_for
from autograder.course import CourseFolder
from autograder.grading.class_list import ClassList
from autograder.grading.following import follow_source
from autograder.grading.saving import save_result
from autograder.intake.submission import read_submission
from benchmarks.classes import released_class
from benchmarks.timing import Figure, Row, copy_of

_SIZE = 20  # submissions that are timed


class _Seconds(NamedTuple):
    """Where the time of one submission goes."""

    reading: float
    running: float  # in a checker, so not the main process's part
    saving: float  # on the processor
    waiting: float  # for the disk, while saving


def single_writer(work: str) -> Iterator[Row]:
    """A row of mean times for the assignment `work`, measured afresh each time that one is asked for."""
    with released_class(work, 1 + _SIZE) as released:
        while True:
            _, *timed = _time_class(released, work)  # the first submission waits for imports
            mean = _Seconds(*(sum(stage) / _SIZE for stage in zip(*timed, strict=True)))
            in_main_process = mean.reading + mean.saving + mean.waiting
            yield {
                "Work": work,
                "Reading, ms": Figure(mean.reading * 1000),
                "Saving, ms": Figure(mean.saving * 1000),
                "Waiting for the disk, ms": Figure(mean.waiting * 1000),
                "Most in a minute": Figure(60 / in_main_process),
                "Cores that it can feed": Figure(mean.running / in_main_process),
            }


def _time_class(released: Path, work: str) -> list[_Seconds]:
    """Grade a copy of the course with the stages taking turns, so that each can be timed alone."""
    timings = []
    with copy_of(released) as root:
        course = CourseFolder.open(root)
        with (
            ClassList(course, work, Listener(), None) as class_list,
            open_backend(course, class_list.source, jobs=1) as backend,
        ):
            scales = follow_source(class_list, class_list.plan)
            for student in class_list.students:
                began = time.perf_counter()
                submission = read_submission(class_list.plan, course.path("submitted", work, student))
                read_at = time.perf_counter()
                outcome = backend.run(job_for(class_list.plan, submission))
                ran_at = time.perf_counter()
                cpu_before = time.thread_time()
                save_result(class_list, student, "", scales, submission, outcome)
                elapsed = time.perf_counter() - ran_at
                cpu = time.thread_time() - cpu_before
                timings.append(_Seconds(read_at - began, ran_at - read_at, cpu, elapsed - cpu))
    return timings
