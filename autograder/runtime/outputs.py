"""What a cell prints and displays, kept within a limit. Only text and PNG are kept."""

import base64
import io
from typing import Any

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
        """`kind` is stdout, stderr, text or png."""
        if self.muted or not content or self._outputs_left < 0:
            return
        continues = kind.startswith("std") and self.pieces and self.pieces[-1][0] == kind
        self._outputs_left -= not continues
        if kind == "png":
            self._image_left -= len(content)
            if self._image_left < 0:
                kind, content = "text", "[A figure was left out: too large.]"
        else:
            content, self._text_left = content[: self._text_left], self._text_left - len(content)
        if continues:
            self.pieces[-1][1].append(content)
        else:
            self.pieces.append((kind, [content]))
        if self._text_left < 0 or self._outputs_left < 0:
            self._outputs_left = -1
            self.pieces.append(("stdout", [CUT_NOTICE]))

    def add_display(self, data: dict[str, Any]) -> None:
        image = data.get("image/png")
        if isinstance(image, bytes):
            self.add("png", base64.b64encode(image).decode("ascii"))
        elif isinstance(image, str):
            self.add("png", image.strip())
        else:
            self.add("text", str(data.get("text/plain", "")))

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
