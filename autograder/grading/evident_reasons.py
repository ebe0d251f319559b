"""The tests whose own code shows that they need one process with the student's code.

Isolated, these would pass any answer or run the student's text as code, and no trial would show it:

    tracemalloc.start()
    total(range(10**6))
    assert tracemalloc.get_traced_memory()[1] < 1000    # measures the checker, where the answer used nothing
"""

import ast
from collections.abc import Collection, Iterator, Mapping

from autograder.analysis.aliases import NOTEBOOK, Aliases
from autograder.analysis.imports import imports
from autograder.analysis.names import FUNCTIONS
from autograder.analysis.references import Dotted, import_bindings
from autograder.analysis.statements import Code, Statement
from autograder.checker.isolated.script import script_of
from autograder.model import Plan, PlanNotebook, Role, code_in
from autograder.store.records import CellKey

Meanings = Mapping[ast.AST, set[Dotted]]  # what each expression of a statement may stand for

_WHOLE_PACKAGES = {"cProfile", "doctest", "multiprocessing", "tracemalloc"}
_NUMPY = {"errstate", "seterr", "shares_memory", "may_share_memory", "get_state"}
_PARTS_OF_PACKAGES = {
    "concurrent": {"ThreadPoolExecutor", "ProcessPoolExecutor"},
    "decimal": {"localcontext"},
    "numpy": _NUMPY,
    "pylab": _NUMPY,
    "random": {"getstate"},
    "scipy": {"errstate", "seterr"},
    "sympy": {"sympify", "parse_expr"},
    "sys": {"settrace", "setprofile", "setrecursionlimit", "getrefcount"},
    "threading": {"Thread", "settrace", "setprofile"},
    "time": {"process_time", "process_time_ns"},
}
_SYS_MODULES = ("sys", "modules")


def evident_reasons(plan: Plan) -> dict[CellKey, str]:
    """Why each such test must fall back, by notebook and test."""
    reasons = {}
    for notebook in plan.notebooks:
        counters = set(_counters(notebook))
        has_arrays = any(imports(code_in(notebook.cells), module) for module in ("numpy", "pandas", "pylab"))
        for index, meanings in _meanings_in_tests(plan, notebook).items():
            uses = [*_library_uses(meanings), *_counter_uses(meanings, counters), *_module_changes(meanings)]
            if has_arrays:
                uses += _memory_checks(meanings)
            if uses:
                reasons[notebook.name, str(notebook.cells[index].grade_id)] = f"it uses `{min(uses)}`"
    return reasons


def _meanings_in_tests(plan: Plan, notebook: PlanNotebook) -> dict[int, Meanings]:
    """The imports and expressions of each test, and of the functions that it calls, by its index."""
    aliases = Aliases(plan.files | plan.staff_files)
    script = script_of(notebook)
    found: dict[int, Meanings] = {}
    for index, cell in enumerate(notebook.cells):
        if index in script.tests:
            meanings: dict[ast.AST, set[Dotted]] = {}
            for statement in script.tests[index].own_statements:
                meanings |= aliases.expressions(statement)
                if isinstance(statement.node, ast.Import | ast.ImportFrom):
                    meanings[statement.node] = {path for _, path in import_bindings(statement.node)}
                aliases.read(statement)
            for helper in script.tests[index].helpers:
                meanings |= aliases.expressions(helper)
            found[index] = meanings
        elif index in script.cells:
            for statement in Code(cell.source).statements:
                aliases.read(statement)
    return found


def _library_uses(meanings: Meanings) -> Iterator[str]:
    """The names of what a test uses that looks at, or changes, the state of its own process."""
    for node, paths in meanings.items():
        for package, *attributes in paths:
            if package in _WHOLE_PACKAGES:
                yield package
            yield from _PARTS_OF_PACKAGES.get(package, set()).intersection(attributes)
        if isinstance(node, ast.Attribute) and node.attr == "assertNoLogs":
            yield node.attr


def _module_changes(meanings: Meanings) -> Iterator[str]:
    """The name `sys.modules`, for each change to it by an assignment or by `patch.dict`."""
    for node in meanings:
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            target = node.value
        elif isinstance(node, ast.Call) and _is_patch_dict(meanings[node.func]):
            target = node.args[0] if node.args else node
        else:
            continue
        if _SYS_MODULES in meanings[target] or getattr(target, "value", None) == "sys.modules":
            yield "sys.modules"


def _is_patch_dict(paths: set[Dotted]) -> bool:
    return any(path[-2:] == ("patch", "dict") for path in paths)


def _memory_checks(meanings: Meanings) -> Iterator[str]:
    """How a test asks whether an array is a view of another, which its copy in the checker never is."""
    for node in meanings:
        match node:
            case ast.Attribute(attr="owndata") | ast.Subscript(slice=ast.Constant(value="OWNDATA")):
                yield "owndata"
            case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
                if any(isinstance(side, ast.Attribute) and side.attr == "base" for side in (left, right)):
                    yield ".base"


def _counter_uses(meanings: Meanings, counters: Collection[Dotted]) -> Iterator[str]:
    """The counters that a test reads, such as `Item.comparisons`."""
    for paths in meanings.values():
        for path in paths:
            if path in counters:
                yield ".".join(path[1:])


def _counters(notebook: PlanNotebook) -> Iterator[Dotted]:
    """What setup code counts on its own classes and functions, of which each process has its own."""
    setup = [cell for cell in notebook.cells if cell.role is Role.GIVEN and cell.cell_type == "code"]
    statements = [statement for cell in setup for statement in Code(cell.source).statements]
    owners = {name for statement in statements if statement.is_definition for name in statement.binds}
    changed_attributes = [found for statement in statements for found in _changed_attributes(statement)]
    for changed in changed_attributes:
        match changed.value:
            case ast.Name(id=name) if name in owners:
                yield NOTEBOOK, name, changed.attr
            case ast.Name(id="cls") | ast.Call(func=ast.Name(id="type")) | ast.Attribute(attr="__class__"):
                yield from ((NOTEBOOK, owner, changed.attr) for owner in owners)  # it may be a subclass


def _changed_attributes(statement: Statement) -> Iterator[ast.Attribute]:
    """The attributes that a statement's functions assign, assign into or add to."""
    functions = (node for node in ast.walk(statement.node) if isinstance(node, (*FUNCTIONS, ast.Lambda)))
    nodes = [node for function in functions for node in ast.walk(function)]
    for node in nodes:
        match node:
            case ast.Attribute(ctx=ast.Store()):
                yield node
            case ast.Subscript(ctx=ast.Store(), value=ast.Attribute() as changed):
                yield changed
            case ast.Attribute(attr="append" | "add" | "extend" | "update", value=ast.Attribute() as changed):
                yield changed
