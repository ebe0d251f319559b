"""What a student process uses, measured from outside it."""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from autograder.sandbox.limits import MB, Limits
from autograder.sandbox.process_tree import ProcessTree, process_of, threads_of, total
from autograder.sandbox.scratch import tree_size

_STOPPED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_WANTS_TO_RUN = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_CLOCK_STEP = 0.01 if sys.platform != "win32" else 1 / 64  # of the system's count of computing time
_LONGEST_WAIT_FOR_A_CORE = 5  # Windows gives a turn to any thread that has waited four seconds


class Usage:
    """Time is charged while the code or its threads and children compute, or while all of them sleep.

    It is not charged while any of them waits for a busy machine.
    """

    def __init__(
        self, family: ProcessTree, folders: Sequence[Path], given_bytes: int, limits: Limits
    ) -> None:
        self._family, self._folders, self._limits = family, folders, limits
        self._disk_cap = given_bytes + limits.disk_mb * MB
        memory = process_of(family.pid).memory_info()
        # Elsewhere the address space says little.
        self._memory_cap = (memory.vms if psutil.LINUX else memory.rss) + limits.memory_mb * MB
        self._cpu = family.computed([family.pid])
        self._sleep = ToldSleep() if sys.platform == "linux" else InferredSleep()
        self.sampled_at = time.monotonic()
        self.was_stopped = False

    def charge(self, waited: float) -> float:
        """Seconds to charge since the last call, of which the checker waited so many for a reply."""
        members = self._family.members()
        cpu, now = self._family.computed(members), time.monotonic()
        # Work on several cores at once takes as long as it would by a kernel's clock.
        computed = max(min(cpu - self._cpu, now - self.sampled_at + _CLOCK_STEP), 0.0)
        self._cpu, self.sampled_at = cpu, now
        if (slept := self._sleep.seconds(members, waited, computed)) and not self.was_stopped:
            self.was_stopped = bool(total(members, lambda one: one.status() in _STOPPED))
        return computed + slept

    def excess(self) -> str | None:
        """Which limit other than time is broken, as the end of a sentence."""
        members = self._family.members()
        if len(members) - 1 > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        if all(total(members, size) > self._memory_cap for size in (_resident_bytes, _own_bytes)):
            return out_of_memory(self._limits)
        if sum(map(tree_size, self._folders)) > self._disk_cap:
            return f"wrote too many files, or more than {self._limits.disk_mb} MB of them"
        return None


class ToldSleep:
    """Linux tells which threads want to run, and how long each has waited for a core."""

    def __init__(self) -> None:
        self._delays: dict[int, float] = {}

    def seconds(self, members: list[int], waited: float, computed: float) -> float:
        threads = [thread for pid in members for thread in threads_of(pid)]
        before, self._delays = self._delays, {thread: _delay(thread) for thread in (*threads, os.getpid())}
        delayed = sum(max(delay - before.get(thread, 0.0), 0.0) for thread, delay in self._delays.items())
        if waited - delayed <= computed or total(threads, lambda one: one.status() in _WANTS_TO_RUN):
            return 0.0
        return waited - delayed - computed


class InferredSleep:
    """Elsewhere code has slept if it left a core idle, or has not run for longer than any queue for one."""

    def __init__(self) -> None:
        self._idle = psutil.cpu_times().idle
        self._surplus = 0.0  # the clocks move in steps, so one look's excess belongs to the next
        self._still = self._uncharged = 0.0

    def seconds(self, members: list[int], waited: float, computed: float) -> float:
        before, self._idle = self._idle, psutil.cpu_times().idle
        unexplained = waited - computed - self._surplus
        self._surplus = min(max(-unexplained, 0.0), _CLOCK_STEP)
        slept = max(min(unexplained, self._idle - before), 0.0)
        if computed:
            self._still = self._uncharged = 0.0
            return slept
        self._still += waited
        self._uncharged += waited - slept
        if self._still > _LONGEST_WAIT_FOR_A_CORE:
            slept, self._uncharged = slept + self._uncharged, 0.0
        return slept


def out_of_memory(limits: Limits) -> str:
    return f"asked for more than the {limits.memory_mb} MB of memory allowed"


def _delay(thread: int) -> float:
    """Seconds that it has waited for a core, where the system tells."""
    try:
        with open(f"/proc/{thread}/schedstat", "rb") as file:
            return int(file.read().split()[1]) / 1e9
    except (OSError, IndexError):
        return 0.0


def _resident_bytes(process: psutil.Process) -> int:
    return process.memory_info().rss


def _own_bytes(process: psutil.Process) -> int:
    """Slow to tell, but it counts only once what a pool's processes share."""
    try:
        return process.memory_full_info().pss if psutil.LINUX else _resident_bytes(process)
    except psutil.AccessDenied:
        return _resident_bytes(process)
