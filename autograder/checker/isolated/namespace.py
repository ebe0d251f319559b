"""The global names that a notebook's tests share, with one record for each that says whose it is.

The checker runs the setup cells itself, so a test has its own copy of their data and helpers. As the notebook
goes on, a name can change hands:

    cards = make_deck()     # setup: the checker's, and the student's process has the same (`shared_value`)
    cards = cards[:5]       # an answer: the student's from here on, so each test fetches it
    cards = []              # a test: the checker's again, and the student's code must see that (`is_rebound`)
"""

import ast
import builtins
import contextlib
import os
import pkgutil
import sys
import types
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from autograder.checker.isolated.script import CellScript, Owner, Script
from autograder.checker.isolated.steps import Step
from autograder.checker.isolated.watchdog import bounded
from autograder.kernel.outputs import Outputs
from autograder.kernel.seeding import RandomState, SeedCounter, random_state, seed_random, set_random_state
from autograder.kernel.stderr import ErrorStream
from autograder.rpc.call_stack import SETUP_FILE, TEST_FILE
from autograder.rpc.identity import is_code
from autograder.rpc.overlay import ABSENT
from autograder.rpc.values import register_imported_libraries

_SETUP_SEED = 0x5E7  # the same for the whole class, so that setup need run only once


@dataclass
class NameRecord:
    """All that lasts from test to test of one global name."""

    owner: Owner = Owner.CHECKER
    shared_value: Any = ABSENT  # the checker's copy of what the student's process was given under this name
    is_exported: bool = False  # whether a visible test made that value, rather than a setup cell
    is_rebound: bool = False  # whether a test has bound it anew, while the student's process has another
    library_import: Step | None = None  # the solution's import of it, which the student's must match
    reference_fingerprint: str | None = None  # in a trial: of the reference's value, when last seen

    @property
    def is_from_setup(self) -> bool:
        """Whether both processes have its value from a setup cell."""
        return self.shared_value is not ABSENT and not self.is_exported


class Namespace:
    """The tests' globals for one run of a notebook."""

    def __init__(self, script: Script, seconds: float) -> None:
        """Import what the tests will, and run the setup above the first. `seconds` is one cell's limit."""
        self.script = script
        self.module = types.ModuleType("__main__")
        self.values: dict[str, Any] = vars(self.module)
        self.values.update(__builtins__=builtins, display=lambda *values, **options: None)
        self.records: defaultdict[str, NameRecord] = defaultdict(NameRecord)
        # One for all tests, since a logger keeps the stream that it first saw.
        helper_files = (SETUP_FILE, os.getcwd())
        self.stderr = ErrorStream(
            Outputs(0),
            is_test=lambda file: file == TEST_FILE,
            is_helper=lambda file: file.startswith(helper_files),
        )
        self._seconds = seconds
        # For each cell that has run here: the random state that the student's run of it must start from.
        self._starting_states: dict[int, RandomState | None] = {}

        self.activate()
        _import_ahead(script)
        register_imported_libraries()
        SeedCounter.watch()
        seed_random(_SETUP_SEED)
        self._setup_random_state = random_state()  # which tests' own draws leave alone
        first_test = min(script.tests, default=0)
        for index, cell in script.cells.items():
            if index < first_test:
                self._starting_states[index] = self._run_setup(cell)

    def activate(self) -> None:
        """Be `__main__`, so that a test can pickle or patch by that name."""
        sys.modules["__main__"] = self.module

    def enter(self, index: int) -> RandomState | None:
        """Pass a cell that is no test: run the checker's part of it, and let its names change hands.

        If it draws random numbers, this returns the state from which the student's run must start.
        """
        cell = self.script.cells[index]
        if index not in self._starting_states:
            self._starting_states[index] = self._run_setup(cell)
        for name, owner in cell.owners.items():
            if owner is Owner.STUDENT:
                self.assign_to_student(name)
            else:
                record = self.records[name]
                record.owner = Owner.CHECKER
                record.is_rebound = False
                record.is_exported = False
        for name, step in cell.imports.items():
            self.records[name].library_import = step
        return self._starting_states[index]

    def starting_state(self, index: int) -> RandomState | None:
        """What `enter` will return for a cell above the first test."""
        return self._starting_states.get(index)

    def assign_to_student(self, name: str) -> None:
        """Have later tests fetch this name from the student's process."""
        record = self.records[name]
        record.owner = Owner.STUDENT
        record.is_rebound = False
        record.library_import = None

    def is_students(self, name: str) -> bool:
        """Whether tests fetch this name from the student's process."""
        return self.records[name].owner is Owner.STUDENT

    def student_names(self) -> set[str]:
        """All the names that tests fetch from the student's process."""
        return {name for name, record in self.records.items() if record.owner is Owner.STUDENT}

    def rebound_names(self) -> list[str]:
        """The names under which the student's code must see what an earlier test has bound."""
        return [name for name, record in self.records.items() if record.is_rebound]

    def setup_values(self) -> dict[str, Any]:
        """All that both processes have from setup cells: classes, and data that the code is not to change."""
        return {name: record.shared_value for name, record in self.records.items() if record.is_from_setup}

    def setup_data(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of `names` that still hold what a setup cell bound, if that is data rather than code."""
        data = {}
        for name in names:
            record = self.records[name]
            value = record.shared_value
            if record.is_from_setup and self.values.get(name) is value and not is_code(value):
                data[name] = value
        return data

    def _run_setup(self, cell: CellScript) -> RandomState | None:
        """Run the checker's part of a cell. Returns the random state that it started from, if it drew any."""
        if not cell.steps:
            return None
        values_before = self.values.copy()
        starting_state = self._setup_random_state
        set_random_state(starting_state)
        for step in cell.steps:
            # What fails here fails the tests that need it, for the reference too.
            with (
                contextlib.suppress(BaseException),
                contextlib.redirect_stderr(self.stderr),
                bounded(2 * self._seconds, on_limit=lambda failure: None),
            ):
                exec(step.code, self.values)
        self._setup_random_state = random_state()
        for name, value in self.values.items():
            if values_before.get(name, ABSENT) is not value:
                self.records[name].shared_value = value
        # The state grows by NumPy's part when the cell imports NumPy, which is no draw.
        has_drawn = any(self._setup_random_state[name] != state for name, state in starting_state.items())
        return starting_state if has_drawn and cell.shares_random else None


def _import_ahead(script: Script) -> None:
    """Import the tests' libraries once for the class.

    A patch, or a student's class, then finds them there.
    """
    wanted = ["numpy.random"] if script.words & {"numpy", "pandas"} else []
    for test in script.tests.values():
        for step in test.steps:
            wanted += _libraries_in(step.statement.node, script.student_modules)
    for name in wanted:
        with contextlib.suppress(Exception, SystemExit):
            pkgutil.resolve_name(name.removesuffix(".*"))


def _libraries_in(statement: ast.AST, student_modules: Iterable[str]) -> Iterator[str]:
    """The dotted names that a statement imports, other than the student's, or passes to `patch`."""
    student_prefixes = tuple(f"{module}." for module in student_modules)
    for node in ast.walk(statement):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                if not f"{package}{alias.name}.".startswith(student_prefixes):
                    yield package + alias.name
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("patch") and node.args:
            yield str(getattr(node.args[0], "value", ""))
