"""Finding the cells that answer a coded question, so that they run before its tests.

An answer is known by the names that its question asks for. Several cells may be *chosen* for it, and one of
them is the *main* cell, which counts as the answer cell from then on. A *rival* defines the names in another
way than the chosen cells do. Where it is unclear which is meant, a person is asked.

    def square(side):                 # the answer cell, left as its stub
        raise NotImplementedError()
    assert square(3) == 9             # its test
    def square(side):                 # a cell of the student's own: it is chosen, becomes the main cell,
        return side * side            # and runs above the test

This module chooses the cells. `answer_place` moves them, and `prerequisites` brings what they need.
"""

import ast

from autograder.analysis.statements import free_names
from autograder.intake.answer_place import AnswerPlace
from autograder.intake.comparing import are_similar
from autograder.intake.prerequisites import supply_prerequisites
from autograder.intake.running_order import RunningOrder
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import (
    SubmittedCell,
    in_submitted_order,
    leading_unmatched,
    names_bound_in,
)
from autograder.intake.withheld import is_read_only
from autograder.notes import listed


def place_coded_answer(order: RunningOrder, answer: SourceCell) -> None:
    """Find the answer to one coded question, and make it run in its place with all that it needs."""
    place = AnswerPlace(order, answer)
    search = _AnswerSearch(order, answer, place)
    chosen, main = search.choose()
    is_main_a_copy = main.labelled_as is answer or main in search.rivals
    placed = place.gather(chosen, main, is_main_a_copy)
    # In notebook order, an answer that no test waits for runs just as it would in Jupyter.
    if order.index.tests_of[answer] or not order.in_notebook_order:
        supply_prerequisites(order, placed, place.first_test, answer.title)


