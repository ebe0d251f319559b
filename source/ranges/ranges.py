# %% [markdown] id="intro"
# # Ranges: reading a hand
#
# Marlow has just bet, and you would love to know his two cards. You never will. But every card that you can see, and
# every move that he makes, is evidence, and it changes what he is *likely* to hold. In this assignment you will
#
# - work out the chance that the card you need is still to come;
# - see how much a small piece of information can change a probability;
# - count the hands that an opponent can hold, and update them by Bayes's rule when he bets;
# - find your exact share of the pot against all of those hands at once.
#
# | Part | You write | Points |
# |---|---|---|
# | 1. Outs | `hit_chance` | 2 |
# | 2. The second ace | two probabilities, and a few sentences | 3 |
# | 3. Combinations | `count_combos` | 3 |
# | 4. A bet is evidence | `posterior`, `read_hand`, and a few sentences | 6 |
# | 5. Your share of the pot | `pot_share`, `equity_against` | 6 |
# | **Total** | | **20** |
#
# Read the lesson *Reading a hand* first, and allow two to three hours.
#
# **How to work.** Run the cells from the top. In each answer cell, replace the `raise NotImplementedError` line with
# your code. Your functions are only given valid input. Every answer is exact: **do not simulate, and do not round**.
# Cards are strings of names, such as `"Kh Qh"`, and `"Kh Qh".split()` makes a list of them. Add cells of your own
# wherever you like, and use no poker library but `poker_helpers`. When you have finished, save, and run the last cell:
# it tells you whether you are ready to hand in.
#
# **Checks and hidden tests.** Under each answer is a check. Run it, and read what it prints: you need not read its
# code. It carries no points, and tries only a few examples or the form of your answer. The points come from hidden
# tests, which run after you hand in. A slip in one function costs points once: a later answer that uses it is also
# tried with a correct version in its place.

# %% id="setup_imports"
from math import comb

import numpy as np

import nbchecks
import poker_helpers

# %% [markdown] id="part1"
# ## Part 1. Outs
#
# Here is your hand against Marlow, after the flop.

# %% id="setup_flop"
poker_helpers.show("Kh Qh", board="Ah 7h 2c")


# %% [markdown] id="question_hit_chance"
# You have nothing yet, but one more heart makes a flush. Of the 47 cards that you cannot see, 9 are hearts: those are
# your **outs**. Two cards are still to be drawn, the turn and the river.
#
# **Question 1 (2 points).** Define `hit_chance(n_outs, n_unseen, n_draws)`. It returns the chance that **at least one**
# out comes when `n_draws` cards are drawn from `n_unseen` cards, of which `n_outs` are outs. A card that is drawn does
# not go back. For example, `hit_chance(9, 47, 2)` is about `0.3497`.
#
# It must work for any number of draws from 1 to `n_unseen`, and any number of outs from 0 to `n_unseen`.
#
# *Hint:* as in *Counting*, "at least one" is easier through its complement. What is the chance that every draw misses?

# %% answer="hit_chance"
def hit_chance(n_outs, n_unseen, n_draws):
    """The chance of at least one out among n_draws of the n_unseen cards."""
    ### BEGIN SOLUTION
    ways_to_miss = comb(n_unseen - n_outs, n_draws)
    return 1 - ways_to_miss / comb(n_unseen, n_draws)
    ### END SOLUTION


# %% test="test_hit_chance_examples" points=0
# Check: hit_chance gets two examples right
@nbchecks.test("hit_chance", passed="These examples pass. The hidden tests try many more.")
def _():
    hint = "It is 1 minus the chance that every draw misses. Do not round."
    nbchecks.number(nbchecks.call("hit_chance", 9, 46, 1), 9 / 46, hint, absolute=1e-6)
    nbchecks.number(nbchecks.call("hit_chance", 9, 47, 2), 378 / 1081, hint, absolute=1e-6)


# %% test="test_helpers" points=0
# Helpers for the hidden tests
### BEGIN HIDDEN TESTS
# Under stock nbgrader the tests share the student's names. So each name here starts with two underscores,
# which no answer's does, and built-ins that students may rebind, such as `range`, are reached by `__py`.
#
# Every test is exact. A table of slips maps wrong versions of a function to their hints, and a hint is given
# only if its version agrees with the student's function in every case of the test.
import builtins as __py
import functools as __functools
import itertools as __itertools
import math as __math

__TOLERANCE = 1e-6
__ROUNDED = "It is nearly right. Do not round."


def __rounded_versions(right):
    """The slips of rounding the result of `right`, a number or a dict of them."""

    def rounded(digits, *arguments):
        result = right(*arguments)
        if isinstance(result, __py.dict):
            return {key: __py.round(value, digits) for key, value in result.items()}
        return __py.round(result, digits)

    return {__functools.partial(rounded, digits): __ROUNDED for digits in (2, 3, 4, 5)}


def __check(name, cases, right, hint, slips, **options):
    """The student's function must agree with `right` in each case."""
    nbchecks.function(name, cases, right, hint, slips | __rounded_versions(right), __TOLERANCE, **options)


# ---------- Outs ----------


def __hit_chance(outs, unseen, draws):
    return 1 - __math.perm(unseen - outs, draws) / __math.perm(unseen, draws)


def __added_chances(outs, unseen, draws):
    return __py.sum(outs / (unseen - drawn) for drawn in __py.range(draws))


def __with_small_integers(outs, unseen, draws):
    """Two products in NumPy's integers, which wrap round."""
    left = unseen - np.arange(draws)
    return 1 - np.prod(left - outs) / np.prod(left)


