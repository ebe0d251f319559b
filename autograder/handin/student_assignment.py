"""One assignment as one student has it on the site, for the length of one request.

Everything starts from the student's own site id, and no method takes another's. So a route cannot be made to
reach other work than theirs and their group's.
"""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from autograder.authoring.single import existing_single_files
from autograder.course import CourseFolder
from autograder.errors import Declined
from autograder.files import list_files, read_tree, zip_bytes
from autograder.grades.slip_days import spending_order
from autograder.grading.class_list import ClassList
from autograder.grading.group_work import find_group_work
from autograder.grading.rivals import HELD
from autograder.grading.saving import work_for_page
from autograder.handin import regrades
from autograder.handin.course_state import CourseState
from autograder.handin.lateness import LateCost, Terms
from autograder.handin.receiving import Upload, receive, space_used
from autograder.handin.results import AttemptResult, as_shown, due_points, read_result
from autograder.intake.arrival import Receipt, read_receipt
from autograder.listener import Listener
from autograder.lms.choices import Chosen, read_choices
from autograder.lms.returned import read_returned
from autograder.lms.site.attempts import SiteAttempt, SiteAttempts
from autograder.lms.site.site_class import SiteClass
from autograder.lms.systems import SITE
from autograder.model import Standing
from autograder.roster.links import LinkedStudent
from autograder.views.feedback import render_page


class Fate(StrEnum):
    """What has become of an attempt."""

    UNSAID = ""  # It is not collected yet, or the choice of the best is not shown yet.
    COUNTS = "counts"
    REPLACED = "replaced"  # Another one counts.
    AFTER_CLOSING = "after closing"
    AFTER_FEEDBACK = "after feedback"
    DECLINED = "not accepted"


@dataclass(frozen=True)
class ShownAttempt:
    """An attempt with all that its student may know of it."""

    attempt: SiteAttempt
    teammate: str  # the name of its sender, if that is someone else
    cost: LateCost
    fate: Fate
    result: AttemptResult | None
    awaits_points: bool
    is_over_quota: bool  # It gets only the visible checks, since others got more that day.

    @property
    def is_checked(self) -> bool:
        return self.result is not None and not (self.result.is_unrun or self.awaits_points)


class Feedback(NamedTuple):
    """What staff have returned, as it stands now."""

    standing: Standing | None  # None while the work is being graded again
    requests: list[regrades.ShownRequest]


