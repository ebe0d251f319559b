"""Packing a *run*: many plain items of one type, such as floats or texts, some of which may be missing.

A run's attachment has three sections:

    payload     the items that are present, end to end. Each text stands between two separators.
    markers     if any is missing, a byte for each item: 0 if it is present, or else what stands in its place
    codes       if the items are only the distinct values of a column, each row's item. See `numpy_columns`.

>>> run = pack_run(["Oslo", None, "Lima"], room=1000)
>>> run.kind, run.sections
('texts', (b'\\x00Oslo\\x00Lima\\x00', b'\\x00\\x01\\x00', b''))
>>> unpack_run(run)
['Oslo', None, 'Lima']

Every loop over the items is one of Python's built-in ones, since there may be millions.
"""

import array
import functools
import importlib
import math
import operator
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from itertools import compress, repeat
from types import NoneType
from typing import Any, NamedTuple

from autograder.sandbox.channel import Attachment

from .errors import OutOfRoom
from .lazy_loading import register_library
from .registry import registered_base
from .validation import require

TEXTS = "texts"
POINTER_BYTES = 8
_SEPARATORS = "\0\x1f\x1e\x1d\x1c"  # the first that no text holds is used
_CODES_AT_A_TIME = 1 << 18
_MICROSECOND = timedelta(microseconds=1)

# The markers, and a table for `bytes.translate` that gives 1 for the first and 0 for the others.
_PRESENT, _NONE, _NAN, _NA, _NAT = range(5)
_IS_PRESENT = bytes([1]).ljust(256, b"\0")


class ItemType(NamedTuple):
    """A type of which runs can be made."""

    kind: str  # of the attachment. A library's starts with its name and a dot, as its tags do.
    pack: Callable[[Sequence[Any]], bytes | None]  # None, or OverflowError, if some item does not fit
    unpack: Callable[[bytes], list[Any]]  # must check the payload, as a builder does
    packed_bytes: int  # of each item in the payload. 0 for texts.
    object_bytes: int  # that each takes in memory, without a text's characters


_BY_CLASS: dict[type, ItemType] = {}
_BY_KIND: dict[str, ItemType] = {}


def register_item_type(cls: type, item_type: ItemType) -> None:
    """Let runs be made of this very class, whose instances must be immutable."""
    _BY_CLASS[cls] = item_type
    _BY_KIND[item_type.kind] = item_type


def _makes_runs(cls: type) -> bool:
    # `registered_base` may only now register the class's library.
    return registered_base(cls) is cls and cls in _BY_CLASS


def _item_type_of(run: Attachment) -> ItemType:
    if run.kind not in _BY_KIND:
        register_library(run.kind, may_import=True)
    return _BY_KIND[run.kind]


# Missing items


def _markers_by_class() -> dict[type, int]:
    markers: dict[type, int] = {NoneType: _NONE, float: _NAN}
    if pandas := sys.modules.get("pandas"):
        markers |= {type(pandas.NA): _NA, type(pandas.NaT): _NAT}
    return markers


class Split(NamedTuple):
    """A run's items, with the missing ones taken out."""

    item_type: ItemType
    present: Sequence[Any]
    markers: bytes


def split_missing(items: Sequence[Any]) -> Split | None:
    """Take the missing items out. Returns None unless the others are all of one type that makes runs."""
    markers_by_class = _markers_by_class()
    if type(items[0]) not in markers_by_class and not _makes_runs(type(items[0])):
        return None
    classes = set(map(type, items))
    # Among other items a float can only be a missing one. Where all are missing, any type will do.
    cls, *others = (classes - markers_by_class.keys()) or {float}
    if others or not _makes_runs(cls):
        return None
    if classes == {cls}:
        return Split(_BY_CLASS[cls], items, b"")

    markers_by_class[cls] = _PRESENT
    markers = bytes(map(markers_by_class.__getitem__, map(type, items)))
    if _NAN in markers:
        is_float = markers.translate(bytes(marker == _NAN for marker in range(256)))
        if not all(map(math.isnan, compress(items, is_float))):
            return None
    return Split(_BY_CLASS[cls], list(compress(items, markers.translate(_IS_PRESENT))), markers)


def with_missing(present: list[Any], markers: bytes) -> list[Any]:
    """Undo `split_missing`. Every NaN that stood for a missing item becomes the same object."""
    if not markers:
        return present
    require(markers.count(_PRESENT) == len(present), "bad markers")
    nan = getattr(sys.modules.get("numpy"), "nan", math.nan)
    sources: list[Iterator[Any]] = [iter(present), repeat(None), repeat(nan)]
    if _NA in markers or _NAT in markers:
        pandas = importlib.import_module("pandas")
        sources += [repeat(pandas.NA), repeat(pandas.NaT)]
    return list(map(next, map(sources.__getitem__, markers)))


# Packing and unpacking


def pack_run(items: Sequence[Any], room: int, codes: bytes = b"") -> Attachment | None:
    """Pack some items, or return None if they are no run. Raises `OutOfRoom` rather than join long texts."""
    split = split_missing(items)
    if split is None:
        return None
    item_type, present, markers = split
    if item_type.kind == TEXTS and sum(map(len, present)) > room:
        raise OutOfRoom
    try:
        payload = item_type.pack(present)
    except OverflowError:
        return None
    return None if payload is None else Attachment(item_type.kind, payload, markers, codes)


