"""Proving the tests against the answer bank: each mistake is caught, named, and charged once on any seed."""

import math
from collections.abc import Iterator
from dataclasses import replace

from autograder.authoring.bank import Answer, Bank
from autograder.authoring.leaks import told_numbers
from autograder.authoring.proof import Proof, shortfalls
from autograder.checker.job import Job
from autograder.grading.trials import Trials
from autograder.model import QuestionResult, Result, Role
from autograder.notes import listed

_Entry = tuple[str, Answer]  # with the key of its question


def try_bank(trials: Trials, bank: Bank, seeds: int, proof: Proof) -> None:
    plan, tests = trials.plan, [cell for cell in trials.plan.cells if cell.role is Role.TEST]
    tested = [key for key in plan.reference_answers if any(test.question == key for test in tests)]
    answers = {key: [one for one in bank[key] if one.kind != "equivalent"] for key in tested}
    jobs = {
        (key, one): trials.job(
            {key: one.source}, only=[] if one.kind == "right" or plan.carry_forward else [key]
        )
        for key in tested
        for one in answers[key]
    }
    results = {entry: outcome.result for entry, outcome in trials.run(jobs).items()}
    others = _on_other_seeds(trials, list(jobs), seeds)
    for key in (key for key in tested if answers[key] or plan.policies.checks_tests):
        idle = [test.grade_id for test in tests if test.question == key and test.points]
        proof.findings += [f"\n{plan.assignment}: {key}"] if answers[key] else []
        for answer in answers[key]:
            result = results[key, answer]
            question, caught = result.question(key), [part.grade_id for part in result.question(key).failed]
            idle = [test for test in idle if answer.kind != "wrong" or test not in caught]
            line = f"{answer.kind:6} {answer.title}: {question.earned:g}/{question.max_score:g}"
            line += f", caught by {', '.join(caught)}" if caught else ""
            gaps = [*_judge(answer, question, result), *_leaks(trials, answer, question)]
            gaps += _spills(answer, key, result) if plan.carry_forward and answer.kind == "wrong" else ()
            scores = sorted({_score(key, answer, one) for one in (result, *others[key, answer])})
            if scores[1:]:
                varies = f"scores {' or '.join(f'{score:g}' for score in scores)}, depending on the seed"
                is_luck = any(not one.question(key).failed for one in (result, *others[key, answer]))
                advice = "Test what it does exactly, or use more trials."
                gaps += [f"{varies}. {advice}"] if plan.carry_forward or is_luck else []
                line += f"; {varies}"
            proof.findings.append(f"  {'GAP' if gaps else 'ok '} {line}")
            proof.gaps += [f"{key}: the {answer.kind} answer {answer.title!r} {gap}" for gap in gaps]
            proof.answers += 1
        advice = f"Strengthen it, or add one to answers/{plan.assignment}/{key}.py."
        proof.gaps += [f"{test} catches no wrong answer. {advice}" for test in idle]


def _at_stake(key: str, answer: Answer) -> list[str]:
    return [key, *answer.also_loses]


def _score(key: str, answer: Answer, result: Result) -> float:
    return round(sum(q.earned for q in result.questions if q.key in _at_stake(key, answer)), 6)


def _on_other_seeds(trials: Trials, entries: list[_Entry], seeds: int) -> dict[_Entry, list[Result]]:
    """An answer that draws no random number on the second seed needs no third."""
    jobs = {
        (key, one): replace(trials.job({key: one.source}, 1, _at_stake(key, one)), asks_about_chance=True)
        for key, one in (entries if seeds > 1 else ())
    }
    found: dict[_Entry, list[Result]] = {entry: [] for entry in entries}
    more: dict[tuple[_Entry, int], Job] = {}
    for entry, outcome in trials.run(jobs).items():
        found[entry].append(outcome.result)
        if outcome.drew_random:
            more |= {(entry, seed): replace(jobs[entry], seed=seed) for seed in range(2, seeds)}
    for (entry, _), outcome in trials.run(more).items():
        found[entry].append(outcome.result)
    return found


def _judge(answer: Answer, question: QuestionResult, result: Result) -> Iterator[str]:
    if answer.kind == "right":
        yield from shortfalls(result)
    elif answer.kind == "review" and not any(note.is_open for note in result.notes):
        yield "is not marked for review. See `review_if_uses` in course.toml."
    elif answer.kind == "wrong":
        if not question.lost_points:
            yield "gets full marks. Add a test of that kind of mistake."
        elif not answer.hint:
            yield "has no `# hint:` line to say which hint is meant for it."
        elif " ".join(answer.hint.split()) not in " ".join(question.message.split()):
            yield f"does not get the hint {answer.hint!r}. It gets: {question.message}"
    if answer.score is not None and abs(question.earned - answer.score) > 1e-6:
        yield f"earns {question.earned:g}, not the {answer.score:g} that its `# score:` line says."


def _spills(answer: Answer, key: str, result: Result) -> Iterator[str]:
    lost = [question.key for question in result.questions if question.lost_points and question.key != key]
    if extra := [other for other in lost if other not in answer.also_loses]:
        line = f"# also loses: {', '.join(lost)}: the reason"
        yield f"also loses points on {listed(extra)}. Let those tests accept what follows, or add `{line}`."
    if kept := [other for other in answer.also_loses if other not in lost]:
        yield f"loses nothing on {listed(kept)}, though its `# also loses:` line says so."


def _leaks(trials: Trials, answer: Answer, question: QuestionResult) -> Iterator[str]:
    """A message may repeat a number that the answer itself states or has worked out."""
    right = (
        trials.baseline.numbers.get(question.key, {}) if trials.plan.policies.checks_leaked_numbers else {}
    )
    told = [n for n in told_numbers(question.message, right) if n not in told_numbers(answer.source, right)]
    own = trials.numbers({question.key: answer.source}).get(question.key, {}) if told else {}
    for name in told:
        if not any(math.isclose(abs(value), abs(right[name]), rel_tol=1e-3) for value in own.values()):
            yield f"is told the value of `{name}`, which is the answer: {question.message}"
