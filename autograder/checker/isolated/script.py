"""What the checker runs of a notebook, and whose each name is, as far as the source tells."""

import ast
import builtins
import functools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from autograder.analysis.aliases import Aliases
from autograder.analysis.flow import Dotted
from autograder.analysis.mentions import (
    compared_among,
    holds_code,
    mentioned,
    names_spelt_in,
    passed_to,
    read_by_functions,
    rebindable,
    used_at_once,
    words_in,
)
from autograder.analysis.statements import Code, Statement, joined
from autograder.checker.isolated.steps import Step, checking_step, imports_from, setup_step
from autograder.model import PlanNotebook, Role

_STATEFUL = ("matplotlib.pyplot",)  # the student's code draws its figures, so the module is theirs
_PROCESS_MODULES = {"sys", "os"}
_PROCESS_SETTINGS = {"set_option", "set_printoptions", "getcontext"}
_DRAWS = re.compile(r"random|seed|rng|sample|shuffle")  # in a name
_WRITES_MODULE = re.compile(r"(?:\s*#.*\n)*\s*%%(?:write)?file +(\w+)\.py")  # a magic is not in the tree

_Cell = tuple[Role, str, str] | None  # of code: with its source, and its text as released


@dataclass
class CellScript:
    steps: list[Step] = field(default_factory=list)
    theirs: set[str] = field(default_factory=set)  # names that are the student's from here on
    ours: set[str] = field(default_factory=set)  # names that are the checker's from here on
    imports: dict[str, Step] = field(default_factory=dict)  # from libraries, by the solution
    shares_random: bool = True

    def give(self, names: Iterable[str]) -> None:
        self.theirs.update(names)
        self.ours -= self.theirs


@dataclass
class TestScript:
    __test__ = False

    steps: list[Step]
    statements: list[Statement]  # its own, and the helpers and imports that it reaches
    reaches: set[str]  # the global names that it may use, however indirectly
    inspects: list[set[str]]  # names whose own state it checks, as in `assert len(table) == 3`
    forbids: set[str]  # names that it checks are not defined

    def __post_init__(self) -> None:
        self.own = [step.statement for step in self.steps]
        # The functions, imports and data from other cells that it reaches.
        self.helpers = [
            s for s in self.statements if s not in self.own and not isinstance(s.node, ast.ClassDef)
        ]
        self.text = joined(self.statements)
        self.words = words_in(self.statements)
        self.heeds_warnings = any("warn" in word.lower() for word in self.words)
        self.may_rebind = {name for statement in self.statements for name in rebindable(statement)}


def script_of(
    notebook: PlanNotebook,
    edited: Iterable[int | None] = (),
    editable_modules: Iterable[str] = (),
    handout_modules: Iterable[str] = (),
) -> "Script":
    """`edited` are the places of the cells that the student changed."""
    code = tuple(
        (c.role, c.source, c.released) if c.cell_type == "code" and not c.is_skipped else None
        for c in notebook.cells
    )
    return _cached(code, frozenset(edited), frozenset(editable_modules), frozenset(handout_modules))


