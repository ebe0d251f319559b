"""Pictures as notebooks hold them: base64, by media type."""

import base64
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

_SUBTYPE_BY_SUFFIX = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "svg": "svg+xml"}


def picture_names(markdown: str, files: Iterable[str]) -> list[str]:
    """Those of `files` that are pictures, and whose names stand in the text."""
    text = unquote(markdown)
    return [name for name in files if _subtype_of(name) and name in text]


def named_pictures(markdown: str, files: Mapping[str, bytes]) -> dict[str, dict[str, str]]:
    """The picture files that the text names, in the form of a cell's attachments."""
    return {
        name: {f"image/{_subtype_of(name)}": base64.b64encode(files[name]).decode()}
        for name in picture_names(markdown, files)
    }


def _subtype_of(name: str) -> str | None:
    _, _, suffix = name.rpartition(".")
    return _SUBTYPE_BY_SUFFIX.get(suffix.lower())


def picture_address(bundle: Mapping[str, Any]) -> str:
    """A `data:` address for an attachment or an output's data. It is empty if that is no picture.

    It is safe in an <img>, where not even SVG runs script.
    """
    for subtype in _SUBTYPE_BY_SUFFIX.values():
        text = "".join(bundle.get(f"image/{subtype}", ""))  # which may be a list of lines
        data = "".join(text.split())
        if re.fullmatch(r"[A-Za-z0-9+/=]+", data):
            return f"data:image/{subtype};base64,{data}"
    return ""
