"""One job: a plan and a submission in, scores and outputs out. It needs nothing from the course folder."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from autograder.analysis.imports import imports
from autograder.errors import UserError
from autograder.model import Output, Plan, PlanCell, PlanNotebook, Result, Submission, TestProfile
from autograder.sandbox.launch import LAUNCHERS
from autograder.sandbox.limits import FULL_PROTECTION

# What students' code can do where each protection is lacking.
_ABILITIES = {
    "reading": "read your files and the solutions",
    "writing": "change your files",
    "network": "use the network",
    "signals": "signal other processes",
}

Survey = Literal["setup", "tests", "folders"]  # see `survey`


@dataclass(frozen=True)
class Environment:
    """How student processes are started. A checker gets it once, for all of its jobs."""

    handout: dict[str, bytes]
    launcher: str | None = None  # None: the best that the machine has
    preload: tuple[str, ...] = ()  # modules to import ahead for a notebook that uses them
    warm: tuple[str, ...] = ()  # those of them that the source uses
    hidden: tuple[str, ...] = ()  # folders that stay unreadable even where they lie among the libraries
    packages: tuple[str, ...] = ()  # in the hand-out, but worth copying only for code that names them
    sandbox: bool = True
    require_sandbox: bool = False
    staff_files: dict[str, bytes] = field(default_factory=dict)

    def helpers(self, plan: Plan) -> dict[str, bytes]:
        """The staff's modules, by file name."""
        files = self.handout | self.staff_files
        return {name: files[name] for name in files if name.endswith(".py") and name not in plan.editable}


def environment_of(
    handout: dict[str, bytes], code: str, preload: tuple[str, ...], hidden: Sequence[Path]
) -> Environment:
    """The environment for an assignment whose source has this `code`, as this process's variables set it."""
    launcher = os.environ.get("POKERGRADE_LAUNCHER") or None
    if launcher and launcher not in LAUNCHERS:
        raise UserError(f"POKERGRADE_LAUNCHER is {launcher!r}. Set it to one of: {', '.join(LAUNCHERS)}.")
    warm = tuple(module for module in preload if imports(code, module))
    sandbox = os.environ.get("POKERGRADE_SANDBOX", "on").lower() not in ("off", "0")
    return Environment(handout, launcher, preload, warm, tuple(map(str, hidden)), sandbox=sandbox)


@dataclass(frozen=True)
class Job:
    """One submission to grade."""

    plan: Plan  # without its files, which the environment has
    submission: Submission
    seed: int = 0  # the same for every student, so that the same work gets the same score
    is_recording: bool = False  # whether the answers are the staff's, and the tests' profiles are recorded
    is_last_try: bool = False  # after earlier ones met trouble with the machine
    asks_about_chance: bool = False  # whether the outcome is to say if random numbers were drawn
    is_public: bool = False  # whether staff files are kept from the student's process, whatever a test needs
    is_interim: bool = False  # whether it is for a score before the feedback, which gets no second opinion
    is_carrying: bool = False  # whether the reference's earlier answers will run beside the student's
    surveys: Survey | None = None  # in the trial: whose files are to be recorded

    @property
    def test_seed(self) -> int:
        """Where each test's own random numbers start, so that they are not those of the student's code."""
        return self.seed ^ 0x5EED

    def secret_files(self, environment: Environment) -> list[str]:
        """The names of the staff files, and the absolute paths of what the tests read elsewhere."""
        return [*environment.staff_files, *self.plan.shared.read_by_tests]

    def with_visible_tests(self) -> "Job":
        """A job that holds nothing hidden, so that all of its outcome may be shown at once."""

        def visible_part(notebook: PlanNotebook, test: PlanCell) -> PlanCell:
            return replace(test, source=test.released, in_process_source=test.released)

        shared = replace(self.plan.shared, read_by_tests=())
        plan = replace(self.plan.with_tests(visible_part), carry_forward=False, shared=shared)
        return replace(self, plan=plan, is_public=True)

    def as_interim(self) -> "Job":
        """A job for the scores and the advice that a student may see at once. It runs no solution."""
        return replace(self, plan=replace(self.plan, carry_forward=False), is_interim=True)


def job_for(plan: Plan, submission: Submission) -> Job:
    """The ordinary job for a submission."""
    return Job(plan.without_files, submission)


@dataclass(frozen=True)
class Outcome:
    """What a job gives back."""

    result: Result
    outputs: dict[str, list[list[Output]]]  # by notebook, for each cell of the submission
    profiles: dict[tuple[str, str], TestProfile] = field(default_factory=dict)  # by notebook and test
    other_alignment: Submission | None = None  # the submission's, if that is the one that counts
    files: dict[str, bytes] = field(default_factory=dict)  # that the notebooks wrote
    drew_random: bool = True  # as far as is known
    second_opinions: tuple[str, ...] = ()  # the tests that needed one
    # Of an interim job: the staff's fixed advice, by notebook and test.
    advice: dict[tuple[str, str], str] = field(default_factory=dict)
    # In the trial: the shared data that was opened, or that tests tried to open.
    opened_paths: tuple[str, ...] = ()


def protection_gap(protection: Sequence[str]) -> str | None:
    """A sentence on what students' code can do with only these protections. None if it is fully confined."""
    abilities = [_ABILITIES[name] for name in FULL_PROTECTION if name not in protection]
    if not abilities:
        return None
    return f"Students' code is not fully confined here: it can {', '.join(abilities)}."
