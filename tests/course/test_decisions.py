"""The decisions assignment: the numbers in its prose, its file of results, and its hidden tests' strength."""

from statistics import NormalDist, fmean, stdev

import numpy as np
import pytest

import poker_helpers as ph
from tests.course import trials
from tests.helpers import kuhn_oracle
from tools import make_results

NAME = "decisions"


def says(cell_id, *phrases):
    return trials.says(NAME, cell_id, *phrases)


def ruin(bankroll, goal, p):
    """By a very high power of the matrix that takes one bet."""
    moves = p * np.eye(goal + 1, k=1) + (1 - p) * np.eye(goal + 1, k=-1)
    moves[[0, goal]] = np.eye(goal + 1)[[0, goal]]
    return np.linalg.matrix_power(moves, 2**17)[bankroll, 0]


def interval(results):
    margin = 1.96 * stdev(results) / len(results) ** 0.5
    return fmean(results) - margin, fmean(results) + margin


def test_the_examples():
    assert says("question_call_value", f"which is `{fmean([80, -20, -20, -20]):g}`")
    assert says("question_bluff_value", f"is `{fmean([100, 100, -50, -50, -50]):g}`")
    assert says("question_risk_of_ruin", f"about `{ruin(10, 20, 0.53):.4f}`")
    assert says("question_win_rate_interval", "`({:.1f}, {:.1f})`".format(*interval([10, 30])))
    assert 2 * NormalDist().cdf(1.96) - 1 == pytest.approx(0.95, abs=1e-4)
    assert says("question_kuhn_value", "the value is −1/18")
    assert kuhn_oracle.value(ph.kuhn_bot(), ph.kuhn_bot(), 3, 1) == pytest.approx(-1 / 18)
    assert ph.kuhn_walk(dict.fromkeys(ph.kuhn_situations(3), 0.5), 3, 1)[2, "bet"].regret_in > 0


def test_the_results_are_the_helpers_and_tell_their_story():
    assert make_results.FILE.read_text("utf-8") == make_results.results_text(), "run tools/make_results.py"
    ines, jomo, kai = trials.reference_names(NAME)["sessions"].values()
    assert (len(ines), len(jomo), len(kai)) == (15, 600, 60) and fmean(ines) > fmean(jomo)
    stated = "about {:.0f} to {:.0f} and {:.1f} to {:.1f}".format(*interval(ines), *interval(jomo))
    assert says(
        "luck_or_skill", stated.replace("-", "−"), "interval, {:.1f} to {:.1f}".format(*interval(kai))
    )
    needed = next(n for n in range(15, 1000) if 1.96 * stdev(ines) / n**0.5 < fmean(ines))
    assert says("luck_or_skill", f"{stdev(ines):.1f} / {fmean(ines):.1f}", f"about {needed} sessions")
    assert 1 - NormalDist().cdf(1.96) == pytest.approx(1 / 40, abs=1e-4)


def test_the_hidden_tests_agree_with_other_methods():
    others = {"risk_of_ruin": ruin, "win_rate_interval": interval, "kuhn_value": kuhn_oracle.value}
    assert trials.failing_tests(NAME, others) == []


def test_nothing_can_be_looked_up():
    def from_the_book(n_cards, bet, iterations):
        return {
            (card, moves): ph.kuhn_bot()[3 * card // n_cards, moves]
            for card, moves in ph.kuhn_situations(n_cards)
        }

    for constant in (0, 0.5, -1 / 18, (0.4, 39.6)):
        answers = dict.fromkeys(trials.questions(NAME), lambda *_, same=constant: same)
        assert trials.points_with(NAME, answers | {"kuhn_strategy": from_the_book}) == 0


def test_the_points_fall_as_a_strategy_gets_easier_to_exploit():
    right = trials.reference(NAME, "kuhn_strategy")
    scores = []
    for rounds in (5, 40, 150, 2000):
        cut_short = right.replace("range(iterations)", f"range({rounds})")
        scores.append(trials.run(NAME, "kuhn_strategy", cut_short).score)
    assert scores == sorted(set(scores)) and (scores[0], scores[-1]) == (0, 3)


def test_with_thirteen_cards_the_program_bluffs_with_the_lowest():
    strategy = trials.reference_names(NAME)["kuhn_strategy"](13, 1, 1000)
    bets = [strategy[card, "check"] for card in range(13)]
    assert bets[0] > 0.9 and bets[12] > 0.9 and max(bets[3:7]) < 0.1
