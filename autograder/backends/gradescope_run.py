"""What a Gradescope zip's run_autograder runs. Only staff see what it prints."""

import contextlib
import json
import os
import sys
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.backends.backend import environment_of
from autograder.backends.gradescope_bundle import Bundle
from autograder.backends.gradescope_results import Json, may_tell_of_hidden_input, not_graded, scored
from autograder.backends.pool import CheckerDied, close_checkers, run_job, warm_up
from autograder.engine.job import Environment, Job, protection_gap
from autograder.errors import Unreadable, UserError
from autograder.files import write_atomically
from autograder.grading.batch import read_job
from autograder.model import Plan, PlanNotebook, Submission

_NOBODY = 65534


def main(root: Path) -> int:
    status = 0
    try:
        results = _grade(root)
    except Unreadable as error:
        print(f"Status: unreadable. {ascii(str(error))}")
        results = not_graded(str(error), "Mend that and submit again, or ask the course staff.")
    except Exception as error:
        print(f"Error: {error}" if isinstance(error, UserError) else traceback.format_exc(), file=sys.stderr)
        results, status = not_graded("The grader itself failed.", "Please tell the course staff."), 1
    finally:
        close_checkers()  # first, so that no student process is left to rewrite the results
    write_atomically(root / "results" / "results.json", json.dumps(results, indent=1))
    return status


def _grade(root: Path) -> Json:
    bundle = Bundle.read(root / "source")
    plan = bundle.plan
    code = "\n".join(cell.source for nb in plan.notebooks for cell in nb.cells if cell.cell_type == "code")
    environment = environment_of(plan.files, code, bundle.preload, hidden=(root, root / "source"))
    environment = replace(environment, require_sandbox=bundle.require_sandbox)
    warm_up(environment, 1)
    job = read_job(environment, plan, root / "submission", "gradescope")
    with _best_protection(environment, root / "source"):
        result = public = run_job(job).result
        if bundle.visibility != "visible" and may_tell_of_hidden_input(plan, result):
            public = run_job(replace(job, plan=_without_hidden_tests(plan))).result
    print(f"Status: {result.status}.", *map(ascii, result.notes), sep="\n")
    return scored(plan, job.submission, result, public, bundle.visibility)


def _without_hidden_tests(plan: Plan) -> Plan:
    notebooks = (
        replace(notebook, cells=tuple(replace(cell, source=cell.released) for cell in notebook.cells))
        for notebook in plan.notebooks
    )
    return replace(plan, notebooks=tuple(notebooks))


def _protection(environment: Environment) -> tuple[str, ...]:
    plan = Plan("probe", (PlanNotebook("probe", (), ()),), environment.handout)
    return run_job(Job(environment, plan, Submission({"probe": ()}), seed=0)).result.protection


@contextlib.contextmanager
def _best_protection(environment: Environment, source: Path) -> Iterator[None]:
    """Gradescope runs us as root, on a kernel that may lack Landlock. File modes then guard the solutions."""
    protection = _protection(environment)
    with contextlib.ExitStack() as stack:
        if gap := protection_gap(protection):
            print(gap)
        if not {"reading", "writing"} <= set(protection) and sys.platform == "linux" and os.getuid() == 0:
            close_checkers()
            try:
                stack.enter_context(_as_nobody(source))
                _protection(environment)
                print(f"It runs as the user nobody instead, who cannot read {source} or write results.")
            except (OSError, ImportError, CheckerDied) as error:
                stack.close()
                print(f"It cannot run as the user nobody either: {error}")
        yield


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
