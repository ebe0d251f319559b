"""Whether forks of this process could each go on as if they had run its code themselves.

A fork gets a copy of the memory, and of little else. It lacks the threads, children and timers, and it shares
open files and shared mappings with all other forks. So code that has left any of those cannot be forked.
"""

import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from autograder.sandbox.process_tree import descendants, threads_of
from autograder.sandbox.readable import lies_under


def open_descriptors() -> set[int]:
    """The numbers of this process's open files, sockets and pipes. This needs Linux."""
    listed = os.listdir("/proc/self/fd")
    # The listing had a descriptor of its own, which is closed by now.
    return {int(number) for number in listed if os.path.lexists(f"/proc/self/fd/{number}")}


def files_to_reopen(descriptors_before: set[int], writable: Sequence[Path]) -> list[Any] | None:
    """The files that code has left open, which a fork must `reopen`. None if it has left more than that.

    Such a file, as one of matplotlib's fonts, must be open only for reading, and lie outside `writable`.
    """
    assert sys.platform == "linux"
    pid = os.getpid()
    timers = (signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF)
    has_timer = any(signal.getitimer(timer)[0] for timer in timers)
    if has_timer or len(threads_of(pid)) > 1 or descendants(pid) or _shares_memory(writable):
        return None
    left_open = open_descriptors() - descriptors_before
    files = [
        file
        for file in psutil.Process().open_files()
        if file.fd in left_open and file.mode == "r" and not lies_under(file.path, writable)
    ]
    return files if len(files) == len(left_open) else None


def _shares_memory(writable: Sequence[Path]) -> bool:
    """Whether any mapping is shared and can be written, or is of a file that can."""
    for line in Path("/proc/self/maps").read_text("utf-8", "replace").splitlines():
        _addresses, permissions, _offset, _device, _inode, *path = line.split(maxsplit=5)
        if {"w", "s"} <= set(permissions) or lies_under("".join(path), writable):
            return True
    return False
