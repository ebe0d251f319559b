"""Taking from this process, for good, all that student code should not have."""

import contextlib
import ctypes
import os
import signal
import sys
from pathlib import Path

import psutil

from autograder.runtime import syscalls
from autograder.runtime.limits import FULL_PROTECTION, MB, Limits

if sys.platform != "win32":
    import resource
if sys.platform == "linux":
    import landlockpy
    from landlockpy import AccessFS, Scope

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_MAX_OPEN_FILES = 1024
_CONFINES_UNIX_SOCKETS = 9  # the version of Landlock that keeps them to the process's own


def confine(
    folders: list[Path], readable: list[tuple[str, bool]], limits: Limits, sandbox: bool
) -> list[str]:
    """Returns those of FULL_PROTECTION that really took hold."""
    _set_limits(limits)
    if sys.platform != "linux":
        return []
    die_with_parent()
    adopt_orphans()
    if not sandbox:
        return []
    syscalls.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    abi = _landlock(folders, [*readable, ("/proc/self", True)])
    _drop_capabilities(keep=_CAP_DAC_READ_SEARCH)
    filtered = syscalls.install_filter(unix_sockets=abi >= _CONFINES_UNIX_SOCKETS)
    held = {"reading": abi >= 1, "writing": abi >= 3, "network": filtered or abi >= 10, "signals": abi >= 6}
    return [name for name in FULL_PROTECTION if held[name]]


def confine_files(folder: Path, readable: list[tuple[str, bool]]) -> None:
    """The limits on files alone, for a checker. It watches the student process through /proc."""
    syscalls.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    _landlock([folder], [*readable, ("/proc", True)])


def rehearse(readable: list[tuple[str, bool]]) -> None:
    """Pay once, before forking, for what is slow on first use. Confines nothing."""
    psutil.Process().memory_info()
    abi = _landlock([Path.cwd()], readable, enforce=False)
    syscalls.program(abi >= _CONFINES_UNIX_SOCKETS)


def die_with_parent() -> None:
    syscalls.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    """Keep descendants below this process, where they can be counted and reaped."""
    syscalls.prctl(_PR_SET_CHILD_SUBREAPER, 1)


def _set_limits(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    wanted = {
        # On top of what Python and the preloaded modules take, which depends on who was graded before.
        resource.RLIMIT_AS: psutil.Process().memory_info().vms + int(limits.memory_mb * MB),
        resource.RLIMIT_FSIZE: int(limits.file_mb * MB),
        resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in wanted.items():
        # macOS may refuse; the checker watches memory from outside as well.
        with contextlib.suppress(ValueError, OSError, OverflowError):
            resource.setrlimit(kind, (value, value))


def _landlock(folders: list[Path], readable: list[tuple[str, bool]], enforce: bool = True) -> int:
    """Returns the version of Landlock now in force, or 0."""
    if sys.platform != "linux":
        return 0
    try:
        ruleset = landlockpy.Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET)
    except (OSError, landlockpy.UnsupportedError):
        return 0
    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    read_folder = read_file | AccessFS.READ_DIR
    with ruleset:
        for path, contents in readable:
            access = (read_folder if os.path.isdir(path) else read_file) if contents else AccessFS.READ_DIR
            with contextlib.suppress(FileNotFoundError, PermissionError):
                ruleset.allow_path(path, access)
        ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        for folder in folders:
            ruleset.allow_path(folder, ruleset.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
        if enforce:
            ruleset.restrict()
    return ruleset.abi_version


def _drop_capabilities(keep: int) -> None:
    """Root could otherwise raise its own limits. It keeps only what it needs to read another user's venv."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    held = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; then their upper halves
    syscalls.libc().capget(header, held)
    kept = held[1] & keep
    if syscalls.libc().capset(header, (ctypes.c_uint32 * 6)(kept, kept)) != 0:
        raise OSError(ctypes.get_errno(), "cannot give up capabilities")
