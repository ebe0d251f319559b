"""Model-written answers to `hit_chance`."""


# %% right: multiplies the misses, one draw at a time
def hit_chance(n_outs, n_unseen, n_draws):
    miss = 1
    for drawn in range(n_draws):
        miss *= (n_unseen - n_outs - drawn) / (n_unseen - drawn)
    return 1 - miss


# %% right: adds up one out, two outs and so on, as a fraction
from fractions import Fraction


def hit_chance(n_outs, n_unseen, n_draws):
    ways = sum(comb(n_outs, k) * comb(n_unseen - n_outs, n_draws - k) for k in range(1, n_draws + 1))
    return Fraction(ways, comb(n_unseen, n_draws))


# %% right: conditions on the first draw
def hit_chance(outs, cards, draws):
    if draws == 0:
        return 0
    now = outs / cards
    return now + (1 - now) * hit_chance(outs, cards - 1, draws - 1)


# %% right: a product of arrays
def hit_chance(n_outs, n_unseen, n_draws):
    left = n_unseen - np.arange(n_draws)
    return 1 - np.prod(1 - n_outs / left)


# %% wrong: adds the chances of the draws
# hint: Adding the chances of the draws counts twice
# score: 0
def hit_chance(n_outs, n_unseen, n_draws):
    return sum(n_outs / (n_unseen - i) for i in range(n_draws))


# %% wrong: puts each card back
# hint: does not go back
def hit_chance(n_outs, n_unseen, n_draws):
    return 1 - ((n_unseen - n_outs) / n_unseen) ** n_draws


# %% wrong: multiplies one chance by the number of draws
# hint: Adding the chances of the draws counts twice
def hit_chance(n_outs, n_unseen, n_draws):
    return min(n_draws * n_outs / n_unseen, 1)


# %% wrong: the chance of missing
# hint: chance that no out comes
def hit_chance(n_outs, n_unseen, n_draws):
    return comb(n_unseen - n_outs, n_draws) / comb(n_unseen, n_draws)


# %% wrong: exactly one out
# hint: exactly one out
def hit_chance(n_outs, n_unseen, n_draws):
    return n_outs * comb(n_unseen - n_outs, n_draws - 1) / comb(n_unseen, n_draws)


# %% wrong: knows only the turn and the river
# hint: stops after two draws
# score: 1
def hit_chance(n_outs, n_unseen, n_draws):
    turn = n_outs / n_unseen
    return turn if n_draws == 1 else turn + (1 - turn) * n_outs / (n_unseen - 1)


# %% wrong: rounds like the example
# hint: Do not round
def hit_chance(n_outs, n_unseen, n_draws):
    return round(1 - comb(n_unseen - n_outs, n_draws) / comb(n_unseen, n_draws), 4)


# %% wrong: returns the examples' answers
# hint: every draw misses
# score: 0
def hit_chance(n_outs, n_unseen, n_draws):
    return 9 / 46 if n_draws == 1 else 378 / 1081


# %% wrong: overflows NumPy's integers
# hint: too large for NumPy's integers
# score: 1
def hit_chance(n_outs, n_unseen, n_draws):
    drawn = np.arange(n_draws)
    return 1 - np.prod(n_unseen - n_outs - drawn) / np.prod(n_unseen - drawn)
