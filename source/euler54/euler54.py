# %% [markdown] id="intro"
# # Which poker hand wins?
#
# Two players each hold five cards. A person can tell who wins at a glance. In this assignment you teach a
# computer to do it, and then let it judge a thousand deals.
#
# **You will learn** to turn text into data, to turn a page of rules into code, to compare things that are
# ranked on several keys, and to hunt for the rare cases in which a program that looks right is wrong.
#
# **20 points, about two hours.** You need strings, lists, dictionaries, loops and functions.
#
# | Question | You define | Points |
# |---|---|---|
# | 1 | `parse_hand` | 2 |
# | 2 | `hand_category` | 6 |
# | 3 | `winner` | 9 |
# | 4 | `count_player1_wins` | 2 |
# | 5 | `player1_wins` | 1 |
#
# **How to work.** In each answer cell, replace the `raise NotImplementedError` line with your code. You may
# add functions and cells of your own. Your functions are given valid input only, spelled as in the examples.
# The last cell tells you whether you are ready to hand in.
#
# **Checks and hidden tests.** Under each answer is a check. Run it, and read what it prints: you need not read its
# code. It carries no points, and tries only a few examples or the form of your answer. The points come from hidden tests, which run
# after you hand in.
#
# **What you may use.** Python's standard library, NumPy, and your own earlier answers. Judging the hands is
# the exercise, so do not use the course's `poker_helpers` or any other poker library here: an answer that does
# is set aside for your instructor to review.
#
# This assignment follows [Project Euler, problem 54](https://projecteuler.net/problem=54), which is also the
# source of the five worked deals. **Two of our rules go beyond that problem: an ace can play low, in A-2-3-4-5,
# and a deal can be a tie.** A program can get Project Euler's answer with neither. Here both are tested.

# %% [markdown] id="rules"
# ## The rules
#
# ### Cards
#
# A card is written as two characters, its rank and then its suit: `5H` is the five of hearts and `TC` is the
# ten of clubs. The suits are `C` (clubs), `D` (diamonds), `H` (hearts) and `S` (spades). No suit is better than
# another. Each rank has a **value**:
#
# | Rank | `2` to `9` | `T` (ten) | `J` (jack) | `Q` (queen) | `K` (king) | `A` (ace) |
# |---|---|---|---|---|---|---|
# | Value | 2 to 9 | 10 | 11 | 12 | 13 | 14 |
#
# A **hand** is five cards with single spaces between them, such as `"5H KD 6S 5C 7S"`. **The cards of a hand
# come in no particular order.** A **deal** is two hands from one deck, so no card appears in it twice.
#
# ### The ten categories
#
# From weakest to strongest. A hand belongs to the strongest category that it fits.
#
# | Category | What it takes | Example |
# |---|---|---|
# | High Card | None of the others | `KD JS 8C 6H 3D` |
# | One Pair | Two cards of one value | `9C 9H AD 7S 4C` |
# | Two Pair | Two cards of one value and two of another | `JC JS 4D 4H 8S` |
# | Three of a Kind | Three cards of one value | `6C 6D 6S QH 3C` |
# | Straight | Five values in a row | `9D 8C 7H 6S 5D` |
# | Flush | Five cards of one suit | `QH TH 7H 4H 2H` |
# | Full House | Three cards of one value and two of another | `8C 8D 8H KS KC` |
# | Four of a Kind | Four cards of one value | `3C 3D 3H 3S JD` |
# | Straight Flush | Five values in a row, all of one suit | `TS 9S 8S 7S 6S` |
# | Royal Flush | Ten, jack, queen, king and ace of one suit | `AD KD QD JD TD` |
#
# **An ace plays high or low in a straight.** T-J-Q-K-A is the highest straight. A-2-3-4-5 is the lowest: its ace
# counts as 1, so its top card is the five. The same goes for a straight flush. Nothing wraps round: Q-K-A-2-3 is
# no straight. Everywhere else the ace is high. The low ace is easy to miss: Project Euler's problem does not have it.
#
# ### Who wins
#
# 1. The stronger category wins, whatever the values.
# 2. Within a category, compare **the values that make the category**: the pair; the higher pair and then the
#    lower pair; the three of a kind (in a full house too); the four of a kind; the top card of a straight or a
#    straight flush.
# 3. If those are equal, compare **the other cards**, called *kickers*, from the highest down. The first
#    difference decides. Two flushes, or two high-card hands, are compared in this way on all five cards.
# 4. If there is still no difference, the deal is a **tie**. Suits never break it. Project Euler's deals have no ties; ours can.
#
# ### Five worked deals
#
# | Deal | Player 1 | Player 2 | Winner |
# |---|---|---|---|
# | 1 | `5H 5C 6S 7S KD`<br>Pair of Fives | `2C 3S 8S 8D TD`<br>Pair of Eights | Player 2 |
# | 2 | `5D 8C 9S JS AC`<br>High Card, Ace | `2C 5C 7D 8S QH`<br>High Card, Queen | Player 1 |
# | 3 | `2D 9C AS AH AC`<br>Three Aces | `3D 6D 7D TD QD`<br>Flush in Diamonds | Player 2 |
# | 4 | `4D 6S 9H QH QC`<br>Pair of Queens, Nine kicker | `3D 6D 7H QD QS`<br>Pair of Queens, Seven kicker | Player 1 |
# | 5 | `2H 2D 4C 4D 4S`<br>Full House, Fours over Twos | `3C 3D 3S 9S 9D`<br>Full House, Threes over Nines | Player 1 |
#
# Deals 1 and 5 repay a second look: in both, the loser holds the highest card on the table. Deal 3 is settled by
# rule 1, and deal 4 goes all the way to rule 3.
#
# Run the next two cells. They load the checks and list the names of the categories. Your answers may use that list.

# %% id="setup"
import nbchecks

# Weakest first.
CATEGORIES = [
    "High Card",
    "One Pair",
    "Two Pair",
    "Three of a Kind",
    "Straight",
    "Flush",
    "Full House",
    "Four of a Kind",
    "Straight Flush",
    "Royal Flush",
]


# %% [markdown] id="parse_hand_question"
# ## Question 1: read a hand (2 points)
#
# Text is good for people and awkward for comparing: in the alphabet, `"A"` comes before `"K"` and `"T"` after
# `"Q"`. So the first job is to turn ranks into numbers.
#
# **Define `parse_hand(text)`.** It takes a hand as a string and returns a **list of five tuples**
# `(value, suit)`, in the order in which the cards were given. The value is an `int` from 2 to 14 (the ace is
# always 14 here) and the suit is its capital letter.
#
# ```python
# >>> parse_hand("5H TC 2S AD 9H")
# [(5, 'H'), (10, 'C'), (2, 'S'), (14, 'D'), (9, 'H')]
# ```
#
# *Hint:* `text.split()` gives the five cards, and `card[0]` is a card's rank. A dictionary can turn a rank into
# its value.

# %% answer="parse_hand"
def parse_hand(text):
    """Return the cards of a hand as a list of (value, suit) tuples, in the order given."""
    ### BEGIN SOLUTION
    value_of = {rank: value for value, rank in enumerate("23456789TJQKA", start=2)}
    return [(value_of[rank], suit) for rank, suit in text.split()]
    ### END SOLUTION


