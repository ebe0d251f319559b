"""The student process's end of the line: its objects go out as handles, and a test's come in as callbacks."""

import builtins
import contextlib
import pkgutil
import types
from collections.abc import Callable
from typing import Any

from autograder.rpc.array_views import place_within
from autograder.rpc.operations import SPECIAL_METHODS
from autograder.rpc.shared_values import VALUE_BASES, Copies
from autograder.rpc.values import base_of, is_mutable, update_in_place
from autograder.sandbox.channel import Message

CallBack = Callable[[int | str, tuple[Any, ...], dict[str, Any]], Any]
_COPIED_IF_PRESENT = ("__annotations__", "__annotate__", "__type_params__")  # by `functools.wraps`


class _Borrowed:
    """Something of a test's. All that is known of it here is its number, or the name that it replaces."""

    was_probed = False  # whether code has looked for more, and so may fail for want of it

    def __init__(self, call_back: CallBack, number: int | str) -> None:
        self._call_back, self._number = call_back, number

    def __getattr__(self, name: str) -> Any:
        _Borrowed.was_probed |= name not in _COPIED_IF_PRESENT
        raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")


class Callback(_Borrowed):
    __class__ = types.FunctionType  # type: ignore[assignment]

    def __init__(
        self, call_back: CallBack, number: int | str, name: str, doc: str | None, binds: bool
    ) -> None:
        super().__init__(call_back, number)
        self.__name__ = self.__qualname__ = name
        self.__module__, self.__doc__, self._binds = "__main__", doc, binds

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._call_back(self._number, arguments, keywords)

    def __get__(self, instance: object, owner: object = None) -> Any:
        return types.MethodType(self, instance) if self._binds and instance is not None else self

    def __reduce__(self) -> str:
        """By name, as a function goes to a pool's process."""
        return self.__name__

    def __repr__(self) -> str:
        return f"<function {self.__name__}>"


class _Iterator(_Borrowed):
    def __iter__(self) -> "_Iterator":
        return self

    def __next__(self) -> Any:
        return self._call_back(self._number, (), {})


Callback.__name__, _Iterator.__name__ = "function", "iterator"  # as error messages call them


class Objects(Copies):
    def __init__(self, call_back: CallBack) -> None:
        super().__init__(first_number=1)
        self._call_back = call_back
        self.objects_are_wanted = False  # whether the reference gives this test objects of its own classes
        self.handles: list[Any] = []
        self._handle_numbers: dict[int, int] = {}  # by id
        self._tokens: dict[int, Any] = {}  # what came from the tests, by their numbers
        self._token_numbers: dict[int, int] = {}
        self._unsent_classes: list[Any] = []

    def with_news(self, message: Message) -> Message:
        if _Borrowed.was_probed:
            message["probed"], _Borrowed.was_probed = True, False
        if self._unsent_classes:
            message["classes"], self._unsent_classes = self._unsent_classes, []
        return message

    def refer(self, value: Any, depth: int) -> Any:
        if (
            type(value) is not list
            and self.number_of(value) is None
            and (place := place_within(value, self.shared()))
        ):
            content = self.encoder.contents(value, type(value), depth)
            return ["view", content, *(self.encoder.encode(part, depth + 1) for part in place)]
        return super().refer(value, depth)

    def stand_in(self, value: Any, content: Any, depth: int) -> Any:
        kind = type(value)
        if id(value) in self._token_numbers:
            return ["callback", self._token_numbers[id(value)]]
        if issubclass(kind, type):
            return self._class(value)
        if issubclass(kind, BaseException):
            if _is_built_in(kind):  # whose `args` lack the name of a file
                parts = value.__reduce__()[1], value.__cause__
                return ["error", kind.__name__, *(self.encoder.encode(part, depth + 1) for part in parts)]
            content = self.encoder.encode(value.args, depth + 1)
        elif content is not None and base_of(kind) not in VALUE_BASES:
            if not (self.objects_are_wanted and _adds_behaviour(kind)):
                return content
            content = None
        code = None
        if kind.__hash__ is not object.__hash__:
            with contextlib.suppress(Exception):
                code = hash(value)
        return ["handle", self._number(value), self._described(kind), code, content]

    def _number(self, value: Any) -> int:
        if id(value) not in self._handle_numbers:
            self._handle_numbers[id(value)] = len(self.handles)
            self.handles.append(value)
        return self._handle_numbers[id(value)]

    def _class(self, kind: type) -> Any:
        if self.setup_classes.get(kind.__name__) is kind:
            return ["global", "__main__", kind.__name__]
        if _is_built_in(kind) and (base_of(kind) or issubclass(kind, BaseException)):
            return ["global", "builtins", kind.__name__]
        return ["class", self._described(kind)]

    def _described(self, kind: type) -> int:
        """The number of a class, whose description goes ahead of it the first time."""
        if id(kind) not in self._handle_numbers:
            ancestors = [self._described(ancestor) for ancestor in kind.__mro__[1:-1]]
            path = f"{kind.__module__}:{kind.__qualname__}"
            self._unsent_classes.append(
                [self._number(kind), kind.__name__, path, ancestors, _overrides(kind)]
            )
        return self._handle_numbers[id(kind)]

    def look_up(self, tree: list[Any], depth: int) -> Any:
        tag, number, *parts = tree
        if tag in ("handle", "class"):
            value = self.handles[number]
            if parts[2:] and parts[2] and is_mutable(base_of(type(value)) or object):
                update_in_place(value, self.decoder.decode(parts[2], depth + 1))
            return value
        if number not in self._tokens:
            self._tokens[number] = value = self._token(tag, number, parts)
            self._token_numbers[id(value)] = number
        return self._tokens[number]

    def _token(self, tag: str, number: int, parts: list[Any]) -> Any:
        if tag == "global":
            return pkgutil.resolve_name(parts[0])
        if tag == "callback":
            return Callback(self._call_back, number, *parts)
        if tag == "iterator":
            return _Iterator(self._call_back, number)
        name, kind, arguments = map(self.decoder.decode, parts)
        return rebuilt(kind if name == kind.__name__ else type(name, (kind,), {}), arguments)


def rebuilt(kind: type[BaseException], arguments: tuple[Any, ...]) -> BaseException:
    """An exception with these `args`. Only a built-in class is trusted to take them."""
    with contextlib.suppress(Exception):
        if _is_built_in(kind):
            return kind(*arguments)
    error = kind.__new__(kind)
    error.args = arguments
    return error


def _is_built_in(kind: type) -> bool:
    return vars(builtins).get(kind.__name__) is kind


def _adds_behaviour(kind: type) -> bool:
    own = (ancestor for ancestor in kind.__mro__ if ancestor.__module__ == "__main__")
    return any(isinstance(item, types.FunctionType | property) for one in own for item in vars(one).values())


def _overrides(kind: type) -> dict[str, bool]:
    """Its special methods, and what it replaces of a value's attributes. False where it sets None."""
    base = base_of(kind)
    inherited = base.__mro__ if base in VALUE_BASES else (object,)
    names = SPECIAL_METHODS | {"__missing__", *(name for name in dir(inherited[0]) if name[0] != "_")}
    found: dict[str, bool] = {}
    for ancestor in reversed(kind.__mro__):
        for name in names & vars(ancestor).keys():
            found[name] = vars(ancestor)[name] is not None
            if ancestor in inherited:
                del found[name]
    return found
