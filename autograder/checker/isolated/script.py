"""What the checker runs of a notebook, and whose each name is, as far as the source tells.

The source is read from top to bottom, and each statement that binds a name decides its owner from there on:

    import math                 # setup: the checker runs it, and owns `math`
    radius = 2                  # setup: likewise
    area = math.pi * radius**2  # an answer: the checker skips it, and the student owns `area`
    double = 2 * area           # setup, but made from a name of the student's: theirs too
    assert double > radius      # a test: it reaches `double`, which it must fetch, and `radius`

What the source cannot tell, such as an answer that sorts a given list in place, the trial finds out.
"""

import ast
import builtins
import enum
import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.analysis.aliases import Aliases
from autograder.analysis.dependencies import reachable
from autograder.analysis.mentions import (
    asks_for_identity,
    holds_code,
    mentioned,
    names_checked_alone,
    names_spelt_in,
    passed_to,
    read_by_functions,
    rebindable,
    used_at_once,
    words_in,
)
from autograder.analysis.references import Dotted
from autograder.analysis.statements import Code, Statement, join_statements, keys_of, source_statements
from autograder.checker.isolated.steps import Step, compile_setup, compile_test, imports_from
from autograder.model import PlanNotebook, Role

STATEFUL_MODULES = ("matplotlib.pyplot",)  # the student's code draws its figures, so the module is theirs
_PROCESS_MODULES = {"sys", "os"}
_PROCESS_SETTINGS = {"set_option", "set_printoptions", "getcontext"}
_DRAWS = re.compile(r"random|seed|rng|sample|shuffle")  # in a name
# A magic is not in the tree.
_WRITES_MODULE = re.compile(r"(?:\s*#.*\n)*\s*%%(?:write)?file +(\w+)\.py")
_MATPLOTLIB_MAGIC = re.compile(r"(?m)^%matplotlib\b.*")


class Owner(enum.Enum):
    """Whose value a test finds under a global name."""

    CHECKER = enum.auto()  # its own, which the student's code cannot touch
    STUDENT = enum.auto()  # the one in the student's process, which is fetched for each test


@dataclass
class CellScript:
    """What the checker does on passing a code cell that is no test."""

    steps: list[Step] = field(default_factory=list)
    owners: dict[str, Owner] = field(default_factory=dict)  # of the names that the cell binds, from here on
    imports: dict[str, Step] = field(default_factory=dict)  # what the solution takes from libraries, by name
    shares_random: bool = True  # whether the student's run of it starts from the checker's random state


@dataclass
class TestScript:
    """What the checker does for one test."""

    __test__ = False  # for pytest

    steps: list[Step]
    statements: list[Statement]  # its own, and the helpers and imports that it reaches
    reaches: set[str]  # the global names that it may use, however indirectly
    inspects: list[set[str]]  # for each check of given data itself, as `assert len(table) == 3`, its names
    forbids: set[str]  # names that it checks are not defined

    def __post_init__(self) -> None:
        self.own_statements = [step.statement for step in self.steps]
        # The functions, imports and data from other cells that it reaches.
        self.helpers = [
            statement
            for statement in self.statements
            if statement not in self.own_statements and not isinstance(statement.node, ast.ClassDef)
        ]
        self.text = join_statements(self.statements)
        self.words = words_in(self.statements)
        self.heeds_warnings = any("warn" in word.lower() for word in self.words)
        self.reads_docstrings = "__doc__" in self.words or "getdoc" in self.words
        self.asks_for_identity = any(map(asks_for_identity, self.statements))
        self.may_rebind = {name for statement in self.statements for name in rebindable(statement)}


class _CodeCell(NamedTuple):
    """As much of a cell as a script depends on. Unlike a `PlanCell`, it can be the key of a cache."""

    position: int  # in the notebook
    role: Role
    source: str
    released: str

    def statements_in(self, text: str) -> list[Statement]:
        """Parse one of its texts."""
        return source_statements(self.position, text)


