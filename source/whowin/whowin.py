# %% [markdown] id="intro"
# # Who wins? Poker odds by simulation
#
# You are dealt two aces, and five other people are at the table. How often will you win?
#
# Counting every way that the rest of the cards can fall is out of reach: there are more than $10^{20}$. But a
# computer can *play* thousands of games a second, and the fraction that you win is a good estimate of
# the probability. This is the **Monte Carlo method**. In this assignment you will
#
# - turn cards into numbers and deal them at random with NumPy;
# - decide who wins a game with many players;
# - estimate a probability by repeating a random experiment;
# - measure how far such an estimate can be trusted.
#
# | Part | You write | Points |
# |---|---|---|
# | 1. Cards as numbers | `cardNameToInt` | 1 |
# | 2. Dealing | `generatePlayersCards`, `generateDealerCards` | 2 |
# | 3. One game | `start_cards`, `whowin` | 8 |
# | 4. Many games | `estimateOdds` | 4 |
# | 5. Many estimates | `monteCarloSimulation` | 2 |
# | 6. How many games are enough? | a few sentences | 3 |
# | **Total** | | **20** |
#
# Allow two to three hours. The assignment follows a classic Monte Carlo exercise on Texas hold'em and keeps its
# function names.
#
# **How to work.** Run the cells from the top. In each answer cell, replace the `raise NotImplementedError` line
# with your code. Your functions are only given valid input. Add cells of your own wherever you like, and use no
# poker library but the helpers that each question allows: an answer that hands its whole job to a library is passed to
# your instructor for review. The last cell tells you whether you are ready to hand in.
#
# **Checks and hidden tests.** Under each answer is a check. Run it, and read what it prints: you need not read its
# code. It carries no points, and tries only a few examples or the form of your answer. The points come from hidden tests, which run
# after you hand in. A slip in one function costs points once: a later answer that uses it is also tried with a correct version in its place.

# %% id="setup_imports"
import numpy as np

import nbchecks
import poker_helpers

# %% [markdown] id="rules"
# ## The game
#
# In Texas hold'em each player gets two private cards, the **starting hand**. The dealer then lays five **community
# cards** face up; they are also called the **board**, and everyone shares them. Your hand is the best five of
# the seven cards that you can see, using both, one or none of your own. In our games nobody bets and nobody folds.
#
# From weakest to strongest, the categories are High Card, One Pair, Two Pair, Three of a Kind, Straight, Flush,
# Full House, Four of a Kind, Straight Flush and Royal Flush. An ace plays high or low: A-2-3-4-5 is the lowest
# straight, and nothing wraps round. Suits never break a tie. You will not have to rank hands yourself, because a helper
# does that.
#
# Here your nine, together with the board, makes the better two pair:

# %% id="setup_example"
poker_helpers.show("As 9d", ["Ah 5d"], "Ac 9s 5h Jd 2c")


# %% [markdown] id="part1"
# ## Part 1. Cards as numbers
#
# People call a card by a two-letter name, its rank and then its suit: `'Th'` is the ten of hearts. NumPy is happier with
# numbers, so we line the deck up by rank, with the four suits in order within each rank, and count from 0.
#
# - Ranks, lowest first: `2 3 4 5 6 7 8 9 T J Q K A`
# - Suits: `c d h s` (clubs, diamonds, hearts, spades)
#
# | Name | `2c` | `2d` | `2h` | `2s` | `3c` | ... | `Th` | ... | `Ah` | `As` |
# |---|---|---|---|---|---|---|---|---|---|---|
# | Number | 0 | 1 | 2 | 3 | 4 | ... | 34 | ... | 50 | 51 |
#
# **Question 1 (1 point).** Define `cardNameToInt(card)`. It takes one name, spelled as above (a capital for `T`, `J`,
# `Q`, `K` and `A`, a small letter for the suit), and returns the card's number as an `int`. For example,
# `cardNameToInt('Th')` is `34`.
#
# Parts 1 and 2 are warm-ups: `poker_helpers` has its own version of each function. Write yours without calling it or
# `poker_helpers.parse_cards`. Later parts may use the helpers' versions, so a slip here need not hold you up.
#
# *Hint:* `"abc".index("c")` is `2`. How many cards come before the first card of a rank?

# %% answer="cardNameToInt"
def cardNameToInt(card):
    """The number, 0 to 51, of a card with a name such as 'Th'."""
    ### BEGIN SOLUTION
    rank = "23456789TJQKA".index(card[0])
    suit = "cdhs".index(card[1])
    return 4 * rank + suit
    ### END SOLUTION


# %% test="test_cardNameToInt_examples" points=0
# Check: cardNameToInt gets three examples right
@nbchecks.test("cardNameToInt", passed="These examples pass. The hidden tests try many more.")
def _():
    for name, number in [("2c", 0), ("Th", 34), ("As", 51)]:
        nbchecks.number(nbchecks.call("cardNameToInt", name), number, "See the table.")


# %% test="test_helpers" points=0
# Helpers for the hidden tests
### BEGIN HIDDEN TESTS
# Under stock nbgrader the tests share the student's names. So each name here starts with two underscores,
# which no answer's does, and built-ins that students like to rebind, such as `sum`, are reached by `__py`.
#
# Each check of a random result says how seldom it fails a right answer. Together, they do so less than once
# in a million runs. None reads a clock, so a busy machine changes no score.
import builtins as __py
import collections as __collections
import itertools as __itertools

# ---------- Cards ----------

__NAMES = {card: poker_helpers.cardIntToName(card) for card in range(52)}
__NUMBERS = {name: card for card, name in __NAMES.items()}
__FULL_DECK = " ".join(__NUMBERS)


def __cards(text):
    """The array of numbers for names such as "Kh 9c"."""
    return np.array([__NUMBERS[name] for name in text.split()])


def __text(cards):
    """The names of some cards, in one string. They may be numbers, or names already."""
    return " ".join(__NAMES.get(card) or f"{card}" for card in np.ravel(cards).tolist())


# ---------- Dealing ----------

# One way to call a dealing function: its name, the arguments before the deck, and the shape of its deal.
__Dealer = __collections.namedtuple("__Dealer", "name arguments shape")
__TO_BOARD = __Dealer("generateDealerCards", [], (5,))


def __to_opponents(n_players):
    """The dealer for a table with this many opponents."""
    return __Dealer("generatePlayersCards", [n_players], (n_players, 2))


def __dealt_in(got, dealer):
    """The cards that one call has dealt, as an array."""
    is_pair = isinstance(got.value, __collections.abc.Sequence) and len(got.value) == 2
    got.require(is_pair, expected="two things: the cards dealt, and the remaining deck")
    dealt = got.part("the deal", got.value[0]).as_array(dealer.shape, lists=True)
    different = {*dealt.ravel().tolist()}
    got.require(len(different) == dealt.size, "One card came twice. Draw without replacement.")
    return dealt


def __check_cards(dealer, deck):
    """Deal once. Each card must end up in exactly one place, and the caller's deck must stay as it was."""
    available = __cards(deck)
    got = nbchecks.call(dealer.name, *dealer.arguments, available)
    dealt = __dealt_in(got, dealer)
    got.part("the deal", got.value[0]).as_array()  # Only this check refuses a list.
    remaining = got.part("`remaining_deck`", got.value[1])
    placed = [*dealt.flat, *remaining.as_array((None,))]

    before = __cards(deck)
    got.require({*placed} <= {*before}, "Deal from `available_deck`, not from positions or a new full deck.")
    is_complete = __py.sorted(placed) == __py.sorted(before)
    remaining.require(is_complete, "It must hold exactly the cards that were not dealt.")
    got.require(np.array_equal(available, before), "The call changed the caller's deck. Work on a copy.")


def __deal_often(dealer, deck, n_deals):
    """An array of many deals from one deck. Each hand or board is sorted, since its order does not matter."""
    arguments = (*dealer.arguments, __cards(deck))
    answers = nbchecks.calls(dealer.name, [arguments] * n_deals)
    return np.sort([__dealt_in(got, dealer) for got in answers])


def __check_all_turn_up(dealer, deck, n_deals, possible, seen_in):
    """Each of the texts in `possible` must turn up in some deal. `seen_in` lists those that a deal shows."""
    deals = __deal_often(dealer, deck, n_deals)
    unseen = {*possible} - {text for deal in deals for text in seen_in(deal)}
    said = f"In {n_deals} calls with the deck {deck}, `{dealer.name}`"
    assert np.ptp(deals, axis=0).any(), f"{said} always dealt the same cards. Shuffle, and set no seed."
    assert not unseen, f"{said} never dealt {__py.min(unseen)}. Every deal must be equally likely."


def __single_cards(deal):
    """The name of each card in a deal."""
    return __text(deal).split()


