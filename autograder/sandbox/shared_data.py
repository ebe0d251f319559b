"""Turning the paths of shared data into rules for confinement, none of which opens a hidden folder.

Links are followed now, on the machine that grades, since Landlock judges a link by where it leads. If
/srv/data is shared and the course is /srv/data/course, each other child of /srv/data gets a rule.
/srv/data itself cannot be listed, since that right would reach into the course too.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from autograder.sandbox.readable import ReadablePath

ROOT_PREFIX = "pokergrade-"  # of the temporary folder of each checker, which holds the staff's files
_NEVER_SHARED = (Path("/proc"), Path("/dev"))  # Through these, other processes and whole disks can be read.


class Hidden:
    """The folders that shared data must not open."""

    def __init__(self, folders: Sequence[str], temporary_folder: Path) -> None:
        """`temporary_folder` is where all checkers have theirs."""
        self._folders = [*(Path(folder).resolve() for folder in folders), *_NEVER_SHARED]
        self._temporary_folder = temporary_folder

    def covers(self, path: Path) -> bool:
        """Whether a resolved path is a hidden folder or lies in one."""
        if path.is_relative_to(self._temporary_folder):
            parts = path.relative_to(self._temporary_folder).parts
            if parts and parts[0].startswith(ROOT_PREFIX):
                return True
        return any(_lies_in(path, folder) for folder in self._folders)

    def lies_below(self, path: Path) -> bool:
        """Whether a resolved path is a folder that holds a hidden one, or could come to."""
        return any(_lies_in(folder, path) for folder in (*self._folders, self._temporary_folder))


def _lies_in(path: Path, folder: Path) -> bool:
    """This compares the folders themselves, since on macOS, or through a mount, one has several names."""
    try:
        wanted = folder.stat()
    except OSError:
        return path.is_relative_to(folder)
    return any(_is_same(ancestor, wanted) for ancestor in (path, *path.parents))


def _is_same(path: Path, wanted: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), wanted)
    except OSError:
        return False


def rules_for_folders(folders: Iterable[str], hidden: Hidden) -> Iterator[ReadablePath]:
    """Yield the rules that let all that is in these folders be read, but for what is hidden."""
    pending = [Path(folder).resolve() for folder in folders]
    while pending:
        path = pending.pop()
        if hidden.covers(path):
            continue
        if not hidden.lies_below(path):
            yield str(path), True
        elif os.access(path, os.R_OK) and path.is_dir():
            pending += [child for child in path.iterdir() if not child.is_symlink()]


def rules_for_tests(paths: Iterable[str]) -> list[ReadablePath]:
    """The rules that let these files be read and these folders listed, wherever they are."""
    return [(path, not os.path.isdir(path)) for path in map(os.path.realpath, paths)]


def rules_for_opened(paths: Iterable[str], hidden: Hidden) -> Iterator[ReadablePath]:
    """Yield the rules that let these files be read and these folders listed, unless hidden or dot-files."""
    for written in map(Path, paths):
        path = written.resolve()
        has_dot = any(part.startswith(".") for part in (*written.parts, *path.parts))
        if has_dot or hidden.covers(path):
            continue
        if path.is_file():
            yield str(path), True
        elif path.is_dir() and not hidden.lies_below(path):
            yield str(path), False
