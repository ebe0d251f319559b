"""Proxies: what stands in the checker for an object that stays in the student's process.

    deck = Deck()       # `Deck` is a proxy class, so this asks the student process to call the real one
    len(deck)           # `deck` is a proxy, so this is the request `__len__`
    deck.cards          # the request `getattr`, if the test read `cards` of the reference's deck too

Each of the student's classes has a *proxy class* here, and each proxy is an instance of one. So `isinstance`,
`except` and `type(x) is C` just work. This module has the two bases and decides on attributes.
`proxy_classes` builds each class, and `proxy_operators` gives it its special methods.
"""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NoReturn, Protocol

from autograder.rpc.allowlist import Allowlist
from autograder.rpc.exactness import Exactness
from autograder.rpc.requests import Call
from autograder.rpc.setup_instances import VALUE_BASES

# Any test may read these attributes, since they only convert or describe an object.
_CONVERSIONS = frozenset({"keys", "values", "items", "tolist", "numerator", "denominator", "real", "imag"})
_DESCRIPTIONS = frozenset({"__name__", "__qualname__", "__module__", "__doc__"})
_NEVER_FORWARDED = ("__array", "__class__", "__reduce", "__getstate__")  # the beginnings of names
_FUNCTION_CLASSES = frozenset(
    {
        "builtins:function",
        "builtins:builtin_function_or_method",
        "functools:_lru_cache_wrapper",
        "functools:partial",
    }
)

REMOTE_KEY = "__remote__"  # under which a proxy, or a proxy class, keeps its `Remote`
_class_attributes = vars(type)["__dict__"].__get__  # which works while a class is still being made


class CannotCross(Exception):
    """A value that cannot go to the other process. The message is a noun phrase for it."""


class RunningTest(Protocol):
    """What proxies need of the running test. See `Conversation`."""

    allowlist: Allowlist
    exactness: Exactness
    denied_attributes: list[tuple[Any, str]]  # that the test asked of a proxy, and was not allowed

    def call(self, operation: str, subject: Any, /, *arguments: Any, **keywords: Any) -> Any: ...
    def apply_operator(self, operator: str, subject: Any, other: Any, is_reflected: bool) -> Any: ...
    def forbid(self, value: Any, use: str) -> NoReturn: ...


class Connection(Protocol):
    """What proxies need of the connection to the student's process. See `Client`."""

    is_decoding: bool

    @property
    def test(self) -> RunningTest: ...
    def is_test_frame(self, frame: FrameType) -> bool: ...


@dataclass(eq=False)
class Remote:
    """Where a proxy's object is. It is kept apart from the proxy, all of whose attributes are forwarded."""

    connection: Connection
    table: object  # of the process that has the object, which a restart replaces
    tree: list[Any]  # what that process knows it by: see `tags.PROXY` and `tags.CLASS`
    name: str  # the student's global name that it was reached from, for messages
    has_contents: bool = False  # whether the proxy is also a value here, as an instance of a list subclass is

    @property
    def number(self) -> int:
        return self.tree[1]

    @property
    def hash_code(self) -> int | None:
        """An instance's hash when it last crossed, if its class defines one."""
        return self.tree[3]

    @hash_code.setter
    def hash_code(self, hash_code: int | None) -> None:
        self.tree[3] = hash_code


@dataclass(eq=False)
class RemoteClass(Remote):
    """What is known of one of the student's classes."""

    path: str = ""  # as `module:name`
    overrides: dict[str, bool] = field(default_factory=dict)  # as in `ClassDescription`
    base: Any = None  # the exception or the well-known type that an instance also is, here
    local_class: type | None = None  # the checker's own copy of this class, if it has one
    shown_as: type | None = None  # what an instance gives as its `__class__`
    ancestors: Sequence[type] = ()
    is_number: bool = False  # whether it counts as a `numbers.Number`


def remote_of(value: Any) -> Any:
    """The `Remote` of a proxy, the `RemoteClass` of a proxy class, or else None."""
    if type(value) is ProxyClass:
        return _class_attributes(value)[REMOTE_KEY]
    if type(type(value)) is ProxyClass:
        return object.__getattribute__(value, "__dict__")[REMOTE_KEY]
    return None


def is_function(proxy: Any) -> bool:
    """Whether a proxy stands for a function, perhaps with a cache or with some arguments filled in."""
    return type(proxy) is not ProxyClass and remote_of(type(proxy)).path in _FUNCTION_CLASSES


def describe_proxy(proxy: Any) -> str:
    """A noun phrase for what a proxy, or a proxy class, stands for."""
    if type(proxy) is ProxyClass:
        return "a class of the student's"
    return f"an object of type `{type(proxy).__name__}`"


def set_remote(proxy: Any, remote: Remote) -> None:
    """Tell a new proxy where its object is."""
    object.__getattribute__(proxy, "__dict__")[REMOTE_KEY] = remote


def running_test(proxy: Any) -> RunningTest:
    """The test that is using a proxy or a proxy class. That may be a later one than the test that got it."""
    return remote_of(proxy).connection.test


