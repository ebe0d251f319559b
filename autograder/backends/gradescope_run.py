"""Grading one submission in Gradescope's container. The zip's run_autograder runs this module.

Under the root, /autograder by default, Gradescope unpacks the zip into source/ and the student's files into
submission/. We write results/results.json. Only staff see what is printed.
"""

import contextlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from autograder.backends.backend import CheckerDied
from autograder.backends.gradescope_results import Json, graded, needs_public_run, not_graded
from autograder.backends.local import LocalBackend
from autograder.checker.job import Environment, Job, environment_of, job_for, protection_gap
from autograder.errors import Unreadable, UserError
from autograder.files import read_tree, write_atomically
from autograder.formats import from_json, to_json
from autograder.intake.submission import read_submission
from autograder.model import Credit, Plan, PlanNotebook, Submission, code_in

_ROOT_ID = 0
_NOBODY_ID = 65534

# Names in the zip.
_BUNDLE_FILE = "assignment.json"
_HANDOUT_FOLDER = "handout"
_STAFF_FOLDER = "staff"


@dataclass(frozen=True)
class Bundle:
    """An assignment as the zip has it. The course's settings, which may be private, stay out."""

    plan: Plan
    preload: tuple[str, ...]
    visibility: str  # of the results of hidden tests
    require_sandbox: bool
    credits: dict[str, Credit] = field(default_factory=dict)  # by question

    def files(self) -> dict[str, bytes]:
        """Lay the bundle out as files for the zip: itself as JSON, and the plan's files in two folders."""
        without_files = replace(self, plan=self.plan.without_files)
        files = {_BUNDLE_FILE: to_json(without_files).encode()}
        for name, data in self.plan.files.items():
            files[f"{_HANDOUT_FOLDER}/{name}"] = data
        for name, data in self.plan.staff_files.items():
            files[f"{_STAFF_FOLDER}/{name}"] = data
        return files

    @classmethod
    def read(cls, folder: Path) -> "Bundle":
        """Read a bundle back from the unpacked zip."""
        bundle = from_json(cls, json.loads((folder / _BUNDLE_FILE).read_bytes()))
        files = read_tree(folder / _HANDOUT_FOLDER)
        staff_files = read_tree(folder / _STAFF_FOLDER)
        return replace(bundle, plan=replace(bundle.plan, files=files, staff_files=staff_files))


def main(root: Path) -> int:
    """Write the results, whatever happens. Return the exit status, which is 1 if the grader itself failed."""
    status = 0
    try:
        results = _grade(root)
    except Unreadable as error:
        print(f"Status: unreadable. {ascii(str(error))} {error.advice}")
        results = not_graded(str(error), "Mend that and submit again, or ask the course staff.")
    except Exception as error:
        # The cause may quote a solution, so the student is told nothing of it.
        cause = f"Error: {error}" if isinstance(error, UserError) else traceback.format_exc()
        print(cause, file=sys.stderr)
        results = not_graded("The grader itself failed.", "Please tell the course staff.")
        status = 1
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1))
    return status


def _grade(root: Path) -> Json:
    bundle = Bundle.read(root / "source")
    # `shared_data` may be meant for other assignments. The files that this one opens must still be here.
    present_folders = tuple(filter(os.path.isdir, bundle.plan.shared.folders))
    plan = replace(bundle.plan, shared=replace(bundle.plan.shared, folders=present_folders))
    environment = environment_of(plan.files, code_in(plan.cells), bundle.preload, (root, root / "source"))
    environment = replace(environment, require_sandbox=bundle.require_sandbox, staff_files=plan.staff_files)
    job = job_for(plan, read_submission(plan, root / "submission"))

    # The backend is closed before the results are written, so no student process is left to rewrite them.
    with _best_protected_backend(environment, root) as backend:
        outcome = backend.run(job)
        result = outcome.result
        # From here on, use only the alignment that counted.
        submission = replace(outcome.other_alignment or job.submission, other_alignment=None)
        public = result
        if bundle.visibility != "visible" and needs_public_run(plan, result):
            public_job = replace(job, submission=submission).with_visible_tests()
            public = backend.run(public_job).result

    status = "review" if any(note.is_open for note in result.notes) else "graded"
    print(f"Status: {status}.")
    for note in result.notes:
        print(ascii(str(note)))
    return graded(plan, submission, result, public, bundle.visibility, bundle.credits)


@contextlib.contextmanager
def _best_protected_backend(environment: Environment, root: Path) -> Iterator[LocalBackend]:
    """Open a backend, as the user nobody if students' code cannot be confined.

    Gradescope runs us as root, on a kernel that may lack Landlock. File modes must then guard the solutions.
    """
    # Grading an empty notebook shows which protection the kernel gives.
    empty_plan = Plan("probe", (PlanNotebook("probe", (), ()),), {})
    probe = Job(empty_plan, Submission({"probe": ()}))
    with contextlib.ExitStack() as change_of_user, LocalBackend(environment, 1) as backend:
        protection = backend.run(probe).result.protection
        if gap := protection_gap(protection):
            print(gap)
        has_confined_files = "reading" in protection and "writing" in protection
        if not has_confined_files and sys.platform == "linux" and os.getuid() == _ROOT_ID:
            backend.end_idle_checkers()  # That one runs as root.
            try:
                change_of_user.enter_context(_as_nobody(root / "source"))
                backend.run(probe)
                print(f"It runs as the user nobody instead, who cannot read {root}/source or write results.")
            except (OSError, ImportError, CheckerDied) as error:
                change_of_user.close()
                print(f"It cannot run as the user nobody either: {error}")
        yield backend


@contextlib.contextmanager
def _as_nobody(source: Path) -> Iterator[None]:
    """Close the folder `source` to all but root, and be the user nobody for a while.

    We keep root as our saved id, so we can go back. A program that we start meanwhile does not inherit it.
    """
    assert sys.platform == "linux"
    groups = os.getgroups()
    group_ids = os.getresgid()
    source.chmod(0o700)
    try:
        os.setgroups([])
        os.setresgid(_NOBODY_ID, _NOBODY_ID, _NOBODY_ID)
        os.setresuid(_NOBODY_ID, _NOBODY_ID, _ROOT_ID)
        yield
    finally:
        os.setresuid(_ROOT_ID, _ROOT_ID, _ROOT_ID)
        os.setresgid(*group_ids)
        os.setgroups(groups)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
