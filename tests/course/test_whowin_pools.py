"""Answers to whowin that use a pool of processes. They are not in the bank, since only Linux can run them."""

import sys

import pytest

from tests.course import trials

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs fork")]

IN_TWO_HALVES = """
from multiprocessing import get_context

def play_games(hand, n_players, n_games, seed):
    rng = {generator}
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        cards = rng.permutation(deck)
        counts += whowin(hand, cards[5 : 5 + 2 * n_players].reshape(-1, 2), cards[:5])
    return counts

def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    halves = zip([n_games - n_games // 2, n_games // 2], {seeds})
    with get_context("fork").Pool(2) as pool:
        return sum(pool.starmap(play_games, [(hand, n_players, n, seed) for n, seed in halves])) / n_games
"""
ONE_ESTIMATE_EACH = """
from multiprocessing import get_context

def monteCarloSimulation(M, N, n_players, starting_hand):
    with get_context("fork").Pool(2) as pool:
        return np.array(pool.starmap(estimateOdds, [(starting_hand, n_players, N)] * M))[:, 0]
"""
OWN_GENERATOR = "np.random.default_rng(seed)"


def test_workers_with_seeds_of_their_own_get_full_marks():
    answer = IN_TWO_HALVES.format(generator=OWN_GENERATOR, seeds="np.random.SeedSequence().spawn(2)")
    assert trials.run("whowin", "estimateOdds", answer).earned == 4


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("estimateOdds", IN_TWO_HALVES.format(generator="np.random", seeds="[None, None]")),
        (
            "estimateOdds",
            IN_TWO_HALVES.format(generator=OWN_GENERATOR, seeds="[np.random.randint(10**9)] * 2"),
        ),
        ("monteCarloSimulation", ONE_ESTIMATE_EACH),
    ],
    ids=["the notebook's state", "one new seed", "whole estimates"],
)
def test_workers_that_replay_the_same_games_lose_a_point_and_are_told_why(question, answer):
    result = trials.run("whowin", question, answer)
    assert result.earned == result.max_score - 1
    assert "The workers of a pool start with the same random numbers" in result.message
