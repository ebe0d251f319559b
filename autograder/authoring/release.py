"""Writing an assignment's hand-outs: its folder, its zip and its single files."""

from collections.abc import Callable
from pathlib import Path

from autograder.authoring.handout import archive_files, release_files
from autograder.authoring.room import require_room
from autograder.authoring.single import released_singles, single_files
from autograder.course import CourseFolder
from autograder.files import remove_all_but, write_atomically, zip_bytes
from autograder.model import Plan


def write_release(
    course: CourseFolder, plan: Plan, as_zip: bool, as_single: bool, warn: Callable[[str], None]
) -> list[Path]:
    """What left the source may have been a leak, so no old hand-out outlives it, asked for or not."""
    folder = course.path("release", plan.assignment)
    archive, old_singles = course.release_archive(plan.assignment), released_singles(course, plan.assignment)
    files, packed = release_files(course, plan), {}
    for name in (f"{notebook.name}.ipynb" for notebook in plan.notebooks):
        require_room(plan, name, files[name])
    if as_zip or archive.exists():
        packed[archive] = zip_bytes(archive_files(course, plan))
    if as_single or old_singles:
        packed |= single_files(course, plan, warn)
    for path, data in ({folder / name: data for name, data in files.items()} | packed).items():
        write_atomically(path, data)
    remove_all_but(folder, files)
    for path in set(old_singles) - packed.keys():
        path.unlink(missing_ok=True)
    return [folder, *packed]
