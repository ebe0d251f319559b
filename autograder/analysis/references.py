"""What a piece of code refers to: global names and imported modules, with the attributes taken of them."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from autograder.analysis.names import global_mentions

_IMPORTERS = ("__import__", "import_module")


class Reference(NamedTuple):
    """`name.path`, or the module path alone where `name` is empty."""

    name: str
    path: tuple[str, ...]


def imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each name that an import binds, with the dotted path that it stands for."""
    for alias in node.names:
        parts = tuple(alias.name.split("."))
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, (*(node.module.split(".") if node.module else ()), *parts)
        else:
            yield (alias.asname, parts) if alias.asname else (parts[0], parts[:1])


def chain(node: ast.AST) -> tuple[ast.AST | None, tuple[str, ...]]:
    """Split `a.b.c` into `a` and its attributes. The start is None where it is a dynamic import."""
    path: list[str] = []
    while True:
        if isinstance(node, ast.Attribute):
            path.append(node.attr)
            node = node.value
        elif (
            isinstance(node, ast.Call) and _callee(node) == "getattr" and (name := _constant(node.args[1:2]))
        ):
            path.append(name)
            node = node.args[0]
        elif module := _dynamic_import(node):
            return None, (*module.split("."), *reversed(path))
        else:
            return node, tuple(reversed(path))


def references(node: ast.AST) -> set[Reference]:
    """Everything that `node` uses, through the imports and aliases inside its functions too."""
    is_global = {id(name) for name in global_mentions(node)}
    local: dict[str, set[Reference]] = {}

    def resolve(expression: ast.AST) -> set[Reference]:
        start, path = chain(expression)
        if start is None:
            return {Reference("", path)}
        if not isinstance(start, ast.Name):
            return set()
        if id(start) in is_global:
            return {Reference(start.id, path)}
        return {Reference(known.name, known.path + path) for known in list(local.get(start.id, ()))[:20]}

    found: set[Reference] = set()
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, ast.Import | ast.ImportFrom):
            for name, path in imported(current):
                local.setdefault(name, set()).add(Reference("", path))
        elif isinstance(current, ast.Assign) and (aliased := resolve(current.value)):
            found |= aliased
            for target in current.targets:
                if isinstance(target, ast.Name):
                    local.setdefault(target.id, set()).update(
                        known for known in aliased if len(known.path) < 20
                    )
        elif isinstance(current, ast.expr) and (start := chain(current)[0]) is not current:
            found |= resolve(current)
            pending += [start] if start and not isinstance(start, ast.Name) else []
        elif isinstance(current, ast.Name):
            found |= resolve(current) if isinstance(current.ctx, ast.Load) else set()
        elif not _is_cross_check(current):
            pending += reversed(list(ast.iter_child_nodes(current)))
    return found


def _is_cross_check(node: ast.AST) -> bool:
    """An assertion or a printout gives the answer nothing."""
    printed = (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and _callee(node.value) == "print"
    )
    return printed or isinstance(node, ast.Assert)


def _dynamic_import(node: ast.AST) -> str | None:
    if isinstance(node, ast.Call) and _callee(node) in _IMPORTERS:
        return _constant(node.args or [keyword.value for keyword in node.keywords if keyword.arg == "name"])
    if isinstance(node, ast.Subscript) and getattr(node.value, "attr", None) == "modules":
        return _constant([node.slice])
    return None


def _callee(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


def _constant(nodes: list[ast.expr]) -> str | None:
    first = nodes[0] if nodes else None
    return first.value if isinstance(first, ast.Constant) and isinstance(first.value, str) else None
