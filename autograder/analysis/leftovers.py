"""Finding a `raise NotImplementedError` that was forgotten, and taking it out without moving a line.

A student often types the answer below the stub's `raise`, where it never runs:

>>> code = Code("def double(x):\\n    raise NotImplementedError()\\n    return 2 * x")
>>> print(replace_with_pass(code, forgotten_raises(code, stub_statements=[])))
def double(x):
    pass
    return 2 * x
"""

import ast
from collections.abc import Iterable, Iterator

from autograder.analysis.names import DEFINITIONS, last_name
from autograder.analysis.parsing import strip_margin
from autograder.analysis.statements import Code, Statement, first_line, raises_not_implemented

# Under `if` or `try`, a `raise` may be meant.
_UNCONDITIONAL_BLOCKS = (*DEFINITIONS, ast.For, ast.AsyncFor, ast.While, ast.With, ast.AsyncWith)


def forgotten_raises(code: Code, stub_statements: Iterable[Statement]) -> Iterator[ast.stmt]:
    """Yield each `raise NotImplementedError` above the rest of a function, class, loop or `with`.

    A block that is still as it stands in `stub_statements` is unanswered, and keeps its `raise`. So does an
    abstract method.
    """
    if "NotImplementedError" not in code.source:
        return
    unanswered = _keys_of_blocks(stub_statements)
    pending: list[ast.AST] = [statement.node for statement in code.statements]
    while pending:
        node = pending.pop()
        if isinstance(node, _UNCONDITIONAL_BLOCKS):
            if _is_abstract(node):
                continue
            raises = _raises_above_work(node.body)
            if raises and Statement(node, None).key not in unanswered:
                yield from raises
        pending.extend(child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))


def replace_with_pass(code: Code, nodes: Iterable[ast.stmt]) -> str:
    """Return the cell with `pass` for these statements, and every other on the line where it was."""
    lines = strip_margin(code.runnable).encode().split(b"\n")  # the tree counts columns in bytes
    # Going backwards keeps the columns of the remaining statements right.
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first = first_line(node) - 1
        last = (node.end_lineno or node.lineno) - 1
        before = lines[first][: node.col_offset]
        after = lines[last][node.end_col_offset :]
        blank_lines = [b""] * (last - first)
        lines[first : last + 1] = [before + b"pass" + after, *blank_lines]
    return b"\n".join(lines).decode()


def _keys_of_blocks(statements: Iterable[Statement]) -> set[object]:
    """Return the keys of the functions, classes, loops and `with`s in these statements, at any depth."""
    keys: set[object] = set()
    for statement in statements:
        for node in ast.walk(statement.node):
            if isinstance(node, _UNCONDITIONAL_BLOCKS):
                keys.add(Statement(node, None).key)
    return keys


def _raises_above_work(body: list[ast.stmt]) -> list[ast.stmt]:
    """Return each `raise NotImplementedError` of a body that is followed by code which does something."""
    working = [index for index, step in enumerate(body) if _does_something(step)]
    if not working:
        return []
    return [step for step in body[: working[-1]] if raises_not_implemented(step)]


def _is_abstract(node: ast.AST) -> bool:
    decorators = getattr(node, "decorator_list", ())
    return any(last_name(decorator).startswith("abstract") for decorator in decorators)


def _does_something(node: ast.stmt) -> bool:
    """Whether a statement is more than filler.

    Filler is `pass`, `...`, a string, the stub's `raise`, and the bare `yield` or `return` that only marks a
    function's kind.
    """
    if isinstance(node, ast.Expr):
        is_bare_yield = isinstance(node.value, ast.Yield) and node.value.value is None
        return not (is_bare_yield or isinstance(node.value, ast.Constant))
    is_bare_return = isinstance(node, ast.Return) and node.value is None
    return not (isinstance(node, ast.Pass) or is_bare_return or raises_not_implemented(node))
