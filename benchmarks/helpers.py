"""Time poker_helpers against two evaluators written in C."""

from collections.abc import Callable, Iterator
from time import process_time
from typing import Any

import eval7
import numpy as np
from phevaluator.evaluator import evaluate_7cards

from benchmarks.timing import Runs
from poker_helpers import cardIntToName, compareTwoPlayers, evaluate, simulate_odds

ROUNDS = 7
Job = Callable[[], Any]


def _deals(count: int, size: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    decks = np.tile(np.arange(52, dtype=np.int8), (count, 1))
    return rng.permuted(decks, axis=1)[:, :size].astype(int)


def _race(ours: Job, peer: Job, agree: Callable[[Any, Any], Any]) -> float:
    """The peer's best CPU time over ours. They take turns, so a busy machine slows both alike."""
    if not agree(ours(), peer()):
        raise RuntimeError("poker_helpers and its peer disagree, so their times cannot be compared.")
    best = {ours: float("inf"), peer: float("inf")}
    for _ in range(ROUNDS):
        for job in best:
            start = process_time()
            job()
            best[job] = min(best[job], process_time() - start)
    return best[peer] / best[ours]


def _compare_on_phevaluator(player1_cards: np.ndarray, player2_cards: np.ndarray, dealer: np.ndarray) -> int:
    board = dealer.tolist()
    first = evaluate_7cards(*player1_cards.tolist(), *board)
    second = evaluate_7cards(*player2_cards.tolist(), *board)
    return 0 if first < second else 1 if first > second else 2


def showdown_ratio() -> float:
    deals = [(row[:2], row[2:4], row[4:]) for row in _deals(100_000, 9)]
    return _race(
        lambda: [compareTwoPlayers(one, two, board) for one, two, board in deals],
        lambda: [_compare_on_phevaluator(one, two, board) for one, two, board in deals],
        lambda ours, peer: ours == peer,
    )


def evaluate_ratio() -> float:
    hands = _deals(1_000_000, 7)
    deck = np.array([eval7.Card(cardIntToName(card)) for card in range(52)], dtype=object)
    peer_hands = deck[hands].tolist()

    def same_order(ours: np.ndarray, peer: list[int]) -> bool:
        our_places, their_places = (np.unique(scores, return_inverse=True)[1] for scores in (ours, peer))
        return np.array_equal(our_places, their_places)

    return _race(lambda: evaluate(hands), lambda: [eval7.evaluate(hand) for hand in peer_hands], same_order)


def simulation_ratio() -> float:
    games = 2_000_000
    hand = [eval7.Card("As"), eval7.Card("Kd")]
    deck = eval7.Deck().cards
    any_two = [((a, b), 1.0) for index, a in enumerate(deck) for b in deck[:index]]
    return _race(
        lambda: simulate_odds("As Kd", games=games).equity,
        lambda: eval7.py_hand_vs_range_monte_carlo(hand, any_two, [], games),
        lambda ours, peer: abs(ours - peer) < 0.005,
    )


def measure() -> Iterator[Runs]:
    races = [
        ("One `compareTwoPlayers` call on arrays", "the same on phevaluator", showdown_ratio),
        ("`evaluate` on a million seven-card hands", "a loop over `eval7.evaluate`", evaluate_ratio),
        ("Heads-up `simulate_odds`", "eval7's Monte Carlo", simulation_ratio),
    ]
    for work, peer, ratio in races:
        yield [{"Work": work, "Peer": peer, "Times faster": ratio()}]
