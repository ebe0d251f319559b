"""The linked students, joined to one assignment's class: their folders, their teams and their deadlines."""

from dataclasses import replace

from autograder.course import CourseFolder
from autograder.grades.deadline import Deadline
from autograder.lms import systems
from autograder.lms.class_update import ClassUpdate
from autograder.roster.accounts import FOLDER, LTI, SITE, Account
from autograder.roster.site_matching import SiteMatching


class SiteClass:
    """It shows the class as of now. It writes nothing, and needs no lock."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self._assignment = assignment
        update = ClassUpdate(course, assignment)
        if update.has_new_site_roster:
            update.add_accounts([])
        self.record = update.record  # as the next `collect` will store it

        self._people = self.record.people_with(course.submitters(assignment))
        sources = systems.all_sources()
        self.matching = update.site_matching or SiteMatching(course, assignment, self.record, sources)
        self.linked = self.matching.linked  # by site id
        self.folder_ids = self.matching.folder_ids  # likewise
        self.site_ids = {folder: site_id for site_id, folder in self.folder_ids.items()}  # by folder id

    def folders_of(self, site_id: str) -> tuple[str, ...]:
        """List the folder ids under which a student's work may lie: their own, or their group's."""
        folder = self.folder_ids.get(site_id)
        return self.record.sharing(folder) if folder else ()

    def team_of(self, site_id: str) -> list[str]:
        """List the site ids of those who share a student's attempts, their own included."""
        teammates = [self.site_ids[folder] for folder in self.folders_of(site_id) if folder in self.site_ids]
        return teammates or [site_id]

    def deadline_of(self, course: CourseFolder, site_id: str) -> Deadline:
        """Work out a student's deadline under the settings of `course`, before any slip days."""
        person = self._people.get(self.folder_ids.get(site_id, "")) or self.linked[site_id].person
        return self.record.deadline(course, self._assignment, person)

    def place_for(self, site_id: str) -> tuple[str, Account]:
        """Name the folder id and the account under which a student's attempts are collected."""
        student = self.linked[site_id]
        person = student.person
        folder = self.folder_ids.get(site_id) or self._free_folder_id(site_id)
        account = self.record.accounts_of([folder])[folder]
        if account.source == FOLDER and folder not in self.record.senders:  # No LMS knows of them yet.
            return folder, Account(LTI if student.lms_user else SITE, site_id, person.name, person.email)
        return folder, replace(account, email=account.email or person.email)

    def _free_folder_id(self, wanted: str) -> str:
        taken = {folder.casefold() for folder in self._people}
        while wanted.casefold() in taken:
            wanted += "_"
        return wanted
