"""Which imported things the value of a name comes from, found without running the code."""

import ast
import builtins
import importlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache

from autograder.analysis.names import DEFINITIONS, bound_names, global_mentions, parse
from autograder.analysis.references import Reference, chain, imported, references
from autograder.analysis.statements import code_of, root_name

MOST_STEPS = 500_000

Dotted = tuple[str, ...]  # a dotted name, such as ("package", "module", "function")

_MUTATORS = {"append", "appendleft", "add", "extend", "insert", "setdefault", "update", "sort", "fill"}
# A star import from one of these explains a name, so that another star import need not.
_COMMON = {"collections", "fractions", "functools", "itertools", "math", "operator", "random", "numpy"}


class TooInvolved(Exception):
    """Following the names any further would hold up the class."""


@dataclass(frozen=True)
class _Value:
    """What is known of the value of a global name."""

    aliases: frozenset[Dotted] = frozenset()  # the imported things that it may be
    made_with: frozenset[Dotted] = frozenset()  # those that it was computed from
    calls: frozenset[ast.AST] = frozenset()  # code that looks names up only when it is called
    owner: str | None = None  # the question whose answer cell bound it

    def __or__(self, other: "_Value") -> "_Value":
        sets = (self.aliases | other.aliases, self.made_with | other.made_with, self.calls | other.calls)
        return _Value(*sets, self.owner)


class Modules:
    """The modules that lie beside the notebook."""

    def __init__(self, given: Mapping[str, bytes], own: Mapping[str, bytes]) -> None:
        self._given, self._own = given, own
        self._scopes: dict[Dotted, Scope | None] = {}
        self._steps = 0
        self._references, self.filled_by = cache(references), cache(_filled_by)

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise TooInvolved

    def references(self, code: ast.AST) -> set[Reference]:
        found = self._references(code)
        self.spend(len(found))
        return found

    def own_module(self, path: Dotted) -> "Scope | None":
        if path not in self._scopes:
            self._scopes[path] = None
            if (source := _module_source(self._own, path)) is not None:
                self.spend(2 * len(source))
                scope = self._scopes[path] = Scope(self, {})
                scope.run(source, None)
        return self._scopes[path]

    def exports(self, module: Dotted) -> set[str] | None:
        """What a star import of `module` can bring in, where that can be known without running their code."""
        if scope := self.own_module(module):
            return None if scope.stars else set(scope.values)
        if (source := _module_source(self._given, module)) is not None and (tree := parse(source)):
            names = set(bound_names(tree))
            return None if names & {"*", "__getattr__"} else names
        is_common = len(module) == 1 and module[0] in _COMMON
        return set(dir(importlib.import_module(module[0]))) if is_common else None

    def is_private(self, path: Dotted) -> bool:
        """Whether a module of the hand-out keeps this to itself: by its `__all__`, or by an underscore."""
        source, names = _module_source(self._given, path[:1]), [n for n in path[1:] if n[-2:] != "__"]
        if source is None or not names:
            return False
        public = _listed_in_all(source)
        return public.isdisjoint(names) if public else any(name[0] == "_" for name in names)


@lru_cache(maxsize=16)
def _listed_in_all(source: str) -> set[str]:
    lists = (s.node for s in code_of(source).statements if "__all__" in s.touches)
    return {str(node.value) for one in lists for node in ast.walk(one) if isinstance(node, ast.Constant)}


def _module_source(files: Mapping[str, bytes], path: Dotted) -> str | None:
    stem = "/".join(path)
    data = files.get(f"{stem}.py", files.get(f"{stem}/__init__.py"))
    return None if data is None else data.decode("utf-8-sig", "replace")


