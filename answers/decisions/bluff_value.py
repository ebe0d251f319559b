"""Model-written answers to `bluff_value`."""


# %% right: names the two outcomes
def bluff_value(pot, bet, fold_chance):
    when_he_folds = fold_chance * pot
    when_he_calls = (1 - fold_chance) * -bet
    return when_he_folds + when_he_calls


# %% right: the same gamble as a call
def bluff_value(pot, bet, fold_chance):
    return call_value(pot, bet, fold_chance)


# %% right: pays first
def bluff_value(pot, size, f):
    return -size + f * (pot + size)


# %% wrong: wins its own bet
# hint: Your own bet is no gain
# score: 0
def bluff_value(pot, bet, fold_chance):
    return fold_chance * (pot + bet) - (1 - fold_chance) * bet


# %% wrong: loses the pot as well
# hint: you lose only your bet
def bluff_value(pot, bet, fold_chance):
    return fold_chance * pot - (1 - fold_chance) * (pot + bet)


# %% wrong: pays for the bet even when they fold
# hint: even when they fold
def bluff_value(pot, bet, fold_chance):
    return pot * fold_chance - bet


# %% wrong: takes it for the chance of a call
# hint: not that they call
def bluff_value(pot, bet, fold_chance):
    return (1 - fold_chance) * pot - fold_chance * bet
