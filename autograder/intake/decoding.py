"""From the bytes of a notebook file to JSON, in bounded time and memory."""

import codecs
import json
import re
from contextlib import suppress
from itertools import accumulate
from typing import Any

from autograder.course.additions import without_bulk
from autograder.errors import NotANotebook, Unreadable
from autograder.notes import Notes
from autograder.sandbox.limits import MB

MOST_DEPTH = 400
MOST_VALUES = 1_000_000
MOST_CONTENT_MB = 16  # of everything but outputs: decoded, it can take eight times as much
MOST_MARKERS = 100_000
_SHORTEST_BULK = 10_000  # bytes in one string

_MARKER = re.compile(rb"^(?:([<|>])\1{6,}+(?: [^\n]*+)?|(=)={6,}+)\r?(?:\n|\Z)", re.MULTILINE)
_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+(?:"|\\?\Z)'
_STRINGS = re.compile(_STRING, re.DOTALL)
_NEXT_BRACKET = re.compile(rb'[^"\[\]]*+(?:' + _STRING + rb'[^"\[\]]*+)*+([\[\]]|\Z)', re.DOTALL)
_OUTPUTS = re.compile(rb'"outputs"\s*+:\s*+\[')
_LARGE_PICTURE = re.compile(rb'(?:(?<=")|(?<=;base64,))[A-Za-z0-9+/=]{65536,}+')
# A comma before a closing bracket, or a non-breaking space, outside the strings.
_STRAY = re.compile(b"(" + _STRING + rb")|,(?=\s*+[\]}])|\xc2?\xa0", re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
_DECODER = json.JSONDecoder(strict=False, parse_int=float)  # int() refuses very long numbers
_AGAIN = "Download the notebook from Jupyter as .ipynb and hand it in again."
_OTHER_KINDS = (
    (rb"%PDF", "a PDF"),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive or an Office document"),
    (rb"\x1f\x8b|Rar!|7z\xbc\xaf", "a compressed archive"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "a picture"),
    (rb"\{\\rtf", "a rich text document"),
    (rb"(?i)<(!doctype|html|head|body|meta|\?xml|!--)", "a web page (HTML)"),
    (rb"version https://git-lfs", "a Git LFS pointer"),
    (rb"(?sm)(?![{\[<]).*?^(#!|# In\[|# %%|import \w|from [\w.]+ import|def \w|\w+ = )", "a Python script"),
)


def as_utf8(data: bytes, notes: Notes) -> bytes:
    """Undo UTF-16, UTF-32 and a byte-order mark. Bytes of Windows-1252 stay for `load_json`."""
    encoding = json.detect_encoding(data) if data[:4].strip(b"\0") else "utf-8"
    if encoding == "utf-8-sig":
        notes.note("encoding", "The file began with a byte-order mark, which was ignored.")
    elif encoding != "utf-8":
        notes.note("encoding", f"The file was saved as {encoding[:6].upper()} and was converted.")
        decoder, view = codecs.getincrementaldecoder(encoding)("replace"), memoryview(data)
        data = b"".join(decoder.decode(view[at : at + MB]).encode() for at in range(0, len(data), MB))
    return data.removeprefix(codecs.BOM_UTF8).strip(b"\0\x1a \t\r\n")


def refuse_other_kinds(data: bytes) -> None:
    if not data:
        raise NotANotebook(f"is empty. {_AGAIN}")
    for pattern, kind in _OTHER_KINDS:
        if re.match(pattern, data[:4096]):
            raise NotANotebook(f"is {kind}, not a notebook. {_AGAIN}")
    if not data.startswith((b"{", b"[", b"<<<<<<<")):
        raise NotANotebook(f"is not a notebook: it does not hold JSON. {_AGAIN}")


def load_json(data: bytes, notes: Notes) -> Any:
    if len(data) > MB:
        data = _without_outputs(data)
    if len(data) > MOST_CONTENT_MB * MB:
        data = _STRINGS.sub(_without_our_bulk, data, count=MOST_VALUES)
    if len(data) > MOST_CONTENT_MB * MB:
        data = _LARGE_PICTURE.sub(b"", data)
        text = f"The notebook holds over {MOST_CONTENT_MB} MB, so its large pictures were left out."
        notes.flag_for_review("pictures_left_out", text)
    if len(data) > MOST_CONTENT_MB * MB:
        raise Unreadable(f"holds more than the limit of {MOST_CONTENT_MB} MB apart from its outputs.")
    _check_shape(data)
    try:
        return _decode(data, notes)
    except json.JSONDecodeError as error:
        cut = not data.endswith(b"}") or error.pos >= len(error.doc) or error.msg.startswith("Unterminated")
        cause = "is cut off (truncated) before its end" if cut else f"is not valid JSON ({error.msg})"
    if not cut:
        try:
            value = _decode(_STRAY.sub(rb"\1", _without_outputs(data), count=2 * MOST_VALUES), notes)
        except json.JSONDecodeError:
            pass
        else:
            text = "The file's JSON was broken outside the text of its cells, and was mended."
            notes.note("json_mended", text)
            return value
    raise Unreadable(f"{cause}. {_AGAIN}")


def _without_our_bulk(string: re.Match[bytes]) -> bytes:
    """What `release` packed into a single file is never graded, so it does not count against the student."""
    if len(string[0]) < _SHORTEST_BULK:
        return string[0]
    with suppress(ValueError):
        text = _DECODER.decode(string[0].decode())
        if (shorter := without_bulk(text)) != text:
            return json.dumps(shorter).encode()
    return string[0]


def _decode(data: bytes, notes: Notes) -> Any:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        # Byte by byte, since an editor may have written only its own changes in Windows-1252.
        # That is too slow for a large file.
        if len(data) < MB:
            text = data.decode("utf-8", "surrogateescape").translate(_WINDOWS_1252)
        else:
            text = data.decode("cp1252", "replace")
        notes.note("encoding", "The file was not saved as UTF-8, and was read as Windows-1252.")
    try:
        value, end = _DECODER.raw_decode(text)
    except RecursionError:
        raise _too_deep() from None
    if text.find('"source"', end) >= 0:
        text = "The file holds more cells after the end of the notebook. They were not graded."
        notes.flag_for_review("cells_after_end", text)
    elif end < len(text):
        notes.note("json_mended", "Stray text after the end of the notebook was ignored.")
    return value


def _without_outputs(data: bytes) -> bytes:
    """Outputs are never graded, and parsing millions of printed lines would take gigabytes."""
    kept, position, steps = [], 0, 0
    while start := _OUTPUTS.search(data, position):
        kept.append(data[position : start.end()])
        depth = 1
        for bracket in _NEXT_BRACKET.finditer(data, start.end()):
            depth += 1 if bracket[1] == b"[" else -1
            steps += 1
            if depth > MOST_DEPTH:
                raise _too_deep()
            if steps > MOST_VALUES:
                raise _too_many()
            if not depth:
                break
        position = bracket.start(1)
        if data.find(b'"cell_type"', start.end(), position) >= 0:
            return data  # unbalanced brackets or quotes would swallow the next cell
    return b"".join([*kept, data[position:]])


def _check_shape(data: bytes) -> None:
    if len(data) < MOST_VALUES and data.count(b"[") + data.count(b"{") <= MOST_DEPTH:
        return
    bare, strings = _STRINGS.subn(b"", data, count=MOST_VALUES)
    brackets = bare.translate(None, _NOT_BRACKETS)
    steps = (1 if bracket in b"[{" else -1 for bracket in brackets[: 2 * MOST_VALUES])
    if strings < MOST_VALUES and max(accumulate(steps), default=0) > MOST_DEPTH:
        raise _too_deep()
    if max(strings, len(brackets) // 2 + bare.count(b",")) >= MOST_VALUES:
        raise _too_many()


def _too_deep() -> Unreadable:
    return Unreadable(f"is nested more deeply than the limit of {MOST_DEPTH} levels. {_AGAIN}")


def _too_many() -> Unreadable:
    return Unreadable(
        f"holds more than the limit of {MOST_VALUES:,} JSON values. Clear its outputs and hand it in again."
    )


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
