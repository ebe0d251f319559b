"""Keeping to the order in which Jupyter would run a notebook, where the source's order would overrule it.

These repairs belong to the alignment in notebook order. Say that a student has chosen a value of their own,
and has switched the setup cell below it off by turning it into text:

    following the latest work        in notebook order
    WIDTH = 5    (the student's)     WIDTH = 5
    import math  (restored)          import math
    WIDTH = 4    (restored)
"""

from autograder.analysis.statements import Statement, free_names, keys_of, names_changed_by, needed_for
from autograder.intake.comparing import is_stub
from autograder.intake.running_order import RunningOrder
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import SubmittedCell


def leave_answers_in_place(cells: list[SubmittedCell]) -> list[SubmittedCell]:
    """Treat an answer cell as one of the student's own, where putting it back would change what runs.

    `cells` are matched, and still in the student's order.
    """
    result = []
    for cell in cells:
        result.append(cell)
        answer = cell.matched_to
        if not (answer and answer.is_answer and answer.is_code and _must_stay(cell, answer, cells)):
            continue
        if not cell.is_code or (cell.answered_names & answer.answer_names and not answer.is_marked_by_hand):
            cell.matched_to = None
            cell.is_in_order = False
        else:
            # Its names might not lead back to it. So its code stays here, and its text goes back for marking.
            result.append(cell.excerpt(cell.statements))
            cell.run_only([])
    return result


def _must_stay(cell: SubmittedCell, answer: SourceCell, cells: list[SubmittedCell]) -> bool:
    """Whether putting an answer cell back, or turning it back into code, would change what runs."""
    if (cell.is_code and cell.is_in_order) or is_stub(cell, answer):
        return False
    if not cell.is_code:  # it was switched off, perhaps for the sake of another
        names = cell.answered_names & answer.answer_names
        rivals = [other for other in cells if other.is_code and other.matched_to is None]
        return bool(names) and any(names <= rival.answered_names for rival in rivals)
    start, end = sorted((cell.position, _proper_position(answer, cells)))
    return any(other is not cell and _order_matters(cell, other) for other in cells[start:end])


def _proper_position(source_cell: SourceCell, cells: list[SubmittedCell]) -> int:
    """Return the position of the cell before which a moved one would be put back."""
    for cell in cells:
        if cell.is_in_order and cell.matched_to and cell.matched_to.index > source_cell.index:
            return cell.position
    return len(cells)


def _order_matters(cell: SubmittedCell, other: SubmittedCell) -> bool:
    """Whether both cells change the same name, or one changes what the other reads. Tests do not count."""
    if other.is_test or not other.is_code:
        return False
    # An import or a definition that both have gives the same in either order.
    repeatable = keys_of(
        statement for statement in cell.statements if statement.is_import or statement.is_definition
    )
    changed_by_other = names_changed_by(
        statement for statement in other.statements if statement.key not in repeatable
    )
    if changed_by_other & (cell.changes | free_names(cell.statements)):
        return True
    return bool(cell.changes & free_names(other.statements))


def protect_student_names(order: RunningOrder) -> None:
    """Keep what Jupyter or stock nbgrader would not run there from overwriting the student's names.

    Jupyter would not run a setup cell that had to be restored. Stock nbgrader would not run lines that were
    typed into a locked cell.
    """
    student_names: set[str] = set()
    for cell in list(order.cells):
        if cell.matched_to and cell.matched_to.is_given and not cell.has_student_text:
            if cell.was_retyped or not cell.is_in_order:
                _limit_restored_cell(order, cell, student_names)
        elif _was_typed_into_locked_cell(cell):
            kept = _limit_typed_lines(order, cell, student_names)
            student_names |= names_changed_by(kept)
        elif cell.has_student_text and cell.is_code:
            student_names |= names_changed_by(cell.work)


def _was_typed_into_locked_cell(cell: SubmittedCell) -> bool:
    if cell.cut_from is None or cell.cut_from.is_editable:
        return False
    return not (cell.matched_to or cell.labelled_as)


def _harmless_statements(cell: SubmittedCell, student_names: set[str]) -> list[Statement]:
    """Return the cell's imports, and its statements that change none of the student's names."""
    return [
        statement
        for statement in cell.statements
        if statement.is_import or student_names.isdisjoint(statement.changes)
    ]


def _limit_restored_cell(order: RunningOrder, cell: SubmittedCell, student_names: set[str]) -> None:
    """Run only the harmless statements of a restored setup cell."""
    harmless = _harmless_statements(cell, student_names)
    if harmless != cell.statements:
        cell.run_only(harmless)
        text = "Lines of a restored cell were not run, since they would overwrite the student's names."
        order.notes.note("cell_restored", text)


def _limit_typed_lines(order: RunningOrder, cell: SubmittedCell, student_names: set[str]) -> list[Statement]:
    """Run only the statements that are harmless or give a new answer, and return those."""
    wanted = set(_harmless_statements(cell, student_names))
    wanted.update(needed_for(cell.statements, cell.answered_names - student_names))
    kept = [statement for statement in cell.statements if statement in wanted]
    if len(kept) < len(cell.statements):
        rank = order.rank(cell)
        order.replace_range(rank, rank + 1, [cell.excerpt(kept)] if kept else [])
    return kept


def run_foreign_cells(order: RunningOrder) -> None:
    """Run the locked cells of another hand-out that act without binding a name.

    No name shows that an answer needs their `sys.path.append` or `%%writefile`. Their checks are left out,
    and so is whatever would rebind a name of the source.
    """
    source_names = order.index.answer_names | order.index.setup_names
    for foreign in order.reserve:
        if not foreign.locked:
            continue
        statements = [
            statement
            for statement in foreign.statements
            if statement.is_import or (source_names.isdisjoint(statement.binds) and not statement.runs_assert)
        ]
        if all(statement.binds for statement in statements):
            continue
        order.count_steps(len(order.cells))
        later_ranks = [rank for rank, cell in enumerate(order.cells) if cell.position > foreign.position]
        order.insert(min(later_ranks, default=len(order.cells)), foreign.excerpt(statements))
