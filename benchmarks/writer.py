"""The writer's part of each submission, which no number of cores or workers can shorten."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from autograder import Course, Listener
from benchmarks.classes import released_class
from benchmarks.grading import require_agreement, scores_in
from benchmarks.timing import RUNS, Row, Runs, copy_of

_WORKS = ("combinatorics", "whowin", "trivial")
_SIZE = 70
_UNTIMED = 10  # submissions, which wait for imports


class _Cpu(NamedTuple):
    """Seconds of CPU so far."""

    writer: float  # of the one thread that saves results
    process: float


class _Clock(Listener):
    """Reads the CPU's clocks whenever a result has been saved."""

    def __init__(self) -> None:
        self.readings: dict[int, _Cpu] = {}  # by how many are done

    def progress(self, label: str, done: int, total: int) -> None:
        self.readings[done] = _Cpu(time.thread_time(), time.process_time())

    def milliseconds_each(self) -> _Cpu:
        pairs = zip(self.readings[_UNTIMED], self.readings[_SIZE], strict=True)
        return _Cpu(*(1000 * (last - first) / (_SIZE - _UNTIMED) for first, last in pairs))


def measure() -> Iterator[Runs]:
    """Each class is graded on this machine and on a cluster, which must give the same scores."""
    with _local_cluster() as scheduler:
        for work in _WORKS:
            with released_class(work, _SIZE) as course:
                yield [_row(course, work, scheduler) for _ in range(RUNS)]


def _row(course: Path, work: str, scheduler: str) -> Row:
    with copy_of(course) as here, copy_of(course) as there:
        local = _grade(here, work, None)
        on_cluster = _grade(there, work, scheduler)
        require_agreement(scores_in(here, work), scores_in(there, work), "The cluster")
    return {
        "Work": work,
        "The writer, ms": local.writer,
        "Its whole process, ms": local.process,
        "That process with `--scheduler`, ms": on_cluster.process,
    }


def _grade(course: Path, work: str, scheduler: str | None) -> _Cpu:
    clock = _Clock()
    Course(course, clock).assignment(work).grade(require_sandbox=True, scheduler=scheduler)
    return clock.milliseconds_each()


@contextlib.contextmanager
def _local_cluster() -> Iterator[str]:
    """A scheduler and two workers on loopback, each in a process of its own. Gives its address."""
    from distributed import SubprocessCluster

    on_loopback: dict[str, Any] = {"dashboard_address": "127.0.0.1:0"}
    with SubprocessCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, worker_kwargs=on_loopback, **on_loopback
    ) as cluster:
        yield cluster.scheduler_address
