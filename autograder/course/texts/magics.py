"""IPython's magics in a .py text, where they stand behind a `#` to keep the file valid Python.

jupytext also takes `# copy the table` and `# Why?` for magics, and would make them code. Here only a line
with `%` or `!` is one:

>>> with_live_magics("# %matplotlib inline\\n# copy the table")
'%matplotlib inline\\n# copy the table'
"""

import re
from collections.abc import Callable

from jupytext.magics import comment_magic, uncomment_magic

_MAGIC = re.compile(r"[\s#]*(\w+\s*=\s*)?[%!]")


def with_live_magics(source: str) -> str:
    """Turn a code cell of a .py text into a notebook's."""
    return _change_magics(source, uncomment_magic)


def with_commented_magics(source: str) -> str:
    """Turn a notebook's code cell into that of a .py text."""
    return _change_magics(source, comment_magic)


def _change_magics(source: str, change: Callable[[list[str]], list[str]]) -> str:
    lines = source.split("\n")
    result = []
    goes_on = False  # whether the line above was a magic that ends in a backslash
    for line, changed in zip(lines, change(lines.copy()), strict=True):
        is_magic: bool = goes_on or bool(_MAGIC.match(line))
        result.append(changed if is_magic else line)
        goes_on = is_magic and line.rstrip().endswith("\\")
    return "\n".join(result)
