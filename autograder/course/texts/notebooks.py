"""Between the cells of a text source and a notebook's JSON.

`content_of` takes from a notebook all that a text can say. Outputs, automatic ids and what an editor notes
for itself are left out, so a notebook that was only run has the same content as before.
"""

import copy
import json
import re
from dataclasses import dataclass, field
from typing import Any

from autograder.course.notebook_files import Document
from autograder.course.texts.cell_ids import assign_ids
from autograder.course.texts.cell_options import Options, metadata_for, options_for
from autograder.files import digest

FORMAT = 1  # of a text source, and of what we note in its notebook
OUR_METADATA = "pokergrade"

_DEFAULT_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_PASSING_METADATA = frozenset({
    "language_info", "widgets", "celltoolbar", "jupytext", "vscode", "colab", "interpreter", "orig_nbformat",
    OUR_METADATA,
})  # fmt: skip
_BLANK_LINES_AT_END = re.compile(r"(?:\n[^\S\n]*)*+\Z")


@dataclass(frozen=True)
class TextCell:
    """A cell as a text source has it."""

    cell_type: str
    source: str  # without blank lines at its end
    options: Options
    line: int = 0  # where it starts in the file, from 1
    source_line: int = 0  # where its source does
    layout: dict[str, Any] = field(default_factory=dict)  # jupytext's notes on how it is written


@dataclass(frozen=True)
class Content:
    """All that a text source says."""

    cells: list[TextCell]
    metadata: dict[str, Any]  # the notebook's


def split_ending(source: str) -> tuple[str, str]:
    """Split a cell's source from the blank lines at its end, which in a text only part it from the next."""
    body = _BLANK_LINES_AT_END.sub("", source, count=1)
    return body, source[len(body) :]


def content_of(document: Document) -> Content:
    """Take from a notebook what its text would say."""
    cells = []
    for cell in document["cells"]:
        source, ending = split_ending("".join(cell["source"]))
        options = options_for(cell["metadata"])
        if ending:
            options["ending"] = ending
        if cell.get("attachments"):
            options["attachments"] = _with_joined_lines(cell["attachments"])
        cells.append(TextCell(cell.get("cell_type", ""), source, options))

    stored = document.get("metadata", {})
    metadata = {name: value for name, value in stored.items() if name not in _PASSING_METADATA}
    if metadata.get("kernelspec", {}).get("name") in (None, _DEFAULT_KERNEL["name"]):
        metadata.pop("kernelspec", None)  # Each editor gives this kernel a title of its own.
    return Content(cells, metadata)


def _with_joined_lines(attachments: dict[str, Any]) -> dict[str, Any]:
    """A notebook may store a picture as one string or as a list of its lines."""
    return {
        name: {kind: "".join(data) if isinstance(data, list) else data for kind, data in bundle.items()}
        for name, bundle in attachments.items()
    }


def content_digest(document: Document) -> str:
    """Fingerprint a notebook's content. Notebooks store it, so it must stay the same within a `FORMAT`."""
    content = content_of(document)
    cells = [(cell.cell_type, cell.source, cell.options) for cell in content.cells]
    return digest(json.dumps([cells, content.metadata], sort_keys=True))


def notebook_for(content: Content, earlier: Document | None = None) -> Document:
    """Make the notebook for a text. Its cells keep the ids that they had in the `earlier` one."""
    earlier = earlier or {"cells": []}
    cells = [_notebook_cell(cell) for cell in content.cells]
    assign_ids(cells, earlier["cells"])

    metadata = {"kernelspec": _DEFAULT_KERNEL, "language_info": {"name": "python"}}
    metadata |= {name: value for name, value in content.metadata.items() if name not in _PASSING_METADATA}
    has_cell_ids = earlier.get("nbformat_minor", 5) >= 5  # Hand-outs that are out may have none.
    if not has_cell_ids:
        for cell in cells:
            del cell["id"]
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5 if has_cell_ids else 4}


def _notebook_cell(cell: TextCell) -> dict[str, Any]:
    made = {
        "cell_type": cell.cell_type,
        "metadata": metadata_for(copy.deepcopy(cell.options), cell.cell_type),
        "source": cell.options.get("source", cell.source) + cell.options.get("ending", ""),
    }
    if cell.cell_type == "code":
        made |= {"execution_count": None, "outputs": []}
    elif "attachments" in cell.options:
        made["attachments"] = cell.options["attachments"]
    return made
