"""Mutable values that both processes hold, kept alike as if they shared memory.

    hand = []
    deal_into(hand)         # the student's function, which appends a card
    assert len(hand) == 1

A plain copy of `hand` would fail this test. So each mutable value gets a number when it first crosses, and
both sides keep it in a table, with the tree that the other side last knew. Before each message, the sender
*syncs*: it encodes every shared value again, and sends those that differ. The receiver updates its own in
place. The call above crosses as:

    Request  arguments=["tuple", ["copy", 0]]  copies=[[0, ["list"]]]
    Result   value=None                        copies=[[0, ["list", "As"]]]

Syncing costs time on every call, so a value stops being shared once nothing but the table refers to it, or
after much has been compared in vain. A large value is not encoded anew: the encoder compares its memory with
the attachments of the known tree, and uses those again.
"""

import abc
import contextlib
import enum
import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from autograder.rpc import tags
from autograder.rpc.array_views import is_view_of_live_array
from autograder.rpc.codec import Decoder, Encoder
from autograder.rpc.messages import ValueMessage
from autograder.rpc.setup_instances import SetupClasses, attributes_of, path_of, set_attributes
from autograder.rpc.values import is_mutable, registered_base, update_in_place
from autograder.rpc.values.attachments import are_same_trees
from autograder.rpc.values.errors import OutOfRoom, UnsupportedValue
from autograder.sandbox.channel import BadMessage

_EMPTY_CONTAINERS: dict[str, type] = {"list": list, "dict": dict, "set": set}  # by tag

# The budget for syncs that find nothing. It is spent once both limits are passed.
_MAX_WASTED_ITEMS = 1_000_000
_MAX_SYNCS = 12
_ITEMS_PER_COMPARISON = 100  # what looking at a value costs, however small it is
_ATTACHED_BYTES_PER_ITEM = 256  # that take as long to compare as one item takes to encode

# What `sys.getrefcount` says of a value that only a dict holds, which depends on the version of Python.
_ONLY_IN_TABLE = (lambda table: sys.getrefcount(table[0]))({0: []})


