"""Trying the tests on the reference and on a blank hand-out, before they score a class.

A test edited after the deadline never passes through `release`, which would have refused it.
"""

from collections.abc import Callable
from dataclasses import replace

from autograder.backends.backend import Runner
from autograder.engine.job import Environment, Job, Outcome
from autograder.model import Plan, Result, Status, Verdict

Test = tuple[str, str]  # notebook and grade_id


def broken_tests(
    runner: Runner, environment: Environment, plan: Plan, warn: Callable[[str], None]
) -> set[Test]:
    """Those that the reference fails."""
    from autograder.intake.submission import submission_with

    answers = {"reference": plan.reference_answers, "blank": {}}
    jobs = [(name, Job(environment, plan, submission_with(plan, answers[name]), seed=0)) for name in answers]
    broken, advice = set(), f"Run `pokergrade check {plan.assignment}`, mend the source and grade again."
    for name, _, outcome in runner.outcomes(jobs):
        for question in outcome.result.questions if isinstance(outcome, Outcome) else ():
            for part in question.parts:
                if name == "blank" and part.score:
                    warn(f"Warning: a blank hand-out earns {part.score:g} on {part.grade_id}. {advice}")
                elif name == "reference" and part.points and part.verdict in (Verdict.FAILED, Verdict.ERROR):
                    warn(f"Warning: the reference answer fails {part.grade_id}. {advice}")
                    broken.add((question.notebook, part.grade_id))
    return broken


def doubting(result: Result, broken: set[Test]) -> Result:
    """`result`, marked for review if it lost points to a broken test."""
    doubts = [
        f"The test {part.grade_id} may be at fault, not this work: the staff's own answer fails it too."
        for question in result.questions
        for part in question.parts
        if (question.notebook, part.grade_id) in broken and part.score != part.points and not question.blank
    ]
    return replace(result, status=Status.REVIEW, notes=(*doubts, *result.notes)) if doubts else result
