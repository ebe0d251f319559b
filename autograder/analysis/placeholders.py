"""Finding where a source notebook has a placeholder for students, such as `area = ...`, and no solution.

Some courses keep only the hand-out in source/. Their reference cannot pass its own tests, and their students
may answer in cells that nbgrader does not know as answers.
"""

import ast
from collections.abc import Iterator

from autograder.analysis.names import DEFINITIONS, has_code
from autograder.analysis.statements import Code, Statement, raises_not_implemented
from autograder.model import PlanCell, PlanNotebook, Role

_STATEMENTS_WITH_A_VALUE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return)


def fill_in_cells(notebook: PlanNotebook) -> set[int]:
    """Find the indexes of the unlocked cells that students answer in, though they are no answer cells.

    Those are the ones with a placeholder. In a notebook with tests and no answer cell for code, it may be
    any unlocked code cell.
    """
    code_cells = {index: cell for index, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    roles = {cell.role for cell in code_cells.values()}
    if Role.TEST not in roles:
        return set()
    unlocked = {index for index, cell in code_cells.items() if cell.role is Role.GIVEN and not cell.locked}
    if Role.ANSWER not in roles:
        return unlocked
    return {index for index in unlocked if _needs_filling_in(Code(code_cells[index].released))}


def is_unsolved(answer: PlanCell) -> bool:
    """Whether the solution of an answer cell for code is empty, or is only a placeholder."""
    released_lines = {line.strip() for line in answer.released.splitlines()}
    solution_lines = [line for line in answer.source.splitlines() if line.strip() not in released_lines]
    if not any(map(has_code, solution_lines)):
        return True

    released_keys = {statement.key for statement in Code(answer.released).statements}
    statements = Code(answer.source).statements
    solution = [statement.node for statement in statements if statement.key not in released_keys]
    if not solution:
        return False
    return all(map(_is_placeholder, solution)) or any(map(_has_blank, solution))


def is_gap(statement: Statement) -> bool:
    """Whether a statement is a placeholder, or has a blank or an unfinished function."""
    functions = [node for node in ast.walk(statement.node) if isinstance(node, ast.FunctionDef)]
    has_unfinished_function = any(_is_placeholder(function.body[-1]) for function in functions)
    return has_unfinished_function or _is_placeholder(statement.node) or _has_blank(statement.node)


def _needs_filling_in(code: Code) -> bool:
    """Whether code has a gap, or does not parse."""
    return any(map(is_gap, code.statements)) or not code.parses


def _is_placeholder(node: ast.stmt) -> bool:
    """Whether it is `pass`, `...`, `x = None`, `raise NotImplementedError`, or a definition of only those."""
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.Assign(value=ast.Constant(value=None)) | ast.Return(value=ast.Constant(value=None)):
            return True
        case ast.Raise():
            return raises_not_implemented(node)
    return isinstance(node, DEFINITIONS) and all(map(_is_placeholder, node.body))


def _has_blank(statement: ast.stmt) -> bool:
    """Whether `...` or `___` stands in a value that the statement assigns or returns."""
    for node in ast.walk(statement):
        value = node.value if isinstance(node, _STATEMENTS_WITH_A_VALUE) else None
        if value and any(map(_is_blank, _walk_without_indexes(value))):
            return True
    return False


def _is_blank(node: ast.AST) -> bool:
    if isinstance(node, ast.Constant):
        return node.value is ...
    return isinstance(node, ast.Name) and node.id.startswith("___")


def _walk_without_indexes(root: ast.AST) -> Iterator[ast.AST]:
    """Yield every node but those in an index, since `...` has a meaning in `image[..., 0]`."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, ast.Subscript):
            pending.append(node.value)
        else:
            pending.extend(ast.iter_child_nodes(node))
