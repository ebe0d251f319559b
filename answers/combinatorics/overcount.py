"""Model-written answers to `overcount`."""

# %% right: cards left at each step
count_flawed_three = 13 * 4 * 48 * 44

# %% right: twice the true count, as a float
count_flawed_three = 2.0 * count_three_of_a_kind

# %% right: ordered kinds
from math import perm

count_flawed_three = perm(13, 3) * comb(4, 3) * 4**2

# %% wrong: repairs the model
# hint: true number
# score: 0
count_flawed_three = 13 * comb(4, 3) * comb(12, 2) * 4**2

# %% wrong: twelve kinds twice
# hint: cannot be chosen again
# score: 0
count_flawed_three = 13 * 4 * 12 * 4 * 12 * 4

# %% wrong: two suits for the triple
# hint: three suits
# score: 0
count_flawed_three = 13 * comb(4, 2) * 12 * 4 * 11 * 4

# %% wrong: two suits for each single
# hint: each choose one card
# score: 0
count_flawed_three = 13 * 4 * 12 * comb(4, 2) * 11 * comb(4, 2)

# %% wrong: no suits for the singles
# hint: choice of suits is missing
# score: 0
count_flawed_three = 13 * 4 * 12 * 11

# %% wrong: any two other cards
# hint: two new kinds
# score: 0
count_flawed_three = 13 * 4 * 48 * 47

# %% wrong: orders the triple
# hint: three suits together
# score: 0
count_flawed_three = 13 * (4 * 3 * 2) * 48 * 44

# %% wrong: gives the excess factor
# hint: not what the model gives
# score: 0
count_flawed_three = 2
