"""Model-written answers to `second_ace`."""

# %% right: lists the hands
from itertools import combinations

cards = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
with_an_ace = [hand for hand in combinations(cards, 2) if hand[0][0] == "A" or hand[1][0] == "A"]
with_the_spade = [hand for hand in with_an_ace if "As" in hand]
prob_given_an_ace = np.mean([a[0] == b[0] for a, b in with_an_ace])
prob_given_ace_of_spades = np.mean([a[0] == b[0] for a, b in with_the_spade])

# %% right: divides one probability by another
both = 4 / 52 * 3 / 51
prob_given_an_ace = both / (1 - 48 / 52 * 47 / 51)
prob_given_ace_of_spades = (3 / comb(52, 2)) / (2 / 52)

# %% right: four decimal places
prob_given_an_ace = 0.0303
prob_given_ace_of_spades = 0.0588

# %% wrong: takes the first card to be the ace
# hint: either card may be
# score: 0.5
prob_given_an_ace = 3 / 51
prob_given_ace_of_spades = 3 / 51

# %% wrong: thinks that the suit cannot matter
# hint: The suit does matter
# score: 0.5
prob_given_an_ace = 6 / (6 + 4 * 48)
prob_given_ace_of_spades = prob_given_an_ace

# %% wrong: an ace and then any card
# hint: counts each hand of two aces twice
prob_given_an_ace = comb(4, 2) / (4 * 51)
prob_given_ace_of_spades = 3 / 51

# %% wrong: does not condition
# hint: before he answers
# score: 0
prob_given_an_ace = 6 / comb(52, 2)
prob_given_ace_of_spades = 3 / comb(52, 2)

# %% wrong: swaps the two conditionals
# hint: the other way round
# score: 0
prob_given_an_ace = 6 / 6
prob_given_ace_of_spades = 3 / 6
