"""Stand-ins for objects that stay in the student's process. A handle yields values; it does not judge.

Each of the student's classes has a mirror here, so `isinstance`, `except` and `type(x) is C` just work.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NoReturn, Protocol

from autograder.rpc import operations
from autograder.rpc.allowlist import Permits
from autograder.rpc.shared_values import VALUE_BASES

_CONVERSIONS = frozenset({"keys", "values", "items", "tolist"})
_DESCRIPTIONS = frozenset({"__name__", "__qualname__", "__module__", "__doc__"})
_STRANGER = "Nothing honest equals this."
_KEY = "__remote__"
_class_attributes = vars(type)["__dict__"].__get__  # which works while a class is still being made


class CannotCross(Exception):
    """An operand that the student's process cannot be given."""


class Line(Protocol):
    permits: Permits
    is_decoding: bool
    missed: list[tuple[Any, str]]  # attributes that were asked for, and not allowed

    def ask(self, do: str, subject: Any, /, *arguments: Any, **keywords: Any) -> Any: ...
    def operate(self, do: str, subject: Any, other: Any, is_reflected: bool) -> Any: ...
    def forbid(self, value: Any, use: str) -> NoReturn: ...
    def is_test(self, frame: FrameType) -> bool: ...


@dataclass(eq=False)
class Remote:
    line: Line
    origin: object  # the process that has the object
    tree: list[Any]  # what that process knows it by
    name: str = ""  # the student's name that it was reached from
    has_content: bool = False  # whether it is also a value here


@dataclass(eq=False)
class RemoteClass(Remote):
    path: str = ""
    overrides: dict[str, bool] = field(default_factory=dict)
    base: Any = None  # the exception or the well-known type that an instance also is, here
    real: type | None = None  # the checker's own copy of this class
    shown_as: type | None = None
    ancestors: Sequence[type] = ()


def remote_of(value: Any) -> Any:
    """The Remote of a handle or a mirror, or else None."""
    if type(value) is Mirror:
        return _class_attributes(value)[_KEY]
    return object.__getattribute__(value, "__dict__")[_KEY] if type(type(value)) is Mirror else None


def attach(handle: Any, remote: Remote) -> None:
    object.__getattribute__(handle, "__dict__")[_KEY] = remote


def _stays_here(name: str, line: Line, caller: FrameType) -> bool:
    """Libraries probe for special attributes, and NumPy would take an address in memory from one."""
    if name[:2] != "__" or name in _DESCRIPTIONS:
        return False
    return name.startswith(("__array", "__class__", "__reduce", "__getstate__")) or not line.is_test(caller)


def _attribute(subject: Any, name: str) -> Any:
    line = remote_of(subject).line
    if name in _DESCRIPTIONS or name in _CONVERSIONS or line.permits.allow("attribute", name):
        return line.ask("getattr", subject, name)
    line.missed.append((subject, name))
    raise AttributeError(f"'{type(subject).__name__}' object has no attribute '{name}'")


def _assign(subject: Any, name: str, *value: Any) -> None:
    line = remote_of(subject).line
    if not line.permits.allow("assignment", name):
        line.forbid(subject, f"change `{name}` of")
    line.ask("setattr" if value else "delattr", subject, name, *value)


