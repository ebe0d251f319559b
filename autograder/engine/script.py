"""What the checker runs of a notebook, and whose each name is, as far as the source tells."""

import ast
import copy
import functools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType

from autograder.analysis.names import DEFINITIONS, FUNCTIONS, global_mentions, identifiers, parse
from autograder.analysis.statements import Code, Statement, joined
from autograder.model import PlanNotebook, Role

TEST_FILE, SETUP_FILE = "<test>", "<setup>"
THEIR_MODULE = "__their_module__"  # what a test's import of one becomes
# Its figures are state, which the student's code changes and tests then look at.
_STATEFUL = ("matplotlib.pyplot",)
_SHAPES_THE_PROCESS = re.compile(r"\b(sys\.|os\.|set_option|set_printoptions|getcontext)")
_DRAWS = re.compile(r"random|seed|rng|sample|shuffle")
_SEEDS = re.compile(r"\brandom\.seed\(")
_DOTTED = re.compile(r"[\w.]+")


@dataclass(frozen=True)
class Step:
    """One top-level statement."""

    statement: Statement
    code: CodeType  # evaluates to the cell's value, if this gives it
    is_visible: bool = True


@dataclass
class CellScript:
    steps: list[Step] = field(default_factory=list)
    theirs: set[str] = field(default_factory=set)  # names that are the student's from here on
    ours: set[str] = field(default_factory=set)  # names that are the checker's from here on
    imports: dict[str, Step] = field(default_factory=dict)  # from libraries, by the solution
    shares_random: bool = True
    reaches: set[str] = field(default_factory=set)  # the global names that it may use, however indirectly
    may_rebind: set[str] = field(default_factory=set)
    text: str = ""  # its own, with that of the helpers and imports that it reaches

    @functools.cached_property
    def words(self) -> set[str]:
        return identifiers(self.text)

    def attributes_in_hints(self) -> set[str]:
        """Which the reference never needs, since it fails no check."""
        nodes = list(ast.walk(parse(self.text) or ast.Pass()))
        hints = [n.msg for n in nodes if isinstance(n, ast.Assert) and n.msg]
        hints += [n for n in nodes if isinstance(n, ast.Raise | ast.JoinedStr)]
        return {node.attr for hint in hints for node in ast.walk(hint) if isinstance(node, ast.Attribute)}


def script_of(
    notebook: PlanNotebook, edited: Iterable[int | None], modules: Iterable[str], own: Iterable[str]
) -> "Script":
    """`edited` are cells that the student changed, `modules` are the student's, and `own` come with the hand-out."""
    code = tuple((c.role, c.source, c.released) if c.cell_type == "code" else None for c in notebook.cells)
    return _cached(code, frozenset(edited), frozenset(modules), frozenset(own))


