"""Tests for which the source holds no solution, and how they are isolated all the same.

A trial of the reference shows which names are the student's, and what a test may ask of their objects. Where
the source has only `area = ...` or an empty solution, the trial shows nothing, and that the reference fails
is no sign of a broken test. So the profile is read from the code:

    radius = 2                  # a setup cell defines `radius`
    area = ...                  # a gap
    assert area > 3 * radius    # no cell of the staff's defines `area`, so it is the student's

The test may use the student's objects freely, but never lets one compare itself with an expected value. A
test that seems to need more falls back.
"""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.analysis.aliases import Aliases
from autograder.analysis.imports import module_of
from autograder.analysis.mentions import strings_in
from autograder.analysis.names import defined_names, root_name
from autograder.analysis.placeholders import fill_in_cells, is_unsolved
from autograder.analysis.statements import Code, Statement
from autograder.checker.isolated.script import TestScript, script_of
from autograder.course.settings import TOOLKIT
from autograder.grading.unsolved_names import NameOwners
from autograder.model import Behaviour, Part, Plan, PlanNotebook, Role, TestProfile, Verdict
from autograder.rpc import operations
from autograder.rpc.proxy_operators import EQUALITY, ORDER
from autograder.store.records import CellKey
from autograder.text import decode_python

# Subtracting is left out as comparing is, since `abs(answer - 12) < 0.01` is a comparison.
_ARITHMETIC = [name for name in operations.ARITHMETIC if name != "__sub__"]
_FREE_USE = TestProfile(
    allows_any_attribute=True,
    operators=(*operations.CONTAINER_AND_CONTEXT, *_ARITHMETIC),
    proxy_operators=(EQUALITY, ORDER, *operations.ARITHMETIC),
    behaviours=(Behaviour.SHARE_FILES, Behaviour.RETURN_OWN_OBJECTS),
)
_FILE_NAME = re.compile(r"(\w[\w -]*/)*\w[\w -]*(\.\w+)+")
# What works in isolation only as far as a trial has shown it to, or not at all.
_UNTRIED_PACKAGES = {"asyncio", "logging", "mock", "pickle", "subprocess", "threading", "In", "get_ipython"}
_UNTRIED_PARTS = {
    ("builtins", "eval"),
    ("builtins", "exec"),
    ("builtins", "setattr"),
    ("os", "environ"),
    ("pytest", "MonkeyPatch"),
    ("sys", "modules"),
    ("unittest", "mock"),
}


@dataclass(frozen=True)
class UnsolvedTest:
    """What stands in for the trial of a test that has no solution."""

    profile: TestProfile
    reason: str  # why it must fall back, if it must


def unsolved_tests(plan: Plan, unproven: Mapping[CellKey, Part]) -> dict[CellKey, UnsolvedTest]:
    """Those of the `unproven` tests that have no solution.

    `unproven` has the reference's result on each test that it fails, or that a blank passes too.
    """
    found = {}
    for notebook in plan.notebooks:
        parts = {test: part for (name, test), part in unproven.items() if name == notebook.name}
        unsolved = set(_without_solution(notebook, parts))
        if not unsolved:
            continue
        owners = NameOwners(course_modules=set(map(module_of, plan.files | plan.staff_files)))
        tests = script_of(notebook).tests
        gaps = fill_in_cells(notebook)
        for index, cell in enumerate(notebook.cells):
            if index in unsolved:
                found[notebook.name, str(cell.grade_id)] = _read_test(plan, tests[index], owners)
            if cell.cell_type != "code" or cell.role is Role.ANSWER:  # a comment can set the task too
                owners.read_prose(cell.released)
            if cell.cell_type == "code" and not cell.is_skipped:
                owners.read_code(Code(cell.source), Role.ANSWER if index in gaps else cell.role)
    return found


