"""The two sides of a text that git left with conflict markers."""

import re

from autograder.errors import Unreadable

MOST_MARKERS = 100_000

_MARKER = re.compile(rb"^(?:([<|>])\1{6,}+(?: [^\n]*+)?|(=)={6,}+)\r?(?:\n|\Z)", re.MULTILINE)


def has_conflict(data: bytes) -> bool:
    return all(data.startswith(mark) or b"\n" + mark in data for mark in (b"<" * 7, b"=" * 7, b">" * 7))


def one_side(data: bytes, ours: bool) -> bytes:
    """`data` with every conflict, nested ones included, settled for the same side."""
    wanted = b"<" if ours else b"="
    kept, position = [], 0
    sections: list[bytes] = []  # for each open conflict, the marker that began its current section
    unwanted = 0
    for count, marker in enumerate(_MARKER.finditer(data)):
        if count > MOST_MARKERS:
            raise Unreadable(f"holds more than the limit of {MOST_MARKERS:,} git conflict markers.")
        kind = marker[1] or marker[2]
        if kind != b"<" and not sections:
            continue
        if not unwanted:
            kept.append(data[position : marker.start()])
        position = marker.end()
        if kind != b"<":
            unwanted -= sections.pop() != wanted
        if kind != b">":
            sections.append(kind)
            unwanted += kind != wanted
    return b"".join([*kept, data[position:]])
