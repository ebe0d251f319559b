"""The namespace that a notebook's tests share, with the checker's own copy of what the setup cells make."""

import ast
import builtins
import contextlib
import os
import pkgutil
import sys
import types
from collections.abc import Iterable
from typing import Any

from autograder.checker.isolated.script import Script
from autograder.checker.isolated.steps import SETUP_FILE, TEST_FILE, Step
from autograder.checker.isolated.watchdog import bounded
from autograder.kernel.outputs import Outputs
from autograder.kernel.seeding import Seedings, random_state, seed_random, set_random_state
from autograder.kernel.stderr import ErrorStream
from autograder.rpc.identity import is_code
from autograder.rpc.overlay import ABSENT
from autograder.rpc.values import load_imported_rows

_SETUP_SEED = 0x5E7  # the same for the whole class, so that setup need run only once


class Namespace:
    def __init__(self, script: Script, seconds: float) -> None:
        """Imports what the tests will, and runs the setup above the first of them."""
        self.script, self._seconds = script, seconds
        self.module = types.ModuleType("__main__")
        self.names: dict[str, Any] = vars(self.module)
        self.names.update(__builtins__=builtins, display=lambda *values, **options: None)
        self.given: dict[str, Any] = {}  # what the student's process has too
        self.lent: set[str] = set()  # those of them that a test made
        self.theirs: set[str] = set()  # the names that are fetched from there
        self.imports: dict[str, Step] = {}  # those of them that the reference takes from a library
        self.rebound: set[str] = set()  # names of both sides that a test has bound anew
        self.fingerprints: dict[str, str] = {}  # of the reference's data, when last seen
        # One for all tests, since a logger keeps the stream that it first saw.
        helpers = (SETUP_FILE, os.getcwd())
        self.errors = ErrorStream(Outputs(0), TEST_FILE.__eq__, lambda file: file.startswith(helpers))
        self._random_states: dict[int, list[Any] | None] = {}

        self.activate()
        _import_ahead(script)
        load_imported_rows()
        Seedings.watch()
        seed_random(_SETUP_SEED)
        self._stream = random_state()
        for index in script.cells:
            if index < min(script.tests, default=0):
                self._run_setup(index)

    @property
    def setup(self) -> dict[str, Any]:
        """Classes, with the data that students' code is not to change."""
        return {name: value for name, value in self.given.items() if name not in self.lent}

    def setup_data(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of `names` that are data, as setup bound them."""
        found = {name: self.given[name] for name in names if name in self.given and name not in self.lent}
        return {
            name: value
            for name, value in found.items()
            if self.names.get(name) is value and not is_code(value)
        }

    def activate(self) -> None:
        sys.modules["__main__"] = self.module

    def enter(self, index: int) -> list[Any] | None:
        """Pass a cell that is no test. Returns the random state to run it from, if it draws on one."""
        cell = self.script.cells[index]
        self._run_setup(index)
        self.give_up(cell.theirs)
        self.theirs -= cell.ours
        self.rebound -= cell.ours
        self.lent -= cell.ours
        self.imports |= cell.imports
        return self._random_states[index]

    def give_up(self, names: Iterable[str]) -> None:
        for name in names:
            self.theirs.add(name)
            self.rebound.discard(name)
            self.imports.pop(name, None)

    def _run_setup(self, index: int) -> None:
        cell = self.script.cells[index]
        if index in self._random_states:  # it has run
            return
        self._random_states[index] = None
        if not cell.steps:
            return
        before, stream = self.names.copy(), self._stream
        set_random_state(stream)
        for step in cell.steps:
            # What fails here fails the tests that need it, for the reference too.
            with (
                contextlib.suppress(BaseException),
                contextlib.redirect_stderr(self.errors),
                bounded(2 * self._seconds, lambda failure: None, memory=False),
            ):
                exec(step.code, self.names)
        self._stream = random_state()
        if cell.shares_random and self._stream[: len(stream)] != stream:
            self._random_states[index] = stream
        self.given |= {
            name: value for name, value in self.names.items() if before.get(name, ABSENT) is not value
        }


def _import_ahead(script: Script) -> None:
    """So that it happens once for the class, and a patch or a student's class finds its library there."""
    wanted = ["numpy.random"] if script.words & {"numpy", "pandas"} else []
    theirs = tuple(f"{module}." for module in script.their_modules)
    for cell in script.tests.values():
        for node in (node for step in cell.steps for node in ast.walk(step.statement.node)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                imported = (package + alias.name for alias in node.names)
                wanted += [name for name in imported if not f"{name}.".startswith(theirs)]
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("patch") and node.args:
                wanted.append(str(getattr(node.args[0], "value", "")))
    for name in wanted:
        with contextlib.suppress(Exception, SystemExit):
            pkgutil.resolve_name(name.removesuffix(".*"))
