"""Model-written answers to `equity_against`."""


# %% right: a weighted average of a list
def equity_against(hand, weights, board):
    dead = hand + " " + board
    shares, masses = [], []
    for name in weights:
        for combo in poker_helpers.combos(name):
            if combo[:2] not in dead and combo[3:] not in dead:
                shares.append(pot_share(hand, combo, board))
                masses.append(weights[name])
    return np.average(shares, weights=masses)


# %% right: the chance of each name, times the mean against it
def equity_against(hand, weights, board):
    seen = f"{hand} {board}"
    chances = posterior(weights, {name: count_combos(name, seen) for name in weights})
    equity = 0
    for name, chance in chances.items():
        if chance:
            others = [c for c in poker_helpers.combos(name) if not set(c.split()) & set(seen.split())]
            equity += chance * sum(pot_share(hand, other, board) for other in others) / len(others)
    return equity


# %% right: lets the helper refuse what is impossible
def equity_against(cards, spread, board):
    top = bottom = 0
    for name, w in spread.items():
        for other in poker_helpers.combos(name):
            try:
                top += w * poker_helpers.exact_odds(cards, [other], board).equity
            except ValueError:
                continue
            bottom += w
    return top / bottom


# %% wrong: a weight for each name
# hint: The weight is for each of its combinations
def equity_against(hand, weights, board):
    top = bottom = 0
    for name, weight in weights.items():
        others = [
            c for c in poker_helpers.combos(name) if not set(c.split()) & set(f"{hand} {board}".split())
        ]
        if others:
            top += weight * np.mean([pot_share(hand, other, board) for other in others])
            bottom += weight
    return top / bottom


# %% wrong: forgets the board's cards
# hint: or the board's
# score: 3
def equity_against(hand, weights, board):
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    pairs = [(w, c) for w, c in pairs if not set(c.split()) & set(hand.split())]
    return sum(w * pot_share(hand, c, board) for w, c in pairs) / sum(w for w, c in pairs)


# %% wrong: forgets its own cards
# hint: one of your cards
# score: 3
def equity_against(hand, weights, board):
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    pairs = [(w, c) for w, c in pairs if not set(c.split()) & set(board.split())]
    return sum(w * pot_share(hand, c, board) for w, c in pairs) / sum(w for w, c in pairs)


# %% wrong: does not normalise
# hint: not yet a share
# score: 0
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split())
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    return sum(w * pot_share(hand, c, board) for w, c in pairs if dead.isdisjoint(c.split()))


# %% wrong: forgets the board's cards in the total
# hint: a card of the board
# score: 3
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split())
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    won = sum(w * pot_share(hand, c, board) for w, c in pairs if dead.isdisjoint(c.split()))
    return won / sum(w * count_combos(name, hand) for name, w in weights.items())


# %% wrong: forgets its own cards in the total
# hint: one of your own cards
# score: 3
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split())
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    won = sum(w * pot_share(hand, c, board) for w, c in pairs if dead.isdisjoint(c.split()))
    return won / sum(w * count_combos(name, board) for name, w in weights.items())


# %% wrong: counts a tie as a loss
# hint: counts a tie as a loss
# score: 3.5
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split())
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    pairs = [(w, c) for w, c in pairs if dead.isdisjoint(c.split())]
    return sum(w * poker_helpers.exact_odds(hand, [c], board).win for w, c in pairs) / sum(
        w for w, c in pairs
    )


# %% wrong: counts a tie as a win
# hint: counts a tie as a win
# score: 3.5
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split())
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    pairs = [(w, c) for w, c in pairs if dead.isdisjoint(c.split())]
    lost = sum(w * poker_helpers.exact_odds(hand, [c], board).lose for w, c in pairs)
    return 1 - lost / sum(w for w, c in pairs)


# %% wrong: forgets the weights
# hint: leaves out the weights
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split())
    others = [c for name in weights for c in poker_helpers.combos(name) if dead.isdisjoint(c.split())]
    return np.mean([pot_share(hand, other, board) for other in others])


# %% wrong: lets one combination stand for its name
# hint: suits make flushes
def equity_against(hand, weights, board):
    top = bottom = 0
    for name, weight in weights.items():
        others = [
            c for c in poker_helpers.combos(name) if not set(c.split()) & set(f"{hand} {board}".split())
        ]
        if others:
            top += weight * len(others) * pot_share(hand, others[0], board)
            bottom += weight * len(others)
    return top / bottom


# %% wrong: leaves out the seen cards only on the river
# hint: or the board's
# score: 2
def equity_against(hand, weights, board):
    dead = set(f"{hand} {board}".split()) if len(board.split()) == 5 else set()
    pairs = [(w, c) for name, w in weights.items() for c in poker_helpers.combos(name)]
    pairs = [(w, c) for w, c in pairs if dead.isdisjoint(c.split())]
    return sum(w * pot_share(hand, c, board) for w, c in pairs) / sum(w for w, c in pairs)
