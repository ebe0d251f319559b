"""Restricting a process's files with Landlock, which Linux has had since 5.13.

A process makes a *ruleset*, which names the rights that it *handles*, such as reading a file or making a
folder. It adds rules that allow some of those rights beneath a path, and then enforces the ruleset on itself.
From then on, a handled right is denied wherever no rule allows it. A right that is not handled stays open.

Each version of Landlock can handle more: moving files between folders (2), truncation (3), TCP (4), and
signals to outside processes (6). Some vendors' kernels refuse a right that their version promises. So we
ask the kernel about each right, handle all that it accepts, and report what that came to as a `Coverage`.
`seccomp` then closes what is left.
"""

import contextlib
import functools
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.sandbox import os_fallbacks
from autograder.sandbox.readable import ReadablePath

if sys.platform == "linux":
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope


@dataclass(frozen=True)
class Coverage:
    """What Landlock restricts on this kernel. The default is a kernel without Landlock."""

    files: bool = False  # reading, writing and running them
    truncation: bool = False
    ports: bool = False  # every use of the network that the library knows
    unix_sockets: bool = False  # those of other processes
    signals: bool = False  # to other processes


@functools.cache
def _supported_rights() -> dict[str, Any]:
    """Find every right that this kernel can handle, as keyword arguments for `Ruleset`.

    Each is tried alone, since a ruleset with one right that the kernel refuses is refused whole.
    """
    no_rights: dict[str, Any] = {
        "handled_fs": AccessFS.NONE,
        "handled_net": AccessNet.NONE,
        "scoped": Scope.NONE,
    }
    supported = dict(no_rights)
    for keyword, empty_flags in no_rights.items():
        for right in type(empty_flags):
            only_this_right = no_rights | {keyword: right}
            with contextlib.suppress(OSError), Ruleset(**only_this_right) as ruleset:
                # The library leaves out a right that is newer than the kernel, so read it back.
                supported[keyword] |= getattr(ruleset, keyword)
    return supported


def restrict(writable: list[Path], readable: list[ReadablePath], enforce: bool = True) -> Coverage:
    """Let this process write only in the `writable` folders, and read only those and `readable`.

    Without `enforce` the ruleset is only built, to learn what it would cover.
    """
    try:
        with Ruleset(**_supported_rights()) as ruleset:
            _add_rules(ruleset, writable, readable)
            if enforce:
                ruleset.restrict()
    except OSError:
        return Coverage()
    if enforce and AccessFS.REFER not in ruleset.handled_fs:
        os_fallbacks.rename_by_copying()
    return _coverage_of(ruleset)


def _add_rules(ruleset: Any, writable: list[Path], readable: list[ReadablePath]) -> None:
    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    for path, may_read_files in readable:
        if not may_read_files:
            access = AccessFS.READ_DIR
        elif os.path.isdir(path):
            access = read_file | AccessFS.READ_DIR
        else:
            access = read_file
        with contextlib.suppress(OSError):  # The path may not exist on this system.
            ruleset.allow_path(path, access)

    ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)

    make_devices = AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK
    for folder in writable:
        ruleset.allow_path(folder, ruleset.handled_fs & ~make_devices)


def _coverage_of(ruleset: Any) -> Coverage:
    file_rights = ruleset.handled_fs
    basic_rights = AccessFS.READ_FILE | AccessFS.EXECUTE | AccessFS.READ_DIR | AccessFS.WRITE_FILE
    return Coverage(
        files=basic_rights in file_rights,
        truncation=AccessFS.TRUNCATE in file_rights,
        ports=all(right in ruleset.handled_net for right in AccessNet),
        unix_sockets=AccessFS.RESOLVE_UNIX in file_rights and Scope.ABSTRACT_UNIX_SOCKET in ruleset.scoped,
        signals=Scope.SIGNAL in ruleset.scoped,
    )