__ADDING = "Adding the chances of the draws counts twice the cases in which more than one out comes."
__HIT_SLIPS = {
    __with_small_integers:
        "The products are too large for NumPy's integers. Divide as you go, or use `comb`.",
    __added_chances: __ADDING,
    lambda outs, unseen, draws: draws * outs / unseen: __ADDING,
    lambda outs, unseen, draws: __py.min(1, __added_chances(outs, unseen, draws)): __ADDING,
    lambda outs, unseen, draws: __py.min(1, draws * outs / unseen): __ADDING,
    lambda outs, unseen, draws: 1 - (1 - outs / unseen) ** draws:
        "That treats the draws as independent, but a card that is drawn does not go back.",
    lambda *case: 1 - __hit_chance(*case): "That is the chance that no out comes. One more step!",
    lambda *case: 100 * __hit_chance(*case): "Give a number from 0 to 1, not a percentage.",
    lambda outs, unseen, draws: outs * __math.comb(unseen - outs, draws - 1) / __math.comb(unseen, draws):
        "That is the chance of exactly one out. Two or more count too.",
    lambda outs, unseen, draws: __hit_chance(outs, unseen, __py.min(draws, 2)):
        "That stops after two draws. Take in all `n_draws` of them.",
    lambda outs, unseen, draws: __hit_chance(outs, 47, draws):
        "That always draws from 47 cards. Use `n_unseen`.",
}


def __check_hit_chance(cases):
    hint = "It is 1 minus the chance that every draw misses."
    __check("hit_chance", cases, __hit_chance, hint, __HIT_SLIPS)


# ---------- Combinations ----------


def __holdings(name, seen):
    """The combinations of a name that use none of the cards in `seen`."""
    gone = {*seen.split()}
    return [holding for holding in poker_helpers.combos(name) if gone.isdisjoint(holding.split())]


def __count(name, seen):
    return len(__holdings(name, seen))


def __left(rank, seen):
    """How many cards of a rank are not in `seen`."""
    return 4 - seen.count(rank)


def __slip_for(suffix, count):
    """A version of `count_combos` that is right, but for names of one kind. `count` gets their cards left."""

    def version(name, seen):
        if name[2:] != suffix:
            return __count(name, seen)
        return count(__left(name[0], seen), __left(name[1], seen))

    return version


__WHICH_SUITS = "It matters which suits are left, not only how many. Go through the suits one by one."
__COUNT_SLIPS = {
    lambda name, seen: __count(name, ""):
        "That is the count for a full deck. Leave out what needs a card in `seen`.",
    lambda name, seen: __count(name, "") - __count(name, seen):
        "That counts the combinations that are blocked.",
    lambda name, seen: __py.sum(not {*one.split()} <= {*seen.split()} for one in __holdings(name, "")):
        "One seen card is enough to rule a combination out.",
    lambda name, seen: __py.sum(one[:2] not in seen for one in __holdings(name, "")):
        "That looks only at the first card of each combination. Either card may have been seen.",
    lambda name, seen: __count(name, "") - __py.sum(seen.count(rank) for rank in {*name[:2]}):
        "A seen card does not always take away just one combination. List them, and look.",
    __slip_for("", lambda left, _: left * (left - 1)):
        "That counts each pair twice. Qc Qd and Qd Qc are one hand.",
    __slip_for("o", lambda high, low: high * low):
        "That includes the suited combinations. Offsuit means two different suits.",
    __slip_for("o", lambda high, low: high * low - __py.min(high, low)): __WHICH_SUITS,
    __slip_for("s", __py.min): __WHICH_SUITS,
}


def __check_counts(cases):
    hint = "List the combinations, and leave out each one that needs a card in `seen`."
    nbchecks.function("count_combos", cases, __count, hint, __COUNT_SLIPS)


def __cases_for(suffix, example):
    """Cases for one kind of name: the `example` with any cards of its ranks seen, and then all the names."""
    cards = [rank + suit for rank in __py.dict.fromkeys(example[:2]) for suit in "cdhs"]
    cases = []
    for size in __py.range(1, __py.min(len(cards), 7) + 1):
        cases += [(example, " ".join(seen)) for seen in __itertools.combinations(cards, size)]
    for seen in ["Ts 9h 2c 2d As", "3h Kd 8c Qs 5h Kc 7d"]:
        cases += [(name, seen) for name in poker_helpers.starting_hands() if name[2:] == suffix]
    return cases


# ---------- Bayes's rule ----------


def __scaled(weights):
    total = __py.sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}


def __products(prior, likelihood):
    return {key: prior[key] * likelihood[key] for key in prior}


def __posterior(prior, likelihood):
    return __scaled(__products(prior, likelihood))


__NOT_NORMALISED = "These do not add up to 1. Divide each product by the total of all the products."
__SWAPPED = (
    "That is how likely each makes the evidence, and not how likely the evidence makes each. "
    "The two conditional probabilities differ: the prior matters too."
)
__POSTERIOR_SLIPS = {
    __products: __NOT_NORMALISED,
    lambda prior, likelihood: __products(__scaled(prior), likelihood): __NOT_NORMALISED,
    lambda prior, likelihood: likelihood: __SWAPPED,
    lambda prior, likelihood: __scaled(likelihood): __SWAPPED,
    lambda prior, likelihood: __scaled(prior): "That is the prior. The evidence has changed nothing.",
    lambda prior, likelihood: __scaled({key: prior[key] + likelihood[key] for key in prior}):
        "Multiply each prior by its likelihood. Do not add them.",
    lambda prior, likelihood: __posterior(prior, __py.dict(zip(prior, likelihood.values(), strict=True))):
        "The two dicts may list their keys in different orders. Look each key up.",
    lambda *case: {key: chance for key, chance in __posterior(*case).items() if chance}:
        "Keep every key, also one whose chance is now 0.",
}


def __check_posterior(cases):
    hint = "Multiply each prior by its likelihood, and divide by the total of the products."
    __check("posterior", cases, __posterior, hint, __POSTERIOR_SLIPS)


def __prior(weights, seen):
    return {name: weight * __count(name, seen) for name, weight in weights.items()}


def __read_hand(weights, bet_chances, seen):
    return __posterior(__prior(weights, seen), bet_chances)


