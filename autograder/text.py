"""Turning bytes into text: `decode_text` for what people typed or saved, `decode_python` for a module.

A byte-order mark says whether a file is UTF-8, UTF-16 or UTF-32. Any other file is read as UTF-8 or, if it
is not valid as that, as Windows-1252. One encoding holds for the whole file.

>>> decode_text("café".encode("utf-16")), decode_text("café".encode("windows-1252"))
('café', 'café')
"""

import importlib.util
import logging
from pathlib import Path
from typing import NamedTuple

# Windows-1252 leaves five bytes undefined. Latin-1 agrees with it on all but 0x80 to 0x9F, and defines every
# byte. So UnicodeDammit never goes on to an XML declaration, or to whichever detector is installed.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


class Decoded(NamedTuple):
    """Text, with its line ends as they were, and how it was read."""

    text: str
    encoding: str  # such as "utf-8", "utf-16le" or "windows-1252"
    marked_as: str | None  # the encoding that a byte-order mark named, even if the bytes did not fit it

    @property
    def is_unicode(self) -> bool:
        """Whether the encoding is certain, rather than a guess at a legacy code page."""
        return self.encoding.startswith("utf-")


def decode(data: bytes) -> Decoded:
    """Decode any bytes, for a caller that must know the encoding. Others use `decode_text`."""
    from bs4 import UnicodeDammit  # slow to import

    # It warns of replaced characters whenever the text is empty.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    # `user_encodings` are tried after the byte-order mark. `known_definite_encodings` would overrule it.
    result = UnicodeDammit(data, user_encodings=_ENCODINGS)
    return Decoded(
        result.unicode_markup or "", str(result.original_encoding), result.detector.sniffed_encoding
    )


def decode_text(data: bytes) -> str:
    """Return the text of a file that someone typed, however their editor saved it, with Unix line ends."""
    return decode(data).text.replace("\r\n", "\n").replace("\r", "\n")


def read_typed_text(path: Path) -> str:
    """Read a file of settings or code, with plain spaces in place of non-breaking ones.

    Pasting from a web page brings non-breaking spaces, which look right and parse wrong.
    """
    return decode_text(path.read_bytes()).replace("\N{NO-BREAK SPACE}", " ")


def with_line_ends_of(path: Path, text: str) -> str:
    """Give text from `read_typed_text` the line ends that a file has, if there is such a file."""
    has_windows_ends = path.exists() and b"\r\n" in path.read_bytes()
    return text.replace("\n", "\r\n") if has_windows_ends else text


def valid_unicode(text: str) -> str:
    """Return the text with "?" for each lone surrogate, which cannot be encoded.

    Those come from JSON that holds half a character, and from a file's name that is not UTF-8.
    """
    return text.encode("utf-8", "replace").decode()


def decode_python(data: bytes) -> str:
    """Return the source of a Python module as `import` reads it: by its byte-order mark or coding line.

    A module that is not valid in its encoding is read as any other text. Python may import it all the same,
    if the stray bytes lie in comments, so its code must not be overlooked.
    """
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        return decode_text(data)
