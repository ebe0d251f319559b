"""Typed messages between processes, and their form as JSON.

A message's class lists its fields, as a dataclass does. On the wire it is a *frame*: a JSON object with the
name of the class and the fields that were given.

>>> class Greeting(Message):
...     name: str
...     times: int = 1
>>> Greeting(name="Ada").to_frame()
{'type': 'Greeting', 'name': 'Ada'}
>>> from_frame({"type": "Greeting", "name": "Ada"}, [Greeting]).times
1

A frame may come from a student's code, so reading one checks every field against its annotation:

>>> from_frame({"type": "Greeting", "name": 7}, [Greeting])  # doctest: +IGNORE_EXCEPTION_DETAIL
Traceback (most recent call last):
BadMessage: a part of the wrong type
"""

import enum
import functools
import types
import typing
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, ClassVar, TypeVar

from autograder.sandbox.channel import BadMessage, Frame

T = TypeVar("T")
M = TypeVar("M", bound="Message")

# Marks a field that holds Python values rather than JSON. `rpc.shared_values` encodes such a field just
# before the message is sent, and decodes and checks it after the message has been read.
Encoded = Annotated[T, "encoded"]

# Takes what arrived for a field, and returns it as the field's type. Raises BadMessage if it is not that.
Check = Callable[[Any], Any]

_JSON_TYPES = (types.NoneType, bool, int, float, str, bytes)
_SEQUENCE_TYPES = (list, tuple)


@typing.dataclass_transform(kw_only_default=True)
class Message:
    """The base of all messages.

    An instance stores only the fields that it was given, and the others fall back on the class's defaults.
    That keeps frames short, and makes a message far cheaper than a dataclass: a test may send millions.
    """

    json_fields: ClassVar[dict[str, Check]]
    encoded_fields: ClassVar[dict[str, Check]]
    required_fields: ClassVar[set[str]]
    nested_fields: ClassVar[list[str]]  # those that hold another message

    def __init_subclass__(cls) -> None:
        cls.json_fields = {}
        cls.encoded_fields = {}
        cls.required_fields = set()
        cls.nested_fields = []
        for name, annotation in typing.get_type_hints(cls, include_extras=True).items():
            if typing.get_origin(annotation) is ClassVar:
                continue
            if typing.get_origin(annotation) is Annotated:
                cls.encoded_fields[name] = _check_for(typing.get_args(annotation)[0])
            else:
                cls.json_fields[name] = _check_for(annotation)
            if not hasattr(cls, name):
                cls.required_fields.add(name)
            if any(map(_is_message_type, (annotation, *typing.get_args(annotation)))):
                cls.nested_fields.append(name)

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def to_frame(self) -> Frame:
        """The message as a JSON object. Any `Encoded` fields must have been encoded already."""
        frame = {"type": self.__class__.__name__, **self.__dict__}
        for name in self.nested_fields:
            if frame.get(name) is not None:
                frame[name] = frame[name].to_frame()
        return frame


def from_frame(frame: Any, expected: Iterable[type[M]]) -> M:
    """Read a frame as one of the `expected` types of message, or raise BadMessage.

    `Encoded` fields are left as they came.
    """
    type_name = require_type(dict, frame).get("type")
    for message_type in expected:
        if message_type.__name__ == type_name:
            break
    else:
        raise BadMessage("unexpected message")
    if not message_type.required_fields <= frame.keys():
        raise BadMessage("a missing field")
    fields = {}
    for name, value in frame.items():
        if name in message_type.encoded_fields:
            fields[name] = value
        elif name in message_type.json_fields:
            fields[name] = message_type.json_fields[name](value)
        elif name != "type":
            raise BadMessage("an unknown field")
    return message_type(**fields)


def require_type(kind: type, value: Any) -> Any:
    """Return `value` if its type is exactly `kind`. A subclass could behave in any way at all."""
    if type(value) is not kind:
        raise BadMessage("a part of the wrong type")
    return value


def _is_message_type(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Message)


def _check_for(annotation: Any) -> Check:
    """The function that checks a field with this annotation."""
    container = typing.get_origin(annotation)
    parts = typing.get_args(annotation)
    if annotation is Any:
        return lambda value: value
    if annotation in _JSON_TYPES:
        return functools.partial(require_type, annotation)
    if container in (types.UnionType, typing.Union):
        return functools.partial(_check_union, [_check_for(part) for part in parts])
    if container is dict:
        return functools.partial(require_type, dict)
    if container in (list, Sequence) or (container is tuple and parts[-1] is ...):
        build = tuple if container is tuple else list
        if parts[0] is Any:
            return lambda value: build(_require_sequence(value))
        check_item = _check_for(parts[0])
        return lambda value: build(map(check_item, _require_sequence(value)))
    if container is tuple:
        return functools.partial(_check_record, [_check_for(part) for part in parts])
    if _is_message_type(annotation):
        return lambda value: from_frame(value, [annotation])
    if issubclass(annotation, tuple):  # a NamedTuple
        checks = [_check_for(part) for part in typing.get_type_hints(annotation).values()]
        return lambda value: annotation(*_check_record(checks, value))
    if issubclass(annotation, enum.Enum):
        return functools.partial(_check_member, annotation)
    return functools.partial(_check_instance, annotation)


def _require_sequence(value: Any) -> Any:
    """JSON has only lists, so a list will do for a tuple."""
    if type(value) not in _SEQUENCE_TYPES:
        raise BadMessage("a part of the wrong type")
    return value


def _check_union(checks: list[Check], value: Any) -> Any:
    for check in checks[:-1]:
        try:
            return check(value)
        except BadMessage:
            continue
    return checks[-1](value)


def _check_record(checks: list[Check], value: Any) -> tuple[Any, ...]:
    """Check a tuple of a fixed length, such as `tuple[str, int]`."""
    if len(_require_sequence(value)) != len(checks):
        raise BadMessage("a part of the wrong length")
    return tuple(check(item) for check, item in zip(checks, value, strict=True))


def _check_member(kind: type[enum.Enum], value: Any) -> enum.Enum:
    try:
        return kind(value)
    except ValueError:
        raise BadMessage("an unknown choice") from None


def _check_instance(kind: type, value: Any) -> Any:
    """This goes by the true type, since a proxy can claim any `__class__`."""
    if not issubclass(type(value), kind):
        raise BadMessage("a part of the wrong type")
    return value
