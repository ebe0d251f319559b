"""Model-written answers to `kuhn_strategy`."""


# %% right: a list of four totals for each situation
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(iterations):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, bet).items():
            t = totals[s]
            t[0] += out
            t[1] += put_in
            t[2] += reach
            t[3] += reach * now[s]
    return {s: t[3] / t[2] for s, t in totals.items()}


# %% right: arrays
def kuhn_strategy(n_cards, bet, iterations):
    keys = poker_helpers.kuhn_situations(n_cards)
    sums = np.zeros((len(keys), 3))
    weighted = np.zeros(len(keys))
    for _ in range(iterations):
        pulls = sums[:, :2].clip(min=1e-12)
        chances = pulls[:, 1] / pulls.sum(axis=1)
        walk = poker_helpers.kuhn_walk(dict(zip(keys, chances.tolist(), strict=True)), n_cards, bet)
        visits = np.array([walk[key] for key in keys])
        sums += visits
        weighted += visits[:, 2] * chances
    return dict(zip(keys, weighted / sums[:, 2], strict=True))


# %% right: forgets negative regrets and favours later rounds, which learns faster
def kuhn_strategy(cards, size, rounds):
    regrets = dict.fromkeys(poker_helpers.kuhn_situations(cards), (0, 0))
    mass, chips = dict.fromkeys(regrets, 0), dict.fromkeys(regrets, 0)
    for number in range(1, rounds + 1):
        strategy = {key: match_regrets(*pair) for key, pair in regrets.items()}
        for key, seen in poker_helpers.kuhn_walk(strategy, cards, size).items():
            old_out, old_in = regrets[key]
            regrets[key] = max(old_out + seen.regret_out, 0), max(old_in + seen.regret_in, 0)
            mass[key] += number * seen.reach
            chips[key] += number * seen.reach * strategy[key]
    return {key: chips[key] / mass[key] for key in regrets}


# %% wrong: returns the last strategy
# hint: Return the average
# score: 0
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(iterations):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, bet).items():
            t = totals[s]
            t[0] += out
            t[1] += put_in
            t[2] += reach
            t[3] += reach * now[s]
    return now


# %% wrong: divides by the number of iterations
# hint: not by `iterations`
# score: 0
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(iterations):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, bet).items():
            t = totals[s]
            t[0] += out
            t[1] += put_in
            t[2] += reach
            t[3] += reach * now[s]
    return {s: t[3] / iterations for s, t in totals.items()}


# %% wrong: keeps only the latest regrets
# hint: only the latest regrets
# score: 0
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(iterations):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, bet).items():
            t = totals[s]
            t[0] = out
            t[1] = put_in
            t[2] += reach
            t[3] += reach * now[s]
    return {s: t[3] / t[2] for s, t in totals.items()}


# %% wrong: always walks with a bet of 1
# hint: walk with this `bet`
# score: 0
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(iterations):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, 1).items():
            t = totals[s]
            t[0] += out
            t[1] += put_in
            t[2] += reach
            t[3] += reach * now[s]
    return {s: t[3] / t[2] for s, t in totals.items()}


# %% wrong: does not divide
# hint: divide that by the total reach
# score: 0
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(iterations):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, bet).items():
            t = totals[s]
            t[0] += out
            t[1] += put_in
            t[2] += reach
            t[3] += reach * now[s]
    return {s: t[3] for s, t in totals.items()}


# %% wrong: stops after 100 iterations
# hint: expected at most 0.01
def kuhn_strategy(n_cards, bet, iterations):
    totals = {s: [0, 0, 0, 0] for s in poker_helpers.kuhn_situations(n_cards)}
    for _ in range(min(iterations, 100)):
        now = {s: match_regrets(t[0], t[1]) for s, t in totals.items()}
        for s, (out, put_in, reach) in poker_helpers.kuhn_walk(now, n_cards, bet).items():
            t = totals[s]
            t[0] += out
            t[1] += put_in
            t[2] += reach
            t[3] += reach * now[s]
    return {s: t[3] / t[2] for s, t in totals.items()}


# %% wrong: stretches the book's solution over the deck
# hint: expected at most 0.01
# score: 0
def kuhn_strategy(n_cards, bet, iterations):
    book = poker_helpers.kuhn_bot()
    situations = poker_helpers.kuhn_situations(n_cards)
    return {(card, moves): book[3 * card // n_cards, moves] for card, moves in situations}


# %% equivalent: kuhn_strategy: dict.fromkeys(situations, 0) -> dict.fromkeys(situations, 1)
# Regret matching recovers from any start, and the question is marked by exploitability alone.


# %% equivalent: kuhn_strategy: dict.fromkeys(situations, 0) -> dict.fromkeys(situations, -1)
# The same.


# %% equivalent: kuhn_strategy: dict.fromkeys(situations, 0) -> dict.fromkeys(situations, 1) #2
# The same.


# %% equivalent: kuhn_strategy: dict.fromkeys(situations, 0) -> dict.fromkeys(situations, -1) #2
# The same.


# %% equivalent: kuhn_strategy: dict.fromkeys(situations, 0) -> dict.fromkeys(situations, 1) #3
# One more in a total reach of about 2,000 leaves the strategy as hard to exploit as the question asks.
