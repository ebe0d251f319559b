"""NumPy's arrays and scalars.

An array's parts are its dtype, its contents, and then the length of each axis. Most arrays are *raw*: the
dtype goes as its name, and the contents as bytes, which are attached if they are many.

>>> from autograder.rpc.codec import encode
>>> encode(np.array([[1, 2, 3]], "u1"))
['numpy.array', '|u1', ['bytes', 'AQID'], 1, 3]

Bytes that hold pointers must never be taken from another process. So an array of objects, or of strings of
any length, goes as a tuple of its elements, and a structured array goes field by field.

>>> encode(np.array([None, "a"], object))
['numpy.array', ['numpy.dtype', 'named', '|O'], ['tuple', None, 'a'], 2]
"""

import functools
import math
import sys
from typing import Any

import numpy as np

from autograder.sandbox.channel import Attachment

from .attachments import BulkBytes, BulkItems, padding
from .errors import NotSerializable
from .limits import MIN_ATTACHED_BYTES
from .numpy_columns import build_column, object_array
from .numpy_dtypes import NUMPY_DTYPE, checked_padding, dtype_from_name, is_sound_shape, name_of_dtype
from .registry import Reduced, inline, register_type
from .runs import ItemType, register_item_type
from .validation import checked_builder, require, require_types

# Values of `dtype.kind`.
_RAW_KINDS = "biufcUSVMm"  # booleans, numbers, strings and bytes of a fixed length, times and durations
_POINTER_KINDS = "OT"  # objects, and strings of any length


def _check_shape(shape: tuple[int, ...], itemsize: int) -> None:
    """Raise `NotSerializable` if the receiver would refuse an array of this shape."""
    if not is_sound_shape(shape, itemsize):
        raise NotSerializable(f"an array too large to check (shape {shape})")


def _as_ndarray(array: Any) -> Any:
    """View an array as a plain `ndarray`, so that no method of a subclass runs."""
    return np.ndarray.view(array, np.ndarray)


# Sending


@functools.lru_cache(maxsize=1024)
def _checked_raw_name(dtype: Any, char: str, shape: tuple[int, ...]) -> str:
    """Check that a raw array can be sent, and name its dtype. `char` keeps equal dtypes apart."""
    _check_shape(shape, dtype.itemsize)
    require(dtype.itemsize, "unknown dtype")
    return name_of_dtype(dtype, char)


def _memory_of(array: Any) -> Any:
    """A raw array's bytes in C's order, which are copied only if they do not lie so already."""
    return np.ascontiguousarray(array).ravel().view(np.uint8)


def _elements_of(array: Any) -> list[Any]:
    return array.ravel().tolist()


def _reduce_array(value: Any) -> tuple[Any, ...]:
    array = value if type(value) is np.ndarray else _as_ndarray(value)
    dtype = array.dtype
    shape = array.shape
    if dtype.kind in _RAW_KINDS and dtype.names is None and dtype.metadata is None:
        name = _checked_raw_name(dtype, dtype.char, shape)
        if array.nbytes < MIN_ATTACHED_BYTES:
            return (name, array.tobytes()) + shape
        return name, BulkBytes(array.nbytes, functools.partial(_memory_of, array)), *shape

    _check_shape(shape, dtype.itemsize)
    require(dtype.itemsize and dtype.metadata is None, "unknown dtype")
    if dtype.names is not None:
        return inline(dtype), _reduce_fields(array), *shape
    return inline(dtype), BulkItems(array.size, functools.partial(_elements_of, array)), *shape


def _reduce_fields(array: Any) -> tuple[Any, ...]:
    """Return a structured array's padding, and then an array for each field.

    The padding is sent, as zeros, so that a short message cannot ask for much memory.
    """
    columns = [inline(array[name]) for name in array.dtype.names]
    return padding(checked_padding(array.dtype) * array.size), *columns


# Receiving


def _build_array(parts: list[Any]) -> Any:
    dtype = parts[0]
    contents = parts[1]
    shape = tuple(parts[2:])
    for length in shape:
        if type(length) is not int or length < 0:
            raise ValueError("bad shape")
    if type(dtype) is str and type(contents) is bytes:
        return _build_raw_array(dtype, contents, shape)

    require(type(dtype) in NUMPY_DTYPE and dtype.itemsize, "bad array")
    require(is_sound_shape(shape, dtype.itemsize), "array too large")
    if type(contents) is Attachment and dtype.kind == "O":
        return build_column(contents).reshape(shape)
    require(type(contents) is tuple, "bad array")
    if dtype.names is not None:
        return _build_structured_array(dtype, shape, *contents)
    require(dtype.kind in _POINTER_KINDS, "bad array")
    if dtype.kind == "T":
        missing_type = type(getattr(dtype, "na_object", ""))
        require_types(contents, {str, missing_type})
    # pandas marks missing items with this very NaN, and code tells them by `is` and `in`.
    items = [np.nan if type(item) is float and item != item else item for item in contents]
    return object_array(items).astype(dtype, copy=False).reshape(shape)