__PER_NAME = "That gives each name its weight once. The weight is for each of its combinations."
__READ_SLIPS = {
    lambda weights, chances, seen: __posterior(weights, chances): __PER_NAME,
    lambda weights, chances, seen: __read_hand(weights, chances, ""):
        "That counts the combinations in a full deck. Leave out those that `seen` blocks.",
    lambda weights, chances, seen: __read_hand(__py.dict.fromkeys(weights, 1), chances, seen):
        "That leaves out the weights. The prior is a name's weight times its combinations.",
    lambda weights, chances, seen: __products(__prior(weights, seen), chances): __NOT_NORMALISED,
    lambda weights, chances, seen: __scaled(__prior(weights, seen)): "That is the range before the bet.",
    lambda weights, chances, seen: __scaled(chances): __SWAPPED,
    lambda *case: {name: chance for name, chance in __read_hand(*case).items() if chance}:
        "Keep every name, also one whose chance is now 0.",
}


def __check_read_hand(cases):
    hint = "A name's prior is its weight times its combinations. Its chance of betting is the likelihood."
    __check("read_hand", cases, __read_hand, hint, __READ_SLIPS)


# ---------- Shares of the pot ----------

__CARD_TWICE = "only one of each card"  # from the helpers' error
__TIE_AS_WIN = "That counts a tie as a win. It earns half of the pot."
__TIE_AS_LOSS = "That counts a tie as a loss. It earns half of the pot."


@__functools.cache
def __odds(hand, other, board):
    return poker_helpers.exact_odds(hand, [other], board)


def __share(hand, other, board, for_tie=0.5):
    odds = __odds(hand, other, board)
    return odds.win + for_tie * odds.tie


def __share_out_of(n_rivers, hand, other, board):
    """The share, if the winnings on the 44 rivers are divided by another number."""
    return __share(hand, other, board) * (44 / n_rivers if len(board.split()) == 4 else 1)


def __share_so_far(hand, other, board):
    """The share, if no further card came."""
    yours, theirs = (poker_helpers.evaluate(f"{cards} {board}") for cards in (hand, other))
    return (1 + np.sign(yours - theirs).item()) / 2


__OTHER_SIDE = "That is your opponent's share. In `compareTwoPlayers`, 0 is a win for the first hand."
__NO_RIVER = "That stops at the turn. Try each card that can still come as the river."
__SHARE_SLIPS = {
    __functools.partial(__share, for_tie=1): __TIE_AS_WIN,
    __functools.partial(__share, for_tie=0): __TIE_AS_LOSS,
    lambda *case: 1 - __share(*case): __OTHER_SIDE,
    __share_so_far: __NO_RIVER,
    **{
        __functools.partial(__share_out_of, n_rivers): "Divide by the number of rivers that can really come."
        for n_rivers in (46, 48, 52)
    },
}


def __truth_as_number(got):
    """True for a win and False for a loss add up as 1 and 0 do."""
    return __py.int(got.value) if isinstance(got.value, __py.bool | np.bool_) else got.value


def __check_pot_share(cases):
    hint = "Average 1 for a win, a half for a tie and 0 for a loss, over every way to finish the board."
    crash_hints = {__CARD_TWICE: "The river cannot be a card of either hand, or of the board."}
    __check("pot_share", cases, __share, hint, __SHARE_SLIPS, errors=crash_hints, read=__truth_as_number)


def __equity(hand, weights, board, share=__share, weigh=None):
    """The equity. A slip has another `share`, or a way to `weigh` a name from its weight and its holdings."""
    won = total = 0
    for name, weight in weights.items():
        holdings = __holdings(name, f"{hand} {board}")
        weight_of_name = weigh(name, weight, holdings) if weigh else weight * len(holdings)
        if holdings:
            won += weight_of_name * __py.sum(share(hand, other, board) for other in holdings) / len(holdings)
            total += weight_of_name
    return won / total


def __total_weight(weights, seen):
    return __py.sum(__prior(weights, seen).values())


def __equity_divided_by(total, hand, weights, board):
    """The winnings are right, but are divided by another `total`."""
    return __equity(hand, weights, board) * __total_weight(weights, f"{hand} {board}") / total


def __blind_versions(hint, in_sight):
    """Slips that count combinations as if only the cards `in_sight(hand, board)` were gone."""

    def in_total(hand, weights, board):
        return __equity_divided_by(__total_weight(weights, in_sight(hand, board)), hand, weights, board)

    def in_weights(hand, weights, board):
        seen = in_sight(hand, board)
        return __equity(hand, weights, board, weigh=lambda name, weight, _: weight * __count(name, seen))

    return {in_total: hint, in_weights: hint}


def __equity_of_first_holdings(hand, weights, board):
    """One combination stands for all those of its name."""
    shares = {}
    for name in weights:
        holdings = __holdings(name, f"{hand} {board}")
        shares |= {other: __share(hand, holdings[0], board) for other in holdings}
    return __equity(hand, weights, board, share=lambda hand, other, board: shares[other])


__WRONG_TOTAL = "Divide by the total weight of all the combinations that your opponent can hold."
__EQUITY_SLIPS = {
    __functools.partial(__equity, weigh=lambda name, weight, holdings: weight): __PER_NAME,
    __functools.partial(__equity, weigh=lambda name, weight, holdings: len(holdings)):
        "That leaves out the weights. Count each combination with the weight of its name.",
    __functools.partial(__equity, share=__functools.partial(__share, for_tie=1)): __TIE_AS_WIN,
    __functools.partial(__equity, share=__functools.partial(__share, for_tie=0)): __TIE_AS_LOSS,
    __functools.partial(__equity, share=__share_so_far): __NO_RIVER,
    lambda *case: 1 - __equity(*case): __OTHER_SIDE,
    __functools.partial(__equity_divided_by, 1): f"That is a total, and not yet a share. {__WRONG_TOTAL}",
    lambda hand, weights, board: __equity_divided_by(__py.sum(weights.values()), hand, weights, board):
        __WRONG_TOTAL,
    lambda hand, weights, board: __equity_divided_by(
        __total_weight(__py.dict.fromkeys(weights, 1), f"{hand} {board}"), hand, weights, board
    ): __WRONG_TOTAL,
    **__blind_versions("That still counts hands with one of your own cards.", lambda hand, board: board),
    **__blind_versions("That still counts hands with a card of the board.", lambda hand, board: hand),
    __equity_of_first_holdings:
        "One combination cannot stand for its name, since suits make flushes. Try each.",
}


