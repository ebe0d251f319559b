"""The student's own modules and data, which go into the scratch folder beside the hand-out's files.

They never replace, shadow or collide with a file of the hand-out that is not editable. Reading any file of a
submission safely, and naming it in a message, is here too.
"""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from autograder.errors import Unreadable
from autograder.model import Plan
from autograder.notes import Notes, listed
from autograder.sandbox.limits import MB

MAX_FILES = 200
MAX_TOTAL_MB = 50

SubmittedFile = Path | bytes  # where it is, or its content if that has been loaded


def read_file(submitted: SubmittedFile, limit_mb: float) -> bytes:
    """Return a submitted file's content. The message of `Unreadable` goes on from the name of the file."""
    with _opened(submitted) as file:
        size = len(submitted) if isinstance(submitted, bytes) else os.fstat(file.fileno()).st_size
        if size > limit_mb * MB:
            raise Unreadable(
                f"has {size / MB:.1f} MB, which is over the limit of {limit_mb:g} MB (notebook_mb). "
                "Clear its outputs and hand it in again."
            )
        return file.read(size) or b""


def read_start(submitted: SubmittedFile, size: int) -> bytes:
    """Return the first `size` bytes of a submitted file. Raises `Unreadable` as `read_file` does."""
    with _opened(submitted) as file:
        return file.read(size) or b""


@contextmanager
def _opened(submitted: SubmittedFile) -> Iterator[BinaryIO]:
    """Open a submitted file, and turn any `OSError` while it is open into `Unreadable`."""
    if isinstance(submitted, bytes):
        yield io.BytesIO(submitted)
        return

    def opener(name: str, flags: int) -> int:
        # The file may have been swapped for a link or a pipe since it was listed. Reading a pipe gives None.
        return os.open(name, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0))

    try:
        with open(submitted, "rb", opener=opener) as file:
            yield file
    except OSError as error:
        raise Unreadable(f"cannot be opened: {error.strerror}.") from None


def display_name(name: str) -> str:
    """Return a file's name fit for a message: printable, and at most 80 characters long."""
    text = "".join(character if character.isprintable() else "?" for character in name)
    return text if len(text) <= 80 else f"{text[:40]}...{text[-37:]}"


def list_names(names: Iterable[str]) -> str:
    """Return the names of some files as a short list for a message."""
    return listed(display_name(name) for name in names)


def read_side_files(
    plan: Plan, paths: dict[str, SubmittedFile], notebook_folder: str, code: str, notes: Notes
) -> dict[str, bytes]:
    """Read the student's other files, and key them by their paths from the notebook's folder.

    Where the limits leave no room for all, modules come first, and then the files that `code` names.
    """
    if not paths:
        return {}
    paths = _seen_from(notebook_folder, paths)
    paths = {name: path for name, path in paths.items() if not _is_ignored(name, plan)}
    _note_changed_handout_files(plan, paths, notes)

    def priority(name: str) -> tuple[bool, bool, int]:
        is_module = name.endswith(".py")
        is_named_in_code = name.rpartition("/")[2] in code
        return (not is_module, not is_named_in_code, name.count("/"))

    taken = _TakenPaths(plan)
    names = [name for name in paths if name not in taken]
    if len(names) < 10 * MAX_FILES:  # searching the code for any more would take too long
        names.sort(key=priority)

    files: dict[str, bytes] = {}
    left_out = []
    bytes_left = MAX_TOTAL_MB * MB
    for name in names:
        has_plain_name = name.isprintable() and "\\" not in name
        if len(files) >= MAX_FILES or not has_plain_name or name in taken:
            left_out.append(name)
            continue
        try:
            files[name] = read_file(paths[name], min(plan.limits.notebook_mb, bytes_left / MB))
        except Unreadable:
            left_out.append(name)
            continue
        bytes_left -= len(files[name])
        taken.add(name)
    if left_out:
        notes.note(
            "files_left_out",
            f"These files were left out: {list_names(left_out)}. Files beside the notebook need "
            f"plain, distinct names, and the limits are {MAX_FILES} files and {MAX_TOTAL_MB} MB in all.",
        )
    return dict(sorted(files.items()))


def _seen_from(folder: str, paths: dict[str, SubmittedFile]) -> dict[str, SubmittedFile]:
    """Key the files in `folder` by their paths from there. The others keep theirs, unless those are taken."""
    prefix = f"{folder}/" if folder else ""
    outside = {name: path for name, path in paths.items() if not name.startswith(prefix)}
    inside = {name.removeprefix(prefix): path for name, path in paths.items() if name.startswith(prefix)}
    return outside | inside


def _is_ignored(name: str, plan: Plan) -> bool:
    """Whether any part of a path matches a pattern that the course ignores."""
    return any(fnmatch(part, pattern) for part in name.split("/") for pattern in plan.ignored)


def _note_changed_handout_files(plan: Plan, paths: dict[str, SubmittedFile], notes: Notes) -> None:
    fixed = [name for name in paths if name in plan.files and name not in plan.editable]
    changed = [name for name in fixed if _differs(paths[name], plan.files[name])]
    if changed:
        notes.note("file_restored", f"The hand-out's own version was used of: {list_names(changed)}.")


def _differs(submitted: SubmittedFile, original: bytes) -> bool:
    """Whether a file differs from the hand-out's in more than white space."""
    try:
        content = read_start(submitted, 2 * len(original) + 1)  # Windows' line ends can at most double it
    except Unreadable:
        return False
    return content.split() != original.split()


class _TakenPaths:
    """The paths that would replace, shadow or collide with a file already there, on any file system."""

    def __init__(self, plan: Plan) -> None:
        self._closed: set[str] = set()  # nothing may be at or below these
        self._folders: set[str] = set()  # no file may be at these
        for name in plan.files.keys() - set(plan.editable):
            self.add(name)
            path = PurePosixPath(name.lower())
            if path.name == "__init__.py" and path.parent.name:  # nothing is added to a handed-out package
                self._closed.add(str(path.parent))
            elif path.suffix == ".py":  # a package of the same name would shadow the module
                self._closed.add(f"{path.with_suffix('')}/__init__.py")

    def add(self, name: str) -> None:
        """Record that a file has this path."""
        self._closed.add(name.lower())
        self._folders.update(str(parent) for parent in PurePosixPath(name.lower()).parents)

    def __contains__(self, name: str) -> bool:
        path = PurePosixPath(name.lower())
        return str(path) in self._folders or any(str(part) in self._closed for part in (path, *path.parents))
