"""What a cell prints and displays, kept within a limit."""

import io
from typing import Any

from autograder.files import digest
from autograder.kernel.displays import CHARTS, HTML, LEFT_OUT, PICTURES, pieces_of

MAX_IMAGE_BYTES = 2_000_000  # for each cell
MAX_OUTPUTS = 200
MAX_PRINTED = 1_000_000  # characters that one call passes on to a test
CUT_NOTICE = "\n[The rest of this cell's output was left out.]\n"


class Outputs:
    """Used on both sides of the wire: the student process saves memory, and the checker trusts nothing."""

    def __init__(self, text_limit: int) -> None:
        self.muted = False
        self._text_limit = text_limit
        self.start_cell()

    def start_cell(self, text_limit: int = 0) -> None:
        self.pieces: list[tuple[str, list[str]]] = []
        self._text_left = text_limit or self._text_limit
        self._image_left, self._outputs_left = MAX_IMAGE_BYTES, MAX_OUTPUTS

    def add(self, kind: str, content: str) -> None:
        """`kind` is stdout, stderr, text, or one of those in `displays`."""
        if self.muted or not content or self._outputs_left < 0:
            return
        if kind in PICTURES or kind in CHARTS:
            self._add_figure(kind, content)
        elif kind == HTML and len(content) > self._text_left:  # half of a page would mislead
            self._leave_out("[Its HTML was left out: too large.]", content)
        else:
            self._add_text(kind, content)

    def _add_figure(self, kind: str, content: str) -> None:
        if len(content) <= self._image_left:
            self._image_left -= len(content)
            self._append(kind, content)
        elif kind in CHARTS:  # whose notice is there already
            self._add_text(LEFT_OUT, digest(content))
        else:
            self._leave_out("[A figure was left out: too large.]", content)

    def _leave_out(self, notice: str, content: str) -> None:
        self.add("text", notice)
        self.add(LEFT_OUT, digest(content))

    def _add_text(self, kind: str, content: str) -> None:
        content, self._text_left = content[: self._text_left], self._text_left - len(content)
        self._append(kind, content)

    def _append(self, kind: str, content: str) -> None:
        last_kind = self.pieces[-1][0] if self.pieces else ""
        if kind.startswith("std") and last_kind == kind:
            self.pieces[-1][1].append(content)
        else:
            is_part_of_last = last_kind == "text" and kind in (HTML, LEFT_OUT, *CHARTS)
            self._outputs_left -= not is_part_of_last
            self.pieces.append((kind, [content]))
        if self._text_left < 0 or self._outputs_left < 0:
            self._outputs_left = -1
            self.pieces.append(("stdout", [CUT_NOTICE]))

    def add_display(self, data: dict[str, Any]) -> None:
        for kind, content in () if self.muted else pieces_of(data):
            self.add(kind, content)

    def drain(self) -> list[tuple[str, str]]:
        pieces, self.pieces = self.pieces, []
        return [(kind, "".join(parts)) for kind, parts in pieces]


class Stream(io.TextIOBase):
    """Stands in for sys.stdout or sys.stderr."""

    encoding = "utf-8"

    def __init__(self, outputs: Outputs, name: str) -> None:
        self.outputs, self.name = outputs, name

    def write(self, text: str) -> int:
        self.outputs.add(self.name, str(text))
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def close(self) -> None:
        """One cell's `sys.stdout.close()` must not break every later `print`."""
