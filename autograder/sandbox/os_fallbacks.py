"""Replacements for functions of `os` that older kernels refuse, even on a confined process's own files.

They keep honest code working. They protect nothing, so it does not matter that student code can undo them.
"""

import errno
import functools
import os
import shutil
import uuid
from collections.abc import Callable
from typing import Any


def rename_by_copying() -> None:
    """Make `os.rename` and `os.replace` copy and delete where the kernel refuses to move.

    Version 1 of Landlock lets nothing be renamed into another folder.
    """
    for name in ("rename", "replace"):
        setattr(os, name, _with_copy_fallback(getattr(os, name)))


def _with_copy_fallback(rename: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(rename)
    def move(src: Any, dst: Any, **folder_descriptors: int | None) -> None:
        try:
            return rename(src, dst, **folder_descriptors)
        except OSError as error:
            # Landlock refuses as if the two folders were on different file systems.
            if error.errno != errno.EXDEV or any(folder_descriptors.values()):
                raise
        source = os.fsdecode(src)
        target = os.fsdecode(dst)
        target_folder = os.path.dirname(target.rstrip("/"))
        temporary = os.path.join(target_folder, f".{uuid.uuid4().hex}")
        try:
            _copy(source, temporary)
            rename(temporary, target)  # This fails wherever a real move would, as onto a folder.
            _remove(source)
        finally:
            _remove(temporary)

    return move


def _is_real_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _copy(source: str, target: str) -> None:
    if _is_real_folder(source):
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def _remove(path: str) -> None:
    if _is_real_folder(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def truncate_by_opening() -> None:
    """Make `os.truncate` open its file for writing first.

    Before version 3, Landlock does not check truncation. Seccomp cannot tell whose file a path is, so it
    refuses to truncate by path at all. Opening the file lets Landlock decide.
    """
    real_truncate = os.truncate

    @functools.wraps(real_truncate)
    def truncate(path: Any, length: int) -> None:
        is_descriptor = isinstance(path, int)
        with open(path, "r+b", closefd=not is_descriptor) as file:
            real_truncate(file.fileno(), length)

    os.truncate = truncate
