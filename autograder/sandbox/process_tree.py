"""A student process and all that it has started, seen from outside."""

import contextlib
import functools
import os
import signal
import sys
from collections.abc import Callable, Iterable

import psutil

from autograder.sandbox.limits import Limits

_KERNEL_LISTS_CHILDREN = sys.platform == "linux" and os.path.exists("/proc/thread-self/children")
# Making one costs more than a measurement does. It is only for those, since an id may be used again.
process_of = functools.lru_cache(maxsize=256)(psutil.Process)


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self.pid = pid

    def members(self) -> list[int]:
        return [self.pid, *descendants(self.pid)]

    def has_ended(self) -> bool:
        """Whether the first process has."""
        return total([self.pid], lambda one: one.status() != psutil.STATUS_ZOMBIE) == 0

    def computed(self, members: list[int]) -> float:
        """Seconds, with those of the children that have ended."""
        return total(members, lambda one: sum(one.cpu_times()[:4]))

    def bound(self, limits: Limits) -> None:
        """Here the process sets its own limits, as it confines itself."""

    def end(self) -> None:
        for pid in reversed(self.members()):
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)


def descendants(pid: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        with contextlib.suppress(psutil.Error):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    # psutil would read every process on the machine, which is too slow to do this often.
    family = [pid]
    for parent in family:
        with contextlib.suppress(OSError):
            for thread in threads_of(parent):
                with open(f"/proc/{parent}/task/{thread}/children", "rb") as listing:
                    family += map(int, listing.read().split())
    return family[1:]


def threads_of(pid: int) -> list[int]:
    """On Linux."""
    try:
        return list(map(int, os.listdir(f"/proc/{pid}/task")))
    except OSError:
        return [pid]


def total(ids: Iterable[int], measure: Callable[[psutil.Process], float]) -> float:
    """Over those that still exist."""
    result = 0.0
    for number in ids:
        with contextlib.suppress(psutil.Error, OSError):
            result += measure(process_of(number))
    return result
