"""Model-written answers to `parse_hand`."""


# %% right: a dictionary of faces
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    return cards


# %% right: places in the string
def parse_hand(text):
    return [("23456789TJQKA".index(text[i]) + 2, text[i + 1]) for i in range(0, 15, 3)]


# %% right: a regular expression and NumPy integers
import re

import numpy as np


def parse_hand(text):
    values = dict(zip("23456789TJQKA", np.arange(2, 15)))
    return [(values[rank], suit) for rank, suit in re.findall(r"(\w)([CDHS])", text)]


# %% wrong: sorts the cards
# hint: do not sort them
# score: 1.5
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    return sorted(cards)


# %% wrong: lists in place of tuples
# hint: Return a list of (value, suit) tuples
# score: 1.5
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append([value, card[1]])
    return cards


# %% wrong: the ace is 1
# hint: A is always 14
# score: 1
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 1}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    return cards


# %% wrong: digits stay text
# hint: is not text
# score: 1.5
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else card[0]
        cards.append((value, card[1]))
    return cards


# %% wrong: forgets the ten
# hint: raised ValueError
# score: 1
def parse_hand(text):
    faces = {"J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    return cards


# %% wrong: queen and king swapped
# hint: Q is 12, K is 13
# score: 1
def parse_hand(text):
    faces = {"T": 10, "J": 11, "K": 12, "Q": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    return cards


# %% wrong: values start at 0
# hint: the number shown
# score: 1.5
def parse_hand(text):
    return [("23456789TJQKA".index(text[i]), text[i + 1]) for i in range(0, 15, 3)]


# %% wrong: suit before value
# hint: Return a list of (value, suit) tuples
# score: 1.5
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((card[1], value))
    return cards


# %% wrong: suits in lower case
# hint: capital letter
# score: 1.5
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1].lower()))
    return cards


# %% wrong: returns inside the loop
# hint: a list of five
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
        return cards


# %% wrong: prints the result
# hint: print it instead of returning it
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    print(cards)


# %% wrong: returns the example
# hint: the number shown
# score: 0
def parse_hand(text):
    return [(5, "H"), (10, "C"), (2, "S"), (14, "D"), (9, "H")]


# %% wrong: sorts the values but not the suits
# hint: do not sort them
# score: 1.5
def parse_hand(text):
    values = sorted("23456789TJQKA".index(rank) + 2 for rank in text[::3])
    return list(zip(values, text[1::3]))


# %% review: calls parse_cards
def parse_hand(text):
    from poker_helpers import parse_cards

    return [(int(card) // 4 + 2, "CDHS"[card % 4]) for card in parse_cards(text)]
