"""Feedback on the lessons' ungraded exercises. A check prints its verdict, and no answer makes it raise."""

from collections.abc import Callable, Mapping
from math import isclose
from typing import Any

import numpy as np

from .cards import brief, is_number

_BLANK = "Not answered yet. Put your answer in place of the three dots, and run the cell again."


def check_answer(
    answer: Any,
    expected: Any,
    *,
    within: float = 0,
    read: Callable[[Any], Any] | None = None,
    hints: Mapping[Any, str] | None = None,
    advice: str = "",
    why: str = "",
) -> None:
    """Say whether `answer` is right, without giving `expected` away.

    `read` turns the answer into the value to compare. `hints` maps known wrong values to a message each,
    and `advice` serves for the rest. `why` follows a right answer.

    >>> check_answer(30, 15, hints={30: "That counts each hand twice."})
    Not yet. That counts each hand twice.
    """
    if _is_blank(answer):
        print(_BLANK)
        return
    try:
        value = answer if read is None else read(answer)
    except Exception as error:
        print(f"Not yet. {brief(answer)} could not be read: {error}")
        return
    if _same(value, expected, within):
        print(f"Right! {why}".rstrip())
    elif is_number(expected) and not is_number(value):
        print(f"Not yet. The answer should be one number, but it is {brief(answer)}.")
    else:
        known = (hint for wrong, hint in (hints or {}).items() if _same(value, wrong, within))
        print(f"Not yet. {next(known, advice)}".rstrip())


def check_fraction(answer: Any, right: float, within: float, hints: Mapping[Any, str], **words: Any) -> None:
    """As `check_answer`, for a probability. A percentage is told that it is one."""
    is_marked = isinstance(answer, str) and answer.strip().endswith("%")
    if is_marked or (isinstance(answer, int | float) and 1 < answer < 100):
        print("Not yet. That looks like a percentage. Give a number from 0 to 1, such as 0.25 for 25%.")
    else:
        check_answer(answer, right, within=within, hints=hints, **words)


def check_function(function: Any, cases: Mapping[tuple, Any], *, advice: str = "", why: str = "") -> None:
    """Try `function` on `cases`, a mapping from arguments to results, and report the first that it misses.

    >>> check_function(abs, {(2,): 2, (-3,): -3})
    Not yet. abs(-3) returned 3, expected -3.
    """
    if _is_blank(function):
        print(_BLANK)
        return
    for arguments, expected in cases.items():
        call = f"{getattr(function, '__name__', 'function')}({', '.join(map(brief, arguments))})"
        try:
            result = function(*arguments)
        except Exception as error:
            print(f"Not yet. {call} raised {type(error).__name__}: {error}")
            return
        if result is ...:
            print(_BLANK)
            return
        if not _same(result, expected, 0):
            hint = "Does it end with `return`?" if result is None else advice
            print(f"Not yet. {call} returned {brief(result)}, expected {brief(expected)}. {hint}".rstrip())
            return
    print(f"Right! {why}".rstrip())


def _is_blank(answer: Any) -> bool:
    return answer is None or answer is ...


def _same(value: Any, expected: Any, within: float) -> bool:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(expected, np.ndarray | np.generic):
        expected = expected.tolist()
    if isinstance(expected, list | tuple):
        return (
            isinstance(value, list | tuple)
            and len(value) == len(expected)
            and all(_same(got, wanted, within) for got, wanted in zip(value, expected, strict=True))
        )
    if is_number(expected):
        try:
            return is_number(value) and isclose(value, expected, rel_tol=1e-12, abs_tol=within)
        except OverflowError:  # A factorial too large for a float.
            return False
    return type(value) is type(expected) and value == expected
