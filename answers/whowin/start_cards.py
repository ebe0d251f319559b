"""Model-written answers to `start_cards`."""

# %% right: fills a float array
start_cards = np.zeros(2)
for i in range(2):
    start_cards[i] = cardNameToInt(starting_hand[i])

# %% right: maps the helper over the names
start_cards = np.fromiter(map(poker_helpers.cardNameToInt, starting_hand), dtype=int)

# %% right: unpacks the two names
first, second = starting_hand
start_cards = np.array((cardNameToInt(first), cardNameToInt(second)))

# %% wrong: leaves it as a list
# hint: expected a NumPy array
# score: 0.75
start_cards = [cardNameToInt(card) for card in starting_hand]

# %% wrong: keeps the names
# hint: numbers, not names
start_cards = np.array(starting_hand)

# %% wrong: converts the first card twice
# hint: stands for Kh Kh
start_cards = np.array([cardNameToInt(starting_hand[0]), cardNameToInt(starting_hand[0])])

# %% wrong: one pair of brackets too many
# hint: expected the shape (2,)
# score: 0.75
start_cards = np.array([[cardNameToInt(card) for card in starting_hand]])

# %% wrong: sorts the cards
# hint: Keep the order
start_cards = np.sort([cardNameToInt(card) for card in starting_hand])

# %% wrong: copies the example
# hint: stands for 2d As
start_cards = np.array([1, 51])
