"""The statements of setup and test cells, compiled for the checker.

A test must not import a module that the student wrote, since that would run their code here. Such an import
is rewritten to fetch a proxy:

    from shapes import area    ->    area = __student_module__('shapes', 'area')
"""

import ast
import copy
import functools
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.analysis.statements import Statement
from autograder.rpc.call_stack import SETUP_FILE, TEST_FILE

STUDENT_MODULE = "__student_module__"  # the function that a test's import of a student's module becomes


@dataclass(frozen=True)
class Step:
    """One top-level statement, ready to run."""

    statement: Statement
    code: CodeType  # evaluates to the cell's value, if this statement gives it
    is_visible: bool = True  # whether the hand-out has it


@functools.lru_cache(maxsize=4096)
def compile_setup(statement: Statement) -> Step:
    """Compile a statement of a setup cell."""
    return Step(statement, _compile(ast.Module([statement.node], []), SETUP_FILE))


@functools.lru_cache(maxsize=4096)
def compile_test(
    statement: Statement, is_visible: bool, gives_value: bool, student_modules: frozenset[str]
) -> Step:
    """Compile a statement of a test. `gives_value` is for the last, whose value may be the test's score."""
    tree: ast.Module | ast.Expression = ast.Module([statement.node], [])
    if gives_value and isinstance(statement.node, ast.Expr):
        tree = ast.Expression(statement.node.value)
    elif any(module.rpartition(".")[2] in statement.text for module in student_modules):  # or it imports none
        tree = _RedirectImports(student_modules).visit(copy.deepcopy(tree))
    return Step(statement, _compile(tree, TEST_FILE), is_visible)


def _compile(tree: ast.Module | ast.Expression, file: str) -> CodeType:
    """What parses but does not compile, such as a top-level `await`, raises its error when it is run."""
    mode = "exec" if isinstance(tree, ast.Module) else "eval"
    try:
        return compile(ast.fix_missing_locations(tree), file, mode, dont_inherit=True)
    except SyntaxError as error:
        return compile(f"raise SyntaxError({error.msg!r})", file, "exec")


def imports_from(node: ast.AST, modules: Collection[str]) -> Iterator[tuple[ast.alias, str]]:
    """Each name that an import takes from these modules, with an expression that fetches the student's."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return
    package = node.module if isinstance(node, ast.ImportFrom) else None
    for alias in node.names:
        path = f"{package}.{alias.name}" if package else alias.name
        if path in modules:
            binds_parent_package = not package and not alias.asname and "." in path  # as `import a.b` does
            if not binds_parent_package:
                yield alias, f"{STUDENT_MODULE}({path!r})"
        elif package in modules:
            yield alias, f"{STUDENT_MODULE}({package!r}, {alias.name!r})"


class _RedirectImports(ast.NodeTransformer):
    """Rewrites the imports of the student's modules, and leaves the others."""

    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        redirected = dict(imports_from(node, self._modules))
        node.names = [alias for alias in node.names if alias not in redirected]
        statements: list[ast.stmt] = [node] if node.names else []
        for alias, fetch in redirected.items():
            line = fetch if alias.name == "*" else f"{alias.asname or alias.name} = {fetch}"
            statements += ast.parse(line).body
        return statements

    visit_ImportFrom = visit_Import
