"""Model-written answers to `winner`."""


# %% right: tuples
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% right: a packed integer
def hand_score(text):
    values = [value for value, suit in parse_hand(text)]
    if sorted(values) == [2, 3, 4, 5, 14]:
        values = [1, 2, 3, 4, 5]
    score = CATEGORIES.index(hand_category(text))
    for _, value in sorted(((values.count(value), value) for value in values), reverse=True):
        score = score * 15 + value
    return score


def winner(hand1, hand2):
    lead = hand_score(hand1) - hand_score(hand2)
    return 1 if lead > 0 else 2 if lead < 0 else 0


# %% right: a class
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()}) == 1
        self.straight = len(tally) == 5 and self.values[0] - self.values[4] == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% right: group by group, with NumPy
import numpy as np


def winner(hand1, hand2):
    levels = [CATEGORIES.index(hand_category(hand)) for hand in (hand1, hand2)]
    if levels[0] != levels[1]:
        return np.argmax(levels) + 1
    tallies = np.array(
        [np.bincount([value for value, _ in parse_hand(hand)], minlength=15) for hand in (hand1, hand2)]
    )
    for tally in tallies:
        if tally[[2, 3, 4, 5, 14]].all():
            tally[14] = 0
    for size in (4, 3, 2, 1):
        for value in range(14, 1, -1):
            holds = tallies[:, value] == size
            if holds.sum() == 1:
                return holds.argmax() + 1
    return 0


# %% wrong: A-2-3-4-5 is ranked ace-high
# hint: its top card is the five, not the ace
# score: 8.8
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: ignores kickers
# hint: the highest kicker decides
# score: 6.55
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), ranks[0])


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: highest card first, even against a pair
# hint: The higher pair wins
# score: 7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(values, reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: a tie goes to player 1
# hint: it is a tie: return 0
# score: 8.75
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    return 1 if value1 >= value2 else 2


# %% wrong: only the first kicker
# hint: the second decides
# score: 7.3
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks[:2])


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: misses A-2-3-4-5
# hint: the ace may play low
# score: 8.75
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        self.flush = len({card[1] for card in text.split()}) == 1
        self.straight = len(tally) == 5 and self.values[0] - self.values[4] == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: two pair: the lower pair first
# hint: Compare the higher pairs first
# score: 8.6
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Two Pair":
        ranks = sorted(ranks[:2]) + ranks[2:]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: two pair: the lower pair is ignored
# hint: the lower pair decides
# score: 8.7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Two Pair":
        ranks = [ranks[0], ranks[2]]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: two pair: the kicker is ignored
# hint: the kicker decides
# score: 8.8
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Two Pair":
        ranks = ranks[:2]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: two pair: the lower pair counts as a kicker
# hint: the lower pair decides
# score: 8.7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Two Pair":
        ranks[1:] = sorted(ranks[1:], reverse=True)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: one pair: the last kicker is ignored
# hint: the third decides
# score: 8.7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "One Pair":
        ranks = ranks[:3]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: one pair: kickers from the bottom up
# hint: the highest kicker decides
# score: 8.4
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "One Pair":
        ranks[1:] = sorted(ranks[1:])
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: flushes by their top card only
# hint: Between flushes
# score: 8.8
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Flush":
        ranks = ranks[:1]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: all flushes tie
# hint: Between flushes
# score: 8.75
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Flush":
        ranks = []
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: high cards by their top card only
# hint: Compare all five values
# score: 8
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "High Card":
        ranks = ranks[:1]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: never looks at the fifth card
# hint: Compare all five values
# score: 8.75
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks[:4])


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: all straights tie
# hint: Between straights
# score: 8.6
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Straight":
        ranks = []
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: all straight flushes tie
# hint: Between straight flushes
# score: 8.65
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Straight Flush":
        ranks = []
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: full houses by their highest card
# hint: the three of a kind decides
# score: 8.85
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Full House":
        ranks.sort(reverse=True)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: full houses by their pair
# hint: the three of a kind decides
# score: 8.85
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Full House":
        ranks.reverse()
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: three of a kind by the highest card
# hint: The higher three win
# score: 8.7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Three of a Kind":
        ranks.sort(reverse=True)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: four of a kind by the highest card
