"""Which folder of an assignment is each linked student's.

A student's site id is the same for the whole course, but their folder id in one assignment may come from an
LMS's download. The two are joined by an id that both have, and never by a name alone: a wrong match would
show one student another's work. Once a student has handed in on the site, the class record keeps the match.
"""

from collections import Counter
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.grades.deadline import Deadline
from autograder.lms import systems
from autograder.lms.class_update import ClassUpdate
from autograder.model import Person
from autograder.roster.accounts import FOLDER, Account
from autograder.roster.identities import Identity, identify_class, with_same_id
from autograder.roster.index import StudentIndex
from autograder.roster.links import LinkedStudent, Links, are_strangers


class SiteClass:
    """The linked students, joined to one assignment's class. It writes nothing, and needs no lock."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self._assignment = assignment
        self.linked = {student.id: student for student in Links(course.root).students()}
        update = ClassUpdate(course, assignment)
        if update.has_new_site_roster:
            update.add_accounts([])
        self.record = update.record  # as the next `collect` will store it

        self._people = {
            folder: Person(folder) for folder in course.submitters(assignment)
        } | self.record.people
        self.folder_ids = {site_id: folder for folder, site_id in self.record.site_ids.items()}  # by site id
        self.folder_ids |= self._match_by_ids(course)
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
        if folder := self.folder_ids.get(site_id):
            account = self.record.accounts_of([folder])[folder]
            return folder, replace(account, email=account.email or self._people[folder].email)
        person = self.linked[site_id].person
        taken = {folder.casefold() for folder in self._people}
        folder = site_id
        while folder.casefold() in taken:
            folder += "_"
        return folder, Account(FOLDER, folder, person.name, person.email)

    def _match_by_ids(self, course: CourseFolder) -> dict[str, str]:
        """Match each student who has no folder yet to the one person whom only they fit."""
        unmatched = [student for student in self.linked.values() if student.id not in self.folder_ids]
        if not unmatched:
            return {}
        team_folders = {folder for group in self.record.groups for folder in group.folders}
        people = [person for person in self._people.values() if person.id not in team_folders]
        identities = identify_class(course, self._assignment, self.record, people, systems.all_sources())
        index = StudentIndex[Identity]()
        for folder, identity in identities.items():
            if folder not in self.record.site_ids:
                index.add(identity, identity.keys)

        candidates = {student.id: self._candidates(student, index) for student in unmatched}
        claims = Counter(folder for folders in candidates.values() for folder in folders)
        return {
            site_id: folders[0]
            for site_id, folders in candidates.items()
            if len(folders) == 1 and claims[folders[0]] == 1
        }

    def _candidates(self, student: LinkedStudent, index: StudentIndex[Identity]) -> list[str]:
        found = with_same_id(index, Identity(set(student.ids), names=set()))
        folders = [identity.ids[self._assignment] for identity in found]
        return [folder for folder in folders if not are_strangers(student.person, self._people[folder])]
