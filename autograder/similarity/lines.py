"""Code as statements of tokens, without what a disguise changes: names, comments and layout."""

import builtins
import keyword
import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.analysis.tokens import TOKEN

_DEFINED = re.compile(r"\b(?:def[ \t]++|self\.)(\w++)")
_BUILT_IN = frozenset(dir(builtins))
_METHODS = frozenset(name for kind in (str, list, dict, set) for name in dir(kind))
_KEYWORDS = frozenset(keyword.kwlist)
_BLOCKS = frozenset(["if", "elif", "else", "for", "while", "def", "class", "with", "try", "except"])
_ONLY_STATEMENTS = frozenset(["def", "class", "return", "while", "elif", "import"])
_SAME = {">": "<", ">=": "<=", "xrange": "range"}
OWN_NAME = "name"


class Token(NamedTuple):
    kind: str  # a group of TOKEN
    text: str
    shape: str  # what is left of it to compare
    start: int
    end: int


def defined_in(code: str) -> set[str]:
    """The attributes that may be the author's own, and so may be renamed."""
    return set(_DEFINED.findall(code)) - _METHODS


def statements_in(code: str, own: set[str]) -> Iterator[list[Token]]:
    """A comment comes as a statement of its own. Brackets that only group are left out."""
    line: list[Token] = []
    depth, before = 0, ""
    for match in TOKEN.finditer(code):
        kind, text = str(match.lastgroup), match[0]
        if kind == "comment":
            yield [Token(kind, text, kind, *match.span())]
            continue
        if text in _ONLY_STATEMENTS and depth:  # a bracket was never closed
            yield line
            line, depth = [], 0
        opens_block = text == ":" and line and line[0].text in _BLOCKS
        if not depth and (text in ("\n", ";") or opens_block):
            yield line
            line, before = [], ""
        elif kind != "sign" or text[-1] != "\n":
            if text in (")", "]", "}"):
                depth = max(depth - 1, 0)
                line[-1:] = [token for token in line[-1:] if token.text != ","]
            depth += text in ("(", "[", "{")
            is_call = before in (")", "]") or (before.isidentifier() and before not in _KEYWORDS)
            if text != ")" and (text != "(" or is_call):
                shape = _shape(kind, text, before, code.startswith("(", match.end()), own)
                line.append(Token(kind, text, shape, *match.span()))
            before = text
    yield line


def _shape(kind: str, text: str, before: str, is_called: bool, own: set[str]) -> str:
    if kind in ("string", "number"):
        return kind  # so a table of values, which everyone types alike, comes to little
    if kind == "sign" or text in _KEYWORDS:
        return _SAME.get(text, text)
    if before == ".":
        return OWN_NAME if text in own else f".{text}"
    text = _SAME.get(text, text)
    return f"{text}()" if is_called and text in _BUILT_IN and text not in own else OWN_NAME
