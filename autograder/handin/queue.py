"""The order in which attempts are checked.

Nothing is stored here. The queue is the attempts that have no result yet, and is filled from the disk. A
student has one check running at most, and then goes to the back, so many attempts hold nobody else up.
"""

import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum

from autograder.handin.results import AttemptResult
from autograder.lms.site.attempts import SiteAttempt

_SECONDS_BETWEEN_LOOKS = 1  # for a task whose delay is over


class Urgency(IntEnum):
    """Why an attempt is to be checked. The lowest goes first."""

    FIRST = 0  # It is the newest of a student who has had no result yet.
    NEWEST = 1
    POINTS = 2  # It is the newest, and has had the visible checks, which are far quicker than the hidden.
    OLDER = 3
    OUTDATED = 4  # It is the newest, and was checked by tests that have changed since.


@dataclass(frozen=True)
class Task:
    """One attempt to check."""

    assignment: str
    attempt: SiteAttempt
    urgency: Urgency
    is_due_points: bool


def tasks_for(
    assignment: str,
    results: Mapping[SiteAttempt, AttemptResult | None],
    due_points: Collection[SiteAttempt],
    setup: str | None,
    can_run: bool,
) -> Iterator[Task]:
    """Say which of one student's or group's attempts need a check. `results` has them all, oldest first.

    `setup` is today's digest of the tests, if that is known.
    """
    newest = list(results)[-1] if results else None
    has_had_result = any(result and not result.is_unrun for result in results.values())
    for attempt, result in results.items():
        is_newest = attempt == newest
        if result is None or (result.is_unrun and can_run):
            urgency = Urgency.NEWEST if has_had_result else Urgency.FIRST
            yield Task(assignment, attempt, urgency if is_newest else Urgency.OLDER, is_due_points=False)
        elif can_run and attempt in due_points and result.lacks_points:
            yield Task(
                assignment, attempt, Urgency.POINTS if is_newest else Urgency.OLDER, is_due_points=True
            )
        elif is_newest and setup and result.setup != setup:
            yield Task(assignment, attempt, Urgency.OUTDATED, attempt in due_points)


class CheckQueue:
    """Hands tasks to threads, the most urgent first, and at most `capacity` at once."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._waiting: dict[tuple[str, str], list[Task]] = {}  # by assignment and sender
        self._running: set[str] = set()  # senders
        self._last_turn: dict[str, float] = {}  # when each sender's last check ended
        self._delayed_until: dict[SiteAttempt, float] = {}
        self._is_closed = False
        self._changed = threading.Condition()

    def replace(self, assignment: str, senders: Iterable[str], tasks: Iterable[Task]) -> None:
        """Put these tasks in the place of all that these senders have waiting in an assignment."""
        with self._changed:
            for sender in senders:
                self._waiting.pop((assignment, sender), None)
            for task in tasks:
                self._waiting.setdefault((assignment, task.attempt.sender), []).append(task)
            self._changed.notify_all()

    def take(self) -> Task | None:
        """Wait for the next task, which stays in the queue until it is replaced. Once closed, it is None."""
        with self._changed:
            while not self._is_closed:
                task = min(self._ready(), key=self._order, default=None)
                if task and len(self._running) < self.capacity:
                    self._running.add(task.attempt.sender)
                    return task
                self._changed.wait(_SECONDS_BETWEEN_LOOKS)
        return None

    def done(self, task: Task, retry_after: float = 0) -> None:
        """End a task's turn. If it is still in the queue, it waits for `retry_after` seconds."""
        with self._changed:
            self._running.discard(task.attempt.sender)
            self._last_turn[task.attempt.sender] = time.time()
            self._delayed_until.pop(task.attempt, None)
            if retry_after:
                self._delayed_until[task.attempt] = time.monotonic() + retry_after
            self._changed.notify_all()

    def count(self, assignment: str) -> int:
        """Count an assignment's attempts that wait for a check, or are having one."""
        with self._changed:
            return sum(len(tasks) for (name, _), tasks in self._waiting.items() if name == assignment)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _ready(self) -> Iterator[Task]:
        now = time.monotonic()
        for (_, sender), tasks in self._waiting.items():
            if sender not in self._running:
                yield from (task for task in tasks if self._delayed_until.get(task.attempt, now) <= now)

    def _order(self, task: Task) -> tuple[int, float, float]:
        """A student's place in the line dates from their attempt, or from any later turn of theirs."""
        attempt = task.attempt
        return task.urgency, max(attempt.rank, self._last_turn.get(attempt.sender, 0)), -attempt.rank