def __check_equity(cases):
    hint = "Average your share against each possible combination, which counts with the weight of its name."
    crash_hints = {__CARD_TWICE: "Leave out each combination that needs one of your cards, or the board's."}
    __check("equity_against", cases, __equity, hint, __EQUITY_SLIPS, errors=crash_hints)
### END HIDDEN TESTS


# %% test="test_hit_chance_two_draws" points=1
# One or two cards to come (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("hit_chance")
def _():
    __check_hit_chance(__itertools.product(__py.range(1, 22), (47, 46, 44), (1, 2)))
### END HIDDEN TESTS


# %% test="test_hit_chance_any_draws" points=1
# Any number of draws, also with no outs or no way to miss (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("hit_chance")
def _():
    cases = [(outs, 50, draws) for draws in (3, 4, 5, 13, 30) for outs in (2, 6, 11)]
    for unseen in __py.range(1, 8):
        cases += __itertools.product(__py.range(unseen + 1), [unseen], __py.range(1, unseen + 1))
    __check_hit_chance(cases)
### END HIDDEN TESTS


# %% [markdown] id="part2"
# ## Part 2. The second ace
#
# Forget your own hand for a moment. Marlow is dealt two cards from a full deck, and he answers one question truthfully.
#
# - On Monday you ask, "Do you hold **at least one ace**?" He says yes.
# - On Tuesday, after a new deal, you ask, "Do you hold **the ace of spades**?" He says yes.
#
# On both days you know of one ace, and you wonder about a second. Can its suit possibly matter? A pair of aces is any
# two of these:

# %% id="setup_aces"
poker_helpers.show("Ac Ad Ah As")

# %% [markdown] id="question_second_ace"
# **Question 2 (1 point).** Set `prob_given_an_ace` to the probability that he holds two aces, given Monday's answer.
# Set `prob_given_ace_of_spades` to that probability given Tuesday's. Each is a number from 0 to 1, exact or to three
# decimal places.
#
# *Hint:* keep only the hands that fit what he said, and ask what share of those are two aces. You can count with
# `comb`, or list all the hands with `itertools.combinations`.

# %% answer="second_ace"
# Define prob_given_an_ace and prob_given_ace_of_spades.
### BEGIN SOLUTION
hands_with_an_ace = comb(52, 2) - comb(48, 2)
prob_given_an_ace = comb(4, 2) / hands_with_an_ace

# Any of the other 51 cards can go with the ace of spades, and three of those are aces.
prob_given_ace_of_spades = 3 / 51
### END SOLUTION

# %% test="test_second_ace_form" points=0
# Check: both answers are probabilities
@nbchecks.test(passed="The form is right. The values are checked after you hand in.")
def _():
    nbchecks.defined("prob_given_an_ace").as_number(between=(0, 1))
    nbchecks.defined("prob_given_ace_of_spades").as_number(between=(0, 1))


# %% test="test_given_an_ace" points=0.5
# Two aces, given at least one ace (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("prob_given_an_ace")
def _():
    mistakes = {
        3 / 51: "That takes one particular card, such as his first, to be the ace. But either card may be.",
        6 / 1326: "That is the chance before he answers. Leave out the hands that have no ace.",
        6 / 204: "An ace and then any other card counts each hand of two aces twice.",
        6 / 192: "The hands with at least one ace include those with two.",
        198 / 1326: "That is the chance of at least one ace. It belongs under the line of the fraction.",
        1: "That is the chance of an ace given two aces. The question is the other way round.",
    }
    hint = "Count the hands with at least one ace. What share of them are two aces?"
    nbchecks.number("prob_given_an_ace", 1 / 33, hint, mistakes, absolute=5e-4)
### END HIDDEN TESTS


# %% test="test_given_ace_of_spades" points=0.5
# Two aces, given the ace of spades (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("prob_given_ace_of_spades")
def _():
    mistakes = {
        6 / 198: "The suit does matter. Keep only the hands that hold the ace of spades.",
        (6 / 1326, 3 / 1326): "That is a share of all hands. Keep only those that hold the ace of spades.",
        (6 / 51, 4 / 51): "Not every pair of aces holds the ace of spades. List those that do.",
        (3 / 52, 4 / 52): "The ace of spades is in his hand, so it cannot be his other card too.",
        1 / 2: "That is the chance of the ace of spades given two aces. The question is the other way round.",
    }
    hint = "Count the hands with the ace of spades. What share of them are two aces?"
    nbchecks.number("prob_given_ace_of_spades", 1 / 17, hint, mistakes, absolute=5e-4)
### END HIDDEN TESTS

# %% [markdown] id="question_two_aces"
# **Question 3 (2 points, marked by hand).** A friend objects: "On Monday his ace must have *some* suit. Whichever it
# is, we are in Tuesday's position, so the two answers must be equal." Answer in a few sentences. Each item earns one
# point.
#
# 1. For each day, say how many hands fit Marlow's answer and how many of those are two aces. Use this to explain which
#    answer is larger.
# 2. What is wrong with your friend's argument? Think of the four cases "he holds the ace of clubs", "of diamonds", "of
#    hearts" and "of spades".

# %% [markdown] answer="two_aces" points=2
# ### BEGIN SOLUTION
# On Monday 198 hands fit, and 6 of them are two aces. On Tuesday 51 fit, and 3 of them are. Naming the suit rules out
# three quarters of the hands with one ace but only half of those with two, so two aces are likelier on Tuesday.
#
# The argument would hold if each of Monday's hands fell into exactly one of the four cases. But the cases overlap: a
# hand of two aces lies in two of them, so pooling the four counts those hands twice.
#
# === BEGIN MARK SCHEME ===
# - 0.5 points: Counts the hands for both days. They are 6 of 198 and 3 of 51. Accept ordered deals, and counts that
#   follow from a slip in question 2.
# - 0.5 points: Explains which answer is larger. Naming the suit removes a larger share of the one-ace hands than of the
#   two-ace hands, or two aces have two chances to include the spade.
# - 1 point: Finds the flaw in the argument. The four cases overlap, since a hand of two aces lies in two of them.
# === END MARK SCHEME ===
# ### END SOLUTION

