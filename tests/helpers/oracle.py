"""A slow judge that shares nothing with the package, and random deals to try it on."""

from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

DATA = Path(__file__).parents[3] / "shared" / "data"


def outside(name):
    if not (DATA / name).exists():
        pytest.skip(f"the outside data file shared/data/{name} is absent")
    return (DATA / name).read_text(encoding="utf-8")


def deals(count, size, seed=0, deck=range(52)):
    decks = np.tile(np.array(deck), (count, 1))
    return np.random.default_rng(seed).permuted(decks, axis=1)[:, :size]


def value(cards):
    """Something that sorts as the best five of the cards do."""
    return max(map(_value_of_five, combinations(map(int, cards), 5)))


def _value_of_five(cards):
    groups = sorted(((n, rank) for rank, n in Counter(card // 4 for card in cards).items()), reverse=True)
    shape, ranks = zip(*groups, strict=True)
    if ranks == (12, 3, 2, 1, 0):
        ranks = (3, 2, 1, 0, -1)
    straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    flush = len({card % 4 for card in cards}) == 1
    if straight or flush:
        shape = (5,) if straight and flush else (3, 1, 3) if flush else (3, 1, 2)
    return shape, ranks
