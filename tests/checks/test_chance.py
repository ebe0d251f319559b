"""Checks of a random result, against exact arithmetic."""

import math
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from nbchecks import chance_if_fair, estimate, likely_range
from tests.checks.support import each_awkward, failure, result, variable


@pytest.mark.parametrize("false_failure", [0.05, 1e-7, 1e-12])
@pytest.mark.parametrize("trials", [1, 7, 100, 1500])
@pytest.mark.parametrize("hits", [1, 300, 500, 853, 999])
def test_each_tail_is_the_longest_within_half_the_chance(hits, trials, false_failure):
    """In whole numbers, for a probability of `hits` in 1,000."""
    ways = [(1000 - hits) ** trials]
    for k in range(trials):
        ways.append(ways[-1] * (trials - k) * hits // ((k + 1) * (1000 - hits)))
    assert sum(ways) == 1000**trials
    allowed = math.floor(Fraction(false_failure) / 2 * 1000**trials)
    below, above = (sum(tail <= allowed for tail in accumulate(order)) for order in (ways, ways[::-1]))
    assert likely_range(hits / 1000, trials, false_failure) == (below / trials, (trials - above) / trials)


def test_many_trials_approach_the_normal_range():
    assert likely_range(0.3, 10**6) == pytest.approx(likely_range(0.3, 10**6, sd=0.21**0.5), abs=1e-5)


def test_a_mean_has_normal_tails():
    low, high = likely_range(10, 400, 1e-7, sd=2)
    assert low + high == pytest.approx(20)
    assert math.erfc((high - 10) / 0.1 / math.sqrt(2)) == pytest.approx(1e-7)


@pytest.mark.parametrize("certain", [0, 1])
def test_a_certainty_has_no_room(certain):
    assert likely_range(certain, 100) == (certain, certain)


@pytest.mark.parametrize("expected", [-0.1, 1.1, math.nan])
def test_a_share_must_be_a_probability(expected):
    with pytest.raises(ValueError, match="no probability"):
        likely_range(expected, 100)


def test_an_estimate_may_lie_at_either_end_of_the_range():
    for got in (0.4, 0.6, sum([0.01] * 60)):
        assert estimate(variable(got), 0.5, 100, false_failure=0.05) is None
    for got in (0.39, 0.61):
        failure(estimate, variable(got), 0.5, 100, false_failure=0.05)


def test_a_mistake_is_named_where_it_would_land():
    mistakes = {0.15: "That is losing."}
    message = failure(estimate, result(0.16), 0.85, 1000, "Other.", mistakes)
    assert message == "f() returned 0.16, expected about 0.85. That is losing."
    assert failure(estimate, variable(0.5), 0.85, 1000, "Other.", mistakes) == "`x` is 0.5. Other."


@each_awkward()
def test_an_awkward_value_is_no_estimate(value):
    assert "expected one number" in failure(estimate, variable(value), 0.9, 2)


def test_a_mistake_of_an_estimate_may_lie_above_one():
    failure(estimate, variable(50), 0.5, 100, mistakes={50: "A percentage."})


@pytest.mark.parametrize(
    ("n_outcomes", "statistic"), [(2, 10.828), (3, 13.816), (14, 34.528), (101, 149.449)]
)
def test_the_chance_of_uneven_counts_is_the_tabled_one(n_outcomes, statistic):
    """Each statistic is the chi-squared table's for 1 in 1,000."""
    gap = math.sqrt(statistic * 1000 / 2)
    counts = [1000 + gap, 1000 - gap, *[1000] * (n_outcomes - 2)]
    assert chance_if_fair(counts) == pytest.approx(0.001, rel=1e-3)


def test_even_counts_are_no_surprise():
    assert chance_if_fair([7, 7, 7]) == 1


def test_fair_hands_look_uneven_as_often_as_it_says():
    rng = np.random.default_rng(0)
    hands = rng.random((1000, 200, 10)).argsort() < 5
    chances = [chance_if_fair(counts, per_draw=5) for counts in hands.sum(axis=1).tolist()]
    assert np.quantile(chances, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.04)
