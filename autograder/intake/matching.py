"""Which of a student's cells is which cell of the plan: by metadata, cell id, content and position."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from itertools import accumulate

from autograder.intake.notebook import RawCell
from autograder.intake.outline import Outline, Slot, keys_of, unspaced, vocabulary
from autograder.intake.pieces import Piece
from autograder.notes import Notes

ALIKE = 0.6  # the share of words in common from which a cell counts as an edit of another
NEARLY_SAME = 0.85
SHORTEST_MERGED = 20  # characters; a shorter text turns up inside other cells by chance


class Claim(IntEnum):
    """How good a cell's claim to a slot is. Only the best claims compete, by position."""

    CONTENT = 1
    LABEL = 2
    LABEL_AND_STUB = 3
    LABEL_AND_ATTEMPT = 4
    PROVEN = 5


def match(outline: Outline, cells: Sequence[RawCell], notes: Notes) -> list[Piece]:
    """The cells in the student's order, each with the slot that it holds, if any."""
    pieces = _unmerged(outline, _labelled(outline, cells, notes), notes)
    options: dict[Piece, list[Slot]] = {piece: [] for piece in pieces}
    claims = _claims(outline, pieces)
    for slot, claimants in claims.items():
        for piece in claimants:
            options[piece].append(slot)
    tentative = set()
    for piece, slot, sure in _guesses(outline, [p for p in pieces if not options[p] and not p.label], claims):
        options[piece].append(slot)
        if not sure:
            tentative.add(piece)

    for piece, slot in _longest_run(options):
        piece.slot, piece.in_order = slot, True
    taken = {piece.slot for piece in pieces}
    for piece in pieces:
        if piece.slot is None and piece not in tentative:
            free = (s for s in options[piece] if s not in taken and (piece.label or not s.is_answer))
            piece.slot = next(free, None)
            taken.add(piece.slot)
    if any(piece.label for piece in pieces):
        for slot in (p.slot for p in pieces if p.slot and p.slot.is_answer and not p.label):
            text = f"The answer cell of {slot.title} was gone, and the cell in its place was graded."
            notes.note("answer_moved", text)
    for piece in pieces:
        piece.reconsider()
    return pieces


def match_intact(outline: Outline, cells: Sequence[RawCell]) -> list[Piece] | None:
    """The same where the cells are the hand-out's and only answers were typed, whatever those hold."""
    slots = [slot for slot in outline.slots if slot.cell.grade_id or slot.cell.released.strip()]
    if len(slots) != len(cells):
        slots = [slot for slot in slots if not slot.cell.is_withheld]
    if len(slots) != len(cells):
        return None
    pieces = []
    for position, (cell, slot) in enumerate(zip(cells, slots, strict=True)):
        given = slot.cell
        piece = Piece(outline, cell.cell_type, cell.source, position, slot, slot, in_order=True)
        piece.as_released, piece.attachments = cell.as_released, cell.attachments
        is_same = (cell.cell_type, cell.grade_id) == (given.cell_type, given.grade_id)
        if not (is_same and given.cell_id in (None, cell.cell_id)):
            return None
        if not (slot.is_answer or piece.form in slot.forms):
            return None
        pieces.append(piece)
    return pieces


def likeness(piece: Piece, slot: Slot) -> float:
    return 1.0 if piece.form in slot.forms else _overlap(vocabulary(piece.source), slot.vocabulary)


def is_like(piece: Piece, other: Piece) -> bool:
    return _overlap(vocabulary(piece.source), vocabulary(other.source)) >= ALIKE


def is_stub(piece: Piece, slot: Slot) -> bool:
    """Whether a cell holds no more of an answer than the stub of `slot` does."""
    if piece.source == slot.cell.released or not piece.form:
        return True
    if not slot.is_code:
        # The checksum tells the stub of an older hand-out.
        lines = {unspaced(line) for line in piece.source.split("\n")} - {""}
        return piece.form in slot.forms or (piece.as_released and not lines.isdisjoint(slot.lines))
    if piece.form in slot.forms and not (piece.code.parses and slot.cell.released.isascii()):
        return True
    if not piece.code.parses:
        return False
    statements = piece.code.statements
    outdated = piece.as_released and any(statement.is_unwritten for statement in statements)
    # A test's lines are no answer where the test was merged in. One of them alone may be the whole answer.
    rest = [s for s in statements if not piece.outline.is_placeholder(s)]
    merged = [t for t in piece.outline.tests[slot] if rest != statements or t.is_within(statements)]
    rest = [s for s in rest if not any(test.holds(s) for test in merged)]
    given = (statement.key for statement in slot.code.statements)  # in order: sorting them can be the task
    return outdated or all(slot.holds(s) and (s.is_import or s.key in given) for s in rest)


