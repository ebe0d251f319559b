"""Running a notebook's tests in the checker, and deciding whether each result can stand.

`NotebookRun` goes through the cells in order. It calls `enter` for each that is no test, before the student's
process runs it, and `run` for each test. The `executor` runs a test once. Here it is run again if its verdict
may rest on changed setup data or on masked items, and any reasons for a second opinion are added.
"""

import functools
from dataclasses import replace
from pathlib import Path

from autograder.analysis.mentions import read_by_functions
from autograder.analysis.names import defined_names
from autograder.analysis.statements import cached_code, join_statements, names_bound_by
from autograder.checker.isolated.executor import TestExecutor, TestRun
from autograder.checker.isolated.inexactness import (
    InexactNames,
    note_clock,
    note_unseen_names,
    reasons_in_notebook,
    reasons_in_test,
)
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.script import TestScript
from autograder.checker.job import Environment, Job
from autograder.checker.session import Session
from autograder.kernel.seeding import RandomState
from autograder.model import Cell, PlanCell, PlanNotebook, Role, Verdict
from autograder.rpc.failure import Failure


class TestRunner:
    """Runs the isolated tests of one notebook of one submission."""

    __test__ = False  # for pytest

    def __init__(
        self,
        job: Job,
        environment: Environment,
        notebook: PlanNotebook,
        session: Session,
        namespace: Namespace,
        folder: Path,
    ):
        """`folder` is the checker's working folder."""
        self._job = job
        self._session = session
        self._namespace = namespace
        self._inexact_names = InexactNames()
        self._hidden_data: set[str] = set()  # the names that hidden statements have bound
        cells = job.submission.notebooks[notebook.name]
        self._student_code = [cell.source for cell in cells if _runs_in_student_process(cell)]
        self._inexact_code = reasons_in_notebook(self._student_code)
        self._executor = TestExecutor(
            job, environment, notebook, session, namespace, folder, self._student_code, self._is_read
        )

    def enter(self, cell: Cell) -> RandomState | None:
        """Pass a code cell that is no test. Returns the random state to run it from, if any."""
        if self._hidden_data:
            # A function or class that happens to share a hidden name is all that the code reads under it.
            statements = cached_code(cell.to_run).statements
            self._hidden_data -= names_bound_by(one for one in statements if one.is_definition)
        if self._namespace.rebound_names():
            for name in defined_names(cell.source):  # the student's value is the later one again
                self._namespace.records[name].is_rebound = False
        return None if cell.plan_index is None else self._namespace.enter(cell.plan_index)

    def run(self, index: int, test: PlanCell) -> TestRun:
        """Run the test with this index in the plan's notebook."""
        student_copies = self._inspected_data(index)
        run = self._executor.run_once(index, test, student_copies)
        self._session.add_to_replay(join_statements(run.finished_statements))
        if doubt := self._failure_to_review(index, test, run, student_copies):
            run.failure = replace(doubt, needs_review=True)

        script = self._namespace.script.tests[index]
        for step in script.steps:
            if not (step.is_visible or step.statement.is_import):
                self._hidden_data |= step.statement.binds
        self._note_inexactness(script, run)
        self._inexact_names.pass_on(script, run.exactness)
        return run

    def _note_inexactness(self, script: TestScript, run: TestRun) -> None:
        """Add the reasons for a second opinion that no message has shown."""
        for reason in (*self._inexact_code, *reasons_in_test(script)):
            run.exactness.note(reason)
        if run.data_changed_by_student:
            run.exactness.note(f"`{min(run.data_changed_by_student)}`, which the notebook has changed")
        if run.made_calls:
            note_unseen_names(self._unseen_names(), run.exactness)
            if run.failure:
                note_clock(script, run.exactness)

    def _failure_to_review(
        self, index: int, test: PlanCell, run: TestRun, student_copies: set[str]
    ) -> Failure | None:
        """Run a test again where its verdict may rest on changed setup data, or on masked items.

        If the two runs disagree, the test fails and a person looks.
        """
        run_again = functools.partial(self._executor.run_once, index, test)
        if run.failure and run.data_changed_by_student:
            if run_again(student_copies | run.data_changed_by_student).failure:
                return None
            names = "`, `".join(sorted(run.data_changed_by_student))
            return run.failure.suffixed(f" The test uses `{names}` as given, but your notebook changes that.")
        if run.used_changed_data and not run.failure:
            failure = run_again(student_copies=(), protects_setup_data=True).failure
            if failure:
                return failure.prefixed("Your code changes the notebook's own data. Without that change: ")
        if run.has_masked_items and not run.failure:
            filled = run_again(student_copies, fills_masked_items=True)
            if filled.failure or filled.value != run.value:
                return Failure.fixed(
                    Verdict.FAILED, "Your answer passes only because some of its items are masked."
                )
        return None

    def _unseen_names(self) -> set[str]:
        """What hidden tests have bound, and the student's functions read, but the reference's do not."""
        return (self._hidden_data & self._read_by_own_functions) - self._namespace.script.read_by_functions

    def skip(self, index: int, test: PlanCell) -> None:
        """Pass a test that runs elsewhere. It still leaves its imports, helpers and data to later ones."""
        self._executor.skip(index, test)

    def _inspected_data(self, index: int) -> set[str]:
        """The setup data that a test checks by itself, and so must take from the student's process."""
        namespace = self._namespace
        inspected: set[str] = set()
        for names in namespace.script.tests[index].inspects:
            if not any(map(namespace.is_students, names)):
                inspected.update(namespace.setup_data(names))
        return inspected

    def _is_read(self, name: str) -> bool:
        """Whether a function in the student's process mentions a global name."""
        if name in self._read_by_own_functions:
            return True
        return self._job.is_carrying and name in self._namespace.script.read_by_functions

    @functools.cached_property
    def _read_by_own_functions(self) -> set[str]:
        return {name for source in self._student_code for name in read_by_functions(source)}


def _runs_in_student_process(cell: Cell) -> bool:
    return cell.cell_type == "code" and cell.role is not Role.TEST
