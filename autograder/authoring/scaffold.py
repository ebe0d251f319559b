"""Starting a course (`init`), and starting an assignment in one (`new`). Neither overwrites a file."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from autograder.course import CourseFolder, bundled_course
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.course.texts.finding import SUFFIXES
from autograder.course.texts.ignoring import require_ignored
from autograder.course.texts.syncing import sync_texts
from autograder.errors import UserError
from autograder.files import read_tree, write_atomically

# Code there ends in .py.txt, so that no tool takes it for ours.
_STARTER = Path(__file__).with_name("starter")


# A course


def init_course(folder: Path, empty: bool = False) -> list[str]:
    """Write the bundled course into `folder`, or only settings if `empty`.

    Returns the files there that differ, and were left alone.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the course.")
    files = _empty_course_files(folder) if empty else _bundled_files()
    kept = [name for name, data in files.items() if _is_other_file(folder / name, data)]
    for name, data in files.items():
        if not _exists(folder / name) and not _has_other_form(folder, name, files):
            write_atomically(folder / name, data)
    if empty:
        (folder / "source").mkdir(exist_ok=True)
    return kept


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


def _bundled_files() -> dict[str, bytes]:
    course = bundled_course()
    files = {name: (course / name).read_bytes() for name in (CONFIG_FILE, SETTINGS_FILE)}
    for folder in ("source", "answers", "notebooks"):
        for name, data in read_tree(course / folder).items():
            files[f"{folder}/{name}"] = data
    return files


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_other_file(path: Path, data: bytes | None) -> bool:
    """Whether something is at `path` that is not a file with this data."""
    return _exists(path) and not (path.is_file() and path.read_bytes() == data)


def _has_other_form(folder: Path, name: str, files: Mapping[str, bytes]) -> bool:
    """Whether the course has its own version of this source, as a notebook or a text. Ours would clash."""
    suffixes = (*SUFFIXES, ".ipynb")
    path = Path(name)
    if path.parts[0] != "source" or path.suffix not in suffixes:
        return False
    forms = [path.with_suffix(suffix).as_posix() for suffix in suffixes]
    return any(_is_other_file(folder / form, files.get(form)) for form in forms)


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
    bank_folder = course.root / "answers" / name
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
