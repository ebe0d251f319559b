"""What all places that run jobs share: only a few jobs are in flight at a time."""

import contextlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from autograder.checker.job import Job, Outcome

Key = TypeVar("Key")


class CheckerDied(Exception):
    """The grader itself failed on this job, which therefore has no score. Other jobs can go on."""


class Postponed(CheckerDied):
    """The machine was in trouble on each try, so the job is left for the next run."""


class Backend(contextlib.ExitStack):
    """Runs jobs in one environment. Closing it ends its processes and the jobs under way, and no other's."""

    def __init__(self, most: int) -> None:
        super().__init__()
        self.slots = most  # how many jobs can run at once
        self._threads = ThreadPoolExecutor(most)  # each only waits for another process
        self.callback(self._threads.shutdown, wait=False, cancel_futures=True)

    @abstractmethod
    def run(self, job: Job) -> Outcome:
        """Raises CheckerDied, or UserError if no job can finish. Any thread may call it."""

    def outcomes(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Job, Outcome | CheckerDied]]:
        """In the order that they finish. `jobs` is read only as slots come free, which bounds memory."""
        waiting = iter(jobs)
        running: dict[Future[Outcome], tuple[Key, Job]] = {}
        while True:
            while len(running) < 2 * self.slots and (item := next(waiting, None)):
                running[self._threads.submit(self.run, item[1])] = item
            if not running:
                return
            # Without a timeout, Ctrl-C would not get through on Windows.
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            if future := next((future for future in running if future in done), None):
                failure = future.exception()
                yield *running.pop(future), failure if isinstance(failure, CheckerDied) else future.result()
