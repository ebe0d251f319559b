"""What the instructor does about the LMS: connecting it, confirming the course, and saying who is who."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from autograder.course import CourseFolder
from autograder.course.settings import LtiSettings
from autograder.errors import Conflict, UserError
from autograder.listener import Listener
from autograder.lms.lti import registration, settling
from autograder.lms.lti.admission import students_by_user
from autograder.lms.lti.claims import Role
from autograder.lms.lti.class_list import take_class_list
from autograder.lms.lti.entrance import enter_staff
from autograder.lms.lti.keys import rotate_key
from autograder.lms.lti.recognising import KnownPeople, KnownPerson
from autograder.lms.lti.registration import Tool
from autograder.lms.lti.store import (
    Doubt,
    Invitation,
    LmsCourse,
    Offer,
    confirmed_settings,
    editing_course,
    editing_setup,
    read_course,
    read_setup,
)
from autograder.roster.links import LinkedStudent
from autograder.upkeep.changing_settings import change_settings

_MAX_SUGGESTIONS = 5


class Students(NamedTuple):
    """How the LMS's students stand to those whom the course knows."""

    matched: dict[str, LinkedStudent]  # by the LMS's id
    doubts: list[tuple[Doubt, list[KnownPerson]]]  # each with those who they are likely to be
    unmatched: list[KnownPerson]


class LtiSetup:
    """Get one from `Course.lti_setup`. The settings are read anew for each call."""

    def __init__(self, open_folder: Callable[[], CourseFolder], listener: Listener) -> None:
        self._open_folder = open_folder
        self._listener = listener

    # Connecting.

    def tool(self, address: str) -> Tool:
        """Describe the site at `address` for an LMS."""
        return Tool(f"pokergrade: {self._open_folder().root.name}", address)

    def invitation(self) -> Invitation | None:
        return registration.open_invitation(self._open_folder())

    def invite(self) -> None:
        """Make the secret with which an LMS can register once."""
        registration.invite(self._unconnected_course())

    def register(self, address: str, code: str, configuration_url: str, token: str) -> None:
        """Register with the LMS that has come with the invitation's `code`. Raises `LaunchRefused`."""
        with registration.spending_invitation(self._open_folder(), code):
            settings = registration.register(self.tool(address), configuration_url, token)
            self._write(settings.model_dump(mode="json", exclude_defaults=True))

    def connect(self, values: Mapping[str, str]) -> None:
        """Write [lti] from the values that an LMS has shown its administrator."""
        self._unconnected_course()
        self._write({name: value.strip() for name, value in values.items() if value.strip()})

    def disconnect(self) -> None:
        """Take [lti] out. Students keep their work, and their match holds if the same LMS comes back."""
        course = self._open_folder()
        if read_course(course).staff:
            with editing_course(course) as record:
                record.staff = {}
        self._write(dict.fromkeys(LtiSettings.model_fields))
        with editing_setup(course) as setup:
            setup.invitation = None
            setup.offers = []

    def rotate_key(self) -> None:
        rotate_key(self._open_folder())

    # Confirming.

    def offers(self) -> list[Offer]:
        """List what launches have asked for, as far as [lti] still lacks it."""
        course = self._open_folder()
        settings = course.settings.lti
        return [offer for offer in read_setup(course).offers if settings and _is_open(offer, settings)]

    def confirm(self, key: str, promote: bool) -> None:
        """Put one of the `offers` into [lti]. With `promote`, whoever launched is an instructor here."""
        offer = next((offer for offer in self.offers() if offer.key == key), None)
        settings = self._open_folder().settings.lti
        if not (offer and settings):
            raise Conflict("That launch is no longer waiting to be confirmed.")
        origins = [origin for origin in offer.origins if origin not in settings.origins]
        self._write(
            {
                "context_id": offer.context_id,
                "deployment_ids": list(dict.fromkeys([*settings.deployment_ids, offer.deployment_id])),
                "service_urls": [*settings.service_urls, *origins] or None,
            }
        )
        with editing_course(self._open_folder()) as record:
            record.members_url = record.members_url or offer.members_url
            if promote and offer.by.role is Role.STAFF:
                enter_staff(record, offer.by).is_instructor = True

    # People.

    def record(self) -> LmsCourse:
        """What launches have told of the confirmed course."""
        return read_course(self._open_folder())

    def take_class_list(self) -> int:
        """Take the LMS's class list, and count its students."""
        return len(take_class_list(self._open_folder(), is_hurried=True))

    def students(self) -> Students:
        course = self._open_folder()
        people = KnownPeople(course, confirmed_settings(course).issuer)
        # Those who have tried to come in are first.
        doubts = sorted(read_course(course).doubts.values(), key=lambda doubt: not doubt.launched)
        suggested = [(doubt, people.likely(doubt.member)[:_MAX_SUGGESTIONS]) for doubt in doubts]
        return Students(students_by_user(course), suggested, list(people.unmatched.values()))

    def settle(self, user: str, person: str) -> None:
        """Say that an LMS's user is the unmatched person with this `key`, or with "" a new student."""
        course = self._open_folder()
        with course.locked(self._listener.message):
            settling.settle(course, user, person)

    def unmatch(self, user: str) -> None:
        course = self._open_folder()
        with course.locked(self._listener.message):
            settling.unmatch(course, user)

    def set_instructor(self, user: str, is_instructor: bool) -> None:
        """Promote one of the LMS's staff, or make them a marker again. It holds at once."""
        with editing_course(self._open_folder()) as record:
            if user not in record.staff:
                raise Conflict("That person is not among the staff who have come from the LMS.")
            record.staff[user].is_instructor = is_instructor

    def sign_out_staff(self, user: str) -> None:
        """Forget one of the LMS's staff. If it still has them as staff, their next launch makes a marker."""
        with editing_course(self._open_folder()) as record:
            record.staff.pop(user, None)

    def forget_link(self, link_id: str) -> None:
        """Forget a link and its column. If it is still in the LMS, its next launch brings it back."""
        with editing_course(self._open_folder()) as record:
            record.links.pop(link_id, None)

    def _unconnected_course(self) -> CourseFolder:
        course = self._open_folder()
        if course.settings.lti:
            raise UserError("An LMS is connected already. Disconnect that first.")
        return course

    def _write(self, values: Mapping[str, object]) -> None:
        changes: dict[tuple[str, ...], object] = {("lti", name): value for name, value in values.items()}
        change_settings(self._open_folder(), changes, "", self._listener)


def _is_open(offer: Offer, settings: LtiSettings) -> bool:
    if (offer.issuer, offer.client_id) != (settings.issuer, settings.client_id):
        return False
    if not settings.context_id:
        return True
    adds_something = (
        offer.deployment_id not in settings.deployment_ids or set(offer.origins) - settings.origins
    )
    return offer.context_id == settings.context_id and bool(adds_something)