# %% test="test_parse_hand_example" points=0
# Check: the example from the question
@nbchecks.test("parse_hand", passed="This example passes. The hidden tests try many more.")
def _():
    got = nbchecks.call("parse_hand", "5H TC 2S AD 9H")
    nbchecks.equal(got, [(5, "H"), (10, "C"), (2, "S"), (14, "D"), (9, "H")])


# %% test="test_helpers" points=0
# Helpers for the hidden tests
### BEGIN HIDDEN TESTS
# Under stock nbgrader the tests share the student's names. So each name here starts with two underscores,
# which no answer's does, and built-ins that students like to rebind, such as `sum`, are reached by `__py`.
#
# Every test stands alone. Its hands are drawn at random, but are the same at each run.
import builtins as __py
import collections as __collections
import functools as __functools
import itertools as __itertools
import numbers as __numbers
import operator as __operator
import random as __random

# ---------- Hands and deals ----------

__ACE_DOWN = "AKQJT98765432"
__TRUE_VALUE = {rank: 14 - place for place, rank in enumerate(__ACE_DOWN)}
__LOW_ACE = "5432A"


def __with_kickers(groups):
    """Each group of ranks, such as "99", filled up to five with other ranks in every possible way."""
    filled = []
    for group in groups:
        others = [rank for rank in __ACE_DOWN if rank not in group]
        filled += [group + "".join(kickers) for kickers in __itertools.combinations(others, 5 - len(group))]
    return filled


__IN_A_ROW = [__ACE_DOWN[top : top + 5] for top in range(9)]
__NOT_IN_A_ROW = [ranks for ranks in __with_kickers([""]) if ranks not in [*__IN_A_ROW, "A5432"]]

# The ranks of each category's hands, strongest first. They stand in the order that breaks a tie: "99K72" is a
# pair of nines. A-2-3-4-5 is left out, since it has tests of its own.
__RANKS_OF = {
    "High Card": __NOT_IN_A_ROW,
    "One Pair": __with_kickers(2 * rank for rank in __ACE_DOWN),
    "Two Pair": __with_kickers(2 * high + 2 * low for high, low in __itertools.combinations(__ACE_DOWN, 2)),
    "Three of a Kind": __with_kickers(3 * rank for rank in __ACE_DOWN),
    "Straight": __IN_A_ROW,
    "Flush": __NOT_IN_A_ROW,
    "Full House": [3 * three + 2 * pair for three, pair in __itertools.permutations(__ACE_DOWN, 2)],
    "Four of a Kind": __with_kickers(4 * rank for rank in __ACE_DOWN),
    "Straight Flush": __IN_A_ROW[1:],
    "Royal Flush": __IN_A_ROW[:1],
}
__WEAKEST_FIRST = [*__RANKS_OF]

# A hand of each category that has nothing tricky about it, to measure others against.
__PLAIN_RANKS = {
    "High Card": "J8642",
    "One Pair": "44J82",
    "Two Pair": "JJ448",
    "Three of a Kind": "888J3",
    "Straight": "98765",
    "Flush": "Q9753",
    "Full House": "TTT55",
    "Four of a Kind": "77772",
    "Straight Flush": "65432",
    "Royal Flush": "AKQJT",
}

__Hand = __collections.namedtuple("__Hand", "category ranks text")
__Deal = __collections.namedtuple("__Deal", "better worse")  # two hands, which may also be equally good


def __hand(category, ranks, taken=(), seed=0):
    """A hand with these ranks, in random suits and order. It holds none of the cards `taken`."""
    rng = __random.Random(f"{category} {ranks} {taken} {seed}")
    is_flush = "Flush" in category
    most_of_a_suit = 3 if ranks == __PLAIN_RANKS[category] else 4  # A plain hand is not nearly a flush.
    while True:
        suits = 5 * rng.choice("CDHS") if is_flush else rng.choices("CDHS", k=5)
        cards = [rank + suit for rank, suit in zip(ranks, suits, strict=True)]
        has_five_free_cards = len({*cards} - {*taken}) == 5
        is_mixed = __py.all(suits.count(suit) <= most_of_a_suit for suit in suits)
        if has_five_free_cards and (is_flush or is_mixed):
            rng.shuffle(cards)
            return __Hand(category, ranks, " ".join(cards))


def __rival_for(hand, category, ranks):
    """A hand with these ranks from the same deck as `hand`, or None if too few cards are left for it."""
    taken = hand.text.split()
    if __py.any((hand.ranks + ranks).count(rank) > 4 for rank in ranks):
        return None
    suits_in_use = {card[1] for card in taken if card[0] in ranks}
    if "Flush" in category and len(suits_in_use) == 4:
        return None
    return __hand(category, ranks, taken)


def __deals(better_category, worse_category, pairs_of_ranks):
    """A deal for each pair of ranks, the better hand's first. Any that one deck cannot hold is left out."""
    deals = []
    for better_ranks, worse_ranks in pairs_of_ranks:
        better = __hand(better_category, better_ranks)
        worse = __rival_for(better, worse_category, worse_ranks)
        if worse:
            deals.append(__Deal(better, worse))
    return deals


def __plain_deals(pairs_of_categories):
    """For each pair of categories, the weaker first, a deal between their plain hands."""
    deals = []
    for worse, better in pairs_of_categories:
        deals += __deals(better, worse, [(__PLAIN_RANKS[better], __PLAIN_RANKS[worse])])
    return deals


def __grouped(all_ranks, length):
    """Lists of the ranks whose first `length` letters are the same."""
    first_letters = __operator.itemgetter(__py.slice(length))
    return [[*group] for _, group in __itertools.groupby(all_ranks, first_letters)]


def __sample_ranks(category, size):
    """The ranks of some hands of a category, in which each leading rank comes about equally often."""
    rng = __random.Random(category)
    by_leading_rank = __itertools.cycle(__grouped(__RANKS_OF[category], 1))
    return [rng.choice(__py.next(by_leading_rank)) for _ in range(size)]


@__functools.cache
def __sample_hands(category):
    """Some hands of a category."""
    all_ranks = __sample_ranks(category, 52)
    return [__hand(category, ranks, seed=number) for number, ranks in enumerate(all_ranks)]


# ---------- Hands that are nearly a straight or a flush ----------

__WRAPPING = ["AKQJ2", "AKQ32", "AK432", "A9752", "A6432", "A6532"]
__WITH_A_GAP = ["75432", "T9765", "K8765", "KQJT8", "AQJT9", "AKQT9", "AKQJ9"]
__NEARLY_IN_A_ROW = {
    "High Card": __WRAPPING + __WITH_A_GAP,
    "Flush": __WRAPPING + __WITH_A_GAP,
    "One Pair": ["99875", "66T87", "TTAKJ", "88976", "22543", "AAKQJ", "AA432", "55A32"],
    "Two Pair": ["99557", "33224", "AAKKQ"],
    "Three of a Kind": ["77795", "22243", "KKKAQ"],
}


def __near_straights():
    """Hands whose values are nearly five in a row."""
    return [__hand(category, ranks) for category, choices in __NEARLY_IN_A_ROW.items() for ranks in choices]


def __near_flushes():
    """Hands with four cards of one suit, and the odd card in each place."""
    hands = []
    for suits in ["DHHHH", "CSCCC", "DDHDD", "SSSCS", "HHHHS"]:
        for category, ranks in [("High Card", "KJ853"), ("High Card", "6Q39T"), ("Straight", "98765")]:
            cards = [rank + suit for rank, suit in zip(ranks, suits, strict=True)]
            hands.append(__Hand(category, ranks, " ".join(cards)))
    return hands


