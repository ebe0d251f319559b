"""Telling from the call stack what a library does for itself, and what it does at someone's bidding.

scikit-learn counts the cores by running `lscpu --parse=core`. `%cat notes.txt` also runs a program from a
library, IPython. The difference is who chose the command: each word of the first stands in the code that
runs it, and the second came from the notebook.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from types import FrameType

# The modules that start a program for their caller.
_GO_BETWEEN = re.compile(r"subprocess|os|(asyncio|IPython|autograder\.kernel|autograder\.sandbox\.audit)\..+")
# What `subprocess` puts before a command for the shell.
_SHELL = re.compile(r"(?i)/bin/sh -c |.*\\cmd\.exe /c ")
_HAS_DOCSTRING = 0x4000000  # Before this flag, a function's first constant was its docstring or None.


def frames_from(frame: FrameType | None) -> Iterator[FrameType]:
    """Yield a frame, its caller, and so on outwards."""
    while frame:
        yield frame
        frame = frame.f_back


def module_name(frame: FrameType) -> str:
    """The name of the module whose code a frame runs."""
    return str(frame.f_globals.get("__name__"))


def is_library(frame: FrameType, libraries: Sequence[str]) -> bool:
    """Whether a frame runs the code of Python, or of a module in one of the `libraries` folders."""
    file = frame.f_code.co_filename
    if file.startswith("<"):
        return file.startswith("<frozen ")
    folders = tuple(os.path.normcase(os.path.join(folder, "")) for folder in libraries)
    return os.path.normcase(os.path.realpath(file)).startswith(folders)


def is_importing_library(frame: FrameType, libraries: Sequence[str]) -> bool:
    """Whether a frame was reached from the top level of a library's module, through libraries alone."""
    for caller in frames_from(frame):
        if not is_library(caller, libraries):
            return False
        if caller.f_code.co_name == "<module>":
            return True
    return False


def starter_of_program(frame: FrameType) -> FrameType | None:
    """The frame that asked for a program to be started, beyond the modules that only pass that on."""
    for caller in frames_from(frame):
        if not _GO_BETWEEN.fullmatch(module_name(caller)):
            return caller
    return None


def words_of(command: str) -> list[str]:
    """Split a command line into its words, less any quotes and any shell that is to run it."""
    if shell := _SHELL.match(command):
        command = command[shell.end() :]
    return command.replace('"', " ").split()


def constant_texts(frame: FrameType) -> Iterator[str]:
    """Yield the strings that are written in a frame's code, but for its docstring."""
    code = frame.f_code
    if code.co_name == "<module>":
        may_have_docstring = code.co_consts[:1] == (frame.f_globals.get("__doc__"),)
    else:
        may_have_docstring = sys.version_info < (3, 14) or bool(code.co_flags & _HAS_DOCSTRING)
    return _strings_in(code.co_consts[1:] if may_have_docstring else code.co_consts)


def _strings_in(constants: Iterable[object]) -> Iterator[str]:
    for constant in constants:
        if type(constant) is str:
            yield constant
        elif type(constant) is tuple:
            yield from _strings_in(constant)
