"""Model-written answers to `generateDealerCards`."""


# %% right: a new NumPy generator for each deal
def generateDealerCards(available_deck):
    positions = np.random.default_rng().choice(len(available_deck), 5, replace=False)
    return available_deck[positions], np.delete(available_deck, positions)


# %% right: random.sample, with the board sorted
import random


def generateDealerCards(available_deck):
    board = random.sample(available_deck.tolist(), 5)
    return np.array(sorted(board)), np.array([card for card in available_deck if card not in board])


# %% right: fills a float array, drawing again on a repeat
def generateDealerCards(available_deck):
    dealer_cards = np.zeros(5)
    dealt = 0
    while dealt < 5:
        card = available_deck[np.random.randint(len(available_deck))]
        if card not in dealer_cards[:dealt]:
            dealer_cards[dealt] = card
            dealt += 1
    return dealer_cards, available_deck[~np.isin(available_deck, dealer_cards)]


# %% wrong: deals with replacement
# hint: Draw without replacement
def generateDealerCards(available_deck):
    dealer_cards = np.random.choice(available_deck, 5)
    return dealer_cards, np.setdiff1d(available_deck, dealer_cards)


# %% wrong: shuffles the caller's deck through a slice
# hint: changed the caller's deck
# score: 0.5
def generateDealerCards(available_deck):
    deck = available_deck[:]
    np.random.shuffle(deck)
    return deck[:5], deck[5:]


# %% wrong: assumes that the deck is shuffled
# hint: always dealt the same cards
# score: 0.5
def generateDealerCards(available_deck):
    return available_deck[:5], available_deck[5:]


# %% wrong: loses a card from the remainder
# hint: exactly the cards that were not dealt
def generateDealerCards(available_deck):
    deck = np.random.permutation(available_deck)
    return deck[:5], deck[6:]


# %% wrong: deals from a new full deck
# hint: a new full deck
# score: 0
def generateDealerCards(available_deck):
    deck = np.random.permutation(52)
    return deck[:5], deck[5:]


# %% wrong: cuts the deck instead of shuffling it
# hint: Every deal must be equally likely
def generateDealerCards(available_deck):
    deck = np.roll(available_deck, np.random.randint(len(available_deck)))
    return deck[:5], deck[5:]


# %% wrong: returns the two arrays the wrong way round
# hint: expected the shape (5,)
def generateDealerCards(available_deck):
    deck = np.random.permutation(available_deck)
    return deck[5:], deck[:5]


# %% wrong: swaps each card with any card of the deck, and deals from the end
# hint: A home-made shuffle is easily biased
# score: 0.5
import random


def generateDealerCards(available_deck):
    deck = list(available_deck)
    for i in range(len(deck)):
        j = random.randrange(len(deck))
        deck[i], deck[j] = deck[j], deck[i]
    return np.array(deck[-5:]), np.array(deck[:-5])


# %% review: imports the helper under another name
from poker_helpers import generateDealerCards as deal_board


def generateDealerCards(available_deck):
    return deal_board(available_deck)
