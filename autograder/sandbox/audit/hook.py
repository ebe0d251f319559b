"""Installing the audit hook, so that no patch changes what it decides.

The hook runs among code that may replace `os.path.realpath` or `isinstance`, as a test's mock does, or rebind
a name in one of our modules. So it runs from private copies of its modules, which are in no table of
modules, and which have their own `os`, `sys` and built-ins.
"""

import builtins
import genericpath
import hashlib
import json
import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any

from autograder.sandbox.audit import callers, judge, paths, rules, sqlite, wrappers
from autograder.sandbox.audit.rules import Rules

FrameTest = Callable[[FrameType], bool]


def _never(frame: FrameType) -> bool:
    return False


def install(is_exempt: FrameTest = _never, is_by_staff: FrameTest = _never) -> judge.Judge:
    """Install the hook for good, and return its judge, which refuses nothing until it is given rules."""
    private = {"os": _private_os(), "sys": SimpleNamespace(**vars(sys))}
    private["paths"] = _private_copy(paths, **private)
    private_judge = _private_copy(
        judge,
        callers=_private_copy(callers, **private),
        PathSet=_private_copy(rules, **private).PathSet,
        **private,
    )
    the_judge = private_judge.Judge(is_exempt, is_by_staff)
    _private_copy(wrappers, **private).install(lambda: _prologue(the_judge.rules))
    _private_copy(sqlite, **private).install()
    sys.addaudithook(the_judge.on_event)
    return the_judge


def _private_os() -> Any:
    """The functions of `os` as they are now, with a copy of `os.path` that uses only those."""
    private_os = SimpleNamespace(**vars(os))
    modules = {"os": private_os, "stat": SimpleNamespace(**vars(stat))}
    generic = _private_copy(genericpath, **modules)
    shared_functions = {name: vars(generic)[name] for name in generic.__all__}
    private_os.path = _private_copy(os.path, **modules, **shared_functions)
    return private_os


def _private_copy(module: Any, **replacements: Any) -> Any:
    """Run a module's code again in a new namespace, and then replace some of its global names."""
    copy = ModuleType(module.__name__)
    vars(copy)["__builtins__"] = dict(vars(builtins))
    exec(module.__spec__.loader.get_code(module.__name__), vars(copy))
    vars(copy).update(replacements)
    return copy


def _prologue(current: Rules) -> str:
    """Save the rules, which are too long for a command line, and return the code that installs them.

    That code has their digest, since the process can write to the file. It holds no double quotes.
    """
    saved = json.dumps(current).encode()
    digest = hashlib.sha256(saved).hexdigest()
    file = Path(current.writable[-1], f".rules-{digest[:16]}")
    if not file.exists():
        file.write_bytes(saved)
    package_parent = str(Path(__file__).resolve().parents[3])
    return (
        f"import sys; sys.path.insert(0, {_quoted(package_parent)}); import autograder; del sys.path[0]; "
        f"import {__name__}; {__name__}.install_saved({_quoted(str(file))}, '{digest}'); "
    )


def _quoted(path: str) -> str:
    """An expression for a path, which any command line can carry."""
    return f"bytes.fromhex('{path.encode().hex()}').decode()"


def install_saved(file: str, digest: str) -> None:
    """In a pool's fresh interpreter, install the hook with the rules of the process that started it."""
    saved = Path(file).read_bytes()
    if hashlib.sha256(saved).hexdigest() != digest:
        raise PermissionError(f"{file} has been changed")
    install().enforce(Rules(*json.loads(saved)))