def __low_ace_hands():
    """A-2-3-4-5 in several orders, and as a straight flush."""
    texts = ["AD 2H 3S 4C 5D", "5H 4H 3C 2S AH", "2C 3D 4D 5S AS", "3C AH 5C 2D 4S", "4H 2S 5D AC 3H"]
    return [__Hand("Straight", __LOW_ACE, text) for text in texts] + [__hand("Straight Flush", __LOW_ACE)]


def __cause_of_false_straights(hands):
    """The hint for hands that are taken for straights."""
    if __py.all({"A", "2"} <= {*hand.ranks} for hand in hands):
        return "A straight does not wrap round. The only one with an ace and a two is A-2-3-4-5."
    return "A straight needs five different values in a row, with no gap."


def __cause_of_false_flushes(hands):
    """The hint for hands that are taken for flushes."""
    most_of_a_suit = [__py.max(hand.text.count(suit) for suit in "CDHS") for hand in hands]
    if {*most_of_a_suit} == {4}:
        return "A flush needs all five cards in one suit. Four are not enough."
    return "A flush needs all five cards in one suit."


# ---------- Scoring ----------


def __credit_for(share_wrong):
    """The share of a test's points that an answer keeps, if it gets this share of the cases wrong."""
    for most_wrong, credit in [(0.02, 0.8), (0.08, 0.6), (0.18, 0.4), (0.32, 0.2)]:
        if share_wrong <= most_wrong:
            return credit
    return 0


def __results_of(name, cases):
    """What a function returns for each tuple of arguments. It is None for a crash, or no text or number."""

    def alone(arguments):
        try:
            return nbchecks.call(name, *arguments).value
        except Exception:
            return None

    try:
        results = [got.value for got in nbchecks.calls(name, cases)]
    except Exception:  # A crash ends them all, so take them one by one.
        results = [alone(arguments) for arguments in cases]
    return [result if isinstance(result, __py.str | __numbers.Real) else None for result in results]


# ---------- parse_hand ----------


def __read_hand(text):
    """What `parse_hand` gives, and the values and suits in it. Its exact form is judged in one test only."""
    got = nbchecks.call("parse_hand", text)

    def has_length(value, length):
        return isinstance(value, __py.list | __py.tuple) and len(value) == length

    is_five_pairs = has_length(got.value, 5) and __py.all(has_length(card, 2) for card in got.value)
    got.require(is_five_pairs, expected="a list of five (value, suit) tuples")
    values, suits = [], []
    for value, suit in got.value:
        if f"{value}".upper() in ["C", "D", "H", "S"]:
            value, suit = suit, value
        values.append(value)
        suits.append(f"{suit}")
    return got, values, suits


def __same_items(found, right):
    """Whether two lists of five hold the same, in any order."""
    return __py.all(found.count(item) == right.count(item) for item in right)


# ---------- hand_category ----------

# What to say of a category that an answer does not see, and of one that it sees where it is not.
__WHAT_MAKES = {
    "One Pair": "Two cards of one value, with three other values, are One Pair.",
    "Two Pair": "Two Pair is two values that occur twice each.",
    "Three of a Kind": "Three cards of one value, with two cards that differ, are Three of a Kind.",
    "Straight": "Five values in a row, in mixed suits, are a Straight.",
    "Flush": "Five cards of one suit, whose values are not in a row, are a Flush.",
    "Full House": "Three cards of one value and two of another are a Full House.",
    "Four of a Kind": "Four cards of one value are Four of a Kind.",
    "Straight Flush": "Five values in a row and of one suit, up to king high, are a Straight Flush.",
    "Royal Flush": "T-J-Q-K-A of any one suit is a Royal Flush.",
}
__WHAT_IT_NEEDS = {
    "One Pair": "One Pair needs two cards of one value.",
    "Two Pair": "Two Pair needs two different values that occur twice each.",
    "Three of a Kind": "Three of a Kind needs three cards of one value.",
    "Full House": "A Full House needs three cards of one value, and two of another.",
    "Four of a Kind": "Four of a Kind needs four cards of one value.",
    "Straight Flush": "A Straight Flush needs both: five values in a row, and one suit.",
    "Royal Flush": "A Royal Flush needs T, J, Q, K and A, all of one suit.",
}
# And what to say of a straight with an ace, to an answer that sees the nearest straight without one.
__NEAREST_WITHOUT_ACE = {"AKQJT": "KQJT9", __LOW_ACE: "65432"}
__ACE_IN_A_STRAIGHT = {
    "AKQJT": "T-J-Q-K-A is a Straight: the ace plays high, and only one suit would make it royal.",
    __LOW_ACE: "A-2-3-4-5 is the lowest Straight, or in one suit Straight Flush: the ace may play low.",
}


def __names_of(hands):
    """What `hand_category` calls each hand."""
    return __results_of("hand_category", [(hand.text,) for hand in hands])


def __understood(name):
    """The category that a name stands for, whatever its capitals and plural. Otherwise the name itself."""
    for category in __WEAKEST_FIRST:
        if f"{name}".lower().rstrip("s") == category.lower():
            return category
    return name


def __misnamed(hands):
    """Each hand that `hand_category` puts in the wrong category, with that name. Spelling does not count."""
    names = [name if name in __RANKS_OF else __understood(name) for name in __names_of(hands)]
    return {hand: name for hand, name in zip(hands, names, strict=True) if name != hand.category}


def __misspelled():
    """The hands of all the tests for which `hand_category` has the right name, but not its exact spelling."""
    hands = [hand for category in __WEAKEST_FIRST for hand in __sample_hands(category)]
    hands += __near_straights() + __near_flushes() + __low_ace_hands()
    names = zip(hands, __names_of(hands), strict=True)
    return [hand for hand, name in names if name != hand.category and __understood(name) == hand.category]


def __check_names(hands, most_credit=1):
    """`hand_category` must name these hands. The fewer it gets wrong, the more points it keeps."""
    misnamed = __misnamed(hands)
    if not misnamed:
        return
    assert __misnamed(hands) == misnamed, "`hand_category` gives different results for the same hand."
    share_wrong = __py.sum(hand in misnamed for hand in hands) / len(hands)
    nbchecks.credit(__py.min(__credit_for(share_wrong), most_credit))
    hand = [*misnamed][0]
    got = nbchecks.call("hand_category", hand.text)  # which raises a crash again
    got.fail(__cause_of_name(hand, misnamed), expected=__py.repr(hand.category))


