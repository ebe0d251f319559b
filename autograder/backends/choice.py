"""Opening the backend that a course's jobs are to run on."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder.backends.backend import Backend
from autograder.backends.local import LocalBackend, available_cores
from autograder.checker.job import Environment, environment_of
from autograder.course import CourseFolder
from autograder.course.settings import TOOLKIT
from autograder.course.source import Source
from autograder.errors import UserError

USUAL_WAITING = 8  # jobs, for a caller that cannot tell how many it will have


def open_backend(
    course: CourseFolder,
    source: Source,
    jobs: int | None = None,
    waiting: int = USUAL_WAITING,
    require_sandbox: bool = False,
    scheduler: str | None = None,
    warn: Callable[[str], None] = lambda text: None,
    warm: bool = True,
) -> Backend:
    """Open a backend for one assignment: on the Dask cluster at `scheduler`, or else on this machine.

    `jobs` is how many may run at once, by default one for each core. On this machine, no more checkers start
    than there are jobs `waiting`, and unless they are to be `warm`, each starts only when it is needed.
    """
    environment = replace(environment_for(course, source), require_sandbox=require_sandbox)
    if not scheduler:
        slots = min(jobs or available_cores(), waiting)
        return LocalBackend(environment, slots, warm)
    try:
        from autograder.backends.cluster import ClusterBackend
    except ImportError as error:
        raise UserError(
            f"--scheduler needs Dask ({error}). Install the `cluster` extra: "
            'run `pip install ".[cluster]"` in the folder of pokergrade\'s source.'
        ) from None
    return ClusterBackend(environment, scheduler, jobs, warn)


def environment_for(course: CourseFolder, source: Source) -> Environment:
    """All that a checker is told of an assignment before its first job."""
    preload = (*course.settings.preload, TOOLKIT)
    environment = environment_of(source.files, source.code, preload, _private_paths(course))
    return replace(environment, packages=course.settings.hand_out, staff_files=source.staff_files)


def _private_paths(course: CourseFolder) -> list[Path]:
    """The course folder, and those of its parts that a link or nbgrader's options put elsewhere."""
    steps = ("source", "submitted", "autograded", "feedback")
    parts = [course.root / course.option(f"{step}_directory", step) for step in steps]
    parts += [course.path("source", assignment) for assignment in course.assignments()]
    parts += filter(None, [course.root / "answers", course.gradebook])
    resolved = dict.fromkeys(part.resolve() for part in parts)
    return [course.root, *(path for path in resolved if not path.is_relative_to(course.root))]
