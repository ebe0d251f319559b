"""The files that an instructor sends for a step. They wait in a folder of their own until the step has ended.

    incoming-x1y2z3/work/submissions.zip
    incoming-x1y2z3/roster/gradebook.csv

So a step that a restart cut short still has them.
"""

import shutil
import tempfile
from pathlib import Path

from flask import request
from pathvalidate import sanitize_filename

from autograder import UserError
from autograder.api.class_view import MAX_DOWNLOAD_BYTES

_PREFIX = "incoming-"


def new_folder(site_folder: Path) -> Path:
    """Make a folder that only we can read."""
    site_folder.mkdir(parents=True, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=site_folder))


def save_files(site_folder: Path, fields: tuple[str, ...]) -> Path | None:
    """Save the request's files of those fields in a new folder, and return it. None if there are none."""
    request.max_content_length = MAX_DOWNLOAD_BYTES
    files = {}
    for field in fields:
        for file in request.files.getlist(field):
            if not file.filename:  # The field was left empty.
                continue
            path = Path(field, sanitize_filename(file.filename, "_").lstrip(".") or "file")
            if path in files:
                raise UserError(f"Two of the files are called {path.name}. Rename one of them.")
            files[path] = file
    if not files:
        return None

    folder = new_folder(site_folder)
    try:
        for path, file in files.items():
            (folder / path.parent).mkdir(exist_ok=True)
            file.save(folder / path)
    except OSError:
        shutil.rmtree(folder)
        raise
    return folder


def only_file(folder: Path, field: str) -> Path | None:
    """The file that was sent in a field that takes one."""
    return next((folder / field).glob("*"), None)


def work_in(folder: Path) -> Path | None:
    """The work that was sent, as `collect` takes it: one zip, or else the folder of the files."""
    files = list((folder / "work").glob("*"))
    if len(files) == 1 and files[0].suffix.lower() == ".zip":
        return files[0]
    return folder / "work" if files else None