@dataclass
class Scope:
    """The global names of a notebook or module, as far as it has run."""

    modules: Modules
    tested: dict[str, str]  # the question that tests each name
    values: dict[str, _Value] = field(default_factory=dict)
    stars: list[Dotted] = field(default_factory=list)  # star imports whose names are not known
    owner: str | None = None

    def run(self, code: str, owner: str | None) -> None:
        self.owner = owner
        self._run_all([statement.node for statement in code_of(code).statements], frozenset(), certain=True)

    def run_given(self, code: str) -> None:
        """The staff's imports are there for students to use. What the staff compute with them is free."""
        self.owner = None
        names, imports = given_names(code)
        self.values.update(dict.fromkeys(names, _Value()))
        for node in imports:
            self._import(node, certain=True)

    def origins(self, names: Collection[str]) -> frozenset[Dotted]:
        """The imported things on which the values of these names rest."""
        return self._reach((Reference(name, ()) for name in names), names)

    def _reach(self, start: Iterable[Reference], own: Iterable[str]) -> frozenset[Dotted]:
        """The imported things that these references lead to, short of the other questions' answers."""
        found: set[Dotted] = set()
        mine = {self.tested.get(name) for name in own}
        pending, seen = [(self, reference) for reference in start], set()
        while pending:
            scope, reference = pending.pop()
            if (id(scope), reference) in seen:
                continue
            seen.add((id(scope), reference))
            name, path = reference
            if not name:
                found.add(path)
                for size in range(1, min(len(path), 5) + 1):
                    if module := self.modules.own_module(path[:size]):
                        rest = path[size:]
                        pending += [(module, Reference(rest[0], rest[1:]))] if rest else []
                continue
            value = scope.lookup(name)
            question = scope.tested.get(name)
            if question and question not in mine and (value.owner == question or not value.aliases):
                continue
            self.modules.spend(1 + len(value.aliases) + len(value.made_with) + len(value.calls))
            found |= value.made_with
            pending += [(scope, Reference("", (alias + path)[:20])) for alias in value.aliases]
            pending += [(scope, step) for code in value.calls for step in self.modules.references(code)]
        return frozenset(found)

    def lookup(self, name: str) -> _Value:
        if name in self.values:
            return self.values[name]
        if hasattr(builtins, name) or name in ("display", "get_ipython"):
            return _Value()
        return _Value(frozenset((*module, name) for module in self.stars))

    def _bind(self, name: str, value: _Value, certain: bool) -> None:
        value = _Value(owner=self.owner) | value
        self.values[name] = value if certain or name not in self.values else value | self.values[name]
        self.modules.spend(1 + len(self.values[name].made_with) + len(self.values[name].aliases))

    def _run_all(self, body: list[ast.stmt], control: frozenset[Dotted], certain: bool) -> None:
        """`control` is what decides whether these statements run, and `certain` says that they do."""
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, certain)
            elif isinstance(node, DEFINITIONS):
                self._bind(node.name, _Value(calls=frozenset({node})), certain)
            elif blocks := _blocks(node):
                self._run_compound(node, blocks, control, certain)
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr):
                self._run_simple(node, control, certain)

    def _import(self, node: ast.Import | ast.ImportFrom, certain: bool) -> None:
        for name, path in imported(node):
            if name != "*":
                self._bind(name, _Value(frozenset({path})), certain)
            elif (exports := self.modules.exports(path[:-1])) is None:
                self.stars.append(path[:-1])
            else:
                for export in exports:
                    self._bind(export, _Value(frozenset({(*path[:-1], export)})), certain)

    def _run_compound(
        self, node: ast.stmt, blocks: list[list[ast.stmt]], control: frozenset[Dotted], certain: bool
    ) -> None:
        heads = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr | ast.withitem)]
        names = set(bound_names(node))
        # A second round carries what one pass of a loop leaves to the next.
        for _ in range(2 if certain and isinstance(node, ast.For | ast.While) else 1):
            inner = control | self._reach((found for head in heads for found in references(head)), names)
            for name in (name for head in heads for name in bound_names(head)):
                self._bind(name, _Value(made_with=inner), certain)
            for block in blocks:
                self._run_all(block, inner, certain=False)

    def _run_simple(self, node: ast.stmt, control: frozenset[Dotted], certain: bool) -> None:
        if isinstance(node, ast.Assign) and (pairs := _unpacked(node)):
            self._run_all(pairs, control, certain)
            return
        expression = getattr(node, "value", None)
        if expression is None:
            return
        bound, changed = set(bound_names(node)), set(_changed_by(node))
        used = references(node)
        for function in (code for reference in used for code in self.lookup(reference.name).calls):
            changed |= self.modules.filled_by(function)
        if not bound and not changed:
            return
        start, path = chain(expression)
        if start is None or isinstance(start, ast.Name):
            known = self.lookup(start.id) if start else _Value(frozenset({()}))
            aliases = frozenset((alias + path)[:20] for alias in known.aliases)
        else:
            aliases = frozenset()
        lazy = any(isinstance(child, ast.Lambda) for child in ast.walk(expression))
        made_with = control | self._reach(used, bound | changed)
        value = _Value(aliases, made_with, frozenset([expression] if lazy else ()))
        for name in bound:
            self._bind(name, value, certain and not isinstance(node, ast.AugAssign))
        for name in changed:
            if not self.lookup(name).aliases:
                self._bind(name, _Value(made_with=made_with), certain=False)


@lru_cache(maxsize=1024)
def given_names(code: str) -> tuple[list[str], list[ast.Import | ast.ImportFrom]]:
    """What a cell of the staff's binds other than by import, and its imports, those under `try` too."""
    tree = parse(code) or ast.Module([], [])
    imports, pending = [], tree.body[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(node)
        elif not isinstance(node, DEFINITIONS):
            pending += [step for block in _blocks(node) for step in block]
    return list(bound_names(tree, imports=False)), imports


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    holders = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    blocks = (getattr(holder, name, None) for holder in holders for name in ("body", "orelse", "finalbody"))
    return list(filter(None, blocks))


def _unpacked(node: ast.Assign) -> list[ast.stmt]:
    """`a, b = x, y` as two assignments."""
    target, value = node.targets[0], node.value
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
        return [ast.Assign([left], right) for left, right in zip(target.elts, value.elts, strict=True)]
    return []


def _changed_by(node: ast.AST) -> Iterator[str]:
    for child in ast.walk(node):
        stored = isinstance(child, ast.Subscript | ast.Attribute) and isinstance(child.ctx, ast.Store)
        if (stored or getattr(child, "attr", None) in _MUTATORS) and (name := root_name(child)):
            yield name


def _filled_by(function: ast.AST) -> frozenset[str]:
    mentions = list(global_mentions(function))
    stored = {name.id for name in mentions if isinstance(name.ctx, ast.Store)}
    return frozenset(stored | {name.id for name in mentions}.intersection(_changed_by(function)))
