"""Searching what students can read for a final answer: a number that the reference works out.

A number counts as stated if it appears exactly, or rounded to four or more digits.

>>> answers = {"hands": 2598960, "chance": 0.4225690276}
>>> names_stated_in("There are 2,598,960 hands.", answers)
['hands']
>>> names_stated_in("It is about 0.4226.", answers), names_stated_in("It is about 0.42.", answers)
(['chance'], [])

Short numbers turn up by chance. One of two significant digits is sought only in its own question's tests,
and one of a single digit is left to `short_answers`.
"""

import math
import re
from collections.abc import Iterator, Mapping

from autograder.authoring.leaks import Leak, hint_texts
from autograder.grading.trials import Trials
from autograder.model import Plan, Role

_NUMBER = re.compile(r"(?<![\w.])\d+(?:[,_]\d{3})*(?:\.\d+)?(?:e-?\d+)?(?![\w])")
_MIN_DIGITS = 2
_MIN_DIGITS_IN_PROSE = 3
_MIN_DIGITS_WHEN_ROUNDED = 4


def stated_numbers(
    plan: Plan, texts: Mapping[str, str], answers: Mapping[str, Mapping[str, float]]
) -> Iterator[Leak]:
    """Describe, for each of the reference's numbers, the first test, text or hint that states it.

    `answers` holds those numbers, by question and name. `texts` holds what students can read, by place.
    """
    hints = hint_texts(plan)
    prose = dict(texts) | {f"A hint of {origin}": text for origin, text in hints.items()}
    for key, numbers in answers.items():
        own_tests = {}
        for cell in plan.cells:
            if cell.role is Role.TEST and cell.question == key:
                own_tests[f"The test {cell.label}"] = f"{cell.released}\n{hints[cell.grade_id]}"
        for name, value in numbers.items():
            is_distinctive = _significant_digits(value) >= _MIN_DIGITS_IN_PROSE
            searched = own_tests | prose if is_distinctive else own_tests
            for place, text in searched.items():
                if names_stated_in(text, {name: value}):
                    fault = f"{place} states the value of `{name}`, which is the answer."
                    yield Leak(key, name, f"{fault} Take the number out.")
                    break


def computed_numbers(trials: Trials) -> Iterator[Leak]:
    """Describe each test whose message works a final answer out, as in f"Expected {total}".

    No search of the source can find those. So the reference is graded with each of its numbers a little off.
    """
    answers = trials.baseline.numbers
    solutions = trials.plan.reference_answers
    jobs = {}
    for key, numbers in answers.items():
        for name, value in numbers.items():
            if _significant_digits(value) >= _MIN_DIGITS:
                change = "+ 1" if value.is_integer() else "* 21 / 20"
                wrong_answer = f"{solutions[key]}\n{name} = {name} {change}"
                jobs[key, name] = trials.short_job({key: wrong_answer}, key)

    for (key, name), outcome in trials.run(jobs).items():
        for part in outcome.result.question(key).failed:
            if names_stated_in(part.message, {name: answers[key][name]}):
                text = f"{part.grade_id} tells a wrong answer the value of `{name}`: {part.message}"
                yield Leak(key, name, text)


def names_stated_in(text: str, numbers: Mapping[str, float]) -> list[str]:
    """List the names of those `numbers` that `text` states, with either sign."""
    sought = {name: value for name, value in numbers.items() if _significant_digits(value) >= _MIN_DIGITS}
    if not sought:
        return []
    literals = _NUMBER.findall(text)
    stated = []
    for name, value in sought.items():
        if any(_states(literal, abs(value)) for literal in literals):
            stated.append(name)
    return stated


def _significant_digits(value: float) -> int:
    return _digits_in(f"{abs(value):.12g}")


def _digits_in(literal: str) -> int:
    """Count a literal's characters, without its point, its leading zeros and its exponent."""
    mantissa = literal.partition("e")[0]
    return len(mantissa.replace(".", "").lstrip("0"))


def _states(literal: str, value: float) -> bool:
    """Whether a literal is `value` exactly or, unless that is a whole number, a close rounding of it."""
    number = float(literal.replace(",", ""))
    if number == value:
        return True
    if _digits_in(literal) < _MIN_DIGITS_WHEN_ROUNDED or value == round(value):
        return False
    return math.isclose(number, value, rel_tol=2e-4)
