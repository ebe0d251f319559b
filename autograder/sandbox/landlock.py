"""Landlock, with every right that this kernel takes. What its version promises is not always so."""

import contextlib
import functools
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.sandbox import file_calls

if sys.platform == "linux":
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope


@dataclass(frozen=True)
class Covered:
    """What Landlock keeps a process from, outside its own."""

    files: bool = False
    truncation: bool = False
    ports: bool = False
    unix_sockets: bool = False
    signals: bool = False


@functools.cache
def _rights() -> dict[str, Any]:
    """Each is tried alone, since a ruleset with one right that the kernel refuses is refused whole."""
    nothing: dict[str, Any] = {
        "handled_fs": AccessFS.NONE,
        "handled_net": AccessNet.NONE,
        "scoped": Scope.NONE,
    }
    taken = dict(nothing)
    for kind, none in nothing.items():
        for right in type(none):
            with contextlib.suppress(OSError), Ruleset(**nothing | {kind: right}) as ruleset:
                taken[kind] |= getattr(ruleset, kind)
    return taken


def restrict(folders: list[Path], readable: list[tuple[str, bool]], enforce: bool = True) -> Covered:
    """Lets this process write only in `folders`, and read only those and `readable`."""
    read_file = AccessFS.READ_FILE | AccessFS.EXECUTE
    read_folder = read_file | AccessFS.READ_DIR
    try:
        with Ruleset(**_rights()) as ruleset:
            for path, contents in readable:
                access = read_folder if os.path.isdir(path) else read_file
                with contextlib.suppress(OSError):
                    ruleset.allow_path(path, access if contents else AccessFS.READ_DIR)
            ruleset.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
            for folder in folders:
                ruleset.allow_path(folder, ruleset.handled_fs & ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK))
            if enforce:
                ruleset.restrict()
    except OSError:
        return Covered()
    files = ruleset.handled_fs
    if enforce and AccessFS.REFER not in files:
        file_calls.rename_by_copying()
    return Covered(
        files=(read_folder | AccessFS.WRITE_FILE) in files,
        truncation=AccessFS.TRUNCATE in files,
        ports=all(right in ruleset.handled_net for right in AccessNet),
        unix_sockets=AccessFS.RESOLVE_UNIX in files and Scope.ABSTRACT_UNIX_SOCKET in ruleset.scoped,
        signals=Scope.SIGNAL in ruleset.scoped,
    )
