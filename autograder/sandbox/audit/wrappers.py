"""Replacements for the functions that raise no audit event, or one that says too little.

A forked process keeps the hook. A pool that starts fresh interpreters, as on macOS and Windows, would lose
it, so the program that each is given gets a first statement that installs it:

    python -c "from multiprocessing.spawn import spawn_main; ..."           what `multiprocessing` asks for
    python -c "...; install_saved(...); from multiprocessing.spawn ..."     what runs
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from autograder.sandbox.audit import paths
from autograder.sandbox.audit.judge import PROGRAM_EVENT

_PYTHONS = (sys.executable, vars(sys)["_base_executable"])
_POOL_PROGRAM = re.compile(r"(import sys; )?from multiprocessing\.")
_PLAIN_OPTION = re.compile(r"-[A-Z]+")  # such as -P, which gives Python nothing to run
_POOL_COMMAND_ON_WINDOWS = re.compile(r'"[^"]+"( "-[A-Z]+")* "-c" "(?=from multiprocessing\.)')


def install(prologue: Callable[[], str]) -> None:
    """Put the replacements in place. `prologue` gives the code that installs the hook in a fresh Python."""
    if sys.platform == "win32":
        _wrap_create_process(prologue)
    else:
        _wrap_fork_exec(prologue)
        for name in ("open", "mkfifo", "mknod"):
            _wrap_function_with_dir_fd(name)


def _wrap_fork_exec(prologue: Callable[[], str]) -> None:
    module = vars(sys.modules["_posixsubprocess"])
    native = module["fork_exec"]

    def fork_exec(arguments: Any, programs: Any, *options: Any) -> int:
        words = [paths.plain(word) for word in arguments or ()]
        programs = [paths.plain(program) for program in programs]
        index = _index_of_pool_program(words)
        if index and all(program in _PYTHONS for program in programs):
            words[index] = prologue() + words[index]
        else:
            for program in programs:
                sys.audit(PROGRAM_EVENT, program, words)
        return native(words, tuple(map(os.fsencode, programs)), *options)

    module["fork_exec"] = fork_exec
    vars(subprocess)["_fork_exec"] = fork_exec


def _index_of_pool_program(words: list[str]) -> int | None:
    """Where a command line has the code that `multiprocessing` gives a new interpreter, if it does."""
    for index in range(1, len(words) - 1):
        if words[index] == "-c" and _POOL_PROGRAM.match(words[index + 1]):
            return index + 1
        if not _PLAIN_OPTION.fullmatch(words[index]):
            break
    return None


def _wrap_create_process(prologue: Callable[[], str]) -> None:
    module = vars(sys.modules["_winapi"])
    native = module["CreateProcess"]

    def create_process(program: str | None, command: str, *options: Any) -> Any:
        start = _POOL_COMMAND_ON_WINDOWS.match(command or "")
        if start and program in _PYTHONS:
            command = start[0] + prologue() + command[start.end() :]
        else:
            sys.audit(PROGRAM_EVENT, program, [command or ""])
        return native(program, command, *options)

    module["CreateProcess"] = create_process


def _wrap_function_with_dir_fd(name: str) -> None:
    """The event of `os.open` leaves out `dir_fd`, and `os.mkfifo` and `os.mknod` have no event."""
    native = getattr(os, name, None)
    if native is None:
        return

    def wrapper(path: Any, *arguments: Any, dir_fd: int | None = None, **options: Any) -> Any:
        if dir_fd is not None:
            path = paths.in_folder(path, dir_fd)
        if name != "open":
            sys.audit("os.mkdir", path, 0, None)
        return native(path, *arguments, **options)

    wrapper.__name__ = name
    os.supports_dir_fd.discard(native)
    os.supports_dir_fd.add(wrapper)
    for module in ("os", "posix"):
        setattr(sys.modules[module], name, wrapper)
