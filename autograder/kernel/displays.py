"""Choosing what to keep of a displayed object, which may offer itself in several media types."""

import base64
import contextlib
import json
import re
from collections.abc import Mapping
from html import unescape
from typing import Any

from autograder.files import digest

Piece = tuple[str, str]  # a kind of output, and its content

PICTURES = {"png": "image/png", "jpeg": "image/jpeg", "gif": "image/gif", "svg": "image/svg+xml"}
MARKUP = {"markdown": "text/markdown", "latex": "text/latex"}
# These kinds belong to the piece of text before them.
HTML = "html"
LEFT_OUT = "left out"  # a digest, by which two answers can still be told apart
CHARTS = ("plotly", "vega-lite", "vega")  # a specification, from which a picture may be drawn

_CHART_TYPES = {"plotly": "vnd.plotly.", "vega-lite": "vnd.vegalite.", "vega": "vnd.vega."}
_CHART_NAMES = {"plotly": "A Plotly chart", "vega-lite": "A Vega-Lite chart", "vega": "A Vega chart"}
_SCRIPT_NAMES = {"bokehjs_exec": "A Bokeh chart", "holoviews_exec": "A HoloViews chart"}
_WIDGET = "application/vnd.jupyter.widget-view+json"
_DEFAULT_REPR = re.compile(r"<[\w.<>]+( object)?( at 0x\w+)?>")
_LONGEST_PLAIN_TEXT = 1000
_SPECIFICATION_IN_HTML = re.compile(r"\}\)\((?=\{)")  # where Altair's page passes it to its script


def pieces_of(bundle: Mapping[str, Any]) -> list[Piece]:
    """The richest form that needs no script, or else a line that says what was left out."""
    plain = str(bundle.get("text/plain", ""))
    for kind, media_type in PICTURES.items():
        if picture := bundle.get(media_type):
            return [(kind, _as_base64(picture, is_text=kind == "svg"))]
    if scripted := _scripted(bundle, plain):
        return scripted
    if html := bundle.get("text/html"):
        return _pieces_of_html(str(html), plain)
    for kind, media_type in MARKUP.items():
        if markup := bundle.get(media_type):
            return [(kind, str(markup))]
    if "application/json" in bundle:
        return [("text", _as_json(bundle["application/json"]))]
    if others := sorted(bundle.keys() - {"text/plain", "text/html", *MARKUP.values(), *PICTURES.values()}):
        notice = f"[An output of the type {others[0]} was left out.]"
        return [("text", notice), (LEFT_OUT, digest(repr(bundle)))]
    return [("text", plain)]


def _scripted(bundle: Mapping[str, Any], plain: str) -> list[Piece]:
    """The pieces of a chart or a widget, if that is what this is."""
    if chart := _chart_in(bundle):
        return [("text", f"[{_CHART_NAMES[chart[0]]} was left out: it needs a script.]"), chart]
    if _WIDGET in bundle:
        return [("text", f"[A widget was left out: it needs a script.]\n{plain}")]
    for word, name in _SCRIPT_NAMES.items():
        if any(word in media_type for media_type in bundle):
            return [("text", f"[{name} was left out: it needs a script.]"), (LEFT_OUT, digest(repr(bundle)))]
    return []


def _chart_in(bundle: Mapping[str, Any]) -> Piece | None:
    for kind, word in _CHART_TYPES.items():
        for media_type, specification in bundle.items():
            if word in media_type:
                return kind, _as_json(specification)
    html = str(bundle.get("text/html", ""))
    if "vegaEmbed" in html and (start := _SPECIFICATION_IN_HTML.search(html)):
        with contextlib.suppress(ValueError):
            specification = json.JSONDecoder().raw_decode(html, start.end())[0]
            kind = "vega-lite" if "vega-lite" in str(specification.get("$schema")) else "vega"
            return kind, _as_json(specification)
    return None


def _as_base64(picture: Any, is_text: bool) -> str:
    if isinstance(picture, bytes):
        return base64.b64encode(picture).decode("ascii")
    if is_text:
        return base64.b64encode(str(picture).encode("utf-8", "replace")).decode("ascii")
    return "".join(str(picture).split())


def _as_json(value: Any) -> str:
    try:
        return json.dumps(
            value, default=lambda other: other.tolist() if hasattr(other, "tolist") else str(other)
        )
    except (TypeError, ValueError):  # a key that is no text, or a list within itself
        return repr(value)


def _pieces_of_html(page: str, plain: str) -> list[Piece]:
    """With a text for readers without HTML. An object's default `repr` says less than the page's words."""
    if not plain or _DEFAULT_REPR.fullmatch(plain):
        without_code = re.sub(r"(?is)<(script|style)\b.*?(</\1>|\Z)", " ", page)
        words = unescape(re.sub(r"<[^<>]*>", " ", without_code)).split()
        plain = " ".join(words)[:_LONGEST_PLAIN_TEXT] or ("<Figure>" if "<img" in without_code else "")
    if not plain:
        return [
            ("text", "[HTML without any text, such as a script, was left out.]"),
            (LEFT_OUT, digest(page)),
        ]
    return [("text", plain), (HTML, page)]
