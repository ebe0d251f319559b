"""What the site does with a launch from the LMS. It lasts as long as the server, and threads share it."""

import contextlib
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from autograder.course import CourseFolder
from autograder.course.settings import LtiSettings
from autograder.errors import LaunchRefused, UserError
from autograder.lms.lti.admission import admit, refreshed, students_by_user
from autograder.lms.lti.claims import Launch, Member, Role
from autograder.lms.lti.class_list import take_class_list
from autograder.lms.lti.deep_linking import signed_link
from autograder.lms.lti.entrance import enter_staff, require_admissible
from autograder.lms.lti.keys import our_key
from autograder.lms.lti.launches import LOGIN_SECONDS, Launches, Login
from autograder.lms.lti.remembering import learn_link, learn_services
from autograder.lms.lti.store import editing_course
from autograder.once import OneTimeStore

_TICKET_SECONDS = 3600  # for which the button in the LMS's page works
_SECONDS_BETWEEN_CLASS_LISTS = 600  # that launches bring about


@dataclass(frozen=True)
class Arrival:
    """Someone whom a launch lets in."""

    name: str
    token: str
    is_student: bool
    assignment: str  # that the link names, or "" if the course has no such one


class LtiLaunches:
    """Get it from `StudentSite.launches`. Each refusal is a `LaunchRefused`."""

    login_seconds = LOGIN_SECONDS

    def __init__(self, open_folder: Callable[[], CourseFolder]) -> None:
        self._open_folder = open_folder
        self._launches = Launches()
        self._arrivals = OneTimeStore[tuple[Arrival, str]](_TICKET_SECONDS)
        self._next_class_list = 0.0  # by `time.monotonic`
        self._deciding = threading.Lock()

    def public_keys(self) -> dict[str, Any]:
        return our_key(self._open_folder()).public_set

    def log_in(self, fields: Mapping[str, str], launch_url: str, is_framed: bool) -> Login:
        return self._launches.log_in(_settings_of(self._open_folder()), fields, launch_url, is_framed)

    def verify(self, fields: Mapping[str, str], cookie: str) -> tuple[Launch, bool]:
        """Check a launch in every way. Returns it, and whether it is in a frame of the LMS's page."""
        course = self._open_folder()
        settings = _settings_of(course)
        launch, is_framed = self._launches.verify(settings, fields, cookie)
        require_admissible(course, settings, launch)
        return launch, is_framed

    def signed_link(self, launch: Launch, launch_url: str, assignment: str, max_score: float) -> str:
        """Answer a verified launch for deep linking with a link to this assignment."""
        return signed_link(self._open_folder(), launch, launch_url, assignment, max_score)

    def let_in(self, launch: Launch, site_address: str) -> Arrival:
        """Find out who a verified launch is from, and where they are going."""
        course = self._open_folder()
        member = launch.member
        with editing_course(course) as record:
            record.site_address = site_address
            learn_services(course, record, launch)
            assignment = learn_link(course, record, launch)
            offers_class_list = bool(record.members_url)

        # The whole list shows when two users claim to be one student, which one launch cannot.
        if offers_class_list and member.id not in students_by_user(course):
            self._take_class_list_if_due(course)
        if member.role is Role.STUDENT:
            return self._student(course, member, assignment)
        with editing_course(course) as record:
            staff = enter_staff(record, member)
        return Arrival(staff.name, staff.token, is_student=False, assignment=assignment)

    def ticket_for(self, arrival: Arrival, state: str) -> str:
        """A stand-in for an arrival that works once. `state` is its login's, or "" if that set no cookie."""
        ticket = secrets.token_urlsafe(24)
        self._arrivals.put(ticket, (arrival, state))
        return ticket

    def redeem(self, ticket: str) -> tuple[Arrival, str]:
        """Return what `ticket_for` was given."""
        found = self._arrivals.take(ticket)
        if not found:
            raise LaunchRefused("That button works once, and for an hour. Reload the page in your LMS.")
        return found

    def _student(self, course: CourseFolder, member: Member, assignment: str) -> Arrival:
        student = students_by_user(course).get(member.id)
        if not student:
            with editing_course(course) as record:
                admit(course, record, [member])
                if doubt := record.doubts.get(member.id):
                    doubt.launched = doubt.launched or datetime.now(UTC)
            student = students_by_user(course).get(member.id)
        if not student:
            raise LaunchRefused(
                "Your instructor must first confirm who you are on the class list. Tell them that "
                f"{member.label} is waiting on the site's page LMS. It has the time of your first try, in "
                "case a deadline is near."
            )
        student = refreshed(course, student, member)
        return Arrival(
            student.person.name or student.id, student.token, is_student=True, assignment=assignment
        )

    def _take_class_list_if_due(self, course: CourseFolder) -> None:
        """One thread asks, and the others go on: the LMS needs one of ours to fetch our key from."""
        with self._deciding:
            if time.monotonic() < self._next_class_list:
                return
            self._next_class_list = time.monotonic() + _SECONDS_BETWEEN_CLASS_LISTS
        with contextlib.suppress(UserError):  # The instructor's own button for it tells why.
            take_class_list(course, is_hurried=True)


def _settings_of(course: CourseFolder) -> LtiSettings:
    if not course.settings.lti:
        raise LaunchRefused(
            "This site is not connected to an LMS. Its instructor can do that there, under LMS."
        )
    return course.settings.lti
