"""Cards, odds, ranges, Kuhn poker and pictures for the poker probability course.

>>> describe("Kh Kd 5s 5c 9h 3d 2c")
'Two Pair, kings and fives, nine kicker'
"""

from .cards import cardIntToName, cardNameToInt, parse_cards
from .dealing import generateDealerCards, generatePlayersCards
from .exercises import check_answer, check_function
from .kuhn import KUHN_ENDINGS, kuhn_bot, kuhn_payoff, kuhn_situations
from .kuhn_picture import show_kuhn
from .kuhn_regrets import kuhn_best_reply, kuhn_exploitability, kuhn_walk
from .money import simulate_bankrolls, simulate_results
from .money_plots import plot_bankrolls, plot_results
from .odds import Odds, exact_odds, simulate_odds, simulate_wins, starting_hands
from .pictures import Picture, show
from .playing import Playable, play_bankroll, play_kuhn, play_range
from .plots import plot_convergence, plot_range, plot_starting_hands
from .ranges import combos
from .showdown import compareTwoPlayers
from .strength import best_five, category, describe, evaluate
from .tables import CATEGORIES

__all__ = [
    "CATEGORIES",
    "KUHN_ENDINGS",
    "Odds",
    "Picture",
    "Playable",
    "best_five",
    "cardIntToName",
    "cardNameToInt",
    "category",
    "check_answer",
    "check_function",
    "combos",
    "compareTwoPlayers",
    "describe",
    "evaluate",
    "exact_odds",
    "generateDealerCards",
    "generatePlayersCards",
    "kuhn_best_reply",
    "kuhn_bot",
    "kuhn_exploitability",
    "kuhn_payoff",
    "kuhn_situations",
    "kuhn_walk",
    "parse_cards",
    "play_bankroll",
    "play_kuhn",
    "play_range",
    "plot_bankrolls",
    "plot_convergence",
    "plot_range",
    "plot_results",
    "plot_starting_hands",
    "show",
    "show_kuhn",
    "simulate_bankrolls",
    "simulate_odds",
    "simulate_results",
    "simulate_wins",
    "starting_hands",
]
