"""Checkers that start before they are needed, for a caller that tries one assignment again and again.

A checker that has run a job is never used for another version of the source. Its process has run the old
setup cells and imports, and what those did to a library, such as `pd.set_option`, would outlive their
removal. So each run gets checkers that are new, but have done their slow imports while nothing went on.
"""

import contextlib
from contextlib import AbstractContextManager

from autograder.backends.backend import Backend
from autograder.backends.choice import USUAL_WAITING, environment_for
from autograder.backends.local import LocalBackend, available_cores
from autograder.checker.job import Environment
from autograder.course import CourseFolder
from autograder.course.source import Source


class Standby:
    """Holds one local backend at a time. Close it when done."""

    def __init__(self) -> None:
        self._backend: LocalBackend | None = None
        self._is_used = False

    def open(self, course: CourseFolder, source: Source) -> AbstractContextManager[Backend]:
        """Like `open_backend`, but the backend may be warm, and leaving it does not wait for it to end."""
        environment = environment_for(course, source)
        backend = self._backend
        if not backend or self._is_used or backend.environment != environment:
            backend = self._start(environment)
        self._is_used = True
        return contextlib.nullcontext(backend)

    def get_ready(self) -> None:
        """Replace a used backend with a new one, since the next run will probably need the same."""
        if self._backend and self._is_used:
            self._start(self._backend.environment)

    def close(self) -> None:
        """End all checkers, and any jobs that they have."""
        backend, self._backend = self._backend, None
        if backend:
            backend.close()

    def _start(self, environment: Environment) -> LocalBackend:
        self.close()
        self._backend = LocalBackend(environment, min(available_cores(), USUAL_WAITING))
        self._is_used = False
        return self._backend