def _overlap(first: frozenset[str], second: frozenset[str]) -> float:
    shared = len(first & second)
    return shared and shared / (len(first) + len(second) - shared)


def _labelled(outline: Outline, cells: Sequence[RawCell], notes: Notes) -> list[Piece]:
    pieces = [
        Piece(outline, cell.cell_type, cell.source, position, attachments=cell.attachments)
        for position, cell in enumerate(cells)
    ]
    # An editor that numbers cells afresh can give one cell the id of another.
    votes = [
        any(slot.cell.cell_id == cell.cell_id for slot in outline.by_form[piece.form])
        for cell, piece in zip(cells, pieces, strict=True)
        if piece.form in outline.by_form
    ]
    ids_hold = 2 * sum(votes) >= len(votes)
    if not ids_hold and outline.by_cell_id:
        text = "The cells' ids were changed or removed, so they were not used to tell the cells apart."
        notes.note("metadata_lost", text)
    if outline.by_grade_id and not any(cell.grade_id for cell in cells):
        text = "The cells had lost their grading metadata, and were recognised without it."
        notes.note("metadata_lost", text)

    for cell, piece in zip(cells, pieces, strict=True):
        piece.locked, piece.as_released = cell.locked, cell.as_released
        by_id = outline.by_cell_id.get(cell.cell_id or "") if ids_hold else None
        piece.label = label = outline.by_grade_id.get(cell.grade_id or "", by_id)
        if cell.grade_id and label is None:
            text = "A cell came from another assignment, or from an older version of this one."
            notes.note("foreign_cell", text)
        is_other_cell = (
            label and piece.form and piece.form not in label.forms and piece.form in outline.by_form
        )
        if label and is_other_cell and not piece.defines & label.names:
            piece.label = None
            piece.reconsider()
    return pieces


def _unmerged(outline: Outline, pieces: list[Piece], notes: Notes) -> list[Piece]:
    """Cut the text of the plan's cells out of cells that hold more."""
    present = {piece.form for piece in pieces}
    absent = [slot for slot in outline.slots if not slot.is_answer and slot.forms.isdisjoint(present)]
    absent = [slot for slot in absent if slot not in outline.gaps]  # which are meant to hold more
    forms = [(form, slot) for slot in absent for form in sorted(slot.forms) if len(form) >= SHORTEST_MERGED]
    if not forms:
        return pieces
    forms.sort(key=lambda pair: -len(pair[0]))
    done: list[Piece] = []
    pending = pieces[::-1]
    while pending:
        piece = pending.pop()
        inside = [] if piece.form in outline.by_form else [pair for pair in forms if pair[0] in piece.form]
        if all(slot is piece.label and _may_grow(outline, slot) for _, slot in inside):
            inside = []
        for form, slot in inside:
            if parts := _cut(piece, form, slot):
                if slot is not piece.label:
                    notes.note("cells_merged", "Cells that had been merged were taken apart.")
                forms = [pair for pair in forms if pair[1] is not slot]
                pending += parts[::-1]
                break
        else:
            done.append(piece)
    for position, piece in enumerate(done):
        piece.position = position
    return done


def _may_grow(outline: Outline, slot: Slot) -> bool:
    """An unlocked cell is the student's to edit, but text under a question is likelier to be its answer."""
    following = outline.slots[slot.index + 1 : slot.index + 2]
    return slot.is_editable and (slot.is_code or not any(other.is_answer for other in following))


def _cut(piece: Piece, form: str, slot: Slot) -> list[Piece]:
    lines = piece.source.split("\n")
    ends = [0, *accumulate(len(unspaced(line)) for line in lines)]
    start = piece.form.find(form)
    first, last = bisect_left(ends, start), bisect_left(ends, start + len(form))
    if ends[first] != start or ends[last] != start + len(form):
        return []
    if slot.is_code and next(line for line in lines[first:] if unspaced(line))[0] in " \t":
        return []  # it is the body of something that the student wrote
    label = piece.label if piece.label and piece.label.is_answer else None
    above, below = (
        replace(piece, source="\n".join(rest).strip("\n"), label=label, cut_from=slot)
        for rest in (lines[:first], lines[last:])
    )
    middle = Piece(piece.outline, slot.cell.cell_type, "\n".join(lines[first:last]), label=slot)
    return [part for part in (above, middle, below) if part.form]


