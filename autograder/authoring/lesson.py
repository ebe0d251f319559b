"""An assignment's lesson, which course.toml names, with the pictures beside it that it shows."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.figures import picture_files
from autograder.course import CourseFolder
from autograder.course.texts.lessons import sync_lesson
from autograder.errors import UserError
from autograder.text import decode_text
from autograder.views.pictures import picture_names


@dataclass(frozen=True)
class Lesson:
    """What students read before an assignment. It is usually a notebook, but may be any file."""

    name: str  # in the zip
    data: bytes
    document: dict[str, Any] | None  # its JSON, if it is a notebook
    pictures: dict[str, bytes]  # by relative path

    @property
    def files(self) -> dict[str, bytes]:
        """The lesson and its pictures, by their names in the zip."""
        return self.pictures | {self.name: self.data}

    @property
    def text(self) -> str:
        """Its prose and its code."""
        if self.document:
            return "\n".join("".join(cell["source"]) for cell in self.document["cells"])
        return self.data.decode("utf-8", "replace")


def read_lesson(course: CourseFolder, assignment: str) -> Lesson | None:
    """Read an assignment's lesson, or return None if it has none. A missing file raises `UserError`."""
    path = sync_lesson(course, assignment)
    if path is None:
        return None
    if not path.is_file():
        raise UserError(f"course.toml names {path} as the lesson for {assignment}. There is no such file.")
    data = path.read_bytes()
    document, _ = _parse_notebook(data)
    pictures = {name: (path.parent / name).read_bytes() for name in pictures_of(course, path)}
    return Lesson(f"lesson-{path.name}", data, document, pictures)


def pictures_of(course: CourseFolder, path: Path, is_text: bool = False) -> list[str]:
    """List the pictures that a lesson's notebook or its text shows, by their paths from its folder."""
    data = path.read_bytes()
    markdown = decode_text(data) if is_text else _parse_notebook(data)[1]
    names = [name for name in picture_files(markdown) if picture_names(name, [name])]
    return [name for name in names if _may_be_handed_out(course, path.parent / name)]


def _parse_notebook(data: bytes) -> tuple[dict[str, Any] | None, str]:
    """Return a notebook's JSON and all its Markdown, or None and "" for a file that is no notebook."""
    try:
        notebook = nbformat.from_dict(json.loads(decode_text(data)))
        # Writing it once shows that nbformat can, as it must for the hand-out.
        document = json.loads(nbformat.v4.writes_json(notebook))
        sources = ["".join(cell["source"]) for cell in document["cells"] if cell["cell_type"] == "markdown"]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None, ""
    return document, "\n\n".join(sources)


def _may_be_handed_out(course: CourseFolder, file: Path) -> bool:
    """Whether a file exists outside source/. Of the files there, only a plan says which students may have."""
    if not file.is_file():
        return False
    source_folders = (course.path("source", name).resolve() for name in course.assignments())
    return not any(file.resolve().is_relative_to(folder) for folder in source_folders)
