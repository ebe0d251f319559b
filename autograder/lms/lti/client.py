"""Our requests to the LMS, through pylti1p3. None goes to a server that [lti] does not name.

That holds for redirects and further pages too, so no reply can lead our access token elsewhere. A request
that fails raises `Unreachable`, and the caller may go on to the next student.
"""

import contextlib
import time
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException, LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from requests import PreparedRequest, RequestException, Response, Session

from autograder.addresses import is_secure, origin_of
from autograder.course import CourseFolder
from autograder.course.settings import LtiSettings
from autograder.errors import Unreachable, UserError
from autograder.lms.lti.claims import GradeService, Member, column_key, read_members
from autograder.lms.lti.keys import our_key
from autograder.lms.lti.store import confirmed_settings
from autograder.lms.transport import LmsTransport

_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MAKE_COLUMNS = f"{_SCOPE}lineitem"
READ_COLUMNS = f"{_SCOPE}lineitem.readonly"
READ_SCORES = f"{_SCOPE}result.readonly"
POST_SCORES = f"{_SCOPE}score"
GRADE_SCOPES = (MAKE_COLUMNS, READ_COLUMNS, READ_SCORES, POST_SCORES)
READ_CLASS_LIST = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

_TOKEN_MARGIN_SECONDS = 30  # before its end, from which a token is no longer used
# The last five come of an answer that does not have LTI's form.
_REQUEST_ERRORS = (
    LtiException, RequestException, ValueError, LookupError, AttributeError, TypeError, AssertionError,
)  # fmt: skip


class Score(NamedTuple):
    """Points, with the maximum that they are out of."""

    points: float
    maximum: float


class Column(NamedTuple):
    """A column of the LMS's gradebook."""

    url: str  # empty if it is yet to be made
    title: str
    maximum: float | None = None
    # What we labelled it with when we asked for it. Teachers see neither.
    assignment_key: str = ""
    assignment: str = ""

    @property
    def key(self) -> str:
        return column_key(self.url)


def guarded_session(origins: Collection[str] | None, is_hurried: bool) -> Session:
    """A session that reaches only these servers, or with None any whose address is secure."""
    session = Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Guard(origins, is_hurried))
    return session


def registration_of(settings: LtiSettings) -> Registration:
    """[lti], as the library takes it."""
    registration = Registration().set_issuer(settings.issuer).set_client_id(settings.client_id)
    registration.set_auth_login_url(settings.auth_url).set_key_set_url(settings.keys_url)
    return registration.set_auth_token_url(settings.token_url).set_auth_audience(settings.token_audience)


def signing_registration(course: CourseFolder) -> Registration:
    """[lti] with our key."""
    key = our_key(course)
    registration = registration_of(confirmed_settings(course))
    return registration.set_tool_private_key(key.private).set_tool_public_key(key.public)


@contextlib.contextmanager
def asking_for(subject: str) -> Iterator[None]:
    """Turn whatever goes wrong with a request into an error that is fit to show."""
    try:
        yield
    except _REQUEST_ERRORS as error:
        raise Unreachable(f"Asking the LMS for {subject} failed: {_describe(error)}.") from None


