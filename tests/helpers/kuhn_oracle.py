"""Kuhn poker by brute force, sharing nothing with the package."""

from itertools import permutations, product

import numpy as np

MOVES = {"first": ("", "check bet"), "second": ("check", "bet")}


def situations(n_cards, seat):
    return [(card, moves) for card in range(n_cards) for moves in MOVES[seat]]


def random_strategy(n_cards, seed):
    both = situations(n_cards, "first") + situations(n_cards, "second")
    return dict(zip(both, np.random.default_rng(seed).random(len(both)).tolist(), strict=True))


def value(first, second, n_cards, bet):
    """The first player's expected gain."""
    gains = []
    for mine, theirs in permutations(range(n_cards), 2):
        showdown = 1 if mine > theirs else -1
        called = (1 + bet) * showdown
        facing_bet = mix(first[mine, "check bet"], called, -1)
        after_check = mix(second[theirs, "check"], facing_bet, showdown)
        gains.append(mix(first[mine, ""], mix(second[theirs, "bet"], called, 1), after_check))
    return sum(gains) / len(gains)


def mix(chance, if_so, if_not):
    return chance * if_so + (1 - chance) * if_not


def gain(own, other, seat, n_cards, bet):
    return value(own, other, n_cards, bet) if seat == "first" else -value(other, own, n_cards, bet)


def best_gain(other, seat, n_cards, bet):
    """The most that any fixed rule gains in this seat."""
    own = situations(n_cards, seat)
    rules = (dict(zip(own, choices, strict=True)) for choices in product((0, 1), repeat=len(own)))
    return max(gain(rule, other, seat, n_cards, bet) for rule in rules)
