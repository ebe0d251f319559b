"""Model-written answers to `count_combos`."""


# %% right: a helper that lists what is left
def live_combos(name, seen):
    return [combo for combo in poker_helpers.combos(name) if not any(card in seen for card in combo.split())]


def count_combos(name, seen):
    return len(live_combos(name, seen))


# %% right: a formula from the suits that are left
def count_combos(name, seen):
    high = {suit for suit in "cdhs" if name[0] + suit not in seen}
    low = {suit for suit in "cdhs" if name[1] + suit not in seen}
    if len(name) == 2:
        return comb(len(high), 2)
    suited = len(high & low)
    return suited if name[2] == "s" else len(high) * len(low) - suited


# %% right: card numbers
def count_combos(name, seen):
    dead = poker_helpers.parse_cards(seen)
    hands = np.array([poker_helpers.parse_cards(combo) for combo in poker_helpers.combos(name)])
    return np.sum(~np.isin(hands, dead).any(axis=1))


# %% right: two loops over the suits
def count_combos(hand, cards):
    count = 0
    for a in "cdhs":
        for b in "cdhs":
            if hand[0] + a in cards.split() or hand[1] + b in cards.split():
                continue
            if hand[0] == hand[1]:
                count += a < b
            elif (a == b) == hand.endswith("s"):
                count += 1
    return count


# %% wrong: looks only at the first card
# hint: Either card may have been seen
def count_combos(name, seen):
    return len([combo for combo in poker_helpers.combos(name) if combo.split()[0] not in seen.split()])


# %% wrong: looks the number up, and forgets the cards seen
# hint: count for a full deck
# score: 0
def count_combos(name, seen):
    return {"": 6, "s": 4, "o": 12}[name[2:]]


# %% wrong: counts cards, not suits
# hint: which suits are left
# score: 1
def count_combos(name, seen):
    high, low = 4 - seen.count(name[0]), 4 - seen.count(name[1])
    if len(name) == 2:
        return comb(high, 2)
    return min(high, low) if name[2] == "s" else high * low - min(high, low)


# %% wrong: offsuit includes suited
# hint: includes the suited combinations
def count_combos(name, seen):
    if name.endswith("o"):
        return (4 - seen.count(name[0])) * (4 - seen.count(name[1]))
    return sum(combo[:2] not in seen and combo[3:] not in seen for combo in poker_helpers.combos(name))


# %% wrong: counts a pair in both orders
# hint: counts each pair twice
def count_combos(name, seen):
    cards = [(name[0] + a, name[1] + b) for a in "cdhs" for b in "cdhs" if (a == b) == name.endswith("s")]
    return sum(first not in seen and second not in seen for first, second in cards)


# %% wrong: needs both cards to be seen
# hint: One seen card is enough
def count_combos(name, seen):
    return sum(combo[:2] not in seen or combo[3:] not in seen for combo in poker_helpers.combos(name))
