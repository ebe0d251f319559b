# %% [markdown] id="intro"
# # Decisions: call, fold or bluff
#
# So far you have worked out chances. Now there are chips on the table, and a chance is only half of a decision: the
# other half is what you stand to win or lose. In this assignment you will
#
# - price a call and a bluff by their expected value;
# - find the risk that a winning player goes broke all the same;
# - judge from a player's results whether they were skilful or lucky;
# - write a program that teaches itself to play a small poker game, bluffs included.
#
# | Part | You write | Points |
# |---|---|---|
# | 1. The price of a decision | `call_value`, `bluff_value` | 4 |
# | 2. Going broke | `risk_of_ruin` | 3 |
# | 3. Luck or skill? | `win_rate_interval`, and a few sentences | 5 |
# | 4. The value of a game | `kuhn_value` | 4 |
# | 5. Solving the game | `match_regrets`, `kuhn_strategy` | 4 |
# | **Total** | | **20** |
#
# Read the lesson *Call, fold or bluff* first, and allow about three hours. Our chips are imaginary. With real money
# most players lose, and the lesson says why, and where to get help with gambling.
#
# **How to work.** Run the cells from the top. In each answer cell, replace the `raise NotImplementedError` line with
# your code. Your functions are only given valid input. **Do not simulate, and do not round.** Add cells of your own
# wherever you like, and use no poker library but `poker_helpers`. When you have finished, save, and run the last cell:
# it tells you whether you are ready to hand in.
#
# **Checks and hidden tests.** Under each answer is a check. Run it, and read what it prints: you need not read its
# code. It carries no points, and tries only a few examples or the form of your answer. The points come from hidden
# tests, which run after you hand in. A slip in one function costs points once: a later answer that uses it is also
# tried with a correct version in its place.

# %% id="setup_imports"
import csv

import numpy as np

import nbchecks
import poker_helpers

# %% [markdown] id="part1"
# ## Part 1. The price of a decision
#
# It is the turn, and you still need a heart. There were 60 chips in the pot, and Marlow bets 20.

# %% id="setup_turn"
poker_helpers.show("Kh Qh", board="Ah 7h 2c 9s")


# %% [markdown] id="question_call_value"
# Say that `equity_against`, from the last assignment, gives you 25% against his range. The pot now holds 80, and it
# costs 20 to call. Nobody will bet again. Folding gains and loses nothing from here on, because the chips that you put
# in earlier are no longer yours.
#
# | If you call | Chance | You gain |
# |---|---|---|
# | and win | 0.25 | 80 |
# | and lose | 0.75 | −20 |
#
# **Question 1 (2 points).** Define `call_value(pot, to_call, equity)`. It returns what calling gains over folding, on
# average. `pot` **already holds your opponent's bet**, but not your call. `equity` is from 0 to 1: take it as your
# chance of winning, with no ties. The table shows `call_value(80, 20, 0.25)`, which is `5`. A bad call has a negative
# value.

# %% answer="call_value"
def call_value(pot, to_call, equity):
    """What calling gains over folding, on average."""
    ### BEGIN SOLUTION
    return equity * pot - (1 - equity) * to_call
    ### END SOLUTION


# %% test="test_call_value_example" points=0
# Check: call_value gets the example right
@nbchecks.test("call_value", passed="This example passes. The hidden tests try many more.")
def _():
    nbchecks.number(nbchecks.call("call_value", 80, 20, 0.25), 5, "Follow the table.", absolute=1e-6)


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
import statistics as __statistics

__TOLERANCE = 1e-6


def __rounded_versions(right):
    """The slips of rounding the result of `right`, a number or a list of them."""

    def rounded(digits, *arguments):
        return np.round(right(*arguments), digits).tolist()

    hint = "It is nearly right. Do not round."
    return {__functools.partial(rounded, digits): hint for digits in __py.range(1, 6)}


def __check(name, cases, right, hint, slips, **options):
    """The student's function must agree with `right` in each case."""
    nbchecks.function(name, cases, right, hint, slips | __rounded_versions(right), __TOLERANCE, **options)


# ---------- Calls and bluffs ----------

__STAKES = [(100, 50), (90, 30), (45, 40), (250, 10), (7.5, 2.5)]  # a pot, and what you put in
__CHANCES = [0.4, 0.1, 0.65, 9 / 46, 0.9, 0, 1]


def __gamble(pot, risk, chance):
    """A call and a bluff are the same gamble: you win the pot with some chance, or lose what you put in."""
    return chance * (pot + risk) - risk


def __check_gambles(name, is_wanted, slips):
    """Check the gambles whose value `is_wanted`."""
    cases = [(pot, risk, chance) for pot, risk in __STAKES for chance in __CHANCES]
    slips = slips | {
        lambda *case: __py.max(0, __gamble(*case)): "Return the value even when it is negative.",
        lambda *case: __py.abs(__gamble(*case)): "Return the value even when it is negative.",
        lambda pot, risk, chance: chance * pot + (1 - chance) * risk: "A loss counts as a negative gain.",
    }
    hint = "Multiply what you gain in each outcome by its chance, and add up."
    __check(name, [case for case in cases if is_wanted(__gamble(*case))], __gamble, hint, slips)


