"""Checking an assignment: its tests are fair, they catch every known mistake, and nothing leaks.

`releasable_plan` runs the checks that protect students and solutions, before anything is handed out. `prove`
is the `check` command, which runs those and also the slower ones that judge the tests: by the answer bank or,
if the assignment has none, by mutants.
"""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from autograder.analysis.parsing import parse, parse_python
from autograder.authoring.bank import has_answers_in_code, read_bank
from autograder.authoring.bank_trials import try_bank
from autograder.authoring.guides import helper_pages
from autograder.authoring.handout import lesson_files, side_files
from autograder.authoring.leaked_numbers import computed_numbers, stated_numbers
from autograder.authoring.leaks import (
    cells_by_place,
    copied_secrets,
    public_solutions,
    stray_delimiters,
    student_texts,
)
from autograder.authoring.lesson_outputs import run_lesson
from autograder.authoring.mutant_search import try_likely_mutants
from autograder.authoring.mutation import try_mutants
from autograder.authoring.near_limits import near_limits
from autograder.authoring.proof import Proof, shortfalls
from autograder.authoring.rules import HARMLESS_RULES, lint_tests
from autograder.authoring.short_answers import computed_short_answers, stated_short_answers
from autograder.authoring.stated_points import misstated_points
from autograder.backends.backend import Backend
from autograder.backends.choice import open_backend
from autograder.checker.job import Outcome
from autograder.course import CourseFolder
from autograder.course.folder import SETTINGS_FILE
from autograder.course.plan import build_plan
from autograder.course.source import Source, read_source
from autograder.errors import Refused, UserError
from autograder.grading.evident_reasons import evident_reasons
from autograder.grading.fallback import described
from autograder.grading.shared_data import readable_files
from autograder.grading.trials import Progress, Trials, no_progress
from autograder.listener import as_warning
from autograder.model import Plan, Role, TextLine
from autograder.notes import listed

_LINE_IN_CELL = re.compile(r" on line \d+(?=, `)")  # as an error's message gives it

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
    if unprotected := _unprotected_staff_files(course):
        raise _refused(f"{refusal} No option overrides this:", unprotected)
    with open_trials(course, assignment) as trials:
        run_lesson(course, trials.plan, warn)
        strays = _stray_delimiters(course, trials.plan)
        faults = _release_faults(course, trials)
    if strays or (faults and course.policies.refuses_faulty_release and not force):
        advice = "No option overrides a stray marker." if strays else "--force overrides this."
        raise _refused(f"{refusal} {advice} Mend {course.path('source', assignment)}:", strays + faults)
    for fault in (*faults, *misstated_points(trials.plan)):
        warn(as_warning(f"{assignment}: {fault}"))
    return trials.plan


def _refused(heading: str, faults: list[str]) -> Refused:
    return Refused("\n  - ".join([heading, *faults]))


def _unprotected_staff_files(course: CourseFolder) -> list[str]:
    """Describe `staff_files` under a name that is no assignment's. They may be meant for any assignment."""
    faults = []
    for name in course.orphaned_tables():
        if files := course.settings.of(name).staff_files:
            faults.append(
                f"{SETTINGS_FILE} has `staff_files` under [assignments.{name}], which is no assignment, so "
                f"students could be handed {listed(files)}. Give that table its assignment's name, or "
                "delete it."
            )
    return faults


def _all_student_texts(course: CourseFolder, plan: Plan) -> dict[str, str]:
    files = lesson_files(course, plan.assignment) | side_files(course, plan)
    return student_texts(plan, files)


def _stray_delimiters(course: CourseFolder, plan: Plan) -> list[str]:
    return list(stray_delimiters(course, plan, _all_student_texts(course, plan)))


def _release_faults(course: CourseFolder, trials: Trials) -> list[str]:
    """Describe each way in which the reference fails, or the hand-out seems to give something away."""
    plan = trials.plan
    reference = trials.baseline.reference
    texts = _all_student_texts(course, plan)

    faults = []
    if trials.unsolved:
        faults.append(trials.without_solution())
    # A cell that fails comes first, since it is the likely cause of any failed test.
    if plan.policies.expects_complete_reference:
        faults += _failing_cells(plan, reference)
    faults += _broken_tests(plan)
    faults += [f"The reference {fault}" for fault in shortfalls(reference.result, trials.unsolved, plan)]
    if all(cell.line for cell in plan.cells):  # Beside a line of the text, one of the cell would mislead.
        faults = [_LINE_IN_CELL.sub("", fault) for fault in faults]
    faults += copied_secrets(course, plan, texts)
    if plan.policies.checks_leaked_numbers:
        faults += _leaked_answers(course, trials, texts)
    for part in trials.baseline.free_points:
        cause = "Is a solution outside its markers, or can the test not fail?"
        faults.append(f"The blank hand-out earns {part.score:g} on {part.grade_id}. {cause}")
    return faults


def _leaked_answers(course: CourseFolder, trials: Trials, texts: dict[str, str]) -> list[str]:
    """Describe, for each of the reference's numbers and short answers, the first place that gives it away."""
    baseline = trials.baseline
    # A data file may hold any number by chance.
    pages = helper_pages(course)
    cells = cells_by_place(trials.plan)
    prose = {place: text for place, text in texts.items() if ".ipynb" in place or place in (*pages, *cells)}
    leaks = [
        *stated_numbers(trials.plan, prose, baseline.numbers),
        *stated_short_answers(trials.plan, baseline.numbers, baseline.words),
        *computed_numbers(trials),
        *computed_short_answers(trials),
    ]
    public = public_solutions(course, trials.plan)
    first_leaks: dict[tuple[str, str], str] = {}
    for leak in leaks:
        if leak.question not in public:
            first_leaks.setdefault((leak.question, leak.name), leak.text)
    return list(first_leaks.values())


def _failing_cells(plan: Plan, reference: Outcome) -> Iterator[str]:
    """Describe each cell that raises with the reference answers, unless it is a test or is meant to."""
    for notebook in plan.notebooks:
        for index, cell in enumerate(notebook.cells):
            outputs = reference.outputs[notebook.name][index]
            errors = [output["traceback"][0] for output in outputs if output["output_type"] == "error"]
            may_fail = cell.role is Role.TEST or "raises-exception" in cell.metadata.get("tags", ())
            if errors and not may_fail:
                place = f"Cell {index + 1} of {notebook.name}.ipynb"
                if cell.line:
                    place = str(_line_of_error(cell.line, cell.source, errors[0]))
                yield f"{place} fails with the reference answers: {errors[0]}"


def _line_of_error(start: TextLine, source: str, message: str) -> TextLine:
    """Find the line of a cell that an error's message quotes, or else its first."""
    quoted = [line.strip() for line in source.split("\n") if line.strip() and line.strip() in message]
    return start.of_words(source, max(quoted, key=len, default=""))


def _broken_tests(plan: Plan) -> Iterator[str]:
    """Name the line of each test in a text that is no valid Python. Students are never told a test's line."""
    for cell in plan.cells:
        if cell.role is Role.TEST and cell.line and not parse(cell.source):
            try:
                parse_python(cell.source)
            except SyntaxError as error:
                yield f"{cell.line.plus((error.lineno or 1) - 1)} is no valid Python: {error.msg}."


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
        proof = Proof(assignment, gaps=_unprotected_staff_files(course))
        run_lesson(course, plan, proof.findings.append)
        proof.gaps += _stray_delimiters(course, plan)
        proof.gaps += _release_faults(course, trials)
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
