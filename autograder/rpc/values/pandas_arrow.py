"""pandas' arrays that are kept in Arrow's buffers. pyarrow is imported only when one crosses.

Numbers, booleans and times go as two NumPy arrays: the values, and which of them are missing. Many texts, or
strings of bytes, go as an attachment with three sections:

    data        the texts in UTF-8, end to end
    offsets     where each starts in the data, and last where they end, as 64-bit integers
    validity    if any is missing, a bit for each row that is set if it is present

Arrow's own readers never see the other process's bytes. An array is put together from these buffers, and then
validated in full.
"""

from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from autograder.sandbox.channel import Attachment

from .attachments import ARROW_TEXTS, Bulk, BulkItems
from .limits import MIN_ATTACHED_ITEMS
from .pandas_arrays import checked_copy, register_array
from .registry import inline
from .validation import ANY, checked_builder, require, require_types

_TEXT_TYPES = ("string", "large_string", "binary")
_OFFSET_BYTES = 8


def _with_wide_offsets(arrow_type: Any) -> Any:
    import pyarrow

    return pyarrow.large_binary() if arrow_type == pyarrow.binary() else pyarrow.large_string()


class BulkArrowTexts(Bulk):
    """A `pyarrow.ChunkedArray` of texts."""

    def __init__(self, texts: Any) -> None:
        self.min_size = texts.nbytes
        self._texts = texts

    def pack(self, room: int, previous: Attachment | None) -> Attachment:
        import pyarrow

        known: Any = previous.source if previous else None
        is_known = type(known) is pyarrow.ChunkedArray and (known is self._texts or known.equals(self._texts))
        if previous and is_known:  # Arrow's arrays are immutable, so they are their own snapshots.
            return previous

        texts = self._texts.cast(_with_wide_offsets(self._texts.type))
        validity = b""
        if texts.null_count:
            validity = np.packbits(texts.is_valid().to_numpy(), bitorder="little").tobytes()
            texts = texts.fill_null("")  # A missing text may still have bytes, which must not count.
        whole = texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
        _, offset_buffer, data_buffer = whole.buffers()
        offsets = np.frombuffer(offset_buffer, np.int64, len(whole) + 1, whole.offset * _OFFSET_BYTES)
        data = bytes(memoryview(data_buffer or b"")[offsets[0] : offsets[-1]])
        if offsets[0]:
            offsets = offsets - offsets[0]
        attachment = Attachment(ARROW_TEXTS, data, offsets.tobytes(), validity)
        attachment.source = self._texts
        return attachment


def build_arrow_texts(attachment: Attachment, arrow_type: Any) -> Any:
    """The `pyarrow.ChunkedArray` of this type that an attachment stands for."""
    import pyarrow

    require(attachment.kind == ARROW_TEXTS, "bad texts")
    data, offset_bytes, validity = attachment.sections
    offsets = np.frombuffer(offset_bytes, np.int64)
    row_count = len(offsets) - 1
    require(offsets[0] == 0 and offsets[-1] == len(data), "bad offsets")
    require((offsets[:-1] <= offsets[1:]).all(), "bad offsets")
    require(len(validity) in (0, (row_count + 7) // 8), "bad validity")
    buffers = [
        pyarrow.py_buffer(validity) if validity else None,
        *map(pyarrow.py_buffer, (offset_bytes, data)),
    ]
    texts = pyarrow.Array.from_buffers(_with_wide_offsets(arrow_type), row_count, buffers)
    if not data.isascii():
        texts.validate(full=True)
    attachment.source = pyarrow.chunked_array([texts.cast(arrow_type)])
    return attachment.source


def _plain_type(arrow_type: Any) -> Any:
    """The type with the same bits that NumPy has too: an integer for a date, a time or a duration."""
    import pyarrow

    if pyarrow.types.is_temporal(arrow_type):
        return pyarrow.type_for_alias(f"int{arrow_type.bit_width}")
    return arrow_type


def _reduce_arrow(array: Any) -> tuple[Any, ...]:
    dtype = inline(array.dtype)
    values = array.__arrow_array__()
    name = str(values.type)
    if name in _TEXT_TYPES and len(values) >= MIN_ATTACHED_ITEMS:
        return dtype, BulkArrowTexts(values)
    if name in (*_TEXT_TYPES, "null"):
        return dtype, BulkItems(len(values), values.to_pylist)
    plain = values.combine_chunks().view(_plain_type(values.type))
    filled = plain.fill_null(False if name == "bool" else 0)
    is_missing = plain.is_null()
    return dtype, *(inline(part.to_numpy(zero_copy_only=False)) for part in (filled, is_missing))


def _build_arrow(dtype: Any, contents: Any, is_missing: Any = None) -> Any:
    import pyarrow

    arrow_type = dtype.pyarrow_dtype
    if type(contents) is Attachment:
        require(str(arrow_type) in _TEXT_TYPES, "bad column")
        values = build_arrow_texts(contents, arrow_type)
    elif type(contents) is tuple:
        require_types(contents, {NoneType, str, bytes})
        values = pyarrow.array(contents, arrow_type)
    else:
        require_types([contents, is_missing], np.ndarray)
        plain = pyarrow.array(checked_copy(contents, "biuf"), mask=checked_copy(is_missing, "b"))
        require(plain.type == _plain_type(arrow_type), "bad column")
        values = plain.view(arrow_type)
        values.validate(full=True)
    return pd.arrays.ArrowExtensionArray(values)


register_array(
    [pd.arrays.ArrowExtensionArray],
    reducer=_reduce_arrow,
    builder=checked_builder(_build_arrow, pd.ArrowDtype, ANY, rest=np.ndarray),
)