def _claims(outline: Outline, pieces: list[Piece]) -> dict[Slot, list[Piece]]:
    found: dict[Slot, list[Piece]] = {}
    for piece in pieces:
        for slot in [piece.label] if piece.label else outline.by_form.get(piece.form, []):
            found.setdefault(slot, []).append(piece)
    for slot, rivals in found.items():
        if len(rivals) > 1:
            claims = [_claim(piece, slot) for piece in rivals]
            best = max(claims)
            found[slot] = [piece for piece, claim in zip(rivals, claims, strict=True) if claim == best]
    return found


def _claim(piece: Piece, slot: Slot) -> tuple[float, ...]:
    if not slot.is_answer:
        return (likeness(piece, slot), piece.label is slot)
    if piece.label is not slot:
        return (Claim.CONTENT,)
    if is_stub(piece, slot):
        return (Claim.LABEL_AND_STUB,)
    if not slot.names:
        return (Claim.PROVEN, piece.is_code == slot.is_code)
    if piece.defines & slot.names:
        return (Claim.PROVEN if piece.is_code and piece.code.parses else Claim.LABEL_AND_ATTEMPT,)
    return (Claim.LABEL,)


def _guesses(
    outline: Outline, pieces: list[Piece], claims: dict[Slot, list[Piece]]
) -> Iterator[tuple[Piece, Slot, bool]]:
    """The slots that unlabelled cells may hold, and whether they do so wherever they stand."""
    open_answers = [slot for slot in outline.answers if not any(p.label for p in claims.get(slot, ()))]
    open_others = [slot for slot in outline.slots if not slot.is_answer and slot not in claims]
    for piece in pieces if open_answers or open_others else ():
        if piece.is_code and piece.defines:
            yield from ((piece, slot, False) for slot in open_answers if piece.defines & slot.names)
            # A worked example defines the name too, and may have been played with.
            example = [statement for statement in piece.work if statement.binds & piece.defines]
            setup = (slot for slot in open_others if slot in outline.setup and example)
            yield from ((piece, slot, False) for slot in setup if all(map(slot.holds, example)))
            continue
        if piece.cut_from or piece.form in outline.by_form:
            continue
        keys = keys_of(piece.statements)
        if stubs := [slot for slot in open_answers if keys and keys == slot.keys]:
            yield from ((piece, slot, False) for slot in stubs)
            continue
        words = vocabulary(piece.source)
        scores = {slot: _overlap(words, slot.vocabulary) for slot in open_others}
        best = max(scores.values(), default=0)
        alike = [
            slot
            for slot, score in scores.items()
            if score == best >= (ALIKE if piece.is_code == slot.is_code else NEARLY_SAME)
        ]
        yield from ((piece, slot, best >= NEARLY_SAME) for slot in alike)
        if piece.is_code and not alike:
            open_gaps = [slot for slot in outline.gaps if slot not in claims]
            yield from ((piece, slot, False) for slot in _gaps_filled_by(piece, open_gaps))


def _gaps_filled_by(piece: Piece, gaps: list[Slot]) -> list[Slot]:
    """Those that ask for a name which it defines, or else those that name none."""
    defined = piece.binds or piece.code.attempts
    asked = {slot: (slot.binds - slot.imported) or slot.code.attempts for slot in gaps}
    return [slot for slot in gaps if asked[slot] & defined] or [slot for slot in gaps if not asked[slot]]


def _longest_run(options: dict[Piece, list[Slot]]) -> Iterator[tuple[Piece, Slot]]:
    """The most cells that can hold a slot each and stand in the plan's order (Hunt and Szymanski)."""
    ends: list[int] = []
    tails: list[int] = []
    links: list[tuple[Piece, Slot, int]] = []
    for piece, slots in options.items():
        for slot in sorted(slots, key=lambda slot: -slot.index):
            length = bisect_left(ends, slot.index)
            if ends[length : length + 1] != [slot.index]:
                links.append((piece, slot, tails[length - 1] if length else -1))
                ends[length : length + 1], tails[length : length + 1] = [slot.index], [len(links) - 1]
    link = tails[-1] if tails else -1
    while link >= 0:
        piece, slot, link = links[link]
        yield piece, slot
