"""Small mechanical changes to each reference answer, to find what its tests miss."""

import ast
import copy
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from autograder.analysis.names import parse
from autograder.authoring.bank import Bank
from autograder.authoring.proof import Proof
from autograder.grading.trials import Trials
from autograder.model import PlanCell, Role

_OPERATORS: dict[type, list[type]] = {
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
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "comb": "perm", "zeros": "ones"}
_DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.For, ast.While, ast.Raise)


def try_mutants(trials: Trials, bank: Bank, proof: Proof) -> None:
    plan = trials.plan
    scored = {cell.question for cell in plan.cells if cell.role is Role.TEST and cell.points}
    for cell in (cell for cell in plan.cells if cell.role is Role.ANSWER and cell.question in scored):
        key, changed = str(cell.question), mutants(cell)
        if (alive := _survivors(trials, key, changed)) is None:
            proof.gaps.append(f"{key} cannot be mutated: its reference fails, or needs IPython's own syntax.")
            continue
        same = [answer.title for answer in bank[key] if answer.kind == "equivalent"]
        count = f"{len(changed) - 1 - len(alive)} of {len(changed) - 1} mutants are caught"
        proof.findings.append(f"\n{plan.assignment}: {key}: {count}")
        proof.findings += [f"  {'ok  equivalent' if one in same else 'GAP survives'} {one}" for one in alive]
        proof.gaps += [
            f"{key}: the mutant `{label}` gets full marks. Add a test that catches it or, if it is the same "
            f"program, add `# %% equivalent: {label}` to answers/{plan.assignment}/{key}.py."
            for label in alive
            if label not in same
        ]
        stale = (label for label in same if label not in alive)
        proof.gaps += [
            f"{key}: the bank calls `{label}` equivalent, but no such mutant survives." for label in stale
        ]


def _survivors(trials: Trials, key: str, changed: dict[str, str]) -> list[str] | None:
    """None if the unchanged program fails, since every mutant would then look caught."""
    jobs = {label: trials.job({key: code}, only=[key]) for label, code in changed.items()}
    began, unchanged = time.monotonic(), jobs.pop("")
    if trials.run({0: unchanged})[0].result.question(key).lost_points:
        return None
    # Many a mutant never ends, and need not be given the full limit to show it.
    limits = trials.plan.limits
    limits = replace(limits, seconds=min(limits.seconds, 1 + 4 * (time.monotonic() - began)))
    plan = replace(unchanged.plan, limits=limits)
    outcomes = trials.run({label: replace(job, plan=plan) for label, job in jobs.items()})
    return [label for label in jobs if not outcomes[label].result.question(key).lost_points]


def mutants(cell: PlanCell) -> dict[str, str]:
    """Each program that is one change away from the solution, by label, and the unchanged one under "".

    A label reads `f: a > b -> a >= b`. It holds no line number, so it outlives edits elsewhere.
    """
    tree, given = parse(cell.source) or ast.Module([], []), set(cell.released.split("\n"))
    lines = {number for number, line in enumerate(cell.source.split("\n"), start=1) if line not in given}
    found = {"": ast.unparse(tree)}
    seen = set(found.values())
    for scope, parent, name, node in list(_walk(tree, "cell")):
        if getattr(node, "lineno", None) not in lines:
            continue
        for changed in _changes(node, is_condition=name in ("test", "ifs")):
            code = _unparse_with(tree, parent, name, node, changed)
            if code in seen:
                continue
            seen.add(code)
            # A lone `1 -> 2` says too little, so a leaf is shown inside its parent.
            if isinstance(node, ast.Constant | ast.Name | ast.Slice):
                before, after = ast.unparse(parent), _unparse_with(parent, parent, name, node, changed)
            else:
                before, after = ast.unparse(node), ast.unparse(changed)
            label = stem = f"{scope}: {before.splitlines()[0]} -> {after.splitlines()[0]}"
            repeat = 1
            while label in found:
                repeat += 1
                label = f"{stem} #{repeat}"
            found[label] = code
    return found


def _walk(parent: ast.AST, scope: str) -> Iterator[tuple[str, ast.AST, str, ast.AST]]:
    """Each node but docstrings, in order, after its scope, its parent and the field that holds it."""
    for name, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if not isinstance(node, ast.AST) or is_docstring:
                continue
            inner = scope
            if isinstance(node, ast.FunctionDef):
                inner = node.name
            elif isinstance(node, ast.Assign) and isinstance(parent, ast.Module):
                inner = ast.unparse(node.targets[0])
            yield inner, parent, name, node
            yield from _walk(node, inner)


def _unparse_with(root: ast.AST, parent: ast.AST, name: str, old: ast.AST, new: ast.AST) -> str:
    value = getattr(parent, name)
    setattr(parent, name, [new if n is old else n for n in value] if isinstance(value, list) else new)
    try:
        return ast.unparse(root)
    finally:
        setattr(parent, name, value)


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(items: list[Any], index: int, *replacements: Any) -> list[Any]:
    return [*items[:index], *replacements, *items[index + 1 :]]


def _changes(node: Any, is_condition: bool) -> Iterator[ast.AST]:
    if is_condition:
        yield ast.UnaryOp(ast.Not(), node)
    if isinstance(node, _DROPPABLE):
        yield ast.Pass()
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for other in _OPERATORS[type(op)]:
                    yield _with(node, ops=_spliced(ops, i, other()))
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            for other in _OPERATORS.get(type(op), []):
                yield _with(node, op=other())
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
        case ast.Name(id=word, ctx=ast.Load()) if word in _OPPOSITES:
            yield _with(node, id=_OPPOSITES[word])
        case ast.Attribute(attr=word) if word in _OPPOSITES:
            yield _with(node, attr=_OPPOSITES[word])
        case ast.Call(args=args, keywords=keywords):
            for i in range(len(args) - 1):
                yield _with(node, args=[*args[:i], args[i + 1], args[i], *args[i + 2 :]])
            for i in range(len(keywords)):
                yield _with(node, keywords=_spliced(keywords, i))
        case ast.Slice(lower=lower, upper=upper):
            yield _with(node, lower=None if lower else ast.Constant(1))
            yield _with(node, upper=None if upper else ast.Constant(-1))
            yield _with(node, step=None)
        case ast.Break():
            yield from (ast.Continue(), ast.Pass())
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())