__CALL_SLIPS = {
    lambda pot, call, equity: equity * pot - call:
        "That charges you for the call even when you win. Then you get it back.",
    lambda pot, call, equity: __gamble(pot + call, call, equity):
        "That wins one bet too many. `pot` already holds your opponent's bet, and your own call is no gain.",
    lambda pot, call, equity: equity * pot: "That leaves out what you lose when your call fails.",
    lambda pot, call, equity: equity * (pot + call):
        "That is your share of the final pot. Take off what the call costs.",
    lambda pot, call, equity: __gamble(pot, call, 1 - equity):
        "`equity` is the chance that you win, not that you lose.",
}
__BLUFF_SLIPS = {
    lambda pot, bet, folds: folds * pot - bet:
        "That charges you for the bet even when they fold. Then you get it back.",
    lambda pot, bet, folds: __gamble(pot + bet, bet, folds):
        "When they fold you gain only the pot. Your own bet is no gain.",
    lambda pot, bet, folds: folds * pot - (1 - folds) * (pot + bet):
        "When they call you lose only your bet. You would have lost the pot by giving up too.",
    lambda pot, bet, folds: folds * pot: "That leaves out what you lose when they call.",
    lambda pot, bet, folds: __gamble(pot, bet, 1 - folds):
        "`fold_chance` is the chance that they fold, not that they call.",
}


# ---------- Ruin ----------


def __ruin(bankroll, goal, p):
    """With r = (1 - p) / p, the risk falls by a step in proportion to r**k from k chips to k + 1."""
    steps = [((1 - p) / p) ** chips for chips in __py.range(goal)]
    return __py.sum(steps[bankroll:]) / __py.sum(steps)


__RUIN_SLIPS = {
    lambda *case: 1 - __ruin(*case): "That is the chance of reaching the goal. Ruin is its complement.",
    lambda bankroll, goal, p: __ruin(bankroll, goal, 1 - p):
        "The ratio is upside down: r is the chance of losing over that of winning.",
    lambda bankroll, goal, p: __ruin(bankroll, goal, 0.5):
        "That is the risk in a fair game. Only a `p` of exactly 0.5 is one.",
    lambda bankroll, goal, p: __py.min(1, ((1 - p) / p) ** bankroll):
        "That is the risk for a player who never stops. Ours stops at `goal`.",
    lambda bankroll, goal, p: __ruin(bankroll, bankroll + goal, p):
        "`goal` is the number of chips to reach, not the number to win.",
    lambda bankroll, goal, p: 0.5 if p == 0.5 else __ruin(bankroll, goal, p):
        "Even in a fair game, it matters how far you are from each end.",
    lambda bankroll, goal, p: bankroll / goal if p == 0.5 else __ruin(bankroll, goal, p):
        "In a fair game, that is the chance of reaching the goal. Ruin is its complement.",
}


def __check_ruin(chances):
    walks = [(2, 5), (1, 2), (1, 10), (9, 10), (10, 30), (25, 40), (20, 100), (97, 100)]
    cases = [(bankroll, goal, p) for p in chances for bankroll, goal in walks]
    hint = "Work out the chance of reaching the goal, exactly and not by simulation, and take it from 1."
    crash_hints = {"division by zero": "A fair game needs a case of its own: the formula divides 0 by 0."}
    __check("risk_of_ruin", cases, __ruin, hint, __RUIN_SLIPS, errors=crash_hints)


# ---------- Intervals ----------


def __interval(results, z=1.96, spread=__statistics.stdev, divisor=__math.sqrt):
    """The interval. A slip has another `z`, measure of `spread`, or `divisor` for a number of results."""
    mean = __statistics.fmean(results)
    margin = z * spread(results) / divisor(len(results))
    return [mean - margin, mean + margin]


def __ends(got):
    return got.as_array((2,), lists=True).tolist()


__STANDARD_ERROR = "The standard error is the standard deviation over the root of the number of results."
__INTERVAL_SLIPS = {
    __functools.partial(__interval, spread=__statistics.pstdev):
        "That standard deviation divides by n. A sample's divides by n - 1: pass `ddof=1` to `np.std`.",
    __functools.partial(__interval, spread=__statistics.variance):
        "That uses the variance. Take its square root.",
    __functools.partial(__interval, divisor=lambda n: 1):
        f"That is how far single results vary. {__STANDARD_ERROR}",
    __functools.partial(__interval, divisor=lambda n: n): __STANDARD_ERROR,
    __functools.partial(__interval, divisor=lambda n: __math.sqrt(n - 1)):
        "Only the standard deviation has n - 1 in it. Divide that by the root of n.",
    __functools.partial(__interval, z=2): "Go 1.96 standard errors each way, not 2.",
    __functools.partial(__interval, z=1): "That is one standard error each way. Go 1.96 of them.",
    __functools.partial(__interval, z=-1.96): "Give the lower end first.",
}


def __check_intervals(samples, tolerance):
    hint = f"Go 1.96 standard errors each way from the mean. {__STANDARD_ERROR}"
    slips = __INTERVAL_SLIPS | __rounded_versions(__interval)
    cases = [(sample,) for sample in samples]
    nbchecks.function("win_rate_interval", cases, __interval, hint, slips, tolerance, read=__ends)


# ---------- The value of Kuhn poker ----------


def __strategy(n_cards, seat, seed, fixed):
    """A strategy in tenths, the same at each run. `fixed` sets every card's chance after some moves."""
    rng = np.random.default_rng(seed)
    situations = poker_helpers.kuhn_situations(n_cards, seat)
    return {(card, moves): fixed.get(moves, rng.integers(11).item() / 10) for card, moves in situations}


