"""Proving tests without an answer bank: searching, for each test with points, for a mutant that it catches.

A question's `likely_mutants` are graded in order, until each of its tests has caught one. Only a catch that
says more than the blank does counts. Take `mean = ages.mean()`:

    mean = ages.median()        fails an assertion: the test looks at the value
    mean = ages.mean()[:-1]     crashes, which any test would notice
    pass                        leaves `mean` undefined, as the blank does

A crash counts only if the mutant passes another test with points, as one that lacks a guard for an empty list
does. Running out of time never counts, since that depends on the machine.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from autograder.authoring.likely_mutants import leaves_no_value, likely_mutants
from autograder.authoring.mutants import Mutant, unchanged
from autograder.authoring.mutation import seconds_for_mutant, with_short_limit
from autograder.authoring.proof import Proof
from autograder.checker.job import Job
from autograder.grading.trials import Trials
from autograder.model import PlanCell, PlanNotebook, QuestionResult, Role, Verdict

# For each question.
_MAX_MUTANTS = 40
_MAX_HANGS = 3
_MAX_MUTANTS_AT_ONCE = 4


class CaughtMutant(NamedTuple):
    """A wrong answer that a test has caught."""

    question: str  # the key of the answer cell that it replaces
    label: str
    source: str


@dataclass
class _Search:
    """The search for one question's tests, all of which carry points."""

    key: str
    answers: list[PlanCell]  # its own, and those just above it that no test with points follows
    tests: list[str]  # their ids
    waiting: list[tuple[str, Mutant]] = field(default_factory=list)  # each with its answer cell's key
    scores: dict[str, float] = field(default_factory=dict)  # the solution's, on the tests that it passes
    seconds: float = 0.0  # that the solution took
    caught: dict[str, CaughtMutant] = field(default_factory=dict)  # by test
    noticed_crash: set[str] = field(default_factory=set)  # tests that failed a mutant which does not count
    tried: int = 0
    hangs: int = 0

    @property
    def is_over(self) -> bool:
        return not self.waiting or self.hangs >= _MAX_HANGS or self.scores.keys() <= self.caught.keys()

    def take_next(self) -> list[tuple[str, Mutant]]:
        """Take the mutants to grade next: one at first, since that usually does, and then several at once."""
        count = 1 if self.hangs else min(max(1, self.tried), _MAX_MUTANTS_AT_ONCE)
        taken, self.waiting = self.waiting[:count], self.waiting[count:]
        return taken

    def record(self, answer_key: str, mutant: Mutant, result: QuestionResult) -> None:
        """Note how the tests treated a mutant."""
        self.tried += 1
        if any(part.verdict is Verdict.TIMEOUT for part in result.parts):
            self.hangs += 1
            return
        lost = [part for part in result.failed if (part.score or 0) < self.scores.get(part.grade_id, 0)]
        passes_another = len(lost) < len(self.scores)
        for part in lost:
            is_telling = passes_another or part.verdict is Verdict.FAILED
            if is_telling and not leaves_no_value(mutant):
                self.caught.setdefault(part.grade_id, CaughtMutant(answer_key, mutant.label, mutant.source))
            else:
                self.noticed_crash.add(part.grade_id)


def caught_mutants(trials: Trials) -> list[CaughtMutant]:
    """Find wrong answers without a bank: the first mutant that each test with points catches, if any."""
    searches = _run_searches(trials, _MAX_MUTANTS)
    return list(dict.fromkeys(mutant for search in searches for mutant in search.caught.values()))


def try_likely_mutants(trials: Trials, proof: Proof, tries_all: bool = False) -> None:
    """Add to `proof` the mutant that each test with points catches, and advice on each that catches none."""
    searches = _run_searches(trials, None if tries_all else _MAX_MUTANTS)
    for search in searches:
        proof.findings.append(f"\n{trials.plan.assignment}: {search.key}")
        for test in search.tests:
            if test in search.caught:
                proof.findings.append(f"  ok  {test} catches {search.caught[test].label}")
            else:
                proof.findings.append(f"  ?   {test} catches no mutant that gives a wrong value")
                proof.advice.append(_advice(search, test))
    if not tries_all:  # `--mutate` goes on to count them all.
        proof.mutants += sum(search.tried for search in searches)


