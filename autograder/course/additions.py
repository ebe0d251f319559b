"""What `release` adds to a notebook, in a form that can be taken out again without the plan.

It adds code cells at the top and the bottom. A single-file hand-out also gets its pictures as data: URLs, and
one line that reminds students of the top cell. Editors change cells' ids and metadata, so each addition must
be known by its text alone.

A cell's program is *sealed*: it sits in a string literal that starts with its own digest. So our code can be
told from what a student typed beside it, or into it.

>>> cell = sealed_source(OPENING, "print('ready')")
>>> without_added_code(cell + "\\nimport math")
('import math', False)
>>> without_added_code(cell.replace("'ready", "'steady"))
('', True)

A picture is *labelled*: its original address goes into a text chunk of the PNG.

Students hold on to old hand-outs, so whatever form was once written here must still be recognised.
"""

import ast
import base64
import re
import zlib
from contextlib import suppress
from typing import Any

from autograder.analysis.parsing import parse_python
from autograder.files import digest

LESSON_ENDING = "-lesson.ipynb"  # of a lesson as a single file


def single_file_name(assignment: str, notebook: str, is_only: bool) -> str:
    """Name a notebook's single-file hand-out. `is_only` says that the assignment has no other notebook."""
    return f"{assignment}.ipynb" if is_only else f"{assignment}-{notebook}.ipynb"


# Sealed cells

# The cells' first lines. Colab shows a title in place of the code, and JupyterLab the first line.
OPENING = "# @title Run this cell first. It gets the notebook ready."
CLOSING = "# @title Ready to hand in? Run this cell to find out."
_REASSURANCE = "# You need not read the next line. Leave it as it is."
_SEAL = "# added by pokergrade "

_ANY_OF_OUR_COMMENTS = "|".join(map(re.escape, (OPENING, CLOSING, _REASSURANCE)))
# A line of ours, also after a student has commented the cell out.
_OUR_COMMENT_LINE = re.compile(rf"#\s*|\s*(# )?({_ANY_OF_OUR_COMMENTS})\s*")
_STRING_LITERAL = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
_LITERAL_WITH_SEAL = re.compile(rf"""(?=["']{_SEAL})(?:{_STRING_LITERAL})""")
# A formatter may have changed the quotes and broken the line.
_EXEC_CALL = re.compile(
    rf"""__import__\(\s*+["']builtins["']\s*+\)\.exec\(\s*+({_STRING_LITERAL}),\s*+\{{\}},?\s*+\)"""
)
_MAX_SEALS = 20  # that are looked at in one text
_MAX_TYPED_LINE = 1000  # characters; a longer line is taken for a remnant of ours


def sealed_source(title: str, program: str) -> str:
    """Make the source of a cell that runs `program`.

    It is one line of code, since VS Code folds nothing. It binds no name, and uses none that a student would.
    """
    return f'{title}\n{_REASSURANCE}\n__import__("builtins").exec({_sealed_literal(program)}, {{}})'


def _sealed_literal(program: str) -> str:
    """Make a string literal that holds the program's digest, and then the program."""
    return ascii(f"{_SEAL}{digest(program)}\n{program}")


def _has_intact_seal(literal: str) -> bool:
    with suppress(SyntaxError, ValueError):
        text = ast.literal_eval(parse_python(literal, "eval"))
        seal, _, program = text.partition("\n")
        return seal == _SEAL + digest(program)
    return False


def without_added_code(source: str) -> tuple[str, bool]:
    """Take our code out of a cell. Return what the student typed, and whether they typed into our line.

    A line of ours that they changed is left out too, with whatever they typed into it.
    """
    if not any(sign in source for sign in (_SEAL, _REASSURANCE, OPENING, CLOSING)):
        return source, False

    def drop_if_intact(call: re.Match[str]) -> str:
        return "" if _has_intact_seal(call[1]) else call[0]

    rest = _EXEC_CALL.sub(drop_if_intact, source, count=_MAX_SEALS)
    lines = [line for line in rest.split("\n") if not _OUR_COMMENT_LINE.fullmatch(line)]
    typed_lines = [line for line in lines if _SEAL not in line and len(line) <= _MAX_TYPED_LINE]

    found_no_intact_call = rest == source
    is_broken = _SEAL in rest or (found_no_intact_call and typed_lines != lines)
    kept_lines = typed_lines if is_broken else lines
    return "\n".join(kept_lines).strip("\n"), is_broken


