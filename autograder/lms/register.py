"""Bringing what `collect` remembers of an assignment's people up to date."""

from collections.abc import Collection
from dataclasses import replace

from autograder.course import CourseFolder
from autograder.lms.groups import groups_in
from autograder.lms.moodle import team_list, worksheet_statuses
from autograder.lms.roll import Roster, remembered_roster, take_roll
from autograder.lms.systems import UPLOADS
from autograder.lms.uploads import excused_rows
from autograder.model import Person
from autograder.roster.enrolment import Sender, read_enrolment, write_enrolment
from autograder.roster.folder_ids import enrol, senders_of
from autograder.roster.roster_file import ID_FIELDS, RosterFile
from autograder.roster.spelling import id_key


class Register:
    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self._course, self._assignment = course, assignment
        self.enrolment = read_enrolment(course, assignment)
        self.given: RosterFile | None = None  # in this run
        self.missing: list[Person] = []
        self._has_new_groups = False

    def take_roster(self, roster: RosterFile, path: str) -> None:
        self.given, self.enrolment.roster, self.enrolment.roster_path = roster, roster.table, path

    def take_groups(self, group_list: RosterFile | None) -> None:
        """None means that everyone works alone."""
        if group_list:
            groups_in(group_list)  # refuses a list without a column of groups
        self.enrolment.group_list = group_list.table if group_list else []
        self._has_new_groups = True

    def known_ids(self) -> set[str]:
        roster = self.given or remembered_roster(self.enrolment)
        ids = {key for row in roster.rows for key in row.keys(*ID_FIELDS)} if roster else set()
        return ids | set(map(id_key, self.enrolment.senders))

    def enrol(self, senders: Collection[Sender]) -> tuple[dict[Sender, str], Roster]:
        """Each sender's folder id, and the class that they are part of."""
        course, assignment, enrolment = self._course, self._assignment, self.enrolment
        roster, folders = self.given or remembered_roster(enrolment), course.submitters(assignment)
        teams = team_list(roster, [*senders, *enrolment.senders.values()])
        if teams and not self._has_new_groups and (self.given or not enrolment.group_list):
            enrolment.group_list = teams
        ids = enrol(enrolment, senders, folders, bool(team_list(roster, senders)))
        students, enrolment.listed = {*folders, *ids.values()}, {}
        known = senders_of(enrolment, sorted(students))
        roll = take_roll(course, assignment, roster, known, enrolment.group_list)
        for student in roll.matching.certain & enrolment.senders.keys():
            if email := roll.rows[student].person.email:
                enrolment.senders[student] = replace(known[student], email=email)
        if roster and (excused := excused_rows(roster, UPLOADS, assignment)) is not None:
            enrolment.excused = [student for student, row in roll.rows.items() if row in excused]
        self.enrolment = enrolment = replace(
            enrolment, people=roll.people, listed=roll.listed, groups=roll.groups
        )
        if roster:
            self._take_statuses(roster, roll, students, downloaded=set(ids.values()) if self.given else set())
        absent = (one for one in roll.people.values() if students.isdisjoint(enrolment.sharing(one.id)))
        self.missing = [person for person in absent if person.id not in enrolment.excused]
        return ids, roll

    def _take_statuses(
        self, roster: RosterFile, roll: Roster, folders: set[str], downloaded: set[str]
    ) -> None:
        """Learn due dates and drafts from Moodle's worksheet. Those whom it leaves out keep theirs.

        `downloaded` are the folders whose work came together with it. Any other draft stays one, since what
        was submitted in the end may be other files, and came at another time.
        """
        enrolment, by_row = self.enrolment, worksheet_statuses(roster)
        statuses = {student: by_row[row] for student, row in roll.rows.items() if row in by_row}
        for student, status in statuses.items():
            enrolment.extensions.pop(student, None)
            enrolment.date_doubts.pop(student, None)
            if status.due:
                enrolment.extensions[student] = status.due
            if status.doubt:
                enrolment.date_doubts[student] = status.doubt
        drafts = set(enrolment.drafts)
        teams = {folder: group.members for group in roll.groups for folder in group.folders}
        for folder in folders:
            stated = [statuses[one].is_draft for one in teams.get(folder, [folder]) if one in statuses]
            if any(stated):
                drafts.add(folder)
            elif stated and folder in downloaded:
                drafts.discard(folder)
        enrolment.drafts = sorted(drafts)

    def save(self) -> None:
        write_enrolment(self._course, self._assignment, self.enrolment)
