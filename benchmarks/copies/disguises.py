"""Generated disguises of a solution. Each changes the tree in place; printing it anew changes the layout."""

import ast
import builtins
import random
from collections.abc import Callable, Iterator

Disguise = Callable[[ast.Module, random.Random], None]
_DEAD = (
    *("unused_{n} = {n}", "pass", "assert True", "tmp_{n} = [k for k in range({n})]", "len('{n}')"),
    *("if False:\n    print('debug', {n})", "for _ in range(0):\n    pass", "log_{n} = dict(step={n})"),
)
_FLIPPED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}


def _blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.For | ast.While | ast.If | ast.With):
            yield node.body


def rename(tree: ast.Module, draws: random.Random) -> None:
    """Every variable, argument, function, class, method and attribute that the solution defines."""
    fields = {ast.Name: "id", ast.arg: "arg", ast.Attribute: "attr", ast.FunctionDef: "name"}
    fields |= {ast.ClassDef: "name", ast.keyword: "arg"}
    named = [(node, fields[type(node)]) for node in ast.walk(tree) if type(node) in fields]
    defining = (ast.arg, ast.FunctionDef, ast.ClassDef)
    own = {
        getattr(node, field)
        for node, field in named
        if isinstance(node, defining) or isinstance(getattr(node, "ctx", None), ast.Store)
    }
    kept = {"self", *dir(builtins), *dir(list), *dir(dict), *dir(str)}
    new = {name: "".join(draws.choices("bcdfglmnprstv", k=6)) for name in sorted(own - kept)}
    for node, field in named:
        setattr(node, field, new.get(getattr(node, field), getattr(node, field)))


def comment(tree: ast.Module, draws: random.Random) -> None:
    """The old comments and docstrings go, and new ones come."""
    for block in _blocks(tree):
        kept = [s for s in block if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
        words = " ".join(draws.sample(["now", "we", "check", "each", "case", "here", "first", "again"], 4))
        block[:] = kept or [ast.Pass()]
        if draws.random() < 0.3:
            block.insert(0, ast.Expr(ast.Name(f"# {words}")))


def reorder(tree: ast.Module, draws: random.Random) -> None:
    for body in (tree.body, *(node.body for node in tree.body if isinstance(node, ast.ClassDef))):
        places = [at for at, node in enumerate(body) if isinstance(node, ast.FunctionDef)]
        for at, node in zip(places, draws.sample([body[at] for at in places], len(places)), strict=True):
            body[at] = node


def pad(tree: ast.Module, draws: random.Random) -> None:
    """A dead line before one statement in three."""
    for block in _blocks(tree):
        for at in reversed(range(len(block))):
            if draws.random() < 1 / 3:
                block[at:at] = ast.parse(draws.choice(_DEAD).format(n=draws.randrange(99))).body


def rewrite(tree: ast.Module, draws: random.Random) -> None:
    """Half of the comparisons are turned round, branches swapped, and `+=` written out."""
    for node in [node for node in ast.walk(tree) if draws.random() < 0.5]:
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _FLIPPED:
            node.left, node.comparators = node.comparators[0], [node.left]
            node.ops = [_FLIPPED[type(node.ops[0])]()]
        elif isinstance(node, ast.If) and node.orelse and not isinstance(node.orelse[0], ast.If):
            node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body
    for block in _blocks(tree):
        for at, step in enumerate(block):
            if isinstance(step, ast.AugAssign) and draws.random() < 0.5:
                block[at] = ast.Assign([step.target], ast.BinOp(step.target, step.op, step.value), lineno=0)


def disguised(source: str, steps: tuple[Disguise, ...], draws: random.Random) -> str:
    if not steps:
        return source
    tree = ast.parse(source)
    for step in steps:
        step(tree, draws)
    return ast.unparse(tree)
