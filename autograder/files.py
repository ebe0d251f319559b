"""Reading and writing files so that a crash never leaves half of one."""

import contextlib
import fnmatch
import hashlib
import io
import os
import stat
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

CLUTTER = (".ipynb_checkpoints", "__pycache__", "*.pyc", ".DS_Store", "__MACOSX", "._*", ".*.partial")
# No score depends on these packages. All else counts, so code that moves or is new cannot be overlooked.
_NOT_GRADING_CODE = {"api", "authoring", "bundled", "cli", "grades", "lms", "marking", "roster"}
_NOT_GRADING_CODE |= {"similarity", "store", "upkeep", "views", "web"}


def write_atomically(path: Path, content: bytes | str, private: bool = False) -> None:
    """Write beside `path`, then rename over it. Missing folders are made. `private` keeps others out."""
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


def list_files(folder: Path, ignore: Iterable[str] = CLUTTER, follow_links: bool = False) -> dict[str, Path]:
    """Every regular file below `folder`, sorted and keyed by its relative POSIX path."""
    patterns = tuple(ignore)
    found: dict[str, Path] = {}
    pending = [(folder, "")] if is_folder(folder) else []
    while pending:
        directory, prefix = pending.pop()
        with os.scandir(directory) as entries:
            for entry in entries:
                if any(fnmatch.fnmatch(entry.name, pattern) for pattern in patterns):
                    continue
                if entry.is_dir(follow_symlinks=follow_links):
                    pending.append((Path(entry.path), f"{prefix}{entry.name}/"))
                elif entry.is_file(follow_symlinks=follow_links):
                    found[prefix + entry.name] = Path(entry.path)
    return dict(sorted(found.items()))


def is_folder(path: Path | str) -> bool:
    """Unlike `Path.is_dir`, this raises in every version of Python where it cannot tell."""
    try:
        return stat.S_ISDIR(os.stat(path).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return False


def remove_all_but(folder: Path, names: Collection[str]) -> None:
    """With the folders that this leaves empty."""
    for name, path in list_files(folder, ignore=()).items():
        if name not in names:
            path.unlink()
            with contextlib.suppress(OSError):
                for parent in path.parents[: name.count("/")]:
                    parent.rmdir()


def read_tree(folder: Path, ignore: Iterable[str] = CLUTTER) -> dict[str, bytes]:
    """The contents of a folder of the staff's own, where links are trusted."""
    return {name: path.read_bytes() for name, path in list_files(folder, ignore, follow_links=True).items()}


def zip_bytes(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """A zip archive that depends on nothing but `files`, so a rerun gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            entry = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            entry.create_system = 3  # Unix, so that the modes below are honoured
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def digest(*parts: object) -> str:
    """A short fingerprint of bytes and of values with a stable repr."""
    state = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        state.update(b"%d:" % len(data))
        state.update(data)
    return state.hexdigest()[:32]


def code_digest() -> str:
    """A fingerprint of our grading code as it is on disk, the same on every system."""
    files = list_files(Path(__file__).parent, (*CLUTTER, *_NOT_GRADING_CODE), follow_links=True).values()
    return digest(*(file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.suffix == ".py"))
