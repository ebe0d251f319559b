"""Putting a notebook's pictures inside its Markdown, as PNG in data: URLs, the one form that Colab shows.

A picture's *address* is what the Markdown says: a relative path, or "attachment:" and a name.

>>> picture_files("![A hand](img/full%20house.png) and `![no picture](code.png)`")
['img/full house.png']
"""

import base64
import io
import posixpath
import re
from collections.abc import Callable, Mapping
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from autograder.course.additions import labelled_picture

# The last named group that matches is the address. Code is matched only so that it is skipped.
_PICTURE_OR_CODE = re.compile(
    # `code`, or a block between ``` or ~~~
    r"(?P<code>(?<!`)(`++)(?s:.+?)(?<!`)\2(?!`)|^~~~(?s:.+?)^~~~)"
    # ![text](<an address>) or ![text](address)
    r"|!\[(?:[^\[\]]|\[[^\]]*\])*\]\(\s*(?:<(?P<spaced>[^>\n]+)>|(?P<plain>(?:[^\s()]|\([^\s()]*\))+))"
    # <img src="address">, with either quotes or none
    r"""|<img\b[^>]*?\ssrc\s*=\s*(?:"(?P<double>[^"]+)"|'(?P<single>[^']+)'|(?P<bare>[^\s>]+))"""
    # [label]: address.png
    r"|^ {0,3}\[[^\]\n]+\]:\s*(?P<reference>\S+\.(?:png|jpe?g|gif|svg|webp|bmp))(?!\S)",
    re.IGNORECASE | re.MULTILINE,
)
_NEEDS_NO_FILE = re.compile(r"(?i)https?:|//|data:image/(?!svg)")
_OUTSIDE_THE_FOLDER = re.compile(r"[:\\]|^/|^\.\./")
# A browser loads no other file into an SVG picture. The renderer would, even one of the staff's.
_LINK_IN_SVG = re.compile(r"""(<(?:\w+:)?(?:image|feImage)\b[^>]*?href\s*=\s*["'])(?!data:|#)[^"']*""")


def _replace_addresses(markdown: str, replacement: Callable[[str], str]) -> str:
    """Put `replacement(address)` in place of each picture's address, unless it shows without any file."""

    def replace(match: re.Match[str]) -> str:
        group = match.lastgroup or "code"
        if group == "code" or _NEEDS_NO_FILE.match(match[group]):
            return match[0]
        before = markdown[match.start() : match.start(group)]
        after = markdown[match.end(group) : match.end()]
        return before + replacement(match[group]) + after

    return _PICTURE_OR_CODE.sub(replace, markdown)


def _path_of(address: str) -> str:
    """Turn an address into a file's path, without its escapes and any query or fragment."""
    url_path = re.split("[?#]", unescape(address))[0]
    return posixpath.normpath(unquote(url_path))


def picture_files(markdown: str) -> list[str]:
    """List the relative paths of the pictures that some Markdown shows from its own folder or below."""
    paths: list[str] = []

    def collect(address: str) -> str:
        paths.append(_path_of(address))
        return address

    _replace_addresses(markdown, collect)
    return [path for path in paths if not _OUTSIDE_THE_FOLDER.search(path)]


def with_pictures_inside(
    cell: dict[str, Any], files: Mapping[str, bytes], warn: Callable[[str], None]
) -> dict[str, Any]:
    """Copy a cell, with each picture from `files` or its attachments as a data: URL.

    A picture that cannot be found or read keeps its address, and `warn` is told why.
    """
    if cell["cell_type"] != "markdown":
        return cell
    attachments_left = dict(cell.get("attachments", {}))

    def as_data_url(address: str) -> str:
        name = unquote(address.removeprefix("attachment:"))
        try:
            if address.startswith("attachment:"):
                data = _attachment_bytes(cell["attachments"][name])
            else:
                data = files[_path_of(address)]
            url = labelled_picture(_as_png(data), address)
        except LookupError:
            warn(f"the picture {address[:80]} is not among the hand-out's files")
            return address
        except (OSError, ValueError) as error:
            warn(f"the picture {address[:80]} cannot be read ({error})")
            return address
        attachments_left.pop(name, None)
        return url

    copy = {key: value for key, value in cell.items() if key != "attachments"}
    copy["source"] = _replace_addresses("".join(cell["source"]), as_data_url)
    if attachments_left:
        copy["attachments"] = attachments_left
    return copy


def _attachment_bytes(bundle: Mapping[str, Any]) -> bytes:
    """Decode an attachment's first form. Editors differ on whether they put an SVG in base64."""
    forms = list(bundle.values())
    text = "".join(forms[0])
    is_plain_svg = "<" in text
    return text.encode() if is_plain_svg else base64.b64decode(text)


def _as_png(data: bytes) -> bytes:
    """Convert a picture in any common format to PNG. What Pillow does not know is taken for SVG."""
    from PIL import Image, ImageOps, UnidentifiedImageError

    if data.startswith(b"\x89PNG"):
        return data
    try:
        picture = Image.open(io.BytesIO(data))
    except UnidentifiedImageError:
        return _render_svg(data.decode("utf-8-sig", "replace"))
    upright = ImageOps.exif_transpose(picture)  # A phone's photo may be stored on its side.
    converted = upright.convert("RGBA" if picture.has_transparency_data else "RGB")
    png = io.BytesIO()
    converted.save(png, "PNG", icc_profile=None)
    return png.getvalue()


def _render_svg(svg: str) -> bytes:
    """Draw an SVG with this machine's fonts. Matplotlib's stand in for any it lacks, so no text is lost."""
    import matplotlib
    import resvg_py

    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    svg = _LINK_IN_SVG.sub(r"\1", svg)
    # Linux has Liberation Sans in place of Arial, and its letters are as wide.
    svg = re.sub(r"\bArial\b(?=\s*,)", "Arial, Liberation Sans", svg)
    return resvg_py.svg_to_bytes(
        svg_string=svg,
        dpi=96,
        font_files=sorted(map(str, fonts.glob("DejaVu*.ttf"))),
        font_family="DejaVu Serif",
        serif_family="DejaVu Serif",
        sans_serif_family="DejaVu Sans",
        monospace_family="DejaVu Sans Mono",
    )
