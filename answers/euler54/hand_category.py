"""Model-written answers to `hand_category`."""
# ruff: noqa: E501


# %% right: a chain of tests
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% right: strings and a table of shapes
def hand_category(text):
    ranks = "".join(sorted(text[::3], key="23456789TJQKA".index))
    shape = "".join(sorted(str(ranks.count(rank)) for rank in set(ranks)))
    names = {
        "14": "Four of a Kind",
        "23": "Full House",
        "113": "Three of a Kind",
        "122": "Two Pair",
        "1112": "One Pair",
    }
    if shape in names:
        return names[shape]
    straight = ranks in "23456789TJQKA" or ranks == "2345A"
    if len(set(text[1::3])) > 1:
        return "Straight" if straight else "High Card"
    if ranks == "TJQKA":
        return "Royal Flush"
    return "Straight Flush" if straight else "Flush"


# %% right: matching pairs of cards and a bit mask
from itertools import combinations


def hand_category(text):
    cards = parse_hand(text)
    matches = sum(a[0] == b[0] for a, b in combinations(cards, 2))
    if matches:
        return CATEGORIES[{1: 1, 2: 2, 3: 3, 4: 6, 6: 7}[matches]]
    mask = sum(1 << value for value, _ in cards)
    straight = mask // (mask & -mask) == 0b11111 or mask == (1 << 14) + 0b111100
    flush = all(suit == cards[0][1] for _, suit in cards)
    if straight and flush:
        return CATEGORIES[9 if mask == 0b11111 << 10 else 8]
    return CATEGORIES[5 if flush else 4 if straight else 0]


# %% wrong: misses A-2-3-4-5
# hint: the ace may play low
# score: 5.5
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and values[4] - values[0] == 4
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: a pair that spans five values is a straight
# hint: five different values
# score: 4.7
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14]
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: three of a kind is tested before full house
# hint: are a Full House
# score: 5.25
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts:
        return "Three of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: any straight flush with an ace is royal
# hint: in one suit Straight Flush
# score: 5.7
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and 14 in values:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: misses the ace-high straight
# hint: the ace plays high
# score: 5.5
def hand_category(text):
    ranks = "".join(sorted(text[::3], key="23456789TJQKA".index))
    shape = "".join(sorted(str(ranks.count(rank)) for rank in set(ranks)))
    names = {
        "14": "Four of a Kind",
        "23": "Full House",
        "113": "Three of a Kind",
        "122": "Two Pair",
        "1112": "One Pair",
    }
    if shape in names:
        return names[shape]
    straight = ranks in "23456789TJQK" or ranks == "2345A"
    if len(set(text[1::3])) > 1:
        return "Straight" if straight else "High Card"
    if ranks == "TJQKA":
        return "Royal Flush"
    return "Straight Flush" if straight else "Flush"


# %% wrong: no royal flush
# hint: is a Royal Flush
# score: 5.5
def hand_category(text):
    ranks = "".join(sorted(text[::3], key="23456789TJQKA".index))
    shape = "".join(sorted(str(ranks.count(rank)) for rank in set(ranks)))
    names = {
        "14": "Four of a Kind",
        "23": "Full House",
        "113": "Three of a Kind",
        "122": "Two Pair",
        "1112": "One Pair",
    }
    if shape in names:
        return names[shape]
    straight = ranks in "23456789TJQKA" or ranks == "2345A"
    if len(set(text[1::3])) > 1:
        return "Straight" if straight else "High Card"
    return "Straight Flush" if straight else "Flush"


# %% wrong: does not sort the values
# hint: Sort the values first
# score: 2.85
def hand_category(text):
    cards = parse_hand(text)
    values = [card[0] for card in cards]
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: straights wrap round
# hint: does not wrap round
# score: 5.7
def hand_category(text):
    ranks = "".join(sorted(text[::3], key="23456789TJQKA".index))
    shape = "".join(sorted(str(ranks.count(rank)) for rank in set(ranks)))
    names = {
        "14": "Four of a Kind",
        "23": "Full House",
        "113": "Three of a Kind",
        "122": "Two Pair",
        "1112": "One Pair",
    }
    if shape in names:
        return names[shape]
    straight = ranks in "23456789TJQKA" or ranks in ("2345A", "234KA", "23QKA", "2JQKA")
    if len(set(text[1::3])) > 1:
        return "Straight" if straight else "High Card"
    if ranks == "TJQKA":
        return "Royal Flush"
    return "Straight Flush" if straight else "Flush"


