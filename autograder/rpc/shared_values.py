"""Values as they cross between the checker and a student process, keeping their identity.

Each mutable value gets a number. While both sides still hold it, a change on either side reaches the other
with the next message, as if they shared memory.
"""

import abc
import contextlib
import enum
import marshal
import operator
import sys
import typing
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable, Mapping
from typing import Any

from autograder.rpc.array_views import is_view_of_held
from autograder.rpc.codec import BadMessage, Decoder, Encoder, Unknown
from autograder.rpc.values import base_of, is_mutable, update_in_place
from autograder.sandbox.channel import Message

# An instance of a subclass of these crosses as a handle that also holds its value.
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

VALUE_FIELDS = frozenset({"arguments", "keywords", "value", "error", "names", "patches", "files", "warnings"})

_EMPTY: dict[str, type] = {"list": list, "dict": dict, "set": set}
_STATELESS = (object, abc.ABC, typing.Generic)
# Looking for changes costs time on every call. After this much in vain, unchanged values become mere copies.
_PATIENCE_ITEMS, _PATIENCE_LOOKS, _ITEMS_PER_LOOK = 1_000_000, 12, 100
_UNHELD = (lambda holder: sys.getrefcount(holder[0]))({0: []})


class Copies(abc.ABC):
    """One end of the line. The two ends speak in turn, and one numbers evenly and the other oddly."""

    def __init__(self, first_number: int) -> None:
        self.setup_classes: dict[str, type] = {}  # both sides have these, so their instances are copied
        self.changed: set[int] = set()  # the numbers of values that have changed since they first crossed
        self.fresh: list[int] = []  # the numbers of those that first crossed in the last message
        self.encoder, self.decoder = Encoder(), Decoder()
        self.encoder.other, self.decoder.other = self.refer, self.resolve  # type: ignore[method-assign]
        self._next = first_number
        self._held: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # by id
        self._trees: dict[int, Any] = {}  # as the other side last knew each value
        self._dropped: list[int] = []
        self._new: list[int] = []
        self._arrived: dict[int, Any] = {}
        self._building: set[int] = set()
        self._effort = self._looks = 0
        self.is_nested = False  # within a call from a test

    @abc.abstractmethod
    def stand_in(self, value: Any, content: Any, depth: int) -> Any:
        """The tree of an object that is not copied. `content` is that of its well-known base, or None."""

    @abc.abstractmethod
    def look_up(self, tree: list[Any], depth: int) -> Any:
        """What the other side's `stand_in` stands for."""

    def base_of(self, value: Any) -> type | None:
        return base_of(type(value))

    def shared(self) -> Iterable[Any]:
        return self._held.values()

    def number_of(self, value: object) -> int | None:
        return self._numbers.get(id(value))

    def has_news(self) -> bool:
        """Whether a shared value has changed on this side."""
        with contextlib.suppress(Exception):
            return any(map(self._news_of, list(self._trees)))
        return True

    # Sending

    def pack(self, values: Mapping[str, Any], look: bool = True) -> Message:
        """`look` includes the changes to what crossed before. On failure the two sides share nothing more."""
        old = list(self._trees) if look and self._trees and not (self.is_nested and self._is_tired()) else ()
        message: Message = {}
        copies: list[Any] = []
        self.encoder.items, self.fresh = 0, []
        try:
            for key, value in values.items():
                message[key] = self.encoder.encode(value)
            if self._new:
                self._add_new(copies)
            for number in old:
                if tree := self._news_of(number):
                    self._trees[number] = tree
                    self.changed.add(number)
                    copies.append([number, tree])
                    self._add_new(copies)
        except BaseException:
            self.drop_all()
            raise
        if old:
            self._looks += 1
        if copies:
            message["copies"] = copies
        return message

    def _is_tired(self) -> bool:
        return self._effort > _PATIENCE_ITEMS and self._looks > _PATIENCE_LOOKS

    def _news_of(self, number: int) -> Any:
        """The tree of a shared value, if it has changed."""
        value, known = self._held[number], self._trees[number]
        if type(value) is list and len(value) + 1 == len(known) and all(map(operator.is_, value, known[1:])):
            self._effort += len(value) // 4 + _ITEMS_PER_LOOK
            return None
        self.encoder.items = 0
        tree = self._contents(value, 0)
        # Unlike `==`, this tells 1 from 1.0 and takes NaN for itself.
        if marshal.dumps(tree, 2) != marshal.dumps(known, 2):
            return tree
        self._effort += self.encoder.items + _ITEMS_PER_LOOK
        return None

    def _add_new(self, copies: list[Any]) -> None:
        for number in self._new:  # which grows meanwhile, so that no depth of nesting recurses
            value = self._held[number]
            tree = self.encoder.contents(value, list, 0) if type(value) is list else self._contents(value, 0)
            self._trees[number] = tree
            copies.append([number, tree])
        self.fresh += self._new
        self._new.clear()

    def release(self, message: Message) -> Message:
        """Stop sharing what only this table holds, and say so in `message`, which is about to be sent."""
        if (held := self._held) and not (self.is_nested and self._is_tired()):
            numbers = filter(self._may_go_within_call, held) if self.is_nested else held
            # Lazily, and containers first: letting go of one may leave its items unheld.
            self._drop((n for n in sorted(numbers) if sys.getrefcount(held[n]) <= _UNHELD), self._dropped)
        if self._dropped:
            message["dropped"], self._dropped = self._dropped, []
        return message

    def _may_go_within_call(self, number: int) -> bool:
        """Only our own: the other side may pass its large table to every callback."""
        return (number - self._next) % 2 == 0 and not is_view_of_held(self._held[number])

    def renew_patience(self) -> None:
        self._effort = self._looks = 0

    def lose_patience(self) -> None:
        """Stop sharing what has long been looked at in vain. For between calls, when it is no argument."""
        if self._is_tired():
            unchanged = self._trees.keys() - self.changed
            self._drop([number for number in unchanged if not self._news_of(number)], self._dropped)
            self.renew_patience()

    def forget(self, numbers: Iterable[int]) -> None:
        """After the next message, these are mere copies."""
        self._drop(self._held.keys() & numbers, self._dropped)

    def drop_all(self) -> None:
        self._new.clear()
        self._drop(list(self._held), self._dropped)

    def refer(self, value: Any, depth: int) -> Any:
        number = self._numbers.get(id(value))
        if number is None:
            if type(value) is not list and not self.is_mutable(value):
                return self._contents(value, depth)
            number = self._numbers[id(value)] = self._next
            self._held[number], self._next = value, number + 2
            self._new.append(number)
        return ["copy", number]

    def is_mutable(self, value: Any) -> bool:
        base = self.base_of(value)
        if base is None:
            return not isinstance(type(value), enum.EnumType) and self._is_of_setup(type(value), None)
        return is_mutable(base)

    def _is_of_setup(self, kind: type, base: type | None) -> bool:
        """Whether a setup cell made this class, and its instances are no more than their attributes."""
        if self.setup_classes.get(kind.__name__) is not kind:
            return False
        bases = (*_STATELESS, *(base.__mro__ if base in VALUE_BASES else ()))
        return issubclass(kind, enum.Enum) or all(
            k.__module__ == "__main__" or k in bases for k in kind.__mro__
        )

    def _contents(self, value: Any, depth: int) -> Any:
        kind, base, content = type(value), self.base_of(value), None
        if base is not None:
            try:
                content = self.encoder.contents(value, base, depth)
            except Unknown:
                pass
            else:
                if kind is base:
                    return content
        if not self._is_of_setup(kind, base):
            return self.stand_in(value, content, depth)
        if isinstance(value, enum.Enum):
            return ["member", kind.__name__, self.encoder.encode(value.value, depth + 1)]
        state = self.encoder.encode(tuple(_attributes(value).items()), depth + 1)
        return ["instance", kind.__name__, state, content]

    # Receiving

    def unpack(self, message: Message) -> dict[str, Any]:
        """Raises whatever a malformed message leads to."""
        self.fresh = []
        if copies := message.get("copies"):
            self.fresh = [number for number, _ in copies if number not in self._held]
            self._arrived, self._building = dict(copies), set()
            for number, _ in reversed(copies):  # items before their containers
                if number in self._arrived:
                    self._settle(number, 0)
        values = {}
        for key in message:
            if key in VALUE_FIELDS:
                values[key] = self.decoder.decode(message[key])
        if "dropped" in message:
            self._drop(self._held.keys() & message["dropped"], [])
        return values

    def resolve(self, tree: list[Any], depth: int) -> Any:
        tag = tree[0]
        if tag == "copy":
            if tree[1] not in self._held:
                self._build_early(tree[1], depth)
            return self._held[tree[1]]
        if tag == "member":
            return self._member(self.setup_classes[tree[1]], self.decoder.decode(tree[2], depth + 1))
        if tag == "instance":
            return self._instance(
                self.setup_classes[tree[1]], *(self.decoder.decode(t, depth + 1) for t in tree[2:])
            )
        return self.look_up(tree, depth)

    def _build_early(self, number: int, depth: int) -> None:
        """What can be filled in later starts empty, so that values may hold each other."""
        tree = self._arrived[number]
        if tree[0] in _EMPTY:
            self._hold(number, _EMPTY[tree[0]]())
        elif tree[0] in ("instance", "handle"):
            self._hold(number, self.resolve(tree[: 2 if tree[0] == "instance" else 4], depth + 1))
        else:
            self._settle(number, depth + 1)

    def _settle(self, number: int, depth: int) -> None:
        if type(number) is not int or number in self._building:
            raise BadMessage("a value that holds itself")
        self._building.add(number)
        tree = self._arrived[number]
        value = self.decoder.decode(tree, depth)
        if number not in self._held:
            self._held[number], self._numbers[id(value)] = value, number
        elif value is not self._held[number]:
            if number in self._trees:
                self.changed.add(number)
            self.overwrite(self._held[number], value)
        self._trees[number] = self._arrived.pop(number)

    def overwrite(self, original: Any, changed: Any) -> None:
        base = self.base_of(changed)
        if type(changed) is not base:
            if type(changed) is not type(original) or not self._is_of_setup(type(changed), base):
                raise BadMessage("a value that changed its type")
            for name in _attributes(original):
                object.__delattr__(original, name)
            _set_attributes(original, _attributes(changed))
            changed = base and self.decoder.decode(self.encoder.contents(changed, base, 0))
        if base:
            with contextlib.suppress(ValueError):  # an array cannot change its size here
                update_in_place(original, changed)

    def _member(self, kind: type, value: object) -> Any:
        if not issubclass(kind, enum.Enum):
            raise BadMessage("no enumeration")
        return kind(value)

    def _instance(self, kind: type, state: Any = (), content: Any = None) -> Any:
        """Made without running any code of the class."""
        base = base_of(kind)
        if issubclass(kind, enum.Enum) or not self._is_of_setup(kind, base):
            raise BadMessage("no class of a setup cell")
        value = instance_of(kind, base, content)
        _set_attributes(value, dict(state))
        return value

    def _hold(self, number: int, value: Any) -> None:
        self._held[number], self._numbers[id(value)] = value, number

    def _drop(self, numbers: Iterable[int], record: list[int]) -> None:
        for number in numbers:
            self._numbers.pop(id(self._held.pop(number)), None)
            self._trees.pop(number, None)
            record.append(number)


def instance_of(kind: type, base: Any, content: Any) -> Any:
    """An instance of `kind` that holds `content`, as its well-known `base` would."""
    if content is not None and type(content) is not base:
        raise BadMessage("contents of another type")
    if base is None or content is None:
        return (base or object).__new__(kind)
    if not is_mutable(base):
        return base.__new__(kind, content)
    value = base.__new__(kind)
    update_in_place(value, content)
    return value


def _attributes(value: object) -> dict[str, Any]:
    state: Any = object.__getstate__(value)
    return {**(state[0] or {}), **state[1]} if type(state) is tuple else dict(state or {})


def _set_attributes(value: object, attributes: Mapping[str, Any]) -> None:
    """An attribute may not stand in for a method of the class, nor speak to a library."""
    for name, item in attributes.items():
        if not name.startswith("__") and not callable(getattr(type(value), name, None)):
            object.__setattr__(value, name, item)
