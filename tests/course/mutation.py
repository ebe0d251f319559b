"""Make small mechanical changes to a reference solution, to find what its tests miss.

    survivors("euler54", "winner")   # labels of the mutants that still get the question's full marks
    mutants(source)                  # {label: code} for the solution regions of a cell

A label reads `winner: a > b -> a >= b`: the enclosing function (or assigned name), the code before and
the code after. It holds no line number, so it outlives edits elsewhere. A repeat gets ` #2`, ` #3`...
A test should assert that the survivors are exactly the mutants it lists as equivalent programs.
"""

import ast
import copy
from dataclasses import replace

from tests.course import trials

OPERATORS = {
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
    ast.Mult: [ast.Add, ast.FloorDiv],  # never Pow: no timer can interrupt a huge power
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Mult, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "comb": "perm", "zeros": "ones"}
DROPPABLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.If, ast.For, ast.While, ast.Raise)


def survivors(assignment, question, *, seconds=2.0):
    """The labels of the mutants that lose no point. `seconds` in one cell count as a hang."""
    engine, reference = trials.engine(assignment), trials.reference(assignment, question)

    def job(code):
        made = engine.job({question: code}, only=[question])
        return replace(made, plan=replace(made.plan, limits=replace(made.plan.limits, seconds=seconds)))

    outcomes = engine.run({label: job(code) for label, code in {"": reference, **mutants(reference)}.items()})
    found = {label: next(q for q in o.result.questions if q.key == question) for label, o in outcomes.items()}
    # Otherwise every mutant would look caught.
    assert not trials.failures(found[""]), f"the reference answer fails: {trials.failures(found[''])}"
    return [label for label in mutants(reference) if found[label].score == found[""].score]


def mutants(source):
    """Every distinct program that is one change away from `source`, inside its solution regions if any."""
    tree, lines = ast.parse(source), _solution_lines(source)
    found, seen = {}, {ast.unparse(tree)}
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


def _solution_lines(source):
    lines, inside = set(), "### BEGIN SOLUTION" not in source
    for number, line in enumerate(source.splitlines(), start=1):
        if line.strip() in ("### BEGIN SOLUTION", "### END SOLUTION"):
            inside = "BEGIN" in line
        elif inside:
            lines.add(number)
    return lines


def _walk(parent, scope):
    """Yield (scope, parent, field name, node) for all but docstrings, in the order of the source."""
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


def _unparse_with(root, parent, name, old, new):
    value = getattr(parent, name)
    setattr(parent, name, [new if n is old else n for n in value] if isinstance(value, list) else new)
    try:
        return ast.unparse(root)
    finally:
        setattr(parent, name, value)


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(items, index, *replacements):
    return [*items[:index], *replacements, *items[index + 1 :]]


def _changes(node, is_condition):
    if is_condition:
        yield ast.UnaryOp(ast.Not(), node)
    if isinstance(node, DROPPABLE):
        yield ast.Pass()
    match node:
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                for other in OPERATORS[type(op)]:
                    yield _with(node, ops=_spliced(ops, i, other()))
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            for other in OPERATORS.get(type(op), []):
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
        case ast.Name(id=word, ctx=ast.Load()) if word in OPPOSITES:
            yield _with(node, id=OPPOSITES[word])
        case ast.Attribute(attr=word) if word in OPPOSITES:
            yield _with(node, attr=OPPOSITES[word])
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
