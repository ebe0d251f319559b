"""Checks of a random result, each with a stated chance of failing a right answer."""

import functools
import math
from collections.abc import Iterable, Sequence
from statistics import NormalDist

from .answers import Hint
from .comparing import Mistakes, Subject, answer_of, reject

_ROUNDING = 1e-9


@functools.cache
def likely_range(
    expected: float, trials: int, false_failure: float = 1e-7, sd: float | None = None
) -> tuple[float, float]:
    """Where a right estimate lies, but for the chance `false_failure`.

    It is the share of successes in independent trials, by the exact binomial tails. Given `sd`, the standard
    deviation of one trial, it is their mean, by the normal approximation.

    >>> likely_range(0.5, 100, false_failure=0.05)
    (0.4, 0.6)
    """
    if sd is not None:
        margin = -NormalDist().inv_cdf(false_failure / 2) * sd / math.sqrt(trials)
        return expected - margin, expected + margin
    if not 0 <= expected <= 1:
        raise ValueError(f"{expected} is no probability. For the mean of other numbers, give `sd`.")
    if expected in (0, 1):
        return expected, expected
    reach = 40 * math.sqrt(trials * expected * (1 - expected)) + 40  # beyond it, no chance is left
    counts = range(max(0, int(trials * expected - reach)), min(trials, int(trials * expected + reach)) + 1)
    low, high = (_past_tail(order, expected, trials, false_failure / 2) for order in (counts, counts[::-1]))
    return low / trials, high / trials


def _past_tail(counts: Iterable[int], chance: float, trials: int, tail: float) -> int:
    for count in counts:
        ways = math.lgamma(trials + 1) - math.lgamma(count + 1) - math.lgamma(trials - count + 1)
        tail -= math.exp(ways + count * math.log(chance) + (trials - count) * math.log1p(-chance))
        if tail < 0:
            break
    return count


def estimate(
    subject: Subject,
    expected: float,
    trials: int,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    false_failure: float = 1e-7,
    sd: float | None = None,
) -> None:
    """It must lie in the `likely_range`. A mistake's key is the value around which that mistake lands."""
    answer = answer_of(subject)
    got = answer.as_number()

    def fits(centre: float) -> bool:
        # A mistake such as a percentage is the right estimate on another scale.
        scale = 1 if sd is not None or 0 <= centre <= 1 else centre / expected
        low, high = likely_range(centre if scale == 1 else expected, trials, false_failure, sd)
        return low - _ROUNDING <= got / scale <= high + _ROUNDING

    if not fits(expected):
        reject(answer, got, f"about {expected:.3g}", hint, mistakes, fits)


def chance_if_fair(counts: Sequence[int], per_draw: int = 1) -> float:
    """How often equally likely outcomes come up as unevenly as `counts`, or more so: a chi-squared test.

    `per_draw` is how many different outcomes each draw takes at once, as a hand takes five cards. The result
    is an approximation, which wants each count to be about 50 or more.

    >>> round(chance_if_fair([60, 40]), 3)
    0.046
    """
    mean = math.fsum(counts) / len(counts)
    degrees = len(counts) - 1
    statistic = math.fsum((count - mean) ** 2 for count in counts) / mean
    statistic *= degrees / (len(counts) - per_draw)  # Outcomes that are drawn together come out more evenly.
    return _chi_squared_tail(statistic, degrees)


def _chi_squared_tail(statistic: float, degrees: int) -> float:
    """The chance of a larger statistic, by the recurrence of the incomplete gamma function."""
    if statistic == 0:
        return 1.0
    half = statistic / 2
    tail = math.erfc(math.sqrt(half)) if degrees % 2 else 0.0
    for step in range(degrees % 2, degrees, 2):
        tail += math.exp(step / 2 * math.log(half) - half - math.lgamma(step / 2 + 1))
    return tail