# %% [markdown] id="part3"
# ## Part 3. Combinations
#
# Players name a starting hand by its ranks: `"QQ"` is a pair, `"AKs"` an ace and a king of one suit (*suited*), and
# `"T9o"` a ten and a nine of different suits (*offsuit*). Each way to hold it is a **combination**, and
# `poker_helpers.combos(name)` lists them as strings. These are those of `"AKs"`:

# %% id="setup_combos"
print(poker_helpers.combos("AKs"))
poker_helpers.show(poker_helpers.combos("AKs"))


# %% [markdown] id="question_count_combos"
# You hold `Kh Qh`, so Marlow cannot have the third of these. A card that you can see is a **blocker**.
#
# **Question 4 (3 points).** Define `count_combos(name, seen)`. It returns the number of ways to hold the hand `name`
# without any of the cards in `seen`. `seen` is a string of up to seven cards, and may be the empty string.
#
# | Call | Returns |
# |---|---|
# | `count_combos("QQ", "")` | 6 |
# | `count_combos("QQ", "Kh Qh")` | 3 |
# | `count_combos("AKs", "Kh Qh")` | 3 |
# | `count_combos("AKo", "Kh Qh")` | 9 |
#
# *Hint:* first fill in the helper `live_combos`, which keeps those of `poker_helpers.combos(name)` that are still
# possible. It carries no points of its own, but you can use it again in question 9.

# %% answer="count_combos"
def live_combos(name, seen):
    """A list of the ways to hold a hand such as "AKs", without the cards in seen."""
    ### BEGIN SOLUTION
    gone = set(seen.split())
    return [combo for combo in poker_helpers.combos(name) if gone.isdisjoint(combo.split())]
    ### END SOLUTION


def count_combos(name, seen):
    """How many such ways there are."""
    ### BEGIN SOLUTION
    return len(live_combos(name, seen))
    ### END SOLUTION


# %% test="test_count_combos_examples" points=0
# Check: count_combos gets the four examples right
@nbchecks.test("count_combos", passed="These examples pass. The hidden tests try many more.")
def _():
    for name, seen, count in [("QQ", "", 6), ("QQ", "Kh Qh", 3), ("AKs", "Kh Qh", 3), ("AKo", "Kh Qh", 9)]:
        nbchecks.number(nbchecks.call("count_combos", name, seen), count)


# %% test="test_count_combos_all_names" points=0.5
# Every name, when no card or one card has been seen (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_combos")
def _():
    __check_counts([(name, seen) for seen in ["", "8d"] for name in poker_helpers.starting_hands()])
### END HIDDEN TESTS


# %% test="test_count_combos_pairs" points=0.5
# Pairs, with blockers (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_combos")
def _():
    __check_counts(__cases_for("", example="JJ"))
### END HIDDEN TESTS


# %% test="test_count_combos_suited" points=1
# Suited hands, with blockers (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_combos")
def _():
    __check_counts(__cases_for("s", example="AJs"))
### END HIDDEN TESTS


# %% test="test_count_combos_offsuit" points=1
# Offsuit hands, with blockers (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_combos")
def _():
    __check_counts(__cases_for("o", example="T9o"))
### END HIDDEN TESTS


# %% [markdown] id="part4"
# ## Part 4. A bet is evidence
#
# Marlow has three weak hands for each strong one. That is your **prior**. He bets with 90% of his strong hands and 10%
# of his weak ones: those are the **likelihoods** of a bet. Now he bets, and Bayes's rule gives your new belief, the
# **posterior**.
#
# | His hand | Prior | Likelihood | Product | Posterior |
# |---|---|---|---|---|
# | strong | 1 | 0.9 | 0.9 | 0.75 |
# | weak | 3 | 0.1 | 0.3 | 0.25 |
# | **Total** | | | **1.2** | **1** |
#
# **Question 5 (2 points).** Define `posterior(prior, likelihood)`. The two dicts have the same keys, though perhaps in
# different orders. Return a **new** dict with those keys, whose values are the posterior probabilities and add up to 1.
# Leave the two arguments as they are. The prior need not add up to 1, and at least one product is above 0. For example,
# `posterior({"strong": 1, "weak": 3}, {"strong": 0.9, "weak": 0.1})` is `{"strong": 0.75, "weak": 0.25}`, up to the
# last decimal place.

# %% answer="posterior"
def posterior(prior, likelihood):
    """The probability of each key, once the evidence has been seen."""
    ### BEGIN SOLUTION
    products = {key: prior[key] * likelihood[key] for key in prior}
    total = sum(products.values())
    return {key: product / total for key, product in products.items()}
    ### END SOLUTION


# %% test="test_posterior_example" points=0
# Check: posterior gets the example right, and leaves its arguments alone
@nbchecks.test("posterior", passed="This example passes. The hidden tests try many more.")
def _():
    prior, likelihood = {"strong": 1, "weak": 3}, {"strong": 0.9, "weak": 0.1}
    got = nbchecks.call("posterior", prior, likelihood)
    nbchecks.equal(got, {"strong": 0.75, "weak": 0.25}, "Follow the table, column by column.")
    is_unchanged = prior["weak"] == 3 and likelihood["weak"] == 0.1
    got.require(is_unchanged, "But it changed an argument. Build a new dict.")


