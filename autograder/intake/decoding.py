"""From the bytes of a notebook file to JSON, in bounded time and memory.

Most of a large notebook is its outputs, which are never graded. So the file stays bytes for as long as it
can: patterns cut out what is not needed and measure the rest, and only that is decoded and parsed.

>>> _without_outputs(b'{"outputs": [{"text": ["a ] in a string"]}], "source": "x"}')
b'{"outputs": [], "source": "x"}'

The message of each `Unreadable` here goes on from the name of the file.
"""

import codecs
import json
import re
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

from autograder.course.additions import without_packed_data
from autograder.errors import NotANotebook, Unreadable
from autograder.notes import Notes
from autograder.sandbox.limits import MB
from autograder.text import decode

MAX_DEPTH = 400
MAX_VALUES = 1_000_000
MAX_CONTENT_MB = 16  # of everything but outputs: decoded, it can take eight times as much
PADDING = b"\0\x1a \t\r\n"  # what editors and interrupted writes leave around a file
_MIN_PACKED_BYTES = 10_000  # a shorter string holds nothing that `release` packed
_MAX_BYTE_ORDER_MARK = 4  # bytes

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+(?:"|\\?\Z)'  # of JSON, which may be cut off
_STRINGS = re.compile(_STRING, re.DOTALL)
# Up to the next square bracket outside the strings, or to the end.
_NEXT_BRACKET = re.compile(rb'[^"\[\]]*+(?:' + _STRING + rb'[^"\[\]]*+)*+([\[\]]|\Z)', re.DOTALL)
_OUTPUTS = re.compile(rb'"outputs"\s*+:\s*+\[')
_LARGE_PICTURE = re.compile(rb'(?:(?<=")|(?<=;base64,))[A-Za-z0-9+/=]{65536,}+')
# A comma before a closing bracket, or a non-breaking space, outside the strings. Group 1 is a string to keep.
_STRAY = re.compile(b"(" + _STRING + rb")|,(?=\s*+[\]}])|\xc2?\xa0", re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_PARSER = json.JSONDecoder(strict=False, parse_int=float)  # int() refuses very long numbers

_HAND_IN_AGAIN = "Download the notebook from Jupyter as .ipynb and hand it in again."
_OTHER_FILE_TYPES = (
    (rb"%PDF", "a PDF"),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive or an Office document"),
    (rb"\x1f\x8b|Rar!|7z\xbc\xaf", "a compressed archive"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "a picture"),
    (rb"\{\\rtf", "a rich text document"),
    (rb"(?i)<(!doctype|html|head|body|meta|\?xml|!--)", "a web page (HTML)"),
    (rb"version https://git-lfs", "a Git LFS pointer"),
    (rb"(?sm)(?![{\[<]).*?^(#!|# In\[|# %%|import \w|from [\w.]+ import|def \w|\w+ = )", "a Python script"),
)
_JSON_WITH_NULS = re.compile(rb"[{\[<]\0+[^\0]\0")  # as UTF-16 and UTF-32 look when they are read as bytes


class Document(NamedTuple):
    """The JSON value of a file."""

    value: Any
    is_unicode: bool  # False if anything but outputs had to be read as Windows-1252, and may be misread


def without_byte_order_mark(data: bytes, notes: Notes) -> bytes:
    """Return a file without its mark and padding, and in UTF-8 if the mark was that of UTF-16 or UTF-32.

    The patterns of this module can then be used on it. Bytes of Windows-1252 stay for `load_json`.
    """
    encoding = decode(data[:_MAX_BYTE_ORDER_MARK]).marked_as
    if encoding == "utf-8":
        notes.note("encoding", "The file began with a byte-order mark, which was ignored.")
    elif encoding:
        name = encoding.upper().removesuffix("LE").removesuffix("BE")
        decoded = decode(data)
        if decoded.encoding != encoding:
            raise Unreadable(f"was saved as {name}, and is cut off (truncated) or damaged. {_HAND_IN_AGAIN}")
        notes.note("encoding", f"The file was saved as {name} and was converted.")
        data = decoded.text.encode()
    return data.removeprefix(codecs.BOM_UTF8).strip(PADDING)


def refuse_other_file_types(data: bytes) -> None:
    """Raise `Unreadable`, saying what the file is, unless it starts as JSON or as a git conflict does."""
    if not data:
        raise NotANotebook(f"is empty. {_HAND_IN_AGAIN}")
    for pattern, file_type in _OTHER_FILE_TYPES:
        if re.match(pattern, data[:4096]):
            raise NotANotebook(f"is {file_type}, not a notebook. {_HAND_IN_AGAIN}")
    if _JSON_WITH_NULS.match(data):
        raise Unreadable(f"seems to be saved as UTF-16 or UTF-32 without a byte-order mark. {_HAND_IN_AGAIN}")
    if not data.startswith((b"{", b"[", b"<<<<<<<")):
        raise NotANotebook(f"is not a notebook: it does not hold JSON. {_HAND_IN_AGAIN}")


def load_json(data: bytes, notes: Notes) -> Document:
    """Parse a notebook's JSON, mending small faults. Its outputs may be left out. Raises `Unreadable`."""
    data = _within_size_limit(data, notes)
    _check_depth_and_count(data)
    try:
        return _parse(data, notes)
    except json.JSONDecodeError as error:
        if _is_cut_off(data, error):
            raise Unreadable(f"is cut off (truncated) before its end. {_HAND_IN_AGAIN}") from None
        fault = error.msg

    mended = _STRAY.sub(rb"\1", _without_outputs(data), count=2 * MAX_VALUES)
    try:
        document = _parse(mended, notes)
    except json.JSONDecodeError:
        raise Unreadable(f"is not valid JSON ({fault}). {_HAND_IN_AGAIN}") from None
    notes.note("json_mended", "The file's JSON was broken outside the text of its cells, and was mended.")
    return document


def _is_cut_off(data: bytes, error: json.JSONDecodeError) -> bool:
    return not data.endswith(b"}") or error.pos >= len(error.doc) or error.msg.startswith("Unterminated")


def _within_size_limit(data: bytes, notes: Notes) -> bytes:
    """Leave ever more out of a large file, starting with what is never graded, until the rest fits."""
    limit = MAX_CONTENT_MB * MB
    if len(data) > MB:
        data = _without_outputs(data)
    if len(data) > limit:
        data = _STRINGS.sub(_without_packed_files, data, count=MAX_VALUES)
    if len(data) > limit:
        data = _LARGE_PICTURE.sub(b"", data)
        text = f"The notebook holds over {MAX_CONTENT_MB} MB, so its large pictures were left out."
        notes.flag_for_review("pictures_left_out", text)
    if len(data) > limit:
        raise Unreadable(f"holds more than the limit of {MAX_CONTENT_MB} MB apart from its outputs.")
    return data


def _without_packed_files(match: re.Match[bytes]) -> bytes:
    """Return a JSON string without what `release` packed into it, which is not the student's fault."""
    string = match[0]
    if len(string) < _MIN_PACKED_BYTES:
        return string
    with suppress(ValueError):
        text = _PARSER.decode(string.decode())  # a string that we packed is valid UTF-8
        shorter = without_packed_data(text)
        if shorter != text:
            return json.dumps(shorter).encode()
    return string


def _parse(data: bytes, notes: Notes) -> Document:
    """Decode and parse JSON, which may be followed by other text. Raises `json.JSONDecodeError`."""
    decoded = decode(data)
    if not decoded.is_unicode:
        notes.note("encoding", "The file was not saved as UTF-8, and was read as Windows-1252.")
        # One encoding holds for all that is decoded, so a stray byte in an output would garble the cells.
        decoded = decode(_without_outputs(data))
    try:
        value, end = _PARSER.raw_decode(decoded.text)
    except RecursionError:
        raise _too_deep() from None
    if decoded.text.find('"source"', end) >= 0:
        text = "The file holds more cells after the end of the notebook. They were not graded."
        notes.flag_for_review("cells_after_end", text)
    elif end < len(decoded.text):
        notes.note("json_mended", "Stray text after the end of the notebook was ignored.")
    return Document(value, decoded.is_unicode)


def _without_outputs(data: bytes) -> bytes:
    """Empty each list of outputs, since parsing millions of printed lines would take gigabytes."""
    kept = []
    position = 0
    brackets_seen = 0
    while opening := _OUTPUTS.search(data, position):
        kept.append(data[position : opening.end()])
        depth = 1
        for bracket in _NEXT_BRACKET.finditer(data, opening.end()):
            depth += 1 if bracket[1] == b"[" else -1
            brackets_seen += 1
            if depth > MAX_DEPTH:
                raise _too_deep()
            if brackets_seen > MAX_VALUES:
                raise _too_many_values()
            if depth == 0:
                break
        position = bracket.start(1)
        if data.find(b'"cell_type"', opening.end(), position) >= 0:
            return data  # unbalanced brackets or quotes would swallow the next cell
    kept.append(data[position:])
    return b"".join(kept)


def _check_depth_and_count(data: bytes) -> None:
    """Raise `Unreadable` if the JSON is nested too deeply or holds too many values, without parsing it."""
    if len(data) < MAX_VALUES and data.count(b"[") + data.count(b"{") <= MAX_DEPTH:
        return
    structure, string_count = _STRINGS.subn(b"", data, count=MAX_VALUES)
    if string_count >= MAX_VALUES:
        raise _too_many_values()
    brackets = structure.translate(None, _NOT_BRACKETS)
    depth_changes = (1 if bracket in b"[{" else -1 for bracket in brackets[: 2 * MAX_VALUES])
    if max(accumulate(depth_changes), default=0) > MAX_DEPTH:
        raise _too_deep()
    if len(brackets) // 2 + structure.count(b",") >= MAX_VALUES:
        raise _too_many_values()


def _too_deep() -> Unreadable:
    return Unreadable(f"is nested more deeply than the limit of {MAX_DEPTH} levels. {_HAND_IN_AGAIN}")


def _too_many_values() -> Unreadable:
    return Unreadable(
        f"holds more than the limit of {MAX_VALUES:,} JSON values. Clear its outputs and hand it in again."
    )
