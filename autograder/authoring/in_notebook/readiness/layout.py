"""Laying out the saved cells as grading does: each cell of the hand-out once and in order.

The student's own cells stay between them. Locked cells get the course's text back, also if they were deleted.

    as saved                     as laid out
    the answer                   the setup cell, restored
    a copy of the answer         the answer
    its check, edited            the copy, as a cell of the student's own
    a copy of the check          the check, as it was handed out
"""

from __future__ import annotations

import ast
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

from .handout import Handout, HandoutCell, Question, text_digest
from .saved import SavedCell
from .syntax import DEFINITIONS, IMPORTS, names_bound_by, names_bound_in, statements_in

NOT_SAVED = -1  # the position of a cell that was deleted


@dataclass(eq=False)
class Cell:
    """A cell as it will run."""

    source: str
    is_code: bool
    position: int  # in the saved notebook
    original: HandoutCell | None = None  # the cell of the hand-out that it is
    copy_of: HandoutCell | None = None  # or that it was copied from
    was_moved: bool = False
    was_edited: bool = False  # although it is locked

    @property
    def role(self) -> str:
        """That of its original, or "own" for a cell that the student added."""
        return self.original.role if self.original else "own"

    @property
    def is_students(self) -> bool:
        """Whether it holds the student's text, rather than the course's."""
        return self.original is None or text_digest(self.source) != self.original.digest

    @property
    def is_blank(self) -> bool:
        """Whether it is empty, or still as it was handed out."""
        return not (self.is_students and self.source.strip())

    @property
    def description(self) -> str:
        """Words by which the student can find it."""
        first_line = self.source.strip().partition("\n")[0]
        return f"cell that starts `{first_line[:50]}`"


class Layout:
    """The cells of a saved notebook, in the order in which they will run."""

    def __init__(self, handout: Handout, saved_cells: list[SavedCell]) -> None:
        self.handout = handout
        self.cells: list[Cell] = []
        self._labels = _labels(handout, saved_cells)
        self._matches = self._best_matches(saved_cells)
        in_order = self._places_in_order()
        own_cells = self._own_cells_by_next_place(saved_cells, in_order)
        for original in handout.cells:
            self.cells += own_cells[original.place]
            self.cells += self._restored(original, is_in_order=original.place in in_order)
        self.cells += own_cells[len(handout.cells)]

    def cell_at(self, place: int) -> Cell:
        """Return the cell that stands for the hand-out's cell at this place."""
        return next(cell for cell in self.cells if cell.original and cell.original.place == place)

    def cells_below(self, cell: Cell) -> list[Cell]:
        return self.cells[self.cells.index(cell) + 1 :]

    def own_cells_under(self, cell: Cell) -> list[Cell]:
        """Return the student's own cells between this one and the next of the hand-out."""
        return list(takewhile(lambda other: other.original is None, self.cells_below(cell)))

    def answer_to(self, question: Question) -> Cell | None:
        """Return a coded question's answer cell or, if that is blank, a cell under it that answers."""
        if question.answer is None:
            return None
        answer_cell = self.cell_at(question.answer)
        if not answer_cell.is_blank:
            return answer_cell
        for cell in self.own_cells_under(answer_cell):
            defined = names_bound_in(cell.source) if cell.is_code else set()
            if defined.intersection(question.names or defined):
                return cell
        return None

    def _best_matches(self, saved_cells: list[SavedCell]) -> dict[int, SavedCell]:
        """Choose a saved cell for each place. A cell and its copies have the same label."""
        claims = defaultdict(list)
        for cell in saved_cells:
            if label := self._labels.get(cell):
                claims[label.place].append(cell)
        return {place: max(cells, key=self._strength_of_claim) for place, cells in claims.items()}

    def _strength_of_claim(self, cell: SavedCell) -> tuple[bool, ...]:
        """Prefer the original to a copy, unless only the copy holds an answer, or has the right type."""
        label = self._labels[cell]
        is_the_original = cell.cell_id == label.cell_id
        is_unchanged = text_digest(cell.source) == label.digest
        if not label.is_answer:
            return is_the_original, is_unchanged
        question = next(question for question in self.handout.questions if question.answer == label.place)
        has_work = bool(cell.source.strip()) and not is_unchanged
        defines_answer = not question.names or not names_bound_in(cell.source).isdisjoint(question.names)
        has_right_type = cell.is_code == (label.role == "coded answer")
        return has_work and defines_answer, has_right_type, is_the_original

    def _places_in_order(self) -> set[int]:
        """Return the places of the cells that were not moved."""
        as_saved = sorted(self._matches, key=lambda place: self._matches[place].position)
        matcher = SequenceMatcher(None, as_saved, sorted(as_saved), autojunk=False)
        places = set()
        for start, _, size in matcher.get_matching_blocks():
            places.update(as_saved[start : start + size])
        return places

    def _own_cells_by_next_place(
        self, saved_cells: list[SavedCell], in_order: set[int]
    ) -> dict[int, list[Cell]]:
        """Group the student's own cells by the place of the hand-out's cell that they run ahead of."""
        own_cells = defaultdict(list)
        start = 0
        for cell in saved_cells:
            label = self._labels.get(cell)
            if label and self._matches[label.place] is cell:
                if label.place in in_order:
                    start = label.place + 1
            elif not _is_spare(cell, label):
                own = Cell(cell.source, cell.is_code, cell.position, copy_of=label)
                own_cells[self._place_for_own_cells(start, in_order)].append(own)
        return own_cells

    def _place_for_own_cells(self, start: int, in_order: set[int]) -> int:
        """Pass the cells that return to their places from `start` on, since the student's may need them."""
        for original in self.handout.cells[start:]:
            if original.place in in_order:
                return original.place
            if original.is_answer:  # If it was deleted, the student's cells may take its place.
                return original.place if original.place in self._matches else original.place + 1
        return len(self.handout.cells)

    def _restored(self, original: HandoutCell, is_in_order: bool) -> list[Cell]:
        """Return a cell of the hand-out as it will run, with any code that was added to a locked one."""
        is_code = original.role not in ("prose", "written answer")
        saved = self._matches.get(original.place)
        if saved is None:
            return [Cell(original.source, is_code, NOT_SAVED, original)]

        cell = Cell(original.source, is_code, saved.position, original, was_moved=not is_in_order)
        is_edited_gap = not original.is_locked and saved.is_code and bool(saved.source.strip())
        if original.is_answer or original.role == "prose" or is_edited_gap:
            cell.source = saved.source
            return [cell]
        if text_digest(saved.source) == original.digest:
            return [cell]
        cell.was_edited = True
        added = Cell(_added_code(saved.source, original), True, saved.position)
        if not added.source:
            return [cell]
        return [added, cell] if original.role == "check" else [cell, added]