def __check_unbiased(dealer, deck, n_deals):
    """Each card must go to each place about equally often. A fair deal fails once in 100 million runs.

    The slip that this is for, swapping each card with any card of the deck, favours some cards by a tenth or
    so. If the first `n_deals` look at all uneven, four times as many are added to make sure.
    """
    places = ["the board"]
    if dealer != __TO_BOARD:
        places = [f"opponent {seat + 1}" for seat in range(dealer.shape[0])]
    cards = __cards(deck)
    counts = np.zeros((len(places), len(cards)), dtype=__py.int)
    for n_more in [n_deals, 4 * n_deals]:
        deals = __deal_often(dealer, deck, n_more).reshape(n_more, len(places), -1)
        counts += (deals[..., np.newaxis] == cards).sum(axis=(0, 2))
        chance = nbchecks.chance_if_fair(counts.ravel().tolist(), per_draw=dealer.shape[-1])
        if chance > 0.3:
            return
    place, card = np.unravel_index(np.abs(counts - counts.mean()).argmax(), counts.shape)
    assert chance > 1e-8, (
        f"In {5 * n_deals:,} calls with the deck {deck}, `{dealer.name}` dealt {__NAMES[cards[card]]} to "
        f"{places[place]} {counts[place, card]} times, where about {counts.mean():.0f} would be fair. "
        "Every deal must be equally likely. A home-made shuffle is easily biased: use NumPy's."
    )


# ---------- One game ----------

# An order, such as "WTL", says how you do against each seat: W you win, L you lose, T you tie.
__RESULTS = {"W": [1, 0, 0], "L": [0, 1, 0], "T": [0, 0, 1]}
__VERBS = {"W": "win", "L": "lose", "T": "tie"}

# Your hand, a board, and for each letter some opponents' hands that give that result.
__Layout = __collections.namedtuple("__Layout", "hand board opponents")
__ACE_HIGH = __Layout(
    hand="Ah 3d",
    board="Kc Jd 9s 8h 6c",
    opponents={
        "W": ["Qc 2c", "Th 3s", "Ts 5c", "5h 3h", "Qd 7d", "Td 5s", "7c 2d", "Qh 4c", "Qs 5d"],
        "L": ["Ks 2h", "Jc 4s", "7h 6d", "Kd 3c", "Kh 9h", "Tc 9d", "Jh 8c", "Js 9c", "8s 8d"],
        "T": ["Ad 4d", "As 7s", "Ac 2s"],
    },
)
# Four opponents can tie with you only when you play the board, and then you beat nobody.
__ON_THE_BOARD = __Layout(
    hand="3d 2c",
    board="Ac Qd Qc 9s 9h",
    opponents={
        "L": ["Ad 4h", "9d 9c", "Qs Qh", "As 4c", "Ah Jh", "Td Tc", "Kh Kd", "Js Jc", "Ts Th"],
        "T": ["Jd 4s", "4d 3h", "7c 6d", "6c 5h", "Kc 5s", "3s 3c", "8d 5d", "Ks 7d", "2s 2h"],
    },
)


def __outcome(order):
    """The letter for the whole game: a loss outweighs a tie, and a tie outweighs a win."""
    if "L" in order:
        return "L"
    return "T" if "T" in order else "W"


# Each hint, with the wrong version of `__outcome` that it is for.
__WRONG_OUTCOMES = {
    "Only the first opponent counts. Did you decide before looking at every opponent?":
        lambda order: order[0],
    "Only the first two count. Did you decide before looking at every opponent?":
        lambda order: __outcome(order[:2]),
    "The last opponent is never looked at.":
        lambda order: __outcome(order[:-1]),
    "The first opponent is never looked at.":
        lambda order: __outcome(order[1:]),
    "Only the last opponent counts. Does each comparison replace the one before?":
        lambda order: order[-1],
    "Did you stop looking after the tie? A loss outweighs it.":
        lambda order: __outcome(order.lstrip("W")[:1]),
    "Did the tie replace the loss? A loss outweighs a tie.":
        lambda order: __outcome(order.rstrip("W")[-1:]),
    "A loss to anyone outweighs a tie.":
        lambda order: "T" if "T" in order else __outcome(order),
    "Nobody beats you, so this is not a loss: you share the pot.":
        lambda order: order[0] if len({*order}) == 1 else "L",
    "However many share the pot, this is not a loss.":
        lambda order: "L" if order.count("T") > 1 else __outcome(order),
    "A win means beating everyone, so a tie is not a win.":
        lambda order: __outcome(order.replace("T", "W")),
    "A tie is not a loss: it has the third place to itself.":
        lambda order: __outcome(order.replace("T", "L")),
    "It is not a vote. One better hand is enough.":
        lambda order: __py.max("WLT", key=order.count),
    "In `compareTwoPlayers`, 0 is your win.":
        lambda order: "L" if "W" in order else __outcome(order.replace("L", "W")),
}


def __orders():
    """Every order of up to four seats, and larger tables at which most seats are alike."""
    for n_seats in range(1, 5):
        for letters in __itertools.product("WLT", repeat=n_seats):
            yield "".join(letters)
    # The last seat may differ from the rest.
    for n_before in range(4, 9):
        for usual, last in ["WW", "WL", "WT", "LL", "TT"]:
            yield usual * n_before + last
    # At a full table, any one seat differs.
    for seat in range(9):
        for usual, odd in ["WL", "WT", "LW", "LT", "TL"]:
            yield usual * seat + odd + usual * (8 - seat)
    # A loss and a tie stand in any two seats.
    for losing_seat, tying_seat in __itertools.permutations(range(9), 2):
        letters = ["W"] * 9
        letters[losing_seat] = "L"
        letters[tying_seat] = "T"
        yield "".join(letters)
    yield from ["TTWWW", "WWWTT", "TTTWWWWWW", "WWWWWWTTT"]


def __game(hand, opponents, board):
    """The arguments of `whowin`, from the names of the cards."""
    return __cards(hand), __cards(opponents).reshape(-1, 2), __cards(board)


def __game_with(order):
    """The arguments of `whowin` for a game in which you do against each seat as `order` says."""
    layout = __ON_THE_BOARD if order.count("T") > 3 else __ACE_HIGH
    unused = {letter: __py.iter(hands) for letter, hands in layout.opponents.items()}
    opponents = [__py.next(unused[letter]) for letter in order]
    return __game(layout.hand, " ".join(opponents), layout.board)


def __varied_showdowns():
    """Games against one opponent, each with its letter: most pairings of categories, and many kickers.

    They are for an answer that ranks the hands itself, and are the same at each run.
    """
    decks = np.random.default_rng(0).permuted(np.tile(np.arange(52), (10_000, 1)), axis=1)[:, :9]
    yours, theirs = poker_helpers.evaluate(decks[:, :7]), poker_helpers.evaluate(decks[:, 2:])
    # The first game of each pairing of categories, and the first hundred of any.
    pairings = np.char.add(poker_helpers.category(yours), poker_helpers.category(theirs))
    _, firsts = np.unique(pairings, return_index=True)
    showdowns = []
    for row in np.union1d(firsts, range(100)):
        hand, board, opponent = np.split(decks[row], [2, 7])
        letter = "W" if yours[row] > theirs[row] else "L" if yours[row] < theirs[row] else "T"
        showdowns.append(((hand, opponent.reshape(1, 2), board), letter))
    return showdowns


def __ask_whowin(games):
    """What `whowin` makes of each game."""

    def shown(hand, opponents, board):
        against = ", ".join(__text(opponent) for opponent in opponents)
        return f"`whowin` with {__text(hand)} against {against} on the board {__text(board)}"

    errors = {"only one of each card": "Use only the arguments: deal no new cards, and use no example's."}
    return nbchecks.calls("whowin", games, shown, errors)


def __check_result(got, order, in_hand):
    """One result of `whowin` must be the right one for `order`. `in_hand` has the test's others, by order."""
    expected = __RESULTS[__outcome(order)]
    result = got.as_array((3,), lists=True).tolist()
    got.require(result in __RESULTS.values(), "Give one result for the whole game: a single 1.", expected)
    got.require(result == expected, lambda: __cause_of_result(order, result, in_hand), expected)


def __cause_of_result(order, result, in_hand):
    """The hint for a wrong result. It names a slip only if that also explains every small table."""
    small_orders = [small for small in __orders() if len(small) <= 3]
    unasked = [small for small in small_orders if small not in in_hand]
    answers = __ask_whowin([__game_with(small) for small in unasked])
    known = in_hand | __py.dict(zip(unasked, answers, strict=True))
    results = {small: known[small].value for small in small_orders}
    results[order] = result
    for hint, wrong_outcome in __WRONG_OUTCOMES.items():
        agreements = [np.array_equal(given, __RESULTS[wrong_outcome(one)]) for one, given in results.items()]
        if __py.all(agreements):
            return hint
    story = ", ".join(__VERBS[letter] for letter in order)
    return f"Seat by seat, you {story}."


