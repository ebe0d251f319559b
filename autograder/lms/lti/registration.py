"""Dynamic registration: an administrator pastes one address, and the two sides tell each other the rest.

That address has a secret in it, and works once. Registering lets nobody in: the instructor must still confirm
the course.
"""

import contextlib
import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError
from pylti1p3.dynamic_registration import DynamicRegistration
from requests import Session

from autograder.addresses import is_secure
from autograder.course import CourseFolder
from autograder.course.settings import LtiSettings
from autograder.errors import LaunchRefused, UserError
from autograder.lms.lti.claims import CANVAS_USER_ID
from autograder.lms.lti.client import GRADE_SCOPES, READ_CLASS_LIST, asking_for, guarded_session
from autograder.lms.lti.store import Invitation, editing_setup, read_setup

_INVITATION_LIFE = timedelta(days=14)  # An administrator may take a while.
_TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_SCOPES = [*GRADE_SCOPES, READ_CLASS_LIST]
_DESCRIPTION = "Hand in Jupyter notebooks, and read the feedback."
_CANVAS_PLACEMENTS = ["assignment_selection", "link_selection"]
_CANVAS_PARAMETERS = {CANVAS_USER_ID: "$Canvas.user.id"}


@dataclass(frozen=True)
class Tool:
    """Our site, as an LMS must know it."""

    name: str
    address: str

    @property
    def domain(self) -> str:
        return urlsplit(self.address).netloc

    @property
    def login_url(self) -> str:
        return f"{self.address}/lti/login"

    @property
    def launch_url(self) -> str:
        return f"{self.address}/lti/launch"

    @property
    def keys_url(self) -> str:
        return f"{self.address}/lti/keys"

    def canvas_configuration(self) -> dict[str, Any]:
        """The JSON from which Canvas makes a developer key."""
        placements = [
            {"placement": name, "message_type": "LtiDeepLinkingRequest", "target_link_uri": self.launch_url}
            for name in _CANVAS_PLACEMENTS
        ]
        extension = {"platform": "canvas.instructure.com", "domain": self.domain, "privacy_level": "public"}
        return {
            "title": self.name,
            "description": _DESCRIPTION,
            "oidc_initiation_url": self.login_url,
            "target_link_uri": self.launch_url,
            "public_jwk_url": self.keys_url,
            "scopes": _SCOPES,
            "custom_fields": _CANVAS_PARAMETERS,
            "extensions": [extension | {"settings": {"placements": placements}}],
        }


def invite(course: CourseFolder) -> None:
    """Make a new secret for the address. Any earlier one stops working."""
    with editing_setup(course) as setup:
        setup.invitation = Invitation(secrets.token_urlsafe(24), datetime.now(UTC) + _INVITATION_LIFE)


def open_invitation(course: CourseFolder) -> Invitation | None:
    """The invitation, if there is one that an LMS could still use."""
    invitation = read_setup(course).invitation
    is_open = invitation and datetime.now(UTC) < invitation.expires and not course.settings.lti
    return invitation if is_open else None


@contextlib.contextmanager
def spending_invitation(course: CourseFolder, code: str) -> Iterator[None]:
    """Use the invitation up, unless the block raises. Raises LaunchRefused if `code` is not its secret."""
    # It is checked before the lock too, so that no stranger holds a thread waiting for that.
    _require_invitation(course, code)
    with editing_setup(course) as setup:
        _require_invitation(course, code)
        yield
        setup.invitation = None


def register(tool: Tool, configuration_url: str, token: str) -> LtiSettings:
    """Register with the LMS that describes itself at this address, and return [lti] for it."""
    if not is_secure(configuration_url):
        raise LaunchRefused(
            "This address is for your LMS's administrator, to paste where the LMS asks for a registration "
            "URL. The LMS then adds `openid_configuration`, which must be an https address."
        )
    try:
        with asking_for("a registration"):
            settings: Any = _Registration(tool, configuration_url, token).register()
            return settings
    except UserError as error:
        raise LaunchRefused(f"{error} Our address for registering is still good.") from None


def _require_invitation(course: CourseFolder, code: str) -> None:
    invitation = open_invitation(course)
    if not (invitation and secrets.compare_digest(invitation.code.encode(), code.encode("utf-8", "replace"))):
        raise LaunchRefused(
            "This address for registering has been used, has expired, or is incomplete. "
            "The site's instructor can make a new one there, under LMS."
        )


class _Registration(DynamicRegistration):
    """One exchange with an LMS."""

    def __init__(self, tool: Tool, configuration_url: str, token: str) -> None:
        self._tool = tool
        self._configuration_url = configuration_url
        self._token = token

    def get_request_session(self) -> Session:
        session = guarded_session(origins=None, is_hurried=True)
        if self._token:  # Canvas wants it for its description too.
            session.headers["Authorization"] = f"Bearer {self._token}"
        return session

    def get_openid_configuration_endpoint(self) -> str:
        return self._configuration_url

    def get_registration_token(self) -> Any:
        return self._token or None

    def get_openid_configuration(self) -> dict[str, Any]:
        """Check the LMS's addresses before it is asked to store anything."""
        configuration = super().get_openid_configuration()
        _settings_from(configuration, client_id="unknown", deployment_id=None)
        return configuration

    def lti_registration_data(self) -> dict[str, Any]:
        tool = self._tool
        picker = {"type": "LtiDeepLinkingRequest", "target_link_uri": tool.launch_url, "label": tool.name}
        return {
            "application_type": "web",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": tool.name,
            "initiate_login_uri": tool.login_url,
            "redirect_uris": [tool.launch_url],
            "jwks_uri": tool.keys_url,
            "scope": " ".join(_SCOPES),
            _TOOL_CONFIGURATION: {
                "domain": tool.domain,
                "description": _DESCRIPTION,
                "target_link_uri": tool.launch_url,
                "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
                "messages": [picker | {"placements": [*_CANVAS_PLACEMENTS, "ContentArea"]}],
                "custom_parameters": _CANVAS_PARAMETERS,
                # Without this, Canvas tells neither names nor ids.
                "https://canvas.instructure.com/lti/privacy_level": "public",
            },
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> LtiSettings:
        deployment_id = openid_registration[_TOOL_CONFIGURATION].get("deployment_id")
        return _settings_from(openid_configuration, openid_registration["client_id"], deployment_id)


def _settings_from(configuration: dict[str, Any], client_id: str, deployment_id: str | None) -> LtiSettings:
    # Brightspace names its audience here. Canvas puts a bare host name, and takes the token's address.
    server = str(configuration.get("authorization_server"))
    try:
        return LtiSettings(
            issuer=configuration["issuer"],
            client_id=client_id,
            deployment_ids=(deployment_id,) if deployment_id else (),
            auth_url=configuration["authorization_endpoint"],
            token_url=configuration["token_endpoint"],
            keys_url=configuration["jwks_uri"],
            token_audience=server if is_secure(server) else "",
        )
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"The LMS's `{problem['loc'][0]}` cannot be used. {problem['msg']}.") from None
