"""Generated disguises of a solution. Each changes its tree in place, and printing changes the layout."""

import ast
import builtins
import random
from collections.abc import Callable, Iterator

Disguise = Callable[[ast.Module, random.Random], None]

_DEAD_LINES = (
    "unused_{n} = {n}",
    "pass",
    "assert True",
    "tmp_{n} = [k for k in range({n})]",
    "len('{n}')",
    "if False:\n    print('debug', {n})",
    "for _ in range(0):\n    pass",
    "log_{n} = dict(step={n})",
)
_COMMENT_WORDS = ["now", "we", "check", "each", "case", "here", "first", "again"]
_MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
# The attribute that holds the name, in each kind of node that has one.
_NAME_FIELDS = {
    ast.Name: "id",
    ast.arg: "arg",
    ast.Attribute: "attr",
    ast.FunctionDef: "name",
    ast.ClassDef: "name",
    ast.keyword: "arg",
}
_NEVER_RENAMED = {"self", *dir(builtins), *dir(list), *dir(dict), *dir(str)}


def _blocks(tree: ast.Module) -> Iterator[list[ast.stmt]]:
    """Yield each list of statements that the tree has now. The caller may change them."""
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.For | ast.While | ast.If | ast.With):
            yield node.body


def rename(tree: ast.Module, rng: random.Random) -> None:
    """Rename every variable, argument, function, class, method and attribute that the solution defines."""
    named_nodes = [(node, _NAME_FIELDS[type(node)]) for node in ast.walk(tree) if type(node) in _NAME_FIELDS]
    defined = set()
    for node, field in named_nodes:
        is_assigned = isinstance(getattr(node, "ctx", None), ast.Store)
        if is_assigned or isinstance(node, ast.arg | ast.FunctionDef | ast.ClassDef):
            defined.add(getattr(node, field))
    new_names = {
        name: "".join(rng.choices("bcdfglmnprstv", k=6)) for name in sorted(defined - _NEVER_RENAMED)
    }
    for node, field in named_nodes:
        name = getattr(node, field)
        setattr(node, field, new_names.get(name, name))


def comment(tree: ast.Module, rng: random.Random) -> None:
    """Take out the docstrings, and put in new comments. Parsing has dropped the old ones."""
    for block in _blocks(tree):
        block[:] = [statement for statement in block if not _is_docstring(statement)] or [ast.Pass()]
        words = " ".join(rng.sample(_COMMENT_WORDS, 4))
        if rng.random() < 0.3:
            # A tree has no comments, but a name is printed as it is.
            block.insert(0, ast.Expr(ast.Name(f"# {words}")))


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def reorder(tree: ast.Module, rng: random.Random) -> None:
    """Shuffle the functions of the module, and the methods of each class."""
    bodies = [tree.body] + [node.body for node in tree.body if isinstance(node, ast.ClassDef)]
    for body in bodies:
        indexes = [index for index, node in enumerate(body) if isinstance(node, ast.FunctionDef)]
        shuffled = rng.sample([body[index] for index in indexes], len(indexes))
        for index, function in zip(indexes, shuffled, strict=True):
            body[index] = function


def pad(tree: ast.Module, rng: random.Random) -> None:
    """Put a dead line before one statement in three."""
    for block in _blocks(tree):
        for index in reversed(range(len(block))):
            if rng.random() < 1 / 3:
                dead_line = rng.choice(_DEAD_LINES).format(n=rng.randrange(99))
                block[index:index] = ast.parse(dead_line).body


def rewrite(tree: ast.Module, rng: random.Random) -> None:
    """Turn round half of the comparisons, swap half of the branches, and write out half of the `+=`."""
    chosen = [node for node in ast.walk(tree) if rng.random() < 0.5]
    for node in chosen:
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in _MIRRORED:
            node.left, node.comparators[0] = node.comparators[0], node.left
            node.ops = [_MIRRORED[type(node.ops[0])]()]
        elif isinstance(node, ast.If) and node.orelse and not isinstance(node.orelse[0], ast.If):
            node.test = ast.UnaryOp(ast.Not(), node.test)
            node.body, node.orelse = node.orelse, node.body
    for block in _blocks(tree):
        for index, statement in enumerate(block):
            if isinstance(statement, ast.AugAssign) and rng.random() < 0.5:
                value = ast.BinOp(statement.target, statement.op, statement.value)
                block[index] = ast.Assign([statement.target], value, lineno=0)


def disguised(source: str, disguises: tuple[Disguise, ...], rng: random.Random) -> str:
    """Apply some disguises to a solution, in order. With none, even its layout stays."""
    if not disguises:
        return source
    tree = ast.parse(source)
    for disguise in disguises:
        disguise(tree, rng)
    return ast.unparse(tree)
