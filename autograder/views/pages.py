"""HTML templates, with everything escaped unless a filter here vouches for it."""

import functools
import html
import keyword
import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

_MAX_HIGHLIGHTED = 20_000  # characters
_TOKENS = re.compile(
    r"(?P<comment>#.*)"
    r"""|(?P<string>(?P<triple>'{3}|"{3})[\s\S]*?(?P=triple)|(?P<quote>['"])(\\.|[^\\\n])*?(?P=quote))"""
    rf"|(?P<keyword>\b({'|'.join(keyword.kwlist)})\b)"
)
_UNSHOWABLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("autograder.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(points=_points, prose=_prose, plain=_plain, python=_python)
    return environment


def _points(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else f"{round(value, 3):g}"


def _plain(text: str | list[str]) -> str:
    return _UNSHOWABLE.sub("", "".join(text) if isinstance(text, list) else text)


def _prose(text: str) -> Markup:
    """A hint or a note, with `backticks` shown as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(_plain(text)))))


def _python(source: str) -> Markup:
    """Pygments would colour more, but took a quarter of the time that saving a result does."""
    source = _plain(source)
    if len(source) > _MAX_HIGHLIGHTED:
        return escape(source)
    pieces, end = [], 0
    for token in _TOKENS.finditer(source):
        pieces += [html.escape(source[end : token.start()]), f'<span class="{token.lastgroup}">']
        pieces += [html.escape(token[0]), "</span>"]
        end = token.end()
    return Markup("".join(pieces) + html.escape(source[end:]))
