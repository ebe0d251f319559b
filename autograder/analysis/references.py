"""What a piece of code refers to: global names and imported modules, with the attributes taken of them.

>>> source = "def mean(xs):\\n    import numpy as np\\n    return np.sum(xs) / xs.size + bias.real"
>>> sorted(references(ast.parse(source)))
[Reference(name='', path=('numpy', 'sum')), Reference(name='bias', path=('real',))]
"""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from autograder.analysis.names import global_mentions, last_name

Dotted = tuple[str, ...]  # a dotted name, such as ("package", "module", "function")

# Assignments such as `a = a.b` could otherwise make ever more and ever longer aliases.
MAX_PATH_LENGTH = 20
_MAX_ALIASES = 20  # of one local name
_IMPORT_FUNCTIONS = ("__import__", "import_module")


class Reference(NamedTuple):
    """A global name and the attributes taken of it. Where `name` is empty, `path` starts with a module."""

    name: str
    path: Dotted


class AttributeChain(NamedTuple):
    """The `a` and the `("b", "c")` of `a.b.c`."""

    start: ast.AST | None  # None for a dynamic import, whose module then leads the `attributes`
    attributes: Dotted


def import_bindings(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Dotted]]:
    """Yield each name that an import binds, with the dotted path that it stands for."""
    for alias in node.names:
        path = tuple(alias.name.split("."))
        if isinstance(node, ast.ImportFrom):
            module = node.module.split(".") if node.module else []
            yield alias.asname or alias.name, (*module, *path)
        elif alias.asname:
            yield alias.asname, path
        else:
            yield path[0], path[:1]  # `import a.b` binds `a`


def attribute_chain(node: ast.AST) -> AttributeChain:
    """Split `a.b.c` into `a` and its attributes. `getattr(a, "b")` counts as `a.b`."""
    attributes: list[str] = []  # the last first
    while True:
        if isinstance(node, ast.Attribute):
            attributes.append(node.attr)
            node = node.value
        elif isinstance(node, ast.Call) and (name := _name_given_to_getattr(node)):
            attributes.append(name)
            node = node.args[0]
        elif module := _dynamically_imported(node):
            return AttributeChain(None, (*module.split("."), *reversed(attributes)))
        else:
            return AttributeChain(node, tuple(reversed(attributes)))


def references(node: ast.AST) -> set[Reference]:
    """Return everything that `node` uses, through the imports and aliases inside its functions too.

    Assertions and printouts are left out, since they give an answer nothing.
    """
    resolver = _Resolver(node)
    found: set[Reference] = set()
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, ast.Import | ast.ImportFrom):
            resolver.add_import(current)
        elif isinstance(current, ast.Assign) and (aliased := resolver.resolve(current.value)):
            found |= aliased
            resolver.add_aliases(current.targets, aliased)
        elif isinstance(current, ast.Name):
            if isinstance(current.ctx, ast.Load):
                found |= resolver.resolve(current)
        elif isinstance(current, ast.expr):
            start = attribute_chain(current).start
            if start is current:
                pending.extend(_children_last_first(current))
            elif start is None or isinstance(start, ast.Name):
                found |= resolver.resolve(current)
            else:
                pending.append(start)
        elif not _is_assert_or_print(current):
            pending.extend(_children_last_first(current))
    return found


class _Resolver:
    """Says what the expressions within one tree refer to, given the local aliases that were seen so far."""

    def __init__(self, tree: ast.AST) -> None:
        self._global_mentions = set(global_mentions(tree))
        self._aliases: dict[str, set[Reference]] = {}

    def add_import(self, node: ast.Import | ast.ImportFrom) -> None:
        for name, path in import_bindings(node):
            self._aliases.setdefault(name, set()).add(Reference("", path))

    def add_aliases(self, targets: list[ast.expr], aliased: set[Reference]) -> None:
        short_enough = [reference for reference in aliased if len(reference.path) < MAX_PATH_LENGTH]
        for target in targets:
            if isinstance(target, ast.Name):
                self._aliases.setdefault(target.id, set()).update(short_enough)

    def resolve(self, expression: ast.AST) -> set[Reference]:
        """Return what a name or a chain of attributes may refer to. Other expressions refer to nothing."""
        start, attributes = attribute_chain(expression)
        if start is None:
            return {Reference("", attributes)}
        if not isinstance(start, ast.Name):
            return set()
        if start in self._global_mentions:
            return {Reference(start.id, attributes)}
        aliases = list(self._aliases.get(start.id, ()))[:_MAX_ALIASES]
        return {Reference(alias.name, alias.path + attributes) for alias in aliases}


def _children_last_first(node: ast.AST) -> list[ast.AST]:
    """Return the children in the order in which to push them, so that they are popped in the source's."""
    return list(ast.iter_child_nodes(node))[::-1]


def _is_assert_or_print(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return last_name(node.value.func) == "print"
    return isinstance(node, ast.Assert)


def _name_given_to_getattr(call: ast.Call) -> str | None:
    """Return the "b" of `getattr(a, "b")`."""
    if last_name(call.func) == "getattr" and len(call.args) >= 2:
        return _string_value(call.args[1])
    return None


def _dynamically_imported(node: ast.AST) -> str | None:
    """Return the "a" of `import_module("a")`, `__import__("a")` or `sys.modules["a"]`."""
    if isinstance(node, ast.Call) and last_name(node.func) in _IMPORT_FUNCTIONS:
        arguments = node.args or [keyword.value for keyword in node.keywords if keyword.arg == "name"]
        return _string_value(arguments[0]) if arguments else None
    if isinstance(node, ast.Subscript) and getattr(node.value, "attr", None) == "modules":
        return _string_value(node.slice)
    return None


def _string_value(node: ast.expr) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None
