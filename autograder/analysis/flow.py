"""Which imported things the value of a name comes from, found without running the code.

A `Scope` reads a notebook's cells in order, as an interpreter would. In place of a value it keeps, for each
global name, the imported things that the value may be or was computed from. A function's names are looked up
only when it is used, so a helper may be defined after its caller.

>>> scope = Scope(Modules(handout_files={}, student_files={}), question_of={})
>>> scope.run("import math, statistics as st\\ndef spread(xs):\\n    return helper(xs)", question=None)
>>> scope.run("helper = st.stdev", question=None)
>>> scope.origins(["spread"])
frozenset({('statistics', 'stdev')})

Where a statement may or may not run, as under `if`, a name keeps what it had and gains what is new.
"""

import ast
import builtins
import importlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import NamedTuple

from autograder.analysis.dependencies import walk
from autograder.analysis.names import DEFINITIONS, bound_names, global_mentions, root_name
from autograder.analysis.parsing import parse
from autograder.analysis.references import (
    MAX_PATH_LENGTH,
    Dotted,
    Reference,
    attribute_chain,
    import_bindings,
    references,
)
from autograder.analysis.statements import cached_code
from autograder.text import decode_python

MAX_STEPS = 500_000

_MAX_PACKAGE_DEPTH = 5  # of the student's own modules
_FILLING_METHODS = {"append", "appendleft", "add", "extend", "insert", "setdefault", "update", "sort", "fill"}
# A star import from one of these explains a name, so that another star import need not.
_COMMON_MODULES = {
    "collections",
    "fractions",
    "functools",
    "itertools",
    "math",
    "operator",
    "random",
    "numpy",
}


class TooManySteps(Exception):
    """Following the names any further would hold up the class."""


@dataclass(frozen=True)
class _Value:
    """What is known of the value of a global name."""

    aliases: frozenset[Dotted] = frozenset()  # the imported things that it may be
    made_with: frozenset[Dotted] = frozenset()  # those that it was computed from
    functions: frozenset[ast.AST] = frozenset()  # code that looks names up only when it is called
    question: str | None = None  # whose answer cell bound it

    def merged_with(self, earlier: "_Value") -> "_Value":
        """Return the value of a name that may hold either this or the `earlier` one."""
        return _Value(
            self.aliases | earlier.aliases,
            self.made_with | earlier.made_with,
            self.functions | earlier.functions,
            self.question,
        )


class Modules:
    """The modules that lie beside one notebook, and the caches and count of steps that their scopes share."""

    def __init__(self, handout_files: Mapping[str, bytes], student_files: Mapping[str, bytes]) -> None:
        self._handout_files = handout_files
        self._student_files = student_files
        self._scopes: dict[Dotted, Scope | None] = {}
        self._steps = 0
        self._references = cache(references)
        self.globals_changed_by = cache(_globals_changed_by)

    def count_steps(self, steps: int) -> None:
        """Count work done, and raise `TooManySteps` beyond the limit."""
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise TooManySteps

    def references(self, function: ast.AST) -> set[Reference]:
        """Return what a function refers to, and count each as a step."""
        found = self._references(function)
        self.count_steps(len(found))
        return found

    def student_module(self, path: Dotted) -> "Scope | None":
        """Return the scope of the student's own module of this name, if there is one."""
        if path not in self._scopes:
            self._scopes[path] = None
            source = _module_source(self._student_files, path)
            if source is not None:
                self.count_steps(2 * len(source))
                scope = Scope(self, {})
                self._scopes[path] = scope  # before it runs, since modules may import each other
                scope.run(source, None)
        return self._scopes[path]

    def exports(self, module: Dotted) -> set[str] | None:
        """Return what a star import of `module` can bring in, or None if only running it could tell."""
        if scope := self.student_module(module):
            return None if scope.star_imports else set(scope.values)
        source = _module_source(self._handout_files, module)
        if source is not None and (tree := parse(source)):
            names = set(bound_names(tree))
            return None if names & {"*", "__getattr__"} else names
        if len(module) == 1 and module[0] in _COMMON_MODULES:
            return set(dir(importlib.import_module(module[0])))
        return None

    def is_private(self, path: Dotted) -> bool:
        """Whether a module of the hand-out keeps this to itself: by its `__all__`, or by an underscore."""
        source = _module_source(self._handout_files, path[:1])
        names = [name for name in path[1:] if not name.endswith("__")]
        if source is None or not names:
            return False
        if public := _listed_in_all(source):
            return public.isdisjoint(names)
        return any(name[0] == "_" for name in names)


@lru_cache(maxsize=16)
def _listed_in_all(source: str) -> set[str]:
    """Return the names that a module lists in `__all__`."""
    names: set[str] = set()
    for statement in cached_code(source).statements:
        if "__all__" in statement.touches:
            names.update(
                str(node.value) for node in ast.walk(statement.node) if isinstance(node, ast.Constant)
            )
    return names


