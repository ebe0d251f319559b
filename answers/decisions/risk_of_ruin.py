"""Model-written answers to `risk_of_ruin`."""


# %% right: the formula for ruin itself
def risk_of_ruin(bankroll, goal, p):
    if abs(p - 0.5) < 1e-12:
        return (goal - bankroll) / goal
    r = (1 - p) / p
    return (r**bankroll - r**goal) / (1 - r**goal)


# %% right: solves the equations
def risk_of_ruin(bankroll, goal, p):
    equations = np.eye(goal + 1)
    for k in range(1, goal):
        equations[k, k - 1] = p - 1
        equations[k, k + 1] = -p
    return np.linalg.solve(equations, np.eye(goal + 1)[0])[bankroll]


# %% right: sums of powers, which need no special case
def risk_of_ruin(chips, target, p):
    powers = ((1 - p) / p) ** np.arange(target)
    return 1 - powers[:chips].sum() / powers.sum()


# %% wrong: has no case for a fair game
# hint: A fair game needs a case of its own
# score: 2
def risk_of_ruin(bankroll, goal, p):
    r = (1 - p) / p
    return 1 - (1 - r**bankroll) / (1 - r**goal)


# %% wrong: gives the chance of success in a fair game
# hint: Ruin is its complement
# score: 2
def risk_of_ruin(bankroll, goal, p):
    if p == 0.5:
        return bankroll / goal
    r = (1 - p) / p
    return 1 - (1 - r**bankroll) / (1 - r**goal)


# %% wrong: a fair game is fifty-fifty
# hint: how far you are from each end
# score: 2
def risk_of_ruin(bankroll, goal, p):
    r = (1 - p) / p
    return 0.5 if r == 1 else 1 - (1 - r**bankroll) / (1 - r**goal)


# %% wrong: turns the ratio upside down
# hint: upside down
# score: 1
def risk_of_ruin(bankroll, goal, p):
    r = p / (1 - p)
    return 1 - (bankroll / goal if r == 1 else (1 - r**bankroll) / (1 - r**goal))


# %% wrong: gives the chance of success
# hint: Ruin is its complement
# score: 0
def risk_of_ruin(bankroll, goal, p):
    r = (1 - p) / p
    return bankroll / goal if r == 1 else (1 - r**bankroll) / (1 - r**goal)


# %% wrong: looks up the formula for a game without a goal
# hint: never stops
# score: 0
def risk_of_ruin(bankroll, goal, p):
    return ((1 - p) / p) ** bankroll if p > 0.5 else 1
