from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

import poker_helpers as ph
from tests.helpers import kuhn_oracle as oracle

each_game = pytest.mark.parametrize(("n_cards", "bet"), [(2, 1), (3, 1), (3, 0.25), (4, 2.5)])


@pytest.mark.parametrize(
    ("moves", "with_higher", "with_lower"),
    [
        ("check check", 1, -1),
        ("check bet fold", -1, -1),
        ("check bet call", 3.5, -3.5),
        ("bet fold", 1, 1),
        ("bet call", 3.5, -3.5),
    ],
)
def test_payoffs(moves, with_higher, with_lower):
    assert moves in ph.KUHN_ENDINGS
    assert (ph.kuhn_payoff(4, 0, moves, 2.5), ph.kuhn_payoff(0, 4, moves, 2.5)) == (with_higher, with_lower)


def test_the_bot_cannot_be_beaten_in_either_seat():
    bot = ph.kuhn_bot()
    assert list(bot) == ph.kuhn_situations(3)
    assert oracle.best_gain(bot, "first", 3, 1) == pytest.approx(-1 / 18)
    assert oracle.best_gain(bot, "second", 3, 1) == pytest.approx(1 / 18)


@each_game
@pytest.mark.parametrize("seed", range(3))
def test_a_best_reply_gains_what_the_best_fixed_rule_does(n_cards, bet, seed):
    strategy = oracle.random_strategy(n_cards, seed)
    gains = []
    for seat, other_seat in [("first", "second"), ("second", "first")]:
        other = {situation: strategy[situation] for situation in ph.kuhn_situations(n_cards, other_seat)}
        reply = ph.kuhn_best_reply(other, seat, n_cards, bet)
        gains.append(oracle.best_gain(other, seat, n_cards, bet))
        assert reply.gain == pytest.approx(gains[-1])
        assert oracle.gain(reply.strategy, other, seat, n_cards, bet) == pytest.approx(gains[-1])
    assert ph.kuhn_exploitability(strategy, n_cards, bet) == pytest.approx(np.mean(gains))


@each_game
def test_a_regret_times_its_reach_is_what_changing_that_one_move_gains(n_cards, bet):
    strategy = oracle.random_strategy(n_cards, seed=7)
    visits = ph.kuhn_walk(strategy, n_cards, bet)
    assert set(visits) == set(strategy)
    for seat in ("first", "second"):
        before = oracle.gain(strategy, strategy, seat, n_cards, bet)
        for card, moves in oracle.situations(n_cards, seat):
            *regrets, reach = visits[card, moves]
            assert reach == (1 - strategy[card, ""] if moves == "check bet" else 1)
            for chance, regret in enumerate(regrets):
                after = oracle.gain(strategy | {(card, moves): chance}, strategy, seat, n_cards, bet)
                assert reach * regret == pytest.approx(after - before)


@pytest.mark.parametrize("half", [Fraction(1, 2), np.float32(0.5), np.float64(0.5), np.array(0.5)])
def test_a_chance_may_be_any_kind_of_number(half):
    situations = ph.kuhn_situations(3)
    walks = [ph.kuhn_walk(dict.fromkeys(situations, chance), 3, 1) for chance in (half, 0.5)]
    assert walks[0] == walks[1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ph.kuhn_payoff(1, 1, "bet call", 1), "only one of each card"),
        (lambda: ph.kuhn_payoff("K", 1, "bet call", 1), "whole numbers"),
        (lambda: ph.kuhn_payoff(0, 1, "check bet", 1), "cannot end with the moves 'check bet'"),
        (lambda: ph.kuhn_payoff(0, 1, "bet call", -1), "bet must be a number of at least 0"),
        (lambda: ph.kuhn_situations(1), "at least 2"),
        (lambda: ph.kuhn_situations(3, 1), "'first' or 'second'"),
        (lambda: ph.kuhn_walk(ph.kuhn_bot(), 4, 1), r"no chance for the situation \(3, ''\)"),
        (lambda: ph.kuhn_walk([0.5] * 12, 3, 1), "must be a dict"),
        (
            lambda: ph.kuhn_walk(ph.kuhn_bot() | {(1, "bet"): -0.5}, 3, 1),
            r"\(1, 'bet'\) must be a probability",
        ),
        (lambda: ph.kuhn_exploitability(ph.kuhn_bot() | {(1, ""): np.nan}), "but it is nan"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_the_tree_shows_each_ending_with_its_payoff():
    picture = ph.show_kuhn(2)
    labels = [node.text for node in ElementTree.fromstring(picture.svg).iterfind(".//{*}text")]
    for moves in ph.KUHN_ENDINGS:
        higher, lower = ph.kuhn_payoff(1, 0, moves, 2), ph.kuhn_payoff(0, 1, moves, 2)
        winner = "Higher card" if higher != lower else "First" if higher > 0 else "Second"
        assert labels[labels.index(f'"{moves}"') - 1] == f"{winner} wins {abs(higher)}"
