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
# hint: each card is a (value, suit) tuple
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
# hint: as a number and not as text
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else card[0]
        cards.append((value, card[1]))
    return cards


# %% wrong: forgets the ten
# hint: T is 10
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
# hint: the number that it shows
# score: 0
def parse_hand(text):
    return [("23456789TJQKA".index(text[i]), text[i + 1]) for i in range(0, 15, 3)]


# %% wrong: suit before value
# hint: The value comes first
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((card[1], value))
    return cards


# %% wrong: suits in lower case
# hint: capital letter
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1].lower()))
    return cards


# %% wrong: returns inside the loop
# hint: one item for each of the five cards
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
        return cards


# %% wrong: prints the result
# hint: print the result instead of returning it
# score: 0
def parse_hand(text):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    cards = []
    for card in text.split():
        value = faces[card[0]] if card[0] in faces else int(card[0])
        cards.append((value, card[1]))
    print(cards)


# %% wrong: returns the example
# hint: the number that it shows
# score: 0
def parse_hand(text):
    return [(5, "H"), (10, "C"), (2, "S"), (14, "D"), (9, "H")]


# %% review: calls parse_cards
def parse_hand(text):
    from poker_helpers import parse_cards

    return [(int(card) // 4 + 2, "CDHS"[card % 4]) for card in parse_cards(text)]
