"""The lessons, and answers to try in their exercises."""

from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[2]
LESSONS = ["1-cards-and-hands", "2-counting", "3-simulation", "4-reading-a-hand", "5-call-fold-or-bluff"]
RIGHT = "Right!"

# For each exercise's cell: what a student might put in place of the dots, and words of the verdict.
ATTEMPTS = {
    "1-cards-and-hands": {
        "exercise-card": {
            '"9d"': RIGHT,
            '"9D"': RIGHT,
            '"7d"': "column 0 holds the twos",
            '"9c"': "divmod(29, 4)",
            "29": "needs one card's name",
        },
        "exercise-winners": {
            "[2, 1, 0]": RIGHT,
            "2, 1, 0": RIGHT,
            "[1, 1, 0]": "deal A",
            "[2, 2, 0]": "deal B",
            "[2, 1, 1]": "deal C",
            "2": "list of three",
        },
        "exercise-just-better": {
            '"As 2c 3d 4h 5s"': RIGHT,
            '"2c 3d 4h 5s 6s"': "How low can an ace go",
            '"As 2s 3s 4s 5s"': "That wins, but so do weaker hands",
            '"2c 2d 2h 3s 3c"': "That wins, but so do weaker hands",
            '"As Ad Ah Kc Qc"': "does not beat it",
            '"Kc Kd Kh 3s 2c"': "does not beat it",
            '"As 2c 3d 4h 5s 9c"': "5 cards, not 6",
        },
        "exercise-nuts": {
            '"6h 7h"': RIGHT,
            'max(combinations(np.setdiff1d(deck, b := ph.parse_cards("9h 8h 5h 5c Kd")), 2), '
            "key=lambda two: ph.evaluate([*two, *b]))": RIGHT,
            '"5s 5d"': "one holding beats it",
            '"Kh Kc"': "best full house",
            '"Ah Kh"': "best flush",
            '"9h 7h"': "only one of each card",
        },
        "exercise-standing": {
            "(3 * won + drawn, scored - conceded, scored)": RIGHT,
            "[3 * won + drawn, scored - conceded, scored]": RIGHT,
            "(3 * won + drawn, abs(scored - conceded), scored)": "expected (4, -7, 2)",
            "(3 * won + drawn, scored, scored - conceded)": "The order is",
            "points": "raised NameError",
        },
    },
    "2-counting": {
        "exercise-faces": {
            "comb(12, 2)": RIGHT,
            "12 * 11 / 2": RIGHT,
            "12 * 11": "which card came first",
            "12 * 12": "dealt again",
        },
        "exercise-one-suit": {
            "4 * comb(13, 3)": RIGHT,
            "comb(13, 3)": "How many suits",
            "52 * 12 * 11": "every order",
        },
        "exercise-two-and-two": {
            "comb(4, 2) * comb(13, 2) ** 2": RIGHT,
            "count(lambda hand: set(Counter(c[1] for c in hand).values()) == {2}, deck, 4)": RIGHT,
            "4 * comb(13, 2) * 3 * comb(13, 2)": "two hearts and two spades",
            "comb(13, 2) ** 2": "Choose the suits",
        },
        "exercise-heart-comes": {
            "1 - Fraction(comb(38, 2), comb(47, 2))": RIGHT,
            "0.350": RIGHT,
            "38 / 47 * 37 / 46": "no heart",
            "9 * 46 / comb(47, 2)": "counts twice",
            "1 - (38 / 47) ** 2": "does not go back",
            "comb(47, 2) - comb(38, 2)": "That is the count",
            "35": "a percentage",
            "10**400": "from 0 to 1",
        },
        "exercise-strangers": {
            "2 * comb(n_ranks, 2) * comb(n_suits, 2)": RIGHT,
            "n_ranks * n_suits * (n_ranks - 1) * (n_suits - 1) / 2": RIGHT,
            "n_ranks * n_suits * (n_ranks - 1) * (n_suits - 1)": "returned 12, expected 6",
            "936": "strangers(3, 2) returned 936",
        },
    },
    "3-simulation": {
        "exercise-typical-error": {
            "0.008": RIGHT,
            "0.2 * 0.8 / 2500": "square root",
            "0.8": "percentage points",
            "standard_error(0.2, 500)": "number of games",
        },
        "exercise-minutes": {"75": RIGHT, "15": "square root", "25": "How long", '"75"': "one number"},
        "exercise-overcard": {
            "(np.random.default_rng(0).permuted(np.tile(np.delete(np.arange(52), [40, 41]), (100_000, 1)), "
            "axis=1)[:, :3] >= 44).any(axis=1).mean()": RIGHT,
            "41.4": "a percentage",
            '"41%"': "a percentage",
            "0.586": "no ace or king",
            "0.401": "still in the deck",
            "0.297": "three cards",
            "0.48": "Play 100,000 games",
        },
        "exercise-crowd": {
            'min(n for n in range(1, 7) if ph.simulate_odds("Qs Qh", n, rng=0).win < 0.5)': RIGHT,
            "3": "more than half",
            "5": "yourself",
        },
        "exercise-ace-cracker": {
            '"7c 6c"': RIGHT,
            '"Kd Kc"': "straights and flushes",
            '"As Ks"': "only one of each card",
        },
    },
    "4-reading-a-hand": {
        "exercise-gutshot": {
            "Fraction(4, 46)": RIGHT,
            "0.087": RIGHT,
            "4 / 47": "unseen now",
            "8 / 46": "Only a ten",
            "43 / 47 * 4 / 46": "the miss has happened",
            "0.165": "Only one is left",
            "8.7": "a percentage",
        },
        "exercise-independent": {
            "[True, False, False, True]": RIGHT,
            "True, False, True, True": "(c)",
            "[True, True, False, True]": "(b)",
            "[True]": "list of four",
        },
        "exercise-ace-king": {"6": RIGHT, "16": "full deck", "8": "ace on the board", "13": "row or column"},
        "exercise-checked": {
            "float(chance(is_good, [h for h in holdings for _ in range(1 if is_good(h) else 9)]))": RIGHT,
            "0.1": "other way round",
            "0.164": "the prior",
            "20.1 / 1225": "Normalise",
        },
        "exercise-likeliest": {
            '["77", "22"]': RIGHT,
            '"22 77"': RIGHT,
            '["qq", "AA"]': "aces and queens",
            '["77"]': "Start again",
            '["AK", "77"]': "not the name of a starting hand",
        },
    },
    "5-call-fold-or-bluff": {
        "exercise-break-even": {
            "1 / 6": RIGHT,
            "0.17": RIGHT,
            "0.2": "five losses",
            "1 / 7": "already holds",
        },
        "exercise-safe": {"30": RIGHT, "20": "several times", "40": "a smaller one", "25": "Choose from"},
        "exercise-sessions": {"256": RIGHT, "512": "square root", "64": "two standard errors"},
        "exercise-bluffing": {"1 / 3": RIGHT, "0.5": "other way round", "0.25": "Divide it"},
        "exercise-queen-calls": {
            "expected_value([(1 / 3, 3), (2 / 3, -1)])": RIGHT,
            "0.33": RIGHT,
            "1": "leaves out",
            "-2 / 3": "whole hand",
        },
    },
}


def read(lesson):
    return nbformat.read(ROOT / "notebooks" / f"{lesson}.ipynb", as_version=4)


def text_of(lesson, cell_id):
    return next(cell.source for cell in read(lesson).cells if cell.id == cell_id)


def says(lesson, cell_id, *phrases):
    return all(phrase in " ".join(text_of(lesson, cell_id).split()) for phrase in phrases)


def run_cells(lesson, *ids, **names):
    """The names that these cells of a lesson define, starting from `names`."""
    for cell_id in ids:
        exec(text_of(lesson, cell_id), names)
    return names


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def is_figure(output):
    return any(kind.startswith("image/") for kind in output.get("data", {}))


def printed(cell):
    """A cell's output as text, charts aside."""
    outputs = [output for output in cell.outputs if "image/png" not in output.get("data", {})]
    return "".join(output.get("text") or output.data["text/plain"] for output in outputs)
