"""Choosing what to keep of an object that a cell displays.

IPython offers each object as a *MIME bundle*: a dict of its forms by media type. Feedback pages run no
scripts, so we keep the richest form that needs none, as one or two *pieces*. A piece is a kind and a text.

>>> pieces_of({"text/plain": "1/2", "text/latex": "$1/2$"})
[('latex', '$1/2$')]

Some kinds only add to the piece of plain text that comes before them:

>>> pieces_of({"text/plain": "Ace", "text/html": "<b>Ace</b>"})
[('text', 'Ace'), ('html', '<b>Ace</b>')]
"""

import base64
import contextlib
import json
import re
from collections.abc import Mapping
from html import unescape
from typing import Any

from autograder.files import digest

# A kind of output, and its content. It is a plain tuple because digests are made from its repr.
Piece = tuple[str, str]

# The kinds of piece besides "stdout", "stderr" and "text", with their media types.
PICTURES = {"png": "image/png", "jpeg": "image/jpeg", "gif": "image/gif", "svg": "image/svg+xml"}  # in base64
MARKUP = {"markdown": "text/markdown", "latex": "text/latex"}

# These kinds belong to the piece of text before them.
HTML = "html"
LEFT_OUT = "left out"  # a digest of what was dropped, by which two answers can still be told apart
CHARTS = ("plotly", "vega-lite", "vega")  # a chart's specification, from which a picture may be drawn
ADDITIONS_TO_TEXT = (HTML, LEFT_OUT, *CHARTS)

# What a chart's media type contains, by its kind. The rest of the type is a version.
_CHART_MEDIA_TYPES = {"plotly": "vnd.plotly.", "vega-lite": "vnd.vegalite.", "vega": "vnd.vega."}
_CHART_NAMES = {"plotly": "A Plotly chart", "vega-lite": "A Vega-Lite chart", "vega": "A Vega chart"}
# Charts that only a script can draw, by what their media type contains.
_SCRIPTED_CHART_NAMES = {"bokehjs_exec": "A Bokeh chart", "holoviews_exec": "A HoloViews chart"}
_WIDGET_MEDIA_TYPE = "application/vnd.jupyter.widget-view+json"
_KNOWN_MEDIA_TYPES = {"text/plain", "text/html", *MARKUP.values(), *PICTURES.values()}

_DEFAULT_REPR = re.compile(r"<[\w.<>]+( object)?( at 0x\w+)?>")
_SCRIPT_OR_STYLE = re.compile(r"(?is)<(script|style)\b.*?(</\1>|\Z)")
_HTML_TAG = re.compile(r"<[^<>]*>")
_BEFORE_ALTAIR_SPECIFICATION = re.compile(r"\}\)\((?=\{)")  # where Altair's page passes it to its script
_MAX_TEXT_FROM_HTML = 1000  # characters


def pieces_of(bundle: Mapping[str, Any]) -> list[Piece]:
    """Return the richest form in a bundle that needs no script, or a line that says what was left out."""
    plain_text = str(bundle.get("text/plain", ""))
    for kind, media_type in PICTURES.items():
        if picture := bundle.get(media_type):
            return [(kind, _as_base64(picture, is_svg=kind == "svg"))]
    if pieces := _pieces_of_interactive(bundle, plain_text):
        return pieces
    if html := bundle.get("text/html"):
        return _pieces_of_html(str(html), plain_text)
    for kind, media_type in MARKUP.items():
        if markup := bundle.get(media_type):
            return [(kind, str(markup))]
    if "application/json" in bundle:
        return [("text", _as_json(bundle["application/json"]))]
    if unknown_types := sorted(bundle.keys() - _KNOWN_MEDIA_TYPES):
        return _left_out(f"[An output of the type {unknown_types[0]} was left out.]", repr(bundle))
    return [("text", plain_text)]


def _left_out(notice: str, content: str) -> list[Piece]:
    return [("text", notice), (LEFT_OUT, digest(content))]


def _pieces_of_interactive(bundle: Mapping[str, Any], plain_text: str) -> list[Piece]:
    """Return the pieces for a chart or a widget that needs a script, or none if the bundle is neither."""
    if chart := _chart_in(bundle):
        kind, _specification = chart
        return [("text", f"[{_CHART_NAMES[kind]} was left out: it needs a script.]"), chart]
    if _WIDGET_MEDIA_TYPE in bundle:
        return [("text", f"[A widget was left out: it needs a script.]\n{plain_text}")]
    for fragment, name in _SCRIPTED_CHART_NAMES.items():
        if any(fragment in media_type for media_type in bundle):
            return _left_out(f"[{name} was left out: it needs a script.]", repr(bundle))
    return []


def _chart_in(bundle: Mapping[str, Any]) -> Piece | None:
    """Find a chart's specification, under its own media type or inside the HTML that Altair makes."""
    for kind, fragment in _CHART_MEDIA_TYPES.items():
        for media_type, specification in bundle.items():
            if fragment in media_type:
                return kind, _as_json(specification)

    html = str(bundle.get("text/html", ""))
    if "vegaEmbed" not in html:
        return None
    if before := _BEFORE_ALTAIR_SPECIFICATION.search(html):
        with contextlib.suppress(ValueError):
            specification, _end = json.JSONDecoder().raw_decode(html, before.end())
            kind = "vega-lite" if "vega-lite" in str(specification.get("$schema")) else "vega"
            return kind, _as_json(specification)
    return None


def _as_base64(picture: Any, is_svg: bool) -> str:
    """Encode a picture, which a bundle holds as bytes, as SVG's own text, or in base64 already."""
    if isinstance(picture, bytes):
        return base64.b64encode(picture).decode("ascii")
    if is_svg:
        return base64.b64encode(str(picture).encode("utf-8", "replace")).decode("ascii")
    return "".join(str(picture).split())


def _as_json(value: Any) -> str:
    """Write a value as JSON, with arrays as lists and unknown objects as text, or else as its repr."""

    def simplify(unknown: Any) -> Any:
        return unknown.tolist() if hasattr(unknown, "tolist") else str(unknown)

    try:
        return json.dumps(value, default=simplify)
    except (TypeError, ValueError):  # A key is no text, or a list holds itself.
        return repr(value)


def _pieces_of_html(html: str, plain_text: str) -> list[Piece]:
    """Return the HTML, after a text for readers who cannot show it."""
    # An object's default repr says less than the words in its HTML.
    if not plain_text or _DEFAULT_REPR.fullmatch(plain_text):
        plain_text = _text_of_html(html)
    if not plain_text:
        return _left_out("[HTML without any text, such as a script, was left out.]", html)
    return [("text", plain_text), (HTML, html)]


def _text_of_html(html: str) -> str:
    """Return the words that some HTML shows, or "<Figure>" if it shows only a picture."""
    visible = _SCRIPT_OR_STYLE.sub(" ", html)
    words = unescape(_HTML_TAG.sub(" ", visible)).split()
    if words:
        return " ".join(words)[:_MAX_TEXT_FROM_HTML]
    return "<Figure>" if "<img" in visible else ""
