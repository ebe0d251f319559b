"""Finding an answer that leans on a helper which its question forbids, without running the code.

This follows the grader's rule for `review_if_uses` on ordinary code. It reads the cells in order, and keeps
for each global name the imported things that its value rests on. With the rule "statistics", this is found:

    import statistics as st
    def helper(numbers): return st.stdev(numbers)
    def spread(numbers): return helper(numbers)

An import that is never used does not count, nor does an `assert`, a `print`, or another question's answer.
"""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from .handout import Question, text_digest
from .layout import Layout
from .references import IMPORTED, Dotted, attribute_chain, import_bindings, references_in
from .syntax import DEFINITIONS, IMPORTS, names_bound_by, names_bound_in, statements_in

_MAX_PATH_LENGTH = 8
_FILLING_METHODS = ("append", "add", "extend", "insert", "setdefault", "update", "sort")


@dataclass(frozen=True)
class _Value:
    """What is known of the value of a global name."""

    aliases: frozenset[Dotted] = frozenset()  # the imported things that it may be
    made_with: frozenset[Dotted] = frozenset()  # those that it was computed from
    references: frozenset[Dotted] = frozenset()  # of a function, which looks them up when it is called
    is_from_answer: bool = False  # whether an answer cell bound it


def forbidden_helpers(question: Question, layout: Layout, files: dict[str, bytes]) -> list[str]:
    """List the dotted names that an answer uses against its question's rules. `files` are the hand-out's."""
    if not question.forbidden or question.answer is None:
        return []
    answer_cell = layout.cell_at(question.answer)
    last_cell = [answer_cell, *layout.own_cells_under(answer_cell), *map(layout.cell_at, question.checks)][-1]
    other_answers = {name for other in layout.handout.questions for name in other.names} - set(question.names)
    scope = _Scope(other_answers, files)
    for cell in layout.cells[: layout.cells.index(last_cell) + 1]:
        if cell.is_code and cell.is_students:
            scope.is_in_answer = cell.original is not None
            scope.read_block(statements_in(cell.source), frozenset(), is_certain=True)
        elif cell.is_code:
            scope.read_course_cell(cell.source)

    names = question.names or names_bound_in(answer_cell.source)
    origins = scope.origins((name,) for name in names)
    return sorted(".".join(path) for path in origins if _is_forbidden(path, question, files))


def _is_forbidden(path: Dotted, question: Question, files: dict[str, bytes]) -> bool:
    """Whether a rule names this or something around it, or it is a private part of a package with a rule."""
    package, *parts = path
    for count in range(len(parts) + 1):
        for chosen in combinations(parts, count):  # A rule need not name the submodules on the way.
            if text_digest(".".join([package, *chosen])) in question.forbidden:
                return True
    source = _module_source(package, files)
    if not (parts and source and text_digest(package) in question.guarded_packages):
        return False
    if public := _listed_in_all(source):
        return public.isdisjoint(parts)
    return any(part.startswith("_") for part in parts)


def _module_source(module: str, files: dict[str, bytes]) -> str:
    stem = module.replace(".", "/")
    data = files.get(f"{stem}.py") or files.get(f"{stem}/__init__.py") or b""
    return data.decode("utf-8", "replace")


def _listed_in_all(source: str) -> set[str]:
    lists = [statement for statement in statements_in(source) if "__all__" in names_bound_by(statement)]
    return {str(node.value) for one in lists for node in ast.walk(one) if isinstance(node, ast.Constant)}


