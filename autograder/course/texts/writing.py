"""Writing a notebook as a text source, from which exactly that notebook is read again.

A few cells cannot be written as their lines, such as code with a `# %%` of its own. Those get the option
`source`, which holds the cell's text as JSON.

>>> cell = {"cell_type": "code", "metadata": metadata_for({"answer": "x"}, "code"), "source": "x = 1"}
>>> print(text_for({"cells": [cell]}, Path("hw.py")), end="")
# %% answer="x"
x = 1
"""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import jupytext
import nbformat

from autograder.course.notebook_files import Document
from autograder.course.texts.cell_options import KINDS, OptionError, id_in, metadata_for
from autograder.course.texts.magics import with_commented_magics
from autograder.course.texts.notebooks import (
    FORMAT,
    OUR_METADATA,
    Content,
    TextCell,
    content_digest,
    content_of,
    notebook_for,
)
from autograder.course.texts.reading import format_of, read_text
from autograder.errors import UserError
from autograder.text import decode_text

# Cells that would be swallowed by one above them that leaves a string or a fence open.
_NEIGHBOURS = (
    TextCell("code", "pass", {"answer": "the-next-cell"}),
    TextCell("markdown", "~~~~~~~~\n~~~~~~~~\n````````\n````````", {"editable": True}),
)


def text_for(document: Document, path: Path, earlier_text: str = "") -> str:
    """Write a notebook for the file at `path`, in the format and the layout of any `earlier_text`.

    Raises `UserError` for a notebook whose nbgrader metadata is faulty.
    """
    content = content_of(document)
    _require_sound(content, path.with_suffix(".ipynb"))
    format_name = format_of(path.suffix, earlier_text)
    cells = _with_layout(content.cells, read_text(path, earlier_text).cells)
    cells = [_writable(cell, path, format_name) for cell in cells]

    metadata = content.metadata
    if not any(kind in cell.options for cell in cells for kind in KINDS):
        metadata = metadata | {OUR_METADATA: {"format": FORMAT}}  # Nothing else would make it a source.
    text = _written(Content(cells, metadata), path, format_name)
    if not _reads_as(text, content, path):
        raise UserError(f"{path.with_suffix('.ipynb')} cannot be written as {path.name} without a change.")
    return text


def _require_sound(content: Content, notebook: Path) -> None:
    ids = set()
    for number, cell in enumerate(content.cells, start=1):
        cell_id = id_in(cell.options)
        try:
            metadata_for(cell.options, cell.cell_type)
            if cell_id and cell_id in ids:
                raise OptionError(f"An earlier cell has the id {cell_id!r} too.")
        except OptionError as error:
            raise UserError(f"{notebook}, cell {number}: {error}") from None
        ids.add(cell_id)


def _with_layout(cells: list[TextCell], earlier_cells: list[TextCell]) -> list[TextCell]:
    """Let each cell keep its title, and its triple quotes, if it is known by its id or its text."""
    layouts = {(cell.cell_type, id_in(cell.options) or cell.source): cell.layout for cell in earlier_cells}
    kept = []
    for cell in cells:
        layout = layouts.get((cell.cell_type, id_in(cell.options) or cell.source), {})
        kept.append(
            replace(cell, layout={name: layout[name] for name in ("title", "cell_marker") if name in layout})
        )
    return kept


def _writable(cell: TextCell, path: Path, format_name: str) -> TextCell:
    """Return the cell as it is if it can be read back, and otherwise with its text as an option."""
    sample = Content([cell, *_NEIGHBOURS], {})
    if _reads_as(_written(sample, path, format_name), sample, path):
        return cell
    return replace(cell, source="", options=cell.options | {"source": cell.source}, layout={})


def _reads_as(text: str, content: Content, path: Path) -> bool:
    with contextlib.suppress(UserError):
        found = read_text(path, decode_text(text.encode("utf-8", "replace")))
        return content_digest(notebook_for(found)) == content_digest(notebook_for(content))
    return False


def _written(content: Content, path: Path, format_name: str) -> str:
    cells = [_jupytext_cell(cell, path.suffix) for cell in content.cells]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": content.metadata, "cells": cells}
    text_format = {
        "extension": path.suffix,
        "format_name": format_name,
        "comment_magics": False,
        "cell_metadata_filter": "all",
        "notebook_metadata_filter": "all,-jupytext",
    }
    return jupytext.writes(nbformat.from_dict(notebook), text_format).rstrip("\n") + "\n"


def _jupytext_cell(cell: TextCell, suffix: str) -> dict[str, Any]:
    is_script = suffix == ".py" and cell.cell_type == "code"
    source = with_commented_magics(cell.source) if is_script else cell.source
    return {"cell_type": cell.cell_type, "metadata": cell.layout | cell.options, "source": source}
