"""Starting a course (`init`), and starting an assignment in one (`new`). Neither replaces a file."""

import json
import re
from collections.abc import Callable
from pathlib import Path

from autograder.authoring.poker_course import write_missing, write_poker_course
from autograder.course import CourseFolder, bundled_course
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.course.texts.ignoring import require_ignored
from autograder.course.texts.syncing import sync_texts
from autograder.errors import UserError
from autograder.files import write_atomically

# Code there ends in .py.txt, so that no tool takes it for ours.
_STARTER = Path(__file__).with_name("starter")


# A course


def init_course(folder: Path, empty: bool = False, tell: Callable[[str], None] = lambda text: None) -> None:
    """Write the bundled course into `folder`, or only settings if `empty`.

    A course that is there gains the units that it lacks. `tell` hears of those, and of what was left alone.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the course.")
    if empty:
        write_missing(folder, _empty_course_files(folder), tell)
        (folder / "source").mkdir(exist_ok=True)
    else:
        write_poker_course(folder, tell)


def sync_bundled_texts(course: CourseFolder) -> None:
    """Do for the texts that `init` has written what any command would: keep them from stock nbgrader."""
    for assignment in course.assignments():
        if (bundled_course() / "source" / assignment).is_dir():
            sync_texts(course, assignment)


def _empty_course_files(folder: Path) -> dict[str, bytes]:
    course_id = re.sub(r"[^A-Za-z0-9_-]+", "-", folder.resolve().name).strip("-") or "course"
    config = (
        (_STARTER / f"{CONFIG_FILE}.txt").read_bytes().replace(b"COURSE_ID", json.dumps(course_id).encode())
    )
    return {CONFIG_FILE: config, SETTINGS_FILE: (_STARTER / SETTINGS_FILE).read_bytes()}


# An assignment


def require_assignment_name(name: str) -> None:
    """Raise `UserError` unless `name` is fit to name an assignment, and so its folders."""
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UserError(f"{name!r} cannot name an assignment. Use letters, digits, - and _, as in week-3.")


def new_assignment(course: CourseFolder, name: str, as_notebook: bool = False) -> list[Path]:
    """Write a small assignment to start from, and return the files to edit.

    That is a text source or, `as_notebook`, a notebook and its answer bank.
    """
    require_assignment_name(name)
    source_folder = course.path("source", name)
    bank_folder = course.bank_folder(name)
    for folder in (source_folder, bank_folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} exists already, and `new` overwrites nothing. Choose another name.")

    if as_notebook:
        starters = {
            source_folder / f"{name}.ipynb": "starter.ipynb",
            bank_folder / "median.py": "median.py.txt",
        }
    else:
        text = source_folder / f"{name}.py"
        require_ignored(course, text)
        starters = {text: "starter.py.txt"}
    for path, starter in starters.items():
        write_atomically(path, (_STARTER / starter).read_bytes().replace(b"ASSIGNMENT", name.encode()))
    sync_texts(course, name)
    return list(starters)
