"""Deciding each audit event. Python's documentation lists them all, under "Audit events table"."""

import errno
import os
import socket
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NoReturn

from autograder.sandbox.audit import callers, paths
from autograder.sandbox.audit.rules import PathSet, Rules

PROGRAM_EVENT = "pokergrade.program"  # which `wrappers` raises, with the program and its arguments
NO_PROGRAMS = "No program can be started where this is graded"

Check = Callable[..., None]  # takes the frame that caused an event, and then the event's arguments

_WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | getattr(os, "O_TEMPORARY", 0)
_NULL_DEVICES = ("/dev/null", "nul", r"\\.\nul")
_PYTHONS_PIPES = (r"\\.\pipe\pyc-", r"\\.\pipe\python-pipe-")  # of multiprocessing and asyncio, on Windows
_LOCAL_FAMILIES = (getattr(socket, "AF_UNIX", None), -1)  # The second is of a socket that exists already.
_SOCKETPAIR = socket.socketpair.__code__  # which on Windows connects over loopback
# Importing one of these anew would give its functions without the wrappers.
_WRAPPED_MODULES = ("_winapi",) if sys.platform == "win32" else ("_posixsubprocess", "posix")

_LOOKUPS = ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo")
_REGISTRY_CHANGES = ("CreateKey", "DeleteKey", "DeleteValue", "LoadKey", "SaveKey", "SetValue")
_USES_OF_CTYPES = ("dlopen", "dlsym", "dlsym/handle", "cdata", "call_function", "string_at", "PyObj_FromPtr")


