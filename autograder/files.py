"""Helpers for files that every package may use: atomic writes, walking a folder, zips and digests."""

import contextlib
import fnmatch
import functools
import hashlib
import io
import os
import re
import stat
import zipfile
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path

# Patterns of the names of files and folders that tools leave behind, and that nobody means to hand over.
CLUTTER = (".ipynb_checkpoints", "__pycache__", "*.pyc", ".DS_Store", "__MACOSX", "._*", ".*.partial")

# The top-level packages on which no score depends. All other code counts for `code_digest`, so code that
# moves or is new cannot be overlooked.
_NOT_GRADING_CODE = frozenset({
    "api", "authoring", "cli", "grades", "handin", "lms", "marking", "roster", "similarity", "store",
    "upkeep", "views", "web",
})  # fmt: skip
_BUNDLED_COURSE = "bundled"  # a folder that only an installed wheel has

_ZIP_DATE = (2020, 1, 1, 0, 0, 0)
_ZIP_MADE_ON_UNIX = 3  # Unzip programs honour modes only then.


def write_atomically(path: Path, content: bytes | str, private: bool = False) -> None:
    """Write a file so that a crash never leaves half of it: first beside `path`, then renamed over it.

    Missing folders are made, and text is written as UTF-8. A `private` file is readable only by its owner.
    """
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name[:100]}.partial")
    try:
        if private:
            partial.touch(0o600)
        partial.write_bytes(data)
        os.replace(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def sync_to_disk(*paths: Path) -> None:
    """Wait until these files, and these folders' lists of names, would outlast a power cut."""
    for path in paths:
        is_file = path.is_file()
        if not is_file and os.name == "nt":  # Windows cannot open a folder.
            continue
        descriptor = os.open(path, os.O_RDWR if is_file else os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def sync_tree(folder: Path) -> None:
    """Like `sync_to_disk`, for a folder and all that is in it."""
    sync_to_disk(*(path for path in folder.rglob("*") if not path.is_symlink()), folder)


def file_version(path: Path) -> tuple[int, int, int] | None:
    """What changes whenever a file is written, or None if there is no such file."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def content_digest(path: Path) -> str | None:
    """A fingerprint of a file of any size, or of the names in a folder. None if there is neither.

    A file is read again only once it has changed.
    """
    try:
        if path.is_dir():
            names = sorted(os.listdir(path))
            return digest(*(name for name in names if not _matcher(CLUTTER).match(os.path.normcase(name))))
        return _digest_of_version(path, file_version(path)) if path.is_file() else None
    except OSError:
        return None


def has_any_changed(
    earlier: Mapping[str, str], digest_of: Callable[[Path], str | None] = content_digest
) -> bool:
    """Whether any path has another `content_digest` than earlier. One that this machine lacks has not."""
    return any(digest_of(Path(path)) not in (old, None) for path, old in earlier.items())


@functools.lru_cache(maxsize=4096)
def _digest_of_version(path: Path, version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def list_files(folder: Path, ignore: Iterable[str] = CLUTTER, follow_links: bool = False) -> dict[str, Path]:
    """Find every regular file below `folder`, sorted and keyed by its relative POSIX path.

    A file or folder whose name matches a pattern in `ignore` is skipped, at any depth. A folder that does
    not exist has no files, but one that cannot be read raises `OSError`.
    """
    if not is_folder(folder):
        return {}
    ignored = _matcher(tuple(ignore))
    found: dict[str, Path] = {}
    pending = [(folder, "")]
    while pending:
        directory, prefix = pending.pop()
        with os.scandir(directory) as entries:
            for entry in entries:
                if ignored.match(os.path.normcase(entry.name)):
                    continue
                if entry.is_dir(follow_symlinks=follow_links):
                    pending.append((Path(entry.path), f"{prefix}{entry.name}/"))
                elif entry.is_file(follow_symlinks=follow_links):
                    found[prefix + entry.name] = Path(entry.path)
    return dict(sorted(found.items()))


@functools.lru_cache(maxsize=32)
def _matcher(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """One expression for all the patterns, which is far quicker than `fnmatch` on each."""
    expressions = [fnmatch.translate(os.path.normcase(pattern)) for pattern in patterns]
    return re.compile("|".join(expressions) or "(?!)")  # The last matches nothing.


def is_folder(path: Path | str) -> bool:
    """Whether `path` is a folder. Unlike `Path.is_dir`, this raises in every Python where it cannot tell."""
    try:
        return stat.S_ISDIR(os.stat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False


def remove_all_but(folder: Path, names: Collection[str]) -> None:
    """Delete each file below `folder` whose relative path is not in `names`, and any folder left empty."""
    for name, path in list_files(folder, ignore=()).items():
        if name in names:
            continue
        path.unlink()
        depth = name.count("/")
        with contextlib.suppress(OSError):  # The first folder that is not empty ends the loop.
            for parent in path.parents[:depth]:
                parent.rmdir()


def read_tree(folder: Path, ignore: Iterable[str] = CLUTTER) -> dict[str, bytes]:
    """Read every file below `folder`, by relative path. It follows links, so never use it on a student's."""
    paths = list_files(folder, ignore, follow_links=True)
    return {name: path.read_bytes() for name, path in paths.items()}


def zip_bytes(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """Make a zip archive that depends on nothing but its arguments, so that a rerun gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            permissions = 0o755 if name in executable else 0o644
            entry = zipfile.ZipInfo(name, date_time=_ZIP_DATE)
            entry.create_system = _ZIP_MADE_ON_UNIX
            entry.external_attr = (stat.S_IFREG | permissions) << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def digest(*parts: object) -> str:
    """Make a short fingerprint of some values. Bytes count as they are, and anything else by its repr.

    Digests are stored, so a repr must be the same in every process. Renaming a class or a field that it
    shows changes the digest.
    """
    hasher = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        hasher.update(b"%d:" % len(data))  # With the length, ("ab", "c") differs from ("a", "bc").
        hasher.update(data)
    return hasher.hexdigest()[:32]


def code_digest() -> str:
    """Make a fingerprint of the code on disk that can change a score. It is the same on every system."""
    return _digest_of_code((".py",), _NOT_GRADING_CODE)


def whole_code_digest() -> str:
    """Like `code_digest`, but also of the code and the templates that make pages and records."""
    return _digest_of_code((".py", ".html"), ())


def _digest_of_code(suffixes: Collection[str], left_out: Collection[str]) -> str:
    paths = list_files(Path(__file__).parent, (*CLUTTER, _BUNDLED_COURSE), follow_links=True)
    sources = []
    for name, path in paths.items():
        package = name.partition("/")[0]
        if path.suffix in suffixes and package not in left_out:
            sources.append(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest(*sources)
