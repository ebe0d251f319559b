"""The reference's answers in the student's process, for a run that carries forward.

They run in a namespace of their own, with setup cells of their own, so the student's helpers and changed data
do not reach them. Only the names that a question asks for are then bound in the student's notebook:

    reference's namespace                   student's notebook
    raw = read_sales()                      raw = read_sales()
    def tidy(table): ...                    def tidy(table): ...     # theirs, and stays
    clean = tidy(raw)       --- carry -->   clean
"""

import contextlib
import copy
import types
from collections.abc import Collection, Iterator
from typing import Any

from autograder.kernel.error_report import ErrorReport
from autograder.kernel.given_names import GivenNames
from autograder.kernel.seeding import RandomState, random_state, set_random_state
from autograder.kernel.shell import StudentShell

_ABSENT: Any = object()


class Reference:
    """Runs the source notebook's cells, and passes their values to the student's."""

    def __init__(self, shell: StudentShell, given_names: GivenNames) -> None:
        self._shell = shell
        self._given_names = given_names
        self._names = vars(shell.reference_module)
        self._displaced: dict[str, Any] = {}  # the student's own value for each carried name
        self._random_state: RandomState | None = None  # where the reference's last cell left it
        self._setup_states: dict[int | None, RandomState] = {}  # where each setup cell began in the notebook

    def note_setup(self, index: int) -> None:
        """The notebook is about to run the setup cell with this index."""
        self._setup_states[index] = random_state()

    @contextlib.contextmanager
    def running(self, setup_index: int | None) -> Iterator[None]:
        """Have the shell run a cell in the reference's namespace, and on random numbers of its own.

        A setup cell, which has an index, draws those that it drew in the notebook.
        """
        shell = self._shell
        notebook_module = shell.user_module
        report_statement = shell.on_statement
        student_state = random_state()

        def on_statement(skipped_error: ErrorReport | None) -> None:
            if setup_index is not None:
                self._share_setup_classes()
            report_statement(skipped_error)

        set_random_state(self._setup_states.get(setup_index) or self._random_state or student_state)
        if self._random_state is None:
            self._names.update(shell.user_ns_hidden)
        shell.use_module(shell.reference_module)
        shell.on_statement = on_statement
        try:
            yield
        finally:
            shell.on_statement = report_statement
            shell.use_module(notebook_module)
            self._random_state = random_state()
            set_random_state(student_state)

    def carry(self, names: Collection[str]) -> None:
        """Bind the reference's values in the student's notebook.

        Data goes as a copy, since the student's later cells may change what the reference's still need. What
        the carried functions use stays one object, so that what they do to it shows.
        """
        notebook = self._shell.user_ns
        used = self._used_by_functions([*self._displaced, *names])
        copies = {id(self._names[name]): self._names[name] for name in used}  # the memo of `deepcopy`
        for name in names:
            if name not in self._names:
                continue
            self._displaced.setdefault(name, notebook.get(name, _ABSENT))
            try:
                notebook[name] = copy.deepcopy(self._names[name], copies)
            except Exception:  # such as a connection to a database
                notebook[name] = self._names[name]

    def release(self, names: Collection[str]) -> None:
        """Give carried names the student's own values back."""
        notebook = self._shell.user_ns
        for name in self._displaced.keys() & names:
            notebook[name] = self._displaced.pop(name)
            if notebook[name] is _ABSENT:
                del notebook[name]

    def _used_by_functions(self, names: Collection[str]) -> set[str]:
        """The reference's names that its functions among these mention, however indirectly."""
        used: set[str] = set()
        pending = list(names)
        while pending:
            value = self._names.get(pending.pop())
            if type(value) is types.FunctionType:
                new = (self._names.keys() & value.__code__.co_names) - used
                used |= new
                pending += new
        return used

    def _share_setup_classes(self) -> None:
        """Use the notebook's setup classes and sentinels, or `except` and `is` would tell two apart."""
        for name, value in self._given_names.values.items():
            own_value = self._names.get(name)
            are_classes = isinstance(value, type) and isinstance(own_value, type)
            if are_classes or type(value) is type(own_value) is object:
                self._names[name] = value
