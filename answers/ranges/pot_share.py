"""Model-written answers to `pot_share`."""


# %% right: a list of boards
def pot_share(hand, other, board):
    deck = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
    boards = [board]
    if len(board.split()) == 4:
        boards = [board + " " + card for card in deck if card not in hand + " " + other + " " + board]
    results = [poker_helpers.compareTwoPlayers(hand, other, full) for full in boards]
    return (results.count(0) + results.count(2) / 2) / len(results)


# %% right: all the rivers in one array
def pot_share(hand, other, board):
    mine, theirs, shared = map(poker_helpers.parse_cards, (hand, other, board))
    rivers = np.setdiff1d(np.arange(52), [*mine, *theirs, *shared])
    boards = [shared] if len(shared) == 5 else [[*shared, river] for river in rivers]
    a = poker_helpers.evaluate([[*mine, *cards] for cards in boards])
    b = poker_helpers.evaluate([[*theirs, *cards] for cards in boards])
    return np.mean((a > b) + 0.5 * (a == b))


# %% right: chooses the missing cards, and counts in halves
from fractions import Fraction
from itertools import combinations


def pot_share(me, you, board):
    used = set(poker_helpers.parse_cards(f"{me} {you} {board}"))
    shared = list(poker_helpers.parse_cards(board))
    halves = []
    for rest in combinations(set(range(52)) - used, 5 - len(shared)):
        halves.append({0: 2, 1: 0, 2: 1}[poker_helpers.compareTwoPlayers(me, you, shared + list(rest))])
    return Fraction(sum(halves), 2 * len(halves))


# %% wrong: counts a tie as a win
# hint: counts a tie as a win
# score: 1.5
def pot_share(hand, other, board):
    left = np.setdiff1d(np.arange(52), poker_helpers.parse_cards(f"{hand} {other} {board}"))
    boards = [board] if len(board) > 11 else [f"{board} {poker_helpers.cardIntToName(c)}" for c in left]
    return np.mean([poker_helpers.compareTwoPlayers(hand, other, full) != 1 for full in boards])


# %% wrong: counts a tie as a loss
# hint: counts a tie as a loss
# score: 1.5
def pot_share(hand, other, board):
    left = np.setdiff1d(np.arange(52), poker_helpers.parse_cards(f"{hand} {other} {board}"))
    boards = [board] if len(board) > 11 else [f"{board} {poker_helpers.cardIntToName(c)}" for c in left]
    return np.mean([poker_helpers.compareTwoPlayers(hand, other, full) == 0 for full in boards])


# %% wrong: deals the opponent's cards as rivers
# hint: The river cannot be a card of either hand
def pot_share(hand, other, board):
    left = np.setdiff1d(np.arange(52), poker_helpers.parse_cards(f"{hand} {board}"))
    boards = [board] if len(board) > 11 else [f"{board} {poker_helpers.cardIntToName(c)}" for c in left]
    return np.mean([[1, 0, 0.5][poker_helpers.compareTwoPlayers(hand, other, full)] for full in boards])


# %% wrong: divides by 46
# hint: rivers that can really come
def pot_share(hand, other, board):
    if len(board.split()) == 5:
        return [1, 0, 0.5][poker_helpers.compareTwoPlayers(hand, other, board)]
    left = np.setdiff1d(np.arange(52), poker_helpers.parse_cards(f"{hand} {other} {board}"))
    return sum(pot_share(hand, other, f"{board} {poker_helpers.cardIntToName(c)}") for c in left) / 46


# %% wrong: deals no river
# hint: stops at the turn
def pot_share(hand, other, board):
    mine, theirs = poker_helpers.evaluate(f"{hand} {board}"), poker_helpers.evaluate(f"{other} {board}")
    return 1 if mine > theirs else 0 if mine < theirs else 0.5


# %% wrong: takes 1 for a win
# hint: your opponent's share
# score: 0
def pot_share(hand, other, board):
    left = np.setdiff1d(np.arange(52), poker_helpers.parse_cards(f"{hand} {other} {board}"))
    boards = [board] if len(board) > 11 else [f"{board} {poker_helpers.cardIntToName(c)}" for c in left]
    return np.mean([[0, 1, 0.5][poker_helpers.compareTwoPlayers(hand, other, full)] for full in boards])


# %% review: leaves it to the helper
def pot_share(hand, other, board):
    return poker_helpers.exact_odds(hand, [other], board).equity


# %% equivalent: pot_share: len(board.split()) == 5 -> len(board.split()) >= 5
# No board has more than five cards.
