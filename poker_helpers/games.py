"""Play many games at once, as sums of the keys and masks in `tables`.

A game's outcome is the number of ways your pot is split: 1 for a win, 2 or more for a tie, 0 for a loss.
"""

from collections.abc import Iterator
from functools import lru_cache
from math import comb
from typing import NamedTuple

import numpy as np

from .tables import KEYS, MASKS, look_up

_CHUNK = 16_384  # Games at a time: memory stays flat, and the working arrays stay in the processor's cache.


class Groups(NamedTuple):
    """Many groups of cards, each reduced to its summed key and mask."""

    keys: np.ndarray
    masks: np.ndarray

    def plus(self, cards: list[int]) -> "Groups":
        return Groups(self.keys + KEYS[cards].sum(), self.masks + MASKS[cards].sum())

    def pick(self, which: np.ndarray | slice) -> "Groups":
        return Groups(self.keys[which], self.masks[which])


def _unseen(cards: list[int]) -> tuple[int, ...]:
    return tuple(card for card in range(52) if card not in cards)


def _subsets_by_last_card(deck: tuple[int, ...], size: int) -> Iterator[Groups]:
    if size == 0:
        yield Groups(np.zeros(1, dtype=np.int64), np.zeros(1, dtype=np.int64))
        return
    # In this order, the subsets of the first n cards come before all the others.
    smaller = _subsets(deck, size - 1)
    for n in range(size - 1, len(deck)):
        card, count = deck[n], comb(n, size - 1)
        yield Groups(smaller.keys[:count] + KEYS[card], smaller.masks[:count] + MASKS[card])


@lru_cache(maxsize=8)
def _subsets(deck: tuple[int, ...], size: int) -> Groups:
    """Every group of `size` cards from the deck."""
    keys, masks = zip(*_subsets_by_last_card(deck, size), strict=True)
    return Groups(np.concatenate(keys), np.concatenate(masks))


def every_game(hand: list[int], others: list[list[int]], board: list[int]) -> Iterator[np.ndarray]:
    """The outcome for each way to finish the board, in chunks."""
    deck = _unseen(sum(others, hand + board))
    missing = 5 - len(board)
    # From the flop on there are so few boards that one chunk is far quicker than many.
    for endings in [_subsets(deck, missing)] if missing <= 2 else _subsets_by_last_card(deck, missing):
        strengths = np.array([look_up(*endings.plus(cards + board)) for cards in [hand, *others]])
        on_top = strengths == strengths.max(axis=0)
        yield on_top[0] * on_top.sum(axis=0, dtype=np.int8)


def random_games(
    hand: list[int], opponents: int, board: list[int], games: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """The outcomes of independent random games, in chunks."""
    deck = _unseen(hand + board)
    missing = 5 - len(board)
    pairs = _subsets(deck, 2)
    fronts = _subsets(deck, min(missing, 3)).plus(board)
    backs = _subsets(deck, max(missing - 3, 0))
    while games > 0:
        boards, holes = _deal_heads_up(fronts, backs, pairs, min(_CHUNK, 2 * games + 16), games, rng)
        mine = look_up(*boards.plus(hand))
        theirs = look_up(boards.keys + holes.keys, boards.masks + holes.masks)
        ways = (mine >= theirs).view(np.int8) + (mine == theirs).view(np.int8)
        taken = boards.masks | holes.masks
        for _ in range(opponents - 1):
            live = np.flatnonzero(ways != 0)
            holes = _deal_around(pairs, taken[live], rng)
            taken[live] |= holes.masks
            lead = mine[live] - look_up(boards.keys[live] + holes.keys, boards.masks[live] + holes.masks)
            ways[live] = (ways[live] + (lead == 0)) * (lead >= 0)
        games -= len(ways)
        yield ways


def _deal_heads_up(
    fronts: Groups, backs: Groups, pairs: Groups, tries: int, most: int, rng: np.random.Generator
) -> tuple[Groups, Groups]:
    """Boards (drawn in two parts) and one opponent's cards. Tries that use a card twice are dropped."""
    front, back, hole = (rng.integers(len(part.keys), size=tries) for part in (fronts, backs, pairs))
    front_masks, back_masks, hole_masks = fronts.masks[front], backs.masks[back], pairs.masks[hole]
    board_masks = front_masks | back_masks
    fair = np.flatnonzero((front_masks & back_masks) | (board_masks & hole_masks) == 0)[:most]
    boards = Groups(fronts.keys[front] + backs.keys[back], board_masks)
    return boards.pick(fair), pairs.pick(hole[fair])


def _deal_around(pairs: Groups, taken: np.ndarray, rng: np.random.Generator) -> Groups:
    """Two more cards for each game, redrawn until neither is taken."""
    hole = rng.integers(len(pairs.keys), size=len(taken))
    clashes = np.flatnonzero(pairs.masks[hole] & taken != 0)
    while len(clashes):
        hole[clashes] = redrawn = rng.integers(len(pairs.keys), size=len(clashes))
        clashes = clashes[np.flatnonzero(pairs.masks[redrawn] & taken[clashes] != 0)]
    return pairs.pick(hole)
