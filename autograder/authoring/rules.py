"""The rules for test cells that can be checked by reading them."""

import ast
import builtins
import re
import symtable
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.analysis.names import bound_names, defined_names, parse
from autograder.model import PlanCell, PlanNotebook, Role

# Matches an assertion that looks at nothing but existence, type or shape.
_ONLY_FORM = re.compile(
    r"'\w+' in (globals|dir)\(\)|(isinstance|callable|hasattr)\(.*\)|type\(.*\) (is|==) [\w.]+|.* is not None"
    r"|.*\.(shape|ndim) == .*"
)


@dataclass(frozen=True)
class Finding:
    test: str
    problem: str  # completes a sentence that starts with the test's id
    blocks_separation: bool = False

    def __str__(self) -> str:
        return f"{self.test} {self.problem}."


@dataclass
class _Above:
    """The names that the cells above a test define."""

    answers: set[str]
    classes: set[str]
    setup: set[str]


def read_tests(notebook: PlanNotebook) -> Iterator[Finding]:
    above = _Above(set(), set(), set())
    for cell in notebook.cells:
        tree = parse(cell.source) if cell.cell_type == "code" else None
        if cell.role is Role.TEST:
            for problem in dict.fromkeys(_obstacles(cell, above)):
                yield Finding(str(cell.grade_id), problem, blocks_separation=True)
            for problem in dict.fromkeys(_faults(cell, tree, above) if tree else ()):
                yield Finding(str(cell.grade_id), problem)
        elif tree:
            names = above.answers if cell.role is Role.ANSWER else above.setup
            names.update(bound_names(tree, imports=False))
            if cell.role is Role.ANSWER:
                above.classes.update(node.name for node in tree.body if isinstance(node, ast.ClassDef))


def _scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    yield table
    for child in table.get_children():
        yield from _scopes(child)


def _obstacles(test: PlanCell, above: _Above) -> Iterator[str]:
    try:
        top = symtable.symtable(test.source, "<test>", "exec")
    except SyntaxError as error:
        yield f"is not plain Python (line {error.lineno}: {error.msg}); the checker has no magics"
        return
    symbols = [s for scope in _scopes(top) for s in scope.get_symbols() if scope is top or s.is_global()]
    bound = {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
    used = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    for name in sorted(bound & above.answers & _rebound_to_patch(test.source)):
        yield f"replaces or deletes the student's `{name}`, which the checker cannot do from another process"
    for name in sorted(used & above.classes):
        yield f"uses the student's class `{name}`, and only plain data can cross to the checker"
    if not re.search(r"import\s+\*", test.source):
        for name in sorted(used - bound - above.answers - set(dir(builtins))):
            yield f"uses `{name}` without importing or defining it; a test sees only the answers' names"


def _rebound_to_patch(source: str) -> set[str]:
    """Names other than loop variables, which answers and tests often share by chance."""
    tree = ast.parse(source)
    loop_variables = {
        name for n in ast.walk(tree) if isinstance(n, ast.For) for name in bound_names(n.target)
    }
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} - loop_variables | {
        node.name for node in tree.body if isinstance(node, ast.FunctionDef)
    }


def _faults(test: PlanCell, tree: ast.Module, above: _Above) -> Iterator[str]:
    if not str(test.grade_id).startswith("test_"):
        yield "needs an id that starts with `test_`"
    hidden_names = set(bound_names(tree, imports=False)) - set(defined_names(test.released))
    for name in sorted(hidden_names & (above.answers | above.setup)):
        yield f"overwrites `{name}` in hidden code; move that code into a function"
    if tree.body and isinstance(last := tree.body[-1], ast.Expr) and not _gives_none(last.value, tree):
        yield "ends in a bare expression, which stock nbgrader reads as a score; use `assert`"

    asserts = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in asserts:
        if node.msg is None:
            yield f"has an `assert` on line {node.lineno} with no message; the message is the student's hint"
        if isinstance(node.test, ast.Tuple):
            yield f"asserts a tuple on line {node.lineno}, which is always true; take the brackets off"
    raises = any(isinstance(node, ast.Raise) for node in ast.walk(tree))
    other_checks = raises or any("assert" in ast.unparse(call.func) for call in calls)
    if test.points and asserts and not other_checks and all(_only_form(node.test) for node in asserts):
        yield "gives points for existence, type or shape alone; check a value, or set its points to 0"
    for call in calls:
        name = ast.unparse(call.func)
        if name in above.answers and call.keywords:
            yield f"passes an argument to `{name}` by name; students may rename parameters"
        if name.endswith("random.seed"):
            yield "seeds the global random stream, which the student's code does not share; use a generator"


def _only_form(condition: ast.expr) -> bool:
    if isinstance(condition, ast.BoolOp):
        return all(map(_only_form, condition.values))
    return _ONLY_FORM.fullmatch(ast.unparse(condition)) is not None


def _gives_none(expression: ast.expr, tree: ast.Module) -> bool:
    if not isinstance(expression, ast.Call):
        return False
    name = ast.unparse(expression.func)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == name:
            return not any(_returns_a_value(statement) for statement in node.body)
    return name == "print" or name.rpartition(".")[2].startswith("assert")


def _returns_a_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Return):
        return node.value is not None
    return not isinstance(node, ast.FunctionDef) and any(map(_returns_a_value, ast.iter_child_nodes(node)))
