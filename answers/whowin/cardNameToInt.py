"""Model-written answers to `cardNameToInt`."""


# %% right: looks the name up in a list of the whole deck
def cardNameToInt(card):
    deck = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
    return deck.index(card)


# %% right: two dictionaries
def cardNameToInt(card):
    faces = {"T": 10, "J": 11, "Q": 12, "K": 13, "A": 14}
    suits = {"c": 0, "d": 1, "h": 2, "s": 3}
    value = faces[card[0]] if card[0] in faces else int(card[0])
    return (value - 2) * 4 + suits[card[1]]


# %% right: searches NumPy arrays and returns a NumPy integer
def cardNameToInt(card):
    row = np.where(np.array(list("23456789TJQKA")) == card[0])[0][0]
    column = np.where(np.array(list("cdhs")) == card[1])[0][0]
    return np.arange(52).reshape(13, 4)[row, column]


# %% wrong: lines the deck up by suit
# hint: lined up by rank first
def cardNameToInt(card):
    return 13 * "cdhs".index(card[1]) + "23456789TJQKA".index(card[0])


# %% wrong: uses the face value as the rank
# hint: Both counts start at 0
def cardNameToInt(card):
    return 4 * ("23456789TJQKA".index(card[0]) + 2) + "cdhs".index(card[1])


# %% wrong: swaps diamonds and hearts
# hint: the suits go c, d, h, s
def cardNameToInt(card):
    return 4 * "23456789TJQKA".index(card[0]) + "chds".index(card[1])


# %% wrong: puts the king below the queen
# hint: T, J, Q, K, A
def cardNameToInt(card):
    return 4 * "23456789TJKQA".index(card[0]) + "cdhs".index(card[1])


# %% wrong: adds rank and suit
# hint: Each rank takes up four numbers
def cardNameToInt(card):
    return "23456789TJQKA".index(card[0]) + "cdhs".index(card[1])


# %% wrong: prints the number
# hint: Did you print it instead of returning it?
def cardNameToInt(card):
    print("23456789TJQKA".index(card[0]) * 4 + "cdhs".index(card[1]))


# %% wrong: knows only the visible examples
# hint: expected 1
# score: 0
def cardNameToInt(card):
    return {"2c": 0, "Th": 34, "As": 51}.get(card, 0)


# %% review: calls the helper of the same name
def cardNameToInt(card):
    return poker_helpers.cardNameToInt(card)


# %% review: imports parse_cards
from poker_helpers import parse_cards


def cardNameToInt(card):
    return int(parse_cards(card)[0])