class LtiClient(contextlib.ExitStack):
    """A connection to the confirmed course's services, to use in a `with`."""

    def __init__(self, course: CourseFolder, is_hurried: bool = False) -> None:
        super().__init__()
        session = self.enter_context(guarded_session(confirmed_settings(course).origins, is_hurried))
        self._connector = _Connector(signing_registration(course), session)

    def members(self, url: str) -> list[Member]:
        service = NamesRolesProvisioningService(self._connector, {"context_memberships_url": url})
        with asking_for("its class list"):
            return read_members(service.get_members())

    def columns(self, grades: GradeService) -> list[Column]:
        """List those of our columns that this service has."""
        with asking_for("its gradebook's columns"):
            return [_column(LineItem(item)) for item in self._gradebook(grades).get_lineitems()]

    def column(self, grades: GradeService) -> Column | None:
        """Fetch a link's own column, unless it has been deleted."""
        with asking_for("the assignment's column"):
            try:
                return _column(self._gradebook(grades).get_lineitem(grades.column_url))
            except LtiServiceException as error:
                if error.response.status_code in (404, 410):
                    return None
                raise

    def make_column(self, grades: GradeService, assignment: str, key: str, maximum: float) -> Column:
        with asking_for("a new column"):
            return _column(self._gradebook(grades).create_lineitem(line_item_for(assignment, key, maximum)))

    def scores(self, grades: GradeService, column: Column) -> dict[str, Score]:
        """Fetch the score of each user who has one."""
        scores = {}
        with asking_for("its grades"):
            for result in self._gradebook(grades).get_grades(LineItem().set_id(column.url)):
                if result.get("resultScore") is not None:
                    maximum = float(result.get("resultMaximum") or 1)  # LTI's default
                    scores[str(result["userId"])] = Score(float(result["resultScore"]), maximum)
        return scores

    def post(
        self,
        grades: GradeService,
        column: Column,
        user: str,
        score: Score,
        comment: str,
        came: datetime | None,
    ) -> None:
        """Post a final score for work that `came` at that time."""
        grade = Grade().set_user_id(user).set_comment(comment)
        grade.set_score_given(score.points).set_score_maximum(score.maximum)
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        grade.set_timestamp(_time_text(datetime.now(UTC)))
        if came:  # Otherwise Canvas takes the work to have come now, and so to be late.
            grade.set_submitted_at(_time_text(came))
        with asking_for("a change"):
            self._gradebook(grades).put_grade(grade, LineItem().set_id(column.url))

    def _gradebook(self, grades: GradeService) -> AssignmentsGradesService:
        scopes: Any = [scope for scope in grades.scopes if scope in GRADE_SCOPES]
        return AssignmentsGradesService(self._connector, {"scope": scopes, "lineitems": grades.columns_url})


def line_item_for(assignment: str, key: str, maximum: float) -> LineItem:
    """Describe an assignment's column for the LMS to make, labelled so that it can be found again."""
    item = LineItem().set_label(assignment).set_score_maximum(maximum)
    return item.set_tag(assignment).set_resource_id(key)


class _Guard(LmsTransport):
    """Refuses a request for any other server."""

    def __init__(self, origins: Collection[str] | None, is_hurried: bool) -> None:
        super().__init__(is_hurried)
        self._origins = origins

    def send(self, request: PreparedRequest, *arguments: Any, **options: Any) -> Response:
        url = request.url or ""
        if not is_secure(url):
            raise UserError(
                f"The LMS names {origin_of(url)}, which is no https address. Nothing was sent there."
            )
        if self._origins is not None and origin_of(url) not in self._origins:
            raise UserError(
                f"The LMS names the server {origin_of(url)}, which [lti] in course.toml does not. Nothing "
                "was sent there. If it is the LMS's own, confirm it on the site under LMS, or add it to "
                "`service_urls`."
            )
        return super().send(request, *arguments, **options)


class _Connector(ServiceConnector):
    """Keeps access tokens for one client's life. The library's own cache is shared by all courses."""

    def __init__(self, registration: Registration, session: Session) -> None:
        super().__init__(registration, session)
        self._tokens: dict[str, tuple[str, float]] = {}  # each with its end, by `time.monotonic`

    def get_access_token(self, scopes: Any) -> str:
        try:
            return super().get_access_token(scopes)
        except LtiServiceException as error:
            raise Unreachable(
                f"The LMS gave us no access token: {_describe(error)}. It must be able to fetch /lti/keys, "
                "so the site must be running. After a change of key, it may take some minutes to do so."
            ) from None

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, end = self._tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < end else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + float(expires_in) - _TOKEN_MARGIN_SECONDS


def _column(item: LineItem) -> Column:
    url, maximum = item.get_id(), item.get_score_maximum()
    if not url:
        raise ValueError("a column has no address")
    labels = str(item.get_resource_id() or ""), str(item.get_tag() or "")
    return Column(url, item.get_label() or "", None if maximum is None else float(maximum), *labels)


def _time_text(moment: datetime) -> str:
    """An LMS tells a newer score from an older by this, so it needs the fractions of a second."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds")


def _describe(error: Exception) -> str:
    """Say why a request failed, in the LMS's own words if it has any. They never hold our token."""
    if isinstance(error, LtiServiceException) and not error.response.ok:
        response = error.response
        is_page = "html" in response.headers.get("Content-Type", "")
        words = "" if is_page else " ".join(response.text.split())
        _, _, token = str(response.request.headers.get("Authorization", "")).partition(" ")
        words = words.replace(token, "(token)") if token else words
        return f"status {response.status_code} {words[:200]}".strip()
    if isinstance(error, RequestException) and not isinstance(error, ValueError):
        return type(error).__name__
    return "the answer did not have LTI's form"
