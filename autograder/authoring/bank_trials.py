"""Trying the tests on the answer bank: each mistake must be caught, named, and charged once on any seed.

Each answer is graded in place of the reference's answer to its question, with the reference's answers to the
others. It is then graded on further seeds, since a test that draws random cases may catch it only by luck.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from autograder.authoring.bank import Answer, AnswerKind, Bank
from autograder.authoring.leaked_numbers import names_stated_in
from autograder.authoring.proof import Proof, shortfalls
from autograder.checker.job import Job
from autograder.grading.trials import Trials
from autograder.model import PlanCell, QuestionResult, Result, Role
from autograder.notes import listed


class _Entry(NamedTuple):
    """An answer in the bank, with the key of its question."""

    key: str
    answer: Answer

    @property
    def questions_at_stake(self) -> list[str]:
        """The keys of the questions on which it may lose points."""
        return [self.key, *self.answer.also_loses]

    def score_in(self, result: Result) -> float:
        """Add up what it earned on those questions."""
        at_stake = self.questions_at_stake
        return round(sum(question.earned for question in result.questions if question.key in at_stake), 6)


def try_bank(trials: Trials, bank: Bank, seeds: int, proof: Proof) -> None:
    """Grade the bank's answers to each tested question on up to `seeds` seeds, and add to `proof`."""
    plan = trials.plan
    tests = [cell for cell in plan.cells if cell.role is Role.TEST]
    entries_by_key: dict[str, list[_Entry]] = {}
    for key in plan.reference_answers:
        if any(test.question == key for test in tests):
            answers = [answer for answer in bank[key] if answer.kind is not AnswerKind.EQUIVALENT]
            entries_by_key[key] = [_Entry(key, answer) for answer in answers]
    all_entries = [entry for entries in entries_by_key.values() for entry in entries]
    first_results = _grade_on_first_seed(trials, all_entries)
    other_results = _grade_on_other_seeds(trials, all_entries, seeds)

    for key, entries in entries_by_key.items():
        if not entries and not plan.policies.checks_tests:
            continue
        if entries:
            proof.findings.append(f"\n{plan.assignment}: {key}")
        for entry in entries:
            _report(trials, entry, first_results[entry], other_results[entry], proof)
        advice = (
            f"Strengthen it, or add one to answers/{plan.assignment}/{key}.py. "
            "An assignment without any bank is tried on mutants instead."
        )
        for test in _tests_that_catch_nothing(tests, key, entries, first_results):
            proof.gaps.append(f"{test.grade_id} catches no wrong answer. {advice}")


def _grade_on_first_seed(trials: Trials, entries: list[_Entry]) -> dict[_Entry, Result]:
    jobs = {}
    for entry in entries:
        # The other questions matter if the answer must pass them, or if its mistake must not cost them.
        runs_all_tests = entry.answer.kind is AnswerKind.RIGHT or trials.plan.carry_forward
        only = [] if runs_all_tests else [entry.key]
        jobs[entry] = trials.job({entry.key: entry.answer.source}, only=only)
    return {entry: outcome.result for entry, outcome in trials.run(jobs, "the bank").items()}


def _grade_on_other_seeds(trials: Trials, entries: list[_Entry], seeds: int) -> dict[_Entry, list[Result]]:
    """Grade each answer on the seeds after the first. One that draws no random number needs no third."""
    second_jobs = {}
    if seeds > 1:
        for entry in entries:
            job = trials.job({entry.key: entry.answer.source}, seed=1, only=entry.questions_at_stake)
            second_jobs[entry] = replace(job, asks_about_chance=True)

    results: dict[_Entry, list[Result]] = {entry: [] for entry in entries}
    further_jobs: dict[tuple[_Entry, int], Job] = {}
    for entry, outcome in trials.run(second_jobs, "the bank on a second seed").items():
        results[entry].append(outcome.result)
        if outcome.drew_random:
            for seed in range(2, seeds):
                further_jobs[entry, seed] = replace(second_jobs[entry], seed=seed)
    for (entry, _seed), outcome in trials.run(further_jobs, "the bank on further seeds").items():
        results[entry].append(outcome.result)
    return results


