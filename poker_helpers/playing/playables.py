"""The data that each playable starts from."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from .. import svg
from ..cards import NAMES, brief, parse_cards
from ..inputs import read_count, read_probability, read_table
from ..kuhn import kuhn_bot
from ..odds import starting_hands
from ..ranges import combos

_STREETS = {"Before the flop": 0, "On the flop": 3, "On the turn": 4, "On the river": 5}  # cards on the board
_MOST_CHIPS = 100
_GAP = 8  # around a card


@dataclass(frozen=True, repr=False)
class Playable:
    """What the `play_` functions return. End a cell with it, or pass it to `display`."""

    name: str  # of its script
    settings: dict[str, Any]
    text: str  # for wherever scripts do not run

    def _repr_html_(self) -> str:
        folder = Path(__file__).parent
        script = "".join((folder / f"{name}.js").read_text("utf-8") for name in ("playable", self.name))
        tag = f"poker-{self.name}"
        settings = escape(json.dumps(self.settings, separators=(",", ":")))
        # The braces keep the script's names to itself, so that a page can hold several.
        return (
            f'<{tag} data-settings="{settings}"><p>{escape(self.text)}</p></{tag}>'
            f"<script>{{\n{script}}}</script>"
        )

    def __repr__(self) -> str:
        return self.text


def play_kuhn() -> Playable:
    """Play three-card Kuhn poker against the bot, and then see what your way of playing gives away.

    >>> play_kuhn()
    A game of Kuhn poker against a bot. Run this cell in a notebook to play.
    """
    bot: dict[str, list[float]] = {}
    for (_card, moves), chance in kuhn_bot().items():
        bot.setdefault(moves, []).append(chance)
    return _playable("kuhn", {"bot": bot}, "A game of Kuhn poker against a bot.")


def play_bankroll(bankroll: int = 10, p: float = 0.53) -> Playable:
    """Follow a hundred players who bet one chip at a time, with sliders for their chips and their chance."""
    settings = {
        "bankroll": read_count(bankroll, "bankroll", _MOST_CHIPS),
        "mostChips": _MOST_CHIPS,
        "p": read_probability(p, "p"),
    }
    return _playable("bankroll", settings, "A hundred possible futures of one bankroll, with sliders.")


def play_range(hand: Any, board: Any, bet_chance: Callable[[str, str], float]) -> Playable:
    """Choose an opponent's move on each street, and watch their range change.

    You hold `hand`, and `board` has the 3 to 5 cards that will come. `bet_chance(holding, board)` gives the
    chance that they bet with two cards, on the board so far. Both are strings of names.
    """
    mine, _, shared = read_table(hand, (), board, "opponents")
    if len(shared) < 3:
        raise ValueError(f"board must hold 3 to 5 cards, but it holds {len(shared)}.")
    if not callable(bet_chance):
        raise ValueError(f"bet_chance must be a function, but it is {brief(bet_chance)}.")
    streets = {street: shared[:size] for street, size in _STREETS.items() if size <= len(shared)}
    names = list(starting_hands())
    holdings = [(row, holding) for row, name in enumerate(names) for holding in combos(name)]
    rows = [row for row, _ in holdings]

    # How likely each move is with each holding. One that needs a card in sight can make neither.
    likelihoods = []
    for cards in streets.values():
        moves = [_chances_of_moves(holding, mine, cards, bet_chance) for _, holding in holdings]
        likelihoods.append(dict(zip(("check", "bet"), np.transpose(moves), strict=True)))

    charts = {}
    for length in range(len(streets) + 1):
        # A chart is shown beside the cards of the street that comes next.
        in_sight = likelihoods[min(length, len(streets) - 1)]
        is_possible = in_sight["check"] + in_sight["bet"]
        for line in product(("check", "bet"), repeat=length):
            factors = [likelihoods[street][move] for street, move in enumerate(line)]
            charts[" ".join(line)] = _chart(rows, np.prod([is_possible, *factors], axis=0))

    settings = {
        "names": names,
        "charts": charts,
        "hand": _row_of_cards(mine, places=2),
        "streets": [
            {"name": name, "board": _row_of_cards(cards, places=5)} for name, cards in streets.items()
        ],
    }
    return _playable("range", settings, "A range chart that changes with each bet.")


def _playable(name: str, settings: dict[str, Any], description: str) -> Playable:
    return Playable(name, settings, f"{description} Run this cell in a notebook to play.")


def _row_of_cards(cards: list[int], places: int) -> str:
    """A picture of some cards, and of the places that are still empty."""
    step = svg.CARD_WIDTH + _GAP
    parts = [svg.card_face(card, _GAP + place * step, _GAP) for place, card in enumerate(cards)]
    parts += [svg.empty_place(_GAP + place * step, _GAP) for place in range(len(cards), places)]
    title = " ".join(NAMES[card] for card in cards) or "No cards yet"
    return svg.felt(parts, places * step + _GAP, svg.CARD_HEIGHT + 2 * _GAP, title)


def _chances_of_moves(
    holding: str, mine: list[int], board: list[int], bet_chance: Callable[[str, str], float]
) -> tuple[float, float]:
    """The chances that a holding checks, and that it bets."""
    if not {*mine, *board}.isdisjoint(parse_cards(holding).tolist()):
        return 0.0, 0.0
    board_names = " ".join(NAMES[card] for card in board)
    call = f"bet_chance({holding!r}, {board_names!r})"
    chance = read_probability(bet_chance(holding, board_names), call)
    return 1 - chance, chance


def _chart(rows: list[int], weights: np.ndarray) -> list[float] | None:
    """Each name's share of the weights in percent, or None for moves that this opponent never makes."""
    totals = np.bincount(rows, weights)
    if not totals.any():
        return None
    # Three digits keep the notebook small, and a tiny share still differs from none.
    return [float(f"{share:.3g}") for share in 100 * totals / totals.sum()]
