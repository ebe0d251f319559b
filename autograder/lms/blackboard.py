"""Blackboard: Original's zip of attempts, and the gradebook of Original and of Ultra.

A file in the zip is named by the assignment's title, the user name and the time. Each attempt also has a
text file, which Blackboard calls a receipt, with the student's name and the time's zone:

    Whowin_aquill_attempt_2026-09-24-21-26-05_whowin.ipynb
    Whowin_aquill_attempt_2026-09-24-21-26-05.txt

Both the title and the user name may hold underscores, so finding where one ends takes some care. Blackboard
takes no feedback files in bulk, so a summary goes into the gradebook's comments.
"""

import itertools
import os
import re
from collections.abc import Collection

from autograder.errors import Unreadable, UserError
from autograder.lms.adapter import Adapter
from autograder.lms.archives import Entry
from autograder.lms.downloads import Attempt, Download, KnownNames, match_entries, path_in_attempt, time_rank
from autograder.lms.grade_sheets import Column, Commenter, Grades, GradeSheet
from autograder.roster.accounts import Account
from autograder.roster.roster_file import Field, RosterFile, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table, parse_number
from autograder.text import decode_text

# The prefix is TITLE_USER.
_FILE = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))?"
)
_NAME_AND_USER = re.compile(r"(?P<name>.*?) ?\((?P<user>[^()]+)\)")  # Ada Quill (aquill)
_TIME_AND_ZONE = re.compile(r"(?P<time>.+?)(?: o'clock)? (?P<zone>(?![AP]M)[A-Z]{3,5}(?:[+-][\d:]+)?)")
_MAX_RECEIPT_BYTES = 1_000_000
_RECEIPT_HEADER_LINES = 4  # further down is the student's own text

_FEEDBACK = "Feedback to Learner"
_FEEDBACK_FORMAT = "Feedback Format"
_COMMENT_TITLES = ("Grading Notes", "Notes Format", _FEEDBACK, _FEEDBACK_FORMAT)  # after a grade's column
_UNSEEN_FEEDBACK = (
    "The upload has no feedback, which could replace what teachers wrote beside the grades that are there. "
    "Download this assignment's column alone, with its feedback, and pass that as --roster."
)


class BlackboardSheet(GradeSheet):
    """The gradebook, as it goes back in. A column is known by the id after the bar in its title."""

    name = "blackboard"
    roster_advice = "Blackboard's gradebook (Download Gradebook, or Work Offline), with the column Username"
    title_pattern = r"(?P<name>.+?) ?(?:\[(?:[^\]\d]*(?P<maximum>[\d.,]+))?[^\]]*\])? ?\| ?\d+"
    exact_titles = ("Last Name", "First Name", "Username", "Student ID")
    quotes_all = True

    def fits(self, roster: RosterFile) -> bool:
        return roster.column("Username") is not None or Field.USERNAME in roster.fields[:3]

    def adopt(self, roster: RosterFile, column: Column) -> Column:
        raise UserError(
            f"{roster.name} has no column for {column.name} with Blackboard's column id, as in "
            "'Title [Total Pts: 20 Score] |574283'. Without it an upload makes a text column worth nothing. "
            "Make the column in the gradebook, download it again and pass it as --roster."
        )

    def add_comments(
        self, table: Table, roster: RosterFile, column: Column, grades: Grades, new_comment: Commenter
    ) -> list[str]:
        """Add the comments' columns. What teachers wrote goes back as it came.

        A roster that has grades but no feedback column may hide what they wrote, so then nothing is added.
        """
        on_roster = _comment_columns(roster, column)
        if _FEEDBACK not in on_roster:
            if roster.column("Last Access", "Availability") is None:
                return []  # staff have cut the list down to what the upload should hold
            if any(parse_number(column.cell(row)) is not None for row in grades):
                return [_UNSEEN_FEEDBACK]

        wanted = {*on_roster, _FEEDBACK, _FEEDBACK_FORMAT}
        titles = [title for title in _COMMENT_TITLES if title in wanted]
        table[0] += titles
        for cells, row in zip(table[1:], grades, strict=True):
            comments: dict[str, str] = {}
            for title, index in on_roster.items():
                comments[title] = roster.as_typed(row, index)
            summary = new_comment(row, comments.get(_FEEDBACK, ""))
            if summary:
                comments[_FEEDBACK] = summary
                comments[_FEEDBACK_FORMAT] = "SMART_TEXT"
            cells += [comments.get(title, "") for title in titles]
        return []