# hint: The higher four win
# score: 8.9
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Four of a Kind":
        ranks.sort(reverse=True)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: misses the full house
# hint: are a Full House
# score: 8.5
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()}) == 1
        self.straight = len(tally) == 5 and self.values[0] - self.values[4] == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: misses the ace-high straight
# hint: the ace plays high
# score: 8.65
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()}) == 1
        self.straight = len(tally) == 5 and self.values[0] < 14 and self.values[0] - self.values[4] == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: a straight beats a flush
# hint: Flush beats Straight
# score: 8.9
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()}) == 1
        self.straight = len(tally) == 5 and self.values[0] - self.values[4] == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.flush,
            self.straight,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: a pair that spans five values is a straight
# hint: five different values in a row
# score: 6.65
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()}) == 1
        self.straight = max(self.values) - min(self.values) == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: crashes on a royal flush
# hint: raised ValueError
# score: 8.65
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES[:9].index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: crashes on a tie
# hint: raised IndexError
# score: 8.75
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    i = 0
    while value1[i] == value2[i]:
        i += 1
    return 1 if value1[i] > value2[i] else 2


# %% wrong: returns nothing on a tie
# hint: Every path through a function needs a `return`
# score: 8.75
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 > value2:
        return 1
    if value2 > value1:
        return 2


# %% wrong: suits break a tie
# hint: return 0, in any suits
# score: 8.75
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks, max(parse_hand(text)))


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: adds up the kickers
# hint: whatever the others are
# score: 6.1
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), ranks[0] if len(ranks) < 5 else 0, sum(ranks))


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: packs the values in base 10
# hint: whatever the values
# score: 7.7
def hand_score(text):
    values = [value for value, suit in parse_hand(text)]
    if sorted(values) == [2, 3, 4, 5, 14]:
        values = [1, 2, 3, 4, 5]
    score = CATEGORIES.index(hand_category(text))
    for _, value in sorted(((values.count(value), value) for value in values), reverse=True):
        score = score * 10 + value
    return score


def winner(hand1, hand2):
    lead = hand_score(hand1) - hand_score(hand2)
    return 1 if lead > 0 else 2 if lead < 0 else 0


# %% wrong: compares category names as text
# hint: as Three of a Kind beats Two Pair
# score: 7.5
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (category, *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: compares ranks as letters
# hint: Two ranks are out of order
# score: 5.4
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *("A23456789TJQKA"[rank - 1] for rank in ranks))


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: kickers in the order dealt
# hint: from the top
# score: 4.95
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(values, key=values.count, reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: an ace is low whenever a five comes next
# hint: Here it is high
# score: 8.9
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if 14 in values and sorted(values)[3] == 5:
        ranks = [rank for rank in ranks if rank != 14]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: categories only
# hint: The higher pair wins
# score: 3.2
def winner(hand1, hand2):
    first, second = (CATEGORIES.index(hand_category(hand)) for hand in (hand1, hand2))
    return 1 if first > second else 2 if second > first else 0


# %% wrong: the players are swapped
# hint: One Pair beats High Card
# score: 0.25
def hand_score(text):
    values = [value for value, suit in parse_hand(text)]
    if sorted(values) == [2, 3, 4, 5, 14]:
        values = [1, 2, 3, 4, 5]
    score = CATEGORIES.index(hand_category(text))
    for _, value in sorted(((values.count(value), value) for value in values), reverse=True):
        score = score * 15 + value
    return score


def winner(hand1, hand2):
    lead = hand_score(hand2) - hand_score(hand1)
    return 1 if lead > 0 else 2 if lead < 0 else 0


# %% wrong: returns text
# hint: Return the number 1, 2 or 0
# score: 0
def hand_score(text):
    values = [value for value, suit in parse_hand(text)]
    if sorted(values) == [2, 3, 4, 5, 14]:
        values = [1, 2, 3, 4, 5]
    score = CATEGORIES.index(hand_category(text))
    for _, value in sorted(((values.count(value), value) for value in values), reverse=True):
        score = score * 15 + value
    return score


def winner(hand1, hand2):
    lead = hand_score(hand1) - hand_score(hand2)
    return "1" if lead > 0 else "2" if lead < 0 else "0"


# %% wrong: always a tie
# hint: this is no tie
# score: 0
def winner(hand1, hand2):
    return 0


# %% wrong: looks up the examples
# hint: One Pair beats High Card
# score: 0
def winner(hand1, hand2):
    return {"5H 5C 6S 7S KD": 2, "2D 9C AS AH AC": 2, "9C 9D KH 7S 2C": 0}.get(hand1, 1)


# %% wrong: the flush check looks at four cards
# hint: Four are not enough
# score: 7.55
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()[:4]}) == 1
        self.straight = len(tally) == 5 and self.values[0] - self.values[4] == 4

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: straights wrap round
# hint: does not wrap round
# score: 8.65
from collections import Counter


