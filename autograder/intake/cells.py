"""The cells that aligning ends in: never more of the student's own than were handed in."""

from dataclasses import replace

from autograder.analysis.statements import code_of, joined
from autograder.intake.pieces import Piece
from autograder.model import Cell, Role


def cells_of(pieces: list[Piece], runs: dict[Piece, str], most_own: int = 0) -> tuple[Cell, ...]:
    cells = {piece: cell for piece in pieces if (cell := _cell(piece, runs.get(piece)))}
    own = [piece for piece in cells if piece.slot is None]
    # Only where few cells held much are there too many. Those that we made are the first to be joined.
    own.sort(key=lambda piece: (not piece.stub_of, not piece.origin, not piece.is_code))
    excess = len(own) - most_own
    for piece in own:
        if excess > 0:
            excess -= _join(piece, cells)
    return tuple(cells.values())


def _cell(piece: Piece, runs: str | None) -> Cell | None:
    if slot := piece.slot:
        return Cell(
            slot.cell.role, piece.cell_type, piece.source, slot.index, piece.blank, runs, piece.attachments
        )
    if piece.stub_of:  # the answer stands in another cell, which may need what the stub gave
        return Cell(Role.OWN, "code", runs) if runs else None
    return Cell(Role.OWN, piece.cell_type, piece.source, runs=runs, attachments=piece.attachments)


def _join(piece: Piece, cells: dict[Piece, Cell]) -> bool:
    """Make an own cell part of a neighbour of its kind: the next, unless a test would come first."""
    kin = [p for p in cells if p.is_code == piece.is_code and (p.is_code or p.slot is None)]
    at = kin.index(piece)
    hosts = [
        p for p in (*kin[at + 1 : at + 2], *kin[:at][::-1], *kin[at + 1 :]) if cells[p].role is not Role.TEST
    ]
    if not hosts:
        return False
    guest, host = cells.pop(piece), cells[hosts[0]]
    both = (guest, host) if kin.index(hosts[0]) > at else (host, guest)
    source = "\n\n".join(cell.source for cell in both) if host.role is Role.OWN else host.source
    runs = "\n".join(map(_plain_code, both)) if piece.is_code else None
    cells[hosts[0]] = replace(
        host, source=source, runs=runs, attachments=guest.attachments | host.attachments
    )
    return True


def _plain_code(cell: Cell) -> str:
    """Without what works only at the top of a cell, or would keep its neighbour from running."""
    return joined(code_of(cell.to_run).statements)
