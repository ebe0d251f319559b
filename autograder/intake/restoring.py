"""Lay the matched cells out in the plan's order, with the staff's text restored and the student's kept."""

from autograder.analysis.statements import Statement, needed_for
from autograder.intake.matching import ALIKE, is_stub, likeness
from autograder.intake.outline import Outline, Slot, unspaced, vocabulary
from autograder.intake.pieces import Piece, restored
from autograder.intake.withheld import above_withheld_tests, with_scratch_cells_as_own
from autograder.model import Role
from autograder.notes import Notes, listed


def restore(
    outline: Outline, pieces: list[Piece], notes: Notes, as_it_stands: bool
) -> tuple[list[Piece], list[Piece]]:
    """The cells to run, and a reserve: code of other hand-outs, to run only if an answer needs it."""
    pieces = list(with_scratch_cells_as_own(pieces))
    holders = {piece.slot: piece for piece in pieces if piece.slot}
    _note_changes(outline, holders, notes)
    reserve: list[Piece] = []
    runs: list[tuple[list[Piece], int, int]] = []  # own cells, with the range of missing slots around them
    pending: list[Piece] = []
    start = 0
    for piece in pieces:
        if piece.slot is None:
            pending += _own(piece, reserve, notes)
        elif piece.in_order and piece.slot:
            runs.append((pending, start, piece.slot.index))
            pending, start = [], piece.slot.index + 1
    runs.append((pending, start, len(outline.slots)))

    own: dict[int, list[Piece]] = {}  # by the index of the slot that they precede
    never_shown: set[Slot] = set()  # withheld tests whose place among the student's cells is settled
    for cells, start, end in runs:
        missing = [slot for slot in outline.slots[start:end] if not _is_empty(slot)]
        if missing and all(slot.cell.is_withheld and slot not in holders for slot in missing):
            never_shown.update(missing)
            count = above_withheld_tests(cells, _above(missing[0], holders), as_it_stands)
            own[missing[0].index], own[end] = cells[:count], cells[count:]
        else:
            own[_place(outline, start, end)] = cells

    order = []
    for slot in outline.slots:
        order += own.get(slot.index, [])
        if slot not in holders:
            order.append(restored(outline, slot, in_order=slot in never_shown))
        elif slot.is_answer:
            order.append(_answer(holders[slot], slot, notes))
        else:
            order += _given(holders[slot], slot, reserve, notes)
    return order + own.get(len(outline.slots), []), reserve


def _is_empty(slot: Slot) -> bool:
    """Such a cell is dropped as a notebook is read, so it is never missed."""
    return not (slot.cell.grade_id or slot.cell.released.strip())


def _above(test: Slot, holders: dict[Slot, Piece]) -> list[Piece]:
    """The student's answer cells and the setup cells that run before a test."""
    return [piece for slot, piece in holders.items() if slot.index < test.index and not slot.is_test]


def _place(outline: Outline, start: int, end: int) -> int:
    """Own cells go below the missing cells around them, which they may need, but above a missing answer."""
    return next((slot.index for slot in outline.slots[start:end] if slot.is_answer), end)


def _note_changes(outline: Outline, holders: dict[Slot, Piece], notes: Notes) -> None:
    absent = [slot for slot in outline.slots if slot not in holders]
    absent = [slot for slot in absent if not (slot.is_answer or slot.cell.is_withheld)]
    if missing := [_name(slot) for slot in absent if not _is_empty(slot)]:
        text = f"Missing cells (deleted, or newer than this copy) were restored: {listed(missing)}."
        notes.note("cell_restored", text)
    if moved := [_name(slot) for slot, piece in holders.items() if not piece.in_order]:
        notes.note("cell_restored", f"Cells that had been moved were put back: {listed(moved)}.")


def _name(slot: Slot) -> str:
    return slot.cell.grade_id or f"cell {slot.index + 1}"


def _answer(piece: Piece, slot: Slot, notes: Notes) -> Piece:
    if piece.cell_type != slot.cell.cell_type:
        text = f"The answer cell of {slot.title} was turned back from {piece.cell_type} into its own type."
        notes.note("cell_retyped", text)
    if is_stub(piece, slot):
        stub = restored(piece.outline, slot, piece.position, piece.in_order)
        # Where a person marks the code, a comment can be the answer.
        comments = slot.is_code and not piece.as_released and piece.form not in slot.forms
        if comments and slot.cell.points is not None and vocabulary(piece.source) - slot.vocabulary:
            stub.source, stub.blank = piece.source, False
        return stub
    if slot.is_code:
        piece.become_code()
    else:
        piece.cell_type = slot.cell.cell_type
    return piece


