"""Canvas's zip of submissions.

A file is named by the student, perhaps a late mark, the user id, the attachment's id and its own name:

    quillada_48213_9917001_whowin.ipynb
    okaforben_LATE_48214_9917002_whowin-1.ipynb
    anon_Xy3zQ_9917003_whowin.ipynb

Nothing says which files were handed in together. But attachments' ids grow with time, and Canvas numbers a
name that a student has used before. So Ben's `whowin-1.ipynb` is a later attempt at `whowin.ipynb`, and is
stored under that name.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from autograder.lms.archives import Entry
from autograder.lms.downloads import Attempt, Download, KnownNames, MatchedEntries, match_entries
from autograder.lms.unpacking import is_notebook, is_zip, may_be_work
from autograder.roster.accounts import Account

SOURCE = "canvas"

# Text or a link that a student typed comes as a `page`, without an attachment's id.
_FILE = re.compile(
    r"(?:(?:LATE_)?anon_(?:LATE_)?(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>.*?)_(?:LATE_|late_)?(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
# What Canvas adds to a name that it has seen before: a small number, and after several a UUID.
_REPEAT_SUFFIX = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]+$)")


class Attachment(NamedTuple):
    """One file that a student gave Canvas."""

    id: str  # empty for a page of text or a link
    is_late: bool
    entry: Entry  # whose path starts with the file's name in Canvas


def read_zip(entries: list[Entry], known: KnownNames) -> Download | None:
    """Sort the files into attempts, or return None if they do not seem to come from Canvas."""
    matches, others = match_entries(_FILE, entries)
    matches_by_user: dict[str, MatchedEntries] = defaultdict(list)
    for match, entry in matches:
        matches_by_user[match["user"] or match["anonymous"]].append((match, entry))
    other_work = {entry.parts[0] for entry in others if not entry.refusal and may_be_work(entry.file_name)}
    if not matches or len(other_work) > len(matches):
        return None

    download = Download(SOURCE, unplaced=others)
    for user, user_matches in matches_by_user.items():
        names = {match["name"] for match, _ in user_matches}
        if len(names) > 1:
            # Names such as ada_2026_10_whowin.ipynb only look like Canvas's: they would give a class one id.
            return None
        account = Account(SOURCE, user, names.pop() or "")
        attachments = [_attachment(match, entry) for match, entry in user_matches]
        download.attempts += split_into_attempts(account, attachments, known)
    return download


def split_into_attempts(
    account: Account, attachments: Iterable[Attachment], known: KnownNames
) -> list[Attempt]:
    """Sort one student's files into attempts, the latest first.

    A file joins the latest attempt that has the same late mark, and no file of its name yet.
    """
    latest_first = sorted(attachments, key=lambda attachment: -int(attachment.id or 0))
    all_names = {attachment.entry.parts[0] for attachment in latest_first}
    attempts: list[Attempt] = []
    for attachment in latest_first:
        name_in_canvas, *below = attachment.entry.parts
        name = _original_name(name_in_canvas, all_names, known)
        parts = (name, *below)

        attempt = _attempt_with_room(attempts, parts, attachment.is_late)
        if attempt is None:
            rank = float(attachment.id) if attachment.id else None
            attempt = Attempt(account, rank=rank, marked_late=attachment.is_late)
            attempts.append(attempt)
        attempt.add(attachment.entry, parts)
        if attachment.id and _fitness_for_feedback(name) > _fitness_for_feedback(attempt.attachment):
            attempt.attachment = f"{attachment.id}_{name}"
    return attempts


def _attachment(match: re.Match[str], entry: Entry) -> Attachment:
    id_start = match.start("user" if match["user"] else "anonymous")
    before_id = match.string[:id_start]
    # In lower case the mark counts only after the name, since it could be part of one.
    after_name = before_id.removeprefix(match["name"] or "")
    is_late = "LATE" in before_id.split("_") or after_name == "_late_"
    parts = (match["file"] or match["page"], *entry.parts[1:])
    return Attachment(match["attachment"] or "", is_late, replace(entry, parts=parts))


def _original_name(name: str, all_names: Collection[str], known: KnownNames) -> str:
    """Take off the number that Canvas added to a name, unless it may be part of the student's own."""
    if name in known.files:
        return name
    original = _REPEAT_SUFFIX.sub("", name)
    # A module could not be imported with the number.
    is_repeat = original in all_names or original in known.files or original.endswith(".py")
    return original if is_repeat or known.is_name_of_work(original) else name


def _attempt_with_room(attempts: list[Attempt], parts: tuple[str, ...], is_late: bool) -> Attempt | None:
    for attempt in attempts:
        if attempt.marked_late == is_late and all(entry.parts != parts for entry in attempt.entries):
            return attempt
    return None


def _fitness_for_feedback(name: str) -> tuple[bool, bool, bool]:
    """Rank a file by how well feedback can go back under its name: a notebook is best, and then a zip."""
    return name.lower().endswith(".ipynb"), is_notebook(name), is_zip(name)
