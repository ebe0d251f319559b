"""A student's running notebook, which outlives hangs and crashes by replaying what had finished."""

import contextlib
import functools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.analysis.loops import with_endless_loops
from autograder.analysis.names import has_code
from autograder.checker.cell_outputs import outputs_of
from autograder.checker.failure import Failure
from autograder.checker.recent_texts import RecentTexts
from autograder.kernel.outputs import Outputs
from autograder.kernel.stderr import MAX_TEST_STDERR
from autograder.model import Output
from autograder.notes import Notes
from autograder.rpc.codec import BadMessage
from autograder.sandbox.channel import Author, Message
from autograder.sandbox.host import HostMonitor
from autograder.sandbox.launch import Launcher, LaunchError
from autograder.sandbox.process import Budget, Setup, Stopped, StudentProcess

_SHORTEST_ALLOWANCE = 0.1
_MAX_KEPT_OUTPUT = 20_000_000  # characters, for a whole notebook
_MOST_PASSED_OVER = 50  # statements of one cell that we keep an account of
Serve = Callable[[Message, Budget], Message]  # answers a cell's call of a replaced function
_with_endless_loops = functools.lru_cache(maxsize=512)(with_endless_loops)


@dataclass
class CellRun:
    source: str
    author: Author
    show: bool
    random: list[Any] | None = None  # the state to start it from
    inputs: Sequence[str] = ()  # to add to the shell's history first
    replaces: Message | None = None  # the functions that are callbacks from here on
    finished: int = 0  # top-level statements
    stopped: bool = False
    failure: Failure | None = None
    value: float | bool | None = None
    pieces: list[tuple[str, str]] = field(default_factory=list)
    passed_over: list[Failure] = field(default_factory=list)  # mishaps, after which the cell went on
    complaint: str = ""  # what a test itself wrote to standard error
    visible_part: str | None = None  # of a test whose source has a hidden part too
    is_exposed: bool = False  # whether its outputs and errors come from a process that saw hidden input

    def forget_hidden_input(self) -> None:
        """Before it runs again, since a run that is cut short may never get to this cell."""
        self.pieces = []
        if self.visible_part is not None:
            self.source = self.visible_part
        if self.is_exposed:
            was_stopped = self.failure and self.failure.stop_reason  # which is told in our own words
            self.failure = self.failure if was_stopped else None
            self.passed_over, self.is_exposed = [], False

    def outputs(self) -> list[Output]:
        outputs = outputs_of(self.pieces)
        failures = [*self.passed_over, self.failure]
        for failure in filter(None, failures if self.show else ()):
            error = {"ename": failure.kind, "evalue": failure.detail}
            went_on = "" if failure is self.failure else "\nGrading went on with the rest of this cell."
            outputs.append({"output_type": "error", **error, "traceback": [failure.message + went_on]})
        return outputs


