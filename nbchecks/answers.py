"""What a student's code gave, and whether it has the form that was asked for."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from numbers import Real
from typing import TYPE_CHECKING, Any, NoReturn

from .options import name_of, options_in
from .showing import is_a, plain, show

if TYPE_CHECKING:
    import numpy
    import pandas

Hint = str | Callable[[], str]  # a function is called only on failure, to work out the cause


@dataclass(frozen=True, eq=False)
class Answer:
    """A value, with the words for where it came from."""

    value: Any
    origin: Callable[[], str]  # as in "f(3) returned" or "`count` is"
    is_result: bool = False  # of a call, so that what was expected is an example and no secret
    whole: Answer | None = None  # the answer that this is a part of
    noun: str = ""  # what messages say in place of the value, as "a bar chart"

    def part(self, label: str, value: Any) -> Answer:
        """Something in this answer, such as one cell of a table."""
        return Answer(value, lambda: f"{self}, in which {label} is", self.is_result, whole=self)

    def called(self, noun: str) -> Answer:
        """This answer, with other words for its value in messages."""
        return replace(self, noun=noun)

    def __str__(self) -> str:
        return f"{self.origin()} {self.noun or show(self.value)}"

    def fail(self, hint: Hint = "", expected: str = "") -> NoReturn:
        if self.value is None and self.is_result and self.whole is None:
            hint = "Did you print it instead of returning it? Every path through a function needs a `return`."
        ending = f", expected {expected}." if expected else "."
        error = AssertionError(f"{self}{ending} {text_of(hint)}".rstrip())
        mark_as_case(error, *self._origin_words(), ending)
        raise error

    def _origin_words(self) -> list[str]:
        """The words of `origin` that quote none of the student's values."""
        return [*self.whole._origin_words(), ", in which "] if self.whole else [self.origin()]

    def require(self, condition: object, hint: Hint = "", expected: str = "") -> None:
        if not condition:
            self.fail(hint, expected)

    def as_number(self, between: tuple[float, float] | None = None, whole: bool = False) -> float:
        """An int, a float, a Fraction, a Decimal or a NumPy number. `between` includes its ends."""
        found = number_in(self.value)
        is_split = isinstance(self.value, tuple) and all(type(part) is int for part in self.value)
        hint = "Write 12500, not 12,500." if is_split and not self.is_result else ""
        self.require(not math.isnan(found), hint, "one number")
        if between:
            low, high = between
            self.require(low <= found <= high, expected=f"a number from {low:,} to {high:,}")
        self.require(not whole or math.isclose(found, round(found), rel_tol=1e-12), expected="a whole number")
        return found

    def as_array(self, shape: tuple[int | None, ...] | None = None, lists: bool = False) -> numpy.ndarray:
        """Numbers in a NumPy array or, with `lists`, in any sequence. None in `shape` is any length."""
        import numpy

        expected = "an array of numbers" if lists else "a NumPy array of numbers"
        is_sequence = isinstance(self.value, list | tuple | range) or is_a(self.value, "pandas", "Series")
        if not (isinstance(self.value, numpy.ndarray) or (is_sequence and lists)):
            self.fail("Give it to `np.array`." if is_sequence else "", expected)
        try:
            found = numpy.array(self.value)
        except ValueError:
            self.fail("Its rows differ in length.", expected)
        if found.dtype.kind == "O":
            found = numpy.array([number_in(one) for one in found.flat]).reshape(found.shape)
        kind = found.dtype.kind
        self.require(kind in "biu" or (kind == "f" and not numpy.isnan(found).any()), expected=expected)
        if shape is not None and shape != found.shape:
            fits = len(shape) == found.ndim and all(
                n in (None, found.shape[at]) for at, n in enumerate(shape)
            )
            wanted = str(shape).replace("None", "any")
            self.require(fits, f"Its shape is {found.shape}.", f"the shape {wanted}")
        return found

    def as_table(self, columns: Sequence[str] = (), rows: int | None = None) -> pandas.DataFrame:
        """A DataFrame that has each of `columns` once."""
        self.require(is_a(self.value, "pandas", "DataFrame"), expected="a pandas DataFrame")
        for column in columns:
            count = list(self.value.columns).count(column)
            is_index = not count and column in self.value.index.names
            hint = "It is the index: use `reset_index()`." if is_index else "Check the spelling and capitals."
            self.require(count == 1, hint, f"one column named {column!r}")
        self.require(rows in (None, len(self.value)), expected=f"{rows} rows")
        return self.value

    def as_series(self) -> pandas.Series:
        """A pandas Series."""
        is_table = is_a(self.value, "pandas", "DataFrame")
        hint = "Take one column, with single brackets." if is_table else ""
        self.require(is_a(self.value, "pandas", "Series"), hint, "a pandas Series")
        return self.value

    def as_choice(self, options: Iterable[Any]) -> frozenset[str]:
        """Any number of these options, in lower case. It knows no key, so it can give nothing away."""
        options = sorted(options, key=str) if isinstance(options, set | frozenset) else list(options)
        names = frozenset(map(name_of, options))
        chosen = options_in(self.value, names)
        if chosen is None or not chosen <= names:
            self.fail(expected=f"a choice from {show(options, 300)}")
        return chosen


def text_of(hint: Hint) -> str:
    """The words of a hint, which may be a function that works them out."""
    return hint() if callable(hint) else hint


def add_note(error: BaseException, note: str) -> None:
    """Add a line to an exception, as its `add_note` does, but without running any code of its own class."""
    object.__getattribute__(error, "__dict__").setdefault("__notes__", []).append(note)


def mark_as_case(error: BaseException, *words: str) -> None:
    """Tell a grader which words of a message give the test's case, so that it does not cut them short."""
    object.__getattribute__(error, "__dict__").setdefault("_case_words", []).extend(words)


def number_in(value: Any) -> float:
    """NaN, which equals nothing, for all but a finite number."""
    value = plain(value)
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        with contextlib.suppress(OverflowError, ValueError):
            if math.isfinite(found := float(value)):
                return found
    return math.nan
