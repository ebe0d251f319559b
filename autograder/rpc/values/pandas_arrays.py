"""pandas' extension arrays, which hold the values of a column or an index.

`pandas_texts` and `pandas_arrow` have the rest of them.

Builders copy the arrays that they are given: a sender who kept one could change it after the checks.
"""

import functools
from typing import Any

import numpy as np
import pandas as pd

from .errors import NotSerializable
from .numpy_dtypes import is_within_limits
from .pandas_dtypes import PANDAS_INDEX
from .pandas_scalars import attributes_reducer, check_ordinals, from_utc
from .registry import Builder, Reducer, inline, register_type
from .stdlib_datetimes import OPTIONAL_TIME_ZONE
from .validation import checked_builder, require


def check_column(array: Any, kinds: str) -> None:
    """Require of a NumPy array one axis, native byte order, and a `dtype.kind` among `kinds`."""
    require(array.ndim == 1 and array.dtype.kind in kinds and array.dtype.isnative, "bad column")


def checked_copy(array: Any, kinds: str) -> Any:
    """Copy a NumPy array that passes `check_column`."""
    check_column(array, kinds)
    return array.copy()


def _update_array(original: Any, changed: Any) -> None:
    require(original.dtype == changed.dtype and original.shape == changed.shape, "another dtype or size")
    is_read_only = getattr(original, "_readonly", False)  # pandas 3 marks the array of an index so.
    if not is_read_only:
        type(changed).__setitem__(original, slice(None), changed)


def register_array(classes: list[type], reducer: Reducer, builder: Builder) -> None:
    """Register mutable array classes, under a tag that is made from the name of the first."""
    register_type(classes, f"pandas.{classes[0].__name__}", reducer, builder, updater=_update_array)


# Booleans and numbers with a mask of missing values


def _reduce_nullable(array: Any) -> tuple[Any, ...]:
    numpy_dtype = array.dtype.numpy_dtype
    values = array.to_numpy(numpy_dtype, na_value=numpy_dtype.type(0))
    return inline(values), inline(array.isna())


def _build_nullable(cls: Any, values: Any, is_missing: Any) -> Any:
    return cls(checked_copy(values, "biuf"), checked_copy(is_missing, "b"))


for _class in (pd.arrays.BooleanArray, pd.arrays.IntegerArray, pd.arrays.FloatingArray):
    register_array(
        [_class],
        reducer=_reduce_nullable,
        builder=checked_builder(functools.partial(_build_nullable, _class), np.ndarray, np.ndarray),
    )

# Times, durations, periods and intervals


def _reduce_times(array: Any) -> tuple[Any, ...]:
    zone = getattr(array, "tz", None)
    naive = array if zone is None else array.tz_convert(None)
    return inline(np.asarray(naive)), inline(zone)


def _build_times(values: Any, zone: Any) -> Any:
    naive = pd.array(checked_copy(values, "Mm"))
    return from_utc(naive, zone)


def _reduce_periods(array: Any) -> tuple[Any, ...]:
    ordinals = array.view("i8")
    check_ordinals(ordinals, array.freq)
    return inline(ordinals), inline(array.dtype)


def _build_periods(ordinals: Any, dtype: Any) -> Any:
    require(ordinals.dtype == np.int64, "bad ordinals")
    ordinals = checked_copy(ordinals, "i")
    check_ordinals(ordinals, dtype.freq)
    return pd.arrays.PeriodArray(ordinals, dtype=dtype)


def _build_intervals(left: Any, right: Any, closed: str) -> Any:
    require(pd.RangeIndex not in (type(left), type(right)), "bad bounds")  # pandas would expand it.
    return pd.arrays.IntervalArray.from_arrays(left, right, closed, copy=True)


register_array(
    [pd.arrays.DatetimeArray, pd.arrays.TimedeltaArray],
    reducer=_reduce_times,
    builder=checked_builder(_build_times, np.ndarray, OPTIONAL_TIME_ZONE),
)
register_array(
    [pd.arrays.PeriodArray],
    reducer=_reduce_periods,
    builder=checked_builder(_build_periods, np.ndarray, pd.PeriodDtype),
)
register_array(
    [pd.arrays.IntervalArray],
    reducer=attributes_reducer("left", "right", "closed"),
    builder=checked_builder(_build_intervals, PANDAS_INDEX, PANDAS_INDEX, str),
)

# Categories, wrapped NumPy arrays, and sparse arrays


def _build_categorical(codes: Any, dtype: Any) -> Any:
    return pd.Categorical.from_codes(checked_copy(codes, "i"), dtype=dtype)


def _build_wrapped_numpy(values: Any) -> Any:
    return pd.arrays.NumpyExtensionArray(checked_copy(values, "biufcOSU"))


def _reduce_sparse(array: Any) -> tuple[Any, ...]:
    """Send a sparse array as a dense one, so that the receiver has no positions to check."""
    if not is_within_limits(array.shape, array.dtype.subtype.itemsize):
        raise NotSerializable(f"a sparse array too large to check (shape {array.shape})")
    return inline(np.asarray(array)), inline(array.dtype), array.kind


def _build_sparse(dense: Any, dtype: Any, kind: str) -> Any:
    return pd.arrays.SparseArray(checked_copy(dense, "biufcOMm"), dtype=dtype, kind=kind)


register_array(
    [pd.Categorical],
    reducer=attributes_reducer("codes", "dtype"),
    builder=checked_builder(_build_categorical, np.ndarray, pd.CategoricalDtype),
)
register_array(
    [pd.arrays.NumpyExtensionArray],
    reducer=lambda array: (inline(np.asarray(array)),),
    builder=checked_builder(_build_wrapped_numpy, np.ndarray),
)
# A sparse array cannot be assigned to, so it has no updater.
register_type(
    pd.arrays.SparseArray,
    "pandas.SparseArray",
    reducer=_reduce_sparse,
    builder=checked_builder(_build_sparse, np.ndarray, pd.SparseDtype, str),
)
