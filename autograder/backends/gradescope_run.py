"""What a Gradescope zip's run_autograder runs. Only staff see what it prints."""

import contextlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.backends.backend import CheckerDied
from autograder.backends.gradescope_results import Json, may_tell_of_hidden_input, not_graded, scored
from autograder.backends.local import LocalBackend
from autograder.checker.job import Environment, Job, environment_of, job_for, protection_gap
from autograder.errors import Unreadable, UserError
from autograder.files import read_tree, write_atomically
from autograder.formats import from_json, to_json
from autograder.intake.submission import read_submission
from autograder.model import Plan, PlanNotebook, Submission, code_in

_NOBODY = 65534
_DESCRIPTION, _HANDOUT, _STAFF = "assignment.json", "handout", "staff"


@dataclass(frozen=True)
class Bundle:
    """An assignment as the zip has it. Not the course's settings, which name students or hold passwords."""

    plan: Plan
    preload: tuple[str, ...]
    visibility: str  # of the results of hidden tests
    require_sandbox: bool

    def files(self) -> dict[str, bytes]:
        description = to_json(replace(self, plan=self.plan.without_files()))
        handout = {f"{_HANDOUT}/{name}": data for name, data in self.plan.files.items()}
        staff = {f"{_STAFF}/{name}": data for name, data in self.plan.staff_files.items()}
        return {_DESCRIPTION: description.encode(), **handout, **staff}

    @classmethod
    def read(cls, folder: Path) -> "Bundle":
        bundle = from_json(cls, json.loads((folder / _DESCRIPTION).read_bytes()))
        files, staff_files = read_tree(folder / _HANDOUT), read_tree(folder / _STAFF)
        return replace(bundle, plan=replace(bundle.plan, files=files, staff_files=staff_files))


def main(root: Path) -> int:
    status = 0
    try:
        results = _grade(root)
    except Unreadable as error:
        print(f"Status: unreadable. {ascii(str(error))} {error.advice}")
        results = not_graded(str(error), "Mend that and submit again, or ask the course staff.")
    except Exception as error:
        print(f"Error: {error}" if isinstance(error, UserError) else traceback.format_exc(), file=sys.stderr)
        results, status = not_graded("The grader itself failed.", "Please tell the course staff."), 1
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1))
    return status


def _grade(root: Path) -> Json:
    bundle = Bundle.read(root / "source")
    plan = bundle.plan
    environment = environment_of(plan.files, code_in(plan.cells), bundle.preload, (root, root / "source"))
    environment = replace(environment, require_sandbox=bundle.require_sandbox, staff_files=plan.staff_files)
    job = job_for(plan, read_submission(plan, root / "submission"))
    # Closed before the results are written, so that no student process is left to rewrite them.
    with _best_protected(environment, root) as backend:
        outcome = backend.run(job)
        job = replace(job, submission=replace(outcome.reading or job.submission, other_alignment=None))
        result = public = outcome.result
        if bundle.visibility != "visible" and may_tell_of_hidden_input(plan, result):
            public = backend.run(job.with_visible_tests()).result
    status = "review" if any(note.is_open for note in result.notes) else "graded"
    print(f"Status: {status}.", *(ascii(str(note)) for note in result.notes), sep="\n")
    return scored(plan, job.submission, result, public, bundle.visibility)


@contextlib.contextmanager
def _best_protected(environment: Environment, root: Path) -> Iterator[LocalBackend]:
    """Gradescope runs us as root, on a kernel that may lack Landlock. File modes then guard the solutions."""
    probe = Job(Plan("probe", (PlanNotebook("probe", (), ()),), {}), Submission({"probe": ()}))
    with contextlib.ExitStack() as user, LocalBackend(environment, 1) as backend:
        protection = backend.run(probe).result.protection
        if gap := protection_gap(protection):
            print(gap)
        if not {"reading", "writing"} <= set(protection) and sys.platform == "linux" and os.getuid() == 0:
            backend.end_checkers()
            try:
                user.enter_context(_as_nobody(root / "source"))
                backend.run(probe)
                print(f"It runs as the user nobody instead, who cannot read {root}/source or write results.")
            except (OSError, ImportError, CheckerDied) as error:
                user.close()
                print(f"It cannot run as the user nobody either: {error}")
        yield backend


@contextlib.contextmanager
def _as_nobody(source: Path) -> Iterator[None]:
    """We keep root as our saved id. A program that we start does not."""
    assert sys.platform == "linux"
    groups, group_ids = os.getgroups(), os.getresgid()
    source.chmod(0o700)
    try:
        os.setgroups([])
        os.setresgid(_NOBODY, _NOBODY, _NOBODY)
        os.setresuid(_NOBODY, _NOBODY, 0)
        yield
    finally:
        os.setresuid(0, 0, 0)
        os.setresgid(*group_ids)
        os.setgroups(groups)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
