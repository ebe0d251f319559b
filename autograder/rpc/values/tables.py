"""pandas' indexes, series and data frames."""

from typing import Any

import numpy as np
import pandas as pd

from .columns import COLUMN, INDEX, OFFSET, flat, labels, take_labels, with_freq
from .containers import entries, from_entries
from .form import NONE, NotSerializable, checked, expect, nested, register_type, require

_MAX_COLUMNS = 10_000
_TIMED = (pd.DatetimeIndex, pd.TimedeltaIndex)


def _take_values(holder: Any) -> Any:
    array = holder.array
    return nested(np.asarray(array) if type(array) is pd.arrays.NumpyExtensionArray else array)


def _values(values: Any) -> Any:
    if type(values) is np.ndarray:
        return flat(values, "biufcOSVT")
    require(type(values) in COLUMN and type(values) is not pd.arrays.NumpyExtensionArray, "bad column")
    return values.copy()


def _take_index(index: Any) -> tuple[Any, ...]:
    return _take_values(index), index.name, nested(index.freq if isinstance(index, _TIMED) else None)


def _index(values: Any, name: Any, freq: Any) -> Any:
    index = pd.Index(_values(values), dtype=values.dtype, name=name, tupleize_cols=False)
    require(freq is None or isinstance(index, _TIMED), "bad frequency")
    return index if freq is None else with_freq(index, freq)


def _take_levels(index: Any) -> tuple[Any, ...]:
    levels = zip(index.names, index.codes, index.levels, strict=True)
    return index.sortorder, *((name, nested(np.asarray(c)), *take_labels(level)) for name, c, level in levels)


def _multi_index(sortorder: int | None, *levels: tuple[Any, ...]) -> Any:
    expect((level[1] for level in levels), np.ndarray)
    layout = {
        "names": [level[0] for level in levels],
        "codes": [flat(level[1], "i") for level in levels],
        "levels": [labels(*level[2:]) for level in levels],
        "sortorder": sortorder,
    }
    pd.MultiIndex(**layout)  # checks the codes, but also rewrites those of a missing label
    return pd.MultiIndex(**layout, verify_integrity=False)


register_type(
    [pd.Index, *_TIMED, pd.PeriodIndex, pd.IntervalIndex, pd.CategoricalIndex],
    "pandas.Index",
    _take_index,
    checked(_index, object, object, OFFSET),
)
register_type(
    pd.RangeIndex,
    "pandas.RangeIndex",
    lambda index: (nested(range(index.start, index.stop, index.step)), index.name),
    checked(lambda numbers, name: pd.RangeIndex(numbers, name=name), range, object),
)
register_type(
    pd.MultiIndex, "pandas.MultiIndex", _take_levels, checked(_multi_index, {int, NONE}, rest=tuple)
)


def _take_notes(table: Any) -> tuple[Any, ...]:
    return table.flags.allows_duplicate_labels, entries(table.attrs)


def _noted(table: Any, duplicates: bool, attrs: tuple[Any, ...]) -> Any:
    table.flags.allows_duplicate_labels = duplicates
    object.__setattr__(table, "attrs", from_entries(attrs))
    return table


def _take_series(value: Any) -> tuple[Any, ...]:
    series = value if type(value) is pd.Series else pd.Series(value)
    return *_take_notes(value), nested(series.index), series.name, _take_values(series)


def _column(values: Any, index: Any) -> Any:
    values = _values(values)
    require(len(values) == len(index), "ragged table")
    return pd.Series(values, index, values.dtype, copy=False)


def _series(duplicates: bool, attrs: tuple[Any, ...], index: Any, name: Any, values: Any) -> Any:
    series = _column(values, index)
    series.name = name
    return _noted(series, duplicates, attrs)


def _take_frame(value: Any) -> tuple[Any, ...]:
    frame = pd.DataFrame(value)  # without the methods of a subclass, or `attrs` to copy for each column
    if frame.shape[1] > _MAX_COLUMNS:
        raise NotSerializable(f"a table too large to check (shape {frame.shape})")
    columns = (_take_values(column) for _, column in frame.items())
    return *_take_notes(value), nested(frame.index), nested(frame.columns), *columns


def _frame(duplicates: bool, attrs: tuple[Any, ...], index: Any, names: Any, *columns: Any) -> Any:
    require(len(columns) == len(names) <= _MAX_COLUMNS, "bad columns")
    rows = pd.RangeIndex(len(index))  # so that nothing is aligned by its labels
    frame = pd.DataFrame({at: _column(values, rows) for at, values in enumerate(columns)}, index=rows)
    frame.index, frame.columns = index, names
    return _noted(frame, duplicates, attrs)


def _refill(original: Any, changed: Any) -> None:
    type(changed).__init__(original, changed)
    _noted(original, *_take_notes(changed))


register_type(
    pd.Series, "pandas.Series", _take_series, checked(_series, bool, tuple, INDEX, object, object), _refill
)
register_type(
    pd.DataFrame,
    "pandas.DataFrame",
    _take_frame,
    checked(_frame, bool, tuple, INDEX, INDEX, rest=object),
    _refill,
)
