"""Cards, dealing, hand strength, odds and pictures for the poker probability course.

>>> describe("Kh Kd 5s 5c 9h 3d 2c")
'Two Pair, kings and fives, nine kicker'
"""

from .cards import cardIntToName, cardNameToInt, parse_cards
from .dealing import generateDealerCards, generatePlayersCards
from .exercises import check_answer, check_function
from .odds import Odds, exact_odds, simulate_odds, simulate_wins, starting_hands
from .pictures import Picture, show
from .plots import plot_convergence, plot_starting_hands
from .showdown import compareTwoPlayers
from .strength import best_five, category, describe, evaluate
from .tables import CATEGORIES

__all__ = [
    "CATEGORIES",
    "Odds",
    "Picture",
    "best_five",
    "cardIntToName",
    "cardNameToInt",
    "category",
    "check_answer",
    "check_function",
    "compareTwoPlayers",
    "describe",
    "evaluate",
    "exact_odds",
    "generateDealerCards",
    "generatePlayersCards",
    "parse_cards",
    "plot_convergence",
    "plot_starting_hands",
    "show",
    "simulate_odds",
    "simulate_wins",
    "starting_hands",
]
