"""Which answers hand their job to a library, found by following names through the code without running it."""

import ast
import builtins
import importlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from autograder.intake.notebook import MOST_CHARACTERS
from autograder.intake.references import Reference, chain, imported, references
from autograder.intake.statements import root_name
from autograder.model import Cell, Plan, PlanNotebook, Question, Role, Submission
from autograder.names import DEFINITIONS, bound_names, global_mentions, parse

MOST_STEPS = 500_000

Path = tuple[str, ...]  # a dotted name, such as ("package", "module", "function")

_MUTATORS = {"append", "appendleft", "add", "extend", "insert", "setdefault", "update", "sort", "fill"}
# A star import from one of these explains a name, so that another star import need not.
_COMMON = {"collections", "fractions", "functools", "itertools", "math", "operator", "random", "numpy"}


class _TooLong(Exception):
    pass


@dataclass(frozen=True)
class _Value:
    """What is known of the value of a global name."""

    aliases: frozenset[Path] = frozenset()  # the imported things that it may be
    made_with: frozenset[Path] = frozenset()  # those that it was computed from
    calls: frozenset[Reference] = frozenset()  # what it looks up only when it is called
    fills: frozenset[str] = frozenset()  # the globals that calling it changes
    owner: str | None = None  # the question whose answer cell bound it

    def __or__(self, other: "_Value") -> "_Value":
        sets = (self.aliases | other.aliases, self.made_with | other.made_with, self.calls | other.calls)
        return _Value(*sets, self.fills | other.fills, self.owner)


def borrowed(plan: Plan, submission: Submission) -> list[str]:
    """One doubt for each question whose answer leans on something in its `review_if_uses`."""
    doubts = []
    for notebook in plan.notebooks:
        if any(question.review_if_uses for question in notebook.questions):
            try:
                for doubt in _borrowed(
                    notebook, submission.notebooks[notebook.name], _Files(plan, submission)
                ):
                    doubts.append(doubt)
            except (_TooLong, RecursionError):
                doubts.append(
                    f"The code of {notebook.name} is too involved to check which libraries it uses."
                )
    return doubts


def _borrowed(notebook: PlanNotebook, cells: Iterable[Cell], files: "_Files") -> Iterator[str]:
    questions = {question.key: question for question in notebook.questions}
    last = {cell.question: index for index, cell in enumerate(notebook.cells) if cell.question}
    scope = _Scope(files, {name: q.key for q in notebook.questions for name in q.tested_names})
    reported = set()
    for cell in cells:
        planned = None if cell.plan_index is None else notebook.cells[cell.plan_index]
        key = planned.question if planned else None
        is_given = planned and cell.role is not Role.ANSWER and cell.source == planned.released
        if cell.cell_type == "code" and not is_given:
            scope.run(cell.source if cell.runs is None else cell.runs, key)
        is_due = key and key not in reported and (cell.role is Role.TEST or last[key] == cell.plan_index)
        if key and is_due and (used := scope.rules_broken(questions[key])):
            reported.add(key)
            yield (
                f"The answer to {key} uses {', '.join(used)}, which may do the question's work for it. "
                "It was scored as usual."
            )
        if cell.cell_type == "code" and is_given:
            scope.run_given(cell.source)


