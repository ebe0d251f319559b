"""Keeping a variable's right value out of the message of a library's assertion.

    np.testing.assert_allclose(total, 465, err_msg="Add up all the prices.")    # in a hidden test

NumPy's message has `DESIRED: array(465)`, which is the answer. The student reads this in its place:

    `total` is not right. Add up all the prices.

The library's text stays only where that is known to be safe: on a line that the student can run themselves,
or for a call of their function, whose expected result is one example.
"""

import ast
from dataclasses import replace

from autograder.analysis.imports import module_of
from autograder.analysis.parsing import parse
from autograder.analysis.subjects import UNKNOWN, SubjectFinder
from autograder.checker.isolated.script import STATEFUL_MODULES, script_of
from autograder.kernel.library_assertions import GAP, FailedAssertion
from autograder.model import Plan, PlanCell, PlanNotebook, Role
from autograder.rpc.failure import CHECK_FAILED, Failure

_MAX_LINES = 50  # The student's process may have sent any number.
_MAX_NAMES = 3


def without_expected_value(
    failure: Failure, plan: Plan, notebook: PlanNotebook, test: PlanCell, ran_in_process: bool
) -> Failure:
    """A test's failure as a student may read it. Only its words differ."""
    assertion = failure.assertion
    if not assertion:
        return failure
    lines = list(dict.fromkeys(assertion.lines))[:_MAX_LINES]
    if ran_in_process:  # IPython drops the empty lines at the top of a cell before it numbers them.
        skipped = test.source[: len(test.source) - len(test.source.lstrip())].count("\n")
        lines = [line + skipped for line in lines]
    if _is_visible(test, lines):
        return failure

    finder = _finder(plan, notebook, test)
    checked = finder.of_lines(lines)
    # A line names neither for a list that the student's function has sorted in place, or for its prints.
    subjects = checked if checked.variables or checked.functions else finder.of_test()
    if subjects.functions and not subjects.variables:
        return failure
    names = [] if UNKNOWN in checked.variables else [*checked.variables, *checked.functions]
    return _reworded(failure, assertion, sorted(names[:_MAX_NAMES]))


def _is_visible(test: PlanCell, lines: list[int]) -> bool:
    """Whether the hand-out has all of a test up to the last of these lines.

    Further down, even a line that the hand-out has may use what a hidden one has set.
    """
    source = test.source.split("\n")
    reached = _code_lines(source[: max(lines)] if lines else source)
    return reached == _code_lines(test.released.split("\n"))[: len(reached)]


def _code_lines(lines: list[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]


def _finder(plan: Plan, notebook: PlanNotebook, test: PlanCell) -> SubjectFinder:
    trees = []
    answers = []
    changed_names: set[str] = set()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            trees.append(parse(cell.source) or ast.Module([], []))
            changed_names.update(cell.profile.student_names)
            if cell.role is Role.ANSWER:
                answers.append(trees[-1])
        if cell is test:
            break
    modules = script_of(notebook, editable_modules=map(module_of, plan.editable)).student_modules
    return SubjectFinder(trees, answers, changed_names, modules.difference(STATEFUL_MODULES))


def _reworded(failure: Failure, assertion: FailedAssertion, names: list[str]) -> Failure:
    """The failure with a sentence of ours, and the author's words, in place of the library's text."""
    sentence = " or ".join(f"`{name}`" for name in names) + " is not right." if names else CHECK_FAILED
    before, _, after = assertion.remainder.partition(GAP)
    after = after.replace(GAP, "")
    words = f" {assertion.authors_words}" if assertion.authors_words else ""
    text = f"{before.rstrip()} {sentence}{words}{after}".strip()
    start, _, end = failure.message.rpartition(failure.by_test) if failure.by_test else ("", "", "")
    return replace(
        failure,
        message=f"{start}{text}{end}",
        detail="",
        own_words=(*failure.own_words, sentence),
        by_test=f"{before}{words}{after}",
        assertion=None,
    )
