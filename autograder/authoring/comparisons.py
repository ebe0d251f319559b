"""Reading from a test's code which value it demands of a variable.

>>> list(compared_values("assert choice.lower() in ('b',), 'No.'", {"choice": UNKNOWN}))
[('choice', 'b')]

A check that leaves a choice, or that looks at a length, a type or a hash, demands no one value:

>>> list(compared_values("assert choice in ('a', 'b') and len(choice) == 1", {"choice": UNKNOWN}))
[]
"""

import ast
import math
from collections.abc import Iterator, Mapping
from typing import Any

from autograder.analysis.names import assigned_names, parameter_names
from autograder.analysis.parsing import parse
from autograder.course.settings import TOOLKIT

UNKNOWN: Any = object()  # in place of a value

_MAX_ITEMS = 10  # of a short answer
_MAX_CHARACTERS = 60
# Steps that only tidy a value, so that what is left is still the answer.
_TIDYING_METHODS = {
    "lower", "upper", "casefold", "strip", "lstrip", "rstrip", "title", "replace", "item", "tolist",
    "to_list", "to_dict",
}  # fmt: skip
_TIDYING_FUNCTIONS = {"str", "int", "float", "list", "tuple", "set", "frozenset", "sorted"}
# Checks of a subject and a value, by their names in lower case and without underscores or "assert".
_EQUALITIES = {
    "equal", "equals", "eq", "is", "listequal", "setequal", "tupleequal", "dictequal", "countequal",
}  # fmt: skip
_NEAR_EQUALITIES = {"almostequal", "almostequals", "allclose", "isclose", "arrayequal"}
_TOOLKIT_CHECKS = {"equal", "number", "choice", "array", "series"}

Demand = tuple[str, Any]  # a variable's name, and the value that it must have


def compared_values(source: str, variables: Mapping[str, Any]) -> Iterator[Demand]:
    """Yield each of `variables` of which the code demands one short value, with that value.

    `variables` gives the reference's value of each, or UNKNOWN. It decides where the code alone does not:
    `assert found` gives away True, but not a list.
    """
    tree = parse(source)
    if tree:
        yield from _Reader(variables, _constants_in(tree)).demands_in(tree)


def literal_of(node: ast.AST) -> Any:
    """The short value that a node spells out, or UNKNOWN."""
    if not isinstance(node, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple | ast.Set | ast.Dict):
        return UNKNOWN
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return UNKNOWN
    if isinstance(value, dict):
        items = list(value.values())
    else:
        items = list(value) if isinstance(value, list | tuple | set) else [value]
    are_scalars = all(isinstance(item, str | int | float) for item in items)
    is_short = 0 < len(items) <= _MAX_ITEMS and all(len(str(item)) <= _MAX_CHARACTERS for item in items)
    return value if are_scalars and is_short else UNKNOWN


def _constants_in(tree: ast.Module) -> dict[str, Any]:
    """Find the names that the code binds just once, and to a literal, as in `expected = "b"`."""
    bound = assigned_names(tree)
    constants = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if bound.count(name) == 1:
                constants[name] = literal_of(value)
    return constants


