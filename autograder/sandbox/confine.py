"""Taking from this process, for good, every right that student code should not have.

Linux lets a process restrict itself without root, and its children inherit the restrictions. None of them
can be undone. `confine` applies these layers:

1. Resource limits cap the address space, the size of a file, and the number of open files. macOS gets
   these too.
2. "No new privileges" stops a program such as `sudo` from regaining rights. The next steps require it.
3. `landlock` limits which files can be opened and, on newer kernels, the network and signals.
4. Capabilities, the separate powers that make up root's, are dropped.
5. `seccomp` refuses the system calls that would get round Landlock.

Kernels differ in what they support. So `confine` applies what it can, and returns the protections that
really took hold, which are recorded with each result.
"""

import contextlib
import ctypes
import os
import signal
import sys
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from autograder.sandbox import landlock, os_fallbacks, seccomp
from autograder.sandbox.libc import libc, prctl
from autograder.sandbox.limits import FULL_PROTECTION, MB, Limits
from autograder.sandbox.readable import ReadablePath

if sys.platform != "win32":
    import resource

# From <linux/prctl.h>.
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38

# From <linux/capability.h>.
_CAPABILITY_VERSION_3 = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2  # to read a file whatever its mode, as far as Landlock allows

_MAX_OPEN_FILES = 1024


class Confinement(NamedTuple):
    """What `confine` achieved."""

    protection: list[str]  # those of `FULL_PROTECTION` that took hold
    signal_listener: int | None  # a file descriptor for the signal gate, if one is needed and could be had


def confine(
    writable: list[Path], readable: list[ReadablePath], limits: Limits, sandbox: bool, may_serve_forks: bool
) -> Confinement:
    """Confine this process and all that it will start. Without `sandbox`, only the limits are applied.

    One that `may_serve_forks` keeps what each fork needs to confine itself in turn: all of /proc, of which
    the fork then keeps its own part, and the right to start a process group.
    """
    _set_resource_limits(limits)
    if sys.platform != "linux":
        return Confinement([], None)
    die_with_parent()
    adopt_orphans()
    if not sandbox:
        return Confinement([], None)

    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    coverage = landlock.restrict(writable, [*readable, ("/proc" if may_serve_forks else "/proc/self", True)])
    has_dropped_capabilities = _drop_capabilities(keep=_CAP_DAC_READ_SEARCH)
    has_filter = seccomp.install_filter(coverage, may_regroup=may_serve_forks)
    signal_listener = None
    if has_filter and not coverage.signals:
        signal_listener = seccomp.install_signal_filter()
    if not coverage.truncation:
        os_fallbacks.truncate_by_opening()

    if not has_dropped_capabilities:
        return Confinement([], signal_listener)
    is_protected = {
        "reading": coverage.files,
        "writing": coverage.files and (coverage.truncation or has_filter),
        "network": coverage.ports or has_filter,
        "signals": coverage.signals or signal_listener is not None,
    }
    return Confinement([name for name in FULL_PROTECTION if is_protected[name]], signal_listener)


def would_confine_files() -> bool:
    """Whether this kernel has Landlock. Nothing is confined."""
    return landlock.restrict([], [], enforce=False).files


def would_confine_signals() -> bool:
    """Whether this kernel's Landlock can keep a fork from signalling its confined parent."""
    return landlock.restrict([], [], enforce=False).signals


def confine_files(writable: list[Path], readable: list[ReadablePath]) -> bool:
    """Apply Landlock alone, for a checker, and return whether it took hold.

    The checker keeps /proc, through which it watches the student's process.
    """
    prctl(_PR_SET_NO_NEW_PRIVS, 1)
    return landlock.restrict(writable, [*readable, ("/proc", True)]).files


def reopen_for_reading(writable: Path) -> None:
    """Make each file that is open outside `writable` read-only, since Landlock checks only the opening."""
    assert sys.platform == "linux"
    for file in psutil.Process().open_files():
        if file.mode != "r" and not Path(file.path).is_relative_to(writable):
            with contextlib.suppress(OSError):
                reopen(file)


def reopen(file: Any) -> None:
    """Open one of psutil's `open_files` anew for reading, under the same descriptor, at the same place."""
    with open(file.path, "rb", buffering=0) as reopened:
        reopened.seek(file.position)
        os.dup2(reopened.fileno(), file.fd, inheritable=False)


def warm_up_confinement(readable: list[ReadablePath]) -> None:
    """Do the steps of `confine` that are slow on first use, so that forks need not. Nothing is confined."""
    psutil.Process().memory_info()
    coverage = landlock.restrict([Path.cwd()], readable, enforce=False)
    seccomp.compile_filters(coverage)


def die_with_parent() -> None:
    """Have the kernel kill this process when its parent ends."""
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def outlive_parent() -> None:
    """Undo `die_with_parent`."""
    prctl(_PR_SET_PDEATHSIG, 0)


def adopt_orphans() -> None:
    """Become the parent of any descendant that loses its own, so that it can be counted and reaped."""
    prctl(_PR_SET_CHILD_SUBREAPER, 1)


def _set_resource_limits(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    # The allowance is on top of what Python and the preloaded modules take, which depends on who was
    # graded before.
    address_space = psutil.Process().memory_info().vms + int(limits.memory_mb * MB)
    caps = {
        resource.RLIMIT_AS: address_space,
        resource.RLIMIT_FSIZE: int(limits.file_mb * MB),
        resource.RLIMIT_NOFILE: _MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, cap in caps.items():
        # macOS may refuse. The checker watches memory from outside as well.
        with contextlib.suppress(ValueError, OSError, OverflowError):
            resource.setrlimit(kind, (cap, cap))


def _drop_capabilities(keep: int) -> bool:
    """Give up every capability but those in the mask `keep`, and return whether that worked.

    Root could otherwise raise its own limits. It keeps only what it needs to read another user's venv.
    """
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0)  # 0 stands for this process.
    capability_sets = ctypes.c_uint32 * 6  # effective, permitted, inheritable; then their upper halves
    current = capability_sets()
    libc().capget(header, current)
    _effective, permitted, *_others = current
    kept = permitted & keep
    succeeded = libc().capset(header, capability_sets(kept, kept)) == 0
    had_nothing_to_drop = permitted == kept
    return succeeded or had_nothing_to_drop
