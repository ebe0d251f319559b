"""An assignment's lesson, with the pictures beside it that it shows."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from autograder.authoring.figures import picture_files
from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.text import decode_text
from autograder.views.pictures import picture_names


@dataclass(frozen=True)
class Lesson:
    name: str  # in the zip
    data: bytes
    document: dict[str, Any] | None  # unless it is no notebook
    pictures: dict[str, bytes]

    @property
    def files(self) -> dict[str, bytes]:
        return self.pictures | {self.name: self.data}


def read_lesson(course: CourseFolder, assignment: str) -> Lesson | None:
    if (name := course.settings.of(assignment).lesson) is None:
        return None
    if not (path := course.root / name).is_file():
        raise UserError(f"course.toml names {path} as the lesson for {assignment}. There is no such file.")
    data, document, prose = path.read_bytes(), None, ""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        read = json.loads(nbformat.v4.writes_json(nbformat.from_dict(json.loads(decode_text(data)))))
        prose = "\n\n".join("".join(c["source"]) for c in read["cells"] if c["cell_type"] == "markdown")
        document = read
    shown = {name: path.parent / name for name in picture_files(prose) if picture_names(name, [name])}
    pictures = {name: file.read_bytes() for name, file in shown.items() if _is_public(course, file)}
    return Lesson(f"lesson-{path.name}", data, document, pictures)


def _is_public(course: CourseFolder, file: Path) -> bool:
    """Of a source folder's files, only the plan says which students may have."""
    sources = (course.path("source", name).resolve() for name in course.assignments())
    return file.is_file() and not any(map(file.resolve().is_relative_to, sources))
