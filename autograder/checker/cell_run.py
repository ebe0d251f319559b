"""One cell that is sent to a student's process, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from autograder.checker.cell_outputs import outputs_of
from autograder.kernel.cell_options import CellOptions
from autograder.kernel.displays import Piece
from autograder.kernel.error_report import Author
from autograder.kernel.seeding import RandomState
from autograder.model import Output, Verdict
from autograder.rpc.failure import Failure
from autograder.rpc.messages import RunCell


@dataclass
class CellRun:
    """A cell's run. The session keeps it, to replay the cell in a new process."""

    # What to run, as in `RunCell`.
    source: str
    author: Author
    show: bool
    random_state: RandomState | None = None
    history: Sequence[str] = ()
    options: CellOptions | None = None
    visible_part: str | None = None  # of a test whose source has a hidden part too

    # What came of it.
    seconds: float = 0.0  # by the wall clock
    charged_seconds: float = 0.0  # to its budget
    finished_statements: int = 0
    was_stopped: bool = False  # whether the process hung or crashed in it
    failure: Failure | None = None
    skipped_errors: list[Failure] = field(default_factory=list)  # after which the cell went on
    value: float | bool | None = None  # what its last expression says of a test's points
    reason_for_review: str = ""  # that a test has given for staff, with `nbchecks.review`
    pieces: list[Piece] = field(default_factory=list)  # of its output
    test_stderr: str = ""  # what a test itself wrote to standard error
    is_exposed: bool = False  # whether its outputs and errors come from a process that saw hidden input

    @property
    def has_hung(self) -> bool:
        return self.was_stopped and self.failure is not None and self.failure.verdict is Verdict.TIMEOUT

    def to_message(self, max_statements: int | None) -> RunCell:
        """The message that runs this cell, or only its first statements."""
        return RunCell(
            source=self.source,
            author=self.author,
            show=self.show,
            max_statements=max_statements,
            random_state=self.random_state,
            history=list(self.history),
            options=self.options,
        )

    def is_same_request(self, other: "CellRun") -> bool:
        """Whether the two would send the same message."""
        return vars(self.to_message(None)) == vars(other.to_message(None))

    def forget_hidden_input(self) -> None:
        """Drop all that could tell of a hidden test.

        This comes before the cells run again, since a run that is cut short may never get to this one.
        """
        self.pieces = []
        if self.visible_part is not None:
            self.source = self.visible_part
        if self.is_exposed:
            # Code can spell out a secret by where and how it crashes. Hangs are too few, and slow to repeat.
            if not self.has_hung:
                self.failure = None
                self.was_stopped = False
            self.skipped_errors = []
            self.is_exposed = False

    def outputs(self) -> list[Output]:
        """The cell's outputs and errors, in the notebook format."""
        outputs = outputs_of(self.pieces)
        if self.show:
            for failure in self.skipped_errors:
                outputs.append(_error_output(failure, "\nGrading went on with the rest of this cell."))
            if self.failure:
                outputs.append(_error_output(self.failure))
        return outputs


def _error_output(failure: Failure, remark: str = "") -> Output:
    return {
        "output_type": "error",
        "ename": failure.kind,
        "evalue": failure.detail,
        "traceback": [failure.message + remark],
    }