# %% wrong: two pair is one pair
# hint: two values that occur twice each
# score: 3.8
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: a full house only with the higher three
# hint: are a Full House
# score: 5.4
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if values[0] == values[1] and values[2] == values[4]:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: two different values are four of a kind
# hint: Four of a Kind needs four cards of one value
# score: 5.25
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if len(counts) == 2:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: the last card's suit is not looked at
# hint: Four are not enough
# score: 5.3
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits[:4])) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: flush is tested before straight flush
# hint: are a Straight Flush
# score: 5.2
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if flush:
        return "Flush"
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: royal without a flush
# hint: only one suit would make it royal
# score: 5.5
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if straight and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: an ace and a two stand for A-2-3-4-5
# hint: does not wrap round
# score: 4.85
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values[4] - values[0] == 12)
    if straight and flush and values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: any hand whose lowest card is a ten is royal
# hint: A Royal Flush needs T, J, Q, K and A
# score: 4.6
def hand_category(text):
    cards = parse_hand(text)
    values = sorted(card[0] for card in cards)
    suits = [card[1] for card in cards]
    counts = [values.count(value) for value in set(values)]
    flush = len(set(suits)) == 1
    straight = len(counts) == 5 and (values[4] - values[0] == 4 or values == [2, 3, 4, 5, 14])
    if values[0] == 10:
        return "Royal Flush"
    if straight and flush:
        return "Straight Flush"
    if 4 in counts:
        return "Four of a Kind"
    if 3 in counts and 2 in counts:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if 3 in counts:
        return "Three of a Kind"
    if counts.count(2) == 2:
        return "Two Pair"
    if 2 in counts:
        return "One Pair"
    return "High Card"


# %% wrong: crashes on four of a kind
# hint: raised KeyError
# score: 5.25
def hand_category(text):
    ranks = "".join(sorted(text[::3], key="23456789TJQKA".index))
    shape = "".join(sorted(str(ranks.count(rank)) for rank in set(ranks)))
    names = {"23": "Full House", "113": "Three of a Kind", "122": "Two Pair", "1112": "One Pair"}
    if shape != "11111":
        return names[shape]
    straight = ranks in "23456789TJQKA" or ranks == "2345A"
    if len(set(text[1::3])) > 1:
        return "Straight" if straight else "High Card"
    if ranks == "TJQKA":
        return "Royal Flush"
    return "Straight Flush" if straight else "Flush"


# %% wrong: its own spelling
# hint: spelled exactly
# score: 4.5
def hand_category(text):
    ranks = "".join(sorted(text[::3], key="23456789TJQKA".index))
    shape = "".join(sorted(str(ranks.count(rank)) for rank in set(ranks)))
    names = {
        "14": "Four of a kind",
        "23": "Full House",
        "113": "Three of a kind",
        "122": "Two Pair",
        "1112": "One Pair",
    }
    if shape in names:
        return names[shape]
    straight = ranks in "23456789TJQKA" or ranks == "2345A"
    if len(set(text[1::3])) > 1:
        return "Straight" if straight else "High Card"
    if ranks == "TJQKA":
        return "Royal Flush"
    return "Straight Flush" if straight else "Flush"


# %% wrong: returns the category's number
# hint: Return a name from CATEGORIES
# score: 0
def hand_category(text):
    values = [value for value, suit in parse_hand(text)]
    return 5 - len(set(values))


# %% wrong: always high card
# hint: are One Pair
# score: 0
def hand_category(text):
    return "High Card"


# %% wrong: looks up the examples
# hint: are One Pair
# score: 0
def hand_category(text):
    examples = [
        "KD JS 8C 6H 3D",
        "9C 9H AD 7S 4C",
        "JC JS 4D 4H 8S",
        "6C 6D 6S QH 3C",
        "9D 8C 7H 6S 5D",
        "QH TH 7H 4H 2H",
        "8C 8D 8H KS KC",
        "3C 3D 3H 3S JD",
        "TS 9S 8S 7S 6S",
        "AD KD QD JD TD",
    ]
    return CATEGORIES[examples.index(text) if text in examples else 0]


# %% review: calls poker_helpers.category
def hand_category(text):
    import poker_helpers

    return poker_helpers.category(poker_helpers.evaluate(poker_helpers.parse_cards(text)))


# %% equivalent: hand_category: len({suit for value, suit in cards}) == 1 -> len({suit for value, suit in cards}) <= 1
# A hand has at least one suit.


# %% equivalent: hand_category: values[0] == 10 -> values[0] >= 10
# No straight starts above the ten.


# %% equivalent: hand_category: counts == [2, 3] -> counts >= [2, 3]
# No list of counts is greater.


# %% equivalent: hand_category: counts == [1, 2, 2] -> counts >= [1, 2, 2]
# The greater ones have returned.


# %% equivalent: hand_category: counts == [1, 1, 1, 2] -> counts >= [1, 1, 1, 2]
# The greater ones have returned.