# %% test="test_posterior_rule" points=1.5
# Bayes's rule, for any keys and any prior (1.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("posterior")
def _():
    __check_posterior([
        ({"value": 0.3, "bluff": 0.7}, {"value": 0.8, "bluff": 0.25}),
        ({"AA": 6, "AKs": 4, "72o": 12}, {"AA": 0.95, "AKs": 0.6, "72o": 0.05}),
        ({"fair": 999, "bent": 1}, {"fair": 0.5**10, "bent": 1}),
        ({"only": 0.4}, {"only": 0.2}),
        ({6: 0.5, 8: 0.3, 20: 0.2}, {6: 6**-14, 8: 8**-14, 20: 20**-14}),  # tiny likelihoods
    ])
### END HIDDEN TESTS


# %% test="test_posterior_care" points=0.5
# Keys in any order, chances of 0, and arguments that stay as they were (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("posterior")
def _():
    __check_posterior([
        ({"value": 2, "bluff": 5}, {"bluff": 0.1, "value": 0.7}),
        ({"AA": 3, "KK": 6, "QQ": 1}, {"QQ": 0.5, "AA": 0.8, "KK": 0}),
        ({"AA": 0, "KK": 2, "QQ": 7}, {"KK": 0.25, "QQ": 1, "AA": 1}),
    ])
    prior, likelihood = {"value": 2, "bluff": 5}, {"value": 0.7, "bluff": 0.1}
    got = nbchecks.call("posterior", prior, likelihood)
    is_unchanged = prior == {"value": 2, "bluff": 5} and likelihood == {"value": 0.7, "bluff": 0.1}
    got.require(is_unchanged, "But it changed an argument. Build a new dict.")
### END HIDDEN TESTS


# %% [markdown] id="part4_range"
# His **range** says how likely each starting hand is. It is handy to write it as a dict of **weights**:
# `{"AA": 1, "T9s": 0.5}` says that Marlow always plays two aces when he is dealt them, and ten-nine suited half of the
# time. A weight is for **each combination** of its name, so a name's prior is its weight times its number of
# combinations. Only the proportions between weights matter, so they may be above 1. The next cells set up a fuller
# range and his chances of betting, and draw the weights.

# %% id="setup_range"
strong = ["AA", "KK", "QQ", "JJ", "TT", "AKs", "AQs", "AKo"]
middling = ["99", "88", "77", "AJs", "ATs", "KQs", "KJs", "QJs", "JTs", "AQo", "AJo", "KQo"]
hopeful = ["66", "55", "A5s", "T9s", "98s", "87s", "76s"]
marlows_weights = dict.fromkeys(strong + middling, 1) | dict.fromkeys(hopeful, 0.5)
marlows_bets = dict.fromkeys(strong, 0.9) | dict.fromkeys(middling, 0.1) | dict.fromkeys(hopeful, 0.3)

# %% id="chart_range" tags=["skip-execution"]
# %matplotlib inline
ax = poker_helpers.plot_range(marlows_weights, title="Marlow's weights: how often he plays each hand")


# %% [markdown] id="question_read_hand"
# Take just two of those names. Say that you can see the `Ah`, and that he bets with 90% of his aces and 30% of his
# ten-nines.
#
# | Name | Weight | Combinations | Prior | Chance of a bet | Posterior |
# |---|---|---|---|---|---|
# | `AA` | 1 | 3 | 3 | 0.9 | 0.818 |
# | `T9s` | 0.5 | 4 | 2 | 0.3 | 0.182 |
#
# **Question 6 (2 points).** Define `read_hand(weights, bet_chances, seen)`. `bet_chances` has the same names as
# `weights`, and `seen` is as in question 4. Return a dict with the probability of each of those names, given that he
# bets. A name that he cannot hold gets 0. The table shows
# `read_hand({"AA": 1, "T9s": 0.5}, {"AA": 0.9, "T9s": 0.3}, "Ah")`.
#
# Use your `count_combos` and your `posterior`. Once it works, see what a bet does to his whole range, with
# `ax = poker_helpers.plot_range(read_hand(marlows_weights, marlows_bets, "Kh Qh"))` in a cell of your own.

# %% answer="read_hand"
def read_hand(weights, bet_chances, seen):
    """The probability of each name in a range, given a bet and the cards in seen."""
    ### BEGIN SOLUTION
    prior = {name: weight * count_combos(name, seen) for name, weight in weights.items()}
    return posterior(prior, bet_chances)
    ### END SOLUTION


# %% test="test_read_hand_example" points=0
# Check: read_hand gets the example right
@nbchecks.test("read_hand", passed="This example passes. The hidden tests try many more.")
def _():
    got = nbchecks.call("read_hand", {"AA": 1, "T9s": 0.5}, {"AA": 0.9, "T9s": 0.3}, "Ah")
    nbchecks.equal(got, {"AA": 9 / 11, "T9s": 2 / 11}, "Follow the table, and do not round.")


# %% test="test_read_hand_combinations" points=1
# Each combination has its name's weight (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("read_hand")
def _():
    __check_read_hand([
        ({"KK": 1, "AQo": 1}, {"KK": 0.9, "AQo": 0.4}, ""),
        ({"JJ": 0.5, "AKs": 1, "76o": 0.25}, {"JJ": 0.7, "AKs": 0.8, "76o": 0.1}, "2c 3d"),
        ({"55": 2, "T8s": 3, "KJo": 1}, {"KJo": 0.5, "55": 1, "T8s": 0.2}, "Ah Qh 7c 4d 2s"),
    ])
### END HIDDEN TESTS


# %% test="test_read_hand_blockers" points=1
# The cards that you can see change the read (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("read_hand")
def _():
    __check_read_hand([
        ({"KK": 1, "QQ": 1}, {"KK": 0.9, "QQ": 0.4}, "Kd 5c"),
        ({"AA": 1, "AKs": 0.5, "KQo": 0.75}, {"AA": 0.6, "AKs": 0.9, "KQo": 0.3}, "As Kd Qd 8c 3h"),
        ({"77": 1, "99": 0.5, "A7s": 1}, {"77": 1, "99": 0.3, "A7s": 0.8}, "7c 7d 7h 9s 2c"),
        ({"AA": 0, "KK": 1, "QQ": 1, "JJ": 1}, {"AA": 1, "KK": 0, "QQ": 0.5, "JJ": 0.2}, "Js"),
    ])
