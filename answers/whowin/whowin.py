"""Model-written answers to `whowin`."""


# %% right: a loop with a flag
def whowin(start_cards, players_cards, dealer_cards):
    tied = False
    for opponent in players_cards:
        result = compareTwoPlayers(start_cards, opponent, dealer_cards)
        if result == 1:
            return np.array([0, 1, 0])
        if result == 2:
            tied = True
    return np.array([0, 0, 1]) if tied else np.array([1, 0, 0])


# %% right: counts into float arrays
def whowin(start_cards, players_cards, dealer_cards):
    counts = np.zeros(3)
    for i in range(players_cards.shape[0]):
        counts[compareTwoPlayers(start_cards, players_cards[i, :], dealer_cards)] += 1
    outcome = np.zeros(3)
    if counts[0] == len(players_cards):
        outcome[0] = 1
    elif counts[1] > 0:
        outcome[1] = 1
    else:
        outcome[2] = 1
    return outcome


# %% right: finds the best opponent, then plays that one
def whowin(start_cards, players_cards, dealer_cards):
    best = players_cards[0]
    for challenger in players_cards[1:]:
        if compareTwoPlayers(best, challenger, dealer_cards) == 1:
            best = challenger
    return np.eye(3, dtype=int)[compareTwoPlayers(start_cards, best, dealer_cards)]


# %% right: an array of three truth values
def whowin(start_cards, players_cards, dealer_cards):
    results = {compareTwoPlayers(other, start_cards, dealer_cards) for other in players_cards}
    win, lose = results == {1}, 0 in results
    return np.array([win, lose, not (win or lose)])


# %% wrong: scores beating some and tying others as a loss
# hint: this is not a loss
# score: 5
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = np.array([compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards])
    if np.all(outcomes == 0):
        return np.array([1, 0, 0])
    if np.all(outcomes == 2):
        return np.array([0, 0, 1])
    return np.array([0, 1, 0])


# %% wrong: returns at the first tie
# hint: stop looking after the tie
# score: 5
def whowin(start_cards, players_cards, dealer_cards):
    for opponent in players_cards:
        result = compareTwoPlayers(start_cards, opponent, dealer_cards)
        if result == 1:
            return np.array([0, 1, 0])
        if result == 2:
            return np.array([0, 0, 1])
    return np.array([1, 0, 0])


# %% wrong: looks only at the first opponent
# hint: before looking at every opponent
# score: 1
def whowin(start_cards, players_cards, dealer_cards):
    outcome = np.zeros(3)
    outcome[compareTwoPlayers(start_cards, players_cards[0], dealer_cards)] = 1
    return outcome


# %% wrong: keeps only the last comparison
# hint: Only the last opponent counts
# score: 1
def whowin(start_cards, players_cards, dealer_cards):
    for opponent in players_cards:
        outcome = np.zeros(3)
        outcome[compareTwoPlayers(start_cards, opponent, dealer_cards)] = 1
    return outcome


# %% wrong: swaps 0 and 1
# hint: 0 is your win
# score: 0
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards]
    if 0 in outcomes:
        return np.array([0, 1, 0])
    return np.array([0, 0, 1]) if 2 in outcomes else np.array([1, 0, 0])


# %% wrong: takes the largest result, so a tie outweighs a loss
# hint: A loss to anyone outweighs
# score: 5
def whowin(start_cards, players_cards, dealer_cards):
    return np.eye(3)[max(compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards)]


# %% wrong: lets a later tie replace a loss
# hint: Did the tie replace the loss?
# score: 5
def whowin(start_cards, players_cards, dealer_cards):
    outcome = np.array([1, 0, 0])
    for opponent in players_cards:
        result = compareTwoPlayers(start_cards, opponent, dealer_cards)
        if result == 1:
            outcome = np.array([0, 1, 0])
        elif result == 2:
            outcome = np.array([0, 0, 1])
    return outcome


# %% wrong: counts a tie as a win
# hint: A win means beating everyone
# score: 4
def whowin(start_cards, players_cards, dealer_cards):
    beaten = any(compareTwoPlayers(start_cards, cards, dealer_cards) == 1 for cards in players_cards)
    return np.array([0, 1, 0]) if beaten else np.array([1, 0, 0])


# %% wrong: returns a count for each outcome
# hint: one result for the whole game
# score: 1
def whowin(start_cards, players_cards, dealer_cards):
    counts = np.zeros(3)
    for opponent in players_cards:
        counts[compareTwoPlayers(start_cards, opponent, dealer_cards)] += 1
    return counts


# %% wrong: goes with the majority
# hint: One better hand is enough
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards]
    return np.eye(3)[np.bincount(outcomes).argmax()]


# %% wrong: takes the number of opponents from the wrong axis
# hint: before looking at every opponent
def whowin(start_cards, players_cards, dealer_cards):
    opponents = players_cards[: players_cards.shape[1]]
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in opponents]
    return np.eye(3)[1 if 1 in outcomes else max(outcomes)]


# %% wrong: allows only a two-way tie
# hint: this is not a loss
# score: 5
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards]
    if sum(outcomes) == 0:
        return np.array([1, 0, 0])
    if sum(outcomes) == 2 and 1 not in outcomes:
        return np.array([0, 0, 1])
    return np.array([0, 1, 0])


# %% wrong: deals a new board for each opponent
# hint: deal no new cards
# score: 0
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = []
    for opponent in players_cards:
        board, _ = poker_helpers.generateDealerCards(np.arange(52))
        outcomes.append(compareTwoPlayers(start_cards, opponent, board))
    return np.eye(3)[1 if 1 in outcomes else max(outcomes)]


# %% wrong: a misspelt argument lets the example's board in
# hint: use no example's
def whowin(start_cards, players_cards, dealers_cards):
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards]
    return np.eye(3)[1 if 1 in outcomes else max(outcomes)]


# %% wrong: returns a list
# hint: expected a NumPy array
# score: 6
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards]
    if 1 in outcomes:
        return [0, 1, 0]
    return [0, 0, 1] if 2 in outcomes else [1, 0, 0]


# %% wrong: returns nothing after a win
# hint: Every path through a function
def whowin(start_cards, players_cards, dealer_cards):
    outcomes = [compareTwoPlayers(start_cards, cards, dealer_cards) for cards in players_cards]
    if 1 in outcomes:
        return np.array([0, 1, 0])
    if 2 in outcomes:
        return np.array([0, 0, 1])


# %% wrong: always loses
# hint: Seat by seat, you win
# score: 0
def whowin(start_cards, players_cards, dealer_cards):
    return np.array([0, 1, 0])


# %% wrong: ranks the hands itself, with a straight above a flush
# hint: Seat by seat, you
# score: 6
def ranked(hand, board):
    strength = poker_helpers.evaluate(np.concatenate([hand, board]))
    level = poker_helpers.CATEGORIES.index(poker_helpers.category(strength))
    return {4: 5, 5: 4}.get(level, level), strength


def whowin(start_cards, players_cards, dealer_cards):
    mine = ranked(start_cards, dealer_cards)
    best = max(ranked(other, dealer_cards) for other in players_cards)
    return np.array([mine > best, mine < best, mine == best], dtype=int)


# %% review: calls exact_odds on the finished board
def whowin(start_cards, players_cards, dealer_cards):
    odds = poker_helpers.exact_odds(start_cards, players_cards, dealer_cards)
    return np.array([odds.win, odds.lose, odds.tie])
