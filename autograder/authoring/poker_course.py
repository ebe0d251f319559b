"""Writing the bundled poker course into a folder, which may hold an earlier edition of it.

A *unit* is an assignment's source and answer bank, its lesson, and its tables in course.toml. They must fit
each other, so a unit of which the folder has a version of its own is left alone as a whole.
"""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import tomlkit

from autograder.course import CourseFolder, bundled_course
from autograder.course.config import CONFIG_FILE
from autograder.course.folder import SETTINGS_FILE
from autograder.course.texts.finding import SUFFIXES
from autograder.errors import UserError
from autograder.files import read_tree, write_atomically
from autograder.notes import listed
from autograder.text import read_typed_text

Files = Mapping[str, bytes]  # by their paths from some folder


def write_poker_course(folder: Path, tell: Callable[[str], None]) -> None:
    """Write whatever `folder` lacks of the course. `tell` hears what was kept, and what a course gained."""
    had_settings = (folder / SETTINGS_FILE).is_file()
    write_missing(folder, _read_files(bundled_course(), [CONFIG_FILE, SETTINGS_FILE]), tell)
    course, bundled = CourseFolder.open(folder), CourseFolder.open(bundled_course())
    units = [name for name in bundled.assignments() if _is_wanted(course, bundled, name, tell)]
    gained = [name for name in units if had_settings and not course.path("source", name).exists()]
    if gained:
        # The tables come first: a run that is cut short then still finds these units new.
        _add_tables(course.settings_file, gained)
    for name in units:
        _write_unit(course, bundled, name, tell)
    if gained:
        tell(" ".join([f"Added {listed(gained)}, with settings in {SETTINGS_FILE}.", *_advice(course)]))


def write_missing(folder: Path, files: Files, tell: Callable[[str], None]) -> None:
    """Write those of the `files` that are not there. `tell` hears of each one that is there, and differs."""
    for name, data in files.items():
        if not _exists(folder / name):
            write_atomically(folder / name, data)
        elif _is_other_file(folder / name, data):
            tell(f"Kept your own {name}.")


def _is_wanted(course: CourseFolder, bundled: CourseFolder, name: str, tell: Callable[[str], None]) -> bool:
    """Whether a unit is new to the course, or is there as we wrote it. If not, `tell` hears why."""
    source = course.path("source", name)
    lesson = _lesson_of(bundled, name)
    if not _exists(source) and _exists(course.root / lesson):
        tell(
            f"Left out {name}, which seems to have been renamed or dropped. To get it, first delete {lesson}."
        )
        return False
    if _exists(source) and not _holds_only(source, read_tree(bundled.path("source", name))):
        tell(f"Kept your own {name}.")
        return False
    return True


def _write_unit(course: CourseFolder, bundled: CourseFolder, name: str, tell: Callable[[str], None]) -> None:
    """Write a unit's missing files. The lesson comes last, since alone it marks the unit as dropped."""
    write_missing(course.path("source", name), read_tree(bundled.path("source", name)), tell)
    bank = [f"answers/{name}/{file}" for file in read_tree(bundled.bank_folder(name))]
    write_missing(course.root, _read_files(bundled.root, bank), tell)

    lesson = _lesson_of(bundled, name)
    forms = [lesson.with_suffix(suffix).as_posix() for suffix in (".ipynb", *SUFFIXES)]
    files = _read_files(bundled.root, [form for form in forms if (bundled.root / form).exists()])
    # Beside a notebook or a text that staff have edited, the other form of ours would clash.
    edited = {form: data for form, data in files.items() if _is_other_file(course.root / form, data)}
    write_missing(course.root, edited or files, tell)


def _advice(course: CourseFolder) -> Iterator[str]:
    """Yield what staff must still do before new units work."""
    if any(settings.weight for settings in course.settings.assignments.values()):
        yield "Give each a `weight` there, as the others have."
    if (course.root / "poker_helpers").exists():
        yield "They need today's poker_helpers, so update or delete the course's own copy."


def _lesson_of(bundled: CourseFolder, name: str) -> Path:
    return Path(str(bundled.settings.of(name).lesson))


def _read_files(folder: Path, names: list[str]) -> Files:
    return {name: (folder / name).read_bytes() for name in names}


def _exists(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _is_other_file(path: Path, data: bytes) -> bool:
    """Whether something is at `path` that is not a file with this data."""
    return _exists(path) and not (path.is_file() and path.read_bytes() == data)


def _holds_only(folder: Path, files: Files) -> bool:
    """Whether this is a folder with nothing in it but some of these `files`."""
    return folder.is_dir() and read_tree(folder).items() <= files.items()


def _add_tables(path: Path, units: list[str]) -> None:
    """Give course.toml what these units need. Its comments, and all that it sets already, stay."""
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
