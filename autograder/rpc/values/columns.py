"""pandas' scalars, dtypes and arrays.

Builders copy the arrays that they are given: a sender who kept one could change it after the checks.
"""

import contextlib
import functools
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from .arrays import DTYPE, check_size, objects
from .form import NONE, Build, Family, Take, checked, constant, expect, nested, register_type, require
from .standard import ZONE

INDEX = Family(pd.Index)
COLUMN = Family(ExtensionArray)
OFFSET = Family(pd.offsets.BaseOffset, NONE)
_BOUND = Family(int, float, np.number, pd.Timestamp, pd.Timedelta)
_MAX_YEARS = 20_000


def attributes(*names: str) -> Take:
    return lambda value: tuple(nested(getattr(value, name)) for name in names)


def flat(array: Any, kinds: str) -> Any:
    require(array.ndim == 1 and array.dtype.kind in kinds and array.dtype.isnative, "bad column")
    return array.copy()


def take_labels(index: Any) -> tuple[Any, bytes]:
    """pandas spells out a range of levels or categories, so the message pays a byte for each number."""
    return nested(index), bytes(len(index) if type(index) is pd.RangeIndex else 0)


def labels(index: Any, ballast: bytes) -> Any:
    require(type(index) in INDEX and type(ballast) is bytes, "bad labels")
    require(type(index) is not pd.RangeIndex or len(ballast) == len(index), "bad labels")
    return index


_OFFSETS = {
    name: kind
    for name in pd.offsets.__all__
    if isinstance(kind := getattr(pd.offsets, name), type)
    and not kind.__name__.startswith(("Custom", "Base", "Tick"))
    and name == kind.__name__
}
_SETTINGS = {"month": range(1, 13), "startingMonth": range(1, 13), "weekday": range(7)}


def _check_offset(kind: type, count: int, settings: dict[str, Any]) -> None:
    require(abs(count) < (2**63 if issubclass(kind, pd.offsets.Tick) else 10**6), "offset too large")
    for name, setting in settings.items():
        expect(setting if type(setting) is tuple else [setting], {NONE, int, float, str, time, timedelta})
        require(type(setting) not in (int, float) or abs(setting) < 10**12, "offset too large")
        require(setting is None or name not in _SETTINGS or setting in _SETTINGS[name], "bad offset")


def _take_offset(offset: Any) -> tuple[Any, ...]:
    _check_offset(type(offset), offset.n, offset.kwds)
    return type(offset).__name__, offset.n, offset.normalize, *sorted(offset.kwds.items())


def _offset(name: str, count: int, normalize: bool, *pairs: tuple[str, Any]) -> Any:
    expect((key for key, _ in pairs), str)
    _check_offset(_OFFSETS[name], count, dict(pairs))
    return _OFFSETS[name](count, normalize=normalize, **dict(pairs))


def _zoned(moments: Any, zone: Any) -> Any:
    return moments if zone is None else moments.tz_localize("UTC").tz_convert(zone)


def _timestamp(moment: np.datetime64, zone: Any, fold: int) -> Any:
    value = _zoned(pd.Timestamp(moment), zone)
    return value if value.fold == fold else value.replace(fold=fold)


def _ordinals(ordinals: Any, freq: Any) -> Any:
    """pandas' calendar code overflows for years far away."""
    limit = _MAX_YEARS * max(pd.Period("1971-01-01", freq).ordinal, 1)
    present = np.asarray(ordinals, np.int64)
    require((abs(present[present != pd.NaT.value].astype(float)) <= limit).all(), "period too far away")
    return ordinals


