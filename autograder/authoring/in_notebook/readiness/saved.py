"""Finding and reading the notebook whose closing cell is running.

A kernel is told its notebook's path only when it starts, if at all. After the notebook is renamed that path
leads nowhere, and after "Save As" it leads to the old file. So the notebooks beside it are looked at too.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .handout import Handout

# What `release` adds to cells, as `autograder.course.additions` writes it. Grading leaves both out.
_SEALED_PROGRAM = re.compile(r"""(["'])# added by pokergrade \w.*\1""")
_REMINDER = re.compile(r"\Aassert __import__.*First run the folded cell.*\n")
_PACKED_ZIP = re.compile(r"UEsDB[A-Za-z0-9+/]+=*")  # as a zip starts in base64

_HOW_TO_RECONNECT = "choose Kernel > Shut Down Kernel, close the notebook, open it again and run this cell"


class NotebookNotFound(Exception):
    """The saved notebook cannot be checked. The message tells the student why, and what to do."""


@dataclass(frozen=True)
class SavedCell:
    """A cell of the student's notebook."""

    position: int
    is_code: bool
    source: str
    grade_id: str | None  # which a copy of the cell has too
    cell_id: str | None  # which a copy does not


@dataclass(frozen=True)
class SavedNotebook:
    """The student's notebook, as they would hand it in."""

    text: str  # its JSON
    cells: list[SavedCell]
    packed_files: str  # a single-file hand-out's zip in base64, or else ""
    path: Path | None = None  # None in Colab
    saved_at: float = 0.0
    is_guess: bool = False  # the kernel did not know the file, and this is the only one beside it
    doubt: str = ""  # why this may not be the file that the student has open


def find_notebook(handout: Handout, kernel_names: dict[str, Any]) -> SavedNotebook:
    """Read the saved notebook, or in Colab the open one. Raises `NotebookNotFound`."""
    if colab := sys.modules.get("google.colab._message"):
        return _ask_colab(colab)

    told_path = _path_known_to_kernel(kernel_names)
    folders = {Path.cwd(), told_path.parent} if told_path else {Path.cwd()}
    found = _notebooks_in(folders, handout)
    if told_path in found:
        return _with_doubt_if_outdated(found[told_path], list(found.values()))
    if told_path and told_path.is_file():
        raise NotebookNotFound(f"{told_path} cannot be read as this notebook. Save, and run this cell again.")
    if len(found) == 1:
        [only] = found.values()
        return replace(only, is_guess=True)
    if found:
        names = ", ".join(sorted(path.name for path in found))
        raise NotebookNotFound(
            f"This cell cannot tell which of these files you have open: {names}. Move the others to another "
            f"folder, or {_HOW_TO_RECONNECT}."
        )
    raise NotebookNotFound(
        f"This cell cannot find a saved file of this notebook in {Path.cwd()}. Save it, and run this cell "
        f"again. If you have moved it, {_HOW_TO_RECONNECT}."
    )


def _path_known_to_kernel(kernel_names: dict[str, Any]) -> Path | None:
    told = kernel_names.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME")
    if not told:
        return None
    # An older Jupyter gives the path from its own folder, and starts the kernel in the notebook's.
    path = Path(told) if os.path.isabs(told) else Path(Path(told).name)
    return path.resolve()


def _ask_colab(messages: Any) -> SavedNotebook:
    try:
        reply = messages.blocking_request("get_ipynb", timeout_sec=30)
        return _parse(json.dumps(reply["ipynb"]))
    except Exception as error:  # The request is private to Colab, and may fail in any way.
        raise NotebookNotFound("Colab did not let this cell read the notebook. Run it again.") from error


def _notebooks_in(folders: set[Path], handout: Handout) -> dict[Path, SavedNotebook]:
    """Read each file in these folders that is a version of this notebook."""
    found = {}
    for folder in folders:
        for listed in folder.glob("*.ipynb"):
            with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                path = listed.resolve()
                text = path.read_text(encoding="utf-8-sig")
                if handout.key in text:
                    found[path] = replace(_parse(text), path=path, saved_at=path.stat().st_mtime)
    return found


def _with_doubt_if_outdated(notebook: SavedNotebook, versions: list[SavedNotebook]) -> SavedNotebook:
    """Add a doubt if another version, with other text, was saved later."""
    newest = max(versions, key=lambda version: version.saved_at)
    if newest.saved_at <= notebook.saved_at or newest.cells == notebook.cells or not newest.path:
        return notebook
    doubt = (
        f"{newest.path.name} was saved later than the file that was checked, and differs from it. If that is "
        f"the notebook you have open, {_HOW_TO_RECONNECT}. If not, save this one and run this cell again."
    )
    return replace(notebook, doubt=doubt)


def _parse(text: str) -> SavedNotebook:
    cells = []
    packed_files = ""
    for position, cell in enumerate(json.loads(text)["cells"]):
        source = "".join(cell["source"])
        if _SEALED_PROGRAM.search(source) and (packed := _PACKED_ZIP.search(source)):
            packed_files = packed[0]
        source = _SEALED_PROGRAM.sub('""', source)
        source = _REMINDER.sub("", source)
        metadata = cell.get("metadata", {})
        grade_id = metadata.get("nbgrader", {}).get("grade_id")
        cell_id = cell.get("id", metadata.get("id"))  # Colab keeps it in the metadata.
        cells.append(SavedCell(position, cell["cell_type"] == "code", source, grade_id, cell_id))
    return SavedNotebook(text, cells, packed_files)
