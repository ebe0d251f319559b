"""Reading a cell's code without running it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cache

from IPython.core.inputtransformer2 import TransformerManager

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_OWN_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# IPython would turn the code under these magics into a string.
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|%time ")


@cache
def statements_in(source: str) -> list[ast.stmt]:
    """Return a cell's top-level statements. One with a syntax error has none."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            python = TransformerManager().transform_cell(_WRAPPING_MAGIC.sub("", source))
            return ast.parse(python).body
        except (SyntaxError, ValueError, RuntimeError):
            return []


def names_bound_by(node: ast.AST) -> Iterator[str]:
    """Yield the global names that running a statement can assign, define or import."""
    if isinstance(node, DEFINITIONS):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, _OWN_SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from names_bound_by(child)


def names_bound_in(source: str) -> set[str]:
    """Return the global names that a cell can assign, define or import."""
    return {name for statement in statements_in(source) for name in names_bound_by(statement)}


def packages_imported_in(source: str) -> set[str]:
    """Return the top-level modules that a cell imports, also inside its functions."""
    modules = []
    for statement in statements_in(source):
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                modules.append(node.module)
    return {module.partition(".")[0] for module in modules}


def words_in(text: str) -> set[str]:
    """Return everything in a text that could be a name."""
    return set(re.findall(r"\w+", text))
