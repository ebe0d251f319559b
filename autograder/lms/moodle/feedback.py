"""The zip that Moodle takes as "multiple feedback files"."""

from collections.abc import Collection
from pathlib import Path

from autograder.course import CourseFolder
from autograder.listener import as_warning
from autograder.lms.feedback import FeedbackFormat
from autograder.lms.moodle.download import BLIND_NAME, DEFAULT_TEAM
from autograder.lms.moodle.worksheet import mark_as_used
from autograder.lms.sent import read_sent, write_sent
from autograder.notes import listed
from autograder.roster.accounts import Account
from autograder.roster.class_record import ClassRecord
from autograder.roster.file_names import safe_file_name
from autograder.roster.roster_file import Field, RosterFile


class MoodleFeedback(FeedbackFormat):
    """A folder for each student or team, named as in the download."""

    unreached_advice = (
        "Their number in Moodle is not known. Run `collect` with the grading worksheet as --roster. "
        "In a team assignment, those who are in no team have none."
    )
    member_file_reaches_group = False

    def file_name(self, account: Account, folder: Path, page_name: str) -> str | None:
        if account.key == DEFAULT_TEAM:
            return None
        # Moodle does not check the name, but splits the folder's name at each underscore.
        name = safe_file_name(account.name or BLIND_NAME).replace("_", " ")
        return f"{name}_{account.key}_assignsubmission_file_/{page_name}"

    def recipients(self, accounts: dict[str, Account], team_folders: Collection[str]) -> dict[str, Account]:
        """Choose the teams alone if there are any, since Moodle then reads every number as a team's id."""
        teams = {folder: account for folder, account in accounts.items() if folder in team_folders}
        return teams or accounts

    def after_packing(self, course: CourseFolder, assignment: str, record: ClassRecord) -> list[str]:
        """Record that the worksheet is stale: uploading feedback files counts as changing the grade."""
        worksheet = record.stored_roster()
        if not worksheet:
            return []
        sent = read_sent(course, assignment)
        mark_as_used(sent, worksheet)
        write_sent(course, assignment, sent)
        return _warnings_on_team_ids(record, worksheet)


def _warnings_on_team_ids(record: ClassRecord, worksheet: RosterFile) -> list[str]:
    """Warn where an older Moodle would take a team's id for a participant's. No download tells its age."""
    participant_numbers: set[str] = set()
    for row in worksheet.rows:
        participant_numbers |= row.keys(Field.PARTICIPANT)

    at_risk = []
    for group in record.groups:
        accounts = record.accounts_of(group.folders).values()
        if any(account.key in participant_numbers for account in accounts):
            at_risk.append(group.name)
    if not at_risk:
        return []
    return [
        as_warning(
            "upload this only to a Moodle that was updated since April 2023. An older one gives the "
            f"page of {listed(at_risk, 30)} to the student whose participant number equals the team's id."
        )
    ]
