"""What the first three lessons' prose says about poker, worked out afresh."""

import ast
from collections import Counter
from itertools import combinations, combinations_with_replacement
from math import comb, prod, sqrt
from unittest.mock import Mock

import numpy as np
import pytest

import poker_helpers as ph
from tests.helpers.oracle import deals, outside, value
from tests.lessons.lessons import run_cells, says, text_of
from tests.support import records


def out_of_order(counts):
    """Each (weaker, stronger) pair of categories in which the weaker is the rarer. Give the weakest first."""
    return [(weak, strong) for weak, strong in combinations(counts, 2) if counts[weak] < counts[strong]]


def chance_that_the_interval_holds(chance, games):
    """How often an estimate is within two of its own standard errors of `chance`, by the binomial law."""
    total = 0
    chance_of_hits = (1 - chance) ** games
    for hits in range(games + 1):
        share = hits / games
        if abs(share - chance) <= 2 * sqrt(share * (1 - share) / games):
            total += chance_of_hits
        chance_of_hits *= (games - hits) / (hits + 1) * chance / (1 - chance)
    return total


def test_five_cards_match_in_six_ways():
    def shapes(hands):
        return sorted(tuple(sorted(Counter(ranks).values())) for ranks in hands)

    lesson = "1-cards-and-hands"
    hands = ast.literal_eval(text_of(lesson, "matches").removeprefix("ph.show"))
    possible = set(shapes(combinations_with_replacement(range(5), 5))) - {(5,)}
    assert says(lesson, "matches-intro", "just six ways") and len(possible) == 6
    assert shapes(ph.parse_cards(hand) // 4 for hand in hands) == sorted(possible)
    assert hands == sorted(hands, key=ph.evaluate)
    *others, last = (ph.category(ph.evaluate(hand)).lower() for hand in hands)
    assert says(lesson, "patterns-intro", f"weakest first: {', '.join(others)} and {last}.")


def test_the_three_deals_to_judge_by_eye():
    def judged(hand):
        return value(ph.parse_cards(hand))

    assert judged("3d Ah 5c 2s 4h") < judged("7c 3s 6d 4c 5h")
    assert judged("2c 9d 9h 2s 9s") > judged("Ac 8d Ad 8h 8s")
    assert judged("Js 7s 4s Qs 2s") == judged("2h Qh 7h Jh 4h")


def test_how_often_a_lazy_judge_is_stuck():
    stuck = Counter()
    for deal in deals(20_000, 10, seed=5):
        (shape, ranks), (other_shape, other_ranks) = value(deal[:5]), value(deal[5:])
        if shape == other_shape:
            stuck["after one card"] += ranks[0] == other_ranks[0]
            stuck["before the last"] += ranks[:-1] == other_ranks[:-1]
    assert stuck["after one card"] / 20_000 == pytest.approx(1 / 20, abs=0.012)
    assert 0 < stuck["before the last"] / 20_000 < 1 / 1000


def test_two_holdings_beat_the_best_full_house():
    board = ph.parse_cards("9h 8h 5h 5c Kd").tolist()
    holdings = combinations(sorted(set(range(52)) - set(board)), 2)
    best = sorted(holdings, key=lambda two: value([*two, *board]), reverse=True)[:3]
    assert [str(ph.show(two)) for two in best[:2]] == ["6h 7h", "5d 5s"]
    assert ph.describe([*best[2], *board]) == "Full House, kings full of fives"


def test_the_short_deck_swaps_two_pairs_of_categories():
    runs = 6  # From A-6-7-8-9 to T-J-Q-K-A.
    matches = Counter()
    for ranks in combinations_with_replacement(range(9), 5):
        copies = sorted(Counter(ranks).values(), reverse=True)
        matches[tuple(copies)] += prod(comb(4, n) for n in copies)
    counts = [
        (comb(9, 5) - runs) * (4**5 - 4),
        *(matches[shape] for shape in [(2, 1, 1, 1), (2, 2, 1), (3, 1, 1)]),
        runs * (4**5 - 4),
        (comb(9, 5) - runs) * 4,
        *(matches[shape] for shape in [(3, 2), (4, 1)]),
        (runs - 1) * 4,
        4,
    ]
    counts = dict(zip(ph.CATEGORIES, counts, strict=True))
    assert out_of_order(counts) == [("High Card", "One Pair"), ("Flush", "Full House")]
    assert counts["Flush"] / comb(36, 5) < 5108 / comb(52, 5)
    assert counts["Full House"] / comb(36, 5) > 3744 / comb(52, 5)
    assert run_cells("2-counting", "setup", "deck", "short")["short"] == counts


def test_dealing_the_short_deck_confirms_its_counts():
    lesson = "2-counting"
    names = run_cells(lesson, "setup", "deck", "short", "dealt")
    counted, dealt = names["short"], names["dealt"]
    assert dealt.total() == counted.total()
    assert says(lesson, "dealt-caption", "more than 10,000 hands is within 2% of its count")
    errors = {name: abs(dealt[name] / count - 1) for name, count in counted.items()}
    assert max(error for name, error in errors.items() if counted[name] > 10_000) < 0.02
    assert max(errors.values()) > 0.1
    assert dealt["Flush"] < dealt["Full House"]
    for name, count in counted.items():
        assert abs(dealt[name] - count) < 3 * sqrt(count), name


def test_the_recipe_for_a_short_deck_flush():
    lesson = "2-counting"
    in_order = "A6789TJQKA"
    runs = [in_order[low : low + 5] for low in range(len(in_order) - 4)]
    assert says(lesson, "dealt-caption", f"{len(runs)} sets", f"{'-'.join(runs[0])} to {'-'.join(runs[-1])}")
    by_recipe, listed = eval(text_of(lesson, "short-flush"), run_cells(lesson, "setup", "deck", "short"))
    assert by_recipe == listed == 4 * (comb(9, 5) - len(runs))


def test_with_seven_cards_only_high_card_is_out_of_order():
    lesson = "2-counting"
    sample = run_cells(lesson, "setup", "seven", draw_shares=Mock())["best_of_seven"]
    assert says(lesson, "seven-intro", f"{comb(52, 7):,} sets of seven")
    assert says(lesson, "seven-caption", "Only High Card is out of order", "both One Pair and Two Pair")
    swaps = out_of_order({name: sample[name] for name in ph.CATEGORIES})
    assert swaps == [("High Card", "One Pair"), ("High Card", "Two Pair")]
    exact = [int(row["seven_cards"]) for row in records(outside("category_counts.csv"))[::-1]]
    assert out_of_order(dict(zip(ph.CATEGORIES, exact, strict=False))) == swaps  # a royal flush has no row


def test_one_pair_in_seven_cards_can_always_be_shown_as_high_card():
    hands = deals(3000, 7)
    pairs = hands[ph.category(ph.evaluate(hands)) == "One Pair"]
    fives = pairs[:, list(combinations(range(7), 5))]
    assert set(ph.category(ph.evaluate(fives).min(axis=1))) == {"High Card"}


def test_what_the_starting_hand_chart_shows(monkeypatch):
    lesson = "3-simulation"
    monkeypatch.setattr(ph, "plot_starting_hands", Mock())
    chances = run_cells(lesson, "chart", ph=ph, plt=Mock(), rng=np.random.default_rng(0))["chances"]
    win = {name: 100 * odds.win for name, odds in chances.items()}
    assert (min(win, key=win.get), max(win, key=win.get)) == ("32o", "AA")
    ends = f"about {win['32o']:.0f}% for three-two offsuit to about {win['AA']:.0f}% for two aces"
    assert says(lesson, "opponents-intro", ends, "two eights win more often than ace-king", "two to four")
    assert win["88"] > win["AKs"]
    assert says(lesson, "chart-intro", "two billion games") and round(comb(50, 2) * comb(48, 5), -9) == 2e9
    rows = records(outside("preflop_headsup_exact.csv"))
    exact = {row["hand"]: 100 * int(row["win"]) / int(row["total"]) for row in rows}
    assert win == pytest.approx(exact, abs=1)
    assert {round(exact[name] - exact[name[:2] + "o"]) for name in exact if name.endswith("s")} == {2, 3, 4}


def test_a_full_table_reverses_two_verdicts():
    def equity(hand, opponents):
        return ph.simulate_odds(hand, opponents, rng=0).equity

    for early, late in [("7s 7h", "Ks Qs"), ("Ks 5h", "6s 5s")]:
        assert equity(early, 1) > equity(late, 1) + 0.01
        assert equity(early, 9) < equity(late, 9) - 0.01
    aces = ph.simulate_odds("As Ah", 9, rng=0)
    assert aces.lose > 0.5 and round(10 * aces.equity) == 3


def test_queens_against_three_and_four():
    wins = [ph.simulate_odds("Qs Qh", n, games=400_000, rng=0).win for n in (3, 4)]
    assert wins == pytest.approx([0.53, 0.44], abs=0.006)


def test_middling_suited_cards_do_best_against_aces():
    def equity(cards):
        return ph.exact_odds(cards, ["As Ah"]).equity

    assert max(map(equity, ["Kd Kc", "Ks Kc", "Ks Kh"])) < 0.19
    middling = min(map(equity, ["6c 5c", "7c 6c", "8c 7c"]))
    assert middling > 0.22 > max(map(equity, ["Kc Qc", "3c 2c", "7c 2c", "7c 6d", "7c 7d"]))
    assert middling > equity("7s 6s")


def test_the_intervals_keep_their_promise():
    hand, flop = "Ah Kh", "Qh 7h 2c"
    unseen = np.setdiff1d(np.arange(52), ph.parse_cards(f"{hand} {flop}"))
    truth = np.mean([ph.exact_odds(hand, [other], flop).win for other in combinations(unseen, 2)])
    rng = np.random.default_rng(0)
    runs = [ph.simulate_odds(hand, board=flop, games=1000, rng=rng) for _ in range(2000)]
    assert np.mean([run.win for run in runs]) == pytest.approx(truth, abs=0.001)
    assert np.mean([abs(run.win - truth) <= 2 * run.stderr for run in runs]) == pytest.approx(0.95, abs=0.015)


def test_the_intervals_fail_for_two_aces(capsys):
    lesson = "3-simulation"
    hands = list(combinations(range(52), 2))
    aces = [hand for hand in hands if min(hand) >= ph.cardNameToInt("Ac")]
    chance = len(aces) / len(hands)
    assert says(lesson, "rare-intro", f"{len(hands):,} starting hands, {len(aces)} are", "20,000 students")
    assert says(lesson, "rare-intro", f"one deal in {1 / chance:g}.") and "20_000" in text_of(lesson, "rare")
    assert says(lesson, "chart-intro", "With 100 deals", "little more than a third", "Most students see no")
    assert 1 / 3 < chance_that_the_interval_holds(chance, 100) < 0.38
    assert (1 - chance) ** 100 > 0.5

    names = run_cells(lesson, "setup", "exact")
    names = run_cells(lesson, "law", **names, rng=np.random.default_rng(0))
    assert names["standard_error"](0, 100) == 0
    capsys.readouterr()
    run_cells(lesson, "rare", **names)
    _heading, *rows = capsys.readouterr().out.replace(",", "").replace("%", "").splitlines()
    for row in rows:
        games, expected, saw_none, held = map(float, row.split())
        assert expected == round(games * chance, 1)
        assert saw_none == pytest.approx(100 * (1 - chance) ** games, abs=1.5)
        assert held == pytest.approx(100 * chance_that_the_interval_holds(chance, int(games)), abs=1.5)


def test_the_rule_of_thumb_for_rare_events():
    lesson = "3-simulation"
    assert says(lesson, "chart-intro", "at least 10 hits and 10 misses", "more than 9 times in 10")
    assert says(lesson, "opponents-caption", "far less often for a rare", "at least 10 hits and 10 misses")
    # Hits and misses play the same part, so chances up to a half cover them all.
    for games in [*range(20, 101), 250, 1000, 5000]:
        for expected_hits in np.arange(10, min(games / 2, 30) + 0.01, 0.1):
            assert chance_that_the_interval_holds(expected_hits / games, games) > 0.9, (games, expected_hits)
    assert chance_that_the_interval_holds(0.05, 10_000) == pytest.approx(0.95, abs=0.01)


@pytest.mark.parametrize("games", [100, 1000, 1_000_000])
def test_what_no_hits_suggest(games):
    assert says("3-simulation", "chart-intro", "below about $3/N$", "shown itself 95 times in 100")
    assert 1 - (1 - 3 / games) ** games == pytest.approx(0.95, abs=0.005)
