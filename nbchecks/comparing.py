"""Checks of a value. None returns anything, since nbgrader would take a number for a score."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NoReturn

from .answers import Answer, Hint, text_of
from .closeness import Tolerance, same
from .notebook import calls, defined
from .showing import show

Subject = str | Answer  # a variable's name, or what `call` or `defined` gave
Mistakes = Mapping[Any, str]  # a wrong value, or a function that knows one, and its hint

NOT_RIGHT = "That is not right."


def answer_of(subject: Subject) -> Answer:
    if not isinstance(subject, str | Answer):
        raise TypeError("A check takes a variable's name in quotes, or what `nbchecks.call` gave.")
    return defined(subject) if isinstance(subject, str) else subject


def reject(
    answer: Answer,
    got: Any,
    expected: str,
    hint: Hint,
    mistakes: Mistakes | None,
    fits: Callable[[Any], bool],
) -> NoReturn:
    """Fail with the hint of the first mistake that fits. A variable's right value is never told."""
    hint = hint_for(got, mistakes, fits) or hint
    if answer.is_result:
        answer.fail(hint, expected)
    answer.fail(hint or NOT_RIGHT)


def hint_for(got: Any, mistakes: Mistakes | None, fits: Callable[[Any], bool]) -> str:
    """The hint of the first mistake that fits, if any does."""
    for mistake, hint in (mistakes or {}).items():
        with contextlib.suppress(Exception):  # a mistake need not expect a value of this shape
            if mistake(got) if callable(mistake) else fits(mistake):
                return hint
    return ""


def equal(subject: Subject, expected: Any, hint: Hint = "", mistakes: Mistakes | None = None) -> None:
    """Numbers compare by value, and a list, tuple, dict or set must be of that kind."""
    answer = answer_of(subject)
    if not same(got := answer.value, expected):
        reject(answer, got, show(expected), hint, mistakes, lambda wrong: same(got, wrong))


def number(
    subject: Subject,
    expected: float,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-12,
    also: Iterable[float] = (),
    absolute: float = 0,
) -> None:
    """`within` is a share of the value, `absolute` a distance, and `also` are other right values.

    A mistake may be a tuple of numbers.
    """
    answer = answer_of(subject)
    got = answer.as_number()

    def fits(mistake: Any) -> bool:
        values = mistake if isinstance(mistake, tuple) else [mistake]
        return any(math.isclose(got, one, rel_tol=within, abs_tol=absolute) for one in values)

    tolerance = Tolerance(within, absolute)
    if not any(tolerance.allows(got, one) for one in (expected, *also)):
        reject(answer, got, show(expected), hint, mistakes, fits)


def array(
    subject: Subject,
    expected: Any,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-9,
    lists: bool = False,
    absolute: float = 0,
) -> None:
    """The shape, then each number. With `lists`, a list will do. A mistake's key is a tuple."""
    import numpy

    answer, wanted = answer_of(subject), numpy.asarray(expected)
    got = answer.as_array(lists=lists)
    tolerance = Tolerance(within, absolute)

    def fits(values: Any) -> bool:
        pairs = zip(got.flat, numpy.ravel(values), strict=False)
        return numpy.shape(values) == got.shape and all(tolerance.allows(one, other) for one, other in pairs)

    if got.shape != wanted.shape:
        # How many numbers a variable should hold is a part of the answer, unless it already holds as many.
        may_tell = answer.is_result or got.size == wanted.size
        shape = f"the shape {wanted.shape}" if may_tell else "another shape"
        advice = hint_for(got, mistakes, fits) or text_of(hint)
        answer.fail(f"Its shape is {got.shape}. {advice}", shape)
    if not fits(wanted):
        reject(answer, got, show(wanted.tolist()), hint, mistakes, fits)


def function(
    name: str,
    cases: Iterable[Sequence[Any]],
    right: Callable[..., Any],
    hint: Hint = "",
    mistakes: Mapping[Callable[..., Any], str] | None = None,
    absolute: float = 0,
    shown: Callable[..., str] | None = None,
    errors: Mapping[str, str] | None = None,
    read: Callable[[Answer], Any] = lambda got: got.value,
) -> None:
    """Compare the student's function with `right`, on each tuple of arguments.

    A mistake is a wrong version of it, and is named only if it gives the student's result in every case.
    `shown` and `errors` are as for `calls`. `read` takes from each answer the value to compare.
    """
    __tracebackhide__ = True
    cases = [tuple(arguments) for arguments in cases]
    tried = list(zip(cases, calls(name, cases, shown, errors), strict=True))

    def explains(version: Callable[..., Any]) -> bool:
        with contextlib.suppress(Exception):
            return all(same(read(got), version(*deepcopy(arguments)), absolute) for arguments, got in tried)
        return False

    def cause() -> str:
        named = (its_hint for version, its_hint in (mistakes or {}).items() if explains(version))
        return next(named, None) or text_of(hint)

    for arguments, got in tried:
        expected = right(*deepcopy(arguments))
        if not same(read(got), expected, absolute):
            got.fail(cause, show(expected))
