"""Running the instructor's long steps, such as grading, while the site goes on answering.

Steps run one at a time, each in a thread. What a step was asked and what it said is kept in a file for each
assignment and kind. It is written before the step starts, so one that says "running" though no thread has it
was cut short by a restart. Every step is safe to run again, and the file has what is needed for that.
"""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from autograder import Course, Listener, UserError
from autograder.api.class_view import Publication
from autograder.files import write_atomically
from autograder.formats import read_json, to_json

_FORMAT = 1
_SECONDS_TO_STOP = 20
_SECONDS_BETWEEN_LOOKS = 0.2  # at whether a waiting step is to stop


class State(StrEnum):
    """How far a step has come."""

    NEVER = "never"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CUT_SHORT = "cut short"  # by the Stop button, or by a restart


@dataclass
class Step:
    """The last run of one kind of step on one assignment. The field names are its file's format."""

    kind: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    state: State = State.NEVER
    when: datetime | None = None  # it began, or once it has ended, it did that
    outcome: str = ""  # what came of it, or why it failed
    messages: list[str] = field(default_factory=list)
    needs_person: bool = False  # though it is done
    is_partial: bool = False  # whether it must be done again later, for students who were held back
    version: str = ""  # of what it was made from, to tell later whether it still holds
    publication: Publication | None = None


Work = Callable[[Course, str, Step], None]  # does a step on the named assignment, and fills in its outcome


class _Stopped(BaseException):
    """Ends a step as Ctrl-C ends a command. No handler of errors is to take it for a student's fault."""


class RunningStep(Listener):
    """A step that has not ended. It hears what the work says, and stops it at its next report of progress."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.label = "Starting"
        self.done = 0
        self.total = 0
        self.should_stop = False
        self.has_ended = threading.Event()

    def message(self, text: str) -> None:
        if text not in self.step.messages:
            self.step.messages.append(text)

    def progress(self, label: str, done: int, total: int) -> None:
        if self.should_stop:
            raise _Stopped
        self.label, self.done, self.total = label, done, total


class StepRunner:
    """Runs the steps of one course. `scheduler` is the Dask cluster to grade on, if any."""

    def __init__(self, course: Course, scheduler: str | None = None) -> None:
        self.scheduler = scheduler
        self._course = course
        self._running: dict[str, RunningStep] = {}  # by assignment
        self._bookkeeping = threading.RLock()  # guards that table, and the files
        self._turn = threading.Lock()  # Two steps at once would slow students' code towards its time limit.

    def running(self, assignment: str) -> RunningStep | None:
        return self._running.get(assignment)

    def last(self, assignment: str, kind: str) -> Step:
        """The last step of that kind, whose state is NEVER if there was none."""
        with self._bookkeeping:
            running = self.running(assignment)
            if running and running.step.kind == kind:
                return replace(running.step, state=State.RUNNING)
            try:
                step = read_json(Step, self._path(assignment, kind), _FORMAT, advice="")
            except UserError:  # It only tells of the past, and the next run replaces it.
                step = Step()
        state = State.CUT_SHORT if step.state is State.RUNNING else step.state
        return replace(step, kind=kind, state=state)

    def record(self, assignment: str, step: Step) -> None:
        """Keep a step as the last of its kind, with the present time."""
        step.when = datetime.now(UTC)
        with self._bookkeeping:
            write_atomically(self._path(assignment, step.kind), to_json(step, format=_FORMAT), private=True)

    def start(self, assignment: str, step: Step, work: Work) -> None:
        """Begin a step, and return at once. Raises UserError while the assignment has another running."""
        with self._bookkeeping:
            if self.running(assignment):
                raise UserError(f"Another step of {assignment} is running. Wait for it to end, or stop it.")
            step.state = State.RUNNING
            self.record(assignment, step)
            self._running[assignment] = running = RunningStep(step)
        threading.Thread(target=self._run, args=(assignment, running, work), daemon=True).start()

    def stop_all(self) -> None:
        """Stop every step, and give each a while to end its processes and remove its files."""
        steps = list(self._running.values())
        for running in steps:
            running.should_stop = True
        for running in steps:
            running.has_ended.wait(_SECONDS_TO_STOP)

    def _run(self, assignment: str, running: RunningStep, work: Work) -> None:
        step = running.step
        try:
            self._take_turn(assignment, running, work)
            step.state = State.DONE
        except _Stopped:
            step.state = State.CUT_SHORT
        except (UserError, OSError) as error:
            step.state, step.outcome = State.FAILED, str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("The step %s of %s failed.", step.kind, assignment)
            step.state, step.outcome = State.FAILED, f"pokergrade itself failed, with {error!r}."
        with self._bookkeeping:
            del self._running[assignment]
            running.has_ended.set()
            self.record(assignment, step)

    def _take_turn(self, assignment: str, running: RunningStep, work: Work) -> None:
        while not self._turn.acquire(timeout=_SECONDS_BETWEEN_LOOKS):
            running.progress("Waiting for a step of another assignment", 0, 0)
        try:
            running.progress("Working", 0, 0)
            work(self._course.heard_by(running), assignment, running.step)
        finally:
            self._turn.release()

    def _path(self, assignment: str, kind: str) -> Path:
        return self._course.site_folder(assignment) / f"{kind}.json"
