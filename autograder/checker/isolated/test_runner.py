"""Running a notebook's tests in the trusted process, a statement at a time."""

import contextlib
import functools
import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.analysis.imports import module_of
from autograder.analysis.mentions import attributes_in_messages, read_by_functions
from autograder.analysis.names import defined_names, identifiers
from autograder.analysis.statements import Statement, joined
from autograder.checker.failure import Failure
from autograder.checker.isolated.names import Names
from autograder.checker.isolated.namespace import Namespace
from autograder.checker.isolated.replacements import Replacements
from autograder.checker.isolated.script import TestScript
from autograder.checker.isolated.steps import THEIR_MODULE, Step
from autograder.checker.isolated.watchdog import Abandoned, bounded
from autograder.checker.job import Environment, Job
from autograder.checker.session import CellRun, Session
from autograder.kernel.environment_faults import fault_of
from autograder.kernel.error_text import case_words
from autograder.kernel.outputs import Outputs, Stream
from autograder.kernel.scores import as_score
from autograder.kernel.seeding import has_drawn, seed_random
from autograder.model import Cell, Needs, PlanCell, PlanNotebook, Role, Verdict
from autograder.rpc import guard
from autograder.rpc.allowlist import Permits
from autograder.rpc.client import Bridge, failure_of
from autograder.rpc.client_objects import Link
from autograder.rpc.identity import is_code
from autograder.rpc.proxies import CannotCross, remote_of
from autograder.rpc.shared_files import Files
from autograder.sandbox.channel import Author
from autograder.sandbox.process import Stopped


@dataclass
class TestRun:
    __test__ = False

    shown: CellRun  # what its visible part did
    failure: Failure | None = None
    value: float | bool | None = None  # what its last expression says of its points
    needs: Needs = field(default_factory=dict)
    called: bool = False  # whether it used any of the student's objects
    absent: Sequence[str] = ()  # the student's names that it wanted, and did not find
    mishaps: Sequence[Failure] = ()  # that the student's code raised
    done: list[Statement] = field(default_factory=list)  # the visible statements that ran to their end
    saw_changed_setup: bool = False  # whether it ran on setup data that the student's code had changed
    changed_setup: set[str] = field(default_factory=set)  # if it failed: where the student's copy differs


