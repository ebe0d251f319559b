"""Put a student's cells into the plan's order: see docs/damaged-notebooks.md for the rules."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from autograder.analysis.statements import code_of
from autograder.intake import notebook_order as standing
from autograder.intake.cells import cells_of
from autograder.intake.coded_answers import place_coded
from autograder.intake.experiments import end_experiments
from autograder.intake.former_ids import with_todays_ids
from autograder.intake.matching import ALIKE, likeness, match, match_intact
from autograder.intake.notebook import RawCell
from autograder.intake.outline import Outline, Slot, outline_of
from autograder.intake.pieces import Piece
from autograder.intake.restoring import restore
from autograder.intake.running_order import MOST_STEPS, RunningOrder, TooTangled
from autograder.intake.stubs import code_to_run
from autograder.intake.withheld import has_second_try
from autograder.intake.written_answers import place_written
from autograder.model import Cell, PlanNotebook, Role
from autograder.notes import Note, Notes


@dataclass(frozen=True)
class Evidence:
    """The signs that a notebook is, or is not, the one that was handed out."""

    recognised: int  # cells whose text is the plan's
    recognised_questions: int  # those of them that only this assignment would have
    foreign: int  # cells that nbgrader released, but not for this plan


@dataclass(frozen=True)
class Alignment:
    cells: tuple[Cell, ...]
    notes: tuple[Note, ...]
    evidence: Evidence
    pieces: tuple[Piece, ...]
    is_intact: bool = False
    is_guess: bool = False  # a cell was taken for a newer answer by its content alone
    only_moves_withheld_tests: bool = False  # as against the likelier reading

    @cached_property
    def answered(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.is_answered]

    @cached_property
    def work(self) -> tuple[object, ...]:
        """Equal for two notebooks that differ in nothing that could change a score."""
        work: list[object] = []
        for piece in self.pieces:
            if piece.is_students and piece.is_code and piece.code.parses:
                work += [s.key for s in piece.statements if s.touches or piece in self.answered]
            elif piece in self.answered:
                work.append(piece.form)
        return tuple(work)


def align(notebook: PlanNotebook, cells: Sequence[RawCell], as_it_stands: bool = False) -> Alignment:
    """Repairs follow the student's latest work. With `as_it_stands`, they only fill gaps."""
    outline, notes = outline_of(notebook), Notes()
    cells = with_todays_ids(outline, cells)
    if intact := match_intact(outline, cells):
        return _intact(outline, intact)
    matched = match(outline, cells, notes)
    evidence, tests = _evidence(outline, matched), standing.places_of_tests(matched, as_it_stands)
    if as_it_stands:
        matched = standing.leave_in_place(matched)
    order = RunningOrder(outline, *restore(outline, matched, notes, as_it_stands), notes, as_it_stands)
    if notes or not all(map(_is_settled, order.pieces)):
        _place_answers(order, tests)
    aligned = cells_of(order.pieces, code_to_run(order.pieces, as_it_stands, notes), most_own=len(cells))
    return Alignment(aligned, tuple(notes), evidence, tuple(order.pieces), is_guess=order.is_guess)


def alignments(notebook: PlanNotebook, cells: Sequence[RawCell], repaired: Alignment) -> list[Alignment]:
    """`repaired`, and the notebook as it stands if the tests would meet other code there. Likelier first."""
    is_unclear = any(cell.blank for cell in repaired.cells) or _has_code_above_withheld_test(repaired)
    if repaired.is_intact or not (repaired.notes or is_unclear):
        return [repaired]
    other = align(notebook, cells, as_it_stands=True)
    # Doubts are about the notebook, so they hold whichever reading counts.
    doubts = (note for note in repaired.notes if note.needs_person)
    other = replace(other, notes=(*(note for note in other.notes if not note.needs_person), *doubts))
    if _without_withheld_tests(other) == _without_withheld_tests(repaired):
        other = replace(other, only_moves_withheld_tests=not has_second_try(other.pieces))
    both = [other, repaired] if repaired.is_guess else [repaired, other]
    return both[:1] if _tested_code(other) == _tested_code(repaired) else both


def _without_withheld_tests(alignment: Alignment) -> list[Cell]:
    slots = (piece.slot for piece in alignment.pieces if piece.slot)
    withheld = {slot.index for slot in slots if slot.cell.is_withheld}
    return [cell for cell in alignment.cells if cell.plan_index not in withheld]


def _has_code_above_withheld_test(alignment: Alignment) -> bool:
    code = [piece for piece in alignment.pieces if piece.is_code]
    return any(above.is_own and below.slot and below.slot.cell.is_withheld for above, below in pairwise(code))


def _tested_code(alignment: Alignment) -> list[object]:
    """What runs up to the last test, less what changes nothing, such as a second `import math`."""
    steps: list[object] = []
    tested, bound_by = 0, dict[str, object]()
    for cell in alignment.cells:
        if cell.role is Role.TEST:
            steps.append(cell.plan_index)
            tested = len(steps)
        elif cell.cell_type == "code":
            code, keys = code_of(cell.to_run), []
            for s in code.statements:
                if not (s.is_import or s.is_definition) or any(bound_by.get(n) != s.key for n in s.binds):
                    keys.append(s.key)
                bound_by |= dict.fromkeys(s.binds, s.key)
            steps += [keys] if keys else []
    return steps[:tested]


def _intact(outline: Outline, matched: list[Piece]) -> Alignment:
    """Every cell stays as it is, and there is nothing to say."""
    evidence, unsaid = _evidence(outline, matched), Notes()
    order = RunningOrder(outline, *restore(outline, matched, unsaid, True), unsaid, as_it_stands=True)
    runs = code_to_run(order.pieces, True, unsaid)
    with suppress(TooTangled):
        standing.share_answers(order, runs)
    return Alignment(cells_of(order.pieces, runs), (), evidence, tuple(order.pieces), is_intact=True)


def _is_settled(piece: Piece) -> bool:
    """Whether a cell is the staff's, or an answer that stands in its place and is complete."""
    if piece.slot and piece.slot.is_answer:
        return not piece.blank and (not piece.slot.names or piece.slot.names <= piece.defines)
    return not piece.is_students


def _place_answers(order: RunningOrder, tests: dict[Slot, float]) -> None:
    try:
        if order.as_it_stands:
            standing.hold_back(order)
            standing.run_foreign_cells(order)
        for slot in order.outline.answers:
            (place_coded if slot.is_code else place_written)(order, slot)
        for slot, position in tests.items():
            standing.catch_up(order, slot, position)
        if order.as_it_stands:
            end_experiments(order)
    except TooTangled:
        order.notes.flag_for_review(
            "too_tangled",
            f"Sorting out the notebook's cells took more than the limit of {MOST_STEPS:,} steps. "
            "An answer that stands outside its answer cell may have been missed.",
        )


def _evidence(outline: Outline, pieces: list[Piece]) -> Evidence:
    recognised = questions = foreign = 0
    for piece in pieces:
        slot = piece.slot
        if slot and slot.is_answer:
            questions += piece.label is slot and bool(piece.defines & slot.names)
        elif slot in outline.gaps:
            continue  # its text is the student's to change, so it shows nothing
        elif slot and piece.form and likeness(piece, slot) >= ALIKE:
            recognised += 1
            questions += slot.is_test and piece.form in slot.forms and bool(slot.code.statements)
        else:
            foreign += piece.locked and piece.as_released and piece.form not in outline.by_form
    return Evidence(recognised, questions, foreign)
