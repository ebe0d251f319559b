"""Model-written answers to `estimateOdds`."""


# %% right: the student's own functions, and a mean
def estimateOdds(starting_hand, n_players, n_games):
    hand = np.array([cardNameToInt(card) for card in starting_hand])
    deck = np.array([card for card in range(52) if card not in hand])
    games = []
    for game in range(n_games):
        others, left = generatePlayersCards(n_players, deck)
        board, left = generateDealerCards(left)
        games.append(whowin(hand, others, board))
    return np.mean(games, axis=0)


# %% right: a NumPy generator shuffles all the games at once
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.tile(np.setdiff1d(np.arange(52), hand), (n_games, 1))
    decks = np.random.default_rng().permuted(decks, axis=1)
    games = [whowin(hand, deck[5 : 5 + 2 * n_players].reshape(-1, 2), deck[:5]) for deck in decks]
    return np.sum(games, axis=0) / n_games


# %% right: the random module and three counters
import random


def estimateOdds(starting_hand, n_players, n_games):
    hand = [poker_helpers.cardNameToInt(card) for card in starting_hand]
    deck = sorted(set(range(52)) - set(hand))
    wins = losses = ties = 0
    for _ in range(n_games):
        cards = np.array(random.sample(deck, 5 + 2 * n_players))
        win, lose, tie = whowin(np.array(hand), cards[5:].reshape(n_players, 2), cards[:5])
        wins, losses, ties = wins + win, losses + lose, ties + tie
    return np.array([wins / n_games, losses / n_games, ties / n_games])


# %% right: float arrays, the board first, and a running sum of fractions
def estimateOdds(starting_hand, n_players, n_games):
    hand = np.zeros(2)
    hand[0], hand[1] = cardNameToInt(starting_hand[0]), cardNameToInt(starting_hand[1])
    deck = np.arange(52)
    deck = deck[(deck != hand[0]) & (deck != hand[1])]
    odds = np.zeros(3)
    for i in range(n_games):
        board, left = poker_helpers.generateDealerCards(deck)
        others, left = poker_helpers.generatePlayersCards(n_players, left)
        odds = odds + whowin(hand, others, board) / n_games
    return odds


# %% wrong: leaves the starting hand in the deck
# hint: Take your own two cards out of the deck
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.arange(52)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: deals a new board for each opponent
# hint: All opponents share one board
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        outcomes = []
        for other in others:
            board, _ = poker_helpers.generateDealerCards(left)
            outcomes.append(compareTwoPlayers(hand, other, board))
        counts[1 if 1 in outcomes else max(outcomes)] += 1
    return counts / n_games


# %% wrong: deals the board from the deck that the opponents came from
# hint: the board from what the opponents leave
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, _ = poker_helpers.generatePlayersCards(n_players, deck)
        board, _ = poker_helpers.generateDealerCards(deck)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: returns counts
# hint: divide the totals by `n_games`
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts


# %% wrong: never puts the cards back
# hint: Start every game from the same 50 cards
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, deck = poker_helpers.generatePlayersCards(n_players, deck)
        board, deck = poker_helpers.generateDealerCards(deck)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: deals with replacement
# hint: without replacement
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        cards = np.random.choice(deck, 5 + 2 * n_players)
        counts += whowin(hand, cards[5:].reshape(-1, 2), cards[:5])
    return counts / n_games


# %% wrong: deals the opponents once
# hint: inside the loop
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    others, left = poker_helpers.generatePlayersCards(n_players, deck)
    counts = np.zeros(3)
    for game in range(n_games):
        board, _ = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: deals the board once
# hint: inside the loop
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    board, left = poker_helpers.generateDealerCards(deck)
    counts = np.zeros(3)
    for game in range(n_games):
        others, _ = poker_helpers.generatePlayersCards(n_players, left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: deals to one opponent too many
# hint: not counting you
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players + 1, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: always plays one opponent
# hint: Deal to all `n_players` opponents
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(1, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: deletes by position twice, so the second card stays in
# hint: Take your own two cards out of the deck
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.delete(np.delete(np.arange(52), hand[0]), hand[1])
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: plays the example's hand
# hint: the `starting_hand` that was passed in
def estimateOdds(starting_hand, n_players, n_games):
    hand = start_cards
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: seeds every call
# hint: set no seed inside the function
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    rng = np.random.default_rng(1)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck, rng)
        board, left = poker_helpers.generateDealerCards(left, rng)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: plays one game too few
# hint: count every game once
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(1, n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: always plays 100 games
# hint: Play exactly `n_games` games
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(100):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / 100


# %% wrong: counts ties as losses
# hint: Count ties on their own
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return np.array([counts[0], n_games - counts[0], 0]) / n_games


# %% wrong: orders the result win, tie, lose
# hint: Check the order
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts[[0, 2, 1]] / n_games


# %% wrong: returns percentages
# hint: fractions that add up to 1
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return 100 * counts / n_games


# %% wrong: returns only the chance of winning
# hint: expected three numbers
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts[:1] / n_games


# %% wrong: returns the example's numbers
# hint: expected some variation
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    return np.array([0.846, 0.148, 0.006])


# %% review: calls simulate_odds
def estimateOdds(starting_hand, n_players, n_games):
    odds = poker_helpers.simulate_odds(starting_hand, n_players, games=n_games)
    return np.array([odds.win, odds.lose, odds.tie])