class SharedValues(abc.ABC):
    """One side's table of shared values, which also encodes and decodes that side's messages.

    A subclass says how objects that cannot be copied cross, in `box` and `unbox`.
    """

    def __init__(self, first_number: int, max_bytes: int) -> None:
        """One side starts at 0 and the other at 1. Each counts in twos, so their numbers never clash.

        `max_bytes` is how much of large values one message may carry.
        """
        self.setup_classes = SetupClasses()
        self.is_nested = False  # whether we are within a call back to the test
        self.changed: set[int] = set()  # the numbers of values that have changed since they first crossed
        self.on_packed: Callable[[ValueMessage], None] | None = None  # sees each message, either way
        self.encoder = Encoder(max_bytes)
        self.decoder = Decoder(max_bytes)
        self.encoder.encode_object = self.encode_object  # type: ignore[method-assign]
        self.decoder.decode_object = self.decode_object  # type: ignore[method-assign]

        self._next_number = first_number
        self._values: dict[int, Any] = {}  # by number
        self._numbers: dict[int, int] = {}  # by the value's id
        self._known_trees: dict[int, Any] = {}  # each value as the other side last knew it
        self._unsent: list[int] = []  # numbers whose contents have yet to go into the message
        self._dropped: list[int] = []  # numbers that the other side has yet to drop too
        self._arrived_trees: dict[int, Any] = {}  # from the message that is being read, until decoded
        self._being_decoded: set[int] = set()
        self._wasted_items = 0
        self._syncs = 0

    @abc.abstractmethod
    def box(self, value: Any, contents: Any, depth: int) -> Any:
        """The tree for an object that is not simply copied.

        If it is an instance of a subclass of a well-known type, `contents` is its tree as that type.
        """

    @abc.abstractmethod
    def unbox(self, tree: list[Any], depth: int) -> Any:
        """The object that a tree from the other side's `box` stands for."""

    def registered_base(self, value: Any) -> type | None:
        """The well-known type that a value is an instance of, if any."""
        return registered_base(type(value))

    def is_mutable(self, value: Any) -> bool:
        """Whether a value is copied and can change, and so needs a number."""
        base = self.registered_base(value)
        if base is not None:
            return is_mutable(base)
        return not isinstance(type(value), enum.EnumType) and self.setup_classes.can_copy(type(value), None)

    def shared(self) -> Iterable[Any]:
        """All the values that both sides hold."""
        return self._values.values()

    def number_of(self, value: object) -> int | None:
        """The number of a value, if it is shared."""
        return self._numbers.get(id(value))

    def is_dirty(self) -> bool:
        """Whether a shared value has changed on this side, or may have."""
        with contextlib.suppress(Exception):
            return any(map(self._tree_if_changed, list(self._known_trees)))
        return True

    # Sending

    def pack(self, message: ValueMessage, sync: bool = True) -> None:
        """Turn a message's `Encoded` fields into trees, and add the shared values that go with it.

        With `sync`, those include the changes to what crossed before. If this raises, the message is spoilt
        and the two sides share nothing any more.
        """
        to_sync = list(self._known_trees) if sync and not self._is_sync_paused() else []
        fields = message.__dict__
        copies: list[Any] = []
        self.encoder.items = self.encoder.attached_bytes = 0
        try:
            for name, value in fields.items():
                if name in message.encoded_fields:
                    fields[name] = self.encoder.encode(value)
            if self._unsent:
                self._add_unsent(copies)
            if to_sync:
                self._add_changed(to_sync, copies)
        except BaseException as error:
            self.drop_all()
            if isinstance(error, MemoryError):  # It is our copy that did not fit, and no fault of the code's.
                raise OutOfRoom from None
            raise
        if copies:
            message.copies = copies
        if self.on_packed:
            self.on_packed(message)

    def _add_changed(self, numbers: list[int], copies: list[Any]) -> None:
        """Sync these values: add the contents of those that have changed."""
        self._syncs += 1
        attached_bytes = self.encoder.attached_bytes
        for number in numbers:
            if tree := self._tree_if_changed(number):
                self._known_trees[number] = tree
                self.changed.add(number)
                copies.append([number, tree])
                self._add_unsent(copies)
                attached_bytes += self.encoder.attached_bytes
                if attached_bytes > self.encoder.max_bytes:
                    raise OutOfRoom

    def encode_object(self, value: Any, depth: int) -> Any:
        """The tree for anything but an immutable well-known value. A mutable one is shared from here on."""
        number = self._numbers.get(id(value))
        if number is None:
            if type(value) is not list and not is_mutable(type(value)) and not self.is_mutable(value):
                return self._tree_of(value, depth)
            number = self._next_number
            self._next_number += 2
            self._hold(number, value)
            self._unsent.append(number)
        return [tags.COPY, number]

    def _add_unsent(self, copies: list[Any]) -> None:
        """Add the contents of the values that have just been given numbers."""
        for number in self._unsent:  # which grows meanwhile, so that no depth of nesting recurses
            value = self._values[number]
            tree = (
                self.encoder.encode_by_value(value, list, 0)
                if type(value) is list
                else self._tree_of(value, 0)
            )
            self._known_trees[number] = tree
            copies.append([number, tree])
        self._unsent.clear()

    def _tree_of(self, value: Any, depth: int) -> Any:
        """A value's own tree: its contents if it can be copied, and otherwise its box."""
        kind = type(value)
        base = self.registered_base(value)
        contents = None
        if base is not None:
            try:
                contents = self.encoder.encode_by_value(value, base, depth)
            except UnsupportedValue:
                pass
            else:
                if kind is base:
                    return contents
        if not self.setup_classes.can_copy(kind, base):
            return self.box(value, contents, depth)
        if isinstance(value, enum.Enum):
            return [tags.MEMBER, path_of(kind), self.encoder.encode(value.value, depth + 1)]
        attributes = self.encoder.encode(tuple(attributes_of(value).items()), depth + 1)
        return [tags.INSTANCE, path_of(kind), attributes, contents]

    def _tree_if_changed(self, number: int) -> Any:
        """The tree of a shared value if the other side does not know it so, and otherwise None."""
        value = self._values[number]
        known_tree = self._known_trees[number]
        # A tree holds numbers and texts as they are, so a list of those needs no encoding to be compared.
        could_be_same = type(value) is list and len(value) + 1 == len(known_tree)
        if could_be_same and all(map(operator.is_, value, known_tree[1:])):
            self._wasted_items += len(value) // 4 + _ITEMS_PER_COMPARISON
            return None
        encoder = self.encoder
        encoder.items = encoder.attached_bytes = 0
        encoder.compare_with(known_tree)
        try:
            tree = self._tree_of(value, 0)
        finally:
            encoder.compare_with(None)
        if not are_same_trees(tree, known_tree):
            return tree
        if encoder.attached_bytes:
            self._known_trees[number] = tree  # whose snapshots may be newer
        self._wasted_items += encoder.items + _ITEMS_PER_COMPARISON
        self._wasted_items += encoder.attached_bytes // _ATTACHED_BYTES_PER_ITEM
        return None

    # Receiving

    def unpack(self, message: ValueMessage) -> None:
        """Update the shared values from a message, and turn its `Encoded` fields back into values.

        Raises `OutOfRoom` if they are too large to build, and the two sides then share nothing any more.
        A malformed message may raise any `Exception`.
        """
        if self.on_packed:
            self.on_packed(message)
        self.decoder.charged_bytes = self.decoder.library_depth = 0
        try:
            if message.copies:
                self._decode_copies(message.copies)
            fields = message.__dict__
            for name, tree in fields.items():
                if check := message.encoded_fields.get(name):
                    fields[name] = check(self.decoder.decode(tree))
        except (MemoryError, OutOfRoom):
            self._dropped += self._arrived_trees.keys()
            self._arrived_trees = {}
            self.drop_all()
            raise OutOfRoom from None
        if message.dropped:
            for number in self._values.keys() & message.dropped:
                self._remove(number)

    def _decode_copies(self, copies: Sequence[Any]) -> None:
        self._arrived_trees = dict(copies)
        self._being_decoded = set()
        for number, _ in reversed(copies):  # items before their containers
            if number in self._arrived_trees:
                self._decode_copy(number, 0)

    def decode_object(self, tree: list[Any], depth: int) -> Any:
        """The reverse of `encode_object`."""
        tag = tree[0]
        if tag == tags.COPY:
            _, number = tree
            if number not in self._values:
                self._decode_early(number, depth)
            value = self._values[number]
            # A table's builder copies its columns, so naming one array many times must not be free.
            if self.decoder.library_depth and _is_array(value):
                self.decoder.charge(value.nbytes)
            return value
        if tag in (tags.INSTANCE, tags.PROXY):
            _require_own_parts(tree)
        if tag == tags.MEMBER:
            _, class_name, value = tree
            return self.setup_classes.member(class_name, self.decoder.decode(value, depth + 1))
        if tag == tags.INSTANCE:
            _, class_name, *parts = tree
            decoded = [self.decoder.decode(part, depth + 1) for part in parts]
            return self.setup_classes.instance(class_name, *decoded)
        return self.unbox(tree, depth)

    def _decode_early(self, number: int, depth: int) -> None:
        """Make a value that is referred to before its turn.

        What can be filled in later starts empty, so that values may hold each other.
        """
        tree = self._arrived_trees[number]
        tag = tree[0]
        if tag in _EMPTY_CONTAINERS:
            self._hold(number, _EMPTY_CONTAINERS[tag]())
        elif tag == tags.INSTANCE:
            self._hold(number, self.decode_object(tree[:2], depth + 1))  # without attributes or contents
        elif tag == tags.PROXY:
            self._hold(number, self.decode_object(tree[:4], depth + 1))  # without contents
        else:
            self._decode_copy(number, depth + 1)

    def _decode_copy(self, number: int, depth: int) -> None:
        """Decode one of a message's `copies`, as a new shared value or into the one that we hold."""
        if type(number) is not int or number in self._being_decoded:
            raise BadMessage("a value that holds itself")
        self._being_decoded.add(number)
        value = self.decoder.decode(self._arrived_trees[number], depth)
        kind = type(value)
        # Builders copy such parts too, as `bytearray` does its bytes, and could be given one many times.
        if kind is not list and not is_mutable(kind) and registered_base(kind) is kind:
            raise BadMessage("a shared value that cannot change")
        if number not in self._values:
            self._hold(number, value)
        elif value is not self._values[number]:
            if number in self._known_trees:
                self.changed.add(number)
            self.overwrite(self._values[number], value)
        self._known_trees[number] = self._arrived_trees.pop(number)

    def overwrite(self, original: Any, changed: Any) -> None:
        """Make `original` equal to `changed` in place, so that all that refers to it sees the change."""
        base = self.registered_base(changed)
        contents = changed
        if type(changed) is not base:
            if type(changed) is not type(original) or not self.setup_classes.can_copy(type(changed), base):
                raise BadMessage("a value that changed its type")
            for name in attributes_of(original):
                object.__delattr__(original, name)
            set_attributes(original, attributes_of(changed))
            if base:
                self.encoder.items = self.encoder.attached_bytes = 0
                contents = self.decoder.decode(self.encoder.encode_by_value(changed, base, 0))
        if base:
            with contextlib.suppress(ValueError):  # an array cannot change its size here
                update_in_place(original, contents)

    # Ending the sharing. A value that is dropped lives on as a mere copy on each side.

    def drop_unused(self, message: ValueMessage) -> None:
        """Drop what only this table refers to. Name all that was dropped in a message that is about to go.

        This counts references, so the caller must have let go of the values that it has no more use for.
        """
        if self._values and not self._is_sync_paused():
            # Within a call, the other side may pass its large table to every callback.
            numbers = filter(self._is_ours, self._values) if self.is_nested else self._values
            for number in sorted(numbers):  # containers first, since that may free their items
                is_unused = sys.getrefcount(self._values[number]) <= _ONLY_IN_TABLE
                # A view changes with its array, although nothing else refers to the view itself.
                if is_unused and not (self._is_ours(number) and is_view_of_live_array(self._values[number])):
                    self.drop([number])
        if self._dropped:
            message.dropped = [*message.dropped, *self._dropped]
            self._dropped = []

    def _is_ours(self, number: int) -> bool:
        """Whether this side sent a value first."""
        return number % 2 == self._next_number % 2

    def drop(self, numbers: Iterable[int]) -> None:
        """Stop sharing these values. The other side hears of it in the next message."""
        for number in numbers:
            if number in self._values:
                self._remove(number)
                self._dropped.append(number)

    def drop_all(self) -> None:
        """Stop sharing every value."""
        self._unsent.clear()
        self.drop(list(self._values))

    def stop_tracking_unchanged(self) -> bool:
        """If the budget for syncs is spent, drop all that has never changed, and start a new budget.

        This is for between calls, when none of those values is an argument. Returns whether it has given up.
        """
        if not self._is_over_budget():
            return False
        never_changed = self._known_trees.keys() - self.changed
        self.drop([number for number in never_changed if not self._tree_if_changed(number)])
        self.reset_sync_budget()
        return True

    def reset_sync_budget(self) -> None:
        """Forget how much has been compared in vain."""
        self._wasted_items = 0
        self._syncs = 0

    def _is_over_budget(self) -> bool:
        return self._wasted_items > _MAX_WASTED_ITEMS and self._syncs > _MAX_SYNCS

    def _is_sync_paused(self) -> bool:
        """Within a call nothing can be dropped for being unchanged, so syncing waits for its end instead."""
        return self.is_nested and self._is_over_budget()

    def _hold(self, number: int, value: Any) -> None:
        self._values[number] = value
        self._numbers[id(value)] = number

    def _remove(self, number: int) -> None:
        value = self._values.pop(number)
        self._numbers.pop(id(value), None)
        self._known_trees.pop(number, None)


def _is_array(value: object) -> bool:
    """Whether a value is one of NumPy's or pandas' own arrays."""
    kind = type(value)
    return registered_base(kind) is kind and hasattr(kind, "nbytes")


def _require_own_parts(tree: list[Any]) -> None:
    """Refuse an object whose contents are a shared value. They are copied, and could be named many times."""
    for part in tree:
        if type(part) is list and part[:1] == [tags.COPY]:
            raise BadMessage("shared contents")