def __games(decks, fixed):
    """The arguments of `kuhn_value`, for two games with each deck and bet."""
    games = []
    for seed, (n_cards, bet) in enumerate(decks + decks):
        first = __strategy(n_cards, "first", 2 * seed, fixed)
        second = __strategy(n_cards, "second", 2 * seed + 1, fixed)
        games.append((first, second, n_cards, bet))
    return games


def __chances_of_endings(first, second, mine, theirs):
    bets, calls = first[mine, ""], first[mine, "check bet"]
    they_bet, they_call = second[theirs, "check"], second[theirs, "bet"]
    return {
        "check check": (1 - bets) * (1 - they_bet),
        "check bet fold": (1 - bets) * they_bet * (1 - calls),
        "check bet call": (1 - bets) * they_bet * calls,
        "bet fold": bets * (1 - they_call),
        "bet call": bets * they_call,
    }


def __kuhn_value(first, second, n_cards, bet, payoff=poker_helpers.kuhn_payoff):
    """The first player's expected gain. A slip has another `payoff`."""
    gains = []
    for mine, theirs in __itertools.permutations(__py.range(n_cards), 2):
        endings = __chances_of_endings(first, second, mine, theirs)
        gains.append(__py.sum(chance * payoff(mine, theirs, moves, bet) for moves, chance in endings.items()))
    return __statistics.fmean(gains)


def __with_payoff(changed):
    """A version of `kuhn_value` in which an ending pays `changed(moves, gain)`."""

    def payoff(mine, theirs, moves, bet):
        return changed(moves, poker_helpers.kuhn_payoff(mine, theirs, moves, bet))

    return __functools.partial(__kuhn_value, payoff=payoff)


def __with_deals(n_deals):
    """A version of `kuhn_value` that divides by `n_deals(n_cards)`."""
    return lambda first, second, n, bet: __kuhn_value(first, second, n, bet) * n * (n - 1) / n_deals(n)


def __flipped(strategy, moves):
    """A strategy that does the opposite after these moves."""
    return {spot: 1 - chance if spot[1] == moves else chance for spot, chance in strategy.items()}


__DEALS = "Divide by the number of deals. The two cards differ, and it matters who gets which."
__CALLING = "Facing a bet, a strategy gives the chance of calling, not of folding."
__VALUE_SLIPS = {
    lambda *game: -__kuhn_value(*game): "That is what the second player gains.",
    __with_deals(lambda n: 1): f"That is the total over all deals. {__DEALS}",
    __with_deals(lambda n: n * n): __DEALS,
    __with_deals(lambda n: n * (n - 1) / 2): __DEALS,
    __with_deals(lambda n: 6): "Only a deck of three cards has six deals. Use `n_cards`.",
    lambda first, second, n, bet: __kuhn_value(first, second, n, 1): "That always bets 1. Use `bet`.",
    lambda first, second, n, bet: __kuhn_value(first, second, n, bet - 1):
        "A bet that is called wins the ante as well.",
    __with_payoff(lambda moves, gain: 0 if moves.startswith("check bet") else gain):
        "That leaves out the games in which the first player checks and the second bets.",
    __with_payoff(lambda moves, gain: 0 if moves == "check bet fold" else gain):
        "A player who folds loses the ante.",
    lambda first, second, n, bet: __kuhn_value(__flipped(first, "check bet"), second, n, bet): __CALLING,
    lambda first, second, n, bet: __kuhn_value(first, __flipped(second, "bet"), n, bet): __CALLING,
}


def __check_kuhn_value(decks, fixed):
    def shown(first, second, n_cards, bet):
        return f"kuhn_value({first}, {second}, {n_cards}, {bet})"

    hint = "Multiply the chance of each of the five endings by its payoff, and average over the deals."
    crash_hints = {"only one of each card": "The two players never hold the same card."}
    games = __games(decks, fixed)
    __check("kuhn_value", games, __kuhn_value, hint, __VALUE_SLIPS, shown=shown, errors=crash_hints)


# ---------- Regret matching ----------


def __match(regret_out, regret_in):
    out, put_in = __py.max(regret_out, 0), __py.max(regret_in, 0)
    return put_in / (out + put_in) if out + put_in else 0.5


def __match_by_size(regret_out, regret_in):
    return __match(__py.abs(regret_out), __py.abs(regret_in))


__NEGATIVE = "A negative regret counts as 0."
__MATCH_SLIPS = {
    lambda out, put_in: __match(put_in, out):
        "That is the chance of checking or folding. Return that of betting or calling.",
    __match_by_size: __NEGATIVE,
    lambda out, put_in: put_in / (out + put_in) if out + put_in > 0 else 0.5: __NEGATIVE,
    lambda out, put_in: put_in / (out + put_in) if out + put_in else 0.5: __NEGATIVE,
    lambda out, put_in: __match(out, put_in) if __py.max(out, put_in) > 0 else 0:
        "If neither regret is above 0, return 0.5.",
}

__ITERATIONS = 2000
__GOOD, __BAD = 0.01, 0.04  # the exploitabilities that earn all of a test's points, and none


def __rounds(n_cards, bet, iterations, forgets=False):
    """Regret matching's chances, and their reaches: two arrays, with a row for each iteration."""
    situations = poker_helpers.kuhn_situations(n_cards)
    regrets = np.zeros((len(situations), 2))
    chances, reaches = [], []
    for _ in __py.range(iterations):
        strategy = {spot: __match(*pair) for spot, pair in zip(situations, regrets.tolist(), strict=True)}
        visits = poker_helpers.kuhn_walk(strategy, n_cards, bet)
        new_regrets = np.array([visits[spot][:2] for spot in situations])
        regrets = new_regrets if forgets else regrets + new_regrets
        chances.append([strategy[spot] for spot in situations])
        reaches.append([visits[spot].reach for spot in situations])
    return np.array(chances), np.array(reaches)


