"""Which parts of some tests are the values that they expect, as opposed to their messages.

>>> tree = ast.parse('for text, want in [("a", "A")]:\\n    assert shout(text) == want, "Use capitals."')
>>> sorted(node.value for node in expected_nodes(list(ast.walk(tree))) if isinstance(node, ast.Constant))
['A']
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from autograder.analysis.dependencies import reachable
from autograder.analysis.names import last_name

_COMPARES_TWO = ("equal", "number", "array", "table", "series", "choice")  # of nbchecks


def expected_nodes(nodes: Sequence[ast.AST]) -> set[ast.AST]:
    """Those of the `nodes` that make up what is compared for equality, directly or through names."""
    values = _values_of_names(nodes)

    def parts_of(node: ast.AST) -> Iterator[ast.AST]:
        if isinstance(node, ast.Name):
            yield from values.get(node.id, ())
        else:
            yield from ast.iter_child_nodes(node)

    operands = [operand for node in nodes for operand in _compared_by(node)]
    return reachable(operands, parts_of)


def _values_of_names(nodes: Sequence[ast.AST]) -> dict[str, list[ast.expr]]:
    """Map each name to the expressions that assignments give it, and to the items that loops do."""
    assigned: dict[str, list[ast.expr]] = defaultdict(list)
    for node in nodes:
        if isinstance(node, ast.Assign):
            for target in node.targets:
                _bind(target, node.value, assigned)

    values = defaultdict(list, {name: list(found) for name, found in assigned.items()})
    for node in nodes:
        if isinstance(node, ast.For | ast.comprehension):
            for item in _items_of(node.iter, assigned):
                _bind(node.target, item, values)
    return values


def _items_of(iterable: ast.expr, assigned: dict[str, list[ast.expr]]) -> Iterator[ast.expr]:
    """Yield the items of a list, a tuple or a set, also by its name. Any other iterable is one item."""
    collections = [iterable]
    if isinstance(iterable, ast.Name) and iterable.id in assigned:
        collections = assigned[iterable.id]
    for collection in collections:
        yield from getattr(collection, "elts", [collection])


def _bind(target: ast.expr, value: ast.expr, values: dict[str, list[ast.expr]]) -> None:
    """Give each name in `target` its part of `value`, or the whole where that cannot be told."""
    if isinstance(target, ast.Name):
        values[target.id].append(value)
    elif isinstance(target, ast.Tuple | ast.List):
        parts = getattr(value, "elts", [])
        if len(parts) != len(target.elts):
            parts = [value] * len(target.elts)
        for element, part in zip(target.elts, parts, strict=True):
            _bind(element, part, values)


def _compared_by(node: ast.AST) -> list[ast.expr]:
    """The operands of `==` or `!=`, or of a function such as `assert_equal`, but for any that is a call."""
    operands: list[ast.expr] = []
    if isinstance(node, ast.Compare) and any(isinstance(op, ast.Eq | ast.NotEq) for op in node.ops):
        operands = [node.left, *node.comparators]
    elif isinstance(node, ast.Call):
        name = last_name(node.func)
        if name in _COMPARES_TWO or name.lower().endswith(("equal", "equals", "eq_")):
            operands = node.args[:2]
    return [operand for operand in operands if not isinstance(operand, ast.Call)]
