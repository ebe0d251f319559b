"""Laying the matched cells out in the source's order, with the staff's text restored and the student's kept.

Afterwards each cell of the source stands once, and the student's own cells stand between them. What a student
added to a locked cell becomes a cell of their own, unless it would rebind one of that cell's names:

    the student's setup cell      becomes
    WIDTH = 5                     WIDTH = 4      (the cell as it was handed out)
    import math                   import math    (a cell of the student's own)

Code that should not run unless an answer needs it, such as that of another hand-out, goes to the *reserve*.
"""

from collections import defaultdict
from typing import NamedTuple

from autograder.analysis.statements import Statement, names_used_by, needed_for
from autograder.intake.comparing import SIMILAR, is_stub, similarity
from autograder.intake.source_index import SourceCell, SourceIndex, bare_text, vocabulary
from autograder.intake.submitted_cell import SubmittedCell, by_source_cell
from autograder.intake.withheld import count_cells_above_tests, with_scratch_cells_as_own
from autograder.notes import Notes, listed


class Layout(NamedTuple):
    """A notebook's cells in the source's order."""

    cells: list[SubmittedCell]  # to run
    reserve: list[SubmittedCell]  # to run only if an answer needs them


class _Stretch(NamedTuple):
    """The student's own cells between two cells that stand in order.

    `start` and `end` are the range of the source's cells that belong there, but are missing or were moved.
    """

    own_cells: list[SubmittedCell]
    start: int
    end: int


def restore(index: SourceIndex, cells: list[SubmittedCell], notes: Notes, in_notebook_order: bool) -> Layout:
    """Lay out `cells`, which are matched and in the student's order, and note each repair."""
    return _Restorer(index, cells, notes, in_notebook_order).lay_out()


