"""What a student process uses, measured from outside it."""

import contextlib
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import psutil

from autograder.runtime.limits import MB, Limits
from autograder.runtime.scratch import tree_size

_STOPPED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_WANTS_TO_RUN = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")
_CLOCK_STEP = 0.01  # of the system's count of computing time


def descendants(pid: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        with contextlib.suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    # psutil would read every process on the machine, which is too slow to do this often.
    family = [pid]
    for parent in family:
        with contextlib.suppress(OSError):
            for thread in _threads(parent):
                with open(f"/proc/{parent}/task/{thread}/children", "rb") as listing:
                    family += map(int, listing.read().split())
    return family[1:]


def _threads(pid: int) -> list[int]:
    try:
        return list(map(int, os.listdir(f"/proc/{pid}/task")))
    except OSError:
        return [pid]


class Usage:
    """Time is charged while the code or its threads and children compute, or while all of them sleep.

    It is not charged while any of them waits for a busy machine.
    """

    def __init__(self, pid: int, folders: Sequence[Path], given_bytes: int, limits: Limits) -> None:
        self._process, self._folders, self._limits = psutil.Process(pid), folders, limits
        self._disk_cap = given_bytes + limits.disk_mb * MB
        self._memory_cap = self._process.memory_info().vms + limits.memory_mb * MB
        if not psutil.LINUX:  # elsewhere the address space says little
            self._memory_cap = self._process.memory_info().rss + limits.memory_mb * MB
        self._cpu, self._delays = _computed(self._process), dict[int, float]()
        self.sampled_at = time.monotonic()
        self.was_stopped = False

    @property
    def has_ended(self) -> bool:
        return _total([self._process.pid], lambda one: one.status() != psutil.STATUS_ZOMBIE) == 0

    def charge(self, waited: float) -> float:
        """Seconds to charge since the last call, of which the checker waited so many for a reply."""
        family = [self._process.pid, *descendants(self._process.pid)]
        cpu, now = _total(family, _computed), time.monotonic()
        # Work on several cores at once takes as long as it would by a kernel's clock.
        computed = min(cpu - self._cpu, now - self.sampled_at + _CLOCK_STEP)
        self._cpu, self.sampled_at = cpu, now

        threads = [thread for pid in family for thread in _threads(pid)]
        before, self._delays = self._delays, {thread: _delay(thread) for thread in (*threads, os.getpid())}
        delayed = sum(max(delay - before.get(thread, 0.0), 0.0) for thread, delay in self._delays.items())
        if waited - delayed <= computed or _total(threads, lambda one: one.status() in _WANTS_TO_RUN):
            return max(computed, 0.0)
        self.was_stopped |= bool(_total(family, lambda one: one.status() in _STOPPED))
        return waited - delayed

    def excess(self) -> str | None:
        """Which limit other than time is broken, as the end of a sentence."""
        family = [self._process.pid, *descendants(self._process.pid)]
        if len(family) - 1 > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        if all(_total(family, size) > self._memory_cap for size in (_resident_bytes, _own_bytes)):
            return out_of_memory(self._limits)
        if sum(map(tree_size, self._folders)) > self._disk_cap:
            return f"wrote too many files, or more than {self._limits.disk_mb} MB of them"
        return None


def out_of_memory(limits: Limits) -> str:
    return f"asked for more than the {limits.memory_mb} MB of memory allowed"


def _total(ids: Iterable[int], measure: Callable[[psutil.Process], float]) -> float:
    """Over those that still exist."""
    total = 0.0
    for number in ids:
        with contextlib.suppress(psutil.Error):
            total += measure(psutil.Process(number))
    return total


def _computed(process: psutil.Process) -> float:
    """With the children that have ended."""
    return sum(process.cpu_times()[:4])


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
        return process.memory_full_info().pss
    except (psutil.AccessDenied, AttributeError):
        return _resident_bytes(process)
