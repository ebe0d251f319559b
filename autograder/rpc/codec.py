"""Encoding values as trees of JSON, and decoding them again.

A *tree* is a JSON scalar, or a list of a tag and the trees of the parts. `autograder.rpc.values` says which
types have a tag, and what their parts are. Decoding trusts nothing, and builds only those types.

>>> encode([1, (2.5, "a"), b"hi"])
['list', 1, ['tuple', 2.5, 'a'], ['bytes', 'aGk=']]
>>> decode(["list", 1, ["tuple", 2.5, "a"]])
[1, (2.5, 'a')]

Large parts are leaves of the class `Attachment`, whose bytes travel beside the JSON:

>>> encode([0.5] * 10_000)  # doctest: +ELLIPSIS
['list', <floats: ...>]

This module alone copies everything, and refuses what it cannot copy. `shared_values` replaces
`Encoder.encode_object` and `Decoder.decode_object`, to keep the identity of mutable values and to pass all
other objects as proxies.

Every argument and result of every call comes through here, so the loops avoid calls where they can.
"""

import operator
from binascii import b2a_base64
from collections.abc import Callable, Sequence
from typing import Any

from autograder.rpc.values import Reduced, builder_for, is_mutable, reduce, registered_base
from autograder.rpc.values.attachments import RAW, Bulk, BulkBytes, attachments_in, size_of
from autograder.rpc.values.errors import NotSerializable, OutOfRoom, UnsupportedValue, unsupported
from autograder.rpc.values.limits import (
    MAX_BYTES,
    MAX_DEPTH,
    MAX_ITEMS,
    MIN_ATTACHED_BYTES,
    MIN_ATTACHED_ITEMS,
    TOO_MANY_ITEMS,
)
from autograder.rpc.values.registry import BUILDERS
from autograder.rpc.values.runs import POINTER_BYTES, pack_run, unpack_run
from autograder.sandbox.channel import Attachment, BadMessage
from autograder.sandbox.limits import Limits

_JSON_SCALARS = frozenset({type(None), bool, int, float, str})
_DEFAULT_VALUE_BYTES = Limits().value_bytes
BYTES_PER_ITEM = MAX_BYTES // MAX_ITEMS  # So many bytes in the JSON count as one item towards the limit.
_ITEMS_PER_ATTACHMENT = 4  # which its kind and its lengths take up in the JSON

# The containers whose parts may go as runs, by tag, and as how many. A mapping has its keys and its values.
_RUN_COUNTS = {
    **dict.fromkeys(("list", "tuple", "set", "frozenset", "dict_keys", "dict_values"), 1),
    **dict.fromkeys(("dict", "Counter", "OrderedDict", "dict_items"), 2),
}
# The tags whose builders read an attachment by themselves.
_TAKES_ATTACHMENTS = frozenset({"bytes", "numpy.array", "pandas.StringArray", "pandas.ArrowExtensionArray"})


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

    def __init__(self, max_bytes: int = _DEFAULT_VALUE_BYTES) -> None:
        """`max_bytes` bounds the sizes of the attachments."""
        self.max_bytes = max_bytes
        # The owner resets these two to start a new count.
        self.items = 0  # the parts encoded so far
        self.attached_bytes = 0  # the sizes of the attachments so far
        self._known_tree: Any = None
        self._known_attachments: list[Attachment] | None = None  # listed when first needed
        self._attachment_count = 0

    def compare_with(self, known_tree: Any) -> None:
        """Give an earlier tree of the value that comes next, and afterwards None, to let go of that.

        Its attachments are used again wherever they still hold, which is far quicker than making new ones.
        """
        self._known_tree = known_tree
        self._known_attachments = None
        self._attachment_count = 0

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
        if cls is list or is_mutable(cls):
            return self.encode_object(value, depth)
        if issubclass(cls, Bulk):
            return self._encode_bulk(value, depth)
        if registered_base(cls) is cls:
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

    def attach(self, attachment: Attachment) -> Any:
        """Count an attachment towards the limits, and return the leaf for it."""
        self.attached_bytes += size_of(attachment, self._room())
        self.items += _ITEMS_PER_ATTACHMENT
        self._attachment_count += 1
        return attachment

    def _room(self) -> int:
        return self.max_bytes - self.attached_bytes

    def _known_attachment(self, ahead: int = 0) -> Attachment | None:
        """The attachment that the known tree has in the place of the next one, or of one so many ahead."""
        if self._known_attachments is None:
            self._known_attachments = list(attachments_in(self._known_tree))
        position = self._attachment_count + ahead
        return self._known_attachments[position] if position < len(self._known_attachments) else None

    def _encode_bulk(self, bulk: Bulk, depth: int) -> Any:
        if bulk.min_size > self._room():
            raise OutOfRoom
        packed = bulk.pack(self._room(), self._known_attachment())
        if isinstance(packed, Reduced):
            return self._encode_parts(packed.tag, packed.parts, depth)
        leaf = self.attach(packed)
        return ["bytes", leaf] if packed.kind == RAW else leaf

    def _encode_bytes(self, data: bytes) -> list[Any]:
        size = len(data)
        if size >= MIN_ATTACHED_BYTES:
            return self._encode_bulk(BulkBytes(size, data.__bytes__), 0)
        self.items += size // BYTES_PER_ITEM
        if self.items > MAX_ITEMS:
            raise NotSerializable(TOO_MANY_ITEMS)
        return ["bytes", b2a_base64(data, newline=False).decode()]

    def _encode_runs(self, parts: Sequence[Any], count: int) -> list[Any] | None:
        """The leaves for a container's parts as so many runs of one length, or None if they are not that."""
        if len(parts) * POINTER_BYTES > self._room():
            raise OutOfRoom
        length = len(parts) // count
        runs = []
        for position in range(count):
            items = parts[position * length : (position + 1) * length]  # a snapshot, if it is a list
            run = self._known_attachment(ahead=position)
            if not (run and _are_identical(run.source, items)):
                run = pack_run(items, self._room())
                if run is None:
                    return None
                run.source = items
            runs.append(run)
        return [self.attach(run) for run in runs]

    def _encode_parts(self, tag: str, parts: Any, depth: int) -> list[Any]:
        count = len(parts)
        if count >= MIN_ATTACHED_ITEMS and tag in _RUN_COUNTS:
            runs = self._encode_runs(parts, _RUN_COUNTS[tag])
            if runs:
                return [tag, *runs]
        self.items += count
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


