# %% [markdown] id="title"
# # Counting poker hands
#
# Why does a flush beat a straight? Because it is rarer, and you can prove that without dealing a card. In this
# chapter you will learn to:
#
# - turn a description of a hand into a list of choices, and the choices into a count;
# - get probabilities and odds from counts;
# - notice when a count includes the same hand twice;
# - count hands in decks that no book has a table for.
#
# **20 points, about two hours.** Six categories of hand are worked out for you, and then there are eight questions.
# Run the cells in order. The last one tells you whether you are ready to hand in.
#
# The chapter follows a classic textbook treatment of poker combinatorics, whose code is in the programming language R.
# You need only Python here.

# %% id="setup"
from math import comb

import pandas as pd

import nbchecks

# %% [markdown] id="why_count"
# ## Why count?
#
# In Texas hold'em, the best-known form of poker, each player holds two private cards and shares five more that lie
# face up on the table. The best hand of five cards wins. As the shared cards appear, the players bet, and anyone who
# will not match a bet must fold and give up the pot.
#
# Every such decision rests on the odds. Paying 10 chips for the chance to win a pot of 40 is good business if you win
# more than one time in five, and bad business if you win less often. A bluff rests on the odds too: it tells a story
# about your cards, and works only if that story is likely enough to be believed.
#
# We start where all those odds start, with **five cards dealt from a shuffled deck**.
#
# ## The ranking
#
# Every hand belongs to exactly one of ten categories: the highest one that it fits. A full house contains a pair, but
# it does not count as One Pair, and a royal flush does not count as a Straight Flush.
#
# ![The ten categories with an example of each, strongest first: Royal Flush, ten to ace in one suit; Straight Flush, any other five in a row in one suit; Four of a Kind; Full House, three of one kind and two of another; Flush, all in one suit; Straight, five in a row; Three of a Kind; Two Pair; One Pair; High Card, none of the above.](figures/ranking.svg)
#
# ## Terms
#
# | Term | Meaning |
# |---|---|
# | **kind** (or **rank**) | What a card is, apart from its suit: 2 to 10, jack, queen, king or ace |
# | **suit** | Clubs, diamonds, hearts or spades. No suit outranks another. |
# | **hand** | Five different cards. Their order does not matter. |
# | **pair**, **triple** | Two, or three, cards of one kind |
# | **single** (or **kicker**) | A card whose kind appears only once in the hand |
# | **run** | Five kinds in a row. The ace plays high (10-J-Q-K-A) or low (A-2-3-4-5), but nothing wraps round: Q-K-A-2-3 is no run. |
#
# We name a card by its kind and its suit, with `T` for ten: `Kh` is the king of hearts and `Ts` the ten of spades.
#
# ## The deck
#
# There is one card for each of the 13 kinds in each of the 4 suits, which makes 52. There are no jokers.
#
# ![The 52 cards in a grid: one row for each of clubs, diamonds, hearts and spades, and one column for each kind from 2 to ace.](figures/deck.svg)
#
# ## How many hands are there?
#
# Deal five cards, one at a time. The first can be any of 52, the second any of the 51 that are left, and so on, so there
# are 52 × 51 × 50 × 49 × 48 ordered deals. But you hold the same hand whichever card came first. Five cards can arrive in
# 5 × 4 × 3 × 2 × 1 = 120 orders, so that product counts every hand 120 times, and we must divide by 120.
#
# The result is a number of **combinations**: C(*n*, *k*), read "*n* choose *k*", is the number of ways to choose *k*
# things out of *n* when their order does not matter. In Python it is `comb(n, k)`.

# %% id="all_hands"
total_hands = comb(52, 5)

print(f"Ordered deals / 120: {52 * 51 * 50 * 49 * 48 // 120:,}")
print(f"52 choose 5:         {total_hands:,}")

# %% [markdown] id="method"
# After a fair shuffle all 2,598,960 hands are equally likely, so
#
# > **probability** of a category = number of hands in it / number of all hands
#
# Players often quote the **odds against** instead: how many hands miss for each one that hits.
#
# > **odds against** = number of hands not in the category / number of hands in it
#
# A die shows a six with probability 1/6, and the odds against it are 5 to 1, not 6 to 1.
#
# ## The method: a verbal model
#
# Before you write a formula, write a **verbal model**: instructions, in words, for building a hand of the category.
#
# 1. **Break the job into choices**, such as "choose a kind" and "choose two of its suits".
# 2. **Count the ways** to make each choice, given the choices before it.
# 3. **Multiply.** This works when a step has the same number of ways whatever was chosen earlier.
# 4. **Test the model.** Can it build *every* hand of the category? Does it build *only* those? Does it build each in
#    just *one* way?
#
# Most wrong counts come from skipping the last step. In the figures below, each row is one choice, and the cards on the
# right show an example hand taking shape. A card has a dashed edge until both its kind and its suit are chosen.
#
# ## Six worked hands
#
# ### Royal flush
#
# The kinds are fixed, so the only real choice is the suit.
#
# ![Verbal model of a royal flush. Take the kinds ten to ace: 1 way. Choose one suit: 4 ways. The product is 4.](figures/royal-flush.svg)

# %% id="worked_royal_flush"
count_royal_flush = comb(5, 5) * comb(4, 1)
prob_royal_flush = count_royal_flush / total_hands

print(f"{count_royal_flush:,} hands, probability {prob_royal_flush:.8f}")

# %% [markdown] id="full_house_text"
# That is one hand in 649,740, or odds of 649,739 to 1 against. At twenty hands every night, you would wait about 89 years
# on average.
#
# ### Full house
#
# Choose the triple, then the pair. The pair cannot be of the triple's kind, so it has only 12 kinds to choose from.
#
# ![Verbal model of a full house. Choose the kind of the triple: 13 ways. Choose three of its suits: 4 ways. Choose another kind for the pair: 12 ways. Choose two of its suits: 6 ways. The product is 3,744.](figures/full-house.svg)
#
# The two kinds play different parts: three kings with two fours is not the same hand as three fours with two kings. So
# it is right to choose them one after the other, in 13 × 12 ways.

# %% id="worked_full_house"
count_full_house = comb(13, 1) * comb(4, 3) * comb(12, 1) * comb(4, 2)
prob_full_house = count_full_house / total_hands

print(f"{count_full_house:,} hands, probability {prob_full_house:.8f}")

# %% [markdown] id="flush_text"
# ### Flush
#
# Choose a suit, and five of its 13 cards. Now test the model: does it build *only* flushes? No. It also builds
# `5h 6h 7h 8h 9h`, which belongs to a better category.
#
# When a model builds too much, count the extra hands and subtract them. There are 10 runs, from A-2-3-4-5 up to
# 10-J-Q-K-A, and each can be in any of 4 suits. So 40 hands must go: the straight flushes and the royal flushes.
#
# ![Verbal model of a flush. Choose one suit: 4 ways. Choose five kinds: 1,287 ways. The product is 5,148. Taking out the 40 straight and royal flushes leaves 5,108.](figures/flush.svg)

# %% id="worked_flush"
suited_runs = 10 * 4
count_flush = comb(4, 1) * comb(13, 5) - suited_runs
prob_flush = count_flush / total_hands

print(f"{count_flush:,} hands, probability {prob_flush:.8f}")

