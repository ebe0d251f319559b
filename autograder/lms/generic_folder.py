"""A download from no LMS: a notebook, a zip or a folder for each student.

These all give the student `ada` her work, also with further folders around the whole class:

    ada.ipynb
    ada.zip
    ada/whowin.ipynb
    ada/whowin/whowin.ipynb     (nbgrader's layout, where ada/ may hold other assignments too)

The hard part is a download with one folder at its top, which may be the class's or a single student's.
"""

import re

from autograder.errors import Unreadable
from autograder.intake.arrival import TIMESTAMP_FILE
from autograder.lms.archives import OUTSIDE, Entry
from autograder.lms.downloads import Attempt, Download, KnownNames, time_rank, without_top_folder
from autograder.lms.unpacking import may_be_work
from autograder.roster.accounts import FOLDER, Account
from autograder.roster.spelling import id_key
from autograder.text import decode_text

_MAX_TIMESTAMP_BYTES = 1000


def read_generic_folder(entries: list[Entry], known: KnownNames) -> Download:
    """Make one attempt of each folder or file at the top that can be a student's."""
    entries = _without_wrappers(entries, known)
    owners_of_work = {
        _owner(entry) for entry in entries if len(entry.parts) > 1 or may_be_work(entry.file_name)
    }
    download = Download(FOLDER)
    attempts: dict[str, Attempt] = {}
    for entry in entries:
        owner = _owner(entry)
        is_nameless = not owner or owner.startswith(".") or known.is_name_of_work(f"{owner}.ipynb")
        is_student = owner in owners_of_work or id_key(owner) in known.students
        if is_nameless or not is_student:
            download.unplaced.append(entry)
            continue
        if owner not in attempts:
            attempts[owner] = Attempt(Account(FOLDER, owner, _without_assignment(owner, known.assignment)))
        attempts[owner].add(entry, entry.parts[1:] or entry.parts)

    has_nbgrader_layout = any(
        len(entry.parts) > 2 and entry.parts[1] == known.assignment for entry in entries
    )
    for attempt in attempts.values():
        if has_nbgrader_layout:
            download.unplaced += _take_out_other_assignments(attempt, known)
        _take_timestamp(attempt)
    download.attempts = [attempt for attempt in attempts.values() if attempt.entries]
    return download


def _without_wrappers(entries: list[Entry], known: KnownNames) -> list[Entry]:
    """Take off the folders that lie around the whole class."""
    while True:
        inner = without_top_folder(entries)
        if not inner:
            return entries
        top_folder = next(entry.parts[0] for entry in entries if entry.parts[0] != OUTSIDE)
        if _is_one_student(top_folder, inner, known):
            return entries
        entries = inner


def _is_one_student(folder: str, inner: list[Entry], known: KnownNames) -> bool:
    """Whether the one folder at the top, which holds `inner`, is a student's and not the class's."""
    if folder.lower() in ("submitted", "submissions") or known.is_name_of_work(folder):
        return False
    if id_key(folder) in known.students:
        return True
    works = [entry for entry in inner if may_be_work(entry.file_name)]
    for work in works:
        names = (*work.parts, _stem(work.file_name))
        if any(id_key(name) in known.students for name in names):
            return False
    if len(works) <= 1:
        return True

    # A student has the assignment's notebook at the top, and a class has it in a folder each.
    places = {work.parts[:-1] for work in works if known.is_name_of_work(work.file_name)}
    top_places = places & {(), (known.assignment,)}
    return bool(top_places) and len(places - top_places) < 2


def _owner(entry: Entry) -> str:
    """Name the student whom a path suggests: its top folder, or the stem of a file at the top."""
    top = entry.parts[0]
    return top if len(entry.parts) > 1 else _stem(top)


def _stem(name: str) -> str:
    """Take off a file's ending, which may be a double one such as .ipynb.json."""
    return re.sub(r"(?i)(\.ipynb)?\.[^.]*$", "", name)


def _without_assignment(owner: str, assignment: str) -> str:
    """Find the student's name in one such as "whowin - Ada Quill" or "ada_whowin"."""
    name = re.escape(assignment)
    return re.sub(rf"(?i)^{name}[\s_.-]+|[\s_.-]+{name}$", "", owner)


def _take_out_other_assignments(attempt: Attempt, known: KnownNames) -> list[Entry]:
    """Keep what belongs to this assignment in nbgrader's STUDENT/ASSIGNMENT/FILE, and return the rest.

    A student who has the work, but no folder for the assignment, keeps all their folders.
    """
    entries = attempt.entries
    has_assignment_folder = any(entry.parts[0] == known.assignment for entry in entries)
    works = [entry for entry in entries if may_be_work(entry.file_name)]
    has_work = any(len(work.parts) == 1 or known.is_name_of_work(work.file_name) for work in works)

    attempt.entries = []
    others = []
    for entry in entries:
        is_in_folder = len(entry.parts) > 1
        if is_in_folder and entry.parts[0] == known.assignment:
            attempt.add(entry, entry.parts[1:])
        elif not is_in_folder or (has_work and not has_assignment_folder):
            attempt.entries.append(entry)
        else:
            others.append(entry)
    return others


def _take_timestamp(attempt: Attempt) -> None:
    """Use the attempt's timestamp.txt as its time. Staff laid this folder out, so that file is trusted.

    If it cannot be read, the cause stands in for the time. That is no time either, so a person is asked.
    """
    timestamps = [entry for entry in attempt.entries if entry.parts == (TIMESTAMP_FILE,)]
    for entry in timestamps:
        attempt.entries.remove(entry)
        try:
            text = entry.refusal or decode_text(entry.read()[:_MAX_TIMESTAMP_BYTES]).strip()
        except Unreadable as cause:
            attempt.time = str(cause)
        else:
            attempt.time = text or "(empty)"
            attempt.rank = time_rank(attempt.time)
