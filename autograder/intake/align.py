"""Putting a student's cells into the source's order. docs/damaged-notebooks.md has the rules.

`align` runs the stages that the package's docstring lists. Some damage can be repaired in two ways, as when a
changed copy of an answer stands below its test:

    as handed in        following the latest work      in notebook order
    the answer          the answer                     the answer
    its test            the copy                       its test
    the copy            its test                       the copy

So `alignments` offers both where the tests would meet different code, and the checker grades each.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from autograder.analysis.statements import cached_code
from autograder.intake.aligned_cells import to_aligned_cells
from autograder.intake.coded_answers import place_coded_answer
from autograder.intake.comparing import SIMILAR, similarity
from autograder.intake.experiments import undo_experiments
from autograder.intake.former_ids import with_current_ids
from autograder.intake.matching import match_cells, match_intact
from autograder.intake.moved_tests import (
    positions_of_copied_tests,
    positions_of_moved_tests,
    run_code_above_test,
)
from autograder.intake.notebook import RawCell
from autograder.intake.notebook_order import leave_answers_in_place, protect_student_names, run_foreign_cells
from autograder.intake.restoring import restore
from autograder.intake.running_order import MAX_STEPS, RunningOrder, TooManySteps
from autograder.intake.shared_answers import share_answers
from autograder.intake.source_index import SourceCell, SourceIndex, index_of
from autograder.intake.stubs import code_to_run
from autograder.intake.submitted_cell import SubmittedCell
from autograder.intake.withheld import is_overwritten_below_withheld_test
from autograder.intake.written_answers import place_written_answer
from autograder.model import Cell, PlanNotebook, Role
from autograder.notes import Note, Notes


@dataclass(frozen=True)
class Evidence:
    """The signs that a notebook is, or is not, the one that was handed out."""

    recognised: int  # the staff's cells that have about the source's text
    recognised_questions: int  # tests and answers that only this assignment would have
    foreign: int  # cells that nbgrader released, but not for this plan


@dataclass(frozen=True)
class Alignment:
    """One way to read a student's notebook as a notebook of the plan."""

    cells: tuple[Cell, ...]
    notes: tuple[Note, ...]
    evidence: Evidence
    submitted_cells: tuple[SubmittedCell, ...]  # from which `cells` were made, in running order
    is_intact: bool = False
    is_guess: bool = False  # a cell was taken for a newer answer by its content alone
    only_moves_withheld_tests: bool = False  # as against the other alignment

    @cached_property
    def answered(self) -> list[SubmittedCell]:
        """The cells that hold an answer."""
        return [cell for cell in self.submitted_cells if cell.is_answered]

    @cached_property
    def work(self) -> tuple[object, ...]:
        """A value that is equal for two notebooks which differ in nothing that could change a score."""
        work: list[object] = []
        for cell in self.submitted_cells:
            is_answer = cell in self.answered
            if cell.has_student_text and cell.is_code and cell.code.parses:
                work += [statement.key for statement in cell.statements if is_answer or statement.touches]
            elif is_answer:
                work.append(cell.bare_text)
        return tuple(work)


def align(notebook: PlanNotebook, raw_cells: Sequence[RawCell], in_notebook_order: bool = False) -> Alignment:
    """Align a student's cells to a notebook of the plan.

    Repairs follow the student's latest work. With `in_notebook_order` they only fill gaps, and overrule
    nothing that Jupyter would have run.
    """
    index = index_of(notebook)
    raw_cells = with_current_ids(index, raw_cells)
    if intact_cells := match_intact(index, raw_cells):
        return _align_intact(index, intact_cells)

    notes = Notes()
    cells = match_cells(index, raw_cells, notes)
    evidence = _evidence(index, cells)
    if in_notebook_order:
        test_positions = positions_of_moved_tests(cells)
        cells = leave_answers_in_place(cells)
    else:
        test_positions = positions_of_copied_tests(cells)

    layout = restore(index, cells, notes, in_notebook_order)
    order = RunningOrder(index, layout, notes, in_notebook_order)
    if notes or any(_may_need_placing(cell) for cell in order.cells):
        _place_answers(order, test_positions)

    code = code_to_run(order.cells, in_notebook_order, notes)
    aligned = to_aligned_cells(order.cells, code, max_own_cells=len(raw_cells))
    return Alignment(aligned, tuple(notes), evidence, tuple(order.cells), is_guess=order.is_guess)


def _align_intact(index: SourceIndex, cells: list[SubmittedCell]) -> Alignment:
    """Align an intact notebook. Every cell stays as it is, and there is nothing to say."""
    evidence = _evidence(index, cells)
    discarded_notes = Notes()
    layout = restore(index, cells, discarded_notes, in_notebook_order=True)
    order = RunningOrder(index, layout, discarded_notes, in_notebook_order=True)
    code = code_to_run(order.cells, in_notebook_order=True, notes=discarded_notes)
    with suppress(TooManySteps):
        share_answers(order, code)
    return Alignment(to_aligned_cells(order.cells, code), (), evidence, tuple(order.cells), is_intact=True)