class Session:
    def __init__(
        self,
        launcher: Launcher,
        setup: Setup,
        overall: Budget,
        machine: HostMonitor,
        secrets: Collection[str] = (),
    ) -> None:
        """`secrets` are those of the setup's files that students were not given."""
        self._secrets = secrets
        self.is_exposed = bool(secrets)  # whether the process has been given any hidden input
        self.sent_back = RecentTexts()  # to tests that run apart
        self._launcher, self._setup, self.overall, self._machine = launcher, setup, overall, machine
        self.process, self.files = StudentProcess(launcher, setup, machine), setup.files
        self._history: list[CellRun] = []
        self._inputs: list[str] = []  # that the shell's history lacks as yet
        self._hangs: Counter[str] = Counter()
        self._output_kept, self._has_restarted = 0, False
        self._own_failure: Exception | None = None
        self._reaches: dict[str, list[str]] = {}
        self.protection, self.scratch = self.process.protection, self.process.scratch
        self.notes = Notes()
        self._serve: Serve | None = None

    def budget(self) -> Budget:
        seconds = self._setup.limits.seconds
        return Budget(seconds, f"did not finish within {seconds:g} s")

    def record(self, source: str) -> None:
        """A cell as the student sees it, so that `In` and `Out` count as in a kernel."""
        self._inputs += [source] if source.strip() else []

    def run(
        self, source: str, budget: Budget, author: Author, show: bool = True, random: list[Any] | None = None
    ) -> CellRun:
        cell = CellRun(source, author, show, random)
        if has_code(source):
            cell.inputs, self._inputs = self._inputs, []
            self._reaches.clear()
            self._run(cell, budget, None)
            self._history.append(cell)
        return cell

    def run_test(self, source: str, visible_part: str, budget: Budget) -> CellRun:
        """A test in the student's process. It shows nothing unless the student has all of its text."""
        is_hidden = source.strip() != visible_part.strip()
        self.is_exposed |= is_hidden and has_code(source)
        cell = self.run(source, budget, Author.TEST, show=not is_hidden)
        cell.visible_part = visible_part if is_hidden else None
        return cell

    def remember(self, source: str) -> None:
        """Have a new process run this, whose effect the present one got in another way."""
        if source:
            self._history.append(CellRun(source, Author.TEST, show=False))

    def replace(self, names: Iterable[str], classes: Iterable[str], serve: Serve) -> None:
        """Make these functions callbacks. Instances of the setup's `classes` can cross to them."""
        self._serve = serve
        cell = CellRun("pass", Author.TEST, False, replaces={"names": [*names], "classes": [*classes]})
        self._run(cell, self.budget(), None)
        self._history.append(cell)

    def has_drawn(self) -> bool:
        """Whether the code has used random numbers, or may have."""
        with contextlib.suppress(Stopped):
            if self.process.alive and not self._has_restarted:
                return self.ask({"do": "drew"}, [self.budget()]).get("drew") is not False
        return True

    def carry_on_from(self, earlier: "Session") -> None:
        self.notes, self._hangs = earlier.notes, earlier._hangs

    def ask(
        self,
        message: Message,
        budgets: Sequence[Budget],
        on_progress: Callable[[Message], None] | None = None,
    ) -> Message:
        try:
            process = self.process if self.process.alive else self._live()
            return process.request(message, (*budgets, self.overall), on_progress)
        except (LaunchError, OSError, Stopped) as error:
            self._note(error)
            raise

    def live(self) -> StudentProcess:
        try:
            return self._live()
        except (LaunchError, OSError, Stopped) as error:
            self._note(error)
            raise

    @contextlib.contextmanager
    def reading_reply(self) -> Iterator[None]:
        """Whatever goes wrong in making sense of a reply is the sender's fault."""
        try:
            yield
        except (BadMessage, LookupError, TypeError, ValueError, OverflowError):
            raise self.process.reject() from None

    def note_hang(self, names: Iterable[str]) -> None:
        self._hangs.update(names)

    def allowance(self, *names: str) -> Budget | None:
        """A short budget for a function that leads to one that has run out of time in an endless loop.

        Any other may only be slow, so it keeps its full time until the notebook's own runs short.
        """
        if not self._hangs:
            return None
        suspects = {other for name in names for other in self._reached_by(name) if other in self._hangs}
        endless = {name for cell in self._history for name in _with_endless_loops(cell.source)}
        hung = {name for name in suspects if not endless.isdisjoint(self._reached_by(name))}
        if not (hung or (suspects and self.overall.used > self.overall.seconds / 2)):
            return None
        limit, hangs = self._setup.limits.seconds, sum(self._hangs[name] for name in suspects)
        seconds = min(limit, max(limit / 10 / 2**hangs, _SHORTEST_ALLOWANCE))
        reason = f"did not finish, and `{min(hung or suspects)}` had already used up its {limit:g} s"
        return Budget(seconds, reason, doubtful=not hung)

    def rerun_unobserved(self) -> None:
        """Run the cells again in a fresh process, so that their outputs cannot tell of any hidden test."""
        self.process.stop()
        self.overall = Budget(self.overall.seconds, self.overall.reason)
        self._output_kept = 0
        files = {name: data for name, data in self._setup.files.items() if name not in self._secrets}
        self._setup, self.is_exposed = replace(self._setup, files=files), False
        for cell in self._history:
            cell.forget_hidden_input()
        with contextlib.suppress(Stopped):
            self._live(for_outputs=True)

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.process.stop()
        if self._own_failure:  # a test may have caught it, and it must not count against the student
            raise self._own_failure

    def _reached_by(self, name: str) -> list[str]:
        with contextlib.suppress(Stopped):
            if name not in self._reaches:
                reply = self.ask({"do": "reaches", "name": name}, [self.budget()])
                with self.reading_reply():
                    self._reaches[name] = [str(other) for other in reply["reaches"]]
        return self._reaches.get(name, [])

    def _note(self, error: LaunchError | OSError | Stopped) -> None:
        if not isinstance(error, Stopped):
            self._own_failure = error
        elif error.doubtful:
            text = f"Some code {error.reason}, which may have cost right answers their points."
            self.notes.flag_for_review("out_of_time", text)

    def _live(self, for_outputs: bool = False) -> StudentProcess:
        while not self.process.alive:
            if self.overall.used > self.overall.seconds:
                raise Stopped(self.overall.reason, timeout=True, doubtful=True)
            self.process = StudentProcess(self._launcher, self._setup, self._machine)
            self._has_restarted = True
            for cell in self._history:
                self._replay(cell, for_outputs)
                if not self.process.alive:
                    break
        return self.process

    def _replay(self, cell: CellRun, for_outputs: bool) -> None:
        """A cell that raised runs whole, since its last statement may have done half of its work."""
        shows = cell.show and for_outputs
        again = CellRun(cell.source, cell.author, shows, cell.random, cell.inputs, cell.replaces)
        self._run(again, self.budget(), cell.finished if cell.stopped else None)
        if for_outputs:
            cell.pieces, cell.passed_over = again.pieces, again.passed_over
            cell.failure = cell.failure if cell.stopped else again.failure
        if again.stopped:
            # Always shorter than before, so that replaying comes to an end.
            cell.finished = min(again.finished, cell.finished - cell.stopped)
            cell.stopped = True

    def _run(self, cell: CellRun, budget: Budget, statements: int | None) -> None:
        if statements is not None and statements <= 0:
            return
        outputs = Outputs(int(self._setup.limits.output_kb * 1000))

        def take_outputs(message: Message) -> None:
            with self.reading_reply():
                for kind, content in message["outputs"]:
                    outputs.add(str(kind), str(content))

        def on_progress(message: Message) -> None:
            take_outputs(message)
            cell.finished += 1
            if (account := message["progress"]) and len(cell.passed_over) < _MOST_PASSED_OVER:
                with self.reading_reply():
                    cell.passed_over.append(Failure.raised(account))

        request: Message = {"do": "run", "source": cell.source, "statements": statements}
        request["replaces"] = cell.replaces
        request.update(author=cell.author, show=cell.show, random=cell.random, inputs=cell.inputs)
        try:
            reply = self.ask(request, [budget], on_progress)
            while "callback" in reply and self._serve:
                reply = self.ask(self._serve(reply, budget), [budget], on_progress)
            take_outputs(reply)
            with self.reading_reply():
                read_error = Failure.raised_in_test if cell.author is Author.TEST else Failure.raised
                cell.failure = read_error(reply["error"]) if reply["error"] else None
                value, cell.complaint = reply["value"], str(reply["complaint"]).strip()[-MAX_TEST_STDERR:]
                cell.value = value if value is None or isinstance(value, bool) else float(value)
        except Stopped as stop:
            cell.stopped, cell.failure = True, Failure.stopped(stop, "This cell")
        cell.pieces, cell.is_exposed = outputs.drain(), self.is_exposed
        self._output_kept += sum(len(content) for _, content in cell.pieces)
        if cell.pieces and self._output_kept > _MAX_KEPT_OUTPUT:
            cell.pieces = [("stdout", "[Left out: this notebook's output is too large.]\n")]
