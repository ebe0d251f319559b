"""Put a student's cells into the plan's order."""

from collections.abc import Sequence

from autograder.intake.notebook import RawCell
from autograder.model import Cell, PlanNotebook, Role


def align(plan: PlanNotebook, cells: Sequence[RawCell]) -> tuple[Cell, ...]:
    places = {cell.grade_id: index for index, cell in enumerate(plan.cells) if cell.grade_id}
    released = {cell.released: index for index, cell in enumerate(plan.cells)}
    texts, own, last = {}, {}, -1
    for cell in cells:
        index = places.get(cell.grade_id or "", released.get(cell.source))
        if index is None:
            own.setdefault(last, []).append(Cell(Role.OWN, cell.cell_type, cell.source))
        else:
            texts[index], last = cell.source, index
    aligned = own.get(-1, [])
    for index, planned in enumerate(plan.cells):
        text = texts.get(index, planned.released) if planned.role is Role.ANSWER else planned.released
        blank = planned.role is Role.ANSWER and text == planned.released
        aligned += [
            Cell(planned.role, planned.cell_type, text, index, blank, "" if blank else None),
            *own.get(index, []),
        ]
    return tuple(aligned)
