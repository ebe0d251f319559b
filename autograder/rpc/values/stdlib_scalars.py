"""The standard library's singletons, numbers, strings, ranges and paths.

A plain None, bool, float, str or small int is JSON already, and never comes here. Their registrations
serve subclasses, such as an `IntEnum`, and integers of 64 bits or more.
"""

import pathlib
import struct
from decimal import Decimal
from fractions import Fraction

from .errors import NotSerializable
from .limits import MAX_INT_BITS, MAX_ITEMS
from .registry import register_singleton, register_type
from .validation import checked_builder, require

_MAX_HEX_LENGTH = MAX_INT_BITS // 4 + 4  # four bits to a digit, and room for "-0x"
_MAX_DECIMAL_DIGITS = 10_000
_TWO_DOUBLES = struct.Struct("<dd")


def _reduce_int(value: int) -> tuple[str]:
    if int.bit_length(value) > MAX_INT_BITS:
        raise NotSerializable(f"an integer of more than {MAX_INT_BITS:,} bits")
    return (hex(int.__int__(value)),)


def _build_int(hex_text: str) -> int:
    require(len(hex_text) <= _MAX_HEX_LENGTH, "integer too large")
    return int(hex_text, 16)


def _reduce_complex(value: complex) -> tuple[bytes]:
    """Pack the number as bytes, so that two encodings of a NaN are equal."""
    number = complex.__complex__(value)
    return (_TWO_DOUBLES.pack(number.real, number.imag),)


def _build_complex(data: bytes) -> complex:
    real, imaginary = _TWO_DOUBLES.unpack(data)
    return complex(real, imaginary)


def _reduce_fraction(value: Fraction) -> tuple[int, int]:
    numerator, denominator = Fraction.as_integer_ratio(value)
    return int(numerator), int(denominator)  # They may be NumPy's integers.


def _reduce_decimal(value: Decimal) -> tuple[str]:
    text = Decimal.__str__(value)
    if len(text) >= _MAX_DECIMAL_DIGITS or abs(Decimal.adjusted(value)) >= _MAX_DECIMAL_DIGITS:
        raise NotSerializable("a decimal too large to check")
    return (text,)


def _build_decimal(text: str) -> Decimal:
    require(len(text) < _MAX_DECIMAL_DIGITS, "decimal too large")
    value = Decimal(text)
    require(abs(value.adjusted()) < _MAX_DECIMAL_DIGITS, "decimal too large")
    return value


def _is_too_long(numbers: range) -> bool:
    return bool(numbers[MAX_ITEMS:])  # `len` would overflow for a huge range.


def _reduce_range(value: range) -> tuple[int, int, int]:
    if _is_too_long(value):
        raise NotSerializable(f"a range of more than {MAX_ITEMS:,} numbers")
    return value.start, value.stop, value.step


def _build_range(start: int, stop: int, step: int) -> range:
    value = range(start, stop, step)
    require(not _is_too_long(value), "range too long")
    return value


register_singleton("None", None)
register_singleton("Ellipsis", ...)
register_singleton("NotImplemented", NotImplemented)
register_type(bool, "bool", reducer=lambda value: (value,), builder=checked_builder(bool, bool))
register_type(int, "int", reducer=_reduce_int, builder=checked_builder(_build_int, str))
register_type(
    float, "float", reducer=lambda value: (float.__float__(value),), builder=checked_builder(float, float)
)
register_type(str, "str", reducer=lambda value: (str.__str__(value),), builder=checked_builder(str, str))
register_type(complex, "complex", reducer=_reduce_complex, builder=checked_builder(_build_complex, bytes))
register_type(Fraction, "fraction", reducer=_reduce_fraction, builder=checked_builder(Fraction, int, int))
register_type(Decimal, "decimal", reducer=_reduce_decimal, builder=checked_builder(_build_decimal, str))
register_type(range, "range", reducer=_reduce_range, builder=checked_builder(_build_range, int, int, int))

# Only this system's concrete path class can be instantiated.
for _path_class in (pathlib.PurePosixPath, pathlib.PureWindowsPath, type(pathlib.Path())):
    register_type(
        _path_class,
        _path_class.__name__,
        reducer=lambda path: (pathlib.PurePath.__str__(path),),
        builder=checked_builder(_path_class, str),
    )