def __slips_in_learning(n_cards, bet, iterations):
    """The chances that some slips in `kuhn_strategy` return, each with its hint."""
    chances, reaches = __rounds(n_cards, bet, iterations)
    following, _ = __rounds(n_cards, bet, iterations + 1)
    forgetful, its_reaches = __rounds(n_cards, bet, iterations, forgets=True)
    last = "That is the last strategy, which keeps swinging. Return the average of all of them."
    return [
        (chances[-1], last),
        (following[-1], last),
        ((chances * reaches).mean(axis=0), "Divide by each situation's total reach, not by `iterations`."),
        (np.average(forgetful, 0, its_reaches), "That matches only the latest regrets. Add them all up."),
    ]


def __read_strategy(got, n_cards):
    """The chances in an answer of `kuhn_strategy`, by situation."""
    got.require(isinstance(got.value, __py.dict), expected="a dict from situations to chances")
    hint = "Add up reach times chance, and divide that by the total reach."
    strategy = {}
    for situation in poker_helpers.kuhn_situations(n_cards):
        got.require(situation in got.value, f"It lacks {situation}. Use all of `kuhn_situations(n_cards)`.")
        entry = got.part(f"the chance for {situation}", got.value[situation])
        chance = __py.round(entry.as_number(), 9)  # An average of chances can pass 1 by a rounding error.
        entry.require(0 <= chance <= 1, hint, "a number from 0 to 1")
        strategy[situation] = chance
    return strategy


def __cause_of_weakness(n_cards, bet):
    """The hint for a weak strategy. It names a slip only if that explains the result of a short run."""
    # Equal regrets can round either way, and a long run would make a large difference of that.
    short_run = __read_strategy(nbchecks.call("kuhn_strategy", n_cards, bet, 12), n_cards)
    for chances, hint in __slips_in_learning(n_cards, bet, 12):
        if np.allclose([*short_run.values()], chances):
            return hint
    return "Does each iteration match the total regrets, walk with this `bet`, and count in the average?"


def __check_strategy(n_cards, bet):
    """The points fall in a straight line, by tenths, as the exploitability goes from good to bad."""
    got = nbchecks.call("kuhn_strategy", n_cards, bet, __ITERATIONS)
    weakness = poker_helpers.kuhn_exploitability(__read_strategy(got, n_cards), n_cards, bet)
    if weakness > __GOOD:
        share = (__BAD - weakness) / (__BAD - __GOOD)
        nbchecks.credit(__math.floor(10 * __py.max(share, 0)) / 10)
        weak = got.called(f"a strategy with an exploitability of {weakness:.4f}")
        weak.fail(__cause_of_weakness(n_cards, bet), f"at most {__GOOD}")
### END HIDDEN TESTS


# %% test="test_call_value_good" points=1
# Calls that gain (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("call_value")
def _():
    __check_gambles("call_value", lambda value: value > 0, __CALL_SLIPS)
### END HIDDEN TESTS


# %% test="test_call_value_bad" points=1
# Calls that lose (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("call_value")
def _():
    __check_gambles("call_value", lambda value: value <= 0, __CALL_SLIPS)
### END HIDDEN TESTS


# %% [markdown] id="part1_bluff"
# Another day, the heart never comes. You have not even a pair, and are sure that you would lose a showdown.
# Marlow checks.

# %% id="setup_river"
poker_helpers.show("Kh Qh", board="Ah 7h 2c 9s 4d")


# %% [markdown] id="question_bluff_value"
# You can give up, and gain nothing. Or you can **bluff**: bet, and hope that he folds. If he does, the pot is yours,
# and you take your bet back. If he calls, you lose.
#
# **Question 2 (2 points).** Define `bluff_value(pot, bet, fold_chance)`. It returns what a bluff gains over giving up,
# on average. `pot` does not yet hold your `bet`. For example, `bluff_value(100, 50, 0.4)` is `10`: a bluff can be right
# although it fails more often than not.
#
# *Hint:* make a table like the one above. What do you lose when he calls that you would not have lost anyway?

# %% answer="bluff_value"
def bluff_value(pot, bet, fold_chance):
    """What a bluff gains over giving up, on average."""
    ### BEGIN SOLUTION
    return fold_chance * pot - (1 - fold_chance) * bet
    ### END SOLUTION


# %% test="test_bluff_value_example" points=0
# Check: bluff_value gets the example right
@nbchecks.test("bluff_value", passed="This example passes. The hidden tests try many more.")
def _():
    nbchecks.number(nbchecks.call("bluff_value", 100, 50, 0.4), 10, absolute=1e-6)


# %% test="test_bluff_value_good" points=1
# Bluffs that gain (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("bluff_value")
def _():
    __check_gambles("bluff_value", lambda value: value > 0, __BLUFF_SLIPS)
### END HIDDEN TESTS


# %% test="test_bluff_value_bad" points=1
# Bluffs that lose (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("bluff_value")
def _():
    __check_gambles("bluff_value", lambda value: value <= 0, __BLUFF_SLIPS)
### END HIDDEN TESTS


