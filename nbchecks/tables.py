"""Checks of a pandas DataFrame or Series."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .answers import Answer, Hint, text_of
from .closeness import Tolerance, same_cell
from .comparing import Mistakes, Subject, answer_of, hint_for, reject
from .showing import is_a, show

if TYPE_CHECKING:
    import pandas

_OF_LABELS = Tolerance(within=1e-15)


def table(
    subject: Subject,
    expected: Mapping[str, Sequence[Any]] | pandas.DataFrame,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-9,
    absolute: float = 0,
    any_order: bool = False,
) -> None:
    """These columns in any order, row by row, whatever the index. A mistake is a function of the table.

    With `any_order` the rows may come in any order too, each as often as in `expected`. An index of
    `expected` that has a name, or is no count, then says which row is which.
    """
    answer = answer_of(subject)
    columns = {name: _column(values) for name, values in expected.items()}
    tolerance = Tolerance(within, absolute)
    got = answer.as_table()
    with _advised(got, hint, mistakes):
        answer.as_table(list(columns))
        _require_length(answer, len(next(iter(columns.values()))), "rows")

    pairs = [(got[name], values, tolerance) for name, values in columns.items()]
    if any_order:
        row = _stray_row([*pairs, *_index_pairs(got, expected)])
        if row is not None:
            cells = answer.part(f"row {row + 1}", {name: got[name].iloc[row] for name in columns})
            reject(cells, got, "another row", hint, mistakes, lambda wrong: False)
        return
    for name, values in columns.items():
        if difference := _first_difference(got[name], values, tolerance):
            if _stray_row(pairs) is None:
                answer = answer.called("a table with the right rows in another order")
            row, found, wanted = difference
            cell = answer.part(f"row {row + 1} of {name!r}", found)
            reject(cell, got, show(wanted), hint, mistakes, lambda wrong: False)


def series(
    subject: Subject,
    expected: Mapping[Any, Any] | Iterable[Any] | pandas.Series,
    hint: Hint = "",
    mistakes: Mistakes | None = None,
    within: float = 1e-9,
    absolute: float = 0,
    any_order: bool = False,
) -> None:
    """A Series with these labels and values. If `expected` is a plain sequence, any labels will do.

    A mistake is a function of the Series, or its wrong values as a tuple.
    """
    answer = answer_of(subject)
    labels, values = _labels_and_values(expected)
    tolerance = Tolerance(within, absolute)
    got = answer.as_series()
    with _advised(got, hint, mistakes):
        _require_length(answer, len(values), "values")

    def fits(wrong: Sequence[Any]) -> bool:
        if len(wrong) != len(got):
            return False
        if any_order:
            return _stray_row([(got, wrong, tolerance)]) is None
        return not _first_difference(got, wrong, tolerance)

    def value_at(row: int) -> Answer:
        return answer.part(f"the value for {show(got.index[row])}", got.iloc[row])

    label_columns = [] if labels is None else [(got.index, labels, _OF_LABELS)]
    if any_order:
        if label_columns and (row := _stray_row(label_columns)) is not None:
            reject(answer.part("a label", got.index[row]), got, "another label", hint, mistakes, fits)
        if (row := _stray_row([*label_columns, (got, values, tolerance)])) is not None:
            reject(value_at(row), got, "another value", hint, mistakes, fits)
        return
    wrong_label = None if labels is None else _first_difference(got.index, labels, _OF_LABELS)
    wrong_value = _first_difference(got, values, tolerance)
    if (wrong_label or wrong_value) and _stray_row([*label_columns, (got, values, tolerance)]) is None:
        answer = answer.called("a Series with the right values in another order")
    if wrong_label:
        row, found, wanted = wrong_label
        reject(answer.part(f"the label of row {row + 1}", found), got, show(wanted), hint, mistakes, fits)
    if wrong_value:
        row, _, wanted = wrong_value
        reject(value_at(row), got, show(wanted), hint, mistakes, fits)


def _index_pairs(got: pandas.DataFrame, expected: Any) -> Iterator[tuple[Any, Any, Tolerance]]:
    """Each level of an index that means something, with the student's index or their column of that name."""
    if not is_a(expected, "pandas", "DataFrame"):
        return
    for level, name in enumerate(expected.index.names):
        labels = expected.index.get_level_values(level)
        if name is None and labels.dtype.kind in "iu":
            continue
        if name is not None and list(got.columns).count(name) == 1:
            found = got[name]
        elif name is not None and name in got.index.names:
            found = got.index.get_level_values(name)
        else:
            found = got.index.get_level_values(min(level, got.index.nlevels - 1))
        yield found, labels, _OF_LABELS


def _labels_and_values(expected: Any) -> tuple[Any, Any]:
    """Two columns. The labels are None for a plain sequence."""
    if is_a(expected, "pandas", "Series"):
        return expected.index, expected
    if isinstance(expected, Mapping):
        return list(expected), list(expected.values())
    return None, list(expected)


def _column(values: Any) -> Any:
    return values if is_a(values, "pandas", "Series") else list(values)


@contextlib.contextmanager
def _advised(got: Any, hint: Hint, mistakes: Mistakes | None) -> Iterator[None]:
    """Add the fitting hint to a failed check of a table's form."""
    try:
        yield
    except AssertionError as error:
        advice = hint_for(got, mistakes, lambda wrong: False) or text_of(hint)
        error.args = (f"{error} {advice}".rstrip(),)
        raise


def _require_length(answer: Answer, length: int, noun: str) -> None:
    """The length of a variable's right value is a part of the answer, so only a call is told it."""
    more_or_fewer = "more" if len(answer.value) < length else "fewer"
    amount = length if answer.is_result else more_or_fewer
    answer.require(len(answer.value) == length, expected=f"{amount} {noun}")


def _first_difference(got: Any, expected: Any, tolerance: Tolerance) -> tuple[int, Any, Any] | None:
    """The first position at which two columns of one length differ, with the cell of each."""
    are_series = is_a(got, "pandas", "Series") and is_a(expected, "pandas", "Series")
    # A million rows would take long, one by one.
    if are_series and got.array.equals(expected.array):
        return None
    for row, (found, wanted) in enumerate(zip(got, expected, strict=True)):
        if not same_cell(found, wanted, tolerance):
            return row, found, wanted
    return None


def _stray_row(columns: Sequence[tuple[Any, Any, Tolerance]]) -> int | None:
    from .rows import stray_row  # which needs NumPy

    return stray_row(columns)
