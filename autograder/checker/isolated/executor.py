"""Running one test once in the checker, a statement at a time.

1. A `Conversation` begins, with the allowlist from the test's profile.
2. The student's names and files are fetched.
3. The statements run, until one raises. What a visible one binds is exported to the student's process.
4. The namespace is made ready for the next test.

Whether the result can stand is for `runner` to decide.
"""

import contextlib
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from autograder.analysis.imports import module_of
from autograder.analysis.mentions import attributes_in_messages
from autograder.analysis.names import cached_identifiers
from autograder.analysis.statements import Statement
from autograder.checker.cell_run import CellRun
from autograder.checker.isolated import toolkit
from autograder.checker.isolated.explaining import explain
from autograder.checker.isolated.gauges import gauged
from autograder.checker.isolated.names import TestNames
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.script import TestScript
from autograder.checker.isolated.steps import STUDENT_MODULE, Step
from autograder.checker.isolated.watchdog import bounded
from autograder.checker.job import Environment, Job
from autograder.checker.session import Session
from autograder.kernel.error_report import Author
from autograder.kernel.outputs import Outputs, Stream
from autograder.kernel.scores import as_score
from autograder.kernel.seeding import has_drawn, seed_random
from autograder.model import PlanCell, PlanNotebook, TestProfile, Verdict
from autograder.rpc.allowlist import Allowlist
from autograder.rpc.call_stack import Abandoned
from autograder.rpc.client import Client
from autograder.rpc.client_objects import Libraries
from autograder.rpc.conversation import Conversation
from autograder.rpc.conversation_state import TestContext
from autograder.rpc.exactness import Exactness
from autograder.rpc.failure import Failure
from autograder.rpc.guard import Guard
from autograder.rpc.identity import is_code
from autograder.rpc.overlay import ABSENT
from autograder.rpc.proxies import CannotCross, remote_of
from autograder.rpc.requests import Call, Query
from autograder.rpc.shared_files import SharedFiles
from autograder.text import decode_python

_eval = eval  # which a test may patch


@dataclass
class TestRun:
    """What came of one test."""

    __test__ = False  # for pytest

    visible_run: CellRun  # what its visible part printed and raised
    failure: Failure | None = None
    value: float | bool | None = None  # what its last expression says of its points
    profile: TestProfile = TestProfile()  # with all that a trial has recorded
    exactness: Exactness = field(default_factory=Exactness)
    given_names: Collection[str] = ()  # that it reached, and that had the checker's values
    drew_random: bool = False  # whether the test itself did
    made_calls: bool = False  # whether it used any of the student's objects
    undefined_names: Sequence[str] = ()  # the student's, which it wanted and did not find
    faults: Sequence[Failure] = ()  # of the environment, that the student's code raised
    finished_statements: list[Statement] = field(default_factory=list)  # the visible ones
    used_changed_data: bool = False  # whether it ran on setup data that the student's code had changed
    has_masked_items: bool = False  # more than the reference gave it
    data_changed_by_student: set[str] = field(default_factory=set)  # of which it used the checker's own copy


