"""Markdown and TeX as HTML and MathML, which need neither script nor network, and can run nothing.

All HTML from here has passed a sanitiser, which keeps a short list of tags and attributes. A picture shows
only if it is in the text itself, or among the `pictures` that the caller gives, by name:

>>> markdown_html("**Bold** <b>text</b>", {})
'<p><strong>Bold</strong> &lt;b&gt;text&lt;/b&gt;</p>\\n'
>>> sanitised('<img src="http://example.org/a.png" onerror="run()">', {})
'<img>'
"""

import functools
import html
import re
from typing import Any
from urllib.parse import unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.text import valid_unicode
from autograder.views.pictures import picture_address

_MAX_TEXT_LENGTH = 50_000  # longer Markdown shows as it was typed
_MAX_FORMULA_LENGTH = 2_000
_MAX_PICTURES = 50
_MACRO = re.compile(r"\\(def|newcommand|renewcommand|newenvironment|DeclareMathOperator)")  # can blow up
_MATHML_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd", "menclose"),
}
_MATHML_ATTRIBUTES = {
    *("alttext", "display", "displaystyle", "mathvariant", "linethickness", "accent", "columnalign"),
    *("stretchy", "fence", "form", "movablelimits", "width"),
}
_ATTRIBUTES_BY_TAG = {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
    **dict.fromkeys(_MATHML_TAGS, _MATHML_ATTRIBUTES),
}
_INLINE_PICTURE = re.compile(r"data:image/(png|jpeg|gif|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
_AMOUNT_UP_TO_NEXT_DOLLAR = re.compile(r"\$(?P<between>-?\.?\d[^$]*)\$")
_PLAIN_WORD = re.compile(r"\s(and|or|to|vs|but|for|the|of|per|so|is|in)\s")  # which no formula has
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def markdown_html(text: str, pictures: dict[str, Any], with_html: bool = False, lines: bool = False) -> str:
    """Markdown as safe HTML. Its own HTML stays text, unless `with_html`. With `lines`, line breaks show."""
    used: list[str] = []
    text = valid_unicode(text)
    if len(text) > _MAX_TEXT_LENGTH:
        shown = f"<pre>{html.escape(text)}</pre>"
    else:
        shown = sanitised(_parser(with_html, lines).render(text), pictures, used)
    # A picture that is named but not shown goes at the end, as when its <img> has stayed text.
    unused = [pictures[name] for name in pictures if name not in used and name in unquote(text)]
    return shown + "".join(f'<img alt="A picture" src="{picture_address(bundle)}">' for bundle in unused)


def sanitised(page: str, pictures: dict[str, Any], used: list[str] | None = None) -> str:
    """HTML without scripts, styles or anything fetched. `used` gains the pictures that it names."""
    used = [] if used is None else used

    def safe_value(tag: str, attribute: str, value: str) -> str | None:
        """What an attribute becomes. None removes it."""
        if attribute == "href":
            return value if re.match("(?i)https?://", value) else None
        if attribute != "src" or _INLINE_PICTURE.fullmatch(value):
            return value
        name = unquote(value).removeprefix("attachment:").removeprefix("./")
        used.append(name)
        is_known = name in pictures and len(used) <= _MAX_PICTURES
        return picture_address(pictures[name]) if is_known else None

    cleaned = nh3.clean(
        valid_unicode(page),  # the sanitiser refuses half a character
        tags=nh3.ALLOWED_TAGS | _MATHML_TAGS,
        attributes=_ATTRIBUTES_BY_TAG,
        attribute_filter=safe_value,
        url_schemes={"http", "https", "attachment", "data"},
    )
    return _CONTROL_CHARACTERS.sub("", cleaned)  # which an entity can spell


@functools.cache
def _parser(with_html: bool, lines: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": with_html, "breaks": lines}).enable(["table", "strikethrough"])
    parser.disable("reference")  # its lines would vanish
    parser.use(amsmath_plugin, renderer=lambda tex: _mathml(tex, {"display_mode": True}))
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True, renderer=_mathml
    )
    parser.inline.ruler.before("math_inline", "money", _money)
    return parser


def _money(state: StateInline, silent: bool) -> bool:
    """A rule of the parser: the dollar sign of an amount stays text, though another follows it.

    >>> [markdown_html(text, {}).count("<math") for text in ("$5 and $10", "$5, so $p$ is", "$2x$ and $3$")]
    [0, 1, 2]
    """
    amount = _AMOUNT_UP_TO_NEXT_DOLLAR.match(state.src, state.pos)
    if not amount:
        return False
    between = amount["between"]
    if not (between[-1].isspace() or ("\\" not in between and _PLAIN_WORD.search(between))):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


def _mathml(tex: str, options: dict[str, Any]) -> str:
    """A formula as MathML. One that cannot be set shows as it was typed."""
    from latex2mathml.converter import convert_to_element

    as_typed = f"<code>{html.escape(tex)}</code>"
    if len(tex) > _MAX_FORMULA_LENGTH or _MACRO.search(tex) or not _has_balanced_braces(tex):
        return as_typed
    convertible = re.sub(r"(?<!\\)%", r"\\%", tex)  # 50% starts no comment
    convertible = convertible.replace("{aligned}", "{align*}")
    try:
        root = convert_to_element(convertible, display="block" if options["display_mode"] else "inline")
        root.set("alttext", tex)
        return _serialised(root)
    except Exception:  # each fault has an exception of its own
        return as_typed


def _has_balanced_braces(tex: str) -> bool:
    """The library would guess at a missing brace, and may drop what follows a spare one."""
    without_escapes = re.sub(r"\\.", "", tex)
    return without_escapes.count("{") == without_escapes.count("}")


def _serialised(element: Any) -> str:
    """An XML element as text. The library's own writer would let HTML through in `\\text`."""
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in element.attrib.items())
    text = html.escape(html.unescape(element.text or ""))
    children = "".join(_serialised(child) for child in element)
    return f"<{element.tag}{attributes}>{text}{children}</{element.tag}>"