class Hand:
    def __init__(self, text):
        tally = Counter("23456789TJQKA".index(card[0]) + 2 for card in text.split())
        self.values = sorted(tally, key=lambda value: (-tally[value], -value))
        self.shape = sorted(tally.values(), reverse=True)
        if self.values == [14, 5, 4, 3, 2]:
            self.values = [5, 4, 3, 2, 1]
        self.flush = len({card[1] for card in text.split()}) == 1
        runs = [{(low + step) % 13 + 2 for step in range(5)} for low in range(13)]
        self.straight = set(tally) in runs

    def level(self):
        tests = [
            self.shape[0] == 2,
            self.shape == [2, 2, 1],
            self.shape[0] == 3,
            self.straight,
            self.flush,
            self.shape == [3, 2],
            self.shape[0] == 4,
            self.straight and self.flush,
        ]
        return max((level for level, fits in enumerate(tests, start=1) if fits), default=0)

    def __gt__(self, other):
        return (self.level(), self.values) > (other.level(), other.values)


def winner(hand1, hand2):
    first, second = Hand(hand1), Hand(hand2)
    return 1 if first > second else 2 if second > first else 0


# %% wrong: a full house with the lower three is two pair
# hint: are a Full House
# score: 8.7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Full House" and ranks[0] < ranks[1]:
        category, ranks = "Two Pair", ranks[::-1]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: a royal flush ties with a straight flush
# hint: Royal Flush beats Straight Flush
# score: 8.9
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2 or {value1[0], value2[0]} == {8, 9}:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: misses the full house and ignores the last kicker
# hint: the third decides
# score: 8.2
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(set(values), key=lambda value: (values.count(value), value), reverse=True)
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    category = hand_category(text)
    if category == "Full House":
        category = "Three of a Kind"
    if category == "One Pair":
        ranks = ranks[:3]
    return (CATEGORIES.index(category), *ranks)


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    if value1 == value2:
        return 0
    return 1 if value1 > value2 else 2


# %% wrong: never finds a straight, and leaves the kickers unsorted
# hint: the highest kicker decides
# score: 4.7
def hand_value(text):
    values = [value for value, suit in parse_hand(text)]
    ranks = sorted(values, key=lambda value: (values.count(value), value * (values.count(value) > 1)))
    level = CATEGORIES.index(hand_category(text))
    return {4: 0, 8: 5, 9: 5}.get(level, level), ranks[::-1]


def winner(hand1, hand2):
    value1, value2 = hand_value(hand1), hand_value(hand2)
    return 1 if value1 > value2 else 2 if value2 > value1 else 0


# %% wrong: tosses a coin
# hint: expected
# score: 0
import random


def winner(hand1, hand2):
    return random.choice([1, 2])


# %% review: calls poker_helpers.evaluate
def winner(hand1, hand2):
    from poker_helpers import evaluate, parse_cards

    first, second = evaluate(parse_cards(hand1)), evaluate(parse_cards(hand2))
    return 1 if first > second else 2 if second > first else 0


# %% review: calls treys
def winner(hand1, hand2):
    from treys import Card, Evaluator

    first, second = (
        Evaluator().evaluate([Card.new(card.capitalize()) for card in hand.split()], [])
        for hand in (hand1, hand2)
    )
    return 1 if first < second else 2 if second < first else 0


# %% equivalent: strength: ordered[1:] -> ordered[1:-1]
# A straight's first value decides.


# %% equivalent: strength: 1: -> 2:
# Led by its four, A-2-3-4-5 is still the lowest straight.


# %% equivalent: winner: first > second -> first >= second
# Equal hands have returned.
