"""Checking an assignment: its tests are fair, they catch every known mistake, and nothing leaks.

`releasable_plan` looks for the `faults` that harm students or show solutions, before anything is handed out.
`prove` is the `check` command, which does that and also judges the tests, which is slower: by the answer bank
or, if the assignment has none, by mutants.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace

from autograder.authoring.bank import has_answers_in_code, read_bank
from autograder.authoring.bank_trials import try_bank
from autograder.authoring.faults import delimiters_left, release_faults, unprotected_staff_files
from autograder.authoring.lesson_outputs import run_lesson
from autograder.authoring.mutant_search import try_likely_mutants
from autograder.authoring.mutation import try_mutants
from autograder.authoring.near_limits import near_limits
from autograder.authoring.proof import Proof, shortfalls
from autograder.authoring.rules import HARMLESS_RULES, lint_tests
from autograder.authoring.stated_points import misstated_points
from autograder.backends.backend import Backend
from autograder.backends.choice import open_backend
from autograder.course import CourseFolder
from autograder.course.plan import build_plan
from autograder.course.source import Source, read_source
from autograder.errors import Refused, UserError
from autograder.grading.evident_reasons import evident_reasons
from autograder.grading.fallback import described
from autograder.grading.shared_data import readable_files
from autograder.grading.trials import Progress, Trials, no_progress
from autograder.listener import as_warning
from autograder.model import Plan, Role

BackendOpener = Callable[[CourseFolder, Source], contextlib.AbstractContextManager[Backend]]


@contextlib.contextmanager
def open_trials(
    course: CourseFolder,
    assignment: str,
    progress: Progress = no_progress,
    opener: BackendOpener = open_backend,
) -> Iterator[Trials]:
    """Plan an assignment afresh and try its reference, on checkers that stay open for further trials."""
    source = read_source(course, assignment)
    with opener(course, source) as backend:
        trials = Trials(backend, build_plan(course, assignment, source), with_numbers=True, progress=progress)
        trials.remember(course, source)
        yield trials


# Before handing out


def releasable_plan(
    course: CourseFolder,
    assignment: str,
    refusal: str,
    force: bool = False,
    warn: Callable[[str], None] = lambda text: None,
) -> Plan:
    """Return the tried plan of an assignment that may go to students, or raise `Refused`.

    `refusal` is the first sentence of that error. Unprotected staff files and stray delimiters always stop a
    release. Other faults become warnings with `force`, and in a course that never asked for our checks.
    """
    if unprotected := unprotected_staff_files(course):
        raise _refused(f"{refusal} No option overrides this:", unprotected)
    with open_trials(course, assignment) as trials:
        run_lesson(course, trials.plan, warn)
        strays = delimiters_left(course, trials.plan)
        faults = release_faults(course, trials)
    if strays or (faults and course.policies.refuses_faulty_release and not force):
        advice = "No option overrides a stray marker." if strays else "--force overrides this."
        raise _refused(f"{refusal} {advice} Mend {course.path('source', assignment)}:", strays + faults)
    for fault in (*faults, *misstated_points(trials.plan)):
        warn(as_warning(f"{assignment}: {fault}"))
    return trials.plan


def _refused(heading: str, faults: list[str]) -> Refused:
    return Refused("\n  - ".join([heading, *faults]))


# The `check` command


def prove(
    course: CourseFolder,
    assignment: str,
    mutate: bool,
    seeds: int,
    progress: Progress = no_progress,
    opener: BackendOpener = open_backend,
) -> Proof:
    """Run every check on an assignment, on so many `seeds`. `mutate` tries every mutant of the reference."""
    require_seeds(seeds)
    with open_trials(course, assignment, progress, opener) as trials:
        plan = trials.plan
        bank = read_bank(course, plan)
        has_bank = has_answers_in_code(bank, plan)
        proof = Proof(assignment, gaps=unprotected_staff_files(course))
        run_lesson(course, plan, proof.findings.append)
        proof.gaps += delimiters_left(course, plan)
        proof.gaps += release_faults(course, trials)
        if plan.policies.checks_tests:
            _add_broken_rules(plan, proof, has_bank)
            if not proof.gaps:  # A reference that fails already would be reported again for each seed.
                proof.gaps += _flaky_reference(trials, seeds)
            proof.gaps += misstated_points(plan)
        else:
            proof.findings += map(as_warning, misstated_points(plan))
        if has_bank:
            try_bank(trials, bank, seeds, proof)
        else:
            try_likely_mutants(trials, proof, tries_all=mutate)
        if mutate:
            try_mutants(trials, bank, proof)
        proof.findings += _isolation_summary(trials)
        proof.findings += readable_files(plan)
        proof.findings += map(as_warning, near_limits(plan))
    return proof


def require_seeds(seeds: int) -> None:
    """Raise `UserError` for a number of seeds that would try nothing."""
    if seeds < 1:
        raise UserError(f"The number of seeds is {seeds}. Give 1 or more.")


def _add_broken_rules(plan: Plan, proof: Proof, has_bank: bool) -> None:
    """Add each rule that a test breaks as a gap. One that the test waives is only a finding."""
    for notebook in plan.notebooks:
        for violation in lint_tests(notebook):
            if violation.waived_for:
                proof.findings.append(str(violation))
            elif violation.rule in HARMLESS_RULES and not has_bank:
                proof.advice.append(str(violation))
            else:
                proof.gaps.append(str(violation))


def _flaky_reference(trials: Trials, seeds: int) -> Iterator[str]:
    """Describe where the reference fails on another seed, or with the tests in its own process."""
    seed_jobs = {
        f"With other random numbers (seed {seed})": trials.job(seed=seed) for seed in range(1, seeds)
    }
    first_jobs = {
        condition: replace(job, asks_about_chance=True)
        for condition, job in seed_jobs.items()
        if job.seed == 1
    }
    if trials.plan.separate:
        # The trial's profiles say nothing of one process, so this run is not held to them.
        job = replace(trials.job(separate=False), is_recording=True)
        first_jobs["With the tests in its own process, as in stock nbgrader"] = job
    outcomes = trials.run(first_jobs, "the reference in other ways")

    # A run that drew no random number would go the same way on any seed.
    if any(outcome.drew_random for condition, outcome in outcomes.items() if condition in seed_jobs):
        further_jobs = {condition: job for condition, job in seed_jobs.items() if condition not in outcomes}
        outcomes |= trials.run(further_jobs, "the reference on further seeds")
    for condition, outcome in outcomes.items():
        for fault in shortfalls(outcome.result):
            yield f"{condition}, the reference {fault}"


def _isolation_summary(trials: Trials) -> Iterator[str]:
    """Say how many tests run isolated from students' code, or would, and why the others do not."""
    plan = trials.plan if trials.plan.separate else trials.variant("auto").plan
    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    isolated = [test for test in tests if not test.in_process_reason]
    count = f"{len(isolated)} of the {len(tests)} tests of {plan.assignment}"
    if trials.plan.separate:
        yield f"\n{count} run apart from students' code."
    else:
        yield "\nAll tests run in the students' process."
        yield f"Without `separate_tests = false`, {count} would run apart."
    for line in described(plan):
        yield f"  {line}"
    if plan.separate is True:
        for (_notebook, test), reason in evident_reasons(plan).items():
            yield f"  {test} is not safe apart: {reason}. Change it, or take out `separate_tests = true`."
