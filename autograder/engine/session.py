"""A student's running notebook, which outlives hangs and crashes by replaying what had finished."""

import base64
import binascii
import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.files import list_files
from autograder.model import Output, Verdict
from autograder.notes import Notes
from autograder.runtime.channel import Message
from autograder.runtime.codec import BadMessage
from autograder.runtime.launch import Launcher, LaunchError
from autograder.runtime.limits import MB
from autograder.runtime.outputs import Outputs
from autograder.runtime.process import Budget, Setup, Stopped, StudentProcess

_SHORTEST_ALLOWANCE = 0.1
_MAX_KEPT_OUTPUT = 20_000_000  # characters, for a whole notebook
_CARRIED_OVER_BYTES = 64 * MB


@dataclass(frozen=True)
class Failure:
    verdict: Verdict
    message: str
    kind: str = "Stopped"  # the exception's type
    builtin: str = ""  # its nearest built-in type
    detail: str = ""  # its own message
    in_student_code: bool = True
    missing: str = ""  # the module that could not be imported
    stop_reason: str = ""  # why the process was ended, as the end of a sentence
    function: str = ""  # the student's, which holds the line that `message` quotes
    is_doubtful: bool = False  # something could not cross or was not allowed, so the answer may be right

    @classmethod
    def raised(cls, error: Any) -> "Failure":
        """From the student process's account of an exception, which is not trusted to be short."""
        kind, builtin, detail, line, missing, function = (
            str(error[key])[:210] for key in ("type", "builtin", "message", "line", "missing", "function")
        )
        place = f" on line {int(error['number'])}, `{line}`" if line else ""
        message = f"{kind}{place}: {detail}" if detail else f"{kind}{place}."
        return cls(Verdict.ERROR, message, kind, builtin, detail, bool(line), missing, function=function)

    @classmethod
    def of_test(cls, kind: str, is_check: bool, detail: str, line: str, missing: str) -> "Failure":
        """An exception of the test's own. `line` is its statement, if the student can see that."""
        if kind == "Failed" and detail.startswith("DID NOT RAISE"):
            return cls(Verdict.FAILED, f"Nothing was raised, but the test expected an exception: {detail}")
        if is_check or kind == "Failed":  # the second is pytest's
            return cls(
                Verdict.FAILED, detail or (f"This check failed: `{line}`" if line else "A check failed.")
            )
        message = f"The test stopped with {kind}{f' in `{line}`' if line else ''}"
        message += f": {detail[:200]}" if detail else "."
        return cls(Verdict.ERROR, message, kind, detail=detail[:200], in_student_code=False, missing=missing)

    def placed(self) -> "Failure":
        """With the function named in the message."""
        return (
            replace(self, message=f"`{self.function}` raised {self.message}", function="")
            if self.function
            else self
        )

    @classmethod
    def stopped(cls, stop: Stopped, subject: str) -> "Failure":
        verdict = Verdict.TIMEOUT if stop.timeout else Verdict.ERROR
        return cls(verdict, f"{subject} {stop.reason}.", stop_reason=stop.reason)


@dataclass
class CellRun:
    source: str
    students: bool  # whether the student wrote it, so that its lines may be quoted
    show: bool
    random: list[Any] | None = None  # the state to start it from
    finished: int = 0  # top-level statements
    stopped: bool = False
    failure: Failure | None = None
    value: float | bool | None = None
    pieces: list[tuple[str, str]] = field(default_factory=list)

    def outputs(self) -> list[Output]:
        outputs = [_as_output(kind, content) for kind, content in self.pieces]
        if self.failure and self.show:
            error = {"ename": self.failure.kind, "evalue": self.failure.detail}
            outputs.append({"output_type": "error", **error, "traceback": [self.failure.message]})
        return outputs


def _as_output(kind: str, content: str) -> Output:
    if kind in ("stdout", "stderr"):
        return {"output_type": "stream", "name": kind, "text": content}
    data = {"text/plain": content}
    if kind == "png":
        data = {"text/plain": "<Figure>"}
        with contextlib.suppress(binascii.Error, ValueError):
            if base64.b64decode(content, validate=True).startswith(b"\x89PNG"):
                data["image/png"] = content
    return {"output_type": "display_data", "data": data, "metadata": {}}


def has_code(source: str) -> bool:
    return any(line.strip()[:1] not in ("", "#") for line in source.splitlines())


