"""The `numbers` and `collections.abc` types that a proxy counts as, because its object does.

A class can be registered with these without deriving from them, as SymPy's integers are. So the student's
process names them, and the checker registers the proxy class in turn:

>>> from fractions import Fraction
>>> abstract_names_of(Fraction)
['Number', 'Complex', 'Real', 'Rational']

Types such as `Iterable` and `Sized` go by special methods alone, which a proxy class has anyway.
"""

import abc
import numbers
from collections import abc as containers
from collections.abc import Iterable

_NUMBERS = (numbers.Number, numbers.Complex, numbers.Real, numbers.Rational, numbers.Integral)
_CONTAINERS = (
    *(containers.Sequence, containers.MutableSequence, containers.Set, containers.MutableSet),
    *(containers.Mapping, containers.MutableMapping, containers.MappingView),
    *(containers.KeysView, containers.ValuesView, containers.ItemsView),
    *(containers.Generator, containers.Coroutine, containers.AsyncGenerator),
)
_BY_NAME: dict[str, abc.ABCMeta] = {kind.__name__: kind for kind in (*_NUMBERS, *_CONTAINERS)}


def abstract_names_of(kind: type) -> list[str]:
    """The names of the abstract types that a class counts as."""
    return [name for name, abstract in _BY_NAME.items() if issubclass(kind, abstract)]


def register_as(proxy_class: type, names: Iterable[str]) -> None:
    """Have a proxy class count as these abstract types. An unknown name raises KeyError."""
    for name in names:
        _BY_NAME[name].register(proxy_class)
