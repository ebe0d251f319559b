"""The trial's part in shared data: asking for surveys, and telling staff what they found.

`checker.survey` explains a survey. Each runs alone, since it cannot tell which process opened a file from
compiled code. A course that reads nothing outside its hand-out needs none.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.checker.file_access import paths_in_staff_code, required_files
from autograder.checker.job import Job, Outcome, Survey, job_for
from autograder.checker.survey import paths_in_setup
from autograder.files import content_digest
from autograder.intake.submission import submission_with
from autograder.model import Plan
from autograder.notes import listed

Run = Callable[[Job], Outcome]

_MAX_LISTED = 50


def with_setup_files(plan: Plan, run: Run) -> Plan:
    """The plan with the files that its setup cells open, which students' code may then read."""
    if not any(map(paths_in_setup, plan.cells)):
        return plan
    opened = _survey(plan, "setup", run)
    if opened:
        opened &= _survey(plan, "setup", run)  # Someone else may have opened a file meanwhile.
    return replace(plan, shared=replace(plan.shared, opened_by_setup=tuple(sorted(opened))))


def tests_may_read_files(plan: Plan, reference: Outcome) -> bool:
    """Whether the tests need a survey, given the reference's outcome without one."""
    return bool(plan.separate and (reference.opened_paths or paths_in_staff_code(plan, plan.staff_files)))


def with_test_files(plan: Plan, run: Run) -> Plan:
    """The plan with the further files that its tests read."""
    opened = _survey(plan, "tests", run).difference(plan.shared.opened_by_setup)
    return replace(plan, shared=replace(plan.shared, read_by_tests=tuple(sorted(opened))))


def with_files_in_folders(plan: Plan, run: Run) -> Plan:
    """The plan with the files in `shared_data` that the reference and its tests use."""
    if not plan.shared.folders:
        return plan
    opened = _survey(plan, "folders", run)
    return replace(plan, shared=replace(plan.shared, used_in_folders=tuple(sorted(opened))))


def _survey(plan: Plan, kind: Survey, run: Run) -> set[str]:
    job = job_for(plan, submission_with(plan, plan.reference_answers))
    return set(run(replace(job, is_recording=True, surveys=kind)).opened_paths)


def digests_of_files(plan: Plan) -> dict[str, str]:
    """A digest of each shared file that a plan's scores rest on, as far as this machine has it, by path."""
    paths = [*required_files(plan, plan.staff_files), *plan.shared.used_in_folders]
    digests = {path: content_digest(Path(path)) for path in paths}
    return {path: digest for path, digest in digests.items() if digest}


def readable_files(plan: Plan) -> Iterator[str]:
    """Lines for staff on what can be read outside the hand-out."""
    shared = plan.shared
    if shared.folders:
        yield f"Students' code can read all that is in `shared_data`: {', '.join(shared.folders)}."
    if shared.opened_by_setup:
        paths = listed(shared.opened_by_setup, _MAX_LISTED)
        yield f"Students' code can read what the setup cells open: {paths}."
    if shared.read_by_tests:
        paths = listed(shared.read_by_tests, _MAX_LISTED)
        yield f"Only the tests can read what they open for the reference: {paths}."
