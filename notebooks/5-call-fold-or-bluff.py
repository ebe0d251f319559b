# %% [markdown] id="title"
# # Lesson 5: Call, fold or bluff
#
# You can now work out how likely you are to win. But Marlow has pushed 30 chips into the middle, and he is waiting.
# What should you *do*?
#
# In this lesson you will put a price on a decision, see why even a winning player can go broke, and find how long it
# takes to tell skill from luck. Then you will play a small poker game against a bot, and solve it. It takes about an
# hour, and prepares you for the assignment `decisions`. Our chips are imaginary. With real money most players lose, and
# we will see why.
#
# Run each cell (Shift+Enter) as you read. Some cells may be folded to one line. Run those too: they set the lesson up
# or draw its charts. Click on one if you are curious. The exercises carry no marks. In each, put your answer in place
# of the three dots and run the cell: it tells you how you did.

# %% id="setup"
from math import sqrt

import matplotlib.pyplot as plt
import numpy as np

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

# %% [markdown] id="turn-intro"
# ## Expected value
#
# Here is your straight draw from the last lesson, after a turn that missed. The pot held 60 chips, and Marlow's bet
# makes it 90. You can **fold**, and give up the hand, or **call** by matching his 30.

# %% id="turn"
ph.show("9s 8s", board="7h 6d Kc 2h")

# %% [markdown] id="value-intro"
# *You hold a nine and an eight. The board shows a seven, a six, a king and a two, and the river is still to come.*
#
# Say that you win if one of your 8 outs comes, among the 46 cards that you cannot see, and that nobody bets again. Then
# a call gains 90 or loses 30. Its **expected value** is its average gain, if you could make it again and again:
# multiply each gain by its chance, and add up.

# %% id="value"
def expected_value(outcomes):
    """The average gain, from a list of (chance, gain) pairs."""
    return sum(chance * gain for chance, gain in outcomes)


rng = np.random.default_rng(5)
gains = rng.choice([90] * 8 + [-30] * 38, size=1_000_000)  # One entry for each river.

print(f"By the formula:           {expected_value([(8 / 46, 90), (38 / 46, -30)]):.1f}")
print(f"Mean of a million calls:  {gains.mean():.1f}")

# %% [markdown] id="odds-intro"
# The call loses about 9 chips on average. A fold gains and loses nothing, for the chips that you put in earlier are
# gone whatever you do. So fold. If the river then turns out to be a ten, the fold was *still* right: judge a decision
# by what you knew, and not by how it ended.
#
# How often would you have to win, to make the call worth it?

# %% id="odds-chart" jupyter={"source_hidden": true}
# Draw the value of the call against the chance of winning.
wins = np.array([0, 0.25, 0.5])
values = np.interp(wins, [0, 1], [-30, 90])
fig, ax = plt.subplots(figsize=(7.2, 3.7))
ax.fill_between(wins[:2], values[:2], color=ORANGE, alpha=0.15, linewidth=0)
ax.fill_between(wins[1:], values[1:], color=PALE, linewidth=0)
ax.plot(wins, values, color=BLUE)
ax.axhline(0, color="black", linewidth=1)
ax.plot([8 / 46, 0.25], [np.interp(8 / 46, wins, values), 0], "o", color=BLUE)
ax.annotate("Your 8 outs", (8 / 46, np.interp(8 / 46, wins, values)), (8, -12), textcoords="offset points")
ax.annotate("Break-even", (0.25, 0), (-8, 8), textcoords="offset points", ha="right")
ax.text(0.05, -9, "Fold", fontweight="bold")
ax.text(0.43, 7, "Call", fontweight="bold")
ax.set(xlim=(0, 0.5), xlabel="Chance of winning", ylabel="Expected value, in chips")
ax.set_title("Calling 30 to win 90")
ax.xaxis.set_major_formatter("{x:.0%}")
plt.show()

# %% [markdown] id="break-even-question"
# *The value of the call rises in a straight line with the chance of winning, and crosses zero at 25%. Your draw lies to
# the left, at about 17%.*
#
# One win of 90 pays for three losses of 30, so you break even by winning one time in four. Players say that the **pot
# odds** are 3 to 1. Notice that a good call can lose most of the time.
#
# **Exercise 1.** Suppose that the pot holds 150, with Marlow's bet of 30 in it. At what chance of winning does a call
# break even?

# %% id="exercise-break-even"
from poker_helpers.lessons import check_break_even