def __check_orders(is_wanted):
    """`whowin` must be right for each order that `is_wanted`."""
    # The plain win and loss keep a function that always gives one answer from scoring.
    orders = ["W", "L", *[order for order in __orders() if is_wanted(order)]]
    answers = __ask_whowin([__game_with(order) for order in orders])
    in_hand = __py.dict(zip(orders, answers, strict=True))
    for order, got in zip(orders, answers, strict=True):
        __check_result(got, order, in_hand)


# ---------- Many games ----------
# From here on, `name` is "estimateOdds" or "monteCarloSimulation". Their results are read as *shares*: of
# wins, losses and ties for the first, and of wins alone for the second.

__CRASH_HINTS = {
    "only one of each card": "Do your own cards, and each card dealt, leave the deck before the next deal?",
    "available_deck holds only": "Does every game start from the same 50 cards?",
}


def __arguments_for(name, hand, n_players, n_games):
    """The arguments with which that function makes one estimate."""
    if name == "estimateOdds":
        return hand.split(), n_players, n_games
    return 1, n_games, n_players, hand.split()


def __shares_in(got, name):
    """The shares in one estimate. Counts and percentages are scaled, since they lose a point elsewhere."""
    if name != "estimateOdds":
        return __estimates_in(got, 1)
    odds = got.as_array((3,), lists=True)
    got.require(odds.min() >= 0 and odds.sum() > 0, expected="fractions that add up to 1")
    return odds / odds.sum()


def __estimates_in(got, M):
    """The array of a result of `monteCarloSimulation`."""
    wins = got.as_array((M,), lists=True)
    got.require(wins.min() >= 0 and wins.max() <= 1, expected="fractions, not counts or percentages")
    return wins


def __estimate(name, hand, n_players, n_games):
    """Have one estimate made. Returns the answer, and the shares in it."""
    got = nbchecks.call(name, *__arguments_for(name, hand, n_players, n_games), errors=__CRASH_HINTS)
    return got, __shares_in(got, name)


def __estimate_often(name, hand, n_players, n_games, n_calls):
    """An array with a row of shares for each of several estimates."""
    arguments = __arguments_for(name, hand, n_players, n_games)
    answers = nbchecks.calls(name, [arguments] * n_calls, errors=__CRASH_HINTS)
    return np.array([__shares_in(got, name) for got in answers])


def __simulate(M, N):
    """Call `monteCarloSimulation` for a hand that wins about half its games. Returns the answer and array."""
    got = nbchecks.call("monteCarloSimulation", M, N, 1, ["Jd", "7c"])
    return got, __estimates_in(got, M)


# ---------- Watching the games ----------
# Most answers settle each game with `whowin`. Those are checked exactly, by what they ask it.

__SPARE = 5  # watched calls that need not be games, such as a warm-up
__Game = __collections.namedtuple("__Game", "hands board result")  # with your own hand first


def __watch(names, play, *arguments):
    """What `play` returns, and the calls that were made to these functions meanwhile."""
    try:
        with nbchecks.watch(*names) as calls:
            return play(*arguments), calls
    except Exception:  # A pool of processes may not take a watched function. A real crash comes again.
        return play(*arguments), []


def __arguments_of(call):
    """A watched call's arguments as arrays, the flattest first, however they were passed."""
    arguments = [np.asarray(argument) for argument in [*call.arguments, *call.keywords.values()]]
    return __py.sorted(arguments, key=np.ndim)


def __games_in(calls):
    """The game in each watched call of `whowin` or `compareTwoPlayers`."""
    games = []
    for call in calls:
        boards, hands = [], []
        for argument in __arguments_of(call):
            if argument.shape == (5,):
                boards.append(__text(argument))
            elif argument.shape[-1:] == (2,):
                hands += [__py.frozenset(__single_cards(hand)) for hand in argument.reshape(-1, 2)]
        if boards and len(hands) > 1:
            games.append(__Game(hands, boards[0], np.ravel(call.result).tolist()))
    return games


def __check_tally(name, hand, n_players, n_games, n_shares):
    """Check the games that `whowin` is asked about, and that the first `n_shares` shares are their tally.

    Returns False, having checked nothing, if the answer settles its games in some other way.
    """
    (got, shares), calls = __watch(["whowin"], __estimate, name, hand, n_players, n_games)
    games = [game for game in __games_in(calls) if game.result in __RESULTS.values()]
    if len(games) > n_games + __SPARE:  # Some ask several times in a row about one game.
        games = [game for game, _ in __itertools.groupby(games)]
    if len(games) < 50:
        return False
    seated = [len(game.hands) - 1 for game in games]
    if n_players > 1 and np.median(seated) == 1:  # It takes the opponents one at a time, or only the best.
        return False

    tally = np.mean([game.result for game in games], axis=0)
    n_extra = __py.abs(len(games) - n_games)
    tolerance = 0.012 + __py.min(n_extra, __SPARE) / n_games  # Rounding loses its point elsewhere.
    is_tally = np.abs(shares[:n_shares] - tally[:n_shares]).max() <= tolerance
    if n_extra > __SPARE and not is_tally:  # These are not the games that it counts.
        return False

    other_hands = [game.hands[0] for game in games if game.hands[0] != {*hand.split()}]
    if len(other_hands) > __SPARE:
        other_hand = " ".join(__py.sorted(other_hands[-1]))
        got.fail(f"It gave `whowin` the hand {other_hand}. Use the `starting_hand` that was passed in.")
    other_sizes = [size for size in seated if size != n_players]
    if len(other_sizes) > __SPARE:
        size = other_sizes[-1]
        got.fail(f"It gave `whowin` {size} opponents. There are `n_players` of them, not counting you.")
    ended = tally.round(3).tolist()
    got.require(is_tally, f"But by `whowin`, its games ended {ended}. {__cause_of_tally(shares, tally)}")
    return True


def __cause_of_tally(shares, tally):
    """The hint for shares that are not the tally of the games, if the numbers show a cause."""
    if len(shares) < 3:
        return ""
    if shares[2] == 0 and tally[2] > 0:
        return "Count ties on their own, not as wins or losses."
    if np.allclose(np.sort(shares), np.sort(tally)):
        return "The order is win, lose, tie."
    return ""


def __watch_deals():
    """The board and the set of hands in each of 210 games of `estimateOdds`, if they can be watched."""
    for names in [["whowin", "poker_helpers.compareTwoPlayers"], ["compareTwoPlayers"]]:
        _, calls = __watch(names, __estimate, "estimateOdds", "Kd Kh", 9, 10)
        if len(__games_in(calls)) < 10:  # So a slow answer is spared the long run.
            continue
        _, calls = __watch(names, __estimate_often, "estimateOdds", "Kd Kh", 9, 30, 7)
        games = __games_in(calls)
        if len(games) >= 7 * (30 - __SPARE):
            # Calls in a row with one board are one game, whose opponents are taken one at a time.
            rows = __itertools.groupby(games, lambda game: game.board)
            return [(board, __hands_in(row)) for board, row in rows]
    return []


def __hands_in(games):
    """The set of all the hands in some games."""
    return __py.frozenset(hand for game in games for hand in game.hands)


def __check_deals(deals):
    """The deals from `__watch_deals` must differ, hold no card twice, and use the whole deck."""
    said = "In 7 calls of estimateOdds(['Kd', 'Kh'], 9, 30),"
    hint = "Deal the board and the opponents at random, inside the loop, and set no seed."
    n_boards = len({board for board, _ in deals})
    assert n_boards > 140, f"{said} there were only {n_boards} boards. {hint}"
    n_tables = len({hands for _, hands in deals})
    assert n_tables > 140, f"{said} there were only {n_tables} sets of opponents. {hint}"

    doubles = []
    for board, hands in deals:
        counts = __collections.Counter(__itertools.chain(board.split(), *hands))
        if counts.total() > len(counts):
            doubles.append(__py.max(__py.sorted(counts), key=counts.get))
    # Two fair games in a row may share a board, once, and then look like one.
    assert len(doubles) < 2, (
        f"{said} {len(doubles)} games had a card twice, such as {doubles[0]}. "
        "Make each deal from what the one before left over."
    )

    times_held = __collections.Counter(hand for _, hands in deals for hand in hands)
    own_hand = __py.max(times_held, key=times_held.get)
    cards_by_place = {
        "the board": [card for board, _ in deals for card in board.split()],
        "the opponents": [card for _, hands in deals for hand in hands - {own_hand} for card in hand],
    }
    # Fair deals keep some card out of 1,000 places with a chance under 50 * (49 / 50)**1000 = 1e-7.
    for place, cards in cards_by_place.items():
        missing = __py.sorted({*__NUMBERS} - {*cards, *own_hand})
        is_complete = not missing or len(cards) < 1000
        assert is_complete, f"{said} {place} never got {missing}. Deal from all 50 other cards."


