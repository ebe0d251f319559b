# %% [markdown] id="title"
# # Lesson 4: Reading a hand
#
# Until now our opponents held random cards, and said nothing. Meet Marlow, who looks at his cards and then *bets*. You
# still cannot see what he holds, but you know more than you did. How much more?
#
# In this lesson you will learn how a probability changes when you learn something, first from the cards that you see
# and then from an opponent's bets. It takes about 50 minutes, and prepares you for the assignment `ranges`.
#
# Run each cell (Shift+Enter) as you read. Some cells may be folded to one line. Run those too: they set the lesson up
# or draw its charts. Click on one if you are curious. The exercises carry no marks. In each, put your answer in place
# of the three dots and run the cell: it tells you how you did.

# %% id="setup"
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap

try:
    import poker_helpers as ph
except ModuleNotFoundError as error:
    if error.name != "poker_helpers":
        raise
    raise ModuleNotFoundError(
        "If there is a code cell above this one, perhaps folded, run it first. "
        "If not, unzip the whole hand-out and keep its `poker_helpers` folder beside this notebook. "
        "Then run this cell again."
    ) from None

# %% id="style" jupyter={"source_hidden": true}
# Colours and style for the charts.
# %matplotlib inline
BLUE, PALE, ORANGE, GREY = "#0b4f8a", "#cfe2f3", "#c8500a", "#5f6670"
plt.rcParams.update({
    "figure.facecolor": "white", "figure.constrained_layout.use": True, "font.size": 10,
    "axes.spines.top": False, "axes.spines.right": False, "axes.titlelocation": "left",
    "axes.titleweight": "bold", "axes.titlesize": 11, "legend.frameon": False,
})

# %% [markdown] id="draw-intro"
# ## Outs, and what "given" means
#
# You hold a nine and an eight, and the flop, the first three cards of the board, brings a seven and a six.

# %% id="draw"
hand, flop = "9s 8s", "7h 6d Kc"
ph.show(hand, board=flop)

# %% [markdown] id="outs-intro"
# *You hold the nine and eight of spades. The board shows a seven, a six and a king, and has two empty places.*
#
# Any five or ten would give you a straight. Cards that complete your hand are called **outs**, and you have 8 among the
# 47 that you cannot see. Two more cards will come: first the **turn**, and then the **river**. As in lesson 2, we list
# every way that they can fall, and count.

# %% id="outs"
deck = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
unseen = [card for card in deck if card not in f"{hand} {flop}".split()]
outs = [card for card in unseen if card[0] in "5T"]
endings = list(permutations(unseen, 2))  # Each is a turn and a river.


def chance(event, outcomes):
    """The share of these equally likely outcomes for which the event is true."""
    return Fraction(sum(map(event, outcomes)), len(outcomes))


def turn_hits(ending):
    return ending[0] in outs


def river_hits(ending):
    return ending[1] in outs


print("The turn is an out: ", chance(turn_hits, endings))
print("The river is an out:", chance(river_hits, endings))

# %% [markdown] id="given-intro"
# Before either is dealt, the river is just as likely to be an out as the turn. Now the dealer shows the turn, and it
# misses. Some endings have become impossible, so we **throw them away, and count among those that are left**. The
# result is a **conditional probability**: the chance that the river hits, *given* that the turn missed.

# %% id="given"
after_miss = [ending for ending in endings if not turn_hits(ending)]
after_hit = [ending for ending in endings if turn_hits(ending)]

print("The river is an out, given that the turn missed:", chance(river_hits, after_miss))
print("The river is an out, given that the turn hit:   ", chance(river_hits, after_hit))

# %% id="given-chart" jupyter={"source_hidden": true}
# Draw every ending as a square, and then only those in which the turn misses.
in_order = sorted(unseen, key=lambda card: card not in outs)
is_out = np.array([card in outs for card in in_order])
squares = np.where(np.eye(47), np.nan, np.broadcast_to(is_out, (47, 47)))
views = {"All endings": squares, "Given that the turn missed": np.where(is_out[:, None], np.nan, squares)}

