"""The limits on what one submission may use, and the names of what confinement protects."""

from dataclasses import asdict, dataclass

MB = 1024 * 1024
FULL_PROTECTION = ("reading", "writing", "network", "signals")  # what confinement can stop
OUT_OF_MEMORY = 77  # the exit status of a student process that met its memory limit


@dataclass(frozen=True)
class Limits:
    """The `[limits]` table of course.toml. Raises `ValueError` unless each is a finite number above 0."""

    seconds: float = 30.0  # for each cell and each test
    submission_seconds: float = 600.0  # for all of them together
    memory_mb: int = 2048
    output_kb: int = 50  # of text kept from each cell
    file_mb: int = 64  # for each file that student code writes
    disk_mb: int = 256  # for all of them together
    processes: int = 16  # that student code has started, at any one time
    notebook_mb: int = 50  # for each submitted file

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if not 0 < value < float("inf"):
                raise ValueError(f"{name} must be a number above 0, not {value}")

    @property
    def output_characters(self) -> int:
        """How much text is kept from each cell."""
        return int(self.output_kb * 1000)

    @property
    def value_bytes(self) -> int:
        """How much of arrays and tables one message may carry. Each side holds several copies meanwhile."""
        return int(self.memory_mb * MB) // 4
