"""Writing hand-outs."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autograder.authoring.check import release_faults
from autograder.authoring.handout import archive_files, release_files
from autograder.authoring.trials import open_trials
from autograder.course import CourseFolder
from autograder.files import list_files, write_atomically, zip_bytes
from autograder.model import Plan
from autograder.store.gradebook import GradebookWriter


@dataclass(frozen=True)
class Released:
    plan: Plan
    faults: list[str]  # if there are any, nothing was written
    paths: list[Path]


def release(course: CourseFolder, assignment: str, as_zip: bool, on_wait: Callable[[str], None]) -> Released:
    with open_trials(course, assignment) as trials:
        plan, faults = trials.plan, release_faults(course, trials)
    if faults:
        return Released(plan, faults, [])
    folder = course.path("release", assignment)
    archive = folder.with_name(f"{assignment}.zip")
    with course.locked(on_wait), GradebookWriter(course, plan, on_wait):  # stock nbgrader needs its rows
        _mirror(folder, release_files(course, plan))
        if as_zip or archive.exists():  # an old archive must not outlive its notebook
            write_atomically(archive, zip_bytes(archive_files(course, plan)))
            return Released(plan, [], [folder, archive])
    return Released(plan, [], [folder])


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
