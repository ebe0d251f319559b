"""Telling an exception that came from where the code ran from one that came from the code."""

import errno
import re
import socket
import subprocess
import traceback
from collections.abc import Iterator
from enum import StrEnum

INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(un)?install\b")
BINDS_ANYTHING = re.compile(r"import \*|run_line_magic\('run'")
# These have no type or number of their own.
_NO_FILE = re.compile(
    "into a non-existent directory|unable to open database|cannot open shared object|^File `.*` not found"
)
_NOT_HERE = ("can't start new thread", "no running event loop", "out of pty devices")
_REFUSALS = (errno.EACCES, errno.EPERM, errno.EXDEV, errno.EROFS, errno.EMFILE, errno.ENOMEM, errno.EAGAIN)
_LONGEST_CHAIN = 10


class EnvironmentFault(StrEnum):
    """What the code lacked here, and may well have had on the student's machine."""

    MODULE = "module"
    FILE = "file"
    TOOL = "tool"  # a magic, an installer, or an environment variable
    KEYBOARD = "keyboard"
    PERMISSION = "permission"  # or a screen, or a program that works without one
    DISK = "disk"


# The rest of the cell runs after these. After the others, it may take for granted what was never done.
PASSED_OVER = (
    EnvironmentFault.MODULE,
    EnvironmentFault.FILE,
    EnvironmentFault.TOOL,
    EnvironmentFault.KEYBOARD,
)


def fault_of(error: BaseException) -> tuple[EnvironmentFault, str] | None:
    """With the module or the file, if there is one."""
    for cause in _chain(error):
        kind, text = type(cause).__name__, cause.args[0] if cause.args else ""
        number = cause.errno if isinstance(cause, OSError) else None
        text = text if isinstance(text, str) else ""
        if isinstance(cause, ModuleNotFoundError):
            return EnvironmentFault.MODULE, str(cause.name or "")
        if number in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in text:
            return EnvironmentFault.DISK, ""
        if isinstance(cause, FileNotFoundError | NotADirectoryError):
            return EnvironmentFault.FILE, str(cause.filename or text.removesuffix(" not found."))
        if _NO_FILE.search(text):
            return EnvironmentFault.FILE, ""
        if kind == "StdinNotImplementedError":
            return EnvironmentFault.KEYBOARD, ""
        if isinstance(cause, subprocess.CalledProcessError):
            return EnvironmentFault.TOOL if INSTALLS.search(
                str(cause.cmd)
            ) else EnvironmentFault.PERMISSION, ""
        if kind == "UsageError" or (kind == "KeyError" and _module_that_raised(cause) == "os"):
            return EnvironmentFault.TOOL, ""
        if number in _REFUSALS:
            return EnvironmentFault.PERMISSION, ""
        if isinstance(cause, socket.gaierror) or kind == "TclError" or text in _NOT_HERE:
            return EnvironmentFault.PERMISSION, ""
    return None


def _module_that_raised(error: BaseException) -> str:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return frames[-1].f_globals.get("__name__", "") if frames else ""


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(_LONGEST_CHAIN):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def refuse_input(*prompt: object, **options: object) -> str:
    """`input` and `getpass`, as in a kernel that nobody sits at."""
    from IPython.core.error import StdinNotImplementedError

    raise StdinNotImplementedError("raw_input was called, but this frontend does not support input requests.")
