"""A student's total for the term: the weighted mean of each score's share of its maximum.

>>> shares = {"hw1": 0.2, "hw2": 0.5, "project": 0.8}
>>> weights = {"hw1": 1, "hw2": 1, "project": 2}
>>> term_total(shares, weights, TermSettings(drop_lowest=1))
Total(percent=70.0, dropped=['hw1'])
"""

from collections.abc import Mapping
from typing import NamedTuple

from autograder.course.settings import Settings, TermSettings
from autograder.errors import UserError


class Total(NamedTuple):
    """A percentage, or None if no work counts, and the assignments that were dropped from it."""

    percent: float | None
    dropped: list[str]


def assignment_weights(settings: Settings, max_scores: Mapping[str, float]) -> dict[str, float]:
    """Give each assignment its weight in the total.

    Without a `weight` in the settings, that is its maximum, so each point counts the same. An assignment
    without points weighs nothing. Raises UserError if weights above 0 are set for only some.
    """
    given = {}
    for name in max_scores:
        weight = settings.of(name).weight
        if weight is not None:
            given[name] = weight
    lacking = [name for name in max_scores if name not in given]
    if lacking and any(given.values()):
        raise UserError(f"course.toml gives a `weight` to some assignments, but not to {', '.join(lacking)}.")

    weights = {}
    for name, max_score in max_scores.items():
        weights[name] = given.get(name, max_score) if max_score else 0.0
    return weights


def term_total(
    shares: Mapping[str, float], weights: Mapping[str, float], term: TermSettings, bonus: float = 0.0
) -> Total:
    """Work out the total from the `shares` of the assignments that count for one student.

    `bonus` is the weight that they have earned in assignments that lie outside the total.
    """
    dropped = _lowest(shares, weights, term)
    kept = [name for name in shares if name not in dropped]
    if not kept:
        return Total(None, dropped)
    weighted_sum = bonus + sum(shares[name] * weights[name] for name in kept)
    total_weight = sum(weights[name] for name in kept)
    return Total(round(100 * weighted_sum / total_weight, 2), dropped)


def _lowest(shares: Mapping[str, float], weights: Mapping[str, float], term: TermSettings) -> list[str]:
    """Choose the assignments to drop. Of two equal shares the weightier goes, and one always stays."""
    droppable = [name for name in shares if name not in term.never_drop]
    droppable.sort(key=lambda name: (round(shares[name], 9), -weights[name]))
    all_but_one = max(len(shares) - 1, 0)
    return droppable[: min(term.drop_lowest, all_but_one)]
