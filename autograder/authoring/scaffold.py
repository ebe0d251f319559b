"""Starting a course (`init`), and starting an assignment in one (`new`). Neither overwrites a file."""

import re
from pathlib import Path

from autograder.course import CourseFolder, bundled_course
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.errors import UserError
from autograder.files import read_tree, write_atomically

_STARTER = Path(__file__).with_name("starter")


def init_course(folder: Path) -> list[str]:
    """Copy the bundled course into `folder`. Return the files there that differ, and were left alone."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the course.")
    kept = []
    for name, data in _bundled_files().items():
        path = folder / name
        if not path.exists() and not path.is_symlink():
            write_atomically(path, data)
        elif not path.is_file() or path.read_bytes() != data:
            kept.append(name)
    return kept


def _bundled_files() -> dict[str, bytes]:
    course = bundled_course()
    files = {name: (course / name).read_bytes() for name in (CONFIG_FILE, SETTINGS_FILE)}
    for folder in ("source", "answers", "notebooks"):
        for name, data in read_tree(course / folder).items():
            files[f"{folder}/{name}"] = data
    return files


def require_assignment_name(name: str) -> None:
    """Raise `UserError` unless `name` is fit to name an assignment, and so its folders."""
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UserError(f"{name!r} cannot name an assignment. Use letters, digits, - and _, as in week-3.")


def new_assignment(course: CourseFolder, name: str) -> list[Path]:
    """Write the starter notebook and its answer bank as a new assignment, and return their paths."""
    require_assignment_name(name)
    source_folder = course.path("source", name)
    bank_folder = course.root / "answers" / name
    for folder in (source_folder, bank_folder):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} exists already, and `new` overwrites nothing. Choose another name.")

    starter_files = read_tree(_STARTER)
    notebook = starter_files.pop("starter.ipynb").replace(b"ASSIGNMENT", name.encode())
    files = {source_folder / f"{name}.ipynb": notebook}
    # The rest is the bank. Its files end in .py.txt here, so that no tool takes them for our code.
    for file_name, data in starter_files.items():
        files[bank_folder / file_name.removesuffix(".txt")] = data
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)
