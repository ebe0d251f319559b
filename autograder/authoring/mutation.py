"""Mutation testing: grading the `mutants` of each reference answer, to find what its tests miss.

A mutant that gets full marks *survives*. That is a gap in the tests, unless the mutant is really the same
program, which staff declare in the bank as `# %% equivalent: <its label>`. Without a bank, the
further kinds of `likely_mutants` are tried too, and a survivor is only advice.
"""

import time
from dataclasses import replace

from autograder.authoring.bank import AnswerKind, Bank, has_answers_in_code
from autograder.authoring.likely_mutants import likely_mutants
from autograder.authoring.mutants import UNCHANGED, mutants, programs_by_label
from autograder.authoring.proof import Proof
from autograder.checker.job import Job
from autograder.grading.trials import Trials
from autograder.model import PlanCell, Role


def try_mutants(trials: Trials, bank: Bank, proof: Proof) -> None:
    """Grade the mutants of each answer whose tests carry points, and add what survives to `proof`."""
    cells = trials.plan.cells
    scored_questions = {cell.question for cell in cells if cell.role is Role.TEST and cell.points}
    for cell in cells:
        if cell.role is Role.ANSWER and cell.question in scored_questions:
            _try_mutants_of(cell, trials, bank, proof)


def _try_mutants_of(cell: PlanCell, trials: Trials, bank: Bank, proof: Proof) -> None:
    key = str(cell.question)
    assignment = trials.plan.assignment
    has_bank = has_answers_in_code(bank, trials.plan)
    programs = mutants(cell) if has_bank else programs_by_label(cell, likely_mutants(cell))
    complaints = proof.gaps if has_bank else proof.advice

    survivors = _survivors(trials, key, programs)
    if survivors is None:
        complaints.append(f"{key} cannot be mutated: its reference fails, or needs IPython's own syntax.")
        return

    mutant_count = len(programs) - 1  # One of them is the unchanged solution.
    if not has_bank:
        proof.mutants += mutant_count
    caught_count = mutant_count - len(survivors)
    proof.findings.append(f"\n{assignment}: {key}: {caught_count} of {mutant_count} mutants are caught")

    equivalents = [answer.title for answer in bank[key] if answer.kind is AnswerKind.EQUIVALENT]
    for label in survivors:
        if label in equivalents:
            proof.findings.append(f"  ok  equivalent {label}")
            continue
        proof.findings.append(f"  {'GAP' if has_bank else '?  '} survives {label}")
        complaints.append(
            f"{key}: the mutant `{label}` gets full marks. Add a test that catches it or, if it is the same "
            f"program, add `# %% equivalent: {label}` to answers/{assignment}/{key}.py."
        )
    for label in equivalents:
        if label not in survivors:
            complaints.append(f"{key}: the bank calls `{label}` equivalent, but no such mutant survives.")


def _survivors(trials: Trials, key: str, programs: dict[str, str]) -> list[str] | None:
    """List the labels of the mutants that lose no points.

    Returns None if the unchanged program fails, since every mutant would then look caught.
    """
    jobs = {label: trials.job({key: program}, only=[key]) for label, program in programs.items()}
    unchanged_job = jobs.pop(UNCHANGED)
    started = time.monotonic()
    outcome = trials.run({UNCHANGED: unchanged_job})[UNCHANGED]
    if outcome.result.question(key).lost_points:
        return None
    elapsed = time.monotonic() - started

    jobs = {label: with_short_limit(job, elapsed) for label, job in jobs.items()}
    outcomes = trials.run(jobs, f"every mutant of {key}")
    return [label for label in jobs if not outcomes[label].result.question(key).lost_points]


def seconds_for_mutant(reference_seconds: float) -> float:
    """How long a mutant may run, if the solution took so long, before it counts as never ending."""
    return 1 + 4 * reference_seconds


def with_short_limit(job: Job, reference_seconds: float) -> Job:
    """Cut a mutant's time for each cell. Many a mutant never ends, and needs no full limit to show it."""
    limits = job.plan.limits
    short_limits = replace(limits, seconds=min(limits.seconds, seconds_for_mutant(reference_seconds)))
    return replace(job, plan=replace(job.plan, limits=short_limits))