def _advice(search: _Search, test: str) -> str:
    """Say why a test has caught no mutant, and what to do."""
    if test not in search.scores or not search.tried:
        return f"{test} was tried only on the blank, since no mutant could be made. Try a wrong answer on it."
    tried = f"{search.tried} tried"
    if search.waiting:
        tried += f", until {_MAX_HANGS} had run out of time"
    if test in search.noticed_crash:
        finding = f"catches only mutants that crash or give nothing ({tried})"
    else:
        finding = f"catches no mutant ({tried})"
    return f"{test} {finding}. See that it fails a wrong answer."


def _run_searches(trials: Trials, max_mutants: int | None) -> list[_Search]:
    """Search for all questions side by side, in rounds, so that no result depends on which job ends first."""
    searches = [search for notebook in trials.plan.notebooks for search in _searches_in(notebook, trials)]
    for search in searches:
        for answer in search.answers:
            search.waiting += [(str(answer.question), mutant) for mutant in likely_mutants(answer)]
        search.waiting = search.waiting[:max_mutants]
    _grade_unchanged(trials, [search for search in searches if search.waiting])

    unfinished = [search for search in searches if not search.is_over]
    total = len(unfinished)
    trials.report("the questions on mutants", 0, total)
    while unfinished:
        taken = [(search, *entry) for search in unfinished for entry in search.take_next()]
        outcomes = trials.run({number: _job_for(trials, *entry) for number, entry in enumerate(taken)})
        for (search, answer_key, mutant), outcome in zip(taken, outcomes.values(), strict=True):
            search.record(answer_key, mutant, outcome.result.question(search.key))
        unfinished = [search for search in unfinished if not search.is_over]
        # A listener takes another 0 for the start of new work.
        if done := total - len(unfinished):
            trials.report("the questions on mutants", done, total)
    return searches


def _searches_in(notebook: PlanNotebook, trials: Trials) -> Iterator[_Search]:
    """Make a search for each question's tests with points, but for those that the reference fails."""
    answers: list[PlanCell] = []
    for question in notebook.questions:
        cells = [cell for cell in notebook.cells if cell.question == question.key]
        if cells[0].role is Role.ANSWER and cells[0].cell_type == "code":
            answers.insert(0, cells[0])
        scored = {cell.grade_id for cell in cells if cell.role is Role.TEST and cell.points}
        if not scored:
            continue
        reference = trials.baseline.reference.result.question(question.key)
        tests = [part.grade_id for part in reference.parts if part.grade_id in scored and part.score]
        if tests:
            yield _Search(question.key, answers, tests)
        answers = []


def _grade_unchanged(trials: Trials, searches: list[_Search]) -> None:
    """Grade each solution as its mutants will be. A test that fails even so would seem to catch them all."""
    jobs = {}
    for search in searches:
        answers = {str(answer.question): unchanged(answer) for answer in search.answers}
        jobs[search.key] = trials.short_job(answers, search.key)
    seconds: dict[str, float] = {}
    outcomes = trials.run(jobs, "each solution", seconds)
    for search in searches:
        search.seconds = seconds[search.key]
        for part in outcomes[search.key].result.question(search.key).parts:
            if part.grade_id in search.tests and part.score:
                search.scores[part.grade_id] = part.score


def _job_for(trials: Trials, search: _Search, answer_key: str, mutant: Mutant) -> Job:
    job = with_short_limit(trials.short_job({answer_key: mutant.source}, search.key), search.seconds)
    # One hang settles the matter, so the mutant need not hang in each test.
    limits = job.plan.limits
    total_seconds = min(limits.submission_seconds, seconds_for_mutant(search.seconds))
    short_limits = replace(limits, submission_seconds=total_seconds)
    return replace(job, plan=replace(job.plan, limits=short_limits))