break_even = ...
check_break_even(break_even)

# %% [markdown] id="variance-intro"
# ## Why a winning player goes broke
#
# Suppose that you are good at this. You bet one chip at a time, and win 53% of your bets. The expected value says where
# you are heading. The **variance** says how rough the road is: it is the expected *squared* distance from the mean, and
# its square root is the **standard deviation**.

# %% id="variance"
one_bet = [(0.53, 1), (0.47, -1)]
mean = expected_value(one_bet)
variance = expected_value([(chance, (gain - mean) ** 2) for chance, gain in one_bet])
print(f"Each bet gains {mean:.2f} on average, with a standard deviation of {sqrt(variance):.3f}.")

# %% [markdown] id="paths-intro"
# The luck in one bet is about 17 times the skill. Skill wins in the end, because it adds up in proportion to the number
# of bets, and luck only in proportion to its square root. But you have just 10 chips, your **bankroll**, and at 0 you
# must stop. Here are a hundred of your possible futures.

# %% id="paths"
futures = ph.simulate_bankrolls(10, p=0.53, bets=1000, players=100, rng=rng)
ph.plot_bankrolls(futures)
plt.show()

# %% [markdown] id="ruin-intro"
# *A hundred paths from 10 chips. Most climb, but about three in ten fall to zero, most of them early on. Each of those
# ends in a cross.*
#
# Every one of these players is equally skilful. The chance of going broke is called the **risk of ruin**, and in a
# small case we can find it exactly. Start with 1 chip, and stop at 0 or at 3. Call the risk $R_1$ when you have one
# chip, and $R_2$ when you have two. From one chip, you either lose the next bet and are ruined, or win it and face the
# risk $R_2$. From two, a win makes you safe, and a loss takes you back to one:
#
# $$R_1 = 0.47 + 0.53\,R_2, \qquad R_2 = 0.47\,R_1.$$
#
# Put the second equation into the first, and $R_1 = 0.47 / (1 - 0.53 \times 0.47)$. As ever, we check it.

# %% id="ruin"
paths = ph.simulate_bankrolls(1, p=0.53, bets=60, players=200_000, rng=rng)
first_stop = np.isin(paths, [0, 3]).argmax(axis=1)  # When each player first has 0 chips or 3.
stopped_with = paths[np.arange(len(paths)), first_stop]

print(f"By the equations: {0.47 / (1 - 0.53 * 0.47):.2f}")
print(f"By simulation:    {np.mean(stopped_with == 0):.2f}")

# %% [markdown] id="play-bankroll-intro"
# ### Play: choose your bankroll
#
# Move the sliders under the next cell. How many chips make a winning player fairly safe? Does any number of chips make
# a losing player a winner?

# %% id="play-bankroll"
ph.play_bankroll(10, p=0.53)

# %% [markdown] id="safe-question"
# **Exercise 2.** At 53%, which is the smallest of the bankrolls 10, 20, 30 and 40 that keeps the risk of going broke
# within 1,000 bets under 5%? A hundred players give only a rough answer, so play them several times, or use
# `ph.simulate_bankrolls` with many more.

# %% id="exercise-safe"
from poker_helpers.lessons import check_safe_bankroll

safe_bankroll = ...
check_safe_bankroll(safe_bankroll)

# %% [markdown] id="skill-intro"
# ## Luck or skill?
#
# So far we knew how good the player was. In real life you see only results. Take a player whose true **win rate** is 5
# chips for each session of 100 hands, with a standard deviation of 80, and another with no skill at all.
#
# A mean of $n$ sessions is an estimate, like those of lesson 3. Its standard error is the standard deviation over
# $\sqrt{n}$, and about 95 times in 100 it lands within two standard errors of the truth.

# %% id="skill"
counts = np.arange(1, 10_001)
skilful = ph.simulate_results(5, spread=80, sessions=len(counts), rng=9).cumsum() / counts
unskilled = ph.simulate_results(0, spread=80, sessions=len(counts), rng=22).cumsum() / counts
reach_of_luck = 2 * 80 / np.sqrt(counts)

