"""What a student process uses, measured from outside it."""

import contextlib
import os
import time
from pathlib import Path

import psutil

from autograder.runtime.limits import MB, Limits
from autograder.runtime.scratch import tree_size

_WAITING_BY_CHOICE = (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


def descendants(pid: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        with contextlib.suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    # psutil would read every process on the machine, which is too slow to do this often.
    family = [pid]
    for parent in family:
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{parent}/task"):
                with open(f"/proc/{parent}/task/{thread}/children", "rb") as listing:
                    family += map(int, listing.read().split())
    return family[1:]


class Usage:
    """Time is charged for computing and for sleeping, but not for waiting on a busy machine."""

    def __init__(self, pid: int, scratch: Path, scratch_bytes: int, limits: Limits) -> None:
        self._process, self._scratch, self._limits = psutil.Process(pid), scratch, limits
        self._disk_cap = scratch_bytes + limits.disk_mb * MB
        self._memory_cap = self._process.memory_info().vms + limits.memory_mb * MB
        if not psutil.LINUX:  # elsewhere the address space says little
            self._memory_cap = self._process.memory_info().rss + limits.memory_mb * MB
        self._cpu = sum(self._process.cpu_times()[:2])
        self.sampled_at = time.monotonic()
        self.ended = False

    def charge(self, waiting_since: float) -> float:
        """Seconds to charge since the last call."""
        try:
            with self._process.oneshot():
                status, cpu = self._process.status(), sum(self._process.cpu_times()[:2])
        except psutil.Error:
            status, cpu = psutil.STATUS_ZOMBIE, self._cpu
        now = time.monotonic()
        slept = now - max(waiting_since, self.sampled_at) if status in _WAITING_BY_CHOICE else 0.0
        computed, self._cpu, self.sampled_at = cpu - self._cpu, cpu, now
        self.ended = status == psutil.STATUS_ZOMBIE
        return max(computed, slept)

    def excess(self) -> str | None:
        """Which limit other than time is broken, as the end of a sentence."""
        children = descendants(self._process.pid)
        if len(children) > self._limits.processes:
            return f"started more than {self._limits.processes} processes"
        if sum(map(_resident_bytes, [self._process.pid, *children])) > self._memory_cap:
            return out_of_memory(self._limits)
        if tree_size(self._scratch) > self._disk_cap:
            return f"wrote too many files, or more than {self._limits.disk_mb} MB of them"
        return None


def out_of_memory(limits: Limits) -> str:
    return f"asked for more than the {limits.memory_mb} MB of memory allowed"


def _resident_bytes(pid: int) -> int:
    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0
