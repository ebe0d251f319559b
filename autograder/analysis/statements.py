"""A code cell as a list of top-level statements, which can be compared, kept and left out one by one."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache

from autograder.analysis.names import DEFINITIONS, bound_names, global_mentions, parse, without_margin

_ODD_SPACES = {ord(space): " " for space in "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"} | dict.fromkeys(
    map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\xad")
)
_MUTATORS = {
    *("add", "append", "appendleft", "clear", "discard", "extend", "fill", "insert", "pop", "popitem"),
    *("popleft", "remove", "reverse", "seed", "setdefault", "sort", "update"),
}
_LOOKS_DEFINED = re.compile(r"^(?:def|class) +(\w+)|^(\w++) *=(?!=)", re.MULTILINE)


def plain_spaces(text: str) -> str:
    return text if text.isascii() else text.translate(_ODD_SPACES)


class Statement:
    """An import of several names counts as one statement for each."""

    def __init__(self, node: ast.stmt, lines: list[str] | None) -> None:
        self.node = node
        self._lines = lines  # of the whole cell; None where the statement does not have its lines to itself
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.is_definition = isinstance(node, DEFINITIONS)

    @cached_property
    def text(self) -> str:
        if self._lines is None:
            try:
                return ast.unparse(self.node)
            except (RecursionError, ValueError):
                return "pass"
        first = min(node.lineno for node in (self.node, *getattr(self.node, "decorator_list", ())))
        return "\n".join(self._lines[first - 1 : self.node.end_lineno])

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for statements that differ only in layout, comments and docstrings."""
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
                items = [item for item in value if not _is_string(item)]
                parts.append(len(items))
                pending.extend(items)
            else:
                parts.append(value)
        return (*parts, self.text.strip()) if _is_magic(self.node) else tuple(parts)

    @cached_property
    def shape(self) -> tuple[object, ...]:
        """Equal wherever `key` is, and far cheaper."""
        body = getattr(self.node, "body", ())
        return (type(self.node), *(type(step) for step in body if not _is_string(step)))

    @cached_property
    def binds(self) -> frozenset[str]:
        """A star import binds "*"."""
        return frozenset(bound_names(self.node))

    @cached_property
    def touches(self) -> frozenset[str]:
        """What it binds or may change in place, as in `table[0] = 1` and `table.sort()`."""
        if self.is_definition or self.is_import:
            return self.binds
        changed = (root_name(target) for node in ast.walk(self.node) if (target := _changed_by(node)))
        return self.binds.union(name for name in changed if name)

    @cached_property
    def changes(self) -> frozenset[str]:
        """What it plainly changes: `x = deck.pop()` changes the deck, and `table.head()` nothing."""
        if self.is_definition or self.is_import:
            return self.binds
        changed = (root_name(node) for node in ast.walk(self.node) if _is_change(node))
        return self.binds.union(name for name in changed if name)

    @cached_property
    def uses(self) -> frozenset[str]:
        """The global names that it needs from other statements."""
        read = frozenset(name.id for name in global_mentions(self.node) if isinstance(name.ctx, ast.Load))
        if isinstance(self.node, ast.AugAssign):
            return read | self.binds
        if isinstance(self.node, ast.Assign | ast.AnnAssign):
            return read
        updated = (node.target for node in ast.walk(self.node) if isinstance(node, ast.AugAssign))
        return read - self.binds.difference(root_name(target) for target in updated)

    @cached_property
    def is_check(self) -> bool:
        return not self.is_definition and any(isinstance(node, ast.Assert) for node in ast.walk(self.node))

    @property
    def is_first_value(self) -> bool:
        """Whether it assigns 0, None, an empty container or the like."""
        value = self.node.value if isinstance(self.node, ast.Assign | ast.AnnAssign) else None
        if isinstance(value, ast.Constant):
            return value.value in (None, 0, "", ...)
        return isinstance(value, ast.List | ast.Tuple | ast.Dict) and not any(
            isinstance(child, ast.expr) for child in ast.iter_child_nodes(value)
        )

    @cached_property
    def is_unwritten(self) -> bool:
        """Whether it is `raise NotImplementedError`, or a function that does nothing else."""
        body = self.node.body if isinstance(self.node, ast.FunctionDef) else [self.node]
        steps = [step for step in body if not _is_string(step)]
        only = steps[0] if len(steps) == 1 else None
        return isinstance(only, ast.Raise) and root_name(only.exc) == "NotImplementedError"


class Code:
    """The text of a code cell. It is parsed when first needed."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def _parsed(self) -> tuple[str, ast.Module | None]:
        tree = parse(self.source)
        if tree is None and (mended := plain_spaces(self.source)) != self.source and (tree := parse(mended)):
            return mended, tree
        return self.source, tree

    @property
    def runnable(self) -> str:
        """The source, with plain spaces where non-breaking ones would be a syntax error."""
        return self.source if self.source.isascii() else self._parsed[0]

    @property
    def parses(self) -> bool:
        return self._parsed[1] is not None

    @cached_property
    def statements(self) -> list[Statement]:
        text, tree = self._parsed
        body = tree.body if tree else []
        indented = bool(body) and text.split("\n", body[0].lineno)[body[0].lineno - 1][:1] in " \t>"
        lines = (without_margin(text) if indented else text).split("\n")
        found = []
        for index, node in enumerate(body):
            shares_line = node.col_offset or any(
                n.lineno == node.end_lineno for n in body[index + 1 : index + 2]
            )
            if isinstance(node, ast.Import | ast.ImportFrom):
                found += [Statement(single, None) for single in _single_imports(node)]
            elif not _is_string(node):
                found.append(Statement(node, None if shares_line else lines))
        return found

    @cached_property
    def attempts(self) -> frozenset[str]:
        """The names that a cell with a syntax error sets out to define."""
        return frozenset(a or b for a, b in _LOOKS_DEFINED.findall(plain_spaces(self.source)))


_recent_code = lru_cache(maxsize=64)(Code)


def code_of(source: str) -> Code:
    """Parsed once, for aligning and for the check on borrowing. Long cells would hold on to too much."""
    return _recent_code(source) if len(source) < 4000 else Code(source)


def joined(statements: Iterable[Statement]) -> str:
    return "\n".join(statement.text for statement in statements)


def needed_for(statements: list[Statement], names: Collection[str]) -> list[Statement]:
    """The statements that give `names` their values, with those that they need in turn."""
    touching: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in statement.touches:
            touching.setdefault(name, []).append(statement)
    needed, pending = set(), [*names, "*"]
    while pending:
        for statement in touching.pop(pending.pop(), ()):
            if statement not in needed:
                needed.add(statement)
                pending.extend(statement.uses)
    return [statement for statement in statements if statement in needed]


def free_names(statements: list[Statement]) -> set[str]:
    """The names that these statements need from other cells."""
    free: set[str] = set()
    later: set[str] = set()
    bound: set[str] = set()
    for statement in statements:
        (later if statement.is_definition else free).update(statement.uses - bound)
        bound |= statement.binds
    return free | (later - bound)


def root_name(node: ast.AST | None) -> str | None:
    """The `a` of `a.b[0](c)`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def _changed_by(node: ast.AST) -> ast.AST | None:
    if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return node
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return node.value if isinstance(node.value.func, ast.Attribute) else None
    return None


def _is_change(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", "") in _MUTATORS or any(k.arg == "inplace" for k in node.keywords)
    return isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)


def _single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[ast.stmt]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield ast.Import([alias])
        else:
            yield ast.ImportFrom(node.module, [alias], node.level)


def _is_string(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def _is_magic(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and root_name(node.value) == "get_ipython"
