"""Model-written answers to `call_value`."""


# %% right: a share of the final pot, less the price
def call_value(pot, to_call, equity):
    return equity * (pot + to_call) - to_call


# %% right: a table of outcomes
def call_value(pot, to_call, equity):
    outcomes = [(equity, pot), (1 - equity, -to_call)]
    return sum(chance * gain for chance, gain in outcomes)


# %% right: a dot product
def call_value(pot, price, p):
    return np.dot([p, 1 - p], [pot, -price])


# %% wrong: pays for the call even when it wins
# hint: even when you win
# score: 0
def call_value(pot, to_call, equity):
    return equity * pot - to_call


# %% wrong: adds the opponent's bet again
# hint: already holds your opponent's bet
def call_value(pot, to_call, equity):
    return equity * (pot + 2 * to_call) - to_call


# %% wrong: never goes below zero
# hint: even when it is negative
# score: 1
def call_value(pot, to_call, equity):
    return max(0, equity * (pot + to_call) - to_call)


# %% wrong: forgets the cost
# hint: what the call costs
def call_value(pot, to_call, equity):
    return equity * (pot + to_call)
