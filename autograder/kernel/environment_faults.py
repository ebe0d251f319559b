"""Telling an exception that our environment caused from one that the code caused.

A notebook that ran on the student's machine can fail here through no mistake in its answers. It may import
a library that we lack, open a file that was not handed in, or wait for the keyboard. `fault_of` recognises
such exceptions, so that the rest of the cell can run, and staff can be told what was missing.

>>> fault_of(FileNotFoundError(2, "No such file or directory", "hands.txt"))
Diagnosis(fault=<EnvironmentFault.FILE: 'file'>, missing='hands.txt')
>>> fault_of(ZeroDivisionError()) is None
True
"""

import errno
import re
import socket
import subprocess
import traceback
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from autograder.sandbox.audit.judge import NO_PROGRAMS

INSTALL_COMMAND = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(un)?install\b")
# A statement that can bind names which its text does not show: `from m import *`, or `%run`.
BINDS_ANYTHING = re.compile(r"import \*|run_line_magic\('run'")

# These failures have no type or errno of their own, so they are known by their messages.
_MISSING_FILE_MESSAGE = re.compile(
    "into a non-existent directory|unable to open database|cannot open shared object|^File `.*` not found"
)
_UNAVAILABLE_MESSAGES = ("can't start new thread", "no running event loop", "out of pty devices")
_SQLITE_REFUSALS = ("not authorized", "authorization denied", "attempt to write a readonly database")

FULL_DISK_ERRNOS = (errno.ENOSPC, errno.EDQUOT)
# What confinement and resource limits make a system call fail with.
_REFUSAL_ERRNOS = (
    errno.EACCES,
    errno.EPERM,
    errno.EXDEV,
    errno.EROFS,
    errno.EMFILE,
    errno.ENOMEM,
    errno.EAGAIN,
)
_MAX_CHAIN_LENGTH = 10


class EnvironmentFault(StrEnum):
    """What the code lacked here, and may well have had on the student's machine."""

    MODULE = "module"
    FILE = "file"
    TOOL = "tool"  # a magic, an installer, a program where none may run, or an environment variable
    KEYBOARD = "keyboard"
    PERMISSION = "permission"  # or a screen, or a program that works without one
    DISK = "disk"


# A statement that fails by one of these is skipped, and the rest of its cell runs. After the other faults,
# the rest may take for granted what was never done.
SKIPPABLE_FAULTS = (
    EnvironmentFault.MODULE,
    EnvironmentFault.FILE,
    EnvironmentFault.TOOL,
    EnvironmentFault.KEYBOARD,
)


class Diagnosis(NamedTuple):
    """How the environment caused an exception."""

    fault: EnvironmentFault
    missing: str = ""  # the module's name or the file's path, where it is known


def fault_of(error: BaseException) -> Diagnosis | None:
    """Find a fault of the environment in an exception or in those that led to it, or return None."""
    for cause in _chain(error):
        if diagnosis := _diagnose(cause):
            return diagnosis
    return None


def _diagnose(error: BaseException) -> Diagnosis | None:
    """Judge one exception alone. Classes of IPython's and Tk's are known by name, to spare the imports."""
    class_name = type(error).__name__
    error_number = error.errno if isinstance(error, OSError) else None
    first_argument = error.args[0] if error.args else ""
    message = first_argument if isinstance(first_argument, str) else ""

    if isinstance(error, ModuleNotFoundError):
        return Diagnosis(EnvironmentFault.MODULE, str(error.name or ""))
    if error_number in FULL_DISK_ERRNOS or "disk is full" in message:
        return Diagnosis(EnvironmentFault.DISK)
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        path = error.filename or message.removesuffix(" not found.")  # NumPy gives only such a message.
        return Diagnosis(EnvironmentFault.FILE, str(path))
    if _MISSING_FILE_MESSAGE.search(message):
        return Diagnosis(EnvironmentFault.FILE)
    if class_name == "StdinNotImplementedError":
        return Diagnosis(EnvironmentFault.KEYBOARD)
    if isinstance(error, subprocess.CalledProcessError):
        if INSTALL_COMMAND.search(str(error.cmd)):
            return Diagnosis(EnvironmentFault.TOOL)
        return Diagnosis(EnvironmentFault.PERMISSION)
    if class_name == "UsageError":  # IPython does not know the magic.
        return Diagnosis(EnvironmentFault.TOOL)
    if class_name == "KeyError" and _module_that_raised(error) == "os":  # `os.environ` lacks the variable.
        return Diagnosis(EnvironmentFault.TOOL)
    if isinstance(error, PermissionError) and error.strerror == NO_PROGRAMS:
        return Diagnosis(EnvironmentFault.TOOL)
    if error_number in _REFUSAL_ERRNOS or message in _SQLITE_REFUSALS:
        return Diagnosis(EnvironmentFault.PERMISSION)
    if isinstance(error, socket.gaierror) or class_name == "TclError" or message in _UNAVAILABLE_MESSAGES:
        return Diagnosis(EnvironmentFault.PERMISSION)
    return None


def _module_that_raised(error: BaseException) -> str:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return frames[-1].f_globals.get("__name__", "") if frames else ""


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an exception and then its causes, up to a limit, since they can form a cycle."""
    for _ in range(_MAX_CHAIN_LENGTH):
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def refuse_input(*prompt: object, **options: object) -> str:
    """Stand in for `input` and `getpass`, and raise as a kernel does when nobody sits at it."""
    from IPython.core.error import StdinNotImplementedError

    raise StdinNotImplementedError("raw_input was called, but this frontend does not support input requests.")
