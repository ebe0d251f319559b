"""The reply by which staff put a link to one assignment into the LMS, with a column in its gradebook."""

from typing import Any
from urllib.parse import urlencode

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from autograder.course import CourseFolder
from autograder.lms.lti.claims import ASSIGNMENT, ASSIGNMENT_KEY, Launch
from autograder.lms.lti.client import line_item_for, signing_registration
from autograder.lms.lti.store import editing_course


def signed_link(
    course: CourseFolder, launch: Launch, launch_url: str, assignment: str, max_score: float
) -> str:
    """Make the token that the browser posts to the launch's `return_url`. It is good for ten minutes."""
    with editing_course(course) as record:
        key = record.key_for(assignment)
    settings: Any = launch.deep_linking
    may_open_tab = "window" in settings["accept_presentation_document_targets"]
    link = _LinkInNewTab() if may_open_tab else DeepLinkResource()
    # A system that loses the parameters, as in a copy of a course, may still keep the address.
    link.set_title(assignment).set_url(f"{launch_url}?{urlencode({ASSIGNMENT: assignment})}")
    link.set_custom_params({ASSIGNMENT: assignment, ASSIGNMENT_KEY: key})
    if max_score > 0:
        link.set_lineitem(line_item_for(assignment, key, max_score))
    return DeepLink(signing_registration(course), launch.deployment_id, settings).get_response_jwt([link])


class _LinkInNewTab(DeepLinkResource):
    """It spares students the click by which they would leave the LMS's frame."""

    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | {"window": {"targetName": "_blank"}}
