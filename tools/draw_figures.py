"""Draw the figures of the combinatorics chapter: `python tools/draw_figures.py`.

Each is an SVG on its own white ground, so it reads in a dark theme. Suits are drawn as shapes, so they
need neither colour nor a symbol font.
"""

from html import escape
from math import comb, prod
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent.parent / "source" / "combinatorics" / "figures"
WIDTH, MARGIN, HEADING, ROW = 760, 20, 50, 62
CARD_WIDTH, CARD_HEIGHT, CARD_STEP = 38, 50, 42
INK, RED, GREY, RULE = "#1b1b1b", "#b3141c", "#595959", "#d0d0d0"

# Outlines in a 20 by 20 box.
SUITS = {
    "c": "M10 0a4.6 4.6 0 0 1 3.4 7.7a4.6 4.6 0 1 1-2.5 6.3L13 20H7l2.1-6a4.6 4.6 0 1 1-2.5-6.3"
    "A4.6 4.6 0 0 1 10 0z",
    "d": "M10 0l8 10-8 10-8-10z",
    "h": "M10 19C5 13 1 10 1 6c0-6 8-6.5 9-.5C11-.5 19 0 19 6c0 4-4 7-9 13z",
    "s": "M10 0C7 5 1 8 1 12c0 4.5 6 5 8.2 1.5L7 20h6l-2.2-6.5C13 17 19 16.5 19 12c0-4-6-7-9-12z",
}

RANKING = [
    ("Royal Flush", "ten to ace, all in one suit", "Ts Js Qs Ks As"),
    ("Straight Flush", "any other five in a row, all in one suit", "5h 6h 7h 8h 9h"),
    ("Four of a Kind", "four cards of one kind", "Qc Qd Qh Qs 7d"),
    ("Full House", "three of one kind and two of another", "Kc Kh Ks 4d 4s"),
    ("Flush", "all in one suit, not in a row", "2d 6d 9d Jd Kd"),
    ("Straight", "five in a row, not all in one suit", "4c 5d 6s 7h 8c"),
    ("Three of a Kind", "three of one kind, two single cards", "8c 8d 8s Ah 5c"),
    ("Two Pair", "two pairs and a single card", "Jh Js 4c 4d 9s"),
    ("One Pair", "one pair and three single cards", "Tc Th As 7d 3c"),
    ("High Card", "none of the above", "Ad Jc 8h 5s 2c"),
]


class Step(NamedTuple):
    """One choice in a verbal model, and the example hand after it. `?` is a kind or suit still open."""

    words: str
    formula: str
    ways: int
    hand: str


class Model(NamedTuple):
    title: str
    steps: list[Step]
    straight_flushes: int = 0  # built by the steps, but part of a better category


def choose(words: str, n: int, k: int, hand: str) -> Step:
    return Step(words, f"C({n}, {k})", comb(n, k), hand)


