"""The registry of the types that are passed by value. `register_type` explains how to add one."""

import functools
from collections.abc import Callable
from types import NoneType
from typing import Any, NamedTuple

from autograder.rpc import tags

from .errors import UnsupportedValue, unsupported
from .lazy_loading import register_library

Reducer = Callable[[Any], tuple[Any, ...]]
Builder = Callable[[list[Any]], Any]
Updater = Callable[[Any, Any], object]


class Reduced:
    """A value that has been taken apart: its type's tag, and its parts, which are not yet encoded.

    This is no named tuple, so that nothing can mistake it for a tuple that is being sent.
    """

    __slots__ = ("parts", "tag")

    def __init__(self, tag: str, parts: tuple[Any, ...]) -> None:
        self.tag = tag
        self.parts = parts


class _Registration(NamedTuple):
    """What the sender needs to know about a type."""

    tag: str
    reducer: Reducer


_PROTOCOL_TAGS = {tag for name, tag in vars(tags).items() if name.isupper()}

_REGISTRATIONS: dict[type | str, _Registration] = {}  # by class, or by a module's name
BUILDERS: dict[str, Builder] = {}  # by tag
_UPDATERS: dict[type, Updater] = {}  # by class, for the mutable ones


def register_type(
    classes: Any, tag: str, reducer: Reducer, builder: Builder, updater: Updater | None = None
) -> None:
    """Let the values of a type be passed by value. For example:

        register_type(
            uuid.UUID,
            "UUID",
            reducer=lambda value: (value.bytes,),
            builder=checked_builder(lambda data: uuid.UUID(bytes=data), bytes),
        )

    `classes` is a class, or a list of classes that share the tag. A module's name stands for every class
    that is defined there, for a library that makes its classes at run time.

    `tag` names the type on the wire. A tag that is taken, here or in `rpc.tags`, raises ValueError.
    A third-party type's tag starts with its library's key in `lazy_loading` and a dot, as in
    "pandas.Series": that is how a receiver knows what to import.

    `reducer(value)` returns a tuple of parts, each of which is encoded in turn.
      - A part that the user put into the value, such as a list's element, is returned as it is. It then
        keeps its identity, and may arrive as a proxy. Wrap any other part in `inline`, unless it is
        a number, a string, bytes or None. One that may be large can be a `Bulk`: see `attachments`.
      - The same state must give the same parts, since changes are found by comparing encodings.
      - `value` may be an instance of a student's subclass. Prefer the base class's methods, as in
        `list.__iter__(value)`, so that no override runs.
      - Call `require` where no exact copy can be made, and the value is passed as a proxy instead. Raise
        `NotSerializable` where it is too large, and the student is told so.

    `builder(parts)` gets the list of decoded parts, and returns a new value. It runs in the checker on
    whatever the student's process sent. So it must check the type of each part, which `checked_builder`
    does, and `require` that nothing in them could crash or hang the checker, use up its memory, import a
    module or open a file. Any exception that it raises rejects the message.

    `updater(original, changed)` makes `original` equal to `changed` in place. Giving one marks the type as
    mutable: each value then keeps its identity, and a change on one side reaches the other. It raises
    `ValueError` for a change that cannot be made in place.

    Both processes must make the call, so put it at the top level of a module in this package. For the
    standard library, that is a `stdlib_*` module, which `__init__` must import. For a third-party library, it
    is a module that `lazy_loading._MODULES_BY_LIBRARY` lists.

    Then add a value to tests/rpc/samples.py: to `STANDARD`, `NUMPY` or `PANDAS`, or for a mutable type a pair
    to `MUTABLE`. The tests in that folder send each sample and damage its encoding, and fail for a tag that
    has none.
    """
    if type(classes) is not list:
        classes = [classes]
    # The same classes may come again, since a lazy module that was interrupted runs anew.
    is_repeat = all(cls in _REGISTRATIONS and _REGISTRATIONS[cls].tag == tag for cls in classes)
    if tag in _PROTOCOL_TAGS or (tag in BUILDERS and not is_repeat):
        raise ValueError(f"The tag {tag!r} is taken. Choose another.")
    BUILDERS[tag] = builder
    for cls in classes:
        _REGISTRATIONS[cls] = _Registration(tag, reducer)
        if updater:
            _UPDATERS[cls] = updater


def register_singleton(tag: str, value: object) -> None:
    """Register a type that has only one value, such as `None`. The tag alone is its wire form."""

    def build(parts: list[Any]) -> object:
        if parts:
            raise ValueError("a part of the wrong type")
        return value

    register_type(type(value), tag, reducer=lambda _: (), builder=build)


def _find_registered_base(cls: type) -> type | None:
    """Return `cls` if it is registered, or else its nearest registered base class, or else None."""
    for base in cls.__mro__:
        module = str(getattr(base, "__module__", ""))
        register_library(module, may_import=False)
        if module in _REGISTRATIONS:
            _REGISTRATIONS[base] = _REGISTRATIONS[module]
        if base in _REGISTRATIONS:
            return base
    return None


registered_base: Callable[[type], type | None] = functools.lru_cache(maxsize=1024)(_find_registered_base)


def builder_for(tag: str) -> Builder | None:
    """Return the builder for a tag, or None. A tag such as "pandas.Series" imports its library."""
    if tag in BUILDERS:
        return BUILDERS[tag]
    if "." in tag:
        register_library(tag, may_import=True)
    return BUILDERS.get(tag)


def is_mutable(cls: type) -> bool:
    """Whether this very class is registered with an updater."""
    if cls in _UPDATERS:
        return True
    # Look again, since `registered_base` may only now register the class's library.
    return registered_base(cls) is cls and cls in _UPDATERS


def reduce(value: Any, base: type) -> Reduced:
    """Take `value` apart as an instance of the registered class `base`.

    Raises `UnsupportedValue` if the reducer fails, and `NotSerializable` if the value is too large.
    """
    # The second lookup is for a class whose library is not registered yet.
    tag, reducer = _REGISTRATIONS.get(base) or _REGISTRATIONS[registered_base(base) or base]
    try:
        return Reduced(tag, reducer(value))
    except UnsupportedValue as error:
        error.value = value  # An inlined part that cannot be copied makes its owner unsupported.
        raise
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise unsupported(value) from error


def inline(part: Any) -> Any:
    """Reduce an internal part of a value at once, such as a series' index or a datetime's zone.

    An inlined part gets no identity of its own and never becomes a proxy. If it cannot be copied exactly,
    neither can the value that it belongs to.
    """
    cls = type(part)
    if cls in (NoneType, bool, int, str):
        return part
    if registered_base(cls) is not cls:
        raise unsupported(part)
    return reduce(part, cls)


def update_in_place(original: Any, changed: Any) -> None:
    """Make `original` hold what `changed` holds, in place and shallowly.

    Raises `TypeError` unless both are of one mutable type, and `ValueError` for a change that cannot be
    made in place, such as to an array's size.
    """
    base = type(changed)
    if not is_mutable(base) or registered_base(type(original)) is not base:
        raise TypeError(f"a `{type(original).__name__}` cannot be refilled from a `{base.__name__}`")
    if original is changed:
        return
    try:
        _UPDATERS[base](original, changed)
    except BufferError as error:
        raise ValueError("a buffer in use cannot be resized") from error
