"""A code cell as a list of top-level statements, which can be compared, kept and left out one by one.

Each statement knows the global names that it sets and reads, so one can pick out what a name depends on:

>>> statements = Code("import math\\nprint('hi')\\nareas = []\\nareas.append(math.pi)").statements
>>> print(join_statements(needed_for(statements, ["areas"])))
import math
areas = []
areas.append(math.pi)

Three sets say what a statement sets. `binds` is certain, `changes` is likely and `touches` is possible:

    statement          binds    changes    touches
    x = 1              x        x          x
    table[0] = 1                table      table
    table.sort()                table      table
    table.head()                           table
    x = deck.pop()     x        x, deck    x
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from autograder.analysis.dependencies import reachable
from autograder.analysis.names import (
    DEFINITIONS,
    bound_names,
    global_mentions,
    root_name,
)
from autograder.analysis.parsing import parse, strip_margin

_SPACE_LOOKALIKES = "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"
_INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad"
_PLAIN_SPACES = str.maketrans(_SPACE_LOOKALIKES, " " * len(_SPACE_LOOKALIKES), _INVISIBLE)
_MUTATING_METHODS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "fill", "insert", "pop", "popitem"),
    *("popleft", "remove", "reverse", "seed", "setdefault", "sort", "update"),
}
_LOOKS_DEFINED = re.compile(r"^(?:def|class) +(\w+)|^(\w++) *=(?!=)", re.MULTILINE)
_MAX_CACHED_CHARACTERS = 4000  # a longer cell's tree would hold on to too much memory


def plain_spaces(text: str) -> str:
    """Replace non-breaking and other odd spaces with plain ones, and remove invisible characters."""
    return text if text.isascii() else text.translate(_PLAIN_SPACES)


class Statement:
    """One top-level statement of a cell. An import of several names counts as one statement for each.

    Statements are equal only to themselves. To compare their code, compare their `key`s.
    """

    def __init__(self, node: ast.stmt, lines: list[str] | None) -> None:
        self.node = node
        self._lines = lines  # of the whole cell; None where the statement does not have its lines to itself
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.is_definition = isinstance(node, DEFINITIONS)

    @cached_property
    def text(self) -> str:
        """Its source: as it was typed if it has its lines to itself, and else as written from its tree."""
        if self._lines is None:
            try:
                return ast.unparse(self.node)
            except (RecursionError, ValueError):
                return "pass"
        return "\n".join(self._lines[first_line(self.node) - 1 : self.node.end_lineno])

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Its flattened tree, equal for statements that differ only in layout, comments and docstrings."""
        parts: list[object] = []
        pending: list[object] = [self.node]
        while pending:
            value = pending.pop()
            if isinstance(value, ast.Constant):
                parts.append((type(value.value), value.value))
            elif isinstance(value, ast.AST):
                parts.append(type(value))
                pending.extend(getattr(value, name, None) for name in value._fields)
            elif isinstance(value, list):
                items = [item for item in value if not _is_bare_string(item)]
                parts.append(len(items))
                pending.extend(items)
            else:
                parts.append(value)
        if _is_magic(self.node):  # all magics have the same tree
            parts.append(self.text.strip())
        return tuple(parts)

    @cached_property
    def shape(self) -> tuple[object, ...]:
        """The types of the statement and of those in its body: equal wherever `key` is, and far cheaper."""
        body = getattr(self.node, "body", ())
        body_types = [type(step) for step in body if not _is_bare_string(step)]
        return (type(self.node), *body_types)

    @cached_property
    def binds(self) -> frozenset[str]:
        """The global names that it assigns, defines or imports. A star import binds "*"."""
        return frozenset(bound_names(self.node))

    @cached_property
    def touches(self) -> frozenset[str]:
        """The names that it binds or may change in place, as in `table[0] = 1` and `table.sort()`."""
        if self.is_definition or self.is_import:
            return self.binds
        names = []
        for node in ast.walk(self.node):
            if _stores_into_object(node):
                names.append(root_name(node))
            elif isinstance(node, ast.Expr) and _is_method_call(node.value):
                names.append(root_name(node.value))
        return self.binds.union(name for name in names if name)

    @cached_property
    def changes(self) -> frozenset[str]:
        """The names that it binds or plainly changes, as `deck.pop()` does and `table.head()` does not."""
        if self.is_definition or self.is_import:
            return self.binds
        names = [root_name(node) for node in ast.walk(self.node) if _is_plain_change(node)]
        return self.binds.union(name for name in names if name)

    @cached_property
    def uses(self) -> frozenset[str]:
        """The global names that it needs from other statements."""
        read = frozenset(name.id for name in global_mentions(self.node) if isinstance(name.ctx, ast.Load))
        if isinstance(self.node, ast.AugAssign):
            return read | self.binds
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            return read
        # A loop or the like supplies the names that it binds, unless it only updates them, as with `+=`.
        updated = {root_name(node.target) for node in ast.walk(self.node) if isinstance(node, ast.AugAssign)}
        supplied = self.binds - updated
        return read - supplied

    @cached_property
    def runs_assert(self) -> bool:
        """Whether it is an `assert`, or holds one without being a definition."""
        return not self.is_definition and any(isinstance(node, ast.Assert) for node in ast.walk(self.node))

    @property
    def assigns_empty_value(self) -> bool:
        """Whether it assigns a value to start from: 0, None, an empty container or the like."""
        if not isinstance(self.node, ast.Assign | ast.AnnAssign):
            return False
        value = self.node.value
        if isinstance(value, ast.Constant):
            return value.value in (None, 0, "", ...)
        if isinstance(value, ast.List | ast.Tuple):
            return not value.elts
        return isinstance(value, ast.Dict) and not value.values

    @cached_property
    def is_not_implemented(self) -> bool:
        """Whether it is `raise NotImplementedError`, or a function that does nothing else."""
        body = self.node.body if isinstance(self.node, ast.FunctionDef) else [self.node]
        steps = [step for step in body if not _is_bare_string(step)]
        return len(steps) == 1 and raises_not_implemented(steps[0])


