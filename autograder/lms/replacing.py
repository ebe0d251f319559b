"""Putting in a good copy of one student's work, such as one that came by mail after a damaged upload.

It stands for the attempt that counts: it keeps that one's time and its receipt, so collecting the same
download again does not bring the damaged files back. A later attempt in the LMS still replaces it.
"""

from dataclasses import replace
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import list_files
from autograder.intake.arrival import RECEIPT_FILE, read_receipt
from autograder.lms.archives import open_download
from autograder.lms.attempts import AttemptStore
from autograder.lms.unpacking import has_notebook, may_be_work, unpack


def put_in_copy(course: CourseFolder, assignment: str, student: str, folder: Path) -> Path | None:
    """Let the files in `folder` count for a student. Returns where their earlier files now are, if any.

    Their other files, such as data or a module, stay. The caller holds the course's lock.
    """
    max_mb = course.settings.limits.notebook_mb
    handed_out = set(list_files(course.path("source", assignment), follow_links=True))
    with open_download(folder, max_mb) as entries:
        contents = unpack(entries, handed_out, max_mb)
    if contents.problems or not has_notebook(contents.files):
        cause = " ".join(contents.problems) or "There is no notebook among these files."
        raise UserError(f"Nothing was changed. {cause}")

    store = AttemptStore(course, assignment)
    store.finish_interrupted()
    current = store.current(student)
    other_notebooks = {path.name for path in course.source_notebooks(assignment)}
    if len(other_notebooks) == 1:  # The copy is that notebook, under whatever name.
        other_notebooks.clear()
    kept = {
        name: path.read_bytes()
        for name, path in list_files(current).items()
        if name != RECEIPT_FILE and (name in other_notebooks or not may_be_work(name))
    }
    receipt = replace(read_receipt(current), problems=())
    return store.replace_files(student, kept | contents.files, receipt)
