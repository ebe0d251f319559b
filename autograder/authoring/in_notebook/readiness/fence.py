"""Keeping the notebook from what grading will not have: the student's other folders, and the internet.

An audit hook hears when Python opens a file, and refuses one that lies neither in the clean folder nor among
the libraries and the system's files. This catches slips, and is no sandbox: it does not hear what another
program or a compiled library opens.
"""

from __future__ import annotations

import builtins
import errno
import os
import re
import socket
import sys
import tempfile
from pathlib import Path
from typing import Any

from .handout import text_digest
from .messages import Job

INSTALL_COMMAND = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(un)?install\b")

_READING_EVENTS = ("open", "os.listdir", "os.scandir", "sqlite3.connect")
_CHANGING_EVENTS = ("os.mkdir", "os.remove", "os.rename", "os.rmdir")
_NETWORK_EVENTS = ("socket.getaddrinfo", "socket.gethostbyname")
_PROGRAM_EVENTS = ("os.system", "subprocess.Popen")
_SYSTEM_FOLDERS = ("/dev", "/etc", "/lib", "/lib64", "/proc", "/sys", "/usr", "/Library", "/System")
# In the home folder, libraries keep their settings and fonts in these, and in hidden folders.
_SETTINGS_FOLDERS = ("AppData", "Library/Application Support", "Library/Caches", "Library/Fonts")


class OutsideFolder(PermissionError):
    """The code used a path that grading will not have."""


class InstallRefused(Exception):
    """The code started an installer, which would change the student's Python and does nothing in grading."""


class Fence:
    """The rules of the audit hook, and of which libraries the notebook may import."""

    def __init__(self, job: Job, notebook_names: dict[str, Any]) -> None:
        self.is_learning = False  # whether a setup cell runs. What it reads, grading lets all cells read.
        self._job = job
        self._notebook_names = notebook_names
        self._is_up = False
        self._real_import = builtins.__import__
        self._home = _real(os.path.expanduser("~"))
        # Of the folders around a path, the innermost that is listed here decides.
        self._is_allowed = dict.fromkeys(map(_real, _library_folders(self._home)), True)
        self._is_allowed.update(dict.fromkeys(map(_real, job.homes), False))
        self._is_allowed.update(dict.fromkeys(map(_real, (job.folder, tempfile.gettempdir())), True))

    def put_up(self) -> None:
        self._is_up = True
        sys.addaudithook(self._hear)
        if self._job.withheld_libraries:
            builtins.__import__ = self._import

    def take_down(self) -> None:
        self._is_up = False

    def _import(self, name: str, globals: Any = None, *arguments: Any, **keywords: Any) -> Any:
        """Stand in for `__import__`. Other libraries may still import a withheld one, as they need to."""
        package = name.partition(".")[0]
        if globals is self._notebook_names and package in self._job.withheld_libraries:
            raise ModuleNotFoundError(f"No module named {package!r}", name=package)
        return self._real_import(name, globals, *arguments, **keywords)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_up:
            return
        if event in _READING_EVENTS:
            is_creating = event == "open" and bool(arguments[2] & os.O_CREAT)
            self._check_path(arguments[0], is_creating)
        elif event in _CHANGING_EVENTS:
            self._check_path(arguments[0], is_creating=True)
        elif event in _NETWORK_EVENTS:
            raise socket.gaierror(socket.EAI_NONAME, "There is no internet in grading")
        elif event in _PROGRAM_EVENTS and INSTALL_COMMAND.search(str(arguments[:2])):
            raise InstallRefused("Nothing is installed in grading")

    def _check_path(self, argument: Any, is_creating: bool) -> None:
        if not isinstance(argument, (str, bytes, os.PathLike)):  # a file that is open already
            return
        written = os.fsdecode(argument)
        path = _real(written)
        if self._allows(path) or not (is_creating or os.path.exists(path)):
            return  # Python reports a missing file by itself.
        if not self.is_learning:
            raise OutsideFolder(errno.EACCES, "Grading will not have this path", os.path.abspath(written))
        if path.is_file():
            self._is_allowed[path] = True

    def _allows(self, path: Path) -> bool:
        for folder in (path, *path.parents):
            if text_digest(str(folder)) in self._job.shared_folders:
                return True
            if folder in self._is_allowed:
                return self._is_allowed[folder]
            if folder.parent == self._home and folder.name.startswith("."):
                return True
        return False


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _library_folders(home: Path) -> list[str | Path]:
    """List where Python, its libraries and the system keep their own files."""
    folders: list[str | Path] = [sys.prefix, sys.base_prefix, *sys.path, *_SYSTEM_FOLDERS, os.devnull]
    folders += [
        os.environ[name] for name in ("SYSTEMROOT", "MPLCONFIGDIR", "XDG_CACHE_HOME") if name in os.environ
    ]
    folders += [home / name for name in _SETTINGS_FOLDERS]
    # An installer may have linked its packages from a store of its own.
    for entry in sys.path:
        if entry.endswith("-packages"):
            folders += [path for path in Path(entry).glob("*") if path.is_symlink()]
    return folders