def unpack_run(run: Attachment) -> list[Any]:
    """The items of a run that `size_of_run` has passed, without regard to its codes."""
    payload, markers, _ = run.sections
    return with_missing(_item_type_of(run).unpack(payload), markers)


def code_dtype(item_count: int) -> str:
    """The NumPy dtype of the codes that choose among so many items."""
    return "u1" if item_count <= 1 << 8 else "u2" if item_count <= 1 << 16 else "u4"


def size_of_run(run: Attachment, room: int) -> int:
    """About how much memory a run takes, which may be forged. May raise `OutOfRoom` if it is over `room`."""
    payload, markers, codes = run.sections
    item_type = _item_type_of(run)
    if run.kind == TEXTS:
        require(payload[:1] and chr(payload[0]) in _SEPARATORS, "bad texts")
        present_count = payload.count(payload[0]) - 1
        size = len(payload)
    else:
        present_count = len(payload) // item_type.packed_bytes
        size = 0
    item_count = max(present_count, len(markers))
    size += present_count * item_type.object_bytes + item_count * POINTER_BYTES
    if not codes:
        return size

    import numpy as np

    rows = np.frombuffer(codes, code_dtype(item_count))
    size += len(rows) * POINTER_BYTES
    if size > room:
        raise OutOfRoom
    if run.kind == TEXTS:
        # Rows share a text only until something is done with them, so it counts for each.
        text_lengths = np.diff(np.flatnonzero(np.frombuffer(payload, "u1") == payload[0])) - 1
        lengths = np.zeros(item_count, np.int64)
        lengths[np.frombuffer(markers, "u1") == _PRESENT if markers else slice(None)] = text_lengths
        for start in range(0, len(rows), _CODES_AT_A_TIME):
            size += int(lengths.take(rows[start : start + _CODES_AT_A_TIME]).sum())
    return size


# The standard library's types


def _pack_texts(texts: Sequence[str]) -> bytes | None:
    for separator in _SEPARATORS:
        payload = separator.join(["", *texts, ""]).encode("utf-8", "surrogatepass")
        if payload.count(ord(separator)) == len(texts) + 1:
            return payload
    return None


def _unpack_texts(payload: bytes) -> list[str]:
    joined = payload.decode("utf-8", "surrogatepass")
    texts = joined.split(joined[0])
    require(texts.pop() == "", "bad texts")
    del texts[0]
    return texts


def _pack_numbers(typecode: str, numbers: Iterable[Any]) -> bytes:
    return array.array(typecode, numbers).tobytes()


def _unpack_numbers(typecode: str, payload: bytes) -> list[Any]:
    return array.array(typecode, payload).tolist()


def _pack_dates(dates: Sequence[date]) -> bytes:
    return _pack_numbers("i", map(date.toordinal, dates))


def _unpack_dates(payload: bytes) -> list[date]:
    return list(map(date.fromordinal, _unpack_numbers("i", payload)))


def are_naive(moments: Sequence[datetime]) -> bool:
    """Whether none has a time zone or a fold, so that a number says all of each."""
    has_zone = map(operator.is_not, map(operator.attrgetter("tzinfo"), moments), repeat(None))
    return not any(has_zone) and not any(map(operator.attrgetter("fold"), moments))


def _pack_datetimes(moments: Sequence[datetime]) -> bytes | None:
    if not are_naive(moments):
        return None
    ages = map(operator.sub, moments, repeat(datetime.min))
    return _pack_numbers("q", map(operator.floordiv, ages, repeat(_MICROSECOND)))


def _unpack_datetimes(payload: bytes) -> list[datetime]:
    ages = map(_MICROSECOND.__mul__, _unpack_numbers("q", payload))
    return list(map(datetime.min.__add__, ages))


def _pack_times(times: Sequence[time]) -> bytes | None:
    return _pack_datetimes(list(map(datetime.combine, repeat(date.min), times)))


def _unpack_times(payload: bytes) -> list[time]:
    return list(map(datetime.time, _unpack_datetimes(payload)))


def _numbers(kind: str, typecode: str) -> ItemType:
    pack = functools.partial(_pack_numbers, typecode)
    unpack = functools.partial(_unpack_numbers, typecode)
    return ItemType(kind, pack, unpack, packed_bytes=8, object_bytes=32)


register_item_type(str, ItemType(TEXTS, _pack_texts, _unpack_texts, packed_bytes=0, object_bytes=56))
register_item_type(float, _numbers("floats", "d"))
register_item_type(int, _numbers("integers", "q"))
register_item_type(date, ItemType("dates", _pack_dates, _unpack_dates, packed_bytes=4, object_bytes=32))
register_item_type(
    datetime, ItemType("datetimes", _pack_datetimes, _unpack_datetimes, packed_bytes=8, object_bytes=48)
)
register_item_type(time, ItemType("times", _pack_times, _unpack_times, packed_bytes=8, object_bytes=48))
register_item_type(
    bool,
    ItemType("booleans", bytes, lambda payload: list(map(bool, payload)), packed_bytes=1, object_bytes=0),
)