def __cause_of_name(hand, misnamed):
    """The hint for one of the `misnamed` hands. It names a slip only if those like it all show that slip."""
    name = misnamed[hand]
    if name not in __RANKS_OF:
        return "Return a name from CATEGORIES, spelled exactly."
    alike = [other for other, its_name in misnamed.items() if its_name == name]
    is_too_strong = __WEAKEST_FIRST.index(name) > __WEAKEST_FIRST.index(hand.category)
    if is_too_strong and (name == "Flush" or (hand.category, name) == ("Straight", "Straight Flush")):
        plain_hand = __hand(hand.category, __PLAIN_RANKS[hand.category])
        return __cause_of_false_flushes([*alike, *__misnamed([plain_hand])])

    def in_rising_order(one):
        cards = __py.sorted(one.text.split(), key=lambda card: __TRUE_VALUE[card[0]])
        return one._replace(text=" ".join(cards))

    if len(alike) >= 3 and not __misnamed([in_rising_order(other) for other in alike]):
        return "It is right when the cards come in rising order. Sort the values first."
    is_straight_with_ace = "Straight" in hand.category and hand.ranks in __ACE_IN_A_STRAIGHT
    if is_straight_with_ace and not __misnamed([__hand(hand.category, __NEAREST_WITHOUT_ACE[hand.ranks])]):
        return __ACE_IN_A_STRAIGHT[hand.ranks]
    if not is_too_strong:
        return __WHAT_MAKES[hand.category]
    if name == "Straight" or (hand.category, name) == ("Flush", "Straight Flush"):
        return __cause_of_false_straights(alike)
    return __WHAT_IT_NEEDS[name]


# ---------- winner ----------

# Deals that one rule decides. `cause` takes the misjudged ones, and gives a hint if they single one out.
__Rule = __collections.namedtuple("__Rule", "deals cause")
__WrongCall = __collections.namedtuple("__WrongCall", "hands expected result")


def __misjudged(deals):
    """Each deal that `winner` gets wrong, with the better hand in either seat, and that call."""
    trials = []
    for deal in deals:
        better, worse = deal
        is_tie = (better.category, better.ranks) == (worse.category, worse.ranks)
        trials.append((deal, (better.text, worse.text), 0 if is_tie else 1))
        trials.append((deal, (worse.text, better.text), 0 if is_tie else 2))
    results = __results_of("winner", [hands for _, hands, _ in trials])
    misjudged = {}
    for (deal, hands, expected), result in zip(trials, results, strict=True):
        if result != expected:
            misjudged.setdefault(deal, __WrongCall(hands, expected, result))
    return misjudged


def __excused(misjudged):
    """Those of the misjudged deals that have cost points already, since `hand_category` misnames a hand.

    The two functions often share a helper. Nothing is excused unless both of them mostly work.
    """
    hands = [hand for deal in misjudged for hand in deal]
    names = __py.dict(zip(hands, __names_of(hands), strict=True))

    def is_to_blame(hand, call):
        if names[hand] in __RANKS_OF:
            return names[hand] != hand.category
        # What names no category can crash `winner`, but does not make it prefer the wrong hand.
        return call.result is None

    excused = {deal for deal, call in misjudged.items() if __py.any(is_to_blame(hand, call) for hand in deal)}
    return excused if excused and __both_mostly_work() else __py.set()


@__functools.cache  # One slip fails many tests, which would each ask this again.
def __both_mostly_work():
    """Whether `hand_category` is mostly right on seven categories, and `winner` on the order of those."""
    known = []
    for category in __WEAKEST_FIRST:
        hands = __sample_hands(category)
        misnamed = __misnamed(hands)
        if __py.sum(hand in misnamed for hand in hands) < len(hands) / 2:
            known.append(category)
    if len(known) < 7:
        return False
    deals = __plain_deals(__itertools.combinations(known, 2))
    return len(__misjudged(deals)) < len(deals) / 2


def __check_winner(*rules):
    """`winner` must judge these rules' deals. The fewer it gets wrong, the more points it keeps.

    Each rule counts a quarter as much as the one before, since it decides about that many fewer real deals.
    """
    misjudged = __misjudged([deal for rule in rules for deal in rule.deals])
    if not misjudged:
        return
    is_steady = __misjudged([*misjudged]) == misjudged
    assert is_steady, "`winner` gives different results for the same deal."

    charged = misjudged.keys() - __excused(misjudged)
    if not charged:
        # The test fails at no cost, so that later questions are also tried with a right `winner`.
        nbchecks.credit(1)
        raise AssertionError("It errs only on hands that `hand_category` misnames. That costs nothing here.")

    wrong_by_rule = [[deal for deal in rule.deals if deal in charged] for rule in rules]
    weights = [0.25**place for place in range(len(rules))]
    share_wrong = 0
    for rule, wrong, weight in zip(rules, wrong_by_rule, weights, strict=True):
        share_wrong += weight / __py.sum(weights) * len(wrong) / len(rule.deals)
    nbchecks.credit(__credit_for(share_wrong))

    for rule, wrong in zip(rules, wrong_by_rule, strict=True):
        if wrong and misjudged[wrong[0]].result in (0, 1, 2):
            __fail_on(wrong[0], misjudged, rule.cause(wrong))
        elif wrong:
            __fail_on(wrong[0], misjudged, "Return the number 1, 2 or 0.")


def __deciding_ranks(deal):
    """The first ranks in which two hands of one category differ, the better hand's first."""
    pairs = zip(deal.better.ranks, deal.worse.ranks, strict=True)
    return __py.next((high, low) for high, low in pairs if high != low)


def __fail_on(deal, misjudged, hint):
    """Fail the test with the wrong call on this deal, and say what decides the deal."""
    call = misjudged[deal]
    if call.expected == 0:
        reason = "the two hands are equally good"
    elif deal.better.category != deal.worse.category:
        reason = f"{deal.better.category} beats {deal.worse.category}"
    else:
        high, low = __deciding_ranks(deal)
        reason = f"both hands are {deal.better.category} and {high} beats {low}"
    got = nbchecks.call("winner", *call.hands)  # which raises a crash again
    got.fail(hint, expected=f"{call.expected}, as {reason}")


# ---------- winner: the stronger category ----------


def __against_weaker(category):
    """The rule that a hand of this category beats those of all weaker ones."""
    weaker = __WEAKEST_FIRST[: __WEAKEST_FIRST.index(category)]
    ranks = __sample_ranks(category, 39)
    deals = []
    for turn, other in enumerate(weaker):
        rng = __random.Random(f"{category} {other}")
        pairs = [(better, rng.choice(__RANKS_OF[other])) for better in ranks[turn :: len(weaker)]]
        closest = __RANKS_OF[category][-1], __RANKS_OF[other][0]
        deals += __deals(category, other, [*pairs, closest])
    return __Rule(deals, __cause_between_categories)


def __cause_between_categories(wrong):
    """The hint for deals in which the weaker category has won, if further deals single one out."""
    if __lets_values_outweigh_categories():
        return "The stronger category wins, whatever the values."
    hand = wrong[0].better
    among_common_categories = __plain_deals(__itertools.pairwise(__WEAKEST_FIRST[:4]))
    if __misjudged(among_common_categories) or not __is_underrated(hand):
        return ""
    is_straight_with_ace = "Straight" in hand.category and hand.ranks in __ACE_IN_A_STRAIGHT
    if is_straight_with_ace and not __is_underrated(__hand(hand.category, __NEAREST_WITHOUT_ACE[hand.ranks])):
        return __ACE_IN_A_STRAIGHT[hand.ranks]
    return __WHAT_MAKES[hand.category]