class Script:
    def __init__(
        self,
        code: tuple[tuple[Role, str, str] | None, ...],
        edited: Collection[int],
        modules: Collection[str],
        own: Collection[str],
    ) -> None:
        answers = "\n".join(cell[1] for cell in code if cell and cell[0] is Role.ANSWER)
        written = re.findall(r"(?m)^%%(?:write)?file +(\w+)\.py", answers)
        self.their_modules, self._own = {*modules, *written, *_STATEFUL}, own
        self._theirs: set[str] = set()
        self._makers: dict[str, list[Statement]] = {}  # the statements that bind each name
        self._code_names: set[str] = set()
        self._is_seeded_by_answer = False
        self.cells: dict[int, CellScript] = {}
        self.tests: list[int] = []
        self.read_by_functions: set[str] = set()  # of the setup and the reference
        self.mentioned_by_answers = identifiers(answers)
        for index, cell in enumerate(code):
            if cell:
                self.cells[index] = script = self._read(*cell, is_edited=index in edited)
                self._theirs = self._theirs - script.ours | script.theirs
                self.tests += [index] if cell[0] is Role.TEST else []
        self._leave_out_unneeded_setup()
        self.steps = [step for cell in self.cells.values() for step in cell.steps]
        self.text = "\n".join(step.statement.text for step in self.steps)
        self.words = identifiers(self.text)
        tested = [step for index in self.tests for step in self.cells[index].steps]
        self.visible_names = {name for step in tested if step.is_visible for name in step.statement.binds}

    def _read(self, role: Role, source: str, released: str, is_edited: bool) -> CellScript:
        if role is Role.TEST:
            return self._test(source, released)
        self.read_by_functions |= read_by_functions(source)
        return self._answer(source, released) if role is Role.ANSWER else self._setup(released, is_edited)

    def _setup(self, source: str, is_edited: bool) -> CellScript:
        cell = CellScript(shares_random=not self._is_seeded_by_answer)
        for statement in Code(source).statements:
            uses = self._reach(_used_at_once(statement))
            is_variable = not (statement.is_import or statement.is_definition)
            if (
                uses & (self._theirs - cell.ours | cell.theirs)
                or self._imports_theirs(statement)
                or is_edited
                and is_variable
            ):
                _give(statement.binds, cell.theirs, cell.ours)
            else:
                self._add(cell, statement)
        return cell

    def _answer(self, source: str, released: str) -> CellScript:
        cell, handed_out = CellScript(), {statement.key for statement in Code(released).statements}
        self._is_seeded_by_answer |= bool(_SEEDS.search(source))
        for statement in Code(source).statements:
            is_library = statement.is_import and not self._imports_theirs(statement)
            if is_library and statement.key in handed_out:
                self._add(cell, statement)
            elif not (is_library and self._is_imported_already(statement)):
                declared = (n.names for n in ast.walk(statement.node) if isinstance(n, ast.Global))
                extended = (
                    statement.touches & self._code_names if isinstance(statement.node, ast.Assign) else ()
                )
                _give(statement.binds.union(extended, *declared), cell.theirs, cell.ours)
                # What comes out of the hand-out's modules may have state, which is the student's.
                if (
                    is_library
                    and (getattr(statement.node, "module", "") or "").partition(".")[0] not in self._own
                ):
                    cell.imports |= dict.fromkeys(statement.binds, _step(statement, SETUP_FILE))
        return cell

    def _test(self, source: str, released: str) -> CellScript:
        source, released = (re.sub(r"(?m)^%matplotlib\b.*", "", text) for text in (source, released))
        code, visible = Code(source), {statement.key for statement in Code(released).statements}
        statements = code.statements if code.parses else Code("raise SyntaxError('in the test')").statements
        cell, rewriter = CellScript(), _TheirImports(self.their_modules)
        for statement in statements:
            gives_value = statement is statements[-1] and not source.rstrip().endswith(";")
            cell.steps.append(_step(statement, TEST_FILE, statement.key in visible, gives_value, rewriter))
            self._note(statement)
        cell.reaches = self._reach(name for statement in statements for name in _names(statement))
        helpers = [
            s for name in cell.reaches for s in self._makers.get(name, ()) if s.is_import or _holds_code(s)
        ]
        cell.text = "\n".join([source, *dict.fromkeys(statement.text for statement in helpers)])
        cell.reaches |= cell.words & self._theirs
        cell.may_rebind = {
            name for statement in (*statements, *helpers) for name in _names(statement, loads=False)
        }
        return cell

    def _add(self, cell: CellScript, statement: Statement) -> None:
        cell.steps.append(_step(statement, SETUP_FILE))
        _give(statement.binds, cell.ours, cell.theirs)
        self._note(statement)

    def _note(self, statement: Statement) -> None:
        for name in statement.binds:
            self._makers.setdefault(name, []).append(statement)
        if _holds_code(statement) or _names(statement) & self._code_names:
            self._code_names |= statement.binds

    def _reach(self, names: Iterable[str]) -> set[str]:
        """With all that their functions use."""
        reached, pending = set(), list(names)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                for maker in self._makers.get(name, ()):
                    pending += _names(maker) if _holds_code(maker) else _names(maker) & self._code_names
        return reached

    def _is_imported_already(self, statement: Statement) -> bool:
        makers = [
            maker for name in statement.binds - self._theirs for maker in self._makers.get(name, ())[-1:]
        ]
        return any(maker.key == statement.key for maker in makers)

    def _imports_theirs(self, statement: Statement) -> bool:
        return statement.is_import and any(_their_imports(statement.node, self.their_modules))

    def _leave_out_unneeded_setup(self) -> None:
        """Whole cells, so that those which run draw the random numbers that the student's did."""
        needed: set[str] = set()
        draws_later = False
        for index, cell in reversed(self.cells.items()):
            statements = [step.statement for step in cell.steps]
            if index in self.tests:
                needed |= cell.reaches
                continue
            text = joined(statements)
            # A class is wanted even unnamed, since the student's code may return an instance of it.
            is_wanted = any(
                s.touches & (needed | {"*"}) or isinstance(s.node, ast.ClassDef) for s in statements
            )
            if needed and (
                is_wanted or _SHAPES_THE_PROCESS.search(text) or (draws_later and _DRAWS.search(text))
            ):
                draws_later |= not all(s.is_import or s.is_definition for s in statements)
                needed |= self._reach(name for statement in statements for name in _names(statement))
            else:
                cell.steps = []


