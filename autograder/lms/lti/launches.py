"""The two steps of a launch, and the checks that it really comes from our LMS.

1. The LMS sends the browser to /lti/login. We send it back with two random values, a *state* and a *nonce*.
2. The LMS has the browser post a signed token to /lti/launch, with the nonce in it and the state beside it.

A state works once, so no launch can be replayed. A cookie ties it to the browser that logged in. In a frame
of the LMS's page a browser may drop that cookie, so a launch there does without. It signs nobody in until
they press a button that shows whose launch it is.

Every refusal is a `LaunchRefused`, whose words are for the person and for the LMS's administrator.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jwt
from pylti1p3.exception import LtiException, LtiInvalidNonceException, LtiKeyException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.oidc_login import OIDCLogin
from pylti1p3.registration import Registration
from pylti1p3.session import SessionService

from autograder.course.settings import LtiSettings
from autograder.errors import LaunchRefused, UserError
from autograder.lms.lti.claims import CORE, Claims, Launch, read_launch
from autograder.lms.lti.client import asking_for, guarded_session, registration_of
from autograder.once import OneTimeStore

LOGIN_SECONDS = 600
_KEYS_SECONDS = 300  # for which the LMS's keys are kept
_CLOCK_SKEW_SECONDS = 300
_MESSAGE_TYPES = ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")
_TRY_AGAIN = "Go back to your LMS, and open the link again."


class Login(NamedTuple):
    """The reply to the first step."""

    url: str  # at the LMS
    state: str  # for the cookie


@dataclass
class _PendingLogin:
    is_framed: bool
    session: dict[str, Any] = field(default_factory=dict)  # in which the library keeps the nonce


class Launches:
    """The logins that await their launch. It lasts as long as the server, and threads share it."""

    def __init__(self) -> None:
        self._pending = OneTimeStore[_PendingLogin](LOGIN_SECONDS)
        self._keys: dict[str, tuple[Any, float]] = {}  # by address, each with its end by `time.monotonic`

    def log_in(
        self, settings: LtiSettings, fields: Mapping[str, str], launch_url: str, is_framed: bool
    ) -> Login:
        """Take the first step. `launch_url` is where the LMS is to send the second."""
        if not (fields.get("iss") and fields.get("login_hint")):
            raise LaunchRefused(
                f"This login has no `iss` or no `login_hint`, so it is no LTI 1.3 login. {_TRY_AGAIN}"
            )
        _require_same("issuer", fields["iss"], settings.issuer)
        _require_same("client_id", fields.get("client_id") or settings.client_id, settings.client_id)

        pending = _PendingLogin(is_framed)
        request: Any = _Request(fields, pending.session)
        config: Any = _Config(settings)
        login = _Login(request, config, session_service=SessionService(request), cookie_service=request)
        url = str(login.get_redirect_object(launch_url))
        self._pending.put(request.state, pending)
        return Login(url, request.state)

    def verify(self, settings: LtiSettings, fields: Mapping[str, str], cookie: str) -> tuple[Launch, bool]:
        """Take the second step. Returns the launch, and whether it is in a frame.

        The launch is from our LMS, for our client. Its deployment, course and role are yet to be checked.
        """
        if fields.get("error"):
            cause = f"{fields['error']} {fields.get('error_description', '')}".strip()
            raise LaunchRefused(f"The LMS would not launch, and said: {cause[:300]}")
        if not fields.get("id_token"):
            raise LaunchRefused(
                "This launch has no `id_token`. The LMS must use LTI 1.3 for this link, and not 1.1."
            )
        state = fields.get("state", "")
        pending = self._pending.take(state)
        if not pending:
            raise LaunchRefused(
                "This launch has been used already, is too old, or had no login here: its `state` is "
                f"unknown. {_TRY_AGAIN}"
            )
        if not pending.is_framed and cookie != state:
            raise LaunchRefused(
                "This browser has no cookie from the login that began this launch. Allow this site's "
                f"cookies. {_TRY_AGAIN}"
            )
        try:
            claims = self._verified_claims(settings, _Request(fields, pending.session))
            return read_launch(claims), pending.is_framed
        except LtiInvalidNonceException:
            raise LaunchRefused(
                f"This token is replayed: its `nonce` is not that of its login. {_TRY_AGAIN}"
            ) from None
        except LtiException as error:
            raise LaunchRefused(_describe(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError, jwt.PyJWTError):
            raise LaunchRefused("This launch's token does not have the form that LTI 1.3 gives it.") from None

    def _verified_claims(self, settings: LtiSettings, request: Any) -> Claims:
        """Go through the library's checks one by one, since its own `validate` would not say what differs."""
        config: Any = _Config(settings)
        launch = _Launch(request, config, session_service=SessionService(request), cookie_service=request)
        launch.set_auto_validation(False).validate_jwt_format()
        claims: Claims = launch.get_launch_data()
        _require_ours(claims, settings)
        launch.validate_nonce().validate_registration()

        # The library would refuse a token from an LMS whose clock is a second ahead of ours.
        skipped = dict.fromkeys(("verify_aud", "verify_iat", "verify_nbf", "verify_sub"), False)
        options: Any = skipped | {"require": ["exp", "iat"]}
        launch.set_jwt_verify_options(options)
        try:
            config.registration.set_key_set(self._keys_of(settings, is_stale=False))
            launch.validate_jwt_signature()
        except LtiKeyException:  # The LMS may have a new key.
            config.registration.set_key_set(self._keys_of(settings, is_stale=True))
            launch.validate_jwt_signature()
        if max(claims["iat"], claims.get("nbf", 0)) > time.time() + _CLOCK_SKEW_SECONDS:
            raise LaunchRefused(
                "This launch is dated in the future. Check the clocks of the LMS and of this site."
            )

        if claims.get(f"{CORE}message_type") not in _MESSAGE_TYPES:
            raise LaunchRefused(
                f"This site takes only these kinds of launch: {' and '.join(_MESSAGE_TYPES)}."
            )
        launch.validate_message()
        if not isinstance(claims["sub"], str | int):
            raise LaunchRefused("This launch's `sub` is no text, so it names no user.")
        return claims

    def _keys_of(self, settings: LtiSettings, is_stale: bool) -> Any:
        """Return the LMS's public keys. They are kept for a while, since a class launches all at once."""
        keys, end = self._keys.get(settings.keys_url, (None, 0))
        if is_stale or time.monotonic() > end:
            try:
                with guarded_session(settings.origins, is_hurried=True) as session, asking_for("its keys"):
                    keys = {"keys": list(session.get(settings.keys_url).json()["keys"])}
            except UserError as error:
                raise LaunchRefused(
                    f"{error} Check `keys_url` under [lti], and that this site can reach it."
                ) from None
            self._keys[settings.keys_url] = keys, time.monotonic() + _KEYS_SECONDS
        return keys


