"""Joining the site's students to an assignment's class, whose folder ids may come from an LMS.

A wrong match would show one student another's work. So a linked student gets a folder only by an id that
both have, and only if the names or the email addresses agree. Once they have handed in on the site, the class
record keeps the match, as it does one that staff have settled.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from autograder.course import CourseFolder
from autograder.model import Person
from autograder.roster.accounts import FOLDER, LTI, SITE, Account, IdRules, Sources
from autograder.roster.class_record import ClassRecord
from autograder.roster.identities import Identity, identify_class, with_same_id
from autograder.roster.index import StudentIndex
from autograder.roster.links import LinkedStudent, Links, are_strangers
from autograder.roster.matching import match_class
from autograder.roster.roster_file import LASTING_ID_FIELDS, Field, RosterFile, Row
from autograder.roster.spelling import split_name


class SiteIds(IdRules):
    """An account on the site has the best id of the roster that made its link, which may be another LMS's."""

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        person = Person(account.key, *split_name(account.name), account.email)
        with_id = roster.with_id(account.key, *LASTING_ID_FIELDS)
        same_person = [row for row in with_id if not are_strangers(person, row.person)]
        return roster.with_id(account.email, Field.EMAIL) or same_person or None


class SiteMatching:
    """The site's students beside one assignment's class. `folder_ids` says which are which."""

    def __init__(self, course: CourseFolder, assignment: str, record: ClassRecord, sources: Sources) -> None:
        self._course = course
        self._assignment = assignment
        self._record = record
        self._sources = sources
        self.linked = {student.id: student for student in Links(course.root).students()}
        self.folder_ids = self._match()  # of the linked students who are in the class, by site id

    @cached_property
    def people(self) -> dict[str, Person]:
        """Everyone who is in the class or has a folder, by folder id. A team's folder is nobody."""
        people = self._record.people_with(self._course.submitters(self._assignment))
        team_folders = self._record.team_folders
        return {folder: person for folder, person in people.items() if folder not in team_folders}

    @cached_property
    def identities(self) -> dict[str, Identity]:
        """The identity of each of `people`. They are slow to work out, and not always needed."""
        people = self.people.values()
        return identify_class(self._course, self._assignment, self._record, people, self._sources)

    def _match(self) -> dict[str, str]:
        """Keep the record's matches, and add each student and folder that could only be each other's."""
        folder_ids = {site_id: folder for folder, site_id in self._record.site_ids.items()}
        unmatched = [student for student in self.linked.values() if student.id not in folder_ids]
        if not unmatched:
            return folder_ids

        index = StudentIndex[Identity]()
        for folder, identity in self.identities.items():
            if folder not in self._record.site_ids:
                index.add(identity, identity.keys)
        candidates = {student.id: self._possible_folders(student, index) for student in unmatched}

        claims = Counter(folder for folders in candidates.values() for folder in folders)
        for site_id, folders in candidates.items():
            if len(folders) == 1 and claims[folders[0]] == 1:
                folder_ids[site_id] = folders[0]
        return folder_ids

    def _possible_folders(self, student: LinkedStudent, index: StudentIndex[Identity]) -> list[str]:
        """List the folders of those who share an id with the student, and whose name or address agrees."""
        sharing_id = with_same_id(index, Identity(set(student.ids), names=set()))
        folders = [identity.ids[self._assignment] for identity in sharing_id]
        return [folder for folder in folders if not student.is_stranger_to(self.people[folder])]


def join_site_folders(
    course: CourseFolder,
    assignment: str,
    record: ClassRecord,
    roster: RosterFile,
    accounts: Collection[Account],
    sources: Sources,
) -> None:
    """Give a download's account the folder of the student who has handed in on the site, if they are one.

    They are if both belong to one row of the roster. The account then takes the place of the site's.
    """
    own_sources = (SITE, LTI, FOLDER)
    on_site = {
        folder: account
        for folder, account in record.senders.items()
        if folder in record.site_ids and account.source in own_sources
    }
    known = {(account.source, account.key) for account in record.senders.values()}
    new = {
        one.key: one
        for one in accounts
        if one.source not in own_sources and (one.source, one.key) not in known
    }
    if not (on_site and new):
        return
    site_rows = match_class(course, assignment, roster, on_site, sources, record.site_ids).rows
    folders_by_row = {row: folder for folder, row in site_rows.items()}
    for key, row in match_class(course, assignment, roster, new, sources).rows.items():
        if folder := folders_by_row.get(row):
            record.senders[folder] = replace(new[key], email=on_site[folder].email)
