"""The files of a zip or a folder, listed without trusting their names or sizes.

Students choose what is in a download. A file that is unsafe to read is still listed, with a `refusal`, so
that it costs only itself and staff can be told. Only a download that is too large as a whole is an error.

>>> why_refused(("..", "course.toml"), size=10, mode=0, max_file_mb=50)
'its path leaves the folder'
"""

import contextlib
import fnmatch
import functools
import os
import re
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import Unreadable, UserError
from autograder.files import CLUTTER
from autograder.sandbox.limits import MB, Limits

MAX_DOWNLOAD_BYTES = 4096 * MB
MAX_DOWNLOAD_FILES = 50_000
MAX_FOLDER_DEPTH = 20
# Notebooks shrink about tenfold, so a large archive that shrank this much is a bomb.
MAX_RATIO = 200
RATIO_APPLIES_FROM = 200 * MB

OUTSIDE = ".."  # a part of every path that leaves the folder. An absolute path is made to start with it
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)

_JUNK_PATTERNS = (*CLUTTER, ".git", ".venv", "Thumbs.db", "desktop.ini", ".virtual_documents")
_JUNK = re.compile("|".join(map(fnmatch.translate, _JUNK_PATTERNS)))
_ABSOLUTE_PATH = re.compile("/|[A-Za-z]:/")
_UTF8_FLAG = 0x800
_ENCRYPTED_FLAG = 0x1


@dataclass(frozen=True)
class Entry:
    """One file of a zip or a folder."""

    parts: tuple[str, ...]  # its path. Sorting takes off the parts that say whose it is
    shown: str  # its whole path, for messages
    size: int
    modified: float
    read: Callable[[], bytes]  # raises Unreadable
    refusal: str = ""  # why it must not be read

    @property
    def file_name(self) -> str:
        return self.parts[-1]


@contextlib.contextmanager
def open_download(path: Path, max_file_mb: float) -> Iterator[list[Entry]]:
    """List the files of the zip or folder that staff named. They can be read until the context ends."""
    if path.is_dir():
        yield _within_limits(path, _folder_entries(path, max_file_mb))
        return
    if not path.is_file():
        raise UserError(f"There is no file or folder {path}. Name the zip from the LMS, or a folder.")
    try:
        archive = zipfile.ZipFile(path)
    except ZIP_ERRORS as error:
        raise UserError(
            f"{path} cannot be opened as a zip ({error}). If its download was cut short, download it again. "
            "Unpack any other kind of archive, or put a lone notebook in a folder, and name that folder."
        ) from None
    with archive:
        yield _within_limits(path, zip_entries(archive, max_file_mb), packed_size=path.stat().st_size)


def zip_entries(archive: zipfile.ZipFile, max_file_mb: float, shown_prefix: str = "") -> Iterator[Entry]:
    """List a zip's files, less the junk that editors and operating systems leave."""
    for info in archive.infolist():
        name = _zip_name(info).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if name.endswith("/") or not parts or any(map(is_junk, parts)):
            continue
        if _ABSOLUTE_PATH.match(name):
            parts = (OUTSIDE, *parts)
        unix_mode = info.external_attr >> 16
        refusal = why_refused(parts, info.file_size, unix_mode, max_file_mb) or _why_not_unpacked(info)
        read = functools.partial(_read_zipped, archive, info)
        yield Entry(parts, shown_prefix + name, info.file_size, _zip_date(info), read, refusal)


def is_junk(name: str) -> bool:
    """Whether a file or a folder is of those that editors and operating systems leave behind."""
    return bool(_JUNK.match(name))


def why_refused(parts: tuple[str, ...], size: int, mode: int, max_file_mb: float) -> str:
    """Say why a file must not be read, or return "" if it may. `mode` is its `st_mode`, or 0 if unknown."""
    if OUTSIDE in parts:
        return "its path leaves the folder"
    if len(parts) > MAX_FOLDER_DEPTH:
        return f"it lies past the limit of {MAX_FOLDER_DEPTH} folders deep"
    if stat.S_ISLNK(mode):
        return "it is a link"
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        return "it is not a plain file"
    limit = max_file_mb
    if parts[-1].lower().endswith(".zip"):
        # A zip may hold many files, each of which has the limit. So its own is never below the default.
        limit = max(limit, Limits.notebook_mb)
    if size > limit * MB:
        return f"it has {size / MB:,.1f} MB, and the limit for one file is {limit:g} MB (notebook_mb)"
    return ""


def _why_not_unpacked(info: zipfile.ZipInfo) -> str:
    if info.flag_bits & _ENCRYPTED_FLAG:
        return "it is protected by a password"
    # zipfile bounds its output only for these two methods.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "it is packed by a method other than the usual Deflate"
    return ""


def _within_limits(path: Path, entries: Iterator[Entry], packed_size: int | None = None) -> list[Entry]:
    """Gather the entries, and raise UserError if the download as a whole is too large."""
    advice = "Check that it is the right download; if it is, collect it in parts."
    found = []
    for entry in entries:
        found.append(entry)
        if len(found) > MAX_DOWNLOAD_FILES:
            raise UserError(f"{path} holds more than the limit of {MAX_DOWNLOAD_FILES:,} files. {advice}")
    size = sum(entry.size for entry in found if not entry.refusal)
    if size > MAX_DOWNLOAD_BYTES:
        raise UserError(
            f"{path} holds {size // MB:,} MB, and the limit is {MAX_DOWNLOAD_BYTES // MB:,} MB. {advice}"
        )
    if packed_size is not None and size > max(RATIO_APPLIES_FROM, packed_size * MAX_RATIO):
        raise UserError(
            f"{path} would unpack to {size // MB:,} MB, past the limit of {MAX_RATIO} times its own size. "
            "If you trust it, unpack it yourself and name the folder."
        )
    return found


def _folder_entries(root: Path, max_file_mb: float) -> Iterator[Entry]:
    """List a folder's files by name, depth first. Only `root` itself may be a link."""
    pending: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while pending:
        path, parts = pending.pop()
        try:
            status = path.lstat() if parts else path.stat()
            if stat.S_ISDIR(status.st_mode) and len(parts) <= MAX_FOLDER_DEPTH:
                for name in sorted(os.listdir(path), reverse=True):
                    if not is_junk(name):
                        pending.append((path / name, (*parts, _disk_name(name))))
                continue
            size = status.st_size
            modified = status.st_mtime
            refusal = why_refused(parts, size, status.st_mode, max_file_mb)
        except OSError as error:
            if not parts:
                raise UserError(f"{root} cannot be read: {error.strerror}. Check its permissions.") from None
            size = modified = 0
            refusal = f"it cannot be read ({error.strerror})"
        yield Entry(parts, "/".join(parts), size, modified, functools.partial(_read_file, path), refusal)


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as file:
            # A plain read() would inflate a file whose stated size is false in one go.
            return file.read(info.file_size + 1)
    except ZIP_ERRORS:
        raise Unreadable("the zip is damaged at this file") from None


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from None


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Read a zipped file's name. Many tools write UTF-8 without saying so, and any other name is CP437."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name)


def _disk_name(name: str) -> str:
    """Read a file's name on disk. One that is not UTF-8 was unpacked by a tool that left a zip's CP437."""
    try:
        name.encode("utf-8")
    except UnicodeError:
        name = os.fsencode(name).decode("cp437")
    return unicodedata.normalize("NFC", name)


def _zip_date(info: zipfile.ZipInfo) -> float:
    try:
        return time.mktime((*info.date_time, 0, 0, -1))
    except (OverflowError, ValueError):
        return 0.0
