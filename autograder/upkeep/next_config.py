"""Giving the next term an nbgrader_config.py that shares no gradebook, folder or student with the last.

The file is a program, so what it sets is known only by running it. It is copied without its lists of
students, and run in the new folder. Each option that then still leads to the old course is taken out of the
text, where a plain statement sets it, and set anew at the end. So

    c.CourseDirectory.db_url = "sqlite:////srv/spring/gradebook.db"

gives way to

    c.CourseDirectory.db_url = "sqlite:///gradebook.db"
"""

import ast
import io
import json
import os
import tokenize
from collections.abc import Collection, Iterator
from pathlib import Path

from traitlets.config import Config

from autograder.course import CourseFolder
from autograder.course.config import CONFIG_FILE, all_config_files, config_files_in, read_config
from autograder.course.options import checked_option
from autograder.course.settings import Settings
from autograder.errors import UserError
from autograder.files import write_atomically
from autograder.text import decode_python
from autograder.upkeep.teaching_material import NAMED_FILES, path_in_next_term

Option = tuple[str, str]  # a section and a name
Overrides = dict[Option, str]

_STEPS = ("source", "release", "submitted", "autograded", "feedback")
_STUDENT_OPTIONS = {"db_students": [], "student_id": "", "student_id_exclude": ""}  # with empty values
_DEFAULT_EXCHANGE = "/usr/local/share/nbgrader/exchange"  # nbgrader's
_HEADING = "# Set by `pokergrade next-term`, so that this course shares nothing with the term before."


def config_files(course: CourseFolder) -> list[Path]:
    """List the course's own configuration files. Raises `UserError` if they are in two folders."""
    in_home = config_files_in(course.home)
    in_root = config_files_in(course.root)
    if in_home and in_root and course.home != course.root:
        raise UserError(
            f"Both {in_home[0]} and {in_root[0]} configure this course, and the new one has one folder. "
            f"Put all options into the second, and run this with --course {course.root}."
        )
    return in_home or in_root


def write_next_config(old: CourseFolder, folder: Path) -> Overrides:
    """Write the configuration into the new course's `folder`, which has any modules that it imports.

    Returns the options that were set anew. Raises `UserError` for what cannot be mended.
    """
    _write_files(old, folder, {})
    _require_no_students(_run(config_files_in(folder), folder))
    overrides = dict(_overrides(old, as_configured(folder)))
    if overrides:
        _write_files(old, folder, overrides)
        if remaining := dict(_shared_places(as_configured(folder))):
            section, name = next(iter(remaining))
            raise UserError(
                f"{section}.{name} would lead out of the new course. In {CONFIG_FILE}, set it to a path "
                "inside the course, such as one that is relative to its folder."
            )
    return overrides


def _run(files: list[Path], folder: Path) -> Config:
    try:
        return read_config(files, folder)
    except UserError as error:
        raise UserError(
            f"The configuration fails in the new course, which has only the teaching material: {error}"
        ) from None


def as_configured(folder: Path) -> CourseFolder:
    """The new course with all that configures it, the user's and the system's files too.

    `CourseFolder.open` would follow a `root` back to the old course.
    """
    return CourseFolder(folder, folder, _run(all_config_files(folder), folder), Settings(), [])


def _require_no_students(config: Config) -> None:
    for name, default in _STUDENT_OPTIONS.items():
        value = config.get("CourseDirectory", {}).get(name, default)
        if checked_option("CourseDirectory", name, value, default):
            raise UserError(
                f"{CONFIG_FILE} works out CourseDirectory.{name}, which names students, in a way that cannot "
                "be taken out for you. Delete those lines, or write the value out in one statement."
            )


# What must be set anew


def _overrides(old: CourseFolder, new: CourseFolder) -> Iterator[tuple[Option, str]]:
    yield from _shared_places(new)
    for (section, name), default in NAMED_FILES.items():
        if setting := old.option(name, default, section):
            path = path_in_next_term(old, setting)
            if (new.root / new.option(name, default, section)).resolve() != (new.root / path).resolve():
                yield (section, name), path
    yield from _own_exchange(old, new)


def _shared_places(new: CourseFolder) -> Iterator[tuple[Option, str]]:
    """Yield each option that puts the gradebook or a folder outside the new course, with a place inside."""

    def is_inside(path: Path) -> bool:
        return path.resolve().is_relative_to(new.root)

    if (new.root / os.path.expanduser(new.option("root", ""))).resolve() != new.root:
        yield ("CourseDirectory", "root"), "."
    if not (new.gradebook and is_inside(new.gradebook)):
        yield ("CourseDirectory", "db_url"), "sqlite:///gradebook.db"

    outside = [step for step in _STEPS if not is_inside(new.path(step, "assignment", "student"))]
    for step in outside:
        if not is_inside(new.root / new.option(f"{step}_directory", step)):
            yield ("CourseDirectory", f"{step}_directory"), step
    layout = new.option("directory_structure", "")
    if not is_inside(new.root / layout):
        yield ("CourseDirectory", "directory_structure"), "{nbgrader_step}/{student_id}/{assignment_id}"


