import numpy as np
import pytest

from poker_helpers import generateDealerCards, generatePlayersCards

CARDS = list(range(50, 3, -2))


@pytest.mark.parametrize("kind", [list, tuple, np.array, np.uint8, np.float64, lambda c: list(np.array(c))])
def test_a_deal_splits_the_deck_and_leaves_it_alone(kind):
    deck = kind(CARDS)
    players, rest = generatePlayersCards(3, deck, rng=1)
    board, last = generateDealerCards(rest, rng=2)
    assert (players.shape, rest.shape, board.shape) == ((3, 2), (18,), (5,))
    assert players.dtype == rest.dtype == board.dtype == last.dtype == int
    assert last.tolist() == [card for card in CARDS if card not in players and card not in board]
    assert len(last) == 13
    assert list(deck) == CARDS


def test_the_whole_deck_can_be_dealt():
    players, rest = generatePlayersCards(26, set(range(52)))
    assert sorted(players.flat) == list(range(52))
    assert rest.shape == (0,)


def test_every_card_is_as_likely_in_every_place():
    rng = np.random.default_rng(0)
    boards = np.array([generateDealerCards(np.arange(8), rng)[0] for _ in range(8000)])
    counts = np.array([np.bincount(place, minlength=8) for place in boards.T])
    assert np.abs(counts - 1000).max() < 4 * np.sqrt(8000 * 1 / 8 * 7 / 8)


@pytest.mark.parametrize("deal", [generateDealerCards, lambda *args: generatePlayersCards(4, *args)])
def test_seeds_repeat_a_deal(deal):
    def cards(*rng):
        return deal(range(52), *rng)[0].tolist()

    np.random.seed(5)
    first, second = cards(), cards()
    np.random.seed(5)
    assert cards(7) == cards(np.random.default_rng(7)) != cards(8)
    assert cards() == first != second


def test_too_small_a_deck():
    with pytest.raises(ValueError, match="needs 6 cards, but available_deck holds only 5"):
        generatePlayersCards(3, np.arange(5))
    with pytest.raises(ValueError, match="needs 5 cards, but available_deck holds only 0"):
        generateDealerCards([])


@pytest.mark.parametrize("n_players", [0, -1, 1.5, True, "2", None, np.arange(52)])
def test_bad_player_counts(n_players):
    with pytest.raises(ValueError, match="n_players must be a whole number"):
        generatePlayersCards(n_players, range(52))


@pytest.mark.parametrize("rng", [-1, 1.5, True, "seed"])
def test_bad_seeds(rng):
    with pytest.raises(ValueError, match="rng must be a seed"):
        generateDealerCards(range(52), rng)
