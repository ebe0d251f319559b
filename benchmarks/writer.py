"""The main process's part of each submission, which no number of cores or workers can shorten."""

import time
from collections.abc import Iterator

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

_SIZE = 20


def single_writer(work: str) -> Iterator[Row]:
    """The stages take turns. The first submission is left out, since it waits for imports."""
    with released_class(work, 1 + _SIZE) as released:
        while True:
            with (
                copy_of(released) as copy,
                ClassList(course := CourseFolder.open(copy), work, Listener(), None) as students,
                open_backend(course, students.source, jobs=1) as backend,
            ):
                stages, boxes = [], follow_source(students, students.plan)
                for student in students.students:
                    began = time.perf_counter()
                    submission = read_submission(students.plan, course.path("submitted", work, student))
                    read = time.perf_counter()
                    outcome = backend.run(job_for(students.plan, submission))
                    ran, computed = time.perf_counter(), time.thread_time()
                    save_result(students, student, "", boxes, submission, outcome)
                    saving, computing = time.perf_counter() - ran, time.thread_time() - computed
                    stages.append((read - began, ran - read, computing, saving - computing))
            reading, running, saving, waiting = (sum(one) / _SIZE for one in zip(*stages[1:], strict=True))
            yield {
                "Work": work,
                "Reading, ms": Figure(reading * 1000),
                "Saving, ms": Figure(saving * 1000),
                "Waiting for the disk, ms": Figure(waiting * 1000),
                "Most in a minute": Figure(60 / (reading + saving + waiting)),
                "Cores that it can feed": Figure(running / (reading + saving + waiting)),
            }