def __check_deals_are_mixed(deals):
    """The deals from `__watch_deals` must be well shuffled. Fair ones fail once in 100 million runs."""
    said = "In 7 calls of estimateOdds(['Kd', 'Kh'], 9, 30),"
    hint = "Every deal must be equally likely: shuffle the whole deck, with NumPy or the `random` module."
    boards = {board for board, _ in deals}  # A warm-up game, with the same board in each call, counts once.
    laid = __collections.Counter(card for board in boards for card in board.split())
    counts = [count for _, count in laid.most_common(50)]
    is_even = nbchecks.chance_if_fair(counts, per_draw=5) > 1e-11  # Such small counts need a wide margin.
    assert is_even, f"{said} one card was on {counts[0]} boards, and another on {counts[-1]}. {hint}"

    # A poor shuffle leaves cards of one rank together. Only whole tables are a fair sample of the hands.
    tables = [hands for _, hands in deals if len(hands) == 10]
    if len(tables) < 0.95 * len(deals):
        return
    pairs = [hand for hands in tables for hand in hands if len({card[0] for card in hand}) == 1]
    share = (len(pairs) - len(tables)) / (9 * len(tables))  # Your own hand is a pair too.
    _, most = nbchecks.likely_range(73 / 1225, 9 * len(tables), false_failure=1e-10)
    assert share <= most, f"{said} {share:.0%} of the opponents held a pair, expected about 6%. {hint}"


# ---------- Sampling the games ----------
# An answer whose games cannot be watched is judged by its odds, at tables where each rule moves them most.
# The odds against one opponent are exact, from all 2,097,572,400 deals. The others are of 20 million games.

__Table = __collections.namedtuple("__Table", "hand n_players win tie turns_on")
__HEADS_UP_TABLES = [
    __Table("3h 2h", 1, win=0.3309, tie=0.0578, turns_on="flushes, kickers and the ace as a low card"),
    __Table("5h 4c", 1, win=0.3507, tie=0.0616, turns_on="straights and kickers"),
    __Table("Ah 2c", 1, win=0.5295, tie=0.0396, turns_on="which card breaks a tie"),
]
__CROWDED_TABLES = [
    __Table("Ah 2h", 9, win=0.1240, tie=0.0262, turns_on="flushes and shared pots"),
    __Table("5h 4c", 9, win=0.0718, tie=0.0230, turns_on="straights and shared pots"),
    __Table("2c 2d", 9, win=0.1184, tie=0.0032, turns_on="three of a kind and full houses"),
    __Table("Ah Ad", 2, win=0.7320, tie=0.0057, turns_on="the number of opponents"),
]

# What some slips give at the crowded tables, by hand. The shares of ties are of 2 million games.
__WIN_HEADS_UP = {"Ah 2h": 0.5551, "5h 4c": 0.3507, "2c 2d": 0.4939, "Ah Ad": 0.8493}
__TIE_WITH_ANYONE = {"Ah 2h": 0.2527, "5h 4c": 0.3336, "2c 2d": 0.0512, "Ah Ad": 0.0076}
__TIE_WITH_EVERYONE = {"Ah 2h": 0.0011, "5h 4c": 0.0013, "2c 2d": 0.0013, "Ah Ad": 0.0032}

# One test may spend this much work on its games, counted in lines of Python. That takes a few seconds.
__WORK_FOR_A_TEST = 30_000_000
__WORK_FOR_A_HAND = 75  # to rank it inside NumPy, where no lines run
__WORK_FOR_A_LOOP = 400  # for the calls to NumPy in each turn of a loop over the games
__FEWEST_GAMES = 1000  # in one test, whatever they cost
__GAMES_IN_A_CALL = 1000  # at most, so that an answer that plays them all at once has the memory

__Sample = __collections.namedtuple("__Sample", "table n_games shares")


def __cost_of_a_game(name, n_players):
    """The lines and the bytes that one game takes, and whether the answer waits for other workers."""
    lines_before = np.inf
    for n_games in [10, 100, __GAMES_IN_A_CALL]:
        cost = nbchecks.cost(name, *__arguments_for(name, "Jd 7c", n_players, n_games), errors=__CRASH_HINTS)
        # Measuring is slow, so go on only while the lines may be mostly the call's, and not its games'.
        is_long_loop = cost.lines > 5 * lines_before and cost.lines > 30 * n_games
        if cost.waits or is_long_loop or cost.lines > 50_000:
            break
        lines_before = cost.lines
    return nbchecks.Cost(cost.lines / n_games, cost.peak_bytes / n_games, cost.waits)


def __affordable_games(name, n_players):
    """How many games one test can ask of this answer: the cheaper they are, the more."""
    cost = __cost_of_a_game(name, n_players)
    if cost.waits:
        return __FEWEST_GAMES
    work = cost.lines + __WORK_FOR_A_HAND * (n_players + 1)
    if cost.lines > 20:
        work += __WORK_FOR_A_LOOP
    return __py.max(__FEWEST_GAMES, __py.int(__WORK_FOR_A_TEST / work))


