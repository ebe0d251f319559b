"""Making mutants: programs that differ from a solution by one small, mechanical change.

>>> from autograder.model import Role
>>> solution = PlanCell(Role.ANSWER, "code", source="low = a < b", released="")
>>> for label in mutants(solution):
...     print(repr(label))
''
'low: low = a < b -> pass'
'low: a < b -> a <= b'
'low: a < b -> a > b'
"""

import ast
import copy
from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.analysis.parsing import parse
from autograder.model import PlanCell

UNCHANGED = ""  # the label of the solution itself

_OTHER_OPERATORS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_OTHER_FUNCTIONS = {"min": "max", "max": "min", "any": "all", "all": "any", "comb": "perm", "zeros": "ones"}
_DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.For, ast.While, ast.Raise)
_CONDITION_FIELDS = ("test", "ifs")


class _Site(NamedTuple):
    """A node that may be changed, and where it sits in the tree."""

    scope: str  # the function or top-level variable that it is part of, for its label
    parent: ast.AST
    field: str  # the attribute of `parent` that holds it, alone or in a list
    node: ast.AST

    def unparse_with(self, replacement: ast.AST, root: ast.AST) -> str:
        """Write out `root`, which holds this site, as if `replacement` stood here."""
        original = getattr(self.parent, self.field)
        changed: Any = replacement
        if isinstance(original, list):
            changed = [replacement if node is self.node else node for node in original]
        setattr(self.parent, self.field, changed)
        try:
            return ast.unparse(root)
        finally:
            setattr(self.parent, self.field, original)


def mutants(cell: PlanCell) -> dict[str, str]:
    """Make each program that is one change away from an answer cell's solution, by label.

    Lines that students are given stay as they are. The solution itself comes first, under `UNCHANGED`.
    """
    tree = parse(cell.source) or ast.Module([], [])
    released_lines = set(cell.released.split("\n"))
    numbered_lines = enumerate(cell.source.split("\n"), start=1)
    solution_line_numbers = {number for number, line in numbered_lines if line not in released_lines}

    programs = {UNCHANGED: ast.unparse(tree)}
    seen = set(programs.values())
    for site in list(_sites(tree, scope="cell")):
        if getattr(site.node, "lineno", None) not in solution_line_numbers:
            continue
        for replacement in _replacements(site.node, is_condition=site.field in _CONDITION_FIELDS):
            program = site.unparse_with(replacement, tree)
            if program not in seen:
                seen.add(program)
                programs[_unique(_label(site, replacement), programs)] = program
    return programs


def _label(site: _Site, replacement: ast.AST) -> str:
    """Describe a change, as in `f: a > b -> a >= b`. With no line number, it outlives edits elsewhere."""
    if isinstance(site.node, ast.Constant | ast.Name | ast.Slice):
        # A lone `1 -> 2` says too little, so a leaf is shown inside its parent.
        before = ast.unparse(site.parent)
        after = site.unparse_with(replacement, site.parent)
    else:
        before = ast.unparse(site.node)
        after = ast.unparse(replacement)
    return f"{site.scope}: {before.splitlines()[0]} -> {after.splitlines()[0]}"


def _unique(label: str, taken: dict[str, str]) -> str:
    """Add " #2", " #3" and so on to a label that is taken."""
    candidate = label
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{label} #{number}"
    return candidate


def _sites(parent: ast.AST, scope: str) -> Iterator[_Site]:
    """Yield every node below `parent` but docstrings, in order."""
    for field, value in ast.iter_fields(parent):
        children = value if isinstance(value, list) else [value]
        for node in children:
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not isinstance(node, ast.AST) or is_docstring:
                continue
            inner_scope = scope
            if isinstance(node, ast.FunctionDef):
                inner_scope = node.name
            elif isinstance(node, ast.Assign) and isinstance(parent, ast.Module):
                inner_scope = ast.unparse(node.targets[0])
            yield _Site(inner_scope, parent, field, node)
            yield from _sites(node, inner_scope)


def _copy_with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _replacements(node: Any, is_condition: bool) -> Iterator[ast.AST]:
    """Yield each node that a slip might have put in place of this one."""
    if is_condition:
        yield ast.UnaryOp(ast.Not(), node)
    if isinstance(node, _DROPPABLE):
        yield ast.Pass()
    match node:
        case ast.Compare(ops=operators):
            for i, comparison in enumerate(operators):
                for other in _OTHER_OPERATORS[type(comparison)]:
                    yield _copy_with(node, ops=[*operators[:i], other(), *operators[i + 1 :]])
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            for other in _OTHER_OPERATORS.get(type(operator), []):
                yield _copy_with(node, op=other())
            # Each operand alone.
            if isinstance(node, ast.BoolOp):
                yield from node.values
            elif isinstance(node, ast.BinOp):
                yield from (node.left, node.right)
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.Constant(value=bool(flag)):
            yield ast.Constant(not flag)
        case ast.Constant(value=int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(value=str(text)):
            yield ast.Constant(text[1:] or "?")
        case ast.Name(id=name, ctx=ast.Load()) if name in _OTHER_FUNCTIONS:
            yield _copy_with(node, id=_OTHER_FUNCTIONS[name])
        case ast.Attribute(attr=name) if name in _OTHER_FUNCTIONS:
            yield _copy_with(node, attr=_OTHER_FUNCTIONS[name])
        case ast.Call(args=args, keywords=keywords):
            # Two neighbouring arguments swapped, and then each keyword left out.
            for i in range(len(args) - 1):
                yield _copy_with(node, args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
            for i in range(len(keywords)):
                yield _copy_with(node, keywords=[*keywords[:i], *keywords[i + 1 :]])
        case ast.Slice(lower=lower, upper=upper):
            yield _copy_with(node, lower=None if lower else ast.Constant(1))
            yield _copy_with(node, upper=None if upper else ast.Constant(-1))
            yield _copy_with(node, step=None)
        case ast.Break():
            yield from (ast.Continue(), ast.Pass())
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())
