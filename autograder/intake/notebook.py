"""From the bytes of a submitted file to its cells. Nothing in the file is trusted to have the right type.

>>> [notebook] = read_notebook(b'{"cells": [{"cell_type": "code", "source": ["x = 1"],}]}')
>>> notebook.cells[0].source, [note.code for note in notebook.notes]
('x = 1', ['json_mended'])

The message of each `Unreadable` here goes on from the name of the file.
"""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.course.additions import with_original_addresses, without_added_code, without_reminder
from autograder.course.checksum import checksum, is_locked
from autograder.errors import NotANotebook, Unreadable
from autograder.intake.decoding import load_json, refuse_other_file_types, without_byte_order_mark
from autograder.intake.git_conflicts import Side, has_conflict, resolve_conflicts
from autograder.notes import Note, Notes

MAX_CELLS = 2000  # that are not empty
MAX_CHARACTERS = 1_000_000  # in all cells together
MAX_TOKENS = 100_000  # words, signs and line ends in all cells together: what parsing them costs
_MAX_ENTRIES = 10 * MAX_CELLS  # in the list of cells, empty and damaged ones included
_MAX_DOUBTS = 5  # from which on a damaged cell adds no further one
_MAX_INLINE_PICTURES = 100  # in one cell
_MAX_ID_LENGTH = 255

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
    cell_id: str | None = None  # Jupyter's
    grade_id: str | None = None  # nbgrader's
    locked: bool = False  # nbgrader's metadata calls it a test or a read-only cell
    as_released: bool = False  # nbgrader's checksum still fits, so some hand-out held this very text
    attachments: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class RawNotebook:
    """The cells of a file as it was handed in, and the notes on what it took to read them."""

    cells: tuple[RawCell, ...]
    kernel: str = ""
    notes: tuple[Note, ...] = ()
    is_unicode: bool = True  # False if its encoding had to be guessed, so that its text may be misread


def read_notebook(data: bytes) -> list[RawNotebook]:
    """Return the notebook in a file, or both versions where a git conflict reaches the text of its cells.

    Raises `Unreadable`, or its subclass `NotANotebook` for a file of another kind.
    """
    notes = Notes()
    data = without_byte_order_mark(data, notes)
    refuse_other_file_types(data)
    if has_conflict(data):
        return _versions_of_conflicted_file(data, notes)
    return _versions_of_conflicted_cells(_read_version(data, notes))


def _versions_of_conflicted_file(data: bytes, notes: Notes) -> list[RawNotebook]:
    """Read both sides of a file whose JSON has conflict markers, and return those whose texts differ."""
    notes.note("git_conflict_markers", "Git conflict markers were removed from the file.")
    versions = []
    for side in Side:
        try:
            versions.append(_read_version(resolve_conflicts(data, side).strip(), Notes(notes)))
        except Unreadable as error:
            cause = str(error)
    if not versions:
        raise Unreadable(f"holds git conflict markers, and without them it {cause}")
    if len(versions) == 1:
        [version] = versions
        text = "The file holds a git conflict of which only one side can be read. That side was graded."
        doubt = Note("git_conflict", text, needs_person=True)
        return [replace(version, notes=(*version.notes, doubt))]
    ours, theirs = versions
    return [ours] if _texts(ours) == _texts(theirs) else versions


def _texts(notebook: RawNotebook) -> list[tuple[str, str]]:
    return [(cell.cell_type, cell.source) for cell in notebook.cells]


def _versions_of_conflicted_cells(notebook: RawNotebook) -> list[RawNotebook]:
    """Return both sides where nbdime has put conflict markers into the text of cells, or else `notebook`."""
    if not any(_has_conflict(cell) for cell in notebook.cells):
        return [notebook]
    notes = (*notebook.notes, Note("git_conflict_markers", "Git conflict markers were removed from a cell."))
    versions = []
    for side in Side:
        cells = tuple(_resolved(cell, side) for cell in notebook.cells)
        versions.append(replace(notebook, cells=cells, notes=notes))
    return versions