fig, axes = plt.subplots(1, 2, figsize=(7.6, 4.3))
for ax, (title, view) in zip(axes, views.items(), strict=True):
    ax.pcolormesh(view, cmap=ListedColormap([PALE, BLUE]), edgecolors="white", lw=0.3)
    ax.set_title(f"{title}\n{np.nansum(view):,.0f} dark squares of {np.isfinite(view).sum():,}")
    ax.set_xticks([4, 27.5], ["an out", "no out"])
    ax.set_yticks([4, 27.5], ["an out", "no out"], rotation=90, va="center")
    ax.set(xlabel="The river", ylabel="The turn", aspect=1, ylim=(47, 0), frame_on=False)
    ax.tick_params(length=0)
plt.show()

# %% [markdown] id="rule-intro"
# *Each square is one turn and one river, and is dark if the river is an out. On the right, the rows in which the turn
# hit are gone.*
#
# The fraction 4/23 is 8/46: the same eight outs, in a deck that is one card smaller. We write $P(A \mid B)$ for the
# chance of $A$ given $B$. Keeping only the outcomes in $B$ means dividing by its chance:
#
# $$P(A \mid B) = \frac{P(A \text{ and } B)}{P(B)}, \qquad \text{and so} \qquad P(A \text{ and } B) = P(B)\,P(A \mid B).$$
#
# The second form lets you go one card at a time. To miss your straight, you must miss the turn, and then miss the river
# given that.

# %% id="both-miss"
by_rule = Fraction(39, 47) * Fraction(38, 46)
by_counting = chance(lambda ending: not turn_hits(ending) and not river_hits(ending), endings)
print(by_rule, by_counting, f"so the straight comes {float(1 - by_rule):.1%} of the time")

# %% [markdown] id="gutshot-question"
# It is tempting to add 8/47 and 8/47, which makes 34%. But that counts twice the endings in which *both* cards are
# outs.
#
# **Exercise 1.** This time you hold `9s 8s` on the flop `Jh 7d 2c`, so only a ten makes your straight. The turn is the
# `3h`. What is now the chance that the river is a ten? Give a fraction, or three decimal places.

# %% id="exercise-gutshot"
from poker_helpers.lessons import check_gutshot

gutshot = ...
check_gutshot(gutshot)

# %% [markdown] id="independent-intro"
# ## Independence
#
# Sometimes news changes nothing. Two events are **independent** if $P(A \mid B) = P(A)$. I draw one card, and tell you
# something about it. Does that help you to guess whether it is a king?

# %% id="independent"
clues = {
    "nothing": deck,
    "it is a heart": [card for card in deck if card[1] == "h"],
    "it is a face card": [card for card in deck if card[0] in "JQK"],
    "it is an ace": [card for card in deck if card[0] == "A"],
}
for clue, cards in clues.items():
    print(f"A king, given {clue}:", chance(lambda card: card[0] == "K", cards))

# %% id="independent-chart" jupyter={"source_hidden": true}
# Draw the cards that fit each clue.
fig, axes = plt.subplots(2, 2, figsize=(7.6, 3.5))
for ax, (clue, cards) in zip(axes.flat, clues.items(), strict=True):
    for card in deck:
        place = divmod(deck.index(card), 4)
        fill = "white" if card not in cards else BLUE if card[0] == "K" else PALE
        ax.add_patch(plt.Rectangle(place, 1, 1, facecolor=fill, edgecolor="#b8bec7", linewidth=0.6))
    ax.set_title(f"Given {clue}: {chance(lambda card: card[0] == 'K', cards)}")
    ax.set_xticks(np.arange(13) + 0.5, "23456789TJQKA")
    ax.set_yticks(np.arange(4) + 0.5, "cdhs")
    ax.set(xlim=(-0.1, 13.1), ylim=(4.1, -0.1), aspect=1, frame_on=False)
    ax.tick_params(length=0)
