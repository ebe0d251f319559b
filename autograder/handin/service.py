"""The threads that collect and check attempts while the site runs. All that they know is on the disk.

- One collects new attempts into submitted/, whenever the course's lock is free.
- One keeps checkers warm for the assignments that students are working on, and follows edits to the source.
- The rest take attempts from the queue, and check them.

A failure in any of them is told to the instructor, and tried again. It never reaches a receipt.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime, timedelta

from autograder.backends.backend import CheckerDied, Postponed
from autograder.backends.local import available_cores
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.grading.site_work import take_in_site_work
from autograder.handin.attempt_checker import AttemptChecker, read_version
from autograder.handin.course_state import CourseState
from autograder.handin.queue import CheckQueue, Task, tasks_for
from autograder.handin.results import AttemptResult, due_points, read_result, write_result
from autograder.listener import Listener, as_warning
from autograder.lms.site.attempts import SiteAttempts

_MAX_CHECKS_ON_CLUSTER = 64  # at once
_SECONDS_BETWEEN_ROUNDS = 5
_REST_AFTER_COLLECTING = 9  # times as long as it took, so that in a rush it takes a tenth of our time
_SECONDS_BETWEEN_SCANS = 120  # of all attempts, for any that another process has stored
_SECONDS_BEFORE_RETRY = 15
_SECONDS_AFTER_OUR_FAILURE = 300
_SECONDS_WITH_OBSTACLE = 60  # before a checker that can run nothing is made anew
_IDLE_SECONDS = 600  # after which the checkers of a rush give their memory back
_WARM_AFTER_DUE = timedelta(days=2)


class HandInService:
    """Runs between `start` and `stop`. `listener` hears of each new problem once."""

    def __init__(self, state: CourseState, listener: Listener, scheduler: str | None) -> None:
        self._state = state
        self._listener = listener
        self._scheduler = scheduler
        self._queue = CheckQueue(available_cores())
        self._checkers: dict[str, AttemptChecker] = {}  # by assignment, as the next three are
        self._starting: dict[str, threading.Lock] = {}  # held while a checker is replaced
        self._scanned: dict[str, object] = {}  # what the last scan was made under
        self._problems: dict[str, dict[str, str]] = {}  # and then by what has met with them
        self._filling = threading.Lock()  # so that the queue never goes back to an older view of the disk
        self._has_new_attempt = threading.Event()
        self._is_stopping = threading.Event()

    def start(self) -> None:
        workers = _MAX_CHECKS_ON_CLUSTER if self._scheduler else self._queue.capacity
        for work in (self._keep_collecting, self._keep_warm, *[self._keep_checking] * workers):
            threading.Thread(target=work, daemon=True).start()

    def stop(self) -> None:
        """End all checks. Those that had not finished are made after the next start."""
        self._is_stopping.set()
        self._has_new_attempt.set()
        self._queue.close()
        for checker in list(self._checkers.values()):
            checker.close()

    def notice(self, course: CourseFolder, assignment: str, team: Collection[str]) -> None:
        """Hear that these students have a new attempt."""
        self._has_new_attempt.set()
        with self._guarded(assignment, "queue"):
            self._queue_attempts(course, assignment, team)

    def waiting(self, assignment: str) -> int:
        """Count the attempts that are still to be checked."""
        return self._queue.count(assignment)

    def problems(self, assignment: str) -> list[str]:
        """Say what keeps an assignment's attempts from being collected or checked."""
        return list(dict.fromkeys(filter(None, self._problems.get(assignment, {}).copy().values())))

    # Collecting.

    def _keep_collecting(self) -> None:
        while not self._is_stopping.is_set():
            self._has_new_attempt.clear()
            started = time.thread_time()
            self._for_each_assignment("collecting", self._collect)
            self._is_stopping.wait(_REST_AFTER_COLLECTING * (time.thread_time() - started))
            self._has_new_attempt.wait(_SECONDS_BETWEEN_ROUNDS)

    def _collect(self, course: CourseFolder, assignment: str) -> None:
        take_in_site_work(course, assignment, Listener(), has_lock=False)

    # Keeping checkers warm.

    def _keep_warm(self) -> None:
        while not self._is_stopping.is_set():
            self._for_each_assignment("queue", self._scan)
            self._for_each_assignment("source", self._tend_checker)
            for assignment in list(self._checkers):
                if not self._state.last_course.path("source", assignment).exists():  # It has been renamed.
                    self._retire(assignment)
            self._is_stopping.wait(_SECONDS_BETWEEN_ROUNDS)

    def _tend_checker(self, course: CourseFolder, assignment: str) -> None:
        checker = self._checkers.get(assignment)
        if checker and time.monotonic() - (checker.last_used or time.monotonic()) > _IDLE_SECONDS:
            self._retire(assignment)
        if _is_being_worked_on(course, assignment) or (checker and checker.last_used):
            self._checker_for(course, assignment)
        else:
            self._retire(assignment)

    def _checker_for(self, course: CourseFolder, assignment: str) -> AttemptChecker:
        """Return a checker for the source as it is now. Raises UserError if that is faulty."""
        source, setup = read_version(course, assignment)
        with self._starting.setdefault(assignment, threading.Lock()):
            checker = self._checkers.get(assignment)
            if checker and checker.setup == setup and not _deserves_new_start(checker):
                return checker
            if checker:
                self._checkers.pop(assignment).close()
            checker = AttemptChecker(course, assignment, source, setup, self._scheduler)
            self._checkers[assignment] = checker
        if self._is_stopping.is_set():
            checker.close()
        return checker

    def _retire(self, assignment: str) -> None:
        with self._starting.setdefault(assignment, threading.Lock()):
            if assignment in self._checkers and not self._queue.count(assignment):
                self._checkers.pop(assignment).close()

    # Filling the queue.

    def _scan(self, course: CourseFolder, assignment: str) -> None:
        """Queue all of an assignment's attempts that need a check, if anything has changed that."""
        checker = self._checkers.get(assignment)
        self._tell_of_checker(course, assignment)
        checker_state = checker and (checker.setup, checker.obstacle)
        version = checker_state, course.settings.of(assignment), time.monotonic() // _SECONDS_BETWEEN_SCANS
        if self._scanned.get(assignment) == version:
            return
        if senders := SiteAttempts(course, assignment).senders():
            site_class = self._state.site_class(course, assignment)
            for team in {tuple(site_class.team_of(sender)) for sender in senders}:
                self._queue_attempts(course, assignment, team)
        self._scanned[assignment] = version

    def _queue_attempts(self, course: CourseFolder, assignment: str, team: Collection[str]) -> None:
        with self._filling:
            checker = self._checkers.get(assignment)
            results = {attempt: read_result(attempt) for attempt in SiteAttempts(course, assignment).of(team)}
            scored = due_points(results, course.settings.of(assignment), course.settings.zone)
            setup = checker.setup if checker else None
            can_run = not (checker and checker.obstacle)
            self._queue.replace(assignment, team, tasks_for(assignment, results, scored, setup, can_run))

    # Checking.

    def _keep_checking(self) -> None:
        while task := self._queue.take():
            delay: float = _SECONDS_BEFORE_RETRY
            with self._guarded(task.assignment, "checking"):
                delay = self._check(task)
            self._queue.done(task, retry_after=delay)

    def _check(self, task: Task) -> float:
        """Check one attempt. Returns how many seconds it must wait, if it needs another check."""
        course = self._state.course()
        assignment, attempt = task.assignment, task.attempt
        if not attempt.folder.exists():  # Its student has been removed, or its assignment renamed.
            self._queue.replace(assignment, [attempt.sender], [])
            return 0
        checker = self._checker_for(course, assignment)
        if self._scheduler:
            self._queue.capacity = checker.slots
        delay = 0
        try:
            write_result(attempt, checker.check(attempt, task.is_due_points))
        except Postponed:
            return 0 if checker.is_closed else _SECONDS_BEFORE_RETRY
        except CheckerDied as error:
            self._listener.message(as_warning(f"The grader itself failed on {attempt.folder}: {error}"))
            write_result(attempt, AttemptResult())
            delay = _SECONDS_AFTER_OUR_FAILURE
        self._tell_of_checker(course, assignment)
        team = self._state.site_class(course, assignment).team_of(attempt.sender)
        self._queue_attempts(course, assignment, team)
        return delay

    # Problems.

    def _for_each_assignment(self, kind: str, work: Callable[[CourseFolder, str], None]) -> None:
        course = self._state.course()
        with contextlib.suppress(UserError, OSError):  # source/ may be in the middle of a change.
            for assignment in course.assignments():
                with self._guarded(assignment, kind):
                    work(course, assignment)

    @contextlib.contextmanager
    def _guarded(self, assignment: str, kind: str) -> Iterator[None]:
        """Keep any failure of the block as the assignment's problem of that kind, and go on after it."""
        step = "collected" if kind == "collecting" else "checked"
        start = f"Attempts at {assignment} are safe, but cannot be {step}."
        problem = ""
        try:
            yield
        except (UserError, OSError) as error:
            problem = f"{start} {error}"
        except Exception as error:
            problem = f"{start} pokergrade itself failed, with {error!r}."
            if problem not in self.problems(assignment) and not self._is_stopping.is_set():
                logging.getLogger(__name__).exception(problem)
        self._set_problem(assignment, kind, problem)

    def _tell_of_checker(self, course: CourseFolder, assignment: str) -> None:
        if checker := self._checkers.get(assignment):
            shows_points = course.settings.of(assignment).before_due != "visible"
            problem = checker.obstacle or (checker.withholds_points if shows_points else "")
            self._set_problem(assignment, "checker", problem)

    def _set_problem(self, assignment: str, kind: str, problem: str) -> None:
        if problem and problem not in self.problems(assignment) and not self._is_stopping.is_set():
            self._listener.message(problem)
        self._problems.setdefault(assignment, {})[kind] = problem


def _is_being_worked_on(course: CourseFolder, assignment: str) -> bool:
    now = datetime.now(UTC)
    due = course.settings.due_of(assignment)
    return course.settings.is_open(assignment, now) and (due is None or now < due + _WARM_AFTER_DUE)


def _deserves_new_start(checker: AttemptChecker) -> bool:
    """Whether a checker that can run nothing is old enough for its obstacle to have gone."""
    return bool(checker.obstacle) and time.monotonic() - checker.started > _SECONDS_WITH_OBSTACLE
