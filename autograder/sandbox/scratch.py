"""Filling, reading, measuring and deleting the temporary folders in which student code runs.

That code may have left anything there: links, unreadable folders, a million files, or folders nested too
deep to name. So nothing here follows a link or recurses.
"""

import contextlib
import os
import stat
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from autograder.files import list_files

MAX_ENTRIES = 20_000  # files and folders
_MAX_MEASURED_PATH_LENGTH = 3000
_MAX_DELETED_PATH_LENGTH = 500  # counted from the folder that is being deleted


class Stamp(NamedTuple):
    """What tells of a change to a file: when it was last written, and its size. A folder has neither."""

    modified_ns: int = 0
    size: int = 0


def write_tree(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, which are keyed by relative POSIX path, into `folder`. Missing folders are made."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        path = folder / name
        if "/" in name:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def changed_files(folder: Path, before: Mapping[str, bytes], max_bytes: int) -> dict[str, bytes]:
    """Read the files that are new or differ from `before`, skipping any that would pass `max_bytes` in all.

    A file that cannot be read ends the search.
    """
    changed = {}
    bytes_left = max_bytes
    with contextlib.suppress(OSError):
        for name, path in list_files(folder).items():
            if path.stat().st_size > bytes_left:
                continue
            data = path.read_bytes()
            if data != before.get(name):
                changed[name] = data
                bytes_left -= len(data)
    return changed


def stamps_in(folder: Path) -> dict[Path, Stamp]:
    """Stamp everything below `folder` but Python's cache, links too."""
    stamps = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for name in folders:
            stamps[Path(parent, name)] = Stamp()
        for name in files:
            status = Path(parent, name).lstat()
            stamps[Path(parent, name)] = Stamp(status.st_mtime_ns, status.st_size)
    return stamps


def restore_times(stamps: Mapping[Path, Stamp]) -> None:
    """Give files that have been written anew the times that they had."""
    for path, stamp in stamps.items():
        if stamp.modified_ns:
            os.utime(path, ns=(stamp.modified_ns, stamp.modified_ns))


def tree_size(folder: Path) -> float:
    """Count the bytes below `folder`. The size is infinite if its files are too many or too deep to count."""
    total_bytes = 0
    entry_count = 0
    pending = [str(folder)]
    while pending:
        path = pending.pop()
        if len(path) > _MAX_MEASURED_PATH_LENGTH:
            return float("inf")
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                entry_count += 1
                if entry_count > MAX_ENTRIES:
                    return float("inf")
                total_bytes += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return total_bytes


def remove_tree(folder: Path) -> None:
    """Delete a folder as `shutil.rmtree` does, but despite stripped permissions and any depth of nesting."""
    empty_folder(folder)
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def empty_folder(folder: Path) -> None:
    """Like `remove_tree`, but the folder itself stays."""
    pending = [str(folder)]
    visited = []
    lifted_count = 0
    while pending:
        path = pending.pop()
        visited.append(path)
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(path)):
                if not entry.is_dir(follow_symlinks=False):
                    _remove_file(entry.path)
                    continue
                subfolder = entry.path
                os.chmod(subfolder, stat.S_IRWXU)
                if len(subfolder) > len(str(folder)) + _MAX_DELETED_PATH_LENGTH:
                    # Lift it to the top before its path grows too long to name.
                    lifted_count += 1
                    subfolder = os.path.join(folder, f".lifted-{os.getpid()}-{lifted_count}")
                    os.rename(entry.path, subfolder)
                pending.append(subfolder)
    for path in reversed(visited[1:]):
        with contextlib.suppress(OSError):
            os.rmdir(path)


def _remove_file(path: str) -> None:
    if sys.platform == "win32":  # Windows will not delete a read-only file.
        os.chmod(path, stat.S_IWRITE)
    os.unlink(path)