@dataclass
class _NameInSource:
    """What the cells that have been read so far say of one global name."""

    owner: Owner = Owner.CHECKER
    binders: list[Statement] = field(default_factory=list)  # the checker's statements that make its value
    is_setup_data: bool = False  # whether a setup cell has ever bound it as a variable
    may_hold_code: bool = False  # a function or a class, or something that is made from one


def script_of(
    notebook: PlanNotebook,
    edited: Iterable[int | None] = (),
    editable_modules: Iterable[str] = (),
    handout_modules: Iterable[str] = (),
) -> "Script":
    """The script of a notebook. `edited` are the indexes of the setup cells that the student has changed.

    Scripts are cached, so most of a class gets the very same one.
    """
    cells = tuple(
        _CodeCell(index, cell.role, cell.source, cell.released)
        if cell.cell_type == "code" and not cell.is_skipped
        else None
        for index, cell in enumerate(notebook.cells)
    )
    return _cached_script(cells, frozenset(edited), frozenset(editable_modules), frozenset(handout_modules))


class Script:
    """The scripts of all of a notebook's code cells. See `script_of`."""

    def __init__(
        self,
        cells: tuple[_CodeCell | None, ...],
        edited: Collection[int],
        editable_modules: Collection[str],
        handout_modules: Collection[str],
    ) -> None:
        answers = [cell for cell in cells if cell and cell.role is Role.ANSWER]
        magics = (_WRITES_MODULE.match(answer.source) for answer in answers)
        written_modules = [magic[1] for magic in magics if magic]
        self.student_modules = frozenset({*editable_modules, *written_modules, *STATEFUL_MODULES})
        self.mentioned_by_answers = words_in(
            statement for answer in answers for statement in answer.statements_in(answer.source)
        )
        self.read_by_functions: set[str] = set()  # of the setup cells and the reference
        self.cells: dict[int, CellScript] = {}  # by their indexes in the notebook
        self.tests: dict[int, TestScript] = {}  # likewise

        self._handout_modules = handout_modules
        self._names: defaultdict[str, _NameInSource] = defaultdict(_NameInSource)
        self._aliases = Aliases()
        self._imported_uses: dict[Statement, set[Dotted]] = {}  # of the statements of setup cells and answers
        self._is_seeded_by_answer = False

        for index, cell in enumerate(cells):
            if cell:
                self._read_cell(index, cell, is_edited=index in edited)
        self._leave_out_unneeded_setup()

        test_steps = [step for test in self.tests.values() for step in test.steps]
        setup_steps = [step for script in self.cells.values() for step in script.steps]
        self.visible_names = {name for step in test_steps if step.is_visible for name in step.statement.binds}
        self.words = words_in(step.statement for step in (*test_steps, *setup_steps))

    def _read_cell(self, index: int, cell: _CodeCell, is_edited: bool) -> None:
        if cell.role is Role.TEST:
            self.tests[index] = self._read_test(cell)
            return
        if cell.role is Role.ANSWER:
            self.cells[index] = self._read_answer(cell)
        else:
            self.cells[index] = self._read_setup(cell, is_edited)
        self.read_by_functions |= read_by_functions(cell.source)

    def _with_imports_noted(self, statements: list[Statement]) -> list[Statement]:
        """Take the next cell that is no test, and note which imported things each statement uses."""
        for statement in statements:
            self._imported_uses[statement] = self._aliases.used_by(statement)
            self._aliases.read(statement)
        return statements

    # Setup cells and answers

    def _read_setup(self, cell: _CodeCell, is_edited: bool) -> CellScript:
        script = CellScript(shares_random=not self._is_seeded_by_answer)
        for statement in self._with_imports_noted(cell.statements_in(cell.released)):
            is_derived = any(map(self._is_students, self._reach(used_at_once(statement))))
            is_edited_variable = is_edited and _binds_variables(statement)
            if is_derived or is_edited_variable or self._imports_student_module(statement):
                self._assign(script, statement.binds, Owner.STUDENT)
            else:
                self._run_in_checker(script, statement)
        return script

    def _read_answer(self, cell: _CodeCell) -> CellScript:
        script = CellScript()
        handed_out = keys_of(cell.statements_in(cell.released))
        for statement in self._with_imports_noted(cell.statements_in(cell.source)):
            if any(path[-2:] == ("random", "seed") for path in self._imported_uses[statement]):
                self._is_seeded_by_answer = True
            if not statement.is_import or self._imports_student_module(statement):
                self._assign(script, self._changed_by_answer(statement), Owner.STUDENT)
            elif statement.key in handed_out or self._is_imported_already(statement):
                self._run_in_checker(script, statement)
            else:  # an import within the solution, which the student must make too
                self._assign(script, statement.binds, Owner.STUDENT)
                module = getattr(statement.node, "module", None) or ""
                # What comes out of the hand-out's modules may have state, which is the student's.
                if module.partition(".")[0] not in self._handout_modules:
                    script.imports |= dict.fromkeys(statement.binds, compile_setup(statement))
        return script

    def _changed_by_answer(self, statement: Statement) -> set[str]:
        """What a statement binds, what its functions declare `global`, and any class that it adds to."""
        names = set(statement.binds)
        for node in ast.walk(statement.node):
            if isinstance(node, ast.Global):
                names.update(node.names)
        if isinstance(statement.node, ast.Assign):
            names.update(filter(self._may_hold_code, statement.touches))
        return names

    def _assign(self, script: CellScript, names: Iterable[str], owner: Owner) -> None:
        for name in names:
            script.owners[name] = owner
            self._names[name].owner = owner

    def _run_in_checker(self, script: CellScript, statement: Statement) -> None:
        script.steps.append(compile_setup(statement))
        self._assign(script, statement.binds, Owner.CHECKER)
        if _binds_variables(statement):
            for name in statement.binds:
                self._names[name].is_setup_data = True
        self._add_binder(statement)

    def _is_imported_already(self, statement: Statement) -> bool:
        binders = (binder for name in statement.binds for binder in self._names[name].binders)
        return any(binder.key == statement.key for binder in binders)

    def _imports_student_module(self, statement: Statement) -> bool:
        return any(imports_from(statement.node, self.student_modules))

    # Tests

    def _read_test(self, cell: _CodeCell) -> TestScript:
        steps = self._compile_test(cell)
        own = [step.statement for step in steps]
        for statement in own:
            self._add_binder(statement)
        reaches = self._reach(name for statement in own for name in mentioned(statement))
        binders = [binder for name in sorted(reaches) for binder in self._names[name].binders]
        helpers = [binder for binder in binders if binder.is_import or holds_code(binder)]
        # A test may also name an answer in a string, there or in a table of names that it reaches.
        quoted = set(words_in(own))
        for binder in binders:
            quoted.update(rebindable(binder))
        reaches.update(filter(self._is_students, quoted))
        return TestScript(
            steps,
            statements=list(dict.fromkeys([*own, *helpers])),
            reaches=reaches,
            inspects=self._inspected_data(own, reaches),
            forbids={name for statement in own for name in _said_to_be_undefined(statement)},
        )

    def _compile_test(self, cell: _CodeCell) -> list[Step]:
        source = _MATPLOTLIB_MAGIC.sub("", cell.source)
        released = _MATPLOTLIB_MAGIC.sub("", cell.released)
        visible = keys_of(cell.statements_in(released))
        statements = cell.statements_in(source)
        if not statements and not Code(source).parses:
            statements = cell.statements_in("raise SyntaxError('in the test')")
        hides_value = source.rstrip().endswith(";")
        steps = []
        for statement in statements:
            gives_value = statement is statements[-1] and not hides_value
            steps.append(compile_test(statement, statement.key in visible, gives_value, self.student_modules))
        return steps

    def _inspected_data(self, statements: list[Statement], reaches: set[str]) -> list[set[str]]:
        """The names in each of a test's checks that involve nothing of the student's."""
        if not any(self._names[name].is_setup_data for name in reaches):
            return []
        checkers_own = set()
        for name in reaches:
            is_defined = self._names[name].binders or hasattr(builtins, name)
            if is_defined and not any(map(self._is_students, self._reach([name]))):
                checkers_own.add(name)
        student_names = set(filter(self._is_students, self._names))
        arguments = passed_to(statements, student_names)  # a change to one of these shows as it is
        return [names - arguments for names in names_checked_alone(statements, checkers_own)]

    # Names

    def _is_students(self, name: str) -> bool:
        return name in self._names and self._names[name].owner is Owner.STUDENT

    def _may_hold_code(self, name: str) -> bool:
        return name in self._names and self._names[name].may_hold_code

    def _add_binder(self, statement: Statement) -> None:
        """Note a statement that the checker runs, under each name that it binds."""
        makes_code = holds_code(statement) or any(map(self._may_hold_code, mentioned(statement)))
        for name in statement.binds:
            record = self._names[name]
            if statement.is_definition:  # each test may call its function `_`
                record.binders.clear()
            record.binders.append(statement)
            if makes_code:
                record.may_hold_code = True

    def _reach(self, names: Iterable[str]) -> set[str]:
        """These names, with all that the checker's functions under them may use."""
        return reachable(names, self._used_by_value)

    def _used_by_value(self, name: str) -> Iterator[str]:
        """Data is finished once it is made, so it goes on using only the code that it may hold."""
        for binder in self._names[name].binders:
            if holds_code(binder):
                yield from mentioned(binder)
            else:
                yield from filter(self._may_hold_code, mentioned(binder))

    # Leaving out what no test needs

    def _leave_out_unneeded_setup(self) -> None:
        """Spare the checker the setup cells that no test needs, reading from the bottom up.

        Only whole cells are left out, so that those which run draw the random numbers that the student's did.
        """
        needed: set[str] = set()  # by the cells below. It is empty below the last test.
        may_draw_below = False
        for index in sorted([*self.cells, *self.tests], reverse=True):
            if index in self.tests:
                needed |= {"*", *self.tests[index].reaches}
                continue
            statements = [step.statement for step in self.cells[index].steps]
            if needed and any(self._is_needed(statement, needed, may_draw_below) for statement in statements):
                may_draw_below |= any(map(_binds_variables, statements))
                needed |= self._reach(name for statement in statements for name in mentioned(statement))
            else:
                self.cells[index].steps = []

    def _is_needed(self, statement: Statement, needed_names: set[str], may_draw_below: bool) -> bool:
        if statement.touches & needed_names or self._changes_the_process(statement):
            return True
        if isinstance(statement.node, ast.ClassDef):  # the student's code may return an instance of it
            return True
        return may_draw_below and self._may_draw(statement)

    def _changes_the_process(self, statement: Statement) -> bool:
        """Whether a statement may change `sys.path`, the working folder or a library's options."""
        paths = self._imported_uses[statement]
        return any(path[0] in _PROCESS_MODULES or path[-1] in _PROCESS_SETTINGS for path in paths)

    def _may_draw(self, statement: Statement) -> bool:
        """Whether a statement may draw random numbers or set a seed, by the names in it."""
        names = set(names_spelt_in(statement))
        for path in self._imported_uses[statement]:
            names.update(path)
        return any(map(_DRAWS.search, names))


_cached_script = functools.lru_cache(maxsize=32)(Script)


def _binds_variables(statement: Statement) -> bool:
    """Whether a statement is neither an import nor the definition of a function or a class."""
    return not (statement.is_import or statement.is_definition)


def _said_to_be_undefined(statement: Statement) -> Iterator[str]:
    """The `x` of each `"x" not in globals()` in a statement."""
    for node in ast.walk(statement.node):
        match node:
            case ast.Compare(
                left=ast.Constant(value=str(name)),
                ops=[ast.NotIn()],
                comparators=[ast.Call(func=ast.Name(id="globals" | "dir" | "vars"), args=[])],
            ):
                yield name
