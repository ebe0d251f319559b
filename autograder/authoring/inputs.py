"""All that `check` reads of an assignment: a digest of it, and the folders in which it can change."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from autograder.authoring.handout import lesson_files
from autograder.course import CourseFolder
from autograder.course.source import package_places, read_source
from autograder.errors import UserError
from autograder.files import digest, list_files, read_tree


def state_of(course: CourseFolder, assignment: str) -> str:
    """Read an assignment's inputs, and return a digest of them. A source that cannot be read has one too."""
    settings = (course.config_text, course.settings, course.is_stock_nbgrader, course.orphaned_tables())
    try:
        source = read_source(course, course.require(assignment))
        files = read_tree(course.bank_folder(assignment)), lesson_files(course, assignment)
    except (UserError, OSError) as error:
        return digest(settings, str(error), _broken_files(course, assignment))
    contents = [part for tree in files for entry in tree.items() for part in entry]
    return digest(settings, source.notebooks, source.frames, source.fingerprint, source.options, *contents)


def _broken_files(course: CourseFolder, assignment: str) -> str:
    """A digest of the source's folder, so that an edit which leaves the same error is answered too."""
    with contextlib.suppress(OSError):
        return digest(*read_tree(course.path("source", assignment)).values())
    return ""


def folders_of_inputs(course: CourseFolder, assignment: str) -> set[Path]:
    """List each folder that holds an input, or in which one may appear, with all its subfolders by name."""
    source_folder = course.path("source", assignment)
    trees = [source_folder, course.bank_folder(assignment)]
    for package in course.settings.packages:
        trees += package_places(course, package)
    # A new assignment starts as an empty folder beside this one.
    folders = {course.root / "docs", source_folder.parent, *source_folder.parent.glob("*/")}
    files = [course.settings_file, *course.home.glob("nbgrader_config.*"), *_named_files(course, assignment)]
    for tree in trees:
        folders.add(tree.parent)
        folders.update(Path(folder) for folder, _, _ in os.walk(tree, followlinks=True))
        files += list_files(tree, follow_links=True).values()
    for file in files:
        folders |= {file.parent, file.resolve().parent}  # It may be a link.
    return {folder for folder in folders if folder.is_dir()}


def _named_files(course: CourseFolder, assignment: str) -> Iterator[Path]:
    """The header, the footer, and the lesson with its pictures."""
    for option in ("header", "footer"):
        if name := course.option(option, "", "IncludeHeaderFooter"):
            yield course.root / name
    if lesson := course.settings.of(assignment).lesson:
        path = course.root / lesson
        yield path
        with contextlib.suppress(UserError):
            yield from (path.parent / name for name in lesson_files(course, assignment))
