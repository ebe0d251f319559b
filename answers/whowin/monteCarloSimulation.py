"""Model-written answers to `monteCarloSimulation`."""


# %% right: fills a float array
def monteCarloSimulation(M, N, n_players, starting_hand):
    wins = np.zeros(M)
    for i in range(M):
        wins[i] = estimateOdds(starting_hand, n_players, N)[0]
    return wins


# %% right: appends to a list
def monteCarloSimulation(M, N, n_players, starting_hand):
    estimates = []
    while len(estimates) < M:
        win, lose, tie = estimateOdds(starting_hand, n_players, N)
        estimates.append(float(win))
    return estimates


# %% right: takes a column of all the odds
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.vstack([estimateOdds(starting_hand, n_players, N) for _ in range(M)])[:, 0]


# %% right: plays the games itself with a NumPy generator
def monteCarloSimulation(M, N, n_players, starting_hand):
    rng = np.random.default_rng()
    hand = np.array([cardNameToInt(card) for card in starting_hand])
    deck = np.setdiff1d(np.arange(52), hand)
    won = np.zeros((M, N))
    for estimate, game in np.ndindex(M, N):
        cards = rng.permutation(deck)
        won[estimate, game] = whowin(hand, cards[-2 * n_players :].reshape(-1, 2), cards[:5])[0]
    return won.mean(axis=1)


# %% right: keyword arguments, and a trial call first
def monteCarloSimulation(M, N, n_players, starting_hand):
    assert len(estimateOdds(starting_hand, 1, 2)) == 3
    return [estimateOdds(starting_hand, n_games=N, n_players=n_players)[0] for _ in range(M)]


# %% right: plays each estimate's games in two halves
def monteCarloSimulation(M, N, n_players, starting_hand):
    halves = [n for n in (N // 2, N - N // 2) if n]
    wins = [[n * estimateOdds(starting_hand, n_players, n)[0] for n in halves] for _ in range(M)]
    return np.sum(wins, axis=1).round() / N


# %% right: plays all the games at once
def monteCarloSimulation(M, N, n_players, starting_hand):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = np.random.default_rng().permuted(np.tile(np.setdiff1d(np.arange(52), hand), (M * N, 1)), axis=1)
    mine = poker_helpers.evaluate(np.hstack([decks[:, :5], np.tile(hand, (M * N, 1))]))
    seats = [np.hstack([decks[:, :5], decks[:, 5 + 2 * i : 7 + 2 * i]]) for i in range(n_players)]
    won = mine > poker_helpers.evaluate(np.array(seats)).max(axis=0)
    return won.reshape(M, N).mean(axis=1)


# %% right: gives each estimate a new seed
play_games = estimateOdds


def estimateOdds(starting_hand, n_players, n_games, seed=None):
    if seed:
        np.random.seed(seed)
    return play_games(starting_hand, n_players, n_games)


def monteCarloSimulation(M, N, n_players, starting_hand):
    seeds = np.random.default_rng().integers(1, 2**31, M).tolist()
    return [estimateOdds(starting_hand, n_players, N, seed=seed)[0] for seed in seeds]


# %% wrong: keeps all three odds
# hint: expected the shape (3,)
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, n_players, N) for i in range(M)])


# %% wrong: swaps M and N
# hint: expected the shape (3,)
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, n_players, M)[0] for i in range(N)])


# %% wrong: swaps N and n_players
# hint: check the order of the arguments
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, N, n_players)[0] for i in range(M)])


# %% wrong: repeats one estimate
# hint: Play N new games for each estimate
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.full(M, estimateOdds(starting_hand, n_players, N)[0])


# %% wrong: returns the average
# hint: expected an array of numbers
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.mean([estimateOdds(starting_hand, n_players, N)[0] for i in range(M)])


# %% wrong: keeps the chance of losing
# hint: Keep the win fraction
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, n_players, N)[1] for i in range(M)])


# %% wrong: counts ties as wins
# hint: Keep the win fraction, just as it is
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([1 - estimateOdds(starting_hand, n_players, N)[1] for i in range(M)])


# %% wrong: always plays one opponent
# hint: Pass on both
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, 1, N)[0] for i in range(M)])


# %% wrong: stores the estimates in an integer array
# hint: store the results as floats
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    wins = np.arange(M)
    for i in range(M):
        wins[i] = estimateOdds(starting_hand, n_players, N)[0]
    return wins


# %% wrong: returns a running average
# hint: in its own N games
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    wins = [estimateOdds(starting_hand, n_players, N)[0] for i in range(M)]
    return np.cumsum(wins) / np.arange(1, M + 1)


# %% wrong: returns numbers of wins
# hint: not counts or percentages
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([N * estimateOdds(starting_hand, n_players, N)[0] for i in range(M)])


# %% wrong: returns a constant
# hint: expected multiples of
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.full(M, 0.3)


# %% wrong: returns binomial noise near 0.3
# hint: Play real games
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.random.binomial(N, 0.3, M) / N


# %% wrong: draws binomial noise round one estimate
# hint: Play N new games for each estimate
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.random.binomial(N, estimateOdds(starting_hand, n_players, N)[0], M) / N


# %% wrong: draws binomial noise round one long estimate
# hint: Play N new games for each estimate
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    chance = estimateOdds(starting_hand, n_players, 1000)[0]
    return np.random.default_rng().binomial(N, chance, M) / N


# %% wrong: resamples one set of its own games
# hint: Play N new games for each estimate
def monteCarloSimulation(M, N, n_players, starting_hand):
    hand = poker_helpers.parse_cards(starting_hand)
    decks = [np.random.permutation(np.setdiff1d(np.arange(52), hand)) for _ in range(500)]
    won = [whowin(hand, deck[5 : 5 + 2 * n_players].reshape(-1, 2), deck[:5])[0] for deck in decks]
    return np.random.choice(won, (M, N)).mean(axis=1)


# %% wrong: seeds each estimate with its place
# hint: set no seed
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    wins = []
    for i in range(M):
        np.random.seed(i)
        wins.append(estimateOdds(starting_hand, n_players, N)[0])
    return wins


# %% wrong: plays the example's hand
# hint: Pass on both
# score: 1
def monteCarloSimulation(M, N, n_players, hand):
    return np.array([estimateOdds(starting_hand, n_players, N)[0] for i in range(M)])


# %% review: calls simulate_odds
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([poker_helpers.simulate_odds(starting_hand, n_players, games=N).win for _ in range(M)])
