"""Tests for which the source holds no solution, and how they run apart all the same.

A trial of the reference shows which names are the student's, and what a test may ask of their objects. Where
the source has only `area = ...` or an empty solution, the trial shows nothing, and that the reference fails
is no sign of a broken test. So this is read from the code: whatever a test reads that the staff's cells do
not define is the student's, and the test may use their objects freely, but never lets one compare itself
with an expected value. A test that seems to need more falls back.
"""

import ast
import builtins
import inspect
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from autograder.analysis.aliases import Aliases
from autograder.analysis.imports import module_of
from autograder.analysis.mentions import strings_in, used_at_once
from autograder.analysis.names import defined_names, identifiers
from autograder.analysis.references import imported
from autograder.analysis.statements import Code, Statement, free_names, root_name
from autograder.checker.isolated.script import TestScript, script_of
from autograder.course.gaps import gap_cells, is_unsolved
from autograder.course.settings import TOOLKIT
from autograder.model import Needs, Part, Plan, PlanNotebook, Role, Verdict
from autograder.rpc import operations
from autograder.rpc.allowlist import ANY_KEY
from autograder.store.records import CellKey

# Subtracting is left out as comparing is, since `abs(answer - 12) < 0.01` is a comparison.
_OPERATORS = (
    *("files", "objects", *operations.OTHER),
    *(name for name in operations.ARITHMETIC if name != "__sub__"),
    *(f"{name} handle" for name in ("==", "<", *operations.ARITHMETIC)),
)
_FILE_NAME = re.compile(r"(\w[\w -]*/)*\w[\w -]*(\.\w+)+")
# The values of other libraries may be unable to cross between the processes.
_FAMILIAR_PACKAGES = {*sys.stdlib_module_names, "matplotlib", "nose", "numpy", "pandas", "pytest"}
_FAMILIAR_PACKAGES -= {"dbm", "shelve", "sqlite3"}
_LOOKUPS = {TOOLKIT, "dir", "eval", "exec", "globals", "locals", "vars"}  # of a name by a string
# What works apart only as far as a trial has shown it to, or not at all.
_UNTRIED_PACKAGES = {"asyncio", "logging", "mock", "pickle", "subprocess", "threading", "In", "get_ipython"}
_UNTRIED_PARTS = {
    ("builtins", "eval"),
    ("builtins", "exec"),
    ("builtins", "setattr"),
    ("os", "environ"),
    ("pytest", "MonkeyPatch"),
    ("sys", "modules"),
    ("unittest", "mock"),
    (TOOLKIT, "watch"),
}


@dataclass(frozen=True)
class UnsolvedTest:
    needs: Needs
    reason: str  # why it must fall back, if it must


def unsolved_tests(plan: Plan, unproven: Mapping[CellKey, Part]) -> dict[CellKey, UnsolvedTest]:
    """`unproven` has the reference's result on the tests that it fails, or that a blank passes too."""
    found = {}
    for notebook in plan.notebooks:
        parts = {test: part for (name, test), part in unproven.items() if name == notebook.name}
        if not (unsolved := set(_without_solution(notebook, parts))):
            continue
        owners, tests = _Owners({*map(module_of, plan.files | plan.staff_files)}), script_of(notebook).tests
        gaps = gap_cells(notebook)
        for index, cell in enumerate(notebook.cells):
            if index in unsolved:
                statements = [*tests[index].statements, *owners.behind(tests[index])]
                needs = {
                    "name": tuple(sorted(owners.students_in(tests[index]))),
                    "file": tuple(_files_of_students(plan, statements)),
                    "attribute": (ANY_KEY,),
                    "assignment": (ANY_KEY,),
                    "operator": _OPERATORS,
                }
                obstacles = [*owners.unclear_in(tests[index]), *_untried_uses(plan, tests[index], owners)]
                if not (needs["file"] or needs["name"]):
                    obstacles.append("does not show which of its names is the answer")
                reason = f"it {obstacles[0]}, and has no solution to try that on" if obstacles else ""
                found[notebook.name, str(cell.grade_id)] = UnsolvedTest(needs, reason)
            if cell.cell_type != "code" or cell.role is Role.ANSWER:  # a comment can set the task too
                owners.read_prose(cell.released)
            if cell.cell_type == "code" and not cell.is_skipped:
                owners.read_code(Code(cell.source), Role.ANSWER if index in gaps else cell.role)
    return found


