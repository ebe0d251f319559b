"""Model-written answers to `high_card`."""

# %% right: directly: no run, and not one suit
count_high_card = (comb(13, 5) - 10) * (4**5 - 4)
prob_high_card = count_high_card / total_hands

# %% right: inclusion and exclusion
count_high_card = comb(13, 5) * 4**5 - 4 * comb(13, 5) - 10 * 4**5 + 40
prob_high_card = count_high_card / total_hands

# %% right: a NumPy sum
import numpy as np

count_high_card = total_hands - np.sum(
    [
        count_royal_flush,
        count_straight_flush,
        count_four_of_a_kind,
        count_full_house,
        count_flush,
        count_straight,
        count_three_of_a_kind,
        count_two_pair,
        count_one_pair,
    ]
)
prob_high_card = count_high_card / total_hands

# %% right: the complement of the probabilities
prob_high_card = 1 - sum(
    [
        prob_royal_flush,
        prob_straight_flush,
        prob_four_of_a_kind,
        prob_full_house,
        prob_flush,
        prob_straight,
        prob_three_of_a_kind,
        prob_two_pair,
        prob_one_pair,
    ]
)
count_high_card = round(prob_high_card * total_hands)

# %% wrong: forgets the royal flushes
# hint: still includes the Royal Flush hands
# score: 0.25
count_high_card = total_hands - sum(
    [
        count_straight_flush,
        count_four_of_a_kind,
        count_full_house,
        count_flush,
        count_straight,
        count_three_of_a_kind,
        count_two_pair,
        count_one_pair,
    ]
)
prob_high_card = count_high_card / total_hands

# %% wrong: any five different kinds
# hint: can still make a straight
# score: 0.25
count_high_card = comb(13, 5) * 4**5
prob_high_card = count_high_card / total_hands

# %% wrong: forgets to subtract
# hint: You want all the rest
# score: 0.25
count_high_card = sum(
    [
        count_royal_flush,
        count_straight_flush,
        count_four_of_a_kind,
        count_full_house,
        count_flush,
        count_straight,
        count_three_of_a_kind,
        count_two_pair,
        count_one_pair,
    ]
)
prob_high_card = count_high_card / total_hands

# %% wrong: leaves the flushes in
# hint: still includes the Flush hands
# score: 0.25
count_high_card = (comb(13, 5) - 10) * 4**5
prob_high_card = count_high_card / total_hands

# %% wrong: nine runs
# hint: The ace plays low too
# score: 0.25
count_high_card = (comb(13, 5) - 9) * (4**5 - 4)
prob_high_card = count_high_card / total_hands

# %% wrong: suited runs taken out twice
# hint: take it out twice
# score: 0.25
count_high_card = comb(13, 5) * 4**5 - 4 * comb(13, 5) - 10 * 4**5
prob_high_card = count_high_card / total_hands

# %% wrong: royal flushes taken out twice
# hint: short by the number of Royal Flush hands
# score: 0.25
count_high_card = (
    total_hands
    - 4
    - sum(
        [
            count_royal_flush,
            count_straight_flush,
            count_four_of_a_kind,
            count_full_house,
            count_flush,
            count_straight,
            count_three_of_a_kind,
            count_two_pair,
            count_one_pair,
        ]
    )
)
prob_high_card = count_high_card / total_hands

# %% wrong: about half
# hint: should add up to
# score: 0.25
count_high_card = total_hands // 2
prob_high_card = count_high_card / total_hands

# %% wrong: the probability of the complement
# hint: any other hand
# score: 1.75
count_high_card = 1277 * 1020
prob_high_card = 1 - count_high_card / total_hands

# %% wrong: forgets the suits, and then subtracts
# hint: No category can hold
# score: 0
count_high_card = comb(13, 5) - count_straight - count_flush
prob_high_card = count_high_card / total_hands

# %% wrong: too large to be possible: five kinds one after the other
# hint: No category can hold
# score: 0
count_high_card = 52 * 48 * 44 * 40 * 36
prob_high_card = count_high_card / total_hands

# %% wrong: left blank
# hint: No answer was found
# score: 0
# YOUR CODE HERE
raise NotImplementedError()

# %% wrong: crashes
# hint: stopped with NameError
# score: 0
count_high_card = total_hands - count_all_the_others
prob_high_card = count_high_card / total_hands