@__functools.cache
def __lets_values_outweigh_categories():
    """Whether `winner` gets the common categories right only while the stronger has the higher cards."""
    low_ranks = {
        "High Card": ["97532", "86432", "97642"],
        "One Pair": ["22975", "33864", "22863"],
        "Two Pair": ["33229", "44228", "44337"],
        "Three of a Kind": ["22297", "33384", "22286"],
    }
    high_ranks = {
        "High Card": ["AKQ97", "AKJ86", "AQJ95"],
        "One Pair": ["AAK97", "AAQJ6", "KKAQ5"],
        "Two Pair": ["AAKK7", "AAQQ6", "KKQQ5"],
        "Three of a Kind": ["AAAK7", "AAAQ6", "KKKQ5"],
    }
    n_outweighed = 0
    for worse, better in __itertools.pairwise(low_ranks):
        easy = __deals(better, worse, zip(high_ranks[better], low_ranks[worse], strict=True))
        hard = __deals(better, worse, zip(low_ranks[better], high_ranks[worse], strict=True))
        if __misjudged(easy):
            return False
        n_outweighed += len(__misjudged(hard)) == len(hard)
    return n_outweighed >= 2


def __is_underrated(hand):
    """Whether `winner` lets a hand lose to the plain hands of two or more weaker categories."""
    weaker = __WEAKEST_FIRST[: __WEAKEST_FIRST.index(hand.category)]
    rivals = [__rival_for(hand, category, __PLAIN_RANKS[category]) for category in weaker]
    return len(__misjudged([__Deal(hand, rival) for rival in rivals if rival])) >= 2


def __no_better_than_they_are(hands, cause):
    """The rule that these near misses lose to a hand that they would beat as a straight or a flush."""

    def against_rival(hand):
        is_weak = hand.category not in ["Straight", "Flush"]
        rival = ("Three of a Kind", "AAA86") if is_weak else ("Full House", "JJJ44")
        if is_weak and hand.ranks.count("A") > 1:
            rival = "Three of a Kind", "88863"
        return __Deal(__rival_for(hand, *rival), hand)

    def cause_if_plain_hands_lose(wrong):
        categories = __py.sorted({deal.worse.category for deal in wrong})
        plain_deals = [against_rival(__hand(category, __PLAIN_RANKS[category])) for category in categories]
        has_low_cards = __py.any(not {*deal.worse.ranks} <= {*"AKQJT"} for deal in wrong)
        if __misjudged(plain_deals) or not has_low_cards or __lets_values_outweigh_categories():
            return ""
        return cause([deal.worse for deal in wrong])

    deals = [against_rival(hand) for hand in hands]
    return __Rule([deal for deal in deals if deal.better], cause_if_plain_hands_lose)


# ---------- winner: within a category ----------


def __tie_break(category, place, hint):
    """The rule that the rank at `place` in `__RANKS_OF` decides between two hands of a category."""
    rng = __random.Random(f"{category} {place}")
    # Each family agrees before `place`. It is a list of lists, one for each rank that stands there.
    families = [__grouped(family, place + 1) for family in __grouped(__RANKS_OF[category], place)]
    families = [family for family in families if len(family) > 1]
    rng.shuffle(families)

    # For each rank, the closest deal that it wins: all the later cards favour the other hand.
    closest = {}
    for family in families[:40]:
        for higher, lower in __itertools.pairwise(family):
            closest.setdefault(higher[0][place], (higher[-1], lower[0]))
    ordinary = []
    for _ in range(24):
        family = rng.choice(families)
        higher, lower = __py.sorted(rng.sample(range(len(family)), 2))
        ordinary.append((rng.choice(family[higher]), rng.choice(family[lower])))
    deals = __deals(category, category, [*ordinary, *closest.values()])

    def cause(wrong):
        if __misorders_ranks(category, place, *__deciding_ranks(wrong[0])):
            return "Two ranks are out of order. From the nine up they run 9, T, J, Q, K, A."
        # Neither a few stray results nor a hand whose category is missed show that the rule is to blame.
        is_to_blame = len(wrong) > len(deals) / 4 and not __is_underrated(wrong[0].better)
        return hint if is_to_blame else ""

    return __Rule(deals, cause)