class Blackboard(Adapter):
    """The adapter for Blackboard Learn. An account's key is the user name."""

    name = "blackboard"
    grade_sheets = (BlackboardSheet(),)
    detection_order = 10
    id_kind = Field.USERNAME

    def read_download(self, entries: list[Entry], known: KnownNames) -> Download | None:
        matches, others = match_entries(_FILE, entries)
        if not matches:
            return None
        receipts = {}
        for match, entry in matches:
            if match["receipt"]:
                receipts[match["prefix"], match["time"]] = _read_receipt(entry)
        names = {prefix: receipt["name"] for (prefix, _), receipt in receipts.items() if "name" in receipt}
        accounts = _accounts({match["prefix"] for match, _ in matches}, names, known.assignment)

        attempts: dict[tuple[str, str], Attempt] = {}
        for match, entry in matches:
            key = (match["prefix"], match["time"])
            if key not in attempts:
                time = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
                stated_time = receipts.get(key, {}).get("date submitted", "")
                account = accounts[match["prefix"]]
                attempts[key] = Attempt(account, rank=time_rank(time), time=_with_zone(time, stated_time))
            if not match["receipt"]:
                attempts[key].add(entry, path_in_attempt(match, entry))
        return Download(self.name, list(attempts.values()), others)

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        if Field.USERNAME in roster.fields:
            return roster.with_id(account.key, Field.USERNAME)
        return super().rows_by_id(roster, account)


def _read_receipt(entry: Entry) -> dict[str, str]:
    """Read the `Label: value` lines at the top of Blackboard's receipt, by label in lower case."""
    if entry.refusal or entry.size > _MAX_RECEIPT_BYTES:
        return {}
    try:
        text = decode_text(entry.read())
    except Unreadable:
        return {}
    values: dict[str, str] = {}
    for line in text.splitlines()[:_RECEIPT_HEADER_LINES]:
        label, _, value = line.partition(":")
        values.setdefault(label.strip().lower(), value.strip())
    return values


def _with_zone(time: str, stated_time: str) -> str:
    """Add the receipt's zone to the time in a file's name, if the receipt states the same time."""
    match = _TIME_AND_ZONE.fullmatch(stated_time)
    if not match or time_rank(match["time"]) != time_rank(time):
        return time
    with_zone = f"{time} {match['zone']}"
    return with_zone if time_rank(with_zone) else time


def _accounts(prefixes: Collection[str], stated_names: dict[str, str], assignment: str) -> dict[str, Account]:
    """Find the user name in each TITLE_USER. `stated_names` has what the receipts say, by prefix."""
    likely_titles = _likely_titles(prefixes, stated_names)
    accounts = {}
    for prefix in prefixes:
        possible = [prefix[: underscore.end()] for underscore in re.finditer("_(?=.)", prefix)]
        like_assignment = [title for title in possible if squashed(title).endswith(squashed(assignment))]
        preferred = [title for title in (*likely_titles, *like_assignment) if title in possible]
        title = preferred[0] if preferred else possible[-1]

        stated_name = stated_names.get(prefix, "")
        match = _NAME_AND_USER.fullmatch(stated_name)
        name = match["name"] if match else stated_name
        accounts[prefix] = Account(Blackboard.name, prefix.removeprefix(title), name)
    return accounts


def _likely_titles(prefixes: Collection[str], stated_names: dict[str, str]) -> list[str]:
    """List titles with their underscore: first those that receipts show, then the start that all share."""
    from_receipts = set()
    for prefix, stated_name in stated_names.items():
        match = _NAME_AND_USER.fullmatch(stated_name)
        if match and prefix.endswith(f"_{match['user']}"):
            from_receipts.add(prefix.removesuffix(match["user"]))
    titles = sorted(from_receipts)

    shared, _, _ = os.path.commonprefix(list(prefixes)).rpartition("_")
    if shared and len(prefixes) > 1:
        titles.append(f"{shared}_")
    return titles


def _comment_columns(roster: RosterFile, column: Column) -> dict[str, int]:
    """Find the indexes of the notes and the feedback that belong to `column`, by their exact titles."""
    exact_titles = {squashed(title): title for title in _COMMENT_TITLES}
    comment_titles = {}
    for index, title in enumerate(roster.titles):
        if squashed(title) in exact_titles:
            comment_titles[index] = exact_titles[squashed(title)]

    indexes = [index for index in roster.columns_without_field if index != column.index]
    if any(index not in comment_titles for index in indexes):
        # Other grades have comments of their own, so ours are those that directly follow our column.
        following = itertools.count((column.index or 0) + 1)
        indexes = list(itertools.takewhile(lambda index: index in comment_titles, following))
    return {comment_titles[index]: index for index in indexes}
