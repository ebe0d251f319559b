"""Joining the site's students to an assignment's class, whose folder ids may come from an LMS.

A wrong match would show one student another's work. So a linked student gets a folder only by an id that
both have, and only if the names or the email addresses agree. Once they have handed in on the site, the class
record keeps the match, as it does one that staff have settled.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.model import Person
from autograder.roster.accounts import FOLDER, LTI, SITE, Account, IdRules, Sources
from autograder.roster.class_record import ClassRecord
from autograder.roster.identities import Identity, identify_class, with_same_id
from autograder.roster.index import StudentIndex
from autograder.roster.links import LinkedStudent, are_strangers
from autograder.roster.matching import match_class
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.roster.spelling import split_name


class SiteIds(IdRules):
    """An account on the site has the best id of the roster that made its link, which may be another LMS's."""

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        person = Person(account.key, *split_name(account.name), account.email)
        with_id = roster.with_id(account.key, Field.ID, Field.USERNAME, Field.NUMBER, Field.EMAIL)
        same_person = [row for row in with_id if not are_strangers(person, row.person)]
        return roster.with_id(account.email, Field.EMAIL) or same_person or None


def students_in(course: CourseFolder, assignment: str, record: ClassRecord) -> dict[str, Person]:
    """Everyone who is in an assignment's class or has a folder, by folder id. A team's folder is nobody."""
    people = record.people_with(course.submitters(assignment))
    team_folders = record.team_folders
    return {folder: person for folder, person in people.items() if folder not in team_folders}


def match_linked(
    course: CourseFolder,
    assignment: str,
    record: ClassRecord,
    linked: Iterable[LinkedStudent],
    sources: Sources,
) -> dict[str, str]:
    """Find the folder id of each linked student who is in the class, by their site id."""
    folder_ids = {site_id: folder for folder, site_id in record.site_ids.items()}
    unmatched = [student for student in linked if student.id not in folder_ids]
    if not unmatched:
        return folder_ids

    people = students_in(course, assignment, record)
    index = StudentIndex[Identity]()
    for folder, identity in identify_class(course, assignment, record, people.values(), sources).items():
        if folder not in record.site_ids:
            index.add(identity, identity.keys)

    candidates = {}
    for student in unmatched:
        found = [one.ids[assignment] for one in with_same_id(index, Identity(set(student.ids), names=set()))]
        candidates[student.id] = [one for one in found if not student.is_stranger_to(people[one])]
    claims = Counter(folder for folders in candidates.values() for folder in folders)
    for site_id, folders in candidates.items():
        if len(folders) == 1 and claims[folders[0]] == 1:
            folder_ids[site_id] = folders[0]
    return folder_ids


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
    folders_by_row = {
        row: one
        for one, row in match_class(
            course, assignment, roster, on_site, sources, record.site_ids
        ).rows.items()
    }
    for key, row in match_class(course, assignment, roster, new, sources).rows.items():
        if folder := folders_by_row.get(row):
            record.senders[folder] = replace(new[key], email=on_site[folder].email)