def _read_test(plan: Plan, test: TestScript, owners: NameOwners) -> UnsolvedTest:
    """`owners` has read the cells above the test."""
    names = owners.student_names_in(test)
    files = _student_files(plan, [*test.statements, *owners.setup_behind(test)])
    own_needs = TestProfile(
        student_names=tuple(names),
        files=tuple(files),
        unheard_files=tuple(plan.staff_files),  # No trial shows how it reads them.
    )
    profile = _FREE_USE.union(own_needs)
    obstacles = [*owners.doubts_about(test), *_untried_uses(plan, test, owners)]
    if not (names or files):
        obstacles.append("does not show which of its names is the answer")
    reason = f"it {obstacles[0]}, and has no solution to try that on" if obstacles else ""
    return UnsolvedTest(profile, reason)


def _without_solution(notebook: PlanNotebook, unproven: Mapping[str, Part]) -> Iterator[int]:
    """The indexes of those of the `unproven` tests whose answers the source leaves open."""
    answers = [cell for cell in notebook.cells if cell.role is Role.ANSWER and cell.cell_type == "code"]
    unsolved_questions = {cell.question for cell in answers if is_unsolved(cell)}
    has_no_solutions = len(unsolved_questions) == len(answers)
    gaps = fill_in_cells(notebook)
    open_names: set[str] = set()  # that the gaps so far bind, and no solution
    is_incomplete = False  # whether a later solution may lack what an earlier one should have made
    for index, cell in enumerate(notebook.cells):
        if index in gaps:
            open_names.update(defined_names(cell.released, imports=False))
            open_names.update(Code(cell.released).attempted_names)
        elif cell in answers:
            open_names.difference_update(defined_names(cell.source))
        elif cell.role is Role.TEST and str(cell.grade_id) in unproven:
            part = unproven[str(cell.grade_id)]
            is_open = (
                has_no_solutions
                or cell.question in unsolved_questions
                or part.cause == "NotImplementedError"
                or not open_names.isdisjoint(script_of(notebook).tests[index].reaches)
            )
            if is_open or (is_incomplete and part.verdict is Verdict.ERROR):
                is_incomplete = True
                yield index


def _student_files(plan: Plan, statements: list[Statement]) -> set[str]:
    """The files that an answer may write or be asked to read: editable ones, and those named here."""
    strings = {string for statement in statements for string in strings_in(statement)}
    named = set(filter(_FILE_NAME.fullmatch, strings))
    staff_modules = {name for name in plan.staff_files if name.endswith(".py")}
    return (named - plan.files.keys() - staff_modules) | set(plan.editable)


def _untried_uses(plan: Plan, test: TestScript, owners: NameOwners) -> Iterator[str]:
    """What needs a trial, in a test and in the course's modules that it uses. Each continues "it ..."."""
    statements = [*test.helpers, *test.own_statements]
    yield from _untried_in(statements, owners.aliases.copy(), owners.imported_names())
    for name, content in (plan.files | plan.staff_files).items():
        is_used = name.endswith(".py") and module_of(name) in test.words and module_of(name) != TOOLKIT
        if is_used and name not in plan.editable:
            for use in _untried_in(Code(decode_python(content)).statements, Aliases(), set()):
                yield f"uses {name}, which {use}"


def _untried_in(statements: list[Statement], aliases: Aliases, imported_above: set[str]) -> Iterator[str]:
    for statement in statements:
        for path in sorted(aliases.used_by(statement)):
            if path[0] in _UNTRIED_PACKAGES or path[:2] in _UNTRIED_PARTS:
                yield f"uses `{'.'.join(path).removeprefix('builtins.')}`"
        aliases.read(statement)
    nodes = [node for statement in statements for node in ast.walk(statement.node)]
    imported = set(imported_above)
    for node in nodes:
        if isinstance(node, ast.alias):
            imported.add((node.asname or node.name).partition(".")[0])
    for node in nodes:
        match node:
            case ast.ClassDef():
                yield "defines a class"
            case ast.Await():
                yield "uses `await`"
            case ast.Attribute(attr="assertLogs"):
                yield "uses `assertLogs`"
            case ast.Attribute(ctx=ast.Store()) if root_name(node) in imported:
                yield f"changes `{root_name(node)}`"
            case ast.Compare(left=ast.Call(func=ast.Name(id="type")), ops=[ast.Is()], comparators=[kind]):
                if root_name(kind) in imported:
                    yield "asks `type(...) is` of a library's class"
