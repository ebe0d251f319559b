"""The checks of the lessons' exercises. Spoilers inside!

They live here because in a notebook any name, even `sum`, may have been given to something else.
"""

from .cards_and_hands import check_card, check_just_better, check_nuts, check_standing, check_winners
from .counting import check_faces, check_heart_comes, check_one_suit, check_strangers, check_two_and_two
from .deciding import check_bluffing, check_break_even, check_queen_calls, check_safe_bankroll, check_sessions
from .reading import check_ace_king, check_checked, check_gutshot, check_independent, check_likeliest
from .simulation import check_ace_cracker, check_crowd, check_minutes, check_overcard, check_typical_error

__all__ = [
    "check_ace_cracker",
    "check_ace_king",
    "check_bluffing",
    "check_break_even",
    "check_card",
    "check_checked",
    "check_crowd",
    "check_faces",
    "check_gutshot",
    "check_heart_comes",
    "check_independent",
    "check_just_better",
    "check_likeliest",
    "check_minutes",
    "check_nuts",
    "check_one_suit",
    "check_overcard",
    "check_queen_calls",
    "check_safe_bankroll",
    "check_sessions",
    "check_standing",
    "check_strangers",
    "check_two_and_two",
    "check_typical_error",
    "check_winners",
]
