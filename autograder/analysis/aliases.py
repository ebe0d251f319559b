"""Which imported things a statement uses, under whatever names the notebook has given them.

A string, a comment, or a variable that happens to have such a name uses nothing.

>>> *earlier, check = Code("import numpy as np\\noverlaps = np.shares_memory\\nassert overlaps").statements
>>> aliases = Aliases()
>>> for statement in earlier:
...     aliases.read(statement)
>>> aliases.used_by(check)
{('numpy', 'shares_memory')}
"""

import ast
import builtins
from collections.abc import Iterator, Mapping

from autograder.analysis.mentions import global_mentions_in
from autograder.analysis.references import Dotted, attribute_chain, import_bindings
from autograder.analysis.statements import Code, Statement
from autograder.text import decode_python

NOTEBOOK = "__main__"  # the module of the functions and classes that the cells define
_CUSTOMARY_ALIASES = {"np": "numpy", "pd": "pandas"}  # where the import is left to the student

_PathsByName = dict[str, set[Dotted]]


class Aliases:
    """What each global name stands for, after the statements that have been read so far."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        """`files` lie beside the notebook. A module among them may pass on what it has imported."""
        self._files = files or {}
        self._paths: _PathsByName = {}
        self._star_imports: list[Dotted] = []
        self._aliases_of_files: dict[str, Aliases] = {}

    def copy(self) -> "Aliases":
        """Return aliases that can read further statements without changing these."""
        copied = Aliases(self._files)
        copied._paths = dict(self._paths)
        copied._star_imports = list(self._star_imports)
        return copied

    def read(self, statement: Statement) -> None:
        """Take in the names that a top-level statement binds."""
        if statement.is_definition:
            for name in statement.binds:
                self._paths[name] = {(NOTEBOOK, name)}
            return
        made_here = self._aliases_made_by(statement)
        for path in made_here.get("*", ()):
            self._star_imports.append(path[:-1])
        for name in statement.binds:
            self._paths[name] = made_here.get(name, set())

    def expressions(self, statement: Statement) -> dict[ast.AST, set[Dotted]]:
        """Map each expression of a statement, in its functions too, to what it may stand for, if anything."""
        made_here = self._aliases_made_by(statement)
        global_mentions = global_mentions_in(statement)
        meanings: dict[ast.AST, set[Dotted]] = {}
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                meanings[node] = set()
            elif isinstance(node, ast.expr):
                meanings[node] = self._resolve(node, made_here, global_mentions)
        return meanings

    def used_by(self, statement: Statement) -> set[Dotted]:
        """Return all that any expression of a statement may stand for."""
        used: set[Dotted] = set()
        for paths in self.expressions(statement).values():
            used |= paths
        return used

    def _aliases_made_by(self, statement: Statement) -> _PathsByName:
        """Return the aliases that a statement's own imports and assignments make, at any depth."""
        made: _PathsByName = {}
        global_mentions = global_mentions_in(statement)
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for name, path in import_bindings(node):
                    made.setdefault(name, set()).add(path)
            elif isinstance(node, ast.Assign):
                paths = self._resolve(node.value, made, global_mentions)
                for target in node.targets:
                    if paths and isinstance(target, ast.Name):
                        made.setdefault(target.id, set()).update(paths)
        return made

    def _resolve(
        self, node: ast.expr, made_here: _PathsByName, global_mentions: frozenset[ast.Name]
    ) -> set[Dotted]:
        """Return what one expression may stand for. Its own statement's aliases hide the earlier ones."""
        start, attributes = attribute_chain(node)
        if start is None:  # a dynamic import
            return {attributes}
        if not isinstance(start, ast.Name):
            return set()
        if start.id in made_here:
            roots = made_here[start.id]
        elif start in global_mentions:
            roots = self._look_up(start.id)
        else:
            return set()
        paths: set[Dotted] = set()
        for root in roots:
            paths.add(root + attributes)
            paths.update(self._reexported_as(root + attributes))
        return paths

    def _look_up(self, name: str) -> set[Dotted]:
        """Return what a global name may stand for. An unbound one is a module, or came with a star import."""
        if name in self._paths:
            return self._paths[name]
        if hasattr(builtins, name):
            return {("builtins", name)}
        paths: set[Dotted] = {(*module, name) for module in self._star_imports}
        paths.add((_CUSTOMARY_ALIASES.get(name, name),))
        return paths

    def _reexported_as(self, path: Dotted) -> Iterator[Dotted]:
        """Yield what `path` really is, if it lies in a module beside the notebook that only imported it."""
        file = f"{path[0]}.py"
        if len(path) < 2 or file not in self._files:
            return
        for origin in self._aliases_of(file)._look_up(path[1]):
            if origin[0] != NOTEBOOK:
                yield origin + path[2:]

    def _aliases_of(self, file: str) -> "Aliases":
        """Return the aliases at the end of a module beside the notebook."""
        if file not in self._aliases_of_files:
            aliases = Aliases()
            for statement in Code(decode_python(self._files[file])).statements:
                aliases.read(statement)
            self._aliases_of_files[file] = aliases
        return self._aliases_of_files[file]