class Script:
    def __init__(
        self,
        code: tuple[_Cell, ...],
        edited: Collection[int],
        editable: Collection[str],
        handout: Collection[str],
    ) -> None:
        answers = [cell[1] for cell in code if cell and cell[0] is Role.ANSWER]
        written = [magic[1] for answer in answers if (magic := _WRITES_MODULE.match(answer))]
        self.their_modules = {*editable, *written, *_STATEFUL}
        self.mentioned_by_answers = words_in(s for answer in answers for s in Code(answer).statements)
        self.read_by_functions: set[str] = set()  # of the setup and the reference
        self.cells: dict[int, CellScript] = {}  # by their places in the notebook
        self.tests: dict[int, TestScript] = {}
        self._handout, self._is_seeded_by_answer = handout, False
        self._theirs: set[str] = set()
        self._aliases = Aliases()
        self._imported_uses: dict[Statement, set[Dotted]] = {}  # of the statements of setup cells and answers
        self._makers: dict[str, list[Statement]] = {}  # the checker's statements that bind each name
        self._data_names: set[str] = set()  # that setup cells bind
        self._code_names: set[str] = set()  # of functions and classes, and of what is made from them

        for index, (role, source, released) in ((at, cell) for at, cell in enumerate(code) if cell):
            if role is Role.TEST:
                self.tests[index] = self._test(source, released)
                continue
            cell = (
                self._answer(source, released)
                if role is Role.ANSWER
                else self._setup(released, index in edited)
            )
            self.cells[index], self._theirs = cell, self._theirs - cell.ours | cell.theirs
            self.read_by_functions |= read_by_functions(source)
        self._leave_out_unneeded_setup()
        tested = [step for test in self.tests.values() for step in test.steps]
        self.visible_names = {name for step in tested if step.is_visible for name in step.statement.binds}
        steps = (*tested, *(step for cell in self.cells.values() for step in cell.steps))
        self.words = words_in(step.statement for step in steps)

    def _read(self, source: str) -> list[Statement]:
        """The statements of the next cell that is no test. It notes which imported things each uses."""
        statements = Code(source).statements
        for statement in statements:
            self._imported_uses[statement] = self._aliases.used_by(statement)
            self._aliases.read(statement)
        return statements

    def _setup(self, source: str, is_edited: bool) -> CellScript:
        cell = CellScript(shares_random=not self._is_seeded_by_answer)
        for statement in self._read(source):
            is_derived = self._reach(used_at_once(statement)) & (self._theirs - cell.ours | cell.theirs)
            is_variable = not (statement.is_import or statement.is_definition)
            if is_derived or self._imports_theirs(statement) or (is_edited and is_variable):
                cell.give(statement.binds)
            else:
                self._keep(cell, statement)
        return cell

    def _answer(self, source: str, released: str) -> CellScript:
        cell, handed_out = CellScript(), {statement.key for statement in Code(released).statements}
        for statement in self._read(source):
            node = statement.node
            self._is_seeded_by_answer |= any(
                p[-2:] == ("random", "seed") for p in self._imported_uses[statement]
            )
            if not statement.is_import or self._imports_theirs(statement):
                declared = (name for n in ast.walk(node) if isinstance(n, ast.Global) for name in n.names)
                extended = statement.touches & self._code_names if isinstance(node, ast.Assign) else ()
                cell.give({*statement.binds, *declared, *extended})
            elif statement.key in handed_out or self._is_imported_already(statement):
                self._keep(cell, statement)
            else:
                cell.give(statement.binds)
                # What comes out of the hand-out's modules may have state, which is the student's.
                if (getattr(node, "module", "") or "").partition(".")[0] not in self._handout:
                    cell.imports |= dict.fromkeys(statement.binds, setup_step(statement))
        return cell

    def _test(self, source: str, released: str) -> TestScript:
        source, released = (re.sub(r"(?m)^%matplotlib\b.*", "", text) for text in (source, released))
        code, visible = Code(source), {statement.key for statement in Code(released).statements}
        own = code.statements if code.parses else Code("raise SyntaxError('in the test')").statements
        last = None if source.rstrip().endswith(";") else own[-1:]
        steps = [checking_step(s, s.key in visible, [s] == last, self.their_modules) for s in own]
        for statement in own:
            self._note(statement)
        reaches = self._reach(name for statement in own for name in mentioned(statement))
        helpers = (
            s for name in sorted(reaches) for s in self._makers.get(name, ()) if s.is_import or holds_code(s)
        )
        tables = (rebindable(s) for name in reaches for s in self._makers.get(name, ()))  # of quoted names
        reaches = reaches | words_in(own).union(*tables) & self._theirs
        known = {name for name in reaches if name in self._makers or hasattr(builtins, name)}
        known -= {name for name in known if self._reach([name]) & self._theirs}
        passed = passed_to(own, self._theirs)  # a change to an argument shows as it is
        inspects = (
            [names - passed for names in compared_among(own, known)] if reaches & self._data_names else []
        )
        forbids = {name for statement in own for name in _said_to_be_undefined(statement)}
        return TestScript(steps, list(dict.fromkeys([*own, *helpers])), reaches, inspects, forbids)

    def _keep(self, cell: CellScript, statement: Statement) -> None:
        cell.steps.append(setup_step(statement))
        cell.ours |= statement.binds
        self._data_names |= set() if statement.is_import or statement.is_definition else statement.binds
        cell.theirs -= statement.binds
        self._note(statement)

    def _note(self, statement: Statement) -> None:
        for name in statement.binds:
            if statement.is_definition:  # each test may call its function `_`
                self._makers.pop(name, None)
            self._makers.setdefault(name, []).append(statement)
        if holds_code(statement) or mentioned(statement) & self._code_names:
            self._code_names |= statement.binds

    def _reach(self, names: Iterable[str]) -> set[str]:
        """With all that their functions use."""
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                for maker in self._makers.get(name, ()):
                    pending += mentioned(maker) if holds_code(maker) else mentioned(maker) & self._code_names
        return reached

    def _is_imported_already(self, statement: Statement) -> bool:
        return any(
            maker.key == statement.key for name in statement.binds for maker in self._makers.get(name, ())
        )

    def _imports_theirs(self, statement: Statement) -> bool:
        return any(imports_from(statement.node, self.their_modules))

    def _leave_out_unneeded_setup(self) -> None:
        """Whole cells, so that those which run draw the random numbers that the student's did."""
        needed: set[str] = set()
        draws_later = False
        for index in sorted([*self.cells, *self.tests], reverse=True):
            if index in self.tests:
                needed |= {"*", *self.tests[index].reaches}
                continue
            statements = [step.statement for step in self.cells[index].steps]
            # A class is wanted even unnamed, since the student's code may return an instance of it.
            is_wanted = any(s.touches & needed or isinstance(s.node, ast.ClassDef) for s in statements)
            is_wanted |= any(map(self._shapes_the_process, statements))
            is_wanted |= draws_later and any(map(self._may_draw, statements))
            if needed and is_wanted:
                draws_later |= not all(s.is_import or s.is_definition for s in statements)
                needed.update(*(self._reach(mentioned(statement)) for statement in statements))
            else:
                self.cells[index].steps = []

    def _shapes_the_process(self, statement: Statement) -> bool:
        """As a change to `sys.path`, to the working folder or to a library's options does."""
        paths = self._imported_uses[statement]
        return any(path[0] in _PROCESS_MODULES or path[-1] in _PROCESS_SETTINGS for path in paths)

    def _may_draw(self, statement: Statement) -> bool:
        names = names_spelt_in(statement).union(*self._imported_uses[statement])
        return any(map(_DRAWS.search, names))


def _said_to_be_undefined(statement: Statement) -> Iterator[str]:
    """The `x` of `"x" not in globals()`."""
    for node in ast.walk(statement.node):
        match node:
            case ast.Compare(
                left=ast.Constant(value=str(name)),
                ops=[ast.NotIn()],
                comparators=[ast.Call(func=ast.Name(id="globals" | "dir" | "vars"), args=[])],
            ):
                yield name


_cached = functools.lru_cache(maxsize=32)(Script)
