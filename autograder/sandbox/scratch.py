"""Temporary folders that student code has had its way with."""

import contextlib
import os
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

from autograder.files import list_files

MAX_ENTRIES = 20_000


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        path = folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def changed_files(folder: Path, before: Mapping[str, bytes], room: int) -> dict[str, bytes]:
    """Those that are new or different, as far as `room` bytes go."""
    found = {}
    with contextlib.suppress(OSError):
        for name, path in list_files(folder).items():
            if path.stat().st_size <= room and (data := path.read_bytes()) != before.get(name):
                found[name], room = data, room - len(data)
    return found


def tree_size(folder: Path) -> float:
    """Bytes below `folder`; infinite where there are too many files, or they lie too deep, to count."""
    total, entries, pending = 0, 0, [str(folder)]
    while pending:
        path = pending.pop()
        if len(path) > 3000:
            return float("inf")
        with contextlib.suppress(OSError), os.scandir(path) as listing:
            for entry in listing:
                entries += 1
                if entries > MAX_ENTRIES:
                    return float("inf")
                total += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return total


def remove_tree(folder: Path) -> None:
    """Like shutil.rmtree, but neither stripped permissions nor any depth of nesting stops it."""
    pending, moved = [str(folder)], 0
    emptied = []
    while pending:
        path = pending.pop()
        emptied.append(path)
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(path)):
                if not entry.is_dir(follow_symlinks=False):
                    if sys.platform == "win32":  # which keeps a read-only file
                        os.chmod(entry.path, stat.S_IWRITE)
                    os.unlink(entry.path)
                    continue
                os.chmod(entry.path, stat.S_IRWXU)
                target = entry.path
                if len(target) > len(str(folder)) + 500:  # lift it up before its path grows too long to name
                    moved += 1
                    target = os.path.join(folder, f".lifted-{os.getpid()}-{moved}")
                    os.rename(entry.path, target)
                pending.append(target)
    for path in reversed(emptied):
        with contextlib.suppress(OSError):
            os.rmdir(path)
