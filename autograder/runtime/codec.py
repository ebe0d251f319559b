"""Plain data to and from JSON trees. Decoding trusts nothing and builds only the types listed here."""

import base64
import math
import operator
import re
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

MAX_DEPTH = 32
MAX_ITEMS = 1_000_000
MAX_BYTES = 16_000_000
MAX_BITS = 100_000  # arithmetic on larger integers cannot be interrupted

_DTYPE = re.compile(r"[<>|][biufcUSMm]\d{1,6}(\[\w{1,8}\])?")
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}


class NotPlain(Exception):
    """A value that cannot cross. The message is a noun phrase, such as "a generator"."""


class BadMessage(Exception):
    """Bytes that `encode` would never have produced."""


def encode(value: object) -> Any:
    """Subclasses cross as their base type, so a namedtuple works and a rigged `__eq__` does not."""
    return _Encoder().encode(value, 0)


def decode(tree: Any) -> Any:
    try:
        return _decode(tree, 0)
    except BadMessage:
        raise
    except Exception as error:
        raise BadMessage(f"malformed value ({type(error).__name__})") from None


class _Encoder:
    def __init__(self) -> None:
        self.items = 0

    def encode(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind is str and len(value) > MAX_BYTES:  # refused before JSON copies it
            raise NotPlain("a text too large to check")
        if kind is str or kind is float or kind is bool or value is None:
            return value
        if kind is int:
            return value if value.bit_length() < 64 else self._big_int(value)
        if depth > MAX_DEPTH:
            raise NotPlain(f"a value nested more than {MAX_DEPTH} deep")
        if kind is list or kind is tuple:
            return [kind.__name__, *self._each(value, depth)]
        numpy = sys.modules.get("numpy")
        if numpy and issubclass(kind, numpy.ndarray | numpy.generic):
            return self._numpy(numpy.asarray(value), issubclass(kind, numpy.generic), depth)
        return self._other(value, kind, depth)

    def _count(self, items: int, limit: int = MAX_ITEMS) -> None:
        self.items += items
        if self.items > limit:
            raise NotPlain(f"a value with more than {limit:,} items")

    def _each(self, values: Any, depth: int) -> list[Any]:
        self._count(len(values))
        return [self.encode(item, depth + 1) for item in values]

    def _big_int(self, value: int) -> Any:
        if value.bit_length() > MAX_BITS:
            raise NotPlain(f"an integer of more than {MAX_BITS:,} bits")
        return ["int", hex(value)]

    def _numpy(self, array: Any, scalar: bool, depth: int) -> Any:
        if _extent(array.shape) > MAX_BYTES // 4 or array.nbytes > MAX_BYTES:
            raise NotPlain(f"an array too large to check (shape {array.shape})")
        if array.dtype.kind in "OT":
            return ["objects", list(array.shape), *self._each(array.ravel().tolist(), depth)]
        if array.dtype.kind not in "biufcUSMm":
            raise NotPlain(f"an array of dtype {array.dtype}")
        self._count(array.nbytes // (MAX_BYTES // MAX_ITEMS))
        return ["scalar" if scalar else "array", array.dtype.str, list(array.shape), _text(array.tobytes())]

    def _other(self, value: Any, kind: Any, depth: int) -> Any:
        for tag, container in _CONTAINERS.items():
            if issubclass(kind, container):
                return [tag, *self._each(value, depth)]
        if issubclass(kind, dict):
            return ["dict", self._each(value.keys(), depth), self._each(value.values(), depth)]
        for base, plain in ((str, str.__str__), (int, int.__int__), (float, float.__float__)):
            if issubclass(kind, base):
                return self.encode(plain(value), depth + 1)
        if issubclass(kind, bytes | bytearray):
            return ["bytes", _text(value)]
        if issubclass(kind, complex):
            return ["complex", value.real, value.imag]
        if issubclass(kind, Fraction):
            return ["fraction", *self._each((int(value.numerator), int(value.denominator)), depth)]
        if issubclass(kind, Decimal):
            return ["decimal", Decimal.__str__(value)]
        if kind is range:
            if value[MAX_ITEMS:]:
                raise NotPlain(f"a range of more than {MAX_ITEMS:,} numbers")
            return ["range", *self._each((value.start, value.stop, value.step), depth)]
        if pandas := sys.modules.get("pandas"):
            return self._pandas(pandas, value, kind, depth)
        raise _unknown(kind)

    def _pandas(self, pandas: Any, value: Any, kind: Any, depth: int) -> Any:
        if value is pandas.NA or value is pandas.NaT:
            return ["na"]
        if issubclass(kind, pandas.RangeIndex):
            labels = range(value.start, value.stop, value.step)
            return ["index", *self._each((labels, "int64", list(value.names)), depth)]
        if issubclass(kind, pandas.Index):
            return ["index", *self._each((value.to_numpy(), str(value.dtype), list(value.names)), depth)]
        if issubclass(kind, pandas.Series):
            parts = (value.to_numpy(), str(value.dtype), value.index, value.name)
            return ["series", *self._each(parts, depth)]
        if issubclass(kind, pandas.DataFrame):
            columns = [(column.to_numpy(), str(column.dtype)) for _, column in value.items()]
            return ["frame", *self._each((columns, value.index, value.columns), depth)]
        raise _unknown(kind)


def _unknown(kind: type) -> NotPlain:
    return NotPlain(f"an object of type `{kind.__name__[:60]}`")


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode("ascii")


def _extent(shape: Any) -> int:
    """Like the size, but an empty array with a billion rows still counts as large."""
    return math.prod(max(length, 1) for length in shape)


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise BadMessage(problem)


def _decode(tree: Any, depth: int) -> Any:
    if type(tree) is not list:
        _require(type(tree) is not dict, "untagged value")
        return tree
    _require(depth <= MAX_DEPTH + 1, "nested too deeply")
    tag, parts = tree[0], tree[1:]
    if tag in _CONTAINERS:
        return _CONTAINERS[tag]([_decode(part, depth + 1) for part in parts])
    if tag in _FROM_TEXT:
        return _FROM_TEXT[tag](*parts)
    if tag == "dict":
        keys, values = ([_decode(item, depth + 1) for item in side] for side in parts)
        return dict(zip(keys, values, strict=True))
    if tag == "objects":
        return _objects(parts[0], [_decode(part, depth + 1) for part in parts[1:]])
    return _FROM_VALUES[tag](*[_decode(part, depth + 1) for part in parts])


def _int(text: str) -> int:
    _require(len(text) <= MAX_BITS // 4 + 4, "integer too large")
    return int(text, 16)


def _decimal(text: str) -> Decimal:
    value = Decimal(text)
    _require(len(text) < 10_000 and abs(value.adjusted()) < 10_000, "decimal too large")
    return value


def _range(*bounds: int) -> range:
    value = range(*bounds)
    _require(not value[MAX_ITEMS:], "range too long")
    return value


def _shape(shape: Any) -> list[int]:
    _require(len(shape) <= MAX_DEPTH and all(type(n) is int and n >= 0 for n in shape), "bad shape")
    _require(_extent(shape) <= MAX_BYTES // 4, "array too large")
    return shape


def _array(dtype: str, shape: Any, data: str) -> Any:
    import numpy

    _require(_DTYPE.fullmatch(dtype), "unknown dtype")
    buffer = bytearray(base64.b64decode(data))
    if not buffer and dtype[1:] in ("U0", "S0"):
        return numpy.zeros(_shape(shape), dtype)
    array = numpy.frombuffer(buffer, dtype).reshape(_shape(shape))
    if array.dtype.kind == "U":
        _require((numpy.frombuffer(buffer, f"{dtype[0]}u4") <= sys.maxunicode).all(), "bad character")
    return array


def _objects(shape: Any, items: list[Any]) -> Any:
    import numpy

    return numpy.fromiter(items, object, len(items)).reshape(_shape(shape))


def _column(values: Any, dtype: str) -> Any:
    """pandas' own string and nullable types are restored; other extension types stay as NumPy gave them."""
    import numpy
    import pandas

    _require(isinstance(values, numpy.ndarray) and values.ndim == 1, "bad column")
    restored = re.fullmatch(r"str|string|category|boolean|(U?Int|Float)(8|16|32|64)", dtype)
    return pandas.Series(values, dtype=dtype if restored else values.dtype)


def _index(values: Any, dtype: str, names: list[Any]) -> Any:
    import pandas

    if len(names) > 1:
        return pandas.MultiIndex.from_tuples(list(values), names=names)
    labels = values if isinstance(values, range) else _column(values, dtype)
    return pandas.Index(labels, dtype=getattr(labels, "dtype", None), name=names[0], tupleize_cols=False)


def _series(values: Any, dtype: str, index: Any, name: Any) -> Any:
    series = _column(values, dtype)
    series.index, series.name = index, name
    return series


def _frame(columns: list[Any], index: Any, labels: Any) -> Any:
    import pandas

    _require(len(columns) <= 10_000, "too many columns")
    data = {position: _column(*column) for position, column in enumerate(columns)}
    _require(all(len(column) == len(index) for column in data.values()), "ragged table")
    frame = pandas.DataFrame(data, index=None if data else index)
    frame.index, frame.columns = index, labels
    return frame


def _missing() -> Any:
    import pandas

    return pandas.NA


_FROM_TEXT: dict[str, Callable[..., Any]] = {
    "int": _int,
    "decimal": _decimal,
    "bytes": base64.b64decode,
    "array": _array,
    "scalar": lambda dtype, shape, data: _array(dtype, [], data)[()],
}
_FROM_VALUES: dict[str, Callable[..., Any]] = {
    "complex": lambda real, imaginary: complex(float(real), float(imaginary)),
    "fraction": lambda above, below: Fraction(operator.index(above), operator.index(below)),
    "range": _range,
    "na": _missing,
    "index": _index,
    "series": _series,
    "frame": _frame,
}
