"""Which of a course's files are teaching material, and so go on to the next term.

Only what is listed here is copied. Rosters, exports and downloads can have any name, so no list of what to
leave behind would be safe.
"""

import ast
import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from autograder.authoring.guides import page_name
from autograder.authoring.lesson import pictures_of
from autograder.course import CourseFolder
from autograder.course.texts.agreement import amendment_path
from autograder.course.texts.lessons import lesson_text
from autograder.files import CLUTTER, list_files
from autograder.text import decode_python

Files = dict[Path, Path]  # the old course's files, by their paths relative to the new one

# nbgrader's options that name a file in the course, by section and name, with their defaults.
NAMED_FILES = {
    ("IncludeHeaderFooter", "header"): "",
    ("IncludeHeaderFooter", "footer"): "",
    ("InstantiateTests", "autotest_filename"): "autotests.yml",
}
_NEVER_COPIED = (*CLUTTER, ".git", ".hg", ".svn")  # even from a folder that is material
_BANK_SUFFIXES = (".py", ".md")
_CLASS_NAME = re.compile(r"\w+(\.\w+)*\.[A-Z]\w*")  # as a `plugin_class` is named


def path_in_next_term(course: CourseFolder, setting: str) -> str:
    """Restate a setting that names a file. One in the course is copied, and one outside it is shared."""
    path = Path(os.path.normpath(course.root / setting))
    for candidate in (path, path.resolve()):
        if candidate.is_relative_to(course.root):
            return candidate.relative_to(course.root).as_posix()
    return str(path)


def teaching_material(old: CourseFolder, new: CourseFolder) -> Files:
    """List all to copy but the settings and the configuration. `new` says where the sources go."""
    files: Files = {}
    for name in old.assignments():
        files |= _folder(old.path("source", name), new.path("source", name).relative_to(new.root))
        bank = _folder(old.bank_folder(name), Path("answers", name))
        files |= {place: file for place, file in bank.items() if file.suffix in _BANK_SUFFIXES}
    for package in old.settings.packages:
        files |= _folder(old.root / package, Path(package))

    for setting in _single_files(old):
        place = Path(path_in_next_term(old, setting))
        if not place.is_absolute() and (old.root / place).is_file():
            files[place] = old.root / place
    private = _private_places(old)
    return {place: file for place, file in files.items() if private.isdisjoint(_with_parents(file))}


def _folder(folder: Path, place: Path) -> Files:
    """Links are followed: through one, an edit for the next term would change the last term's tests."""
    return {place / name: file for name, file in list_files(folder, _NEVER_COPIED, follow_links=True).items()}


def _single_files(course: CourseFolder) -> Iterator[str]:
    """Yield paths, from the course's root, of files that are material if they exist."""
    yield ".gitignore"
    for (section, name), default in NAMED_FILES.items():
        yield course.option(name, default, section)
    for package in course.settings.packages:
        yield f"{package}.py"
        yield f"docs/{page_name(package)}"
    for settings in course.settings.assignments.values():
        if settings.lesson:
            for name in _names_of_lesson(course, course.root / settings.lesson):
                yield str(Path(settings.lesson).parent / name)


def _names_of_lesson(course: CourseFolder, lesson: Path) -> Iterator[str]:
    """Yield a lesson's files, from its folder. A text and its notebook go as they are, in step or not."""
    if text := lesson_text(lesson):
        yield from (text.name, amendment_path(text).name, *pictures_of(course, text, is_text=True))
        lesson = text.with_suffix(".ipynb")
    if lesson.is_file():
        yield from (lesson.name, *pictures_of(course, lesson))


def _private_places(course: CourseFolder) -> set[Path]:
    """Where students' work and grades really lie. A link among the material may lead there."""
    assignments = course.assignments()
    places = [course.root / name for name in ("collected", "downloaded", "reports", "backups")]
    places += course.root.glob(".pokergrade*")
    places += filter(None, [course.gradebook])
    for step in ("submitted", "autograded", "feedback"):
        places.append(course.root / course.option(f"{step}_directory", step))
        for name in assignments:
            places += [course.path(step, name, student) for student in course.students_in(step, name)]
    # In some layouts, a step's folder is the course itself.
    around_sources = {folder for name in assignments for folder in _with_parents(course.path("source", name))}
    return {place.resolve() for place in places} - around_sources


def _with_parents(file: Path) -> list[Path]:
    real = file.resolve()
    return [real, *real.parents]


# What the configuration imports


def config_modules(home: Path, config_files: list[Path]) -> Files:
    """List the Python files in `home` that the configuration imports or loads, directly or through others."""
    found: Files = {}
    search_path = [home]
    pending = list(config_files)
    while pending:
        file = pending.pop()
        names, strings = _names_in(file, home)
        # A folder that the program names may be one that it adds to `sys.path`.
        search_path += [home / text for text in strings if text and os.path.isdir(home / text)]
        candidates = [home / text for text in strings if text.endswith(".py")]  # as for `load_subconfig`
        for name in names:
            candidates += [module for folder in search_path for module in _files_of_module(folder, name)]

        for candidate in candidates:
            module = Path(os.path.normpath(candidate))
            is_new = module not in config_files and module not in found.values()
            if is_new and module.is_relative_to(home) and os.path.isfile(module):
                found[module.relative_to(home)] = module
                pending.append(module)
    return found


def _names_in(file: Path, home: Path) -> tuple[list[str], list[str]]:
    """The dotted names that a file may import, and its strings. JSON parses as a Python expression."""
    try:
        tree = ast.parse(decode_python(file.read_bytes()).strip())
    except SyntaxError:  # The configuration has run, so it does not import this file after all.
        return [], []
    names = []
    strings = []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                names += [alias.name for alias in aliases]
            case ast.ImportFrom(module=module, names=aliases, level=level):
                package = file.parent.relative_to(home).parts if level else ()
                start = [*package[: len(package) - level + 1], *filter(None, [module])]
                names += [".".join([*start, alias.name]) for alias in aliases]
            case ast.Constant(value=str(text)):
                strings.append(text)
    return names + [text for text in strings if _CLASS_NAME.fullmatch(text)], strings


def _files_of_module(folder: Path, name: str) -> Iterator[Path]:
    """Yield each file that importing a dotted name from `folder` would run, if it existed."""
    for part in name.split("."):
        yield folder / f"{part}.py"
        folder = folder / part
        yield folder / "__init__.py"


# What is not material


def left_behind(folder: Path, copied: Collection[Path]) -> list[str]:
    """Name all in `folder` that was not copied. A folder of which nothing was copied is named as a whole."""
    files = set(copied)
    partly_copied = {parent for file in files for parent in file.parents}

    def names_in(directory: Path) -> Iterator[str]:
        for entry in sorted(directory.iterdir()):
            if entry in partly_copied:
                yield from names_in(entry)
            elif entry not in files and not any(map(entry.match, CLUTTER)):
                yield entry.relative_to(folder).as_posix() + ("/" if entry.is_dir() else "")

    return list(names_in(folder))
