"""The absolute paths that are written in a piece of code.

>>> written_paths('''
... DATA = Path("/srv/data")
... frames = [pd.read_csv(f"/srv/sales/{year}.csv") for year in (2025, 2026)]
... engine = create_engine("sqlite:////srv/shop.db")
... print("/".join(["no", "path"]))
... ''')
['/srv/data', '/srv/sales', '/srv/shop.db']

A path that is completed at run time, by a pattern or a format, counts as far as its last whole folder.
"""

import ast
import ntpath
import posixpath
import re
from collections.abc import Iterator

from autograder.analysis.parsing import parse

_START = r"(?:/(?=[^\s/])|[A-Za-z]:[\\/]|\\\\(?=\w))"
_WHOLE_STRING = re.compile(rf"{_START}[^\n]*")  # which may hold spaces
# In SQL, a command, or a URL for a file.
_WITHIN_TEXT = re.compile(rf"(?:^|[\s'\"=(]|\bfile:(?://)?|\w:///)({_START}[^\s'\"();,]*)")
_VARIABLE_PART = re.compile(r"[{*?\[$]|%[sd0-9(]")
_MAGIC = re.compile(r"(?m)^[\w ,\t]*=? *[%!].*")
_URL_QUERY = re.compile(r"\?\w+=.*")


def written_paths(source: str) -> list[str]:
    """List the absolute paths in the strings and the magics of a cell or a module."""
    found: set[str] = set()
    for text in _texts_in(source):
        candidates = _WITHIN_TEXT.findall(text)
        if _WHOLE_STRING.fullmatch(text):
            has_spaces = len(text.split()) > 1
            candidates = [text, *candidates[1:]] if has_spaces else [text]
        found.update(filter(None, map(_fixed_part, candidates)))
    return sorted(found)


def _texts_in(source: str) -> Iterator[str]:
    """Yield each string, with a brace where more is added to it at run time, and each line of magic."""
    yield from _MAGIC.findall(source)
    tree = parse(source)
    unfinished: set[ast.AST] = set()
    continuations: set[ast.AST] = set()
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.JoinedStr):
            unfinished.update(node.values[:-1])
            continuations.update(node.values[1:])
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            # `"/srv/data" + "/x.csv"` completes no name, and `"/srv/day" + number` does.
            is_new_part = isinstance(node.right, ast.Constant) and str(node.right.value).startswith("/")
            if not is_new_part:
                unfinished.add(node.left)
            continuations.add(node.right)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            text = node.value if isinstance(node.value, str) else node.value.decode("utf-8", "replace")
            before = "}" if node in continuations else ""
            after = "{" if node in unfinished else ""
            yield before + text + after


def _fixed_part(text: str) -> str:
    """A path as far as it is known. Nothing is left of one that is only a file system's root."""
    style = posixpath if text.startswith("/") else ntpath
    path = _URL_QUERY.sub("", text)
    if variable := _VARIABLE_PART.search(path):
        path = style.dirname(path[: variable.start()])
    path = style.normpath(path)
    return "" if style.dirname(path) == path or "\0" in path else path