### END HIDDEN TESTS

# %% [markdown] id="part4_blockers"
# Here is another hand, at the river. Marlow can hold only `AA`, which now makes three of a kind, or `JTs`, which has
# missed everything. Both have the weight 1, and he bets with all of them. So he is either very strong or bluffing. You
# can give up, or **call**: match his bet, and compare cards.

# %% id="setup_bluff"
poker_helpers.show("Jh Jd", board="As 7h 2c 9s 4d")

# %% editable=true
# Scratch cell, for the sums of question 7 below.

# %% [markdown] id="question_blockers"
# **Question 7 (2 points, marked by hand).** Suppose that you hold `Jh Jd`, or `8h 8d`, or `Ah 3d`, on the board
# `As 7h 2c 9s 4d`. Each of these beats his bluff, and loses to his aces. Answer in a few sentences. Each item earns one
# point.
#
# 1. For each of your three hands, give the chance that he is bluffing. Remember that you can see the board too.
# 2. Explain why the chances differ. Is it better to call with the jacks or with the eights?

# %% [markdown] answer="blockers" points=2
# ### BEGIN SOLUTION
# The ace on the board leaves 3 combinations of AA, and there are 4 of JTs. With the eights I block none of them, so he
# is bluffing 4 times in 7, or 57%. The jacks block two of his bluffs, which leaves 2 in 5, or 40%. My ace leaves him
# one combination of AA, which makes it 4 in 5, or 80%.
#
# A card in my hand cannot be in his. Blocking his strong hands makes a bluff likelier, and blocking his bluffs makes it
# less likely. So the eights are the better call, although jacks are the higher pair.
#
# === BEGIN MARK SCHEME ===
# - 1 point: Gives the three chances of a bluff. They are 40% with the jacks, 57% with the eights and 80% with the ace.
#   Accept values that follow from a slip in the student's earlier code.
# - 0.5 points: Explains what the blockers do. The jacks remove combinations of his bluff, and the ace removes
#   combinations of his strong hand.
# - 0.5 points: Picks the better call. It is the eights, since both pairs beat the same hands, and the eights leave him
#   more bluffs.
# === END MARK SCHEME ===
# ### END SOLUTION

# %% [markdown] id="part5"
# ## Part 5. Your share of the pot
#
# Back to your king and queen of hearts. The turn has come, and it is no heart. Suppose for a moment that you knew
# Marlow's cards.

# %% id="setup_turn"
poker_helpers.show("Kh Qh", ["As Jd"], "Ah 7h 2c 9s")


# %% [markdown] id="question_pot_share"
# Eight cards are in sight, so the river is one of 44. The 9 hearts win for you and the rest lose, so on average you get
# 9/44 of the pot. That is your **equity**. A win earns the whole pot, **a tie earns half**, and a loss earns nothing.
#
# **Question 8 (2 points).** Define `pot_share(hand, other, board)`. It returns your exact equity, from 0 to 1, when you
# hold `hand` and your opponent holds `other`. `board` has four or five cards. With five the answer is 1, 0.5 or 0, and
# with four it is the average over every possible river. For example, `pot_share("Kh Qh", "As Jd", "Ah 7h 2c 9s")` is
# about `0.2045`.
#
# Settle each showdown as you did in `whowin`: `poker_helpers.compareTwoPlayers(hand, other, board)` gives 0 if `hand`
# wins, 1 if `other` wins and 2 for a tie. It takes strings too, and needs five cards on the board. Do not use
# `poker_helpers.exact_odds` here.
#
# *Hint:* `[rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]` is the whole deck.

# %% answer="pot_share"
def pot_share(hand, other, board):
    """Your exact share of the pot against one known hand, on a board of four or five cards."""
    ### BEGIN SOLUTION
    if len(board.split()) == 5:
        share_by_result = [1, 0, 0.5]
        return share_by_result[poker_helpers.compareTwoPlayers(hand, other, board)]
    in_sight = f"{hand} {other} {board}".split()
    deck = [poker_helpers.cardIntToName(card) for card in range(52)]
    rivers = [card for card in deck if card not in in_sight]
    return sum(pot_share(hand, other, f"{board} {river}") for river in rivers) / len(rivers)
    ### END SOLUTION


# %% test="test_pot_share_examples" points=0
# Check: pot_share gets a win on the river, and the example, right
@nbchecks.test("pot_share", passed="These examples pass. The hidden tests try many more, and ties too.")
def _():
    nbchecks.number(nbchecks.call("pot_share", "Kh Qh", "As Jd", "Ah 7h 2c 9s 3h"), 1)
    nbchecks.number(nbchecks.call("pot_share", "Kh Qh", "As Jd", "Ah 7h 2c 9s"), 9 / 44, absolute=1e-6)


# %% test="test_pot_share_river" points=0.5
# Wins and losses on a board of five cards (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("pot_share")
def _():
    showdowns = [
        ("As 9d", "Ah 5d", "Ac 9s 5h Jd 2c"),
        ("Kh 9c", "Ac Ks", "Kc 7d 4h 3s 2c"),
        ("6d 5d", "Qc Qs", "9d 8c 7h Qd Ts"),
        ("Tc 3c", "Ah Kd", "Jc Qc 4c Th 2s"),
    ]
    __check_pot_share(showdowns + [(other, hand, board) for hand, other, board in showdowns])
### END HIDDEN TESTS


# %% test="test_pot_share_turn" points=1
# Every possible river, on a board of four cards (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("pot_share")
def _():
    __check_pot_share([
        ("9s 8s", "Kd Qd", "7h 6d Kc 2h"),
        ("Qc Qs", "Jd Td", "9d 8c 3d Qh"),
        ("Ac 5c", "Kh Ks", "Kc 9c 4d 3h"),
        ("2d 2h", "Ad Ah", "Js 8s 7c 4d"),
        ("7c 7d", "6h 5h", "7s 7h Kd 2c"),
    ])