# %% [markdown] id="part2"
# ## Part 2. Going broke
#
# A good decision pays on average, but you must survive long enough to see the average. You have `bankroll` chips, and
# bet one at a time. Each bet wins a chip with the chance $p$, and otherwise loses one. You stop when you have `goal`
# chips, or none. Here are twelve players who each start with 10 chips, stop at 20, and win 53% of their bets.

# %% id="chart_ruin" tags=["skip-execution"]
# %matplotlib inline
ax = poker_helpers.plot_bankrolls(poker_helpers.simulate_bankrolls(10, 0.53, 300, 12, rng=3), goal=20)


# %% [markdown] id="question_risk_of_ruin"
# Let $S_k$ be the chance of *success*, of reaching the goal, from $k$ chips. The next bet takes you up or down, so
#
# $$S_k = p\,S_{k+1} + (1-p)\,S_{k-1}, \qquad S_0 = 0, \qquad S_\text{goal} = 1.$$
#
# The lesson solved such equations for a goal of 3. For any goal, with $r = (1-p)/p$, the solution is
#
# $$S_k = \frac{1 - r^k}{1 - r^\text{goal}}.$$
#
# **Question 3 (3 points).** Define `risk_of_ruin(bankroll, goal, p)`. It returns the chance of reaching **0** before
# `goal`. The two whole numbers have `0 < bankroll < goal <= 100`, and `p` lies between 0.1 and 0.9. For example,
# `risk_of_ruin(10, 20, 0.53)` is about `0.2312`.
#
# **`p` may be exactly 0.5**, and there the formula divides 0 by 0. That case is for you to work out.
#
# *Hint:* with $p = 0.5$, each $S_k$ is halfway between its two neighbours. What must the graph of $S_k$ look like, from
# $S_0$ to $S_\text{goal}$?

# %% answer="risk_of_ruin"
def risk_of_ruin(bankroll, goal, p):
    """The chance of reaching 0 chips before goal, in bets of one chip that are won with the chance p."""
    ### BEGIN SOLUTION
    if p == 0.5:
        success = bankroll / goal
    else:
        ratio = (1 - p) / p
        success = (1 - ratio**bankroll) / (1 - ratio**goal)
    return 1 - success
    ### END SOLUTION


# %% test="test_risk_of_ruin_examples" points=0
# Check: risk_of_ruin gets the example right, and a fair game from the middle
@nbchecks.test("risk_of_ruin", passed="These examples pass. The hidden tests try many more.")
def _():
    nbchecks.number(nbchecks.call("risk_of_ruin", 10, 20, 0.53), 0.2312186, absolute=1e-6)
    nbchecks.number(nbchecks.call("risk_of_ruin", 10, 20, 0.5), 0.5, absolute=1e-6)


# %% test="test_risk_of_ruin_winner" points=1
# A player who wins more than half of the bets (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("risk_of_ruin")
def _():
    __check_ruin([0.6, 0.55, 0.505, 0.9])
### END HIDDEN TESTS


# %% test="test_risk_of_ruin_loser" points=1
# A player who wins fewer than half of the bets (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("risk_of_ruin")
def _():
    __check_ruin([0.4, 18 / 37, 0.499, 0.1])
### END HIDDEN TESTS


# %% test="test_risk_of_ruin_fair" points=1
# A fair game (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("risk_of_ruin")
def _():
    __check_ruin([0.5])
### END HIDDEN TESTS

# %% [markdown] id="part3"
# ## Part 3. Luck or skill?
#
# Three players each claim to be a winner. `results.csv` has the chips that they won in each session of 100 hands. The
# players are invented, and `poker_helpers.simulate_results` made their results.

# %% id="setup_results"
sessions = {}  # For each player, a list of their results.
with open("results.csv", encoding="utf-8") as file:
    for row in csv.DictReader(file):
        sessions.setdefault(row["player"], []).append(int(row["chips"]))

for player, chips in sessions.items():
    print(f"{player}: {len(chips)} sessions, mean {np.mean(chips):+.1f} chips. They begin {chips[:6]}.")

# %% id="chart_results" tags=["skip-execution"]
# %matplotlib inline
ax = poker_helpers.plot_results(sessions)


# %% [markdown] id="question_win_rate_interval"
# A player's mean result is an estimate of their true **win rate**, and as in *Simulation* it has a standard error. For
# $n$ results,
#
# $$\text{standard error} = \frac{s}{\sqrt{n}}, \qquad \text{where} \quad s = \sqrt{\frac{\sum (x_i - \text{mean})^2}{n - 1}}.$$
#
# $s$ is the **sample standard deviation**. It divides by $n - 1$ because results lie a little closer to their own mean
# than to the true one. About 95 times in 100, the true win rate is within 1.96 standard errors of the mean. (With only
# a few results, it is somewhat less often.) That range is the 95% **confidence interval**. Until now we have rounded
# 1.96 to 2.
#
# **Question 4 (2 points).** Define `win_rate_interval(results)`. It takes a list of two or more numbers, and returns
# the pair `(low, high)`: their mean minus 1.96 standard errors, and their mean plus as many. For example, `[10, 30]`
# has a mean of 20 and a standard error of 10, so `win_rate_interval([10, 30])` is `(0.4, 39.6)`.
#
# *Hint:* `np.std` divides by $n$, unless you pass it `ddof=1`.

# %% answer="win_rate_interval"
def win_rate_interval(results):
    """The 95% confidence interval (low, high) for the win rate behind these results."""
    ### BEGIN SOLUTION
    mean = np.mean(results)
    standard_error = np.std(results, ddof=1) / np.sqrt(len(results))
    margin = 1.96 * standard_error
    return mean - margin, mean + margin
    ### END SOLUTION


