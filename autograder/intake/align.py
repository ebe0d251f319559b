"""Put a student's cells into the plan's order: see docs/damaged-notebooks.md for the rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from autograder.intake.coded_answers import place_coded
from autograder.intake.matching import ALIKE, likeness, match
from autograder.intake.notebook import RawCell
from autograder.intake.outline import Outline, outline_of
from autograder.intake.pieces import Piece
from autograder.intake.restoring import restore
from autograder.intake.running_order import MOST_STEPS, RunningOrder, TooTangled
from autograder.intake.stubs import code_to_run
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

    @cached_property
    def answered(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.slot and piece.slot.is_answer and not piece.blank]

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


def align(notebook: PlanNotebook, cells: Sequence[RawCell]) -> Alignment:
    outline, notes = outline_of(notebook), Notes()
    matched = match(outline, cells, notes)
    evidence = _evidence(outline, matched)
    order = RunningOrder(outline, *restore(outline, matched, notes), notes)
    if notes or not all(map(_is_settled, order.pieces)):
        _place_answers(order)

    runs = code_to_run(order.pieces, notes)
    aligned = tuple(cell for piece in order.pieces if (cell := _cell(piece, runs.get(piece))))
    return Alignment(aligned, tuple(notes), evidence, tuple(order.pieces))


def _is_settled(piece: Piece) -> bool:
    """Whether a cell is the staff's, or an answer that stands in its place and is complete."""
    if piece.slot and piece.slot.is_answer:
        return not piece.blank and (not piece.slot.names or piece.slot.names <= piece.defines)
    return not piece.is_students


def _place_answers(order: RunningOrder) -> None:
    try:
        for slot in order.outline.answers:
            (place_coded if slot.is_code else place_written)(order, slot)
    except TooTangled:
        order.notes.doubt(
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
        elif slot and piece.form and likeness(piece, slot) >= ALIKE:
            recognised += 1
            questions += slot.is_test and piece.form in slot.forms and bool(slot.code.statements)
        else:
            foreign += piece.locked and piece.as_released and piece.form not in outline.by_form
    return Evidence(recognised, questions, foreign)


def _cell(piece: Piece, runs: str | None) -> Cell | None:
    if slot := piece.slot:
        return Cell(
            slot.cell.role, piece.cell_type, piece.source, slot.index, piece.blank, runs, piece.attachments
        )
    if piece.stub_of:  # the answer stands in another cell, which may need what the stub gave
        return Cell(Role.OWN, "code", runs) if runs else None
    return Cell(Role.OWN, piece.cell_type, piece.source, runs=runs, attachments=piece.attachments)