class _AnswerSearch:
    """The search for the cells that answer one question."""

    def __init__(self, order: RunningOrder, answer: SourceCell, place: AnswerPlace) -> None:
        self.order = order
        self.answer = answer
        self.place = place
        self.names = answer.answer_names
        self.answer_cell = place.answer_cell
        self.has_tests = bool(order.index.tests_of[answer])
        self.rivals: list[SubmittedCell] = []

    def choose(self) -> tuple[list[SubmittedCell], SubmittedCell]:
        """Return the cells of the answer in the student's order, and the main one."""
        candidates = self._own_cells_working_on_answer()
        copies = [cell for cell in candidates if self._is_copy_that_counts(cell)]
        chosen = self._choose_nearby(candidates, copies)
        chosen += self._find_missing_names(chosen)

        if definers := self._definers(chosen):
            self._find_rivals(definers, unchosen=[cell for cell in candidates if cell not in chosen])
            # Following the latest work, a rival below all of these counts as a copy of the answer cell.
            last_position = definers[-1].position
            newer = [cell for cell in self.rivals if cell not in chosen and cell.position > last_position]
            if newer and self.has_tests and not self.order.in_notebook_order:
                self.order.is_guess = True
                copies += newer
                chosen += self._with_continuations(newer)

        definers = self._definers(chosen)
        if not definers:
            main = self._answer_by_position()
            chosen = [main] if main.has_student_text else []
            return chosen, main
        if self.answer_cell in definers:  # only a copy can take its place
            definers = [cell for cell in definers if cell is self.answer_cell or cell in copies]
        return in_submitted_order(chosen), definers[-1]

    # What a cell does for this question

    def _defines_answer(self, cell: SubmittedCell) -> bool:
        """Whether a cell defines any of the question's names, or sets out to."""
        return bool(cell.answered_names & self.names)

    def _works_on_answer(self, cell: SubmittedCell) -> bool:
        """Whether a cell defines or may change any of the question's names."""
        if self._defines_answer(cell):
            return True
        return any(not statement.is_import and statement.touches & self.names for statement in cell.work)

    def _passes_answer_on(self, cell: SubmittedCell, answer_cells: list[SubmittedCell]) -> bool:
        """Whether a cell hands the answer to a function that may go on with it, as `fill(totals)` does."""
        names = self.names | names_bound_in(answer_cells)
        if cell.answered_names:
            return False
        return any(
            isinstance(statement.node, ast.Expr)
            and not is_read_only(statement, names)
            and statement.uses & names
            for statement in cell.statements
        )

    def _defines_differently(self, cell: SubmittedCell, others: list[SubmittedCell]) -> bool:
        """Whether a cell starts one of the question's names afresh, and otherwise than `others` do."""
        self.order.count_steps(sum(len(other.work) for other in (cell, *others)))
        established = {}
        for other in others:
            established.update(other.definitions(self.names))
        fresh = cell.definitions(self.names - free_names(cell.statements))
        return any(name in established and established[name] != keys for name, keys in fresh.items())

    def _would_disturb(self, cell: SubmittedCell) -> bool:
        """Whether notebook order forbids a cell to run before the question's tests."""
        if not self.order.in_notebook_order:
            return False
        return self.order.would_disturb(cell, self.place.first_test, for_names=self.names)

    def _definers(self, chosen: list[SubmittedCell]) -> list[SubmittedCell]:
        """Return the chosen cells that define the question's names: those that parse, if any does."""
        definers = [cell for cell in in_submitted_order(chosen) if self._defines_answer(cell)]
        return [cell for cell in definers if cell.code.parses] or definers

    # Choosing among the cells near the answer cell

    def _own_cells_working_on_answer(self) -> list[SubmittedCell]:
        """Return the student's own code cells that work on the answer, but for other questions' answers."""
        return [
            cell
            for cell in self.order.cells
            if cell.is_own
            and cell.is_code
            and self._works_on_answer(cell)
            and self.order.answers_by_position.get(cell, self.answer) is self.answer
        ]

    def _is_copy_that_counts(self, cell: SubmittedCell) -> bool:
        """Whether a cell is a copy of the answer cell that the tests are to see."""
        if cell.labelled_as is not self.answer or not self._defines_answer(cell):
            return False
        if self.order.rank(cell) < self.order.rank(self.place.first_test):
            return True
        if not self.has_tests:
            return not self._would_disturb(cell)
        if self.order.in_notebook_order:
            return False
        copied_keys = [statement.key for statement in cell.work]
        if copied_keys != [statement.key for statement in self.answer_cell.work]:
            return True
        # The same code gives another result only if what it works with has changed in between.
        inputs = free_names(cell.statements) | self.names
        passed = self.order.between(cell, self.answer_cell)
        return any(other.is_own and other.changes & inputs for other in passed)

    def _choose_nearby(
        self, candidates: list[SubmittedCell], copies: list[SubmittedCell]
    ) -> list[SubmittedCell]:
        """Return the answer cell if it was used, its `copies`, and the `candidates` that stand beside it."""
        place = self.place
        chosen = []
        if self.answer_cell.has_student_text and self._works_on_answer(self.answer_cell):
            chosen.append(self.answer_cell)
        chosen += copies
        chosen += [
            cell for cell in candidates if place.runs_between(cell, place.code_above, place.first_test)
        ]
        if chosen and place.first_test and not place.first_test.is_in_order:
            chosen += self._followers(candidates, chosen)
        return chosen

    def _followers(self, candidates: list[SubmittedCell], chosen: list[SubmittedCell]) -> list[SubmittedCell]:
        """Return the cells right under the chosen ones that go on with the answer, where the test is gone.

        They may have stood above the test or below it. So one that starts afresh is only a rival.
        """
        last_position = max(cell.position for cell in chosen)
        below = in_submitted_order(cell for cell in self.order.cells if cell.position > last_position)
        followers = []
        for cell in leading_unmatched(below):
            if cell in candidates:
                if not self._defines_differently(cell, chosen):
                    followers.append(cell)
                elif cell.labelled_as is not self.answer:
                    self._flag_rival(cell)
            elif cell.is_own and self._passes_answer_on(cell, chosen):
                followers.append(cell)
        return followers

    def _with_continuations(self, cells: list[SubmittedCell]) -> list[SubmittedCell]:
        """Return `cells`, and those right below each that go on with it, as `table["Odds"] = ...` does."""
        result = list(cells)
        for cell in cells:
            for other in leading_unmatched(self.order.cells[self.order.rank(cell) + 1 :]):
                goes_on = other.is_code and (
                    self._works_on_answer(other) or self._passes_answer_on(other, [cell])
                )
                if goes_on and not self._defines_answer(other):
                    result.append(other)
        return result

    def _answer_by_position(self) -> SubmittedCell:
        """Return the code in the answer's place, which counts though it defines none of the names."""
        for cell, answer in self.order.answers_by_position.items():
            if answer is self.answer:
                return cell
        return self.answer_cell

    # Searching the rest of the notebook

    def _find_missing_names(self, chosen: list[SubmittedCell]) -> list[SubmittedCell]:
        """Return the cells from anywhere in the notebook that define what the `chosen` ones do not."""
        missing = self.names
        for cell in chosen:
            if cell.code.parses:
                missing -= cell.answered_names
        if not missing:
            return []

        others = [cell for cell in self.order.cells if cell is not self.answer_cell and cell.has_student_text]
        section = {cell for cell in others if self._is_in_section(cell)}
        # A name that several questions define, such as `answer`, says nothing away from its question.
        distinctive = missing - self.order.index.shared_names
        others = [
            cell
            for cell in others
            if (cell.is_own and cell in section) or not cell.is_code or cell.answered_names & distinctive
        ]
        attempts = [cell for cell in others if cell.is_code and cell.answered_names & missing]
        runnable = [cell for cell in attempts if cell.code.parses]

        in_search_order = self._nearest_first(runnable, section)
        # Broken code, and code in a text cell, count only where the student has tried nothing nearer.
        if not any(self._defines_answer(cell) for cell in chosen):
            as_text = [
                cell for cell in others if cell.is_own and self._is_code_as_text(cell, cell in section)
            ]
            in_search_order += self._preferred_first([cell for cell in attempts if cell.is_own])
            in_search_order += self._preferred_first(as_text)

        found = []
        for cell in in_search_order:
            if cell.answered_names & missing and not self._would_disturb(cell):
                missing -= cell.answered_names
                found.append(cell)
        self._accept(found, runnable, section)
        return self._with_continuations(found)

    def _is_in_section(self, cell: SubmittedCell) -> bool:
        """Whether a cell has the answer's label, or stands in the question's part of the notebook."""
        is_near = self.place.runs_between(cell, self.place.code_above, self.place.next_answer)
        return is_near or cell.labelled_as is self.answer

    def _nearest_first(self, cells: list[SubmittedCell], section: set[SubmittedCell]) -> list[SubmittedCell]:
        """Order cells by the kind of place where they stand, the nearest first. A cell may come twice."""
        above = [cell for cell in cells if self.place.runs_between(cell, None, self.answer_cell)]
        above.sort(key=lambda cell: cell.position, reverse=True)
        own = [cell for cell in cells if cell.is_own]

        ordered = []
        if self.order.in_notebook_order:  # Jupyter would give the tests the last one above them
            ordered += above
        ordered += self._preferred_first([cell for cell in own if cell in section])
        ordered += above
        ordered += self._preferred_first(own)
        ordered += self._preferred_first(cells)
        return ordered

    def _preferred_first(self, cells: list[SubmittedCell]) -> list[SubmittedCell]:
        """Put the last go at the answer first or, in notebook order, the first, as nearest to the tests."""
        return sorted(cells, key=lambda cell: cell.position, reverse=not self.order.in_notebook_order)

    def _is_code_as_text(self, cell: SubmittedCell, is_in_section: bool) -> bool:
        """Whether a text cell holds code that may be the answer."""
        if cell.is_code or not any(name in cell.source for name in self.names) or not cell.code.parses:
            return False
        return is_in_section or cell.defines_function(self.names)

    def _accept(
        self, found: list[SubmittedCell], runnable: list[SubmittedCell], section: set[SubmittedCell]
    ) -> None:
        """Make the `found` cells code, and flag the other `runnable` ones that could as well be meant."""
        for cell in found:
            if not cell.is_code:
                cell.convert_to_code()
                text = f"The answer to {self.answer.title} stood in a text cell, and was run as code."
                self.order.notes.note("cell_retyped", text)
            for other in runnable:
                is_earlier_draft = cell in section and other in section and other.position < cell.position
                if other not in found and not is_earlier_draft and self._defines_differently(other, [cell]):
                    self._flag_rival(other)

    # Rivals

    def _find_rivals(self, definers: list[SubmittedCell], unchosen: list[SubmittedCell]) -> None:
        """Record other versions of the answer below the answer cell, and say where they leave a doubt."""
        for cell in unchosen:
            runs_later = self.order.rank(cell) > self.order.rank(self.answer_cell)
            if runs_later and self._is_another_version(cell) and self._defines_differently(cell, definers):
                self.rivals.append(cell)
                self._report_later_version(cell, definers)

        # Once the answer cell has been moved, its place no longer tells which version came last.
        if self.answer_cell in definers and not self.answer_cell.is_in_order:
            for cell in definers:
                if cell.labelled_as is not self.answer and self._defines_differently(
                    cell, [self.answer_cell]
                ):
                    self._flag_rival(cell)

    def _is_another_version(self, cell: SubmittedCell) -> bool:
        """Whether a later cell is a version of the answer, rather than scratch that reuses a name."""
        shared_names = self.order.index.shared_names
        if cell.labelled_as is self.answer or cell.defines_function(self.names - shared_names):
            return True
        if cell.labelled_as and cell.labelled_as.is_answer:
            return False
        if not self.names <= cell.assigned_outright:
            return False
        if self.names & shared_names:  # further down, it is meant for another question
            return self.place.runs_between(cell, self.answer_cell, self.place.after_tests)
        is_near = self.place.runs_between(cell, self.answer_cell, self.place.next_answer)
        return is_near or are_similar(cell, self.answer_cell)

    def _report_later_version(self, rival: SubmittedCell, definers: list[SubmittedCell]) -> None:
        """Flag a later version if the answer cell does not settle the matter, or else note that it lost."""
        place = self.place
        if self.answer_cell not in definers and rival.defines_function(self.names):
            is_last = rival.position > definers[-1].position
            if is_last or not any(
                place.runs_between(cell, place.first_test, place.next_answer) for cell in definers
            ):
                self._flag_rival(rival)
        elif self.has_tests and self.order.in_notebook_order:
            self.order.notes.note(
                "redefined",
                f"{self._listed_names(rival)} is defined again below the tests of "
                f"{self.answer.title}. They judged the definition above them.",
            )

    def _flag_rival(self, rival: SubmittedCell) -> None:
        """Ask a person which definition is meant."""
        if rival.is_own:
            self.rivals.append(rival)
        self.order.notes.flag_for_review(
            "ambiguous_answer",
            f"The notebook defines {self._listed_names(rival)} in more than one way, and it "
            f"is not clear which is meant as the answer to {self.answer.title}.",
            subject=self.answer.title,
        )

    def _listed_names(self, cell: SubmittedCell) -> str:
        return listed(sorted(cell.answered_names & self.names))