MODELS = {
    "royal-flush": Model(
        "Royal Flush",
        [
            choose("Take the kinds 10, J, Q, K and A", 5, 5, "T? J? Q? K? A?"),
            choose("Choose one suit for all five", 4, 1, "Ts Js Qs Ks As"),
        ],
    ),
    "full-house": Model(
        "Full House",
        [
            choose("Choose the kind of the triple", 13, 1, "K? K? K? ?? ??"),
            choose("Choose three of its suits", 4, 3, "Kc Kh Ks ?? ??"),
            choose("Choose another kind for the pair", 12, 1, "Kc Kh Ks 4? 4?"),
            choose("Choose two of its suits", 4, 2, "Kc Kh Ks 4d 4s"),
        ],
    ),
    "flush": Model(
        "Flush",
        [
            choose("Choose one suit for all five", 4, 1, "?d ?d ?d ?d ?d"),
            choose("Choose five kinds", 13, 5, "2d 6d 9d Jd Kd"),
        ],
        straight_flushes=40,
    ),
    "straight": Model(
        "Straight",
        [
            choose("Choose the lowest kind, A up to 10", 10, 1, "4? 5? 6? 7? 8?"),
            Step("Choose a suit for each card", "4⁵", 4**5, "4c 5d 6s 7h 8c"),
        ],
        straight_flushes=40,
    ),
    "three-of-a-kind": Model(
        "Three of a Kind",
        [
            choose("Choose the kind of the triple", 13, 1, "8? 8? 8? ?? ??"),
            choose("Choose three of its suits", 4, 3, "8c 8d 8s ?? ??"),
            choose("Choose two other kinds, together", 12, 2, "8c 8d 8s A? 5?"),
            choose("Choose a suit for the higher one", 4, 1, "8c 8d 8s Ah 5?"),
            choose("Choose a suit for the lower one", 4, 1, "8c 8d 8s Ah 5c"),
        ],
    ),
    "two-pair": Model(
        "Two Pair",
        [
            choose("Choose both pairs' kinds, together", 13, 2, "J? J? 4? 4? ??"),
            choose("Choose two suits for the higher pair", 4, 2, "Jh Js 4? 4? ??"),
            choose("Choose two suits for the lower pair", 4, 2, "Jh Js 4c 4d ??"),
            choose("Choose a third kind", 11, 1, "Jh Js 4c 4d 9?"),
            choose("Choose its suit", 4, 1, "Jh Js 4c 4d 9s"),
        ],
    ),
    "two-pair-tempting": Model(
        "Two Pair: a tempting model that is WRONG",
        [
            choose("Choose the kind of the first pair", 13, 1, "J? J? ?? ?? ??"),
            choose("Choose two of its suits", 4, 2, "Jh Js ?? ?? ??"),
            choose("Choose the kind of the second pair", 12, 1, "Jh Js 4? 4? ??"),
            choose("Choose two of its suits", 4, 2, "Jh Js 4c 4d ??"),
            choose("Choose a third kind", 11, 1, "Jh Js 4c 4d 9?"),
            choose("Choose its suit", 4, 1, "Jh Js 4c 4d 9s"),
        ],
    ),
}


def text(
    x: int, y: int, words: str, size: int = 16, *, bold: bool = False, fill: str = INK, anchor: str = "start"
) -> str:
    style = f'font-size="{size}" font-weight="{"bold" if bold else "normal"}" fill="{fill}"'
    return f'<text x="{x}" y="{y}" {style} text-anchor="{anchor}">{escape(words)}</text>'


def rule(y: int) -> str:
    return f'<path d="M{MARGIN} {y}H{WIDTH - MARGIN}" stroke="{RULE}"/>'


def arrow(x: int, top: int, bottom: int) -> str:
    return f'<path d="M{x} {top}V{bottom}m-6-9l6 9 6-9" fill="none" stroke="{INK}" stroke-width="2"/>'


def card(x: int, y: int, name: str) -> str:
    """A card such as `Th`. Its edge is dashed while its kind or its suit is still `?`."""
    kind, suit = name[0], name[1]
    colour = RED if suit in "dh" else INK
    edge = f'stroke="{GREY}" stroke-dasharray="4 3"' if "?" in name else f'stroke="{INK}"'
    parts = [f'<rect width="{CARD_WIDTH}" height="{CARD_HEIGHT}" rx="5" fill="#fff" {edge}/>']
    if kind != "?":
        parts.append(text(19, 20, kind.replace("T", "10"), 18, bold=True, fill=colour, anchor="middle"))
    if suit != "?":
        parts.append(f'<path transform="translate(9 25)" d="{SUITS[suit]}" fill="{colour}"/>')
    return f'<g transform="translate({x} {y})">{"".join(parts)}</g>'


def cards(x: int, y: int, names: str) -> list[str]:
    return [card(x + place * CARD_STEP, y, name) for place, name in enumerate(names.split())]


