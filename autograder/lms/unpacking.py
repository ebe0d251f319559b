"""One attempt's files, read within limits and given names that every system can store."""

import io
import itertools
import os
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace

from pathvalidate import FileNameSanitizer
from pathvalidate.handler import ReservedNameHandler

from autograder.errors import Unreadable
from autograder.files import digest
from autograder.intake.arrival import ARRIVAL_FILES, RECEIPT_FILE
from autograder.lms.archives import MB, ZIP_ERRORS, Member, zip_entries

MAX_ATTEMPT_MB = 200  # or four times the limit for one file, if that is more
MAX_ATTEMPT_FILES = 1000
MAX_ZIP_DEPTH = 2
MAX_ZIP_ENTRIES = 20_000
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 120, 600
_MAX_PROBLEMS = 10

_UNPRINTABLE = re.compile(r"[\x7f-\x9f\ud800-\udfff]")  # pathvalidate lets these by, or fails on them
_SANITIZER = FileNameSanitizer(255, "utf-8", reserved_name_handler=ReservedNameHandler.add_leading_underscore)


@dataclass
class Contents:
    most_mb: float  # for one file
    files: dict[str, bytes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    size: int = 0  # of all that was read, zips included
    count: int = 0
    taken: dict[str, bytes | None] = field(default_factory=dict)  # by lower-case path; None for a folder


def unpack(entries: Iterable[Member], handed_out: Collection[str], most_mb: float) -> Contents:
    """A refused file costs only itself. A zip that was `handed_out` is data, and stays shut."""
    contents = Contents(most_mb)
    _add_all(contents, list(entries), handed_out, depth=0)
    if (more := len(contents.problems) - _MAX_PROBLEMS) > 0:
        contents.problems[_MAX_PROBLEMS:] = [f"{more:,} more files were refused."]
    return contents


def is_notebook(name: str) -> bool:
    return bool(re.search(r"\.ipynb(\.json|\.txt)?$", name, re.IGNORECASE))


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def may_be_work(name: str) -> bool:
    return is_notebook(name) or is_zip(name)


def storable(name: str) -> str:
    """`name` as one path component on Linux, macOS and Windows."""
    name = _UNPRINTABLE.sub("_", unicodedata.normalize("NFC", name)).strip().rstrip(". ") or "_"
    if len(name.encode()) > _MAX_NAME_BYTES:
        stem, suffix = os.path.splitext(name)
        name = f"{stem.encode()[:60].decode(errors='ignore')}-{digest(name)[:8]}{suffix[:10]}"
    return _SANITIZER.sanitize(name, "_")


def _add_all(contents: Contents, entries: list[Member], handed_out: Collection[str], depth: int) -> None:
    # Notebooks go first, so that a heap of other files cannot crowd them out.
    for entry in sorted(entries, key=lambda entry: (not is_notebook(entry.parts[-1]), entry.parts)):
        try:
            data = _read(contents, entry)
            if is_zip(entry.parts[-1]) and entry.parts[-1] not in handed_out:
                _add_zip(contents, entry, data, handed_out, depth + 1)
            elif entry.parts[-1] != RECEIPT_FILE:
                _add_file(contents, entry.parts, data)
        except Unreadable as cause:
            contents.problems.append(f"{entry.shown[:300]} was refused: {cause}.")


def _read(contents: Contents, entry: Member) -> bytes:
    if entry.refusal:
        raise Unreadable(entry.refusal)
    if contents.count >= MAX_ATTEMPT_FILES:
        raise Unreadable(f"the submission is past the limit of {MAX_ATTEMPT_FILES:,} files")
    if contents.size + entry.size > (limit := max(MAX_ATTEMPT_MB, 4 * contents.most_mb)) * MB:
        raise Unreadable(f"the submission is past the limit of {limit:g} MB")
    contents.count += 1
    contents.size += entry.size
    return entry.read()


def _add_zip(contents: Contents, entry: Member, data: bytes, handed_out: Collection[str], depth: int) -> None:
    if depth > MAX_ZIP_DEPTH:
        raise Unreadable(f"it is past the limit of {MAX_ZIP_DEPTH} zips, one inside another")
    if data.count(b"PK\x01\x02") > MAX_ZIP_ENTRIES:  # even listing so many takes seconds
        raise Unreadable(f"it is past the limit of {MAX_ZIP_ENTRIES:,} files in a zip")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except ZIP_ERRORS:
        _add_file(contents, entry.parts, data)  # staff may be able to mend it
        raise Unreadable("it is damaged, or is not a zip") from None
    with archive:
        members = list(zip_entries(archive, contents.most_mb, inside=f"{entry.shown}/"))
        if not any(may_be_work(member.parts[-1]) for member in members):
            _add_file(contents, entry.parts, data)  # the notebook may open it, or expect it unpacked
            shared = 0
        else:
            shared = len(os.path.commonprefix([m.parts[:-1] for m in members if not m.refusal]))
        moved = [m if m.refusal else replace(m, parts=entry.parts[:-1] + m.parts[shared:]) for m in members]
        _add_all(contents, moved, handed_out, depth)


def _add_file(contents: Contents, parts: tuple[str, ...], data: bytes) -> None:
    """Keeps both of two files that would share a name. Nobody hands in their own time of arrival."""
    names = [storable(part) for part in parts]
    if len("/".join(names).encode()) > _MAX_PATH_BYTES:
        raise Unreadable(f"its path is past the limit of {_MAX_PATH_BYTES} bytes")
    path = ""
    for position, name in enumerate(names, 1):
        content = data if position == len(names) else None
        stem, suffix = os.path.splitext(name)
        for copy in itertools.count(2):
            key = (path + name).casefold()
            if key not in ARRIVAL_FILES and contents.taken.get(key, content) == content:
                break
            name = f"{stem} ({copy}){suffix}"
        if content is not None and key not in contents.taken:
            contents.files[path + name] = content
        contents.taken[key] = content
        path += f"{name}/"
