"""The lookup tables behind every hand's strength, built once, at import.

Each card has a key, and a hand's key is the sum of its cards' keys. The low bits of that sum identify
the hand's ranks, and the high bits count its suits.
"""

from itertools import combinations

import numpy as np

CATEGORIES = (
    "High Card",
    "One Pair",
    "Two Pair",
    "Three of a Kind",
    "Straight",
    "Flush",
    "Full House",
    "Four of a Kind",
    "Straight Flush",
    "Royal Flush",
)

# Kenneth Shackleton's weights (SKPokerEval): hands of one size with different ranks have different sums.
RANK_WEIGHTS = (0, 1, 5, 22, 98, 453, 2031, 8698, 22854, 83661, 262349, 636345, 1479181)
RANK_BITS = (1 << 23) - 1
SUIT_SHIFT = 23
# Each suit has a four-bit counter. It starts at 3, so the fifth card of the suit sets its top bit.
# That idea is from OMPEval.
EMPTY_KEY = 0x3333 << SUIT_SHIFT
FLUSH_BITS = 0x8888 << SUIT_SHIFT

KEYS = np.array([RANK_WEIGHTS[c // 4] + (1 << SUIT_SHIFT + 4 * (c % 4)) for c in range(52)], dtype=np.int64)
# A mask has one bit for each card: 13 bits of clubs, then diamonds, hearts and spades.
MASKS = np.array([1 << 13 * (c % 4) + c // 4 for c in range(52)], dtype=np.int64)
ONE_SUIT = (1 << 13) - 1

Pattern = tuple[int, ...]


def _patterns(*groups: tuple[int, int]) -> list[Pattern]:
    """Every way to give ranks to groups of (how many ranks, copies of each), weakest first."""
    patterns: list[Pattern] = [()]
    for n_ranks, copies in groups:
        patterns = [
            start + tuple(sorted(chosen * copies, reverse=True))
            for start in patterns
            for chosen in combinations([rank for rank in range(13) if rank not in start], n_ranks)
        ]
    return sorted(patterns)


def _ladder() -> list[list[Pattern]]:
    """For each category, the ranks of its hands, weakest first."""
    runs = [tuple((top - step) % 13 for step in range(5)) for top in range(3, 13)]
    taken = {tuple(sorted(run, reverse=True)) for run in runs}
    loose = [pattern for pattern in _patterns((5, 1)) if pattern not in taken]
    paired = [_patterns((1, 2), (3, 1)), _patterns((2, 2), (1, 1)), _patterns((1, 3), (2, 1))]
    crowded = [_patterns((1, 3), (1, 2)), _patterns((1, 4), (1, 1))]
    return [loose, *paired, runs, loose, *crowded, runs[:-1], runs[-1:]]


_LADDER = _ladder()
# Both are indexed by strength, which starts at 1.
PATTERNS = np.array([(0,) * 5] + [pattern for rung in _LADDER for pattern in rung])
CATEGORY_INDEX = np.array([0] + [index for index, rung in enumerate(_LADDER) for _ in rung])
SUITED = np.array(["Flush" in name for name in CATEGORIES])[CATEGORY_INDEX]
STRONGEST = len(PATTERNS) - 1


def _rank_tables() -> dict[int, np.ndarray]:
    """Strength by sum of rank weights, suits aside, for hands of five, six and seven cards."""
    weights = np.array(RANK_WEIGHTS)
    strengths = np.flatnonzero(~SUITED)[1:]
    sums = weights[PATTERNS[strengths]].sum(axis=1)
    counts = (PATTERNS[strengths, :, None] == np.arange(13)).sum(axis=1, dtype=np.int8)
    tables = {5: np.zeros(sums.max() + 1, dtype=np.int16)}
    tables[5][sums] = strengths
    for size in (6, 7):
        # A hand is as strong as the best of the hands with one card fewer.
        smaller, rank = np.nonzero(counts < 4)
        grown = sums[smaller] + weights[rank]
        tables[size] = np.zeros(grown.max() + 1, dtype=np.int16)
        np.maximum.at(tables[size], grown, tables[size - 1][sums][smaller])
        if size < 7:
            sums, first = np.unique(grown, return_index=True)
            counts = counts[smaller[first]] + np.eye(13, dtype=np.int8)[rank[first]]
    return tables


def _flush_table() -> np.ndarray:
    """Strength by the 13-bit mask of one suit; 0 where the suit has fewer than five cards."""
    table = np.zeros(ONE_SUIT + 1, dtype=np.int16)
    strengths = np.flatnonzero(SUITED)
    table[(1 << PATTERNS[strengths]).sum(axis=1)] = strengths
    masks = np.arange(ONE_SUIT + 1)
    for rank in range(13):
        table = np.maximum(table, table[masks & ~(1 << rank)])
    return table


BY_RANKS = _rank_tables()
BY_SUIT_MASK = _flush_table()


def look_up(keys: np.ndarray, masks: np.ndarray, size: int = 7) -> np.ndarray:
    """The strengths of hands of `size` cards, from flat arrays of their summed keys and masks."""
    strengths = BY_RANKS[size].take(keys & RANK_BITS)
    flushes = np.flatnonzero((keys + EMPTY_KEY) & FLUSH_BITS != 0)
    # Seven cards with a flush have no room for a full house or four of a kind, so the flush stands.
    strengths[flushes] = flush_strengths(masks.take(flushes))
    return strengths


def flush_strengths(masks: np.ndarray) -> np.ndarray:
    # Only one suit can have five cards, and the others look up 0.
    suits = (masks >> np.arange(0, 52, 13)[:, None]) & ONE_SUIT
    return BY_SUIT_MASK.take(suits).max(axis=0)