# %% [markdown] id="sanity_check"
# ### A sanity check
#
# Even textbooks slip. The one that this chapter follows prints 5,616 for the full house. It chooses the triple's suits
# in C(4, 2) ways, where three suits call for C(4, 3). The slip is one character, and the code runs without complaint.
#
# You can catch it without reading the code. A full house beats a flush, so it ought to be the rarer of the two:

# %% id="worked_sanity_check"
full_house_with_slip = comb(13, 1) * comb(4, 2) * comb(12, 1) * comb(4, 2)

print(f"With the slip: is {full_house_with_slip:,} < {count_flush:,}?", full_house_with_slip < count_flush)
print(f"Our count:     is {count_full_house:,} < {count_flush:,}?", count_full_house < count_flush)

# %% [markdown] id="straight_text"
# Check every count in this way. It should be a whole number, smaller than the number of all hands, and between the counts
# of its neighbours in the ranking. Passing does not prove it right, but failing proves it wrong.
#
# ### Straight
#
# The lowest card fixes the run, and it can be an ace, 2, 3, and so on up to 10. Each of the five cards may then have any
# suit. That lets all five have the same suit, so the same 40 hands have to come out again.
#
# ![Verbal model of a straight. Choose the lowest kind: 10 ways. Choose a suit for each of the five cards: 1,024 ways. The product is 10,240. Taking out the 40 straight and royal flushes leaves 10,200.](figures/straight.svg)

# %% id="worked_straight"
count_straight = comb(10, 1) * comb(4, 1) ** 5 - suited_runs
prob_straight = count_straight / total_hands

print(f"{count_straight:,} hands, probability {prob_straight:.8f}")

# %% [markdown] id="three_of_a_kind_text"
# ### Three of a kind
#
# After the triple come two singles. They must differ in kind from the triple, or we would build four of a kind, and from
# each other, or we would build a full house. So we choose two of the other 12 kinds. A single is one card, so it needs
# *one* suit: C(4, 1), not C(4, 2).
#
# ![Verbal model of three of a kind. Choose the kind of the triple: 13 ways. Choose three of its suits: 4 ways. Choose two other kinds together: 66 ways. Choose a suit for the higher: 4 ways. Choose a suit for the lower: 4 ways. The product is 54,912.](figures/three-of-a-kind.svg)
#
# There is nothing to subtract. A hand that repeats a kind has at least two suits and fewer than five kinds, so it can be
# neither a flush nor a straight.

# %% id="worked_three_of_a_kind"
count_three_of_a_kind = comb(13, 1) * comb(4, 3) * comb(12, 2) * comb(4, 1) ** 2
prob_three_of_a_kind = count_three_of_a_kind / total_hands

print(f"{count_three_of_a_kind:,} hands, probability {prob_three_of_a_kind:.8f}")

# %% [markdown] id="two_pair_text"
# ### Two pair
#
# Choose the kinds of both pairs in one step, then the suits of each. The fifth card is a single, of one of the 11 kinds
# that are left.
#
# ![Verbal model of two pair. Choose both pairs' kinds together: 78 ways. Choose two suits for the higher pair: 6 ways. Choose two suits for the lower pair: 6 ways. Choose a third kind: 11 ways. Choose its suit: 4 ways. The product is 123,552.](figures/two-pair.svg)

# %% id="worked_two_pair"
count_two_pair = comb(13, 2) * comb(4, 2) ** 2 * comb(11, 1) * comb(4, 1)
prob_two_pair = count_two_pair / total_hands

print(f"{count_two_pair:,} hands, probability {prob_two_pair:.8f}")

# %% [markdown] id="tempting_text"
# ### A tempting mistake
#
# Why choose the two kinds together? For the full house we chose them one after the other, and that seems just as natural
# here:
#
# ![A wrong verbal model of two pair. Choose the kind of the first pair: 13 ways. Choose two of its suits: 6 ways. Choose the kind of the second pair: 12 ways. Choose two of its suits: 6 ways. Choose a third kind: 11 ways. Choose its suit: 4 ways. The product is 247,104.](figures/two-pair-tempting.svg)

# %% id="worked_tempting"
tempting_two_pair = comb(13, 1) * comb(4, 2) * comb(12, 1) * comb(4, 2) * comb(11, 1) * comb(4, 1)

print(f"{tempting_two_pair:,} is {tempting_two_pair / count_two_pair:g} times the true count")

# %% [markdown] id="double_counting_text"
# This model builds every two-pair hand, and nothing else. It fails the third test. Take a finished hand and ask which
# choices led to it: were the jacks the "first" pair, or the fours? The cards cannot tell you.
#
# ![One hand counted both ways. One way takes two jacks as the first pair and two fours as the second. Another takes the same fours first and the same jacks second. Both add the nine of spades, and both end in the same five cards.](figures/double-counting.svg)
#
# Multiplying counts the ways through a model, and here two ways lead to every hand.
#
# > When kinds play **different parts** in a hand, choose them one after the other. When they play **the same part**,
# > choose them together, in one step.

# %% [markdown] id="rules"
# ## Your turn
#
# | Question | Topic | Points |
# |---|---|---|
# | 1 | Straight flush | 1 |
# | 2 | Four of a kind | 2 |
# | 3 | One pair | 3 |
# | 4 | High card | 2 |
# | 5 | The summary table | 3 |
# | 6 | Follow a flawed model | 2 |
# | 7 | Spot the error (written) | 3 |
# | 8 | Any deck | 4 |
#
# Write your verbal model as comments, then turn it into code. You may use anything defined above, the standard library,
# NumPy and pandas. Do not use `poker_helpers` or another poker library: an answer that does is set aside for a person to
# review.
#
# - **A count** must be exact. An `int`, a NumPy number, a `Fraction` and a whole float such as `12.0` are all fine.
# - **A probability** is a fraction of 1, not a percentage, and must be right to within 0.01% of its value. There is no
#   need to round; if you do, keep at least five significant figures.
# - **A possible count** is a whole number, at least 1 and less than the number of all hands. The check under your answer
#   tells you if yours is not. A wrong count that is possible can still earn the quarter point for its probability.
# - **A slip in a count costs points in its own question only.** Questions 4 and 5 build on your earlier counts. If one of
#   those is wrong, impossible or missing, your later code is also marked with the right count in its place. So if you are
#   stuck, carry on.
# - **Use your counts by name**, such as `count_one_pair`, and do not type their values again. A number that you type
#   cannot be put right for you, so a slip in it may cost twice.
#
# **Checks and hidden tests.** Under each coded answer is a check. Run it, and read what it prints: you need not read its
# code. It carries no points, and looks mostly at the form of your answer. The points come from hidden tests, which run
# after you hand in. A wrong count can pass its check, so do your own sanity checks too.

# %% [markdown] id="straight_flush_text"
# ### Question 1: straight flush (1 point)
#
# A warm-up. A straight flush is a run in one suit, other than a royal flush. `5h 6h 7h 8h 9h` and `Ac 2c 3c 4c 5c` are
# straight flushes, and `Ts Js Qs Ks As` is not.
#
# Define `count_straight_flush`, the number of such hands, and `prob_straight_flush`, the probability of being dealt one. Each is a single number.
#
# *Hint: which kinds can be the lowest card?*

