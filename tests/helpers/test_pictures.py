from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from poker_helpers import (
    exact_odds,
    parse_cards,
    plot_convergence,
    plot_starting_hands,
    show,
    starting_hands,
)
from tests.helpers.oracle import deals

SVG = "{http://www.w3.org/2000/svg}"


def drawn(picture):
    """The picture's root, and the rank of each card in it, with a star if it has a triangle."""
    root = ElementTree.fromstring(picture._repr_svg_())
    faces = root.findall(f"{SVG}g")
    return root, [face.find(f"{SVG}text").text + "*" * len(face.findall(f"{SVG}path")) for face in faces]


@pytest.mark.parametrize("cards", ["Th As", ["10h", "AS"], [34, 51], np.array([34.0, 51.0])])
def test_cards_by_name_or_number(cards):
    root, ranks = drawn(show(cards))
    assert ranks == ["10", "A"]
    assert root.get("role") == "img"
    assert root.find(f"{SVG}title").text == "Ten of hearts, ace of spades."
    assert str(show(cards)) == "Th As"


@pytest.mark.parametrize(
    ("cards", "text"), [(51, "As"), ([], "no cards"), (np.array([[0, 1], [50, 51]]), "2c 2d\nAh As")]
)
def test_one_card_no_cards_and_rows(cards, text):
    assert repr(show(cards)) == text


def test_an_untrusted_notebook_gets_the_picture_as_an_image():
    picture = show("Th As")
    image = ElementTree.fromstring(picture._repr_html_() + "</img>")
    assert image.get("alt") == "Ten of hearts, ace of spades."
    assert b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,")).decode() == picture.svg


def test_the_five_that_play_are_marked_by_shape():
    assert drawn(show("2c Kh Kd 3d 5s 5c 9h"))[1] == ["2", "K*", "K*", "3", "5*", "5*", "9*"]


def test_a_table():
    picture = show("Kh 2d", np.array([parse_cards("Ac Ad")]), "Kc 7d 4h 3s 9c")
    assert str(picture).splitlines() == [
        "Board       Kc* 7d* 4h* 3s 9c*",
        "You         Kh* 2d   One Pair, kings, with nine, seven and four",
        "Opponent 1  Ac* Ad*  One Pair, aces, with king, nine and seven",
        "* marks cards that play (on the board, for you)",
    ]
    assert " ".join(drawn(picture)[1]) == "K* 7* 4* 3 9* K* 2 K K 9 7 4 A* A* A A K 9 7"


@pytest.mark.parametrize("shown", range(6))
@pytest.mark.parametrize("opponents", [0, 1, 9])
def test_every_card_of_a_partial_table_is_on_the_felt(opponents, shown):
    cards = deals(1, 25)[0]
    root, ranks = drawn(show(cards[:2], cards[7:].reshape(9, 2)[:opponents], cards[2 : 2 + shown]))
    assert len(ranks) == shown + (opponents + 1) * (7 if shown >= 3 else 2)
    for face in root.findall(f"{SVG}g"):
        x, y, scale = map(float, face.get("transform")[10:-1].replace(") scale(", " ").split())
        assert x + 50 * scale < float(root.get("width"))
        assert y + 70 * scale < float(root.get("height"))


@pytest.fixture
def ax():
    return Figure().subplots()


@pytest.mark.parametrize(
    "form", [lambda d: dict(sorted(d.items())), lambda d: pd.Series(d).sort_index(), lambda d: [*d.values()]]
)
def test_the_chart_puts_each_hand_in_its_place(ax, form):
    chances = dict.fromkeys(starting_hands(), 0.5) | {"AKs": 0.9, "AKo": 0.8, "22": 0.1}
    grid = plot_starting_hands(form(chances), ax=ax).images[0].get_array()
    assert (grid[0, 1], grid[1, 0], grid[12, 12], grid[0, 0]) == (0.9, 0.8, 0.1, 0.5)
    places = {text.get_text(): tuple(map(round, text.get_position())) for text in ax.texts}
    assert places["AKs"] == places["90.0"] == (1, 0)


def test_the_band_is_196_standard_errors_around_the_exact_value(ax):
    exact = exact_odds("Ah Kh", "Qs Qd", "2h 7h 9c")
    plot_convergence([1, 0, 0, 0] * 100, exact, ax=ax)
    assert ax.lines[0].get_xydata()[[0, -1]].tolist() == [[10, 0.3], [400, 0.25]]
    band = ax.collections[0].get_paths()[0].vertices
    edges = np.unique(band[band[:, 0] == 400, 1])
    reach = 1.96 * np.sqrt(exact.win * (1 - exact.win) / 400)
    assert edges == pytest.approx([exact.win - reach, exact.win + reach])


def test_the_band_stays_open_after_a_run_of_wins(ax):
    band = plot_convergence([True] * 10, ax=ax).collections[0].get_paths()[0].vertices
    assert band[band[:, 0] == 10, 1].min() == pytest.approx(0.7225, abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot_starting_hands({"AA": 0.85}), "lacks .'AKs'"),
        (lambda: plot_starting_hands([0.5] * 168), r"shape is \(168,\)"),
        (lambda: plot_starting_hands([85] * 169), "for AA must be a probability"),
        (lambda: plot_starting_hands([np.nan] * 169), "it is nan"),
        (lambda: plot_convergence([]), r"shape is \(0,\)"),
        (lambda: plot_convergence([0.5, 0.6]), "holds 0.5"),
        (lambda: plot_convergence("As Ah"), "it is 'As Ah'"),
        (lambda: plot_convergence([0, 1], exact=85), "exact must be a probability"),
    ],
)
def test_bad_chart_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
