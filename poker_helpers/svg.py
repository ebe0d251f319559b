"""Playing cards as SVG.

Everything sits on its own green felt, so it reads in any theme. Suits are shapes rather than characters,
which some fonts lack or turn into emoji. There are no ids or style sheets to clash within a notebook.
"""

from base64 import b64encode
from html import escape

from .cards import RANKS

CARD_WIDTH, CARD_HEIGHT = 50, 70
FELT, CHALK, GOLD = "#17503a", "#ffffff", "#ffd75e"
_INKS = ("#16181d", "#c8102e", "#c8102e", "#16181d")
_STEM = "M-1 2Q-1 8-4.5 10H4.5Q1 8 1 2Z"
# Clubs, diamonds, hearts and spades, each about 20 units wide around the origin.
_PIPS = (
    '<circle cy="-5.3" r="4.7"/><circle cx="-5.4" cy="2.2" r="4.7"/><circle cx="5.4" cy="2.2" r="4.7"/>'
    f'<circle r="2.5"/><path d="{_STEM}"/>',
    '<path d="M0-10.5Q3.5-4.5 8 0Q3.5 4.5 0 10.5Q-3.5 4.5-8 0Q-3.5-4.5 0-10.5Z"/>',
    '<path d="M0 10C-3 5-10 1-10-4.5C-10-10.5-2-11.5 0-5C2-11.5 10-10.5 10-4.5C10 1 3 5 0 10Z"/>',
    '<path d="M0-10.5C-3-6-9.5-2.5-9.5 2C-9.5 7-2.5 8 0 3C2.5 8 9.5 7 9.5 2C9.5-2.5 3-6 0-10.5Z"/>'
    f'<path d="{_STEM}"/>',
)


def rank_symbol(card: int) -> str:
    return RANKS[card // 4].replace("T", "10")


def card_face(card: int, x: float, y: float, plays: bool = False, scale: float = 1) -> str:
    """A card with its top left corner at (x, y). One that plays has a rim and a triangle under it."""
    pip = _PIPS[card % 4]
    rim = f'stroke="{GOLD}" stroke-width="3"' if plays else 'stroke="#0b2b1f"'
    return (
        f'<g transform="translate({x:g} {y:g}) scale({scale:g})" fill="{_INKS[card % 4]}">'
        f'<rect width="{CARD_WIDTH}" height="{CARD_HEIGHT}" rx="6" fill="#fffefa" {rim}/>'
        f'<text x="5" y="23" font-size="22" font-weight="700">{rank_symbol(card)}</text>'
        f'<g transform="translate(30 48) scale(1.45)">{pip}</g>'
        + (f'<path d="M25 75l7 9h-14Z" fill="{GOLD}"/>' if plays else "")
        + "</g>"
    )


def empty_place(x: float, y: float) -> str:
    """The outline of a card that is still to come."""
    return (
        f'<rect x="{x:g}" y="{y:g}" width="{CARD_WIDTH}" height="{CARD_HEIGHT}" rx="6" fill="none" '
        f'stroke="{CHALK}" stroke-opacity=".6" stroke-dasharray="5 4"/>'
    )


def rule(x: float, y: float, width: float) -> str:
    return f'<path d="M{x:g} {y:g}h{width:g}" stroke="{CHALK}" stroke-opacity=".25"/>'


def text(words: str, x: float, y: float, bold: bool = False) -> str:
    weight = ' font-weight="700"' if bold else ""
    return f'<text x="{x:g}" y="{y:g}" font-size="14" fill="{CHALK}"{weight}>{escape(words)}</text>'


def key(words: str, x: float, y: float) -> str:
    """Say what the triangles mean."""
    return f'<path d="M{x + 7:g} {y - 10:g}l7 9h-14Z" fill="{GOLD}"/>' + text(words, x + 20, y)


def text_width(words: str) -> float:
    """A generous estimate, since the font is the reader's."""
    return len(words) * 7.6


def felt(parts: list[str], width: float, height: float, title: str) -> str:
    """A whole picture. `title` is what a screen reader says."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width:g}" height="{height:g}" '
        f'viewBox="0 0 {width:g} {height:g}" style="max-width:100%;height:auto" '
        f'font-family="Helvetica,Arial,sans-serif"><title>{escape(title)}</title>'
        f'<rect width="{width:g}" height="{height:g}" rx="12" fill="{FELT}"/>{"".join(parts)}</svg>'
    )


def as_image(picture: str) -> str:
    """A picture from `felt` as an HTML image, with its title as the alt text."""
    title = picture.partition("<title>")[2].partition("</title>")[0]
    return f'<img src="data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}" alt="{title}">'