def __misorders_ranks(category, place, high, low):
    """Whether `winner` errs on hands that differ in nothing but these ranks, and not with two digits."""
    possible = {*__RANKS_OF[category]}

    def differing_only_in(high, low):
        pairs = [(ranks, ranks.replace(high, low)) for ranks in __RANKS_OF[category] if ranks[place] == high]
        pairs = [(better, worse) for better, worse in pairs if worse in possible and low not in better]
        return __deals(category, category, pairs[:: len(pairs) // 3 + 1])

    suspects, digits = differing_only_in(high, low), differing_only_in("9", "8")
    if high not in "AKQJT" or not suspects or not digits:
        return False
    return len(__misjudged(suspects)) == len(suspects) and not __misjudged(digits)


def __ties():
    """The rule that two hands with the same category and values tie."""
    deals = __deals("Straight", "Straight", [(__LOW_ACE, __LOW_ACE)])
    for category in __WEAKEST_FIRST:
        deals += __deals(category, category, [(ranks, ranks) for ranks in __sample_ranks(category, 13)[::3]])
    hint = "The values and the category are the same, so it is a tie: return 0, in any suits."
    return __Rule(deals, lambda wrong: hint if len(wrong) > len(deals) / 4 else "")


def __compared_with(deals, like_deals, hint):
    """A rule whose hint is given only if `winner` is right on `like_deals`, which lack its one difficulty."""
    return __Rule(deals, lambda wrong: "" if __misjudged(like_deals) else hint)
### END HIDDEN TESTS


# %% test="test_parse_hand_numbers" points=0.5
# The ranks 2 to 9 and the suits (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("parse_hand")
def _():
    for text in ["8D 2D 5D 9S 7D", "7H 4C 9C 6H 3C", "3H 8S 3D 9H 3S", "7C 7D 7H 7S 2C"]:
        got, values, suits = __read_hand(text)
        right_values = [__TRUE_VALUE[rank] for rank, suit in text.split()]
        got.require(__same_items(values, right_values), "A value is the number shown, and is not text.")
        right_suits = [suit for rank, suit in text.split()]
        got.require(__same_items(suits, right_suits), "Each suit is its capital letter.")
### END HIDDEN TESTS


# %% test="test_parse_hand_faces" points=1
# Tens, jacks, queens, kings and aces (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("parse_hand")
def _():
    # Values that are all off by one amount, or digits left as text, cost the test above and not this one.
    _, twos, _ = __read_hand("2C 2D 2H 2S 3C")
    shifts = [0] + [shift for shift in (-2, -1, 1) if twos.count(2 + shift) == 4]
    for text in ["KS TS QC AS AH", "QD QS JS AD JD", "TD KD AC KH TH", "AD 2H 3S 4C 5D", "9S KH 2D JC 7H"]:
        got, values, _ = __read_hand(text)
        values = [__TRUE_VALUE[value] if value in [*"23456789"] else value for value in values]
        allowed = [[__TRUE_VALUE[rank] + shift for rank, suit in text.split()] for shift in shifts]
        is_right = __py.any(__same_items(values, right) for right in allowed)
        got.require(is_right, "T is 10, J is 11, Q is 12, K is 13 and A is always 14.")
### END HIDDEN TESTS


# %% test="test_parse_hand_order" points=0.5
# A list of tuples, in the order given (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("parse_hand")
def _():
    value_of = {}  # Wrong values cost other tests. Here each card need only keep its own, wherever it stands.
    orders = [*__itertools.permutations(["3S", "9C", "3D", "6H", "5C"])]
    for cards in orders[::7]:
        got, values, suits = __read_hand(" ".join(cards))
        for card, found, value, suit in zip(cards, got.value, values, suits, strict=True):
            has_types = isinstance(got.value, __py.list) and isinstance(found, __py.tuple)
            got.require(has_types and f"{found[1]}" == suit, "Return a list of (value, suit) tuples.")
            is_in_place = suit[:1].upper() == card[1] and value_of.setdefault(card, value) == value
            got.require(is_in_place, "Keep the cards in the order given: do not sort them.")
### END HIDDEN TESTS


# %% [markdown] id="hand_category_question"
# ## Question 2: name the category (6 points)
#
# Three facts settle a hand's category: how often each value occurs, whether the values make a straight, and
# whether the suits make a flush.
#
# **Define `hand_category(text)`.** It takes a hand as a string, with its cards in any order, and returns the
# name of its category: a **string, spelled exactly as in `CATEGORIES`**. You may use your `parse_hand`.
#
# ```python
# >>> hand_category("4C 2H 4D 2D 4S")
# 'Full House'
# ```
#
# *Hint:* count how many times each value occurs, and sort those counts. A `Counter` does the counting:
#
# ```python
# >>> from collections import Counter
# >>> Counter([4, 2, 4, 2, 4])
# Counter({4: 3, 2: 2})
# >>> sorted(Counter([4, 2, 4, 2, 4]).values())
# [2, 3]
# ```
#
# So a full house gives `[2, 3]`. What do the other categories give? Test for the strong categories first, and read
# the rule about aces once more before you write the test for a straight.

# %% answer="hand_category"
def hand_category(text):
    """Return the name of the strongest category that the hand fits."""
    ### BEGIN SOLUTION
    cards = parse_hand(text)
    values = sorted(value for value, suit in cards)
    counts = sorted(values.count(value) for value in set(values))
    flush = len({suit for value, suit in cards}) == 1
    straight = values == [values[0] + step for step in range(5)] or values == [2, 3, 4, 5, 14]

    if straight and flush:
        return "Royal Flush" if values[0] == 10 else "Straight Flush"
    if counts == [1, 4]:
        return "Four of a Kind"
    if counts == [2, 3]:
        return "Full House"
    if flush:
        return "Flush"
    if straight:
        return "Straight"
    if counts == [1, 1, 3]:
        return "Three of a Kind"
    if counts == [1, 2, 2]:
        return "Two Pair"
    if counts == [1, 1, 1, 2]:
        return "One Pair"
    return "High Card"
    ### END SOLUTION


# %% test="test_hand_category_examples" points=0
# Check: the ten examples from the table of categories, and a low ace
@nbchecks.test("hand_category", passed="These examples pass. The hidden tests try many more.")
def _():
    hands = ["KD JS 8C 6H 3D", "9C 9H AD 7S 4C", "JC JS 4D 4H 8S", "6C 6D 6S QH 3C", "9D 8C 7H 6S 5D"]
    hands += ["QH TH 7H 4H 2H", "8C 8D 8H KS KC", "3C 3D 3H 3S JD", "TS 9S 8S 7S 6S", "AD KD QD JD TD"]
    for hand, name in zip(hands, CATEGORIES, strict=True):
        nbchecks.equal(nbchecks.call("hand_category", hand), name)
    for hand, name in [("3S AH 5D 2C 4H", "Straight"), ("4C 2C AC 5C 3C", "Straight Flush")]:
        nbchecks.equal(nbchecks.call("hand_category", hand), name, "An ace can play low, in A-2-3-4-5.")


# %% test="test_hand_category_pairs" points=2.5
# High card, one pair, two pair and three of a kind, and the spelling of every name (2.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("hand_category", points=2.5)
def _():
    # Only this test minds the spelling, so that it costs once.
    misspelled = __misspelled()
    most_credit = 0.4 if misspelled else 1
    categories = ["High Card", "One Pair", "Two Pair", "Three of a Kind"]
    __check_names([hand for category in categories for hand in __sample_hands(category)], most_credit)
    if misspelled:
        nbchecks.credit(most_credit)
        got = nbchecks.call("hand_category", misspelled[0].text)
        nbchecks.equal(got, misspelled[0].category, "Return a name from CATEGORIES, spelled exactly.")
### END HIDDEN TESTS


# %% test="test_hand_category_full_house" points=0.75
# Full house and four of a kind (0.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("hand_category", points=0.75)
def _():
    __check_names(__sample_hands("Full House") + __sample_hands("Four of a Kind"))
### END HIDDEN TESTS


# %% test="test_hand_category_straights" points=1.25
# Straights and flushes (1.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("hand_category", points=1.25)
def _():
    __check_names(__sample_hands("Straight") + __sample_hands("Flush"))
### END HIDDEN TESTS


# %% test="test_hand_category_straight_flush" points=0.5
# Straight flush and royal flush (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("hand_category", points=0.5)
def _():
    __check_names(__sample_hands("Straight Flush") + __sample_hands("Royal Flush"))
### END HIDDEN TESTS


# %% test="test_hand_category_near_misses" points=0.5
# Hands that are nearly a straight or a flush (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("hand_category", points=0.5)
def _():
    __check_names(__near_straights() + __near_flushes())
### END HIDDEN TESTS


# %% test="test_hand_category_low_ace" points=0.5
# The ace as a low card (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("hand_category", points=0.5)
def _():
    __check_names(__low_ace_hands())
### END HIDDEN TESTS


# %% [markdown] id="winner_question"
# ## Question 3: judge a deal (9 points)
#
# Most deals are settled by category, or by the value of a pair. A program that stops there gets nearly every
# deal right and is still wrong. The hidden tests try every category against every other, and every step of the
# rules under "Who wins", with the better hand in either seat. The more deals it gets wrong, the more points that
# costs. A hand that your `hand_category` misnames is not charged again here, so long as that function mostly works.
#
# **Define `winner(hand1, hand2)`.** It takes two hands as strings, with their cards in any order, and returns
# an **`int`: 1 if the first hand wins, 2 if the second wins, and 0 for a tie**. You may use your earlier answers.
# How you represent the strength of a hand is up to you.
#
# ```python
# >>> winner("5H 5C 6S 7S KD", "2C 3S 8S 8D TD")
# 2
# >>> winner("9C 9D KH 7S 2C", "2D KS 9H 7C 9S")
# 0
# >>> winner("AH 2S 3C 4D 5H", "2D 3H 4S 5C 6D")  # the ace plays low
# 2
# ```
#
# *Hint:* Python compares two lists, or two tuples, as poker compares two hands: item by item, until the first
# difference. So `[1, 12, 9, 6] > [1, 12, 7, 6]` is `True`. Write a helper that turns one hand into such a list,
# with what matters most at the front. In what order should the values of `4D 6S 9H QH QC` go? And those of
# `3C 3D 3S 9S 9D`? And of A-2-3-4-5?

# %% answer="winner"
def winner(hand1, hand2):
    """Return 1 if hand1 wins, 2 if hand2 wins, and 0 for a tie."""
    ### BEGIN SOLUTION
    def strength(text):
        """The category's place, then the values in the order in which they break a tie."""
        values = [value for value, suit in parse_hand(text)]
        # Larger groups come first, and among groups of one size, higher values.
        ordered = sorted(values, key=lambda value: (values.count(value), value), reverse=True)
        if ordered == [14, 5, 4, 3, 2]:
            ordered = ordered[1:]  # The ace plays low, so the five leads.
        return CATEGORIES.index(hand_category(text)), ordered

    first, second = strength(hand1), strength(hand2)
    if first == second:
        return 0
    return 1 if first > second else 2
    ### END SOLUTION


# %% test="test_winner_examples" points=0
# Check: the five worked deals, a tie and a low ace
@nbchecks.test("winner", passed="These examples pass. The hidden tests try many more.")
def _():
    firsts = ["5H 5C 6S 7S KD", "5D 8C 9S JS AC", "2D 9C AS AH AC", "4D 6S 9H QH QC", "2H 2D 4C 4D 4S"]
    seconds = ["2C 3S 8S 8D TD", "2C 5C 7D 8S QH", "3D 6D 7D TD QD", "3D 6D 7H QD QS", "3C 3D 3S 9S 9D"]
    for deal, (first, second, better) in enumerate(zip(firsts, seconds, [2, 1, 2, 1, 1], strict=True), 1):
        nbchecks.equal(nbchecks.call("winner", first, second), better, f"See worked deal {deal}.")
    nbchecks.equal(nbchecks.call("winner", "9C 9D KH 7S 2C", "2D KS 9H 7C 9S"), 0, "This is a tie.")
    for other, better in [("2D 3H 4S 5C 6D", 2), ("KC KD KS 9H 7C", 1)]:
        nbchecks.equal(nbchecks.call("winner", "AH 2S 3C 4D 5H", other), better, "The ace plays low here.")


# %% test="test_winner_categories" points=2
# One pair, two pair and three of a kind, against weaker categories (2 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=2)
def _():
    __check_winner(*[__against_weaker(category) for category in ["One Pair", "Two Pair", "Three of a Kind"]])
### END HIDDEN TESTS


# %% test="test_winner_straight_or_flush" points=0.25
# Straights and flushes, against weaker categories (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    __check_winner(__against_weaker("Straight"), __against_weaker("Flush"))
### END HIDDEN TESTS


# %% test="test_winner_full_house" points=0.25
# Full house and four of a kind, against weaker categories (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    __check_winner(__against_weaker("Full House"), __against_weaker("Four of a Kind"))
### END HIDDEN TESTS


# %% test="test_winner_straight_flush" points=0.25
# Straight flush and royal flush, against weaker categories (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    __check_winner(__against_weaker("Straight Flush"), __against_weaker("Royal Flush"))
### END HIDDEN TESTS


# %% test="test_winner_near_misses" points=0.25
# Hands that are nearly a straight or a flush (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    __check_winner(
        __no_better_than_they_are(__near_straights(), __cause_of_false_straights),
        __no_better_than_they_are(__near_flushes(), __cause_of_false_flushes),
    )
### END HIDDEN TESTS


# %% test="test_winner_top_card" points=1.25
# High card against high card: the highest card (1.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=1.25)
def _():
    __check_winner(__tie_break("High Card", 0, "The highest card decides first, whatever the others are."))
### END HIDDEN TESTS


# %% test="test_winner_high_card" points=1
# High card against high card, down to the last card (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=1)
def _():
    hint = "Compare all five values, one by one from the top."
    __check_winner(*[__tie_break("High Card", place, hint) for place in range(1, 5)])
### END HIDDEN TESTS


# %% test="test_winner_pairs" points=1.25
# One pair against one pair: the higher pair (1.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=1.25)
def _():
    __check_winner(__tie_break("One Pair", 0, "The higher pair wins, whatever the other cards are."))
### END HIDDEN TESTS


# %% test="test_winner_kickers" points=0.75
# One pair: all three kickers (0.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.75)
def _():
    __check_winner(
        __tie_break("One Pair", 2, "The pairs are equal, so the highest kicker decides."),
        __tie_break("One Pair", 3, "The pairs and one kicker are equal: the second decides."),
        __tie_break("One Pair", 4, "The pairs and two kickers are equal: the third decides."),
    )
### END HIDDEN TESTS


# %% test="test_winner_two_pair" points=0.5
# Two pair: the higher pair, the lower pair, then the kicker (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.5)
def _():
    __check_winner(
        __tie_break("Two Pair", 0, "Compare the higher pairs first, whatever the rest is."),
        __tie_break("Two Pair", 2, "The higher pairs are equal, so the lower pair decides."),
        __tie_break("Two Pair", 4, "Both pairs are equal, so the kicker decides."),
    )
### END HIDDEN TESTS


# %% test="test_winner_groups" points=0.25
# The higher three of a kind, full house or four of a kind (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    __check_winner(
        __tie_break("Three of a Kind", 0, "The higher three win, whatever the other cards are."),
        __tie_break("Full House", 0, "Between full houses the three of a kind decides."),
        __tie_break("Four of a Kind", 0, "The higher four win, whatever the fifth card is."),
    )