plt.show()

# %% [markdown] id="independent-question"
# *The deck four times, with the cards that fit each clue shaded, and the kings among them dark. The hearts hold the
# same share of kings as the whole deck.*
#
# Suit and rank are independent. For independent events, and only for those, you may simply multiply: the king of hearts
# has the chance $1/13 \times 1/4$. The turn and the river are **not** independent, since they come from one deck. Two
# hands with a shuffle between them are, so after a run of bad cards you are not "due" for good ones.
#
# Look at the last clue, too. Events that cannot both happen are far from independent: once one has happened, you know
# that the other has not.
#
# **Exercise 2.** One card is drawn. Which of these pairs of events are independent? Give a list of four answers, each
# `True` or `False`.
#
# - (a) It is an ace; it is a spade.
# - (b) It is a heart; it is red.
# - (c) It is a club; it is a diamond.
# - (d) It is a face card; it is black.

# %% id="exercise-independent"
from poker_helpers.lessons import check_independent

independent = ...
check_independent(independent)

# %% [markdown] id="blockers-intro"
# ## Your cards change theirs
#
# A new deal: you hold `As Qd`, and you fear that Marlow has ace-king. Players write `AKs` for an ace and a king of one
# suit (*suited*), and `AKo` for different suits (*offsuit*). Each way to hold such a hand is a **combination**, and
# `ph.combos` lists them.

# %% id="combos"
hand = "As Qd"
for name in ["AA", "AKs", "AKo"]:
    print(f"{name:<3} {len(ph.combos(name)):>2}:", ", ".join(ph.combos(name)))

# %% id="blockers-chart" jupyter={"source_hidden": true}
# Draw the combinations of ace-king, and cross out those that need a card in sight.
sights = {"You see nothing": "", "You hold the As": "As", "and the board has the Kh": "As Kh"}
fig, axes = plt.subplots(1, 3, figsize=(7.8, 3.1))
for ax, (title, seen) in zip(axes, sights.items(), strict=True):
    left = Counter()
    for row, column in np.ndindex(4, 4):
        is_possible = "A" + "cdhs"[row] not in seen and "K" + "cdhs"[column] not in seen
        suffix = "s" if row == column else "o"
        left[suffix] += is_possible
        mark = suffix if is_possible else "×"
        fill, ink = {"s": (BLUE, "white"), "o": (PALE, "black"), "×": ("white", GREY)}[mark]
        ax.add_patch(plt.Rectangle((column, row), 1, 1, facecolor=fill, edgecolor="#b8bec7"))
        ax.text(column + 0.5, row + 0.5, mark, ha="center", va="center", color=ink)
    ax.set_title(f"{title}\n{left['s']} suited, {left['o']} offsuit")
    ax.set_xticks(np.arange(4) + 0.5, ["K" + suit for suit in "cdhs"])
    ax.set_yticks(np.arange(4) + 0.5, ["A" + suit for suit in "cdhs"])
    ax.set(xlim=(-0.1, 4.1), ylim=(4.1, -0.1), aspect=1, frame_on=False)
    ax.tick_params(length=0)
plt.show()

# %% [markdown] id="blockers-caption"
# *The 16 combinations of ace-king. Your ace crosses out a row, which leaves 12. A king on the board crosses out a
# column too, which leaves 9.*
#
# A card that you can see is a **blocker**: he cannot hold it. This is conditioning again, for we throw away what has
# become impossible and count the rest. One ace in your hand halves his combinations of `AA`, from 6 to 3.

# %% id="blockers"
unseen = [card for card in deck if card not in hand.split()]
holdings = [" ".join(two) for two in combinations(unseen, 2)]
from_full_deck = [" ".join(two) for two in combinations(deck, 2)]


def has_ace(holding):
    return "A" in holding


print(f"He has an ace:                    {float(chance(has_ace, from_full_deck)):.1%}")
print(f"He has an ace, given your {hand}:  {float(chance(has_ace, holdings)):.1%}")

