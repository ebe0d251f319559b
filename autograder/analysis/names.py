"""Which global names a piece of notebook code binds, and which it mentions.

A function's parameters and local variables are no global names, and nor are a comprehension's variables.

>>> tree = parse("def area(radius):\\n    return pi * radius**2")
>>> list(bound_names(tree)), [name.id for name in global_mentions(tree)]
(['area'], ['pi'])

The walks in this package keep their own stacks, since a student's tree can be deeper than Python's stack.
"""

import ast
import functools
import re
from collections.abc import Iterator

from autograder.analysis.parsing import parse

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_EXPRESSIONS_WITH_A_SCOPE = (ast.Lambda, *_COMPREHENSIONS)


def bound_names(node: ast.AST, imports: bool = True) -> Iterator[str]:
    """Yield the global names that running `node` can bind, in order. `imports` says whether those count."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, DEFINITIONS):
            yield current.name
        elif isinstance(current, ast.Name):
            if isinstance(current.ctx, ast.Store):
                yield current.id
        elif isinstance(current, ast.alias):
            if imports:
                yield current.asname or current.name.partition(".")[0]
        elif not isinstance(current, _EXPRESSIONS_WITH_A_SCOPE):
            children = list(ast.iter_child_nodes(current))
            pending.extend(reversed(children))


def assigned_names(node: ast.AST) -> list[str]:
    """List the name of each variable that is assigned to within `node`, local or global, once per place."""
    names = [inner for inner in ast.walk(node) if isinstance(inner, ast.Name)]
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def parameter_names(node: ast.AST) -> set[str]:
    """Return the parameters of all the functions and lambdas within `node`."""
    return {inner.arg for inner in ast.walk(node) if isinstance(inner, ast.arg)}


def global_mentions(node: ast.AST) -> Iterator[ast.Name]:
    """Yield each place where `node`, or a function in it, reads or writes a global name."""
    # Each node goes with the local names of the scopes around it.
    pending: list[tuple[ast.AST, tuple[set[str], ...]]] = [(node, ())]
    while pending:
        current, scopes = pending.pop()
        if isinstance(current, ast.Name):
            if not any(current.id in scope for scope in scopes):
                yield current
            continue
        inside, outside = _split_by_scope(current)
        pending.extend((child, scopes) for child in outside)
        if inside:
            inner_scopes = (*scopes, _local_names(current, inside))
            pending.extend((child, inner_scopes) for child in inside)


def _split_by_scope(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """Return the children that run in a scope of the node's own, and then the rest."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, FUNCTIONS):
        signature = [child for child in children if not isinstance(child, ast.stmt)]
        return list(node.body), signature
    if isinstance(node, ast.Lambda):
        return [node.body], [node.args]
    if isinstance(node, _COMPREHENSIONS):
        # Python evaluates the first iterable before it enters the comprehension.
        first_loop = node.generators[0]
        others = [child for child in children if child is not first_loop]
        return [*others, first_loop.target, *first_loop.ifs], [first_loop.iter]
    return [], children


def _local_names(node: ast.AST, body: list[ast.AST]) -> set[str]:
    """Return the names that are local to a function, a lambda or a comprehension with this body."""
    names: set[str] = set()
    for child in body:
        names.update(bound_names(child))
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        names.update(child.arg for child in ast.iter_child_nodes(node.args) if isinstance(child, ast.arg))
    for child in body:
        if isinstance(child, ast.Global):
            names.difference_update(child.names)
    return names


def defined_names(source: str, imports: bool = True) -> tuple[str, ...]:
    """Return the global names that a cell can bind, each once and in order. A broken cell binds none."""
    tree = parse(source)
    if tree is None:
        return ()
    return tuple(dict.fromkeys(bound_names(tree, imports)))


def identifiers(source: str) -> set[str]:
    """Return everything in `source` that could be a name, in strings too, as in `globals().get("x")`."""
    return set(re.findall(r"[^\W\d]\w*", source))


@functools.lru_cache(maxsize=512)
def cached_identifiers(source: str) -> frozenset[str]:
    """Return the `identifiers` of a cell that is asked about again and again."""
    return frozenset(identifiers(source))


def has_code(source: str) -> bool:
    """Whether a cell holds anything but comments and blank lines."""
    lines = (line.strip() for line in source.splitlines())
    return any(line and not line.startswith("#") for line in lines)


def root_name(node: ast.AST | None) -> str | None:
    """Return the name that an expression starts with, such as the `a` of `a.b[0](c)`, if there is one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def last_name(node: ast.AST) -> str:
    """Return the name that an expression ends with: the `b` of `b` and of `a.b`, or else an empty string."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return node.attr
    return ""
