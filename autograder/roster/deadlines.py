"""Whom the extensions in course.toml name: a student's folder id or email address, in any case."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from autograder.course.settings import AssignmentSettings
from autograder.grades.deadline import Deadline, make_deadline
from autograder.grades.lateness import penalty_warnings
from autograder.model import Person
from autograder.roster.index import StudentIndex
from autograder.roster.roster_file import Field
from autograder.roster.spelling import caseless


def deadline_of(
    settings: AssignmentSettings,
    zone: ZoneInfo,
    people: Iterable[Person],
    lms_extensions: Iterable[datetime] = (),
    doubt: str = "",
) -> Deadline:
    """Work out the deadline of work that `people` share. Any one's extension holds for them all.

    `doubt` says why the LMS may have a later date than we know of. An extension in course.toml settles it.
    """
    our_extensions = list(extensions_of(settings, people).values())
    deadline = make_deadline(settings, zone, [*lms_extensions, *our_extensions])
    if doubt and not our_extensions:
        return replace(deadline, doubt=doubt)
    return deadline


def policy_warnings(settings: AssignmentSettings, people: Iterable[Person]) -> list[str]:
    """Warn of late settings that are valid, but unlikely to do what their author meant for this class."""
    matched = extensions_of(settings, people)
    warnings = []
    for key in settings.extensions:
        if key not in matched:
            warnings.append(
                f"The extension for {key!r} in course.toml matches no student. "
                "Use the name of their folder in submitted/, or their email address on the roster."
            )
    return warnings + penalty_warnings(settings)


def extensions_of(settings: AssignmentSettings, people: Iterable[Person]) -> dict[str, datetime]:
    """Select the extensions in course.toml that name one of `people`."""
    if not settings.extensions:
        return {}
    index = StudentIndex[Person]()
    for person in people:
        ids = {Field.ID: person.id, Field.EMAIL: person.email}
        index.add(person, [(kind, caseless(key)) for kind, key in ids.items() if key])
    return {key: date for key, date in settings.extensions.items() if index.with_id(caseless(key))}
