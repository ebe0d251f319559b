"""Watching a working folder for changes, and making the other process's changes in it.

Each process has a folder of its own. For a test that shares files, every message says what has changed.
"""

import contextlib
import os
import time
from collections.abc import Iterable
from pathlib import Path

from autograder.files import digest
from autograder.sandbox.scratch import MAX_ENTRIES, remove_tree

# Stamps can be too coarse to show a change, so a file that has changed once is read again each time. A large
# one is spared that once it is older than the coarsest clock's tick, since any write must then show.
_LARGE_FILE_BYTES = 8_000_000
_COARSEST_TICK_NS = 2_000_000_000
_FINE_TICK_NS = 50_000_000  # where stamps have fractions of a second

# A path, which ends in a slash for a folder, and what is there now: None if it is gone.
Change = tuple[str, bytes | None]
_Stamp = tuple[int, int]  # when a file was last changed, and its size


class Folder:
    """A folder, and what was in it when we last looked."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._stamps = self._scan()
        self._summaries: dict[str, bytes | str | None] = {}  # of the contents of what has changed
        self._settled: set[str] = set()  # those of them whose stamps will show any further change

    def read(self, name: str) -> bytes | None:
        """What a `Change` holds for this path: a file's content, no bytes for a folder, or else None."""
        path = self.root / name
        with contextlib.suppress(OSError):
            if name.endswith("/"):
                return b"" if path.is_dir() else None
            if path.is_file():
                return path.read_bytes()
        return None

    def changes(self) -> tuple[Change, ...]:
        """What has changed since the last call, other than by `apply`."""
        now = time.time_ns()
        old_stamps = self._stamps
        self._stamps = self._scan()
        restamped = {name for name, _ in old_stamps.items() ^ self._stamps.items()}
        self._settled -= restamped
        changes = []
        for name in sorted(restamped | (self._summaries.keys() - self._settled)):
            content = self.read(name)
            summary = _summary_of(content)
            if name not in self._summaries or self._summaries[name] != summary:
                changes.append((name, content))
                self._summaries[name] = summary
            if name in self._stamps and _is_settled(self._stamps[name], now):
                self._settled.add(name)
        return tuple(changes)

    def ever_changed(self) -> list[str]:
        """The paths of all that has changed since this object was made."""
        self.changes()
        return list(self._summaries)

    def apply(self, changes: Iterable[Change]) -> None:
        """Make the other process's changes here. Raises ValueError for a path that could lead outside."""
        for name, content in changes:
            parts = name.removesuffix("/").split("/")
            leads_outside = any(part in ("", ".", "..") for part in parts)
            if leads_outside or (os.name == "nt" and ("\\" in name or ":" in name)):
                raise ValueError("no path in the folder")
            with contextlib.suppress(OSError):
                _write(self.root.joinpath(*parts), content, is_folder=name.endswith("/"))
            self._summaries[name] = _summary_of(content)
            self._settled.discard(name)

    def _scan(self) -> dict[str, _Stamp]:
        """Stamp each file and folder, up to a limit. The student's code may change them meanwhile."""
        stamps: dict[str, _Stamp] = {}
        pending = [""]
        while pending and len(stamps) < MAX_ENTRIES:
            prefix = pending.pop()
            with contextlib.suppress(OSError), os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
                        folder = f"{prefix}{entry.name}/"
                        pending.append(folder)
                        stamps[folder] = (0, 0)
                    elif entry.is_file(follow_symlinks=False):
                        status = entry.stat()
                        stamps[prefix + entry.name] = (status.st_mtime_ns, status.st_size)
        return stamps


def _summary_of(content: bytes | None) -> bytes | str | None:
    """What to keep of a file, to tell later whether it has changed: a large one's digest, or else all."""
    return digest(content) if content and len(content) >= _LARGE_FILE_BYTES else content


def _is_settled(stamp: _Stamp, now_ns: int) -> bool:
    """Whether a file is large, and so old that a write from now on will give it another stamp."""
    modified_ns, size = stamp
    tick_ns = _FINE_TICK_NS if modified_ns % 10**9 else _COARSEST_TICK_NS
    return size >= _LARGE_FILE_BYTES and now_ns - modified_ns > tick_ns


def _write(path: Path, content: bytes | None, is_folder: bool) -> None:
    if content is None and is_folder:
        remove_tree(path)
    elif content is None:
        path.unlink()
    elif is_folder:
        path.mkdir(parents=True, exist_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