class _Restorer:
    """The state of one call of `restore`."""

    def __init__(
        self, index: SourceIndex, cells: list[SubmittedCell], notes: Notes, in_notebook_order: bool
    ) -> None:
        self._index = index
        self._cells = with_scratch_cells_as_own(cells)
        self._notes = notes
        self._in_notebook_order = in_notebook_order
        self._matched = by_source_cell(self._cells)
        self._reserve: list[SubmittedCell] = []
        # The student's own cells, by the index of the source's cell that they come before.
        self._own_cells_before: dict[int, list[SubmittedCell]] = defaultdict(list)
        self._placed_withheld_tests: set[SourceCell] = set()  # they count as standing in order

    def lay_out(self) -> Layout:
        self._note_missing_and_moved()
        for stretch in self._stretches():
            self._place_own_cells(stretch)

        cells = []
        for source_cell in self._index.cells:
            cells += self._own_cells_before[source_cell.index]
            if source_cell not in self._matched:
                is_in_order = source_cell in self._placed_withheld_tests
                cells.append(SubmittedCell.restored(self._index, source_cell, is_in_order=is_in_order))
            elif source_cell.is_answer:
                cells.append(self._restore_answer_cell(self._matched[source_cell], source_cell))
            else:
                cells += self._restore_staff_cell(self._matched[source_cell], source_cell)
        cells += self._own_cells_before[len(self._index.cells)]
        return Layout(cells, self._reserve)

    def _note_missing_and_moved(self) -> None:
        missing = [
            cell.name
            for cell in self._index.cells
            if cell not in self._matched and not (cell.is_answer or cell.is_withheld or cell.is_empty)
        ]
        if missing:
            text = f"Missing cells (deleted, or newer than this copy) were restored: {listed(missing)}."
            self._notes.note("cell_restored", text)
        moved = [source_cell.name for source_cell, cell in self._matched.items() if not cell.is_in_order]
        if moved:
            self._notes.note("cell_restored", f"Cells that had been moved were put back: {listed(moved)}.")

    def _stretches(self) -> list[_Stretch]:
        """Split the student's notebook at the cells that stand in order."""
        stretches = []
        own_cells: list[SubmittedCell] = []
        start = 0
        for cell in self._cells:
            if cell.matched_to is None:
                own_cells += self._without_staff_text(cell)
            elif cell.is_in_order:
                stretches.append(_Stretch(own_cells, start, cell.matched_to.index))
                own_cells = []
                start = cell.matched_to.index + 1
        stretches.append(_Stretch(own_cells, start, len(self._index.cells)))
        return stretches

    def _place_own_cells(self, stretch: _Stretch) -> None:
        """Decide where the student's own cells go among the source's cells that return to their stretch."""
        returning = [cell for cell in self._index.cells[stretch.start : stretch.end] if not cell.is_empty]
        if returning and all(cell.is_withheld and cell not in self._matched for cell in returning):
            self._placed_withheld_tests.update(returning)
            first_test = returning[0]
            earlier = [
                cell
                for source_cell, cell in self._matched.items()
                if source_cell.index < first_test.index and not source_cell.is_test
            ]
            count = count_cells_above_tests(stretch.own_cells, earlier, self._in_notebook_order)
            self._own_cells_before[first_test.index] = stretch.own_cells[:count]
            self._own_cells_before[stretch.end] = stretch.own_cells[count:]
            return
        # They go below the returning cells, which they may need, but above an answer cell.
        answers = [cell for cell in self._index.cells[stretch.start : stretch.end] if cell.is_answer]
        following_index = answers[0].index if answers else stretch.end
        self._own_cells_before[following_index] = stretch.own_cells

    def _restore_answer_cell(self, cell: SubmittedCell, answer: SourceCell) -> SubmittedCell:
        """Return an answer cell with its own type, or the stub if it holds no answer."""
        if cell.cell_type != answer.planned.cell_type:
            text = (
                f"The answer cell of {answer.title} was turned back from {cell.cell_type} into its own type."
            )
            self._notes.note("cell_retyped", text)
        if is_stub(cell, answer):
            stub = SubmittedCell.restored(self._index, answer, cell.position, cell.is_in_order)
            # Where a person marks the code, a comment can be the answer.
            if answer.is_code and answer.is_marked_by_hand and _has_new_words(cell, answer):
                stub.source = cell.source
                stub.is_blank = False
            return stub
        if answer.is_code:
            cell.convert_to_code()
        else:
            cell.cell_type = answer.planned.cell_type
        return cell

    def _restore_staff_cell(self, cell: SubmittedCell, source_cell: SourceCell) -> list[SubmittedCell]:
        """Return the cells that take the place of a test, a setup cell or a cell of text."""
        original = SubmittedCell.restored(self._index, source_cell, cell.position, cell.is_in_order)
        original.was_retyped = cell.cell_type != source_cell.planned.cell_type
        if original.was_retyped:
            text = f"The cell {source_cell.name} was turned back from {cell.cell_type} into its own type."
            self._notes.note("cell_retyped", text)
        if cell.bare_text in source_cell.bare_texts:
            return [original]

        if source_cell.is_editable and cell.bare_text:
            if not original.was_retyped:
                cell.attachments = cell.attachments | source_cell.planned.attachments
                return [cell]
            if similarity(cell, source_cell) < SIMILAR:  # the student has used the cell for something else
                cell.matched_to = None
                return [original, cell]

        if cell.as_released:
            text = "Cells from another version of the hand-out were replaced by the current ones."
            self._notes.note("foreign_cell", text)
            self._reserve.append(cell.excerpt(cell.statements))
            return [original]

        self._note_edited(source_cell)
        additions = self._additions(cell, source_cell)
        for addition in additions:
            addition.cut_from = source_cell
        if source_cell.is_test:
            return [*additions, original]
        return [original, *additions]

    def _additions(self, cell: SubmittedCell, source_cell: SourceCell) -> list[SubmittedCell]:
        """Return what is worth keeping of what the student added to a locked cell, as one cell or none."""
        if not (source_cell.is_code and cell.code.parses):
            new_lines = [line for line in cell.source.split("\n") if not _is_staff_line(line, source_cell)]
            cell = SubmittedCell(self._index, cell.cell_type, "\n".join(new_lines).strip("\n"), cell.position)
            if not (source_cell.is_code and cell.code.parses):
                return [cell] if cell.bare_text else []

        statements = cell.code.statements
        added = [
            statement
            for statement in statements
            if not (
                source_cell.contains(statement) or statement.runs_assert or _rebinds(statement, source_cell)
            )
        ]
        if cell.answered_names:  # an answer was typed here
            wanted = set(added)
            for statement in needed_for(statements, cell.answered_names):
                if not statement.runs_assert and (
                    source_cell.is_test or statement.binds & cell.answered_names
                ):
                    wanted.add(statement)
            kept = [statement for statement in statements if statement in wanted]
        elif source_cell.is_test:
            kept = [statement for statement in added if statement.is_import or statement.is_definition]
            # Anything else is likelier to be a changed check than a helper.
            others = [
                statement for statement in added if not (statement.is_import or statement.is_definition)
            ]
            self._reserve.append(cell.excerpt(others))
        else:
            kept = added
        return [cell.excerpt(kept)] if kept else []

    def _without_staff_text(self, cell: SubmittedCell) -> list[SubmittedCell]:
        """Return what is left of an unmatched cell without the staff's text, as one cell or none."""
        if not cell.bare_text:
            return []
        label = cell.labelled_as
        same_text = self._index.by_bare_text.get(cell.bare_text, [])
        if any(source_cell.is_answer for source_cell in same_text) or _is_spare_stub(cell):
            self._drop_spare_stub(cell)
            return []
        if label:
            self._note_copied(label)
        if same_text:
            if cell.is_code and same_text[0].is_code and same_text[0].is_given:
                return [cell]  # running setup again may be what the student meant
            self._note_copied(same_text[0])
            return []
        if cell.locked and cell.as_released:  # it is from another hand-out
            foreign = cell.excerpt(cell.statements)
            foreign.locked = True
            self._reserve.append(foreign)
            return []

        typed_into = cell.cut_from
        if typed_into and not typed_into.is_editable and not label:
            self._note_edited(typed_into)
            if cell.is_code and cell.code.parses and not cell.answered_names:
                harmless = [statement for statement in cell.statements if not _rebinds(statement, typed_into)]
                return _cut_down_to(cell, harmless)
        if label and label.is_test and cell.is_code and cell.code.parses:  # an edited copy of a test
            added = [statement for statement in cell.statements if not label.contains(statement)]
            wanted = {*added, *needed_for(cell.statements, names_used_by(added))}
            return _cut_down_to(cell, [statement for statement in cell.statements if statement in wanted])
        return [cell]

    def _drop_spare_stub(self, cell: SubmittedCell) -> None:
        """Leave a copy of a stub out, but keep what the stub gave in reserve."""
        self._notes.note("cell_copied", "A spare copy of an unanswered cell was left out.")
        given = [
            statement
            for statement in cell.statements
            if self._index.is_in_a_stub(statement) and not self._index.is_placeholder(statement)
        ]
        if given:
            self._reserve.append(cell.excerpt(given))

    def _note_copied(self, source_cell: SourceCell) -> None:
        self._notes.note("cell_copied", f"The cell {source_cell.name} had been copied or split.")

    def _note_edited(self, source_cell: SourceCell) -> None:
        self._notes.note("cell_restored", f"The cell {source_cell.name} had been edited, and was restored.")


