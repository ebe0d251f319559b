"""The files of a zip or a folder, listed without trusting their names or sizes."""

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
MAX_RATIO, RATIO_APPLIES_FROM = 200, 200 * MB

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError, OverflowError)
_JUNK = (*CLUTTER, ".git", ".venv", "Thumbs.db", "desktop.ini", ".virtual_documents")
_IS_JUNK = re.compile("|".join(map(fnmatch.translate, _JUNK))).match
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


@dataclass(frozen=True)
class Member:
    """One file of a zip or a folder."""

    parts: tuple[str, ...]  # its path; what is left of it once the student's part is taken off
    shown: str  # its whole path, for messages
    size: int
    modified: float
    read: Callable[[], bytes]  # raises Unreadable
    refusal: str = ""  # why it must not be read


@contextlib.contextmanager
def open_download(path: Path, most_mb: float) -> Iterator[list[Member]]:
    """The files of the zip or folder that staff named. `most_mb` is the limit for one file."""
    if path.is_dir():
        yield _within_limits(path, _folder_entries(path, most_mb))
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
        yield _within_limits(path, zip_entries(archive, most_mb), packed=path.stat().st_size)


def zip_entries(archive: zipfile.ZipFile, most_mb: float, inside: str = "") -> Iterator[Member]:
    for info in archive.infolist():
        name = _zip_name(info).replace("\\", "/")
        parts = tuple(part for part in name.split("/") if part not in ("", "."))
        if name.endswith("/") or not parts or any(map(_IS_JUNK, parts)):
            continue
        if re.match("/|[A-Za-z]:/", name):
            parts = ("..", *parts)
        refusal = refusal_of(parts, info.file_size, info.external_attr >> 16, most_mb)
        if not refusal and info.flag_bits & _ENCRYPTED_FLAG:
            refusal = "it is protected by a password"
        # zipfile bounds its output only for these two methods.
        if not refusal and info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            refusal = "it is packed by a method other than the usual Deflate"
        read = functools.partial(_read_member, archive, info)
        yield Member(parts, inside + name, info.file_size, _zip_date(info), read, refusal)


def _within_limits(path: Path, entries: Iterator[Member], packed: int | None = None) -> list[Member]:
    way_out = "Check that it is the right download; if it is, collect it in parts."
    found = []
    for entry in entries:
        found.append(entry)
        if len(found) > MAX_DOWNLOAD_FILES:
            raise UserError(f"{path} holds more than the limit of {MAX_DOWNLOAD_FILES:,} files. {way_out}")
    size = sum(entry.size for entry in found if not entry.refusal)
    if size > MAX_DOWNLOAD_BYTES:
        raise UserError(
            f"{path} holds {size // MB:,} MB, and the limit is {MAX_DOWNLOAD_BYTES // MB:,} MB. {way_out}"
        )
    if packed is not None and size > max(RATIO_APPLIES_FROM, packed * MAX_RATIO):
        raise UserError(
            f"{path} would unpack to {size // MB:,} MB, past the limit of {MAX_RATIO} times its own size. "
            "If you trust it, unpack it yourself and name the folder."
        )
    return found


def _folder_entries(root: Path, most_mb: float) -> Iterator[Member]:
    pending: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while pending:
        path, parts = pending.pop()
        try:
            status = path.lstat() if parts else path.stat()
            if stat.S_ISDIR(status.st_mode) and len(parts) <= MAX_FOLDER_DEPTH:
                names = sorted((name for name in os.listdir(path) if not _IS_JUNK(name)), reverse=True)
                pending += [(path / name, (*parts, _disk_name(name))) for name in names]
                continue
            size, modified = status.st_size, status.st_mtime
            refusal = refusal_of(parts, size, status.st_mode, most_mb)
        except OSError as error:
            if not parts:
                raise UserError(f"{root} cannot be read: {error.strerror}. Check its permissions.") from None
            size, modified, refusal = 0, 0, f"it cannot be read ({error.strerror})"
        yield Member(parts, "/".join(parts), size, modified, functools.partial(_read_file, path), refusal)


def refusal_of(parts: tuple[str, ...], size: int, mode: int, most_mb: float) -> str:
    if ".." in parts:
        return "its path leaves the folder"
    if len(parts) > MAX_FOLDER_DEPTH:
        return f"it lies past the limit of {MAX_FOLDER_DEPTH} folders deep"
    if stat.S_ISLNK(mode):
        return "it is a link"
    if stat.S_IFMT(mode) not in (0, stat.S_IFREG):
        return "it is not a plain file"
    # A zip may hold many files, each of which has the limit.
    limit = max(most_mb, Limits.notebook_mb) if parts[-1].lower().endswith(".zip") else most_mb
    if size > limit * MB:
        return f"it has {size / MB:,.1f} MB, and the limit for one file is {limit:g} MB (notebook_mb)"
    return ""


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)  # a plain read() would inflate a false size in one go
    except ZIP_ERRORS:
        raise Unreadable("the zip is damaged at this file") from None


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from None


def _zip_name(info: zipfile.ZipInfo) -> str:
    """Many tools write UTF-8 without saying so. A name that is not valid UTF-8 really is CP437."""
    name = info.filename
    if not info.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name)


def _disk_name(name: str) -> str:
    try:
        name.encode("utf-8")
    except UnicodeError:  # unpacked by a tool that left the zip's bytes as they were
        name = os.fsencode(name).decode("cp437")
    return unicodedata.normalize("NFC", name)


def _zip_date(info: zipfile.ZipInfo) -> float:
    try:
        return time.mktime((*info.date_time, 0, 0, -1))
    except (OverflowError, ValueError):
        return 0.0