def forwarding_method(name: str) -> Callable[..., Any]:
    """A special method that has the student process apply the same one to the real object."""

    def method(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return running_test(self).call(name, self, *arguments, **keywords)

    return method


def _is_local(name: str, connection: Connection, caller: FrameType) -> bool:
    """Whether an attribute is looked up on the proxy itself, rather than on the student's object.

    Libraries probe for special attributes, and NumPy would take an address in memory from one. So those are
    forwarded only for the test's own code, and some never.
    """
    if name[:2] != "__" or name in _DESCRIPTIONS:
        return False
    return name.startswith(_NEVER_FORWARDED) or not connection.is_test_frame(caller)


def _get_attribute(proxy: Any, name: str) -> Any:
    """Fetch an attribute of the student's object. One that the test may not read seems not to exist."""
    test = running_test(proxy)
    if name in _DESCRIPTIONS or name in _CONVERSIONS or test.allowlist.attributes.allows(name):
        return test.call(Call.GET_ATTRIBUTE, proxy, name)
    test.denied_attributes.append((proxy, name))
    raise missing_attribute(proxy, name)


def _change_attribute(proxy: Any, name: str, *value: Any) -> None:
    """Set an attribute of the student's object, or delete it if no value is given."""
    test = running_test(proxy)
    if not test.allowlist.assigned_attributes.allows(name):
        test.forbid(proxy, f"change `{name}` of")
    test.call(Call.SET_ATTRIBUTE if value else Call.DELETE_ATTRIBUTE, proxy, name, *value)


def missing_attribute(proxy: Any, name: str) -> AttributeError:
    """The error that Python itself gives for an attribute that an object lacks."""
    return AttributeError(f"'{type(proxy).__name__}' object has no attribute '{name}'")


class ProxyClass(type):
    """The metaclass of proxy classes. `proxy_classes` makes them with `type.__new__`."""

    def __new__(cls, name: str, bases: tuple[type, ...], attributes: Any, /, **options: Any) -> "ProxyClass":
        """Only a test's `class Square(Shape)` gets here. A subclass cannot span two processes."""
        base = next(base for base in bases if type(base) is ProxyClass)
        return running_test(base).forbid(base, "make a subclass of")

    def mro(cls) -> list[type]:
        """List the ancestors, for `isinstance`. Nothing runs from them: whatever could is overridden."""
        own_bases = type.mro(cls)[:-1]
        return list(dict.fromkeys([*own_bases, *remote_of(cls).ancestors, object]))

    def __getattribute__(cls, name: str) -> Any:
        connection = remote_of(cls).connection
        caller = sys._getframe(1)
        is_description = name == "__name__" or (
            name in _DESCRIPTIONS and not connection.is_test_frame(caller)
        )
        if is_description or _is_local(name, connection, caller):
            return type.__getattribute__(cls, name)
        return _get_attribute(cls, name)

    def __eq__(cls, other: object) -> bool:
        return cls is other or (other is not None and remote_of(cls).local_class is other)

    def __repr__(cls) -> str:
        dotted_name = remote_of(cls).path.removeprefix("builtins:").replace(":", ".")
        return f"<class '{dotted_name}'>"

    def __bool__(cls) -> bool:
        return True

    __hash__ = type.__hash__
    __setattr__ = _change_attribute
    __delattr__ = _change_attribute
    __call__ = forwarding_method("__call__")
    # An enumeration is a class that can be iterated and indexed.
    __iter__ = forwarding_method("__iter__")
    __len__ = forwarding_method("__len__")
    __getitem__ = forwarding_method("__getitem__")


# This is the name that a student reads in error messages.
ProxyClass.__name__ = "type"
ProxyClass.__qualname__ = "type"


class Proxy:
    """The base of all proxies."""

    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        remote_class = remote_of(type(self))
        if name == "__class__":
            return remote_class.shown_as or type(self)
        if name[:2] != "__" and _base_has(remote_class.base, name):
            # The base's own `count` or `args` stands, unless the student's class replaces it and may.
            is_allowed = remote_class.connection.test.allowlist.attributes.allows(name)
            is_local = not (is_allowed and name in remote_class.overrides)
        else:
            is_local = _is_local(name, remote_class.connection, sys._getframe(1))
        return object.__getattribute__(self, name) if is_local else _get_attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if _is_local(name, remote_of(self).connection, sys._getframe(1)):
            object.__setattr__(self, name, value)
        else:
            _change_attribute(self, name, value)

    __delattr__ = _change_attribute

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"cannot pickle '{type(self).__name__}' object")

    def __init_subclass__(cls) -> None:
        """Keeps a library's hook from running when one of its classes is listed as an ancestor."""


def _base_has(base: type | None, name: str) -> bool:
    """Whether a proxy has an attribute from the value, or the exception, that it also is here."""
    if base is None:
        return False
    return hasattr(base if base in VALUE_BASES else BaseException, name)
