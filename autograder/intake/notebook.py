"""From the bytes of a submitted file to its cells. Nothing in the file is trusted to have the right type."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.course.additions import with_first_addresses, without_added_code
from autograder.course.checksum import checksum, is_locked
from autograder.errors import NotANotebook, Unreadable
from autograder.intake.decoding import as_utf8, has_conflict, load_json, one_side, refuse_other_kinds
from autograder.notes import Note, Notes

MOST_CELLS = 2000
MOST_CHARACTERS = 1_000_000  # in all cells together
MOST_TOKENS = 100_000  # words, signs and line ends in all cells together: what parsing them costs

_PICTURE_TYPES = {"image/png": "iVBORw0KGg", "image/jpeg": "/9j/"}  # how each begins in base64
_BASE64 = re.compile(r"[A-Za-z0-9+/]++={0,2}")
_INLINE_PICTURE = re.compile(r"data:(image/[\w+]{1,20});base64,([A-Za-z0-9+/=]*+)")
_TOKEN = re.compile(r"\w++|[^\w\s]|\n")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class RawCell:
    """A cell as it was handed in. What it says about itself is a clue, never a fact."""

    cell_type: str
    source: str
    cell_id: str | None = None
    grade_id: str | None = None
    locked: bool = False  # nbgrader's metadata calls it a test or a read-only cell
    as_released: bool = False  # nbgrader's checksum still fits, so some hand-out held this very text
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RawNotebook:
    cells: tuple[RawCell, ...]
    kernel: str = ""
    notes: tuple[Note, ...] = ()


def read_notebook(data: bytes) -> list[RawNotebook]:
    """The notebook in a file, or both versions where a git conflict reaches the text of its cells.

    The message of `Unreadable` goes on from the name of the file.
    """
    notes = Notes()
    data = as_utf8(data, notes)
    refuse_other_kinds(data)
    if not has_conflict(data):
        return _unconflicted(_read(data, notes))

    notes.note("git_conflict_markers", "Git conflict markers were removed from the file.")
    versions = []
    for ours in (True, False):
        try:
            versions.append(_read(one_side(data, ours).strip(), Notes(notes)))
        except Unreadable as error:
            cause = str(error)
    if not versions:
        raise Unreadable(f"holds git conflict markers, and without them it {cause}")
    if len(versions) == 1:
        text = "The file holds a git conflict of which only one side can be read. That side was graded."
        doubt = Note("git_conflict", text, needs_person=True)
        return [replace(versions[0], notes=(*versions[0].notes, doubt))]
    texts = [[(cell.cell_type, cell.source) for cell in version.cells] for version in versions]
    return versions[:1] if texts[0] == texts[1] else versions


def _unconflicted(notebook: RawNotebook) -> list[RawNotebook]:
    """nbdime keeps the file valid and puts the markers into the text of a cell."""
    if not any("<<<<<<<" in cell.source and has_conflict(cell.source.encode()) for cell in notebook.cells):
        return [notebook]

    def settled(cell: RawCell, ours: bool) -> RawCell:
        text = cell.source.encode()
        return replace(cell, source=one_side(text, ours).decode()) if has_conflict(text) else cell

    notes = (*notebook.notes, Note("git_conflict_markers", "Git conflict markers were removed from a cell."))
    sides = [tuple(settled(cell, ours) for cell in notebook.cells) for ours in (True, False)]
    return [replace(notebook, cells=cells, notes=notes) for cells in sides]


def _read(data: bytes, notes: Notes) -> RawNotebook:
    document = _mapping(load_json(data, notes))
    listed = document.get("cells")
    if not isinstance(listed, list) and isinstance(sheets := document.get("worksheets"), list):
        parts = [_mapping(sheet).get("cells") for sheet in sheets]
        listed = [cell for part in parts if isinstance(part, list) for cell in part]
        notes.note("old_format", "The notebook was in the old format of version 3, and was converted.")
    if not isinstance(listed, list):
        kind = Unreadable if "cells" in document else NotANotebook
        raise kind(
            "is JSON but not a notebook: it has no list of cells. Hand in the file that Jupyter saves."
        )

    cells = []
    for number, entry in enumerate(listed, 1):
        if (cell := _cell(entry, notes)) is None:
            if sum(note.needs_person for note in notes) < 5:
                text = f"Cell {number} of the file is damaged, and its text could not be read."
                notes.flag_for_review("damaged_cell", text)
        elif cell.grade_id or cell.source.strip():
            cells.append(cell)
        if len(cells) > MOST_CELLS or number > 10 * MOST_CELLS:
            raise Unreadable(f"has more than the limit of {MOST_CELLS:,} cells. Delete those not needed.")
    kernel = _text(_mapping(_mapping(document.get("metadata")).get("kernelspec")).get("name"))
    return RawNotebook(_bounded(cells, notes), kernel or "", tuple(notes))


def _cell(entry: Any, notes: Notes) -> RawCell | None:
    if not isinstance(entry, dict):
        return None if entry else RawCell("raw", "")
    written = _text(entry.get("source", entry.get("input")))
    if written is None:
        return None
    kind = entry.get("cell_type")
    if kind not in ("code", "markdown", "raw"):
        is_code = kind != "heading" and any(key in entry for key in ("outputs", "execution_count", "input"))
        kind = "code" if is_code else "markdown"

    source = written
    if "\0" in source or (not source.isascii() and _SURROGATE.search(source)):
        source = _SURROGATE.sub("\ufffd", source.replace("\0", ""))
        notes.note("encoding", "Characters that are not text were removed from a cell.")
    if "\r" in source:
        source = source.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    source, is_broken = without_added_code(source)
    if is_broken:
        text = "The long line of a folded cell had been edited. It was left out, with anything typed into it."
        notes.flag_for_review("added_cell_edited", text)
    source, were_attached = with_first_addresses(source)
    pictures: dict[str, Any] = {}
    if kind == "markdown":
        source, pictures = _with_pictures(source, were_attached | _mapping(entry.get("attachments")))

    metadata = _mapping(entry.get("metadata"))
    marks, cell_id = _mapping(metadata.get("nbgrader")), entry.get("id", metadata.get("id"))  # as in Colab
    grade_id = _label(marks.get("grade_id"))
    as_released = bool(grade_id) and marks.get("checksum") == checksum(source, kind, marks)
    return RawCell(kind, source, _label(cell_id), grade_id, is_locked(marks), as_released, pictures)


def _with_pictures(source: str, attached: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Colab writes a pasted picture into the text; it becomes an attachment like Jupyter's."""
    bundles = dict(attached)

    def attach(match: re.Match[str]) -> str:
        name = f"pasted-{len(bundles)}"
        bundles[name] = {match[1]: match[2]}
        return f"attachment:{name}"

    if ";base64," in source:
        source = _INLINE_PICTURE.sub(attach, source, count=100)
    pictures = {}
    for name, bundle in bundles.items():
        for kind, start in _PICTURE_TYPES.items():
            data = (_text(_mapping(bundle).get(kind)) or "").replace("\n", "").replace("\r", "")
            if data.startswith(start) and len(data) % 4 == 0 and _BASE64.fullmatch(data) and _label(name):
                pictures[name] = {kind: data}
                break
    return source, pictures


