"""Loops that plainly cannot end, as opposed to code that may only be slow.

>>> definitions_with_endless_loops("def count(n):\\n    while n > 0:\\n        print(n)")
{'count'}
"""

import ast
import builtins

from autograder.analysis.names import DEFINITIONS, global_mentions, root_name
from autograder.analysis.parsing import parse

_EXITS = (ast.Break, ast.Return, ast.Raise, ast.Assert, ast.Yield, ast.YieldFrom, ast.Await)
_READ_ONLY_FUNCTIONS = ("len", "print", "range")


def definitions_with_endless_loops(source: str) -> set[str]:
    """Return the names of the cell's functions and classes that hold a `while` loop which cannot end."""
    tree = parse(source)
    if tree is None:
        return set()
    return {node.name for node in tree.body if isinstance(node, DEFINITIONS) and _has_endless_loop(node)}


def _has_endless_loop(definition: ast.AST) -> bool:
    global_names = {name.id for name in global_mentions(definition) if not hasattr(builtins, name.id)}
    nodes = list(ast.walk(definition))
    under_try: set[ast.AST] = set()  # there, an exception may be the way out
    for node in nodes:
        if isinstance(node, ast.Try):
            under_try.update(ast.walk(node))
    loops = [node for node in nodes if isinstance(node, ast.While) and node not in under_try]
    return any(_is_endless(loop, global_names) for loop in loops)


def _is_endless(loop: ast.While, global_names: set[str]) -> bool:
    """Whether a loop has no way out, and changes nothing that its condition reads.

    Other code may change any of the `global_names`, and a call may change its object and its arguments.
    """
    may_change: set[str | None] = set(global_names)
    for node in ast.walk(loop):
        if isinstance(node, _EXITS):
            return False
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            may_change.add(root_name(node))
        elif isinstance(node, ast.Call) and root_name(node) not in _READ_ONLY_FUNCTIONS:
            may_change.add(root_name(node))
            may_change.update(root_name(argument) for argument in node.args)
    condition_names = {node.id for node in ast.walk(loop.test) if isinstance(node, ast.Name)}
    return may_change.isdisjoint(condition_names)
