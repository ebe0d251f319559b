"""Trouble with the grading machine during a job, which must not cost a student any points."""

import contextlib
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path


class HostProblem(StrEnum):
    """A kind of trouble, in the words that staff read. The most telling comes first."""

    FULL_DISK = "the disk with the temporary folder is nearly full. Free some space, or set TMPDIR"
    BUSY = "the machine was too busy to run it"
    SIGNAL = "its process was stopped or killed from outside. If memory ran out, lower `memory_mb` or --jobs"
    PAUSE = "the grader was paused"


def first_of(problems: Collection[HostProblem]) -> HostProblem:
    """The one of several problems to name."""
    return next(problem for problem in HostProblem if problem in problems)


class RetryableError(Exception):
    """A job's scores cannot be trusted, so it should run again. The message is a `HostProblem`'s."""


@dataclass
class HostMonitor:
    """Collects the signs of trouble that are seen while one job runs."""

    problems: set[HostProblem] = field(default_factory=set)
    least_free_bytes: float = float("inf")

    def sample_free_space(self, folder: Path) -> None:
        """Measure the free space on the disk that holds `folder`, and remember the least seen."""
        with contextlib.suppress(OSError):
            self.least_free_bytes = min(self.least_free_bytes, shutil.disk_usage(folder).free)
