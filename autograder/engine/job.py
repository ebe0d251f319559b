"""One job: a plan and a submission in, scores and outputs out. It needs nothing from the course folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.model import Output, Plan, Result, Submission
from autograder.runtime.limits import FULL_PROTECTION


@dataclass(frozen=True)
class Environment:
    """How student processes are started. Jobs with equal environments can share a checker."""

    handout: dict[str, bytes]
    launcher: str | None = None  # None: the best that the machine has
    preload: tuple[str, ...] = ()  # modules to import ahead for a notebook that uses them
    warm: tuple[str, ...] = ()  # those of them that the source uses
    hidden: tuple[str, ...] = ()  # folders that stay unreadable even where they lie among the libraries
    packages: tuple[str, ...] = ()  # in the hand-out, but worth copying only for code that names them
    sandbox: bool = True
    require_sandbox: bool = False


@dataclass(frozen=True)
class Job:
    environment: Environment
    plan: Plan
    submission: Submission
    seed: int

    def with_handout(self, environment: Environment) -> "Job":
        """A checker gets the hand-out's files once, not with every job."""
        return replace(self, environment=environment, plan=replace(self.plan, files=environment.handout))


@dataclass(frozen=True)
class Outcome:
    result: Result
    outputs: dict[str, list[list[Output]]]  # by notebook, for each cell of the submission


def protection_gap(protection: Sequence[str]) -> str | None:
    abilities = {
        "reading": "read the course's files",
        "writing": "change your files",
        "network": "use the network",
        "signals": "signal other processes",
    }
    missing = [abilities[name] for name in FULL_PROTECTION if name not in protection]
    return f"Students' code is not fully confined here: it can {', '.join(missing)}." if missing else None