### END HIDDEN TESTS


# %% test="test_winner_flushes" points=0.25
# Flush against flush, down to the last card (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    hint = "Between flushes, all five values count, from the top."
    __check_winner(*[__tie_break("Flush", place, hint) for place in range(5)])
### END HIDDEN TESTS


# %% test="test_winner_straights" points=0.25
# Straight against straight (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    __check_winner(
        __tie_break("Straight", 0, "Between straights the higher top card wins."),
        __tie_break("Straight Flush", 0, "Between straight flushes the higher top card wins."),
    )
### END HIDDEN TESTS


# %% test="test_winner_ties" points=0.25
# Exact ties (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    # A function that always says 0 must not score here.
    no_tie = "9C AD 9H 5S QC", "8D 3H KS 7C 6H"
    if __results_of("winner", [no_tie]) == [0]:
        nbchecks.call("winner", *no_tie).fail("The values differ, so this is no tie.")
    __check_winner(__ties())
### END HIDDEN TESTS


# %% test="test_winner_low_ace" points=0.25
# The ace as a low card (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("winner", points=0.25)
def _():
    def beating_weaker(ranks):
        deals = __deals("Straight", "Three of a Kind", [(ranks, "888J7")])
        deals += __deals("Straight", "Two Pair", [(ranks, "JJ887")])
        return deals + __deals("Straight Flush", "Four of a Kind", [(ranks, "JJJJ8")])

    def between_straights(better, worse):
        deals = __deals("Straight", "Straight", [(better, worse)])
        return deals + __deals("Straight Flush", "Straight Flush", [(better, worse)])

    def with_low_cards(ranks_down):
        deals = []
        for high, low in __itertools.combinations(ranks_down, 2):
            deals += __deals("One Pair", "One Pair", [(f"55{high}32", f"55{low}32")])
            deals += __deals("High Card", "High Card", [(f"{high}6432", f"{low}6432")])
        return deals

    lowest = "A-2-3-4-5 is the lowest straight: its top card is the five, not the ace."
    stays_high = "The ace plays low only in the straight A-2-3-4-5. Here it is high."
    __check_winner(
        __compared_with(beating_weaker(__LOW_ACE), beating_weaker("65432"), __ACE_IN_A_STRAIGHT[__LOW_ACE]),
        __compared_with(between_straights("65432", __LOW_ACE), between_straights("76543", "65432"), lowest),
        __compared_with(with_low_cards("AK"), with_low_cards("KQJT9"), stays_high),
    )
### END HIDDEN TESTS


