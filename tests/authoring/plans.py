"""Plans for the checks that only read one. They come without a course on disk."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support import code, make_course, plan_of


def prose(text):
    return code(text, "markdown")


def plan_with(*cells):
    with TemporaryDirectory() as folder:
        return plan_of(make_course(Path(folder), list(cells)), "quiz")
