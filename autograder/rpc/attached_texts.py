"""Searching and changing the texts in an attachment, without making a string of each.

The checker must know what text the student's process has sent, also when it is one row in a million. All of
these may be given an attachment that is forged, and that no builder has checked yet.

>>> from autograder.rpc.values.runs import pack_run, unpack_run
>>> run = pack_run(["a.csv", "b.csv"], room=1000)
>>> has_text(run, "b.csv"), has_text(run, "csv")
(True, False)
>>> unpack_run(with_text_replaced(run, "csv", "json"))
['a.json', 'b.json']
"""

import bisect
import contextlib
import re

from autograder.rpc.values.attachments import ARROW_TEXTS, RAW, size_of
from autograder.rpc.values.runs import TEXTS, code_dtype, unpack_run
from autograder.sandbox.channel import Attachment

_TEXT_KINDS = (TEXTS, ARROW_TEXTS)  # The first section of each has the texts, in UTF-8.


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def may_hold_texts(attachment: Attachment) -> bool:
    """Whether it holds texts, or bytes that a test could decode."""
    return bool(attachment.sections) and attachment.kind in (*_TEXT_KINDS, RAW)


def has_text(attachment: Attachment, text: str) -> bool:
    """Whether `text` is the whole of one of the texts in an attachment of texts."""
    data = attachment.sections[0]
    wanted = _encoded(text)
    if attachment.kind == TEXTS:
        separator = data[:1]
        return separator not in wanted and separator + wanted + separator in data

    with contextlib.suppress(IndexError, TypeError):  # Its builder has refused it.
        offsets = memoryview(attachment.sections[1]).cast("q")
        start = data.find(wanted)
        while start >= 0:
            next_row = bisect.bisect_right(offsets, start)
            if offsets[next_row - 1] == start and offsets[next_row] == start + len(wanted):
                return True
            start = data.find(wanted, max(offsets[next_row], start + 1))
    return False


def texts_in_order(attachment: Attachment, max_length: int) -> str:
    """The rows of an attachment of texts as one text, of which this gives at most the first so many bytes."""
    data = attachment.sections[0]
    if attachment.kind == TEXTS and attachment.sections[-1]:
        # Where the rows are too many or are forged, the distinct texts must do.
        with contextlib.suppress(Exception):
            size_of(attachment, max_length)
            return _rows_joined(attachment)
    return data[: max(max_length, 0)].decode("utf-8", "ignore")


def _rows_joined(column: Attachment) -> str:
    import numpy as np

    texts = [item if type(item) is str else "" for item in unpack_run(column)]
    codes = np.frombuffer(column.sections[-1], code_dtype(len(texts)))
    return "".join(map(texts.__getitem__, codes.tolist()))


def with_text_replaced(attachment: Attachment, old: str, new: str) -> Attachment:
    """An attachment with `new` in the place of `old` in each of its texts. Any other kind stays as it is."""
    if attachment.kind not in _TEXT_KINDS or not attachment.sections:
        return attachment
    data, *others = attachment.sections
    old_bytes = _encoded(old)
    new_bytes = _encoded(new)
    if old_bytes not in data:
        return attachment
    if attachment.kind == ARROW_TEXTS:
        import numpy as np

        offsets = np.frombuffer(others[0], np.int64)
        starts = np.fromiter((match.start() for match in re.finditer(re.escape(old_bytes), data)), np.int64)
        growth = np.searchsorted(starts, offsets) * (len(new_bytes) - len(old_bytes))
        others[0] = (offsets + growth).tobytes()
    return Attachment(attachment.kind, data.replace(old_bytes, new_bytes), *others)