# %% [markdown] id="count_player1_wins_question"
# ## Question 4: count the wins (2 points)
#
# A whole deal fits on one line: ten cards with single spaces between them. The first five are player 1's and the
# last five are player 2's.
#
# **Define `count_player1_wins(lines)`.** It takes a **list of such strings** and returns an **`int`**: the number
# of them that player 1 wins. The strings have no *line endings*: the invisible `"\n"` that ends each line of a file
# has been taken off already. A tie is not a win, a deal that is listed twice counts twice, and an empty list gives
# 0. Use your `winner`: if it misjudges some deals, that does not cost you points again in this question.
#
# ```python
# >>> count_player1_wins(["5H 5C 6S 7S KD 2C 3S 8S 8D TD", "5D 8C 9S JS AC 2C 5C 7D 8S QH"])
# 1
# ```
#
# *Hint:* `winner` takes two strings. If you split a line into cards, `" ".join(...)` puts five of them together
# again.

# %% answer="count_player1_wins"
def count_player1_wins(lines):
    """Return how many of the deals, one to a line, player 1 wins."""
    ### BEGIN SOLUTION
    wins = 0
    for line in lines:
        cards = line.split()
        if winner(" ".join(cards[:5]), " ".join(cards[5:])) == 1:
            wins += 1
    return wins
    ### END SOLUTION


# %% test="test_count_player1_wins_example" points=0
# Check: the five worked deals, as lines
@nbchecks.test("count_player1_wins", passed="This example passes. The hidden tests try many more.")
def _():
    lines = ["5H 5C 6S 7S KD 2C 3S 8S 8D TD", "5D 8C 9S JS AC 2C 5C 7D 8S QH"]
    lines += ["2D 9C AS AH AC 3D 6D 7D TD QD", "4D 6S 9H QH QC 3D 6D 7H QD QS"]
    lines += ["2H 2D 4C 4D 4S 3C 3D 3S 9S 9D"]
    nbchecks.equal(nbchecks.call("count_player1_wins", lines), 3, "Player 1 wins deals 2, 4 and 5.")


# %% test="test_count_player1_wins_lines" points=1.5
# Counting over lists of deals (1.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_player1_wins")
def _():
    deals = __plain_deals(__itertools.pairwise(__WEAKEST_FIRST[:5]))
    wins = [f"{deal.better.text} {deal.worse.text}" for deal in deals]
    losses = [f"{deal.worse.text} {deal.better.text}" for deal in deals]
    lists = [[line] for line in wins + losses]
    lists += [wins[:2], [wins[0], wins[0], losses[1]], []]
    lists += [[losses[0], wins[1], losses[2], wins[3]], wins + losses[:3], losses + wins[2:]]

    def right(lines):
        return len([line for line in lines if line in wins])

    mistakes = {
        lambda lines: len(lines) - right(lines): "That counts player 2's wins. Count the result 1.",
        lambda lines: len(lines): "That counts every deal. Count only the result 1.",
        lambda lines: right(lines[1:]): "The first line is left out.",
        lambda lines: right(lines[:1]) if lines else None: "Return only after the loop.",
        lambda lines: right({*lines}): "A deal that is listed twice counts twice.",
    }
    nbchecks.call("count_player1_wins", wins[:1], errors={"'list' object": "Give `winner` two strings."})
    [count_of_none] = __results_of("count_player1_wins", [([],)])
    hint = "Count the lines that you are given, from 0 at each call." if count_of_none else ""
    nbchecks.function("count_player1_wins", [(lines,) for lines in lists], right, hint, mistakes)
### END HIDDEN TESTS


# %% test="test_count_player1_wins_ties" points=0.5
# A tie is not a win (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("count_player1_wins")
def _():
    win, loss = "9S 3H 6C KH 9H AC 8D 2C 5D QH", "2C QH 5D AC 8D 9S KH 6C 3H 9H"
    tie, other_tie = "4C 7S TH KC 2S 4S 7H TC KS 2H", "6H 3D JD 6C AD 3S 6S JS AS 6D"
    lists = [[win], [loss], [tie], [other_tie], [tie, win], [loss, other_tie, win]]

    def right(lines):
        return lines.count(win)

    mistakes = {lambda lines: len(lines) - lines.count(loss): "A tie is not a win. Count only the result 1."}
    nbchecks.function("count_player1_wins", [(lines,) for lines in lists], right, mistakes=mistakes)
### END HIDDEN TESTS


# %% [markdown] id="player1_wins_question"
# ## Question 5: a thousand deals (1 point)
#
# The file `poker.txt`, which came with this notebook, holds 1,000 deals, one to a line. Each has a clear winner.
# Rare hands and close finishes were planted among the random deals, so that every category and every kind of
# tie-break occurs.
#
# **Set `player1_wins`** to the number of deals in `poker.txt` that player 1 wins, as an **`int`**. Compute it in
# the cell, with your `count_player1_wins`. For a file that held only the five worked deals, it would be 3.
# If a mistake in an earlier function spoils the count, it does not cost you this point too, so long as the cell
# computes the count and does not just state a number.
#
# *Hint:* keep the file in the same folder as the notebook and open it by its bare name, `"poker.txt"`: a path on
# your own computer will not exist when your work is graded. This reads it into a list of lines, without their
# line endings:
#
# ```python
# with open("poker.txt") as file:
#     lines = file.read().splitlines()
# ```

# %% answer="player1_wins"
### BEGIN SOLUTION
from pathlib import Path

player1_wins = count_player1_wins(Path("poker.txt").read_text().splitlines())
### END SOLUTION

# %% test="test_player1_wins_type" points=0
# Check: player1_wins is a possible count
@nbchecks.test("player1_wins", passed="The form is right. The value is checked after you hand in.")
def _():
    nbchecks.defined("player1_wins").as_number(between=(0, 1000), whole=True)


# %% test="test_player1_wins_count" points=1
# The count for poker.txt (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("player1_wins")
def _():
    right = 554
    with open("poker.txt") as file:
        lines = file.read().splitlines()

    @__functools.cache
    def functions_count_rightly():
        if __results_of("count_player1_wins", [(lines,)]) == [right]:
            return True
        return __results_of("winner", [(line[:14], line[15:]) for line in lines]).count(1) == right

    def cause():
        if not functions_count_rightly():
            return "Your functions miscount the file: see the earlier questions."
        return "Give `count_player1_wins` all 1,000 lines of the file, and keep the number that it returns."

    mistakes = {
        376: "That is the count for Project Euler's file: use the hand-out's.",
        lambda got: 0 < got < 1: "Give a count of the deals, not a share of them.",
    }
    nbchecks.number("player1_wins", right, cause, mistakes)
    if not functions_count_rightly():
        nbchecks.review("The count is right, but the notebook's functions do not give it. Was it typed?")
### END HIDDEN TESTS

# %% [markdown] id="going_further"
# ## Going further (no points)
#
# [Project Euler's problem 54](https://projecteuler.net/problem=54) has its own file of 1,000 deals in the same
# format. Download it, save it beside this notebook as `euler.txt` so that it does not replace `poker.txt`, and
# give its lines to your `count_player1_wins`. The site tells you whether your number is right. Store it under a
# new name, not `player1_wins`, and remove that cell before you hand in, since the grader does not have the file.
#
# Then try an experiment. Copy `winner` and its helpers under new names, such as `broken_winner`, so that your
# answer stays as it is. Break the copy on purpose, say by ignoring the last kicker, and count both files with it.
# Which of them notices? Random deals hardly ever reach the rare cases, so one right total says little
# about a program. Good tests are chosen, a few for each way of being wrong.
