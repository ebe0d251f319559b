"""One student process, seen from the checker: every request is watched and may be cut off.

While it waits for a reply, the checker wakes at each *tick*. It charges the time that the process has used
to the request's budgets, and looks at its memory, disk and children. Nothing relies on the process itself,
which may hang, crash or lie. In each such case the process is ended and `Stopped` is raised:

    budget = Budget(seconds=2, reason="did not finish within 2 s")
    try:
        reply = process.request(message, [CellResult], [budget])
    except Stopped as stop:
        print(f"Your code {stop.reason}.")
"""

import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from autograder.sandbox.channel import BadMessage, Channel
from autograder.sandbox.control import Confine, Confined, Continue, Progress, ServeForks, Serving
from autograder.sandbox.host import HostMonitor, HostProblem
from autograder.sandbox.inotify import OpenWatch
from autograder.sandbox.launch import Launcher, LaunchError, SetupLauncher
from autograder.sandbox.limits import MB, OUT_OF_MEMORY, Limits
from autograder.sandbox.message import M, Message, from_frame
from autograder.sandbox.pool_workers import KILLED_WORKER_FLAG, SENT_BY_OTHERS
from autograder.sandbox.scratch import changed_files, empty_folder, restore_times, stamps_in, write_tree
from autograder.sandbox.shared_data import rules_for_tests
from autograder.sandbox.signal_gate import SignalGate
from autograder.sandbox.usage import Usage, base_memory_bytes, out_of_memory

TICK_SECONDS = 0.025 if sys.platform == "linux" else 0.1  # elsewhere a look at the processes costs more
WALL_CLOCK_FACTOR = 10  # how many times its budget a request may take by the clock, on a busy machine
_STARTUP_SECONDS = 300
_MAX_TICK_SECONDS = 0.25  # for any longer we were not watching, so the time is not the student's
_PAUSE_SECONDS = 2  # a longer gap between ticks means that the machine was paused
_TICKS_TO_END = 200  # a dying process closes its connection before it is gone
_MAX_WRITTEN_BYTES = 64 * MB  # of the files that are kept when the process ends
_WINDOWS_CRASH = 0xC0000000  # and the exit statuses above it


