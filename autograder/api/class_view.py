"""What the instructor's pages show of one assignment and its class. Nothing here writes, or takes a lock."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from autograder.authoring.single import existing_single_files
from autograder.course.settings import AssignmentSettings
from autograder.errors import UserError
from autograder.files import digest
from autograder.grading.class_list import ClassList
from autograder.grading.reporting import report_page
from autograder.grading.saving import work_for_page
from autograder.grading.time_left import extra_time, is_before_due
from autograder.intake.arrival import Receipt, read_receipt
from autograder.lms import export, systems
from autograder.lms.api import Publication
from autograder.lms.archives import MAX_DOWNLOAD_BYTES
from autograder.lms.returned import read_returned
from autograder.lms.site.attempts import SiteAttempt, SiteAttempts
from autograder.marking.accepting import attempts_to_accept
from autograder.model import Plan, Standing
from autograder.roster.deadlines import extensions_of
from autograder.roster.spelling import caseless
from autograder.views.feedback import render_page

__all__ = ["MAX_DOWNLOAD_BYTES", "ClassView", "Publication"]


class ClassView:
    """One assignment as it is at this moment. Get one from a marking session on the whole class."""

    def __init__(self, class_list: ClassList) -> None:
        self._class_list = class_list
        self._course = class_list.course
        self._assignment = class_list.assignment

    # The assignment.

    @property
    def settings(self) -> AssignmentSettings:
        return self._course.settings.of(self._assignment)

    @property
    def plan(self) -> Plan:
        return self._class_list.plan

    @property
    def max_score(self) -> float:
        return self._class_list.max_score

    def warnings(self) -> list[str]:
        """Name the late settings that are valid, but unlikely to do what was meant."""
        return self._class_list.policy_warnings()

    @property
    def has_roster(self) -> bool:
        return bool(self._class_list.class_record.roster)

    @property
    def has_given_roster(self) -> bool:
        return self._class_list.class_record.has_given_roster

    @property
    def judge_of_lateness(self) -> str:
        """The LMS whose word we take for who was on time, since its zip has no times. Otherwise it is ""."""
        source = export.main_source(self._class_list.class_record)
        has_late_policy = self.settings.late_percent_per_day or self.settings.closes
        if not (has_late_policy and systems.adapter_for(source).marks_late_without_time):
            return ""
        is_timed = all(self._class_list.handed_in(one).arrival.when for one in self._class_list.submitters)
        return "" if is_timed else systems.title_of(source)

    # The hand-out.

    def handouts(self) -> list[Path]:
        """The released files that can be posted as they are: the zip, and any single files."""
        archive = self._course.release_archive(self._assignment)
        single_files = existing_single_files(self._course, self._assignment)
        return [archive, *single_files] if archive.exists() else single_files

    @property
    def handout_version(self) -> str:
        """A digest of what a hand-out is made from, and of the due date and the limits that it states."""
        due = self._course.settings.due_of(self._assignment)
        return digest(self._class_list.tests, str(due), self._course.limits())

    # Students.

    @property
    def students(self) -> list[str]:
        return self._class_list.students

    def student_named(self, text: str) -> str | None:
        """Find the one student who has this id, email address or name, in any case."""
        if text in self.students:
            return text
        found = []
        for student in self.students:
            person = self._class_list.people[student]
            if caseless(text) in map(caseless, (person.id, person.email, person.name)):
                found.append(person.id)
        return found[0] if len(found) == 1 else None

    def label(self, student: str) -> str:
        return self._class_list.people[student].label

    def standing(self, student: str) -> Standing:
        return self._class_list.standing(student)

    def extension_keys(self, student: str) -> list[str]:
        """The keys of course.toml's extensions that name this student."""
        people = self._class_list.class_record.with_aliases([self._class_list.people[student]])
        return list(extensions_of(self.settings, people))

    def has_work(self, student: str) -> bool:
        return self._class_list.submitter(student) in self._class_list.submitters

    def attempt_of(self, student: str) -> str:
        """A digest that tells a student's present attempt from a later one. A good copy keeps it."""
        receipt = self.receipt_of(student)
        return digest(receipt.content, receipt.rank)

    def receipt_of(self, student: str) -> Receipt:
        """The receipt of the attempt that counts."""
        return read_receipt(
            self._course.path("submitted", self._assignment, self._class_list.submitter(student))
        )

    def has_attempt_to_accept(self, student: str) -> bool:
        return bool(attempts_to_accept(self._class_list, student))

    def site_attempts(self, student: str) -> list[SiteAttempt]:
        """What the student and their group have handed in on the site, the newest first."""
        record = self._class_list.class_record
        senders = [record.site_ids[folder] for folder in record.sharing(student) if folder in record.site_ids]
        return SiteAttempts(self._course, self._assignment).of(senders)[::-1]

    def has_feedback(self, student: str) -> bool:
        """Whether the work that counts for the student has been graded as it now is."""
        return self._class_list.is_current(self._class_list.submitter(student))

    def feedback_page(self, student: str) -> str:
        """The page that the student would get now, as HTML."""
        if not self.has_feedback(student):
            raise UserError("This student has no feedback page, since they have no graded work.")
        work = work_for_page(self._class_list, self._class_list.submitter(student))
        return render_page(self._course, self.plan, self.standing(student), work)

    def report_page(self, links: Mapping[str, str], similar: str) -> str:
        """The report as HTML, with these `links` by student, and any link to the page on `similar` work."""
        standings = self._class_list.standings()
        if not standings:
            raise UserError("There is no report yet, since nobody has handed in.")
        return report_page(self._class_list, standings, links, similar)

    # The way back.

    @property
    def api(self) -> str:
        """The system that can be asked directly about this assignment, or "" if there is none."""
        return systems.configured_api_name(self._course, self._assignment)

    @property
    def is_before_due(self) -> bool:
        return is_before_due(self._class_list)

    def extra_time(self) -> dict[str, datetime]:
        """Until when each student's extension or slip days run, for those whose still do."""
        return extra_time(self._class_list, self.students)

    def returned_on_site(self) -> tuple[list[str], list[str]]:
        """Of the students with graded work: those who can read their feedback on the site, and the rest."""
        returned = read_returned(self._course, self._assignment).on_site
        graded = [student for student in self.students if self.has_feedback(student)]
        return [one for one in graded if one in returned], [one for one in graded if one not in returned]

    @property
    def likely_format(self) -> str:
        """The format of `export` that this class's LMS probably takes."""
        return export.likely_format(self._class_list.class_record)

    @property
    def likely_feedback_target(self) -> str:
        """The system that the work came from, if it takes feedback in bulk, and otherwise ""."""
        source = export.main_source(self._class_list.class_record)
        return source if source in systems.feedback_targets() and source != systems.SITE else ""
