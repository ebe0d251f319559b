"""Each number in the prose of lesson 5, found by another method than the lesson's."""

import re
from itertools import product
from math import sqrt
from statistics import NormalDist

import numpy as np
import pytest

import poker_helpers as ph
from tests.helpers.kuhn_oracle import best_gain, value
from tests.helpers.oracle import value as strength
from tests.lessons.lessons import printed, read, run_cells, says

LESSON = "5-call-fold-or-bluff"


def output_of(cell_id):
    return next(printed(cell) for cell in read(LESSON).cells if cell.id == cell_id)


def ruin_within(bets, bankroll, p=0.53, goal=None):
    """The exact risk, by moving the chance of each number of chips along, bet by bet."""
    chances = np.zeros((goal or bankroll + bets) + 1)
    chances[bankroll] = 1
    for _ in range(bets):
        playing = chances[1:-1].copy()
        chances[1:-1] = 0
        chances[:-2] += (1 - p) * playing
        chances[2:] += p * playing
    return chances[0]


def test_the_call_on_the_turn():
    seen = ph.parse_cards("9s 8s 7h 6d Kc 2h")
    hits = [strength([*seen, river])[0] == (3, 1, 2) for river in np.setdiff1d(range(52), seen)]
    assert says(LESSON, "value-intro", f"{sum(hits)} outs comes, among the {len(hits)} cards")
    gain = np.mean([90 if hit else -30 for hit in hits])
    assert output_of("value").count(f"{gain:.1f}") == 2
    assert says(LESSON, "odds-intro", f"loses about {-gain:.0f} chips")
    assert says(LESSON, "break-even-question", f"about {np.mean(hits):.0%}", "zero at 25%", "3 to 1")
    assert sum([90, -30, -30, -30]) == sum([150, *[-30] * 5]) == 0
    assert 1 / 6 < np.mean(hits) < 0.18  # The exercise's check says that the outs would just do.


def test_luck_and_skill_in_one_bet():
    gains = [1] * 53 + [-1] * 47
    assert f"gains {np.mean(gains):.2f}" in output_of("variance")
    assert f"deviation of {np.std(gains):.3f}" in output_of("variance")
    assert says(LESSON, "paths-intro", f"about {np.std(gains) / np.mean(gains):.0f} times the skill")


def test_the_risks_of_ruin():
    risks = [ruin_within(1000, bankroll) for bankroll in (10, 20, 30, 40)]
    assert [round(100 * risk) for risk in risks] == [30, 9, 2, 1]  # as the exercise's check says
    assert np.divide(risks[1:], risks[:-1]) == pytest.approx(0.3, abs=0.05)
    assert says(LESSON, "ruin-intro", "about three in ten", "most of them early on")
    assert ruin_within(200, 10) > 0.75 * risks[0]
    assert output_of("ruin").count(f"{ruin_within(200, 1, goal=3):.2f}") == 2


def test_how_long_skill_takes_to_show():
    def sessions(rate):
        return next(n for n in range(1, 5000) if 2 * 80 / sqrt(n) <= rate)

    assert says(LESSON, "sessions-question", f"n = {sessions(5):,}".replace(",", "{,}"), "over 100,000 hands")
    assert 100_000 < 100 * sessions(5) < 110_000 and sessions(10) == 256
    rng = np.random.default_rng(0)
    means = np.array([ph.simulate_results(5, 80, sessions(5), rng).mean() for _ in range(2000)])
    assert np.mean(means > 5) == pytest.approx(0.5, abs=0.04)  # "an even chance"
    assert np.mean(abs(means - 5) < 5) == pytest.approx(0.95, abs=0.02)

    shown = run_cells(LESSON, "skill", np=np, ph=ph)
    is_outside = {name: abs(shown[name]) > shown["reach_of_luck"] for name in ("skilful", "unskilled")}
    assert not is_outside["skilful"][9:500].any() and is_outside["skilful"][1000:].all()
    assert not is_outside["unskilled"][9:].any()


def test_most_players_lose():
    skills = NormalDist(-6, 5)
    rates = [skills.inv_cdf((step + 0.5) / 1000) for step in range(1000)]
    ahead = {rate: 1 - NormalDist(100 * rate, 80 * sqrt(100)).cdf(0) for rate in rates}
    share_ahead = sum(ahead.values()) / 1000
    lucky = sum(chance for rate, chance in ahead.items() if rate < 0) / sum(ahead.values())
    shown = [int(number) / 100 for number in re.findall(r"(\d+)%", output_of("rake"))]
    assert shown == pytest.approx([share_ahead, lucky], abs=0.025)
    assert says(LESSON, "help", "About a quarter are ahead", "most of those are losing")
    assert share_ahead == pytest.approx(1 / 4, abs=0.02) and lucky > 0.6


def test_it_says_that_most_players_lose_and_where_to_get_help():
    assert says(LESSON, "help", "**Most people who play poker for money lose**", "gamblingtherapy.org")


def test_how_often_to_bluff():
    bluffer = run_cells(LESSON, "honest", ph=ph)["bluffer"]
    losses = [best_gain(bluffer(thirtieths / 30), "second", 3, 1) for thirtieths in range(31)]
    assert np.argmin(losses) == 10
    assert [losses[0], losses[10], losses[30]] == pytest.approx([2 / 18, 1 / 18, 5 / 18])
    assert says(
        LESSON, "queen-question", "twice as much", "five times as much", "1/18", f"{100 / 18:.1f} in 100"
    )
    assert [ph.kuhn_best_reply(bluffer(share), "second").strategy[1, "bet"] for share in (0.3, 0.4)] == [0, 1]


@pytest.mark.parametrize(("jacks", "bluffing", "gain"), [(2, 1 / 4, 0), (3, 1 / 3, 1 / 3)])
def test_what_the_queen_faces(jacks, bluffing, gain):
    """Of six jacks and six kings, these bet."""
    bets = ["jack"] * jacks + ["king"] * 6
    assert bets.count("jack") / len(bets) == bluffing
    calls, folds = (
        np.mean([-ph.kuhn_payoff(0 if card == "jack" else 2, 1, moves, 1) for card in bets])
        for moves in ("bet call", "bet fold")
    )
    assert calls - folds == pytest.approx(gain)
    assert says(LESSON, "queen-question", "a bluff one time in four", "call 1 to win a pot of 3")


def test_no_fixed_rule_is_best_and_none_beats_the_bot():
    situations = ph.kuhn_situations(3, "first")
    for choices in product((0, 1), repeat=6):
        fixed = dict(zip(situations, choices, strict=True))
        assert ph.kuhn_best_reply(fixed, "second").gain > 1 / 18 + 0.01
        assert value(fixed, ph.kuhn_bot(), 3, 1) < -1 / 18 + 1e-12
