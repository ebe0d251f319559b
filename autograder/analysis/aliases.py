"""Which imported things a statement uses, under whatever names the notebook has given them.

After `import numpy as np` and `overlaps = np.shares_memory`, the statement `assert not overlaps(a, b)` uses
`("numpy", "shares_memory")`. A string, a comment, or a variable that happens to have that name uses nothing.
"""

import ast
import builtins
from collections.abc import Iterator, Mapping

from autograder.analysis.flow import Dotted
from autograder.analysis.mentions import globals_in
from autograder.analysis.references import chain, imported
from autograder.analysis.statements import Code, Statement

NOTEBOOK = "__main__"  # the module of the functions and classes that the cells define
_CUSTOMARY = {"np": "numpy", "pd": "pandas"}  # where the import is left to the student


class Aliases:
    """What each global name stands for, after the statements that have been read so far."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        """`files` lie beside the notebook. A module among them may pass on what it has imported."""
        self._files = files or {}
        self._paths: dict[str, set[Dotted]] = {}
        self._star_imports: list[Dotted] = []
        self._modules: dict[str, Aliases] = {}

    def copy(self) -> "Aliases":
        other = Aliases(self._files)
        other._paths, other._star_imports = dict(self._paths), list(self._star_imports)
        return other

    def read(self, statement: Statement) -> None:
        """Take in the names that a top-level statement binds."""
        if statement.is_definition:
            self._paths |= {name: {(NOTEBOOK, name)} for name in statement.binds}
            return
        bound = self._bound_within(statement)
        self._star_imports += [path[:-1] for path in bound.get("*", ())]
        self._paths |= {name: bound.get(name, set()) for name in statement.binds}

    def expressions(self, statement: Statement) -> dict[ast.AST, set[Dotted]]:
        """Each expression of a statement, in its functions too, with what it may stand for, if anything."""
        bound, is_global = self._bound_within(statement), globals_in(statement)
        found: dict[ast.AST, set[Dotted]] = {}
        for node in ast.walk(statement.node):
            if isinstance(node, ast.expr):
                is_target = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
                found[node] = set() if is_target else self._resolve(node, bound, is_global)
        return found

    def used_by(self, statement: Statement) -> set[Dotted]:
        return set().union(*self.expressions(statement).values())

    def _bound_within(self, statement: Statement) -> dict[str, set[Dotted]]:
        """The aliases that its own imports and assignments make, at any depth."""
        bound: dict[str, set[Dotted]] = {}
        is_global = globals_in(statement)
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name, path in imported(node):
                    bound.setdefault(name, set()).add(path)
            elif isinstance(node, ast.Assign) and (paths := self._resolve(node.value, bound, is_global)):
                for target in node.targets:
                    if isinstance(target, ast.Name):
                        bound.setdefault(target.id, set()).update(paths)
        return bound

    def _resolve(
        self, node: ast.expr, bound: dict[str, set[Dotted]], is_global: frozenset[ast.Name]
    ) -> set[Dotted]:
        start, attributes = chain(node)
        if start is None:  # a dynamic import
            return {attributes}
        if not isinstance(start, ast.Name):
            return set()
        roots = bound.get(start.id) or (self._look_up(start.id) if start in is_global else set())
        return {origin for root in roots for origin in self._origins(root + attributes)}

    def _look_up(self, name: str) -> set[Dotted]:
        if name in self._paths:
            return self._paths[name]
        if hasattr(builtins, name):
            return {("builtins", name)}
        return {(_CUSTOMARY.get(name, name),), *((*module, name) for module in self._star_imports)}

    def _origins(self, path: Dotted) -> Iterator[Dotted]:
        """`path`, and what it is if a module beside the notebook only imported it."""
        yield path
        file = f"{path[0]}.py"
        if len(path) > 1 and file in self._files:
            if file not in self._modules:
                self._modules[file] = Aliases()
                for statement in Code(self._files[file].decode("utf-8-sig", "replace")).statements:
                    self._modules[file].read(statement)
            origins = self._modules[file]._look_up(path[1])
            yield from (origin + path[2:] for origin in origins if origin[0] != NOTEBOOK)
