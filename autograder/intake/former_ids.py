"""Answer cells of a hand-out that went out before the staff renamed or renumbered its questions.

Such a cell has a grade id that the plan lacks, or that is now another question's. It is known by Jupyter's
own cell id or, where the notebook has none, by the fixed cell that stands above it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from autograder.intake.notebook import RawCell
from autograder.intake.outline import Outline, Slot, unspaced


def with_todays_ids(outline: Outline, cells: Sequence[RawCell]) -> Sequence[RawCell]:
    """`cells`, with the grade id of each answer as the plan has it now."""
    slots = dict(_by_cell_id(outline, cells)) or _by_place(outline, cells)
    new_ids = {cells[at].grade_id: slot.cell.grade_id for at, slot in slots.items()}
    if all(old == new for old, new in new_ids.items()):
        return cells
    # A deleted question's answer must not pass for that of the question which got its id.
    deleted = {new: f"{new} (deleted)" for new in new_ids.values()}
    new_ids = deleted | new_ids
    return [replace(cell, grade_id=new_ids.get(cell.grade_id, cell.grade_id)) for cell in cells]


def _is_answer(cell: RawCell) -> bool:
    return bool(cell.grade_id) and not cell.locked


def _by_cell_id(outline: Outline, cells: Sequence[RawCell]) -> Iterator[tuple[int, Slot]]:
    """Nothing if an editor has numbered the cells afresh, which can give one the id of another."""
    found = [(at, outline.by_cell_id.get(cell.cell_id or "")) for at, cell in enumerate(cells)]
    known = [(at, slot) for at, slot in found if slot]
    is_shifted = any(slot.is_answer != _is_answer(cells[at]) for at, slot in known if slot.cell.grade_id)
    if not is_shifted:
        yield from ((at, slot) for at, slot in known if slot.is_answer)


def _by_place(outline: Outline, cells: Sequence[RawCell]) -> dict[int, Slot]:
    """Nothing if the notebook has just the plan's ids: it is then the student who has moved a cell."""
    ids = {cell.grade_id for cell in cells if _is_answer(cell)}
    planned = {slot.cell.grade_id for slot in outline.answers}
    slots: dict[int, Slot] = {}
    for at, cell in enumerate(cells) if ids != planned else ():
        match outline.by_form.get(unspaced(cell.source)):
            case [above] if not above.is_answer and cell.source.strip():
                expected = list(takewhile(lambda slot: slot.is_answer, outline.slots[above.index + 1 :]))
                found = list(takewhile(_is_answer, cells[at + 1 :]))
                is_distinct = len({one.grade_id for one in found}) == len(found)
                if is_distinct and [c.cell_type for c in found] == [s.cell.cell_type for s in expected]:
                    slots |= dict(enumerate(expected, at + 1))
    # One known id in another's place is likelier to be a cell that the student has copied or moved there.
    misplaced = [at for at, slot in slots.items() if cells[at].grade_id != slot.cell.grade_id]
    is_unambiguous = len({cells[at].grade_id for at in slots}) == len(slots)
    return slots if is_unambiguous and (len(misplaced) > 1 or not ids <= planned) else {}
