"""Cards, dealing, hand strength, odds and pictures for the poker probability course.

>>> describe("Kh Kd 5s 5c 9h 3d 2c")
'Two Pair, kings and fives, nine kicker'
"""

from .cards import cardIntToName, cardNameToInt, parse_cards
from .dealing import generateDealerCards, generatePlayersCards
from .pictures import Picture, show
from .showdown import compareTwoPlayers
from .strength import best_five, category, describe, evaluate
from .tables import CATEGORIES

__all__ = [
    "CATEGORIES",
    "Picture",
    "best_five",
    "cardIntToName",
    "cardNameToInt",
    "category",
    "compareTwoPlayers",
    "describe",
    "evaluate",
    "generateDealerCards",
    "generatePlayersCards",
    "parse_cards",
    "show",
]