class Checker:
    def __init__(
        self,
        job: Job,
        environment: Environment,
        notebook: PlanNotebook,
        session: Session,
        space: Namespace,
        folder: Path,
    ):
        self._job, self._session, self._space = job, session, space
        self._code = [
            cell.source for cell in job.submission.notebooks[notebook.name] if _is_students_side(cell)
        ]
        self._handout, self._staff = environment.handout, environment.staff_files
        script, staff = space.script, self._staff
        # Whether the student's cells may lean on what the visible tests bind.
        self._lends = "*" in script.visible_names or any(
            script.visible_names & _identifiers(c) for c in self._code
        )
        link = functools.partial(
            Link, words=script.words, known=notebook.needed("class"), private={*map(module_of, staff)}
        )
        keeper = guard.Guard(
            folder, staff, lambda act: self._bridge.flag_for_review(f"This test cannot {act}.")
        )
        self._bridge_to = lambda to: Bridge(
            to, space, Files(folder, to.scratch, self._handout, staff), keeper, link
        )
        self._bridge: Bridge = self._bridge_to(session)
        self._bridge.holds_secrets = bool(staff)
        self.drew_random = False  # whether a test has, here
        space.activate()
        space.names[THEIR_MODULE] = self._import_theirs
        if script.words & {"eval", "exec"}:
            space.names |= keeper.evaluators(lambda text: self._bridge.ask("evaluate", text))

    def replacements(self, reference: Session) -> Replacements:
        """For functions that are to run in the process of `reference`, under the tests' wrappers."""
        self._read_by_functions |= self._space.script.read_by_functions
        return Replacements(self._session, self._bridge, reference, self._bridge_to(reference), self._space)

    def enter(self, cell: Cell) -> list[Any] | None:
        """Pass a code cell that is no test. Returns the random state to run it from, if any."""
        if self._space.rebound:
            self._space.rebound.difference_update(defined_names(cell.source))
        return None if cell.plan_index is None else self._space.enter(cell.plan_index)

    def run(self, index: int, test: PlanCell) -> TestRun:
        """It runs again only where the student's code has changed setup data, to see what that decided."""
        space = self._space
        inspected = (names for names in space.script.tests[index].inspects if names.isdisjoint(space.theirs))
        borrow = {name for names in inspected for name in space.setup_data(names)}
        run = self._attempt(index, test, borrow)
        self._session.remember(joined(run.done))
        if run.saw_changed_setup and not run.failure:
            if failure := self._attempt(index, test, borrow=(), protected=True).failure:
                failure = failure.prefixed("Your code changes the notebook's own data. Without that change: ")
                run.failure = replace(failure, is_doubtful=True)
        elif (
            run.failure
            and run.changed_setup
            and not self._attempt(index, test, borrow | run.changed_setup).failure
        ):
            names = "`, `".join(sorted(run.changed_setup))
            cause = f" The test uses `{names}` as given, but your notebook changes that."
            run.failure = replace(run.failure.suffixed(cause), is_doubtful=True)
        return run

    def pass_by(self, index: int, test: PlanCell) -> None:
        """A test that runs elsewhere still leaves its imports, helpers and data to later ones."""
        space = self._space
        for step in space.script.tests[index].steps:
            binds = step.statement.binds
            if binds and not binds & {*space.theirs, *space.given}:
                self._bridge.holds_secrets |= not step.is_visible
                with (
                    contextlib.suppress(BaseException),
                    bounded(self._job.plan.limits.seconds, lambda _: None),
                ):
                    exec(step.code, space.names)
        if self._lends:
            self._session.run(test.released, self._session.budget(), Author.TEST, show=False)

    def _attempt(
        self, index: int, test: PlanCell, borrow: Collection[str], protected: bool = False
    ) -> TestRun:
        cell, bridge, limits = self._space.script.tests[index], self._bridge, self._job.plan.limits
        permits = Permits(test.needs, self._job.learning)
        modules = set(sys.modules) if permits.learning else set()
        names = Names(self._space, cell, permits, lambda name: name in self._read_by_functions)
        if bridge.replacements:  # a cell that is replayed may call one, which it cannot within a test
            with contextlib.suppress(Stopped):
                self._session.live()
        seed_random(self._job.seed ^ 0x5EED)
        bridge.begin(cell, permits, names, protected)
        bridge.files.begin(permits, cell.text)
        outputs = Outputs(int(limits.output_kb * 1000))
        shown = CellRun(test.released, Author.TEST, show=True, is_exposed=self._session.is_exposed)
        run, exchanges = TestRun(shown), bridge.exchanges
        streams, errors = (sys.stdout, sys.stderr), self._space.errors
        sys.stdout, sys.stderr, errors.outputs = Stream(outputs, "stdout"), errors, outputs
        errors.take_complaint()
        bridge.unshown = (sys.stdout, sys.stderr) if shown.is_exposed else ()
        try:
            with bounded(limits.seconds, bridge.refuse), contextlib.suppress(Abandoned):
                names.gather(bridge, borrow)
                bridge.files.fetch(bridge.query, self._job.plan.editable)
                self._run_steps(cell, run, outputs)
                bridge.flush()
                if run.failure and not (run.failure.is_doubtful or names.absent):
                    run.changed_setup = names.changed_setup(bridge)
        except CannotCross as refusal:
            bridge.refuse(Failure(Verdict.FAILED, f"Your code left {refusal}.", is_doubtful=True))
        finally:
            sys.stdout, sys.stderr = streams
            guard.dismiss()
        self.drew_random |= self._job.asks_about_chance and has_drawn()
        run.failure = bridge.fatal or run.failure
        if run.failure and bridge.was_probed:
            run.failure = replace(run.failure, is_doubtful=True)
        run.shown.pieces, run.shown.failure = outputs.drain(), None if outputs.muted else run.failure
        run.shown.complaint, run.mishaps = errors.take_complaint(), bridge.mishaps
        run.saw_changed_setup = not run.failure and names.borrowed_other_data()
        names.settle(bridge, was_cut_short=bridge.fatal is not None)
        if permits.learning:
            self._learn_more(cell, permits, sys.modules.keys() - modules)
        run.needs, run.called, run.absent = permits.needs, bridge.exchanges > exchanges, names.absent
        run.saw_changed_setup |= bridge.end()
        return run

    def _learn_more(self, cell: TestScript, permits: Permits, imported: Iterable[str]) -> None:
        for name in attributes_in_messages(cell.statements):  # the reference fails no check, so it needs none
            permits.allow("attribute", name)
        own = {"autograder", *map(module_of, (*self._handout, *self._staff))}
        for module in imported:  # to be imported once for the class
            if module.partition(".")[0] not in own:
                permits.allow("module", module)

    def _run_steps(self, cell: TestScript, run: TestRun, outputs: Outputs) -> None:
        bridge = self._bridge
        bridge.patches.begin(
            bridge.permits, cell.words, self._helpers_words(cell) if self._job.learning else ()
        )
        for step in cell.steps:
            outputs.muted |= not step.is_visible
            bridge.holds_secrets |= not step.is_visible
            lends, exchanges = self._lends and not outputs.muted, bridge.exchanges
            bridge.names.show(step.statement.binds if lends else ())
            try:
                value = bridge.run(step.code)
                run.value = as_score(value) if remote_of(value) is None else None
            except Abandoned:
                raise
            except BaseException as error:
                run.failure = self._explain(error, step)
                return
            finally:
                run.shown.is_exposed |= self._session.is_exposed and not outputs.muted
            run.done += [step.statement] if step.is_visible else []
            if self._lends and step.is_visible and (lends or step.statement.is_import):
                self._lend(step, made_calls=bridge.exchanges > exchanges)

    def _lend(self, step: Step, made_calls: bool) -> None:
        """Give the student's later cells what a visible statement bound, without making its calls again."""
        statement, names = step.statement, self._space.names
        values = {name: names[name] for name in statement.binds if name in names}
        if values and not any(remote_of(v) is None and (is_code(v) or callable(v)) for v in values.values()):
            with contextlib.suppress(CannotCross):
                self._bridge.query("bind", tuple(values.items()))
                self._bridge.names.note_lent(values)
                return
        if statement.binds and not made_calls:
            self._session.run(statement.text, self._session.budget(), Author.TEST, show=False)

    def _explain(self, error: BaseException, step: Step) -> Failure:
        names = self._bridge.names
        for name, what in names.unusable.items():
            return Failure(Verdict.FAILED, f"`{name}` is {what}.", is_doubtful=True)
        if failure := failure_of(error):
            return failure
        for subject, name in self._bridge.missed[-20:]:
            with contextlib.suppress(Exception):
                if self._bridge.ask("hasattr", subject, name) is True:
                    self._bridge.forbid(subject, f"use `{name}` of")
        kind, message = type(error).__name__, ""
        with contextlib.suppress(Exception):
            message = str(error)
        if isinstance(error, NameError) and error.name in names.absent:
            message = f"`{error.name}` is not defined. Check its spelling and capitals."
            return Failure.plain(Verdict.ERROR, message, "Undefined")
        line = step.statement.text if step.is_visible and len(step.statement.text) < 200 else ""
        mishap, missing = fault_of(error) or (None, "")
        failure = Failure.of_test(kind, isinstance(error, AssertionError), message, line, mishap, missing)
        return failure.with_case(case_words(error))

    def _import_theirs(self, module: str, name: str = "") -> Any:
        found = self._bridge.ask("import", module)
        if name == "*":
            self._space.names |= {key: getattr(found, key) for key in self._bridge.ask("public", found)}
        return getattr(found, name) if name.isidentifier() else found

    @functools.cached_property
    def _read_by_functions(self) -> set[str]:
        return set().union(*map(read_by_functions, self._code))

    def _helpers_words(self, cell: TestScript) -> set[str]:
        scripts = [
            data
            for name, data in self._handout.items()
            if name.endswith(".py") and module_of(name) in cell.words
        ]
        return set().union(*(_identifiers(data.decode("utf-8", "replace")) for data in scripts))


_identifiers = functools.lru_cache(maxsize=256)(identifiers)


def _is_students_side(cell: Cell) -> bool:
    return cell.cell_type == "code" and cell.role is not Role.TEST