constant("pandas.NA", pd.NA)
constant("pandas.NaT", pd.NaT)
register_type(
    list(_OFFSETS.values()), "pandas.offset", _take_offset, checked(_offset, str, int, bool, rest=tuple)
)
register_type(
    pd.Timestamp,
    "pandas.Timestamp",
    attributes("asm8", "tz", "fold"),
    checked(_timestamp, np.datetime64, ZONE, int),
)
register_type(pd.Timedelta, "pandas.Timedelta", attributes("asm8"), checked(pd.Timedelta, np.timedelta64))
register_type(
    pd.Period,
    "pandas.Period",
    lambda period: (_ordinals(period.ordinal, period.freq), nested(period.freq)),
    checked(lambda ordinal, freq: pd.Period(ordinal=_ordinals(ordinal, freq), freq=freq), int, OFFSET),
)
register_type(
    pd.Interval,
    "pandas.Interval",
    attributes("left", "right", "closed"),
    checked(pd.Interval, _BOUND, _BOUND, str),
)


def _take_categories(dtype: Any) -> tuple[Any, ...]:
    return dtype.ordered, *(() if dtype.categories is None else take_labels(dtype.categories))


def _categories(ordered: bool | None, *categories: Any) -> Any:
    return pd.CategoricalDtype(labels(*categories) if categories else None, ordered)


def _string_dtype(storage: str, is_na: bool) -> Any:
    # Before pandas 2.3, the storage alone decides what stands for a missing value.
    return pd.StringDtype(storage) if is_na or storage == "pyarrow_numpy" else pd.StringDtype(storage, np.nan)


_ARROW = {"bool", "float", "double", "string", "large_string", "binary", "date32[day]"}
_ARROW |= {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}


def _arrow_name(name: str) -> str:
    require(name in _ARROW, "unknown Arrow type")
    return name


def _arrow_dtype(name: str) -> Any:
    import pyarrow

    return pd.ArrowDtype(pyarrow.type_for_alias(_arrow_name(name)))


def _dtype(kind: type, take: Take, *signature: Any, build: Any = None) -> None:
    register_type(kind, f"pandas.{kind.__name__}", take, checked(build or kind, *signature))


for _name in ("boolean", "Float32", "Float64", *(f"{u}Int{n}" for u in ("", "U") for n in (8, 16, 32, 64))):
    constant(f"pandas.{_name}", pd.api.types.pandas_dtype(_name))
register_type(
    pd.CategoricalDtype,
    "pandas.CategoricalDtype",
    _take_categories,
    checked(_categories, {bool, NONE}, rest=object),
)
_dtype(pd.StringDtype, lambda dtype: (dtype.storage, dtype.na_value is pd.NA), str, bool, build=_string_dtype)
_dtype(pd.ArrowDtype, lambda dtype: (_arrow_name(str(dtype.pyarrow_dtype)),), str, build=_arrow_dtype)
_dtype(pd.DatetimeTZDtype, attributes("unit", "tz"), str, ZONE)
_dtype(pd.PeriodDtype, attributes("freq"), OFFSET)
_dtype(pd.IntervalDtype, attributes("subtype", "closed"), Family(np.dtype, ExtensionDtype, NONE), {str, NONE})
_dtype(
    pd.SparseDtype,
    attributes("subtype", "fill_value"),
    DTYPE,
    Family(int, float, complex, str, np.generic, NONE, pd.Timestamp, pd.Timedelta, type(pd.NA), type(pd.NaT)),
)


def with_freq(index: Any, freq: Any) -> Any:
    """pandas checks the frequency, and rejects a few that it made itself, as around a change of clocks."""
    with contextlib.suppress(ValueError):
        return type(index)(index, freq=freq)
    return index


def _take_times(array: Any) -> tuple[Any, ...]:
    zone = getattr(array, "tz", None)
    return nested(np.asarray(array if zone is None else array.tz_convert(None))), nested(zone)


def _times(values: Any, zone: Any) -> Any:
    return _zoned(pd.array(flat(values, "Mm")), zone)


def _periods(ordinals: Any, dtype: Any) -> Any:
    require(ordinals.dtype == np.int64, "bad ordinals")
    return pd.arrays.PeriodArray(_ordinals(flat(ordinals, "i"), dtype.freq), dtype=dtype)


def _take_nullable(array: Any) -> tuple[Any, ...]:
    plain = array.dtype.numpy_dtype
    return nested(array.to_numpy(plain, na_value=plain.type(0))), nested(array.isna())