def _labels(handout: Handout, saved_cells: list[SavedCell]) -> dict[SavedCell, HandoutCell]:
    """Say which cell of the hand-out each saved cell is or was copied from: by its ids, or else its text."""
    by_grade_id = {cell.grade_id: cell for cell in handout.cells if cell.grade_id}
    by_cell_id = {cell.cell_id: cell for cell in handout.cells if cell.cell_id}
    labels = {}
    last_place = -1
    for cell in saved_cells:
        label = by_grade_id.get(cell.grade_id or "") or by_cell_id.get(cell.cell_id or "")
        if label is None and cell.source.strip():
            digest = text_digest(cell.source)
            same_text = [original for original in handout.cells if original.digest == digest]
            further_down = [original for original in same_text if original.place > last_place]
            label = next(iter(further_down + same_text), None)
        if label:
            labels[cell] = label
            last_place = label.place
    return labels


def _is_spare(cell: SavedCell, label: HandoutCell | None) -> bool:
    """Whether grading leaves a cell out. It does run an unchanged copy of a setup cell."""
    if not cell.source.strip():
        return True
    return label is not None and label.role != "setup" and text_digest(cell.source) == label.digest


def _added_code(source: str, original: HandoutCell) -> str:
    """Return what grading keeps of the code that a student added to a locked cell."""
    given = {ast.dump(statement) for statement in statements_in(original.source)}
    given_names = names_bound_in(original.source)
    kept = []
    for statement in statements_in(source):
        if ast.dump(statement) in given or given_names.intersection(names_bound_by(statement)):
            continue
        is_helper = isinstance(statement, (*DEFINITIONS, *IMPORTS))
        if is_helper or (original.role == "setup" and not isinstance(statement, ast.Assert)):
            kept.append(ast.unparse(statement))
    return "\n".join(kept)