# %% answer="straight_flush"
# Define count_straight_flush and prob_straight_flush.
### BEGIN SOLUTION
# Choose the lowest kind (ace up to 9: a 10 would start a royal flush), then one suit for all five.
count_straight_flush = comb(9, 1) * comb(4, 1)
prob_straight_flush = count_straight_flush / total_hands
### END SOLUTION

# %% test="test_straight_flush_defined" points=0
# Check: the count is possible, and the probability goes with it
@nbchecks.test("count_straight_flush", passed="The form is right. The values are checked after you hand in.")
def _():
    assert not isinstance(count_straight_flush, str), "Write the count as a number, without quotes."
    count = nbchecks.defined("count_straight_flush").as_number(between=(1, total_hands - 1), whole=True)
    hint = "It should be your count's share of all hands: not a percentage, and not rounded."
    nbchecks.number("prob_straight_flush", count / total_hands, hint, within=1e-4)


# %% test="test_helpers" points=0
# Helpers for the hidden tests
### BEGIN HIDDEN TESTS
# The idea is that a slip in a count costs its points once. Questions 4 and 5 build on earlier counts, so
# their tests accept two values: the right one, and the one that follows from the student's own counts.
# A student who finds 156 four-of-a-kind hands loses that count's points, and keeps those for the
# probability 156 / 2,598,960, for a complement that takes away 156, and for a table that lists 156.
#
# A test sees only values, so it cannot tell working from guessing. It therefore follows a count only if
# that is possible and does not look made up. The rest is left to `carry_forward` in course.toml, which runs
# the student's later code again on the right counts. Stock nbgrader has only the rules in this cell.
#
# Under stock nbgrader the tests share the student's names. So each name here starts with two underscores,
# which no answer's does, and no test uses a name that students like to rebind, such as `comb` or `sum`.
#
# In a dict of `mistakes`, a key is a wrong number, a tuple of them, or a function that is true of one.
# The first key that fits chooses the hint.
import itertools as __itertools
import math as __math

# ---- The right counts ----

__TOTAL_HANDS = 2_598_960

# Strongest first, as in the table of Question 5.
__RIGHT_COUNTS = {
    "Royal Flush": 4,
    "Straight Flush": 36,
    "Four of a Kind": 624,
    "Full House": 3_744,
    "Flush": 5_108,
    "Straight": 10_200,
    "Three of a Kind": 54_912,
    "Two Pair": 123_552,
    "One Pair": 1_098_240,
    "High Card": 1_302_540,
}


# ---- The student's counts, and which of them later tests follow ----

__COUNT_VARIABLES = {
    "Straight Flush": "count_straight_flush",
    "Four of a Kind": "count_four_of_a_kind",
    "One Pair": "count_one_pair",
    "High Card": "count_high_card",
}

__NOT_FOLLOWED_HINT = (
    "That follows from your earlier answers, but your counts for Questions 1 to 3 are no basis to build on. "
    "Each must be a possible count, and come from a verbal model."
)


def __unquoted_answer(name):
    """Return the student's variable as an `nbchecks.Answer`. The test fails if it holds text."""
    answer = nbchecks.defined(name)
    assert not isinstance(answer.value, str), f"`{name}` is text. Write a number, without quotes."
    return answer


def __without_float_error(count):
    """Round a count to 12 significant figures, so that a result of `/` such as 11.999999999999998 is 12."""
    return float(f"{count:.12g}")


def __is_possible(count):
    """Whether a category could hold this many hands: a whole number, at least 1, and less than all hands."""
    is_whole = __without_float_error(count) % 1 == 0
    return is_whole and 1 <= count < __TOTAL_HANDS


def __own_counts():
    """Return the student's counts for Questions 1 to 4, by category. One that is no number is left out."""
    counts = {}
    for category, variable in __COUNT_VARIABLES.items():
        # This list holds the count, or nothing if the variable is missing or is no number.
        found = nbchecks.following(__without_float_error, variable)
        if found:
            counts[category] = found[0]
    return counts


def __could_come_from_a_model(count, category):
    """Whether a count of four-of-a-kind or one-pair hands bears the mark of a verbal model.

    A model that chooses one of the 13 kinds gives a multiple of 13. One that forgets only that step gives
    a thirteenth of the right count.
    """
    chooses_a_kind = count % 13 == 0
    forgets_the_kind = count * 13 == __RIGHT_COUNTS[category]
    return chooses_a_kind or forgets_the_kind


def __look_made_up(counts):
    """Whether a student's counts, by category, look like placeholders and not like attempts.

    Questions 2 and 3 decide it. The counts are attempts if either of those is right, or if both could come
    from a model and four of a kind is the rarer.
    """
    four_of_a_kind = counts.get("Four of a Kind")
    one_pair = counts.get("One Pair")
    if four_of_a_kind == __RIGHT_COUNTS["Four of a Kind"] or one_pair == __RIGHT_COUNTS["One Pair"]:
        return False
    if four_of_a_kind is None or one_pair is None:
        return True
    if not __could_come_from_a_model(four_of_a_kind, "Four of a Kind"):
        return True
    if not __could_come_from_a_model(one_pair, "One Pair"):
        return True
    return four_of_a_kind >= one_pair


def __followed_counts():
    """Return the student's counts that Questions 4 and 5 may build on, by category."""
    counts = __own_counts()
    if __look_made_up(counts):
        return {}
    return {category: count for category, count in counts.items() if __is_possible(count)}


# ---- Probabilities and odds ----


def __roundings_of(value):
    """Return a value rounded to each number of decimal places from 0 to 11, leaving out any that is 0."""
    roundings = []
    for places in range(12):
        rounded = float(f"{value:.{places}f}")
        if rounded != 0:
            roundings.append(rounded)
    return roundings


def __probability_mistakes(probability):
    """Return the usual wrong forms of a probability, each with its hint."""
    odds_in_favour = probability / (1 - probability)
    mistakes = {
        100 * probability: "That is a percentage. One chance in four is 0.25, not 25.",
        1 / probability: "The division is upside down: the count goes on top.",
        probability / 120: "You divided by the number of ordered deals. Order does not matter in a hand.",
        1 - probability: "That is the probability of any other hand.",
        odds_in_favour: "Those are the odds in favour. Divide by all hands, not just the misses.",
    }
    for rounded in __roundings_of(probability):
        mistakes[rounded] = "That is rounded too far. Do not round, or keep five significant figures."
    return mistakes


def __check_share_of_hands(answer, accepted_counts):
    """Fail unless an `nbchecks.Answer` is one of these counts divided by the number of all hands."""
    accepted = [count / __TOTAL_HANDS for count in accepted_counts]
    mistakes = {0: "That means never. Divide with /, not //, and do not round."}
    for probability in accepted:
        mistakes.update(__probability_mistakes(probability))
    hint = "It should be the count divided by the number of all hands, to within 0.01%."
    nbchecks.number(answer, accepted[0], hint, mistakes, within=1e-4, also=accepted[1:])


def __check_probability(name, category):
    """Fail unless the variable `name` is a category's probability, by the right count or the student's own.

    A wrong count has cost its points already, so its probability is accepted if that count is possible.
    """
    answer = __unquoted_answer(name)
    right_count = __RIGHT_COUNTS[category]
    own_count = __own_counts().get(category, right_count)
    if __is_possible(own_count):
        __check_share_of_hands(answer, [right_count, own_count])
        return

    # An impossible count earns nothing, but a probability that is right in itself still does.
    follows_own_count = __math.isclose(answer.as_number(), own_count / __TOTAL_HANDS)
    is_right = __math.isclose(answer.as_number(), right_count / __TOTAL_HANDS, rel_tol=1e-4)
    if follows_own_count and not is_right:
        answer.fail("That follows from your count, but no category can hold that number of hands.")
    __check_share_of_hands(answer, [right_count])


