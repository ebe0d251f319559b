"""Blackboard: Original's zip of attempts, and the gradebook of Original and of Ultra."""

import os
import re
from itertools import takewhile

from autograder.errors import Unreadable, UserError
from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, System, path_below, split_by, time_rank
from autograder.lms.uploads import Column, Commenter, Grades, Upload
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import Field, RosterFile, RosterIndex, Row
from autograder.roster.spelling import squashed
from autograder.spreadsheets import Table, number
from autograder.text import decode_text

_FILE = re.compile(
    r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))?"
)
_FEEDBACK, _FORMAT = "Feedback to Learner", "Feedback Format"
_COMMENT_TITLES = ("Grading Notes", "Notes Format", _FEEDBACK, _FORMAT)  # they follow their grade's column
_UNSEEN_FEEDBACK = (
    "The upload has no feedback, which could replace what teachers wrote beside the grades that are there. "
    "Download this assignment's column alone, with its feedback, and pass that as --roster."
)


class Blackboard(System):
    name = "blackboard"
    id_kind = Field.USERNAME

    def sort(self, entries: list[Member], expected: Expected) -> Download | None:
        named, others = split_by(_FILE, entries)
        if not named:
            return None
        receipts = {(m["owner"], m["time"]): _stated(entry) for m, entry in named if m["receipt"]}
        names = {owner: receipt["name"] for (owner, _), receipt in receipts.items() if "name" in receipt}
        senders = _senders({match["owner"] for match, _ in named}, names, expected)
        attempts: dict[tuple[str, str], Attempt] = {}
        for match, entry in named:
            key = match["owner"], match["time"]
            if key not in attempts:
                time = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
                stated = receipts.get(key, {}).get("date submitted", "")
                attempts[key] = Attempt(senders[key[0]], [], time_rank(time), _with_zone(time, stated))
            if not match["receipt"]:
                attempts[key].add(entry, *path_below(match, entry))
        return Download("blackboard", list(attempts.values()), others)

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        if Field.USERNAME in index.roster.fields:
            return index.with_id(sender.key, Field.USERNAME)
        return super().rows_by_id(index, sender)


def _stated(entry: Member) -> dict[str, str]:
    """Only its first lines: further down is the student's own text."""
    try:
        text = "" if entry.refusal or entry.size > 1_000_000 else decode_text(entry.read())
    except Unreadable:
        return {}
    fields = [line.partition(":") for line in text.splitlines()[:4]]
    return {label.strip().lower(): value.strip() for label, _, value in reversed(fields)}


def _with_zone(time: str, stated: str) -> str:
    """The receipt repeats the time in the file's name, and adds its zone."""
    match = re.fullmatch(r"(.+?)(?: o'clock)? ((?![AP]M)[A-Z]{3,5}(?:[+-][\d:]+)?)", stated)
    if match and time_rank(match[1]) == time_rank(time) and time_rank(f"{time} {match[2]}"):
        return f"{time} {match[2]}"
    return time


def _senders(owners: set[str], names: dict[str, str], expected: Expected) -> dict[str, Sender]:
    """An owner is TITLE_USER, and both may hold underscores. Receipts say `Ada Quill (aquill)`."""
    stated = {owner: re.fullmatch(r"(.*?) ?\(([^()]+)\)", names.get(owner, "")) for owner in owners}
    users = {owner: match[2] for owner, match in stated.items() if match}
    titles = sorted({owner.removesuffix(user) for owner, user in users.items() if owner.endswith(f"_{user}")})
    if len(owners) > 1 and (shared := os.path.commonprefix(list(owners)).rpartition("_")[0]):
        titles.append(f"{shared}_")
    senders = {}
    for owner, match in stated.items():
        cuts = [owner[: cut.end()] for cut in re.finditer("_(?=.)", owner)]
        ours = [cut for cut in cuts if squashed(cut).endswith(squashed(expected.assignment))]
        title = next(title for title in (*titles, *ours, cuts[-1]) if title in cuts)
        name = match[1] if match else names.get(owner, "")
        senders[owner] = Sender("blackboard", owner[len(title) :], name)
    return senders


class BlackboardUpload(Upload):
    name = "blackboard"
    roster_advice = "Blackboard's gradebook (Download Gradebook, or Work Offline), with the column Username"
    title_pattern = r"(?P<name>.+?) ?(?:\[(?:[^\]\d]*(?P<maximum>[\d.,]+))?[^\]]*\])? ?\| ?\d+"
    spellings = ("Last Name", "First Name", "Username", "Student ID")
    quotes_all = True

    def fits(self, roster: RosterFile) -> bool:
        return roster.column("Username") is not None or Field.USERNAME in roster.fields[:3]

    def adopt(self, roster: RosterFile, column: Column) -> Column:
        raise UserError(
            f"{roster.name} has no column for {column.name} with Blackboard's column id, as in "
            "'Title [Total Pts: 20 Score] |574283'. Without it an upload makes a text column worth nothing. "
            "Make the column in the gradebook, download it again and pass it as --roster."
        )

    def add_feedback(
        self, table: Table, roster: RosterFile, column: Column, grades: Grades, new_comment: Commenter
    ) -> list[str]:
        """What teachers wrote goes back as it came. Where the roster hides that, nothing may replace it."""
        given = _comment_columns(roster, column)
        if _FEEDBACK not in given:
            if roster.column("Last Access", "Availability") is None:
                return []  # a list that was cut down to what the upload should hold
            if any(number(column.cell(row)) is not None for row in grades):
                return [_UNSEEN_FEEDBACK]
        titles = [title for title in _COMMENT_TITLES if title in (*given, _FEEDBACK, _FORMAT)]
        table[0] += titles
        for cells, row in zip(table[1:], grades, strict=True):
            comments: dict[str, str] = {title: roster.as_typed(row, index) for title, index in given.items()}
            if summary := new_comment(row, comments.get(_FEEDBACK, "")):
                comments |= {_FEEDBACK: summary, _FORMAT: "SMART_TEXT"}
            cells += [comments.get(title, "") for title in titles]
        return []


def _comment_columns(roster: RosterFile, column: Column) -> dict[str, int]:
    """The indexes of the notes and feedback that belong to `column`, by title."""
    spellings = {squashed(title): title for title in _COMMENT_TITLES}
    titles = [spellings.get(squashed(title)) for title in roster.titles]
    others = [index for index, field in enumerate(roster.fields) if not field and index != column.index]
    if not all(titles[index] for index in others):  # other grades have comments of their own
        others = list(takewhile(titles.__getitem__, range((column.index or 0) + 1, len(titles))))
    return {title: index for index in others if (title := titles[index])}
