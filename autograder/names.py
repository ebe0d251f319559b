"""Which names a piece of notebook code defines."""

import ast
import re
import warnings
from collections.abc import Iterator

_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def parse(source: str) -> ast.Module | None:
    """The syntax tree of a cell, IPython's syntax included, or None if it has an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for prepare in (str, _without_magics):
            try:
                return ast.parse(prepare(source))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
    return None


def _without_magics(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager

    # These cell magics run their body in the notebook's own namespace.
    body = re.sub(r"\A\s*%%(time|capture|prun)\b.*", "", source)
    return TransformerManager().transform_cell(body)


def bound_names(node: ast.AST, imports: bool = True) -> Iterator[str]:
    """The global names that running `node` can bind, in order."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, _DEFINITIONS):
            yield current.name
        elif isinstance(current, ast.Name) and isinstance(current.ctx, ast.Store):
            yield current.id
        elif isinstance(current, ast.alias):
            if imports:
                yield current.asname or current.name.partition(".")[0]
        elif not isinstance(current, _SCOPES):
            pending.extend(reversed(list(ast.iter_child_nodes(current))))


def defined_names(source: str, imports: bool = True) -> tuple[str, ...]:
    tree = parse(source)
    return tuple(dict.fromkeys(bound_names(tree, imports))) if tree else ()


def words(source: str) -> set[str]:
    """Everything in `source` that could be a name, in strings too, as in `globals().get("x")`."""
    return set(re.findall(r"[^\W\d]\w*", source))
