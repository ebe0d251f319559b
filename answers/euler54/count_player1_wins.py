"""Model-written answers to `count_player1_wins`."""


# %% right: a loop over slices of text
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(line[:14], line[15:])
        if result == 1:
            total += 1
    return total


# %% right: a list of results
def count_player1_wins(lines):
    deals = [line.split(" ") for line in lines]
    return [winner(" ".join(deal[:5]), " ".join(deal[-5:])) for deal in deals].count(1)


# %% right: a NumPy sum
import numpy as np


def count_player1_wins(lines):
    return np.sum([winner(line[:14], line[-14:]) == 1 for line in lines])


# %% wrong: a tie counts as a win
# hint: A tie is not a win
# score: 1.5
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(line[:14], line[15:])
        if result != 2:
            total += 1
    return total


# %% wrong: counts player 2's wins
# hint: That counts player 2's wins
# score: 0
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(line[:14], line[15:])
        if result == 2:
            total += 1
    return total


# %% wrong: returns inside the loop
# hint: Return only after the loop
# score: 0
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(line[:14], line[15:])
        if result == 1:
            total += 1
        return total


# %% wrong: any result but 0 is a win
# hint: That counts every deal
# score: 0
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(line[:14], line[15:])
        if result:
            total += 1
    return total


# %% wrong: gives winner lists of cards
# hint: Give `winner` two strings
# score: 0
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(line.split()[:5], line.split()[5:])
        if result == 1:
            total += 1
    return total


# %% wrong: skips the first line
# hint: The first line is left out
# score: 0
def count_player1_wins(lines):
    total = 0
    for line in lines[1:]:
        result = winner(line[:14], line[15:])
        if result == 1:
            total += 1
    return total


# %% wrong: deals the cards in turn
# hint: expected
def count_player1_wins(lines):
    total = 0
    for line in lines:
        result = winner(" ".join(line.split()[::2]), " ".join(line.split()[1::2]))
        if result == 1:
            total += 1
    return total


# %% wrong: reads the file instead of its argument
# hint: Count the lines that you are given
# score: 0
def count_player1_wins(lines):
    lines = open("poker.txt").read().splitlines()
    total = 0
    for line in lines:
        result = winner(line[:14], line[15:])
        if result == 1:
            total += 1
    return total


# %% wrong: keeps its total between calls
# hint: from 0 at each call
# score: 0
running_total = 0


def count_player1_wins(lines):
    global running_total
    for line in lines:
        result = winner(line[:14], line[15:])
        if result == 1:
            running_total += 1
    return running_total


# %% wrong: drops repeated deals
# hint: counts twice
# score: 0.5
def count_player1_wins(lines):
    total = 0
    for line in set(lines):
        result = winner(line[:14], line[15:])
        if result == 1:
            total += 1
    return total


# %% wrong: returns the example's count
# hint: Count the lines that you are given
# score: 0
def count_player1_wins(lines):
    return 3


# %% review: calls poker_helpers.evaluate
def count_player1_wins(lines):
    import poker_helpers as ph

    deals = [ph.parse_cards(line) for line in lines]
    return sum(int(ph.evaluate(deal[:5]) > ph.evaluate(deal[5:])) for deal in deals)
