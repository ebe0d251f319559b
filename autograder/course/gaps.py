"""Where a source notebook leaves a gap for students, such as `area = ...`, and holds no solution."""

import ast
from collections.abc import Iterator

from autograder.analysis.names import DEFINITIONS, has_code
from autograder.analysis.statements import Code, root_name
from autograder.model import PlanCell, PlanNotebook, Role


def gap_cells(notebook: PlanNotebook) -> set[int]:
    """The places of the unlocked cells that students answer in, though they are no answer cells.

    In a notebook with tests and no answer cell for code, that may be any unlocked code cell.
    """
    code = {index: cell for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    roles = {cell.role for cell in code.values()}
    if Role.TEST not in roles:
        return set()
    unlocked = [index for index, cell in code.items() if cell.role is Role.GIVEN and not cell.locked]
    return {index for index in unlocked if Role.ANSWER not in roles or _has_gap(Code(code[index].released))}


def is_unsolved(answer: PlanCell) -> bool:
    """Whether the solution of an answer cell for code is empty, or only stands in for one."""
    handed_out = {line.strip() for line in answer.released.splitlines()}
    if not any(has_code(line) and line.strip() not in handed_out for line in answer.source.splitlines()):
        return True
    given = {statement.key for statement in Code(answer.released).statements}
    solution = [statement.node for statement in Code(answer.source).statements if statement.key not in given]
    return bool(solution) and (all(map(_is_placeholder, solution)) or any(map(_has_blank, solution)))


def _has_gap(code: Code) -> bool:
    for statement in code.statements:
        functions = [node for node in ast.walk(statement.node) if isinstance(node, ast.FunctionDef)]
        is_unfinished = any(_is_placeholder(function.body[-1]) for function in functions)
        if is_unfinished or _is_placeholder(statement.node) or _has_blank(statement.node):
            return True
    return not code.parses


def _is_placeholder(node: ast.stmt) -> bool:
    """`pass`, `...`, `x = None`, `raise NotImplementedError`, or a definition that holds nothing else."""
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Assign(value=ast.Constant(value=None)) | ast.Return(value=ast.Constant(value=None)):
            return True
        case ast.Raise(exc=error):
            return root_name(error) == "NotImplementedError"
    return isinstance(node, DEFINITIONS) and all(map(_is_placeholder, node.body))


def _has_blank(statement: ast.stmt) -> bool:
    """Whether `...` or `___` stands in a value that it assigns or returns."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return) and node.value:
            for part in _parts(node.value):
                if getattr(part, "value", None) is ... or getattr(part, "id", "").startswith("___"):
                    return True
    return False


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """All but indexes, since `...` has a meaning in `image[..., 0]`."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        pending += [part.value] if isinstance(part, ast.Subscript) else ast.iter_child_nodes(part)
