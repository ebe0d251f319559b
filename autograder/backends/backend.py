"""The interface of every place that runs jobs."""

import contextlib
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Protocol, TypeVar

from autograder.checker.job import Environment, Job, Outcome

Key = TypeVar("Key")  # whatever the caller tells its jobs apart by
Item = TypeVar("Item")
Reply = TypeVar("Reply")
Reply_co = TypeVar("Reply_co", covariant=True)

_JOBS_IN_FLIGHT_PER_SLOT = 2  # One runs, and the next is ready.


class CheckerDied(Exception):
    """The grader itself failed on this job, which therefore has no score. Other jobs can go on."""


class Postponed(CheckerDied):
    """The machine was in trouble on each try, so the job is left for the next run."""


class Task(Protocol[Reply_co]):
    """Work that is done where the checkers are, such as on a cluster's worker. It must be picklable."""

    def __call__(self, run: Callable[[Job], Outcome], environment: Environment) -> Reply_co:
        """Do the work, with `run` for any job."""


class Backend(contextlib.ExitStack):
    """Runs jobs in one environment. A subclass implements `run`, and registers its clean-up as a callback.

    Closing a backend ends its processes and the jobs under way, and leaves other backends alone.
    """

    def __init__(self, environment: Environment, max_jobs: int) -> None:
        super().__init__()
        self.environment = environment
        self.slots = max_jobs  # how many jobs can run at once now, which a subclass may lower
        self._threads = ThreadPoolExecutor(max_jobs)  # Each thread mostly waits for another process.
        self.callback(self._threads.shutdown, wait=False, cancel_futures=True)

    @abstractmethod
    def run(self, job: Job) -> Outcome:
        """Run one job, and wait for it. Any thread may call this.

        Raises `CheckerDied` if this job failed, and `UserError` if no job can finish.
        """

    def perform(self, task: Task[Reply]) -> Reply:
        """Have one task done, and wait for it. It raises as `run` does."""
        return task(self.run, self.environment)

    def replies(self, tasks: Iterable[tuple[Key, Task[Reply]]]) -> Iterator[tuple[Key, Reply | CheckerDied]]:
        """Like `outcomes`, for tasks."""
        for key, _, reply in self._in_parallel(lambda key, task: self.perform(task), tasks):
            yield key, reply

    def outcomes(
        self, jobs: Iterable[tuple[Key, Job]], seconds: dict[Key, float] | None = None
    ) -> Iterator[tuple[Key, Job, Outcome | CheckerDied]]:
        """Run jobs in parallel, and yield each with its outcome or its failure, as they finish.

        `jobs` is read only as slots come free, which bounds memory. `seconds` is filled in with how long
        each job took, without its wait for a slot.
        """

        def run_timed(key: Key, job: Job) -> Outcome:
            started = time.monotonic()
            outcome = self.run(job)
            if seconds is not None:
                seconds[key] = time.monotonic() - started
            return outcome

        return self._in_parallel(run_timed, jobs)

    def _in_parallel(
        self, do: Callable[[Key, Item], Reply], items: Iterable[tuple[Key, Item]]
    ) -> Iterator[tuple[Key, Item, Reply | CheckerDied]]:
        waiting = iter(items)
        in_flight: dict[Future[Reply], tuple[Key, Item]] = {}
        while True:
            while len(in_flight) < _JOBS_IN_FLIGHT_PER_SLOT * self.slots:
                keyed_item = next(waiting, None)
                if keyed_item is None:
                    break
                in_flight[self._threads.submit(do, *keyed_item)] = keyed_item
            if not in_flight:
                return

            # Without a timeout, Ctrl-C would not get through on Windows.
            finished = wait(in_flight, timeout=1, return_when=FIRST_COMPLETED).done
            if not finished:
                continue
            oldest = next(future for future in in_flight if future in finished)
            key, item = in_flight.pop(oldest)
            failure = oldest.exception()
            if isinstance(failure, CheckerDied):
                yield key, item, failure
            else:
                yield key, item, oldest.result()  # This raises any other failure.
