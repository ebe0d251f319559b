"""Writing an assignment's hand-outs: its folder, its zip and its single files."""

from collections.abc import Callable
from pathlib import Path

from autograder.authoring.handout import archive_files, release_files
from autograder.authoring.headroom import require_headroom
from autograder.authoring.single import existing_single_files, single_files
from autograder.course import CourseFolder
from autograder.files import remove_all_but, write_atomically, zip_bytes
from autograder.model import Plan


def write_release(
    course: CourseFolder, plan: Plan, as_zip: bool, as_single: bool, warn: Callable[[str], None]
) -> list[Path]:
    """Write the hand-outs, and return the paths of the folder, any zip and any single files.

    What has left the source may have been a leak, so no old hand-out outlives this. A zip or single files
    that exist are renewed even if they are not asked for. Everything is made before anything is written, so
    `Refused` leaves release/ as it was.
    """
    folder = course.path("release", plan.assignment)
    archive = course.release_archive(plan.assignment)
    old_single_files = existing_single_files(course, plan.assignment)

    folder_files = release_files(course, plan)
    for notebook in plan.notebooks:
        name = f"{notebook.name}.ipynb"
        require_headroom(plan, name, folder_files[name])
    packed_files = {}
    if as_zip or archive.exists():
        packed_files[archive] = zip_bytes(archive_files(course, plan))
    if as_single or old_single_files:
        packed_files |= single_files(course, plan, warn)

    for name, data in folder_files.items():
        write_atomically(folder / name, data)
    for path, data in packed_files.items():
        write_atomically(path, data)

    remove_all_but(folder, folder_files)
    for path in old_single_files:
        if path not in packed_files:
            path.unlink(missing_ok=True)
    return [folder, *packed_files]
