import pytest
from matplotlib.figure import Figure

import poker_helpers as ph


def test_the_names_share_out_all_the_hands():
    hands = {name: ph.combos(name) for name in ph.starting_hands()}
    assert len({frozenset(hand.split()) for some in hands.values() for hand in some}) == 1326
    assert {(name[2:], len(some)) for name, some in hands.items()} == {("", 6), ("s", 4), ("o", 12)}
    for name, some in hands.items():
        assert {(hand[0] + hand[3], hand[1] == hand[4]) for hand in some} == {(name[:2], name.endswith("s"))}


@pytest.mark.parametrize("typed", ["t9S", " T9s ", "9Ts", "109s"])
def test_a_name_is_read_as_people_type_it(typed):
    assert ph.combos(typed) == ph.combos("T9s")


@pytest.mark.parametrize("name", ["AK", "AAs", "AKx", "A", "", "1Ks", "Ah Kh", None, 77])
def test_what_is_no_name_is_refused(name):
    with pytest.raises(ValueError, match="is not the name of a starting hand"):
        ph.combos(name)


def test_the_chart_puts_each_chance_at_its_name():
    ax = ph.plot_range({"AA": 0.25, "aks": 0.5, "72o": 0.25, "KK": 0}, ax=Figure().subplots(), darkest=0.8)
    (image,) = ax.images
    grid = image.get_array()
    assert (grid.count(), grid[0, 0], grid[0, 1], grid[12, 7]) == (3, 0.25, 0.5, 0.25)
    assert image.get_clim() == (0, 0.8)
    assert set(ph.starting_hands()) | {"25.0", "50.0"} == {text.get_text() for text in ax.texts}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ph.plot_range([0.5, 0.5]), "must be a dict"),
        (lambda: ph.plot_range({"AA": 6}), "The chance for AA must be a probability"),
        (lambda: ph.play_range("As Kd", "Qc", lambda *_: 0.5), "3 to 5 cards"),
        (lambda: ph.play_range("As Kd", "As 7h 2c", lambda *_: 0.5), "only one of each card"),
        (lambda: ph.play_range("As Kd", "Qc 7h 2c", 0.5), "must be a function"),
        (lambda: ph.play_range("As Kd", "Qc 7h 2c", lambda *_: None), r"bet_chance\('Ac Ad', ''\) must be a"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_moves_that_tell_nothing_leave_the_range_alone_and_impossible_ones_have_no_chart():
    settings = ph.play_range("As Kd", "Qc 7h 2c", lambda holding, board: 0.5 if board else 1).settings
    charts = settings["charts"]
    assert charts["bet"] == charts["bet bet"] == charts["bet check"] != charts[""]
    assert charts["check"] is charts["check bet"] is None
