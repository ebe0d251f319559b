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
import itertools
from collections.abc import Callable, Container, Iterator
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


class Site(NamedTuple):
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


class Mutant(NamedTuple):
    """A changed program, and the change that made it."""

    label: str
    source: str
    site: Site
    replacement: ast.AST


Mutation = Callable[[Site], Iterator[ast.AST]]  # yields each node that may take the place of a site's


def mutants(cell: PlanCell) -> dict[str, str]:
    """Make the programs that a bank's `--mutate` must catch, as `programs_by_label` gives them."""
    return programs_by_label(cell, mutate(cell, slips))


def programs_by_label(cell: PlanCell, found: list[Mutant]) -> dict[str, str]:
    """Map each mutant's label to its source. The cell's solution comes first, under `UNCHANGED`."""
    return {UNCHANGED: unchanged(cell)} | {mutant.label: mutant.source for mutant in found}


def unchanged(cell: PlanCell) -> str:
    """Write an answer cell's solution as its mutants are written: without comments or IPython's syntax."""
    return ast.unparse(_tree_of(cell))


def mutate(cell: PlanCell, *mutations: Mutation) -> list[Mutant]:
    """Make each program that one of `mutations` makes of a solution. Lines that students are given stay."""
    tree = _tree_of(cell)
    released_lines = set(cell.released.split("\n"))
    numbered_lines = enumerate(cell.source.split("\n"), start=1)
    solution_line_numbers = {number for number, line in numbered_lines if line not in released_lines}
    sites = [
        site for site in _sites(tree, "cell") if getattr(site.node, "lineno", None) in solution_line_numbers
    ]

    found: dict[str, Mutant] = {}
    seen = {ast.unparse(tree)}
    for mutation, site in itertools.product(mutations, sites):
        for replacement in mutation(site):
            program = site.unparse_with(replacement, tree)
            if program not in seen:
                seen.add(program)
                label = _unique(_label(site, replacement), found)
                found[label] = Mutant(label, program, site, replacement)
    return list(found.values())


def _tree_of(cell: PlanCell) -> ast.Module:
    return parse(cell.source) or ast.Module([], [])


def _label(site: Site, replacement: ast.AST) -> str:
    """Describe a change, as in `f: a > b -> a >= b`. With no line number, it outlives edits elsewhere."""
    if isinstance(site.node, ast.Constant | ast.Name | ast.Slice):
        # A lone `1 -> 2` says too little, so a leaf is shown inside its parent.
        before = ast.unparse(site.parent)
        after = site.unparse_with(replacement, site.parent)
    else:
        before = ast.unparse(site.node)
        after = ast.unparse(replacement)
    return f"{site.scope}: {before.splitlines()[0]} -> {after.splitlines()[0]}"


def _unique(label: str, taken: Container[str]) -> str:
    """Add " #2", " #3" and so on to a label that is taken."""
    candidate = label
    number = 1
    while candidate in taken:
        number += 1
        candidate = f"{label} #{number}"
    return candidate


def _sites(parent: ast.AST, scope: str) -> Iterator[Site]:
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
            yield Site(inner_scope, parent, field, node)
            yield from _sites(node, inner_scope)


def copy_with(node: ast.AST, **fields: Any) -> ast.AST:
    """A shallow copy of a node, with other values in some fields."""
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def slips(site: Site) -> Iterator[ast.AST]:
    """Yield each node that a slip might have put at a site.

    A new kind here would give every existing bank new survivors. It belongs in `likely_mutants`.
    """
    node: Any = site.node
    if site.field in _CONDITION_FIELDS:
        yield ast.UnaryOp(ast.Not(), node)
    if isinstance(node, _DROPPABLE):
        yield ast.Pass()
    match node:
        case ast.Compare(ops=operators):
            for i, comparison in enumerate(operators):
                for other in _OTHER_OPERATORS[type(comparison)]:
                    yield copy_with(node, ops=[*operators[:i], other(), *operators[i + 1 :]])
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator) | ast.BoolOp(op=operator):
            for other in _OTHER_OPERATORS.get(type(operator), []):
                yield copy_with(node, op=other())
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
            yield copy_with(node, id=_OTHER_FUNCTIONS[name])
        case ast.Attribute(attr=name) if name in _OTHER_FUNCTIONS:
            yield copy_with(node, attr=_OTHER_FUNCTIONS[name])
        case ast.Call(args=args, keywords=keywords):
            # Two neighbouring arguments swapped, and then each keyword left out.
            for i in range(len(args) - 1):
                yield copy_with(node, args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
            for i in range(len(keywords)):
                yield copy_with(node, keywords=[*keywords[:i], *keywords[i + 1 :]])
        case ast.Slice(lower=lower, upper=upper):
            yield copy_with(node, lower=None if lower else ast.Constant(1))
            yield copy_with(node, upper=None if upper else ast.Constant(-1))
            yield copy_with(node, step=None)
        case ast.Break():
            yield from (ast.Continue(), ast.Pass())
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())
