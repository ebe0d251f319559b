"""The pieces that a student's process sent for a cell, as outputs in the notebook format."""

import base64
from collections.abc import Iterable

from autograder.files import digest
from autograder.kernel.displays import ADDITIONS_TO_TEXT, HTML, MARKUP, PICTURES, Piece
from autograder.model import Output

_SIGNATURES = {"png": b"\x89PNG", "jpeg": b"\xff\xd8\xff", "gif": b"GIF8", "svg": b""}


def outputs_of(pieces: Iterable[Piece]) -> list[Output]:
    """Turn pieces into outputs. Markup is kept as it came, so whatever shows it must sanitise it."""
    outputs: list[Output] = []
    for kind, content in pieces:
        if kind in ("stdout", "stderr"):
            outputs.append({"output_type": "stream", "name": kind, "text": content})
        elif kind not in ADDITIONS_TO_TEXT:
            outputs.append({"output_type": "display_data", "data": _data(kind, content), "metadata": {}})
        elif not outputs or "data" not in outputs[-1]:
            continue  # no honest process sends it without its text
        elif kind == HTML:
            outputs[-1]["data"]["text/html"] = content
        else:
            outputs[-1]["metadata"]["left_out"] = digest(content)
    return outputs


def _data(kind: str, content: str) -> dict[str, str]:
    """The `data` of a displayed piece, by media type."""
    if kind in MARKUP:
        return {"text/plain": content, MARKUP[kind]: content}
    if kind not in PICTURES:
        return {"text/plain": content}
    try:
        picture = base64.b64decode(content, validate=True)
    except ValueError:
        picture = b""
    if not picture or not picture.startswith(_SIGNATURES[kind]):
        return {"text/plain": "[A figure was left out: it is damaged.]"}
    if kind == "svg":  # which the notebook format holds as text, and the kernel sent as UTF-8
        content = picture.decode("utf-8", "replace")
    return {"text/plain": "<Figure>", PICTURES[kind]: content}
