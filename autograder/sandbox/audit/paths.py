"""Working out which file an audit event is about."""

import os
import sys
from typing import Any


def resolved(path: Any, folder: int | None = None) -> str:
    """Where a path really leads. `folder` is the descriptor of the folder that it starts from, if any."""
    return os.path.realpath(in_folder(path, folder))


def in_folder(path: Any, folder: int | None) -> str:
    """A path that needs no `dir_fd`. Events give -1 where there is none."""
    if sys.platform == "win32" or folder is None or folder < 0:
        return plain(path)
    if sys.platform == "darwin":
        import fcntl

        start = fcntl.fcntl(folder, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0")
        return os.path.join(os.fsdecode(start), plain(path))
    return os.path.join(os.readlink(f"/proc/self/fd/{folder}"), plain(path))


def resolved_entry(path: Any, folder: int | None = None) -> str:
    """Like `resolved`, but a link at the end is not followed, as in deleting it."""
    parent, name = os.path.split(in_folder(path, folder))
    if name in ("", os.curdir, os.pardir):
        return resolved(path, folder)
    return os.path.join(os.path.realpath(parent or os.curdir), name)


def plain(path: Any) -> str:
    """A path as a plain string, since a subclass of `str` could answer falsely."""
    path = os.fspath(path)
    if isinstance(path, bytes):
        return bytes.decode(path, sys.getfilesystemencoding(), sys.getfilesystemencodeerrors())
    return "".join([path, ""])
