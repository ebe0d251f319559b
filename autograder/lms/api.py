"""`Api`: collecting from an LMS and posting grades to it directly, without files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol

from autograder.course import CourseFolder
from autograder.grades.deadline import Deadline
from autograder.listener import Listener, as_warning
from autograder.lms.collect_report import CollectReport
from autograder.lms.downloads import ListFiles
from autograder.model import Standing
from autograder.roster.class_record import ClassRecord


@dataclass(frozen=True)
class Change:
    """What `publish` would post for one student: a grade, a feedback page, or both."""

    student: str
    name: str
    user: str  # their id in the LMS
    old: str  # the grade that is there: points, EX or nothing
    new: str
    page: str  # the name of the file to attach or the address to link to, or nothing if the LMS has it
    attempt: int | None = None  # the one that was graded
    teammates: tuple[int, ...] = ()  # the other users to whom the LMS will give the grade

    def __str__(self) -> str:
        old = self.old or "no grade"
        change = f"{self.new} stays" if self.old == self.new else f"{old} -> {self.new}"
        if self.page:
            change += ", with feedback"
        return f"{self.student} ({self.name}): {change}"


@dataclass
class Publication:
    """What `publish` would change, what it holds back, and what it has posted."""

    title: str  # the assignment's, in the LMS
    changes: list[Change] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    held: dict[str, str] = field(default_factory=dict)  # why, by student
    warnings: list[str] = field(default_factory=list)
    posted: list[str] = field(default_factory=list)
    system: str = "the LMS"  # what messages call it
    overwritable: list[str] = field(default_factory=list)  # the held whom only a grade given there holds back

    def __str__(self) -> str:
        lines = [f"  {change}" for change in self.changes]
        lines += [f"  {student} is held back: {reason}" for student, reason in self.held.items()]
        lines += [as_warning(warning) for warning in self.warnings]
        counts = f"{len(self.changes)} to post, {len(self.unchanged)} up to date, {len(self.held)} held back"
        lines.append(f"{self.title!r} in {self.system}: {counts}.")
        return "\n".join(lines)

    __repr__ = __str__

    @property
    def needs_person(self) -> bool:
        """Whether anyone is held back, or a change has not been posted."""
        return bool(self.held) or len(self.posted) < len(self.changes)

    @property
    def outcome(self) -> str:
        """A line on how much was posted."""
        text = f"Posted {len(self.posted)} of {len(self.changes)}."
        if len(self.posted) < len(self.changes):
            text += " Run `publish` again for the rest."
        return text


class GradedClass(Protocol):
    """What publishing needs of the gradebook and the pages. `grading.publishing` provides it."""

    course: CourseFolder
    assignment: str
    listener: Listener
    class_record: ClassRecord

    @property
    def max_score(self) -> float: ...

    def standings(self) -> list[Standing]: ...

    def require(self, student: str) -> str:
        """Return a student's id as it is, or raise UserError if nobody has it."""

    def submitter(self, student: str) -> str:
        """Name the folder that counts for a student: their own, or one of their group's."""

    def deadline(self, submitter: str) -> Deadline: ...

    def render_page(self, standing: Standing) -> str:
        """Make a student's feedback page without writing it."""

    def refreshed_page(self, student: str) -> bytes:
        """Bring a student's page in feedback/ up to date, and return it."""

    @property
    def is_before_due(self) -> bool: ...

    def too_early_for_feedback(self) -> Collection[str]:
        """Name those who may not read theirs on the site yet, since an extension or slip days still run."""

    def too_early_to_send(self) -> Collection[str]:
        """Name those whose page must not be posted yet, since an extension or slip days still run."""

    def open_feedback(self, student: str) -> None:
        """Let a student and their group read their feedback on the site."""


OpenClass = Callable[[], AbstractContextManager[GradedClass]]


class Api(ABC):
    """One system's API. The caller holds the course's lock.

    Import a client library inside the methods: the adapter is loaded for every class from that system, and
    must work without it.
    """

    @abstractmethod
    def is_configured(self, course: CourseFolder, assignment: str) -> bool:
        """Whether course.toml says where the assignment is. `publish` goes to the first for which it does."""

    @abstractmethod
    def collect(
        self, course: CourseFolder, assignment: str, lists: ListFiles, listener: Listener
    ) -> CollectReport:
        """Fetch the class list and any work, and place them with a `collect.Collector`."""

    @abstractmethod
    def publish(
        self,
        course: CourseFolder,
        assignment: str,
        open_class: OpenClass,
        yes: bool | Publication,
        overwrite: Collection[str],
    ) -> Publication:
        """Work out what would change. If `yes`, post it: all, or only what that earlier result showed.

        Call `open_class` after storing any new due dates, so that the scores follow them. A grade that
        someone gave in the LMS stays, unless its student is in `overwrite`.
        """
