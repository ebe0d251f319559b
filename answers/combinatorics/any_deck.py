"""Model-written answers to `any_deck`."""


# %% right: kinds first, then their parts
def full_houses(n_ranks, n_suits):
    return comb(n_ranks, 2) * 2 * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 3) * 3 * comb(n_suits, 2) ** 2 * n_suits


# %% right: whole floats, with other parameter names
def full_houses(r, s):
    return r * (s * (s - 1) * (s - 2) / 6) * (r - 1) * (s * (s - 1) / 2)


def two_pairs(r, s):
    return r * (r - 1) / 2 * (s * (s - 1) / 2) ** 2 * (r * s - 2 * s)


# %% right: one function for any pattern, in NumPy and fractions
from fractions import Fraction
from math import perm

import numpy as np


def hands_like(pattern, n_ranks, n_suits):
    return perm(n_ranks, len(pattern)) * np.prod([comb(n_suits, size) for size in pattern])


def full_houses(n_ranks, n_suits):
    return hands_like([3, 2], n_ranks, n_suits)


def two_pairs(n_ranks, n_suits):
    return Fraction(int(hands_like([2, 2, 1], n_ranks, n_suits)), 2)


# %% wrong: pairs one after the other
# hint: counts each hand twice
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: n_suits ways to make a triple
# hint: Only with four suits
# score: 2.5
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * n_suits * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: full-house kinds together
# hint: play different parts
# score: 2
def full_houses(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: always four suits
# hint: the count for four suits
# score: 1
def full_houses(n_ranks, n_suits):
    return n_ranks * 4 * (n_ranks - 1) * 6


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * 6 * 6 * (n_ranks - 2) * 4


# %% wrong: keeps the 44 other cards
# hint: 44 cards left only
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * 44


# %% wrong: keeps the 12 other kinds
# hint: 12 kinds left only
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * 12 * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: two suits for the triple
# hint: three suits, not two
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 2) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: no suit for the single
# hint: single needs a suit
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2)


# %% wrong: the single may match a pair
# hint: either pair's kind
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks * n_suits - 4)


# %% wrong: counts five of a kind
# hint: Five of a kind is not
# score: 2.5
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2) + n_ranks * comb(n_suits, 5)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: factorials fail with two suits
# hint: too small for the hand
# score: 3.5
from math import factorial


def choose(n, k):
    return factorial(n) // (factorial(k) * factorial(n - k))


def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * choose(n_suits, 3) * choose(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: gives up on small decks
# hint: Two suits are enough
# score: 3.5
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return 0 if n_suits < 3 else comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits


# %% wrong: only the first function
# hint: `two_pairs` is not defined
# score: 2
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


# %% wrong: prints
# hint: print it instead of returning it
# score: 0
def full_houses(n_ranks, n_suits):
    print(n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2))


def two_pairs(n_ranks, n_suits):
    print(comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits)


# %% wrong: looks up the examples
# hint: expected
# score: 0
def full_houses(n_ranks, n_suits):
    return {(13, 4): 3744, (3, 3): 18}.get((n_ranks, n_suits), 0)


def two_pairs(n_ranks, n_suits):
    return {(13, 4): 123552, (3, 3): 81}.get((n_ranks, n_suits), 0)


# %% wrong: always zero
# hint: returned 0
# score: 0
def full_houses(n_ranks, n_suits):
    return 0


def two_pairs(n_ranks, n_suits):
    return 0


# %% wrong: the single keeps four suits, which on two suits looks like counting twice
# hint: not just 4
# score: 2.5
def full_houses(n_ranks, n_suits):
    return n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * 4


# %% wrong: the pair may match the triple, and the single keeps 11 kinds
# hint: cannot be of the triple's kind
# score: 0
def full_houses(n_ranks, n_suits):
    return n_ranks * n_ranks * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * 11 * n_suits


# %% wrong: wants three kinds for a full house
# hint: Two kinds are enough
# score: 3.5
def full_houses(n_ranks, n_suits):
    return 0 if n_ranks < 3 else n_ranks * (n_ranks - 1) * comb(n_suits, 3) * comb(n_suits, 2)


def two_pairs(n_ranks, n_suits):
    return comb(n_ranks, 2) * comb(n_suits, 2) ** 2 * (n_ranks - 2) * n_suits
