"""One student process, seen from the checker: every request is watched and may be cut off."""

import os
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass

from autograder.rpc.codec import BadMessage
from autograder.sandbox.channel import Channel, Message
from autograder.sandbox.host import HostMonitor, HostProblem
from autograder.sandbox.launch import Launcher, LaunchError
from autograder.sandbox.limits import MB, OUT_OF_MEMORY, Limits
from autograder.sandbox.scratch import changed_files, remove_tree, write_tree
from autograder.sandbox.signal_gate import SignalGate
from autograder.sandbox.usage import Usage, out_of_memory

TICK_SECONDS = 0.025 if sys.platform == "linux" else 0.1  # elsewhere a look at the processes costs more
_STARTUP_SECONDS = 300
WALL_CLOCK_FACTOR = 10
_LONGEST_TICK = 0.25  # for any longer we were not watching, so the time is not the student's
_PAUSE_SECONDS = 2
_TICKS_TO_END = 200  # a dying process closes its line before it is gone
_LEFT_FILES_BYTES = 64 * MB
_WINDOWS_CRASH = 0xC0000000  # and the exit statuses above it
_SENT_BY_OTHERS = [-getattr(signal, name, 0) for name in ("SIGKILL", "SIGTERM", "SIGHUP", "SIGQUIT")]


class Stopped(BaseException):
    """The student process is gone. Not an Exception, so that a test's `except Exception` lets it by."""

    def __init__(self, reason: str, timeout: bool = False, doubtful: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason  # completes "Your code ..."
        self.timeout = timeout
        self.doubtful = doubtful  # whether another question may be to blame


@dataclass
class Budget:
    """Time that one or more requests share."""

    seconds: float
    reason: str
    doubtful: bool = False
    used: float = 0.0
    waited: float = 0.0  # by the wall clock


@dataclass(frozen=True)
class Setup:
    files: Mapping[str, bytes]
    preload: Sequence[str]
    limits: Limits
    seed: int
    sandbox: bool
    helpers: Sequence[str] = ()  # those of `files` that are the staff's modules
    spare_addresses_mb: int = 0  # address space that it may reserve, beyond the memory that it may use


class StudentProcess:
    def __init__(self, launcher: Launcher, setup: Setup, machine: HostMonitor) -> None:
        self._launcher, self._limits, self._files, self._machine = (
            launcher,
            setup.limits,
            setup.files,
            machine,
        )
        self.scratch, self._home = launcher.root / "scratch", launcher.root / "home"
        self.left: dict[str, bytes] = {}  # the files that it had written when it stopped
        self._budgets: Sequence[Budget] = ()
        self._asked_at = 0.0
        self.alive = True
        write_tree(self.scratch, setup.files)
        self._family, self._connection = launcher.start(setup.preload)
        self._gate = SignalGate(self._family.pid)
        try:
            self._connection.settimeout(_STARTUP_SECONDS)
            greeting = Channel(self._connection, on_wait=_give_up)
            limits = asdict(setup.limits) | {"memory_mb": setup.limits.memory_mb + setup.spare_addresses_mb}
            options = {"seed": setup.seed, "sandbox": setup.sandbox, "limits": limits}
            helpers = [os.path.normpath(f"/{name}") for name in setup.helpers]
            greeting.send({"scratch": str(self.scratch), "helpers": helpers, **options})
            self._gate.take_over(self._connection)
            self.protection = tuple(greeting.receive()["protection"])
        except (OSError, EOFError):
            self.stop()
            raise LaunchError(launcher.last_words()) from None
        self._family.bound(setup.limits)
        given_bytes = sum(map(len, setup.files.values()))
        self._usage = Usage(self._family, (self.scratch, self._home), given_bytes, setup.limits)
        self._channel = Channel(self._connection, on_wait=self._watch)
        self._channel.wait_at_most(TICK_SECONDS)

    def request(
        self,
        message: Message,
        budgets: Sequence[Budget],
        on_progress: Callable[[Message], None] | None = None,
    ) -> Message:
        """The reply. Raises Stopped, having ended the process, if it hangs, crashes or talks nonsense."""
        self._budgets, self._asked_at = budgets, time.monotonic()
        try:
            self._channel.send(message)
            while "progress" in (reply := self._channel.receive()):
                if on_progress is None:
                    raise BadMessage("unexpected message")
                if reply.get("waiting"):
                    self._check_resources()
                    self._channel.send({})
                on_progress(reply)
                self._check_time()
            # Work that was this quick cannot have started much, and thousands of calls should stay cheap.
            if self._check_time() or time.monotonic() - self._asked_at > TICK_SECONDS / 5:
                self._check_resources()
            return reply
        except (EOFError, OSError):
            raise self._ended() from None
        except BadMessage:
            raise self.reject() from None
        except BaseException:
            self.stop()
            raise

    def reject(self) -> Stopped:
        """End a process whose reply made no sense."""
        self.stop()
        return Stopped("disturbed the connection to the grader")

    def stop(self) -> int:
        if not self.alive:
            return 0
        self.alive = False
        try:
            status = self._launcher.stop()
            self._machine.look_at_disk(self.scratch)
            self.left = changed_files(self.scratch, self._files, _LEFT_FILES_BYTES)
            return status
        finally:
            self._connection.close()
            self._gate.close()
            remove_tree(self.scratch)
            remove_tree(self._home)
            self._home.mkdir(exist_ok=True)

    def _watch(self) -> None:
        if self._family.has_ended():  # a child of its own can hold the line open after it has died
            raise EOFError
        self._gate.answer()
        if self._check_time():
            self._check_resources()

    def _check_time(self) -> bool:
        """Charge the budgets, at most once a tick. Returns whether it did."""
        now = time.monotonic()
        if now - self._usage.sampled_at < TICK_SECONDS * 0.9:
            return False
        waited = now - max(self._asked_at, self._usage.sampled_at)
        if waited > _PAUSE_SECONDS:
            self._machine.troubles.add(HostProblem.PAUSE)
        waited = min(waited, _LONGEST_TICK)
        used = self._usage.charge(waited)
        for budget in self._budgets:
            budget.used += used
            budget.waited += waited
        for budget in self._budgets:
            if budget.used > budget.seconds:
                if self._usage.was_stopped:
                    self._machine.troubles.add(HostProblem.SIGNAL)
                raise Stopped(budget.reason, timeout=True, doubtful=budget.doubtful)
            if budget.waited > (budget.seconds + 1) * WALL_CLOCK_FACTOR:
                self._machine.troubles.add(HostProblem.BUSY)
                raise Stopped(f"did not finish in {budget.waited:.0f} s", timeout=True, doubtful=True)
        return True

    def _check_resources(self) -> None:
        self._machine.look_at_disk(self.scratch)
        if excess := self._usage.excess():
            raise Stopped(excess)

    def _ended(self) -> Stopped:
        """The line has closed. Our own signal must not pass for another's."""
        for _ in range(_TICKS_TO_END):
            if self._family.has_ended():
                break
            self._gate.answer()
            time.sleep(TICK_SECONDS)
        else:
            return self.reject()
        if (status := self.stop()) == OUT_OF_MEMORY:
            return Stopped(out_of_memory(self._limits))
        if status >= _WINDOWS_CRASH:
            return Stopped(f"crashed Python (status {status:#x})")
        if status >= 0:
            return Stopped(f"made Python exit (status {status})")
        if status in _SENT_BY_OTHERS:
            self._machine.troubles.add(HostProblem.SIGNAL)
        return Stopped(f"crashed Python ({signal.strsignal(-status) or 'killed'})")


def _give_up() -> None:
    raise TimeoutError