# %% [markdown] id="ace-king-question"
# **Exercise 3.** You hold `Kh Kd`, and the flop is `Ac 7s 2d`. In how many ways can Marlow hold ace-king, suited or
# not?

# %% id="exercise-ace-king"
from poker_helpers.lessons import check_ace_king

ace_king = ...
check_ace_king(ace_king)

# %% [markdown] id="marlow-intro"
# ## A bet is evidence
#
# You have watched Marlow for months. Before the flop he bets with 90% of his **good** hands, which are any pair and any
# two cards from ten up. To keep you guessing, he also bets with 10% of the rest. You hold `As Qd`, and he bets. What is
# the chance that his hand is good?
#
# "90%" is the usual answer, and it is wrong. That is the chance of a bet given a good hand, and we want the chance of a
# good hand given a bet. Let us watch him play 200,000 hands, and once more throw away those that do not fit what we
# saw.

# %% id="marlow"
def is_good(holding):
    """Is it a pair, or two cards from ten up?"""
    first, second = holding[0], holding[3]
    return first == second or (first in "TJQKA" and second in "TJQKA")


rng = np.random.default_rng(4)
dealt = rng.choice(holdings, 200_000).tolist()
bet_with = [holding for holding in dealt if rng.random() < (0.9 if is_good(holding) else 0.1)]

print(f"Good hands: {sum(map(is_good, holdings))} of the {len(holdings):,} that he can hold")
print(f"Good, among all that he was dealt: {float(chance(is_good, dealt)):.0%}")
print(f"Good, among those he bet with:     {float(chance(is_good, bet_with)):.0%}")

# %% id="bayes-chart" jupyter={"source_hidden": true}
# Draw his holdings as an area, with the bets shaded.
n_good = sum(map(is_good, holdings))
n_other = len(holdings) - n_good
fig, ax = plt.subplots(figsize=(7.4, 3.6))
strips = {"x": [0, n_good], "width": [n_good, n_other], "align": "edge", "edgecolor": "white", "lw": 3}
ax.bar(height=1, color="#eceff3", **strips)
ax.bar(height=[0.9, 0.1], color=[BLUE, ORANGE], **strips)
words = {"ha": "center", "va": "center", "color": "white", "fontweight": "bold"}
ax.text(n_good / 2, 0.45, f"He bets\n{n_good} × 0.9\n= {0.9 * n_good:.1f}", **words)
ax.text(n_good + n_other / 2, 0.048, f"He bets: {n_other:,} × 0.1 = {0.1 * n_other:.1f}", **words)
ax.text(n_good + n_other / 2, 0.55, "He checks, and we throw these away", ha="center", color=GREY)
ax.set_xticks([n_good / 2, n_good + n_other / 2], [f"{n_good} good hands", f"{n_other:,} other hands"])
ax.set(xlim=(0, len(holdings)), ylim=(0, 1), ylabel="Chance of a bet", title="Where his bets come from")
ax.yaxis.set_major_formatter("{x:.0%}")
ax.tick_params(axis="x", length=0)
plt.show()

# %% [markdown] id="bayes-intro"
# *His good hands are a narrow strip that nearly always bets, and the others a wide one that seldom does. The two shaded
# areas are not so different in size.*
#
# We need no simulation, for the picture has the answer: 180.9 out of 180.9 + 102.4, which is 64%. More than a third of
# his bets are **bluffs**, made with a poor hand, simply because he has so many more bad hands than good ones.
#
# That calculation is **Bayes's rule**. It works for any number of possibilities, in three steps:
#
# 1. Start with the **prior**: how likely each possibility was, before the evidence. Any numbers in the right proportion
#    will do, such as 201 and 1,024.
# 2. Multiply each by its **likelihood**: the chance of the evidence, if that possibility is the true one.
# 3. Divide by the total, so that they add up to 1. This is called *normalising*, and the result is the **posterior**.
#
# $$P(\text{good} \mid \text{bet}) = \frac{P(\text{good})\,P(\text{bet} \mid \text{good})}{P(\text{bet})}$$
#
# Doctors make the same calculation. If a disease is rare, most of the people who test positive may be healthy, even
# with a good test.
#
# **Exercise 4.** You hold `As Qd` again, and this time Marlow checks, which is to say that he does not bet. What is the
# chance that his hand is good, to three decimal places?

