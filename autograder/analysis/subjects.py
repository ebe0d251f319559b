"""Which of the student's names some lines of a test are about: their variables, or calls of their functions.

A value is followed back through the test's own names and helpers, as far as the answer that it comes from:

>>> answer = ast.parse("total = 7\\ndef double(n): return 2 * n")
>>> test = ast.parse("got = double(total)\\ncheck(got, 14)\\ngot = total + 1\\ncheck(got, 8)")
>>> finder = SubjectFinder([answer, test], answers=[answer])
>>> finder.of_lines([2]), finder.of_lines([4])
(Subjects(variables=[], functions=['double']), Subjects(variables=['total'], functions=[]))
"""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from autograder.analysis.dependencies import walk
from autograder.analysis.names import (
    DEFINITIONS,
    FUNCTIONS,
    bound_names,
    last_name,
    parameter_names,
    root_name,
)
from autograder.analysis.statements import Statement, first_line

_LOOKS_UP_A_NAME = ("get", "getattr", "eval", "defined", "call", "calls")
_READS_ANY_NAME = ("globals", "vars", "locals", "eval")

UNKNOWN = ""  # stands for a variable that is looked up by a name which the code works out


class Subjects(NamedTuple):
    """The student's names that a value comes from, the nearest first."""

    variables: list[str]  # with what is read from them, and the results of their methods
    functions: list[str]  # and classes, that are called or passed on


