"""Pictures as notebooks hold them: base64, by media type."""

import base64
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "svg": "svg+xml"}


def picture_names(markdown: str, files: Iterable[str]) -> list[str]:
    """Of the picture files whose names stand in the text."""
    text = unquote(markdown)
    return [name for name in files if _type_of(name) and name in text]


def named_pictures(markdown: str, files: Mapping[str, bytes]) -> dict[str, dict[str, str]]:
    """Those files, as attachments."""
    return {
        name: {f"image/{_type_of(name)}": base64.b64encode(files[name]).decode()}
        for name in picture_names(markdown, files)
    }


def _type_of(name: str) -> str | None:
    return _TYPES.get(name.rpartition(".")[2].lower())


def picture_address(bundle: Mapping[str, Any]) -> str:
    """Of an attachment or an output's data, if it is a picture. In an <img>, not even SVG runs script."""
    for kind in _TYPES.values():
        data = "".join("".join(bundle.get(f"image/{kind}", "")).split())
        if re.fullmatch(r"[A-Za-z0-9+/=]+", data):
            return f"data:image/{kind};base64,{data}"
    return ""
