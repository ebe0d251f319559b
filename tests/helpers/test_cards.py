import numpy as np
import pytest

from poker_helpers import cardIntToName, cardNameToInt, parse_cards


@pytest.mark.parametrize(
    ("name", "card"),
    [("2c", 0), ("2d", 1), ("3c", 4), ("Th", 34), ("TH", 34), ("th", 34), ("10H", 34), ("As", 51)],
)
def test_names_have_their_numbers(name, card):
    assert cardNameToInt(name) == card


@pytest.mark.parametrize("kind", [int, float, np.int8, np.uint64, np.float32, np.array])
def test_every_card_survives_the_round_trip(kind):
    assert [cardNameToInt(cardIntToName(kind(card))) for card in range(52)] == list(range(52))


@pytest.mark.parametrize("name", ["", "A", "1h", "11h", "Ax", "hA", "Ass", "As Kd", 34, None, ["As"]])
def test_a_bad_name_is_quoted(name):
    with pytest.raises(ValueError) as error:
        cardNameToInt(name)
    assert repr(name) in str(error.value)


@pytest.mark.parametrize("card", [-1, 52, 1.5, float("nan"), float("inf"), True, "Th", None, [1]])
def test_a_bad_number_is_quoted(card):
    with pytest.raises(ValueError) as error:
        cardIntToName(card)
    assert repr(card) in str(error.value)


@pytest.mark.parametrize(
    "cards", ["As Kd", " as,\tKD\n", ["As", "Kd"], ("As", 45), np.array(["As", "Kd"]), iter([51.0, 45.0])]
)
def test_parse_cards_keeps_the_order(cards):
    parsed = parse_cards(cards)
    assert parsed.tolist() == [51, 45]
    assert parsed.dtype == int


def test_no_cards_is_still_an_integer_array():
    assert parse_cards("").shape == (0,)
    assert parse_cards("").dtype == int