# %% id="exercise-checked"
from poker_helpers.lessons import check_checked

good_given_check = ...
check_checked(good_given_check)

# %% [markdown] id="range-intro"
# ## A range
#
# "Good" and "other" are rough boxes. Strong players keep in mind how likely *every* starting hand is, and call that the
# opponent's **range**. It fits on the 13 by 13 chart from lesson 3. Here are all his holdings by name, and then those
# that he bet with in our simulation.

# %% id="range"
name_of = {frozenset(combo.split()): name for name in ph.starting_hands() for combo in ph.combos(name)}


def shares(sample):
    """The share of each name, such as AKs, in a list of holdings."""
    counts = Counter(name_of[frozenset(holding.split())] for holding in sample)
    return {name: count / len(sample) for name, count in counts.items()}


fig, (left, right) = plt.subplots(1, 2, figsize=(11, 6), dpi=84)
ph.plot_range(shares(holdings), "The prior: before he acts", left, darkest=0.04)
ph.plot_range(shares(bet_with), "The posterior: after he bets", right, darkest=0.04)
plt.show()

# %% [markdown] id="play-intro"
# *His range before and after the bet, on one scale of colour. The weight moves to the pairs and the high cards, but no
# hand drops to zero.*
#
# Even the prior is not flat. An offsuit name has three times the combinations of a suited one, and your ace and queen
# thin out their rows and columns. That is why his likeliest hands after the bet are not aces, but `KJo`, `KTo` and
# `JTo`.
#
# ## Play: follow a whole hand
#
# He will act again on the flop, the turn and the river. These rounds are called **streets**, and each time **the last
# posterior becomes the new prior**. All that we need is the likelihood of a bet, for any two cards on any board. Here
# is Marlow's. Press the buttons under the cell to choose his moves, and watch his range change. Each press also deals
# the next cards, which block some of his hands.

# %% id="play"
def bet_chance(holding, board):
    """The chance that Marlow bets with these two cards, on the board so far."""
    if not board:
        return 0.9 if is_good(holding) else 0.1
    category = ph.category(ph.evaluate(f"{holding} {board}"))
    return {"High Card": 0.2, "One Pair": 0.5}.get(category, 0.9)


ph.play_range(hand, "Qc 7h 2s 9d 4c", bet_chance)

# %% [markdown] id="likeliest-question"
# Try four bets in a row, and then a bet followed by three checks. Which hands does each story leave? Then change
# `bet_chance` and run the cell again. A Marlow who never bluffs is easy to read, and one who bets with half of *every*
# hand tells you nothing: his bets are independent of his cards.
#
# A read is only as good as its likelihoods. We made Marlow's up, and with a real opponent you would have to estimate
# them.
#
# **Exercise 5.** With `bet_chance` as it was at first, Marlow bets on all four streets. Which two starting hands are
# now his likeliest? Guess first, and then look. Give a list of their names, such as `["AKs", "QQ"]`.

# %% id="exercise-likeliest"
from poker_helpers.lessons import check_likeliest

likeliest = ...
check_likeliest(likeliest)

# %% [markdown] id="next"
# ## What to take away
#
# - To condition on something, throw away the outcomes that do not fit it, and count among the rest.
# - Multiply chances only if the events are independent. Otherwise, take the second given the first.
# - Count combinations, not names, and leave out those that need a card in sight.
# - The chance of the evidence given a hand is not the chance of the hand given the evidence. To get from one to the
#   other, multiply by the prior and normalise.
#
# ## Next
#
# In `ranges` you write these steps as functions, and use them to find your exact share of the pot against a whole
# range.