# %% id="skill-chart" jupyter={"source_hidden": true}
# Draw the two players' means as their sessions add up.
fig, ax = plt.subplots(figsize=(7.4, 4))
ax.fill_between(counts, -reach_of_luck, reach_of_luck, color="#e3e7ec", label="Luck alone, 95 times in 100")
ax.plot(counts, skilful, color=BLUE, label="The skilful player")
ax.plot(counts, unskilled, color=ORANGE, linestyle="--", linewidth=1.1, label="The player with no skill")
ax.axhline(0, color="black", linewidth=0.8)
ax.set(xscale="log", xlim=(10, 10_000), ylim=(-55, 55), xlabel="Sessions of 100 hands")
ax.set(ylabel="Mean result so far, in chips", title="Skill takes a long time to show")
ax.xaxis.set_major_formatter("{x:,.0f}")
ax.legend(loc="upper right")
plt.show()

# %% [markdown] id="sessions-question"
# *The two players' mean results, in a funnel that narrows round zero. Each step along the bottom is ten times as many
# sessions. For hundreds of sessions luck could explain both. Only later does the skilful one stay outside it.*
#
# The funnel narrows to her win rate when $2 \times 80 / \sqrt{n} = 5$, that is, at $n = 1{,}024$ sessions. That is over
# 100,000 hands, and even then she has only an even chance of being outside it. One good evening, or one good month,
# proves nothing.
#
# **Exercise 3.** Another player wins twice as much, 10 chips a session, with the same standard deviation. After how
# many sessions does the funnel narrow to that win rate?

# %% id="exercise-sessions"
from poker_helpers.lessons import check_sessions

sessions = ...
check_sessions(sessions)

# %% [markdown] id="rake-intro"
# ## Most players lose
#
# Poker makes no money: it only moves it between players, so their win rates average zero. And whoever runs the game
# takes a fee from the pots, called the **rake**. So the average player *must* lose. Here is an invented card room of
# 10,000 players. Their skills vary by about 5 chips a session, each pays 6 a session in rake, and each plays 100
# sessions.

# %% id="rake"
win_rates = rng.normal(0, 5, size=10_000) - 6
totals = np.array([ph.simulate_results(rate, spread=80, sessions=100, rng=rng).sum() for rate in win_rates])
is_ahead = totals > 0

print(f"Ahead after 100 sessions: {is_ahead.mean():.0%} of the players")
print(f"Of those, will lose in the long run: {np.mean(win_rates[is_ahead] < 0):.0%}")

# %% id="rake-chart" jupyter={"source_hidden": true}
# Draw the players' totals.
fig, ax = plt.subplots(figsize=(7.4, 3.5))
groups = [totals[win_rates >= 0], totals[win_rates < 0]]
labels = ["Will win in the long run", "Will lose in the long run"]
edges = np.arange(-4000, 3001, 200)
ax.hist(groups, edges, stacked=True, color=[BLUE, "#eab48f"], label=labels, edgecolor="white")
ax.axvline(0, color="black", linewidth=1)
ax.set(xlabel="Chips won in 100 sessions", ylabel="Players", title="A card room, after the rake")
ax.legend()
plt.show()

# %% [markdown] id="help"
# *The players' totals, centred well below zero. About a quarter are ahead, and most of those are losing players who
# have been lucky.*
#
# The figures are made up, but the cause is real. **Most people who play poker for money lose**, and luck lets many of
# them believe that they are winners. Nothing in this course will change that for you, and betting more to win back a
# loss only raises what you can expect to lose.
#
# > **If gambling worries you, or someone close to you, help is free and confidential.** Your college's counselling
# > service or your doctor is a good place to start. Gambling Therapy (gamblingtherapy.org) gives support online in many
# > countries. In Britain, call the National Gambling Helpline on 0808 8020 133. In the United States, see
# > ncpgambling.org, and in Australia call 1800 858 858.
#
# ## A game small enough to solve
#
# Pot odds told you when to call. But should you ever **bluff**, and bet with a hand that cannot win? In 1950 Harold
# Kuhn shrank poker until that question had an exact answer. The deck is a jack, a queen and a king. Two players each
# put in 1 chip, the **ante**, and get one card. The first may check or bet 1. After a check, so may the second. Whoever
# faces a bet folds or calls.

# %% id="tree"
ph.show_kuhn()

# %% [markdown] id="play-kuhn-intro"
# *Every way that a game can go, from left to right. There are five endings: two folds, and three showdowns that the
# higher card wins.*
#
# ### Play: Kuhn poker against a bot
#
# You go first. Play at least 30 hands before you read on, and try to win. Both cards are shown after every hand. After
# 12, the bot shows the notes that it has been taking on you. Tick the box under them, and it starts to use them.

