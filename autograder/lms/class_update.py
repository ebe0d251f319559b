"""Bringing what `collect` remembers of an assignment's class up to date with a download and its lists."""

from collections.abc import Collection
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.lms import systems
from autograder.lms.columns import excused_rows
from autograder.lms.records import read_class_record
from autograder.lms.statuses import RowStatus
from autograder.model import Person
from autograder.roster.accounts import Account, Sources
from autograder.roster.class_record import write_class_record
from autograder.roster.class_roster import Roster, build_roster
from autograder.roster.folder_ids import assign_folder_ids
from autograder.roster.groups import groups_in
from autograder.roster.links import Links
from autograder.roster.roster_file import ID_FIELDS, RosterFile, Row
from autograder.roster.site_matching import SiteMatching, join_site_folders
from autograder.roster.site_roster import SITE_ROSTER, as_roster
from autograder.roster.spelling import id_key
from autograder.spreadsheets import Table


def team_list(roster_file: RosterFile | None, accounts: Collection[Account]) -> Table:
    """Make a list of groups, if any system knows the roster as that of an assignment for teams."""
    if roster_file is None:
        return []
    for adapter in systems.all_adapters():
        table = adapter.team_list(roster_file, accounts)
        if table:
            return table
    return []


class ClassUpdate:
    """One run's changes to a `ClassRecord`: set any new lists, then `add_accounts`, then `save`."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self.record = read_class_record(course, assignment)
        self.given_roster: RosterFile | None = None  # the one given in this run, as opposed to the stored one
        self.missing: list[Person] = []  # those who are neither excused nor have work
        self.site_matching: SiteMatching | None = None  # once `add_accounts` has made it
        self._course = course
        self._assignment = assignment
        self._has_given_groups = False
        self.has_new_site_roster = self._take_site_roster()

    def _take_site_roster(self) -> bool:
        """Let the linked students be the class of an assignment on the site, until staff give a roster.

        Returns whether that changes the record.
        """
        if self.record.has_given_roster or not self._course.settings.of(self._assignment).opens:
            return False
        table = as_roster(Links(self._course.root).students())
        if table == self.record.roster:
            return False
        self.record.roster = table
        self.record.roster_path = SITE_ROSTER
        return True

    def set_roster(self, roster_file: RosterFile, path: str) -> None:
        """Replace the stored roster. `path` says where it came from."""
        self.given_roster = roster_file
        self.record.roster = roster_file.table
        self.record.roster_path = path

    def set_groups(self, group_list: RosterFile | None) -> None:
        """Replace the stored list of groups. None means that everyone works alone."""
        if group_list:
            groups_in(group_list)  # refuses a list without a column of groups
        self.record.group_list = group_list.table if group_list else []
        self._has_given_groups = True

    def known_ids(self) -> set[str]:
        """Gather the roster's ids and the folder ids of earlier downloads, as `id_key` spells them."""
        ids = {id_key(student) for student in self.record.senders}
        roster_file = self._roster_file()
        if roster_file:
            for row in roster_file.rows:
                ids |= row.keys(*ID_FIELDS)
        return ids

    def add_accounts(self, accounts: Collection[Account]) -> tuple[dict[Account, str], Roster]:
        """Enter a download's accounts. Return the folder id of each, and the class as it is with them."""
        sources = systems.all_sources()
        roster_file = self._roster_file()
        existing_folders = self._course.submitters(self._assignment)
        self._use_teams_as_groups(roster_file, accounts)
        are_teams = bool(team_list(roster_file, accounts))
        if roster_file and not are_teams:
            join_site_folders(self._course, self._assignment, self.record, roster_file, accounts, sources)
        folder_ids = assign_folder_ids(self.record, accounts, existing_folders, sources, are_teams)

        folders = {*existing_folders, *folder_ids.values()}
        self.record.listed = {}  # they are worked out anew, and must give no account to a folder
        folder_accounts = self.record.accounts_of(sorted(folders))
        roster = build_roster(
            self._course,
            self._assignment,
            roster_file,
            folder_accounts,
            self.record.group_list,
            sources,
            self.record.site_ids,
        )
        self._learn_emails(roster)
        # A new record, since the old one may have cached its `group_of`.
        self.record = replace(self.record, people=roster.people, listed=roster.listed, groups=roster.groups)
        self._learn_links(sources)
        if roster_file:
            self._learn_excusals(roster_file, roster)
            statuses = _statuses(roster_file, roster)
            self._learn_due_dates(statuses)
            downloaded = set(folder_ids.values()) if self.given_roster else set()
            self._learn_drafts(statuses, folders, downloaded)

        self.missing = []
        for person in roster.people.values():
            has_work = not folders.isdisjoint(self.record.sharing(person.id))
            if not has_work and person.id not in self.record.excused:
                self.missing.append(person)
        return folder_ids, roster

    def save(self) -> None:
        write_class_record(self._course, self._assignment, self.record)

    def _roster_file(self) -> RosterFile | None:
        return self.given_roster or self.record.stored_roster()

    def _use_teams_as_groups(self, roster_file: RosterFile | None, accounts: Collection[Account]) -> None:
        """Take the roster's teams, unless staff gave a list of groups with that roster or after it."""
        teams = team_list(roster_file, [*accounts, *self.record.senders.values()])
        if not teams or self._has_given_groups:
            return
        if self.given_roster or not self.record.group_list:
            self.record.group_list = teams

    def _learn_emails(self, roster: Roster) -> None:
        """Keep the address of each student who was surely matched, to find them on a roster of other ids."""
        accounts = self.record.senders
        for student in roster.matching.certain:
            email = roster.rows[student].person.email
            # Staff may undo a match with a student of the site, and the address would make it again.
            is_by_site_id = student in self.record.site_ids and not self.record.has_given_roster
            if email and student in accounts and not is_by_site_id:
                accounts[student] = replace(accounts[student], email=email)

    def _learn_links(self, sources: Sources) -> None:
        """Keep what the site calls each student, since an extension may name them by that."""
        matching = SiteMatching(self._course, self._assignment, self.record, sources)
        self.site_matching = matching
        self.record.linked = {
            folder: matching.linked[site_id].person
            for site_id, folder in matching.folder_ids.items()
            if site_id in matching.linked
        }

    def _learn_excusals(self, roster_file: RosterFile, roster: Roster) -> None:
        excused = excused_rows(roster_file, systems.all_grade_sheets().values(), self._assignment)
        if excused is not None:
            self.record.excused = [student for student, row in roster.rows.items() if row in excused]

    def _learn_due_dates(self, statuses: dict[str, RowStatus]) -> None:
        """Replace the due date of each student who has a status. The others keep theirs."""
        for student, status in statuses.items():
            self.record.extensions.pop(student, None)
            self.record.date_doubts.pop(student, None)
            if status.due:
                self.record.extensions[student] = status.due
            if status.doubt:
                self.record.date_doubts[student] = status.doubt

    def _learn_drafts(self, statuses: dict[str, RowStatus], folders: set[str], downloaded: set[str]) -> None:
        """Note which folders hold drafts. A team's does if any member's status says so.

        `downloaded` are the folders whose work came together with the roster. Any other draft stays one,
        since what was submitted in the end may be other files, and came at another time.
        """
        team_members: dict[str, tuple[str, ...]] = {}
        for group in self.record.groups:
            team_members |= dict.fromkeys(group.folders, group.members)

        drafts = set(self.record.drafts)
        for folder in folders:
            authors = team_members.get(folder, (folder,))
            known = [statuses[author] for author in authors if author in statuses]
            if any(status.is_draft for status in known):
                drafts.add(folder)
            elif known and folder in downloaded:
                drafts.discard(folder)
        self.record.drafts = sorted(drafts)


def _statuses(roster_file: RosterFile, roster: Roster) -> dict[str, RowStatus]:
    """Gather what any system can read in the roster about each student's work, by folder id."""
    by_row: dict[Row, RowStatus] = {}
    for adapter in systems.all_adapters():
        by_row |= adapter.row_statuses(roster_file)
    return {student: by_row[row] for student, row in roster.rows.items() if row in by_row}
