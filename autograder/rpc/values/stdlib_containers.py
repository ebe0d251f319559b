"""The standard library's containers. Their parts are their elements, which may be anything.

Reducers and updaters call the base class's methods, as in `list.__iter__(value)`, so that the overrides of
a student's subclass never run.
"""

from collections import ChainMap, Counter, OrderedDict, UserDict, UserList, UserString, defaultdict, deque
from collections.abc import Sequence
from types import NoneType, SimpleNamespace
from typing import Any

from .registry import Builder, Reducer, Updater, register_type
from .validation import ANY, checked_builder, require_types

# Sequences and sets


def _elements_reducer(base: Any) -> Reducer:
    """Make a reducer that lists the elements of an instance of `base`."""
    return lambda value: tuple(base.__iter__(value))


_reduce_list = _elements_reducer(list)
_deque_elements = _elements_reducer(deque)
_MAXLEN = vars(deque)["maxlen"]  # the descriptor, which a subclass cannot override


def _update_list(original: Any, changed: Any) -> None:
    list.__setitem__(original, slice(None), changed)


def _update_set(original: Any, changed: Any) -> None:
    set.clear(original)
    set.update(original, changed)


register_type(list, "list", reducer=_reduce_list, builder=list, updater=_update_list)
register_type(tuple, "tuple", reducer=_elements_reducer(tuple), builder=tuple)
register_type(set, "set", reducer=_elements_reducer(set), builder=set, updater=_update_set)
register_type(frozenset, "frozenset", reducer=_elements_reducer(frozenset), builder=frozenset)
register_type(
    deque,
    "deque",
    reducer=lambda value: (_MAXLEN.__get__(value), *_deque_elements(value)),
    builder=checked_builder(lambda maxlen, *items: deque(items, maxlen), {int, NoneType}, rest=ANY),
    updater=lambda original, changed: deque.__init__(original, changed, changed.maxlen),
)
register_type(
    slice,
    "slice",
    reducer=lambda value: (value.start, value.stop, value.step),
    builder=checked_builder(slice, ANY, ANY, ANY),
)

# Mappings

_DEFAULT_FACTORY = vars(defaultdict)["default_factory"]


def reduce_dict(mapping: Any, base: Any = dict) -> tuple[Any, ...]:
    """Flatten a mapping to all its keys, and then all its values."""
    return (*base.keys(mapping), *base.values(mapping))


def build_dict(parts: Sequence[Any]) -> dict[Any, Any]:
    """Undo `reduce_dict`. An odd number of parts raises `ValueError`."""
    half = len(parts) // 2
    return dict(zip(parts[:half], parts[half:], strict=True))


def _update_dict(original: Any, changed: Any) -> None:
    # An OrderedDict keeps its order in a structure of its own, which dict's methods would corrupt.
    base: Any = OrderedDict if isinstance(original, OrderedDict) else dict
    items = list(changed.items())
    base.clear(original)
    for key, value in items:
        base.__setitem__(original, key, value)


def _update_defaultdict(original: Any, changed: Any) -> None:
    _update_dict(original, changed)
    _DEFAULT_FACTORY.__set__(original, changed.default_factory)


def _register_views(base: Any) -> None:
    """Register what a mapping's `keys()`, `values()` and `items()` return.

    Each arrives as a view of a new mapping, so it does not follow later changes to the original.
    """
    keys_class = type(base().keys())
    values_class = type(base().values())
    items_class = type(base().items())
    register_type(
        keys_class,
        keys_class.__name__,
        reducer=_elements_reducer(keys_class),
        builder=lambda parts: base.fromkeys(parts).keys(),
    )
    register_type(
        values_class,
        values_class.__name__,
        reducer=_elements_reducer(values_class),
        builder=lambda parts: base(enumerate(parts)).values(),
    )
    register_type(
        items_class,
        items_class.__name__,
        reducer=lambda view: reduce_dict(dict(view)),
        builder=lambda parts: base(build_dict(parts)).items(),
    )


register_type(dict, "dict", reducer=reduce_dict, builder=build_dict, updater=_update_dict)
register_type(
    Counter,
    "Counter",
    reducer=reduce_dict,
    builder=lambda parts: Counter(build_dict(parts)),
    updater=_update_dict,
)
register_type(
    OrderedDict,
    "OrderedDict",
    reducer=lambda value: reduce_dict(value, OrderedDict),
    builder=lambda parts: OrderedDict(build_dict(parts)),
    updater=_update_dict,
)
register_type(
    defaultdict,
    "defaultdict",
    reducer=lambda value: (_DEFAULT_FACTORY.__get__(value), *reduce_dict(value)),
    builder=lambda parts: defaultdict(parts[0], build_dict(parts[1:])),
    updater=_update_defaultdict,
)
_register_views(dict)
_register_views(OrderedDict)

# Classes that keep their contents in attributes


def _instance_dict(value: object) -> dict[str, Any]:
    """Return `value.__dict__`, without running a subclass's `__getattribute__`."""
    return object.__getattribute__(value, "__dict__")


def _reduce_namespace(value: SimpleNamespace) -> tuple[Any, ...]:
    attributes = _instance_dict(value)
    require_types(attributes, str)
    return reduce_dict(attributes)


def _build_namespace(parts: list[Any]) -> SimpleNamespace:
    attributes = build_dict(parts)
    require_types(attributes, str)
    return SimpleNamespace(**attributes)


def _register_wrapper(
    cls: type, attribute: str, reducer: Reducer, builder: Builder, updater: Updater
) -> None:
    """Register a class that wraps a list or a dict. `reducer` and `updater` get the wrapped container."""

    def wrapped(value: Any) -> Any:
        return _instance_dict(value)[attribute]

    register_type(
        cls,
        cls.__name__,
        reducer=lambda value: reducer(wrapped(value)),
        builder=builder,
        updater=lambda original, changed: updater(wrapped(original), wrapped(changed)),
    )


register_type(
    SimpleNamespace,
    "SimpleNamespace",
    reducer=_reduce_namespace,
    builder=_build_namespace,
    updater=lambda original, changed: _update_dict(_instance_dict(original), vars(changed)),
)
register_type(
    UserString,
    "UserString",
    reducer=lambda value: (str.__str__(_instance_dict(value)["data"]),),
    builder=checked_builder(UserString, str),
    updater=lambda original, changed: _instance_dict(original).update(data=changed.data),
)
_register_wrapper(ChainMap, "maps", _reduce_list, lambda parts: ChainMap(*parts), _update_list)
_register_wrapper(UserList, "data", _reduce_list, UserList, _update_list)
_register_wrapper(UserDict, "data", reduce_dict, lambda parts: UserDict(build_dict(parts)), _update_dict)
