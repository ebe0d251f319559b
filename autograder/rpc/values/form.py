"""The table of well-known types, and the means to write its rows."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .libraries import load_rows

MAX_DEPTH = 32
MAX_ITEMS = 1_000_000
MAX_BYTES = 16_000_000
MAX_BITS = 100_000  # arithmetic on larger integers cannot be interrupted
TOO_MANY = f"a value with more than {MAX_ITEMS:,} items"

NONE = type(None)
Take = Callable[[Any], tuple[Any, ...]]
Build = Callable[[list[Any]], Any]
Refill = Callable[[Any, Any], object]


class NotSerializable(Exception):
    """A value that cannot cross. The message is a noun phrase, such as "a generator"."""


class Unknown(NotSerializable):
    """A value that is not too large, but of which no exact copy can be made."""

    value: object = None


class BadMessage(Exception):
    """Bytes that `encode` would never have produced."""


class Form:
    """A value taken apart. Only the elements that a user put in it may be mutable."""

    __slots__ = ("parts", "tag")

    def __init__(self, tag: str, parts: tuple[Any, ...]) -> None:
        self.tag, self.parts = tag, parts


class TypeRow(NamedTuple):
    tag: str
    take: Take


_ROWS: dict[type | str, TypeRow] = {}
_BUILDERS: dict[str, Build] = {}
_REFILLS: dict[type, Refill] = {}


def register_type(
    kinds: Any, tag: str, take: Take, build: Build, update_in_place: Refill | None = None
) -> None:
    """Add a row for a type or a list of types. A module's name stands for every class made there."""
    _BUILDERS[tag] = build
    for kind in kinds if type(kinds) is list else [kinds]:
        _ROWS[kind] = TypeRow(tag, take)
        if update_in_place:
            _REFILLS[kind] = update_in_place


def constant(tag: str, value: object) -> None:
    register_type(type(value), tag, lambda _: (), checked(lambda: value))


def _base_of(kind: type) -> type | None:
    """`kind` itself if it is well-known, or else its nearest well-known base."""
    for base in kind.__mro__:
        module = str(getattr(base, "__module__", ""))
        load_rows(module, may_import=False)
        if module in _ROWS:
            _ROWS[base] = _ROWS[module]
        if base in _ROWS:
            return base
    return None


base_of: Callable[[type], type | None] = functools.lru_cache(maxsize=1024)(_base_of)


def builder_of(tag: str) -> Build | None:
    if tag in _BUILDERS:
        return _BUILDERS[tag]
    if "." in tag:
        load_rows(tag, may_import=True)
    return _BUILDERS.get(tag)


def is_mutable(base: type) -> bool:
    return base in _REFILLS or base_of(base) is base and base in _REFILLS  # `base_of` may load its row


def reduce(value: Any, base: type) -> Form:
    tag, take = _ROWS.get(base) or _ROWS[base_of(base) or base]
    try:
        return Form(tag, take(value))
    except Unknown as error:
        error.value = value
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise unknown(value) from error


def update_in_place(original: Any, changed: Any) -> None:
    """Make `original` hold what `changed` holds, in place and shallowly."""
    base = type(changed)
    if not is_mutable(base) or base_of(type(original)) is not base:
        raise TypeError(f"a `{type(original).__name__}` cannot be refilled from a `{base.__name__}`")
    try:
        if original is not changed:
            _REFILLS[base](original, changed)
    except BufferError as error:
        raise ValueError("a buffer in use cannot be resized") from error


def unknown(value: object) -> Unknown:
    error = Unknown(f"an object of type `{type(value).__name__[:60]}`")
    error.value = value
    return error


def nested(value: Any) -> Any:
    """Scaffolding, taken apart now: it gets no identity, and if it is unknown then so is its owner."""
    kind = type(value)
    if kind in (NONE, bool, int, str):
        return value
    if base_of(kind) is not kind:
        raise unknown(value)
    return reduce(value, kind)


def fields(base: type, *names: str) -> Take:
    """Reads attributes past any property of a subclass."""
    readers = [getattr(base, name).__get__ for name in names]
    return lambda value: tuple(nested(read(value)) for read in readers)


def require(condition: object, problem: str) -> None:
    """Serves both ways: the failure becomes `Unknown` for the sender, and `BadMessage` for the receiver."""
    if not condition:
        raise ValueError(problem)


class Family:
    """The well-known types among the subclasses of some classes."""

    def __init__(self, *bases: type) -> None:
        self.bases = bases

    def __contains__(self, kind: type) -> bool:
        return issubclass(kind, self.bases) and base_of(kind) is kind


def expect(parts: Iterable[Any], allowed: Any) -> None:
    """`allowed` is an exact type, a set or `Family` of them, or `object` for an element."""
    if allowed is not object:
        for part in parts:
            if type(part) is not allowed and (isinstance(allowed, type) or type(part) not in allowed):
                raise ValueError("a part of the wrong type")


def checked(build: Callable[..., Any], *signature: Any, rest: Any = frozenset()) -> Build:
    """Calls `build` with the parts, if they fit `signature` and any further ones fit `rest`."""
    count = len(signature)

    def builder(parts: list[Any]) -> Any:
        for position, allowed in enumerate(signature):
            if type(parts[position]) is not allowed:
                expect((parts[position],), allowed)
        if len(parts) > count:
            expect(parts[count:], rest)
        return build(*parts)

    return builder
