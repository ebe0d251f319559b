"""Running a source notebook through nbgrader's own preprocessors, in two stages.

The first adds the header, the footer and any generated tests, which gives the *full* notebook. The second
takes out solutions, hidden tests and mark schemes, which gives the *released* one.
"""

import copy
import logging
from collections.abc import Iterable
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, SchemaTooOldError
from traitlets.config import Config

from autograder.course.folder import CourseFolder
from autograder.course.options import options_of
from autograder.course.source import autotests_file
from autograder.errors import UserError
from autograder.model import TextLine

# The steps of `nbgrader generate_assignment`, less the one that writes to the gradebook.
_STEPS_THAT_ADD = (preprocessors.IncludeHeaderFooter, preprocessors.InstantiateTests)
_STEPS_THAT_RELEASE = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.ClearHiddenTests,
    preprocessors.ClearMarkScheme,
    preprocessors.ComputeChecksums,
)

# By some words of nbgrader's complaint.
_ADVICE_FOR_TEXTS = {
    "non-solution cell": 'Give the cell\'s first line `answer="id"`.',
    "non-grade cell": 'Give the cell\'s first line `test="test_id" points=1`, or its own id and points.',
    "no end": "Add the line with END, in the same cell.",
}

# nbgrader logs a cell's full text before it raises. We report the error ourselves.
_SILENT_LOG = logging.Logger("nbgrader", level=logging.CRITICAL)


def run_release_steps(
    course: CourseFolder, assignment: str, name: str, document: dict[str, Any], lines: list[TextLine]
) -> tuple[NotebookNode, NotebookNode]:
    """Return a source notebook's full form and its released form, which have the same cells.

    `lines` are those of its cells in its text, if it has one.
    """
    folder = course.path("source", assignment)
    path = folder / f"{name}.ipynb"
    _require_python(document, str(path))
    resources = {"nbgrader": {"assignment": assignment, "notebook": name}, "metadata": {"path": str(folder)}}
    try:
        full = _apply(_STEPS_THAT_ADD, nbformat.v4.to_notebook_json(document), course, resources)
        validator = MetadataValidator()
        validator.log = _SILENT_LOG
        validator.validate_nb(full)
        released = _apply(_STEPS_THAT_RELEASE, copy.deepcopy(full), course, resources)
    except Exception as error:
        message = str(getattr(error, "message", error))
        cause = message.strip().partition("\n")[0].rstrip(".")
        advice = "Run `nbgrader update` on it." if isinstance(error, SchemaTooOldError) else "Mend it."
        line = _line_refused(document, lines, course, resources)
        if line:
            advice = next(
                (text for words, text in _ADVICE_FOR_TEXTS.items() if words in cause.lower()), advice
            )
        place = folder / str(line) if line else path
        raise UserError(f"nbgrader cannot release {place}: {cause}. {advice}") from None
    return full, released


def _line_refused(
    document: dict[str, Any], lines: list[TextLine], course: CourseFolder, resources: Any
) -> TextLine | None:
    """Find in a text the first cell that fails the release steps by itself. nbgrader does not say which."""
    for cell, line in zip(document["cells"], lines, strict=False):
        try:
            alone = nbformat.v4.to_notebook_json(document | {"cells": [cell]})
            _apply(_STEPS_THAT_RELEASE, alone, course, resources)
        except Exception:
            return line.of_words("".join(cell["source"]), "BEGIN")  # It is most likely about a delimiter.
    return None


def _require_python(document: dict[str, Any], path: str) -> None:
    metadata = document.get("metadata", {})
    kernel = metadata.get("kernelspec", {})
    language = kernel.get("language") or metadata.get("language_info", {}).get("name") or "python"
    if not language.lower().startswith("python"):
        raise UserError(
            f"{path} uses the {language} kernel {kernel.get('name', '')!r}, and pokergrade runs only Python. "
            "Grade this assignment with `nbgrader autograde`."
        )


def _apply(steps: Iterable[Any], notebook: Any, course: CourseFolder, resources: Any) -> NotebookNode:
    """Run a notebook through some of nbgrader's preprocessor classes, as the course configures them."""
    for step in steps:
        # It gets a copy, since nbgrader rewrites options as it reads them, which would change their digest.
        config = Config({step.__name__: options_of(course.config, step.__name__)})
        preprocessor = step(config=config, log=_SILENT_LOG)
        # nbgrader looks for these files in the working directory, which it takes to be the course.
        for option in ("header", "footer"):
            if file_name := getattr(preprocessor, option, ""):
                setattr(preprocessor, option, str(course.root / file_name))
        if step is preprocessors.InstantiateTests:
            preprocessor.autotest_filename = str(autotests_file(course, resources["nbgrader"]["assignment"]))
        if preprocessor.enabled:
            notebook, resources = preprocessor.preprocess(notebook, resources)
    return notebook
