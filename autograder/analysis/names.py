"""Which names a piece of notebook code defines, and which it uses."""

import ast
import re
import textwrap
import threading
import warnings
from collections.abc import Iterator
from typing import Any

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (ast.Lambda, *_COMPREHENSIONS)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)

_CELL_MAGIC = re.compile(r"\s*+%%(\w+).*")
_TIMED_LINE = re.compile(r"([ \t]*+(?:\w++ *+= *+)?)%time +(?=\S)")
_MAGIC_LINE = re.compile(
    r"([ \t]*+(?:\w[\w, ]*+= *+)?)"
    r"(?:%[A-Za-z]|!(?!=)|\?|[\w.]++\?\??\s*$|(?:pip|conda|cd|ls|cat|matplotlib|run) +[\w.~/'\"]|(?:ls|pwd)$)"
)
_MOST_RETRIED = 20_000  # characters parsed again, in all
# Threads share the warnings' filters, and before Python 3.11.8 the count of a tree's depth too.
_PARSING = threading.RLock()


def plain_tree(source: str | bytes, mode: str = "exec") -> Any:
    """`ast.parse` without its warnings, for any thread."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(source, mode=mode)


def parse(source: str) -> ast.Module | None:
    """The syntax tree of a cell, IPython's syntax included, or None if it has an error.

    The tree is for reading, not for running: a magic stands in it as `get_ipython()`, on its own line.
    """
    tree = _parse(source)
    if isinstance(tree, ast.Module):
        return tree
    # IPython's own transformer is quadratic, moves lines and hides the code under `%time`.
    source = without_margin(source)
    if magic := _CELL_MAGIC.match(source):
        if magic[1] not in ("time", "capture", "prun"):  # the others leave the notebook's names alone
            return plain_tree("get_ipython(" + "\n" * source.count("\n") + ")")  # as long as the cell
        source = "\n" * magic[0].count("\n") + source[magic.end() :]
    lines = source.split("\n")
    for _ in range(min(20, _MOST_RETRIED // (len(source) + 1))):
        tree = _parse("\n".join(lines))
        if isinstance(tree, ast.Module):
            return tree
        # One line at a time, since a line of a string or a formula can look like a magic.
        if not 0 < tree <= len(lines) or _as_python(lines[tree - 1]) == lines[tree - 1]:
            break
        lines[tree - 1] = _as_python(lines[tree - 1])
    plain = [_as_python(line) for line in lines]
    tree = _parse("\n".join(plain)) if plain != source.split("\n") else 0
    return tree if isinstance(tree, ast.Module) else None


def without_margin(source: str) -> str:
    """IPython ignores an indent that the whole cell shares, and pasted `>>>` prompts."""
    start = source.lstrip("\n")
    if start.lstrip().startswith(">>>"):
        return re.sub(r"(?m)^[ \t]*+(>>>|\.\.\.)( |$)", "", source)
    return textwrap.dedent(source) if start.startswith((" ", "\t")) else source


def _parse(source: str) -> ast.Module | int:
    """The tree, or the line of the error."""
    try:
        return plain_tree(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return getattr(error, "lineno", None) or 0


def _as_python(line: str) -> str:
    if timed := _TIMED_LINE.match(line):
        return timed[1] + line[timed.end() :]
    magic = _MAGIC_LINE.match(line)
    return f"{magic[1]}get_ipython()" if magic else line


def bound_names(node: ast.AST, imports: bool = True) -> Iterator[str]:
    """The global names that running `node` can bind, in order."""
    pending = [node]
    while pending:
        current = pending.pop()
        if isinstance(current, DEFINITIONS):
            yield current.name
        elif isinstance(current, ast.Name):
            if isinstance(current.ctx, ast.Store):
                yield current.id
        elif isinstance(current, ast.alias):
            if imports:
                yield current.asname or current.name.partition(".")[0]
        elif not isinstance(current, _SCOPES):
            pending.extend(reversed(list(ast.iter_child_nodes(current))))


def global_mentions(node: ast.AST) -> Iterator[ast.Name]:
    """Each place where `node`, or a function in it, reads or writes a global name."""
    pending: list[tuple[ast.AST, tuple[set[str], ...]]] = [(node, ())]
    while pending:
        current, scopes = pending.pop()
        if isinstance(current, ast.Name):
            if not any(current.id in scope for scope in scopes):
                yield current
            continue
        inside, outside = _split_scope(current)
        pending.extend((child, scopes) for child in outside)
        if inside:
            inner = (*scopes, _local_names(current, inside))
            pending.extend((child, inner) for child in inside)


def _split_scope(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """The children that run in a scope of the node's own, and the rest."""
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, FUNCTIONS):
        return list(node.body), [child for child in children if not isinstance(child, ast.stmt)]
    if isinstance(node, ast.Lambda):
        return [node.body], [node.args]
    if isinstance(node, _COMPREHENSIONS):
        first = node.generators[0]
        return [*(child for child in children if child is not first), first.target, *first.ifs], [first.iter]
    return [], children


def _local_names(node: ast.AST, body: list[ast.AST]) -> set[str]:
    names = {name for child in body for name in bound_names(child)}
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        names.update(child.arg for child in ast.iter_child_nodes(node.args) if isinstance(child, ast.arg))
    return names.difference(*(child.names for child in body if isinstance(child, ast.Global)))


def defined_names(source: str, imports: bool = True) -> tuple[str, ...]:
    tree = parse(source)
    return tuple(dict.fromkeys(bound_names(tree, imports))) if tree else ()


def identifiers(source: str) -> set[str]:
    """Everything in `source` that could be a name, in strings too, as in `globals().get("x")`."""
    return set(re.findall(r"[^\W\d]\w*", source))


def has_code(source: str) -> bool:
    return any(line.strip()[:1] not in ("", "#") for line in source.splitlines())
