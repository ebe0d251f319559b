"""Where a notebook's cells stand in its text source, so that a message can name the line."""

from autograder.course.folder import CourseFolder
from autograder.course.texts.finding import text_sources
from autograder.model import TextLine


def lines_of_cells(course: CourseFolder, assignment: str, notebook: str) -> list[TextLine]:
    """List the line at which each cell's source starts. It is empty for a notebook without a text."""
    for path in text_sources(course.path("source", assignment)):
        if path.stem == notebook:
            from autograder.course.texts.reading import read_text_file

            cells = read_text_file(path).cells
            return [TextLine(path.name, cell.source_line) for cell in cells]
    return []