_cached = functools.lru_cache(maxsize=32)(Script)


def _give(names: Collection[str], to: set[str], away_from: set[str]) -> None:
    to.update(names)
    away_from.difference_update(names)


def read_by_functions(source: str) -> set[str]:
    """The global names in a cell's functions, which are what can run during a test."""
    nodes = [
        node for node in ast.walk(parse(source) or ast.Pass()) if isinstance(node, (*FUNCTIONS, ast.Lambda))
    ]
    return {name.id for node in nodes for name in global_mentions(node)}.union(*map(_quoted_names, nodes))


@functools.lru_cache(maxsize=4096)
def _names(statement: Statement, loads: bool = True) -> set[str]:
    """Its global names, with those that a string may stand for, as in `patch("__main__.deal")`."""
    mentions = {n.id for n in global_mentions(statement.node) if loads or not isinstance(n.ctx, ast.Load)}
    if mentions & {"eval", "exec"}:
        return mentions | identifiers(statement.text)
    return mentions | statement.binds | _quoted_names(statement.node)


def _quoted_names(node: ast.AST) -> set[str]:
    texts = (n.value for n in ast.walk(node) if isinstance(n, ast.Constant) and isinstance(n.value, str))
    return {text.rpartition(".")[2] for text in texts if _DOTTED.fullmatch(text)}


def _used_at_once(statement: Statement) -> set[str]:
    """A function's body does not run when it is defined."""
    pending, names = [statement.node], set()
    while pending:
        node = pending.pop()
        if isinstance(node, DEFINITIONS):
            children: Iterable[ast.AST] = ast.iter_child_nodes(node)
            pending += (c for c in children if isinstance(node, ast.ClassDef) or not isinstance(c, ast.stmt))  # type: ignore[misc]
        else:
            names |= {name.id for name in global_mentions(node) if isinstance(name.ctx, ast.Load)}
    if isinstance(statement.node, ast.For):
        return names - statement.binds.difference(n.id for n in global_mentions(statement.node.iter))
    return names | (statement.binds if isinstance(statement.node, ast.AugAssign) else set())


@functools.lru_cache(maxsize=4096)
def _holds_code(statement: Statement) -> bool:
    return any(isinstance(node, (*DEFINITIONS, ast.Lambda)) for node in ast.walk(statement.node))


def _their_imports(node: ast.AST, modules: Collection[str]) -> Iterator[tuple[ast.alias, str]]:
    """Each name that an import takes from the student's modules, with code that gives its value."""
    for alias in getattr(node, "names", ()):
        package = getattr(node, "module", None)
        if (path := f"{package}.{alias.name}" if package else alias.name) in modules:
            if package or alias.asname or "." not in path:
                yield alias, f"{THEIR_MODULE}({path!r})"
        elif package in modules:
            yield alias, f"{THEIR_MODULE}({package!r}, {alias.name!r})"


class _TheirImports(ast.NodeTransformer):
    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        theirs = dict(_their_imports(node, self._modules))
        node.names = [alias for alias in node.names if alias not in theirs]
        lines = [code if a.name == "*" else f"{a.asname or a.name} = {code}" for a, code in theirs.items()]
        return [*([node] if node.names else []), *ast.parse("\n".join(lines)).body]

    visit_ImportFrom = visit_Import


def _step(
    statement: Statement,
    file: str,
    is_visible: bool = True,
    gives_value: bool = False,
    rewriter: ast.NodeTransformer | None = None,
) -> Step:
    tree: ast.AST = ast.Module([statement.node], [])
    if (
        rewriter
        and "import" in statement.text
        and any(m.rpartition(".")[2] in statement.text for m in rewriter._modules)
    ):
        tree = rewriter.visit(copy.deepcopy(tree))
    if gives_value := gives_value and isinstance(statement.node, ast.Expr):
        tree = ast.Expression(statement.node.value)
    try:
        code = compile(
            ast.fix_missing_locations(tree), file, "eval" if gives_value else "exec", dont_inherit=True
        )
    except SyntaxError as error:
        code = compile(f"raise SyntaxError({error.msg!r})", file, "exec")
    return Step(statement, code, is_visible)