def _own_exchange(old: CourseFolder, new: CourseFolder) -> Iterator[tuple[Option, str]]:
    """Keep `nbgrader collect` from the old class's work, which lies in the exchange under the course's id."""
    exchange = _exchange_root(new)
    if exchange != _exchange_root(old):
        return
    if exchange.is_relative_to(old.root):
        yield ("Exchange", "root"), str(new.root / exchange.relative_to(old.root))
        return
    is_in_use = "root" in old.config.get("Exchange", {}) or os.path.isdir(exchange / old.course_id)
    if is_in_use and new.course_id == old.course_id:
        yield ("CourseDirectory", "course_id"), f"{old.course_id}-{new.root.name}"


def _exchange_root(course: CourseFolder) -> Path:
    setting = course.config.get("Exchange", {}).get("root", _DEFAULT_EXCHANGE)
    return (course.home / checked_option("Exchange", "root", setting, "")).resolve()


# The files' text


def _write_files(old: CourseFolder, folder: Path, overrides: Overrides) -> None:
    """Write the old course's files without its students, and with `overrides` in place of its own values."""
    program = b"c = get_config()\n" if overrides else None
    for file in config_files(old):
        if file.suffix == ".json":
            write_atomically(folder / file.name, _edited_json(file.read_bytes(), overrides))
        else:
            program = file.read_bytes()
    if program is not None:
        write_atomically(folder / CONFIG_FILE, _edited_program(program, overrides))


def _is_overridden(section: str, name: str, overrides: Collection[Option]) -> bool:
    """Whether a statement that sets `section.name` sets one of the options in `overrides`.

    An option may stand in an older section than its own, so its name decides. Only `root` means different
    things in different sections.
    """
    if name in ("root", "course_directory"):
        own_section = "Exchange" if section in ("Exchange", "TransferApp") else "CourseDirectory"
        return (own_section, "root") in overrides
    return any(name == overridden for _, overridden in overrides)


def _edited_json(data: bytes, overrides: Overrides) -> str:
    sections = json.loads(data)
    for section, options in sections.items():
        if isinstance(options, dict):
            for name in list(options):
                if name in _STUDENT_OPTIONS or _is_overridden(section, name, overrides):
                    del options[name]
    return json.dumps(sections, indent=2) + "\n"


def _edited_program(data: bytes, overrides: Overrides) -> bytes:
    """Take out the statements that must go, with the comments right above them, and add the `overrides`."""
    text = decode_python(data)
    tree = ast.parse(text)
    doomed = [node for node in ast.walk(tree) if isinstance(node, ast.stmt) and _must_go(node, overrides)]
    if not (doomed or overrides):
        return data

    lines = text.split("\n")
    for node in sorted(doomed, key=lambda node: node.lineno, reverse=True):
        _delete_statement(lines, node, is_top_level=node in tree.body)
    text = "\n".join(lines)
    if overrides:
        statements = [f"c.{section}.{name} = {value!a}" for (section, name), value in overrides.items()]
        text = "\n".join([text.rstrip("\n"), "", _HEADING, *statements, ""])
    encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
    return text.encode(encoding)


def _must_go(statement: ast.stmt, overrides: Overrides) -> bool:
    """Whether it sets an overridden option, or lists students. A list that stands elsewhere would stay."""
    match statement:
        case ast.Assign(targets=[ast.Attribute(value=ast.Attribute(attr=section), attr=name)], value=value):
            if name in _STUDENT_OPTIONS:
                return _is_written_out(value)
            return _is_overridden(section, name, overrides)
    return False


def _is_written_out(value: ast.expr) -> bool:
    """Whether an expression is only literals, as in `[dict(id="ada")]`."""
    return all(node.id == "dict" for node in ast.walk(value) if isinstance(node, ast.Name))


def _delete_statement(lines: list[str], node: ast.stmt, is_top_level: bool) -> None:
    """Delete a statement's lines. One that shares a line with another stays."""
    start = node.lineno - 1
    end = node.end_lineno or node.lineno
    before = lines[start].encode()[: node.col_offset].decode()
    after = lines[end - 1].encode()[node.end_col_offset :].decode()
    if before.strip() or after.partition("#")[0].strip():
        return
    while start and lines[start - 1].lstrip().startswith("#") and "coding" not in lines[start - 1]:
        start -= 1
    lines[start:end] = [] if is_top_level else [f"{before}pass"]
