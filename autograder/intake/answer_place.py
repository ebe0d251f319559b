"""The place of one coded answer in the running order, and putting the cells of that answer there.

An `AnswerPlace` knows the cells around the answer cell, which say how near to it another cell stands:

    code_above       the last code cell of the source above the answer
    above            the source's cell right above it, often the question's text
    answer_cell
    below            the source's cell right below it, often the first test
    first_test       or `below`, where the question has no test
    after_tests      the source's cell right below the last test
    next_answer      the answer cell of the next question

Each but `answer_cell` is None where the notebook has no such cell.
"""

from autograder.analysis.statements import free_names
from autograder.intake.running_order import RunningOrder
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import NOT_SUBMITTED, SubmittedCell, by_source_cell, names_bound_in


class AnswerPlace:
    """The answer cell of one coded question, with the cells around it."""

    def __init__(self, order: RunningOrder, answer: SourceCell) -> None:
        self._order = order
        self._answer = answer
        matched = by_source_cell(order.cells)
        tests = order.index.tests_of[answer]
        source_cells = order.index.cells
        upwards = source_cells[: answer.index][::-1]
        downwards = source_cells[answer.index + 1 :]
        question_end = tests[-1] if tests else answer

        def first_of(candidates: list[SourceCell]) -> SubmittedCell | None:
            return matched[candidates[0]] if candidates else None

        self.code_above = first_of([cell for cell in upwards if cell.is_code])
        self.above = first_of(upwards)
        self.answer_cell = matched[answer]
        self.below = first_of(downwards)
        self.first_test = first_of(tests or downwards)
        self.after_tests = first_of(source_cells[question_end.index + 1 :])
        self.next_answer = first_of([cell for cell in downwards if cell.is_answer])
        order.count_steps(len(order.cells))

    def runs_between(
        self, cell: SubmittedCell, after: SubmittedCell | None, before: SubmittedCell | None
    ) -> bool:
        """Whether a cell runs after one cell and before another. None is the top, or the end."""
        rank = self._order.rank
        start = rank(after) if after else -1
        return start < rank(cell) < rank(before)

    def gather(
        self, chosen: list[SubmittedCell], main: SubmittedCell, is_main_a_copy: bool
    ) -> list[SubmittedCell]:
        """Make the `chosen` cells run around this place in the student's order, with `main` in it.

        `is_main_a_copy` says that `main` is another version of the answer cell. Return the cells as they now
        run, which may be copies.
        """
        if main is self.answer_cell and main.is_in_order:
            target = self.first_test
            staying = [cell for cell in chosen if self.runs_between(cell, None, self.first_test)]
        else:
            target = self.below
            top_of_place = self.above or self.answer_cell
            further_up = [cell for cell in chosen if self.runs_between(cell, None, top_of_place)]
            staying = [cell for cell in further_up if self._must_stay(cell)]

        placed = {}
        for cell in chosen:
            if cell in staying or self.runs_between(cell, self.above, self.below):
                placed[cell] = cell
            else:
                placed[cell] = self._bring(cell, target, is_main=cell is main)
        self._sort_as_submitted()

        if main is not self.answer_cell:
            self._note_new_answer_cell(is_main_a_copy)
            if main in staying and self.above is not None:
                self._show_in_answer_cell(main)
            else:
                self._make_answer_cell(placed[main], main)
        return list(placed.values())

    def _must_stay(self, cell: SubmittedCell) -> bool:
        """Whether a cell from further up is to run where it is, rather than come down to this place.

        It comes down if it needs a setup cell on the way, or if no cell on the way would notice.
        """
        order = self._order
        passed = order.between(cell, self.answer_cell)
        staff_cells = [other for other in passed if not other.has_student_text]
        if order.in_notebook_order:
            for other in staff_cells:
                if (cell.changes - self._answer.answer_names) & other.binds:
                    return True  # further down, it would undo a setup cell

        needs = free_names(cell.statements)
        cells_above = order.cells[: order.rank(cell)]
        for other in staff_cells:
            if not other.stub_of and (needs - names_bound_in(cells_above)) & other.binds:
                return False

        if not cell.is_own:
            return True
        for other in passed:
            if other.stub_of:
                continue
            if needs & other.touches or cell.binds & (other.touches | free_names(other.statements)):
                return True
        return False

    def _bring(self, cell: SubmittedCell, target: SubmittedCell | None, is_main: bool) -> SubmittedCell:
        names = self._answer.answer_names
        placed = self._order.run_before(cell, target, for_names=names, protected=set())
        if not is_main and names & (cell.changes | cell.answered_names):
            text = f"Part of the answer to {self._answer.title} stood elsewhere, and ran before its tests."
            self._order.notes.note("answer_moved", text)
        return placed

    def _sort_as_submitted(self) -> None:
        """Put the cells between `above` and `below` in the student's order, after a restored stub."""

        def position(cell: SubmittedCell) -> int:
            return NOT_SUBMITTED if cell.stub_of and not cell.is_in_order else cell.position

        order = self._order
        start = order.rank(self.above) + 1 if self.above else 0
        end = order.rank(self.below)
        order.replace_range(start, end, sorted(order.cells[start:end], key=position))

    def _note_new_answer_cell(self, is_main_a_copy: bool) -> None:
        title = self._answer.title
        if self.answer_cell.has_student_text and is_main_a_copy:
            text = f"Of the copies of the answer cell of {title}, the last that runs counts."
            self._order.notes.note("cell_copied", text)
        else:
            text = f"The answer to {title} was found outside its answer cell, and was graded."
            self._order.notes.note("answer_moved", text)

    def _show_in_answer_cell(self, main: SubmittedCell) -> None:
        """Give a blank answer cell the text of an answer from further up. It still runs only its stub."""
        if self.answer_cell.is_blank:
            self.answer_cell.source = main.source
            self.answer_cell.is_blank = False

    def _make_answer_cell(self, placed: SubmittedCell, main: SubmittedCell) -> None:
        """Make `placed` the answer cell. Even if it runs only a part of `main`, it shows all the text."""
        self.answer_cell.matched_to = None
        placed.matched_to = self._answer
        placed.source = main.source
        placed.code = main.code