def _bounded(cells: list[RawCell], notes: Notes) -> tuple[RawCell, ...]:
    """Leave out the longest cells until the rest can be analysed quickly."""
    if sum(len(cell.source) for cell in cells) <= MOST_TOKENS:
        return tuple(cells)
    characters = tokens = 0
    left_out = []
    for index in sorted(range(len(cells)), key=lambda index: len(cells[index].source)):
        size = len(cells[index].source)
        characters += size
        if characters <= MOST_CHARACTERS:
            tokens += len(_TOKEN.findall(cells[index].source))
        if characters > MOST_CHARACTERS or tokens > MOST_TOKENS:
            left_out.append(size)
            cells[index] = replace(cells[index], source=f"# A cell of {size:,} characters was left out here.")
    if left_out:
        notes.flag_for_review(
            "cells_left_out",
            f"{len(left_out)} cell(s) of up to {left_out[-1]:,} characters were left out: the limits for a "
            f"notebook are {MOST_CHARACTERS:,} characters and {MOST_TOKENS:,} words and signs.",
        )
    return tuple(cells)


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _label(value: Any) -> str | None:
    return value if isinstance(value, str) and 0 < len(value) <= 255 and value.isprintable() else None


def _text(value: Any) -> str | None:
    """The format allows a string or a list of lines. None where it is neither."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        with suppress(TypeError):
            # Some writers, and all before version 3, leave the line ends out.
            text = "".join(value)
            return text if "\n" in text or "\r" in text else "\n".join(value)
    return None