class TestExecutor:
    """Connects a notebook's tests to the student's process, and runs their statements."""

    __test__ = False  # for pytest

    def __init__(
        self,
        job: Job,
        environment: Environment,
        notebook: PlanNotebook,
        session: Session,
        namespace: Namespace,
        folder: Path,
        student_code: Iterable[str],
        is_read: Callable[[str], bool],
    ):
        """`folder` is the checker's working folder, and `student_code` the cells that are no tests.

        `is_read` tells whether a function in the student's process mentions a global name.
        """
        self._job = job
        self._environment = environment
        self._session = session
        self._namespace = namespace
        self._is_read = is_read
        script = namespace.script
        # Whether the student's cells may rely on what the visible tests bind.
        self._exports = "*" in script.visible_names or any(
            script.visible_names & cached_identifiers(source) for source in student_code
        )
        self._uses_eval = not script.words.isdisjoint({"eval", "exec"})
        libraries = Libraries(
            test_words=script.words,
            recorded_classes={path for cell in notebook.cells for path in cell.profile.library_classes},
            staff_modules=set(map(module_of, environment.staff_files)),
            handout_modules=_handout_modules(environment, job.plan.editable),
        )
        self._guard = Guard(folder, job.secret_files(environment), self._refuse)
        files = SharedFiles(folder, session.scratch, environment.handout, environment.staff_files)
        self._client: Client[Conversation] = Client(
            session, libraries, files, self._guard, namespace.setup_values, self._uses_eval
        )
        self._client.holds_secrets = bool(environment.staff_files)
        self._toolkit = toolkit.Toolkit(self._client)

        namespace.activate()
        namespace.values[STUDENT_MODULE] = self._import_student_module
        namespace.values[toolkit.GLOBAL_NAME] = self._toolkit
        if self._uses_eval:
            namespace.values |= self._guard.guarded_builtins(self._evaluate_in_student_process)

    def run_once(
        self,
        index: int,
        test: PlanCell,
        student_copies: Collection[str],
        protects_setup_data: bool = False,
        fills_masked_items: bool = False,
    ) -> TestRun:
        """Run a test once, with the student's version of the setup data named in `student_copies`."""
        script = self._namespace.script.tests[index]
        allowlist = Allowlist(test.profile, self._job.is_recording)
        modules_before = set(sys.modules) if allowlist.is_recording else set()
        names = TestNames(self._namespace, script, allowlist, self._is_read)
        seed_random(self._job.test_seed)

        limits = self._job.plan.limits
        outputs = Outputs(limits.output_characters)
        stdout = Stream(outputs, "stdout")
        stderr = self._namespace.stderr
        stderr.outputs = outputs
        stderr.take_test_stderr()
        is_exposed = self._session.is_exposed
        context = TestContext(
            allowlist,
            names,
            reads_docstrings=script.reads_docstrings,
            heeds_warnings=script.heeds_warnings,
            protects_setup_data=protects_setup_data,
            fills_masked_items=fills_masked_items,
            muted_streams=(stdout, stderr) if is_exposed else (),
        )
        conversation = Conversation(self._client, context)
        self._client.files.begin_test(allowlist, script.text)
        self._toolkit.begin_test()
        visible_run = CellRun(test.released, Author.TEST, show=True, is_exposed=is_exposed)
        run = TestRun(visible_run, exactness=conversation.exactness)
        try:
            with (
                contextlib.redirect_stdout(stdout),
                contextlib.redirect_stderr(stderr),
                bounded(
                    limits.seconds, self._stop_at_limit, limits.memory_mb, conversation.exchange.note_crossing
                ) as watchdog,
                gauged(self._client, limits, watchdog),
                contextlib.suppress(Abandoned),
            ):
                names.prepare(conversation, student_copies)
                run.given_names = names.given
                self._client.files.fetch_written(conversation.query, self._job.plan.editable)
                if allowlist.files:
                    conversation.exactness.note("a file")
                self._run_steps(script, names, run, outputs)
                conversation.flush()
                conversation.exchange.note_seeded_draws()
                if not (names.unusable or names.undefined):
                    run.data_changed_by_student = names.data_changed_by_student(conversation)
        except CannotCross as refusal:
            conversation.abort(Failure(Verdict.FAILED, f"Your code left {refusal}."))
        finally:
            self._guard.deactivate()

        run.drew_random = has_drawn()
        self._note_outcome(run, names, outputs)
        names.commit(conversation)
        if allowlist.is_recording:
            self._record_more(script, allowlist, sys.modules.keys() - modules_before)
            run.profile = allowlist.to_profile()
        run.used_changed_data |= conversation.end()
        return run

    def _note_outcome(self, run: TestRun, names: TestNames, outputs: Outputs) -> None:
        """Complete a run with what the test's conversation has found."""
        conversation = self._client.test
        run.failure = conversation.fatal or run.failure
        if masked_count := conversation.masked_items.count:
            conversation.allowlist.masked_counts.record(masked_count)
            run.has_masked_items = masked_count > max(conversation.allowlist.masked_counts, default=0)
        run.faults = conversation.faults
        run.made_calls = conversation.call_count > 0
        run.undefined_names = names.undefined
        run.used_changed_data = not run.failure and names.used_changed_data()
        run.visible_run.reason_for_review = self._toolkit.reason_for_review
        run.visible_run.pieces = outputs.drain()
        run.visible_run.failure = None if outputs.muted else run.failure
        run.visible_run.test_stderr = self._namespace.stderr.take_test_stderr()

    def _record_more(self, script: TestScript, allowlist: Allowlist, imported_modules: Iterable[str]) -> None:
        """Record what a trial cannot see a test ask for."""
        for name in attributes_in_messages(script.statements):  # the reference fails no check
            allowlist.attributes.record(name)
        course_files = (*self._environment.handout, *self._environment.staff_files)
        own_packages = {"autograder", *map(module_of, course_files)}
        for module in imported_modules:
            if module.partition(".")[0] not in own_packages:
                allowlist.imported_modules.record(module)

    def _words_of_helpers(self, script: TestScript) -> set[str]:
        """The identifiers in the hand-out's modules that a test uses, which may patch on its behalf."""
        words: set[str] = set()
        for name, content in self._environment.handout.items():
            if name.endswith(".py") and module_of(name) in script.words:
                words |= cached_identifiers(decode_python(content))
        return words

    def _run_steps(self, script: TestScript, names: TestNames, run: TestRun, outputs: Outputs) -> None:
        """Run a test's statements until one raises. Nothing shows from the first hidden one on."""
        client = self._client
        conversation = client.test
        helper_words = self._words_of_helpers(script) if self._job.is_recording else ()
        client.patches.begin_test(conversation.allowlist, script.words, helper_words)
        for step in script.steps:
            if not step.is_visible:
                outputs.muted = True
                client.holds_secrets = True
            exports = self._exports and not outputs.muted
            calls_before = conversation.call_count
            names.begin_statement(step.statement.binds if exports else ())
            try:
                value = self._evaluate(step.code)
                run.value = as_score(value) if remote_of(value) is None else None
            except Abandoned:
                raise
            except BaseException as error:
                failure = explain(error, step, script.steps, names, conversation)
                run.failure = replace(failure, credit=self._toolkit.credit)
                return
            finally:
                run.visible_run.is_exposed |= self._session.is_exposed and not outputs.muted
            if step.is_visible:
                run.finished_statements.append(step.statement)
                # After a hidden statement only an import is sure to hold nothing hidden.
                if exports or (self._exports and step.statement.is_import):
                    self._export_to_student(step, names, made_calls=conversation.call_count > calls_before)

    def _evaluate(self, code: CodeType) -> Any:
        """Run one statement of a test, with its patches in force."""
        self._client.update_guard()
        self._client.patches.apply()
        try:
            return _eval(code, self._namespace.values)
        finally:
            self._client.patches.lift()

    def _export_to_student(self, step: Step, names: TestNames, made_calls: bool) -> None:
        """Give the student's later cells what a visible statement bound, without making its calls again.

        Data is sent over. Code would only be a callback there, so its statement is run again instead.
        """
        statement = step.statement
        bound = self._namespace.values
        values = {name: bound[name] for name in statement.binds if name in bound}
        if values and not any(map(_is_own_code, values.values())):
            with contextlib.suppress(CannotCross):
                self._client.test.query(Query.BIND, tuple(values.items()))
                names.note_exported(values)
                return
        if statement.binds and not made_calls:
            self._run_in_student_process(statement.text)

    def _run_in_student_process(self, source: str) -> None:
        self._session.run(source, self._session.new_budget(), Author.TEST, show=False)

    def skip(self, index: int, test: PlanCell) -> None:
        """Of a test that runs elsewhere, run only the statements that bind names for later tests."""
        namespace = self._namespace
        limits = self._job.plan.limits
        for step in namespace.script.tests[index].steps:
            names = step.statement.binds
            if not names or any(map(self._is_known_to_student, names)):
                continue
            self._client.holds_secrets |= not step.is_visible
            with (
                contextlib.suppress(BaseException),
                bounded(limits.seconds, lambda failure: None, limits.memory_mb),
            ):
                exec(step.code, namespace.values)
        if self._exports:
            self._run_in_student_process(test.released)

    def _is_known_to_student(self, name: str) -> bool:
        return self._namespace.is_students(name) or self._namespace.records[name].shared_value is not ABSENT

    # What a test's code can lead to

    def _refuse(self, act: str) -> NoReturn:
        self._client.test.refuse(f"This test cannot {act}.")

    def _stop_at_limit(self, failure: Failure) -> None:
        self._client.test.exactness.note(f'a limit ("{failure.message}")')
        self._client.test.abort(failure)

    def _evaluate_in_student_process(self, expression: str) -> Any:
        self._client.test.exactness.note_refusal("The code's text was evaluated without the test's names.")
        return self._client.test.call(Call.EVALUATE, expression)

    def _import_student_module(self, module: str, name: str = "") -> Any:
        """Stands in for a test's `import module`, or its `from module import name`."""
        conversation = self._client.test
        proxy = conversation.call(Call.IMPORT, module)
        if name == "*":
            public_names = conversation.call(Call.PUBLIC_NAMES, proxy)
            self._namespace.values |= {public: getattr(proxy, public) for public in public_names}
        return getattr(proxy, name) if name.isidentifier() else proxy


def _handout_modules(environment: Environment, editable: Collection[str]) -> list[str]:
    """The dotted names of the hand-out's modules that students are not meant to change."""
    files = [name for name in environment.handout if name.endswith(".py") and name not in editable]
    return [name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in files]


def _is_own_code(value: Any) -> bool:
    """Whether a value is a function, a class or a module in the checker."""
    return remote_of(value) is None and (is_code(value) or callable(value))
