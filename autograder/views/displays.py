"""What a student's code displayed, as HTML that can run nothing and fetches nothing."""

import base64
import html
import re
from collections.abc import Mapping
from typing import Any

from autograder.model import Output
from autograder.views.pictures import picture_address

_NEEDS_MORE_THAN_HTML = re.compile(r"(?i)<(script|iframe|object|embed|canvas|svg|video|audio)\b")
_LEFT_OUT = "<p><em>[A script, frame, drawing or player in this output was left out.]</em></p>"
_MATHS_DELIMITERS = re.compile(r"(?s)\\\[(.*?)\\\]|\\\((.*?)\\\)")


def figure_address(data: Mapping[str, Any]) -> str:
    """A `data:` address for an output's picture. It is empty if there is none."""
    # An output holds SVG as text, unlike an attachment.
    if svg := _text(data, "image/svg+xml"):
        data = {**data, "image/svg+xml": base64.b64encode(svg.encode("utf-8", "replace")).decode()}
    return picture_address(data)


def display_html(data: Mapping[str, Any]) -> str:
    """An output's HTML, Markdown or maths, sanitised. It is empty for any other output."""
    page = _text(data, "text/html")
    markdown = _text(data, "text/markdown")
    latex = _text(data, "text/latex")
    if not (page or markdown or latex):
        return ""
    from autograder.views.markup import markdown_html, sanitised  # which is slow to import

    if page:
        shown = sanitised(page, {})
    elif markdown:
        shown = markdown_html(markdown, {}, with_html=True)
    else:
        # Jupyter also takes \[ and \( for the start of a formula in LaTeX.
        text = _MATHS_DELIMITERS.sub(lambda found: f"$${found[1] or found[2]}$$", latex)
        shown = markdown_html(text, {})
    if _NEEDS_MORE_THAN_HTML.search(page or markdown):
        shown += _LEFT_OUT
    return shown


def for_formgrader(output: Output) -> Output:
    """The output in a harmless form, since formgrader trusts an output's HTML, Markdown and SVG."""
    data = output.get("data", {})
    if {"text/plain", "image/png", "image/jpeg"}.issuperset(data):
        return output
    address = figure_address(data)
    shown = f'<img alt="A figure" src="{html.escape(address)}">' if address else display_html(data)
    # Without Bootstrap's class, formgrader runs a row's cells together, so that 0 and 42 read as 042.
    shown = shown.replace("<table>", '<table class="table" style="width: auto">')
    # MathJax, in either of its versions, would obey TeX in the text, and some of that can run code.
    inert = f'<div class="tex2jax_ignore mathjax_ignore">{shown}</div>'
    return {**output, "data": {"text/plain": data["text/plain"], "text/html": inert}}


def _text(data: Mapping[str, Any], media_type: str) -> str:
    return "".join(data.get(media_type, ""))  # a notebook's file may hold it as a list of lines
