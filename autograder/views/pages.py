"""HTML templates, with everything escaped unless a filter here vouches for it."""

import functools
import html
import keyword
import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from autograder.analysis.tokens import TOKEN
from autograder.views.displays import display_html, figure_address

_UNSHOWABLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f]")


def render(template: str, **values: Any) -> str:
    """Render one of the files in templates/."""
    return environment().get_template(template).render(**values)


def render_macro(template: str, macro: str, *arguments: Any) -> str:
    """Render one macro of a file in templates/."""
    return str(getattr(environment().get_template(template).module, macro)(*arguments))


def relative_url(target: Path, page: Path) -> str:
    """The link from one file on disk, `page`, to another."""
    relative = os.path.relpath(target, page.parent).replace(os.sep, "/")
    return quote(os.fsencode(relative))


@functools.cache
def environment() -> Environment:
    """Jinja with our filters. A name that a template lacks is an error, not an empty text."""
    templates = Environment(
        loader=PackageLoader("autograder.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(
        points=_points,
        plain=_plain,
        prose=_prose,
        python=_python,
        markdown=_markdown,
        prompt=_prompt,
        picture=figure_address,
        displayed=_displayed,
    )
    return templates


def _points(value: float | None) -> str:
    return "\N{EN DASH}" if value is None else f"{round(value, 3):g}"


def _plain(text: str | list[str]) -> str:
    """Text, or a list of its lines, without colour codes and control characters. Jinja still escapes it."""
    return _UNSHOWABLE.sub("", "".join(text) if isinstance(text, list) else text)


def _prose(text: str) -> Markup:
    """A hint or a note, with `backticks` shown as code."""
    escaped = str(escape(_plain(text)))
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escaped))


def _markdown(text: str, pictures: dict[str, Any] | None = None, **options: bool) -> Markup:
    from autograder.views.markup import markdown_html

    return Markup(markdown_html(_plain(text), pictures or {}, **options))


def _prompt(text: str, pictures: dict[str, Any]) -> Markup:
    """A question as the hand-out asks it. Every page of a class has the same, so most are rendered once."""
    return _markdown(text, pictures, with_html=True) if pictures else _prompt_without_pictures(text)


@functools.lru_cache(maxsize=256)
def _prompt_without_pictures(text: str) -> Markup:
    return _markdown(text, with_html=True)


def _displayed(data: dict[str, Any]) -> Markup:
    return Markup(display_html(data))


def _python(source: str) -> Markup:
    """Highlighted code. Only blanks lie between tokens, so escaping each token escapes all."""
    return Markup(TOKEN.sub(_highlighted, _plain(source)))


def _highlighted(token: re.Match[str]) -> str:
    text = html.escape(token[0])
    style = "keyword" if keyword.iskeyword(token[0]) else token.lastgroup
    if style in ("keyword", "comment", "string"):
        return f'<span class="{style}">{text}</span>'
    return text
