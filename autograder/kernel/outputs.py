"""Collecting what a cell prints and displays, within limits.

>>> outputs = Outputs(text_limit=8)
>>> print("Ace of spades", file=Stream(outputs, "stdout"))
>>> outputs.drain()
[('stdout', 'Ace of s'), ('stdout', "\\n[The rest of this cell's output was left out.]\\n")]
"""

import io
from typing import Any, NamedTuple

from autograder.files import digest
from autograder.kernel.displays import ADDITIONS_TO_TEXT, CHARTS, HTML, LEFT_OUT, PICTURES, Piece, pieces_of

MAX_IMAGE_BYTES = 2_000_000  # for each cell
MAX_OUTPUTS = 200  # for each cell
MAX_PRINTED = 1_000_000  # characters that one call passes on to a test
CUT_NOTICE = "\n[The rest of this cell's output was left out.]\n"


class _GrowingPiece(NamedTuple):
    """A piece whose content is joined only at the end, since a stream may be written to many times."""

    kind: str
    chunks: list[str]


class Outputs:
    """A buffer for one cell's outputs at a time, which drops whatever is over the limits.

    Both processes use one: the student's process to save memory, and the checker because it trusts nothing.
    """

    def __init__(self, text_limit: int) -> None:
        self.muted = False  # While this is set, everything is dropped.
        self._text_limit = text_limit
        self.start_cell()

    def start_cell(self, text_limit: int = 0) -> None:
        """Empty the buffer and renew the limits. `text_limit` replaces the usual one for this cell."""
        self.pieces: list[_GrowingPiece] = []
        self._text_left = text_limit or self._text_limit
        self._image_bytes_left = MAX_IMAGE_BYTES
        self._outputs_left = MAX_OUTPUTS
        self._is_cut_off = False

    def add(self, kind: str, content: str) -> None:
        """Add a piece. `kind` is "stdout", "stderr", "text", or one of those in `displays`."""
        if self.muted or not content or self._is_cut_off:
            return
        if kind in PICTURES or kind in CHARTS:
            self._add_figure(kind, content)
        elif kind == HTML and len(content) > self._text_left:  # Half of a page would mislead.
            self._leave_out("[Its HTML was left out: too large.]", content)
        else:
            self._add_text(kind, content)

    def add_display(self, bundle: dict[str, Any]) -> None:
        """Add a displayed object, given as IPython's MIME bundle."""
        if self.muted:
            return
        for kind, content in pieces_of(bundle):
            self.add(kind, content)

    def drain(self) -> list[Piece]:
        """Take out the pieces so far. They still count towards this cell's limits."""
        pieces = self.pieces
        self.pieces = []
        return [(piece.kind, "".join(piece.chunks)) for piece in pieces]

    def _add_figure(self, kind: str, content: str) -> None:
        if len(content) <= self._image_bytes_left:
            self._image_bytes_left -= len(content)
            self._append(kind, content)
        elif kind in CHARTS:  # The piece before a chart says already that it was left out.
            self._add_text(LEFT_OUT, digest(content))
        else:
            self._leave_out("[A figure was left out: too large.]", content)

    def _leave_out(self, notice: str, content: str) -> None:
        self.add("text", notice)
        self.add(LEFT_OUT, digest(content))

    def _add_text(self, kind: str, content: str) -> None:
        kept = content[: self._text_left]
        self._text_left -= len(content)
        self._append(kind, kept)

    def _append(self, kind: str, content: str) -> None:
        """Store a piece, and cut the cell's output off if a limit has now been passed."""
        last_kind = self.pieces[-1].kind if self.pieces else ""
        if kind.startswith("std") and last_kind == kind:
            self.pieces[-1].chunks.append(content)
        else:
            belongs_to_last = last_kind == "text" and kind in ADDITIONS_TO_TEXT
            if not belongs_to_last:
                self._outputs_left -= 1
            self.pieces.append(_GrowingPiece(kind, [content]))
        if self._text_left < 0 or self._outputs_left < 0:
            self._is_cut_off = True
            self.pieces.append(_GrowingPiece("stdout", [CUT_NOTICE]))


class Stream(io.TextIOBase):
    """A stand-in for `sys.stdout` or `sys.stderr` that writes to an `Outputs`."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self.outputs = outputs
        self.name = name  # "stdout" or "stderr"

    def write(self, text: str) -> int:
        self.outputs.add(self.name, str(text))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """Stay open: one cell's `sys.stdout.close()` must not break every later `print`."""