class Stopped(BaseException):
    """The student process is gone. Not an Exception, so that a test's `except Exception` lets it by."""

    def __init__(self, reason: str, is_timeout: bool = False, needs_review: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason  # completes "Your code ..."
        self.is_timeout = is_timeout
        self.needs_review = needs_review  # whether another question, or the machine, may be to blame


@dataclass
class Budget:
    """Time that one or more requests share."""

    seconds: float
    reason: str  # what `Stopped` says when it runs out
    needs_review: bool = False  # whether running out of it may cost a right answer its points
    used: float = 0.0
    waited: float = 0.0  # by the wall clock


@dataclass(frozen=True)
class ProcessSetup:
    """All that a student process starts with."""

    files: Mapping[str, bytes]  # of its scratch folder
    preload: Sequence[str]  # modules to import ahead
    limits: Limits
    seed: int
    sandbox: bool  # whether to confine it
    helpers: Sequence[str] = ()  # those of `files` that are the staff's modules
    spare_addresses_mb: int = 0  # address space that it may reserve, beyond the memory that it may use
    test_files: Sequence[str] = ()  # absolute paths that only a process with all the tests may read
    watched_files: Sequence[str] = ()  # those of `files` whose openings the checker counts
    may_serve_forks: bool = False  # as in `Confine`


class StudentProcess:
    """A running, confined process, with a scratch folder that is emptied when it stops."""

    def __init__(self, launcher: Launcher, setup: ProcessSetup, host: HostMonitor) -> None:
        """Start the process and wait until it is confined. Raises LaunchError."""
        self._launcher = launcher
        self._setup = setup
        self._host = host
        self._home = launcher.home
        self.scratch = launcher.scratch
        self.limits = setup.limits
        self.is_alive = True
        self.written_files: dict[str, bytes] = {}  # filled in when it stops
        self._budgets: Sequence[Budget] = ()  # of the request that is under way
        self._asked_at = 0.0

        write_tree(self.scratch, setup.files)
        restore_times(launcher.file_stamps)
        self._first_stamps = stamps_in(self.scratch) if setup.may_serve_forks else {}
        self._watched = {str(self.scratch / name): name for name in setup.watched_files}
        self._watch = OpenWatch(self._watched, counts_repeats=True)
        self._tree, self._connection = launcher.start(setup.preload)
        self._gate = SignalGate(self._tree.pid)
        try:
            self.protection = self._confine()
        except (OSError, EOFError):
            self.stop()
            raise LaunchError(launcher.last_error()) from None
        self._tree.apply_limits(setup.limits)
        given_bytes = sum(map(len, setup.files.values()))
        self._base_bytes = launcher.base_memory_bytes or base_memory_bytes(self._tree.pid)
        self._usage = Usage(
            self._tree, (self.scratch, self._home), given_bytes, self._base_bytes, setup.limits
        )
        self._channel = Channel(self._connection, on_wait=self._on_tick)
        self._channel.set_poll_interval(TICK_SECONDS)
        self._channel.max_attached_bytes = setup.limits.value_bytes

    def _confine(self) -> tuple[str, ...]:
        """Have the new process confine itself. Returns the protections that it really got."""
        setup = self._setup
        limits = asdict(setup.limits)
        limits["memory_mb"] += setup.spare_addresses_mb
        message = Confine(
            scratch=str(self.scratch),
            helpers=[os.path.normpath(f"/{name}") for name in setup.helpers],
            seed=setup.seed,
            sandbox=setup.sandbox,
            limits=limits,
            shared=[*self._launcher.shared, *rules_for_tests(setup.test_files)],
            may_serve_forks=setup.may_serve_forks,
        )
        self._connection.settimeout(_STARTUP_SECONDS)
        channel = Channel(self._connection, on_wait=_give_up)
        channel.send(message.to_frame())
        self._gate.receive_listener(self._connection)
        return tuple(from_frame(channel.receive(), [Confined]).protection)

    def request(
        self,
        message: Message,
        expected: Iterable[type[M]],
        budgets: Sequence[Budget],
        on_progress: Callable[[Any], None] = lambda progress: None,
    ) -> M:
        """Send a message, and return the reply, which must be of one of the `expected` types.

        Those of them that are a kind of `Progress` go to `on_progress`, and the wait goes on.
        Raises Stopped, having ended the process, if it hangs, crashes or sends anything else.
        """
        self._budgets = budgets
        self._asked_at = time.monotonic()
        try:
            self._channel.send(message.to_frame())
            while True:
                reply = from_frame(self._channel.receive(), expected)
                if not isinstance(reply, Progress):
                    break
                if reply.is_waiting:
                    self._check_resources()
                    self._channel.send(Continue().to_frame())
                on_progress(reply)
                self._charge_time()
            # Work that was this quick cannot have started much, and thousands of calls should stay cheap.
            if self._charge_time() or time.monotonic() - self._asked_at > TICK_SECONDS / 5:
                self._check_resources()
            return reply
        except (EOFError, OSError):
            raise self._why_it_ended() from None
        except BadMessage:
            raise self.reject() from None
        except BaseException:
            self.stop()
            raise

    def become_fork_server(self) -> bool:
        """Hand the process over to its `SetupLauncher`, unless it holds what forks cannot go on with."""
        assert isinstance(self._launcher, SetupLauncher)
        has_changed_files = any(self._home.iterdir()) or stamps_in(self.scratch) != self._first_stamps
        if has_changed_files or not self.request(ServeForks(), [Serving], ()).is_serving:
            return False
        self._launcher.file_stamps = self._first_stamps
        self._launcher.base_memory_bytes = self._base_bytes
        self.is_alive = False  # as far as we are concerned
        self._watch.close()
        self._launcher.serve_from(self._connection)
        empty_folder(self.scratch)
        return True

    def take_opened(self) -> Counter[str]:
        """How often any process has opened each watched file since the last call. Only Linux can tell."""
        return Counter({self._watched[path]: count for path, count in self._watch.take().items()})

    def reject(self) -> Stopped:
        """End a process whose reply made no sense, and return the exception to raise."""
        self.stop()
        return Stopped("disturbed the connection to the grader")

    def stop(self) -> int:
        """End the process and its children, keep the files that it wrote, and return its exit status."""
        if not self.is_alive:
            return 0
        self.is_alive = False
        try:
            if os.path.lexists(self._home / KILLED_WORKER_FLAG):  # first, since we are about to kill them too
                self._host.problems.add(HostProblem.SIGNAL)
            status = self._launcher.stop()
            self._host.sample_free_space(self.scratch)
            self.written_files = changed_files(self.scratch, self._setup.files, _MAX_WRITTEN_BYTES)
            return status
        finally:
            self._connection.close()
            self._gate.close()
            self._watch.close()
            # The folders themselves stay, since Landlock's rules for a fork server are bound to them.
            empty_folder(self.scratch)
            empty_folder(self._home)
            self._home.mkdir(exist_ok=True)

    def _on_tick(self) -> None:
        if self._tree.has_ended():  # a child of its own can hold the connection open after it has died
            raise EOFError
        self._gate.answer_pending()
        if self._charge_time():
            self._check_resources()

    def _charge_time(self) -> bool:
        """Charge the budgets, at most once a tick, and return whether it did. Raises Stopped at a limit."""
        now = time.monotonic()
        if now - self._usage.sampled_at < TICK_SECONDS * 0.9:
            return False
        waited = now - max(self._asked_at, self._usage.sampled_at)
        if waited > _PAUSE_SECONDS:
            self._host.problems.add(HostProblem.PAUSE)
        waited = min(waited, _MAX_TICK_SECONDS)
        used = self._usage.charge(waited)
        for budget in self._budgets:
            budget.used += used
            budget.waited += waited
        for budget in self._budgets:
            self._check_budget(budget)
        return True

    def _check_budget(self, budget: Budget) -> None:
        if budget.used > budget.seconds:
            if self._usage.was_stopped:
                self._host.problems.add(HostProblem.SIGNAL)
            raise Stopped(budget.reason, is_timeout=True, needs_review=budget.needs_review)
        if budget.waited > (budget.seconds + 1) * WALL_CLOCK_FACTOR:
            self._host.problems.add(HostProblem.BUSY)
            raise Stopped(f"did not finish in {budget.waited:.0f} s", is_timeout=True, needs_review=True)

    def _check_resources(self) -> None:
        """Raise Stopped if the process has too much memory, disk or too many children."""
        self._host.sample_free_space(self.scratch)
        if excess := self._usage.broken_limit():
            raise Stopped(excess)

    def _why_it_ended(self) -> Stopped:
        """Explain a connection that has closed.

        This waits for the process to end by itself, so that our own signal does not pass for another's.
        """
        for _ in range(_TICKS_TO_END):
            if self._tree.has_ended():
                break
            self._gate.answer_pending()
            time.sleep(TICK_SECONDS)
        else:
            return self.reject()
        status = self.stop()
        if status == OUT_OF_MEMORY:
            return Stopped(out_of_memory(self._setup.limits))
        if status >= _WINDOWS_CRASH:
            return Stopped(f"crashed Python (status {status:#x})")
        if status >= 0:
            return Stopped(f"made Python exit (status {status})")
        if status in SENT_BY_OTHERS:
            self._host.problems.add(HostProblem.SIGNAL)
        return Stopped(f"crashed Python ({signal.strsignal(-status) or 'killed'})")


def _give_up() -> None:
    raise TimeoutError