def __check_odds(answer, count):
    """Fail unless an `nbchecks.Answer` is the odds against a category that holds `count` hands."""
    odds = (__TOTAL_HANDS - count) / count
    is_right_to_two_places = __math.isclose(answer.as_number(), odds, abs_tol=0.0051)
    if is_right_to_two_places:
        return

    one_too_high = odds + 1
    one_too_high_rounded = float(f"{one_too_high:.2f}")
    mistakes = {
        (one_too_high, one_too_high_rounded):
            "That is one too high. A die shows a six one time in 6, but the odds against it are 5 to 1.",
        1 / odds: "Those are the odds in favour. The odds against a six on a die are 5, not 0.2.",
    }
    rounded_down = __math.floor(odds)
    for rounded in [rounded_down, *__roundings_of(odds)]:
        mistakes[rounded] = "That is rounded too far. Keep at least two decimal places."
    hint = "It should be the number of hands that miss for each one that hits."
    nbchecks.number(answer, odds, hint, mistakes, within=1e-4)


# ---- Question 4: the complement ----


def __better_than_high_card(counts):
    """Return the counts of the nine better categories: those in `counts`, and the right ones for the rest."""
    better = __RIGHT_COUNTS | counts
    del better["High Card"]
    return better


def __complement(counts):
    """Return how many hands these counts, by category, leave for High Card. A missing one counts as right."""
    better = __better_than_high_card(counts)
    return __TOTAL_HANDS - __math.fsum(better.values())


# ---- Question 5: the summary table ----


def __summary_cells(column):
    """Return the ten cells of a column of `summary`, each as an `nbchecks.Answer` that names its row."""
    table = nbchecks.defined("summary").as_table([column], rows=10)
    cells = []
    for row, value in enumerate(table[column].tolist(), start=1):
        origin = f"In row {row} of `summary`, {column} is"
        # The default argument keeps this row's words once the loop has moved on.
        cells.append(nbchecks.Answer(value, lambda origin=origin: origin))
    return cells


def __always_grows(numbers):
    """Whether each number is larger than the one before it."""
    failures = [later for earlier, later in __itertools.pairwise(numbers) if later <= earlier]
    return not failures


def __how_many_accepted(numbers):
    """Return how many categories have a count among `numbers` that is right, or is the student's own.

    Their own counts do if they fit the ranking, and otherwise only if Questions 4 and 5 follow them.
    """
    own_counts = __RIGHT_COUNTS | __own_counts()
    if not __always_grows(own_counts.values()):
        own_counts = __followed_counts()

    accepted = 0
    for category, right_count in __RIGHT_COUNTS.items():
        if right_count in numbers or own_counts.get(category) in numbers:
            accepted += 1
    return accepted


def __cells_with_counts(column):
    """Pair each cell of the Probability or Odds column of `summary` with the Number in its row.

    A row whose Number is impossible is left out. The test fails unless eight values in Number are accepted,
    so that a table of invented numbers earns nothing.
    """
    cells = __summary_cells(column)
    counts = [__without_float_error(cell.as_number()) for cell in __summary_cells("Number")]
    too_few = "Too few values in Number are accepted: this column needs eight. Mend them first."
    assert __how_many_accepted(counts) >= 8, too_few

    pairs = []
    for cell, count in zip(cells, counts, strict=True):
        cell.require(not isinstance(cell.value, str), "Use plain numbers, not text.")
        if __is_possible(count):
            pairs.append((cell, count))
    return pairs


# ---- Question 8: any deck ----

# A deck is its number of kinds and its number of suits. Each list is tried by one test of each function.
__DECKS_OF_FOUR_SUITS = [(5, 4), (3, 4), (4, 4), (6, 4), (9, 4), (14, 4), (20, 4)]
__DECKS_OF_OTHER_SUITS = [(4, 6), (3, 5), (5, 3), (6, 7), (13, 5), (8, 8), (17, 9), (20, 10)]
__SMALLEST_DECKS = [(2, 2), (2, 3), (3, 2), (2, 5), (4, 2), (2, 10), (20, 2)]

# Two slips can agree on all the decks of one list. This deck tells them apart.
__DECIDING_DECK = (7, 6)


def __full_houses(kinds, suits):
    """Return the number of full houses in a deck with this many kinds and suits."""
    triples = kinds * __math.comb(suits, 3)
    pairs = (kinds - 1) * __math.comb(suits, 2)
    return triples * pairs


def __both_pairs(kinds, suits):
    """Return the number of ways to choose two pairs of different kinds, before the fifth card."""
    return __math.comb(kinds, 2) * __math.comb(suits, 2) ** 2


def __two_pairs(kinds, suits):
    """Return the number of two-pair hands in a deck with this many kinds and suits."""
    singles = (kinds - 2) * suits
    return __both_pairs(kinds, suits) * singles


# Each slip is a wrong formula, with the hint for a student whose function gives the same results.
__FULL_HOUSE_SLIPS = {
    lambda kinds, suits: __full_houses(kinds, suits) / 2:
        "The two kinds play different parts: Kc Kh Ks Qd Qs and Qc Qh Qs Kd Ks are different hands.",
    lambda kinds, suits: kinds * __math.comb(suits, 2) * (kinds - 1) * __math.comb(suits, 2):
        "A triple such as Kc Kh Ks takes three suits, not two.",
    lambda kinds, suits: kinds * suits * (kinds - 1) * __math.comb(suits, 2):
        "A triple chooses three suits. Only with four suits is that the same as choosing one.",
    lambda kinds, suits: __full_houses(kinds, suits) + kinds * __math.comb(suits, 5):
        "Five of a kind is not a full house.",
    lambda kinds, suits: kinds * __math.comb(suits, 3) * kinds * __math.comb(suits, 2):
        "The pair cannot be of the triple's kind.",
    lambda kinds, suits: kinds * __math.comb(suits, 3) * 12 * __math.comb(suits, 2):
        "The pair has 12 kinds left only in a deck of 13 kinds.",
    lambda kinds, suits: __full_houses(kinds, 4):
        "That is the count for four suits. Use the deck's number of suits.",
    lambda kinds, suits: __full_houses(kinds, suits) if kinds > 2 else 0:
        "Two kinds are enough for Kc Kh Ks Qd Qs.",
}
__TWO_PAIR_SLIPS = {
    lambda kinds, suits: 2 * __two_pairs(kinds, suits):
        "That counts each hand twice: Kh Ks Qc Qd As and Qc Qd Kh Ks As are one hand.",
    lambda kinds, suits: __both_pairs(kinds, suits) * (kinds - 2):
        "The single needs a suit too: Kh Ks Qc Qd As and Kh Ks Qc Qd Ah are different hands.",
    lambda kinds, suits: __both_pairs(kinds, suits) * (kinds * suits - 4):
        "The single cannot be of either pair's kind: Kh Ks Qc Qd Kc is a full house.",
    lambda kinds, suits: __both_pairs(kinds, suits) * 44:
        "The single has 44 cards left only in the usual deck.",
    lambda kinds, suits: __both_pairs(kinds, suits) * 11 * suits:
        "The single has 11 kinds left only in a deck of 13 kinds.",
    lambda kinds, suits: __both_pairs(kinds, suits) * (kinds - 2) * 4:
        "The single can have any of the suits, not just 4.",
    lambda kinds, suits: __two_pairs(kinds, 4):
        "That is the count for four suits. Use the deck's number of suits.",
    lambda kinds, suits: __two_pairs(kinds, suits) if suits > 2 else 0:
        "Two suits are enough for Kh Ks Qh Qs As.",
}


