"""The tree of a game of Kuhn poker, as a picture."""

from . import svg
from .inputs import read_amount
from .pictures import Picture

# Each node by its moves, with its column and its row.
_PLACES = {
    "": (0, 2.125),
    "check": (1, 0.75),
    "check check": (2, 0),
    "check bet": (2, 1.5),
    "check bet fold": (3, 1),
    "check bet call": (3, 2),
    "bet": (1, 3.5),
    "bet fold": (2, 3),
    "bet call": (2, 4),
}
_BOX_WIDTH, _BOX_HEIGHT = 140, 44
_COLUMN, _ROW, _MARGIN = 196, 56, 16


def show_kuhn(bet: float = 1) -> Picture:
    """Draw every way that a game can go, from the first move to the payoff.

    >>> print(show_kuhn().text.splitlines()[-1])
    "bet call": Higher card wins 2
    """
    stake = 1 + read_amount(bet, "bet", least=0)
    parts, lines = [], []
    for moves in _PLACES:
        words, is_ending = _what_happens(moves, stake)
        if moves:
            parts.append(_branch(moves))
        parts.append(_box(moves, words, is_ending))
        lines.append(f'"{moves}": {words}')
    width = 3 * _COLUMN + _BOX_WIDTH + 2 * _MARGIN
    height = 4 * _ROW + _BOX_HEIGHT + 2 * _MARGIN
    title = "The tree of Kuhn poker. " + " ".join(f"After {line}." for line in lines).replace('"', "'")
    return Picture(svg.felt(parts, width, height, title), "\n".join(lines))


def _what_happens(moves: str, stake: float) -> tuple[str, bool]:
    """Say who acts after these moves, or who wins, and whether the game is over."""
    next_player = "Second" if len(moves.split()) % 2 else "First"
    if moves.endswith("fold"):
        return f"{next_player} wins 1", True
    if moves.endswith("call"):
        return f"Higher card wins {stake:g}", True
    if moves == "check check":
        return "Higher card wins 1", True
    return f"{next_player} to act", False


def _corner(moves: str) -> tuple[float, float]:
    column, row = _PLACES[moves]
    return _MARGIN + column * _COLUMN, _MARGIN + row * _ROW


def _box(moves: str, words: str, is_ending: bool) -> str:
    x, y = _corner(moves)
    fill, ink = ("none", svg.CHALK) if is_ending else ("#fffefa", "#16181d")
    return (
        f'<g transform="translate({x:g} {y:g})" fill="{ink}" text-anchor="middle">'
        f'<rect width="{_BOX_WIDTH}" height="{_BOX_HEIGHT}" rx="6" fill="{fill}" stroke="{svg.CHALK}"/>'
        f'<text x="{_BOX_WIDTH / 2:g}" y="18" font-size="13" font-weight="700">{words}</text>'
        f'<text x="{_BOX_WIDTH / 2:g}" y="35" font-size="12" font-family="monospace">"{moves}"</text></g>'
    )


def _branch(moves: str) -> str:
    """The line that leads to a node, with the name of its move."""
    earlier, _, move = moves.rpartition(" ")
    (left, from_y), (right, to_y) = _corner(earlier), _corner(moves)
    start = left + _BOX_WIDTH
    from_y += _BOX_HEIGHT / 2
    to_y += _BOX_HEIGHT / 2
    line = f'<path d="M{start:g} {from_y:g}h8V{to_y:g}H{right:g}" fill="none" stroke="{svg.GOLD}"/>'
    return line + svg.text(move, start + 14, to_y - 5)
