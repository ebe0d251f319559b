"""Running many jobs, here or on a cluster, with only a few in flight at a time."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from autograder.analysis.imports import imports
from autograder.backends.pool import CheckerDied, close_checkers, run_job, warm_up
from autograder.course import CourseFolder
from autograder.course.source import Source
from autograder.engine.job import Environment, Job, Outcome
from autograder.errors import UserError
from autograder.runtime.launch import LAUNCHERS

Key = TypeVar("Key")


@dataclass(frozen=True)
class Runner:
    executor: Executor
    slots: int
    # Called while waiting; raises UserError if the jobs can never finish.
    check_health: Callable[[], None] = lambda: None
    # Failures of one job that say nothing against the rest.
    job_errors: tuple[type[BaseException], ...] = (CheckerDied,)
    # Overrules `slots`, where workers come and go.
    current_slots: Callable[[], int] | None = None

    def _room(self) -> int:
        return 2 * (self.current_slots() if self.current_slots else self.slots)

    def outcomes(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Job, Outcome | BaseException]]:
        """In the order that they finish. `jobs` is read only as slots come free, which bounds memory."""
        waiting = iter(jobs)
        running: dict[Future[Outcome], tuple[Key, Job]] = {}
        while True:
            while len(running) < self._room() and (item := next(waiting, None)):
                running[self.executor.submit(run_job, item[1])] = item
            if not running:
                return
            while not (done := wait(running, timeout=1, return_when=FIRST_COMPLETED).done):
                self.check_health()
            future = next(future for future in running if future in done)
            key, job = running.pop(future)
            try:
                outcome: Outcome | BaseException = future.result()
            except self.job_errors as error:
                outcome = error
            except Exception:
                self.check_health()
                raise
            yield key, job, outcome


def environment_for(course: CourseFolder, source: Source) -> Environment:
    environment = environment_of(source.files, source.code, course.settings.preload, hidden=[course.root])
    return replace(environment, packages=course.settings.hand_out)


def environment_of(
    handout: dict[str, bytes], code: str, preload: tuple[str, ...], hidden: Sequence[Path]
) -> Environment:
    launcher = os.environ.get("POKERGRADE_LAUNCHER") or None
    if launcher and launcher not in LAUNCHERS:
        raise UserError(f"POKERGRADE_LAUNCHER is {launcher!r}. Set it to one of: {', '.join(LAUNCHERS)}.")
    return Environment(
        handout,
        launcher,
        preload,
        warm=tuple(module for module in preload if imports(code, module)),
        hidden=tuple(map(str, hidden)),
        sandbox=os.environ.get("POKERGRADE_SANDBOX", "on").lower() not in ("off", "0"),
    )


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def local_runner(environment: Environment, slots: int) -> Iterator[Runner]:
    """Threads are enough: each only waits for a checker process of its own."""
    executor = ThreadPoolExecutor(slots)
    try:
        warm_up(environment, slots)
        yield Runner(executor, slots)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        close_checkers()
