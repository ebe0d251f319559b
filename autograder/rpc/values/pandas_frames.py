"""pandas' indexes, series and data frames.

A series or a frame is sent as its metadata, its labels, and an array for each column. The builders never
let pandas infer a dtype or align by labels, so the copy is exact.
"""

import contextlib
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from .attachments import padding
from .errors import NotSerializable
from .limits import MAX_COLUMNS, MAX_ITEMS, MIN_ATTACHED_ITEMS
from .numpy_columns import BulkColumn
from .pandas_arrays import check_column, checked_copy
from .pandas_dtypes import PANDAS_INDEX, checked_labels, reduce_labels
from .pandas_scalars import OPTIONAL_OFFSET
from .registry import Reduced, inline, register_type
from .stdlib_containers import build_dict, reduce_dict
from .validation import ANY, RegisteredSubclasses, checked_builder, require, require_types

_EXTENSION_ARRAY = RegisteredSubclasses(ExtensionArray)
_INDEXES_WITH_FREQ = (pd.DatetimeIndex, pd.TimedeltaIndex)


def _reduce_values(series_or_index: Any) -> Any:
    """Reduce the array that holds the values. One that pandas only wraps goes as NumPy's own."""
    array = series_or_index.array
    if type(array) is pd.arrays.NumpyExtensionArray:
        array = np.asarray(array)
        if array.dtype == object and len(array) >= MIN_ATTACHED_ITEMS:
            return Reduced("numpy.array", (inline(array.dtype), BulkColumn(array), len(array)))
    return inline(array)


def _checked_values(values: Any, copies_numpy: bool = True) -> Any:
    """Check the part that `_reduce_values` gives, and return a copy of it."""
    if type(values) is np.ndarray:
        check_column(values, "biufcOSVT")
        return values.copy() if copies_numpy else values
    require(type(values) in _EXTENSION_ARRAY, "bad column")
    require(type(values) is not pd.arrays.NumpyExtensionArray, "bad column")
    return values.copy()


# Indexes


def _reduce_index(index: Any) -> tuple[Any, ...]:
    freq = index.freq if isinstance(index, _INDEXES_WITH_FREQ) else None
    return _reduce_values(index), index.name, inline(freq)


def _build_index(values: Any, name: Any, freq: Any) -> Any:
    index = pd.Index(_checked_values(values), dtype=values.dtype, name=name, tupleize_cols=False)
    if freq is None:
        return index
    require(isinstance(index, _INDEXES_WITH_FREQ), "bad frequency")
    # pandas checks the frequency, and rejects a few that it made itself, as around a change of clocks.
    with contextlib.suppress(ValueError):
        return type(index)(index, freq=freq)
    return index


def _padding_size(numbers: range) -> int:
    """A `RangeIndex` is short to describe. So beyond the limit on a `range`, it has a byte for each row."""
    return max(len(numbers) - MAX_ITEMS, 0)


def _reduce_range_index(index: Any) -> tuple[Any, ...]:
    numbers = range(index.start, index.stop, index.step)
    return numbers.start, numbers.stop, numbers.step, padding(_padding_size(numbers)), index.name


def _build_range_index(start: int, stop: int, step: int, zeros: bytes, name: Any) -> Any:
    numbers = range(start, stop, step)
    require(len(zeros) == _padding_size(numbers), "bad padding")
    return pd.RangeIndex(numbers, name=name)


def _reduce_multi_index(index: Any) -> tuple[Any, ...]:
    """Return the sort order, and then a tuple for each level: its name, its codes and its labels."""
    levels = []
    for name, codes, labels in zip(index.names, index.codes, index.levels, strict=True):
        levels.append((name, inline(np.asarray(codes)), *reduce_labels(labels)))
    return index.sortorder, *levels


def _build_multi_index(sortorder: int | None, *levels: tuple[Any, ...]) -> Any:
    arguments: dict[str, Any] = {"names": [], "codes": [], "levels": [], "sortorder": sortorder}
    for name, codes, *label_parts in levels:
        require_types([codes], np.ndarray)
        arguments["names"].append(name)
        arguments["codes"].append(checked_copy(codes, "i"))
        arguments["levels"].append(checked_labels(*label_parts))
    # The first call checks the codes. Its result is dropped, since it rewrites those of a missing label.
    pd.MultiIndex(**arguments)
    return pd.MultiIndex(**arguments, verify_integrity=False)