class _Reader:
    """Reads the checks in one cell."""

    def __init__(self, variables: Mapping[str, Any], constants: Mapping[str, Any]) -> None:
        self._variables = variables
        self._constants = constants

    def demands_in(self, node: ast.AST) -> Iterator[Demand]:
        """Yield the demands of every check that is sure to run, in a statement or a module."""
        match node:
            case ast.Assert(test=condition):
                yield from self._demands_of(condition)
            case ast.If(test=condition, body=[ast.Raise() | ast.Assert(test=ast.Constant(value=False))]):
                yield from self._demands_of(condition, holds=False)
            case ast.Expr(value=ast.Call() as call):
                yield from self._demands_of_call(call)
            case ast.FunctionDef(args=parameters, body=body):
                own_names = {*parameter_names(parameters), *assigned_names(node)}
                outer = {name: value for name, value in self._variables.items() if name not in own_names}
                yield from _Reader(outer, self._constants).demands_in(ast.Module(body, []))
            case ast.Module(body=body) | ast.ClassDef(body=body) | ast.With(body=body) | ast.Try(body=body):
                for statement in body:
                    yield from self.demands_in(statement)

    def _demands_of(self, condition: ast.expr, holds: bool = True) -> Iterator[Demand]:
        """Yield the demands of a condition that must be true or, unless it `holds`, false."""
        match condition:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                yield from self._demands_of(operand, not holds)
            case ast.BoolOp(op=operator, values=parts):
                demands = [list(self._demands_of(part, holds)) for part in parts]
                if isinstance(operator, ast.And) == holds:  # Each part must be met.
                    yield from (demand for part in demands for demand in part)
                    yield from self._all_members(parts if holds else [])
                elif all(demands) and _are_alike([demand for part in demands for demand in part]):
                    yield demands[0][0]
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                if isinstance(operator, (ast.Eq | ast.Is) if holds else (ast.NotEq | ast.IsNot)):
                    yield from self._equality(left, right)
                elif isinstance(operator, ast.In if holds else ast.NotIn):
                    yield from self._only_option(left, right)
                    yield from self._all_members([condition] if holds else [])
                elif isinstance(operator, (ast.Lt | ast.LtE) if holds else (ast.Gt | ast.GtE)):
                    yield from self._distance(left, right)
            case ast.Call() if holds:
                yield from self._demands_of_call(condition)
            case ast.Name(id=name) if isinstance(self._variables.get(name), bool):
                yield name, holds

    def _demands_of_call(self, call: ast.Call) -> Iterator[Demand]:
        """Yield the demands of a checking function: nbchecks', unittest's, nose's or NumPy's."""
        owner, _, function = ast.unparse(call.func).rpartition(".")
        keywords = {keyword.arg: keyword.value for keyword in call.keywords}
        arguments = [*call.args, *(keywords[name] for name in ("subject", "expected") if name in keywords)]
        check = function.lower().replace("_", "").removeprefix("assert")
        match arguments:
            case [ast.Constant(value=str(name)), expected, *_] if (
                owner in (TOOLKIT, "") and function in _TOOLKIT_CHECKS
            ):
                yield from self._equality(ast.Name(name), expected)
            case [subject, expected, *_] if check in _EQUALITIES or (
                owner == TOOLKIT and function in _TOOLKIT_CHECKS
            ):
                yield from self._equality(subject, expected)
            case [subject, expected, *_] if check in _NEAR_EQUALITIES:
                yield from self._near_equality(subject, expected)
            case [subject, options, *_] if check == "in":
                yield from self._only_option(subject, options)
            case [condition, *_] if check in ("true", "false", "ok", "", "require"):
                yield from self._demands_of(condition, holds=check != "false")

    def _equality(self, left: ast.expr, right: ast.expr) -> Iterator[Demand]:
        match left, right:
            case (
                subject,
                ast.Call(func=ast.Name(id="approx") | ast.Attribute(attr="approx"), args=[expected]),
            ):
                yield from self._near_equality(subject, expected)
            case (ast.Call(func=ast.Name(id="round"), args=[subject, *_]), expected):
                yield from self._near_equality(subject, expected)
            case (ast.Call(args=[subject]), ast.Call(args=[expected])) if _call_one_function(left, right):
                yield from self._equality(subject, expected)  # as in `digest(answer) == digest("b")`
            case (ast.Call(func=ast.Name(id="list"), args=[subject]), ast.List()) if _holds_floats(right):
                yield from self._equality(subject, right)  # Those are no table's columns.
            case _:
                for subject, expected in ((left, right), (right, left)):
                    name, value = self._variable_in(subject), self._value_of(expected)
                    if name and value is not UNKNOWN:
                        yield name, value

    def _near_equality(self, left: ast.expr, right: ast.expr) -> Iterator[Demand]:
        """Read a comparison with a tolerance. It is a range, unless its middle is the answer itself."""
        for name, value in self._equality(left, right):
            real = self._variables[name]
            are_numbers = isinstance(real, int | float) and isinstance(value, int | float)
            if math.isclose(real, value, rel_tol=1e-9) if are_numbers else real == value:
                yield name, value

    def _distance(self, distance: ast.expr, tolerance: ast.expr) -> Iterator[Demand]:
        """Read `abs(n - 7) < 1e-6`. With a wide tolerance it is a range, whose middle may fit by chance."""
        width = self._value_of(tolerance)
        match distance:
            case ast.Call(func=function, args=[ast.BinOp(left=left, op=ast.Sub(), right=right)]):
                if ast.unparse(function).endswith("abs") and isinstance(width, int | float) and width < 1:
                    yield from self._near_equality(left, right)

    def _only_option(self, subject: ast.expr, container: ast.expr) -> Iterator[Demand]:
        """Read `answer in ("b", "B")`, in which all the options are one."""
        name, options = self._variable_in(subject), self._value_of(container)
        if name and isinstance(options, list | tuple | set | str):
            demands = [(name, option) for option in options]
            if demands and _are_alike(demands):
                yield demands[0]

    def _all_members(self, conditions: list[ast.expr]) -> Iterator[Demand]:
        """Read `"a" in answer and "c" in answer`, if that is all that the answer holds."""
        members: dict[str, list[Any]] = {}
        for condition in conditions:
            match condition:
                case ast.Compare(left=member, ops=[ast.In()], comparators=[container]):
                    members.setdefault(self._variable_in(container), []).append(self._value_of(member))
        for name, named in members.items():
            real = self._variables.get(name)
            items = list(real) if isinstance(real, list | tuple | set) else [real]
            if name and set(map(_folded, items)) == set(map(_folded, named)) and real is not UNKNOWN:
                yield name, real

    def _variable_in(self, node: ast.expr) -> str:
        """The variable that an expression is, but for tidying, or ""."""
        match node:
            case ast.Name(id=name) if name in self._variables:
                return name
            case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in _TIDYING_METHODS:
                return self._variable_in(inner)
            case ast.Call(func=ast.Name(id=function), args=[inner]) if function in _TIDYING_FUNCTIONS:
                # The list of a table is its columns, and that of a dict its keys: both are only form.
                name = self._variable_in(inner)
                is_whole = isinstance(self._variables.get(name), str | int | float | list | tuple | set)
                return name if is_whole else ""
            case ast.Call(func=function, args=[ast.Constant(value=str(name))]):
                if ast.unparse(function).endswith("defined"):
                    return self._variable_in(ast.Name(name))
            case ast.Attribute(value=ast.Call() as inner, attr="value"):
                return self._variable_in(inner)
            case ast.Call(func=ast.Attribute(value=inner, attr="as_number" | "as_choice")):
                return self._variable_in(inner)
        return ""

    def _value_of(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name):
                return self._constants.get(name, UNKNOWN)
            case ast.Call(func=ast.Name(id=function), args=[inner]) if function in _TIDYING_FUNCTIONS:
                return self._value_of(inner)
        return literal_of(node)


def _holds_floats(node: ast.expr) -> bool:
    return any(isinstance(part, ast.Constant) and isinstance(part.value, float) for part in ast.walk(node))


def _call_one_function(left: Any, right: Any) -> bool:
    """Whether two calls are of one function, and that keeps more of a value than its form."""
    function = ast.unparse(left.func)
    return function == ast.unparse(right.func) and function not in ("len", "type")


def _are_alike(demands: list[Demand]) -> bool:
    """Whether some demands are all one, but for case and spaces."""
    return len({(name, _folded(value)) for name, value in demands}) == 1


def _folded(value: Any) -> str:
    return str(value).strip().casefold()