def figure(title: str, height: int, parts: list[str]) -> str:
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" font-family="Helvetica, Arial, sans-serif" role="img">',
        f"<title>{escape(title)}</title>",
        f'<rect x="1" y="1" width="{WIDTH - 2}" height="{height - 2}" rx="8" fill="#fff" stroke="{RULE}"/>',
        text(MARGIN, 33, title, 19, bold=True),
        *parts,
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def table_row(index: int, label: str, hand: str, *, bold: bool = False) -> tuple[list[str], int]:
    """A numbered row with a hand on the right, and the baseline for more text in it."""
    top = HEADING + index * ROW
    baseline = top + 37
    number = text(MARGIN + 18, baseline, str(index + 1), fill=GREY, anchor="end")
    parts = [rule(top), number, text(MARGIN + 30, baseline, label, bold=bold)]
    return parts + cards(WIDTH - MARGIN - 4 * CARD_STEP - CARD_WIDTH, top + 6, hand), baseline


def draw_ranking() -> str:
    parts = []
    for index, (name, meaning, hand) in enumerate(RANKING):
        row, baseline = table_row(index, name, hand, bold=True)
        parts += [*row, text(205, baseline, meaning)]
    return figure("The ten categories, strongest first", HEADING + len(RANKING) * ROW + 8, parts)


def draw_deck() -> str:
    parts = []
    for index, (suit, name) in enumerate(zip("cdhs", ["clubs", "diamonds", "hearts", "spades"], strict=True)):
        top = HEADING + index * 56
        parts.append(text(140, top + 31, name, anchor="end"))
        parts += cards(155, top, " ".join(kind + suit for kind in "23456789TJQKA"))
    return figure("The deck: 13 kinds in each of 4 suits", HEADING + 4 * 56 + 14, parts)


def draw_model(model: Model) -> str:
    parts = []
    for index, step in enumerate(model.steps):
        row, baseline = table_row(index, step.words, step.hand)
        parts += [*row, text(510, baseline, f"{step.formula} = {step.ways:,}", anchor="end")]
    product = prod(step.ways for step in model.steps)
    sums = ["Multiply:  " + " × ".join(f"{step.ways:,}" for step in model.steps) + f" = {product:,}"]
    if removed := model.straight_flushes:
        label = "Take out the straight and royal flushes"
        sums.append(f"{label}:  {product:,} − {removed} = {product - removed:,}")
    bottom = HEADING + len(model.steps) * ROW
    parts.append(rule(bottom))
    parts += [text(MARGIN, bottom + 30 + 28 * index, line, bold=True) for index, line in enumerate(sums)]
    return figure(model.title, bottom + 20 + 28 * len(sums), parts)


def draw_double_counting() -> str:
    parts = []
    routes = [(60, "One way", "Jh Js", "4c 4d"), (430, "Another way", "4c 4d", "Jh Js")]
    for left, name, first, second in routes:
        parts.append(text(left + 135, 72, name, bold=True, anchor="middle"))
        for offset, label, names in [
            (0, "first pair", first),
            (105, "second pair", second),
            (210, "single", "9s"),
        ]:
            centre = left + offset + (len(names.split()) * CARD_STEP - 4) // 2
            parts.append(text(centre, 100, label, 15, fill=GREY, anchor="middle"))
            parts += cards(left + offset, 110, names)
    parts.append(f'<path d="M195 172v22H565v-22" fill="none" stroke="{INK}" stroke-width="2"/>')
    parts += [arrow(380, 194, 226), *cards(277, 234, "Jh Js 4c 4d 9s")]
    parts.append(text(380, 312, "The same five cards: one hand, counted twice", bold=True, anchor="middle"))
    return figure("Two ways through the tempting model", 332, parts)


def draw_all() -> dict[str, str]:
    """Every figure, by file name."""
    figures = {"ranking": draw_ranking(), "deck": draw_deck(), "double-counting": draw_double_counting()}
    figures |= {name: draw_model(model) for name, model in MODELS.items()}
    return {f"{name}.svg": svg for name, svg in figures.items()}


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, svg in draw_all().items():
        unfinished = FOLDER / f"{name}.tmp"
        unfinished.write_text(svg, encoding="utf-8", newline="\n")
        unfinished.replace(FOLDER / name)


if __name__ == "__main__":
    main()