def _without_solution(notebook: PlanNotebook, unproven: Mapping[str, Part]) -> Iterator[int]:
    """The places of those of the `unproven` tests whose answers the source leaves open."""
    answers = [cell for cell in notebook.cells if cell.role is Role.ANSWER and cell.cell_type == "code"]
    unsolved = {cell.question for cell in answers if is_unsolved(cell)}
    gaps = gap_cells(notebook)
    open_names: set[str] = set()  # that the gaps so far bind, and no solution
    is_incomplete = False  # whether a later solution may lack what an earlier one should have made
    for index, cell in enumerate(notebook.cells):
        if index in gaps:
            open_names |= {*defined_names(cell.released, imports=False), *Code(cell.released).attempts}
        elif cell in answers:
            open_names -= set(defined_names(cell.source))
        elif cell.role is Role.TEST and (part := unproven.get(str(cell.grade_id))):
            is_open = (
                len(unsolved) == len(answers)
                or cell.question in unsolved
                or part.cause == "NotImplementedError"
                or not open_names.isdisjoint(script_of(notebook).tests[index].reaches)
            )
            if is_open or (is_incomplete and part.verdict is Verdict.ERROR):
                is_incomplete = True
                yield index


class _Owners:
    """Whose each global name is, after the cells that have been read so far."""

    def __init__(self, course_modules: Collection[str]) -> None:
        self._course_modules, self._familiar = course_modules, {*_FAMILIAR_PACKAGES, *course_modules}
        self._libraries: dict[str, str] = {}  # the unfamiliar one that each name comes from
        self.aliases = Aliases()
        self.imports: set[str] = set()
        self._staffs = {*dir(builtins), "display"}
        self._setup_data: set[str] = set()
        self._binders: dict[str, Statement] = {}  # the last statement to bind each name
        self._answers: set[str] = set()
        self._test_data: set[str] = set()
        self._asked_again: set[str] = set()  # of the tests' variables, those that prose has named since
        self._has_star_import = False  # in a test

    def read_prose(self, text: str) -> None:
        self._asked_again |= self._test_data & identifiers(text)

    def read_code(self, code: Code, role: Role) -> None:
        for statement in code.statements:
            self.aliases.read(statement)
            self._binders |= dict.fromkeys(statement.binds, statement)
            self._libraries |= dict.fromkeys(statement.binds, self._library_in(statement))
            is_variable = not (statement.is_import or statement.is_definition)
            is_derived = role is Role.GIVEN and is_variable and not used_at_once(statement) <= self._staffs
            for names in (self._setup_data, self._test_data, self._asked_again, self._answers, self.imports):
                names -= statement.binds
            if statement.is_import:
                self.imports |= statement.binds
                self._has_star_import |= role is Role.TEST and "*" in statement.binds
            elif role is Role.ANSWER or is_derived:
                self._staffs -= statement.touches - self.imports
                self._answers |= statement.binds
                continue
            elif is_variable:
                (self._test_data if role is Role.TEST else self._setup_data).update(statement.binds)
            self._staffs |= statement.binds

    def _library_in(self, statement: Statement) -> str:
        """An unfamiliar package that it imports, or that one of its names comes from, if there is one."""
        imports = (n for n in ast.walk(statement.node) if isinstance(n, ast.Import | ast.ImportFrom))
        packages = {path[0] for node in imports for _, path in imported(node)} - self._familiar
        packages |= {self._libraries.get(name, "") for name in statement.uses}
        return max(packages, default="")

    def students_in(self, test: TestScript) -> set[str]:
        """The names that a test is to take from the student's process."""
        own = test.own
        made_here = {name for statement in own for name in statement.binds} - free_names(own)
        named = test.reaches if self._looks_names_up(test) else test.reaches & free_names(test.statements)
        names = (named - self._staffs) | set(_built_ins_as_values(own))
        # A check of nothing but given data shows that the question is to change that data.
        checked = {name for check in test.inspects if check.isdisjoint(names) for name in check}
        if names.isdisjoint(free_names(test.statements)):
            checked = test.reaches
        return (names | (checked & self._setup_data)) - made_here

    def behind(self, test: TestScript) -> list[Statement]:
        """The statements that made the given data which a test reads."""
        return [self._binders[name] for name in sorted(test.reaches & self._setup_data)]

    def _looks_names_up(self, test: TestScript) -> bool:
        """Whether a string in it may be the name of a variable, rather than a key or a column."""
        packages = {path[0] for statement in test.statements for path in self.aliases.used_by(statement)}
        return bool(_LOOKUPS & (test.words | packages) or packages.intersection(self._course_modules))

    def unclear_in(self, test: TestScript) -> Iterator[str]:
        """Where only a solution could tell whose a name is, who reads it, or whether its value can cross."""
        own = test.own
        yield from (f"uses `{library}`" for library in map(self._library_in, own) if library)
        if self._has_star_import or any("*" in statement.binds for statement in own):
            yield "uses `import *`"
        for name in sorted(free_names(own) & self._asked_again):
            yield f"reads `{name}`, which an earlier test or an answer may have set"
        assigned = {name for s in own if isinstance(s.node, ast.Assign) for name in s.binds}
        for name in sorted(assigned & (self._setup_data | self._answers)):
            yield f"sets `{name}`, which an answer may read"