def _tests_that_catch_nothing(
    tests: list[PlanCell], key: str, entries: list[_Entry], results: dict[_Entry, Result]
) -> list[PlanCell]:
    """List a question's tests that carry points and that none of its wrong answers fails."""
    failed_tests: set[str] = set()
    for entry in entries:
        if entry.answer.kind is AnswerKind.WRONG:
            failed_tests.update(part.grade_id for part in results[entry].question(key).failed)
    return [
        test for test in tests if test.question == key and test.points and test.grade_id not in failed_tests
    ]


def _report(trials: Trials, entry: _Entry, result: Result, other_results: list[Result], proof: Proof) -> None:
    """Add to `proof` a line on how one answer fared, and a gap for each thing that is wrong with that."""
    key, answer = entry
    question = result.question(key)
    line = f"{answer.kind:6} {answer.title}: {question.earned:g}/{question.max_score:g}"
    if question.failed:
        line += f", caught by {', '.join(part.grade_id for part in question.failed)}"

    gaps = [*_unmet_expectations(answer, question, result), *_leaked_numbers(trials, answer, question)]
    if trials.plan.carry_forward and answer.kind is AnswerKind.WRONG:
        gaps += _losses_elsewhere(entry, result)

    all_results = [result, *other_results]
    scores = sorted({entry.score_in(seed_result) for seed_result in all_results})
    if len(scores) > 1:
        variation = f"scores {' or '.join(f'{score:g}' for score in scores)}, depending on the seed"
        line += f"; {variation}"
        passes_by_luck = any(not seed_result.question(key).failed for seed_result in all_results)
        if trials.plan.carry_forward or passes_by_luck:
            gaps.append(f"{variation}. Test what it does exactly, or use more trials.")

    proof.findings.append(f"  {'GAP' if gaps else 'ok '} {line}")
    proof.gaps += [f"{key}: the {answer.kind} answer {answer.title!r} {gap}" for gap in gaps]
    proof.answers += 1


# Each of these yields the ends of sentences that begin with an answer's title.


def _unmet_expectations(answer: Answer, question: QuestionResult, result: Result) -> Iterator[str]:
    """Say where an answer did not get what its kind, its hint and its score call for."""
    if answer.kind is AnswerKind.RIGHT:
        yield from shortfalls(result)
    elif answer.kind is AnswerKind.REVIEW and not any(note.is_open for note in result.notes):
        yield "is not marked for review. See `review_if_uses` in course.toml."
    elif answer.kind is AnswerKind.WRONG:
        if not question.lost_points:
            yield "gets full marks. Add a test of that kind of mistake."
        elif not answer.hint:
            yield "has no `# hint:` line to say which hint is meant for it."
        elif " ".join(answer.hint.split()) not in " ".join(question.message.split()):
            yield f"does not get the hint {answer.hint!r}. It gets: {question.message}"
    if answer.score is not None and abs(question.earned - answer.score) > 1e-6:
        yield f"earns {question.earned:g}, not the {answer.score:g} that its `# score:` line says."


def _losses_elsewhere(entry: _Entry, result: Result) -> Iterator[str]:
    """Say where the other questions on which it lost points are not those that the bank declares."""
    declared = entry.answer.also_loses
    lost = [
        question.key for question in result.questions if question.lost_points and question.key != entry.key
    ]
    if undeclared := [key for key in lost if key not in declared]:
        comment = f"# also loses: {', '.join(lost)}: the reason"
        yield (
            f"also loses points on {listed(undeclared)}. "
            f"Let those tests accept what follows, or add `{comment}`."
        )
    if not_lost := [key for key in declared if key not in lost]:
        yield f"loses nothing on {listed(not_lost)}, though its `# also loses:` line says so."


def _leaked_numbers(trials: Trials, answer: Answer, question: QuestionResult) -> Iterator[str]:
    """Say where the feedback on an answer states one of the reference's numbers.

    A message may repeat a number that the answer itself states or has worked out.
    """
    if not trials.plan.policies.checks_leaked_numbers:
        return
    reference_numbers = trials.baseline.numbers.get(question.key, {})
    in_message = names_stated_in(question.message, reference_numbers)
    in_answer = names_stated_in(answer.source, reference_numbers)
    suspects = [name for name in in_message if name not in in_answer]
    if not suspects:
        return
    worked_out = trials.numbers({question.key: answer.source}).get(question.key, {}).values()
    for name in suspects:
        size = abs(reference_numbers[name])
        if not any(math.isclose(abs(value), size, rel_tol=1e-3) for value in worked_out):
            yield f"is told the value of `{name}`, which is the answer: {question.message}"
