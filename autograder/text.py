"""Turning bytes into text."""

import importlib.util
import json
from pathlib import Path


def decode_text(data: bytes) -> str:
    """The text of a file that staff typed, however their editor saved it."""
    try:
        text = data.decode(encoding := json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding.startswith("utf-8") else encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_typed_text(path: Path) -> str:
    """Pasting from a web page brings non-breaking spaces, which look right and parse wrong."""
    return decode_text(path.read_bytes()).replace("\N{NO-BREAK SPACE}", " ")


def decode_python(data: bytes) -> str:
    """The source of a Python module, as `import` reads it. One that Python cannot read holds no code."""
    try:
        return importlib.util.decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        return ""
