"""`run_job`, which any executor can call from any thread, and the warm checkers behind it."""

import atexit
import contextlib
import pickle
import subprocess
import tempfile
import threading
from dataclasses import replace

from autograder.course import bundled_course
from autograder.engine.job import Environment, Job, Outcome
from autograder.errors import UserError
from autograder.runtime.launch import LaunchError, python_command, scrubbed_environment


class CheckerDied(Exception):
    """The grader itself failed on this job, which therefore has no score."""


class GradingStopped(UserError):
    """The checker was closed in the middle of this job."""


class _Checker:
    def __init__(self, environment: Environment, owner: str = "") -> None:
        self.environment, self.owner = environment, owner
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            python_command("autograder.engine.checker_process"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=scrubbed_environment() | {"TMPDIR": tempfile.gettempdir()},
            start_new_session=True,  # Ctrl-C reaches only us, and the checker then tidies up
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        with contextlib.suppress(OSError):
            self._send(replace(environment, hidden=(*environment.hidden, str(bundled_course()))))

    def _send(self, value: object) -> None:
        assert self._process.stdin
        pickle.dump(value, self._process.stdin)
        self._process.stdin.flush()

    def run(self, job: Job) -> Outcome:
        assert self._process.stdout
        try:
            self._send(job.with_handout(Environment({})))
            reply = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise CheckerDied(self._last_words()) from None
        if isinstance(reply, UserError):
            raise reply
        if isinstance(reply, LaunchError):
            raise CheckerDied(f"no student process could be started: {reply}")
        return reply

    def _last_words(self) -> str:
        with contextlib.suppress(OSError, ValueError, IndexError):
            self._log.seek(0)
            return self._log.read().decode("utf-8", "replace").strip().splitlines()[-1][:200]
        return "the checker was killed"

    def dismiss(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def close(self) -> None:
        assert self._process.stdout
        self.dismiss()
        try:
            self._process.wait(timeout=20)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._process.stdout.close()
        self._log.close()


_lock = threading.Lock()
_idle: list[_Checker] = []
_busy: set[_Checker] = set()


def warm_up(environment: Environment, count: int) -> None:
    """Start checkers now, so that they get ready while the caller does other slow things."""
    checkers = [_Checker(environment) for _ in range(count)]
    with _lock:
        _idle.extend(checkers)


def _take(environment: Environment, owner: str) -> _Checker:
    with _lock:
        own = [checker for checker in _idle if checker.owner == owner]
        stale = [checker for checker in own if checker.environment != environment]
        ready = [checker for checker in own if checker not in stale]
        checker = ready[-1] if ready else _Checker(environment, owner)
        _idle[:] = [other for other in _idle if other is not checker and other not in stale]
        _busy.add(checker)
    for old in stale:
        old.close()
    return checker


def run_job(job: Job, owner: str = "") -> Outcome:
    """Raises CheckerDied if a fresh checker fails on the job too. Two owners never share a checker."""
    try:
        return _attempt(job, owner)
    except CheckerDied:
        return _attempt(job, owner)


def _attempt(job: Job, owner: str) -> Outcome:
    checker = _take(job.environment, owner)
    try:
        outcome = checker.run(job)
    except (CheckerDied, UserError):
        with _lock:
            dismissed = checker not in _busy
            _busy.discard(checker)
        if dismissed:
            raise GradingStopped("Grading was stopped.") from None
        checker.close()
        raise
    with _lock:
        if checker in _busy:
            _busy.remove(checker)
            _idle.append(checker)
    return outcome


@atexit.register
def close_checkers(owner: str | None = None) -> None:
    """End every checker, or one owner's, with its student process and its files. Jobs under way are lost."""
    with _lock:
        checkers = [checker for checker in (*_idle, *_busy) if owner in (None, checker.owner)]
        _idle[:] = [checker for checker in _idle if checker not in checkers]
        _busy.difference_update(checkers)
    for checker in checkers:
        checker.dismiss()
    for checker in checkers:
        checker.close()
