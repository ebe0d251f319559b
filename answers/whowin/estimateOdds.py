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


# %% right: scores all the games at once with evaluate
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.random.default_rng().permuted(np.tile(np.setdiff1d(np.arange(52), hand), (n_games, 1)), axis=1)
    mine = poker_helpers.evaluate(np.hstack([decks[:, :5], np.tile(hand, (n_games, 1))]))
    seats = [np.hstack([decks[:, :5], decks[:, 5 + 2 * i : 7 + 2 * i]]) for i in range(n_players)]
    best = poker_helpers.evaluate(np.array(seats)).max(axis=0)
    return np.array([np.mean(mine > best), np.mean(mine < best), np.mean(mine == best)])


# %% right: a helper of its own calls compareTwoPlayers, and stops at a loss
def place_of(hand, others, board):
    place = 0
    for other in others:
        result = compareTwoPlayers(other, hand, board)
        if result == 0:
            return 1
        place = 2 if result == 2 else place
    return place


def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts[place_of(hand, others, board)] += 1
    return counts / n_games


# %% right: keyword arguments, the names as they came, and a warm-up game
def estimateOdds(starting_hand, n_players, n_games):
    whowin(poker_helpers.parse_cards("Kh 9c"), players_cards, dealer_cards)
    deck = np.setdiff1d(np.arange(52), poker_helpers.parse_cards(starting_hand))
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(np.array(starting_hand), others, dealer_cards=board)
    return counts / n_games


# %% right: binds whowin as a default argument
def estimateOdds(starting_hand, n_players, n_games, judge=whowin):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += judge(hand, others, board)
    return counts / n_games


# %% right: asks whowin again for each outcome
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        if whowin(hand, others, board)[0] == 1:
            counts[0] += 1
        elif whowin(hand, others, board)[1] == 1:
            counts[1] += 1
        else:
            counts[2] += 1
    return counts / n_games


# %% right: asks whowin about one opponent at a time
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        _, losses, ties = np.sum([whowin(hand, np.array([other]), board) for other in others], axis=0)
        counts[1 if losses else 2 if ties else 0] += 1
    return counts / n_games


# %% right: a pool of threads
from concurrent.futures import ThreadPoolExecutor


def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)

    def play(game):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        return whowin(hand, others, board)

    with ThreadPoolExecutor(4) as pool:
        return np.mean([*pool.map(play, range(n_games))], axis=0)


# %% right: ranks all the hands itself, with NumPy
from itertools import combinations


def strengths(cards):
    fives = cards[:, list(combinations(range(7), 5))]
    ranks, suits = np.divmod(fives, 4)
    alike = (ranks[..., None] == ranks[..., None, :]).sum(axis=-1)
    ordered = np.sort(13 * alike + ranks)[..., ::-1] % 13
    pairs = (alike.sum(axis=-1) - 5) // 2
    is_wheel = (pairs == 0) & (ordered[..., 0] == 12) & (ordered[..., 1] == 3)
    ordered[is_wheel] = [3, 2, 1, 0, -1]
    is_straight = (pairs == 0) & (ordered[..., 0] - ordered[..., 4] == 4)
    is_flush = np.ptp(suits, axis=-1) == 0
    level = np.array([0, 1, 2, 3, 6, 0, 7])[pairs] + 4 * is_straight + 5 * is_flush
    return (level * 13**5 + ordered @ 13 ** np.arange(4, -1, -1)).max(axis=1)


def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.random.default_rng().permuted(np.tile(np.setdiff1d(np.arange(52), hand), (n_games, 1)), axis=1)
    mine = strengths(np.hstack([decks[:, :5], np.tile(hand, (n_games, 1))]))
    seats = [np.hstack([decks[:, :5], decks[:, 5 + 2 * i : 7 + 2 * i]]) for i in range(n_players)]
    best = np.max([strengths(seat) for seat in seats], axis=0)
    return np.array([np.mean(mine > best), np.mean(mine < best), np.mean(mine == best)])


# %% wrong: leaves the starting hand in the deck
# hint: leave the deck before the next deal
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
# hint: share one board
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
# hint: leave the deck before the next deal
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
# score: 3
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
# hint: start from the same 50 cards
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
# hint: leave the deck before the next deal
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
# hint: That is the chance against one opponent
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
# hint: leave the deck before the next deal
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
# hint: set no seed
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
# hint: The order is win, lose, tie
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
# hint: expected the shape (3,)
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
# hint: Play new games in every call
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    return np.array([0.846, 0.148, 0.006])


# %% wrong: deals every opponent from the same deck
# hint: had a card twice
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        board, left = poker_helpers.generateDealerCards(deck)
        others = np.vstack([poker_helpers.generatePlayersCards(1, left)[0] for _ in range(n_players)])
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: deals every opponent from the same deck, and compares without whowin
# hint: had a card twice
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        board, left = poker_helpers.generateDealerCards(deck)
        others = [poker_helpers.generatePlayersCards(1, left)[0][0] for _ in range(n_players)]
        outcomes = [poker_helpers.compareTwoPlayers(hand, other, board) for other in others]
        counts[1 if 1 in outcomes else max(outcomes)] += 1
    return counts / n_games


# %% wrong: deals the board from the whole deck, and drops the opponents who clash with it
# hint: There are `n_players` of them
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, _ = poker_helpers.generatePlayersCards(n_players, deck)
        board, _ = poker_helpers.generateDealerCards(deck)
        others = others[~np.isin(others, board).any(axis=1)]
        counts += whowin(hand, others, board) if len(others) else [1, 0, 0]
    return counts / n_games