def _has_new_words(cell: SubmittedCell, answer: SourceCell) -> bool:
    """Whether the student has typed any word into a cell that its stub lacks."""
    if cell.as_released or cell.bare_text in answer.bare_texts:
        return False
    return not vocabulary(cell.source) <= answer.vocabulary


def _is_spare_stub(cell: SubmittedCell) -> bool:
    """Whether an unmatched cell is an unanswered stub, of this hand-out or of another."""
    label = cell.labelled_as
    if label and label.is_answer and not label.is_code:
        return is_stub(cell, label)
    if not (cell.is_code and any(map(cell.source_index.is_placeholder, cell.code.statements))):
        return False
    return not cell.work or (cell.as_released and not cell.locked)


def _is_staff_line(line: str, source_cell: SourceCell) -> bool:
    """Whether a line is one of the source cell's. One of prose may have had its quotes and dashes changed."""
    text = bare_text(line)
    if not text:
        return False
    if text in source_cell.bare_lines:
        return True
    return not source_cell.is_code and vocabulary(line) <= source_cell.vocabulary


def _rebinds(statement: Statement, source_cell: SourceCell) -> bool:
    """Whether a statement binds one of the source cell's names, or may change one of its values."""
    values = source_cell.binds - source_cell.imported_names
    is_plain_import = (
        statement.is_import and statement.text.startswith("import ") and " as " not in statement.text
    )
    if is_plain_import:  # `import a.b` does no harm beside `import a`
        return not statement.binds.isdisjoint(values)
    rebound = (statement.binds & source_cell.binds) - {"*"}
    return bool(rebound or statement.touches & values)


def _cut_down_to(cell: SubmittedCell, statements: list[Statement]) -> list[SubmittedCell]:
    """Return a cell with only these of its statements: itself if they are all, and none if there are none."""
    if not statements:
        return []
    if statements == cell.statements:
        return [cell]
    return [cell.excerpt(statements)]
