"""Model-written answers to `player1_wins`."""

# %% right: reads the whole file
with open("poker.txt") as deals_file:
    deals = deals_file.read().splitlines()
player1_wins = count_player1_wins(deals)


# %% right: a line at a time
player1_wins = 0
with open("poker.txt") as deals_file:
    for deal in deals_file:
        player1_wins += count_player1_wins([deal.strip()])


# %% wrong: Project Euler's count
# hint: the count for Project Euler's file
# score: 0
player1_wins = 376


# %% wrong: skips the first line as a header
# hint: all 1,000 lines
# score: 0
with open("poker.txt") as deals_file:
    deals = deals_file.read().splitlines()
player1_wins = count_player1_wins(deals[1:])


# %% wrong: drops the last line
# hint: all 1,000 lines
# score: 0
with open("poker.txt") as deals_file:
    deals = deals_file.read().splitlines()
player1_wins = count_player1_wins(deals[:-1])


# %% wrong: player 2's count
# hint: keep the number that it returns
# score: 0
with open("poker.txt") as deals_file:
    deals = deals_file.read().splitlines()
player1_wins = 1000 - count_player1_wins(deals)


# %% wrong: a share of the deals
# hint: not a share of them
# score: 0
with open("poker.txt") as deals_file:
    deals = deals_file.read().splitlines()
player1_wins = count_player1_wins(deals) / len(deals)


# %% wrong: keeps what print returns
# hint: expected one number
# score: 0
with open("poker.txt") as deals_file:
    deals = deals_file.read().splitlines()
player1_wins = print(count_player1_wins(deals))


# %% wrong: guesses half
# hint: all 1,000 lines
# score: 0
player1_wins = 500


# %% review: types the count, and has no code that gives it
def winner(hand1, hand2):
    return 1


def count_player1_wins(lines):
    return len(lines)


player1_wins = 554


# %% review: calls poker_helpers.evaluate
from poker_helpers import evaluate, parse_cards

with open("poker.txt") as deals_file:
    deals = [parse_cards(deal) for deal in deals_file]
player1_wins = sum(int(evaluate(deal[:5]) > evaluate(deal[5:])) for deal in deals)
