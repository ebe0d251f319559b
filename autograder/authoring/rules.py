"""The rules for test cells that can be checked by reading them: a linter for tests.

Most rules have a name, by which a test can waive them with a comment that gives the reason:

    # waive form: Any list of five cards is right.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.analysis.names import FUNCTIONS, bound_names, defined_names
from autograder.analysis.parsing import parse
from autograder.course.settings import TOOLKIT
from autograder.model import PlanCell, PlanNotebook, Role

WAIVABLE_RULES = ("id", "overwrite", "last-value", "message", "form", "keyword")
HARMLESS_RULES = ("id", "message")  # No score depends on these, so without a bank they are only advice.
_NOT_WAIVABLE = ""  # in place of a rule's name

_WAIVER = re.compile(r"(?im)^[ \t]*#[ \t]*waive[ \t]+([\w-]+)[ \t]*(?::(.*))?$")
_TOOLKIT_CHECK = rf"{TOOLKIT}\.(equal|number|choice|array|series|table|plot|model|function|estimate)"
# The names of functions that check something, and of those that are known to return None.
_CHECKING_FUNCTION = re.compile(rf"assert|raises|{_TOOLKIT_CHECK}|\.(require|fail)$")
_FUNCTION_WITHOUT_RESULT = re.compile(rf"print|(.*\.)?assert\w*|{_TOOLKIT_CHECK}")
# A condition that looks at nothing but existence, type or shape.
_CONDITION_ON_FORM = re.compile(
    r"'\w+' in (globals|dir)\(\)|(isinstance|callable|hasattr)\(.*\)|type\(.*\) (is|==) [\w.]+|.* is not None"
    r"|.*\.(shape|ndim) == .*"
)
# Where prose may name a parameter: in backticks, before "=", or after "keyword argument".
_PARAMETER_IN_PROSE = re.compile(r"`[^`]+`|\w+(?==)|(?<=keyword argument )\w+")


@dataclass(frozen=True)
class Violation:
    """A rule that a test breaks. Its `str` is the message for staff."""

    test: str  # its label
    rule: str  # empty for one that cannot be waived
    problem: str  # completes a sentence that starts with the test's id
    waived_for: str = ""  # the reason that the test gives

    def __str__(self) -> str:
        if self.waived_for:
            return f"{self.test} waives the rule `{self.rule}`: {self.waived_for}"
        advice = f" To keep it, add the comment `# waive {self.rule}: the reason`." if self.rule else ""
        return f"{self.test} {self.problem}.{advice}"


class _Breach(NamedTuple):
    """A broken rule, before the test's waivers are looked at."""

    rule: str
    problem: str


@dataclass
class _Context:
    """What the cells so far tell about a notebook's names."""

    answer_names: set[str] = field(default_factory=set)
    setup_names: set[str] = field(default_factory=set)
    announced_keywords: set[str] = field(default_factory=set)  # parameters' names that students must keep
    take_any_keyword: set[str] = field(default_factory=set)  # the reference's functions with `**`


def lint_tests(notebook: PlanNotebook) -> Iterator[Violation]:
    """Yield each rule that a notebook's tests break, waived or not."""
    context = _Context()
    for cell in notebook.cells:
        if cell.cell_type != "code":
            quoted = " ".join(_PARAMETER_IN_PROSE.findall(cell.released))
            context.announced_keywords.update(re.findall(r"\w+", quoted))
            continue
        tree = parse(cell.source)
        if not tree:
            continue
        context.announced_keywords.update(_keywords_passed_in(cell.released))
        if cell.role is Role.TEST:
            yield from dict.fromkeys(_violations(cell, tree, context))
        elif cell.role is Role.ANSWER:
            context.answer_names.update(bound_names(tree, imports=False))
            _note_options(tree, context)
        else:
            context.setup_names.update(bound_names(tree, imports=False))


def _keywords_passed_in(code: str) -> set[str]:
    tree = parse(code)
    if not tree:
        return set()
    return {node.arg for node in ast.walk(tree) if isinstance(node, ast.keyword) and node.arg}


def _note_options(solution: ast.Module, context: _Context) -> None:
    """Count a solution's optional and keyword-only parameters as announced, since they go by name."""
    for node in ast.walk(solution):
        if not isinstance(node, FUNCTIONS):
            continue
        first_optional = len(node.args.args) - len(node.args.defaults)
        options = node.args.args[first_optional:] + node.args.kwonlyargs
        context.announced_keywords.update(parameter.arg for parameter in options)
        if node.args.kwarg:
            context.take_any_keyword.add(node.name)


def _violations(test: PlanCell, tree: ast.Module, context: _Context) -> Iterator[Violation]:
    """Yield a test's faulty waivers, and then the rules that it breaks."""
    name = test.label
    waivers = {rule.lower(): reason.strip() for rule, reason in _WAIVER.findall(test.source)}
    for rule, reason in waivers.items():
        if rule not in WAIVABLE_RULES:
            problem = f"waives `{rule}`, which is no rule. The rules are: {', '.join(WAIVABLE_RULES)}"
            yield Violation(name, _NOT_WAIVABLE, problem)
        elif not reason:
            problem = f"waives `{rule}` without a reason. Write `# waive {rule}: the reason`"
            yield Violation(name, _NOT_WAIVABLE, problem)

    for rule, problem in _breaches(test, tree, context):
        if reason := waivers.get(rule, ""):
            # Without their problems, all breaches of one waived rule are equal, and are reported once.
            yield Violation(name, rule, "", waived_for=reason)
        else:
            yield Violation(name, rule, problem)


