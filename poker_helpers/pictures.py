"""Show cards, or a whole table: a picture in a notebook and text in a terminal."""

from dataclasses import dataclass
from typing import Any

from . import svg
from .cards import NAMES, RANK_WORDS, SUIT_WORDS, is_group, is_whole, read_cards
from .inputs import holds_rows, read_table
from .strength import best_five, describe

_MARGIN = 16
_STEP = svg.CARD_WIDTH + 7
_PER_LINE = 13
_SMALL = 0.62


@dataclass(frozen=True, repr=False)
class Picture:
    """What `show` returns. End a cell with it, or pass it to `display` or `print`."""

    svg: str
    text: str

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        # Jupyter hides saved SVG output until a notebook is trusted, but it shows an <img>.
        return svg.as_image(self.svg)

    def __repr__(self) -> str:
        return self.text


def show(cards: Any, opponents: Any = None, board: Any = None) -> Picture:
    """Draw cards, given by name or number. With `opponents` or `board`, draw a table where `cards` are yours.

    >>> show("Kh Kd 5s 5c 9h 3d")
    Kh* Kd* 5s* 5c* 9h* 3d  Two Pair, kings and fives, nine kicker
    * marks the five cards that play
    """
    if opponents is not None or board is not None:
        return _table(*read_table(cards, () if opponents is None else opponents, board, "opponents"))
    if is_group(cards):
        cards = list(cards)
        if holds_rows(cards):
            return _rows([read_cards(row, f"cards[{index}]") for index, row in enumerate(cards)])
    return _rows([read_cards([cards] if is_whole(cards) else cards, "cards")])


def _best(cards: list[int]) -> tuple[list[int], str]:
    """The five cards that play and their description, where the cards make a hand."""
    return (best_five(cards).tolist(), describe(cards)) if 5 <= len(cards) <= 7 else ([], "")


def _written(cards: list[int], marked: list[int]) -> str:
    return " ".join(NAMES[card] + "*" * (card in marked) for card in cards)


def _spoken(cards: list[int]) -> str:
    return ", ".join(f"{RANK_WORDS[card // 4]} of {SUIT_WORDS[card % 4]}" for card in cards) or "no cards"


def _spoken_best(five: list[int], description: str) -> str:
    return f" {description}. Playing: {_spoken(five)}." if five else ""


def _faces(cards: list[int], marked: list[int], x: float, y: float) -> list[str]:
    return [svg.card_face(card, x + place * _STEP, y, card in marked) for place, card in enumerate(cards)]


def _rows(rows: list[list[int]]) -> Picture:
    parts, lines, spoken = [], [], []
    width, y = 0.0, _MARGIN
    for cards in rows:
        five, description = _best(cards)
        marked = five if len(cards) > 5 else []
        caption = description if cards else "no cards"
        for start in range(0, len(cards), _PER_LINE):
            parts += _faces(cards[start : start + _PER_LINE], marked, _MARGIN, y)
            y += svg.CARD_HEIGHT + (20 if marked else 7)
        if caption:
            parts.append(svg.text(caption, _MARGIN, y + 13))
            y += 26
        width = max(width, min(len(cards), _PER_LINE) * _STEP - 7, svg.text_width(caption))
        lines.append(f"{_written(cards, marked)}  {caption}".strip())
        spoken.append(f"{_spoken(cards).capitalize()}.{_spoken_best(five, description)}")
    if any(len(cards) in (6, 7) for cards in rows):
        parts.append(svg.key("marks the five cards that play", _MARGIN, y + 10))
        lines.append("* marks the five cards that play")
        y += 22
    return Picture(svg.felt(parts, width + 2 * _MARGIN, y + _MARGIN - 7, " ".join(spoken)), "\n".join(lines))


def _table(hand: list[int], opponents: list[list[int]], board: list[int]) -> Picture:
    seats = {"You": hand} | {f"Opponent {seat}": cards for seat, cards in enumerate(opponents, start=1)}
    best = {name: _best(cards + board) for name, cards in seats.items()}
    yours = best["You"][0]
    left = _MARGIN + 100
    beside = left + 2 * _STEP + 14
    right = max(left + 5 * _STEP - 7, *(beside + svg.text_width(words) for _, words in best.values()))
    row_height = svg.CARD_HEIGHT + (32 if yours else 20)
    column = max(map(len, [*seats, "Board"])) + 2

    y = _MARGIN
    parts = [svg.text("Board", _MARGIN, y + 40, bold=True), *_faces(board, yours, left, y)]
    parts += [svg.empty_place(left + place * _STEP, y) for place in range(len(board), 5)]
    lines = ["Board".ljust(column) + (_written(board, yours) + " --" * (5 - len(board))).strip()]
    spoken = [f"Board: {_spoken(board)}."]
    for name, cards in seats.items():
        five, description = best[name]
        y += row_height
        parts += [svg.rule(_MARGIN, y - 10, right - _MARGIN), svg.text(name, _MARGIN, y + 40, bold=True)]
        parts += _faces(cards, five, left, y)
        if five:
            parts.append(svg.text(description, beside, y + 15))
        for place, card in enumerate(five):
            parts.append(svg.card_face(card, beside + place * _STEP * _SMALL, y + 26, scale=_SMALL))
        lines.append(f"{name:<{column}}{_written(cards, five):<9}{description}".rstrip())
        spoken.append(f"{name}: {_spoken(cards)}.{_spoken_best(five, description)}")
    y += row_height - 20
    if yours:
        note = "marks cards that play (on the board, for you)"
        parts.append(svg.key(note, _MARGIN, y + 26))
        lines.append(f"* {note}")
        right = max(right, beside + 5 * _STEP * _SMALL)
        y += 28
    return Picture(svg.felt(parts, right + _MARGIN, y + _MARGIN, " ".join(spoken)), "\n".join(lines))
