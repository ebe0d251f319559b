"""Keeping to the order in which Jupyter would run a notebook, where the plan's order would overrule it."""

from autograder.analysis.statements import Statement, free_names, joined, needed_for
from autograder.intake.matching import is_stub
from autograder.intake.outline import Slot, keys_of
from autograder.intake.pieces import Piece
from autograder.intake.running_order import RunningOrder
from autograder.model import Role


def leave_in_place(pieces: list[Piece]) -> list[Piece]:
    """Treat an answer cell as one of the student's own, where putting it back would change what runs."""
    left = []
    for piece in pieces:
        left.append(piece)
        slot = piece.slot
        if not (slot and slot.is_answer and slot.is_code and _minds(piece, slot, pieces)):
            continue
        if not piece.is_code or (piece.defines & slot.names and slot.cell.points is None):
            piece.slot, piece.in_order = None, False
        else:  # its names might not lead back to it, so its text stays for whoever marks it
            left.append(piece.excerpt(piece.statements))
            piece.part = []
            piece.reconsider()
    return left


def _minds(piece: Piece, slot: Slot, pieces: list[Piece]) -> bool:
    if (piece.is_code and piece.in_order) or is_stub(piece, slot):
        return False
    if not piece.is_code:  # switched off, perhaps for the sake of another
        rivals = (p for p in pieces if p.is_code and p.slot is None)
        names = piece.defines & slot.names
        return bool(names) and any(p.defines >= names for p in rivals)
    below = (p.position for p in pieces if p.in_order and p.slot and p.slot.index > slot.index)
    start, end = sorted((int(piece.position), int(next(below, len(pieces)))))
    return any(other is not piece and _interferes(piece, other) for other in pieces[start:end])


def _interferes(piece: Piece, other: Piece) -> bool:
    if (other.slot and other.slot.is_test) or not other.is_code:
        return False
    shared = keys_of(s for s in piece.statements if s.is_import or s.is_definition)
    changes = {name for s in other.statements if s.key not in shared for name in s.changes}
    return bool(changes & piece.changes or changes & free_names(piece.statements)) or bool(
        piece.changes & free_names(other.statements)
    )


def hold_back(order: RunningOrder) -> None:
    """Keep what Jupyter or stock nbgrader would not run there from overwriting the student's names."""
    theirs: set[str] = set()
    for piece in list(order.pieces):
        slot, typed_into = piece.slot, piece.cut_from
        harmless = [s for s in piece.statements if s.is_import or theirs.isdisjoint(s.changes)]
        if slot and slot.cell.role is Role.GIVEN and not piece.is_students:
            if harmless != piece.statements and (piece.was_text or not piece.in_order):
                piece.part = harmless
                piece.reconsider()
                text = (
                    "Lines of a restored cell were not run, since they would overwrite the student's names."
                )
                order.notes.note("cell_restored", text)
        elif typed_into and not (slot or typed_into.is_editable or piece.label):
            kept = {*harmless, *needed_for(piece.statements, piece.defines - theirs)}
            if len(part := [s for s in piece.statements if s in kept]) < len(piece.statements):
                rank = order.rank(piece)
                order.splice(rank, rank + 1, [piece.excerpt(part)] if part else [])
            theirs.update(*(s.changes for s in part))
        elif piece.is_students:
            theirs.update(*(s.changes for s in piece.work if piece.is_code))


def run_foreign_cells(order: RunningOrder) -> None:
    """No name shows that an answer needs the `sys.path.append` or `%%writefile` of another hand-out."""
    ours = order.outline.names | order.outline.setup_names
    for piece in [piece for piece in order.reserve if piece.locked]:
        part = [s for s in piece.statements if s.is_import or (ours.isdisjoint(s.binds) and not s.is_check)]
        if not all(statement.binds for statement in part):
            order.spend(len(order.pieces))
            rank = next(
                (r for r, p in enumerate(order.pieces) if p.position > piece.position), len(order.pieces)
            )
            order.splice(rank, rank, [piece.excerpt(part)])


def places_of_tests(pieces: list[Piece], as_it_stands: bool) -> dict[Slot, float]:
    """Where the student ran a test, if not in its place: where it was moved to, or else its last copy."""
    if as_it_stands:
        return {p.slot: p.position for p in pieces if p.slot and p.slot.is_test and not p.in_order}
    places = {}
    for piece in pieces:
        slots = [piece.label] if piece.label else piece.outline.by_form.get(piece.form, [])
        if piece.slot is None and len(slots) == 1 and slots[0].is_test and piece.form in slots[0].forms:
            places[slots[0]] = piece.position
    return places


def catch_up(order: RunningOrder, slot: Slot, position: float) -> None:
    """Let a test see what the student's code above `position` does to the names that it depends on."""
    test = next(piece for piece in order.pieces if piece.slot is slot)
    above = [p for p in order.pieces if p.is_code and p.is_students and 0 <= p.position < position]
    functions = [s for piece in above for s in piece.statements if s.is_definition]
    order.spend(len(order.pieces) + len(functions))
    reached = slot.asked.union(*(s.uses for s in needed_for(functions, slot.asked)))
    for piece in sorted(above, key=lambda piece: piece.position):
        # A later answer to a question that asks for the same name is none to this one.
        names = (piece.changes & reached) - (
            piece.slot.names & order.outline.shared_names if piece.slot else set()
        )
        if names and not piece.origin and order.rank(piece) > order.rank(test):
            order.supply([order.bring(piece, names, test, set(piece.binds))], test, slot.title)
            text = f"Code that stood above the student's own run of {slot.cell.grade_id} ran ahead of it."
            order.notes.note("answer_moved", text)


def share_answers(order: RunningOrder, runs: dict[Piece, str]) -> None:
    """In an intact notebook, let a question have the answer that was typed into another question's cell."""
    answers = [p for p in order.pieces if p.slot and p.slot.is_answer and p.is_code]
    for index, piece in enumerate(answers):
        assert piece.slot
        own = frozenset() if piece.blank else piece.defines
        missing = piece.slot.names - order.outline.shared_names - own
        for other in (*answers[:index][::-1], *answers[index + 1 :]) if missing else ():
            if other.blank or not (names := missing & other.defines):
                continue
            missing -= names
            if order.rank(other) > order.rank(piece):
                needed = needed_for(other.work, names)
                if not piece.code.parses or any(map(_may_tell, needed)):
                    continue
                if order.intrudes(other, names, order.pieces[order.rank(piece) + 1]):
                    continue
                runs[piece] = f"{runs.get(piece, piece.source)}\n{joined(needed)}"
            piece.blank = False


def _may_tell(statement: Statement) -> bool:
    """Whether running it a second time could give another result."""
    return statement.changes != statement.binds