def _module_source(files: Mapping[str, bytes], path: Dotted) -> str | None:
    """Return the source of the module or package of this name, if it is among `files`."""
    stem = "/".join(path)
    for name in (f"{stem}.py", f"{stem}/__init__.py"):
        if name in files:
            return decode_python(files[name])
    return None


class _Use(NamedTuple):
    """A reference, and the scope in which its name is to be looked up."""

    scope: "Scope"
    reference: Reference


@dataclass(eq=False)
class Scope:
    """The global names of a notebook or module, as far as it has run.

    In its methods, `control` holds the imported things that decide whether a statement runs, such as those in
    the condition of an `if` around it. `is_certain` says that the statement runs in any case.
    """

    modules: Modules
    question_of: dict[str, str]  # the question that tests each name
    values: dict[str, _Value] = field(default_factory=dict)
    star_imports: list[Dotted] = field(default_factory=list)  # of modules whose names are not known
    current_question: str | None = None

    def run(self, source: str, question: str | None) -> None:
        """Take in a cell or a module of the student's. `question` is the one that it answers, if any."""
        self.current_question = question
        body = [statement.node for statement in cached_code(source).statements]
        self._run_block(body, frozenset(), is_certain=True)

    def run_staff_cell(self, source: str) -> None:
        """Take in a cell of the staff's.

        Its imports are there for students to use, and are followed. What the staff compute with them is free.
        """
        self.current_question = None
        names, imports = staff_bindings(source)
        self.values.update(dict.fromkeys(names, _Value()))
        for node in imports:
            self._run_import(node, is_certain=True)

    def origins(self, names: Collection[str]) -> frozenset[Dotted]:
        """Return the imported things on which the values of these names rest."""
        return self._trace([Reference(name, ()) for name in names], names)

    def _trace(self, start: Iterable[Reference], for_names: Iterable[str]) -> frozenset[Dotted]:
        """Return the imported things that these references lead to.

        The search stops at the answers to questions other than those which test `for_names`.
        """
        origins: set[Dotted] = set()
        questions = {self.question_of.get(name) for name in for_names}

        def follow(use: _Use) -> list[_Use]:
            name, path = use.reference
            if not name:
                origins.add(path)
                return self._uses_in_student_modules(path)
            value = use.scope._look_up(name)
            question = use.scope.question_of.get(name)
            if question and question not in questions and (value.question == question or not value.aliases):
                return []
            origins.update(value.made_with)
            return use.scope._uses_behind(value, path)

        # A module is read when it is first reached, so the order matters where two import each other.
        list(walk([_Use(self, reference) for reference in start], follow, depth_first=True))
        return frozenset(origins)

    def _uses_in_student_modules(self, path: Dotted) -> list[_Use]:
        """Return the names in the student's own modules that an imported path may mean."""
        uses = []
        for length in range(1, min(len(path), _MAX_PACKAGE_DEPTH) + 1):
            module = self.modules.student_module(path[:length])
            if module and length < len(path):
                uses.append(_Use(module, Reference(path[length], path[length + 1 :])))
        return uses

    def _uses_behind(self, value: _Value, attributes: Dotted) -> list[_Use]:
        """Return what these attributes of a value may be, and what its functions refer to."""
        self.modules.count_steps(1 + len(value.aliases) + len(value.made_with) + len(value.functions))
        found = [Reference("", _extended(alias, attributes)) for alias in value.aliases]
        for function in value.functions:
            found.extend(self.modules.references(function))
        return [_Use(self, reference) for reference in found]

    def _look_up(self, name: str) -> _Value:
        """Return the value of a name. One that is neither bound nor built in may come from a star import."""
        if name in self.values:
            return self.values[name]
        if hasattr(builtins, name) or name in ("display", "get_ipython"):
            return _Value()
        return _Value(aliases=frozenset((*module, name) for module in self.star_imports))

    def _bind(self, name: str, value: _Value, is_certain: bool) -> None:
        value = replace(value, question=self.current_question)
        if not is_certain and name in self.values:
            value = value.merged_with(self.values[name])
        self.values[name] = value
        self.modules.count_steps(1 + len(value.made_with) + len(value.aliases))

    def _run_block(self, body: list[ast.stmt], control: frozenset[Dotted], is_certain: bool) -> None:
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._run_import(node, is_certain)
            elif isinstance(node, DEFINITIONS):
                self._bind(node.name, _Value(functions=frozenset({node})), is_certain)
            elif _blocks(node):
                self._run_compound(node, control, is_certain)
            elif isinstance(node, ast.Assign) and (assignments := _split_tuple_assignment(node)):
                self._run_block(assignments, control, is_certain)
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr) and node.value:
                self._run_simple(node, node.value, control, is_certain)

    def _run_import(self, node: ast.Import | ast.ImportFrom, is_certain: bool) -> None:
        for name, path in import_bindings(node):
            if name != "*":
                self._bind(name, _Value(aliases=frozenset({path})), is_certain)
                continue
            module = path[:-1]
            exports = self.modules.exports(module)
            if exports is None:
                self.star_imports.append(module)
            else:
                for export in exports:
                    self._bind(export, _Value(aliases=frozenset({(*module, export)})), is_certain)

    def _run_compound(self, node: ast.stmt, control: frozenset[Dotted], is_certain: bool) -> None:
        """Take in an `if`, a loop, a `with`, a `try` or a `match`."""
        header = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr | ast.withitem)]
        header_references = [reference for part in header for reference in references(part)]
        header_names = [name for part in header for name in bound_names(part)]
        all_names = set(bound_names(node))
        # A second round carries what one pass of a loop leaves to the next.
        rounds = 2 if is_certain and isinstance(node, ast.For | ast.While) else 1
        for _ in range(rounds):
            inner_control = control | self._trace(header_references, all_names)
            for name in header_names:
                self._bind(name, _Value(made_with=inner_control), is_certain)
            for block in _blocks(node):
                self._run_block(block, inner_control, is_certain=False)

    def _run_simple(
        self, node: ast.stmt, expression: ast.expr, control: frozenset[Dotted], is_certain: bool
    ) -> None:
        """Take in an assignment of `expression`, or a statement that is just that expression."""
        used = references(node)
        bound = set(bound_names(node))
        changed = set(_changed_in_place(node))
        for reference in used:
            for function in self._look_up(reference.name).functions:
                changed |= self.modules.globals_changed_by(function)
        if not bound and not changed:
            return

        aliases = self._aliases_of(expression)
        made_with = control | self._trace(used, bound | changed)
        has_lambda = any(isinstance(child, ast.Lambda) for child in ast.walk(expression))
        functions = frozenset([expression] if has_lambda else [])
        replaces_old_value = is_certain and not isinstance(node, ast.AugAssign)
        for name in bound:
            self._bind(name, _Value(aliases, made_with, functions), replaces_old_value)
        for name in changed:
            if not self._look_up(name).aliases:  # `np.append(...)` fills no module
                self._bind(name, _Value(made_with=made_with), is_certain=False)

    def _aliases_of(self, expression: ast.expr) -> frozenset[Dotted]:
        """Return the imported things that an expression may be."""
        start, attributes = attribute_chain(expression)
        if start is None:  # a dynamic import
            return frozenset({attributes[:MAX_PATH_LENGTH]})
        if isinstance(start, ast.Name):
            return frozenset(_extended(alias, attributes) for alias in self._look_up(start.id).aliases)
        return frozenset()


