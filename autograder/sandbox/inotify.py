"""Seeing which files are opened below some paths, even by compiled code, with Linux's inotify.

It does not say which process opened a file, nor does it see an attempt that fails. See `man 7 inotify`.
"""

import contextlib
import os
import struct
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable

from autograder.sandbox.libc import libc

_IN_CLOSE = 0x18
_IN_OPEN = 0x20
_EVENT = struct.Struct("iIII")  # `inotify_event`: the watch, a mask, a cookie, and the length of the name
_MAX_WATCHES = 4000  # Older systems allow each user 8,192.
_READ_BYTES = 1 << 16


class OpenWatch:
    """Watches paths until it is closed. On other systems, or if the kernel refuses, it sees nothing."""

    def __init__(self, roots: Iterable[str], counts_repeats: bool = False) -> None:
        """Watch these files and folders, and the folders and links below them, the nearest first.

        The kernel merges like events that follow each other. `counts_repeats` asks for closings too, which
        keep them apart, but fill its queue twice as fast.
        """
        mask = _IN_OPEN | _IN_CLOSE if counts_repeats else _IN_OPEN
        self._paths: defaultdict[int, list[str]] = defaultdict(list)  # by watch. Links give one many names.
        self._descriptor = -1
        pending = list(roots)
        if sys.platform == "linux" and pending:
            self._descriptor = libc().inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            return
        for path in pending:  # The list grows as it is read.
            watch = libc().inotify_add_watch(self._descriptor, os.fsencode(path), mask)
            if watch < 0:
                continue
            is_new = watch not in self._paths
            self._paths[watch].append(path)
            if is_new and len(pending) < _MAX_WATCHES:
                pending += _folders_and_links_in(path)[: _MAX_WATCHES - len(pending)]
            self.take()  # our own listing

    def take(self) -> Counter[str]:
        """How often, at least, each file and folder has been opened since the last call."""
        opened: Counter[str] = Counter()
        while self._descriptor >= 0:
            try:
                events = os.read(self._descriptor, _READ_BYTES)
            except BlockingIOError:
                break
            offset = 0
            while offset < len(events):
                watch, mask, _cookie, length = _EVENT.unpack_from(events, offset)
                offset += _EVENT.size
                name = os.fsdecode(events[offset : offset + length].rstrip(b"\0"))
                offset += length
                if mask & _IN_OPEN:
                    opened.update(os.path.join(path, name) if name else path for path in self._paths[watch])
        return opened

    def close(self) -> None:
        """Stop watching."""
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1


def _folders_and_links_in(folder: str) -> list[str]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        visible = (entry for entry in entries if not entry.name.startswith("."))
        return sorted(entry.path for entry in visible if entry.is_symlink() or entry.is_dir())
    return []
