"""What runs of each cell, so that nothing left over from a stub overwrites or blocks an answer.

A stub that was not filled in still gives its imports and helpers, on which later cells may lean. It runs
without its placeholders, and without anything that would overwrite a name of the student's. A student's cell
runs with `pass` in the place of leftovers, so that its lines keep their numbers in error messages:

    as handed in                    as it runs
    raise NotImplementedError()     pass
    area = 16                       area = 16
"""

import ast
import builtins
import sys

from autograder.analysis.leftovers import forgotten_raises, replace_with_pass
from autograder.analysis.parsing import parse_python
from autograder.analysis.statements import (
    Statement,
    cached_code,
    free_names,
    join_statements,
    names_bound_by,
    names_used_by,
    needed_for,
)
from autograder.intake.source_index import SourceCell, SourceIndex
from autograder.intake.submitted_cell import SubmittedCell, names_bound_in
from autograder.notes import Notes

# Code for the student's process. This runs a stub's star import, and then puts the student's values back.
_STAR_IMPORT_KEEPING_NAMES = """\
_kept = {{name: value for name, value in globals().items() if name in {names!r}}}
{star_import}
globals().update(globals().pop("_kept"))"""
# This is false where the name holds something from a module, such as the student's own.
_IS_NOT_IMPORTED = "getattr(globals().get({name!r}), '__module__', 'builtins') in (__name__, 'builtins')"


def code_to_run(
    cells: list[SubmittedCell], in_notebook_order: bool, notes: Notes
) -> dict[SubmittedCell, str]:
    """Return the code of those cells that do not simply run their own text."""
    result = {}
    # In these sets, "*" stands for the unknown names of a star import.
    student_names: set[str] = set()  # what the student has defined so far
    all_names = set(dir(builtins))  # what anyone has
    earlier_answers: set[str] = set()  # names that hold the answer to an earlier question, so to no later one
    missing_tests = _missing_tests(cells)
    for rank, cell in enumerate(cells):
        if not cell.is_code:
            continue
        if stub := cell.stub_of:
            protected = _names_to_protect(cell, cells[rank:], student_names, in_notebook_order)
            lines = _given_part(cell, stub, protected)
            if cell.matched_to:
                lines += _needed_placeholders(
                    cell.source_index, stub, all_names, student_names - earlier_answers
                )
            result[cell] = "\n".join(lines)
        elif cell.has_student_text:
            statements = _without_leftovers(cell, student_names, missing_tests)
            text = _student_code(cell, statements, notes)
            if text != cell.source:
                result[cell] = text
            bound = _bound_by_student(cell, statements)
            student_names |= bound
            earlier_answers -= bound
        elif cell.selected is not None:
            result[cell] = join_statements(cell.selected)
        if cell.matched_to:
            earlier_answers |= cell.matched_to.answer_names
        all_names |= cell.binds
    return result


def _missing_tests(cells: list[SubmittedCell]) -> list[SourceCell]:
    """Return the tests that were handed out and had to be restored. They may have been merged into a cell."""
    tests = [cell.matched_to for cell in cells if cell.matched_to and cell.is_test and not cell.was_submitted]
    return [test for test in tests if not test.is_withheld]


# A stub that was not filled in


def _names_to_protect(
    stub_cell: SubmittedCell,
    cells_below: list[SubmittedCell],
    student_names: set[str],
    in_notebook_order: bool,
) -> set[str]:
    """Return the student's names that a stub must leave alone."""
    if stub_cell.matched_to is None:  # its answer stands in another cell, which may come below it
        answer_cells = [cell for cell in cells_below if cell.matched_to is stub_cell.stub_of]
        return student_names | names_bound_in(answer_cells)
    if in_notebook_order and stub_cell.is_in_order:  # in Jupyter, it would replace the student's helpers
        return student_names & {"*", *stub_cell.source_index.answer_names}
    return student_names


def _given_part(stub_cell: SubmittedCell, answer: SourceCell, protected: set[str]) -> list[str]:
    """Return the code of a stub's imports, helpers and constants, which spares the `protected` names."""
    lines = []
    undefined = set(answer.answer_names | answer.binds) - stub_cell.binds
    for statement in stub_cell.statements:
        if statement.binds == {"*"}:
            lines.append(_star_import_keeping(protected, statement))
        elif not _can_run_unanswered(statement, undefined):
            undefined |= statement.binds
        elif not statement.touches.isdisjoint(protected):
            continue
        elif "*" in protected and statement.binds:
            # Only the run can tell which names a star import of the student's brought in.
            lines.append(_only_if(f"globals().keys().isdisjoint({sorted(statement.binds)!r})", statement))
        else:
            lines.append(statement.text)
    return lines


def _star_import_keeping(protected: set[str], star_import: Statement) -> str:
    """Return code for a star import that leaves the `protected` names as they were."""
    names = sorted(protected - {"*"})
    if not names:
        return star_import.text
    return _STAR_IMPORT_KEEPING_NAMES.format(names=names, star_import=star_import.text)


def _can_run_unanswered(statement: Statement, undefined: set[str]) -> bool:
    """Whether a given statement is of use, and cannot fail for want of the answer's `undefined` names."""
    if statement.is_definition or statement.is_import:
        return True
    may_stop = any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(statement.node))
    return bool(statement.touches) and not may_stop and statement.uses.isdisjoint(undefined)