def _given(piece: Piece, slot: Slot, reserve: list[Piece], notes: Notes) -> list[Piece]:
    original = restored(piece.outline, slot, piece.position, piece.in_order)
    original.was_text = retyped = piece.cell_type != slot.cell.cell_type
    if retyped:
        text = f"The cell {_name(slot)} was turned back from {piece.cell_type} into its own type."
        notes.note("cell_retyped", text)
    if piece.form in slot.forms:
        return [original]
    if slot.is_editable and piece.form and not retyped:
        piece.attachments = piece.attachments | slot.cell.attachments
        return [piece]
    if slot.is_editable and piece.form and likeness(piece, slot) < ALIKE:
        piece.slot = None
        return [original, piece]

    if piece.as_released:
        text = "Cells from another version of the hand-out were replaced by the current ones."
        notes.note("foreign_cell", text)
        reserve.append(piece.excerpt(piece.statements))
        return [original]
    notes.note("cell_restored", f"The cell {_name(slot)} had been edited, and was restored.")
    added = _added(piece, slot, reserve)
    for extra in added:
        extra.cut_from = slot
    return [*added, original] if slot.is_test else [original, *added]


def _own(piece: Piece, reserve: list[Piece], notes: Notes) -> list[Piece]:
    """What is left of a cell that holds no slot, once the staff's text is taken out of it."""
    outline, label = piece.outline, piece.label
    same = outline.by_form.get(piece.form, [])
    if not piece.form:
        return []
    if any(slot.is_answer for slot in same) or _is_stale_stub(piece):
        notes.note("cell_copied", "A spare copy of an unanswered cell was left out.")
        if given := [s for s in piece.statements if outline.is_assumed(s) and not outline.is_placeholder(s)]:
            reserve.append(piece.excerpt(given))
        return []
    if label:
        notes.note("cell_copied", f"The cell {_name(label)} had been copied or split.")
    if same:
        if piece.is_code and same[0].is_code and same[0].cell.role is Role.GIVEN:
            return [piece]  # running setup again may be what the student meant
        notes.note("cell_copied", f"The cell {_name(same[0])} had been copied or split.")
        return []
    if piece.locked and piece.as_released:
        reserve.append(piece.excerpt(piece.statements))
        reserve[-1].locked = True
        return []
    if (source := piece.cut_from) and not source.is_editable and not label:
        notes.note("cell_restored", f"The cell {_name(source)} had been edited, and was restored.")
        if piece.is_code and piece.code.parses and not piece.defines:
            return _excerpts(piece, [s for s in piece.statements if not _rebinds(s, source)])
    if label and label.is_test and piece.is_code and piece.code.parses:
        added = [statement for statement in piece.statements if not label.holds(statement)]
        keep = {*added, *needed_for(piece.statements, {name for s in added for name in s.uses})}
        return _excerpts(piece, [statement for statement in piece.statements if statement in keep])
    return [piece]


def _is_stale_stub(piece: Piece) -> bool:
    if piece.label and piece.label.is_answer and not piece.label.is_code:
        return is_stub(piece, piece.label)
    placeholders = piece.is_code and any(map(piece.outline.is_placeholder, piece.code.statements))
    return placeholders and (not piece.work or (piece.as_released and not piece.locked))


def _added(piece: Piece, slot: Slot, reserve: list[Piece]) -> list[Piece]:
    """What the student added to a locked cell."""
    if not (slot.is_code and piece.code.parses):
        lines = [line for line in piece.source.split("\n") if not _is_given(line, slot)]
        piece = Piece(piece.outline, piece.cell_type, "\n".join(lines).strip("\n"), piece.position)
        if not (slot.is_code and piece.code.parses):
            return [piece] if piece.form else []
    statements = piece.code.statements
    added = [statement for statement in statements if not slot.holds(statement)]
    if piece.defines:
        answer = set(needed_for(statements, piece.defines))
        others = {s for s in added if not (s.is_check or _rebinds(s, slot))}
        keep = others | {s for s in answer if slot.is_test or s.binds & piece.defines}
        return _excerpts(piece, [s for s in statements if s in keep and not s.is_check], whole=False)
    added = [statement for statement in added if not (statement.is_check or _rebinds(statement, slot))]
    if slot.is_test:
        # Anything else is likelier to be a changed check than a helper.
        reserve.append(piece.excerpt([s for s in added if not (s.is_import or s.is_definition)]))
        added = [statement for statement in added if statement.is_import or statement.is_definition]
    return _excerpts(piece, added, whole=False)


def _is_given(line: str, slot: Slot) -> bool:
    """A line of prose may have had its quotes and dashes changed."""
    form = unspaced(line)
    return bool(form) and (form in slot.lines or (not slot.is_code and vocabulary(line) <= slot.vocabulary))


def _rebinds(statement: Statement, slot: Slot) -> bool:
    if statement.is_import and statement.text.startswith("import ") and " as " not in statement.text:
        return not statement.binds.isdisjoint(slot.binds - slot.imported)  # `import a.b` beside `import a`
    return bool((statement.binds & slot.binds) - {"*"} or statement.touches & (slot.binds - slot.imported))


def _excerpts(piece: Piece, statements: list[Statement], whole: bool = True) -> list[Piece]:
    if not statements:
        return []
    return [piece if whole and statements == piece.statements else piece.excerpt(statements)]
