"""Recording which files the staff's code opens, so that confinement can leave just those readable.

An audit hook hears what Python opens, and knows who asked. On Linux, `inotify` adds what compiled code opens,
as pyarrow and h5py do, but only below the paths that it is told of. Elsewhere nothing stops compiled code, so
nothing need be known of it.
"""

import contextlib
import functools
import os
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import PurePath
from types import FrameType
from typing import Any

from autograder.sandbox.audit.callers import constant_texts, frames_from
from autograder.sandbox.inotify import OpenWatch
from autograder.sandbox.readable import lies_under

# The first argument of each is a path.
_EVENTS = frozenset({"open", "os.listdir", "os.scandir", "sqlite3.connect", "subprocess.Popen"})
_hooks: list[Callable[[str, FrameType], None]] = []  # An audit hook cannot be removed, so ours calls these.


@contextlib.contextmanager
def recording(roots: Iterable[str], is_exempt: Callable[[FrameType], bool]) -> Iterator[set[str]]:
    """Collect the paths that a block tries to open, and any below the `roots` that compiled code opens."""
    opened: set[str] = set()

    def on_open(path: str, frame: FrameType) -> None:
        if not is_exempt(frame):
            opened.add(path)

    with contextlib.closing(OpenWatch(roots)) as watch:
        _listen(on_open)
        try:
            yield opened
        finally:
            _hooks.remove(on_open)
            opened.update(watch.take())


class SetupRecorder:
    """In a student process, finds the files that each setup cell opens under a path that it has written.

    A cell's function counts as that cell, whichever cell calls it.
    """

    def __init__(self, cell_files: Collection[str]) -> None:
        """`cell_files` is a live view of the file names under which cells have been compiled."""
        self._cell_files = cell_files
        self._roots_by_file: dict[str, list[str]] = {}  # of the cells that have finished
        self._roots: list[str] = []  # of the running cell
        self._watch = OpenWatch(())
        self._opened: set[str] = set()
        self._opened_by_libraries: set[str] = set()  # for themselves

    def next_cell(self, roots: list[str]) -> list[str]:
        """Return what the last cell has opened. `roots` are the paths that the next has written."""
        opened = self._opened | (self._watch.take().keys() - self._opened_by_libraries)
        self._watch.close()
        for file in self._cell_files:
            self._roots_by_file.setdefault(file, self._roots)
        self._roots = roots
        self._watch = OpenWatch(roots)
        self._opened = set()
        self._opened_by_libraries = set()
        _listen(self._on_open)
        return sorted(opened)

    def _on_open(self, path: str, frame: FrameType) -> None:
        roots = list(self._roots)
        libraries = []  # the frames between the innermost cell and the opening
        is_in_cell = False
        for caller in frames_from(frame):
            file = caller.f_code.co_filename
            is_in_cell |= file in self._cell_files
            roots += self._roots_by_file.get(file, ())
            if not is_in_cell:
                libraries.append(caller)
        if not lies_under(path, roots):
            return
        if path not in roots and any(_opens_for_itself(library, path, roots) for library in libraries):
            self._opened_by_libraries.add(path)
        else:
            self._opened.add(path)


def _opens_for_itself(library: FrameType, path: str, roots: list[str]) -> bool:
    """Whether a library is being imported, or has the path in its own code."""
    code = library.f_code
    if code.co_name == "<module>" and not lies_under(code.co_filename, roots):
        return True
    constants = [value for name, value in library.f_globals.items() if name.isupper()]
    own_paths = [*constant_texts(library), *(value for value in constants if type(value) is str)]
    own_paths += [str(value) for value in constants if isinstance(value, PurePath)]
    return path in own_paths


def _listen(on_open: Callable[[str, FrameType], None]) -> None:
    """Have a function called with each path that is about to be opened, and the frame that opens it."""
    if on_open not in _hooks:
        _hooks.append(on_open)
    start_listening()


@functools.cache
def start_listening() -> None:
    """Install the audit hook, which slows all of Python a little. It hears what only later hooks refuse."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _hooks or not isinstance(arguments[0], str | bytes | os.PathLike):
        return
    with contextlib.suppress(Exception):  # A test may have replaced anything that is used here.
        path = os.fsdecode(arguments[0])
        if event == "subprocess.Popen":
            path = shutil.which(path) or path
        for on_open in _hooks:
            on_open(os.path.abspath(path), sys._getframe(1))
