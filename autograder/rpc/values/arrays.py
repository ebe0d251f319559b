"""NumPy's dtypes, arrays and scalars."""

import functools
import math
import re
import sys
from typing import Any

import numpy as np

from .form import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_ITEMS,
    NONE,
    TOO_MANY,
    Family,
    Form,
    NotSerializable,
    checked,
    expect,
    nested,
    register_type,
    require,
)

DTYPE = Family(np.dtype)
# No zero before a unit: NumPy would divide by it.
_NAME = re.compile(r"[<>|]([OqQ]|[biufcUSV]\d{1,8}|[Mm]8(\[([1-9]\d{0,5})?([YMWDhm]|[munpfa]?s)\])?)")
_RAW = "biufcUSVMm"
_STRINGS: Any = getattr(np.dtypes, "StringDType", None)  # since NumPy 2


def _named(name: str) -> Any:
    require(_NAME.fullmatch(name), "unknown dtype")
    dtype = np.dtype(name)
    require(0 <= dtype.itemsize <= MAX_BYTES, "dtype too large")
    return dtype


def _name(dtype: Any, char: str) -> str:
    """`char` tells `longlong` from the `int64` that it equals."""
    name = dtype.str[0] + char if char in "qQ" else dtype.str
    require(_named(name) == dtype, "unknown dtype")
    return name


def _fits(shape: tuple[int, ...], itemsize: int) -> bool:
    """An empty array with a billion rows still counts as large."""
    return len(shape) <= MAX_DEPTH and math.prod(filter(None, shape)) * max(itemsize, 4) <= MAX_BYTES


def check_size(shape: tuple[int, ...], itemsize: int) -> None:
    if not _fits(shape, itemsize):
        raise NotSerializable(f"an array too large to check (shape {shape})")


def _padding(dtype: Any) -> int:
    """The bytes of a structure that belong to no field. Fields may not overlap or be empty."""
    spans = sorted((dtype.fields[name][1], dtype[name].itemsize) for name in dtype.names)
    end = 0
    for offset, size in spans:
        require(offset >= end and size > 0, "bad fields")
        end = offset + size
    require(end <= dtype.itemsize <= MAX_BYTES, "dtype too large")
    return dtype.itemsize - sum(size for _, size in spans)


def _take_dtype(dtype: Any) -> tuple[Any, ...]:
    require(dtype.metadata is None, "metadata")
    if dtype.subdtype:
        return "block", nested(dtype.base), *dtype.shape
    if dtype.names is None:
        return "named", _name(dtype, dtype.char)
    _padding(dtype)
    members = [(name, *dtype.fields[name], None)[:4] for name in dtype.names]
    layout = (tuple(map(nested, member)) for member in members)
    return "structure", dtype.itemsize, dtype.isalignedstruct, dtype.type is np.record, *layout


def _block(base: Any, *shape: int) -> Any:
    require(base.itemsize and min(shape) > 0 and _fits(shape, base.itemsize), "bad shape")
    return np.dtype((base, shape))


def _structure(itemsize: int, aligned: bool, record: bool, *members: tuple[Any, ...]) -> Any:
    layout: Any = {"itemsize": itemsize}
    for at, (key, allowed) in enumerate(_MEMBER.items()):
        layout[key] = [member[at] for member in members]
        expect(layout[key], allowed)
    require(all(0 <= number <= MAX_BYTES for number in (itemsize, *layout["offsets"])), "dtype too large")
    dtype = np.dtype(layout, align=aligned)
    _padding(dtype)
    return np.dtype((np.record, dtype)) if record else dtype


def _take_strings(dtype: Any) -> tuple[Any, ...]:
    return (dtype.coerce, nested(dtype.na_object)) if hasattr(dtype, "na_object") else (dtype.coerce,)


def _strings(coerce: bool, *missing: object) -> Any:
    require(all(type(value) in (NONE, float, str) or _is_pandas_na(value) for value in missing), "bad NA")
    return _STRINGS(coerce=coerce, **dict(zip(["na_object"], missing, strict=False)))


def _is_pandas_na(value: object) -> bool:
    return value is getattr(sys.modules.get("pandas"), "NA", None)


_MEMBER = {"names": str, "formats": DTYPE, "offsets": int, "titles": {str, NONE}}
_DTYPES = {
    "named": checked(_named, str),
    "block": checked(_block, DTYPE, rest=int),
    "structure": checked(_structure, int, bool, bool, rest=tuple),
}
_DTYPE_CLASSES = {type(np.dtype(code)) for code in np.typecodes["All"]}
register_type(
    list(_DTYPE_CLASSES),
    "numpy.dtype",
    _take_dtype,
    checked(lambda sort, *parts: _DTYPES[sort](list(parts)), str, rest=object),
)
if _STRINGS:
    register_type(_STRINGS, "numpy.StringDType", _take_strings, checked(_strings, bool, rest=object))


@functools.lru_cache(maxsize=1024)
def _raw_name(dtype: Any, char: str, shape: tuple[int, ...]) -> str:
    check_size(shape, dtype.itemsize)
    require(dtype.itemsize, "unknown dtype")
    return _name(dtype, char)