# %% test="test_win_rate_interval_example" points=0
# Check: win_rate_interval gets the example right
@nbchecks.test("win_rate_interval", passed="This example passes. The hidden tests try many more.")
def _():
    got = nbchecks.call("win_rate_interval", [10, 30])
    nbchecks.array(got, [0.4, 39.6], "Follow the formula, with exactly 1.96.", lists=True, absolute=1e-6)


# %% test="test_win_rate_interval_many" points=1
# Long records, to two decimal places (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("win_rate_interval")
def _():
    # At these lengths, n in place of n - 1 moves an end by under 0.002. That slip costs only the next test.
    players = [(5, 80, 2000), (-12, 50, 1500), (40, 120, 3000)]
    samples = [poker_helpers.simulate_results(*player, rng=1).tolist() for player in players]
    __check_intervals(samples, tolerance=0.006)
### END HIDDEN TESTS


# %% test="test_win_rate_interval_few" points=1
# Short records, exactly (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("win_rate_interval")
def _():
    samples = [[4, 8, 21], [-35, 60], [12.5, -40, 7, 7, -3.25], [-20, -90, -15, -41], [6, 6, 6]]
    __check_intervals(samples, __TOLERANCE)
### END HIDDEN TESTS

# %% editable=true
# Scratch cell: try your function on sessions["Ines"], sessions["Jomo"] and sessions["Kai"].

# %% [markdown] id="question_luck_or_skill"
# **Question 5 (3 points, marked by hand).** Answer in the cell below, in a few sentences. Each item earns one point.
#
# 1. Give the intervals of Ines and Jomo. Ines has the higher mean, but who has the better evidence of being a winner,
#    and why?
# 2. Suppose that Ines's mean and standard deviation stay as they are. After roughly how many sessions in all would her
#    interval lie above 0? Show your calculation.
# 3. Give Kai's interval. You then learn that Kai's club has 40 members, who each played 60 sessions, and that the club
#    sent you only the results of its biggest winner. Does the interval still show that Kai is skilful? Say why, and
#    what evidence you would ask for.

# %% [markdown] answer="luck_or_skill" points=3
# ### BEGIN SOLUTION
# Ines's interval runs from about −27 to 65, and Jomo's from 4.5 to 17.4. Only Jomo's lies above 0, so he has the better
# evidence: his mean is lower, but 600 sessions pin it down far better than her 15.
#
# Ines needs $1.96 \times 91.3 / \sqrt{n} < 18.9$, so $n > (1.96 \times 91.3 / 18.9)^2$, which is about 90 sessions.
#
# Kai's interval, 4.8 to 44.7, lies above 0. But that happens to one player in 40 who has no skill at all, and Kai was
# picked as the best of 40. So it shows very little. I would ask for new sessions, played after Kai was picked.
#
# === BEGIN MARK SCHEME ===
# - 0.5 points: Gives the intervals of Ines and Jomo. They are about −27 to 65 and 4.5 to 17.4. Accept values that
#   follow from a slip in the student's earlier code.
# - 0.5 points: Says who has the better evidence, and why. It is Jomo, whose interval leaves out 0 because he has far
#   more sessions.
# - 1 point: Works out how many sessions Ines needs. Expect 80 to 100 in all, from the standard error's square root.
# - 0.5 points: Explains what the choice of Kai does to the evidence. Among 40 players without skill, about one has an
#   interval above 0 by luck.
# - 0.5 points: Asks for evidence that would settle it. That is new results, which played no part in choosing Kai.
#   Accept a wider interval that allows for 40 players.
# === END MARK SCHEME ===
# ### END SOLUTION

# %% [markdown] id="part4"
# ## Part 4. The value of a game
#
# In **Kuhn poker** each of two players antes 1 chip, and gets one card. The lesson used three cards and a bet of 1.
# Here the deck holds the numbers 0 to `n_cards - 1`, one of each, and a bet is of `bet` chips. A bet that is called
# wins `1 + bet` for the higher card. This is the whole game, for a bet of 1:

# %% id="setup_tree"
poker_helpers.show_kuhn()

# %% [markdown] id="part4_strategies"
# A **situation** is what a player knows when it is their turn: their own card and the moves so far. A **strategy** is a
# dict from situations to the chance of **putting chips in**, by a bet or a call. With the rest of the chance, the
# player checks or folds.
#
# | Situation | Whose turn | The strategy gives the chance to |
# |---|---|---|
# | `(card, "")` | first player | bet, and not check |
# | `(card, "check")` | second player | bet, and not check |
# | `(card, "bet")` | second player | call, and not fold |
# | `(card, "check bet")` | first player | call, and not fold |
#
# Here is the lesson's bot, which has a strategy for both seats, and what each ending pays the first player if they hold
# card 0 against card 2.

# %% id="setup_bot"
for situation, chance in poker_helpers.kuhn_bot().items():
    print(f"{situation!s:>16}: {chance:.2f}")
print()
for ending in poker_helpers.KUHN_ENDINGS:
    print(f"{ending:>14}: {poker_helpers.kuhn_payoff(0, 2, ending, 1):+}")


