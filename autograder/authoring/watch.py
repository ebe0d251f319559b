"""`check --watch`: checking assignments again whenever what they are made from has changed.

An event from the file system only wakes the watcher. It then reads each assignment's inputs anew, and checks
one whose *state*, a digest of those, differs from that of its last result. So an editor's temporary files and
pokergrade's own writes start nothing. No result of a job is kept from one check to the next: the time is
saved by imports that are done already, here and in the checkers on `Standby`.
"""

import contextlib
import time
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

import watchfiles

from autograder.authoring.check import prove, require_seeds
from autograder.authoring.inputs import folders_of_inputs, state_of
from autograder.authoring.proof import Proof
from autograder.backends.standby import Standby
from autograder.course import CourseFolder
from autograder.course.texts.lessons import sync_lesson
from autograder.course.texts.syncing import sync_texts
from autograder.errors import UserError
from autograder.listener import Listener

_SECONDS_BETWEEN_LOOKS = 1  # for a save during a check
_MAX_MS_FOR_ONE_SAVE = 400  # which may take several writes
_MS_BEFORE_FIRST_LOOK = 200


class _Outdated(Exception):
    """What is being checked has been saved again."""


def watch(
    course: CourseFolder, names: Sequence[str], mutate: bool, seeds: int, listener: Listener
) -> Generator[Proof | UserError, None, None]:
    """Yield each assignment's proof, or the error that prevents one, now and after each change.

    It never ends. Without `names`, it watches all assignments, also those that are added.
    """
    require_seeds(seeds)
    with contextlib.closing(Standby()) as standby:
        watcher = _Watcher(course, names, mutate, seeds, listener, standby)
        while True:
            yield from watcher.check_changed()
            standby.get_ready()
            watcher.wait()


class _Watcher:
    """Remembers the state that each assignment had at its last result."""

    def __init__(
        self,
        course: CourseFolder,
        names: Sequence[str],
        mutate: bool,
        seeds: int,
        listener: Listener,
        standby: Standby,
    ) -> None:
        self._course = course  # as it could last be opened
        self._names = names
        self._mutate = mutate
        self._seeds = seeds
        self._listener = listener
        self._standby = standby
        self._reported: dict[str, str] = {}  # states, by assignment
        self._reported_error = ""  # of the course as a whole

    def check_changed(self) -> Iterator[Proof | UserError]:
        """Check until each assignment has a result for its present state."""
        while True:
            try:
                changed = self._next_changed()
            except (UserError, OSError) as error:
                self._reported.clear()  # The error is the last word, so its mending calls for new results.
                if str(error) != self._reported_error:
                    self._reported_error = str(error)
                    yield UserError(str(error))
                return
            self._reported_error = ""
            if not changed:
                return
            name, state = changed
            with contextlib.suppress(_Outdated):
                result = self._check(name, state)
                self._reported[name] = state
                yield result

    def wait(self) -> None:
        """Return once any input may have changed."""
        with contextlib.suppress(FileNotFoundError):  # A folder has just gone, which is a change.
            events = watchfiles.watch(
                *self._folders(),
                watch_filter=watchfiles.DefaultFilter(ignore_dirs=["__pycache__"]),
                debounce=_MAX_MS_FOR_ONE_SAVE,
                rust_timeout=_MS_BEFORE_FIRST_LOOK,
                yield_on_timeout=True,
                recursive=False,
                ignore_permission_denied=True,
            )
            with contextlib.closing(events):
                # A save from just before the watch began has no event.
                if next(events) or self._has_news():
                    return
                while not next(events):
                    pass

    def _check(self, name: str, state: str) -> Proof | UserError:
        """Check one assignment. Raises `_Outdated` as soon as it is seen to have left that state."""
        last_look = time.monotonic()

        def progress(label: str, done: int, total: int) -> None:
            nonlocal last_look
            self._listener.progress(label, done, total)
            if time.monotonic() - last_look > _SECONDS_BETWEEN_LOOKS:
                self._require_state(name, state)
                last_look = time.monotonic()

        self._listener.message(f"Checking {name}...")
        result: Proof | UserError
        try:
            # Without the earlier configuration, which may have read files that are not watched.
            course = CourseFolder.open(self._course.home)
            course.require(name)
            for warning in course.warnings():
                self._listener.message(warning)
            result = prove(course, name, self._mutate, self._seeds, progress, self._standby.open)
        except (UserError, OSError) as error:
            result = UserError(str(error))
        self._require_state(name, state)
        return result

    def _require_state(self, name: str, state: str) -> None:
        with contextlib.suppress(UserError, OSError):
            if state_of(self._reopen(), name) == state:
                return
        raise _Outdated

    def _next_changed(self) -> tuple[str, str] | None:
        """Find an assignment that has no result for its present state, and return its name and that state."""
        course = self._reopen()
        for name in self._names or course.assignments():
            with contextlib.suppress(UserError, OSError):  # The check will report it.
                sync_texts(course, name, self._listener.message)
                sync_lesson(course, name, self._listener.message)
            state = state_of(course, name)
            if state != self._reported.get(name):
                return name, state
        return None

    def _has_news(self) -> bool:
        try:
            return self._next_changed() is not None
        except (UserError, OSError) as error:
            return str(error) != self._reported_error

    def _reopen(self) -> CourseFolder:
        self._course = CourseFolder.open(self._course.home, self._course)
        self._course.refuse_misspelt()
        return self._course

    def _folders(self) -> set[Path]:
        course = self._course
        folders = {course.home, course.root}
        with contextlib.suppress(UserError, OSError):  # from an option that is wrong
            # With those that were here before, since an editor may have moved a notebook away for a while.
            for name in self._names or {*course.assignments(), *self._reported}:
                folders |= folders_of_inputs(course, name)
        return folders