def __gives_same_results(formula, results):
    """Whether a formula agrees with all of `results`, which maps each deck to the student's answer for it."""
    for (kinds, suits), result in results.items():
        if not __math.isclose(result.as_number(), formula(kinds, suits)):
            return False
    return True


def __check_decks(name, decks, right_formula, slips):
    """Fail unless the student's function `name` agrees with `right_formula` on each deck.

    The hint names one of `slips` only if that explains every result.
    """
    errors = {"factorial": "A deck can be too small for the hand: comb(2, 3) is 0, where factorials fail."}
    results = {}
    for kinds, suits in decks:
        results[kinds, suits] = nbchecks.call(name, kinds, suits, errors=errors)

    def hint_for_slip():
        """Return the hint of the first slip that explains the student's results, or "" if none does."""
        evidence = results.copy()
        evidence[__DECIDING_DECK] = nbchecks.call(name, *__DECIDING_DECK)
        for wrong_formula, hint in slips.items():
            if __gives_same_results(wrong_formula, evidence):
                return hint
        return ""

    for (kinds, suits), result in results.items():
        nbchecks.number(result, right_formula(kinds, suits), hint_for_slip)
### END HIDDEN TESTS


# %% test="test_straight_flush_count" points=0.75
# The number of straight flushes (0.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_straight_flush")
def _():
    mistakes = {
        40: "That includes the royal flushes. Ts Js Qs Ks As has a category of its own.",
        39: "That takes out only one royal flush, but each suit has one.",
        32: "One run is missing. Did you forget that the ace plays low, or take out the royal flushes twice?",
        (9, 10): "That counts runs, but not their suits. 5h 6h 7h 8h 9h and 5s 6s 7s 8s 9s are two hands.",
        (48, 52): "Not every kind can start a run. Nothing wraps round: Qh Kh Ah 2h 3h is just a flush.",
        (4_320, 4_800): "That counts ordered deals. 5h 6h 7h 8h 9h and 9h 8h 7h 6h 5h are one hand.",
        (9_216, 10_236, 10_240): "That chooses a suit for each card, but all five share one suit.",
        lambda count: count >= __RIGHT_COUNTS["Full House"]:
            "A straight flush beats a full house, so it must be rarer.",
    }
    hint = "That is not the number of straight flushes. List the runs that count, and then choose a suit."
    answer = __unquoted_answer("count_straight_flush")
    nbchecks.number(answer, __RIGHT_COUNTS["Straight Flush"], hint, mistakes)
### END HIDDEN TESTS


# %% test="test_straight_flush_probability" points=0.25
# The probability of a straight flush (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("prob_straight_flush")
def _():
    __check_probability("prob_straight_flush", "Straight Flush")
### END HIDDEN TESTS


# %% [markdown] id="four_of_a_kind_text"
# ### Question 2: four of a kind (2 points)
#
# Four of a kind is all four cards of one kind, and any fifth card: `Qc Qd Qh Qs 7d`, for example.
#
# Define `count_four_of_a_kind`, the number of such hands, and `prob_four_of_a_kind`, the probability of being dealt one. Each is a single number.
#
# *Hint: go on choosing until you could name all five cards, suits included.*

# %% answer="four_of_a_kind"
# Define count_four_of_a_kind and prob_four_of_a_kind.
### BEGIN SOLUTION
# Choose a kind and all four of its suits, then another kind and one of its suits.
count_four_of_a_kind = comb(13, 1) * comb(4, 4) * comb(12, 1) * comb(4, 1)
prob_four_of_a_kind = count_four_of_a_kind / total_hands
### END SOLUTION

# %% test="test_four_of_a_kind_defined" points=0
# Check: the count is possible, and the probability goes with it
@nbchecks.test("count_four_of_a_kind", passed="The form is right. The values are checked after you hand in.")
def _():
    assert not isinstance(count_four_of_a_kind, str), "Write the count as a number, without quotes."
    count = nbchecks.defined("count_four_of_a_kind").as_number(between=(1, total_hands - 1), whole=True)
    hint = "It should be your count's share of all hands: not a percentage, and not rounded."
    nbchecks.number("prob_four_of_a_kind", count / total_hands, hint, within=1e-4)


# %% test="test_four_of_a_kind_count" points=1.75
# The number of four-of-a-kind hands (1.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_four_of_a_kind")
def _():
    mistakes = {
        156: "The fifth card needs a suit too. Qc Qd Qh Qs 7d and Qc Qd Qh Qs 7h are different hands.",
        13: "That leaves out the fifth card. Qc Qd Qh Qs 7d and Qc Qd Qh Qs 2c are different hands.",
        48: "That is for one kind only. Qc Qd Qh Qs 7d and Kc Kd Kh Ks 7d are different hands.",
        312: "The two kinds play different parts. Qc Qd Qh Qs 7d and 7c 7d 7h 7s Qd are different hands.",
        (637, 676): "The fifth card cannot be of the same kind. After Qc Qd Qh Qs, no queen is left.",
        2_496: "Look at the suits of the four matching cards. In how many ways can you take all four queens?",
        (1_248, 3_120, 14_976, 74_880):
            "That counts each hand in more than one order. Qc Qd Qh Qs 7d and 7d Qs Qh Qd Qc are one hand.",
        lambda count: count >= __RIGHT_COUNTS["Full House"]:
            "Four of a kind beats a full house, so it must be rarer.",
    }
    hint = "That is not the number of such hands. Build Qc Qd Qh Qs 7d one choice at a time."
    answer = __unquoted_answer("count_four_of_a_kind")
    nbchecks.number(answer, __RIGHT_COUNTS["Four of a Kind"], hint, mistakes)
### END HIDDEN TESTS


# %% test="test_four_of_a_kind_probability" points=0.25
# The probability of four of a kind (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("prob_four_of_a_kind")
def _():
    __check_probability("prob_four_of_a_kind", "Four of a Kind")
### END HIDDEN TESTS


# %% [markdown] id="one_pair_text"
# ### Question 3: one pair (3 points)
#
# One pair is two cards of one kind and three singles. `Tc Th As 7d 3c` is one pair; `Tc Th As 7d 7c` is not.
#
# Define `count_one_pair`, the number of such hands, and `prob_one_pair`, the probability of being dealt one. Each is a single number.
#
# *Hint: which kinds play the same part? Put your model through all three tests.*

# %% answer="one_pair"
# Define count_one_pair and prob_one_pair.
### BEGIN SOLUTION
# Choose the pair's kind and two of its suits. The three singles play the same part,
# so choose their kinds together, and then a suit for each.
count_one_pair = comb(13, 1) * comb(4, 2) * comb(12, 3) * comb(4, 1) ** 3
prob_one_pair = count_one_pair / total_hands
### END SOLUTION