# %% [markdown] id="question_kuhn_value"
# The chance of an ending is the product of the chances along its path. If the first player holds card 1 and the second
# card 0, the ending `"check bet call"` has the chance
#
# ```python
# (1 - first[1, ""]) * second[0, "check"] * first[1, "check bet"]
# ```
#
# **Question 6 (4 points).** Define `kuhn_value(first, second, n_cards, bet)`. It returns the **first** player's exact
# expected gain in one game, when the two follow the strategies `first` and `second`. Every deal of two different cards
# is equally likely. Look each player's chances up in their own dict, since the other might not have them. For example,
# if both are `poker_helpers.kuhn_bot()`, with 3 cards and a bet of 1, the value is −1/18.
#
# You may use `poker_helpers.kuhn_payoff(first_card, second_card, moves, bet)`, but not the helpers that play whole games:
# `kuhn_walk`, `kuhn_best_reply` and `kuhn_exploitability`.
#
# *Hint:* for one deal, the chances of the five endings must add up to 1. Check that before you go on.

# %% answer="kuhn_value"
def kuhn_value(first, second, n_cards, bet):
    """The first player's exact expected gain in a game of Kuhn poker."""
    ### BEGIN SOLUTION
    deals = [(mine, yours) for mine in range(n_cards) for yours in range(n_cards) if mine != yours]
    total = 0
    for mine, yours in deals:
        i_bet, i_call = first[mine, ""], first[mine, "check bet"]
        you_bet, you_call = second[yours, "check"], second[yours, "bet"]
        chances = {
            "check check": (1 - i_bet) * (1 - you_bet),
            "check bet fold": (1 - i_bet) * you_bet * (1 - i_call),
            "check bet call": (1 - i_bet) * you_bet * i_call,
            "bet fold": i_bet * (1 - you_call),
            "bet call": i_bet * you_call,
        }
        for moves, chance in chances.items():
            total += chance * poker_helpers.kuhn_payoff(mine, yours, moves, bet)
    return total / len(deals)
    ### END SOLUTION


# %% test="test_kuhn_value_examples" points=0
# Check: kuhn_value is right for the bot, and for a player who always bets against one who always folds
@nbchecks.test("kuhn_value", passed="These examples pass. The hidden tests try other decks and bets.")
def _():
    bully = dict.fromkeys(poker_helpers.kuhn_situations(4, "first"), 1)
    mouse = dict.fromkeys(poker_helpers.kuhn_situations(4, "second"), 0)
    got = nbchecks.call("kuhn_value", bully, mouse, 4, 2, shown="Always betting 2 against always folding")
    nbchecks.number(got, 1, "Each of the 12 deals of four cards wins the ante.", absolute=1e-6)
    bot = poker_helpers.kuhn_bot()
    got = nbchecks.call("kuhn_value", bot, bot, 3, 1, shown="The bot against itself")
    nbchecks.number(got, -1 / 18, absolute=1e-6)


# %% test="test_kuhn_value_short_games" points=1
# Three cards, against a second player who never bets (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_value")
def _():
    __check_kuhn_value([(3, 1)] * 3, fixed={"check": 0.0})
### END HIDDEN TESTS


# %% test="test_kuhn_value_all_endings" points=1
# Three cards, with all five endings (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_value")
def _():
    __check_kuhn_value([(3, 1)] * 3, fixed={})
### END HIDDEN TESTS


# %% test="test_kuhn_value_bets" points=1
# Other sizes of bet (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_value")
def _():
    __check_kuhn_value([(3, 2), (3, 0.5), (3, 3.25)], fixed={})
### END HIDDEN TESTS


# %% test="test_kuhn_value_decks" points=1
# Other sizes of deck (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_value")
def _():
    __check_kuhn_value([(2, 1), (4, 1), (7, 1), (13, 1)], fixed={})
### END HIDDEN TESTS


# %% [markdown] id="part5"
# ## Part 5. Solving the game
#
# The lesson found how often to bluff by pencil and paper. With more cards that gets hard, so let the program learn by
# playing against itself. In one **iteration** it tries its current strategy on every possible deal. Then it asks, in
# every situation, "How much better would I have done if I had always bet here? And if I had always checked?" Those two
# numbers are its **regrets**. It adds them up over all the iterations, and next time it favours the move that it most
# regrets not having made.
#
# **Regret matching** makes each move's chance proportional to its total regret. A negative regret counts as 0. If
# neither regret is above 0, the two moves are equally likely.
#
# | `regret_out` (check or fold) | `regret_in` (bet or call) | Chance of putting chips in |
# |---|---|---|
# | 1 | 3 | 0.75 |
# | 2 | −5 | 0 |
# | 0 | 0 | 0.5 |
#
# **Question 7 (1 point).** Define `match_regrets(regret_out, regret_in)`. It takes two numbers, and returns the chance
# of betting or calling.

# %% answer="match_regrets"
def match_regrets(regret_out, regret_in):
    """The chance of putting chips in, given the total regrets of the two moves."""
    ### BEGIN SOLUTION
    pull_out = max(regret_out, 0)
    pull_in = max(regret_in, 0)
    if pull_out + pull_in == 0:
        return 0.5
    return pull_in / (pull_out + pull_in)
    ### END SOLUTION


# %% test="test_match_regrets_examples" points=0
# Check: match_regrets gets the table right
@nbchecks.test("match_regrets", passed="These examples pass. The hidden tests try many more.")
def _():
    for regret_out, regret_in, chance in [(1, 3, 0.75), (2, -5, 0), (0, 0, 0.5)]:
        nbchecks.number(nbchecks.call("match_regrets", regret_out, regret_in), chance, absolute=1e-6)


