"""A download from no LMS: a notebook, a zip or a folder for each student."""

import re

from autograder.errors import Unreadable
from autograder.intake.arrival import TIMESTAMP_FILE
from autograder.lms.archives import Member
from autograder.lms.downloads import Attempt, Download, Expected, time_rank, unwrapped
from autograder.lms.unpacking import may_be_work
from autograder.roster.enrolment import Sender
from autograder.roster.spelling import id_key
from autograder.text import decode_text


def sort_plain_folder(entries: list[Member], expected: Expected) -> Download:
    while (inner := unwrapped(entries)) and not _is_one_student(entries, inner, expected):
        entries = inner
    owners = {_owner(entry) for entry in entries if len(entry.parts) > 1 or may_be_work(entry.parts[-1])}
    download = Download("folder")
    attempts: dict[str, Attempt] = {}
    for entry in entries:
        owner = _owner(entry)
        nameless = not owner or owner.startswith(".") or expected.names_the_work(f"{owner}.ipynb")
        if nameless or not (owner in owners or id_key(owner) in expected.students):
            download.unplaced.append(entry)
            continue
        sender = Sender("folder", owner, _without_assignment(owner, expected.assignment))
        attempts.setdefault(owner, Attempt(sender)).add(entry, *(entry.parts[1:] or entry.parts))
    in_steps = any(e.parts[1:2] == (expected.assignment,) and len(e.parts) > 2 for e in entries)
    for attempt in attempts.values():
        if in_steps:
            download.unplaced += _keep_this_assignment(attempt, expected)
        _take_timestamp(attempt)
    download.attempts = [attempt for attempt in attempts.values() if attempt.entries]
    return download


def _owner(entry: Member) -> str:
    top = entry.parts[0]
    return top if len(entry.parts) > 1 else _stem(top)


def _stem(name: str) -> str:
    return re.sub(r"(?i)(\.ipynb)?\.[^.]*$", "", name)


def _is_one_student(outer: list[Member], inner: list[Member], expected: Expected) -> bool:
    """Whether the one folder at the top is a student's, and not a wrapper around the class."""
    folder = next(entry.parts[0] for entry in outer if entry.parts[0] != "..")
    if folder.lower() in ("submitted", "submissions") or expected.names_the_work(folder):
        return False
    if id_key(folder) in expected.students:
        return True
    paths = [entry.parts for entry in inner if may_be_work(entry.parts[-1])]
    if any(id_key(name) in expected.students for path in paths for name in (*path, _stem(path[-1]))):
        return False
    if len(paths) <= 1:
        return True
    # A student has the assignment's notebook at the top, and a class has it in a folder each.
    ours = [path for path in paths if expected.names_the_work(path[-1])]
    nested = {path[:-1] for path in ours if path[:-1] not in ((), (expected.assignment,))}
    return len(nested) < 2 and any(path[:-1] not in nested for path in ours)


def _without_assignment(owner: str, assignment: str) -> str:
    name = re.escape(assignment)
    return re.sub(rf"(?i)^{name}[\s_.-]+|[\s_.-]+{name}$", "", owner)


def _keep_this_assignment(attempt: Attempt, expected: Expected) -> list[Member]:
    """nbgrader's layout is STUDENT/ASSIGNMENT/FILE. Returns the files of other assignments."""
    entries, attempt.entries = attempt.entries, []
    has_folder = any(entry.parts[0] == expected.assignment for entry in entries)
    has_own_work = any(
        may_be_work(entry.parts[-1]) and (len(entry.parts) == 1 or expected.names_the_work(entry.parts[-1]))
        for entry in entries
    )
    others = []
    for entry in entries:
        if len(entry.parts) > 1 and entry.parts[0] == expected.assignment:
            attempt.add(entry, *entry.parts[1:])
        elif len(entry.parts) == 1 or (has_own_work and not has_folder):
            attempt.entries.append(entry)
        else:
            others.append(entry)
    return others


def _take_timestamp(attempt: Attempt) -> None:
    """Staff laid this folder out, so its timestamp.txt is trusted. One that is unreadable stays so."""
    for entry in [entry for entry in attempt.entries if entry.parts == (TIMESTAMP_FILE,)]:
        attempt.entries.remove(entry)
        try:
            attempt.time = entry.refusal or decode_text(entry.read()[:1000]).strip() or "(empty)"
            attempt.rank = time_rank(attempt.time)
        except Unreadable as cause:
            attempt.time = str(cause)
