"""A lesson as a text, from which the notebook that students get is written, as a source's is.

`lesson` in course.toml may name either file. Commands that hand the lesson out read only the notebook.
"""

import contextlib
import re
from collections.abc import Callable
from pathlib import Path

from autograder.course.folder import CourseFolder
from autograder.course.notebook_files import read_notebook
from autograder.course.source import is_part_of_question
from autograder.course.texts.agreement import stamp_of
from autograder.course.texts.finding import SUFFIXES, is_text_source
from autograder.course.texts.syncing import sync_text
from autograder.errors import UserError
from autograder.files import digest
from autograder.text import decode_text

_PERCENT_CELL = re.compile(r"(?m)^#\s*%%(\s|$)")


def lesson_text(named: Path) -> Path | None:
    """Find the text of the lesson that the settings name, if it has one.

    A file without cells is none, since it may hold the staff's notes. Nor is one beside a notebook that was
    made in some other way, since it may be an export.
    """
    if named.suffix in SUFFIXES:
        return named if named.is_file() and _has_cells(named) else None
    texts = [path for path in map(named.with_suffix, SUFFIXES) if path.is_file() and _has_cells(path)]
    if named.suffix != ".ipynb" or not texts or (named.exists() and not _is_from_text(named)):
        return None
    if len(texts) > 1:
        raise UserError(f"The lesson {named} has two texts, {texts[0].name} and {texts[1].name}. Keep one.")
    return texts[0]


def sync_lesson(
    course: CourseFolder, assignment: str, tell: Callable[[str], None] = lambda message: None
) -> Path | None:
    """Bring an assignment's lesson and any text into agreement, and return the file that students get."""
    setting = course.settings.of(assignment).lesson
    if setting is None:
        return None
    text = lesson_text(course.root / setting)
    if text is None:
        return course.root / setting

    if any(text.parent.resolve() == course.path("source", name).resolve() for name in course.assignments()):
        raise UserError(f"The lesson {text} would be taken for a source there. Move it, as into notebooks/.")
    # Assignments may share a lesson, and lessons in different folders may share a name.
    group = f"lessons-{digest(Path(setting).parent.as_posix())[:8]}"
    sync_text(course, group, text, tell)
    notebook = text.with_suffix(".ipynb")
    if any(map(is_part_of_question, read_notebook(notebook)["cells"])):
        raise UserError(
            f"{text} has an answer, a test or a task, but a lesson is handed out whole. Move that cell into "
            f"the source of {assignment}, or take its options away."
        )
    return notebook


def _has_cells(path: Path) -> bool:
    """Whether a script or a Markdown file is meant to become a notebook, and not to be read as it is."""
    text = decode_text(path.read_bytes())
    if is_text_source(text, path.suffix) or _is_from_text(path.with_suffix(".ipynb")):
        return True
    return path.suffix == ".py" and bool(_PERCENT_CELL.search(text))


def _is_from_text(notebook: Path) -> bool:
    with contextlib.suppress(UserError, OSError):
        return bool(stamp_of(read_notebook(notebook)))
    return False
