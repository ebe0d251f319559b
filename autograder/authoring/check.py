"""Proving an assignment: its tests are fair, they catch every known mistake, and nothing leaks."""

import contextlib
from collections.abc import Callable, Iterator

from autograder.authoring.bank import read_bank
from autograder.authoring.bank_trials import try_bank
from autograder.authoring.guides import helper_pages
from autograder.authoring.handout import handed_out, reading_files
from autograder.authoring.leaks import (
    computed_numbers,
    copied_secrets,
    stated_numbers,
    stray_markers,
    student_texts,
)
from autograder.authoring.mutation import try_mutants
from autograder.authoring.proof import Proof, shortfalls
from autograder.authoring.rules import read_tests
from autograder.backends.choice import open_backend
from autograder.checker.job import Outcome
from autograder.course import CourseFolder
from autograder.course.folder import SETTINGS_FILE
from autograder.course.plan import build_plan
from autograder.course.source import read_source
from autograder.errors import Refused, UserError
from autograder.grading.evident_reasons import evident_reasons
from autograder.grading.fallback import described
from autograder.grading.trials import Trials
from autograder.model import Plan, Role
from autograder.notes import listed


@contextlib.contextmanager
def open_trials(course: CourseFolder, assignment: str) -> Iterator[Trials]:
    source = read_source(course, assignment)
    with open_backend(course, source) as backend:
        trials = Trials(backend, build_plan(course, assignment, source), with_numbers=True)
        trials.remember(course, source)
        yield trials


def releasable_plan(
    course: CourseFolder,
    assignment: str,
    otherwise: str,
    force: bool = False,
    warn: Callable[[str], None] = lambda text: None,
) -> Plan:
    """A course without a course.toml never asked for our checks, so only a stray marker stops it."""
    if unprotected := _unprotected_files(course):
        raise Refused("\n  - ".join([f"{otherwise} No option overrides this:", *unprotected]))
    with open_trials(course, assignment) as trials:
        markers, faults = _marker_faults(course, trials.plan), _release_faults(course, trials)
    if markers or (faults and course.policies.refuses_faulty_release and not force):
        advice = "No option overrides a stray marker." if markers else "--force overrides this."
        heading = f"{otherwise} {advice} Mend {course.path('source', assignment)}:"
        raise Refused("\n  - ".join([heading, *markers, *faults]))
    for fault in faults:
        warn(f"Warning: {assignment}: {fault}")
    return trials.plan


def _unprotected_files(course: CourseFolder) -> list[str]:
    """`staff_files` under a name that is no assignment's may be meant for any assignment."""
    return [
        f"{SETTINGS_FILE} has `staff_files` under [assignments.{name}], which is no assignment, so students "
        f"could be handed {listed(files)}. Give that table its assignment's name, or delete it."
        for name in course.orphaned_tables()
        if (files := course.settings.of(name).staff_files)
    ]


def _texts(course: CourseFolder, plan: Plan) -> dict[str, str]:
    return student_texts(plan, reading_files(course, plan.assignment) | handed_out(course, plan))


def _marker_faults(course: CourseFolder, plan: Plan) -> list[str]:
    return list(stray_markers(course, plan, _texts(course, plan)))


def _release_faults(course: CourseFolder, trials: Trials) -> list[str]:
    """A reference that fails, or a hand-out that seems to give something away."""
    plan, baseline, texts = trials.plan, trials.baseline, _texts(course, trials.plan)
    faults = [trials.without_solution()] if trials.unsolved else []
    faults += [f"The reference {fault}" for fault in shortfalls(baseline.reference.result, trials.unsolved)]
    faults += copied_secrets(course, plan, texts)
    if plan.policies.expects_complete_reference:
        faults += _failing_cells(plan, baseline.reference)
    if plan.policies.checks_leaked_numbers:
        pages = helper_pages(course)
        prose = {place: text for place, text in texts.items() if ".ipynb" in place or place in pages}
        faults += list(stated_numbers(plan, prose, baseline.numbers)) or computed_numbers(trials)
    for part in baseline.free_points:
        cause = "Is a solution outside its markers, or can the test not fail?"
        faults.append(f"The blank hand-out earns {part.score:g} on {part.grade_id}. {cause}")
    return faults


def prove(course: CourseFolder, assignment: str, mutate: bool, seeds: int) -> Proof:
    if seeds < 1:
        raise UserError(f"The number of seeds is {seeds}. Give 1 or more.")
    with open_trials(course, assignment) as trials:
        plan, bank = trials.plan, read_bank(course, trials.plan)
        gaps = _unprotected_files(course) + _marker_faults(course, plan) + _release_faults(course, trials)
        proof = Proof(assignment, gaps)
        if plan.policies.checks_tests:
            findings = [finding for notebook in plan.notebooks for finding in read_tests(notebook)]
            proof.findings += [str(finding) for finding in findings if finding.waived_for]
            proof.gaps += [str(finding) for finding in findings if not finding.waived_for]
            proof.gaps += [] if proof.gaps else _unsteady(trials, seeds)
        try_bank(trials, bank, seeds, proof)
        if mutate:
            try_mutants(trials, bank, proof)
        proof.findings += _separation(trials)
    return proof


def _separation(trials: Trials) -> Iterator[str]:
    plan = trials.plan if trials.plan.separate else trials.variant("auto").plan
    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    count = (
        f"{sum(not test.in_process_reason for test in tests)} of the {len(tests)} tests of {plan.assignment}"
    )
    if trials.plan.separate:
        yield f"\n{count} run apart from students' code."
    else:
        yield "\nAll tests run in the students' process."
        yield f"Without `separate_tests = false`, {count} would run apart."
    yield from (f"  {line}" for line in described(plan))
    for (_, test), reason in evident_reasons(plan).items() if plan.separate is True else ():
        yield f"  {test} is not safe apart: {reason}. Change it, or take out `separate_tests = true`."


def _failing_cells(plan: Plan, reference: Outcome) -> Iterator[str]:
    for notebook in plan.notebooks:
        for index, cell in enumerate(notebook.cells):
            outputs, number = reference.outputs[notebook.name][index], index + 1
            errors = [output["traceback"][0] for output in outputs if output["output_type"] == "error"]
            may_fail = cell.role is Role.TEST or "raises-exception" in cell.metadata.get("tags", ())
            if errors and not may_fail:
                yield f"Cell {number} of {notebook.name}.ipynb fails with the reference answers: {errors[0]}"


def _unsteady(trials: Trials, seeds: int) -> Iterator[str]:
    jobs = {f"With other random numbers (seed {seed})": trials.job(seed=seed) for seed in range(1, seeds)}
    if trials.plan.separate:
        jobs["With the tests in its own process, as in stock nbgrader"] = trials.job(separate=False)
    for how, outcome in trials.run(jobs).items():
        yield from (f"{how}, the reference {fault}" for fault in shortfalls(outcome.result))
