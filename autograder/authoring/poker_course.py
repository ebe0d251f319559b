"""Writing the bundled poker course into a folder, which may hold an earlier edition of it.

A *unit* is an assignment's source and answer bank, its lesson, and its tables in course.toml. They must fit
each other, so a unit of which the folder has a version of its own is left alone as a whole.
"""

import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path

import tomlkit

from autograder.course import CourseFolder, bundled_course
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.course.settings import read_settings
from autograder.errors import UserError
from autograder.files import read_tree, write_atomically
from autograder.notes import listed
from autograder.text import read_typed_text

Files = Mapping[str, bytes]  # by their paths in the course


def write_poker_course(folder: Path, tell: Callable[[str], None]) -> None:
    """Write whatever `folder` lacks of the course. `tell` hears what was kept, and what a course gained."""
    bundled = CourseFolder.open(bundled_course())
    new_units = [name for name in bundled.assignments() if not _exists(folder / "source" / name)]
    gains_units = new_units and (folder / SETTINGS_FILE).is_file()
    write_missing(folder, _read_files(CONFIG_FILE, SETTINGS_FILE), tell)
    if gains_units:
        # The tables come first: a run that is cut short then still finds these units new.
        _add_tables(folder / SETTINGS_FILE, new_units)

    for name in bundled.assignments():
        source = _read_folder(f"source/{name}")
        if _has_other_files(folder, f"source/{name}", source):
            tell(f"Kept your own {name}.")
            continue
        write_missing(folder, _read_lesson(folder, bundled, name), tell)
        write_missing(folder, _read_folder(f"answers/{name}") | source, tell)
    if gains_units:
        tell(f"Added {listed(new_units)}, with settings in {SETTINGS_FILE}.")


def write_missing(folder: Path, files: Files, tell: Callable[[str], None]) -> None:
    """Write those of the `files` that are not there. `tell` hears of each one that is there, and differs."""
    for name, data in files.items():
        if not _exists(folder / name):
            write_atomically(folder / name, data)
        elif _is_other_file(folder / name, data):
            tell(f"Kept your own {name}.")


def _read_files(*names: str) -> dict[str, bytes]:
    return {name: (bundled_course() / name).read_bytes() for name in names}


def _read_folder(name: str) -> dict[str, bytes]:
    return {f"{name}/{file}": data for file, data in read_tree(bundled_course() / name).items()}


def _read_lesson(folder: Path, bundled: CourseFolder, assignment: str) -> Files:
    """Read a unit's lesson with any text. Of one that `folder` has changed, only the forms that it has."""
    lesson = Path(str(bundled.settings.of(assignment).lesson))
    forms = sorted((bundled_course() / lesson.parent).glob(f"{lesson.stem}.*"))
    files = _read_files(*((lesson.parent / form.name).as_posix() for form in forms))
    own = {name: data for name, data in files.items() if _is_other_file(folder / name, data)}
    return own or files


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_other_file(path: Path, data: bytes) -> bool:
    """Whether something is at `path` that is not a file with this data."""
    return _exists(path) and not (path.is_file() and path.read_bytes() == data)


def _has_other_files(folder: Path, name: str, files: Files) -> bool:
    """Whether the subfolder `name` holds anything but some of these `files`."""
    if _exists(folder / name) and not (folder / name).is_dir():
        return True
    return any(files.get(f"{name}/{file}") != data for file, data in read_tree(folder / name).items())


def _add_tables(path: Path, units: list[str]) -> None:
    """Give course.toml what these units need. Its comments, and all that it sets already, stay."""
    read_settings(path)  # This names any fault in the file.
    ours = tomllib.loads(read_typed_text(bundled_course() / SETTINGS_FILE))
    before = read_typed_text(path)
    document = tomlkit.parse(before)

    needed = {
        "hand_out": ours["hand_out"],
        "assignments": {name: ours["assignments"][name] for name in units},
    }
    wanted = tomllib.loads(before)
    _add_missing(wanted, needed)
    _add_missing(document, needed)

    # tomlkit can put a table above keys that then fall into it, so what it wrote is read back.
    after = document.as_string()
    if not _reads_as(after, wanted):
        raise UserError(
            f"{path} is laid out in a way that `init` cannot add to. Add these settings yourself, and run it "
            f"again:\n\n{tomlkit.dumps(needed)}"
        )
    if after != before:
        line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
        write_atomically(path.resolve(), after.replace("\n", line_end))


def _add_missing(table: dict, additions: Mapping) -> None:
    """Copy into `table` each key of `additions` that it lacks, at any depth, and each package to hand out."""
    for key, value in additions.items():
        if key not in table:
            table[key] = value
        elif isinstance(value, Mapping):
            _add_missing(table[key], value)
        elif key == "hand_out":
            table[key].extend(item for item in value if item not in table[key])


def _reads_as(text: str, settings: Mapping) -> bool:
    try:
        return tomllib.loads(text) == settings
    except tomllib.TOMLDecodeError:
        return False
