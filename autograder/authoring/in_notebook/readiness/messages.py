"""What passes between the student's kernel and the fresh process, as JSON in two files.

The kernel writes a `Job`. The process adds a line to its log for each step, which is an `Outcome` so far.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from enum import Enum

JOB_FILE = "job.json"
LOG_FILE = "log.jsonl"


class Cause(str, Enum):
    """Why a cell failed."""

    CHECK = "check"  # an assertion, or too low a score
    UNANSWERED = "unanswered"  # NotImplementedError
    MODULE = "module"
    FILE = "file"
    OUTSIDE = "outside"  # a path beyond the clean folder
    KEYBOARD = "keyboard"
    NETWORK = "network"
    TOOL = "tool"  # an unknown magic, or an installer
    OTHER = "other"
    # The process ends with each of these.
    CELL_TIME = "cell time"
    TOTAL_TIME = "total time"
    CRASH = "crash"


@dataclass(frozen=True)
class Failure:
    """An error in a cell."""

    cause: Cause
    message: str = ""
    subject: str = ""  # the module or the path that it is about


@dataclass
class Outcome:
    """How far a cell has run, and what came of it."""

    index: int  # among the job's cells
    statements: int = 0  # that have finished
    is_finished: bool = False
    seconds: float = 0.0
    failure: Failure | None = None  # that ended it
    skipped: list[Failure] = field(default_factory=list)  # after which it went on
    defined: list[str] = field(default_factory=list)  # the global names that then exist
    given_values: dict[str, int] = field(default_factory=dict)  # a hash for each of the job's `given_names`

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> Outcome:
        fields = json.loads(text)
        fields["failure"] = fields["failure"] and _failure(fields["failure"])
        fields["skipped"] = [_failure(failure) for failure in fields["skipped"]]
        return cls(**fields)


def _failure(fields: dict[str, str]) -> Failure:
    return Failure(Cause(fields["cause"]), fields["message"], fields["subject"])


@dataclass
class JobCell:
    """A cell to run."""

    source: str
    is_students: bool
    is_check: bool
    points: float | None = None  # as in `HandoutCell`
    may_write_to_stderr: bool = False  # likewise
    max_statements: int | None = None  # where an earlier process was stopped in it


@dataclass
class Job:
    """All that the fresh process is to do."""

    cells: list[JobCell]
    folder: str  # the clean one
    homes: list[str]  # as in `Supplies`
    withheld_libraries: list[str]  # likewise
    shared_folders: list[str]  # as in `Handout`
    given_names: list[str]  # of all the checks

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Job:
        fields = json.loads(text)
        fields["cells"] = [JobCell(**cell) for cell in fields["cells"]]
        return cls(**fields)
