"""The attempts among which `counts = "best"` chooses, and the notes on attempts that were left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest, list_files
from autograder.grades.deadline import Deadline
from autograder.intake.arrival import ARRIVAL_FILES, Receipt, read_arrival, read_receipt
from autograder.lms.attempts import AttemptStore, fingerprint
from autograder.lms.choices import read_choices
from autograder.lms.unpacking import has_notebook
from autograder.model import Arrival
from autograder.notes import Audience, Note
from autograder.roster.class_record import ClassRecord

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


def _read_rivals(course: CourseFolder, folders: Iterable[tuple[str, Path]]) -> list[Rival]:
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
    return _read_rivals(course, [(author, folder) for author in authors for folder in store.rivals(author)])


class Choices:
    """The attempts that `grade` has chosen in one assignment, and whether each choice still holds."""

    def __init__(
        self,
        course: CourseFolder,
        assignment: str,
        record: ClassRecord,
        deadline_at: Callable[[str, datetime | None], Deadline],
    ) -> None:
        self.by_folder = read_choices(course, assignment)
        self._course = course
        self._assignment = assignment
        self._settings = course.settings.of(assignment)
        self._record = record
        self._deadline_at = deadline_at

    @property
    def counts_best(self) -> bool:
        return self._settings.counts == "best"

    @property
    def are_made(self) -> bool:
        """Whether the best attempt counts, or did when `grade` last ran."""
        return self.counts_best or bool(self.by_folder)

    def rivals(self, student: str) -> list[Rival]:
        """List the attempts that could count for a student and their group, the latest first."""
        return rivals_of(self._course, self._assignment, self._record.sharing(student))

    def held(self, student: str) -> list[Rival]:
        """List their attempts that came after the feedback and have a notebook, the latest first."""
        store = AttemptStore(self._course, self._assignment)
        held = [(author, folder) for author in self._record.sharing(student) for folder in store.held(author)]
        return _read_rivals(
            self._course, [(author, folder) for author, folder in held if has_notebook(list_files(folder))]
        )

    def basis(self, submitter: str) -> str:
        """A digest of all, but for the tests, that decides which of their attempts counts."""
        attempts = set()
        for rival in self.rivals(submitter):
            when = rival.arrival.when
            deadline = self._deadline_at(submitter, when)
            lateness = deadline.days_late(when), deadline.slip_days, deadline.is_closed(when)
            other_policy = deadline.lms_deducts, str(deadline.plugin_due)
            attempts.add(digest(rival.receipt.content, rival.receipt.rank, lateness, other_policy))
        settings = self._settings
        penalty = settings.late_percent_per_day, settings.late_percent_max
        credits = sorted((key, str(credit)) for key, credit in settings.credits.items())
        return digest(sorted(attempts), settings.counts, penalty, credits)

    def is_outdated(self, submitter: str) -> bool:
        """Whether `grade` might now choose another attempt than the one in submitted/."""
        chosen = self.by_folder.get(submitter)
        if not (chosen or self.counts_best) or len(self.rivals(submitter)) <= 1:
            return False
        return not chosen or chosen.basis != self.basis(submitter)

    def notes(self, submitter: str) -> Iterator[Note]:
        """Ask staff about each attempt that counts only if they accept it."""
        command = f"pokergrade accept {self._assignment} {submitter}"
        advice = f"Run `{command}` to let it count. Resolving leaves it out."
        ask = partial(Note, audience=Audience.STAFF, needs_person=True, advice=advice)
        for rival in self.held(submitter):
            name = rival.folder.name
            when = rival.arrival.when and rival.arrival.when.astimezone(self._course.settings.zone)
            which = f"of {when:%Y-%m-%d %H:%M:%S}" if when else f"in the folder {name}"
            text = f"The attempt {which} came after the feedback. It does not count."
            yield ask(HELD, text, subject=str(rival.receipt.rank), basis=name)
        chosen = self.by_folder.get(submitter)
        if chosen and chosen.passed_over:
            yield ask(PASSED_OVER, chosen.doubt, basis=chosen.passed_over)
