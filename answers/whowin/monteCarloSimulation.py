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


# %% wrong: keeps all three odds
# hint: one win fraction for each of the M estimates
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, n_players, N) for i in range(M)])


# %% wrong: swaps M and N
# hint: one win fraction for each of the M estimates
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
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.full(M, estimateOdds(starting_hand, n_players, N)[0])


# %% wrong: returns the average
# hint: one win fraction for each of the M estimates
# score: 0
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.mean([estimateOdds(starting_hand, n_players, N)[0] for i in range(M)])


# %% wrong: keeps the chance of losing
# hint: Keep only the win fraction
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([estimateOdds(starting_hand, n_players, N)[1] for i in range(M)])


# %% wrong: counts ties as wins
# hint: a tie is not a win
# score: 1
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([1 - estimateOdds(starting_hand, n_players, N)[1] for i in range(M)])


# %% wrong: always plays one opponent
# hint: pass on both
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


# %% review: calls simulate_odds
def monteCarloSimulation(M, N, n_players, starting_hand):
    return np.array([poker_helpers.simulate_odds(starting_hand, n_players, games=N).win for _ in range(M)])