def _nullable(kind: Any, values: Any, mask: Any) -> Any:
    return kind(flat(values, "biuf"), flat(mask, "b"))


def _take_strings(array: Any) -> tuple[Any, ...]:
    check_size(array.shape, 1)
    texts = array.to_numpy(object, na_value=None).tolist()
    return nested(array.dtype), *(text if text is None else str.__str__(text) for text in texts)


def _take_arrow(array: Any) -> tuple[Any, ...]:
    check_size(array.shape, 1)
    return nested(array.dtype), *array.__arrow_array__().to_pylist()


def _arrow(dtype: Any, *values: Any) -> Any:
    import pyarrow

    return pd.arrays.ArrowExtensionArray(pyarrow.array(values, dtype.pyarrow_dtype))


def _take_sparse(array: Any) -> tuple[Any, ...]:
    """Dense, so that there are no positions to check."""
    check_size(array.shape, array.dtype.subtype.itemsize)
    return nested(np.asarray(array)), nested(array.dtype), array.kind


def _intervals(left: Any, right: Any, closed: str) -> Any:
    require(pd.RangeIndex not in (type(left), type(right)), "bad bounds")
    return pd.arrays.IntervalArray.from_arrays(left, right, closed, copy=True)


def _refill(original: Any, changed: Any) -> None:
    require(original.dtype == changed.dtype and original.shape == changed.shape, "another dtype or size")
    if not getattr(original, "_readonly", False):  # as pandas 3 marks the array of an index
        type(changed).__setitem__(original, slice(None), changed)


def _array(kinds: list[type], take: Take, build: Build) -> None:
    register_type(kinds, f"pandas.{kinds[0].__name__}", take, build, _refill)


_STRINGS = [pd.arrays.StringArray, pd.arrays.ArrowStringArray]
# pandas 2 has a private subclass for the strings whose missing value is NaN.
_STRINGS += [
    kind for base in _STRINGS for kind in base.__subclasses__() if kind.__module__ == base.__module__
]
_array(
    _STRINGS,
    _take_strings,
    checked(lambda dtype, *texts: pd.array(objects(texts), dtype), pd.StringDtype, rest={str, NONE}),
)
for _kind in (pd.arrays.BooleanArray, pd.arrays.IntegerArray, pd.arrays.FloatingArray):
    _array([_kind], _take_nullable, checked(functools.partial(_nullable, _kind), np.ndarray, np.ndarray))
_array([pd.arrays.DatetimeArray, pd.arrays.TimedeltaArray], _take_times, checked(_times, np.ndarray, ZONE))
_array(
    [pd.arrays.PeriodArray],
    lambda array: (nested(_ordinals(array.view("i8"), array.freq)), nested(array.dtype)),
    checked(_periods, np.ndarray, pd.PeriodDtype),
)
_array(
    [pd.arrays.IntervalArray], attributes("left", "right", "closed"), checked(_intervals, INDEX, INDEX, str)
)
_array(
    [pd.Categorical],
    attributes("codes", "dtype"),
    checked(
        lambda codes, dtype: pd.Categorical.from_codes(flat(codes, "i"), dtype=dtype),
        np.ndarray,
        pd.CategoricalDtype,
    ),
)
_array(
    [pd.arrays.NumpyExtensionArray],
    lambda array: (nested(np.asarray(array)),),
    checked(lambda values: pd.arrays.NumpyExtensionArray(flat(values, "biufcOSU")), np.ndarray),
)
_array(
    [pd.arrays.ArrowExtensionArray],
    _take_arrow,
    checked(_arrow, pd.ArrowDtype, rest={NONE, bool, int, float, str, bytes, date}),
)
register_type(
    pd.arrays.SparseArray,
    "pandas.SparseArray",
    _take_sparse,
    checked(
        lambda dense, dtype, kind: pd.arrays.SparseArray(flat(dense, "biufcOMm"), dtype=dtype, kind=kind),
        *(np.ndarray, pd.SparseDtype, str),
    ),
)
