"""What `nbgrader release_feedback` needs beside a feedback page."""

import glob
import secrets

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.intake.arrival import SECRET_FILE, TIMESTAMP_FILE, read_arrival, read_secret
from autograder.intake.timestamps import timestamp_text

_MOST_NOTEBOOKS = 20


def write_for_exchange(course: CourseFolder, assignment: str, student: str, page: str) -> None:
    """`fetch_feedback` asks for a page by the name of each notebook that the student sent."""
    sent, folder = (course.path(step, assignment, student) for step in ("submitted", "feedback"))
    # Without a secret, nbgrader would stop at this student. Nobody can fetch a page under a made-up one.
    write_atomically(folder / SECRET_FILE, read_secret(sent) or read_secret(folder) or secrets.token_hex(64))
    when = read_arrival(sent, course.settings.zone).when
    write_atomically(folder / TIMESTAMP_FILE, timestamp_text(when) if when else "")
    ours = {path.name for path in course.source_notebooks(assignment)}
    names = sorted(glob.glob("*.ipynb", root_dir=sent), key=lambda name: (name not in ours, name))
    for name in names[: max(_MOST_NOTEBOOKS, len(ours))]:
        if (copy := folder / f"{name.removesuffix('.ipynb')}.html") != course.feedback_page(
            assignment, student
        ):
            write_atomically(copy, page)
