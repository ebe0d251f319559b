"""Other ways to do what confinement on an older kernel refuses even within a process's own folders."""

import errno
import functools
import os
import shutil
import uuid
from collections.abc import Callable
from typing import Any


def rename_by_copying() -> None:
    """The first Landlock lets nothing be renamed into another folder."""
    for name in ("rename", "replace"):
        setattr(os, name, _or_by_copying(getattr(os, name)))


def _or_by_copying(rename: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(rename)
    def move(src: Any, dst: Any, **descriptors: int | None) -> None:
        try:
            return rename(src, dst, **descriptors)
        except OSError as error:
            if error.errno != errno.EXDEV or any(descriptors.values()):
                raise
        source, target = os.fsdecode(src), os.fsdecode(dst)
        copy = os.path.join(os.path.dirname(target.rstrip("/")), f".{uuid.uuid4().hex}")
        try:
            _duplicate(source, copy)
            rename(copy, target)  # which refuses what the real thing would
            _remove(source)
        finally:
            _remove(copy)

    return move


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _duplicate(source: str, copy: str) -> None:
    if _is_folder(source):
        shutil.copytree(source, copy, symlinks=True)
    else:
        shutil.copy2(source, copy, follow_symlinks=False)


def _remove(path: str) -> None:
    if _is_folder(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def truncate_by_opening() -> None:
    """Seccomp cannot tell whose file a path is. Opening it for writing lets Landlock decide."""
    truncate = os.truncate

    @functools.wraps(truncate)
    def shorten(path: Any, length: int) -> None:
        with open(path, "r+b", closefd=not isinstance(path, int)) as file:
            truncate(file.fileno(), length)

    os.truncate = shorten