class _Scope:
    """The notebook's global names, as far as it has been read.

    In its methods, `control` holds the imported things that decide whether a statement runs, as in the
    condition of an `if` around it. `is_certain` says that the statement runs in any case.
    """

    def __init__(self, other_answers: set[str], files: dict[str, bytes]) -> None:
        self.is_in_answer = False
        self._other_answers = other_answers
        self._files = files
        self._values: dict[str, _Value] = {}
        self._star_imports: list[Dotted] = []  # of modules whose names are not known

    def read_course_cell(self, source: str) -> None:
        """Take in a cell of the course's. Its imports are followed, but what it computes is free to use."""
        self.is_in_answer = False
        self._values.update(dict.fromkeys(names_bound_in(source), _Value()))
        imports: list[ast.stmt] = [one for one in statements_in(source) if isinstance(one, IMPORTS)]
        self.read_block(imports, frozenset(), is_certain=True)

    def read_block(self, block: list[ast.stmt], control: frozenset[Dotted], is_certain: bool) -> None:
        """Take in some statements of the student's."""
        for statement in block:
            if isinstance(statement, IMPORTS):
                self._read_import(statement, is_certain)
            elif isinstance(statement, DEFINITIONS):
                self._bind(statement.name, _Value(references=references_in(statement)), is_certain)
            elif hasattr(statement, "body"):
                self._read_compound(statement, control)
            else:
                self._read_simple(statement, control, is_certain)

    def origins(self, references: Iterable[Dotted]) -> frozenset[Dotted]:
        """Return the imported things that some references lead to."""
        origins: set[Dotted] = set()
        seen = set()
        pending = list(references)
        while pending:
            reference = pending.pop()
            if reference in seen:
                continue
            seen.add(reference)
            name, attributes = reference[0], reference[1:]
            if name == IMPORTED:
                origins.add(attributes[:_MAX_PATH_LENGTH])
                continue
            value = self._look_up(name)
            if name in self._other_answers and (value.is_from_answer or not value.aliases):
                continue
            origins |= value.made_with
            pending += [(IMPORTED, *alias, *attributes) for alias in value.aliases]
            pending += value.references
        return frozenset(origins)

    def _look_up(self, name: str) -> _Value:
        if name in self._values or hasattr(builtins, name):
            return self._values.get(name, _Value())
        return _Value(aliases=frozenset((*module, name) for module in self._star_imports))

    def _bind(self, name: str, value: _Value, is_certain: bool) -> None:
        earlier = _Value() if is_certain else self._values.get(name, _Value())
        self._values[name] = _Value(
            value.aliases | earlier.aliases,
            value.made_with | earlier.made_with,
            value.references | earlier.references,
            self.is_in_answer,
        )

    def _read_import(self, statement: ast.Import | ast.ImportFrom, is_certain: bool) -> None:
        for name, path in import_bindings(statement):
            if name != "*":
                self._bind(name, _Value(aliases=frozenset({path})), is_certain)
                continue
            module = path[:-1]
            exports = names_bound_in(_module_source(".".join(module), self._files))
            if not exports and (loaded := sys.modules.get(".".join(module))):
                exports = set(dir(loaded))
            if not exports:
                self._star_imports.append(module)
            for export in exports:
                self._bind(export, _Value(aliases=frozenset({(*module, export)})), is_certain)

    def _read_compound(self, statement: ast.AST, control: frozenset[Dotted]) -> None:
        """Take in an `if`, a loop, a `with` or a `try`."""
        children = list(ast.iter_child_nodes(statement))
        header = [child for child in children if isinstance(child, (ast.expr, ast.withitem))]
        for part in header:
            control |= self.origins(references_in(part))
        for name in (name for part in header for name in names_bound_by(part)):
            self._bind(name, _Value(made_with=control), is_certain=True)
        for child in children:
            if isinstance(child, ast.stmt):
                self.read_block([child], control, is_certain=False)
            elif isinstance(child, ast.ExceptHandler):
                self.read_block(child.body, control, is_certain=False)

    def _read_simple(self, statement: ast.stmt, control: frozenset[Dotted], is_certain: bool) -> None:
        """Take in an assignment, or a call such as `found.append(...)`."""
        references = references_in(statement)
        made_with = control | self.origins(references)
        expression = getattr(statement, "value", None)
        aliases: frozenset[Dotted] = frozenset()
        if chain := attribute_chain(expression):
            aliases = frozenset((*alias, *chain[1:]) for alias in self._look_up(chain[0]).aliases)
        value = _Value(aliases, made_with, references if isinstance(expression, ast.Lambda) else frozenset())
        for name in names_bound_by(statement):
            self._bind(name, value, is_certain and not isinstance(statement, ast.AugAssign))
        for name in _filled_names(statement):
            if not self._look_up(name).aliases:  # `np.append(...)` fills no module.
                self._bind(name, _Value(made_with=made_with), is_certain=False)


def _filled_names(statement: ast.stmt) -> Iterator[str]:
    """Yield the names whose objects get something put into them, as in `a[0] = x` and `a.append(x)`."""
    for node in ast.walk(statement):
        if isinstance(node, (ast.Subscript, ast.Attribute)):
            is_filling = isinstance(node.ctx, ast.Store) or getattr(node, "attr", "") in _FILLING_METHODS
            if is_filling:
                yield from attribute_chain(node.value)[:1]
