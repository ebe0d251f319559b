"""Measuring the time, memory, processes and disk that a student's process uses, from outside it.

Time is the hard one. By the wall clock, a busy machine would fail right answers. By CPU time alone, code
that sleeps or deadlocks would never time out. So the checker samples the process tree many times a second,
and charges the time in which the code *computed* or *slept*, but not the time in which it waited for a core.
Over a sample of 25 ms:

    computing                           25 ms are charged
    computing on four cores             about 25 ms, as it would take in a Jupyter kernel
    in `time.sleep`                     25 ms
    computing on a core that it shares  only the CPU time that it got, such as 12 ms

Linux says how long each thread has waited for a core, so sleep can be measured there. Elsewhere it is
inferred from the machine's idle time.
"""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from autograder.sandbox.limits import MB, Limits
from autograder.sandbox.process_tree import ProcessTree, cached_process, sum_over, threads_of
from autograder.sandbox.scratch import tree_size

_STOPPED_STATUSES = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_RUNNABLE_STATUSES = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_CPU_CLOCK_STEP = 0.01 if sys.platform != "win32" else 1 / 64  # The system counts CPU seconds in such steps.
_MAX_SECONDS_WITHOUT_A_CORE = 5  # Windows gives a turn to any thread that has waited four seconds.


class Usage:
    """Samples one student's process tree, and compares what it uses with the limits."""

    def __init__(
        self, tree: ProcessTree, folders: Sequence[Path], given_bytes: int, base_bytes: int, limits: Limits
    ) -> None:
        """Take the first sample. The files that the process was given, and `base_bytes` of memory, are free.

        `folders` are those in which it can write, and `given_bytes` is the size of the files put there.
        """
        self._tree = tree
        self._folders = folders
        self._limits = limits
        self._max_disk_bytes = given_bytes + limits.disk_mb * MB
        self._max_memory_bytes = base_bytes + limits.memory_mb * MB

        self._cpu_seconds = tree.cpu_seconds([tree.pid])
        self._sleep = MeasuredSleep() if sys.platform == "linux" else InferredSleep()
        self.sampled_at = time.monotonic()
        self.was_stopped = False  # whether a process was ever seen suspended, as by SIGSTOP or a debugger

    def charge(self, waited: float) -> float:
        """Take a sample, and return the seconds to charge since the last one.

        `waited` is how much of that interval the checker spent waiting for a reply. Sleep counts only then.
        """
        members = self._tree.members()
        cpu_seconds = self._tree.cpu_seconds(members)
        now = time.monotonic()
        # Work on several cores at once is charged no more than the wall clock shows.
        elapsed = now - self.sampled_at
        computed = min(cpu_seconds - self._cpu_seconds, elapsed + _CPU_CLOCK_STEP)
        computed = max(computed, 0.0)
        self._cpu_seconds = cpu_seconds
        self.sampled_at = now

        slept = self._sleep.seconds(members, waited, computed)
        if slept and not self.was_stopped:
            self.was_stopped = _any_has_status(members, _STOPPED_STATUSES)
        return computed + slept

    def broken_limit(self) -> str | None:
        """Say which limit other than time is broken, in words that complete "Your code ...", or None."""
        members = self._tree.members()
        child_count = len(members) - 1
        if child_count > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        if self._uses_too_much_memory(members):
            return out_of_memory(self._limits)
        if sum(map(tree_size, self._folders)) > self._max_disk_bytes:
            return f"wrote too many files, or more than {self._limits.disk_mb} MB of them"
        return None

    def _uses_too_much_memory(self, members: list[int]) -> bool:
        # The quick measure can only be too high, so the slow one is needed only when that is over the limit.
        if sum_over(members, _resident_bytes) <= self._max_memory_bytes:
            return False
        return self._tree.proportional_bytes(members) > self._max_memory_bytes


class MeasuredSleep:
    """Tells sleep from a wait for a core on Linux, whose scheduler reports each thread's waiting."""

    def __init__(self) -> None:
        self._queue_seconds: dict[int, float] = {}  # by thread id, at the last sample

    def seconds(self, members: list[int], waited: float, computed: float) -> float:
        """Return how many of the `waited` seconds the processes slept, given that they `computed` so many."""
        threads = []
        for pid in members:
            threads.extend(threads_of(pid))

        # The checker's own wait for a core is no sleep of the student's either.
        before = self._queue_seconds
        self._queue_seconds = {thread: _run_queue_seconds(thread) for thread in (*threads, os.getpid())}
        queued = 0.0
        for thread, total in self._queue_seconds.items():
            queued += max(total - before.get(thread, 0.0), 0.0)

        if waited - queued <= computed:
            return 0.0
        # The scheduler reports a wait only once it is over, so a thread that is runnable may be in one.
        if _any_has_status(threads, _RUNNABLE_STATUSES):
            return 0.0
        return waited - queued - computed


class InferredSleep:
    """Tells sleep from a wait for a core on systems that do not say.

    Code has slept if it left a core idle, or if it has not run for longer than any queue for one lasts.
    """

    def __init__(self) -> None:
        self._idle_seconds = psutil.cpu_times().idle  # of the whole machine, at the last sample
        self._carried = 0.0  # The clocks move in steps, so one sample's excess CPU time belongs to the next.
        self._seconds_without_cpu = 0.0  # since the code last computed
        self._uncharged = 0.0  # the part of those that was taken for a wait for a core

    def seconds(self, members: list[int], waited: float, computed: float) -> float:
        """Return how many of the `waited` seconds the processes slept, given that they `computed` so many."""
        idle_before = self._idle_seconds
        self._idle_seconds = psutil.cpu_times().idle
        idled = self._idle_seconds - idle_before

        unexplained = waited - computed - self._carried
        self._carried = min(max(-unexplained, 0.0), _CPU_CLOCK_STEP)
        slept = max(min(unexplained, idled), 0.0)

        if computed:
            self._seconds_without_cpu = 0.0
            self._uncharged = 0.0
            return slept
        self._seconds_without_cpu += waited
        self._uncharged += waited - slept
        if self._seconds_without_cpu > _MAX_SECONDS_WITHOUT_A_CORE:
            slept += self._uncharged
            self._uncharged = 0.0
        return slept


def base_memory_bytes(pid: int) -> int:
    """Measure what a process holds before it has run any cell."""
    memory = cached_process(pid).memory_info()
    return memory.vms if psutil.LINUX else memory.rss  # Elsewhere the address space says little.


def out_of_memory(limits: Limits) -> str:
    """Say that the memory limit is broken, in words that complete "Your code ..."."""
    return f"asked for more than the {limits.memory_mb} MB of memory allowed"


def _any_has_status(ids: list[int], statuses: Sequence[str]) -> bool:
    """Whether any of these processes, or of these threads on Linux, has one of psutil's `statuses`."""
    return sum_over(ids, lambda process: process.status() in statuses) > 0


def _run_queue_seconds(thread: int) -> float:
    """Return how long a thread has waited for a core in all its life, or 0 if the system does not tell."""
    try:
        with open(f"/proc/{thread}/schedstat", "rb") as file:
            nanoseconds = file.read().split()[1]  # It follows the time spent running.
    except (OSError, IndexError):
        return 0.0
    return int(nanoseconds) / 1e9


def _resident_bytes(process: psutil.Process) -> int:
    """Measure memory quickly. Pages that a pool's processes share count for each of them."""
    return process.memory_info().rss
