"""Where a cell of a source is, in words for staff: a line of its text, or else its number in the notebook."""

from autograder.course.folder import CourseFolder
from autograder.course.texts.finding import text_sources
from autograder.text import decode_text


def place_of(course: CourseFolder, assignment: str, notebook: str, index: int, words: str = "") -> str | None:
    """Say where a text source has the notebook's cell at `index`, as in "hw.py, line 12".

    That is the cell's first line which holds `words`, or else its start. Without a text it returns None.
    """
    from autograder.course.texts.reading import read_text

    paths = [path for path in text_sources(course.path("source", assignment)) if path.stem == notebook]
    if not paths:
        return None
    text = decode_text(paths[0].read_bytes())
    lines = text.split("\n")
    starts = [cell.line for cell in read_text(paths[0], text).cells]
    if not 0 <= index < len(starts):  # It is in the header or the footer.
        return None
    start, end = [*starts, len(lines) + 1][index : index + 2]
    with_words = [number for number in range(start, end) if words and words in lines[number - 1]]
    return f"{paths[0].name}, line {with_words[0] if with_words else start}"