# %% test="test_one_pair_defined" points=0
# Check: the count is possible, and the probability goes with it
@nbchecks.test("count_one_pair", passed="The form is right. The values are checked after you hand in.")
def _():
    assert not isinstance(count_one_pair, str), "Write the count as a number, without quotes."
    count = nbchecks.defined("count_one_pair").as_number(between=(1, total_hands - 1), whole=True)
    hint = "It should be your count's share of all hands: not a percentage, and not rounded."
    nbchecks.number("prob_one_pair", count / total_hands, hint, within=1e-4)


# %% test="test_one_pair_count" points=2.75
# The number of one-pair hands (2.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_one_pair")
def _():
    mistakes = {
        6_589_440:
            "You chose the singles one after the other, but Tc Th As 7d 3c and Tc Th 3c 7d As are one hand.",
        2_196_480:
            "That counts some cards in more than one order. Tc Th As 7d 3c and Th Tc 7d As 3c are one hand.",
        (1_349_088, 1_528_800): "Your model also builds Tc Th As 7d 7c, which is two pair.",
        1_427_712: "The singles cannot be of the pair's kind: Tc Th Ts 7d 3c is three of a kind.",
        (17_160, 68_640, 205_920):
            "Each single has a suit of its own. Tc Th As 7d 3c and Tc Th As 7d 3h are different hands.",
        (183_040, 732_160): "Look at the pair's suits. Tc Th is not Tc Ts: how many pairs of tens are there?",
        (84_480, 274_560):
            "A choice is missing. Does your model say which kind is the pair, and give every single a suit?",
        3_706_560: "A single is one card, so it needs one suit, not two.",
        303: "That adds the ways to take the steps. Each goes with every other, so multiply them.",
        lambda count: count >= __TOTAL_HANDS: "No category can hold all the hands there are, or more.",
        lambda count: count <= __RIGHT_COUNTS["Two Pair"]:
            "One pair loses to two pair, so it must be commoner.",
    }
    hint = "That is not the number of such hands. Does your model build Tc Th As 7d 3c, in just one way?"
    answer = __unquoted_answer("count_one_pair")
    nbchecks.number(answer, __RIGHT_COUNTS["One Pair"], hint, mistakes)
### END HIDDEN TESTS


# %% test="test_one_pair_probability" points=0.25
# The probability of one pair (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("prob_one_pair")
def _():
    __check_probability("prob_one_pair", "One Pair")
### END HIDDEN TESTS


# %% [markdown] id="high_card_text"
# ### Question 4: high card (2 points)
#
# A high-card hand, such as `Ad Jc 8h 5s 2c`, fits none of the other nine categories: it has no repeated kind, it is not
# a run, and it is not all in one suit.
#
# Define `count_high_card`, the number of such hands, and `prob_high_card`, the probability of being dealt one. Each is a single number.
#
# *Hint: when something is defined by what it is not, count its **complement**: everything else. Every hand is in exactly
# one category, and you now have a count for all the others.*

# %% answer="high_card"
# Define count_high_card and prob_high_card.
### BEGIN SOLUTION
# Every hand that is in none of the nine better categories.
count_high_card = total_hands - (
    count_royal_flush + count_straight_flush + count_four_of_a_kind
    + count_full_house + count_flush + count_straight
    + count_three_of_a_kind + count_two_pair + count_one_pair
)
prob_high_card = count_high_card / total_hands
### END SOLUTION

# %% test="test_high_card_defined" points=0
# Check: the count is possible, and the probability goes with it
@nbchecks.test("count_high_card", passed="The form is right. The values are checked after you hand in.")
def _():
    assert not isinstance(count_high_card, str), "Write the count as a number, without quotes."
    answer = nbchecks.defined("count_high_card")
    hint = "If it is a complement, what you took away is too large: look at Questions 1 to 3 first."
    answer.require(answer.as_number() >= 1, hint)
    count = answer.as_number(between=(1, total_hands - 1), whole=True)
    hint = "It should be your count's share of all hands: not a percentage, and not rounded."
    nbchecks.number("prob_high_card", count / total_hands, hint, within=1e-4)


# %% test="test_high_card_count" points=1.75
# The number of high-card hands (1.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_high_card")
def _():
    own_counts = __own_counts()
    own_complement = __complement(own_counts)
    mistakes = {
        lambda count: not __is_possible(count):
            "No category can hold that number of hands. If it is a complement, check Questions 1 to 3.",
        own_complement: __NOT_FOLLOWED_HINT,
        __TOTAL_HANDS - own_complement:
            "That is the number of hands that are better than high card. You want all the rest.",
        (1_317_888, 1_317_848): "Five different kinds can still make a straight or a flush.",
        1_303_560: "One run is still in there. The ace plays low too: Ac 2d 3h 4s 5c is a straight.",
        1_302_500: "5h 6h 7h 8h 9h is both a run and all in one suit. Did you take it out twice?",
    }
    for category, count in __better_than_high_card(own_counts).items():
        left_in = f"It still includes the {category} hands. All nine categories must go."
        taken_twice = f"It is short by the number of {category} hands. Did you take a category out twice?"
        mistakes.setdefault(own_complement + count, left_in)
        mistakes.setdefault(own_complement - count, taken_twice)

    followed_complement = __complement(__followed_counts())
    also_accepted = [followed_complement] if __is_possible(followed_complement) else []
    hint = "With the counts of the nine other categories, it should add up to the number of all hands."
    answer = __unquoted_answer("count_high_card")
    nbchecks.number(answer, __RIGHT_COUNTS["High Card"], hint, mistakes, also=also_accepted)
### END HIDDEN TESTS


# %% test="test_high_card_probability" points=0.25
# The probability of high card (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("prob_high_card")
def _():
    __check_probability("prob_high_card", "High Card")
### END HIDDEN TESTS


# %% [markdown] id="summary_text"
# ### Question 5: the summary table (3 points)
#
# Put the whole chapter in one table, and see whether the ranking really does follow the odds.
#
# Define `summary`, a pandas DataFrame with ten rows, one for each category, **strongest hand first**, and these four
# columns, spelled exactly so:
#
# | Column | Holds |
# |---|---|
# | `Hand` | In this order: `"Royal Flush"`, `"Straight Flush"`, `"Four of a Kind"`, `"Full House"`, `"Flush"`, `"Straight"`, `"Three of a Kind"`, `"Two Pair"`, `"One Pair"`, `"High Card"`. Upper or lower case makes no difference. |
# | `Number` | The count: from the worked hands, or your own from Questions 1 to 4 |
# | `Probability` | The probability that goes with that row's `Number`, to within 0.01% of its value |
# | `Odds` | The odds against that go with that row's `Number`: how many hands miss for each one that hits. For odds of "5 to 1", store just the number `5`. Within 0.01%, or rounded to two decimal places. |
#
# For example, the row for the full house holds `"Full House"`, `3744`, `0.00144057...` and `693.166...`.
#
# pandas rounds what it *displays*, so the royal flush's probability may show as `0.000002`. The table still holds every
# digit, and those are what is marked: do not round this column yourself.
#
# `Hand` must be a column, not the index. The index, the order of the columns and any further columns are ignored.
# `Hand` and `Number` together earn 1 point. `Probability` and `Odds` earn 1 point each. They are checked against your own
# `Number` column, so one or two wrong numbers in it cost nothing there.
#
# *Hint: `pd.DataFrame([("a", 1), ("b", 2)], columns=["Letter", "Value"])` makes a table from rows, and
# `table["Double"] = table["Value"] * 2` adds a column. Then look down your `Number` column. Does it always grow?*

