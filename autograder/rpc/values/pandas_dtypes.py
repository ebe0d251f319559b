"""pandas' extension dtypes."""

import re
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionDtype

from .attachments import Bulk, padding
from .numpy_dtypes import NUMPY_DTYPE
from .pandas_scalars import OPTIONAL_OFFSET, attributes_reducer
from .registry import inline, register_singleton, register_type
from .stdlib_datetimes import OPTIONAL_TIME_ZONE, checked_zone_key
from .validation import ANY, RegisteredSubclasses, checked_builder, require

PANDAS_INDEX = RegisteredSubclasses(pd.Index)
_OPTIONAL_DTYPE = RegisteredSubclasses(np.dtype, ExtensionDtype, NoneType)
_SPARSE_FILL_VALUE = RegisteredSubclasses(
    int, float, complex, str, np.generic, NoneType, pd.Timestamp, pd.Timedelta, type(pd.NA), type(pd.NaT)
)
_NULLABLE_DTYPES = (
    "boolean", "Float32", "Float64",
    "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32", "UInt64",
)  # fmt: skip
_ARROW_TYPES = {
    "bool", "float", "double", "string", "large_string", "binary", "null",
    "date32[day]", "date64[ms]", "time32[s]", "time32[ms]", "time64[us]", "time64[ns]",
    *(f"{kind}[{unit}]" for kind in ("timestamp", "duration") for unit in ("s", "ms", "us", "ns")),
    "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64",
}  # fmt: skip
_UTC_OFFSET = re.compile(r"[+-]\d\d:\d\d")


def reduce_labels(index: Any) -> tuple[Any, bytes | Bulk]:
    """Reduce an index that serves as categories, or as a level of a `MultiIndex`, and add padding.

    There pandas expands a `RangeIndex` into all its numbers. So that a short message cannot ask for much
    memory, the padding has a byte for each of them.
    """
    padding_size = len(index) if type(index) is pd.RangeIndex else 0
    return inline(index), padding(padding_size)


def checked_labels(index: Any, zeros: bytes) -> Any:
    """Check the two parts that `reduce_labels` gives, and return the index."""
    require(type(index) in PANDAS_INDEX and type(zeros) is bytes, "bad labels")
    if type(index) is pd.RangeIndex:
        require(len(zeros) == len(index), "bad labels")
    return index


def _reduce_categorical_dtype(dtype: Any) -> tuple[Any, ...]:
    if dtype.categories is None:
        return (dtype.ordered,)
    return dtype.ordered, *reduce_labels(dtype.categories)


def _build_categorical_dtype(ordered: bool | None, *label_parts: Any) -> Any:
    categories = checked_labels(*label_parts) if label_parts else None
    return pd.CategoricalDtype(categories, ordered)


def _build_string_dtype(storage: str, missing_is_na: bool) -> Any:
    # Before pandas 2.3, the storage alone decides what stands for a missing value.
    if missing_is_na or storage == "pyarrow_numpy":
        return pd.StringDtype(storage)
    return pd.StringDtype(storage, np.nan)


def _checked_arrow_zone(zone: str) -> str:
    return zone if _UTC_OFFSET.fullmatch(zone) else checked_zone_key(zone)


def _reduce_arrow_dtype(dtype: Any) -> tuple[str, ...]:
    """Return the type's name, and a timestamp's zone if it has one."""
    arrow_type = dtype.pyarrow_dtype
    if zone := getattr(arrow_type, "tz", None):
        return f"timestamp[{arrow_type.unit}]", _checked_arrow_zone(zone)
    name = str(arrow_type)
    require(name in _ARROW_TYPES, "unknown Arrow type")
    return (name,)


def _build_arrow_dtype(name: str, zone: str | None = None) -> Any:
    import pyarrow

    require(name in _ARROW_TYPES, "unknown Arrow type")
    arrow_type = pyarrow.type_for_alias(name)
    if zone is not None:
        require(pyarrow.types.is_timestamp(arrow_type), "unknown Arrow type")
        arrow_type = pyarrow.timestamp(arrow_type.unit, _checked_arrow_zone(zone))
    return pd.ArrowDtype(arrow_type)


for _name in _NULLABLE_DTYPES:
    register_singleton(f"pandas.{_name}", pd.api.types.pandas_dtype(_name))
register_type(
    pd.CategoricalDtype,
    "pandas.CategoricalDtype",
    reducer=_reduce_categorical_dtype,
    builder=checked_builder(_build_categorical_dtype, {bool, NoneType}, rest=ANY),
)
register_type(
    pd.StringDtype,
    "pandas.StringDtype",
    reducer=lambda dtype: (dtype.storage, dtype.na_value is pd.NA),
    builder=checked_builder(_build_string_dtype, str, bool),
)
register_type(
    pd.ArrowDtype,
    "pandas.ArrowDtype",
    reducer=_reduce_arrow_dtype,
    builder=checked_builder(_build_arrow_dtype, str, rest=str),
)
register_type(
    pd.DatetimeTZDtype,
    "pandas.DatetimeTZDtype",
    reducer=attributes_reducer("unit", "tz"),
    builder=checked_builder(pd.DatetimeTZDtype, str, OPTIONAL_TIME_ZONE),
)
register_type(
    pd.PeriodDtype,
    "pandas.PeriodDtype",
    reducer=attributes_reducer("freq"),
    builder=checked_builder(pd.PeriodDtype, OPTIONAL_OFFSET),
)
register_type(
    pd.IntervalDtype,
    "pandas.IntervalDtype",
    reducer=attributes_reducer("subtype", "closed"),
    builder=checked_builder(pd.IntervalDtype, _OPTIONAL_DTYPE, {str, NoneType}),
)
register_type(
    pd.SparseDtype,
    "pandas.SparseDtype",
    reducer=attributes_reducer("subtype", "fill_value"),
    builder=checked_builder(pd.SparseDtype, NUMPY_DTYPE, _SPARSE_FILL_VALUE),
)
