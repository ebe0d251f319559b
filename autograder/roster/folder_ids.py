"""Giving each student a folder id that never changes."""

import dataclasses
import re
from collections.abc import Collection, Iterable

from autograder.files import digest
from autograder.lms.systems import system_named
from autograder.lms.unpacking import storable
from autograder.roster.enrolment import Enrolment, Sender


def enrol(
    enrolment: Enrolment, senders: Iterable[Sender], folders: Collection[str], are_teams: bool
) -> dict[Sender, str]:
    """Each sender's folder id, new ones entered in `enrolment`."""
    known = {_identity(sender): student for student, sender in enrolment.senders.items()}
    known |= {(sender.source, sender.key): student for student, sender in enrolment.senders.items()}
    taken = {student.casefold() for student in (*enrolment.senders, *folders)}
    ids = {}
    # Those whose key is fit to be a folder's name have first claim to it.
    for sender in sorted(set(senders), key=lambda one: (safe_id(one.key) != one.key, one.key, one.name)):
        student = known.get((sender.source, sender.key)) or known.get(_identity(sender))
        if not student:
            named = dataclasses.replace(sender, key=f"team-{sender.key}") if are_teams else sender
            student = _new_id(named, enrolment, folders, taken)
        before = enrolment.senders.get(student, sender)
        if sender.source != "folder" or before.source == "folder":
            enrolment.senders[student] = dataclasses.replace(
                sender, name=sender.name or before.name, email=before.email
            )
        known[_identity(sender)] = known[sender.source, sender.key] = ids[sender] = student
        taken.add(student.casefold())
    return ids


def senders_of(enrolment: Enrolment, students: Iterable[str]) -> dict[str, Sender]:
    """A folder that `collect` did not make is known by its name alone."""
    known = enrolment.listed | enrolment.senders
    return {one: known.get(one, Sender("folder", one, one)) for one in students}


def _identity(sender: Sender) -> tuple[str, ...]:
    return sender.source, *system_named(sender.source).identity(sender)


def _new_id(sender: Sender, enrolment: Enrolment, folders: Collection[str], taken: set[str]) -> str:
    wanted = safe_id(_identity(sender)[1])
    holder = enrolment.senders.get(wanted)
    # A plain folder adds to an LMS download, as when a student sends their notebook by email.
    if holder and wanted == _identity(sender)[1] and [holder.source, sender.source].count("folder") == 1:
        return wanted
    if not holder and wanted in folders:
        return wanted
    choices = (wanted, safe_id(sender.key), f"{wanted}-{digest(sender.source, sender.key)[:6]}")
    return next((choice for choice in choices if choice.casefold() not in taken), choices[-1])


def safe_id(key: str) -> str:
    """Also safe in nbgrader's globs and formgrader's addresses, and as an argument."""
    return storable(re.sub(r"[\[\]{}#%+&;$`=,]|^[\s.@-]+", "_", key))