# %% id="play-kuhn"
ph.play_kuhn()

# %% [markdown] id="honest-intro"
# ## What your play gives away
#
# A **strategy** gives the chance of betting or calling in every situation: with each card, after each line of moves.
# Here is a family of them for the first player. Always bet the king. Check the queen, and if the bot then bets, call
# two times in three. With the jack, bluff some share of the time, and otherwise give up.
#
# `ph.kuhn_best_reply` finds what an opponent who has worked out your strategy can win from it.

# %% id="honest"
JACK, QUEEN, KING = 0, 1, 2


def bluffer(share):
    """The first player's strategy, with a bluff on this share of the jacks."""
    return {
        (KING, ""): 1, (KING, "check bet"): 1,
        (QUEEN, ""): 0, (QUEEN, "check bet"): 2 / 3,
        (JACK, ""): share, (JACK, "check bet"): 0,
    }


for share in [0, 1 / 3, 1]:
    reply = ph.kuhn_best_reply(bluffer(share), "second")
    print(f"Bluff with {share:>4.0%} of your jacks: you lose {100 * reply.gain:>4.1f} chips in 100 hands.")

# %% id="bluff-chart" jupyter={"source_hidden": true}
# Draw the loss to a best reply against the share of bluffs.
shares = np.linspace(0, 1, 61)
losses = [100 * ph.kuhn_best_reply(bluffer(share), "second").gain for share in shares]
fig, ax = plt.subplots(figsize=(7.2, 3.7))
ax.plot(shares, losses, color=BLUE)
ax.plot(1 / 3, min(losses), "o", color=ORANGE, markersize=8)
ax.annotate("One jack in three", (1 / 3, min(losses)), (0, -18), textcoords="offset points", ha="center")
ax.text(0.03, 14, "Too honest:\nthe queen always folds")
ax.text(0.66, 9, "Too wild:\nthe queen always calls")
ax.set(xlim=(0, 1), ylim=(0, None), xlabel="Share of jacks that you bluff with")
ax.set(ylabel="Chips lost in 100 hands", title="Against an opponent who has read you")
ax.xaxis.set_major_formatter("{x:.0%}")
plt.show()

# %% [markdown] id="queen-question"
# *The loss is a V with its lowest point at one bluff in three jacks. For a player who bets every king, never bluffing
# loses twice as much as that, and always bluffing five times as much.*
#
# Why a third? Sit in the bot's chair, with the queen, facing your bet. You hold the jack or the king, which were
# equally likely. You bet with every king and a third of the jacks, so by Bayes's rule the bet is a bluff one time in
# four. And the bot must call 1 to win a pot of 3, so at those pot odds, one time in four *exactly breaks even*. Calling
# and folding are equally good, and knowing your strategy is of no use to it.
#
# When neither player can gain by changing their strategy alone, the two are in **equilibrium**. The bot plays its half
# of one. In Kuhn poker the first player then loses 1/18 of a chip a hand, about 5.6 in 100 hands, because the second
# gets to act with more information. So you cannot beat the bot in the long run, however your 30 hands went, unless it
# uses its notes: to exploit you, it must leave the equilibrium and become exploitable itself. And best play *must* be
# random: any fixed rule gives something away.
#
# **Exercise 4.** You bet with every king, and bluff with half of your jacks. The bot holds the queen, and you bet. What
# is the chance that you are bluffing?

# %% id="exercise-bluffing"
from poker_helpers.lessons import check_bluffing

bluffing = ...
check_bluffing(bluffing)

# %% [markdown] id="queen-calls-question"
# **Exercise 5.** In that same spot, the bot can call 1 to win the pot of 3. What does its call gain over a fold, on
# average?

# %% id="exercise-queen-calls"
from poker_helpers.lessons import check_queen_calls

queen_calls = ...
check_queen_calls(queen_calls)

# %% [markdown] id="next"
# ## What to take away
#
# - Choose the move with the highest expected value, and count only what you can still gain or lose.
# - A positive expected value is not enough. With a small bankroll, variance can ruin you first.
# - Results measure skill very slowly, since the standard error falls only as $1/\sqrt{n}$. After the rake, most players
#   lose.
# - Against an opponent who learns, mix your moves. If you bet your strong hands, add just enough bluffs that calling
#   you gains nothing.
#
# ## Next
#
# In `decisions` you turn these ideas into functions, and write a program that finds the equilibrium by itself, for any
# deck and any size of bet.