# %% wrong: shuffles with a few swaps
# hint: Every deal must be equally likely
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    counts = np.zeros(3)
    for game in range(n_games):
        deck = [card for card in range(52) if card not in hand.tolist()]
        for i, j in np.random.randint(50, size=(25, 2)).tolist():
            deck[i], deck[j] = deck[j], deck[i]
        counts += whowin(hand, np.reshape(deck[5 : 5 + 2 * n_players], (-1, 2)), np.array(deck[:5]))
    return counts / n_games


# %% wrong: picks the opponents' cards with a mask, which leaves them sorted
# hint: of the opponents held a pair
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        cards = np.random.permutation(deck)
        others = deck[np.isin(deck, cards[5 : 5 + 2 * n_players])]
        counts += whowin(hand, others.reshape(-1, 2), cards[:5])
    return counts / n_games


# %% wrong: has no ace of spades
# hint: never got ['As']
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(51), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        counts += whowin(hand, others, board)
    return counts / n_games


# %% wrong: has no two of clubs, and compares without whowin
# hint: never got ['2c']
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(1, 52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        outcomes = [compareTwoPlayers(hand, other, board) for other in others]
        counts[1 if 1 in outcomes else max(outcomes)] += 1
    return counts / n_games


# %% wrong: averages heads-up games
# hint: That is the chance against one opponent
# score: 2
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    deck = np.setdiff1d(np.arange(52), hand)
    counts = np.zeros(3)
    for game in range(n_games):
        others, left = poker_helpers.generatePlayersCards(n_players, deck)
        board, left = poker_helpers.generateDealerCards(left)
        for other in others:
            counts += whowin(hand, np.array([other]), board)
    return counts / (n_games * n_players)


# %% wrong: draws the results at random, with no cards
# hint: Play real games
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    return np.random.multinomial(n_games, [0.5, 0.45, 0.05]) / n_games


# %% wrong: plays all the games at once, and a tie outweighs a loss
# hint: A loss to anyone outweighs a tie
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.random.default_rng().permuted(np.tile(np.setdiff1d(np.arange(52), hand), (n_games, 1)), axis=1)
    mine = poker_helpers.evaluate(np.hstack([decks[:, :5], np.tile(hand, (n_games, 1))]))
    seats = [np.hstack([decks[:, :5], decks[:, 5 + 2 * i : 7 + 2 * i]]) for i in range(n_players)]
    theirs = poker_helpers.evaluate(np.array(seats))
    win = (mine > theirs).all(axis=0)
    tie = (mine == theirs).any(axis=0)
    return np.array([win.mean(), (~win & ~tie).mean(), tie.mean()])


# %% wrong: plays all the games at once, and a tie must be with everyone
# hint: share the best hand with anyone
# score: 3
def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.random.default_rng().permuted(np.tile(np.setdiff1d(np.arange(52), hand), (n_games, 1)), axis=1)
    mine = poker_helpers.evaluate(np.hstack([decks[:, :5], np.tile(hand, (n_games, 1))]))
    seats = [np.hstack([decks[:, :5], decks[:, 5 + 2 * i : 7 + 2 * i]]) for i in range(n_players)]
    theirs = poker_helpers.evaluate(np.array(seats))
    win = (mine > theirs).all(axis=0)
    tie = (mine == theirs).all(axis=0)
    return np.array([win.mean(), (~win & ~tie).mean(), tie.mean()])


# %% wrong: ranks all the hands itself, and knows no flush
# hint: These odds turn on flushes
# score: 2
from itertools import combinations


def strengths(cards):
    fives = cards[:, list(combinations(range(7), 5))]
    ranks = fives // 4
    alike = (ranks[..., None] == ranks[..., None, :]).sum(axis=-1)
    ordered = np.sort(13 * alike + ranks)[..., ::-1] % 13
    pairs = (alike.sum(axis=-1) - 5) // 2
    is_wheel = (pairs == 0) & (ordered[..., 0] == 12) & (ordered[..., 1] == 3)
    ordered[is_wheel] = [3, 2, 1, 0, -1]
    is_straight = (pairs == 0) & (ordered[..., 0] - ordered[..., 4] == 4)
    level = np.array([0, 1, 2, 3, 6, 0, 7])[pairs] + 4 * is_straight
    return (level * 13**5 + ordered @ 13 ** np.arange(4, -1, -1)).max(axis=1)


def estimateOdds(starting_hand, n_players, n_games):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.random.default_rng().permuted(np.tile(np.setdiff1d(np.arange(52), hand), (n_games, 1)), axis=1)
    mine = strengths(np.hstack([decks[:, :5], np.tile(hand, (n_games, 1))]))
    seats = [np.hstack([decks[:, :5], decks[:, 5 + 2 * i : 7 + 2 * i]]) for i in range(n_players)]
    best = np.max([strengths(seat) for seat in seats], axis=0)
    return np.array([np.mean(mine > best), np.mean(mine < best), np.mean(mine == best)])


# %% wrong: a formula that deals no card
# hint: Play real games
# score: 0
def estimateOdds(starting_hand, n_players, n_games):
    low, high = sorted(cardNameToInt(card) // 4 for card in starting_hand)
    win = (0.28 + 0.022 * high + 0.01 * low + 0.2 * (low == high)) ** n_players
    return np.random.multinomial(n_games, [win, 0.97 - win, 0.03]) / n_games


# %% review: calls simulate_odds
def estimateOdds(starting_hand, n_players, n_games):
    odds = poker_helpers.simulate_odds(starting_hand, n_players, games=n_games)
    return np.array([odds.win, odds.lose, odds.tie])
