"""Running jobs on this machine, in checker processes that stay warm between them.

A checker is `autograder.checker.checker_process`. It reads pickles from its stdin: first the `Environment`,
and then one `Job` at a time. For each it writes back an `Outcome` or an exception. Pickle is safe here,
because a checker runs no student's code. It exits when its stdin closes.
"""

import contextlib
import os
import pickle
import subprocess
import tempfile
import threading
from dataclasses import replace

from autograder.backends.backend import Backend, CheckerDied, Postponed
from autograder.checker.job import Environment, Job, Outcome
from autograder.course import bundled_course
from autograder.errors import UserError
from autograder.sandbox.host import RetryableError
from autograder.sandbox.launch import LaunchError, start_python

_MAX_TRIES = 3  # of each job
_MAX_SECONDS_TO_EXIT = 20


class GradingStopped(Exception):
    """The backend was closed before this job had finished."""


def available_cores() -> int:
    """Count the cores that this process may use, unless POKERGRADE_CORES says how many."""
    if cores := os.environ.get("POKERGRADE_CORES"):
        if not cores.isdecimal() or int(cores) < 1:
            raise UserError(f"POKERGRADE_CORES is {cores!r}. Set it to a whole number, 1 or more.")
        return int(cores)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _CheckerProcess:
    """Our handle on one checker. It runs one job at a time."""

    def __init__(self, environment: Environment) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)
        self._process = start_python(
            "autograder.checker.checker_process",
            {"TMPDIR": tempfile.gettempdir()},
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            # On Windows it gets a console of its own, unseen.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout
        # It reads nothing until its imports are done, and our caller need not wait for that.
        self._sender = threading.Thread(target=self._send_environment, args=(environment,), daemon=True)
        self._sender.start()

    def _send_environment(self, environment: Environment) -> None:
        with contextlib.suppress(OSError, ValueError):  # If it has died, `run` reports that.
            # The course that ships with us has solutions too.
            hidden = (*environment.hidden, str(bundled_course()))
            self._send(replace(environment, hidden=hidden))

    def _send(self, value: object) -> None:
        pickle.dump(value, self._requests)
        self._requests.flush()

    def run(self, job: Job) -> Outcome:
        """Have the checker run a job. Raises `CheckerDied`, `Postponed` or `UserError`."""
        self._sender.join()
        try:
            self._send(job)
            reply = pickle.load(self._replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise CheckerDied(self._cause_of_death()) from None
        if isinstance(reply, UserError):
            raise reply
        if isinstance(reply, RetryableError):
            raise Postponed(str(reply))
        if isinstance(reply, LaunchError):
            raise CheckerDied(f"no student process could be started: {reply}")
        return reply

    def _cause_of_death(self) -> str:
        """Return the last line that the checker wrote to stderr, which ends any traceback."""
        with contextlib.suppress(OSError, ValueError, IndexError):
            self._stderr.seek(0)
            lines = self._stderr.read().decode("utf-8", "replace").strip().splitlines()
            return lines[-1][:200]
        return "the checker was killed"

    def ask_to_exit(self) -> None:
        """Close its stdin, on which it tidies up and exits. This does not wait."""
        with contextlib.suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        """End the checker, and wait until it has gone."""
        self.ask_to_exit()
        try:
            self._process.wait(timeout=_MAX_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._replies.close()
        self._stderr.close()


class LocalBackend(Backend):
    """A pool of checkers on this machine. A checker that fails is replaced, and its job is tried again."""

    def __init__(self, environment: Environment, slots: int, warm: bool = True) -> None:
        """`warm` starts the checkers now, so that they get ready while the caller does other slow things."""
        super().__init__(environment, slots)
        self._lock = threading.Lock()  # No checker may be taken or started while the pool is closing.
        self._is_closed = False
        self._idle = [_CheckerProcess(environment) for _ in range(slots)] if warm else []
        self._busy: set[_CheckerProcess] = set()
        self.callback(self._end_all_checkers)

    def run(self, job: Job) -> Outcome:
        for _ in range(_MAX_TRIES - 1):
            with contextlib.suppress(CheckerDied):
                return self._try_once(job)
        return self._try_once(replace(job, is_last_try=True))

    def _try_once(self, job: Job) -> Outcome:
        checker = self._take_checker()
        try:
            outcome = checker.run(job)
        except (CheckerDied, UserError):
            if self._is_closed:
                raise GradingStopped from None
            checker.close()
            raise
        else:
            self._idle.append(checker)
            return outcome
        finally:
            self._busy.discard(checker)

    def _take_checker(self) -> _CheckerProcess:
        """Mark an idle checker as busy, or start a new one."""
        with self._lock:
            if self._is_closed:
                raise GradingStopped
            checker = self._idle.pop() if self._idle else _CheckerProcess(self.environment)
            self._busy.add(checker)
        return checker

    def end_idle_checkers(self) -> None:
        """End the checkers that have no job. The next job starts a new one."""
        with self._lock:
            checkers = self._take_all_idle()
        _close_all(checkers)

    def _end_all_checkers(self) -> None:
        """End every checker, with its student process and its files, and refuse any further job."""
        with self._lock:
            self._is_closed = True
            checkers = self._busy.copy()
            checkers |= self._take_all_idle()
        _close_all(checkers)

    def _take_all_idle(self) -> set[_CheckerProcess]:
        # They are popped one by one, since a finishing job appends its checker without the lock.
        checkers = set()
        while self._idle:
            checkers.add(self._idle.pop())
        return checkers


def _close_all(checkers: set[_CheckerProcess]) -> None:
    """End some checkers. All are asked first, so that they tidy up at the same time."""
    for checker in checkers:
        checker.ask_to_exit()
    for checker in checkers:
        checker.close()