class Judge:
    """Raises PermissionError for the events that its rules refuse. At first it has none."""

    def __init__(
        self, is_exempt: Callable[[FrameType], bool], is_by_staff: Callable[[FrameType], bool]
    ) -> None:
        """`is_exempt` tells the grader's own doings, and `is_by_staff` code that the staff wrote."""
        self._is_exempt = is_exempt
        self._is_by_staff = is_by_staff
        self.enforce(Rules([], [], [], [], "", ""))

    def enforce(self, rules: Rules) -> None:
        """Go by these rules from now on."""
        self.rules = rules
        self._writable = PathSet((folder, True) for folder in rules.writable)
        self._readable = PathSet([*rules.readable, *((folder, True) for folder in rules.writable)])
        self._cache = PathSet([(rules.cache, True)])
        checks: dict[str, Check] = {}
        if "reading" in rules.lacking or "writing" in rules.lacking:
            checks |= self._checks_of_files()
        if "reading" in rules.lacking:  # Otherwise a program is confined as this process is.
            checks |= self._checks_of_programs()
        if "network" in rules.lacking:
            checks |= self._checks_of_sockets()
        if "signals" in rules.lacking:
            checks |= dict.fromkeys(("os.kill", "os.killpg"), self._signal)
        self._checks = checks

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """The audit hook."""
        check = self._checks.get(event)
        if check is None:
            return
        frame = sys._getframe().f_back or sys._getframe()  # Compiled code may have no caller in Python.
        if not self._is_exempt(frame):
            check(frame, *arguments)

    # Files

    def _checks_of_files(self) -> dict[str, Check]:
        return {
            "open": self._open,
            "os.listdir": self._list,
            "os.scandir": self._list,
            "os.mkdir": lambda frame, path, mode, folder: self._create(frame, path, folder),
            "os.symlink": lambda frame, target, path, folder: self._create(frame, path, folder),
            "os.remove": self._remove,
            "os.rmdir": self._remove,
            "os.rename": self._rename,
            "os.link": self._link,
            "os.chmod": self._change_in_folder,
            "os.chown": self._change_in_folder,
            "os.utime": self._change_in_folder,
            "os.truncate": self._change,
            "os.chflags": self._change,
            "os.setxattr": self._change,
            "os.removexattr": self._change,
            "sqlite3.connect": self._only_through_wrapper,
            "sqlite3.load_extension": _refuse_event,
            "_winapi.CreateFile": self._open_on_windows,
            "_winapi.CreateJunction": lambda frame, target, path: self._create(frame, path, None),
            "_winapi.CopyFile2": self._copy,
            **{f"winreg.{change}": _refuse_event for change in _REGISTRY_CHANGES},
        }

    def _open(self, frame: FrameType, path: Any, mode: str | None, flags: int) -> None:
        if isinstance(path, int) or paths.plain(path).lower() in _NULL_DEVICES:
            return
        if flags & _WRITING_FLAGS or any(letter in (mode or "") for letter in "wax+"):
            self._require_writable(frame, path, paths.resolved(path))
        else:
            self._require_readable(path)

    def _list(self, frame: FrameType, path: Any) -> None:
        if not isinstance(path, int):
            self._require_readable("." if path is None else path)

    def _create(self, frame: FrameType, path: Any, folder: int | None) -> None:
        entry = paths.resolved_entry(path, folder)
        if not os.path.lexists(entry):  # or it fails by itself, as `makedirs` expects
            self._require_writable(frame, path, entry)

    def _remove(self, frame: FrameType, path: Any, folder: int | None) -> None:
        entry = paths.resolved_entry(path, folder)
        if os.path.lexists(entry):
            self._require_writable(frame, path, os.path.dirname(entry))

    def _rename(self, frame: FrameType, old: Any, new: Any, old_folder: int, new_folder: int) -> None:
        self._remove(frame, old, old_folder)
        self._remove(frame, new, new_folder)
        self._create(frame, new, new_folder)

    def _link(self, frame: FrameType, old: Any, new: Any, old_folder: int, new_folder: int) -> None:
        self._change_in_folder(frame, old, old_folder)  # The new name would let the file be changed.
        self._create(frame, new, new_folder)

    def _change(self, frame: FrameType, path: Any, *details: Any) -> None:
        self._change_in_folder(frame, path, None)

    def _change_in_folder(self, frame: FrameType, path: Any, *details: Any) -> None:
        """Check a change to a file that exists. The last of the `details` is a `dir_fd`."""
        if not isinstance(path, int):
            self._require_writable(frame, path, paths.resolved(path, details[-1]))

    def _copy(self, frame: FrameType, old: str, new: str, flags: int) -> None:
        self._require_readable(old)
        self._require_writable(frame, new, paths.resolved(new))

    def _open_on_windows(self, frame: FrameType, path: str, *details: Any) -> None:
        if not path.startswith(_PYTHONS_PIPES) or ".." in path:
            self._require_writable(frame, path, paths.resolved(path))

    def _require_readable(self, path: Any) -> None:
        target = paths.resolved(path)
        if self._readable.allows(target, os.path.isdir(target)):
            return
        is_about_this_process = f"{target}/".startswith((f"/proc/{os.getpid()}/", "/dev/fd/"))
        if not is_about_this_process and target not in _NULL_DEVICES:
            _refuse(path, exists=os.path.exists(target))

    def _require_writable(self, frame: FrameType, path: Any, target: str) -> None:
        if self._writable.allows(target) or target in _NULL_DEVICES:
            return
        if frame.f_code is Judge._note_ctypes.__code__:  # which sets the flag
            return
        if not (self._cache.allows(target) and callers.is_importing_library(frame, self.rules.libraries)):
            _refuse(path, exists=os.path.exists(os.path.dirname(target)))

    def _only_through_wrapper(self, frame: FrameType, *arguments: Any) -> None:
        """Refuse a call that has gone round the function of ours that checks it."""
        if not callers.module_name(frame).startswith("autograder.sandbox.audit."):
            _refuse_event(frame)

    # Programs and compiled code

    def _checks_of_programs(self) -> dict[str, Check]:
        return {
            PROGRAM_EVENT: self._run,
            "os.posix_spawn": lambda frame, program, words, variables: self._run(frame, program, words),
            "os.system": lambda frame, command: self._run(frame, None, [command]),
            "os.exec": _refuse_program,
            "os.spawn": _refuse_program,
            "os.startfile": _refuse_program,
            "_winapi.CreateProcess": self._only_through_wrapper,
            "_posixsubprocess.fork_exec": self._only_through_wrapper,
            "cpython.PyInterpreterState_New": _refuse_event,  # A subinterpreter has hooks of its own.
            "import": self._import,
            **{f"ctypes.{use}": self._note_ctypes for use in _USES_OF_CTYPES},
        }

    def _run(self, frame: FrameType, program: Any, arguments: Any) -> None:
        """Allow only a command that a library, or the staff, wrote out where it is run."""
        starter = callers.starter_of_program(frame)
        if not starter or not (self._is_by_staff(starter) or self._is_library(starter)):
            _refuse_program(frame)
        command = " ".join(map(paths.plain, arguments))
        own_words = {word for text in callers.constant_texts(starter) for word in callers.words_of(text)}
        # `platform` asks the program `file` about Python itself.
        about_python = command.removesuffix(f" {paths.resolved(sys.executable)}").removesuffix(
            f" {sys.executable}"
        )
        words = callers.words_of(about_python)
        if not words or not own_words.issuperset(words):
            _refuse_program(frame)
        # The code could have put a program of its own under that name.
        folders = os.environ.get("PATH", "").split(os.pathsep)
        places = [os.path.join(folder, words[0]) for folder in folders] + [paths.plain(program or "")]
        if any(
            os.path.isfile(place) and self._writable.allows(paths.resolved_entry(place)) for place in places
        ):
            _refuse_program(frame)

    def _import(self, frame: FrameType, module: str, *details: Any) -> None:
        if module in _WRAPPED_MODULES:
            _refuse_event(frame)

    def _note_ctypes(self, frame: FrameType, *arguments: Any) -> None:
        for caller in callers.frames_from(frame):
            if callers.module_name(caller).partition(".")[0] != "ctypes":
                break
        if self.rules.ctypes_flag and not (self._is_library(caller) or self._is_by_staff(caller)):
            os.close(os.open(self.rules.ctypes_flag, os.O_WRONLY | os.O_CREAT))

    def _is_library(self, frame: FrameType) -> bool:
        return callers.is_library(frame, self.rules.libraries)

    # Sockets and signals

    def _checks_of_sockets(self) -> dict[str, Check]:
        return {
            "socket.__new__": self._new_socket,
            **{f"socket.{use}": self._use_address for use in ("bind", "connect", "sendto", "sendmsg")},
            **dict.fromkeys(_LOOKUPS, _refuse_event),
        }

    def _new_socket(self, frame: FrameType, new: Any, family: int, *details: Any) -> None:
        if family not in _LOCAL_FAMILIES and not _is_in_socketpair(frame):
            _refuse_event(frame)

    def _use_address(self, frame: FrameType, used: Any, address: Any) -> None:
        """Allow a socket in the process's own folders, as a `multiprocessing.Manager` has."""
        if address is None or _is_in_socketpair(frame):
            return
        is_path = isinstance(address, str | bytes) and "\0" not in paths.plain(address)
        if not (is_path and self._writable.allows(paths.resolved(address))):
            _refuse_event(frame)

    def _signal(self, frame: FrameType, target: int, number: int) -> None:
        """Allow a signal to this process, its group or, on Linux and macOS, any process in its session."""
        if target in (0, os.getpid()):
            return
        if sys.platform == "win32" or target == -1 or os.getsid(abs(target)) != os.getsid(0):
            _refuse_event(frame)


def _is_in_socketpair(frame: FrameType) -> bool:
    return any(caller.f_code is _SOCKETPAIR for caller in callers.frames_from(frame))


def _refuse(path: Any, exists: bool) -> NoReturn:
    """A path that leads nowhere fails as such, as under Landlock. The rest of its cell can then run."""
    number = errno.EACCES if exists else errno.ENOENT
    raise OSError(number, os.strerror(number), paths.plain(path))


def _refuse_event(frame: FrameType, *arguments: Any) -> NoReturn:
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def _refuse_program(frame: FrameType, *arguments: Any) -> NoReturn:
    raise PermissionError(errno.EPERM, NO_PROGRAMS)
