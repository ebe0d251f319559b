"""The syntax tree of a notebook cell, which may hold IPython's syntax as well as Python's.

The tree is for reading, not for running. Each magic or shell command stands in it as `get_ipython()`, and
every statement keeps its line number. Code under `%time` stays visible, since it binds the notebook's names.

>>> print(ast.unparse(parse("%matplotlib inline\\nfiles = !ls\\n%time total = sum(range(9))")))
get_ipython()
files = get_ipython()
total = sum(range(9))

IPython's own transformer will not do: it is quadratic, moves lines and hides the code under `%time`.
"""

import ast
import re
import textwrap
import threading
import warnings
from typing import Any, NamedTuple

_CELL_MAGIC = re.compile(r"\s*+%%(\w+).*")
_MAGICS_THAT_RUN_THE_CELL = ("time", "capture", "prun")  # the others leave the notebook's names alone
# In both of these, group 1 is the indent and any `name =` before the magic.
_TIMED_LINE = re.compile(r"([ \t]*+(?:\w++ *+= *+)?)%time +(?=\S)")
_MAGIC_LINE = re.compile(
    r"([ \t]*+(?:\w[\w, ]*+= *+)?)"
    r"(?:%[A-Za-z]|!(?!=)|\?|[\w.]++\?\??\s*$|(?:pip|conda|cd|ls|cat|matplotlib|run) +[\w.~/'\"]|(?:ls|pwd)$)"
)
_PROMPT = re.compile(r"(?m)^[ \t]*+(>>>|\.\.\.)( |$)")
_MAX_RETRIES = 20
_MAX_RETRIED_CHARACTERS = 20_000  # parsed again for one cell, in all
# Threads share the warnings' filters, and before Python 3.11.8 the count of a tree's depth too.
_PARSER_LOCK = threading.RLock()


class _ParseResult(NamedTuple):
    """A tree, or else the line of the error, which is 0 if it is not known."""

    tree: ast.Module | None
    error_line: int = 0


def parse_python(source: str | bytes, mode: str = "exec") -> Any:
    """Call `ast.parse` without its warnings. Unlike that, this is safe in any thread."""
    with _PARSER_LOCK, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, mode=mode)


def parse(source: str) -> ast.Module | None:
    """Return the syntax tree of a cell, IPython's syntax included, or None if it has an error."""
    tree = _try_to_parse(source).tree
    if tree is not None:
        return tree

    source = strip_margin(source)
    if magic := _CELL_MAGIC.match(source):
        if magic[1] not in _MAGICS_THAT_RUN_THE_CELL:
            line_ends = "\n" * source.count("\n")  # so that the one statement is as long as the cell
            return parse_python(f"get_ipython({line_ends})")
        source = "\n" * magic[0].count("\n") + source[magic.end() :]
    return _parse_with_line_magics(source)


def strip_margin(source: str) -> str:
    """Remove what IPython ignores on the left: an indent that the whole cell shares, or `>>>` prompts."""
    start = source.lstrip("\n")
    if start.lstrip().startswith(">>>"):
        return _PROMPT.sub("", source)
    if start.startswith((" ", "\t")):
        return textwrap.dedent(source)
    return source


def _parse_with_line_magics(source: str) -> ast.Module | None:
    """Parse `source` with Python in the place of its line magics and shell commands."""
    lines = source.split("\n")
    # First replace only the lines that the parser rejects, since a line of a string or of a formula can look
    # like a magic.
    retries = min(_MAX_RETRIES, _MAX_RETRIED_CHARACTERS // (len(source) + 1))
    for _ in range(retries):
        tree, error_line = _try_to_parse("\n".join(lines))
        if tree is not None:
            return tree
        if not 0 < error_line <= len(lines):
            break
        replacement = _without_magic(lines[error_line - 1])
        if replacement == lines[error_line - 1]:
            break
        lines[error_line - 1] = replacement

    all_replaced = "\n".join(_without_magic(line) for line in lines)
    if all_replaced == source:
        return None
    return _try_to_parse(all_replaced).tree


def _try_to_parse(source: str) -> _ParseResult:
    try:
        return _ParseResult(parse_python(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return _ParseResult(None, getattr(error, "lineno", None) or 0)


def _without_magic(line: str) -> str:
    """Return the Python that stands for a line which looks like a magic, and any other line as it is."""
    if timed := _TIMED_LINE.match(line):
        return timed[1] + line[timed.end() :]
    if magic := _MAGIC_LINE.match(line):
        return f"{magic[1]}get_ipython()"
    return line
