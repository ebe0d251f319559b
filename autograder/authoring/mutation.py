"""Mutation testing: grading the `mutants` of each reference answer, to find what its tests miss.

A mutant that gets full marks *survives*. That is a gap in the tests, unless the mutant is really the same
program, which staff declare in the bank as `# %% equivalent: <its label>`.
"""

import time
from dataclasses import replace

from autograder.authoring.bank import AnswerKind, Bank
from autograder.authoring.mutants import UNCHANGED, mutants
from autograder.authoring.proof import Proof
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
    programs = mutants(cell)
    survivors = _survivors(trials, key, programs)
    if survivors is None:
        proof.gaps.append(f"{key} cannot be mutated: its reference fails, or needs IPython's own syntax.")
        return

    mutant_count = len(programs) - 1  # One of them is the unchanged solution.
    caught_count = mutant_count - len(survivors)
    proof.findings.append(f"\n{assignment}: {key}: {caught_count} of {mutant_count} mutants are caught")

    equivalents = [answer.title for answer in bank[key] if answer.kind is AnswerKind.EQUIVALENT]
    for label in survivors:
        if label in equivalents:
            proof.findings.append(f"  ok  equivalent {label}")
            continue
        proof.findings.append(f"  GAP survives {label}")
        proof.gaps.append(
            f"{key}: the mutant `{label}` gets full marks. Add a test that catches it or, if it is the same "
            f"program, add `# %% equivalent: {label}` to answers/{assignment}/{key}.py."
        )
    for label in equivalents:
        if label not in survivors:
            proof.gaps.append(f"{key}: the bank calls `{label}` equivalent, but no such mutant survives.")


def _survivors(trials: Trials, key: str, programs: dict[str, str]) -> list[str] | None:
    """List the labels of the mutants that lose no points.

    Returns None if the unchanged program fails, since every mutant would then look caught.
    """
    jobs = {label: trials.job({key: program}, only=[key]) for label, program in programs.items()}
    unchanged_job = jobs.pop(UNCHANGED)
    started = time.monotonic()
    unchanged = trials.run({UNCHANGED: unchanged_job})[UNCHANGED]
    if unchanged.result.question(key).lost_points:
        return None
    elapsed = time.monotonic() - started

    # Many a mutant never ends, and need not be given the full limit to show it.
    limits = trials.plan.limits
    short_limits = replace(limits, seconds=min(limits.seconds, 1 + 4 * elapsed))
    plan = replace(unchanged_job.plan, limits=short_limits)
    outcomes = trials.run({label: replace(job, plan=plan) for label, job in jobs.items()})
    return [label for label in jobs if not outcomes[label].result.question(key).lost_points]
