"""A student's running notebook, which outlives hangs and crashes by replaying what had finished.

    def area(r): ...    # finishes
    while True: pass    # hangs, so the process is ended

The next request starts a new process, and runs the earlier cells again: this one only as far as `area`. So a
test of `area` still passes, and an endless loop costs only the questions that depend on it.
"""

import contextlib
import copy
import functools
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.analysis.loops import definitions_with_endless_loops
from autograder.analysis.names import has_code
from autograder.checker.cell_run import CellRun
from autograder.kernel.cell_options import CellOptions
from autograder.kernel.error_report import Author
from autograder.kernel.outputs import Outputs
from autograder.kernel.seeding import RandomState
from autograder.kernel.stderr import MAX_TEST_STDERR
from autograder.notes import Notes
from autograder.rpc.failure import Failure
from autograder.rpc.messages import (
    AskRandomUse,
    Callees,
    CellResult,
    FindCallees,
    RandomUse,
    StatementDone,
)
from autograder.rpc.recent_texts import RecentTexts
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import Launcher, LaunchError
from autograder.sandbox.message import M, Message
from autograder.sandbox.process import Budget, ProcessSetup, Stopped, StudentProcess

_MIN_REDUCED_SECONDS = 0.1
_MAX_KEPT_OUTPUT = 20_000_000  # characters, for a whole notebook
_MAX_SKIPPED_ERRORS = 50  # of one cell, that we keep a report of
_CELL_REPLIES = (StatementDone, CellResult)
_with_endless_loops = functools.lru_cache(maxsize=512)(definitions_with_endless_loops)


@dataclass(frozen=True)
class HeadStart:
    """A launcher whose processes have run a notebook's first cells, and what came of those."""

    launcher: Launcher
    cells: Sequence[CellRun]


