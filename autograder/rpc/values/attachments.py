"""The large parts of a value, which cross as bytes beside the JSON.

In a tree, such a part is a leaf of the class `Attachment`. Its kind says what the sections hold:

    RAW             bytes, such as an array's memory
    ARROW_TEXTS     a column of texts, as Arrow lays it out. See `pandas_arrow`.
    any other       a run of plain items, such as floats or texts. See `runs`.

An attachment's *size* is about the memory that it takes once it is built, with each repeated text counted
again. Both sides measure it by `size_of` before they build anything, and hold the sum for a message to
`Limits.value_bytes`.

A reducer does not make an attachment itself. It returns a `Bulk`, which does no work until the encoder has
said how much room is left, and what the same part was when it last crossed. So a value over the limit is
never copied, and one that has not changed is only compared.
"""

import marshal
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from autograder.sandbox.channel import Attachment

from .errors import OutOfRoom
from .registry import Reduced
from .runs import POINTER_BYTES, size_of_run

RAW = "raw"
ARROW_TEXTS = "arrow texts"


class Bulk:
    """A part of a value that may be large, and has not been read yet."""

    min_size = 0  # a lower bound that costs nothing to know

    def pack(self, room: int, previous: Attachment | None) -> Attachment | Reduced:
        """Return an attachment, or else the parts to encode in its place.

        `previous` was in this place when the value last crossed. Return it if it is sure to be the same.
        """
        raise NotImplementedError


class BulkBytes(Bulk):
    """Many bytes. They arrive as `bytes`."""

    def __init__(self, size: int, read: Callable[[], Any]) -> None:
        """`read` gives them as a contiguous buffer."""
        self.min_size = size
        self._read = read

    def pack(self, room: int, previous: Attachment | None) -> Attachment:
        buffer = self._read()
        if previous and previous.kind == RAW:
            [known] = previous.sections
            # Unlike `==`, this compares with any buffer at the speed of memory.
            if len(known) == self.min_size and known.startswith(buffer):
                return previous
        return Attachment(RAW, bytes(buffer))


class BulkItems(Bulk):
    """Many objects. They arrive as a tuple."""

    def __init__(self, count: int, read: Callable[[], Iterable[Any]]) -> None:
        self.min_size = count * POINTER_BYTES
        self._read = read

    def pack(self, room: int, previous: Attachment | None) -> Reduced:
        return Reduced("tuple", tuple(self._read()))


def padding(size: int) -> bytes | Bulk:
    """Zeros to send with a value that is short to describe, so that its size counts towards the limit."""
    return BulkBytes(size, lambda: bytes(size)) if size else b""


def size_of(attachment: Attachment, room: int) -> int:
    """Measure an attachment, which may be forged. Raises `OutOfRoom` if that is more than `room`."""
    if not attachment.sections:
        raise MemoryError
    if attachment.size is None:
        if attachment.kind in (RAW, ARROW_TEXTS):
            attachment.size = sum(map(len, attachment.sections))
        else:
            attachment.size = size_of_run(attachment, room)
    if attachment.size > room:
        raise OutOfRoom
    return attachment.size


def attachments_in(tree: Any) -> Iterator[Attachment]:
    """The attachments of a tree, in order."""
    if type(tree) is Attachment:
        yield tree
    elif type(tree) is list:
        for part in tree:
            if type(part) is list or type(part) is Attachment:
                yield from attachments_in(part)


def are_same_trees(tree: Any, other: Any) -> bool:
    """Compare two trees. Unlike `==`, this tells 1 from 1.0 and takes NaN for itself."""
    try:
        return marshal.dumps(tree, 2) == marshal.dumps(other, 2)
    except ValueError:  # One of them has an attachment.
        if type(tree) is list and type(other) is list:
            return len(tree) == len(other) and all(map(are_same_trees, tree, other))
        return type(tree) is Attachment and tree == other