def _breaches(test: PlanCell, tree: ast.Module, context: _Context) -> Iterator[_Breach]:
    if not str(test.grade_id).startswith("test_"):
        yield _Breach("id", "needs an id that starts with `test_`")
    yield from _overwritten_names(test, tree, context)
    if _ends_in_a_value(tree):
        yield _Breach("last-value", "ends in a bare expression, which is read as a score; use `assert`")
    yield from _faulty_asserts(test, tree)
    if test.points and _checks_only_form(tree):
        problem = "gives points for existence, type or shape alone; check a value, or set its points to 0"
        yield _Breach("form", problem)
    yield from _unannounced_keywords(tree, context)
    yield from _misstated_points(test, tree)


def _overwritten_names(test: PlanCell, tree: ast.Module, context: _Context) -> Iterator[_Breach]:
    bound_in_hidden_code = set(bound_names(tree, imports=False)) - set(defined_names(test.released))
    notebook_names = context.answer_names | context.setup_names
    harmless = _saved_names(tree) | {"_"}
    for name in sorted(bound_in_hidden_code & notebook_names):
        if name not in harmless:
            problem = f"overwrites `{name}` in hidden code, where the student's code may read it; rename it"
            yield _Breach("overwrite", problem)


def _saved_names(tree: ast.Module) -> set[str]:
    """Find the names that a test saves under another, as it does to replace them for a while."""
    names: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            values = getattr(node.value, "elts", [node.value])  # A tuple or a list saves each element.
            names.update(value.id for value in values if isinstance(value, ast.Name))
    return names


def _ends_in_a_value(tree: ast.Module) -> bool:
    """Whether the last statement is an expression that is not known to give None."""
    if not tree.body or not isinstance(tree.body[-1], ast.Expr):
        return False
    expression = tree.body[-1].value
    if not isinstance(expression, ast.Call):
        return True
    function = ast.unparse(expression.func)
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name == function:
            return any(map(_returns_a_value, node.body))
    return not _FUNCTION_WITHOUT_RESULT.fullmatch(function)


def _returns_a_value(node: ast.AST) -> bool:
    """Whether a statement holds a `return` with a value, other than in a function that it defines."""
    if isinstance(node, ast.Return):
        return node.value is not None
    if isinstance(node, ast.FunctionDef):
        return False
    return any(map(_returns_a_value, ast.iter_child_nodes(node)))


def _faulty_asserts(test: PlanCell, tree: ast.Module) -> Iterator[_Breach]:
    for node in ast.walk(tree):
        if not isinstance(node, ast.Assert):
            continue
        line = test.line.plus(node.lineno - 1).number if test.line else node.lineno
        if node.msg is None and "approx(" not in ast.unparse(node):
            problem = f"has an `assert` on line {line} with no message; the message is the student's hint"
            yield _Breach("message", problem)
        if isinstance(node.test, ast.Tuple):
            problem = f"asserts a tuple on line {line}, which is always true; take the brackets off"
            yield _Breach(_NOT_WAIVABLE, problem)


def _checks_only_form(tree: ast.Module) -> bool:
    """Whether a test has no check but `assert`s on existence, type or shape, or a bare `as_choice`."""
    conditions = []
    checks_options = False
    for node in ast.walk(tree):
        if isinstance(node, ast.Raise):
            return False
        if isinstance(node, ast.Call) and _CHECKING_FUNCTION.search(ast.unparse(node.func)):
            return False
        if isinstance(node, ast.Assert):
            conditions.append(node.test)
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            checks_options |= ast.unparse(node.value.func).endswith(".as_choice")
    return (checks_options or bool(conditions)) and all(map(_is_about_form, conditions))


def _is_about_form(condition: ast.expr) -> bool:
    if isinstance(condition, ast.BoolOp):
        return all(map(_is_about_form, condition.values))
    return _CONDITION_ON_FORM.fullmatch(ast.unparse(condition)) is not None


def _unannounced_keywords(tree: ast.Module, context: _Context) -> Iterator[_Breach]:
    """Yield a breach for each call that would fail a student who only named a parameter differently."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call):
            continue
        function = ast.unparse(node.func)
        if function not in context.answer_names or function in context.take_any_keyword:
            continue
        passed = {keyword.arg for keyword in node.keywords if keyword.arg}
        if passed - context.announced_keywords:
            yield _Breach(
                "keyword",
                f"passes an argument to `{function}` by name, which the question never asks students to keep",
            )


def _misstated_points(test: PlanCell, tree: ast.Module) -> Iterator[_Breach]:
    """Yield a breach if a test tells nbchecks other points than its cell's, since nbgrader goes by them."""
    for node in ast.walk(tree):
        if not (isinstance(node, ast.Call) and ast.unparse(node.func) == f"{TOOLKIT}.test"):
            continue
        for keyword in node.keywords:
            stated = keyword.value
            if keyword.arg == "points" and isinstance(stated, ast.Constant) and stated.value != test.points:
                problem = f"says `points={stated.value!r}`, but its cell has {test.points:g}; make them agree"
                yield _Breach(_NOT_WAIVABLE, problem)
