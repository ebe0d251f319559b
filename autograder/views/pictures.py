"""Pictures as notebooks hold them: base64, by media type."""

import base64
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

_TYPES = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "svg": "svg+xml"}


def named_pictures(markdown: str, files: Mapping[str, bytes]) -> dict[str, dict[str, str]]:
    """The picture files whose names stand in the text, as attachments."""
    text = unquote(markdown)
    return {
        name: {f"image/{kind}": base64.b64encode(data).decode()}
        for name, data in files.items()
        if (kind := _TYPES.get(name.rpartition(".")[2].lower())) and name in text
    }


def picture_address(bundle: Mapping[str, Any]) -> str:
    """Of an attachment or an output's data, if it is a picture. In an <img>, not even SVG runs script."""
    for kind in _TYPES.values():
        data = "".join("".join(bundle.get(f"image/{kind}", "")).split())
        if re.fullmatch(r"[A-Za-z0-9+/=]+", data):
            return f"data:image/{kind};base64,{data}"
    return ""
