"""Letting a test see the code that stood above the student's own run of it.

A test always runs where the source has it. If the student moved it down, or ran a copy further down, the
code in between may be what made it pass for them:

    totals = {}                  # the answer
    assert totals["a"] == 1      # the test, in its place
    totals["a"] = 1              # runs ahead of the test
    assert totals["a"] == 1      # the student's copy of the test, which is left out
"""

from autograder.analysis.statements import names_used_by, needed_for
from autograder.intake.matching import claimed_by
from autograder.intake.prerequisites import supply_prerequisites
from autograder.intake.running_order import RunningOrder
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import SubmittedCell, by_source_cell, in_submitted_order, statements_of


def positions_of_moved_tests(cells: list[SubmittedCell]) -> dict[SourceCell, int]:
    """Map each test that the student moved to its position in their notebook."""
    positions = {}
    for cell in cells:
        if cell.matched_to and cell.matched_to.is_test and not cell.is_in_order:
            positions[cell.matched_to] = cell.position
    return positions


def positions_of_copied_tests(cells: list[SubmittedCell]) -> dict[SourceCell, int]:
    """Map each test of which the student has an unchanged copy to the position of the last one."""
    positions = {}
    for cell in cells:
        claimed = claimed_by(cell)
        if cell.matched_to is None and len(claimed) == 1:
            [source_cell] = claimed
            if source_cell.is_test and cell.bare_text in source_cell.bare_texts:
                positions[source_cell] = cell.position
    return positions


def run_code_above_test(order: RunningOrder, test: SourceCell, position: int) -> None:
    """Let a test see what the student's code above `position` does to the names that it depends on."""
    test_cell = by_source_cell(order.cells)[test]
    above = [
        cell
        for cell in order.cells
        if cell.is_code and cell.has_student_text and cell.was_submitted and cell.position < position
    ]
    definitions = [statement for statement in statements_of(above) if statement.is_definition]
    order.count_steps(len(order.cells) + len(definitions))
    depends_on = test.reads | names_used_by(needed_for(definitions, test.reads))

    for cell in in_submitted_order(above):
        names = cell.changes & depends_on
        if cell.matched_to:  # a later answer to a question that asks for the same name is none to this one
            names -= cell.matched_to.answer_names & order.index.shared_names
        if names and not cell.copy_of and order.rank(cell) > order.rank(test_cell):
            placed = order.run_before(cell, test_cell, for_names=names, protected=set(cell.binds))
            supply_prerequisites(order, [placed], test_cell, test.title)
            text = f"Code that stood above the student's own run of {test.planned.grade_id} ran ahead of it."
            order.notes.note("answer_moved", text)
