"""What `release` adds to a notebook, in a form that can be taken out again without the plan.

Only the text tells, since editors change ids and metadata. Students hold on to old hand-outs, so whatever
was once written here must still be recognised.
"""

import ast
import base64
import re
import zlib
from contextlib import suppress
from typing import Any

from autograder.analysis.names import plain_tree
from autograder.files import digest

# Colab shows a title in place of the code, and JupyterLab the first line.
OPENING = "# @title Run this cell first. It gets the notebook ready."
CLOSING = "# @title Ready to hand in? Run this cell to find out."
LESSON_ENDING = "-lesson.ipynb"  # of a lesson as a single file

_ASIDE = "# You need not read the next line. Leave it as it is."
_OUR_COMMENT = re.compile(rf"#\s*|\s*(# )?({'|'.join(map(re.escape, (OPENING, CLOSING, _ASIDE)))})\s*")
_SEAL = "# added by pokergrade "
_STRING = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
# A formatter may have changed the quotes and broken the line.
_CALL = re.compile(rf"""__import__\(\s*+["']builtins["']\s*+\)\.exec\(\s*+({_STRING}),\s*+\{{\}},?\s*+\)""")
_MOST_CALLS, _LONGEST_TYPED = 20, 1000  # in one cell; characters in a line
_PNG = re.compile(r"data:image/png;base64,([A-Za-z0-9+/=]++)")
_SEALED_STRING = re.compile(rf"""(?=["']{_SEAL})(?:{_STRING})""")
_LABEL_ROOM = 4000  # characters of a picture's base64 within which its label lies
_HEADER, _LABEL = 33, b"tEXtpokergrade\0"  # a PNG's first bytes, and the start of the chunk that we put next


def single_name(assignment: str, notebook: str, is_only: bool) -> str:
    return f"{assignment}.ipynb" if is_only else f"{assignment}-{notebook}.ipynb"


def sealed_source(title: str, program: str) -> str:
    """One line of code, since VS Code folds nothing. It binds no name, and uses none that a student would."""
    return f'{title}\n{_ASIDE}\n__import__("builtins").exec({_sealed(program)}, {{}})'


def _sealed(program: str) -> str:
    """A string literal that holds the program and its digest."""
    return ascii(f"{_SEAL}{digest(program)}\n{program}")


def without_bulk(text: str) -> str:
    """`text` without the files and pictures that a single file packs. Their seals and labels stay."""

    def emptied(literal: re.Match[str]) -> str:
        return _sealed("") if _is_sealed(literal[0]) else ascii(_SEAL)  # an edit stays an edit

    def cut(url: re.Match[str]) -> str:
        return url[0].removesuffix(url[1][_LABEL_ROOM:]) if _first_address(url[1]) else url[0]

    return _PNG.sub(cut, _SEALED_STRING.sub(emptied, text, count=_MOST_CALLS), count=1000)


def without_added_code(source: str) -> tuple[str, bool]:
    """What the student typed in this cell, and whether they also typed into our line, which is left out."""
    if not any(sign in source for sign in (_SEAL, _ASIDE, OPENING, CLOSING)):
        return source, False
    rest = _CALL.sub(lambda call: "" if _is_sealed(call[1]) else call[0], source, count=_MOST_CALLS)
    lines = [line for line in rest.split("\n") if not _OUR_COMMENT.fullmatch(line)]
    typed = [line for line in lines if _SEAL not in line and len(line) <= _LONGEST_TYPED]
    is_broken = _SEAL in rest or (rest == source and typed != lines)
    return "\n".join(typed if is_broken else lines).strip("\n"), is_broken


def _is_sealed(literal: str) -> bool:
    with suppress(SyntaxError, ValueError):
        seal, _, program = ast.literal_eval(plain_tree(literal, "eval")).partition("\n")
        return seal == _SEAL + digest(program)
    return False


def labelled_picture(png: bytes, address: str) -> str:
    """A data: URL to stand for `address`, which goes inside the PNG, where no editor looks."""
    body = _LABEL + address.encode("unicode_escape")
    chunk = (len(body) - 4).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
    return f"data:image/png;base64,{base64.b64encode(png[:_HEADER] + chunk + png[_HEADER:]).decode()}"


def with_first_addresses(markdown: str) -> tuple[str, dict[str, Any]]:
    """The text as it was before its pictures were put in, and those of them that were attachments."""
    attached = {}

    def first_address(url: re.Match[str]) -> str:
        address = _first_address(url[1])
        if address.startswith("attachment:"):
            attached[address.removeprefix("attachment:")] = {"image/png": url[1]}
        return address or url[0]

    return _PNG.sub(first_address, markdown, count=1000), attached


def _first_address(png: str) -> str:
    """What the label of a picture in base64 says, if it has one."""
    with suppress(ValueError):
        start = base64.b64decode(png[:_LABEL_ROOM])[_HEADER:]
        if start[4:].startswith(_LABEL):
            address = start[4 + len(_LABEL) : 8 + int.from_bytes(start[:4])].decode("unicode_escape")
            return address if address.isprintable() else ""
    return ""
