"""What `nbgrader release_feedback` needs beside a feedback page."""

import glob
import secrets

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.intake.arrival import SECRET_FILE, TIMESTAMP_FILE, read_arrival, read_secret
from autograder.intake.timestamps import timestamp_text

_MAX_COPIES = 20  # of a page, unless the assignment itself has more notebooks


def write_for_exchange(course: CourseFolder, assignment: str, student: str, page: str) -> None:
    """Write the submission's secret and time into the student's feedback folder, and copies of their `page`.

    `fetch_feedback` asks for a page by the name of each notebook that the student sent, so each gets a copy.
    """
    submitted = course.path("submitted", assignment, student)
    folder = course.path("feedback", assignment, student)
    # Without a secret, nbgrader would stop at this student. Nobody can fetch a page under a made-up one.
    secret = read_secret(submitted) or read_secret(folder) or secrets.token_hex(64)
    write_atomically(folder / SECRET_FILE, secret)
    when = read_arrival(submitted, course.settings.zone).when
    write_atomically(folder / TIMESTAMP_FILE, timestamp_text(when) if when else "")

    expected = {path.name for path in course.source_notebooks(assignment)}
    names = sorted(glob.glob("*.ipynb", root_dir=submitted), key=lambda name: (name not in expected, name))
    for name in names[: max(_MAX_COPIES, len(expected))]:
        copy = folder / f"{name.removesuffix('.ipynb')}.html"
        if copy != course.feedback_page(assignment, student):  # which must be written last
            write_atomically(copy, page)
