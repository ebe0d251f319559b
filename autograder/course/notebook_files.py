"""Reading and writing a source notebook's file as plain JSON, without the slow import of nbformat."""

import json
import re
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.text import decode_text

Document = dict[str, Any]  # a notebook's JSON

GENERATED_ID = re.compile(r"cell-[0-9a-f]+")  # as nbgrader's toolbar makes them. It tells a student nothing.


def nbgrader_metadata(cell: dict[str, Any]) -> dict[str, Any]:
    """What nbgrader has noted of a cell, if anything."""
    return cell["metadata"].get("nbgrader") or {}


def read_notebook(path: Path, data: bytes | None = None) -> Document:
    """Parse a notebook, and check just enough that its cells can be read. `data` is its bytes, if at hand."""
    try:
        notebook = json.loads(decode_text(path.read_bytes() if data is None else data))
        for cell in notebook["cells"]:
            "".join(cell["source"])
            nbgrader_metadata(cell)
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read: {error}. Restore it from a good copy.") from None
    except (LookupError, TypeError, AttributeError):
        raise UserError(f"{path} is not a version 4 notebook. Open it in Jupyter and save it.") from None
    return notebook


def notebook_bytes(notebook: Document) -> bytes:
    """Write a notebook as Jupyter saves it: with sorted keys, and each cell's source as a list of lines."""
    cells = [cell | {"source": "".join(cell["source"]).splitlines(True)} for cell in notebook["cells"]]
    text = json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode("utf-8", "replace")