def _forwarded(name: str) -> Callable[..., Any]:
    def method(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        return remote_of(self).line.ask(name, self, *arguments, **keywords)

    return method


class Mirror(type):
    def __new__(cls, name: str, bases: tuple[type, ...], attributes: Any, /, **options: Any) -> "Mirror":
        theirs = next(base for base in bases if type(base) is Mirror)
        return remote_of(theirs).line.forbid(theirs, "make a subclass of")

    def mro(cls) -> list[type]:
        """The ancestors are only named: a mirror has its own version of whatever could run."""
        return list(dict.fromkeys([*type.mro(cls)[:-1], *remote_of(cls).ancestors, object]))

    def __getattribute__(cls, name: str) -> Any:
        line, caller = remote_of(cls).line, sys._getframe(1)
        is_own = name == "__name__" or (name in _DESCRIPTIONS and not line.is_test(caller))
        if is_own or _stays_here(name, line, caller):
            return type.__getattribute__(cls, name)
        return _attribute(cls, name)

    def __eq__(cls, other: object) -> bool:
        return cls is other or (other is not None and remote_of(cls).real is other)

    def __repr__(cls) -> str:
        return f"<class '{remote_of(cls).path.removeprefix('builtins:').replace(':', '.')}'>"

    def __bool__(cls) -> bool:
        return True

    __hash__ = type.__hash__
    __setattr__ = __delattr__ = _assign
    # An enumeration is a class that can be indexed and iterated.
    __call__, __iter__, __len__, __getitem__ = map(
        _forwarded, ("__call__", "__iter__", "__len__", "__getitem__")
    )


Mirror.__name__ = Mirror.__qualname__ = "type"  # as error messages call it


class Handle:
    __slots__ = ()

    def __getattribute__(self, name: str) -> Any:
        kind = remote_of(type(self))
        if name == "__class__":
            return kind.shown_as or type(self)
        if (
            kind.base
            and name[:2] != "__"
            and hasattr(kind.base if kind.base in VALUE_BASES else BaseException, name)
        ):
            is_here = not (kind.line.permits.allow("attribute", name) and name in kind.overrides)
        else:
            is_here = _stays_here(name, kind.line, sys._getframe(1))
        return object.__getattribute__(self, name) if is_here else _attribute(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if _stays_here(name, remote_of(self).line, sys._getframe(1)):
            object.__setattr__(self, name, value)
        else:
            _assign(self, name, value)

    __delattr__ = _assign

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"cannot pickle '{type(self).__name__}' object")

    def __init_subclass__(cls) -> None:
        pass


def mirror(name: str, remote: RemoteClass, bases: Sequence[type], linked: Sequence[type]) -> type:
    """`linked` are the checker's own copies of the class and of its ancestors, nearest first."""
    remote.shown_as = remote.real
    with contextlib.suppress(TypeError):  # an ancestor's instances may be laid out differently in memory
        return _made(name, remote, bases, linked)
    remote.shown_as = next(iter(linked), None)
    return _made(name, remote, bases, ())


def _made(name: str, remote: RemoteClass, bases: Sequence[type], linked: Sequence[type]) -> type:
    theirs = [ancestor for ancestor in remote.ancestors if type(ancestor) is Mirror]
    remote.ancestors = [*theirs, *linked]
    inherited = {key for ancestor in linked for key in vars(ancestor)}
    is_value = remote.base is not None and not issubclass(remote.base, BaseException)
    names = {*remote.overrides, *inherited, *operations.COMPARING}
    names |= {"__getitem__"} if "__missing__" in names else set()
    if remote.path.startswith("__main__:") and "__iter__" in names:
        names.add("__contains__")  # so that a trial sees `in`, which a student's class may define
    if is_value:  # whose own methods stand, unless the student's class replaces them
        names -= inherited.intersection(dir(remote.base)) - {*remote.overrides, *operations.COMPARING}
    else:
        names |= {"__repr__", "__str__", "__format__", "__dir__"}
    attributes: dict[str, Any] = {_KEY: remote, "__module__": "__main__"}
    for key in names & operations.SPECIAL_METHODS:
        attributes[key] = _method(key, is_value) if remote.overrides.get(key, True) else None
    if "__hash__" not in remote.overrides or (is_value and "__eq__" not in remote.overrides):
        attributes["__hash__"] = (remote.base or object).__hash__
    for key in inherited & {"__del__", "__getattr__", "__get__", "__set__", "__delete__", "__set_name__"}:
        attributes[key] = _lacking if key != "__del__" else lambda self: None
    return type.__new__(Mirror, name, (_root(*bases),), attributes)


@functools.cache
def _root(*bases: type) -> type:
    """One for all mirrors with these bases, so that their instances are laid out alike."""
    return type("object", (Handle, *bases), {"__module__": "builtins"})


def _lacking(self: Any, name: Any, *rest: Any) -> NoReturn:
    raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")


@functools.cache
def _method(name: str, is_value: bool) -> Callable[..., Any]:
    if name in _SPECIAL:
        return _SPECIAL[name]
    if name in operations.YIELDING:
        return _forwarded(name)
    if name in operations.OTHER:
        return functools.partialmethod(_gated, name)  # type: ignore[return-value]
    return lambda self, other, *modulus: _binary(self, name, other, is_value)


def _gated(self: Any, name: str, *arguments: Any) -> Any:
    kind = remote_of(type(self))
    is_inherited = name == "__contains__" and name not in kind.overrides
    if kind.line.permits.allow("operator", name) and not is_inherited:
        return kind.line.ask(name, self, *arguments)
    if hasattr(kind.base, name):
        return getattr(kind.base, name)(self, *arguments)
    if name == "__contains__" and "__iter__" in kind.overrides:
        return arguments[0] in iter(item for item in self)
    kind.line.forbid(self, f"use `{name}` of")


def _binary(self: Any, name: str, other: Any, is_value: bool) -> Any:
    kind, operator = remote_of(type(self)), operations.REFLECTED.get(name, name)
    is_equality, with_handle = name in ("__eq__", "__ne__"), remote_of(other) is not None
    family = {"__eq__", "__ne__"} if is_equality else {name}
    # Right answers differ in which of a family they define, so each family is allowed as one.
    key = "==" if is_equality else "<" if name in operations.COMPARING else operator.replace("__i", "__")
    is_theirs = not family.isdisjoint(kind.overrides) and not kind.line.is_decoding
    if not (is_theirs or with_handle):
        is_allowed = False
    else:
        is_allowed = kind.line.permits.allow("operator", f"{key} handle" if with_handle else key)
    if not (is_theirs and is_allowed):
        if is_theirs and not is_value and other is not None:
            kind.line.forbid(self, f"use `{key}` on")
        own = getattr(kind.base, name, None) if is_value else None
        return own(self, other) if own else NotImplemented
    try:
        result = kind.line.operate(operator, self, other, name in operations.REFLECTED)
    except CannotCross:
        return NotImplemented
    if is_equality and result is not (name == "__ne__"):
        _distrust_equality(self, name)
    return result


def _distrust_equality(self: Any, name: str) -> None:
    line = remote_of(self).line
    with contextlib.suppress(Exception):
        equal = bool(line.ask(name, self, _STRANGER)) == (name == "__eq__")
        if equal and not line.permits.allow("operator", "== anything"):
            line.forbid(self, "trust `==`, which holds for everything, on")


def _hash(self: Any) -> int:
    remote = remote_of(self)
    return remote.tree[3] if remote.line.is_decoding else remote.line.ask("__hash__", self)


def _exit(self: Any, kind: Any, error: Any, trace: Any) -> bool:
    """To swallow an exception is to decide the test, which a failed `assert` may have raised."""
    line = remote_of(self).line
    if not line.ask("__exit__", self, error) or error is None:
        return False
    if not line.permits.allow("operator", "swallow") and not isinstance(error, AssertionError):
        line.forbid(self, f"let {type(error).__name__} be swallowed by")
    return line.permits.allow("operator", "swallow")


def _array(self: Any, dtype: Any = None, copy: Any = None) -> Any:
    array = remote_of(self).line.ask("__array__", self)
    return array if dtype is None else array.astype(dtype)


_SPECIAL: dict[str, Callable[..., Any]] = {
    "__hash__": _hash,
    "__exit__": _exit,
    "__array__": _array,
    "__deepcopy__": lambda self, memo: remote_of(self).line.ask("__deepcopy__", self),
    "__copy__": _forwarded("__copy__"),
}
