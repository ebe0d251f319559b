"""Watching a working folder for changes, and making the other process's changes in it.

Each process has a folder of its own. For a test that shares files, every message says what has changed.
"""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.scratch import MAX_ENTRIES, remove_tree

MAX_FILE_BYTES = 8_000_000  # a larger file does not cross

# A path, which ends in a slash for a folder, and what is there now: None if it is gone.
Change = tuple[str, bytes | None]
_Stamp = tuple[int, int]  # when a file was last changed, and its size


class Folder:
    """A folder, and what was in it when we last looked."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._stamps = self._scan()
        self._contents: dict[str, bytes | None] = {}  # of what has changed, since stamps can be too coarse

    def read(self, name: str) -> bytes | None:
        """What a `Change` holds for this path: a file's content, no bytes for a folder, or else None."""
        path = self.root / name
        with contextlib.suppress(OSError):
            if name.endswith("/"):
                return b"" if path.is_dir() else None
            if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                return path.read_bytes()
        return None

    def changes(self) -> tuple[Change, ...]:
        """What has changed since the last call, other than by `apply`."""
        old_stamps = self._stamps
        self._stamps = self._scan()
        restamped = {name for name, _ in old_stamps.items() ^ self._stamps.items()}
        changes = []
        for name in sorted(restamped | self._contents.keys()):
            content = self.read(name)
            if name not in self._contents or self._contents[name] != content:
                changes.append((name, content))
                self._contents[name] = content
        return tuple(changes)

    def ever_changed(self) -> list[str]:
        """The paths of all that has changed since this object was made."""
        self.changes()
        return list(self._contents)

    def apply(self, changes: Iterable[Change]) -> None:
        """Make the other process's changes here. Raises ValueError for a path that could lead outside."""
        for name, content in changes:
            parts = name.removesuffix("/").split("/")
            leads_outside = any(part in ("", ".", "..") for part in parts)
            if leads_outside or (os.name == "nt" and ("\\" in name or ":" in name)):
                raise ValueError("no path in the folder")
            with contextlib.suppress(OSError):
                _write(self.root.joinpath(*parts), content, is_folder=name.endswith("/"))
            self._contents[name] = content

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
