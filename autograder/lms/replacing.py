"""Putting in a good copy of one student's work, such as one that came by mail after a damaged upload.

It stands for the attempt that counts: it keeps that one's time and its receipt, so collecting the same
download again does not bring the damaged files back. A later attempt in the LMS still replaces it.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import Unreadable, UserError
from autograder.files import list_files
from autograder.intake.arrival import RECEIPT_FILE, read_receipt
from autograder.intake.submission import notebooks_by_file
from autograder.lms.archives import open_download
from autograder.lms.attempts import AttemptStore, Files
from autograder.lms.unpacking import handed_out_names, unpack
from autograder.model import Plan
from autograder.sandbox.scratch import write_tree


def put_in_copy(
    course: CourseFolder, plan: Plan, student: str, folder: Path, attempt: Path | None
) -> Path | None:
    """Let the files in `folder` count for a student. Returns where their earlier files now are, if any.

    Their other files stay, such as data, a module, or another of the assignment's notebooks. The caller holds
    the course's lock. The copy stands for the stored `attempt`, or else for the one that counts.
    """
    try:
        files = _read_copy(course, plan, folder)
        renewed = _notebooks_among(plan, files)
    except Unreadable as error:
        raise UserError(f"Nothing was changed. {error}") from None

    store = AttemptStore(course, plan.assignment)
    if attempt:
        store.promote(student, attempt)
    current = store.current(student)
    old_notebooks = notebooks_by_file(plan, current) if current.is_dir() else {}
    superseded = {name for name, notebook in old_notebooks.items() if not notebook or notebook in renewed}
    kept = {
        name: path.read_bytes()
        for name, path in list_files(current).items()
        if name != RECEIPT_FILE and name not in superseded
    }
    receipt = replace(read_receipt(current), problems=())
    return store.replace_files(student, {**kept, **files}, receipt)


def _read_copy(course: CourseFolder, plan: Plan, folder: Path) -> Files:
    """Read the files under the limits of `collect`, and unpack any zip of a notebook among them."""
    max_mb = course.settings.limits.notebook_mb
    handed_out = handed_out_names(course, plan.assignment)
    with open_download(folder, max_mb) as entries:
        contents = unpack(entries, handed_out, max_mb)
    if contents.problems:
        raise Unreadable(" ".join(contents.problems))
    return contents.files


def _notebooks_among(plan: Plan, files: Files) -> set[str]:
    """Name the plan's notebooks that these files are work on. Raises Unreadable if there is none."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, "copy")
        write_tree(folder, files)
        notebooks = set(filter(None, notebooks_by_file(plan, folder).values()))
    if not notebooks:
        raise Unreadable(
            f"There is no notebook among these files that can be read as work on {plan.assignment}."
        )
    return notebooks
