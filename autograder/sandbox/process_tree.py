"""A student's process and all that it has started, seen from outside."""

import contextlib
import functools
import os
import signal
import sys
from collections.abc import Callable, Iterable

import psutil

from autograder.sandbox.limits import Limits

_KERNEL_LISTS_CHILDREN = sys.platform == "linux" and os.path.exists("/proc/thread-self/children")

# Making a `psutil.Process` costs more than a measurement does. Use this one only to measure, never to kill,
# since its id may have passed to another process.
cached_process = functools.lru_cache(maxsize=256)(psutil.Process)


class ProcessTree:
    """A root process and its descendants, on Linux or macOS. `JobObject` is the subclass for Windows."""

    def __init__(self, pid: int) -> None:
        self.pid = pid  # of the root

    def members(self) -> list[int]:
        """List the ids of the processes that are in the tree now."""
        return [self.pid, *descendants(self.pid)]

    def has_ended(self) -> bool:
        """Whether the root has ended. Its descendants may still be running."""
        try:
            return cached_process(self.pid).status() == psutil.STATUS_ZOMBIE
        except (psutil.Error, OSError):
            return True

    def cpu_seconds(self, members: list[int]) -> float:
        """Add up the CPU time of `members`, and of their children that have ended."""
        return sum_over(members, _cpu_seconds_with_children)

    def proportional_bytes(self, members: list[int]) -> int:
        """Measure the memory of `members` slowly, counting what they share only once."""
        return proportional_bytes(members)

    def apply_limits(self, limits: Limits) -> None:
        """Impose limits from outside. Here there is nothing to do: `confine` sets them from inside."""

    def end(self) -> None:
        """Kill every process in the tree, children first, and then any left in the root's process group."""
        for pid in reversed(self.members()):
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)


def _cpu_seconds_with_children(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system + times.children_user + times.children_system


def proportional_bytes(pids: Iterable[int]) -> int:
    """Measure memory with each shared page split among its users, where the system can tell."""

    def measure(process: psutil.Process) -> int:
        with contextlib.suppress(psutil.AccessDenied):
            if psutil.LINUX:
                return process.memory_full_info().pss
        return process.memory_info().rss

    return int(sum_over(pids, measure))


def descendants(pid: int) -> list[int]:
    """List the ids of a process's children, their children, and so on."""
    if not _KERNEL_LISTS_CHILDREN:
        try:
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        except psutil.Error:
            return []

    # psutil would read every process on the machine, which is too slow to do this often.
    found = [pid]
    for parent in found:  # The list grows as it is read, so the search is breadth first.
        with contextlib.suppress(OSError):
            for thread in threads_of(parent):
                with open(f"/proc/{parent}/task/{thread}/children", "rb") as listing:
                    found.extend(map(int, listing.read().split()))
    return found[1:]


def threads_of(pid: int) -> list[int]:
    """List the ids of a process's threads on Linux, or only its own id where they cannot be read."""
    try:
        return list(map(int, os.listdir(f"/proc/{pid}/task")))
    except OSError:
        return [pid]


def sum_over(pids: Iterable[int], measure: Callable[[psutil.Process], float]) -> float:
    """Add up `measure` over those of the processes that still exist."""
    total = 0.0
    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError):
            total += measure(cached_process(pid))
    return total
