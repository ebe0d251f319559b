"""The standard library's bytes, typed arrays and in-memory files."""

import array
import binascii
import io
from types import NoneType
from typing import Any

from autograder.sandbox.channel import Attachment

from .attachments import RAW, Bulk, BulkBytes
from .errors import NotSerializable
from .limits import MAX_BYTES, MIN_ATTACHED_BYTES
from .registry import register_type
from .validation import checked_builder, require

_TYPECODE = vars(array.array)["typecode"]  # the descriptor, which a subclass cannot override
_UNICODE_TYPECODES = "uw"


def _contents_of(buffer: Any) -> bytes | Bulk:
    """The bytes of an object with the buffer protocol, as a part."""
    with memoryview(buffer) as view:
        if view.nbytes < MIN_ATTACHED_BYTES:
            return view.tobytes()
        return BulkBytes(view.nbytes, lambda: memoryview(buffer))


def _reduce_bytes(value: bytes) -> tuple[str]:
    """Only the builder is used: the encoder has its own way with bytes, which may attach them."""
    return (binascii.b2a_base64(value, newline=False).decode(),)


def _build_bytes(parts: list[Any]) -> bytes:
    # Every NumPy array comes this way, so it is spared the cost of `checked_builder`.
    [contents] = parts
    if type(contents) is str:
        return binascii.a2b_base64(contents)
    require(type(contents) is Attachment and contents.kind == RAW, "bad bytes")
    [data] = contents.sections
    return data


def _build_array(typecode: str, data: bytes) -> Any:
    value = array.array(typecode, data)
    if typecode in _UNICODE_TYPECODES:
        value.tounicode()  # This raises for a number that is no character.
    return value


def _register_stream(base: Any, *type_specs: Any) -> None:
    """Register `StringIO` or `BytesIO`, by the state that pickle would use.

    That state is the content, a text's newline mode, the position, and last the instance's attributes,
    which are left out.
    """

    def reducer(stream: Any) -> tuple[Any, ...]:
        if base.tell(stream) > MAX_BYTES:
            raise NotSerializable("a stream too large to check")
        return base.__getstate__(stream)[:-1]

    def construct(*state: Any) -> Any:
        position = state[-1]
        require(position <= MAX_BYTES, "position too large")  # The next write would fill the gap.
        stream = base()
        stream.__setstate__((*state, None))
        return stream

    def updater(original: Any, changed: Any) -> None:
        base.tell(original)  # This raises if the stream is closed.
        base.__setstate__(original, (*reducer(changed), None))

    register_type(base, base.__name__, reducer, checked_builder(construct, *type_specs), updater)


register_type(bytes, "bytes", reducer=_reduce_bytes, builder=_build_bytes)
register_type(
    bytearray,
    "bytearray",
    reducer=lambda value: (_contents_of(value),),
    builder=checked_builder(bytearray, bytes),
    updater=lambda original, changed: bytearray.__setitem__(original, slice(None), changed),
)
register_type(
    array.array,
    "array",
    reducer=lambda value: (_TYPECODE.__get__(value), _contents_of(value)),
    builder=checked_builder(_build_array, str, bytes),
    updater=lambda original, changed: array.array.__setitem__(original, slice(None), changed),
)
_register_stream(io.StringIO, str, {str, NoneType}, int)
_register_stream(io.BytesIO, bytes, int)