@functools.lru_cache(maxsize=1024)
def _checked_raw_layout(dtype_name: str, shape: tuple[int, ...]) -> tuple[Any, int]:
    """Check that a raw array may be built, and return its dtype and its size in bytes."""
    dtype = dtype_from_name(dtype_name)
    require(dtype.kind in _RAW_KINDS and dtype.itemsize, "bad array")
    require(is_sound_shape(shape, dtype.itemsize), "bad array")
    return dtype, math.prod(shape) * dtype.itemsize


def _build_raw_array(dtype_name: str, data: bytes, shape: tuple[int, ...]) -> Any:
    dtype, byte_count = _checked_raw_layout(dtype_name, shape)
    if len(data) != byte_count:
        raise ValueError("bad array")
    kind = dtype.kind
    if kind == "U":
        byte_order = dtype.str[0]
        code_points = np.frombuffer(data, f"{byte_order}u4")
        require((code_points <= sys.maxunicode).all(), "bad character")
    elif kind == "b":  # Compiled code counts on each boolean's byte being 0 or 1.
        return np.frombuffer(data, np.uint8).reshape(shape).astype(bool)
    return np.ndarray(shape, dtype, data).copy()


def _build_structured_array(dtype: Any, shape: tuple[int, ...], zeros: bytes, *columns: Any) -> Any:
    require(type(zeros) is bytes, "bad padding")
    require(len(zeros) == checked_padding(dtype) * math.prod(shape), "bad padding")
    require_types(columns, np.ndarray)
    columns_by_name = dict(zip(dtype.names, columns, strict=True))
    for name, column in columns_by_name.items():
        field = dtype[name]
        require(column.dtype == field.base and column.shape == shape + field.shape, "bad field")
    array = np.zeros(shape, dtype)
    for name, column in columns_by_name.items():
        array[name][...] = column
    return array


def update_array(original: Any, changed: Any) -> None:
    """Copy the shape and contents of `changed` into `original`, unless that is read-only."""
    target = _as_ndarray(original)
    source = _as_ndarray(changed)
    if not target.flags.writeable:
        return
    require(target.dtype == source.dtype and target.size == source.size, "another dtype or size")
    if target.shape != source.shape:
        np.ndarray.resize(original, source.shape, refcheck=False)  # The size is the same, so no memory moves.
    _as_ndarray(original)[...] = source


def _register_array_subclass(cls: Any) -> None:
    """Register a subclass of `ndarray` that has no state of its own."""
    register_type(
        cls,
        f"numpy.{cls.__name__}",
        reducer=lambda value: (Reduced("numpy.array", _reduce_array(value)),),
        builder=checked_builder(lambda array: array.copy().view(cls), np.ndarray),
        updater=update_array,
    )


register_type(np.ndarray, "numpy.array", reducer=_reduce_array, builder=_build_array, updater=update_array)
_register_array_subclass(np.matrix)
_register_array_subclass(np.recarray)

# Scalars, which go as arrays without any axis


def _reduce_scalar(value: Any) -> tuple[Any, ...]:
    return _reduce_array(np.asarray(value))


def _build_scalar(parts: list[Any]) -> Any:
    array = _build_array(parts)
    require(not array.shape and array.dtype.kind not in _POINTER_KINDS, "bad scalar")
    return array[()]


_SCALAR_CLASSES = {np.dtype(code).type for code in np.typecodes["All"] if code not in "OSU"}
register_type([*_SCALAR_CLASSES, np.record], "numpy.scalar", reducer=_reduce_scalar, builder=_build_scalar)


def _register_runs(cls: Any) -> None:
    """Let a long list of these scalars, as `list(array)` gives, cross as a run."""
    item_type = ItemType(
        f"numpy.{cls.__name__}",
        pack=lambda scalars: np.fromiter(scalars, cls, len(scalars)).tobytes(),
        unpack=lambda payload: list(np.frombuffer(payload, cls)),
        packed_bytes=np.dtype(cls).itemsize,
        object_bytes=32,
    )
    register_item_type(cls, item_type)


for _class in (np.float64, np.float32, np.int64, np.int32):
    _register_runs(_class)

# These two cannot go as arrays, which would drop their trailing zeros.
register_type(
    np.str_, "numpy.str", reducer=lambda value: (str.__str__(value),), builder=checked_builder(np.str_, str)
)
register_type(
    np.bytes_,
    "numpy.bytes",
    reducer=lambda value: (bytes(memoryview(value)),),
    builder=checked_builder(np.bytes_, bytes),
)
