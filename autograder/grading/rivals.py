"""The attempts among which `counts = "best"` chooses, and the notes on attempts that were left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest, list_files
from autograder.grades.deadline import Deadline
from autograder.intake.arrival import ARRIVAL_FILES, Receipt, read_arrival, read_receipt
from autograder.lms.attempts import AttemptStore, fingerprint
from autograder.lms.choices import Chosen
from autograder.lms.unpacking import has_notebook
from autograder.model import Arrival
from autograder.notes import Audience, Note

HELD = "after_feedback"
PASSED_OVER = "passed_over"


@dataclass(frozen=True)
class Rival:
    """One stored attempt of a student or a group."""

    owner: str  # the folder id under which it lies
    folder: Path
    receipt: Receipt
    arrival: Arrival

    @cached_property
    def work(self) -> str:
        """A digest of its files as they are now, which staff may have mended since the receipt."""
        paths = list_files(self.folder)
        return fingerprint({name: paths[name].read_bytes() for name in paths if name not in ARRIVAL_FILES})

    @property
    def key(self) -> str:
        """What it is known by, wherever its folder is moved."""
        return digest(self.work, self.receipt.rank)


def read_rivals(course: CourseFolder, folders: Iterable[tuple[str, Path]]) -> list[Rival]:
    """Read some attempts, each given with its owner, and sort them with the latest first."""
    zone = course.settings.zone
    rivals = [
        Rival(owner, folder, read_receipt(folder), read_arrival(folder, zone)) for owner, folder in folders
    ]
    all_have_times = all(rival.arrival.when for rival in rivals)

    def order(rival: Rival) -> tuple[float, float]:
        when = rival.arrival.when
        return when.timestamp() if when and all_have_times else 0.0, rival.receipt.rank

    return sorted(rivals, key=order, reverse=True)


def rivals_of(course: CourseFolder, assignment: str, authors: Iterable[str]) -> list[Rival]:
    """List the attempts that could count for those who share a piece of work, the latest first."""
    store = AttemptStore(course, assignment)
    return read_rivals(course, [(author, folder) for author in authors for folder in store.rivals(author)])


def held_attempts(course: CourseFolder, assignment: str, authors: Iterable[str]) -> list[Rival]:
    """List their attempts that came after the feedback and have a notebook, the latest first."""
    store = AttemptStore(course, assignment)
    held = [(author, folder) for author in authors for folder in store.held(author)]
    return read_rivals(
        course, [(author, folder) for author, folder in held if has_notebook(list_files(folder))]
    )


def basis_of_choice(
    course: CourseFolder,
    assignment: str,
    rivals: list[Rival],
    deadline_at: Callable[[datetime | None], Deadline],
) -> str:
    """A digest of all, but for the tests, that decides which of these attempts counts."""
    attempts = set()
    for rival in rivals:
        when = rival.arrival.when
        deadline = deadline_at(when)
        lateness = (
            deadline.days_late(when),
            deadline.slip_days,
            deadline.is_closed(when),
            deadline.lms_deducts,
        )
        attempts.add(digest(rival.receipt.content, rival.receipt.rank, lateness, str(deadline.plugin_due)))
    settings = course.settings.of(assignment)
    credits = sorted((key, str(credit)) for key, credit in settings.credits.items())
    return digest(
        sorted(attempts), settings.counts, settings.late_percent_per_day, settings.late_percent_max, credits
    )


def notes_on_attempts(
    course: CourseFolder, assignment: str, submitter: str, authors: Iterable[str], chosen: Chosen | None
) -> Iterator[Note]:
    """Ask staff about each attempt that counts only if they accept it."""
    advice = f"Run `pokergrade accept {assignment} {submitter}` to let it count. Resolving leaves it out."
    for rival in held_attempts(course, assignment, authors):
        when = rival.arrival.when
        name = rival.folder.name
        which = (
            f"of {when.astimezone(course.settings.zone):%Y-%m-%d %H:%M:%S}"
            if when
            else f"in the folder {name}"
        )
        text = f"The attempt {which} came after the feedback. It does not count."
        subject = str(rival.receipt.rank)
        yield Note(HELD, text, Audience.STAFF, needs_person=True, advice=advice, subject=subject, basis=name)
    if chosen and chosen.passed_over:
        yield Note(
            PASSED_OVER,
            chosen.doubt,
            Audience.STAFF,
            needs_person=True,
            advice=advice,
            basis=chosen.passed_over,
        )
