"""Model-written answers to `four_of_a_kind`."""

# %% right: any of the other 48 cards
count_four_of_a_kind = 13 * 48
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% right: NumPy numbers
import numpy as np

count_four_of_a_kind = np.prod([13, 1, 12, 4])
prob_four_of_a_kind = np.float32(count_four_of_a_kind / total_hands)

# %% right: ordered deals divided by their orders
count_four_of_a_kind = 5 * (52 * 3 * 2 * 1 * 48) / 120
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: no suit for the fifth card
# hint: fifth card needs a suit
# score: 0.25
count_four_of_a_kind = comb(13, 1) * comb(4, 4) * comb(12, 1)
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: chooses the kinds together
# hint: play different parts
# score: 0.25
count_four_of_a_kind = comb(13, 2) * 4
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: no fifth card
# hint: leaves out the fifth card
# score: 0.25
count_four_of_a_kind = comb(13, 1) * comb(4, 4)
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: fifth card from the whole deck
# hint: no queen is left
# score: 0.25
count_four_of_a_kind = 13 * 52
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: four ways to take four suits
# hint: take all four queens
# score: 0.25
count_four_of_a_kind = 13 * 4 * 12 * 4
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: five places for the single
# hint: more than one order
# score: 0.25
count_four_of_a_kind = 13 * 48 * 5
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: one kind only
# hint: for one kind only
# score: 0.25
count_four_of_a_kind = 48
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: upside down
# hint: upside down
# score: 1.75
count_four_of_a_kind = 13 * 48
prob_four_of_a_kind = total_hands / count_four_of_a_kind

# %% wrong: divides by ordered deals
# hint: ordered deals
# score: 1.75
count_four_of_a_kind = 13 * 48
prob_four_of_a_kind = count_four_of_a_kind / (52 * 51 * 50 * 49 * 48)

# %% wrong: floor division
# hint: not //
# score: 1.75
count_four_of_a_kind = 13 * 48
prob_four_of_a_kind = count_four_of_a_kind // total_hands

# %% wrong: odds for a probability
# hint: odds in favour
# score: 1.75
count_four_of_a_kind = 13 * 48
prob_four_of_a_kind = count_four_of_a_kind / (total_hands - count_four_of_a_kind)

# %% wrong: no probability
# hint: `prob_four_of_a_kind` is not defined
# score: 1.75
count_four_of_a_kind = 13 * 48

# %% wrong: None
# hint: is None, expected one number
# score: 0
count_four_of_a_kind = None
prob_four_of_a_kind = None

# %% wrong: divides by five places
# hint: expected a whole number
# score: 0
count_four_of_a_kind = 13 * 48 / 5
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: a best guess
# hint: one choice at a time
# score: 0.25
count_four_of_a_kind = 1000
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: a wrong count, and its percentage
# hint: That is a percentage
# score: 0
count_four_of_a_kind = 13 * 12
prob_four_of_a_kind = 100 * count_four_of_a_kind / total_hands

# %% wrong: too large to be possible: any card, in order
# hint: must be rarer
# score: 0
count_four_of_a_kind = 52 * 51 * 50 * 49 * 48
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% wrong: left blank
# hint: No answer was found
# score: 0
# YOUR CODE HERE
raise NotImplementedError()

# %% wrong: crashes
# hint: stopped with TypeError
# score: 0
count_four_of_a_kind = comb(13) * comb(48)
prob_four_of_a_kind = count_four_of_a_kind / total_hands

# %% equivalent: count_four_of_a_kind: comb(13, 1) * comb(4, 4) -> comb(13, 1) // comb(4, 4)
# comb(4, 4) is 1, so dividing by it is the same as multiplying.

# %% equivalent: count_four_of_a_kind: comb(13, 1) * comb(4, 4) -> comb(13, 1)
# comb(4, 4) is 1, so leaving it out changes nothing.
