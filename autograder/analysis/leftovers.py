"""Finding a `raise NotImplementedError` that was forgotten, and taking it out without moving a line."""

import ast
from collections.abc import Iterable, Iterator

from autograder.analysis.names import DEFINITIONS, without_margin
from autograder.analysis.statements import Code, Statement, root_name

_ALWAYS_RUN = (*DEFINITIONS, ast.For, ast.AsyncFor, ast.While, ast.With, ast.AsyncWith)


def forgotten_raises(code: Code, given: Iterable[Statement]) -> Iterator[ast.stmt]:
    """Those above the rest of a body. A definition that is still as it stands in `given` is unanswered."""
    if "NotImplementedError" not in code.source:
        return
    untouched = (node for stub in given for node in ast.walk(stub.node) if isinstance(node, _ALWAYS_RUN))
    unanswered = {Statement(node, None).key for node in untouched}
    pending: list[ast.AST] = [statement.node for statement in code.statements]
    while pending:
        node = pending.pop()
        if isinstance(node, _ALWAYS_RUN):
            if _is_abstract(node):
                continue
            last = max((at for at, step in enumerate(node.body) if _does_something(step)), default=0)
            raises = [step for step in node.body[:last] if _is_stub_raise(step)]
            if raises and Statement(node, None).key not in unanswered:
                yield from raises
        pending.extend(child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))


def without(code: Code, nodes: Iterable[ast.stmt]) -> str:
    """The cell with `pass` for these statements, and every other on the line where it was."""
    lines = without_margin(code.runnable).encode().split(b"\n")  # the tree counts columns in bytes
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        end = node.end_lineno or node.lineno
        line = lines[first][: node.col_offset] + b"pass" + lines[end - 1][node.end_col_offset :]
        lines[first:end] = [line, *[b""] * (end - first - 1)]
    return b"\n".join(lines).decode()


def _is_stub_raise(node: ast.stmt) -> bool:
    return isinstance(node, ast.Raise) and root_name(node.exc) == "NotImplementedError"


def _is_abstract(node: ast.AST) -> bool:
    names = (getattr(d, "attr", getattr(d, "id", "")) for d in getattr(node, "decorator_list", ()))
    return any(name.startswith("abstract") for name in names)


def _does_something(node: ast.stmt) -> bool:
    """Not `pass`, `...`, a string, or the bare `yield` or `return` that only marks a function's kind."""
    if isinstance(node, ast.Expr):
        is_bare_yield = isinstance(node.value, ast.Yield) and node.value.value is None
        return not (is_bare_yield or isinstance(node.value, ast.Constant))
    is_bare_return = isinstance(node, ast.Return) and node.value is None
    return not (isinstance(node, ast.Pass) or is_bare_return or _is_stub_raise(node))
