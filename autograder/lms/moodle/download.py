"""Moodle's zip of submissions, which has one attempt for each student or team.

Ada Quill_7301_assignsubmission_file/whowin.ipynb
Ben Okafor_7302_assignsubmission_file_whowin.ipynb
Participant_7303_assignsubmission_file/whowin.ipynb     (under blind marking)
Team Red_12_assignsubmission_file/whowin.ipynb          (12 is the team's id)
"""

import re

from autograder.lms.archives import Entry
from autograder.lms.downloads import Attempt, Download, match_entries, path_in_attempt
from autograder.roster.accounts import Account

SOURCE = "moodle"
DEFAULT_TEAM = "0"  # the id of the one submission that all share who are in no team. Its name has no number
BLIND_NAME = "Participant"

_FILE = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")


def read_zip(entries: list[Entry]) -> Download | None:
    """Sort the files into attempts, or return None if none is named in Moodle's way."""
    matches, others = match_entries(_FILE, entries)
    if not matches:
        return None
    attempts: dict[str, Attempt] = {}
    for match, entry in matches:
        key = match["number"] or DEFAULT_TEAM
        if key not in attempts:
            name = "" if match["name"] == BLIND_NAME else match["name"]
            attempts[key] = Attempt(Account(SOURCE, key, name))
        attempts[key].add(entry, path_in_attempt(match, entry))
    return Download(SOURCE, list(attempts.values()), others)