def _built_ins_as_values(statements: list[Statement]) -> Iterator[str]:
    """The `sum` of `assert sum == 12` or of `round(sum, 1)`, which the question must have asked for."""
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    functions: set[ast.expr] = set()
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        functions |= {call.func, *(keyword.value for keyword in call.keywords)}
        if getattr(call.func, "id", getattr(call.func, "attr", "")) in ("agg", "apply", "filter", "map"):
            functions |= set(call.args[:1])
    for node in nodes:
        is_value = isinstance(node, ast.Name) and node not in functions
        if is_value and inspect.isbuiltin(getattr(builtins, name := ast.unparse(node), None)):
            yield name


def _files_of_students(plan: Plan, statements: list[Statement]) -> list[str]:
    """Those that a test's statements name and the course does not supply, which an answer may write."""
    strings = {string for statement in statements for string in strings_in(statement)}
    named = {string for string in strings if _FILE_NAME.fullmatch(string)}
    return sorted((named - plan.files.keys() - plan.staff_files.keys()).union(plan.editable))


def _untried_uses(plan: Plan, test: TestScript, owners: _Owners) -> Iterator[str]:
    """In a test, and in the course's modules that it uses. Each completes a sentence about the test."""
    yield from _untried_in([*test.helpers, *test.own], owners.aliases.copy(), owners.imports)
    for name, data in (plan.files | plan.staff_files).items():
        is_used = name.endswith(".py") and module_of(name) in test.words - {TOOLKIT}
        if is_used and name not in plan.editable:
            statements = Code(data.decode("utf-8-sig", "replace")).statements
            yield from (f"uses {name}, which {use}" for use in _untried_in(statements, Aliases(), set()))


def _untried_in(statements: list[Statement], aliases: Aliases, imports: set[str]) -> Iterator[str]:
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    imports = imports | {(n.asname or n.name).partition(".")[0] for n in nodes if isinstance(n, ast.alias)}
    for statement in statements:
        for path in sorted(aliases.used_by(statement)):
            if path[0] in _UNTRIED_PACKAGES or path[:2] in _UNTRIED_PARTS:
                yield f"uses `{'.'.join(path).removeprefix('builtins.')}`"
        aliases.read(statement)
    for node in nodes:
        match node:
            case ast.ClassDef():
                yield "defines a class"
            case ast.Await() | ast.Attribute(attr="assertLogs"):
                yield f"uses `{getattr(node, 'attr', 'await')}`"
            case ast.Attribute(ctx=ast.Store()) if root_name(node) in imports:
                yield f"changes `{root_name(node)}`"
            case ast.Compare(left=ast.Call(func=ast.Name(id="type")), ops=[ast.Is()], comparators=[kind]):
                if root_name(kind) in imports:
                    yield "asks `type(...) is` of a library's class"
