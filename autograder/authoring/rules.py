"""The rules for test cells that can be checked by reading them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.analysis.names import FUNCTIONS, bound_names, defined_names, parse
from autograder.course.settings import TOOLKIT
from autograder.model import PlanCell, PlanNotebook, Role

RULES = ("id", "overwrite", "last-value", "message", "form", "keyword")  # those that can be waived
_WAIVER = re.compile(r"(?im)^[ \t]*#[ \t]*waive[ \t]+([\w-]+)[ \t]*(?::(.*))?$")
_TOOLKIT_CHECK = rf"{TOOLKIT}\.(equal|number|array|table|function|estimate)"
_CHECKS = rf"assert|raises|{_TOOLKIT_CHECK}|\.(require|fail)$"
# Matches an assertion that looks at nothing but existence, type or shape.
_ONLY_FORM = re.compile(
    r"'\w+' in (globals|dir)\(\)|(isinstance|callable|hasattr)\(.*\)|type\(.*\) (is|==) [\w.]+|.* is not None"
    r"|.*\.(shape|ndim) == .*"
)


@dataclass(frozen=True)
class Finding:
    test: str
    rule: str
    problem: str  # completes a sentence that starts with the test's id
    waived_for: str = ""

    def __str__(self) -> str:
        if self.waived_for:
            return f"{self.test} waives the rule `{self.rule}`: {self.waived_for}"
        advice = f" To keep it, add the comment `# waive {self.rule}: the reason`." if self.rule else ""
        return f"{self.test} {self.problem}.{advice}"


@dataclass
class _Above:
    """What the cells above a test hold."""

    answers: set[str] = field(default_factory=set)
    setup: set[str] = field(default_factory=set)
    keywords: set[str] = field(default_factory=set)  # the names of parameters that students must keep


def read_tests(notebook: PlanNotebook) -> Iterator[Finding]:
    above = _Above()
    for cell in notebook.cells:
        tree = parse(cell.source) if cell.cell_type == "code" else None
        above.keywords.update(_demanded_keywords(cell, tree))
        if cell.role is Role.TEST and tree:
            yield from dict.fromkeys(_findings(cell, tree, above))
        elif tree:
            (above.answers if cell.role is Role.ANSWER else above.setup).update(
                bound_names(tree, imports=False)
            )


def _demanded_keywords(cell: PlanCell, tree: ast.Module | None) -> Iterator[str]:
    """Those that the prose quotes or visible code passes, and those that are options in the reference."""
    if cell.cell_type != "code":
        yield from re.findall(
            r"\w+", " ".join(re.findall(r"`[^`]+`|\w+(?==)|(?<=keyword argument )\w+", cell.released))
        )
    for node in ast.walk(parse(cell.released) or ast.Pass()) if tree else ():
        yield from [node.arg] if isinstance(node, ast.keyword) and node.arg else []
    for node in ast.walk(tree) if tree and cell.role is Role.ANSWER else ():
        if isinstance(node, FUNCTIONS):
            optional = node.args.args[len(node.args.args) - len(node.args.defaults) :]
            yield from (parameter.arg for parameter in (*optional, *node.args.kwonlyargs))
            yield from [f"{node.name}(**)"] if node.args.kwarg else []


def _findings(test: PlanCell, tree: ast.Module, above: _Above) -> Iterator[Finding]:
    name, waivers = (
        str(test.grade_id),
        {rule.lower(): why.strip() for rule, why in _WAIVER.findall(test.source)},
    )
    for rule, why in waivers.items():
        if rule not in RULES:
            yield Finding(name, "", f"waives `{rule}`, which is no rule. The rules are: {', '.join(RULES)}")
        elif not why:
            yield Finding(name, "", f"waives `{rule}` without a reason. Write `# waive {rule}: the reason`")
    for rule, problem in _faults(test, tree, above):
        why = waivers.get(rule, "")
        yield Finding(name, rule, "" if why else problem, why)


def _faults(test: PlanCell, tree: ast.Module, above: _Above) -> Iterator[tuple[str, str]]:
    if not str(test.grade_id).startswith("test_"):
        yield "id", "needs an id that starts with `test_`"
    hidden_names = set(bound_names(tree, imports=False)) - set(defined_names(test.released))
    for name in sorted(hidden_names & (above.answers | above.setup) - _put_back(tree) - {"_"}):
        yield (
            "overwrite",
            f"overwrites `{name}` in hidden code, where the student's code may read it; rename it",
        )
    if tree.body and isinstance(last := tree.body[-1], ast.Expr) and not _gives_none(last.value, tree):
        yield "last-value", "ends in a bare expression, which is read as a score; use `assert`"

    asserts = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    for node in asserts:
        if node.msg is None and "approx(" not in ast.unparse(node):
            yield (
                "message",
                f"has an `assert` on line {node.lineno} with no message; the message is the student's hint",
            )
        if isinstance(node.test, ast.Tuple):
            yield "", f"asserts a tuple on line {node.lineno}, which is always true; take the brackets off"
    raises = any(isinstance(node, ast.Raise) for node in ast.walk(tree))
    other_checks = raises or any(re.search(_CHECKS, ast.unparse(call.func)) for call in calls)
    if test.points and asserts and not other_checks and all(_only_form(node.test) for node in asserts):
        yield "form", "gives points for existence, type or shape alone; check a value, or set its points to 0"
    for call in calls:
        name, passed = ast.unparse(call.func), {keyword.arg for keyword in call.keywords if keyword.arg}
        if name in above.answers and passed - above.keywords and f"{name}(**)" not in above.keywords:
            yield (
                "keyword",
                f"passes an argument to `{name}` by name, which the question never asks students to keep",
            )


def _put_back(tree: ast.Module) -> set[str]:
    """Names that a test replaces for a while: it first saves them under another."""
    saved = (node.value for node in ast.walk(tree) if isinstance(node, ast.Assign))
    return {one.id for value in saved for one in getattr(value, "elts", [value]) if isinstance(one, ast.Name)}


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
    return re.fullmatch(rf"print|(.*\.)?assert\w*|{_TOOLKIT_CHECK}", name) is not None


def _returns_a_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Return):
        return node.value is not None
    return not isinstance(node, ast.FunctionDef) and any(map(_returns_a_value, ast.iter_child_nodes(node)))
