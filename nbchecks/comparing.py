"""Checks of a value. None returns anything, since nbgrader would take a number for a score."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from copy import deepcopy
from numbers import Number
from typing import TYPE_CHECKING, Any, NoReturn

from .answers import Answer, Hint, number_in
from .notebook import calls, defined
from .showing import is_a, plain, show

if TYPE_CHECKING:
    import pandas

Subject = str | Answer  # a variable's name, or what `call` or `defined` gave
Mistakes = Mapping[Any, str]  # a wrong value, or a function that knows one, and its hint


def answer_of(subject: Subject) -> Answer:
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
    hint = _hint_for(got, mistakes, fits) or hint
    answer.fail(hint or ("" if answer.is_result else "That is not right."), expected * answer.is_result)


def _hint_for(got: Any, mistakes: Mistakes | None, fits: Callable[[Any], bool]) -> str:
    """The hint of the first mistake that fits, if any does."""
    for mistake, hint in (mistakes or {}).items():
        with contextlib.suppress(Exception):  # a mistake need not expect a value of this shape
            if mistake(got) if callable(mistake) else fits(mistake):
                return hint
    return ""


def _text_of(hint: Hint) -> str:
    return hint() if callable(hint) else hint


def equal(subject: Subject, expected: Any, hint: Hint = "", mistakes: Mistakes | None = None) -> None:
    """Numbers compare by value, and a list, tuple, dict or set must be of that kind."""
    answer = answer_of(subject)
    if not _same(got := answer.value, expected):
        reject(answer, got, show(expected), hint, mistakes, lambda wrong: _same(got, wrong))


def _same(got: Any, expected: Any) -> bool:
    got, expected = plain(got), plain(expected)
    if is_a(expected, "numpy", "ndarray"):
        return is_a(got, "numpy", "ndarray") and _same(got.tolist(), expected.tolist())
    for kind in (list, tuple):
        if isinstance(expected, kind):
            return isinstance(got, kind) and len(got) == len(expected) and all(map(_same, got, expected))
    if isinstance(expected, dict):
        has_keys = isinstance(got, dict) and got.keys() == expected.keys()
        return has_keys and all(_same(got[key], value) for key, value in expected.items())
    if isinstance(expected, float):
        return _close(number_in(got), expected, 1e-9) or (type(got) is float and repr(got) == repr(expected))
    if got is expected or expected is None:
        return got is expected
    with contextlib.suppress(ArithmeticError, TypeError, ValueError):  # as from `bool` of an array
        is_kin = all(isinstance(got, kin) == isinstance(expected, kin) for kin in (str, Number, Set))
        return is_kin and not hasattr(type(got), "__array__") and bool(got == expected)
    return False


def _close(got: float, expected: float, within: float) -> bool:
    return math.isclose(got, expected, rel_tol=within, abs_tol=0 if expected else within)


def number(
    subject: Subject,
    expected: float,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-12,
    also: Iterable[float] = (),
) -> None:
    """`within` is a share of the value, and `also` are other right ones. A mistake may be a tuple."""
    answer = answer_of(subject)
    got = answer.as_number()

    def fits(mistake: Any) -> bool:
        values = mistake if isinstance(mistake, tuple) else [mistake]
        return any(math.isclose(got, one, rel_tol=within) for one in values)

    if not any(_close(got, one, within) for one in (expected, *also)):
        reject(answer, got, show(expected), hint, mistakes, fits)


def array(
    subject: Subject,
    expected: Any,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-9,
    lists: bool = False,
) -> None:
    """The shape, then each number. With `lists`, a list will do. A mistake's key is a tuple."""
    import numpy

    answer, wanted = answer_of(subject), numpy.asarray(expected)
    got = answer.as_array(lists=lists)

    def fits(values: Any) -> bool:
        pairs = zip(got.flat, numpy.ravel(values), strict=False)
        return numpy.shape(values) == got.shape and all(_close(one, other, within) for one, other in pairs)

    if got.shape != wanted.shape:
        # How many numbers a variable should hold is a part of the answer, unless it already holds as many.
        may_tell = answer.is_result or got.size == wanted.size
        shape = f"the shape {wanted.shape}" if may_tell else "another shape"
        advice = _hint_for(got, mistakes, fits) or _text_of(hint)
        answer.fail(f"Its shape is {got.shape}. {advice}", shape)
    if not fits(wanted):
        reject(answer, got, show(wanted.tolist()), hint, mistakes, fits)


def table(
    subject: Subject,
    expected: Mapping[str, Sequence[Any]] | pandas.DataFrame,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-9,
) -> None:
    """These columns, row by row, whatever the index. A mistake is a function of the table."""
    answer = answer_of(subject)
    columns = {
        name: values if is_a(values, "pandas", "Series") else list(values)
        for name, values in expected.items()
    }
    rows = len(next(iter(columns.values())))
    got = answer.as_table()
    try:
        answer.as_table(list(columns))
        # The number of rows of a variable's right value is a part of the answer.
        more_or_fewer = "more" if len(got) < rows else "fewer"
        answer.require(len(got) == rows, expected=f"{rows if answer.is_result else more_or_fewer} rows")
    except AssertionError as error:
        advice = _hint_for(got, mistakes, lambda _: False) or _text_of(hint)
        error.args = (f"{error} {advice}".rstrip(),)
        raise
    for name, values in columns.items():
        if is_a(values, "pandas", "Series") and got[name].array.equals(values.array):  # type: ignore[union-attr]
            continue  # A million rows would take long, one by one.
        for row, (found, wanted) in enumerate(zip(got[name], values, strict=True), start=1):
            if not (_same(found, wanted) or _close(number_in(found), number_in(wanted), within)):
                cell = answer.part(f"row {row} of {name!r}", found)
                reject(cell, got, show(wanted), hint, mistakes, lambda wrong: False)


def function(
    name: str,
    cases: Iterable[Sequence[Any]],
    right: Callable[..., Any],
    hint: Hint = "",
    mistakes: Mapping[Callable[..., Any], str] | None = None,
) -> None:
    """Compare the student's function with `right`, on each tuple of arguments.

    A mistake is a wrong version of it, and is named only if it gives the student's result in every case.
    """
    cases = [tuple(arguments) for arguments in cases]
    tried = list(zip(cases, calls(name, cases), strict=True))

    def explains(version: Callable[..., Any]) -> bool:
        with contextlib.suppress(Exception):
            return all(_same(got.value, version(*deepcopy(arguments))) for arguments, got in tried)
        return False

    def cause() -> str:
        named = (its_hint for version, its_hint in (mistakes or {}).items() if explains(version))
        return next(named, None) or _text_of(hint)

    for arguments, got in tried:
        equal(got, right(*deepcopy(arguments)), cause)
