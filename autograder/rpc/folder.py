"""Keeping the checker's working folder and the student's alike, for a test that shares files."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from autograder.sandbox.scratch import MAX_ENTRIES, remove_tree

MAX_FILE_BYTES = 8_000_000  # a larger file does not cross

# A path, which ends in a slash for a folder, and what is there now: None if it is gone.
Change = tuple[str, bytes | None]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._stamps = self._scan()
        self._contents: dict[str, bytes | None] = {}  # of what has changed, since stamps can be too coarse

    def _scan(self) -> dict[str, tuple[int, int]]:
        stamps: dict[str, tuple[int, int]] = {}
        pending = [""]
        while pending and len(stamps) < MAX_ENTRIES:
            prefix = pending.pop()
            with contextlib.suppress(OSError), os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False) and entry.name != "__pycache__":
                        pending.append(f"{prefix}{entry.name}/")
                        stamps[pending[-1]] = (0, 0)
                    elif entry.is_file(follow_symlinks=False):
                        stamps[prefix + entry.name] = (entry.stat().st_mtime_ns, entry.stat().st_size)
        return stamps

    def read(self, name: str) -> bytes | None:
        path = self.root / name
        with contextlib.suppress(OSError):
            if name.endswith("/"):
                return b"" if path.is_dir() else None
            if path.is_file() and path.stat().st_size <= MAX_FILE_BYTES:
                return path.read_bytes()
        return None

    def changes(self) -> tuple[Change, ...]:
        """Since the last call, other than those that `apply` made."""
        before, self._stamps = self._stamps, self._scan()
        names = {name for name, _ in before.items() ^ self._stamps.items()} | self._contents.keys()
        now = {name: self.read(name) for name in sorted(names)}
        changes = tuple((name, data) for name, data in now.items() if self._contents.get(name, ...) != data)
        self._contents |= now
        return changes

    def touched(self) -> list[str]:
        """All that has ever changed."""
        self.changes()
        return list(self._contents)

    def apply(self, changes: Iterable[Change]) -> None:
        """Raises ValueError for a path that could lead out of the folder."""
        for name, data in changes:
            parts = name.removesuffix("/").split("/")
            if {"", ".", ".."} & {*parts} or (os.name == "nt" and {"\\", ":"} & {*name}):
                raise ValueError("no path in the folder")
            with contextlib.suppress(OSError):
                _write(self.root.joinpath(*parts), data, is_folder=name.endswith("/"))
            self._contents[name] = data


def _write(path: Path, data: bytes | None, is_folder: bool) -> None:
    if data is None:
        remove_tree(path) if is_folder else path.unlink()
    elif is_folder:
        path.mkdir(parents=True, exist_ok=True)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
