"""Taking from this process, for good, all that student code should not have."""

import contextlib
import ctypes
import signal
import sys
from pathlib import Path

import psutil

from autograder.sandbox import file_calls, landlock, syscalls
from autograder.sandbox.limits import FULL_PROTECTION, MB, Limits

if sys.platform != "win32":
    import resource

_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_MAX_OPEN_FILES = 1024


def confine(
    folders: list[Path], readable: list[tuple[str, bool]], limits: Limits, sandbox: bool
) -> tuple[list[str], int | None]:
    """Returns those of FULL_PROTECTION that really took hold, and a listener for the signal gate if any."""
    _set_limits(limits)
    if sys.platform != "linux":
        return [], None
    die_with_parent()
    adopt_orphans()
    if not sandbox:
        return [], None
    syscalls.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    covered = landlock.restrict(folders, [*readable, ("/proc/self", True)])
    is_powerless = _drop_capabilities(keep=_CAP_DAC_READ_SEARCH)
    filtered = syscalls.install_filter(covered)
    listener = syscalls.hold_signals() if filtered and not covered.signals else None
    if not covered.truncation:
        file_calls.truncate_by_opening()
    held = {
        "reading": covered.files,
        "writing": covered.files and (covered.truncation or filtered),
        "network": covered.ports or filtered,
        "signals": covered.signals or listener is not None,
    }
    return [name for name in FULL_PROTECTION if held[name] and is_powerless], listener


def confine_files(folder: Path, readable: list[tuple[str, bool]]) -> None:
    """The limits on files alone, for a checker. It watches the student process through /proc."""
    syscalls.prctl(_PR_SET_NO_NEW_PRIVS, 1)
    landlock.restrict([folder], [*readable, ("/proc", True)])


def rehearse(readable: list[tuple[str, bool]]) -> None:
    """Pay once, before forking, for what is slow on first use. Confines nothing."""
    psutil.Process().memory_info()
    syscalls.prepare(landlock.restrict([Path.cwd()], readable, enforce=False))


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


def _drop_capabilities(keep: int) -> bool:
    """Root could otherwise raise its own limits. It keeps only what it needs to read another user's venv."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    held = (ctypes.c_uint32 * 6)()  # effective, permitted, inheritable; then their upper halves
    syscalls.libc().capget(header, held)
    kept = held[1] & keep
    return syscalls.libc().capset(header, (ctypes.c_uint32 * 6)(kept, kept)) == 0 or held[1] == kept
