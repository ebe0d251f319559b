"""Writing hand-outs."""

import contextlib
from pathlib import Path

from autograder.authoring.handout import archive_files, release_files
from autograder.course import CourseFolder
from autograder.files import list_files, write_atomically, zip_bytes
from autograder.model import Plan


def write_release(course: CourseFolder, plan: Plan, as_zip: bool) -> list[Path]:
    folder = course.path("release", plan.assignment)
    archive = folder.with_name(f"{plan.assignment}.zip")
    _mirror(folder, release_files(course, plan))
    if not (as_zip or archive.exists()):  # an old archive must not outlive its notebook
        return [folder]
    write_atomically(archive, zip_bytes(archive_files(course, plan)))
    return [folder, archive]


def _mirror(folder: Path, files: dict[str, bytes]) -> None:
    """A file that left the source may have been a leak, so it leaves the release too."""
    for name, data in files.items():
        write_atomically(folder / name, data)
    for name, path in list_files(folder, ignore=()).items():
        if name not in files:
            path.unlink()
            with contextlib.suppress(OSError):
                for parent in path.parents:
                    parent.rmdir()
