"""The names of starting hands, such as "AKs", and the combinations of two cards that each stands for."""

from itertools import combinations, permutations
from typing import Any

from .cards import RANKS, SUITS, brief


def combos(name: str) -> list[str]:
    """Every way to hold a starting hand, from a full deck. The higher rank comes first in each.

    >>> combos("AKs")
    ['Ac Kc', 'Ad Kd', 'Ah Kh', 'As Ks']
    """
    name = read_name(name)
    if name.endswith("s"):
        suits = [(suit, suit) for suit in SUITS]
    elif name.endswith("o"):
        suits = list(permutations(SUITS, 2))
    else:
        suits = list(combinations(SUITS, 2))
    return [f"{name[0]}{first} {name[1]}{second}" for first, second in suits]


def read_name(name: Any) -> str:
    """A starting hand's name as the chart spells it. Either case will do, and the ranks in either order."""
    text = name.strip().upper().replace("10", "T") if isinstance(name, str) else ""
    ranks, suffix = text[:2], text[2:].lower()
    has_ranks = len(ranks) == 2 and all(rank in RANKS for rank in ranks)
    if not has_ranks or suffix not in ([""] if ranks[0] == ranks[1] else ["s", "o"]):
        raise ValueError(
            f"{brief(name)} is not the name of a starting hand. Write a pair as 'QQ', and other hands as "
            "'AKs' (suited) or 'AKo' (offsuit)."
        )
    return "".join(sorted(ranks, key=RANKS.index, reverse=True)) + suffix
