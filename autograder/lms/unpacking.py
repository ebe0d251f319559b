"""Reading one attempt's files within limits, and giving them names that every system can store.

A student's own zip is opened. A file that is refused costs only itself, and becomes one of the `problems`.
Nobody hands in their own time of arrival, so a timestamp.txt is renamed:

>>> entry = Entry(("timestamp.txt",), "timestamp.txt", size=4, modified=0, read=lambda: b"1999")
>>> unpack([entry], handed_out=(), max_file_mb=50).files
{'timestamp (2).txt': b'1999'}
"""

import io
import itertools
import os
import re
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from autograder.course import CourseFolder
from autograder.errors import Unreadable
from autograder.files import list_files
from autograder.intake.arrival import ARRIVAL_FILES, RECEIPT_FILE
from autograder.lms.archives import ZIP_ERRORS, Entry, zip_entries
from autograder.roster.file_names import safe_file_name
from autograder.sandbox.limits import MB

MAX_ATTEMPT_MB = 200  # or four times the limit for one file, if that is more
MAX_ATTEMPT_FILES = 1000
MAX_ZIP_DEPTH = 2
MAX_ZIP_ENTRIES = 20_000
_MAX_PATH_BYTES = 600
_MAX_PROBLEMS = 10
_ZIP_ENTRY_SIGNATURE = b"PK\x01\x02"  # starts each line of a zip's table of contents


@dataclass
class Contents:
    """The files of one attempt, by their paths in the student's folder."""

    files: dict[str, bytes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # the files that were refused, and why
    size: int = 0  # of all that was read, zips included


def unpack(entries: Iterable[Entry], handed_out: Collection[str], max_file_mb: float) -> Contents:
    """Read an attempt's files. A zip that was `handed_out` is data for the assignment, and stays shut."""
    unpacker = _Unpacker(handed_out, max_file_mb)
    unpacker.add_all(entries, depth=0)
    problems = unpacker.contents.problems
    if len(problems) > _MAX_PROBLEMS:
        problems[_MAX_PROBLEMS:] = [f"{len(problems) - _MAX_PROBLEMS:,} more files were refused."]
    return unpacker.contents


def handed_out_names(course: CourseFolder, assignment: str) -> set[str]:
    """Name the files of an assignment's source, which `unpack` takes as `handed_out`."""
    return set(list_files(course.path("source", assignment), follow_links=True))


def max_attempt_mb(max_file_mb: float) -> float:
    """The limit for all the files of one attempt together."""
    return max(MAX_ATTEMPT_MB, 4 * max_file_mb)


def is_notebook(name: str) -> bool:
    """Whether a file is named as a notebook, perhaps with the ending that a browser added."""
    return bool(re.search(r"\.ipynb(\.json|\.txt)?$", name, re.IGNORECASE))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def may_be_work(name: str) -> bool:
    """Whether a file is a notebook, or could hold one."""
    return is_notebook(name) or is_zip(name)


def has_notebook(names: Iterable[str]) -> bool:
    return any(map(is_notebook, names))


class _Unpacker:
    """Gathers one attempt's `contents`, and keeps count for its limits."""

    def __init__(self, handed_out: Collection[str], max_file_mb: float) -> None:
        self.contents = Contents()
        self._handed_out = handed_out
        self._max_file_mb = max_file_mb
        self._files_read = 0
        self._taken: dict[str, bytes | None] = {}  # by path in lower case: a file's bytes, None for a folder

    def add_all(self, entries: Iterable[Entry], depth: int) -> None:
        """Add entries that lie inside `depth` of the student's zips."""
        # Notebooks go first, so that a heap of other files cannot crowd them out.
        for entry in sorted(entries, key=lambda entry: (not is_notebook(entry.file_name), entry.parts)):
            try:
                data = self._read(entry)
                if is_zip(entry.file_name) and entry.file_name not in self._handed_out:
                    self._add_zip(entry, data, depth + 1)
                elif entry.file_name != RECEIPT_FILE:
                    self._add_file(entry.parts, data)
            except Unreadable as cause:
                self.contents.problems.append(f"{entry.shown[:300]} was refused: {cause}.")

    def _read(self, entry: Entry) -> bytes:
        if entry.refusal:
            raise Unreadable(entry.refusal)
        if self._files_read >= MAX_ATTEMPT_FILES:
            raise Unreadable(f"the submission is past the limit of {MAX_ATTEMPT_FILES:,} files")
        max_mb = max_attempt_mb(self._max_file_mb)
        if self.contents.size + entry.size > max_mb * MB:
            raise Unreadable(f"the submission is past the limit of {max_mb:g} MB")
        self._files_read += 1
        self.contents.size += entry.size
        return entry.read()

    def _add_zip(self, entry: Entry, data: bytes, depth: int) -> None:
        """Unpack a zip where it lies. If it holds the work, the folders around all of that are taken off."""
        if depth > MAX_ZIP_DEPTH:
            raise Unreadable(f"it is past the limit of {MAX_ZIP_DEPTH} zips, one inside another")
        if data.count(_ZIP_ENTRY_SIGNATURE) > MAX_ZIP_ENTRIES:  # even listing so many takes seconds
            raise Unreadable(f"it is past the limit of {MAX_ZIP_ENTRIES:,} files in a zip")
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except ZIP_ERRORS:
            self._add_file(entry.parts, data)  # staff may be able to mend it
            raise Unreadable("it is damaged, or is not a zip") from None

        with archive:
            inner_entries = list(zip_entries(archive, self._max_file_mb, shown_prefix=f"{entry.shown}/"))
            if any(may_be_work(inner.file_name) for inner in inner_entries):
                folders = [inner.parts[:-1] for inner in inner_entries if not inner.refusal]
                shared_depth = len(os.path.commonprefix(folders))
            else:
                self._add_file(entry.parts, data)  # the notebook may open it, or expect it unpacked
                shared_depth = 0
            moved = []
            for inner in inner_entries:
                parts = entry.parts[:-1] + inner.parts[shared_depth:]
                moved.append(inner if inner.refusal else replace(inner, parts=parts))
            self.add_all(moved, depth)

    def _add_file(self, parts: tuple[str, ...], data: bytes) -> None:
        """Store a file under a safe path. Two different files that would share one are both kept."""
        names = [safe_file_name(part) for part in parts]
        if len("/".join(names).encode()) > _MAX_PATH_BYTES:
            raise Unreadable(f"its path is past the limit of {_MAX_PATH_BYTES} bytes")
        *folder_names, file_name = names

        folder = ""
        for name in folder_names:
            path = self._free_path(folder, name, content=None)
            self._taken[path.casefold()] = None
            folder = f"{path}/"
        path = self._free_path(folder, file_name, data)
        if path.casefold() not in self._taken:
            self.contents.files[path] = data
            self._taken[path.casefold()] = data

    def _free_path(self, folder: str, name: str, content: bytes | None) -> str:
        """Number a name until it is not one of our own files', and nothing different has it."""
        stem, suffix = os.path.splitext(name)
        numbers = itertools.count(2)
        while True:
            key = (folder + name).casefold()
            if key not in ARRIVAL_FILES and self._taken.get(key, content) == content:
                return folder + name
            name = f"{stem} ({next(numbers)}){suffix}"
