"""Every way in refuses every kind of bad card, on the fast paths too."""

from itertools import combinations

import numpy as np
import pytest

import poker_helpers as ph
from tests.helpers.oracle import deals

GOOD = [8, 13, 18, 23, 28, 33, 38, 43, 48]

# Each takes nine cards, and uses the first five at least.
CALLS = {
    "parse_cards": ph.parse_cards,
    "players": lambda cards: ph.generatePlayersCards(1, cards),
    "dealer": ph.generateDealerCards,
    "compare": lambda cards: ph.compareTwoPlayers(cards[:2], cards[2:4], cards[4:]),
    "evaluate": lambda cards: ph.evaluate(cards[:7]),
    "evaluate_rows": lambda cards: ph.evaluate(
        cards[None, :7] if isinstance(cards, np.ndarray) else [GOOD[:7], cards[:7]]
    ),
    "describe": lambda cards: ph.describe(cards[:5]),
    "best_five": lambda cards: ph.best_five(cards[:6]),
    "simulate": lambda cards: ph.simulate_odds(cards[:2], board=cards[2:5], games=10),
    "exact": lambda cards: ph.exact_odds(cards[:2], [cards[2:4]], cards[4:]),
    "show": ph.show,
    "table": lambda cards: ph.show(cards[:2], [cards[2:4]], cards[4:]),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@every_call
@pytest.mark.parametrize("bad", [-1, -52, 52, 256, 2**40, 10**30, 1.5, np.nan, np.inf, True, None, "Zz", 1j])
def test_a_bad_card_is_named(call, bad):
    for place in range(5):
        cards = [*GOOD[:place], bad, *GOOD[place + 1 :]]
        forms = [cards, np.array(cards, dtype=object)]
        if type(bad) in (int, float):
            forms.append(np.array(cards))
        for form in forms:
            with pytest.raises(ValueError, match="not a card") as error:
                call(form)
            assert repr(bad) in str(error.value)


@every_call
@pytest.mark.parametrize("kind", [list, np.array, np.float64])
def test_a_repeated_card_is_named(call, kind):
    for first, second in combinations(range(5), 2):
        cards = GOOD.copy()
        cards[first] = cards[second] = 51
        with pytest.raises(ValueError, match=r"As \(card 51\) is (twice|in both)"):
            call(kind(cards))


@every_call
def test_a_list_among_the_cards(call):
    with pytest.raises(ValueError, match="list"):
        call([GOOD[0], [1, 2], *GOOD[2:]])


def test_a_showdown_finds_a_repeat_anywhere():
    for first, second in combinations(range(9), 2):
        for cards in deals(20, 9):
            cards[first] = cards[second]
            with pytest.raises(ValueError, match=ph.cardIntToName(cards[first])):
                CALLS["compare"](cards)


def test_an_array_of_bools_is_not_two_cards():
    with pytest.raises(ValueError, match="player1_cards holds True"):
        ph.compareTwoPlayers(np.array([True, False]), np.array(GOOD[:2]), np.array(GOOD[2:7]))


@pytest.mark.parametrize("shape", [(1,), (3,), (1, 2), (2, 1), (2, 2)])
def test_a_showdown_names_the_wrong_shape(shape):
    wrong = np.arange(np.prod(shape)).reshape(shape)
    with pytest.raises(ValueError, match="player2_cards must") as error:
        ph.compareTwoPlayers(np.array(GOOD[:2]), wrong, np.array(GOOD[2:7]))
    assert str(shape) in str(error.value)


def test_a_fault_deep_in_an_array_is_located():
    hands = deals(10_000, 7).reshape(100, 100, 7)
    hands[97, 3, 6] = -1
    with pytest.raises(ValueError, match=r"cards\[97, 3\] holds -1"):
        ph.evaluate(hands)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ph.evaluate("As Kd"), r"shape \(2,\)"),
        (lambda: ph.evaluate(deals(3, 8)), r"shape \(3, 8\)"),
        (lambda: ph.evaluate(np.int64(3)), r"shape \(\)"),
        (lambda: ph.evaluate(np.zeros(5)), r"2c \(card 0\) is twice"),
        (lambda: ph.evaluate([GOOD[:5], GOOD[:6]]), "not all the same size"),
        (lambda: ph.evaluate(None), "list or array of cards"),
        (lambda: ph.describe(deals(2, 5)), r"shape is \(2, 5\)"),
        (lambda: ph.generateDealerCards(52), "list or array of cards, but it is 52"),
        (lambda: ph.generateDealerCards(np.arange(52).reshape(13, 4)), r"shape is \(13, 4\)"),
        (lambda: ph.compareTwoPlayers([0, 1], [2, 3], GOOD[:4]), r"dealer_cards must hold 5 cards"),
        (lambda: ph.compareTwoPlayers([0, 1], [2], GOOD[:6]), r"player2_cards must hold 2 cards"),
        (lambda: ph.simulate_odds("As"), "hand must hold 2 cards"),
        (lambda: ph.simulate_odds("AKs"), "'AKs' is not a card"),
        (lambda: ph.simulate_odds("As Ah", 0), "opponents must be a whole number from 1 to 9"),
        (lambda: ph.simulate_odds("As Ah", 10), "from 1 to 9, but it is 10"),
        (lambda: ph.simulate_odds("As Ah", games=0), "games must be a whole number of at least 1"),
        (lambda: ph.simulate_odds("As Ah", games=np.inf), "games must be a whole number"),
        (lambda: ph.simulate_odds("As Ah", board=GOOD[:6]), "at most 5 cards"),
        (lambda: ph.exact_odds("As Ah", []), "1 to 9 hands, but it holds 0"),
        (lambda: ph.exact_odds("As Ah", np.arange(20).reshape(10, 2)), "but it holds 10"),
        (lambda: ph.exact_odds("As Ah", ["Kd Kc", "Kd Qc"]), r"both other_hands\[0\] and other_hands\[1\]"),
        (lambda: ph.exact_odds("As Ah", [[0, 1], [2]]), r"other_hands\[1\] must hold 2 cards"),
        (lambda: ph.show("As Ah", GOOD[:5]), "Pass community cards as board="),
    ],
)
def test_the_message_names_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()