class _Parsed(NamedTuple):
    """A cell's tree, if it has one, and the text that gave it."""

    text: str
    tree: ast.Module | None


class Code:
    """The text of a code cell. It is parsed when first needed."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _parsed(self) -> _Parsed:
        tree = parse(self.source)
        if tree is not None:
            return _Parsed(self.source, tree)
        mended = plain_spaces(self.source)
        if mended != self.source and (tree := parse(mended)):
            return _Parsed(mended, tree)
        return _Parsed(self.source, None)

    @property
    def runnable(self) -> str:
        """The source, with plain spaces where non-breaking ones would be a syntax error."""
        return self.source if self.source.isascii() else self._parsed.text

    @property
    def parses(self) -> bool:
        """Whether the cell is free of syntax errors, odd spaces aside."""
        return self._parsed.tree is not None

    @cached_property
    def statements(self) -> list[Statement]:
        """Its top-level statements, but for bare strings. A cell with a syntax error has none."""
        text, tree = self._parsed
        if tree is None or not tree.body:
            return []
        lines = text.split("\n")
        has_margin = lines[tree.body[0].lineno - 1][:1] in " \t>"
        if has_margin:
            lines = strip_margin(text).split("\n")

        statements: list[Statement] = []
        for node, following in zip(tree.body, [*tree.body[1:], None], strict=True):
            if isinstance(node, ast.Import | ast.ImportFrom):
                statements.extend(Statement(single, None) for single in _single_imports(node))
            elif not _is_bare_string(node):
                shares_first_line = node.col_offset > 0
                shares_last_line = following is not None and following.lineno == node.end_lineno
                statements.append(Statement(node, None if shares_first_line or shares_last_line else lines))
        return statements

    @cached_property
    def attempted_names(self) -> frozenset[str]:
        """The names that the cell sets out to define, judged by its text: for a cell with a syntax error."""
        matches = _LOOKS_DEFINED.findall(plain_spaces(self.source))
        return frozenset(defined or assigned for defined, assigned in matches)


_recent_code = lru_cache(maxsize=64)(Code)


def cached_code(source: str) -> Code:
    """Return `Code(source)`, shared with recent callers if it is short, so that a cell is parsed once."""
    if len(source) < _MAX_CACHED_CHARACTERS:
        return _recent_code(source)
    return Code(source)


@lru_cache(maxsize=2048)
def source_statements(index: int, source: str) -> list[Statement]:
    """Return the statements of a source notebook's cell, which are parsed once for the whole class.

    `index` is its place in the notebook, so that two cells with the same text share no statement.
    """
    return Code(source).statements


def join_statements(statements: Iterable[Statement]) -> str:
    """Return the source of a cell that holds just these statements."""
    return "\n".join(statement.text for statement in statements)


def keys_of(statements: Iterable[Statement]) -> frozenset[object]:
    """Return the `key` of each statement, to compare code whatever its order and layout."""
    return frozenset(statement.key for statement in statements)


def names_bound_by(statements: Iterable[Statement]) -> set[str]:
    """Return the names that any of the statements binds."""
    return {name for statement in statements for name in statement.binds}


def names_changed_by(statements: Iterable[Statement]) -> set[str]:
    """Return the names that any of the statements binds or plainly changes."""
    return {name for statement in statements for name in statement.changes}


def names_used_by(statements: Iterable[Statement]) -> set[str]:
    """Return the names that any of the statements uses, even if another of them binds it."""
    return {name for statement in statements for name in statement.uses}


def needed_for(statements: list[Statement], names: Collection[str]) -> list[Statement]:
    """Return the statements that give `names` their values, with those that they need in turn, in order.

    A star import is always needed, since it may bind anything.
    """
    touching: dict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        for name in statement.touches:
            touching[name].append(statement)

    followed: set[Statement] = set()

    def inputs_of(name: str) -> set[str]:
        # One statement can touch thousands of names, and its inputs need listing only once.
        new = [statement for statement in touching[name] if statement not in followed]
        followed.update(new)
        return names_used_by(new)

    needed_names = reachable([*names, "*"], inputs_of)
    return [statement for statement in statements if not needed_names.isdisjoint(statement.touches)]


def free_names(statements: list[Statement]) -> set[str]:
    """Return the names that these statements need from other cells."""
    needed_at_once: set[str] = set()
    needed_when_called: set[str] = set()  # a later statement may still bind these in time
    bound: set[str] = set()
    for statement in statements:
        if statement.is_definition:
            needed_when_called |= statement.uses - bound
        else:
            needed_at_once |= statement.uses - bound
        bound |= statement.binds
    return needed_at_once | (needed_when_called - bound)


def first_line(node: ast.stmt) -> int:
    """Return the number of the line on which a statement starts, its decorators included."""
    decorators = getattr(node, "decorator_list", ())
    return min(part.lineno for part in (node, *decorators))


def raises_not_implemented(node: ast.stmt) -> bool:
    """Whether a statement is `raise NotImplementedError`, with or without arguments."""
    return isinstance(node, ast.Raise) and root_name(node.exc) == "NotImplementedError"


def _stores_into_object(node: ast.AST) -> bool:
    """Whether `node` is the target of `a.b = ...`, `a[0] = ...` or `del a[0]`."""
    return isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)


def _is_method_call(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)


def _is_plain_change(node: ast.AST) -> bool:
    """Whether `node` stores into an object, calls a method such as `append`, or passes pandas's `inplace`."""
    if not isinstance(node, ast.Call):
        return _stores_into_object(node)
    if getattr(node.func, "attr", "") in _MUTATING_METHODS:
        return True
    return any(keyword.arg == "inplace" for keyword in node.keywords)


def _single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
    """Split `import a, b` into `import a` and `import b`."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield ast.Import([alias])
        else:
            yield ast.ImportFrom(node.module, [alias], node.level)


def _is_bare_string(node: object) -> bool:
    """Whether `node` is a docstring, or another string that stands as a statement."""
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _is_magic(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and root_name(node.value) == "get_ipython"