def _has_conflict(cell: RawCell) -> bool:
    return "<<<<<<<" in cell.source and has_conflict(cell.source.encode())


def _resolved(cell: RawCell, side: Side) -> RawCell:
    if not _has_conflict(cell):
        return cell
    return replace(cell, source=resolve_conflicts(cell.source.encode(), side).decode())


def _read_version(data: bytes, notes: Notes) -> RawNotebook:
    """Read a notebook whose JSON has no conflict markers. Empty cells without a grade id are dropped."""
    document = load_json(data, notes)
    content = _as_dict(document.value)
    cells = []
    for number, entry in enumerate(_cell_entries(content, notes), 1):
        cell = _read_cell(entry, notes)
        if cell is None:
            if sum(note.needs_person for note in notes) < _MAX_DOUBTS:
                text = f"Cell {number} of the file is damaged, and its text could not be read."
                notes.flag_for_review("damaged_cell", text)
        elif cell.grade_id or cell.source.strip():
            cells.append(cell)
        if len(cells) > MAX_CELLS or number > _MAX_ENTRIES:
            raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells. Delete those not needed.")
    cells = _without_longest_cells(cells, notes)

    kernelspec = _as_dict(_as_dict(content.get("metadata")).get("kernelspec"))
    kernel = _as_text(kernelspec.get("name")) or ""
    return RawNotebook(tuple(cells), kernel, tuple(notes), document.is_unicode)


def _cell_entries(content: dict[str, Any], notes: Notes) -> list[Any]:
    """Return a notebook's list of cells, which format 3 spreads over worksheets."""
    entries = content.get("cells")
    if isinstance(entries, list):
        return entries
    worksheets = content.get("worksheets")
    if not isinstance(worksheets, list):
        error = Unreadable if "cells" in content else NotANotebook
        raise error(
            "is JSON but not a notebook: it has no list of cells. Hand in the file that Jupyter saves."
        )

    notes.note("old_format", "The notebook was in the old format of version 3, and was converted.")
    entries = []
    for worksheet in worksheets:
        sheet_entries = _as_dict(worksheet).get("cells")
        if isinstance(sheet_entries, list):
            entries += sheet_entries
    return entries


def _read_cell(entry: Any, notes: Notes) -> RawCell | None:
    """Read one entry of the list of cells, less what `release` added. Return None if its text is lost."""
    if not isinstance(entry, dict):
        return None if entry else RawCell("raw", "")  # a null or the like has lost nothing
    source = _as_text(entry.get("source", entry.get("input")))  # format 3 calls code "input"
    if source is None:
        return None
    cell_type = _cell_type(entry)

    source, was_added_code_edited = without_added_code(_clean_text(source, notes))
    if was_added_code_edited:
        text = "The long line of a folded cell had been edited. It was left out, with anything typed into it."
        notes.flag_for_review("added_cell_edited", text)
    source, released_attachments = with_original_addresses(source)
    pictures = {}
    if cell_type == "markdown":
        attachments = released_attachments | _as_dict(entry.get("attachments"))
        source = _attach_inline_pictures(source, attachments)
        pictures = _valid_pictures(attachments)

    metadata = _as_dict(entry.get("metadata"))
    nbgrader_metadata = _as_dict(metadata.get("nbgrader"))
    cell_id = _as_id(entry.get("id", metadata.get("id")))  # Colab keeps it in the metadata
    grade_id = _as_id(nbgrader_metadata.get("grade_id"))
    as_released = False
    if grade_id:
        as_released = nbgrader_metadata.get("checksum") == checksum(source, cell_type, nbgrader_metadata)
    source = without_reminder(source)  # only now, since the checksum covers it
    return RawCell(cell_type, source, cell_id, grade_id, is_locked(nbgrader_metadata), as_released, pictures)


