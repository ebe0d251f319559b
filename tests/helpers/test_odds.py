import csv
import tracemalloc
from itertools import combinations

import numpy as np
import pytest

from poker_helpers import (
    evaluate,
    exact_odds,
    odds,
    parse_cards,
    simulate_odds,
    simulate_wins,
    starting_hands,
)
from tests.helpers.oracle import deals, outside, value


def test_aces_against_kings():
    result = exact_odds("Ah As", ["Kd Kc"])
    counts = [round(share * result.games) for share in (result.win, result.lose, result.tie)]
    assert counts == [1_388_072, 317_694, 6_538]
    assert result.equity == pytest.approx(result.win + result.tie / 2)
    assert result.stderr == 0
    assert repr(result) == "win 81.06%, lose 18.55%, tie 0.38%, equity 81.26% (exact, over 1,712,304 boards)"


@pytest.mark.parametrize("board", ["Qh Jh 2c", "Qh Jh 2c Td", "Qh Jh 2c Td 3s"])
def test_exact_odds_match_a_slow_count(board):
    hands = [parse_cards(hand).tolist() for hand in ("Ah Kd", "As Kc", "Ad 9h")]
    known = parse_cards(board).tolist()
    shares = []
    for ending in combinations(set(range(52)).difference(known, *hands), 5 - len(known)):
        values = [value([*hand, *known, *ending]) for hand in hands]
        shares.append((values[0] == max(values)) / values.count(max(values)))
    result = exact_odds(hands[0], hands[1:], board)
    assert result.games == len(shares)
    expected = (shares.count(1) / len(shares), shares.count(0) / len(shares), np.mean(shares))
    assert (result.win, result.lose, result.equity) == pytest.approx(expected)


def test_all_169_hands_are_within_the_stated_error_without_bias():
    rows = {row["hand"]: row for row in csv.DictReader(outside("preflop_headsup_exact.csv").splitlines())}
    assert set(rows) == set(starting_hands())
    rng = np.random.default_rng(0)
    win_scores, tie_scores = [], []
    for name, cards in starting_hands().items():
        win, tie = (int(rows[name][column]) / int(rows[name]["total"]) for column in ("win", "tie"))
        result = simulate_odds(cards, rng=rng)
        win_scores.append((result.win - win) / result.stderr)
        tie_scores.append((result.tie - tie) / np.sqrt(tie * (1 - tie) / result.games))
    for scores in (win_scores, tie_scores):
        assert np.abs(scores).max() < 4
        assert abs(np.mean(scores)) < 3 / np.sqrt(169)
        assert 0.85 < np.std(scores) < 1.15


@pytest.mark.parametrize(("opponents", "shown"), [(1, 1), (1, 4), (1, 5), (2, 3), (3, 2), (5, 5), (9, 0)])
def test_simulation_matches_plain_shuffling(opponents, shown):
    games = 60_000
    hand, board = parse_cards("Ah 7d"), parse_cards("As Kh Kd 9h 2h")[:shown]
    rest = deals(games, 2 * opponents + 5 - shown, deck=np.setdiff1d(range(52), [*hand, *board]))
    cards = np.hstack([np.tile(hand, (games, 1)), rest, np.tile(board, (games, 1))])
    strengths = np.array(
        [evaluate(cards[:, [2 * seat, 2 * seat + 1, *range(-5, 0)]]) for seat in range(opponents + 1)]
    )
    on_top = strengths == strengths.max(axis=0)
    shares = on_top[0] / on_top.sum(axis=0)

    result = simulate_odds(hand, opponents, board, games=4 * games, rng=1)
    for figure, sample in [(result.win, shares == 1), (result.lose, shares == 0), (result.equity, shares)]:
        assert figure == pytest.approx(sample.mean(), abs=4 * sample.std() * np.sqrt(1.25 / games))
    assert result.win + result.lose + result.tie == pytest.approx(1)


def test_a_board_that_plays_splits_the_pot_among_everyone():
    result = simulate_odds("2c 3d", 9, "As Ks Qs Js Ts", games=500)
    assert (result.tie, result.equity) == (1, pytest.approx(0.1))


@pytest.mark.parametrize("games", [1, 2, 17, 16_385, 5e4])
def test_the_games_asked_for_are_played(games):
    result, wins = (
        simulate_odds("As Ah", 2, games=games, rng=3),
        simulate_wins("As Ah", 2, games=games, rng=3),
    )
    assert result.games == len(wins) == games
    assert result.win == wins.mean()
    assert result.stderr > 0


def test_numpy_seed_repeats_a_simulation():
    np.random.seed(1)
    first, second = simulate_odds("As Ah"), simulate_odds("As Ah")
    np.random.seed(1)
    assert simulate_odds("As Ah") == first != second


def test_memory_does_not_grow_with_the_games():
    tracemalloc.start()
    try:
        simulate_odds("As Ah", games=8_000_000)
        assert tracemalloc.get_traced_memory()[1] < 6_000_000
    finally:
        tracemalloc.stop()


def test_only_long_runs_show_progress(capsys, monkeypatch):
    monkeypatch.setattr(odds, "_QUIET_SECONDS", np.inf)
    simulate_odds("As Ah")
    assert "".join(capsys.readouterr()) == ""
    monkeypatch.setattr(odds, "_QUIET_SECONDS", 0)
    simulate_odds("As Ah")
    printed = "".join(capsys.readouterr())
    assert printed.count("\r") >= 2
    assert printed.endswith("Played 100,000 of 100,000 games (100%)\n")


def test_the_display_does_not_round_a_small_chance_away():
    result = odds.Odds(0.99999, 0.00001, 0, 0.99999, 0.00001, 100_000, exact=False)
    assert repr(result).startswith("win 99.999% ± 0.001%, lose 0.001%, tie 0.00%")
    assert "<td>99.999% ± 0.001%</td>" in result._repr_html_()


def test_starting_hands_cover_every_pair_of_cards():
    def kind(a, b):
        return max(a, b) // 4, min(a, b) // 4, a % 4 == b % 4

    hands = starting_hands()
    assert len(hands) == 169
    assert {kind(*cards) for cards in hands.values()} == {kind(*two) for two in combinations(range(52), 2)}
    assert (kind(*hands["AKs"]), kind(*hands["72o"])) == ((12, 11, True), (5, 0, False))
