"""Model-written answers to `one_pair`."""

# %% right: singles in order, then divided by their orders
count_one_pair = 13 * 6 * (48 * 44 * 40) / 6
prob_one_pair = count_one_pair / total_hands

# %% right: four kinds, one of them paired
from fractions import Fraction

count_one_pair = comb(13, 4) * 4 * 6 * 4**3
prob_one_pair = Fraction(count_one_pair, total_hands)

# %% right: probability first, with rounding error in the count
prob_one_pair = comb(5, 2) * (3 / 51) * (48 / 50) * (44 / 49) * (40 / 48)
count_one_pair = prob_one_pair * total_hands

# %% wrong: singles one after the other
# hint: singles one after the other
# score: 0
count_one_pair = 13 * comb(4, 2) * 12 * 4 * 11 * 4 * 10 * 4
prob_one_pair = count_one_pair / total_hands

# %% wrong: any three other cards
# hint: which is two pair
# score: 0.25
count_one_pair = 13 * comb(4, 2) * comb(48, 3)
prob_one_pair = count_one_pair / total_hands

# %% wrong: one suit for all the singles
# hint: a suit of its own
# score: 0.25
count_one_pair = 13 * comb(4, 2) * comb(12, 3) * 4
prob_one_pair = count_one_pair / total_hands

# %% wrong: divides by three orders, not six
# hint: more than one order
# score: 0.25
count_one_pair = 13 * 6 * 48 * 44 * 40 // 3
prob_one_pair = count_one_pair / total_hands

# %% wrong: singles from all thirteen kinds
# hint: cannot be of the pair's kind
# score: 0.25
count_one_pair = 13 * 6 * comb(13, 3) * 4**3
prob_one_pair = count_one_pair / total_hands

# %% wrong: no suits for the pair
# hint: how many pairs of tens
# score: 0.25
count_one_pair = 13 * comb(12, 3) * 4**3
prob_one_pair = count_one_pair / total_hands

# %% wrong: never says which kind is the pair
# hint: which kind is the pair
# score: 0.25
count_one_pair = comb(13, 4) * 6 * 4**3
prob_one_pair = count_one_pair / total_hands

# %% wrong: two suits for each single
# hint: one suit, not two
# score: 0
count_one_pair = 13 * 6 * comb(12, 3) * comb(4, 2) ** 3
prob_one_pair = count_one_pair / total_hands

# %% wrong: adds the steps
# hint: multiply them
# score: 0.25
count_one_pair = 13 + comb(4, 2) + comb(12, 3) + 4**3
prob_one_pair = count_one_pair / total_hands

# %% wrong: a percentage
# hint: That is a percentage
# score: 2.75
count_one_pair = 13 * 6 * comb(12, 3) * 4**3
prob_one_pair = count_one_pair / total_hands * 100

# %% wrong: rounds to two decimals
# hint: Do not round
# score: 2.75
count_one_pair = 13 * 6 * comb(12, 3) * 4**3
prob_one_pair = 0.42

# %% wrong: commas make a tuple
# hint: not 12,500
# score: 0.25
count_one_pair = 1, 98, 240
prob_one_pair = 1098240 / total_hands

# %% wrong: not a number
# hint: expected one number
# score: 0
count_one_pair = float("nan")
prob_one_pair = count_one_pair / total_hands

# %% wrong: never chooses the singles' kinds
# hint: must be commoner
# score: 0.25
count_one_pair = 13 * comb(4, 2) * 4**3
prob_one_pair = count_one_pair / total_hands

# %% wrong: too large to be possible: the cards left for each single
# hint: singles one after the other
# score: 0
count_one_pair = 13 * 6 * 48 * 44 * 40
prob_one_pair = count_one_pair / total_hands

# %% wrong: possible, but leaves no hands for high card
# hint: in just one way
# score: 0.25
count_one_pair = 13 * 6 * 48 * 44 * 15
prob_one_pair = count_one_pair / total_hands

# %% wrong: left blank
# hint: No answer was found
# score: 0
# YOUR CODE HERE
raise NotImplementedError()

# %% wrong: crashes
# hint: stopped with TypeError
# score: 0
count_one_pair = 13 * comb(4, 2) * comb(12, 3) * comb(4) ** 3
prob_one_pair = count_one_pair / total_hands

# %% wrong: misspells the count's name
# hint: `count_one_pair` is not defined
# score: 0.25
count_pair = 13 * comb(4, 2) * comb(12, 3) * 4**3
prob_one_pair = count_pair / total_hands
