"""The student's own modules and data, which go into the scratch folder beside the hand-out's files."""

import os
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from autograder.errors import Unreadable
from autograder.model import Plan
from autograder.notes import Notes, listed
from autograder.sandbox.limits import MB

MOST_FILES = 200
MOST_TOTAL_MB = 50


def read_bounded(path: Path, limit_mb: float, first: int | None = None) -> bytes:
    """A file, or its `first` bytes. The message of `Unreadable` goes on from the name of the file."""

    def opener(name: str, flags: int) -> int:
        # The file may have been swapped for a link or a pipe since it was listed.
        return os.open(name, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))

    try:
        with open(path, "rb", opener=opener) as file:
            size = os.fstat(file.fileno()).st_size
            if first is None and size > limit_mb * MB:
                raise Unreadable(
                    f"has {size / MB:.1f} MB, which is over the limit of {limit_mb:g} MB (notebook_mb). "
                    "Clear its outputs and hand it in again."
                )
            return file.read(size if first is None else first) or b""
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}.") from None


def shown(name: str) -> str:
    """A file's name, fit for a message."""
    text = "".join(character if character.isprintable() else "?" for character in name)
    return text if len(text) <= 80 else f"{text[:40]}...{text[-37:]}"


def read_side_files(
    plan: Plan, paths: dict[str, Path], home: str, code: str, notes: Notes
) -> dict[str, bytes]:
    """The files by their path from `home`, the folder of the notebook. Those that `code` names come first."""
    prefix = f"{home}/" if home else ""
    beside = {name.removeprefix(prefix): path for name, path in paths.items() if name.startswith(prefix)}
    found = {name: path for name, path in paths.items() if not name.startswith(prefix)} | beside
    found = {name: path for name, path in found.items() if not _is_ignored(name, plan)}
    reserved = _Reserved(plan)
    fixed = [name for name in found if name in plan.files and name not in plan.editable]
    changed = [name for name in fixed if _differs(found[name], plan.files[name])]
    if changed:
        notes.note("file_restored", f"The hand-out's own version was used of: {listed(map(shown, changed))}.")

    def urgency(name: str) -> tuple[bool, bool, int]:
        return (not name.endswith(".py"), name.rpartition("/")[2] not in code, name.count("/"))

    files: dict[str, bytes] = {}
    left_out, room = [], MOST_TOTAL_MB * MB
    names = [name for name in found if name not in reserved]
    for name in sorted(names, key=urgency) if len(names) < 10 * MOST_FILES else names:
        try:
            if len(files) >= MOST_FILES or not name.isprintable() or "\\" in name or name in reserved:
                left_out.append(name)
                continue
            files[name] = read_bounded(found[name], min(plan.limits.notebook_mb, room / MB))
        except Unreadable:
            left_out.append(name)
        else:
            room -= len(files[name])
            reserved.add(name)
    if left_out:
        notes.note(
            "files_left_out",
            f"These files were left out: {listed(map(shown, left_out))}. Files beside the notebook need "
            f"plain, distinct names, and the limits are {MOST_FILES} files and {MOST_TOTAL_MB} MB in all.",
        )
    return dict(sorted(files.items()))


def _is_ignored(name: str, plan: Plan) -> bool:
    return any(fnmatch(part, pattern) for part in name.split("/") for pattern in plan.ignored)


def _differs(path: Path, original: bytes) -> bool:
    try:
        return read_bounded(path, 0, first=2 * len(original) + 1).split() != original.split()
    except Unreadable:
        return False


class _Reserved:
    """The paths that would replace, shadow or collide with a file already there, on any file system."""

    def __init__(self, plan: Plan) -> None:
        self._closed: set[str] = set()  # nothing may be at or below these
        self._folders: set[str] = set()
        for name in plan.files.keys() - {*plan.editable}:
            self.add(name)
            path = PurePosixPath(name.lower())
            if path.name == "__init__.py" and path.parent.name:
                self._closed.add(str(path.parent))
            elif path.suffix == ".py":
                self._closed.add(f"{path.with_suffix('')}/__init__.py")

    def add(self, name: str) -> None:
        self._closed.add(name.lower())
        self._folders.update(map(str, PurePosixPath(name.lower()).parents))

    def __contains__(self, name: str) -> bool:
        path = PurePosixPath(name.lower())
        return str(path) in self._folders or any(str(part) in self._closed for part in (path, *path.parents))
