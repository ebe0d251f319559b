"""Starting a course, and starting an assignment in one."""

import re
from pathlib import Path

from autograder.course import CourseFolder, bundled_course
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.errors import UserError
from autograder.files import read_tree, write_atomically

_STARTER = Path(__file__).with_name("starter")


def init_course(folder: Path) -> list[str]:
    """Returns the files that were there already, differ from ours, and were left alone."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for the course.")
    files = {name: (bundled_course() / name).read_bytes() for name in (CONFIG_FILE, SETTINGS_FILE)}
    for part in ("source", "answers", "notebooks"):
        files |= {f"{part}/{name}": data for name, data in read_tree(bundled_course() / part).items()}
    kept = []
    for name, data in files.items():
        path = folder / name
        if not path.exists() and not path.is_symlink():
            write_atomically(path, data)
        elif not path.is_file() or path.read_bytes() != data:
            kept.append(name)
    return kept


def require_assignment_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise UserError(f"{name!r} cannot name an assignment. Use letters, digits, - and _, as in week-3.")


def new_assignment(course: CourseFolder, name: str) -> list[Path]:
    require_assignment_name(name)
    source, answers = course.path("source", name), course.root / "answers" / name
    for folder in (source, answers):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} exists already, and `new` overwrites nothing. Choose another name.")
    starter = read_tree(_STARTER)
    files = {source / f"{name}.ipynb": starter.pop("starter.ipynb").replace(b"ASSIGNMENT", name.encode())}
    files |= {answers / file.removesuffix(".txt"): data for file, data in starter.items()}
    for path, data in files.items():
        write_atomically(path, data)
    return list(files)
