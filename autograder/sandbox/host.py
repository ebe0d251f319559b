"""What the machine did to a job. Points that were lost meanwhile may not be the student's loss."""

import contextlib
import shutil
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path


class HostProblem(StrEnum):
    FULL_DISK = "the disk with the temporary folder is nearly full. Free some space, or set TMPDIR"
    BUSY = "the machine was too busy to run it"
    SIGNAL = "its process was stopped or killed from outside. If memory ran out, lower `memory_mb` or --jobs"
    PAUSE = "the grader was paused"


class RetryableError(Exception):
    """A job's scores cannot be trusted, because of the trouble that this names."""


@dataclass
class HostMonitor:
    troubles: set[HostProblem] = field(default_factory=set)
    least_free_bytes: float = float("inf")

    def look_at_disk(self, folder: Path) -> None:
        with contextlib.suppress(OSError):
            self.least_free_bytes = min(self.least_free_bytes, shutil.disk_usage(folder).free)