def __sample(name, table, n_games):
    """Have up to `n_games` games played at a table."""
    per_call = __py.min(n_games, __GAMES_IN_A_CALL)
    rows = __estimate_often(name, table.hand, table.n_players, per_call, n_games // per_call)
    if not np.ptp(rows, axis=0).any():  # It sets a seed, which loses its point elsewhere.
        rows = rows[:1]
    return __Sample(table, per_call * len(rows), rows.mean(axis=0))


def __pooled(first, second):
    """Two samples of one table as one."""
    n_games = first.n_games + second.n_games
    counts = first.n_games * first.shares + second.n_games * second.shares
    return __Sample(first.table, n_games, counts / n_games)


def __true_shares(table):
    """The chances of a win, a loss and a tie."""
    return np.array([table.win, 1 - table.win - table.tie, table.tie])


def __surprise(sample, n_shares):
    """By how many standard errors the worst of the first `n_shares` shares is off."""
    chances = __true_shares(sample.table)[:n_shares]
    standard_errors = np.sqrt(chances * (1 - chances) / sample.n_games)
    return np.abs((sample.shares[:n_shares] - chances) / standard_errors).max()


def __fits(sample, place, chance):
    """Whether one share of a sample is near that chance. A right one is not, 5 times in a billion."""
    low, high = nbchecks.likely_range(chance, sample.n_games, false_failure=5e-9)
    return low - 1e-9 <= sample.shares[place] <= high + 1e-9


def __check_sample(name, sample, n_shares):
    """The first `n_shares` shares of a sample must fit the true odds."""
    table = sample.table
    for place, label in enumerate(["wins", "losses", "ties"][:n_shares]):
        chance = __true_shares(table)[place]
        assert __fits(sample, place, chance), (
            f"In {sample.n_games:,} games with {table.hand} against {table.n_players}, `{name}` gave "
            f"{sample.shares[place]:.3f} as the share of {label}, expected about {chance:.3f}. "
            f"{__cause_of_odds(sample)}"
        )


def __cause_of_odds(sample):
    """The hint for a sample whose odds are wrong. It names a slip only if the odds are that slip's."""
    table = sample.table
    has_right_wins = __surprise(sample, n_shares=1) < 3
    if has_right_wins and len(sample.shares) == 3 and not __fits(sample, 2, table.tie):
        if __fits(sample, 1, table.tie):
            return "The order is win, lose, tie."
        if sample.shares[2] == 0 and table.n_players == 1:
            return "Count ties on their own, not as wins or losses."
        if table.n_players > 1 and __fits(sample, 2, __TIE_WITH_ANYONE[table.hand]):
            return "That counts a tie even where a third player wins. A loss to anyone outweighs a tie."
        if table.n_players > 1 and __fits(sample, 2, __TIE_WITH_EVERYONE[table.hand]):
            return "A game is a tie if you share the best hand with anyone, however many others you beat."
    if table.n_players > 1:
        win_heads_up = __WIN_HEADS_UP[table.hand]
        if __fits(sample, 0, win_heads_up):
            return "That is the chance against one opponent. A win means beating all `n_players` at once."
        if __fits(sample, 0, win_heads_up**table.n_players):
            return "That is the chance if each opponent gets a new board. They all share one board."
    return f"These odds turn on {table.turns_on}. Try some of your games with `whowin`, and compare."


def __check_odds(name, tables, n_shares):
    """Sample the odds at each table. Half of the games are kept for a closer look at the most doubtful."""
    n_games = __affordable_games(name, tables[0].n_players)
    samples = [__sample(name, table, n_games // 2 // len(tables)) for table in tables]
    doubtful = __py.max(samples, key=lambda sample: __surprise(sample, n_shares))
    __check_sample(name, doubtful, n_shares)
    if __surprise(doubtful, n_shares) > 2.5:
        closer_look = __sample(name, doubtful.table, n_games // 2)
        __check_sample(name, __pooled(doubtful, closer_look), n_shares)


def __check_odds_of_fair_deals(tables, n_shares):
    """Sample the odds of `estimateOdds`, unless its deals are seen to be wrong, which costs another point."""
    deals = __watch_deals()
    try:
        if deals:
            __check_deals(deals)
    except AssertionError:
        return
    __check_odds("estimateOdds", tables, n_shares)


def __check_cards_are_dealt(name, watched):
    """Refuse a formula: an answer that does too little work to deal cards, and whose odds are wrong.

    One that calls any of the `watched` functions plays real games.
    """
    _, calls = __watch(watched, __estimate, name, "Jd 7c", 1, 5)
    if calls:
        return
    cost = __cost_of_a_game(name, n_players=1)
    if cost.waits or cost.lines > 30 or cost.peak_bytes > 40:
        return
    for table in __HEADS_UP_TABLES + __CROWDED_TABLES:
        sample = __sample(name, table, 5000)
        assert __fits(sample, 0, table.win), (
            f"With {table.hand} against {table.n_players}, `{name}` gave {sample.shares[0]:.3f} as the share "
            f"of wins, expected about {table.win:.3f}. Play real games: deal the cards, and see who wins."
        )


def __cause_of_repeats(name):
    """The hint for an answer that plays the same games again."""
    if __cost_of_a_game(name, n_players=1).waits:
        return "The workers of a pool start with the same random numbers, unless each gets a new seed."
    return "Play new games in every call, and set no seed."


def __check_first_game_varies(name):
    """Forty calls of one game each must not all end alike. A right answer's do once in 10**11 runs."""
    wins = __estimate_often(name, "Jd 7c", 1, n_games=1, n_calls=40)[:, 0]
    assert np.ptp(wins) > 0, (
        f"40 calls of `{name}`, each for one game with Jd 7c, all gave the same result. "
        f"{__cause_of_repeats(name)}"
    )


def __check_games_are_independent():
    """The results of `estimateOdds` must scatter as those of separate games do."""
    n_games = 48  # which 2, 3, 4, 6 or 8 workers can share evenly
    wins = __estimate_often("estimateOdds", "Jd 7c", 1, n_games, n_calls=40)[:, 0]
    said = f"In 40 calls of estimateOdds(['Jd', '7c'], 1, {n_games}),"
    assert np.ptp(wins) > 0, f"{said} nothing changed. Play new games in every call, and set no seed."

    # Forty fair counts have a common factor once in 10**12 runs.
    factor = np.gcd.reduce(np.round(wins * n_games).astype(__py.int))
    assert factor == 1, (
        f"{said} the wins came {factor} at a time, as if games were repeated. "
        f"{__cause_of_repeats('estimateOdds')}"
    )

    # Games that share cards scatter far more than separate ones, whose variance is at most 0.25 / n_games.
    # A chi-squared tail puts 40 of those above three times that under 2 times in 100 million.
    assert wins.var() < 3 * 0.25 / n_games, (
        f"{said} the share of wins ranged from {wins.min():.2f} to {wins.max():.2f}. "
        "That is too wide for separate games. Deal everything afresh for each game, inside the loop."
    )


# ---------- Many estimates ----------


def __whole_numbers_in(call):
    """The whole numbers that a watched call was given, such as `n_players` and `n_games`."""
    return [value.item() for value in __arguments_of(call) if value.ndim == 0 and value.dtype.kind in "iu"]


def __rests_on_estimateOdds():
    """Whether the estimates all turn into wins when `estimateOdds` says that every game is won."""
    global estimateOdds

    def always_wins(*arguments, **keywords):
        return np.array([1.0, 0.0, 0.0])

    real, estimateOdds = estimateOdds, always_wins
    try:
        return __simulate(6, 23)[1].mean() > 0.85
    except Exception:  # It only compares its own games with that function's.
        return False
    finally:
        estimateOdds = real


def __check_each_has_own_games():
    """Each estimate must come from N games of its own, and not be drawn round one estimate of the odds."""
    M, N = 6, 23

    def plays_one_set(name):
        """Whether it calls that function many times, and no more often for M estimates than for one."""
        _, calls_for_one = __watch([name], __simulate, 1, N)
        _, calls_for_all = __watch([name], __simulate, M, N)
        return len(calls_for_all) == len(calls_for_one) > N

    (got, _), calls = __watch(["estimateOdds"], __simulate, M, N)
    hint = "They do not come from N games each. Play N new games for each estimate."
    if not calls:
        got.require(not plays_one_set("whowin"), hint)
        __check_cards_are_dealt("monteCarloSimulation", watched=["whowin"])
        return

    # An estimate may be played in parts. A larger number is a longer run, or an option such as a seed.
    sizes = [__py.max([0] + [size for size in __whole_numbers_in(call) if size <= N]) for call in calls]
    has_own_games = __py.sum(sizes) >= M * N and not plays_one_set("estimateOdds")
    got.require(has_own_games or not __rests_on_estimateOdds(), hint)


def __check_wins_are_kept(hand, n_players):
    """Check that an estimate is the share of wins that `estimateOdds` gave, for that hand and table.

    Returns False, having checked nothing, if the answer plays its games in some other way.
    """
    name, N = "monteCarloSimulation", 90
    (got, [estimate]), calls = __watch(["estimateOdds"], __estimate, name, hand, n_players, N)
    calls = [call for call in calls if N in __whole_numbers_in(call)]
    if not calls:
        return False
    call = __py.min(calls, key=lambda call: __py.abs(np.ravel(call.result)[0] - estimate))
    cards = [card for argument in __arguments_of(call) if argument.ndim for card in __single_cards(argument)]
    has_both = {*hand.split()} <= {*cards} and n_players in __whole_numbers_in(call)
    got.require(has_both, "Pass on both the hand and `n_players`.")
    odds = np.ravel(call.result)
    hint = f"But `estimateOdds` gave it {odds.round(3).tolist()}. Keep the win fraction, just as it is."
    got.require(__py.abs(odds[0] - estimate) < 0.0051, hint)
    return True
### END HIDDEN TESTS


# %% test="test_cardNameToInt_deck" points=1
# All 52 cards get the right number (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("cardNameToInt")
def _():
    answers = nbchecks.calls("cardNameToInt", [(name,) for name in __NUMBERS])
    # Both have a row for each rank, and a column for each suit.
    got = np.reshape([answer.as_number() for answer in answers], (13, 4))
    right = np.arange(52).reshape(13, 4)
    signs = {
        "The deck is lined up by rank first, and then by suit.": got == right.reshape(4, 13).T,
        "Both counts start at 0: the two is rank 0, and clubs are suit 0.": got == right + got[0, 0],
        "Within a rank, the suits go c, d, h, s.": np.sort(got, axis=1) == right,
        "The ranks run from 2 to 9 and then T, J, Q, K, A.": np.sort(got, axis=0) == right,
        "Each rank takes up four numbers, one for each suit.": got == right // 4 + right % 4,
    }
    hints = [hint for hint, fits in signs.items() if fits.all()]
    for number, answer in enumerate(answers):
        nbchecks.number(answer, number, hints[0] if hints else "")
### END HIDDEN TESTS


# %% [markdown] id="part2"
# ## Part 2. Dealing
#
# A deck is now a 1-d NumPy array of different card numbers, and `np.arange(52)` is a full one. A card that has been dealt
# is no longer in the deck, so it cannot be dealt again: we draw **without replacement**. Each dealing function therefore
# returns two things, the cards that it dealt and the cards that are left.
#
# Both functions must keep to these rules.
#
# - `available_deck` may hold any cards, in any order. There are always enough for the deal, though perhaps none to spare.
# - Every possible deal is equally likely, and each call deals afresh. Do not set a random seed inside the function.
# - `remaining_deck` is a 1-d NumPy array of all the cards that were not dealt, in any order.
# - The caller's `available_deck` is left exactly as it was, order included. A simulation uses it again for the next game.
#
# Use NumPy or the `random` module, and neither of the dealing functions in `poker_helpers`. The lesson made a generator,
# `rng`, and called `rng.choice`. Functions such as `np.random.permutation` and `np.random.choice` do the same jobs with a
# generator that NumPy keeps for you. Either style is fine, as long as you set no seed inside your function.
#
# **Question 2a (1 point).** Define `generatePlayersCards(n_players, available_deck)`. It deals two cards to each of
# `n_players` opponents (1 to 9; you are not one of them) and returns the pair `(players_cards, remaining_deck)`.
# `players_cards` is a NumPy array of shape `(n_players, 2)`, with a row for each opponent. For example,
# `generatePlayersCards(2, np.array([3, 8, 20, 34, 51]))` might return
#
# ```python
# (array([[34,  3],
#         [51,  8]]), array([20]))
# ```
#
# *Hint:* do as a real dealer does: shuffle, then take cards from the top. `np.random.permutation` returns a shuffled copy
# of an array, while `np.random.shuffle` changes the array itself. An array's `reshape` method arranges it in rows.

# %% answer="generatePlayersCards"
def generatePlayersCards(n_players, available_deck):
    """Deal two cards to each opponent, and return (players_cards, remaining_deck)."""
    ### BEGIN SOLUTION
    shuffled = np.random.permutation(available_deck)
    n_cards = 2 * n_players
    return shuffled[:n_cards].reshape(n_players, 2), shuffled[n_cards:]
    ### END SOLUTION


# %% test="test_generatePlayersCards_shape" points=0
# Check: generatePlayersCards returns two arrays of the right shapes, and its deals vary
@nbchecks.test("generatePlayersCards", passed="The form is right. The cards are checked after you hand in.")
def _():
    deals = [nbchecks.call("generatePlayersCards", 3, np.arange(10)) for _ in range(7)]
    for deal in deals:
        deal.require(hasattr(deal.value, "__len__") and len(deal.value) == 2, expected="two arrays")
        deal.part("`players_cards`", deal.value[0]).as_array(shape=(3, 2))
        deal.part("`remaining_deck`", deal.value[1]).as_array(shape=(4,))
    different = {str(deal.value[0]) for deal in deals}
    assert len(different) > 1, "Seven deals gave the same cards. Shuffle, and set no seed."


# %% test="test_generatePlayersCards_cards" points=0.5
# Every card ends up in exactly one place, and the caller's deck is left alone (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("generatePlayersCards")
def _():
    for _ in range(10):
        __check_cards(__to_opponents(2), "Qs 4d As 9c Th")
        __check_cards(__to_opponents(1), "7h 2c Kd")
        __check_cards(__to_opponents(3), "Jc 5s Ah 2d 8h Ks")
    for n_players in range(1, 10):
        __check_cards(__to_opponents(n_players), __FULL_DECK)
### END HIDDEN TESTS


# %% test="test_generatePlayersCards_fair" points=0.5
# Every deal is equally likely (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("generatePlayersCards")
def _():
    def seated(hands):
        return [f"{__text(hand)} to opponent {seat}" for seat, hand in enumerate(hands, start=1)]

    # A fair deal misses one of the 10 hands in one of 2 seats with a chance under 20 * 0.9**200 = 2e-8.
    deck = "4d 9c Th Qs As"
    possible = [text for hand in __itertools.combinations(__cards(deck), 2) for text in seated([hand, hand])]
    __check_all_turn_up(__to_opponents(2), deck, 200, possible, seated)
    # It misses one of the 52 cards with a chance under 52 * (34 / 52)**55 = 4e-9.
    __check_all_turn_up(__to_opponents(9), __FULL_DECK, 55, __NUMBERS, __single_cards)
    __check_unbiased(__to_opponents(9), __text(range(34, 52)), 700)
### END HIDDEN TESTS


# %% [markdown] id="part2b"
# **Question 2b (1 point).** Define `generateDealerCards(available_deck)`. It deals the five community cards, by the same
# rules, and returns the pair `(dealer_cards, remaining_deck)`. `dealer_cards` is a NumPy array of shape `(5,)`. For example,
# `generateDealerCards(np.array([3, 8, 20, 34, 40, 47, 51]))` might return
#
# ```python
# (array([47,  3, 51, 20,  8]), array([40, 34]))
# ```
#
# *Hint:* do not count on the deck being shuffled already. A real dealer also discards ("burns") cards along the way; that
# does not change the odds, and we burn none.

# %% answer="generateDealerCards"
def generateDealerCards(available_deck):
    """Deal the five community cards, and return (dealer_cards, remaining_deck)."""
    ### BEGIN SOLUTION
    shuffled = np.random.permutation(available_deck)
    return shuffled[:5], shuffled[5:]
    ### END SOLUTION


# %% test="test_generateDealerCards_shape" points=0
# Check: generateDealerCards returns two arrays of the right shapes, and its deals vary
@nbchecks.test("generateDealerCards", passed="The form is right. The cards are checked after you hand in.")
def _():
    deals = [nbchecks.call("generateDealerCards", np.arange(7)) for _ in range(7)]
    for deal in deals:
        deal.require(hasattr(deal.value, "__len__") and len(deal.value) == 2, expected="two arrays")
        deal.part("`dealer_cards`", deal.value[0]).as_array(shape=(5,))
        deal.part("`remaining_deck`", deal.value[1]).as_array(shape=(2,))
    different = {str(deal.value[0]) for deal in deals}
    assert len(different) > 1, "Seven deals gave the same cards. Shuffle, and set no seed."


# %% test="test_generateDealerCards_cards" points=0.5
# Every card ends up in exactly one place, and the caller's deck is left alone (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("generateDealerCards")
def _():
    for _ in range(15):
        __check_cards(__TO_BOARD, "Qs 4d As 9c Th 7h 2c")
        __check_cards(__TO_BOARD, "Jc 5s Ah 2d 8h")
    for _ in range(5):
        __check_cards(__TO_BOARD, __FULL_DECK)
### END HIDDEN TESTS


# %% test="test_generateDealerCards_fair" points=0.5
# Every deal is equally likely (0.5 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("generateDealerCards")
def _():
    # A fair deal misses one of the 21 boards with a chance under 21 * (20 / 21)**400 = 8e-8.
    deck = "2c 4d 7h 9c Th Qs As"
    boards = [__text(board) for board in __itertools.combinations(__cards(deck), 5)]
    __check_all_turn_up(__TO_BOARD, deck, 400, boards, lambda board: [__text(board)])
    # It misses one of these 20 cards with a chance under 20 * 0.75**75 = 9e-9.
    deck = __text(range(32, 52))
    __check_all_turn_up(__TO_BOARD, deck, 75, deck.split(), __single_cards)
    __check_unbiased(__TO_BOARD, __text(range(38, 52)), 1200)
### END HIDDEN TESTS


# %% [markdown] id="part3"
# ## Part 3. One game
#
# Time to play. The next cell gives you a starting hand, takes those two cards out of the deck, and deals to three
# opponents and then the board. Notice how each step deals from what the step before left over. It uses the helpers'
# dealing functions, with seeds (`rng`) so that you see the same table every time.

# %% id="setup_table"
from poker_helpers import compareTwoPlayers

starting_hand = ["Kh", "9c"]

example_deck = np.delete(np.arange(52), poker_helpers.parse_cards(starting_hand))
players_cards, example_deck = poker_helpers.generatePlayersCards(3, example_deck, rng=6)
dealer_cards, example_deck = poker_helpers.generateDealerCards(example_deck, rng=3)

poker_helpers.show(starting_hand, players_cards, dealer_cards)

# %% [markdown] id="part3a"
# `players_cards` and `dealer_cards` hold numbers, but `starting_hand` is still a list of two names.
#
# **Question 3a (1 point).** Set `start_cards` to a NumPy array of shape `(2,)` that holds the numbers of the cards in
# `starting_hand`, in the same order. If the hand were `['2d', 'As']`, it would be `array([1, 51])`. Use your
# `cardNameToInt`, or `poker_helpers.cardNameToInt` if yours does not work yet. Leave `starting_hand` as it is.
#
# *Hint:* convert the names one at a time, and give the resulting list to `np.array`.

# %% answer="start_cards"
### BEGIN SOLUTION
start_cards = np.array([cardNameToInt(name) for name in starting_hand])
### END SOLUTION

# %% test="test_start_cards_shape" points=0
# Check: start_cards is an array of two numbers
@nbchecks.test("start_cards", passed="The form is right. The values are checked after you hand in.")
def _():
    nbchecks.defined("start_cards").as_array(shape=(2,))


# %% test="test_start_cards_value" points=0.75
# start_cards holds the starting hand (0.75 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("start_cards")
def _():
    got = nbchecks.defined("start_cards")
    got.require("Kh" not in nbchecks.show(got.value), "It should hold numbers, not names.")
    held = __text(got.as_array(lists=True))
    got.require(held != "9c Kh", "That stands for 9c Kh. Keep the order of `starting_hand`.")
    got.require(held == "Kh 9c", f"That stands for {held}, but `starting_hand` is Kh 9c.")
### END HIDDEN TESTS


# %% test="test_start_cards_array" points=0.25
# It holds that hand as a NumPy array of shape (2,) (0.25 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("start_cards")
def _():
    nbchecks.array("start_cards", __cards("Kh 9c"), "Those are not the cards of `starting_hand`, in order.")
### END HIDDEN TESTS


# %% [markdown] id="part3b"
# The helper `compareTwoPlayers(player1_cards, player2_cards, dealer_cards)` settles a showdown between **two** players.
# It finds each one's best five cards and returns
#
# | Result | Meaning |
# |---|---|
# | `0` | player 1 has the better hand |
# | `1` | player 2 has the better hand |
# | `2` | the hands are equally good |
#
# **Careful:** these are not the codes of `winner` in `euler54`, where 1 and 2 named the winner and 0 was a tie.
#
# Try `compareTwoPlayers(start_cards, players_cards[0], dealer_cards)` in a cell of your own, and compare the result with the
# picture. At a full table, though, the pot goes to the best hand of all, and equal best hands share it.
#
# **Question 3b (7 points).** Define `whowin(start_cards, players_cards, dealer_cards)`. Its arguments are NumPy arrays of
# card numbers: your two cards, shape `(2,)`; the opponents' cards, shape `(n_players, 2)`, for 1 to 9 opponents; and the
# board, shape `(5,)`. It returns a 1-d NumPy array `[win, lose, tie]` with a 1 in one place and 0 in the other two.
#
# | What happens | It counts as | Return |
# |---|---|---|
# | You beat every opponent | a win | `[1, 0, 0]` |
# | At least one opponent beats you | a loss | `[0, 1, 0]` |
# | You tie with at least one, and beat any others | a tie | `[0, 0, 1]` |
#
# For example, you hold `As Qd` and the board is `Ac 9s 7h 4d 2c`. Against `Kh Kd` and `Ah Jc` you win. Against `Kh Kd`
# and `9h 9d` you lose, for the second opponent has three nines. Against `Ad Qc` alone you tie.
#
# Use `compareTwoPlayers`, but not `poker_helpers.simulate_odds` or `poker_helpers.exact_odds`. Work with the function's
# arguments: the checks bring their own tables.
#
# *Hint:* does it matter in which order the opponents sit? Before you write code, take two opponents and list all
# nine combinations of beating, tying and losing to each. The check below leaves most of them for you to try.

# %% answer="whowin"
def whowin(start_cards, players_cards, dealer_cards):
    """How one game ends for you, as the array [win, lose, tie]."""
    ### BEGIN SOLUTION
    results = [compareTwoPlayers(start_cards, opponent, dealer_cards) for opponent in players_cards]
    if 1 in results:  # One better hand is enough to beat you, whatever the others hold.
        return np.array([0, 1, 0])
    if 2 in results:
        return np.array([0, 0, 1])
    return np.array([1, 0, 0])
    ### END SOLUTION


# %% test="test_whowin_examples" points=0
# Check: whowin gets the three examples right
@nbchecks.test("whowin", passed="These examples pass. The hidden tests try many more.")
def _():
    hand, board = poker_helpers.parse_cards("As Qd"), poker_helpers.parse_cards("Ac 9s 7h 4d 2c")
    for names, expected in [("Kh Kd, Ah Jc", [1, 0, 0]), ("Kh Kd, 9h 9d", [0, 1, 0]), ("Ad Qc", [0, 0, 1])]:
        opponents = poker_helpers.parse_cards(names).reshape(-1, 2)
        game = f"`whowin` with As Qd against {names} on the board Ac 9s 7h 4d 2c"
        nbchecks.array(nbchecks.call("whowin", hand, opponents, board, shown=game), expected)


# %% test="test_whowin_one_opponent" points=1
# Against one opponent: a win, a loss and a tie, each as a NumPy array (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("whowin")
def _():
    for hand, opponent, board, outcome in [
        ("Ks Kd", "Qh Qc", "2c 7d 9h Js 3s", "W"),
        ("Qh Qc", "Ks Kd", "2c 7d 9h Js 3s", "L"),
        ("Kh Jc", "Kd Js", "Kc 7d 4h 3s 2c", "T"),
        ("7c 2d", "Ah Kh", "7d 2s 9c Jd 4h", "W"),  # the board lifts the lower cards
        ("Ah Kh", "7c 2d", "7d 2s 9c Jd 4h", "L"),
        ("Ad Qc", "As Jh", "Ac 8d 6s 4h 2c", "W"),  # a kicker decides
        ("Ad 2c", "6h 2d", "3s 4h 5c Kd 9s", "L"),  # the ace plays low
        ("4h 2h", "Ac As", "Ah 9h 6h Kd Jc", "W"),
        ("2c 3d", "Ah As", "5h 6c 7d 8s 9h", "T"),  # both play the board
    ]:
        [got] = __ask_whowin([__game(hand, opponent, board)])
        got.as_array()  # Only this test refuses a list.
        __check_result(got, outcome, in_hand={})

    games, outcomes = zip(*__varied_showdowns(), strict=True)
    for got, outcome in zip(__ask_whowin(games), outcomes, strict=True):
        __check_result(got, outcome, in_hand={})
### END HIDDEN TESTS


# %% test="test_whowin_no_ties" points=2
# Several opponents, and no ties (2 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("whowin")
def _():
    __check_orders(lambda order: "T" not in order)
### END HIDDEN TESTS


# %% test="test_whowin_ties" points=2
# Several opponents: some tie with you, and none beats you (2 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("whowin")
def _():
    __check_orders(lambda order: len(order) > 1 and "T" in order and "L" not in order)
### END HIDDEN TESTS


# %% test="test_whowin_tie_and_loss" points=2
# Several opponents: one ties with you, and another beats you (2 points)
### BEGIN HIDDEN TESTS
@nbchecks.test("whowin")
def _():
    __check_orders(lambda order: "T" in order and "L" in order)
### END HIDDEN TESTS


# %% [markdown] id="part4"
# ## Part 4. Many games
#
# One game says little about a starting hand. But keep the hand, deal everything else afresh again and again, and the
# fraction of games that you win settles towards the probability of winning. That is the **law of large numbers**. It is also
# why `whowin` returns an array: add up the results of many games, and you have counted the wins, losses and ties.
#
# **Question 4 (4 points).** Define `estimateOdds(starting_hand, n_players, n_games)`.
#
# - `starting_hand` is a Python **list of two card names** (strings), such as `['As', 'Ad']`. It does not hold card numbers.
# - `n_players` is the number of opponents, 1 to 9. You are not one of them.
# - `n_games` is the number of games to play, 1 or more.
#
# In each game the opponents and one shared board are dealt from the 50 cards that you do not hold. Play exactly `n_games`
# games, and return a NumPy array of shape `(3,)`: the fractions `[win, lose, tie]`, not rounded, which add up to 1. For
# example, `estimateOdds(['As', 'Ad'], 1, 1000)` might return `array([0.846, 0.148, 0.006])`. Each call plays new games and so
# gives a slightly different result: do not set a random seed inside the function. The hidden tests play thousands of
# games, so do not print or draw each one.
#
# Use your `whowin`. For names and dealing, use your own functions or, if those of parts 1 and 2 do not work yet,
# `poker_helpers.parse_cards`, `poker_helpers.cardNameToInt`, `poker_helpers.generatePlayersCards` and
# `poker_helpers.generateDealerCards`. Do not use `poker_helpers.simulate_odds` or `poker_helpers.exact_odds`.
#
# *Hint:* the cell at the start of part 3 deals one game (leave out its `rng` seeds). Which of its steps are needed once,
# and which for every game? If you see an error about a card being in two places, or about too few cards, ask which deck
# each step dealt from. If you use your own dealing functions, check that `remaining_deck` holds no dealt card.
#
# That cell takes your cards out with `np.delete(deck, cards)`, which removes by **position**. It works on `np.arange(52)`,
# where each card sits at its own number, but not on a deck that is shuffled or has lost a card. The lesson's
# `np.setdiff1d(deck, cards)` removes by **value**, and works on any deck.

# %% answer="estimateOdds"
def estimateOdds(starting_hand, n_players, n_games):
    """The fractions [win, lose, tie] of n_games random games, for a hand such as ['As', 'Ad']."""
    ### BEGIN SOLUTION
    my_cards = poker_helpers.parse_cards(starting_hand)
    unseen = np.delete(np.arange(52), my_cards)
    totals = np.zeros(3)
    for _ in range(n_games):
        opponents, rest = poker_helpers.generatePlayersCards(n_players, unseen)
        board, _ = poker_helpers.generateDealerCards(rest)
        totals += whowin(my_cards, opponents, board)
    return totals / n_games
    ### END SOLUTION


# %% test="test_estimateOdds_examples" points=0
# Check: estimateOdds returns three fractions, which favour aces and vary between calls
@nbchecks.test("estimateOdds", passed="The form is right. The games are checked after you hand in.")
def _():
    got = nbchecks.call("estimateOdds", ["As", "Ad"], 1, 500)
    odds = got.as_array(shape=(3,))
    got.require(0.9999 < odds.sum() < 1.0001, expected="fractions that add up to 1")
    got.require(odds[0] > 0.4, "But two aces should win about 0.85 of their games.")
    wins = {estimateOdds(["Jd", "7c"], 1, 10)[0] for _ in range(16)}
    assert len(wins) > 1, "16 calls all gave the same result. Deal afresh, and set no seed in `estimateOdds`."


# %% test="test_estimateOdds_fractions" points=1
# The result is an array of fractions of exactly n_games games (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("estimateOdds")
def _():
    # The first call is long enough for a crash in one game of 50 to show on any seed.
    for n_players, n_games, n_calls in [(1, 503, 1), (1, 1, 10), (3, 7, 10)]:
        cases = [(["Jd", "7c"], n_players, n_games)] * n_calls
        for got in nbchecks.calls("estimateOdds", cases, errors=__CRASH_HINTS):
            __shares_in(got, "estimateOdds")
            odds = got.as_array()  # Only this test refuses a list.
            hint = "Start from zero, count every game once, and divide the totals by `n_games`."
            got.require(np.abs(odds.sum() - 1) < 2e-4, hint, "fractions that add up to 1")
            hint = "Play exactly `n_games` games, count each as one win, loss or tie, and do not round."
            error = np.abs(odds - np.round(odds * n_games) / n_games).max()
            got.require(error < 1e-4, hint, f"multiples of 1/{n_games}")
    __check_cards_are_dealt("estimateOdds", watched=["whowin"])
### END HIDDEN TESTS


# %% test="test_estimateOdds_one_opponent" points=1
# The odds against one opponent are right (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("estimateOdds")
def _():
    # 3-2 ties often, so its games show how ties are counted.
    if not __check_tally("estimateOdds", "3h 2c", 1, n_games=300, n_shares=3):
        __check_odds_of_fair_deals(__HEADS_UP_TABLES, n_shares=3)
### END HIDDEN TESTS


# %% test="test_estimateOdds_fresh_deals" points=1
# Every game is a new deal from the 50 cards that you do not hold (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("estimateOdds")
def _():
    deals = __watch_deals()
    if deals:
        __check_deals(deals)
        __check_deals_are_mixed(deals)
    else:
        __check_first_game_varies("estimateOdds")
        __check_games_are_independent()
        __check_cards_are_dealt("estimateOdds", watched=["whowin"])
### END HIDDEN TESTS


# %% test="test_estimateOdds_many_opponents" points=1
# The odds against several opponents are right (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("estimateOdds")
def _():
    if __check_tally("estimateOdds", "2c 2d", 9, n_games=60, n_shares=1):
        return
    # Ties that are miscounted even against one opponent cost that test's point, and not this one too.
    _, shares = __estimate("estimateOdds", "3h 2c", 1, n_games=200)
    counts_ties = 0 < shares[2] < 0.3
    __check_odds_of_fair_deals(__CROWDED_TABLES, n_shares=3 if counts_ties else 1)
### END HIDDEN TESTS


# %% [markdown] id="part5"
# ## Part 5. Many estimates
#
# You can now answer the opening question: try `estimateOdds(['As', 'Ad'], 5, 1000)`. Then run it again, and you get another
# number. An estimate made from random games is itself random. To see how much it wobbles, we repeat the whole experiment.
#
# **Question 5 (2 points).** Define `monteCarloSimulation(M, N, n_players, starting_hand)`. It makes `M` separate estimates of
# the probability of **winning** (a tie is not a win), each from `N` new games, and returns them, not rounded, as a NumPy
# array of shape `(M,)`; a list will do too. `M` and `N` are 1 or more. As in part 4, `n_players` is the number of opponents and
# `starting_hand` is a **list of two card names**. For example, `monteCarloSimulation(4, 100, 1, ['As', 'Ad'])` might return
# `array([0.83, 0.88, 0.85, 0.81])`.
#
# Use your `estimateOdds`, and not `poker_helpers.simulate_odds` or `poker_helpers.exact_odds`.
#
# *Hint:* the two functions take their arguments in different orders, and you need only one of the three numbers that
# `estimateOdds` returns.

# %% answer="monteCarloSimulation"
def monteCarloSimulation(M, N, n_players, starting_hand):
    """M estimates of the probability of winning, each from N games."""
    ### BEGIN SOLUTION
    return np.array([estimateOdds(starting_hand, n_players, N)[0] for _ in range(M)])
    ### END SOLUTION


# %% test="test_monteCarloSimulation_shape" points=0
# Check: monteCarloSimulation returns M fractions, each from more than one game
@nbchecks.test("monteCarloSimulation", passed="The form is right. The values are checked after you hand in.")
def _():
    got = nbchecks.call("monteCarloSimulation", 60, 9, 1, ["Jd", "7c"])
    wins = got.as_array(shape=(60,), lists=True)
    got.require(wins.min() >= 0 and wins.max() <= 1, expected="fractions between 0 and 1")
    hint = "Keep the fractions as floats, and check the order of the arguments of `estimateOdds`."
    got.require({*wins} - {0, 1}, f"That is only 0 or 1, as if each estimate came from one game. {hint}")


# %% test="test_monteCarloSimulation_estimates" points=1
# There are M separate estimates, each from N games (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("monteCarloSimulation")
def _():
    for M, N in [(3, 7), (1, 11), (5, 1), (32, 37)]:
        got, wins = __simulate(M, N)
        hint = "Each one is the fraction of wins in its own N games, not rounded."
        error = np.abs(wins - np.round(wins * N) / N).max()
        got.require(error < 1e-4, hint, f"multiples of 1/{N}")
    got.require(wins.max() > 0, "Every estimate is 0. Did you store the results as floats?")
    # No four counts of wins in 37 games hold half the probability, so 32 estimates
    # take fewer than five values less than once in 100 million runs.
    got.require(len({*wins}) >= 5, "They hardly vary. Play N new games for each estimate, and set no seed.")
    __check_each_has_own_games()
    __check_first_game_varies("monteCarloSimulation")
### END HIDDEN TESTS


# %% test="test_monteCarloSimulation_odds" points=1
# The estimates are of winning, with the given hand and opponents (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("monteCarloSimulation")
def _():
    # 3-2 ties often, which shows whether ties count as wins.
    if __py.all(__check_wins_are_kept("3h 2c", 1) and __check_wins_are_kept("Ah Ad", 2) for _ in range(3)):
        return
    name = "monteCarloSimulation"
    if __check_tally(name, "3h 2c", 1, 300, n_shares=1) and __check_tally(name, "Ah Ad", 2, 60, n_shares=1):
        return
    __check_odds(name, [__CROWDED_TABLES[-1], __HEADS_UP_TABLES[0]], n_shares=1)
### END HIDDEN TESTS

# %% [markdown] id="part6"
# ## Part 6. How many games are enough?
#
# The **spread** of your `M` estimates, measured by their standard deviation (`np.std`), is the typical error of a single one.
# The lesson gave a formula for it, the standard error: $\sqrt{p\,(1-p)/N}$, where $p$ is the probability of winning. Does
# your own simulation obey it?
#
# Use the scratch cell to measure the spread for the hand `['Kh', '9c']` against 2 opponents, with `M = 50`: once for `N = 50`, and once
# for `N = 200`. To see the spread as well, draw each set of estimates with `plt.hist`, after the lines `%matplotlib inline` and `import matplotlib.pyplot as plt`.
# The scratch cell is not marked. If you try much longer runs, take them out before you hand in.

# %% editable=true
# Scratch cell: measure the two spreads here.

# %% [markdown] id="part6_question"
# **Question 6 (3 points, marked by hand).** Answer in the cell below, in a few sentences. Each item earns one point.
#
# 1. Give the two spreads that you measured, each with its `N`.
# 2. Take the mean of your estimates for $p$, and work out the spread that the formula predicts for each `N`. Do your
#    measurements agree with it?
# 3. Work out roughly which `N` would bring the spread down to **0.002**. Show your calculation; do not run a simulation
#    of that size.
#
# *Hint:* your spreads are estimates too, and are typically off by about 10%, so expect no perfect match. Each run of the
# scratch cell gives other spreads, and so will the last run before you hand in. That is expected: quote the numbers from
# any one run, and do not update them.

# %% [markdown] answer="convergence" points=3
# ### BEGIN SOLUTION
# With `M = 50` I measured a spread of 0.070 for `N = 50` and 0.034 for `N = 200`.
#
# My estimates average 0.38, so the formula predicts $\sqrt{0.38 \times 0.62 / 50} = 0.069$ and half of that, 0.034, for four
# times as many games. Both measurements are well within 10% of those, so they agree with it.
#
# To go from 0.034 to 0.002, the spread must shrink 17 times, so `N` must grow $17^2 = 289$ times:
# $200 \times 289 \approx 58{,}000$ games. Solving the formula for `N` gives 59,000.
#
# === BEGIN MARK SCHEME ===
# - 1 point: Gives two measured spreads, each with its N. Expect 0.05 to 0.09 for N = 50, and 0.025 to 0.045 for N = 200. Accept
#   other values that follow from a slip in the student's earlier code.
# - 0.5 points: Works out both predictions. With p near 0.38 they are 0.069 and 0.034.
# - 0.5 points: Compares them with the measurements, and allows for chance. A gap of up to about 20% is agreement.
# - 0.5 points: Shows sound working. It squares the ratio of the spreads, solves the formula for N, or follows a
#   wrong rule soundly (3,400, from a spread proportional to 1/N).
# - 0.5 points: Reaches an N of the right size. Expect 30,000 to 100,000.
# === END MARK SCHEME ===
# ### END SOLUTION

# %% [markdown] id="closing"
# ## For fun
#
# Against one opponent, would you rather hold `['2c', '2d']` or `['Js', 'Ts']`? And against nine? Part 6 tells you how
# many games it takes to be sure.