register_type(
    [pd.Index, *_INDEXES_WITH_FREQ, pd.PeriodIndex, pd.IntervalIndex, pd.CategoricalIndex],
    "pandas.Index",
    reducer=_reduce_index,
    builder=checked_builder(_build_index, ANY, ANY, OPTIONAL_OFFSET),
)
register_type(
    pd.RangeIndex,
    "pandas.RangeIndex",
    reducer=_reduce_range_index,
    builder=checked_builder(_build_range_index, int, int, int, bytes, ANY),
)
register_type(
    pd.MultiIndex,
    "pandas.MultiIndex",
    reducer=_reduce_multi_index,
    builder=checked_builder(_build_multi_index, {int, NoneType}, rest=tuple),
)

# Series and data frames


def _reduce_metadata(table: Any) -> tuple[Any, ...]:
    """Return the flags and the `attrs` of a series or a frame."""
    return table.flags.allows_duplicate_labels, reduce_dict(table.attrs)


def _set_metadata(table: Any, allows_duplicates: bool, attrs: tuple[Any, ...]) -> None:
    table.flags.allows_duplicate_labels = allows_duplicates
    object.__setattr__(table, "attrs", build_dict(attrs))


def _build_column(values: Any, index: Any) -> Any:
    require(len(values) == len(index), "ragged table")
    return pd.Series(values, index, values.dtype, copy=False)


def _reduce_series(value: Any) -> tuple[Any, ...]:
    series = value if type(value) is pd.Series else pd.Series(value)
    return *_reduce_metadata(value), inline(series.index), series.name, _reduce_values(series)


def _build_series(allows_duplicates: bool, attrs: tuple[Any, ...], index: Any, name: Any, values: Any) -> Any:
    series = _build_column(_checked_values(values), index)
    series.name = name
    _set_metadata(series, allows_duplicates, attrs)
    return series


def _reduce_frame(value: Any) -> tuple[Any, ...]:
    # A plain frame has no methods of a subclass, and no `attrs` that pandas would copy for each column.
    frame = pd.DataFrame(value)
    if frame.shape[1] > MAX_COLUMNS:
        raise NotSerializable(f"a table too large to check (shape {frame.shape})")
    parts = [*_reduce_metadata(value), inline(frame.index), inline(frame.columns)]
    for _, column in frame.items():
        parts.append(_reduce_values(column))
    return tuple(parts)


def _build_frame(
    allows_duplicates: bool, attrs: tuple[Any, ...], index: Any, column_labels: Any, *columns: Any
) -> Any:
    require(len(columns) == len(column_labels) <= MAX_COLUMNS, "bad columns")
    # Rows and columns are numbered at first, so that nothing is aligned by its labels.
    row_numbers = pd.RangeIndex(len(index))
    numbered = {}
    for position, values in enumerate(columns):
        # pandas copies NumPy's arrays as it joins them into blocks.
        numbered[position] = _build_column(_checked_values(values, copies_numpy=False), row_numbers)
    frame = pd.DataFrame(numbered, index=row_numbers, copy=True)
    frame.index = index
    frame.columns = column_labels
    _set_metadata(frame, allows_duplicates, attrs)
    return frame


def _update_table(original: Any, changed: Any) -> None:
    """Update a series or a frame by calling `__init__` again. pandas has no public way to do that."""
    type(changed).__init__(original, changed)
    _set_metadata(original, *_reduce_metadata(changed))


register_type(
    pd.Series,
    "pandas.Series",
    reducer=_reduce_series,
    builder=checked_builder(_build_series, bool, tuple, PANDAS_INDEX, ANY, ANY),
    updater=_update_table,
)
register_type(
    pd.DataFrame,
    "pandas.DataFrame",
    reducer=_reduce_frame,
    builder=checked_builder(_build_frame, bool, tuple, PANDAS_INDEX, PANDAS_INDEX, rest=ANY),
    updater=_update_table,
)