def _may_need_placing(cell: SubmittedCell) -> bool:
    """Whether a cell is an answer that is blank or incomplete, or holds the student's text elsewhere."""
    answer = cell.matched_to
    if not (answer and answer.is_answer):
        return cell.has_student_text
    if cell.is_blank:
        return True
    return bool(answer.answer_names) and not answer.answer_names <= cell.answered_names


def _place_answers(order: RunningOrder, test_positions: dict[SourceCell, int]) -> None:
    """Make each answer run before its tests. `test_positions` say where the student ran the tests."""
    try:
        if order.in_notebook_order:
            protect_student_names(order)
            run_foreign_cells(order)
        for answer in order.index.answers:
            if answer.is_code:
                place_coded_answer(order, answer)
            else:
                place_written_answer(order, answer)
        for test, position in test_positions.items():
            run_code_above_test(order, test, position)
        if order.in_notebook_order:
            undo_experiments(order)
    except TooManySteps:
        order.notes.flag_for_review(
            "too_tangled",
            f"Sorting out the notebook's cells took more than the limit of {MAX_STEPS:,} steps. "
            "An answer that stands outside its answer cell may have been missed.",
        )


def _evidence(index: SourceIndex, cells: list[SubmittedCell]) -> Evidence:
    """Count the signs of where a notebook comes from, among cells that are matched but not yet repaired."""
    recognised = 0
    recognised_questions = 0
    foreign = 0
    for cell in cells:
        source_cell = cell.matched_to
        if source_cell and source_cell.is_answer:
            if cell.labelled_as is source_cell and cell.answered_names & source_cell.answer_names:
                recognised_questions += 1
        elif source_cell in index.gaps:
            continue  # its text is the student's to change, so it shows nothing
        elif source_cell and cell.bare_text and similarity(cell, source_cell) >= SIMILAR:
            recognised += 1
            if (
                source_cell.is_test
                and cell.bare_text in source_cell.bare_texts
                and source_cell.code.statements
            ):
                recognised_questions += 1
        elif cell.locked and cell.as_released and cell.bare_text not in index.by_bare_text:
            foreign += 1
    return Evidence(recognised, recognised_questions, foreign)


def alignments(
    notebook: PlanNotebook, raw_cells: Sequence[RawCell], latest_work: Alignment
) -> list[Alignment]:
    """Return the one or two alignments to grade, the likelier first.

    `latest_work` is what `align` gave for these cells. The alignment in notebook order comes too if the tests
    would meet other code there.
    """
    if not _may_differ_in_notebook_order(latest_work):
        return [latest_work]
    in_order = align(notebook, raw_cells, in_notebook_order=True)

    # Doubts are about the notebook, so they hold whichever alignment counts.
    repairs = [note for note in in_order.notes if not note.needs_person]
    doubts = [note for note in latest_work.notes if note.needs_person]
    in_order = replace(in_order, notes=(*repairs, *doubts))
    if _without_withheld_tests(in_order) == _without_withheld_tests(latest_work):
        is_overwritten = is_overwritten_below_withheld_test(in_order.submitted_cells)
        in_order = replace(in_order, only_moves_withheld_tests=not is_overwritten)

    likelier, other = (in_order, latest_work) if latest_work.is_guess else (latest_work, in_order)
    if _tested_code(likelier) == _tested_code(other):
        return [likelier]
    return [likelier, other]


def _may_differ_in_notebook_order(alignment: Alignment) -> bool:
    """Whether there was a repair, a blank answer, or the student's own code right above a withheld test."""
    if alignment.is_intact:
        return False
    if alignment.notes or any(cell.blank for cell in alignment.cells):
        return True
    code_cells = [cell for cell in alignment.submitted_cells if cell.is_code]
    return any(
        above.is_own and below.matched_to and below.matched_to.is_withheld
        for above, below in pairwise(code_cells)
    )


def _without_withheld_tests(alignment: Alignment) -> list[Cell]:
    source_cells = [cell.matched_to for cell in alignment.submitted_cells if cell.matched_to]
    withheld = {source_cell.index for source_cell in source_cells if source_cell.is_withheld}
    return [cell for cell in alignment.cells if cell.plan_index not in withheld]


def _tested_code(alignment: Alignment) -> list[object]:
    """Return what runs up to the last test, less what changes nothing, such as a second `import math`.

    A test stands in the list as its index in the plan, and any other cell as the keys of its statements.
    """
    steps: list[object] = []
    tested_length = 0
    last_bindings: dict[str, object] = {}  # the key of the last statement to bind each name
    for cell in alignment.cells:
        if cell.role is Role.TEST:
            steps.append(cell.plan_index)
            tested_length = len(steps)
        elif cell.cell_type == "code":
            keys = []
            for statement in cached_code(cell.to_run).statements:
                is_repeatable = statement.is_import or statement.is_definition
                is_in_force = all(last_bindings.get(name) == statement.key for name in statement.binds)
                if not (is_repeatable and is_in_force):
                    keys.append(statement.key)
                last_bindings.update(dict.fromkeys(statement.binds, statement.key))
            if keys:
                steps.append(keys)
    return steps[:tested_length]