def _cell_type(entry: dict[str, Any]) -> str:
    """Return the type that a cell states or, if that is none of today's, the one that its fields suggest."""
    stated = entry.get("cell_type")
    if stated in ("code", "markdown", "raw"):
        return stated
    has_code_fields = any(key in entry for key in ("outputs", "execution_count", "input"))
    return "code" if has_code_fields and stated != "heading" else "markdown"


def _clean_text(source: str, notes: Notes) -> str:
    """Return a cell's text without NULs and lone surrogates, and with Unix line ends."""
    if "\0" in source or (not source.isascii() and _SURROGATE.search(source)):
        source = _SURROGATE.sub("\N{REPLACEMENT CHARACTER}", source.replace("\0", ""))
        notes.note("encoding", "Characters that are not text were removed from a cell.")
    if "\r" in source:
        source = source.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return source


def _attach_inline_pictures(source: str, attachments: dict[str, Any]) -> str:
    """Move the pictures that Colab has pasted into the text to `attachments`, and return the new text."""

    def attach(match: re.Match[str]) -> str:
        media_type, data = match.groups()
        name = f"pasted-{len(attachments)}"
        attachments[name] = {media_type: data}
        return f"attachment:{name}"

    if ";base64," not in source:
        return source
    return _INLINE_PICTURE.sub(attach, source, count=_MAX_INLINE_PICTURES)


def _valid_pictures(attachments: dict[str, Any]) -> dict[str, Any]:
    """Return the attachments that are a PNG or a JPEG, each in that one form."""
    pictures = {}
    for name, bundle in attachments.items():
        if not _as_id(name):
            continue
        for media_type, start in _PICTURE_TYPES.items():
            data = _as_text(_as_dict(bundle).get(media_type)) or ""
            data = data.replace("\n", "").replace("\r", "")
            if data.startswith(start) and len(data) % 4 == 0 and _BASE64.fullmatch(data):
                pictures[name] = {media_type: data}
                break
    return pictures


def _without_longest_cells(cells: list[RawCell], notes: Notes) -> list[RawCell]:
    """Put a comment in the place of the longest cells, until the rest can be analysed quickly."""
    if sum(len(cell.source) for cell in cells) <= MAX_TOKENS:  # a token has at least one character
        return cells
    kept = list(cells)
    characters = 0
    tokens = 0
    sizes_left_out = []
    for position, cell in sorted(enumerate(cells), key=lambda numbered: len(numbered[1].source)):
        size = len(cell.source)
        characters += size
        if characters <= MAX_CHARACTERS:
            tokens += len(_TOKEN.findall(cell.source))
        if characters > MAX_CHARACTERS or tokens > MAX_TOKENS:
            sizes_left_out.append(size)
            kept[position] = replace(cell, source=f"# A cell of {size:,} characters was left out here.")
    if sizes_left_out:
        notes.flag_for_review(
            "cells_left_out",
            f"{len(sizes_left_out)} cell(s) of up to {max(sizes_left_out):,} characters were left out: the "
            f"limits for a notebook are {MAX_CHARACTERS:,} characters and {MAX_TOKENS:,} words and signs.",
        )
    return kept


def _as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _as_id(value: Any) -> str | None:
    """Return `value` if it can serve as an id or a name: a short, printable string."""
    if isinstance(value, str) and 0 < len(value) <= _MAX_ID_LENGTH and value.isprintable():
        return value
    return None


def _as_text(value: Any) -> str | None:
    """Return text that is given as a string or as a list of lines, and None for any other value."""
    if isinstance(value, str):
        return value
    if not isinstance(value, list):
        return None
    try:
        text = "".join(value)
    except TypeError:
        return None
    # Some writers, and all before version 3, leave the line ends out.
    has_line_ends = "\n" in text or "\r" in text
    return text if has_line_ends else "\n".join(value)