class StudentAssignment:
    """It exists for any assignment. Show it only if it `is_shown`."""

    def __init__(self, state: CourseState, course: CourseFolder, name: str, student: LinkedStudent) -> None:
        self.name = name
        self.course = course
        self.settings = course.settings.of(name)
        self.now = datetime.now(UTC)
        self._state = state
        self._student = student
        self._stored = SiteAttempts(course, name)
        self._returned = read_returned(course, name)

    @property
    def is_open(self) -> bool:
        """Whether the hand-out can be fetched, and work handed in."""
        return self.course.settings.is_open(self.name, self.now)

    @property
    def is_shown(self) -> bool:
        return self.is_open or bool(self._returned.on_site and self.returned_at)

    # Who shares the work.

    @cached_property
    def _class(self) -> SiteClass:
        return self._state.site_class(self.course, self.name)

    @property
    def _folder_id(self) -> str:
        """Their id in this assignment's class. It is empty if that does not have them yet."""
        return self._class.folder_ids.get(self._student.id, "")

    @property
    def team(self) -> list[str]:
        """The site ids of those who share their attempts, their own included."""
        return self._class.team_of(self._student.id)

    @property
    def teammates(self) -> list[str]:
        """The names of the others in their group."""
        group = self._class.record.group_of.get(self._folder_id)
        others = [member for member in group.members if member != self._folder_id] if group else []
        return [self._class.record.people[member].name or member for member in others]

    # Dates.

    @cached_property
    def terms(self) -> Terms:
        deadline = self._class.deadline_of(self.course, self._student.id)
        accounts = self._state.slip_accounts(self.course, self.name)
        available = [
            accounts[one].available for one in self._class.folders_of(self._student.id) if one in accounts
        ]
        has_other_policy = deadline.lms_deducts or self.course.uses_nbgrader_penalties(self.name)
        class_due = self.course.settings.due_of(self.name)
        return Terms(self.settings, class_due, deadline, min(available, default=None), has_other_policy)

    @property
    def slip_days_after(self) -> int | None:
        """How many slip days of their own this assignment leaves them, if it takes any."""
        account = self._state.slip_accounts(self.course, self.name).get(self._folder_id)
        if account is None:
            return None
        # The account may be half a minute old, and an attempt newer.
        may_count = [shown for shown in self.attempts if shown.fate in (Fate.COUNTS, Fate.UNSAID)]
        return account.available - max([account.spent, *(shown.cost.slip_days for shown in may_count)])

    def takes_slip_days_back_from(self, cost: LateCost) -> list[str]:
        """Name the assignments that are due later, and would lose slip days to an attempt with this cost."""
        order = spending_order(self.course.settings, self.course.assignments())
        if not (cost.slip_days and self.terms.slip_days):
            return []
        spent = {}
        for name in order[order.index(self.name) + 1 :]:
            folder = self._state.site_class(self.course, name).folder_ids.get(self._student.id, "")
            account = self._state.slip_accounts(self.course, name).get(folder)
            if account and account.spent:
                spent[name] = account.spent
        return list(spent) if cost.slip_days + sum(spent.values()) > self.terms.slip_days else []

    # The hand-out.

    def handout_names(self) -> list[str]:
        """Name the released files: the zip of everything, and any single notebooks."""
        if not (self.is_open and list_files(self.course.path("release", self.name))):
            return []
        single_files = existing_single_files(self.course, self.name)
        return [self.course.release_archive(self.name).name, *(path.name for path in single_files)]

    def handout(self, name: str) -> bytes:
        """Read one of the `handout_names`. A release without a zip is packed now."""
        for path in (self.course.release_archive(self.name), *existing_single_files(self.course, self.name)):
            if path.name == name and path.exists():
                return path.read_bytes()
        files = read_tree(self.course.path("release", self.name))
        return zip_bytes({f"{self.name}/{file}": data for file, data in files.items()})

    # Attempts.

    def hand_in(self, uploads: Sequence[Upload], received: datetime) -> SiteAttempt:
        """Store an upload that ended at the time `received`. Raises Declined."""
        if not self.is_open:
            raise Declined(f"{self.name} takes no work on this site.")
        return receive(self.course, self.name, self._student.id, self.team, uploads, received)

    @cached_property
    def attempts(self) -> list[ShownAttempt]:
        """Their attempts and their group's, the newest first."""
        results = {attempt: read_result(attempt) for attempt in self._stored.of(self.team)}
        scored = due_points(results, self.settings, self.course.settings.zone)
        shows_points = self.settings.before_due != "visible"
        shown = []
        for attempt, result in results.items():
            is_readable = not (result and result.problem)
            shown.append(
                ShownAttempt(
                    attempt,
                    self._name_of(attempt.sender) if attempt.sender != self._student.id else "",
                    self.terms.cost_at(attempt.time),
                    self._fate_of(attempt),
                    result and as_shown(result, self.settings),
                    awaits_points=bool(result and result.lacks_points and attempt in scored),
                    is_over_quota=shows_points and is_readable and attempt not in scored,
                )
            )
        return shown[::-1]

    def attempt_numbered(self, number: int) -> ShownAttempt | None:
        """Find an attempt by the number on its receipt. Their own comes before a teammate's."""
        found = [shown for shown in self.attempts if shown.attempt.number == number]
        return min(found, key=lambda shown: bool(shown.teammate), default=None)

    @property
    def is_settling(self) -> bool:
        """Whether a check or a collection is under way, which will change what `attempts` says."""
        return any(not shown.is_checked or shown.attempt.is_waiting for shown in self.attempts)

    @property
    def space_used(self) -> int:
        return space_used([shown.attempt for shown in self.attempts], self._student.id)

    @property
    def has_other_work(self) -> bool:
        """Whether the work that counts came another way, such as through the LMS."""
        if self._hides_choice and self.attempts:
            return False
        return self._counting is not None and self._counting.source != SITE

    def _name_of(self, site_id: str) -> str:
        return self._class.linked[site_id].person.name or site_id

    def _fate_of(self, attempt: SiteAttempt) -> Fate:
        counting = self._counting
        counts = counting is not None and (counting.source, counting.rank) == (SITE, attempt.rank)
        if self.terms.deadline.is_closed(attempt.time):
            return Fate.AFTER_CLOSING
        if self._returned.precedes(self._class.folders_of(self._student.id), attempt.time) and not counts:
            return Fate.DECLINED if self._is_declined(attempt) else Fate.AFTER_FEEDBACK
        if self._hides_choice or attempt.is_waiting:
            return Fate.UNSAID
        return Fate.COUNTS if counts else Fate.REPLACED

    def _is_declined(self, attempt: SiteAttempt) -> bool:
        """Whether staff have resolved the review about an attempt that came after the feedback."""
        notes = self.feedback.standing.notes if self.feedback and self.feedback.standing else ()
        return any(
            (note.code, note.subject) == (HELD, str(attempt.rank)) and note.resolution for note in notes
        )

    @property
    def _hides_choice(self) -> bool:
        """Which attempt is the best would tell how the hidden tests went."""
        has_chosen = self.settings.counts == "best" or bool(self._choices)
        return has_chosen and not self.returned_at

    @cached_property
    def _choices(self) -> dict[str, Chosen]:
        return read_choices(self.course, self.name)

    @cached_property
    def _counting(self) -> Receipt | None:
        """The receipt of the work in submitted/ that counts for them, if there is any."""
        record = self._class.record
        submitter: str | None = self._folder_id
        if group := record.group_of.get(self._folder_id):
            submitter = find_group_work(self.course, self.name, record, group, self._choices).folder
        folder = self.course.path("submitted", self.name, submitter) if submitter else None
        return read_receipt(folder) if folder and folder.is_dir() else None

    # Feedback.

    @property
    def has_had_feedback(self) -> bool:
        """Whether they or a teammate have had it in any way, so that a new attempt needs staff's word."""
        return self._returned.precedes(self._class.folders_of(self._student.id), None)

    @property
    def returned_at(self) -> datetime | None:
        """Since when they can read their feedback here. A new teammate may have work that is not returned."""
        on_site = self._returned.on_site
        folders = [self._class.folder_ids.get(site_id) for site_id in self.team]
        return on_site[self._folder_id] if all(folder in on_site for folder in folders) else None

    @property
    def regrades_end(self) -> datetime | None:
        if not (self.returned_at and self.settings.regrade_days):
            return None
        return self.returned_at + timedelta(days=self.settings.regrade_days)

    @cached_property
    def feedback(self) -> Feedback | None:
        if not self.returned_at:
            return None
        with self._own_part_of_class() as class_list:
            submitter = class_list.submitter(self._folder_id)
            standing = class_list.standing(self._folder_id) if class_list.is_current(submitter) else None
            return Feedback(standing, regrades.requests_in(class_list.states[submitter]))

    def feedback_page(self) -> str:
        """Their page as HTML, with today's marks. Raises Declined if they have none."""
        if not self.returned_at:
            raise Declined("Staff have not returned your feedback yet.")
        with self._own_part_of_class() as class_list:
            submitter = class_list.submitter(self._folder_id)
            if not class_list.is_current(submitter):
                raise Declined(
                    "Your work is being graded again. Its feedback will be here once that is done."
                )
            work = work_for_page(class_list, submitter)
            return render_page(self.course, class_list.plan, class_list.standing(self._folder_id), work)

    def ask_for_regrade(self, question: str, reason: str) -> None:
        """Put a request into the review queue. Raises Declined."""
        if not self.regrades_end or self.now > self.regrades_end:
            raise Declined("Requests for a regrade are not open.")
        with self._own_part_of_class() as class_list:
            regrades.ask_for_regrade(class_list, self._folder_id, question, reason)

    @contextlib.contextmanager
    def _own_part_of_class(self) -> Iterator[ClassList]:
        with ClassList(self.course, self.name, Listener(), only=self._folder_id) as class_list:
            class_list.plan = self._state.plan(class_list)
            yield class_list