### END HIDDEN TESTS


# %% test="test_pot_share_ties" points=0.5
# A tie earns half of the pot (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("pot_share")
def _():
    __check_pot_share([
        ("Ad 3c", "As 4d", "Ah Kc Qd 9s 8h"),
        ("Ah Kh", "Ad Kc", "Qh 7h 2c 9s"),
        ("Ac 4d", "As 6d", "Ah Kc 9d 8s"),
        ("3c 2d", "7h 7s", "Ts Jd Qc Kh"),
    ])
### END HIDDEN TESTS


# %% [markdown] id="question_equity_against"
# But you do not know his cards, only his range. The river is the `Kd`, so the board is `Ah 7h 2c 9s Kd`, and you
# believe that his weights are `{"AKo": 1, "QQ": 1}`.
#
# | Name | Weight | Combinations that he can hold | Your share against each |
# |---|---|---|---|
# | `AKo` | 1 | 4 | 0 |
# | `QQ` | 1 | 3 | 1 |
#
# You beat three of seven equally likely combinations, so your equity is 3/7.
#
# **Question 9 (4 points).** Define `equity_against(hand, weights, board)`. It returns your exact equity against a
# range: the average of your share against each combination that he can hold, in which each counts with the weight of
# its name. `board` has four or five cards. The weights need not add up to 1. Some names may be impossible or have the
# weight 0, but never all of them. The table shows `equity_against("Kh Qh", {"AKo": 1, "QQ": 1}, "Ah 7h 2c 9s Kd")`.
#
# Use your `live_combos`, and your `pot_share` or, if that does not work yet,
# `poker_helpers.exact_odds(hand, [other], board).equity`.
#
# *Hint:* keep two running totals, and divide at the end. Two combinations of one name can fare differently, since suits
# make flushes.

# %% answer="equity_against"
def equity_against(hand, weights, board):
    """Your exact share of the pot against a range, on a board of four or five cards."""
    ### BEGIN SOLUTION
    in_sight = set(f"{hand} {board}".split())
    weight_won = 0
    weight_in_all = 0
    for name, weight in weights.items():
        for other in poker_helpers.combos(name):
            if in_sight.isdisjoint(other.split()):
                weight_won += weight * pot_share(hand, other, board)
                weight_in_all += weight
    return weight_won / weight_in_all
    ### END SOLUTION


# %% test="test_equity_against_example" points=0
# Check: equity_against gets the example right
@nbchecks.test("equity_against", passed="This example passes. The hidden tests try turns and ties too.")
def _():
    errors = {"only one of each card": "He cannot hold a card of yours, or of the board."}
    got = nbchecks.call("equity_against", "Kh Qh", {"AKo": 1, "QQ": 1}, "Ah 7h 2c 9s Kd", errors=errors)
    nbchecks.number(got, 3 / 7, "Follow the table.", absolute=1e-6)


# %% test="test_equity_against_weights" points=1
# Each combination counts, with the weight of its name (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("equity_against")
def _():
    __check_equity([
        ("Jc Jd", {"AA": 1, "KQo": 1}, "8h 6s 4c 3d 2h"),
        ("Tc Td", {"KK": 0.5, "AQs": 2, "J9o": 0.25, "AA": 0}, "7h 5s 4c 2d 2h"),
        ("9c 9d", {"AKs": 1, "QJo": 3, "33": 0.5}, "8h 6h 4h 2s 2c"),
        ("Kc Kd", {"AQo": 1, "JJ": 2}, "9s 7s 4s 2s 3d"),
    ])
### END HIDDEN TESTS


# %% test="test_equity_against_own_cards" points=1
# Your opponent cannot hold your cards (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("equity_against")
def _():
    __check_equity([
        ("Kc Qd", {"KK": 1, "JTs": 1}, "8h 6s 4c 3d 2h"),
        ("Ac Jh", {"AKo": 0.5, "QJs": 1, "99": 0.25}, "8h 6s 4c 3d 2h"),
        ("Ac Ad", {"AKs": 1, "QQ": 1}, "9h 7h 2c 3s"),
    ])
### END HIDDEN TESTS


# %% test="test_equity_against_board_cards" points=1
# Your opponent cannot hold the board's cards (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("equity_against")
def _():
    __check_equity([
        ("Qc Qd", {"99": 1, "JJ": 1}, "9h 6s 4c 3d 2h"),
        ("Jc Jd", {"55": 1, "AKo": 0.5, "Q9s": 2, "KK": 1}, "5h 5s 5c Kd 9h"),
        ("Ac Ad", {"99": 1, "KQs": 2}, "9h Kh 2c 4s"),
    ])
### END HIDDEN TESTS


# %% test="test_equity_against_turn" points=0.5
# A board of four cards (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("equity_against")
def _():
    __check_equity([
        ("Ah Kh", {"JJ": 1, "99": 2}, "Qh 7h 2c 3s"),
        ("Tc Td", {"AQs": 0.5, "65s": 1}, "8d 7s 2s Kh"),
    ])
### END HIDDEN TESTS


# %% test="test_equity_against_ties" points=0.5
# A tie earns half of the pot (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("equity_against")
def _():
    __check_equity([
        ("3c 2d", {"77": 3, "AA": 1}, "9h Ts Jd Qc Kh"),
        ("4c 4d", {"32s": 1, "87s": 0.5}, "Ah As Kd Kc Qh"),
        ("6c 5d", {"43o": 1, "72o": 2}, "Ah Ks Qd Jc 9s"),
        ("3c 2d", {"54s": 1, "76s": 3}, "Ts Jd Qc Kh"),
    ])
### END HIDDEN TESTS

# %% [markdown] id="closing"
# ## For fun
#
# On the turn `Ah 7h 2c 9s`, what is the equity of your `Kh Qh` against `{"AA": 1, "AKo": 1, "T8s": 1}`? How much does
# it change if Marlow plays his ten-eight only a quarter of the time? In the next assignment, `decisions`, that number
# tells you whether to call.
