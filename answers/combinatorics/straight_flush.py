"""Model-written answers to `straight_flush`."""

# %% right: all suited runs but the royal ones
count_straight_flush = 10 * 4 - count_royal_flush
prob_straight_flush = count_straight_flush / total_hands

# %% right: lists the runs
count_straight_flush = len([(low, suit) for low in "A23456789" for suit in "cdhs"])
prob_straight_flush = count_straight_flush / comb(52, 5)

# %% right: fractions
from fractions import Fraction

count_straight_flush = Fraction(9 * 4)
prob_straight_flush = count_straight_flush / total_hands

# %% right: five significant figures
count_straight_flush = 36
prob_straight_flush = 1.3852e-05

# %% wrong: keeps the royal flushes
# hint: includes the royal flushes
# score: 0.25
count_straight_flush = comb(10, 1) * comb(4, 1)
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: forgets the low ace
# hint: the ace plays low
# score: 0.25
count_straight_flush = 8 * 4
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: a percentage
# hint: That is a percentage
# score: 0.75
count_straight_flush = 9 * 4
prob_straight_flush = 100 * count_straight_flush / total_hands

# %% wrong: forgets the suit
# hint: but not their suits
# score: 0.25
count_straight_flush = 9
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: wraps round
# hint: Nothing wraps round
# score: 0.25
count_straight_flush = 13 * 4 - 4
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: counts orders
# hint: ordered deals
# score: 0.25
count_straight_flush = 9 * 4 * 120
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: a suit for each card
# hint: all five share one suit
# score: 0.25
count_straight_flush = 9 * 4**5
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: rounds to four decimals
# hint: do not round
# score: 0.75
count_straight_flush = 9 * 4
prob_straight_flush = round(count_straight_flush / total_hands, 4)

# %% wrong: takes out one royal flush
# hint: only one royal flush
# score: 0.25
count_straight_flush = 10 * 4 - 1
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: zeros
# hint: not the number of straight flushes
# score: 0
count_straight_flush = 0
prob_straight_flush = 0

# %% wrong: text
# hint: without quotes
# score: 0
count_straight_flush = "36"
prob_straight_flush = "36 / 2598960"

# %% wrong: takes the royal flushes from the runs
# hint: no category can hold
# score: 0
count_straight_flush = 10 - 4 * 5
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: any five cards of one suit
# hint: must be rarer
# score: 0.25
count_straight_flush = 4 * comb(13, 5) - 4
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: too large to be possible: a suit and a place for each card
# hint: must be rarer
# score: 0
count_straight_flush = 9 * 4**5 * 5**5
prob_straight_flush = count_straight_flush / total_hands

# %% wrong: left blank
# hint: No answer was found
# score: 0
# YOUR CODE HERE
raise NotImplementedError()

# %% wrong: crashes
# hint: stopped with NameError
# score: 0
count_straight_flush = choose(9, 1) * choose(4, 1)
prob_straight_flush = count_straight_flush / total_hands

# %% review: asks poker_helpers to name the hands
import poker_helpers

runs = [[rank + suit for rank in "A23456789TJQKA"[low : low + 5]] for low in range(10) for suit in "cdhs"]
strengths = [poker_helpers.evaluate(poker_helpers.parse_cards(run)) for run in runs]
count_straight_flush = sum(poker_helpers.category(strength) == "Straight Flush" for strength in strengths)
prob_straight_flush = count_straight_flush / total_hands
