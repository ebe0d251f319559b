"""NumPy's dtypes.

The first part says which of three sorts a dtype is: "named" for a flat one, "block" for a subarray, and
"structure" for one with fields.

>>> from autograder.rpc.codec import encode
>>> encode(np.dtype(("<f4", (2, 3))))
['numpy.dtype', 'block', ['numpy.dtype', 'named', '<f4'], 2, 3]
"""

import math
import re
import sys
from types import NoneType
from typing import Any

import numpy as np

from .limits import MAX_BYTES, MAX_DEPTH
from .registry import inline, register_type
from .validation import ANY, RegisteredSubclasses, checked_builder, require, require_types

NUMPY_DTYPE = RegisteredSubclasses(np.dtype)

_FLAT_DTYPE_NAME = re.compile(
    r"""
    [<>|]                         # the byte order
    (
        [OqQ]                     # an object, or a `longlong`
      | [biufcUSV] \d{1,8}        # a kind and a size
      | [Mm]8                     # a time or a duration, with an optional unit such as [15m]
        (\[
            ([1-9]\d{0,5})?       # no zero, since NumPy would divide by it
            ([YMWDhm]|[munpfa]?s)
        \])?
    )
    """,
    re.VERBOSE,
)
_StringDType: Any = getattr(np.dtypes, "StringDType", None)  # NumPy 1 lacks it.


def is_within_limits(shape: tuple[int, ...], itemsize: int) -> bool:
    """Whether an array of this shape is small enough to pass without its contents being counted.

    Axes of length 0 are left out, so an empty array with a billion rows still counts as large.
    """
    if len(shape) > MAX_DEPTH:
        return False
    item_count = math.prod(filter(None, shape))
    return item_count * max(itemsize, 4) <= MAX_BYTES


def is_sound_shape(shape: tuple[int, ...], itemsize: int) -> bool:
    """Whether an array may have this shape. Its contents bound its axes, unless it is empty."""
    return len(shape) <= MAX_DEPTH and (all(shape) or is_within_limits(shape, itemsize))


# Flat dtypes


def dtype_from_name(name: str) -> Any:
    """Build a flat dtype from a name such as "<f8". NumPy's own parser accepts far more than is safe."""
    require(_FLAT_DTYPE_NAME.fullmatch(name), "unknown dtype")
    dtype = np.dtype(name)
    require(0 <= dtype.itemsize <= MAX_BYTES, "dtype too large")
    return dtype


def name_of_dtype(dtype: Any, char: str) -> str:
    """Undo `dtype_from_name`. `char` is `dtype.char`, which tells `longlong` from the equal `int64`."""
    byte_order = dtype.str[0]
    name = byte_order + char if char in "qQ" else dtype.str
    require(dtype_from_name(name) == dtype, "unknown dtype")
    return name


# Subarrays and structures

# What is sent for each field of a structure, in order, under the keys that `np.dtype` takes.
_FIELD_TYPE_SPECS = {"names": str, "formats": NUMPY_DTYPE, "offsets": int, "titles": {str, NoneType}}


def checked_padding(dtype: Any) -> int:
    """Count the bytes of a structure that belong to no field.

    Raises `ValueError` if a field is empty, overlaps another or ends outside the structure.
    """
    spans = []
    for name in dtype.names:
        offset = dtype.fields[name][1]
        spans.append((offset, dtype[name].itemsize))
    end = 0
    for offset, size in sorted(spans):
        require(offset >= end and size > 0, "bad fields")
        end = offset + size
    require(end <= dtype.itemsize <= MAX_BYTES, "dtype too large")
    return dtype.itemsize - sum(size for _, size in spans)


def _reduce_fields(dtype: Any) -> list[tuple[Any, ...]]:
    """Return each field of a structure as its name, dtype, offset and title."""
    fields = []
    for name in dtype.names:
        field_dtype, offset, *titles = dtype.fields[name]
        title = titles[0] if titles else None
        fields.append((inline(name), inline(field_dtype), inline(offset), inline(title)))
    return fields


def _build_subarray(item_dtype: Any, *shape: int) -> Any:
    require(item_dtype.itemsize and min(shape) > 0, "bad shape")
    require(is_within_limits(shape, item_dtype.itemsize), "bad shape")
    return np.dtype((item_dtype, shape))


def _build_structure(itemsize: int, is_aligned: bool, is_record: bool, *fields: tuple[Any, ...]) -> Any:
    layout: Any = {"itemsize": itemsize}
    for position, (key, type_spec) in enumerate(_FIELD_TYPE_SPECS.items()):
        layout[key] = [field[position] for field in fields]
        require_types(layout[key], type_spec)
    for byte_count in (itemsize, *layout["offsets"]):
        require(0 <= byte_count <= MAX_BYTES, "dtype too large")
    dtype = np.dtype(layout, align=is_aligned)
    checked_padding(dtype)
    return np.dtype((np.record, dtype)) if is_record else dtype


# All three sorts

_BUILDERS_BY_SORT = {
    "named": checked_builder(dtype_from_name, str),
    "block": checked_builder(_build_subarray, NUMPY_DTYPE, rest=int),
    "structure": checked_builder(_build_structure, int, bool, bool, rest=tuple),
}


def _reduce_dtype(dtype: Any) -> tuple[Any, ...]:
    require(dtype.metadata is None, "metadata")
    if dtype.subdtype:
        return "block", inline(dtype.base), *dtype.shape
    if dtype.names is None:
        return "named", name_of_dtype(dtype, dtype.char)
    checked_padding(dtype)
    is_record = dtype.type is np.record
    return "structure", dtype.itemsize, dtype.isalignedstruct, is_record, *_reduce_fields(dtype)


def _build_dtype(sort: str, *parts: Any) -> Any:
    return _BUILDERS_BY_SORT[sort](list(parts))


_DTYPE_CLASSES = {type(np.dtype(code)) for code in np.typecodes["All"]}
register_type(
    list(_DTYPE_CLASSES),
    "numpy.dtype",
    reducer=_reduce_dtype,
    builder=checked_builder(_build_dtype, str, rest=ANY),
)

# Strings of any length


def _reduce_string_dtype(dtype: Any) -> tuple[Any, ...]:
    if hasattr(dtype, "na_object"):
        return dtype.coerce, inline(dtype.na_object)
    return (dtype.coerce,)


def _build_string_dtype(coerce: bool, *na_objects: object) -> Any:
    """`na_objects` holds what stands for a missing string, if the dtype has such a thing."""
    pandas_na = getattr(sys.modules.get("pandas"), "NA", None)
    for na_object in na_objects:
        require(type(na_object) in (NoneType, float, str) or na_object is pandas_na, "bad NA")
    if na_objects:
        return _StringDType(coerce=coerce, na_object=na_objects[0])
    return _StringDType(coerce=coerce)


if _StringDType:
    register_type(
        _StringDType,
        "numpy.StringDType",
        reducer=_reduce_string_dtype,
        builder=checked_builder(_build_string_dtype, bool, rest=ANY),
    )
