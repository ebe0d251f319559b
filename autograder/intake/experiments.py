"""Keeping a broken copy of a function, tried out below its tests, from failing the later questions.

This is a repair of the alignment in notebook order. The other alignment uses the copy throughout.

    def square(side): return side * side    # the answer
    assert square(3) == 9                   # its test
    def square(side): return 0              # an experiment
    def square(side): return side * side    # added: the answer's definition runs again
    def cube(side): ...                     # the next answer, which calls `square`
"""

import ast

from autograder.analysis.names import identifiers
from autograder.analysis.statements import Statement, keys_of
from autograder.intake.running_order import RunningOrder
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import SubmittedCell, by_source_cell
from autograder.notes import listed


def undo_experiments(order: RunningOrder) -> None:
    """Define an answer's function again below each copy of it, if only one question has such copies."""
    matched = by_source_cell(order.cells)
    copies_by_answer = {}
    for answer in order.index.answers:
        if copies := _changed_copies(order, answer, matched):
            copies_by_answer[answer] = copies
    if len(copies_by_answer) != 1:
        return  # one copy may mend and another break, and then this must be the order that Jupyter has

    [(answer, copies)] = copies_by_answer.items()
    last_test = matched[order.index.tests_of[answer][-1]]
    for copy in copies:
        is_near = order.rank(copy) < order.rank(last_test) or _is_right_below(order, copy, last_test)
        if is_near or copy.labelled_as is answer:
            _undo(order, answer, matched[answer], copy)


def _changed_copies(
    order: RunningOrder, answer: SourceCell, matched: dict[SourceCell, SubmittedCell]
) -> list[SubmittedCell]:
    """Return the student's own cells below a question's first test that define its names with other code."""
    tests = order.index.tests_of[answer]
    answer_cell = matched[answer]
    if not (tests and answer_cell.has_student_text):
        return []
    below = order.cells[order.rank(matched[tests[0]]) :]
    order.count_steps(len(below))
    copies = []
    for cell in below:
        if cell.is_own and cell.is_code and cell.answered_names & answer.answer_names:
            has_other_code = not keys_of(cell.work) <= keys_of(answer_cell.work)
            if has_other_code and cell.position != answer_cell.position:
                copies.append(cell)
    return copies


def _is_right_below(order: RunningOrder, cell: SubmittedCell, test: SubmittedCell) -> bool:
    """Whether only the student's own cells stand between a test and a cell."""
    return all(other.is_own for other in order.between(test, cell))


def _undo(order: RunningOrder, answer: SourceCell, answer_cell: SubmittedCell, copy: SubmittedCell) -> None:
    """Repeat the definitions that `copy` replaces before the source's next code cell, if they are used."""
    originals = [
        statement
        for statement in answer_cell.work
        if any(_replaces(other, statement) for other in copy.work)
        and statement.binds.isdisjoint(order.index.shared_names)
    ]
    later = [cell for cell in order.cells[order.rank(copy) :] if cell.matched_to and cell.is_code]
    if not (originals and any(_mentions_answer(cell, answer) for cell in later)):
        return
    repeat = answer_cell.excerpt(originals)
    repeat.copy_of = answer_cell
    order.insert(order.rank(later[0]), repeat)
    names = listed(sorted(repeat.binds))
    text = f"Below the copy of {answer.title}, later cells went on with {names} as in the answer cell."
    order.notes.note("cell_copied", text)


def _mentions_answer(cell: SubmittedCell, answer: SourceCell) -> bool:
    """Whether a cell has one of an answer's names, as it was handed in or as the source has it."""
    if answer.answer_names & identifiers(cell.source):
        return True
    return bool(cell.matched_to and answer.answer_names & cell.matched_to.reads)


def _replaces(experiment: Statement, original: Statement) -> bool:
    """Whether a statement is another version of a definition.

    With other parameters it is no experiment, but a new function that later cells need.
    """
    if not (original.is_definition and experiment.is_definition and original.binds == experiment.binds):
        return False
    return original.key != experiment.key and _count_parameters(original) == _count_parameters(experiment)


def _count_parameters(definition: Statement) -> int:
    parameters = getattr(definition.node, "args", None)
    if parameters is None:  # a class
        return 0
    return sum(isinstance(node, ast.arg) for node in ast.walk(parameters))
