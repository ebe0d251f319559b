"""Settling the conflicts that git has left in a file, all for the same side.

>>> text = b"a\\n<<<<<<< HEAD\\nours\\n=======\\ntheirs\\n>>>>>>> main\\nz"
>>> resolve_conflicts(text, Side.OURS), resolve_conflicts(text, Side.THEIRS)
(b'a\\nours\\nz', b'a\\ntheirs\\nz')
"""

import re
from enum import Enum

from autograder.errors import Unreadable

MAX_MARKERS = 100_000

# A line of seven or more of one sign. "|" begins the common ancestor's section, which is never wanted.
_MARKER = re.compile(rb"^(?:([<|>])\1{6,}+(?: [^\n]*+)?|(=)={6,}+)\r?(?:\n|\Z)", re.MULTILINE)
_OPENS = b"<"
_CLOSES = b">"


class Side(Enum):
    """A side of a conflict, by the sign of the marker that begins its section."""

    OURS = b"<"
    THEIRS = b"="


def has_conflict(data: bytes) -> bool:
    """Whether each of git's three markers starts some line."""
    markers = (b"<<<<<<<", b"=======", b">>>>>>>")
    return all(data.startswith(marker) or b"\n" + marker in data for marker in markers)


def resolve_conflicts(data: bytes, side: Side) -> bytes:
    """Return `data` with every conflict, nested ones included, settled for one side."""
    kept = []
    position = 0
    sections: list[bytes] = []  # for each open conflict, the sign that began its current section
    unwanted = 0  # how many of those are not of `side`
    for count, marker in enumerate(_MARKER.finditer(data)):
        if count > MAX_MARKERS:
            raise Unreadable(f"holds more than the limit of {MAX_MARKERS:,} git conflict markers.")
        sign = marker[1] or marker[2]
        if sign != _OPENS and not sections:
            continue  # outside a conflict it is text, such as the line under a heading
        if not unwanted:
            kept.append(data[position : marker.start()])
        position = marker.end()
        if sign != _OPENS:
            ended = sections.pop()
            if ended != side.value:
                unwanted -= 1
        if sign != _CLOSES:
            sections.append(sign)
            if sign != side.value:
                unwanted += 1
    kept.append(data[position:])
    return b"".join(kept)