class SubjectFinder:
    """Follows the values in one test."""

    def __init__(
        self,
        cells: Sequence[ast.Module],
        answers: Collection[ast.Module],
        changed_names: Collection[str] = (),
        student_modules: Collection[str] = (),
    ) -> None:
        """`cells` end with the test, and hold the `answers`. `changed_names` are the student's as well."""
        self._test = cells[-1]
        self._changed_names = changed_names
        self._student_modules = student_modules
        self._parents = {
            child: node for cell in cells for node in ast.walk(cell) for child in ast.iter_child_nodes(node)
        }
        self._statements = [statement for cell in cells for statement in _statements_in(cell)]
        self._in_answers = {statement for cell in answers for statement in _statements_in(cell)}
        self._in_test = list(_statements_in(self._test))

    def of_test(self) -> Subjects:
        """What the test is about as a whole."""
        return self._subjects(self._test.body, entered=())

    def of_lines(self, lines: Iterable[int]) -> Subjects:
        """What the statements on these lines are about, of which each has called the next."""
        statements = [statement for line in lines for statement in self._statements_at(line)]
        # Of a function that was running, only the statement that it had got to counts.
        entered = {
            node for one in statements for node in self._ancestors(one) if isinstance(node, DEFINITIONS)
        }
        start = [part for one in statements[::-1] if not isinstance(one, DEFINITIONS) for part in _head(one)]
        return self._subjects(start, entered)

    def _statements_at(self, line: int) -> list[ast.stmt]:
        """The innermost statement on a line, or several if they stand side by side."""
        holders = [one for one in self._in_test if first_line(one) <= line <= (one.end_lineno or 0)]
        outer = {node for holder in holders for node in self._ancestors(holder)}
        return [holder for holder in holders if holder not in outer]

    def _subjects(self, start: Iterable[ast.AST], entered: Collection[ast.AST]) -> Subjects:
        variables: list[str] = []
        functions: list[str] = []
        named_in_text: list[str] = []

        def sources_of(node: ast.AST) -> Iterator[ast.AST]:
            if isinstance(node, ast.Call) and self._is_students_call(node):
                functions.append(str(root_name(node.func)))
                return  # Its arguments are the case, whoever made them.
            name = self._name_read_by(node)
            if not name:
                yield from ast.iter_child_nodes(node)
                return
            binders = self._binders(name, node)
            if self._is_students(name, binders):
                is_read_from = isinstance(self._parents.get(node), ast.Attribute)
                is_function = self._is_code(binders) and not is_read_from
                (functions if is_function else variables).append(name)
                if isinstance(node, ast.Constant):
                    named_in_text.append(name)
            for binder in binders:
                if binder not in self._in_answers and binder not in entered:
                    yield from binder.body if isinstance(binder, DEFINITIONS) else _head(binder)

        visited = list(walk(start, sources_of))
        if not named_in_text and any(getattr(node, "id", "") in _READS_ANY_NAME for node in visited):
            variables.append(UNKNOWN)
        return Subjects(list(dict.fromkeys(variables)), list(dict.fromkeys(functions)))

    def _name_read_by(self, node: ast.AST) -> str:
        """The name that a node reads, also as in `globals()["total"]`. Empty if it reads none."""
        parent = self._parents.get(node)
        match node, parent:
            case ast.Name(id=name, ctx=ast.Load()), _:
                return name
            case ast.Constant(value=str(name)), ast.Subscript(value=ast.Call(func=ast.Name())):
                return name
            case ast.Constant(value=str(name)), ast.Call(func=function):
                return name if last_name(function) in _LOOKS_UP_A_NAME else ""
        return ""

    def _is_students_call(self, call: ast.Call) -> bool:
        """Whether it calls a function or a class of the student's, rather than a method of a variable."""
        name = root_name(call.func)
        binders = self._binders(name, call) if name else []
        if not name or not self._is_students(name, binders):
            return False
        # What a variable gives when it is called, as a fitted polynomial does, is an answer and no example.
        is_unknown = isinstance(call.func, ast.Name) and self._in_answers.isdisjoint(binders)
        return is_unknown or self._is_code(binders) or self._is_from_module(binders)

    def _is_students(self, name: str, binders: Sequence[ast.stmt]) -> bool:
        if binders and isinstance(binders[-1], ast.Import | ast.ImportFrom):
            return self._is_from_module(binders)  # A library is nobody's, even if an answer seeds it.
        if any(binder in self._in_answers for binder in binders):
            return True
        return name in self._changed_names and not any(binder in self._in_test for binder in binders)

    def _is_from_module(self, binders: Sequence[ast.stmt]) -> bool:
        """Whether a name is a module of the student's, or is imported from one."""
        match binders[-1:]:
            case [ast.ImportFrom(module=module)]:
                return module in self._student_modules
            case [ast.Import(names=aliases)]:
                return any(alias.name in self._student_modules for alias in aliases)
        return False

    def _is_code(self, binders: Sequence[ast.stmt]) -> bool:
        """Whether the answers among these statements all define a function or a class."""
        answers = [binder for binder in binders if binder in self._in_answers]
        return bool(answers) and all(
            isinstance(binder, DEFINITIONS) or isinstance(getattr(binder, "value", None), ast.Lambda)
            for binder in answers
        )

    def _binders(self, name: str, use: ast.AST) -> list[ast.stmt]:
        """The statements that may have given a name its value where it is used, the latest first."""
        around = list(self._ancestors(use))
        functions = [node for node in around if isinstance(node, FUNCTIONS)]
        binders = []
        for statement in reversed(self._may_have_run(around, functions)):
            if name in _bound_by(statement):
                binders.append(statement)
                if self._hides_earlier_values(statement, around):
                    break
            elif name in _changed_by(statement):
                binders.append(statement)
        is_parameter = any(name in parameter_names(function.args) for function in functions)
        return [one for one in binders if self._function_of(one)] if is_parameter else binders

    def _may_have_run(self, around: list[ast.AST], functions: Sequence[ast.AST]) -> list[ast.stmt]:
        """The statements that can bind a name for a use with these nodes `around` it, and these functions."""
        place = next(node for node in around if isinstance(node, ast.stmt))
        earlier = self._statements[: self._statements.index(place)]
        if not functions:
            return [one for one in earlier if self._function_of(one) is None]
        # A function reads a global name when it is called, which may be after any later statement.
        outside_functions = [one for one in self._statements if self._function_of(one) is None]
        local = [one for one in earlier if self._function_of(one) in functions]
        return outside_functions + local

    def _hides_earlier_values(self, binder: ast.stmt, around: list[ast.AST]) -> bool:
        """Whether a statement surely binds a name afresh before a use with these nodes `around` it."""
        if isinstance(binder, ast.AugAssign):
            return False
        parent = self._parents[binder]
        is_in_same_block = parent in around and not hasattr(parent, "orelse")
        return isinstance(parent, ast.Module) or is_in_same_block or binder in around

    def _function_of(self, statement: ast.stmt) -> ast.AST | None:
        """The function or class whose body holds a statement, if any."""
        return next((node for node in self._ancestors(statement) if isinstance(node, DEFINITIONS)), None)

    def _ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self._parents:
            node = self._parents[node]
            yield node


def _statements_in(node: ast.AST) -> Iterator[ast.stmt]:
    """All the statements in a cell, however deep, in the order of the text."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            yield child
        if not isinstance(child, ast.expr):
            yield from _statements_in(child)


def _head(statement: ast.stmt) -> list[ast.AST]:
    """The parts of a statement without the statements in it, such as what a `for` loops over."""
    children = ast.iter_child_nodes(statement)
    return [
        child for child in children if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
    ]


def _bound_by(statement: ast.stmt) -> set[str]:
    """The names that a statement binds itself, rather than by one inside it."""
    parts = [statement] if isinstance(statement, DEFINITIONS) else _head(statement)
    return {name for part in parts for name in bound_names(part)}


def _changed_by(statement: ast.stmt) -> frozenset[str]:
    """The names whose values a simple statement changes, as in `found.append(total)`."""
    is_simple = isinstance(statement, ast.Expr | ast.Assign | ast.AugAssign | ast.Delete)
    return Statement(statement, None).changes if is_simple else frozenset()
