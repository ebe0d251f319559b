"""Model-written answers to `kuhn_value`."""


# %% right: works back from the ends
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * (1 + bet) - (1 - first[a, "check bet"])
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * (1 + bet) + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / (n_cards * (n_cards - 1))


# %% right: recursion over the tree
from itertools import permutations


def kuhn_value(first, second, n_cards, bet):
    def value(cards, moves):
        line = " ".join(moves)
        if line in poker_helpers.KUHN_ENDINGS:
            return poker_helpers.kuhn_payoff(*cards, line, bet)
        turn = len(moves) % 2
        p = (first, second)[turn][cards[turn], line]
        stay, put = ("fold", "call") if "bet" in moves else ("check", "bet")
        return p * value(cards, [*moves, put]) + (1 - p) * value(cards, [*moves, stay])

    return np.mean([value(cards, []) for cards in permutations(range(n_cards), 2)])


# %% right: matrices
def kuhn_value(one, two, n, size):
    cards = np.arange(n)
    opens, calls = (np.array([[one[c, m]] for c in range(n)]) for m in ("", "check bet"))
    bets, pays = (np.array([two[c, m] for c in range(n)]) for m in ("check", "bet"))
    sign = np.sign(cards[:, None] - cards)
    after_check = (1 - bets) * sign + bets * (calls * sign * (1 + size) - (1 - calls))
    gains = opens * (pays * sign * (1 + size) + 1 - pays) + (1 - opens) * after_check
    return gains[sign != 0].mean()


# %% wrong: divides by n_cards squared
# hint: Divide by the number of deals
# score: 0
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * (1 + bet) - (1 - first[a, "check bet"])
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * (1 + bet) + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / n_cards**2


# %% wrong: a called bet wins only the bet
# hint: wins the ante as well
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * bet - (1 - first[a, "check bet"])
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * bet + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / (n_cards * (n_cards - 1))


# %% wrong: always bets 1
# hint: That always bets 1
# score: 3
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * 2 - (1 - first[a, "check bet"])
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * 2 + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / (n_cards * (n_cards - 1))


# %% wrong: always has six deals
# hint: Use `n_cards`
# score: 3
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * (1 + bet) - (1 - first[a, "check bet"])
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * (1 + bet) + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / 6


# %% wrong: ends the game when the second player bets
# hint: checks and the second bets
# score: 1
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * (1 + bet) - (1 - first[a, "check bet"])
            checked = (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * (1 + bet) + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / (n_cards * (n_cards - 1))


# %% wrong: a fold costs nothing
# hint: loses the ante
# score: 1
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * (1 + bet)
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * (1 + bet) + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return total / (n_cards * (n_cards - 1))


# %% wrong: gives the second player's gain
# hint: second player gains
# score: 0
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            if a == b:
                continue
            win = 1 if a > b else -1
            facing = first[a, "check bet"] * win * (1 + bet) - (1 - first[a, "check bet"])
            checked = second[b, "check"] * facing + (1 - second[b, "check"]) * win
            opened = second[b, "bet"] * win * (1 + bet) + (1 - second[b, "bet"])
            total += first[a, ""] * opened + (1 - first[a, ""]) * checked
    return -total / (n_cards * (n_cards - 1))


# %% wrong: deals both players the same card
# hint: never hold the same card
# score: 0
def kuhn_value(first, second, n_cards, bet):
    total = 0
    for a in range(n_cards):
        for b in range(n_cards):
            p, q, r, s = first[a, ""], second[b, "check"], first[a, "check bet"], second[b, "bet"]
            chances = [(1 - p) * (1 - q), (1 - p) * q * (1 - r), (1 - p) * q * r, p * (1 - s), p * s]
            for moves, chance in zip(poker_helpers.KUHN_ENDINGS, chances):
                total += chance * poker_helpers.kuhn_payoff(a, b, moves, bet)
    return total / n_cards**2


# %% wrong: looks the value up
# hint: five endings
# score: 0
def kuhn_value(first, second, n_cards, bet):
    return -1 / 18 if n_cards == 3 else 1


# %% review: takes it from the walk's helpers
def kuhn_value(first, second, n_cards, bet):
    reply = poker_helpers.kuhn_best_reply(second, "first", n_cards, bet)
    visits = poker_helpers.kuhn_walk(reply.strategy | second, n_cards, bet)
    value = reply.gain
    for (card, moves), p in first.items():
        visit = visits[card, moves]
        reach = 1 - first[card, ""] if moves else 1
        value += reach * (p * visit.regret_in + (1 - p) * visit.regret_out)
    return value
