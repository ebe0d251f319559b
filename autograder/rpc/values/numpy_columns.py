"""A table's long column of objects, such as texts or dates, as one attachment.

A column with many repeats goes as a run of its distinct values, in the order of their first rows, with a code
for each row. Any other goes as a run of all its rows. Which it is depends on the values alone, since both
processes must encode an equal column alike.
"""

from datetime import date
from typing import Any

import numpy as np

from autograder.sandbox.channel import Attachment

from .attachments import Bulk
from .registry import Reduced
from .runs import POINTER_BYTES, code_dtype, pack_run, split_missing, unpack_run, with_missing

_SAMPLE_ROWS = 10_000
_MAX_DISTINCT_SHARE = 0.97  # of the sample. Above it, codes would save less than they cost.


def object_array(elements: Any) -> Any:
    """Make a one-dimensional array of objects. Unlike `np.array`, this does not look into the elements."""
    return np.fromiter(elements, object, len(elements))


def _addresses(objects: Any) -> Any:
    """View a contiguous array of objects as their ids."""
    return np.frombuffer(objects, np.intp)


class BulkColumn(Bulk):
    """A one-dimensional array of objects. It arrives as an attachment if it is a run, or else as a tuple."""

    def __init__(self, objects: Any) -> None:
        self.min_size = len(objects) * POINTER_BYTES
        self._objects = objects

    def pack(self, room: int, previous: Attachment | None) -> Attachment | Reduced:
        objects = np.ascontiguousarray(self._objects)
        known = previous.source if previous else None
        # The items of a run are immutable, and the snapshot keeps their addresses from being used again.
        if previous and type(known) is np.ndarray and np.array_equal(_addresses(known), _addresses(objects)):
            return previous
        snapshot = objects.copy()
        run = pack_column(snapshot, room)
        if run is None:
            return self.pack_otherwise(snapshot, room)
        run.source = snapshot
        return run

    def pack_otherwise(self, objects: Any, room: int) -> Attachment | Reduced:
        """What to send for a column that is no run."""
        return Reduced("tuple", tuple(objects.tolist()))


def pack_column(objects: Any, room: int) -> Attachment | None:
    """Pack a contiguous array of objects, or return None if they are no run."""
    if not _has_many_repeats(objects):
        return pack_run(objects.tolist(), room)

    import pandas as pd

    # Equal values are mostly one object, and addresses are far quicker to tell apart than texts.
    object_codes, addresses = pd.factorize(_addresses(objects))
    rows = np.empty(len(addresses), np.intp)
    rows[object_codes] = np.arange(len(objects))
    split = split_missing(objects[rows].tolist())
    if split is None:
        return None
    values = with_missing(list(split.present), split.markers)
    distinct = list(dict.fromkeys(values))
    code_of = dict(zip(distinct, range(len(distinct)), strict=True))
    value_codes = np.fromiter(map(code_of.__getitem__, values), code_dtype(len(distinct)), len(values))
    return pack_run(distinct, room, codes=value_codes.take(object_codes).tobytes())


def _has_many_repeats(objects: Any) -> bool:
    """Whether a sample has texts or dates that repeat. Floats get no codes, since 0.0 equals -0.0."""
    step = len(objects) // _SAMPLE_ROWS | 1
    split = split_missing(objects[::step].tolist())
    if split is None or not split.present or type(split.present[0]) not in (str, date):
        return False
    return len(set(split.present)) < len(split.present) * _MAX_DISTINCT_SHARE


def unpack_column(run: Attachment) -> tuple[Any, Any]:
    """A run's items as an array of objects, and its codes or else None. `take` checks their range."""
    items = object_array(unpack_run(run))
    *_, codes = run.sections
    return items, np.frombuffer(codes, code_dtype(len(items))) if codes else None


def build_column(run: Attachment) -> Any:
    """The array of objects that a run stands for."""
    items, codes = unpack_column(run)
    run.source = items if codes is None else items.take(codes)
    return run.source.copy()
