"""Instances of the classes that setup cells, or the hand-out's modules, define.

Both processes have such a class, so an instance can cross as a copy of its attributes. The copy in the
checker then has the checker's own methods, whatever the student has done to the class.
"""

import abc
import enum
import importlib
import sys
import typing
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection, Mapping
from typing import Any

from autograder.rpc.values import is_mutable, registered_base, update_in_place
from autograder.sandbox.channel import BadMessage

# An instance of a subclass of these crosses with its contents, as well as with its class.
VALUE_BASES = (
    int,
    float,
    str,
    bytes,
    tuple,
    frozenset,
    list,
    dict,
    set,
    Counter,
    OrderedDict,
    defaultdict,
    deque,
)
_STATELESS_BASES = (object, abc.ABC, typing.Generic)


def path_of(kind: type) -> str:
    """A class's `module:name`."""
    return f"{kind.__module__}:{kind.__name__}"


class SetupClasses:
    """The classes that both processes have from the staff. A message names each by its `module:name`."""

    def __init__(
        self,
        of_cells: Mapping[str, type] | None = None,
        modules: Collection[str] = (),
        may_import: bool = False,
    ) -> None:
        """`of_cells` are the setup cells' classes, by name. `modules` are the hand-out's, by dotted name.

        Only the student's process `may_import` one of those on the other's word.
        """
        self.of_cells = of_cells or {}
        self.modules = modules
        self.kept_method = ""  # the name of any method that an arriving attribute would have replaced
        self._may_import = may_import

    def find(self, path: str) -> type | None:
        """The class with this `module:name`, if it is one of them."""
        module, _, name = path.partition(":")
        if module == "__main__":
            return self.of_cells.get(name)
        if module not in self.modules:
            return None
        if self._may_import:
            importlib.import_module(module)
        kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
        return kind if isinstance(kind, type) and path_of(kind) == path else None

    def has(self, kind: type) -> bool:
        """Whether this very class is one of them, and not another of the same name."""
        return self.find(path_of(kind)) is kind

    def can_copy(self, kind: type, base: type | None) -> bool:
        """Whether `kind` is one of them, and its instances are no more than their attributes and contents.

        `base` is the well-known type that it derives from, if any.
        """
        if not self.has(kind):
            return False
        if issubclass(kind, enum.Enum):
            return True
        copyable = (*_STATELESS_BASES, *(base.__mro__ if base in VALUE_BASES else ()))
        staffs = ("__main__", *self.modules)
        return all(ancestor.__module__ in staffs or ancestor in copyable for ancestor in kind.__mro__)

    def member(self, path: str, value: object) -> Any:
        """The member of an enumeration that has this value."""
        kind = self.find(path)
        if kind is None or not issubclass(kind, enum.Enum):
            raise BadMessage("no enumeration")
        return kind(value)

    def instance(self, path: str, attributes: Any = (), contents: Any = None) -> Any:
        """A new instance, made without running any code of its class."""
        kind = self.find(path)
        if kind is None:
            raise BadMessage("no class of a setup cell")
        base = registered_base(kind)
        if issubclass(kind, enum.Enum) or not self.can_copy(kind, base):
            raise BadMessage("no class of a setup cell")
        value = new_instance(kind, base, contents)
        for name in set_attributes(value, dict(attributes)):
            self.kept_method = name
        return value


def new_instance(kind: type, base: Any, contents: Any) -> Any:
    """An instance of `kind` that holds `contents`, as its well-known `base` would. Either may be None."""
    if contents is not None and type(contents) is not base:
        raise BadMessage("contents of another type")
    if base is None or contents is None:
        return (base or object).__new__(kind)
    if not is_mutable(base):
        return base.__new__(kind, contents)
    value = base.__new__(kind)
    update_in_place(value, contents)
    return value


def attributes_of(value: object) -> dict[str, Any]:
    """An instance's own attributes, from its `__dict__` and its slots."""
    state: Any = object.__getstate__(value)
    if type(state) is tuple:
        in_dict, in_slots = state
        return {**(in_dict or {}), **in_slots}
    return dict(state or {})


def set_attributes(value: object, attributes: Mapping[str, Any]) -> list[str]:
    """Set those that neither hide a method of the class, nor speak to a library as `__array__` does.

    Returns the names of the others.
    """
    left_out = []
    for name, item in attributes.items():
        if name.startswith("__") or callable(getattr(type(value), name, None)):
            left_out.append(name)
        else:
            object.__setattr__(value, name, item)
    return left_out