# %% answer="summary"
# Define summary.
### BEGIN SOLUTION
summary = pd.DataFrame(
    [
        ("Royal Flush", count_royal_flush),
        ("Straight Flush", count_straight_flush),
        ("Four of a Kind", count_four_of_a_kind),
        ("Full House", count_full_house),
        ("Flush", count_flush),
        ("Straight", count_straight),
        ("Three of a Kind", count_three_of_a_kind),
        ("Two Pair", count_two_pair),
        ("One Pair", count_one_pair),
        ("High Card", count_high_card),
    ],
    columns=["Hand", "Number"],
)
summary["Probability"] = summary["Number"] / total_hands
summary["Odds"] = (total_hands - summary["Number"]) / summary["Number"]
### END SOLUTION
summary


# %% test="test_summary_defined" points=0
# Check: summary has the right columns and rows, and holds possible numbers
@nbchecks.test("summary", passed="The form is right. The values are checked after you hand in.")
def _():
    table = nbchecks.defined("summary").as_table(["Hand", "Number", "Probability", "Odds"], rows=10)
    hands = ["Royal Flush", "Straight Flush", "Four of a Kind", "Full House", "Flush",
             "Straight", "Three of a Kind", "Two Pair", "One Pair", "High Card"]
    for row, hand in zip(table.to_dict("records"), hands, strict=True):
        assert str(row["Hand"]).strip().lower() == hand.lower(), f"{row['Hand']!r} is where {hand!r} belongs."
        for column, most in [("Number", total_hands), ("Probability", 1), ("Odds", total_hands)]:
            nbchecks.defined("summary").part(f"{hand}'s {column}", row[column]).as_number(between=(0, most))


# %% test="test_summary_numbers" points=1
# The table's hands and numbers (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("summary")
def _():
    table = nbchecks.defined("summary").as_table(rows=10)
    assert "Hand" in table or table.index.name != "Hand", "Make Hand a column, with reset_index()."

    # The Hand column names the categories, strongest first.
    known_names = [category.lower() for category in __RIGHT_COUNTS]
    for cell, category in zip(__summary_cells("Hand"), __RIGHT_COUNTS, strict=True):
        name = str(cell.value).strip().lower()
        is_known = name in known_names
        hint = "Put the strongest hand first." if is_known else "Spell the names as in the question."
        cell.require(name == category.lower(), hint, expected=repr(category))

    # The Number column holds the right counts, or those of the student's own that are followed.
    own_counts = __own_counts()
    followed_counts = __followed_counts()
    for cell, category in zip(__summary_cells("Number"), __RIGHT_COUNTS, strict=True):
        mistakes = {lambda count: not __is_possible(count): "No category can hold that number of hands."}
        if category in own_counts:
            mistakes[own_counts[category]] = __NOT_FOLLOWED_HINT
            hint = f"Use your own count for {category}."
        else:
            hint = f"That is not the count for {category}. Look up each count above."
        also_accepted = [followed_counts[category]] if category in followed_counts else []
        nbchecks.number(cell, __RIGHT_COUNTS[category], hint, mistakes, also=also_accepted)
### END HIDDEN TESTS


# %% test="test_summary_probabilities" points=1
# The table's probabilities (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("summary")
def _():
    for cell, count in __cells_with_counts("Probability"):
        __check_share_of_hands(cell, [count])
### END HIDDEN TESTS


# %% test="test_summary_odds" points=1
# The table's odds (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("summary")
def _():
    for cell, count in __cells_with_counts("Odds"):
        __check_odds(cell, count)
### END HIDDEN TESTS


# %% [markdown] id="overcount_text"
# ### Question 6: follow a flawed model (2 points)
#
# A classmate offers this verbal model for three of a kind:
#
# 1. Choose the kind of the triple.
# 2. Choose three of its suits.
# 3. Choose a second kind, different from the first.
# 4. Choose one card of that kind.
# 5. Choose a third kind, different from both.
# 6. Choose one card of that kind.
#
# For example: eights; `8c 8d 8s`; aces; `Ah`; fives; `5c`.
#
# Define `count_flawed_three`, a single number: the count that **this model gives** when you multiply the ways to take
# its six steps.
#
# *Hint: follow the model exactly as it is written, and do not repair it yet.*

# %% answer="overcount"
# Define count_flawed_three.
### BEGIN SOLUTION
# One factor for each of the six steps.
count_flawed_three = comb(13, 1) * comb(4, 3) * comb(12, 1) * comb(4, 1) * comb(11, 1) * comb(4, 1)
### END SOLUTION

# %% test="test_overcount_defined" points=0
# Check: count_flawed_three is a possible count
@nbchecks.test("count_flawed_three", passed="The form is right. The value is checked after you hand in.")
def _():
    assert not isinstance(count_flawed_three, str), "Write the count as a number, without quotes."
    nbchecks.defined("count_flawed_three").as_number(between=(1, total_hands - 1), whole=True)


# %% test="test_overcount_count" points=2
# The count that the flawed model gives (2 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_flawed_three")
def _():
    mistakes = {
        54_912: "That is the true number of three-of-a-kind hands. Follow the flawed model as it is written.",
        (119_808, 129_792, 140_608):
            "A kind cannot be chosen again. After 8c 8d 8s and Ah, the third is neither eights nor aces.",
        164_736: "Step 2 chooses three suits, as in 8c 8d 8s, not two.",
        247_104: "That takes two suits in two of the steps. Steps 4 and 6 each choose one card, such as Ah.",
        (1_716, 6_864, 27_456): "A choice of suits is missing. Steps 2, 4 and 6 each have more than one way.",
        (117_312, 122_304): "The last two cards come from two new kinds. The model builds no full house.",
        658_944: "Step 2 chooses its three suits together. 8c 8d 8s and 8s 8d 8c are one choice.",
    }
    hint = "That is not what the model gives. Build 8c 8d 8s Ah 5c, and count your options at each step."
    answer = __unquoted_answer("count_flawed_three")
    nbchecks.number(answer, 109_824, hint, mistakes)
### END HIDDEN TESTS


# %% [markdown] id="spot_the_error_text"
# ### Question 7: spot the error (3 points)
#
# Your classmate's count disagrees with the one in the chapter. In about five to eight sentences, explain what is wrong
# with the model in Question 6. A person marks this answer, and gives 1 point for each of these:
#
# 1. **The fault.** Say which of the three tests of a model it fails, which steps are to blame, and why.
# 2. **The evidence.** Name a hand of five cards, show every way in which the model builds it, and use that to explain how
#    the model's count relates to the true one.
# 3. **The repair.** Say how to correct the model, and why the full-house model, which also chooses one kind after
#    another, needs no such correction.
#
# *Hint: start from a finished hand and work backwards. Double-click the cell below to write in it.*

