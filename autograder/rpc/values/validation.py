"""The checks with which a builder vets the parts that the other process sent.

Types are compared exactly, never by `isinstance`: a part may be a proxy, which can pose as any class and
would run the student's code as soon as the builder used it. What a part may be is given as a *type spec*:

    int                              exactly that class
    {str, NoneType}                  exactly one of those classes
    RegisteredSubclasses(tzinfo)     any registered class that derives from it
    ANY                              anything, even a proxy

>>> from fractions import Fraction
>>> build = checked_builder(Fraction, int, int)
>>> build([1, 3])
Fraction(1, 3)
>>> build([1, True])
Traceback (most recent call last):
ValueError: a part of the wrong type
"""

from collections.abc import Callable, Iterable
from typing import Any

from .registry import Builder, registered_base

# For a part that the builder only stores, such as a list's element, or that it checks by itself.
ANY = object
_NOTHING: frozenset[type] = frozenset()


class RegisteredSubclasses:
    """A type spec that allows each registered class that is, or derives from, one of `bases`."""

    def __init__(self, *bases: type) -> None:
        self.bases = bases

    def __contains__(self, cls: type) -> bool:
        return issubclass(cls, self.bases) and registered_base(cls) is cls


def require(condition: object, problem: str) -> None:
    """Raise `ValueError` unless `condition` holds.

    In a reducer this becomes `UnsupportedValue`, and in a builder `BadMessage`. So one check can serve both.
    """
    if not condition:
        raise ValueError(problem)


def require_types(parts: Iterable[Any], type_spec: Any) -> None:
    """Raise `ValueError` unless every part fits `type_spec`."""
    if type_spec is ANY:
        return
    for part in parts:
        if type(part) is type_spec:
            continue
        if isinstance(type_spec, type) or type(part) not in type_spec:
            raise ValueError("a part of the wrong type")


def checked_builder(construct: Callable[..., Any], *type_specs: Any, rest: Any = _NOTHING) -> Builder:
    """Make a builder that checks the types of the parts, and then calls `construct(*parts)`.

    There must be a part for each of `type_specs`. Further parts are allowed only if they fit `rest`.
    """
    required_count = len(type_specs)

    def builder(parts: list[Any]) -> Any:
        for position, type_spec in enumerate(type_specs):
            if type(parts[position]) is not type_spec:  # An exact match is spared the call.
                require_types((parts[position],), type_spec)
        if len(parts) > required_count:
            require_types(parts[required_count:], rest)
        return construct(*parts)

    return builder
