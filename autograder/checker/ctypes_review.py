"""Asking a person to look at work that uses ctypes, where only the audit hook guards the files.

ctypes calls the system directly, so the hook sees nothing of what it does. A library's own use of it is no
cause for a review.
"""

from dataclasses import replace
from pathlib import Path

from autograder.analysis.imports import imports
from autograder.checker.job import Environment, Job, Outcome
from autograder.notes import Audience, Note
from autograder.sandbox.audit.rules import CTYPES_FLAG
from autograder.text import decode_python

_MODULES = ("ctypes", "_ctypes", "cffi", "_cffi_backend")
_NOTE = Note(
    "ctypes",
    "This work uses ctypes or cffi, through which it could have read the solutions or changed your files.",
    Audience.STAFF,
    needs_person=True,
    advice="Read its code before you return its feedback, or grade it on Linux.",
)


def with_ctypes_review(outcome: Outcome, job: Job, environment: Environment, root: Path) -> Outcome:
    """Add a review to a job's outcome if it needs one. `root` is the launcher's folder."""
    result = outcome.result
    if "reading" in result.protection or not environment.sandbox:
        return outcome
    # The hook sees any use, however it is spelt, but cannot tell a handed-out module from the student's own.
    was_seen = (root / CTYPES_FLAG).exists() and not _is_imported(_modules_in(environment.handout))
    if not (was_seen or _is_imported(_own_code(job, environment))):
        return outcome
    return replace(outcome, result=replace(result, notes=(*result.notes, _NOTE)))


def _own_code(job: Job, environment: Environment) -> list[str]:
    """The cells and the modules that the student wrote or changed."""
    sources = []
    for notebook in job.plan.notebooks:
        for cell in job.submission.notebooks[notebook.name]:
            if cell.cell_type == "code" and cell.is_by_student(notebook):
                sources.append(cell.to_run)
    files = job.submission.files
    own_files = {name: data for name, data in files.items() if data != environment.handout.get(name)}
    return sources + _modules_in(own_files)


def _modules_in(files: dict[str, bytes]) -> list[str]:
    return [decode_python(data) for name, data in files.items() if name.endswith(".py")]


def _is_imported(sources: list[str]) -> bool:
    return any(imports(source, module) for source in sources for module in _MODULES)