def _require_ours(claims: Claims, settings: LtiSettings) -> None:
    """Raise LaunchRefused unless the token is from our LMS, and meant for us alone."""
    _require_same("issuer", claims.get("iss"), settings.issuer)
    audience = claims.get("aud")
    clients = audience if audience and isinstance(audience, list) else [audience]
    for client in (*clients, claims.get("azp") or settings.client_id):
        _require_same("client_id", client, settings.client_id)


def _require_same(setting: str, sent: object, ours: str) -> None:
    if sent != ours:
        raise LaunchRefused(
            f"This launch is for the `{setting}` {str(sent)[:200]!r}, but this site is connected to "
            f"{ours!r}. Use the tool that was registered for this site, or correct `{setting}` under [lti] "
            "in course.toml."
        )


def _describe(error: LtiException) -> str:
    """Put a refusal of the library's into words that say what to do."""
    if isinstance(error.__cause__, jwt.ExpiredSignatureError):
        return (
            f"This launch has expired. {_TRY_AGAIN} If it happens again, check the clocks of the LMS and of "
            "this site."
        )
    if isinstance(error, LtiKeyException) or isinstance(error.__cause__, jwt.InvalidSignatureError):
        return "This launch has no valid signature by any of the LMS's keys. Check `keys_url` under [lti]."
    return f"This launch is not as LTI 1.3 requires. {error}"


# What the library asks of a web framework, as far as our steps use it.


class _Request:
    """One request's fields. The library would set the state as a cookie, and we take it from there."""

    def __init__(self, fields: Mapping[str, str], session: dict[str, Any]) -> None:
        self._fields = fields
        self.session = session
        self.state = ""

    def get_param(self, key: str) -> str:
        return self._fields.get(key, "")

    def set_cookie(self, name: str, value: str | int, exp: int | None = None) -> None:
        self.state = str(value)


class _Config:
    """Our one registration."""

    def __init__(self, settings: LtiSettings) -> None:
        self.registration = registration_of(settings)

    def check_iss_has_one_client(self, iss: str) -> bool:
        return True

    def find_registration(self, iss: str, **options: Any) -> Registration:
        return self.registration


class _Login(OIDCLogin):
    def get_redirect(self, url: str) -> Any:
        return url


class _Launch(MessageLaunch):
    def _get_request_param(self, key: str) -> str:
        return self._request.get_param(key)
