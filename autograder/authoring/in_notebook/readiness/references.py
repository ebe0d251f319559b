"""What a piece of code refers to: global names and imported modules, with the attributes taken of them.

>>> source = "def mean(xs):\\n    import numpy as np\\n    return np.sum(xs) / xs.size + bias.real"
>>> sorted(references_in(ast.parse(source)))
[('', 'numpy', 'sum'), ('bias', 'real')]
"""

from __future__ import annotations

import ast
from collections.abc import Iterator

from .syntax import DEFINITIONS, IMPORTS, names_bound_by

Dotted = tuple[str, ...]  # such as ("package", "module", "function")

IMPORTED = ""  # leads a reference that starts from a module, rather than from a global name


def references_in(tree: ast.AST) -> frozenset[Dotted]:
    """Return what some code reads, but for its assertions and printouts, which give an answer nothing."""
    local_names = set(_local_names(tree))
    aliases: dict[str, Dotted] = {}  # what a local name stands for
    for node in ast.walk(tree):
        if isinstance(node, IMPORTS):
            aliases.update({name: (IMPORTED, *path) for name, path in import_bindings(node)})
        elif isinstance(node, ast.Assign) and (chain := attribute_chain(node.value)):
            targets = local_names.intersection(names_bound_by(node))
            if chain[0] not in local_names:
                aliases.update(dict.fromkeys(targets, chain))

    references = set()
    for name, *attributes in _chains_read(tree):
        if name in aliases:
            references.add((*aliases[name], *attributes))
        elif name not in local_names:
            references.add((name, *attributes))
    return frozenset(references)


def import_bindings(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Dotted]]:
    """Yield each name that an import binds, with the dotted path that it stands for."""
    for alias in statement.names:
        path = tuple(alias.name.split("."))
        if isinstance(statement, ast.ImportFrom):
            module = (statement.module or "").split(".")
            yield alias.asname or alias.name, (*module, *path)
        elif alias.asname:
            yield alias.asname, path
        else:
            yield path[0], path[:1]  # `import a.b` binds `a`.


def attribute_chain(node: ast.AST | None) -> Dotted:
    """Return ("a", "b") for `a.b` or `getattr(a, "b")`, and nothing for other kinds of expression."""
    if isinstance(node, ast.Name):
        return (node.id,)
    if isinstance(node, ast.Attribute) and (start := attribute_chain(node.value)):
        return (*start, node.attr)
    if isinstance(node, ast.Call) and _calls(node, "getattr") and len(node.args) >= 2:
        owner, name = node.args[:2]
        if isinstance(name, ast.Constant) and (start := attribute_chain(owner)):
            return (*start, str(name.value))
    return ()


def _calls(node: ast.AST, function: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == function


def _local_names(tree: ast.AST) -> Iterator[str]:
    """Yield the names that any function, class or comprehension in some code has for itself."""
    for node in ast.walk(tree):
        if isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.ExceptHandler) and node.name:
            yield node.name
        elif isinstance(node, (ast.comprehension, ast.NamedExpr)):
            yield from names_bound_by(node.target)
        elif isinstance(node, DEFINITIONS):
            for statement in node.body:
                yield from names_bound_by(statement)


def _chains_read(node: ast.AST) -> Iterator[Dotted]:
    """Yield each `a.b.c` that some code reads outside its assertions and printouts."""
    is_printout = isinstance(node, ast.Expr) and _calls(node.value, "print")
    is_target = isinstance(getattr(node, "ctx", None), ast.Store)
    if chain := attribute_chain(node):
        if not is_target:
            yield chain
    elif not (is_printout or isinstance(node, ast.Assert)):
        for child in ast.iter_child_nodes(node):
            yield from _chains_read(child)
