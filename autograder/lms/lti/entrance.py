"""Whether a verified launch is let in.

Only the confirmed course is let in. No launch confirms one by itself, since any teacher of the institution
might be the first to try the tool. A launch by staff leaves an *offer*, for our instructor to confirm.
"""

from datetime import UTC, datetime

from autograder.addresses import is_secure, origin_of
from autograder.course import CourseFolder
from autograder.course.settings import LtiSettings
from autograder.errors import LaunchRefused
from autograder.lms.lti.claims import Launch, Member, Role
from autograder.lms.lti.store import LmsCourse, Offer, StaffMember, editing_course, editing_setup, read_course
from autograder.roster.links import new_token

_MAX_OFFERS = 20


def require_admissible(course: CourseFolder, settings: LtiSettings, launch: Launch) -> None:
    """Raise LaunchRefused unless the launch is by a student or staff of the confirmed course.

    It may leave an offer on the way, and forgets one of the staff who now comes in another role.
    """
    if not launch.context_id:
        raise LaunchRefused("This launch comes from no course. Put the link into the course itself.")
    if not launch.deployment_id:
        raise LaunchRefused("This launch has no `deployment_id`, which LTI 1.3 requires.")
    its_course = f"{launch.context_title!r}, with the ID {launch.context_id!r}"
    if settings.context_id not in ("", launch.context_id):
        raise LaunchRefused(
            f"This site belongs to another course of your LMS than {its_course}. "
            "If the link was copied from an earlier course, it must be made anew, for this one's site. "
            "Otherwise correct `context_id` under [lti]."
        )

    foreign = sorted({origin_of(url) for url in launch.service_urls if is_secure(url)} - settings.origins)
    is_confirmed = bool(settings.context_id) and launch.deployment_id in settings.deployment_ids
    is_staff = launch.member.role is Role.STAFF
    if (is_staff and not is_confirmed) or (is_confirmed and foreign):
        _leave_offer(course, settings, launch, foreign)
    hint = "The next step is for the site's instructor: confirm it on the site, under LMS."
    if not is_staff:
        hint += " One of the course's staff must open this link first."
    if not settings.context_id:
        raise LaunchRefused(f"No course is confirmed for this site yet. Yours is {its_course}. {hint}")
    if not is_confirmed:
        raise LaunchRefused(
            f"This launch's deployment, {launch.deployment_id!r}, is not among our `deployment_ids`. {hint}"
        )

    if not is_staff and launch.member.id in read_course(course).staff:
        with editing_course(course) as record:
            record.staff.pop(launch.member.id, None)
    _require_role(launch)
    return_url = launch.return_url
    if launch.deep_linking and not settings.may_reach(return_url):
        raise LaunchRefused(
            f"The LMS wants the link sent to {return_url[:200]!r}, which is on none of its https servers "
            f"that we know. {hint}"
        )


def enter_staff(record: LmsCourse, member: Member) -> StaffMember:
    """Find one of the LMS's staff. A new one is a marker."""
    if member.id not in record.staff:
        record.staff[member.id] = StaffMember(member, _free_name(record, member), new_token())
    return record.staff[member.id]


def _require_role(launch: Launch) -> None:
    role = launch.member.role
    if role is Role.TEST_STUDENT:
        raise LaunchRefused(
            "The LMS's test student is not let in, since they would count as one of the class."
        )
    if role is Role.OTHER:
        raise LaunchRefused(
            "Your role in this course is not learner, instructor or teaching assistant, and no other is "
            "let in. A role in the institution does not count."
        )
    if launch.deep_linking and role is not Role.STAFF:
        raise LaunchRefused("Only the course's staff can make a link to an assignment.")


def _leave_offer(course: CourseFolder, settings: LtiSettings, launch: Launch, origins: list[str]) -> None:
    offer = Offer(
        issuer=settings.issuer,
        client_id=settings.client_id,
        deployment_id=launch.deployment_id,
        context_id=launch.context_id,
        context_title=launch.context_title,
        origins=origins,
        by=launch.member,
        when=datetime.now(UTC),
        members_url=launch.members_url,
    )
    with editing_setup(course) as setup:
        if offer.by.role is not Role.STAFF and any(other.origins == origins for other in setup.offers):
            return  # One student's will do for the whole class.
        others = [other for other in setup.offers if other.key != offer.key]
        setup.offers = [offer, *others][:_MAX_OFFERS]


def _free_name(record: LmsCourse, member: Member) -> str:
    """People choose their own name in an LMS, so it must not pass for another marker's in the log."""
    wanted = member.person.name or member.person.email or member.id
    taken = {entry.name for entry in record.staff.values()}
    name = f"{wanted} (LMS)"
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted} (LMS {number})"
    return name
