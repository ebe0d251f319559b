"""Model-written answers to `generatePlayersCards`."""

# %% right: a NumPy generator and a set difference
rng = np.random.default_rng()


def generatePlayersCards(n_players, available_deck):
    players_cards = rng.choice(available_deck, size=(n_players, 2), replace=False)
    return players_cards, np.setdiff1d(available_deck, players_cards)


# %% right: the random module, with each hand sorted
import random


def generatePlayersCards(n_players, available_deck):
    deck = list(available_deck)
    random.shuffle(deck)
    hands = [sorted([deck.pop(), deck.pop()]) for _ in range(n_players)]
    return np.array(hands), np.array(deck)


# %% right: fills a float array one card at a time
def generatePlayersCards(n_players, available_deck):
    players_cards = np.zeros((n_players, 2))
    for player in range(n_players):
        for card in range(2):
            position = np.random.randint(len(available_deck))
            players_cards[player, card] = available_deck[position]
            available_deck = np.delete(available_deck, position)
    return players_cards, available_deck


# %% right: shuffles by hand, swapping each card with one that is not yet placed
def generatePlayersCards(n_players, available_deck):
    deck = available_deck.copy()
    for i in range(2 * n_players):
        j = np.random.randint(i, len(deck))
        deck[[i, j]] = deck[[j, i]]
    return deck[: 2 * n_players].reshape(n_players, 2), deck[2 * n_players :]


# %% wrong: shuffles the caller's deck
# hint: changed the caller's deck
# score: 0.5
def generatePlayersCards(n_players, available_deck):
    np.random.shuffle(available_deck)
    return available_deck[: 2 * n_players].reshape(n_players, 2), available_deck[2 * n_players :]


# %% wrong: deals with replacement
# hint: Draw without replacement
def generatePlayersCards(n_players, available_deck):
    players_cards = np.random.choice(available_deck, size=(n_players, 2))
    return players_cards, np.setdiff1d(available_deck, players_cards)


# %% wrong: deals from the top without shuffling
# hint: always dealt the same cards
# score: 0.5
def generatePlayersCards(n_players, available_deck):
    return available_deck[: 2 * n_players].reshape(n_players, 2), available_deck[2 * n_players :]


# %% wrong: returns the whole deck as the remainder
# hint: exactly the cards that were not dealt
def generatePlayersCards(n_players, available_deck):
    return np.random.choice(available_deck, size=(n_players, 2), replace=False), available_deck


# %% wrong: deals positions instead of cards
# hint: not from positions
# score: 0
def generatePlayersCards(n_players, available_deck):
    positions = np.random.choice(len(available_deck), size=2 * n_players, replace=False)
    return positions.reshape(n_players, 2), np.delete(available_deck, positions)


# %% wrong: seeds every deal
# hint: set no seed
def generatePlayersCards(n_players, available_deck):
    deck = np.random.default_rng(42).permutation(available_deck)
    return deck[: 2 * n_players].reshape(n_players, 2), deck[2 * n_players :]


# %% wrong: a column for each opponent
# hint: expected the shape (1, 2)
def generatePlayersCards(n_players, available_deck):
    deck = np.random.permutation(available_deck)
    return deck[: 2 * n_players].reshape(2, n_players), deck[2 * n_players :]


# %% wrong: picks with a mask, so the first opponent gets the lowest cards
# hint: Every deal must be equally likely
def generatePlayersCards(n_players, available_deck):
    chosen = np.isin(available_deck, np.random.choice(available_deck, 2 * n_players, replace=False))
    return available_deck[chosen].reshape(n_players, 2), available_deck[~chosen]


# %% wrong: forgets to return the remaining deck
# hint: expected two things
# score: 0
def generatePlayersCards(n_players, available_deck):
    return np.random.choice(available_deck, size=(n_players, 2), replace=False)


# %% wrong: swaps each card with any card of the deck
# hint: A home-made shuffle is easily biased
# score: 0.5
import random


def generatePlayersCards(n_players, available_deck):
    deck = list(available_deck)
    for i in range(len(deck)):
        j = random.randrange(len(deck))
        deck[i], deck[j] = deck[j], deck[i]
    return np.array(deck[: 2 * n_players]).reshape(n_players, 2), np.array(deck[2 * n_players :])


# %% review: calls the helper of the same name
def generatePlayersCards(n_players, available_deck):
    return poker_helpers.generatePlayersCards(n_players, available_deck)