class StaffBindings(NamedTuple):
    """What a cell of the staff's binds."""

    names: list[str]  # other than by import
    imports: list[ast.Import | ast.ImportFrom]  # those under `try` and the like too, but not in functions


@lru_cache(maxsize=1024)
def staff_bindings(source: str) -> StaffBindings:
    """Return what a cell of the staff's binds. It is cached, since the whole class has the same cells."""
    tree = parse(source) or ast.Module([], [])
    imports = []
    pending = tree.body[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(node)
        elif not isinstance(node, DEFINITIONS):
            for block in _blocks(node):
                pending.extend(block)
    return StaffBindings(list(bound_names(tree, imports=False)), imports)


def _extended(path: Dotted, attributes: Dotted) -> Dotted:
    return (path + attributes)[:MAX_PATH_LENGTH]


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    """Return the blocks of statements right under a compound statement. A simple one has none."""
    clauses = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = []
    for clause in clauses:
        for name in ("body", "orelse", "finalbody"):
            if block := getattr(clause, name, None):
                blocks.append(block)
    return blocks


def _split_tuple_assignment(node: ast.Assign) -> list[ast.stmt]:
    """Split `a, b = x, y` into two assignments. Any other assignment gives none."""
    target = node.targets[0]
    value = node.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        return [ast.Assign([left], right) for left, right in zip(target.elts, value.elts, strict=True)]
    return []


def _changed_in_place(tree: ast.AST) -> Iterator[str]:
    """Yield the names whose objects get something put into them, as in `a[0] = x` and `a.append(x)`."""
    for node in ast.walk(tree):
        is_stored_into = isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        is_filled = isinstance(node, ast.Attribute) and node.attr in _FILLING_METHODS
        if (is_stored_into or is_filled) and (name := root_name(node)):
            yield name


def _globals_changed_by(function: ast.AST) -> frozenset[str]:
    """Return the global names that calling a function may bind or fill."""
    mentions = list(global_mentions(function))
    stored = {name.id for name in mentions if isinstance(name.ctx, ast.Store)}
    filled = {name.id for name in mentions}.intersection(_changed_in_place(function))
    return frozenset(stored | filled)
