"""A notebook's pictures as PNG in data: URLs, the one form that Colab's Markdown shows."""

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

_PICTURE = re.compile(
    r"(?P<code>(?<!`)(`++)(?s:.+?)(?<!`)\2(?!`)|^~~~(?s:.+?)^~~~)"
    r"|!\[(?:[^\[\]]|\[[^\]]*\])*\]\(\s*(?:<(?P<spaced>[^>\n]+)>|(?P<plain>(?:[^\s()]|\([^\s()]*\))+))"
    r"""|<img\b[^>]*?\ssrc\s*=\s*(?:"(?P<double>[^"]+)"|'(?P<single>[^']+)'|(?P<bare>[^\s>]+))"""
    r"|^ {0,3}\[[^\]\n]+\]:\s*(?P<reference>\S+\.(?:png|jpe?g|gif|svg|webp|bmp))(?!\S)",
    re.IGNORECASE | re.MULTILINE,
)
_ELSEWHERE = re.compile(r"(?i)https?:|//|data:image/(?!svg)")
# A browser loads no other file into a picture. The renderer would, even one of the staff's.
_LINKED_FILE = re.compile(r"""(<(?:\w+:)?(?:image|feImage)\b[^>]*?href\s*=\s*["'])(?!data:|#)[^"']*""")


def _replaced(markdown: str, replacement: Callable[[str], str]) -> str:
    def picture(match: re.Match[str]) -> str:
        if (group := match.lastgroup or "code") == "code" or _ELSEWHERE.match(match[group]):
            return match[0]
        start, end = (at - match.start() for at in match.span(group))
        return match[0][:start] + replacement(match[group]) + match[0][end:]

    return _PICTURE.sub(picture, markdown)


def _file_of(address: str) -> str:
    return posixpath.normpath(unquote(re.split("[?#]", unescape(address))[0]))


def picture_files(markdown: str) -> list[str]:
    """The relative paths of the files that it shows."""
    found: list[str] = []

    def note(address: str) -> str:
        found.append(_file_of(address))
        return address

    _replaced(markdown, note)
    return [name for name in found if not re.search(r"[:\\]|^/|^\.\./", name)]


def with_pictures_inside(
    cell: dict[str, Any], files: Mapping[str, bytes], warn: Callable[[str], None]
) -> dict[str, Any]:
    if cell["cell_type"] != "markdown":
        return cell
    attached = dict(cell.get("attachments", {}))

    def inline(address: str) -> str:
        name = unquote(address.removeprefix("attachment:"))
        try:
            if address.startswith("attachment:"):
                data = _attachment(cell["attachments"][name])
            else:
                data = files[_file_of(address)]
            url = labelled_picture(_as_png(data), address)
        except LookupError:
            warn(f"the picture {address[:80]} is not among the hand-out's files")
        except (OSError, ValueError) as error:
            warn(f"the picture {address[:80]} cannot be read ({error})")
        else:
            attached.pop(name, None)
            return url
        return address

    source = _replaced("".join(cell["source"]), inline)
    rest = {key: value for key, value in cell.items() if key != "attachments"}
    return rest | {"source": source} | ({"attachments": attached} if attached else {})


def _attachment(bundle: Mapping[str, Any]) -> bytes:
    """Editors differ on whether they encode an SVG."""
    text = "".join(list(bundle.values())[0])
    return text.encode() if "<" in text else base64.b64decode(text)


def _as_png(data: bytes) -> bytes:
    from PIL import Image, ImageOps, UnidentifiedImageError

    if data.startswith(b"\x89PNG"):
        return data
    try:
        picture = Image.open(io.BytesIO(data))
    except UnidentifiedImageError:
        return _drawn(data.decode("utf-8-sig", "replace"))
    upright = ImageOps.exif_transpose(picture).convert("RGBA" if picture.has_transparency_data else "RGB")
    upright.save(png := io.BytesIO(), "PNG", icc_profile=None)
    return png.getvalue()


def _drawn(svg: str) -> bytes:
    """With this machine's fonts. Matplotlib's stand in for those that it lacks, so no text is lost."""
    import matplotlib
    import resvg_py

    fonts = Path(matplotlib.get_data_path(), "fonts", "ttf")
    svg = _LINKED_FILE.sub(r"\1", svg)
    svg = re.sub(r"\bArial\b(?=\s*,)", "Arial, Liberation Sans", svg)  # as wide, and what Linux has instead
    return resvg_py.svg_to_bytes(
        svg_string=svg,
        dpi=96,
        font_files=sorted(map(str, fonts.glob("DejaVu*.ttf"))),
        font_family="DejaVu Serif",
        serif_family="DejaVu Serif",
        sans_serif_family="DejaVu Sans",
        monospace_family="DejaVu Sans Mono",
    )
