"""Model-written answers to `match_regrets`."""


# %% right: case by case
def match_regrets(regret_out, regret_in):
    if regret_out > 0 and regret_in > 0:
        return regret_in / (regret_in + regret_out)
    if regret_in > 0:
        return 1
    return 0 if regret_out > 0 else 0.5


# %% right: an array
def match_regrets(regret_out, regret_in):
    positive = np.maximum([regret_out, regret_in], 0)
    return positive[1] / positive.sum() if positive.any() else 0.5


# %% right: np.where, which gives an array of no dimensions
def match_regrets(regret_out, regret_in):
    a, b = max(regret_out, 0), max(regret_in, 0)
    return np.where(a + b > 0, b / (a + b or 1), 0.5)


# %% right: one expression
def match_regrets(a, b):
    return max(b, 0) / (max(a, 0) + max(b, 0)) if max(a, b) > 0 else 1 / 2


# %% wrong: keeps negative regrets
# hint: A negative regret counts as 0
def match_regrets(regret_out, regret_in):
    total = regret_out + regret_in
    return regret_in / total if total > 0 else 0.5


# %% wrong: gives the chance of the other move
# hint: chance of checking or folding
def match_regrets(regret_out, regret_in):
    a, b = max(regret_out, 0), max(regret_in, 0)
    return a / (a + b) if a + b else 0.5


# %% wrong: takes the sizes of the regrets
# hint: A negative regret counts as 0
def match_regrets(regret_out, regret_in):
    size = abs(regret_out) + abs(regret_in)
    return abs(regret_in) / size if size else 0.5


# %% wrong: forgets two negative regrets
# hint: If neither regret is above 0
def match_regrets(regret_out, regret_in):
    if regret_out == regret_in == 0:
        return 0.5
    return max(regret_in, 0) / (max(regret_out, 0) + max(regret_in, 0))


# %% equivalent: match_regrets: max(regret_out, 0) -> max(0, regret_out)
# The larger of two numbers is the same either way round.


# %% equivalent: match_regrets: max(regret_in, 0) -> max(0, regret_in)
# The same.


# %% equivalent: match_regrets: pull_out + pull_in == 0 -> pull_out + pull_in <= 0
# Neither pull is ever negative.


# %% equivalent: match_regrets: pull_out + pull_in -> pull_out - pull_in
# This is in the condition. Equal pulls give 0.5 by either path.
