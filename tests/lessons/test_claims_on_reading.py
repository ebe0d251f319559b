"""Each number in the prose of lesson 4, found by listing the cases."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import pytest

import poker_helpers as ph
from tests.helpers.oracle import value
from tests.lessons.lessons import printed, read, run_cells, says

LESSON = "4-reading-a-hand"
DECK = [ph.cardIntToName(card) for card in range(52)]


def unseen(seen):
    return [card for card in DECK if card not in seen.split()]


def output_of(cell_id):
    return next(printed(cell) for cell in read(LESSON).cells if cell.id == cell_id)


def share(flags):
    flags = list(flags)
    return Fraction(sum(flags), len(flags))


def makes_straight(cards):
    return value(ph.parse_cards(cards))[0] == (3, 1, 2)


def name_of(first, second):
    ranks = "".join(sorted(first[0] + second[0], key="AKQJT98765432".index))
    return ranks if first[0] == second[0] else ranks + "so"[first[1] != second[1]]


def is_good(holding):
    low, high = sorted(ph.parse_cards(holding) // 4)
    return low == high or low >= 8


def test_the_straight_draw():
    seen = "9s 8s 7h 6d Kc"
    outs = [card for card in unseen(seen) if makes_straight(f"{seen} {card}")]
    assert {card[0] for card in outs} == {"5", "T"}
    assert says(LESSON, "outs-intro", f"{len(outs)} among the {len(unseen(seen))}")

    endings = list(permutations(unseen(seen), 2))
    given_miss = share(river in outs for turn, river in endings if turn not in outs)
    assert given_miss == Fraction(8, 46) and says(LESSON, "rule-intro", f"{given_miss} is 8/46")
    comes = share(makes_straight(f"{seen} {turn} {river}") for turn, river in combinations(unseen(seen), 2))
    assert f"{float(comes):.1%}" in output_of("both-miss")
    assert says(LESSON, "gutshot-question", f"makes {16 / 47:.0%}")
    assert Fraction(16, 47) - comes == share(turn in outs and river in outs for turn, river in endings)


def test_the_gutshot():
    seen = "9s 8s Jh 7d 2c 3h"
    assert share(makes_straight(f"{seen} {river}") for river in unseen(seen)) == Fraction(4, 46)


def test_which_events_are_independent():
    def are_independent(ranks_or_suits, others):
        first, second = ({card for card in DECK if {*card} & {*marks}} for marks in (ranks_or_suits, others))
        return 52 * len(first & second) == len(first) * len(second)

    pairs = [("A", "s"), ("h", "dh"), ("c", "d"), ("JQK", "cs")]
    assert [are_independent(*pair) for pair in pairs] == [True, False, False, True]
    assert are_independent("K", "h") and says(LESSON, "independent-question", "$1/13 \\times 1/4$")


def test_blockers():
    def count(names, seen):
        return sum(name_of(*two) in names for two in combinations(unseen(seen), 2))

    full, one, two = (count(("AKs", "AKo"), seen) for seen in ("", "As", "As Kh"))
    assert says(LESSON, "blockers-caption", f"The {full} comb", f"row, which leaves {one}", f"leaves {two}.")
    assert says(LESSON, "blockers-caption", f"from {count(['AA'], '')} to {count(['AA'], 'As')}")
    assert count(("AKs", "AKo"), "Kh Kd Ac 7s 2d") == 6


def test_what_a_bet_and_a_check_say():
    # Ten copies of each holding, of which he bets with nine or one.
    holdings = list(combinations(unseen("As Qd"), 2))
    bets = [two for two in holdings for _ in range(9 if is_good(two) else 1)]
    checks = [two for two in holdings for _ in range(1 if is_good(two) else 9)]
    good, good_bets, good_checks = (sum(map(is_good, some)) for some in (holdings, bets, checks))
    words = f"{good_bets / 10} out of {good_bets / 10} + {(len(bets) - good_bets) / 10}"
    assert says(LESSON, "bayes-intro", f"{words}, which is {good_bets / len(bets):.0%}", "More than a third")
    assert says(LESSON, "bayes-intro", f"{good} and {len(holdings) - good:,}")
    assert 1 / 3 < 1 - good_bets / len(bets) < 0.4
    assert f"{good_bets / len(bets):.0%}" in output_of("marlow").splitlines()[-1]
    assert (good_checks / 10, (len(checks) - good_checks) / 10) == (20.1, 921.6)

    likeliest = Counter(name_of(*two) for two in bets).most_common(4)
    assert {name for name, _ in likeliest[:3]} == {"KJo", "KTo", "JTo"} and likeliest[3][1] < likeliest[2][1]
    assert says(LESSON, "play-intro", "`KJo`, `KTo` and `JTo`", "three times the combinations")
    assert len(ph.combos("KJo")) == 3 * len(ph.combos("KJs"))


@pytest.mark.parametrize("line", ["", "bet", "check bet", "bet check check check", "bet bet bet bet"])
def test_the_range_to_play_with_follows_bayes_rule(line):
    bet_chance = run_cells(LESSON, "play", ph=ph, hand="As Qd", is_good=is_good)["bet_chance"]
    boards = ["", "Qc 7h 2s", "Qc 7h 2s 9d", "Qc 7h 2s 9d 4c"]
    moves = line.split()
    weights = Counter()
    for two in combinations(unseen(f"As Qd {boards[min(len(moves), 3)]}"), 2):
        weight = 1
        for move, board in zip(moves, boards, strict=False):
            chance = bet_chance(" ".join(two), board)
            weight *= chance if move == "bet" else 1 - chance
        weights[name_of(*two)] += weight

    settings = ph.play_range("As Qd", boards[-1], bet_chance).settings
    expected = [100 * weights[name] / weights.total() for name in settings["names"]]
    assert settings["charts"][line] == pytest.approx(expected, rel=0.005)
    if line == "bet bet bet bet":
        assert {name for name, weight in weights.items() if weight > 0.6 * weights["77"]} == {"22", "77"}
