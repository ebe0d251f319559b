"""Python's own containers. Their parts are elements, which may be anything."""

from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, UserString, defaultdict, deque
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from .form import MAX_ITEMS, NONE, TOO_MANY, NotSerializable, Take, checked, expect, register_type


def _elements(base: Any) -> Take:
    def take(value: Any) -> tuple[Any, ...]:
        if base.__len__(value) > MAX_ITEMS:
            raise NotSerializable(TOO_MANY)
        return tuple(base.__iter__(value))

    return take


def entries(mapping: Any, base: Any = dict) -> tuple[Any, ...]:
    """All the keys, and then all the values."""
    if base.__len__(mapping) > MAX_ITEMS:
        raise NotSerializable(TOO_MANY)
    return (*base.keys(mapping), *base.values(mapping))


def from_entries(parts: Sequence[Any]) -> dict[Any, Any]:
    half = len(parts) // 2
    return dict(zip(parts[:half], parts[half:], strict=True))


def _namespace(parts: list[Any]) -> SimpleNamespace:
    return SimpleNamespace(**_names(from_entries(parts)))


def _names(attributes: dict[str, Any]) -> dict[str, Any]:
    expect(attributes, str)
    return attributes


def _attributes(value: object) -> dict[str, Any]:
    return object.__getattribute__(value, "__dict__")


def _refill_list(original: Any, changed: Any) -> None:
    list.__setitem__(original, slice(None), changed)


def _refill_set(original: Any, changed: Any) -> None:
    set.clear(original)
    set.update(original, changed)


def _refill_dict(original: Any, changed: Any) -> None:
    base: Any = OrderedDict if isinstance(original, OrderedDict) else dict
    pairs = list(changed.items())
    base.clear(original)
    for key, value in pairs:
        base.__setitem__(original, key, value)


_FACTORY = vars(defaultdict)["default_factory"]
_MAXLEN = vars(deque)["maxlen"]
_take_list, _take_deque = _elements(list), _elements(deque)


def _refill_defaultdict(original: Any, changed: Any) -> None:
    _refill_dict(original, changed)
    _FACTORY.__set__(original, changed.default_factory)


def _wrapper(base: Any, attribute: str, take: Take, build: Any, update_in_place: Any) -> None:
    """A type that keeps its contents in a list or a dict of its own."""
    register_type(
        base,
        base.__name__,
        lambda value: take(_attributes(value)[attribute]),
        build,
        lambda original, changed: update_in_place(
            _attributes(original)[attribute], _attributes(changed)[attribute]
        ),
    )


register_type(list, "list", _take_list, list, _refill_list)
register_type(tuple, "tuple", _elements(tuple), tuple)
register_type(set, "set", _elements(set), set, _refill_set)
register_type(frozenset, "frozenset", _elements(frozenset), frozenset)
register_type(dict, "dict", entries, from_entries, _refill_dict)
register_type(Counter, "Counter", entries, lambda parts: Counter(from_entries(parts)), _refill_dict)
register_type(
    OrderedDict,
    "OrderedDict",
    lambda value: entries(value, OrderedDict),
    lambda parts: OrderedDict(from_entries(parts)),
    _refill_dict,
)
register_type(
    defaultdict,
    "defaultdict",
    lambda value: (_FACTORY.__get__(value), *entries(value)),
    lambda parts: defaultdict(parts[0], from_entries(parts[1:])),
    _refill_defaultdict,
)
register_type(
    deque,
    "deque",
    lambda value: (_MAXLEN.__get__(value), *_take_deque(value)),
    checked(lambda maxlen, *items: deque(items, maxlen), {int, NONE}, rest=object),
    lambda original, changed: deque.__init__(original, changed, changed.maxlen),
)
register_type(
    SimpleNamespace,
    "SimpleNamespace",
    lambda value: entries(_names(_attributes(value))),
    _namespace,
    lambda original, changed: _refill_dict(_attributes(original), vars(changed)),
)
register_type(
    UserString,
    "UserString",
    lambda value: (str.__str__(_attributes(value)["data"]),),
    checked(UserString, str),
    lambda original, changed: _attributes(original).update(data=changed.data),
)
register_type(slice, "slice", lambda s: (s.start, s.stop, s.step), checked(slice, object, object, object))
_wrapper(ChainMap, "maps", _take_list, lambda parts: ChainMap(*parts), _refill_list)
_wrapper(UserList, "data", _take_list, UserList, _refill_list)
_wrapper(UserDict, "data", entries, lambda parts: UserDict(from_entries(parts)), _refill_dict)


def _views(base: Any) -> None:
    keys, values, items = (type(view) for view in (base().keys(), base().values(), base().items()))
    register_type(keys, keys.__name__, _elements(keys), lambda parts: base.fromkeys(parts).keys())
    register_type(values, values.__name__, _elements(values), lambda parts: base(enumerate(parts)).values())
    register_type(
        items, items.__name__, lambda v: entries(dict(v)), lambda parts: base(from_entries(parts)).items()
    )


_views(dict)
_views(OrderedDict)