class Session:
    def __init__(self, launcher: Launcher, setup: Setup, overall: Budget) -> None:
        self._launcher, self._setup, self.overall = launcher, setup, overall
        self.process = StudentProcess(launcher, setup)
        self._history: list[CellRun] = []
        self._hangs: Counter[str] = Counter()
        self._output_kept = 0
        self._own_failure: Exception | None = None
        self._reaches: dict[str, list[str]] = {}
        self.protection, self.scratch = self.process.protection, self.process.scratch
        self.notes = Notes()

    def budget(self) -> Budget:
        seconds = self._setup.limits.seconds
        return Budget(seconds, f"did not finish within {seconds:g} s")

    def run(
        self, source: str, budget: Budget, students: bool, show: bool = True, random: list[Any] | None = None
    ) -> CellRun:
        cell = CellRun(source, students, show, random)
        if has_code(source):
            self._reaches.clear()
            self._run(cell, budget, None)
            self._history.append(cell)
        return cell

    def remember(self, source: str) -> None:
        """Have a new process run this, whose effect the present one got in another way."""
        if source:
            self._history.append(CellRun(source, students=False, show=False))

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
        """A short budget for a function that leads to one that has hung.

        It is not refused outright, because it may hang on rare input only and still earn the other tests.
        """
        if not self._hangs:
            return None
        suspects = {other for name in names for other in self._reached_by(name) if other in self._hangs}
        if not suspects:
            return None
        limit, hangs = self._setup.limits.seconds, sum(self._hangs[name] for name in suspects)
        seconds = min(limit, max(limit / 10 / 2**hangs, _SHORTEST_ALLOWANCE))
        return Budget(seconds, f"did not finish, and `{min(suspects)}` had already used up its {limit:g} s")

    def rerun_unobserved(self) -> None:
        """Run the cells again in a fresh process, so that their outputs cannot tell of any hidden test."""
        self.process.stop()
        self.overall = Budget(self.overall.seconds, self.overall.reason)
        self._output_kept = 0
        for cell in self._history:
            cell.pieces = []
        with contextlib.suppress(Stopped):
            self._live(for_outputs=True)

    def close(self, carry_over: dict[str, bytes] | None = None) -> None:
        """`carry_over` receives the files that the notebook left, for the next notebook to read."""

        def keep_files(scratch: Any) -> None:
            room = _CARRIED_OVER_BYTES
            for name, path in list_files(scratch).items():
                if carry_over is not None and (size := path.stat().st_size) <= room:
                    carry_over[name], room = path.read_bytes(), room - size

        with contextlib.suppress(OSError):
            self.process.stop(None if carry_over is None else keep_files)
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
            self.notes.doubt("out_of_time", text)

    def _live(self, for_outputs: bool = False) -> StudentProcess:
        while not self.process.alive:
            if self.overall.used > self.overall.seconds:
                raise Stopped(self.overall.reason, timeout=True, doubtful=True)
            self.process = StudentProcess(self._launcher, self._setup)
            for cell in self._history:
                self._replay(cell, for_outputs)
                if not self.process.alive:
                    break
        return self.process

    def _replay(self, cell: CellRun, for_outputs: bool) -> None:
        """A cell that raised runs whole, since its last statement may have done half of its work."""
        again = CellRun(cell.source, cell.students, cell.show and for_outputs, cell.random)
        self._run(again, self.budget(), cell.finished if cell.stopped else None)
        if for_outputs:
            cell.pieces = again.pieces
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

        request: Message = {"do": "run", "source": cell.source, "statements": statements}
        request.update(students=cell.students, show=cell.show, random=cell.random)
        try:
            reply = self.ask(request, [budget], on_progress)
            take_outputs(reply)
            with self.reading_reply():
                cell.failure = Failure.raised(reply["error"]) if reply["error"] else None
                value = reply["value"]
                cell.value = value if value is None or isinstance(value, bool) else float(value)
        except Stopped as stop:
            cell.stopped, cell.failure = True, Failure.stopped(stop, "This cell")
        cell.pieces = outputs.drain()
        self._output_kept += sum(len(content) for _, content in cell.pieces)
        if cell.pieces and self._output_kept > _MAX_KEPT_OUTPUT:
            cell.pieces = [("stdout", "[Left out: this notebook's output is too large.]\n")]
