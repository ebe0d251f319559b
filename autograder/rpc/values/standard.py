"""The standard library's numbers, texts, times, paths, buffers and random numbers."""

import array
import binascii
import functools
import io
import pathlib
import random
import struct
import zoneinfo
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .form import (
    MAX_BITS,
    MAX_BYTES,
    MAX_ITEMS,
    NONE,
    Family,
    NotSerializable,
    checked,
    constant,
    fields,
    nested,
    register_type,
    require,
)

ZONE = Family(tzinfo, NONE)
_MAX_DIGITS = 10_000
_COMPLEX = struct.Struct("<dd")  # as bytes, so that trees with a NaN are equal


def _take_int(value: int) -> tuple[str]:
    if int.bit_length(value) > MAX_BITS:
        raise NotSerializable(f"an integer of more than {MAX_BITS:,} bits")
    return (hex(int.__int__(value)),)


def _int(text: str) -> int:
    require(len(text) <= MAX_BITS // 4 + 4, "integer too large")
    return int(text, 16)


def _take_decimal(value: Decimal) -> tuple[str]:
    text = Decimal.__str__(value)
    if len(text) >= _MAX_DIGITS or abs(Decimal.adjusted(value)) >= _MAX_DIGITS:
        raise NotSerializable("a decimal too large to check")
    return (text,)


def _decimal(text: str) -> Decimal:
    require(len(text) < _MAX_DIGITS and abs(Decimal(text).adjusted()) < _MAX_DIGITS, "decimal too large")
    return Decimal(text)


def _take_range(value: range) -> tuple[int, ...]:
    if value[MAX_ITEMS:]:
        raise NotSerializable(f"a range of more than {MAX_ITEMS:,} numbers")
    return value.start, value.stop, value.step


def _range(*bounds: int) -> range:
    require(not range(*bounds)[MAX_ITEMS:], "range too long")
    return range(*bounds)


constant("None", None)
constant("Ellipsis", ...)
constant("NotImplemented", NotImplemented)
register_type(bool, "bool", lambda value: (value,), checked(bool, bool))
register_type(int, "int", _take_int, checked(_int, str))
register_type(float, "float", lambda value: (float.__float__(value),), checked(float, float))
register_type(str, "str", lambda value: (str.__str__(value),), checked(str, str))
register_type(
    complex,
    "complex",
    lambda value: (_COMPLEX.pack((plain := complex.__complex__(value)).real, plain.imag),),
    checked(lambda data: complex(*_COMPLEX.unpack(data)), bytes),
)
register_type(
    Fraction,
    "fraction",
    lambda value: tuple(map(int, Fraction.as_integer_ratio(value))),
    checked(Fraction, int, int),
)
register_type(Decimal, "decimal", _take_decimal, checked(_decimal, str))
register_type(range, "range", _take_range, checked(_range, int, int, int))


def _bytes_of(buffer: Any) -> bytes:
    with memoryview(buffer) as view:
        if view.nbytes > MAX_BYTES:
            raise NotSerializable("bytes too large to check")
        return view.tobytes()


def _take_bytes(value: bytes) -> tuple[str]:
    return (binascii.b2a_base64(_bytes_of(value), newline=False).decode(),)


def _bytes(parts: list[Any]) -> bytes:
    if len(parts) != 1 or type(parts[0]) is not str:  # not `checked`, since every array comes this way
        raise ValueError("bad bytes")
    return binascii.a2b_base64(parts[0])


def _typed_array(typecode: str, data: bytes) -> Any:
    value = array.array(typecode, data)
    if typecode in "uw":
        value.tounicode()  # raises for what is no character
    return value


def _stream(base: Any, *signature: Any) -> None:
    """The state is the content, a text's newline mode, the position, and attributes that we leave out."""

    def take(value: Any) -> tuple[Any, ...]:
        if base.tell(value) > MAX_BYTES:
            raise NotSerializable("a stream too large to check")
        return base.__getstate__(value)[:-1]

    def build(*state: Any) -> Any:
        require(state[-1] <= MAX_BYTES, "position too large")
        stream = base()
        stream.__setstate__((*state, None))
        return stream

    def update_in_place(original: Any, changed: Any) -> None:
        base.tell(original)  # raises if it is closed
        base.__setstate__(original, (*take(changed), None))

    register_type(base, base.__name__, take, checked(build, *signature), update_in_place)


register_type(bytes, "bytes", _take_bytes, _bytes)
register_type(
    bytearray,
    "bytearray",
    lambda value: (_bytes_of(value),),
    checked(bytearray, bytes),
    lambda original, changed: bytearray.__setitem__(original, slice(None), changed),
)
register_type(
    array.array,
    "array",
    lambda value: (vars(array.array)["typecode"].__get__(value), _bytes_of(value)),
    checked(_typed_array, str, bytes),
    lambda original, changed: array.array.__setitem__(original, slice(None), changed),
)
_stream(io.StringIO, str, {str, NONE}, int)
_stream(io.BytesIO, bytes, int)


_zone_keys = functools.cache(zoneinfo.available_timezones)


def _zone_key(key: str) -> str:
    require(key in _zone_keys(), "unknown time zone")  # `ZoneInfo` would make a path or an import of it
    return key


def _with_clock(base: Any, *names: str) -> None:
    names = (*names, "hour", "minute", "second", "microsecond")
    build = checked(lambda fold, *rest: base(*rest, fold=fold), int, *[int] * len(names), ZONE)
    register_type(base, base.__name__, fields(base, "fold", *names, "tzinfo"), build)


_with_clock(time)
_with_clock(datetime, "year", "month", "day")
register_type(date, "date", fields(date, "year", "month", "day"), checked(date, int, int, int))
register_type(
    timedelta,
    "timedelta",
    fields(timedelta, "days", "seconds", "microseconds"),
    checked(timedelta, int, int, int),
)
register_type(
    timezone,
    "timezone",
    lambda zone: tuple(map(nested, zone.__getinitargs__())),
    checked(timezone, Family(timedelta), rest=str),
)
register_type(
    zoneinfo.ZoneInfo,
    "ZoneInfo",
    lambda zone: (_zone_key(zone.key),),
    checked(lambda key: zoneinfo.ZoneInfo(_zone_key(key)), str),
)
for _path in (pathlib.PurePosixPath, pathlib.PureWindowsPath, type(pathlib.Path())):
    register_type(_path, _path.__name__, lambda path: (pathlib.PurePath.__str__(path),), checked(_path, str))


_TWISTER = struct.Struct("<625I")


def _take_random(value: random.Random) -> tuple[Any, ...]:
    require(not isinstance(value, random.SystemRandom), "no state")
    version, words, gauss = random.Random.getstate(value)
    return version, _TWISTER.pack(*words), gauss


def _random(version: int, data: bytes, gauss: float | None) -> random.Random:
    words = _TWISTER.unpack(data)
    require(any(words[1:-1]), "a generator of zeros")
    value = random.Random(0)
    value.setstate((version, words, gauss))
    return value


register_type(
    random.Random,
    "Random",
    _take_random,
    checked(_random, int, bytes, {float, NONE}),
    lambda original, changed: random.Random.setstate(original, changed.getstate()),
)
