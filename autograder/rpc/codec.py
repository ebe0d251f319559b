"""Values to and from JSON trees. Decoding trusts nothing and builds only the types that `values` lists."""

from binascii import b2a_base64
from typing import Any

from .values import Form, base_of, builder_of, is_mutable, reduce
from .values.form import (
    MAX_BITS,  # noqa: F401 (offered with the other limits)
    MAX_BYTES,
    MAX_DEPTH,
    MAX_ITEMS,
    TOO_MANY,
    BadMessage,
    NotSerializable,
    Unknown,
    unknown,
)

_PRIMITIVES = frozenset({type(None), bool, int, float, str})
_BYTES_PER_ITEM = MAX_BYTES // MAX_ITEMS


def encode(value: object) -> Any:
    """Subclasses cross as their base type, so a namedtuple works and a rigged `__eq__` does not."""
    return Encoder().encode(value)


def decode(tree: Any) -> Any:
    try:
        return Decoder().decode(tree)
    except BadMessage:
        raise
    except Exception as error:
        raise BadMessage(f"malformed value ({type(error).__name__})") from None


class Encoder:
    def __init__(self) -> None:
        self.items = 0

    def encode(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind in _PRIMITIVES:
            if kind is str and len(value) > MAX_BYTES:  # refused before JSON copies it
                raise NotSerializable("a text too large to check")
            if kind is not int or value.bit_length() < 64:
                return value
        if depth > MAX_DEPTH:
            raise NotSerializable(f"a value nested more than {MAX_DEPTH} deep")
        if kind is tuple:
            return self._tree("tuple", value, depth)
        if kind is Form:
            return self._tree(value.tag, value.parts, depth)
        if kind is not list and not is_mutable(kind) and base_of(kind) is kind:
            try:
                return self.contents(value, kind, depth)
            except Unknown as error:
                if error.value is not value:  # an element's, which `other` has refused already
                    raise
        return self.other(value, depth)

    def contents(self, value: Any, base: type, depth: int) -> list[Any]:
        """`value` as an instance of the well-known type `base`."""
        if (base is list or base is tuple) and type(value) is base:
            return self._tree("list" if base is list else "tuple", value, depth)
        if base is bytes:
            return self._bytes(bytes.__bytes__(value))
        form = reduce(value, base)
        return self._tree(form.tag, form.parts, depth)

    def other(self, value: Any, depth: int) -> Any:
        """What may need an identity or a handle: mutable values, subclasses and unknown objects."""
        base = base_of(type(value))
        if base is None:
            raise unknown(value)
        return self.contents(value, base, depth)

    def _bytes(self, data: bytes) -> list[Any]:
        self.items += len(data) // _BYTES_PER_ITEM
        if self.items > MAX_ITEMS:
            raise NotSerializable("bytes too large to check" if len(data) > MAX_BYTES else TOO_MANY)
        return ["bytes", b2a_base64(data, newline=False).decode()]

    def _tree(self, tag: str, parts: Any, depth: int) -> list[Any]:
        self.items += len(parts)
        if self.items > MAX_ITEMS:
            raise NotSerializable(TOO_MANY)
        tree: list[Any] = [tag]
        for part in parts:
            kind = type(part)  # the common kinds are spared a call to `encode`
            if (
                kind is int
                and part.bit_length() < 64
                or kind is str
                and len(part) <= MAX_BYTES
                or kind is float
            ):
                tree.append(part)
            elif kind is list and depth < MAX_DEPTH:
                tree.append(self.other(part, depth + 1))
            elif kind is bytes:
                tree.append(self._bytes(part))
            else:
                tree.append(self.encode(part, depth + 1))
        return tree


class Decoder:
    def decode(self, tree: Any, depth: int = 0) -> Any:
        """A malformed tree may raise any `Exception`, which the module's `decode` makes a `BadMessage`."""
        if type(tree) is not list:
            if type(tree) not in _PRIMITIVES:
                raise BadMessage("untagged value")
            return tree
        if depth > MAX_DEPTH + 1:
            raise BadMessage("nested too deeply")
        if not tree or type(tree[0]) is not str:
            raise BadMessage("untagged value")
        build = builder_of(tree[0])
        if build is None:
            return self.other(tree, depth)
        parts = tree[1:]
        at = 0  # faster than `enumerate` for a few parts
        for part in parts:
            if type(part) not in _PRIMITIVES:
                parts[at] = self.decode(part, depth + 1)
            at += 1  # noqa: SIM113
        return build(parts)

    def other(self, tree: list[Any], depth: int) -> Any:
        raise BadMessage("unknown tag")
