"""Loops that plainly cannot end, as opposed to code that may only be slow."""

import ast
import builtins

from autograder.analysis.names import DEFINITIONS, global_mentions, parse
from autograder.analysis.statements import root_name

_EXITS = (ast.Break, ast.Return, ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.Await)


def with_endless_loops(source: str) -> set[str]:
    """The names of the cell's functions and classes that hold one."""
    tree = parse(source)
    found = set()
    for definition in (node for node in (tree.body if tree else ()) if isinstance(node, DEFINITIONS)):
        nodes = list(ast.walk(definition))
        outer = {name.id for name in global_mentions(definition) if not hasattr(builtins, name.id)}
        caught = {inner for node in nodes if isinstance(node, ast.Try) for inner in ast.walk(node)}
        if any(
            isinstance(node, ast.While) and node not in caught and _is_endless(node, outer) for node in nodes
        ):
            found.add(definition.name)
    return found


def _is_endless(loop: ast.While, outer: set[str]) -> bool:
    """It has no way out, and changes nothing that its condition reads."""
    changed = set(outer)
    for node in ast.walk(loop):
        if isinstance(node, _EXITS):
            return False
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            changed.add(str(root_name(node)))
        elif isinstance(node, ast.Call) and root_name(node) not in ("len", "print", "range"):
            changed.update(str(root_name(part)) for part in (node, *node.args))
    return changed.isdisjoint(node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name))