# %% [markdown] answer="spot_the_error" points=3
# ### BEGIN SOLUTION
# The model builds every three-of-a-kind hand and nothing else, but it does not build each in just one way. Steps 3 to 6
# put the two singles in order, as a "second" and a "third" kind, although they play the same part and a hand has no order.
#
# Take `8c 8d 8s Ah 5c`. After the eights, we can choose `Ah` and then `5c`, or `5c` and then `Ah`. Every hand has exactly
# these two routes, so the model gives 109,824, which is twice the true 54,912.
#
# To repair it, choose the two kinds together, in C(12, 2) = 66 ways instead of 12 × 11, or divide the result by 2. The full
# house needs no repair because its two kinds play different parts: swapping them turns three kings and two fours into three
# fours and two kings, which is another hand.
#
# === BEGIN MARK SCHEME ===
# - 0.5 points: Fault: sees that a hand is built more than once. "It overcounts" or "order does not matter" will do. Give nothing
#   for saying that the model builds full houses or four of a kind.
# - 0.5 points: Fault: names the steps that are to blame. The two singles, steps 3 to 6, are chosen in order. Not the triple.
# - 0.5 points: Evidence: shows every route to one hand. It has two.
# - 0.5 points: Evidence: relates the model's count to the true one. Every hand is counted exactly twice. Do not deduct again
#   for a wrong number carried over from Question 6.
# - 0.5 points: Repair: corrects the model. C(12, 2), dividing by 2, or requiring the second kind to be the higher.
# - 0.5 points: Repair: says why the full house needs none. Swapping the kinds of a triple and a pair gives another hand.
# === END MARK SCHEME ===
# ### END SOLUTION

# %% [markdown] id="any_deck_story"
# ### Question 8: any deck (4 points)
#
# The counts for 52 cards are in every poker book. But short-deck poker uses only 9 kinds, and decks with five suits have
# been sold too. A verbal model does not mind: the steps stay the same, and only the numbers change.
#
# Small decks also give us the best test of a formula: list every hand, and count. Here is a deck of 3 kinds in 3 suits.
# A hand's *pattern* says how many cards it has of each kind, so a full house is `[2, 3]` and two pair is `[1, 2, 2]`.

# %% id="worked_listing"
from collections import Counter
from itertools import combinations, product

# Every (kind, suit): ("Q", "c"), ("Q", "d") and so on.
tiny_deck = product("QKA", "cdh")

tiny_patterns = []
for tiny_hand in combinations(tiny_deck, 5):
    # For example, the kinds Q Q Q K K give the counts {"Q": 3, "K": 2} and the pattern [2, 3].
    tiny_kinds = [kind for kind, suit in tiny_hand]
    cards_per_kind = Counter(tiny_kinds)
    tiny_patterns.append(sorted(cards_per_kind.values()))

print(len(tiny_patterns), "hands")
print(tiny_patterns.count([2, 3]), "full houses")
print(tiny_patterns.count([1, 2, 2]), "two-pair hands")


# %% [markdown] id="any_deck_text"
# Define two functions, worth 2 points each. A deck has one card for each of `n_ranks` kinds in each of `n_suits` suits,
# and a hand still has five cards. Each function **returns** one exact count:
#
# - `full_houses(n_ranks, n_suits)`: the number of hands with exactly three cards of one kind and two of another.
# - `two_pairs(n_ranks, n_suits)`: the number of hands with exactly two cards of one kind, two of another and one of a third.
#
# | Deck | `full_houses` | `two_pairs` |
# |---|---|---|
# | `(13, 4)` | 3,744 | 123,552 |
# | `(3, 3)` | 18 | 81 |
#
# They must handle every deck with **2 to 20 kinds and 2 to 10 suits**, and return 0 where the deck is too small to make
# the hand. The largest deck has over two billion hands, so use a formula: listing them would run out of time.
#
# With five or more suits, five of a kind becomes possible. It is a category of its own, and counts as neither a full house
# nor two pair. Flushes need no special care: no card occurs twice in a deck, so a hand with a pair is never all in one suit.
#
# *Hint: go back to the verbal models, and ask where each number came from. Take care with the 4s:
# C(4, 1) and C(4, 3) are equal, but C(5, 1) and C(5, 3) are not. `comb(n, k)` is 0 when `k` is larger than `n`.*

# %% answer="any_deck"
def full_houses(n_ranks, n_suits):
    """The number of full houses in a deck of n_ranks kinds and n_suits suits."""
    ### BEGIN SOLUTION
    triples = n_ranks * comb(n_suits, 3)
    pairs_of_another_kind = (n_ranks - 1) * comb(n_suits, 2)
    return triples * pairs_of_another_kind
    ### END SOLUTION


def two_pairs(n_ranks, n_suits):
    """The number of two-pair hands in a deck of n_ranks kinds and n_suits suits."""
    ### BEGIN SOLUTION
    both_pairs = comb(n_ranks, 2) * comb(n_suits, 2) ** 2
    singles_of_a_third_kind = (n_ranks - 2) * n_suits
    return both_pairs * singles_of_a_third_kind
    ### END SOLUTION


# %% test="test_any_deck_examples" points=0
# Check: full_houses and two_pairs get the examples right
@nbchecks.test("full_houses", "two_pairs", passed="These examples pass. The hidden tests try many more.")
def _():
    nbchecks.number(nbchecks.call("full_houses", 13, 4), 3_744)
    nbchecks.number(nbchecks.call("full_houses", 3, 3), 18)
    nbchecks.number(nbchecks.call("two_pairs", 13, 4), 123_552)
    nbchecks.number(nbchecks.call("two_pairs", 3, 3), 81)


# %% test="test_full_houses_ranks" points=0.5
# full_houses with four suits and any number of kinds (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("full_houses")
def _():
    __check_decks("full_houses", __DECKS_OF_FOUR_SUITS, __full_houses, __FULL_HOUSE_SLIPS)
### END HIDDEN TESTS


# %% test="test_full_houses_suits" points=1
# full_houses with other numbers of suits (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("full_houses")
def _():
    __check_decks("full_houses", __DECKS_OF_OTHER_SUITS, __full_houses, __FULL_HOUSE_SLIPS)
### END HIDDEN TESTS


# %% test="test_full_houses_smallest" points=0.5
# full_houses with only two kinds or two suits (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("full_houses")
def _():
    __check_decks("full_houses", __SMALLEST_DECKS, __full_houses, __FULL_HOUSE_SLIPS)
### END HIDDEN TESTS


# %% test="test_two_pairs_ranks" points=0.5
# two_pairs with four suits and any number of kinds (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("two_pairs")
def _():
    __check_decks("two_pairs", __DECKS_OF_FOUR_SUITS, __two_pairs, __TWO_PAIR_SLIPS)
### END HIDDEN TESTS


# %% test="test_two_pairs_suits" points=1
# two_pairs with other numbers of suits (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("two_pairs")
def _():
    __check_decks("two_pairs", __DECKS_OF_OTHER_SUITS, __two_pairs, __TWO_PAIR_SLIPS)
### END HIDDEN TESTS


# %% test="test_two_pairs_smallest" points=0.5
# two_pairs with only two kinds or two suits (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("two_pairs")
def _():
    __check_decks("two_pairs", __SMALLEST_DECKS, __two_pairs, __TWO_PAIR_SLIPS)
### END HIDDEN TESTS

# %% [markdown] id="closing"
# ## Next
#
# Counting gave exact answers here because five cards and one player make a tidy problem. The chance that two cards win a
# game of hold'em against several opponents is far harder to count. In the next assignment, `whowin`, you will estimate it by
# simulation instead.