# The reminder, which is the first line of a cell that needs what the opening cell unpacks

_REMINDER_TEXT = "First run the folded cell at the top. It unpacks the files for this notebook."
# A formatter may have changed the quotes and broken the line.
_REMINDER = re.compile(
    rf"""\Aassert __import__\([^\n]*+(?:\n[^\n]*+){{0,4}}?(?<={re.escape(_REMINDER_TEXT)}["'])(?:\n\))?\n"""
)


def module_reminder(module: str) -> str:
    """Make a line that says what to do if a module has not been unpacked. It binds no name."""
    return f'assert __import__("importlib.util").util.find_spec({module!a}), "{_REMINDER_TEXT}"\n'


def file_reminder(file: str) -> str:
    """Make a line that says what to do if a data file has not been unpacked. It binds no name."""
    return f'assert __import__("os").path.exists({file!a}), "{_REMINDER_TEXT}"\n'


def without_reminder(source: str) -> str:
    """Take the reminder out of a cell.

    >>> without_reminder(module_reminder("shop") + "import shop")
    'import shop'
    """
    return _REMINDER.sub("", source)


# Labelled pictures

_PNG_URL = re.compile(r"data:image/png;base64,([A-Za-z0-9+/=]++)")
_MAX_PICTURES = 1000  # that are looked at in one text
_LABEL_ROOM = 4000  # characters of a picture's base64 within which its label lies

# A PNG is a signature and then chunks. Each is the length of its data, a type, the data, and a checksum.
_PNG_HEADER_BYTES = 33  # the signature and the first chunk, after which we put ours
_LENGTH_BYTES = 4
_CHUNK_TYPE = b"tEXt"
_KEYWORD = b"pokergrade\0"  # A text chunk's data is a keyword, and then the text.


def labelled_picture(png: bytes, address: str) -> str:
    """Make a data: URL to stand for `address`, which is kept inside the PNG, where no editor looks."""
    data = _KEYWORD + address.encode("unicode_escape")
    checksum = zlib.crc32(_CHUNK_TYPE + data)
    chunk = len(data).to_bytes(_LENGTH_BYTES) + _CHUNK_TYPE + data + checksum.to_bytes(4)
    labelled = png[:_PNG_HEADER_BYTES] + chunk + png[_PNG_HEADER_BYTES:]
    return f"data:image/png;base64,{base64.b64encode(labelled).decode()}"


def _original_address(png_in_base64: str) -> str:
    """Read the address in a picture's label, or return "" if it has none."""
    with suppress(ValueError):
        chunk = base64.b64decode(png_in_base64[:_LABEL_ROOM])[_PNG_HEADER_BYTES:]
        data_length = int.from_bytes(chunk[:_LENGTH_BYTES])
        type_and_data = chunk[_LENGTH_BYTES:]
        if type_and_data.startswith(_CHUNK_TYPE + _KEYWORD):
            data = type_and_data.removeprefix(_CHUNK_TYPE)[:data_length]
            address = data[len(_KEYWORD) :].decode("unicode_escape")
            return address if address.isprintable() else ""
    return ""


def with_original_addresses(markdown: str) -> tuple[str, dict[str, Any]]:
    """Undo the inlining of pictures. Return the text as it was, and the attachments that it then needs."""
    attachments = {}

    def restore(url: re.Match[str]) -> str:
        address = _original_address(url[1])
        if address.startswith("attachment:"):
            attachments[address.removeprefix("attachment:")] = {"image/png": url[1]}
        return address or url[0]

    restored = _PNG_URL.sub(restore, markdown, count=_MAX_PICTURES)
    return restored, attachments


def without_packed_data(text: str) -> str:
    """Take out of `text` the files and pictures that a single-file hand-out packs.

    Seals and labels stay, so the functions above judge the result as they would have judged `text`.
    """

    def empty_program(literal: re.Match[str]) -> str:
        # A broken seal must stay broken.
        return _sealed_literal("") if _has_intact_seal(literal[0]) else ascii(_SEAL)

    def cut_after_label(url: re.Match[str]) -> str:
        png_in_base64 = url[1]
        if not _original_address(png_in_base64):
            return url[0]
        return url[0].removesuffix(png_in_base64[_LABEL_ROOM:])

    text = _LITERAL_WITH_SEAL.sub(empty_program, text, count=_MAX_SEALS)
    return _PNG_URL.sub(cut_after_label, text, count=_MAX_PICTURES)
