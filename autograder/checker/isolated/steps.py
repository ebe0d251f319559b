"""The statements of setup and test cells, compiled for the checker."""

import ast
import copy
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from types import CodeType

from autograder.analysis.statements import Statement

TEST_FILE, SETUP_FILE = "<test>", "<setup>"
THEIR_MODULE = "__their_module__"  # the function that a test's import of a student's module becomes


@dataclass(frozen=True)
class Step:
    """One top-level statement."""

    statement: Statement
    code: CodeType  # evaluates to the cell's value, if this gives it
    is_visible: bool = True


def setup_step(statement: Statement) -> Step:
    return Step(statement, _compiled(ast.Module([statement.node], []), SETUP_FILE))


def checking_step(
    statement: Statement, is_visible: bool, is_last: bool, their_modules: Collection[str]
) -> Step:
    tree: ast.Module | ast.Expression = ast.Module([statement.node], [])
    if is_last and isinstance(statement.node, ast.Expr):
        tree = ast.Expression(statement.node.value)
    elif any(module.rpartition(".")[2] in statement.text for module in their_modules):
        tree = _Redirect(their_modules).visit(copy.deepcopy(tree))
    return Step(statement, _compiled(tree, TEST_FILE), is_visible)


def _compiled(tree: ast.Module | ast.Expression, file: str) -> CodeType:
    mode = "exec" if isinstance(tree, ast.Module) else "eval"
    try:
        return compile(ast.fix_missing_locations(tree), file, mode, dont_inherit=True)
    except SyntaxError as error:
        return compile(f"raise SyntaxError({error.msg!r})", file, "exec")


def imports_from(node: ast.AST, modules: Collection[str]) -> Iterator[tuple[ast.alias, str]]:
    """Each name that an import takes from these modules, with code that fetches the student's."""
    for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
        package = getattr(node, "module", None)
        if (path := f"{package}.{alias.name}" if package else alias.name) in modules:
            if package or alias.asname or "." not in path:
                yield alias, f"{THEIR_MODULE}({path!r})"
        elif package in modules:
            yield alias, f"{THEIR_MODULE}({package!r}, {alias.name!r})"


class _Redirect(ast.NodeTransformer):
    def __init__(self, modules: Collection[str]) -> None:
        self._modules = modules

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        theirs = dict(imports_from(node, self._modules))
        node.names = [alias for alias in node.names if alias not in theirs]
        lines = [code if a.name == "*" else f"{a.asname or a.name} = {code}" for a, code in theirs.items()]
        return [*([node] if node.names else []), *ast.parse("\n".join(lines)).body]

    visit_ImportFrom = visit_Import