class Session:
    """One run of a notebook, in one student process after another."""

    def __init__(
        self,
        launcher: Launcher,
        setup: ProcessSetup,
        overall_budget: Budget,
        host: HostMonitor,
        secret_files: Collection[str] = (),
        head_start: HeadStart | None = None,
    ) -> None:
        """Start the first process. `secret_files` are the setup's files and paths that students lack.

        A `head_start` is used only if the first requests are to run just its cells.
        """
        setup = replace(setup, watched_files=[name for name in secret_files if name in setup.files])
        self.process = StudentProcess(head_start.launcher if head_start else launcher, setup, host)
        self.protection = self.process.protection
        self.scratch = self.process.scratch
        self.files = setup.files
        self.secret_files = secret_files
        self.is_exposed = bool(secret_files)  # whether the process has been given any hidden input
        self.holds_hidden = bool(secret_files)  # whether it has a staff file, or a hidden test itself
        self.opened_staff_files: set[str] = set()  # by the student's code
        self.unheard_staff_files: set[str] = set()  # that a program, a pool or compiled code has opened
        self.sent_texts = RecentTexts()  # that it has sent to isolated tests
        self.given_texts = RecentTexts()  # that they have sent to it, if it `keeps_given_texts`
        self.keeps_given_texts = False
        self.notes = Notes()

        self._launcher = launcher
        self._setup = setup
        self._overall_budget = overall_budget
        self._host = host
        self._cells: list[CellRun] = []  # to replay
        self._cells_ahead = list(head_start.cells) if head_start else []  # that the process has run unasked
        self._unsent_history: list[str] = []  # that the shell's `In` lacks as yet
        self._hangs: Counter[str] = Counter()  # by the name of a function
        self._callees: dict[str, list[str]] = {}  # likewise
        self._kept_output = 0
        self._has_restarted = False
        self._own_error: Exception | None = None  # of the grader or the machine
        if secret_files:
            self.apply(CellOptions(staff_files=list(secret_files)))

    def continue_from(self, earlier: "Session") -> None:
        """Take over the notes and the hangs of an earlier run of the same notebook."""
        self.notes = earlier.notes
        self._hangs = earlier._hangs

    def close(self) -> None:
        """End the process, and raise any error of our own, which a test may have caught."""
        with contextlib.suppress(OSError):
            self.process.stop()
        if self._own_error:
            raise self._own_error

    # Cells

    def add_to_history(self, source: str) -> None:
        """Note a cell as the student sees it, so that `In` and `Out` count as in a kernel."""
        if source.strip():
            self._unsent_history.append(source)

    def run(
        self,
        source: str,
        budget: Budget,
        author: Author,
        show: bool = True,
        random_state: RandomState | None = None,
        options: CellOptions | None = None,
    ) -> CellRun:
        """Run a cell. An error, a hang or a crash becomes the failure of the run that this returns."""
        cell = CellRun(source, author, show, random_state, options=options)
        if has_code(source):
            cell.history, self._unsent_history = self._unsent_history, []
            self._callees.clear()
            if self._cells_ahead and self._cells_ahead[0].is_same_request(cell):
                cell = self._take_cell_ahead()
            else:
                self._run(cell, budget)
            self._cells.append(cell)
        return cell

    def run_test(
        self, source: str, visible_part: str, budget: Budget, options: CellOptions | None
    ) -> CellRun:
        """Run a test in the student's process. It shows nothing unless the student has all of its text."""
        has_hidden_part = source.strip() != visible_part.strip()
        if has_hidden_part and has_code(source):
            self.is_exposed = True
            self.holds_hidden = True
        cell = self.run(source, budget, Author.TEST, show=not has_hidden_part, options=options)
        if has_hidden_part:
            cell.visible_part = visible_part
        return cell

    def add_to_replay(self, source: str) -> None:
        """Have any new process run this code, whose effect the present one got in another way."""
        if source:
            self._cells.append(CellRun(source, Author.TEST, show=False))

    def apply(self, options: CellOptions) -> None:
        """Carry out options that belong to no cell."""
        cell = CellRun("pass", Author.TEST, show=False, options=options)
        self._run(cell, self.new_budget())
        self._cells.append(cell)

    def rerun_without_hidden_input(self) -> None:
        """Run the cells again in a fresh process, so that their outputs cannot tell of any hidden test."""
        self.process.stop()
        self._overall_budget = Budget(self._overall_budget.seconds, self._overall_budget.reason)
        self._kept_output = 0
        files = {name: data for name, data in self._setup.files.items() if name not in self.secret_files}
        self._setup = replace(self._setup, files=files, test_files=(), watched_files=())
        self.is_exposed = False
        for cell in self._cells:
            cell.forget_hidden_input()
        with contextlib.suppress(Stopped):
            self._restart_if_stopped(keeps_outputs=True)

    def _take_cell_ahead(self) -> CellRun:
        """Count the next cell of the head start as run here, with its time and its outputs."""
        cell = copy.deepcopy(self._cells_ahead.pop(0))
        self._overall_budget.used += cell.charged_seconds
        self._kept_output += sum(len(content) for _, content in cell.pieces)
        return cell

    def _run(self, cell: CellRun, budget: Budget, max_statements: int | None = None) -> None:
        """Send a cell, and fill in what came of it."""
        if max_statements is not None and max_statements <= 0:
            return
        outputs = Outputs(self._setup.limits.output_characters)

        def on_progress(done: StatementDone) -> None:
            for kind, content in done.outputs:
                outputs.add(kind, content)
            cell.finished_statements += 1
            if done.skipped_error and len(cell.skipped_errors) < _MAX_SKIPPED_ERRORS:
                cell.skipped_errors.append(Failure.from_report(done.skipped_error))

        began = time.monotonic()
        try:
            self.running_process().take_opened()  # These are not this cell's.
            result = self.request(cell.to_message(max_statements), _CELL_REPLIES, [budget], on_progress)
            assert isinstance(result, CellResult)
        except Stopped as stop:
            cell.was_stopped = True
            cell.failure = Failure.from_stop(stop, "This cell")
        else:
            for kind, content in result.outputs:
                outputs.add(kind, content)
            read_report = Failure.from_test_report if cell.author is Author.TEST else Failure.from_report
            cell.failure = replace(read_report(result.error), credit=result.credit) if result.error else None
            cell.value = result.value
            cell.reason_for_review = result.reason_for_review
            self._note_staff_files(cell, result)
            cell.test_stderr = result.test_stderr.strip()[-MAX_TEST_STDERR:]
        cell.seconds = time.monotonic() - began
        cell.charged_seconds = budget.used
        cell.is_exposed = self.is_exposed
        cell.pieces = outputs.drain()
        self._kept_output += sum(len(content) for _, content in cell.pieces)
        if cell.pieces and self._kept_output > _MAX_KEPT_OUTPUT:
            cell.pieces = [("stdout", "[Left out: this notebook's output is too large.]\n")]

    def _note_staff_files(self, cell: CellRun, result: CellResult) -> None:
        """Note the staff files that a cell has opened, by the process's word and by what the system saw."""
        self.opened_staff_files |= set(result.opened_staff_files).intersection(self.secret_files)
        seen = self.process.take_opened()
        if cell.author is Author.STUDENT:
            self.opened_staff_files.update(seen)
        else:
            heard = Counter(dict(result.staff_file_openings))
            self.unheard_staff_files.update(seen - heard)

    # Requests

    def request(
        self,
        message: Message,
        expected: Iterable[type[M]],
        budgets: Sequence[Budget],
        on_progress: Callable[[Any], None] = lambda progress: None,
    ) -> M:
        """Like `StudentProcess.request`, but in a new process if need be, and on the overall budget too."""
        try:
            if self._cells_ahead or not self.process.is_alive:
                self._restart_if_stopped()
            return self.process.request(message, expected, (*budgets, self._overall_budget), on_progress)
        except (LaunchError, OSError, Stopped) as error:
            self._note_error(error)
            raise

    def running_process(self) -> StudentProcess:
        """The process, or a new one that has caught up with it.

        Raises Stopped if no time is left for that.
        """
        try:
            self._restart_if_stopped()
        except (LaunchError, OSError, Stopped) as error:
            self._note_error(error)
            raise
        return self.process

    def has_drawn(self) -> bool:
        """Whether the code has used random numbers, or may have."""
        with contextlib.suppress(Stopped):
            if self.process.is_alive and not self._has_restarted:
                return self.request(AskRandomUse(), [RandomUse], [self.new_budget()]).has_drawn
        return True

    def _note_error(self, error: LaunchError | OSError | Stopped) -> None:
        if not isinstance(error, Stopped):
            self._own_error = error
        elif error.needs_review:
            text = f"Some code {error.reason}, which may have cost right answers their points."
            self.notes.flag_for_review("out_of_time", text)

    # Time

    def new_budget(self) -> Budget:
        """The time for one cell or test."""
        seconds = self._setup.limits.seconds
        return Budget(seconds, f"did not finish within {seconds:g} s")

    def refund(self, seconds: float, budgets: Sequence[Budget]) -> None:
        """Take time that was not the code's own off these budgets, and off the overall one."""
        for budget in (*budgets, self._overall_budget):
            budget.used -= seconds

    def note_hang(self, names: Iterable[str]) -> None:
        """These functions have run out of time."""
        self._hangs.update(names)

    def reduced_budget(self, *names: str) -> Budget | None:
        """A short budget for calling these functions, if they lead to one that has hung in an endless loop.

        Otherwise every later test would wait out the same loop. A function that has hung with no such loop
        in sight may only be slow, so it keeps its full time until half of the notebook's is gone.
        """
        if not self._hangs:
            return None
        suspects = {callee for name in names for callee in self._callees_of(name) if callee in self._hangs}
        with_loops = {name for cell in self._cells for name in _with_endless_loops(cell.source)}
        endless = {name for name in suspects if not with_loops.isdisjoint(self._callees_of(name))}
        is_time_short = self._overall_budget.used > self._overall_budget.seconds / 2
        if not (endless or (suspects and is_time_short)):
            return None
        limit = self._setup.limits.seconds
        hang_count = sum(self._hangs[name] for name in suspects)
        seconds = max(limit / 10 / 2**hang_count, _MIN_REDUCED_SECONDS)
        reason = f"did not finish, and `{min(endless or suspects)}` had already used up its {limit:g} s"
        return Budget(min(seconds, limit), reason, needs_review=not endless)

    def _callees_of(self, name: str) -> list[str]:
        if name not in self._callees:
            with contextlib.suppress(Stopped):
                reply = self.request(FindCallees(name=name), [Callees], [self.new_budget()])
                self._callees[name] = reply.names
        return self._callees.get(name, [])

    # Replaying

    def _restart_if_stopped(self, keeps_outputs: bool = False) -> None:
        """Start processes until one has replayed all the cells. With `keeps_outputs`, its outputs count."""
        if self._cells_ahead:  # The process has run cells that this notebook has not.
            self._cells_ahead = []
            self.process.stop()
        while not self.process.is_alive:
            if self._overall_budget.used > self._overall_budget.seconds:
                raise Stopped(self._overall_budget.reason, is_timeout=True, needs_review=True)
            self.process = StudentProcess(self._launcher, self._setup, self._host)
            self._has_restarted = True
            for cell in self._cells:
                self._replay(cell, keeps_outputs)
                if not self.process.is_alive:
                    break

    def _replay(self, cell: CellRun, keeps_outputs: bool) -> None:
        """Run a cell again, as far as it got before it was stopped.

        One that raised runs whole, since its last statement may have done half of its work.
        """
        show = cell.show and keeps_outputs
        again = CellRun(cell.source, cell.author, show, cell.random_state, cell.history, cell.options)
        self._run(again, self.new_budget(), cell.finished_statements if cell.was_stopped else None)
        if keeps_outputs:
            cell.pieces = again.pieces
            cell.skipped_errors = again.skipped_errors
            if not cell.was_stopped:
                cell.failure = again.failure
        if again.was_stopped:
            # Each replay is shorter than the last, so that replaying comes to an end.
            limit = cell.finished_statements - 1 if cell.was_stopped else again.finished_statements
            cell.finished_statements = min(again.finished_statements, limit)
            cell.was_stopped = True
