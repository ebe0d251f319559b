"""The `convert` command: making a source a text, a text of the other kind, or notebooks again."""

from pathlib import Path

from autograder.course import CourseFolder
from autograder.course.notebook_files import notebook_bytes, read_notebook
from autograder.course.plan import build_plan
from autograder.course.texts.agreement import amendment_path, stamped, unstamped
from autograder.course.texts.finding import SUFFIXES
from autograder.course.texts.ignoring import require_ignored
from autograder.course.texts.syncing import sync_texts
from autograder.course.texts.writing import text_for
from autograder.errors import UserError
from autograder.files import write_atomically

_NOTEBOOK = ".ipynb"


def convert_source(course: CourseFolder, assignment: str, to: str) -> list[Path]:
    """Convert each notebook of an assignment to "py", "md" or "ipynb", and return the files to edit from now.

    The notebooks stay, with their outputs. An earlier text is deleted, once all that it says is in them.
    """
    suffix = f".{to.lower().lstrip('.')}"
    if suffix not in (*SUFFIXES, _NOTEBOOK):
        raise UserError(f"--to takes py, md or ipynb, and not {to!r}.")
    old_texts = sync_texts(course, assignment)
    notebooks = course.source_notebooks(assignment)
    targets = [notebook.with_suffix(suffix) for notebook in notebooks]
    if suffix == _NOTEBOOK:
        new_texts = {}
    else:
        build_plan(course, assignment)  # It refuses a notebook that nbgrader could not release.
        new_texts = {path: _new_text(path) for path in targets if path not in old_texts}

    for path in new_texts:
        require_ignored(course, path)
    for notebook in notebooks:
        _set_stamp(notebook, has_text=suffix != _NOTEBOOK)
    for path, text in new_texts.items():
        write_atomically(path, text)
    for path in old_texts:
        if path not in targets:
            path.unlink()
            amendment_path(path).unlink(missing_ok=True)
    sync_texts(course, assignment)
    return targets


def _new_text(path: Path) -> str:
    if path.exists():
        raise UserError(f"{path} exists already, and `convert` overwrites nothing. Rename or delete it.")
    return text_for(read_notebook(path.with_suffix(_NOTEBOOK)), path)


def _set_stamp(path: Path, has_text: bool) -> None:
    document = read_notebook(path)
    changed = stamped(document) if has_text else unstamped(document)
    if changed != document:
        write_atomically(path.resolve(), notebook_bytes(changed))
