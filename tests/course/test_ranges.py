"""The ranges assignment: the numbers in its prose, and the strength of its hidden tests."""

from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest

import poker_helpers as ph
from tests.course import trials
from tests.helpers.oracle import value

NAME = "ranges"
DECK = [ph.cardIntToName(card) for card in range(52)]


def says(cell_id, *phrases):
    return trials.says(NAME, cell_id, *phrases)


def holdings(name, seen):
    """By a search of all hands."""
    for low, high in combinations([card for card in DECK if card not in seen], 2):
        if name == high[0] + low[0] + ("" if low[0] == high[0] else "so"[low[1] != high[1]]):
            yield f"{high} {low}"


def count(name, seen):
    return len(list(holdings(name, seen)))


def share(hand, other, board):
    """By the slow judge."""
    if len(board.split()) == 4:
        rivers = [card for card in DECK if card not in f"{hand} {other} {board}"]
        return sum(share(hand, other, f"{board} {river}") for river in rivers) / len(rivers)
    mine, theirs = (value(ph.parse_cards(f"{cards} {board}")) for cards in (hand, other))
    return Fraction(1 + (mine > theirs) - (mine < theirs), 2)


def equity(hand, weights, board):
    shares = [
        (w, share(hand, one, board)) for name, w in weights.items() for one in holdings(name, hand + board)
    ]
    return sum(weight * won for weight, won in shares) / sum(weight for weight, _ in shares)


def test_the_flush_draw():
    unseen = [card for card in DECK if card not in "Kh Qh Ah 7h 2c"]
    comes = [turn[1] == "h" or river[1] == "h" for turn, river in combinations(unseen, 2)]
    hearts = sum(card[1] == "h" for card in unseen)
    assert says("question_hit_chance", f"the {len(unseen)} cards that you cannot see, {hearts} are hearts")
    assert says("question_hit_chance", f"about `{sum(comes) / len(comes):.4f}`")


def test_the_two_aces():
    hands = list(combinations(DECK, 2))
    monday = Counter(sum(card[0] == "A" for card in hand) for hand in hands if "A" in "".join(hand))
    tuesday = Counter(sum(card[0] == "A" for card in hand) for hand in hands if "As" in hand)
    assert says("two_aces", f"{monday[2]} of {monday.total()} and {tuesday[2]} of {tuesday.total()}")
    assert (tuesday[1] / monday[1], tuesday[2] / monday[2]) == (1 / 4, 1 / 2)
    names = trials.reference_names(NAME)
    assert names["prob_given_an_ace"] == pytest.approx(monday[2] / monday.total())
    assert names["prob_given_ace_of_spades"] == pytest.approx(tuesday[2] / tuesday.total())


def test_the_tables():
    for name, seen in [("QQ", ""), ("QQ", "Kh Qh"), ("AKs", "Kh Qh"), ("AKo", "Kh Qh")]:
        assert says("question_count_combos", f'`count_combos("{name}", "{seen}")` | {count(name, seen)} |')
    assert says("part4", "| 0.9 | 0.9 | 0.75 |", "| 0.1 | 0.3 | 0.25 |") and 9 / (9 + 3) == 0.75
    # Of 20 deals of each combination, those that he plays and bets with.
    aces, ten_nines = 18 * count("AA", "Ah"), 3 * count("T9s", "Ah")
    bets = aces + ten_nines
    assert says("question_read_hand", f"| 3 | 0.9 | {aces / bets:.3f} |", f"| 0.3 | {ten_nines / bets:.3f} |")


def test_the_blockers():
    board = "As 7h 2c 9s 4d"
    chances = []
    for hand in ("Jh Jd", "8h 8d", "Ah 3d"):
        shares = {
            name: {share(hand, one, board) for one in holdings(name, hand + board)} for name in ("AA", "JTs")
        }
        assert shares == {"AA": {0}, "JTs": {1}}
        chances.append(float(equity(hand, {"AA": 1, "JTs": 1}, board)))
    assert says("blockers", "{:.0%} with the jacks, {:.0%} with the eights and {:.0%} with".format(*chances))


def test_the_shares_of_the_pot():
    on_turn = share("Kh Qh", "As Jd", "Ah 7h 2c 9s")
    assert says("question_pot_share", f"{on_turn} of the pot", f"about `{float(on_turn):.4f}`")
    board = "Ah 7h 2c 9s Kd"
    assert says("question_equity_against", f"equity is {equity('Kh Qh', {'AKo': 1, 'QQ': 1}, board)}.")
    rows = [f"| `{name}` | 1 | {count(name, 'Kh Qh' + board)} |" for name in ("AKo", "QQ")]
    assert says("question_equity_against", *rows)


def test_the_hidden_tests_agree_with_the_slow_judge():
    """So their expected values rest on more than the helpers."""
    slow = {"count_combos": count, "pot_share": share, "equity_against": equity}
    assert trials.failing_tests(NAME, slow) == []


def test_only_the_second_ace_can_be_looked_up():
    by_heart = {
        "hit_chance": lambda outs, unseen, draws: {1: 9 / 46, 2: 378 / 1081}.get(draws, 1),
        "count_combos": lambda name, seen: {"": 6, "s": 4, "o": 12}[name[2:]],
        "posterior": lambda prior, likelihood: dict.fromkeys(prior, 1 / len(prior)),
        "read_hand": lambda weights, chances, seen: dict.fromkeys(weights, 1 / len(weights)),
    }
    for constant in (0, 0.5, 1, 3 / 7):
        answers = by_heart | dict.fromkeys(["pot_share", "equity_against"], lambda *_, same=constant: same)
        assert trials.points_with(NAME, answers) == 1


def test_a_slip_in_the_helper_that_lists_combinations_costs_once():
    answers = {
        "count_combos": trials.reference(NAME, "count_combos").replace("if gone.", "if not gone."),
        "equity_against": """
def equity_against(hand, weights, board):
    pairs = [(w, other) for name, w in weights.items() for other in live_combos(name, f"{hand} {board}")]
    return sum(w * pot_share(hand, other, board) for w, other in pairs) / sum(w for w, _ in pairs)
""",
    }
    results = trials.run_all(NAME, answers)
    assert {key for key, result in results.items() if result.lost_points} == {"count_combos"}


def test_a_variable_named_range_costs_nothing_in_one_process():
    names = trials.reference_names(NAME)
    functions = {key: names[key] for key in trials.questions(NAME) if key in names}
    assert trials.failing_tests(NAME, functions | {"range": {"AA": 1}}) == []


def test_true_for_a_win_will_do():
    right = trials.reference_names(NAME)["pot_share"]
    failing = trials.failing_tests(NAME, {"pot_share": lambda *deal: right(*deal) == 1 or right(*deal)})
    assert failing == ["test_pot_share_examples"]  # The visible check still asks for a number.