def _are_identical(snapshot: Any, items: Sequence[Any]) -> bool:
    """Whether a run's snapshot has these very objects. They are immutable, so the run then still holds."""
    if type(snapshot) not in (list, tuple) or len(snapshot) != len(items):
        return False
    return all(map(operator.is_, snapshot, items))


class Decoder:
    """Turns trees into values, by the registered builders."""

    def __init__(self, max_bytes: int = _DEFAULT_VALUE_BYTES) -> None:
        """`max_bytes` bounds the sizes of the attachments, and of all else that is passed to `charge`."""
        self.max_bytes = max_bytes
        self.charged_bytes = 0  # so far, which the owner resets to start a new count
        self.library_depth = 0  # how many trees of a library's types enclose the one that is being decoded
        self.on_masked: Callable[[Any], Any] = lambda array: array  # see `masked_items`

    def charge(self, size: int) -> None:
        """Count memory that a builder is about to take. Raises `OutOfRoom` at the limit."""
        self.charged_bytes += size
        if self.charged_bytes > self.max_bytes:
            raise OutOfRoom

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
        if not tree or type(tag := tree[0]) is not str:
            raise BadMessage("untagged value")
        builder = BUILDERS.get(tag) or builder_for(tag)  # The first is a short cut.
        if builder is None:
            return self.decode_object(tree, depth)
        parts = tree[1:]
        is_library_type = "." in tag
        if is_library_type:
            self.library_depth += 1
        position = 0  # For a few parts, counting is faster than `enumerate`.
        for part in parts:
            if type(part) not in _JSON_SCALARS:
                if type(part) is not Attachment:
                    parts[position] = self.decode(part, depth + 1)
                elif tag in _TAKES_ATTACHMENTS:
                    self._admit(part)
                else:
                    return builder(self._decode_runs(tag, tree[1:]))
            position += 1  # noqa: SIM113
        if is_library_type:
            self.library_depth -= 1
            if tag.startswith("numpy.ma."):
                return self.on_masked(builder(parts))
        return builder(parts)

    def _admit(self, attachment: Attachment) -> None:
        self.charge(size_of(attachment, self.max_bytes - self.charged_bytes))

    def _decode_runs(self, tag: str, runs: list[Any]) -> list[Any]:
        """The parts of a container that came as runs."""
        if len(runs) != _RUN_COUNTS.get(tag):
            raise BadMessage("a misplaced attachment")
        parts = []
        for run in runs:
            self._admit(run)
            *_, codes = run.sections
            if codes:
                raise BadMessage("codes outside a column")
            run.source = unpack_run(run)
            parts += run.source
        return parts

    def decode_object(self, tree: list[Any], depth: int) -> Any:
        """Decode a tree whose tag is not registered. A connection replaces this, to resolve references."""
        raise BadMessage("unknown tag")