class _Files:
    """The modules that lie beside the notebook."""

    def __init__(self, plan: Plan, submission: Submission) -> None:
        self._given, self._own = plan.files, submission.files
        self._scopes: dict[Path, _Scope | None] = {}
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise _TooLong

    def own_module(self, path: Path) -> "_Scope | None":
        if path not in self._scopes:
            self._scopes[path] = None
            if (source := _module_source(self._own, path)) is not None:
                self.spend(len(source) * MOST_STEPS // (2 * MOST_CHARACTERS))
                scope = self._scopes[path] = _Scope(self, {})
                scope.run(source, None)
        return self._scopes[path]

    def exports(self, module: Path) -> set[str] | None:
        """What a star import of `module` can bring in, where that can be known without running their code."""
        if scope := self.own_module(module):
            return None if scope.stars else set(scope.values)
        if (source := _module_source(self._given, module)) is not None and (tree := parse(source)):
            names = set(bound_names(tree))
            return None if names & {"*", "__getattr__"} else names
        return (
            set(dir(importlib.import_module(module[0])))
            if len(module) == 1 and module[0] in _COMMON
            else None
        )


def _module_source(files: Mapping[str, bytes], path: Path) -> str | None:
    stem = "/".join(path)
    data = files.get(f"{stem}.py", files.get(f"{stem}/__init__.py"))
    return None if data is None else data.decode("utf-8-sig", "replace")


@dataclass
class _Scope:
    """The global names of a notebook or module, as far as it has run."""

    files: _Files
    tested: dict[str, str]  # the question that tests each name
    values: dict[str, _Value] = field(default_factory=dict)
    stars: list[Path] = field(default_factory=list)  # star imports whose names are not known
    owner: str | None = None

    def run(self, code: str, owner: str | None) -> None:
        self.owner = owner
        if tree := parse(code):
            self._run_all(tree.body, frozenset(), certain=True)

    def run_given(self, code: str) -> None:
        """The staff's imports are there for students to use. What the staff compute with them is free."""
        self.owner = None
        for node in _given_statements(code):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, certain=True)
            else:
                self.values.update(dict.fromkeys(bound_names(node), _Value()))

    def rules_broken(self, question: Question) -> list[str]:
        names = question.tested_names or question.names
        used = self._reach((Reference(name, ()) for name in names if self._is_known(name, question)), names)
        return [rule for rule in question.review_if_uses if any(_falls_under(path, rule) for path in used)]

    def _is_known(self, name: str, question: Question) -> bool:
        """A star import stands in for an answer only if a rule says that the module has the name."""
        return name in self.values or any(rule.endswith(f".{name}") for rule in question.review_if_uses)

    def _reach(self, start: Iterable[Reference], own: Iterable[str]) -> frozenset[Path]:
        """The imported things that these references lead to, short of the other questions' answers."""
        found: set[Path] = set()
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
                    if module := self.files.own_module(path[:size]):
                        rest = path[size:]
                        inner = [Reference(rest[0], rest[1:])] if rest else []
                        pending += [(module, step) for step in inner]
                continue
            value = scope.lookup(name)
            question = scope.tested.get(name)
            if question and question not in mine and (value.owner == question or not value.aliases):
                continue
            self.files.spend(1 + len(value.aliases) + len(value.made_with) + len(value.calls))
            found |= value.made_with
            pending += [(scope, Reference("", (alias + path)[:20])) for alias in value.aliases]
            pending += [(scope, call) for call in value.calls]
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
        self.files.spend(1 + len(self.values[name].made_with) + len(self.values[name].aliases))

    def _run_all(self, body: list[ast.stmt], control: frozenset[Path], certain: bool) -> None:
        """`control` is what decides whether these statements run, and `certain` says that they do."""
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, certain)
            elif isinstance(node, DEFINITIONS):
                calls = frozenset(references(node))
                self._bind(node.name, _Value(calls=calls, fills=_filled_by(node)), certain)
            elif blocks := _blocks(node):
                self._run_compound(node, blocks, control, certain)
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr):
                self._run_simple(node, control, certain)

    def _import(self, node: ast.Import | ast.ImportFrom, certain: bool) -> None:
        for name, path in imported(node):
            if name != "*":
                self._bind(name, _Value(frozenset({path})), certain)
            elif (exports := self.files.exports(path[:-1])) is None:
                self.stars.append(path[:-1])
            else:
                for export in exports:
                    self._bind(export, _Value(frozenset({(*path[:-1], export)})), certain)

    def _run_compound(
        self, node: ast.stmt, blocks: list[list[ast.stmt]], control: frozenset[Path], certain: bool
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

    def _run_simple(self, node: ast.stmt, control: frozenset[Path], certain: bool) -> None:
        if isinstance(node, ast.Assign) and (pairs := _unpacked(node)):
            self._run_all(pairs, control, certain)
            return
        expression = getattr(node, "value", None)
        if expression is None:
            return
        bound, changed = set(bound_names(node)), set(_changed_by(node))
        used = references(node)
        changed.update(name for reference in used for name in self.lookup(reference.name).fills)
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
        value = _Value(aliases, made_with, frozenset(used if lazy else ()))
        for name in bound:
            self._bind(name, value, certain and not isinstance(node, ast.AugAssign))
        for name in changed:
            if not self.lookup(name).aliases:
                self._bind(name, _Value(made_with=made_with), certain=False)


def _falls_under(path: Path, rule: str) -> bool:
    """Whether `path` is what the rule names, something in it, or the same name by way of a submodule."""
    package, *rest = rule.split(".")
    steps = iter(path[1:])
    return path[:1] == (package,) and all(part in steps for part in rest)


@lru_cache(maxsize=1024)
def _given_statements(code: str) -> list[ast.stmt]:
    tree = parse(code)
    return tree.body if tree else []


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    holders = [node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())]
    return [
        block
        for holder in holders
        for name in ("body", "orelse", "finalbody")
        if (block := getattr(holder, name, None))
    ]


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