@functools.lru_cache(maxsize=1024)
def _raw_layout(name: str, shape: tuple[int, ...]) -> tuple[Any, int]:
    dtype = _named(name)
    require(dtype.kind in _RAW and dtype.itemsize and _fits(shape, dtype.itemsize), "bad array")
    return dtype, math.prod(shape) * dtype.itemsize


def _take_array(value: Any) -> tuple[Any, ...]:
    """The dtype, the contents and the shape. Only flat dtypes without pointers go as raw bytes."""
    array = value if type(value) is np.ndarray else np.ndarray.view(value, np.ndarray)
    dtype, shape = array.dtype, array.shape
    if dtype.kind in _RAW and dtype.names is None and dtype.metadata is None:
        return (_raw_name(dtype, dtype.char, shape), array.tobytes()) + shape
    check_size(shape, dtype.itemsize)
    require(dtype.itemsize and dtype.metadata is None, "unknown dtype")
    if dtype.names is not None:
        # Padding is sent, as zeros, so that a short message cannot ask for much memory.
        columns = (nested(array[name]) for name in dtype.names)
        return nested(dtype), (bytes(_padding(dtype) * array.size), *columns), *shape
    if array.size > MAX_ITEMS:
        raise NotSerializable(TOO_MANY)
    return nested(dtype), Form("tuple", tuple(array.ravel().tolist())), *shape


def _array(parts: list[Any]) -> Any:
    dtype, contents, shape = parts[0], parts[1], tuple(parts[2:])
    for length in shape:
        if type(length) is not int or length < 0:
            raise ValueError("bad shape")
    if type(dtype) is str and type(contents) is bytes:
        return _from_bytes(dtype, contents, shape)
    require(type(dtype) in DTYPE and type(contents) is tuple, "bad array")
    require(dtype.itemsize and _fits(shape, dtype.itemsize), "array too large")
    if dtype.names is not None:
        return _from_fields(dtype, shape, *contents)
    require(dtype.kind in "OT", "bad array")
    if dtype.kind == "T":
        missing = type(getattr(dtype, "na_object", ""))
        expect(contents, {str, missing})
    return objects(contents).astype(dtype, copy=False).reshape(shape)


def objects(elements: Any) -> Any:
    """Unlike `np.array`, this does not look into the elements."""
    return np.fromiter(elements, object, len(elements))


def _from_bytes(name: str, data: bytes, shape: tuple[int, ...]) -> Any:
    dtype, size = _raw_layout(name, shape)
    if len(data) != size:
        raise ValueError("bad array")
    kind = dtype.kind
    if kind == "U":
        require((np.frombuffer(data, f"{dtype.str[0]}u4") <= sys.maxunicode).all(), "bad character")
    elif kind == "b":  # compiled code counts on 0 and 1
        return np.frombuffer(data, np.uint8).reshape(shape).astype(bool)
    return np.ndarray(shape, dtype, data).copy()


def _from_fields(dtype: Any, shape: tuple[int, ...], padding: bytes, *columns: Any) -> Any:
    require(type(padding) is bytes and len(padding) == _padding(dtype) * math.prod(shape), "bad padding")
    expect(columns, np.ndarray)
    named = dict(zip(dtype.names, columns, strict=True))
    for name, column in named.items():
        require(column.dtype == dtype[name].base and column.shape == shape + dtype[name].shape, "bad field")
    array = np.zeros(shape, dtype)
    for name, column in named.items():
        array[name][...] = column
    return array


def refill_array(original: Any, changed: Any) -> None:
    target, source = np.ndarray.view(original, np.ndarray), np.ndarray.view(changed, np.ndarray)
    if not target.flags.writeable:
        return
    require(target.dtype == source.dtype and target.size == source.size, "another dtype or size")
    if target.shape != source.shape:
        np.ndarray.resize(original, source.shape, refcheck=False)  # the same size, so no memory moves
    np.ndarray.view(original, np.ndarray)[...] = source


def _subclass(base: Any) -> None:
    build = checked(lambda array: array.copy().view(base), np.ndarray)
    register_type(
        base, f"numpy.{base.__name__}", lambda v: (Form("numpy.array", _take_array(v)),), build, refill_array
    )


def _take_scalar(value: Any) -> tuple[Any, ...]:
    return _take_array(np.asarray(value))


def _scalar(parts: list[Any]) -> Any:
    array = _array(parts)
    require(not array.shape and array.dtype.kind not in "OT", "bad scalar")
    return array[()]


register_type(np.ndarray, "numpy.array", _take_array, _array, refill_array)
_subclass(np.matrix)
_subclass(np.recarray)
_SCALARS = {np.dtype(code).type for code in np.typecodes["All"] if code not in "OSU"}
register_type([*_SCALARS, np.record], "numpy.scalar", _take_scalar, _scalar)
# An array would drop their trailing zeros.
register_type(np.str_, "numpy.str", lambda value: (str.__str__(value),), checked(np.str_, str))
register_type(np.bytes_, "numpy.bytes", lambda value: (bytes(memoryview(value)),), checked(np.bytes_, bytes))
