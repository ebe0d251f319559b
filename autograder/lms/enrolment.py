"""Giving each student a folder id that never changes, and a name."""

import dataclasses
import re
from collections.abc import Collection, Iterable

from autograder.files import digest
from autograder.lms.people import Enrolment, Sender
from autograder.lms.roster_matching import Matching
from autograder.lms.spelling import split_name
from autograder.lms.systems import SYSTEMS, system_named
from autograder.lms.unpacking import storable
from autograder.model import Person


def enrol(enrolment: Enrolment, senders: Iterable[Sender], folders: Collection[str]) -> dict[Sender, str]:
    """Each sender's folder id, new ones entered in `enrolment`. No id depends on a roster."""
    known = {_identity(sender): student for student, sender in enrolment.senders.items()}
    known |= {(sender.source, sender.key): student for student, sender in enrolment.senders.items()}
    taken = {student.casefold() for student in (*enrolment.senders, *folders)}
    ids = {}
    # Those whose key is fit to be a folder's name have first claim to it.
    for sender in sorted(set(senders), key=lambda one: (_safe(one.key) != one.key, one.key, one.name)):
        student = known.get((sender.source, sender.key)) or known.get(_identity(sender))
        if not student:
            student = _new_id(sender, enrolment, folders, taken)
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
    return {one: enrolment.senders.get(one, Sender("folder", one, one)) for one in students}


def class_list(senders: dict[str, Sender], matching: Matching) -> dict[str, Person]:
    """Those who sent work, named as on the roster where it has them, and those who sent none."""
    people = {}
    for student, sender in senders.items():
        person = Person(student, *split_name("" if sender.source == "folder" else sender.name), sender.email)
        if row := matching.rows.get(student):
            named = row.person if row.person.name else person
            person = Person(student, named.first_name, named.last_name, row.person.email or sender.email)
        people[student] = person
    taken = {student.casefold() for student in people}
    for row in matching.unclaimed:
        if any((row.person.first_name, row.person.last_name) in system.dummy_students for system in SYSTEMS):
            continue
        student = _safe(row.person.id)
        if student.casefold() in taken:
            student = f"{student}-row{row.line}"
        taken.add(student.casefold())
        people[student] = dataclasses.replace(row.person, id=student)
    return dict(sorted(people.items()))


def _identity(sender: Sender) -> tuple[str, ...]:
    return sender.source, *system_named(sender.source).identity(sender)


def _new_id(sender: Sender, enrolment: Enrolment, folders: Collection[str], taken: set[str]) -> str:
    wanted = _safe(_identity(sender)[1])
    holder = enrolment.senders.get(wanted)
    # A plain folder adds to an LMS download, as when a student sends their notebook by email.
    if holder and wanted == _identity(sender)[1] and [holder.source, sender.source].count("folder") == 1:
        return wanted
    if not holder and wanted in folders:
        return wanted
    choices = (wanted, _safe(sender.key), f"{wanted}-{digest(sender.source, sender.key)[:6]}")
    return next((choice for choice in choices if choice.casefold() not in taken), choices[-1])


def _safe(key: str) -> str:
    """Also safe in nbgrader's globs and formgrader's addresses, and as an argument."""
    return storable(re.sub(r"[\[\]{}#%+&;$`=,]|^[\s.@-]+", "_", key))
