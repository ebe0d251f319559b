"""Whose each global name is in a source without solutions. See `unsolved`."""

import ast
import builtins
import enum
import inspect
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.analysis.aliases import Aliases
from autograder.analysis.mentions import used_at_once
from autograder.analysis.names import identifiers
from autograder.analysis.references import import_bindings
from autograder.analysis.statements import Code, Statement, free_names
from autograder.checker.isolated.script import TestScript
from autograder.course.settings import TOOLKIT
from autograder.model import Role

# The values of other libraries may be unable to cross between the processes.
_FAMILIAR_PACKAGES = {*sys.stdlib_module_names, "matplotlib", "nose", "numpy", "pandas", "pytest"}
_FAMILIAR_PACKAGES -= {"dbm", "shelve", "sqlite3"}
_LOOKUPS = {TOOLKIT, "dir", "eval", "exec", "globals", "locals", "vars"}  # of a name by a string
_TAKE_A_FUNCTION = ("agg", "apply", "filter", "map")  # as their first argument


class _Origin(enum.Enum):
    """What last bound a name."""

    IMPORT = enum.auto()
    ANSWER = enum.auto()  # or a setup statement that uses an answer
    SETUP_DATA = enum.auto()
    TEST_DATA = enum.auto()
    OTHER = enum.auto()  # a function or a class of the staff's, a built-in, or nothing yet


@dataclass
class _Name:
    """What the cells that have been read so far say of one global name."""

    origin: _Origin = _Origin.OTHER
    is_staffs: bool = False  # whether staff have defined it, and no answer has bound or changed it since
    binder: Statement | None = None  # the last statement to bind it
    unfamiliar_library: str = ""  # that its value comes from
    is_asked_for: bool = False  # whether prose has named it since a test set it


class NameOwners:
    """Reads a notebook's cells in order, and answers questions about the test that comes next."""

    def __init__(self, course_modules: Collection[str]) -> None:
        self.aliases = Aliases()
        self._course_modules = course_modules
        self._familiar_packages = {*_FAMILIAR_PACKAGES, *course_modules}
        self._has_star_import = False  # in a test
        self._names: defaultdict[str, _Name] = defaultdict(_Name)
        for name in (*dir(builtins), "display"):
            self._names[name].is_staffs = True

    def read_prose(self, text: str) -> None:
        """Read the wording of a question, which may ask for a name that an earlier test has used."""
        for name in self._with_origin(_Origin.TEST_DATA) & identifiers(text):
            self._names[name].is_asked_for = True

    def read_code(self, code: Code, role: Role) -> None:
        """Read the next code cell."""
        for statement in code.statements:
            self.aliases.read(statement)
            origin = self._origin_of(statement, role)
            library = self._unfamiliar_library_in(statement)
            for name in statement.binds:
                self._names[name] = _Name(origin, origin is not _Origin.ANSWER, statement, library)
            if origin is _Origin.ANSWER:
                for name in statement.touches - self.imported_names():
                    self._names[name].is_staffs = False
            if origin is _Origin.IMPORT and role is Role.TEST and "*" in statement.binds:
                self._has_star_import = True

    def imported_names(self) -> set[str]:
        """The names that an import was the last to bind."""
        return self._with_origin(_Origin.IMPORT)

    def student_names_in(self, test: TestScript) -> set[str]:
        """The names that a test is to take from the student's process."""
        read_names = free_names(test.statements)
        candidates = test.reaches if self._looks_names_up(test) else test.reaches & read_names
        names = {name for name in candidates if not self._names[name].is_staffs}
        names.update(_built_ins_as_values(test.own_statements))
        # A check of nothing but given data shows that the question is to change that data.
        if names.isdisjoint(read_names):
            checked = test.reaches
        else:
            checked = {name for check in test.inspects if check.isdisjoint(names) for name in check}
        names |= checked & self._with_origin(_Origin.SETUP_DATA)
        bound_here = {name for statement in test.own_statements for name in statement.binds}
        made_here = bound_here - free_names(test.own_statements)
        return names - made_here

    def setup_behind(self, test: TestScript) -> list[Statement]:
        """The statements that made the given data which a test reads."""
        names = sorted(test.reaches & self._with_origin(_Origin.SETUP_DATA))
        return [binder for name in names if (binder := self._names[name].binder)]

    def doubts_about(self, test: TestScript) -> Iterator[str]:
        """Where only a solution could tell whose a name is, who reads it, or whether its value can cross.

        Each continues a sentence that starts "it ...".
        """
        statements = test.own_statements
        for statement in statements:
            if library := self._unfamiliar_library_in(statement):
                yield f"uses `{library}`"
        if self._has_star_import or any("*" in statement.binds for statement in statements):
            yield "uses `import *`"
        for name in sorted(free_names(statements)):
            if self._names[name].is_asked_for:
                yield f"reads `{name}`, which an earlier test or an answer may have set"
        assignments = [statement for statement in statements if isinstance(statement.node, ast.Assign)]
        for name in sorted({name for statement in assignments for name in statement.binds}):
            if self._names[name].origin in (_Origin.SETUP_DATA, _Origin.ANSWER):
                yield f"sets `{name}`, which an answer may read"

    def _origin_of(self, statement: Statement, role: Role) -> _Origin:
        if statement.is_import:
            return _Origin.IMPORT
        if role is Role.ANSWER:
            return _Origin.ANSWER
        if statement.is_definition:
            return _Origin.OTHER
        if role is Role.TEST:
            return _Origin.TEST_DATA
        uses_answer = not all(self._names[name].is_staffs for name in used_at_once(statement))
        return _Origin.ANSWER if role is Role.GIVEN and uses_answer else _Origin.SETUP_DATA

    def _with_origin(self, origin: _Origin) -> set[str]:
        return {name for name, record in self._names.items() if record.origin is origin}

    def _unfamiliar_library_in(self, statement: Statement) -> str:
        """An unfamiliar package that a statement imports, or that one of its names comes from, if any."""
        packages: set[str] = set()
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Import | ast.ImportFrom):
                packages.update(path[0] for _, path in import_bindings(node))
        packages -= self._familiar_packages
        packages.update(self._names[name].unfamiliar_library for name in statement.uses)
        return max(packages, default="")

    def _looks_names_up(self, test: TestScript) -> bool:
        """Whether a string in a test may be the name of a variable, rather than a key or a column."""
        packages = {path[0] for statement in test.statements for path in self.aliases.used_by(statement)}
        return bool(_LOOKUPS & (test.words | packages) or packages.intersection(self._course_modules))


def _built_ins_as_values(statements: list[Statement]) -> Iterator[str]:
    """The `sum` of `assert sum == 12` or of `round(sum, 1)`, which the question must have asked for."""
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    used_as_functions: set[ast.expr] = set()
    for node in nodes:
        if isinstance(node, ast.Call):
            used_as_functions.add(node.func)
            used_as_functions.update(keyword.value for keyword in node.keywords)
            called_name = getattr(node.func, "id", getattr(node.func, "attr", ""))
            if called_name in _TAKE_A_FUNCTION:
                used_as_functions.update(node.args[:1])
    for node in nodes:
        if not isinstance(node, ast.Name) or node in used_as_functions:
            continue
        if inspect.isbuiltin(getattr(builtins, node.id, None)):
            yield node.id