# %% test="test_match_regrets" points=1
# Positive, negative and zero regrets (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("match_regrets")
def _():
    cases = __itertools.product([2, 7, 0.25, 0, -0.5, -3], repeat=2)
    hint = "Count a negative regret as 0, and then take `regret_in` as a share of the two."
    crash_hints = {"division by zero": "If neither regret is above 0, return 0.5."}
    __check("match_regrets", cases, __match, hint, __MATCH_SLIPS, errors=crash_hints)
### END HIDDEN TESTS

# %% [markdown] id="part5_walk"
# The walk over the game is written for you. `poker_helpers.kuhn_walk(strategy, n_cards, bet)` lets a strategy play
# itself in every deal. For each situation it gives the two regrets, and the **reach**, which says how often the
# player's own moves let that situation come up. It is 1, except after `"check bet"`: only a first player who has
# checked gets there, so the reach is their chance of checking. Here it judges a strategy that tosses a coin everywhere.

# %% id="setup_walk"
coin_tosser = dict.fromkeys(poker_helpers.kuhn_situations(3), 0.5)
for situation, (regret_out, regret_in, reach) in poker_helpers.kuhn_walk(coin_tosser, 3, 1).items():
    print(f"{situation!s:>16}   regret_out {regret_out:+.3f}   regret_in {regret_in:+.3f}   reach {reach}")


# %% [markdown] id="question_kuhn_strategy"
# With the top card, it regrets not calling every bet. It even regrets not betting the worst card, because a coin-tosser
# folds so often. The current strategy never settles down, but its **average** over all the iterations does, and comes
# ever closer to best play. In that average, a choice counts by its reach: one that hardly ever came up should hardly
# count.
#
# **Question 8 (3 points).** Define `kuhn_strategy(n_cards, bet, iterations)`. For each of
# `poker_helpers.kuhn_situations(n_cards)`, keep four totals, which start at 0: one for each regret, one for the reach,
# and one for the reach times the chance. Repeat these steps `iterations` times, at least once:
#
# 1. Make the current strategy: in each situation, give its two total regrets to your `match_regrets`.
# 2. Walk the game with that strategy.
# 3. In each situation, add the two new regrets, the reach, and the reach times the current strategy's chance, to their
#    totals.
#
# Return the average strategy, as one dict for both players: in each situation, the total of reach times chance, divided
# by the total reach.
#
# **How it is marked.** `poker_helpers.kuhn_exploitability(strategy, n_cards, bet)` is what an opponent who knew your
# strategy could win from it in each game, if you took turns to go first. It is 0 for best play. The hidden tests ask
# for 2,000 iterations with three other decks and bets. Each earns its point if the exploitability is at most 0.01.
# Above that the point shrinks, to nothing at 0.04. Keep your totals in dicts, lists or arrays: 2,000 iterations then
# take about a second, where a pandas table may run out of time.

# %% answer="kuhn_strategy"
def kuhn_strategy(n_cards, bet, iterations):
    """The average strategy after this many iterations of regret matching."""
    ### BEGIN SOLUTION
    situations = poker_helpers.kuhn_situations(n_cards)
    total_out = dict.fromkeys(situations, 0)
    total_in = dict.fromkeys(situations, 0)
    total_reach = dict.fromkeys(situations, 0)
    total_chance = dict.fromkeys(situations, 0)
    for _ in range(iterations):
        current = {spot: match_regrets(total_out[spot], total_in[spot]) for spot in situations}
        for spot, visit in poker_helpers.kuhn_walk(current, n_cards, bet).items():
            total_out[spot] += visit.regret_out
            total_in[spot] += visit.regret_in
            total_reach[spot] += visit.reach
            total_chance[spot] += visit.reach * current[spot]
    return {spot: total_chance[spot] / total_reach[spot] for spot in situations}
    ### END SOLUTION


# %% test="test_kuhn_strategy_example" points=0
# Check: with three cards, 500 iterations give a strategy that is hard to exploit
@nbchecks.test("kuhn_strategy", passed="This game passes. The hidden tests try other decks and bets.")
def _():
    got = nbchecks.call("kuhn_strategy", 3, 1, 500)
    got.require(isinstance(got.value, dict), expected="a dict from situations to chances")
    weakness = poker_helpers.kuhn_exploitability(got.value, 3, 1)
    got = got.called(f"a strategy with an exploitability of {weakness:.4f}")
    got.require(weakness < 0.03, "Check the three steps, and return the average.", "under 0.03")


# %% test="test_kuhn_strategy_small_bet" points=1
# A small bet (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_strategy", points=1)
def _():
    __check_strategy(5, 0.45)
### END HIDDEN TESTS


# %% test="test_kuhn_strategy_large_bet" points=1
# A large bet (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_strategy", points=1)
def _():
    __check_strategy(5, 2.5)
### END HIDDEN TESTS


# %% test="test_kuhn_strategy_large_deck" points=1
# A larger deck (1 point)
### BEGIN HIDDEN TESTS
@nbchecks.test("kuhn_strategy", points=1)
def _():
    __check_strategy(7, 1.75)
### END HIDDEN TESTS

# %% [markdown] id="closing"
# ## For fun
#
# Nobody told your program about bluffing. Run `kuhn_strategy(13, 1, 5000)`, and look at the situations
# `(card, "check")`: with which cards does it bet, and with which does it not? Give the strategy to your `kuhn_value`,
# for both players. Would you rather go first or second? Programs that beat the best people at hold'em grew from this
# same method.