def _needed_placeholders(
    index: SourceIndex, answer: SourceCell, all_names: set[str], student_names: set[str]
) -> list[str]:
    """Return the stub's own `def`, where a worked example, an import or a built-in would otherwise answer."""
    already_bound = answer.answer_names if "*" in all_names else answer.answer_names & all_names
    to_hide = already_bound - student_names
    lines = []
    for statement in answer.code.statements:
        names = statement.binds & to_hide
        if not (names and index.is_placeholder(statement)):
            continue
        if "*" in student_names:  # the answer may have come from the student's own module
            lines.append(_only_if(_IS_NOT_IMPORTED.format(name=min(names)), statement))
        else:
            lines.append(statement.text)
    return lines


def _only_if(condition: str, statement: Statement) -> str:
    """Return the code of a statement under an `if`."""
    test = parse_python(condition, "eval").body
    return ast.unparse(ast.If(test, [statement.node], []))


# A student's cell


def _without_leftovers(
    cell: SubmittedCell, student_names: set[str], missing_tests: list[SourceCell]
) -> list[Statement]:
    """Return a cell's statements, less the placeholders and the lines of tests that would harm its work."""
    statements = cell.statements
    placeholders = {statement for statement in statements if cell.source_index.is_placeholder(statement)}
    from_tests = {
        statement for statement in statements if any(test.contains(statement) for test in missing_tests)
    }
    # A test that was merged into the cell would stop it half-way if it failed.
    if any(statement.runs_assert for statement in from_tests) and cell.answered_names:
        leftovers = placeholders | from_tests
        work = [statement for statement in statements if statement not in leftovers]
        needed = set(needed_for(statements, names_used_by(work) | names_bound_by(work)))
        statements = [
            statement
            for statement in statements
            if statement not in from_tests or statement.is_import or statement in needed
        ]
    if not placeholders:
        return statements
    return _without_harmful_placeholders(cell, statements, placeholders, student_names)


def _without_harmful_placeholders(
    cell: SubmittedCell, statements: list[Statement], placeholders: set[Statement], student_names: set[str]
) -> list[Statement]:
    """Leave out each placeholder that would overwrite an answer, or raise before the rest of the cell."""
    last_touched = {}  # the number of the student's last statement to touch each name
    for number, statement in enumerate(statements):
        if statement not in placeholders:
            last_touched.update(dict.fromkeys(statement.touches, number))

    kept: list[Statement] = []
    defined = set(student_names)
    for number, statement in enumerate(statements):
        is_last = number == len(statements) - 1
        if statement not in placeholders:
            defined |= statement.binds
        elif statement.binds:
            # A placeholder such as `total = 0` may be the start on which later lines build.
            is_built_on = any(last_touched.get(name, -1) > number for name in statement.binds)
            if statement.binds <= defined and not is_built_on:
                continue
        elif statement.is_not_implemented and not is_last:
            if _separates_two_versions(cell, above=kept, below=statements[number + 1 :]):
                return [*kept, *statements[number:]]
            continue
        kept.append(statement)
    return kept


def _separates_two_versions(cell: SubmittedCell, above: list[Statement], below: list[Statement]) -> bool:
    """Whether a `raise` stands between a whole answer and a second go at it, which Jupyter never ran."""
    names = cell.matched_to.answer_names if cell.matched_to else cell.answered_names
    work = set(cell.work)
    # A first value, such as `total = 0` or `best = None`, is no whole answer.
    answered_above = names_bound_by(
        statement for statement in above if statement in work and not statement.assigns_empty_value
    )
    bound_below = names_bound_by(statement for statement in below if statement in work)
    return names <= answered_above and bool(names & bound_below) and names.isdisjoint(free_names(below))


def _student_code(cell: SubmittedCell, statements: list[Statement], notes: Notes) -> str:
    """Return the code that runs just these statements of a cell, less any forgotten `raise` within them.

    Lines keep their numbers, for error messages, unless the cell is an excerpt.
    """
    is_excerpt = cell.selected is not None
    code = cached_code(join_statements(statements)) if is_excerpt else cell.code
    kept = set(statements)
    dropped = [statement for statement in cell.statements if statement not in kept]
    stubs = (statement for answer in cell.source_index.answers for statement in answer.code.statements)
    raises = list(forgotten_raises(code, stubs))
    if dropped or raises:
        notes.note("stub_left", "What was left of a stub or a test among the student's code was not run.")
    if code.runnable != code.source:
        notes.note("odd_spaces", "Non-breaking or invisible spaces in the code were read as plain ones.")

    # The text of an excerpt already lacks the statements that were dropped.
    to_skip = [] if is_excerpt else [statement.node for statement in dropped if not statement.is_import]
    skipped_lines = [range(node.lineno, (node.end_lineno or 0) + 1) for node in to_skip]
    to_skip += [node for node in raises if not any(node.lineno in lines for lines in skipped_lines)]
    return replace_with_pass(code, to_skip) if to_skip else code.runnable


def _bound_by_student(cell: SubmittedCell, statements: list[Statement]) -> set[str]:
    """Return the names that these statements of a cell bind, where they are the student's own work."""
    handed_out = cell.matched_to or cell.labelled_as
    names: set[str] = set()
    for statement in statements:
        is_staff_code = handed_out and not handed_out.is_answer and handed_out.contains(statement)
        if not (is_staff_code or _is_star_import_from_standard_library(statement)):
            names |= statement.binds
    return names


def _is_star_import_from_standard_library(statement: Statement) -> bool:
    node = statement.node
    return (
        "*" in statement.binds and isinstance(node, ast.ImportFrom) and node.module in sys.stdlib_module_names
    )
