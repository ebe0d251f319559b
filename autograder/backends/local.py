"""Running jobs on this machine, in checker processes that stay warm between them."""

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

_TRIES = 3


class GradingStopped(Exception):
    """The backend was closed before this job had finished."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Checker:
    def __init__(self, environment: Environment) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = start_python(
            "autograder.checker.checker_process",
            {"TMPDIR": tempfile.gettempdir()},
            stdout=subprocess.PIPE,
            stderr=self._log,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # a console of its own, unseen
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        # It reads nothing until its imports are done, and others need not wait for that.
        self._greeting = threading.Thread(target=self._greet, args=(environment,), daemon=True)
        self._greeting.start()

    def _greet(self, environment: Environment) -> None:
        with contextlib.suppress(OSError, ValueError):
            self._send(replace(environment, hidden=(*environment.hidden, str(bundled_course()))))

    def _send(self, value: object) -> None:
        pickle.dump(value, self._requests)
        self._requests.flush()

    def run(self, job: Job) -> Outcome:
        self._greeting.join()
        try:
            self._send(job)
            reply = pickle.load(self._replies)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise CheckerDied(self._last_words()) from None
        if isinstance(reply, UserError):
            raise reply
        if isinstance(reply, RetryableError):
            raise Postponed(str(reply))
        if isinstance(reply, LaunchError):
            raise CheckerDied(f"no student process could be started: {reply}")
        return reply

    def _last_words(self) -> str:
        with contextlib.suppress(OSError, ValueError, IndexError):
            self._log.seek(0)
            return self._log.read().decode("utf-8", "replace").strip().splitlines()[-1][:200]
        return "the checker was killed"

    def dismiss(self) -> None:
        with contextlib.suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        self.dismiss()
        try:
            self._process.wait(timeout=20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._replies.close()
        self._log.close()


class LocalBackend(Backend):
    def __init__(self, environment: Environment, slots: int, warm: bool = True) -> None:
        """`warm` starts the checkers now, so that they get ready while the caller does other slow things."""
        super().__init__(slots)
        self.environment, self._lock, self._closed = environment, threading.Lock(), False
        self._idle = [_Checker(environment) for _ in range(slots if warm else 0)]
        self._busy: set[_Checker] = set()
        self.callback(self.end_checkers, for_good=True)

    def run(self, job: Job) -> Outcome:
        for _ in range(_TRIES - 1):
            with contextlib.suppress(CheckerDied):
                return self._attempt(job)
        return self._attempt(replace(job, is_last_try=True))

    def _attempt(self, job: Job) -> Outcome:
        with self._lock:
            if self._closed:
                raise GradingStopped
            self._busy.add(checker := self._idle.pop() if self._idle else _Checker(self.environment))
        try:
            outcome = checker.run(job)
        except (CheckerDied, UserError):
            if self._closed:
                raise GradingStopped from None
            checker.close()
            raise
        else:
            self._idle.append(checker)
            return outcome
        finally:
            self._busy.discard(checker)

    def end_checkers(self, for_good: bool = False) -> None:
        """End the idle ones, or all `for_good`, with their student processes and their files."""
        with self._lock:
            self._closed |= for_good
            checkers = self._busy.copy() if for_good else set()
            while self._idle:
                checkers.add(self._idle.pop())
        for checker in checkers:
            checker.dismiss()
        for checker in checkers:
            checker.close()
