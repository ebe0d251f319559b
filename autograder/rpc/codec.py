"""Encoding values as trees of JSON, and decoding them again.

A *tree* is a JSON scalar, or a list of a tag and the trees of the parts. `autograder.rpc.values` says which
types have a tag, and what their parts are. Decoding trusts nothing, and builds only those types.

>>> encode([1, (2.5, "a"), b"hi"])
['list', 1, ['tuple', 2.5, 'a'], ['bytes', 'aGk=']]
>>> decode(["list", 1, ["tuple", 2.5, "a"]])
[1, (2.5, 'a')]

This module alone copies everything, and refuses what it cannot copy. `shared_values` replaces
`Encoder.encode_object` and `Decoder.decode_object`, to keep the identity of mutable values and to pass all
other objects as proxies.

Every argument and result of every call comes through here, so the loops avoid calls where they can.
"""

from binascii import b2a_base64
from typing import Any

from autograder.rpc.values import Reduced, builder_for, is_mutable, reduce, registered_base
from autograder.rpc.values.errors import NotSerializable, UnsupportedValue, unsupported
from autograder.rpc.values.limits import MAX_BYTES, MAX_DEPTH, MAX_ITEMS, TOO_MANY_ITEMS
from autograder.sandbox.channel import BadMessage

_JSON_SCALARS = frozenset({type(None), bool, int, float, str})
_BYTES_PER_ITEM = MAX_BYTES // MAX_ITEMS  # So many bytes count as one item towards the limit.


def encode(value: object) -> Any:
    """Encode a value as a tree, or raise `NotSerializable`.

    An instance of a subclass is encoded as its registered base class. So a named tuple still works, and a
    rigged `__eq__` does not.
    """
    return Encoder().encode(value)


def decode(tree: Any) -> Any:
    """Build the value that a tree describes, or raise `BadMessage`."""
    try:
        return Decoder().decode(tree)
    except BadMessage:
        raise
    except Exception as error:
        raise BadMessage(f"malformed value ({type(error).__name__})") from None


class Encoder:
    """Turns values into trees, and holds them to the limits on size and depth."""

    def __init__(self) -> None:
        self.items = 0  # the parts encoded so far, which the owner resets to start a new count

    def encode(self, value: Any, depth: int = 0) -> Any:
        """Encode an immutable value of a registered class here, and leave any other to `encode_object`."""
        cls = type(value)
        if cls in _JSON_SCALARS:
            if cls is str and len(value) > MAX_BYTES:  # It is refused before JSON copies it.
                raise NotSerializable("a text too large to check")
            if cls is not int or value.bit_length() < 64:
                return value
        if depth > MAX_DEPTH:
            raise NotSerializable(f"a value nested more than {MAX_DEPTH} deep")
        if cls is tuple:
            return self._encode_parts("tuple", value, depth)
        if cls is Reduced:
            return self._encode_parts(value.tag, value.parts, depth)
        if cls is not list and not is_mutable(cls) and registered_base(cls) is cls:
            try:
                return self.encode_by_value(value, cls, depth)
            except UnsupportedValue as error:
                if error.value is not value:  # It is about an element that has been refused already.
                    raise
        return self.encode_object(value, depth)

    def encode_by_value(self, value: Any, base: type, depth: int) -> list[Any]:
        """Encode the contents of `value`, as an instance of the registered class `base`."""
        if (base is list or base is tuple) and type(value) is base:
            tag = "list" if base is list else "tuple"
            return self._encode_parts(tag, value, depth)
        if base is bytes:
            return self._encode_bytes(bytes.__bytes__(value))
        reduced = reduce(value, base)
        return self._encode_parts(reduced.tag, reduced.parts, depth)

    def encode_object(self, value: Any, depth: int) -> Any:
        """Encode what may need an identity or a proxy: a mutable value, a subclass, or an unknown object.

        This is the hook that a connection replaces. By default it makes a plain copy, if it can.
        """
        base = registered_base(type(value))
        if base is None:
            raise unsupported(value)
        return self.encode_by_value(value, base, depth)

    def _encode_bytes(self, data: bytes) -> list[Any]:
        self.items += len(data) // _BYTES_PER_ITEM
        if self.items > MAX_ITEMS:
            raise NotSerializable("bytes too large to check" if len(data) > MAX_BYTES else TOO_MANY_ITEMS)
        return ["bytes", b2a_base64(data, newline=False).decode()]

    def _encode_parts(self, tag: str, parts: Any, depth: int) -> list[Any]:
        self.items += len(parts)
        if self.items > MAX_ITEMS:
            raise NotSerializable(TOO_MANY_ITEMS)
        tree: list[Any] = [tag]
        for part in parts:
            # All but the last branch are short cuts, which spare the common types a call to `encode`.
            cls = type(part)
            if (
                (cls is int and part.bit_length() < 64)
                or (cls is str and len(part) <= MAX_BYTES)
                or cls is float
            ):
                tree.append(part)
            elif cls is list and depth < MAX_DEPTH:
                tree.append(self.encode_object(part, depth + 1))
            elif cls is bytes:
                tree.append(self._encode_bytes(part))
            else:
                tree.append(self.encode(part, depth + 1))
        return tree


class Decoder:
    """Turns trees into values, by the registered builders."""

    def decode(self, tree: Any, depth: int = 0) -> Any:
        """Decode a tree's parts, and pass them to the builder for its tag.

        A malformed tree may raise any `Exception`, which the caller must treat as a `BadMessage`.
        """
        if type(tree) is not list:
            if type(tree) not in _JSON_SCALARS:
                raise BadMessage("untagged value")
            return tree
        if depth > MAX_DEPTH + 1:
            raise BadMessage("nested too deeply")
        if not tree or type(tree[0]) is not str:
            raise BadMessage("untagged value")
        builder = builder_for(tree[0])
        if builder is None:
            return self.decode_object(tree, depth)
        parts = tree[1:]
        position = 0  # For a few parts, counting is faster than `enumerate`.
        for part in parts:
            if type(part) not in _JSON_SCALARS:
                parts[position] = self.decode(part, depth + 1)
            position += 1  # noqa: SIM113
        return builder(parts)

    def decode_object(self, tree: list[Any], depth: int) -> Any:
        """Decode a tree whose tag is not registered. A connection replaces this, to resolve references."""
        raise BadMessage("unknown tag")
