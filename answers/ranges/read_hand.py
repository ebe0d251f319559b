"""Model-written answers to `read_hand`."""


# %% right: builds the prior in a loop
def read_hand(weights, bet_chances, seen):
    prior = {}
    for name in weights:
        prior[name] = count_combos(name, seen) * weights[name]
    return posterior(prior, bet_chances)


# %% right: updates twice
def read_hand(weights, bet_chances, seen):
    after_cards = posterior(weights, {name: count_combos(name, seen) for name in weights})
    return posterior(after_cards, bet_chances)


# %% right: does it all itself
def read_hand(w, bets, seen):
    mass = dict.fromkeys(w, 0.0)
    for name in w:
        for combo in poker_helpers.combos(name):
            if not set(combo.split()) & set(seen.split()):
                mass[name] += w[name] * bets[name]
    return {name: m / sum(mass.values()) for name, m in mass.items()}


# %% wrong: a weight for each name
# hint: The weight is for each of its combinations
# score: 0
def read_hand(weights, bet_chances, seen):
    return posterior(weights, bet_chances)


# %% wrong: forgets the cards seen
# hint: Leave out those that `seen` blocks
# score: 1
def read_hand(weights, bet_chances, seen):
    return posterior({name: w * len(poker_helpers.combos(name)) for name, w in weights.items()}, bet_chances)


# %% wrong: forgets the weights
# hint: leaves out the weights
def read_hand(weights, bet_chances, seen):
    return posterior({name: count_combos(name, seen) for name in weights}, bet_chances)


# %% wrong: does not normalise
# hint: do not add up to 1
def read_hand(weights, bet_chances, seen):
    return {name: weights[name] * count_combos(name, seen) * bet_chances[name] for name in weights}


# %% wrong: drops the names that he never bets with
# hint: Keep every name
# score: 1
def read_hand(weights, bet_chances, seen):
    prior = {name: weights[name] * count_combos(name, seen) for name in weights}
    return {name: chance for name, chance in posterior(prior, bet_chances).items() if chance > 0}


# %% equivalent: read_hand: posterior(prior, bet_chances) -> posterior(bet_chances, prior)
# A product is the same either way round.
