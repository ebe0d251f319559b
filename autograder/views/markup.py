"""Markdown and TeX as HTML and MathML, which need neither script nor network, and can run nothing."""

import functools
import html
import re
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.views.pictures import picture_address

_LONGEST_TEXT, _LONGEST_FORMULA, _MOST_PICTURES = 50_000, 2_000, 50
_MACRO = re.compile(r"\\(def|newcommand|renewcommand|newenvironment|DeclareMathOperator)")  # can blow up
_MATHML = {
    "math",
    "mrow",
    "mi",
    "mn",
    "mo",
    "mtext",
    "mspace",
    "mfrac",
    "msqrt",
    "mroot",
    "mstyle",
    "mpadded",
}
_MATHML |= {"msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"}
_OF_MATHML = {"alttext", "display", "displaystyle", "mathvariant", "linethickness", "accent", "columnalign"}
_OF_MATHML |= {"stretchy", "fence", "form", "movablelimits", "width"}
_ATTRIBUTES = {"a": {"href"}, "img": {"src", "alt", "width"}, "ol": {"start"}}
_ATTRIBUTES |= {"td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}}
_INLINE_PICTURE = re.compile(r"data:image/(png|jpeg|gif|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def markdown_html(text: str, pictures: dict[str, Any], with_html: bool = False, lines: bool = False) -> str:
    """HTML stays text, unless `with_html`. With `lines`, each line break shows."""
    used: list[str] = []
    text = text.encode("utf-8", "replace").decode()
    if len(text) > _LONGEST_TEXT:
        shown = f"<pre>{html.escape(text)}</pre>"
    else:
        shown = sanitised(_parser(with_html, lines).render(text), pictures, used)
    # Such as one that an <img> names, which has stayed text.
    unused = [pictures[name] for name in pictures if name not in used and name in unquote(text)]
    return shown + "".join(f'<img alt="A picture" src="{picture_address(one)}">' for one in unused)


def sanitised(page: str, pictures: dict[str, Any], used: list[str] | None = None) -> str:
    """Without scripts, styles or anything fetched. `used` gains the names of the pictures that it shows."""
    used = [] if used is None else used

    def vetted(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "href":
            return value if re.match("(?i)https?://", value) else None
        if attribute != "src" or _INLINE_PICTURE.fullmatch(value):
            return value
        used.append(name := unquote(value).removeprefix("attachment:").removeprefix("./"))
        is_known = name in pictures and len(used) <= _MOST_PICTURES
        return picture_address(pictures[name]) if is_known else None

    cleaned = nh3.clean(
        page.encode("utf-8", "replace").decode(),  # the sanitiser refuses half a character
        tags=nh3.ALLOWED_TAGS | _MATHML,
        attributes=_ATTRIBUTES | dict.fromkeys(_MATHML, _OF_MATHML),
        attribute_filter=vetted,
        url_schemes={"http", "https", "attachment", "data"},
    )
    return _CONTROL_CHARACTERS.sub("", cleaned)  # which an entity can spell


@functools.cache
def _parser(with_html: bool, lines: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": with_html, "breaks": lines}).enable(["table", "strikethrough"])
    parser.disable("reference")  # its lines would vanish
    parser.use(amsmath_plugin, renderer=lambda tex: _mathml(tex, {"display_mode": True}))
    return parser.use(
        dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=_mathml
    )


def _mathml(tex: str, options: dict[str, Any]) -> str:
    """A formula that cannot be set shows as it was typed."""
    from latex2mathml.converter import convert_to_element

    unescaped = re.sub(r"\\.", "", tex)
    try:
        # The library would guess at a missing brace, and may drop what follows a spare one.
        if len(tex) > _LONGEST_FORMULA or _MACRO.search(tex) or unescaped.count("{") != unescaped.count("}"):
            raise ValueError
        display = "block" if options["display_mode"] else "inline"
        meant = re.sub(r"(?<!\\)%", r"\\%", tex).replace("{aligned}", "{align*}")  # 50% starts no comment
        root = convert_to_element(meant, display=display)
        root.set("alttext", tex)
        return _written(root)
    except Exception:  # each fault has an exception of its own
        return f"<code>{html.escape(tex)}</code>"


def _written(element: Any) -> str:
    """The library's own writer would let HTML through in `\\text`."""
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in element.attrib.items())
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_written, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"
