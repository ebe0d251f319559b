"""The requests that we make about one assignment in Canvas, through canvasapi.

A request that fails raises `Unreachable`, and the caller may go on to the next student. Its message holds
neither the token nor a file's address.
"""

import contextlib
import json
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin

from autograder.addresses import is_secure, origin_of
from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.formats import from_json
from autograder.lms.canvas.api.records import CanvasAssignment, CanvasFile, CanvasSubmission
from autograder.lms.canvas.gradebook import EXCUSED

try:
    import canvasapi
    from canvasapi.canvas_object import CanvasObject
    from canvasapi.exceptions import (
        CanvasException,
        Forbidden,
        InvalidAccessToken,
        ResourceDoesNotExist,
        Unauthorized,
    )
    from canvasapi.paginated_list import PaginatedList
    from requests import RequestException

    from autograder.lms.canvas.api.transport import Transport
except ImportError:
    raise UserError(
        "This needs the extra `canvas`. In pokergrade's folder: pip install '.[canvas]'"
    ) from None

TOKEN_VARIABLE = "CANVAS_TOKEN"
_CHUNK_BYTES = 64 * 1024
# The last four come of an answer that does not have the form of Canvas's.
_REQUEST_ERRORS = (CanvasException, RequestException, ValueError, LookupError, AttributeError, TypeError)


@dataclass(frozen=True)
class Page:
    """A feedback page to attach to a comment."""

    name: str
    data: bytes
    attempt: int | None  # the one that it is about


class CanvasClient(contextlib.ExitStack):
    """A connection to one assignment, to use in a `with`. Making it fetches the `assignment`."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        super().__init__()
        settings = course.settings.canvas
        assignment_id = course.settings.of(assignment).canvas_id
        if not (settings and assignment_id):
            raise UserError(
                f"{course.settings_file} needs `url` and `course_id` under [canvas], and `canvas_id` under "
                f"[assignments.{assignment}]. The assignment's address in Canvas shows all three."
            )
        self._url = _checked_url(settings.url)
        self._token = _read_token()
        self._submissions_path = f"courses/{settings.course_id}/assignments/{assignment_id}/submissions"

        # canvasapi is given no token, since our transport adds it to the right requests alone.
        with warnings.catch_warnings(action="ignore"):  # of http, which we allow on this machine alone
            canvas = canvasapi.Canvas(self._url, "")
        self._requester = canvas._Canvas__requester
        self._session = self.enter_context(self._requester._session)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, Transport(self._url, self._token))

        with self._asking_for(f"assignment {assignment_id} of course {settings.course_id}"):
            self._course = canvas.get_course(settings.course_id)
            # Otherwise a teacher is told the latest date of any student.
            self._assignment = self._course.get_assignment(assignment_id, override_assignment_dates=False)
            self.assignment = from_json(CanvasAssignment, vars(self._assignment))

    def submissions(self, with_comments: bool = False) -> list[CanvasSubmission]:
        """Fetch one submission for each student, whether or not they handed in."""
        include = ["user", "group", "submission_history"]
        if with_comments:
            include.append("submission_comments")
        by_user = {}
        with self._asking_for("the submissions"):
            for submission in list(self._assignment.get_submissions(include=include)):
                # canvasapi has made objects of the attachments alone.
                fields = vars(submission) | {"attachments": [vars(file) for file in submission.attachments]}
                by_user[fields["user_id"]] = from_json(CanvasSubmission, fields)
        test_students = self._test_students()
        return [submission for user, submission in by_user.items() if user not in test_students]

    def present_groups(self) -> list[list[int]]:
        """Fetch the users in each of the assignment's groups, as they are now."""
        with self._asking_for("the groups"):
            groups = self._list_ids(f"group_categories/{self.assignment.group_category_id}/groups")
            return [self._list_ids(f"groups/{group}/users") for group in groups]

    def deducts_for_lateness(self, submissions: list[CanvasSubmission]) -> bool:
        """Whether Canvas's own late policy takes points off in this assignment."""
        if any(submission.points_deducted for submission in submissions):
            return True
        with self._asking_for("the late policy"):
            try:
                policy = vars(self._course.get_late_policy())
            except ResourceDoesNotExist:
                return False
        is_enabled = policy.get("late_submission_deduction_enabled")
        percent = policy.get("late_submission_deduction", 1)
        anyone_has_date = any(submission.late or submission.cached_due_date for submission in submissions)
        return bool(is_enabled and percent and (self.assignment.due_at or anyone_has_date))

    def download(self, file: CanvasFile) -> bytes:
        """Fetch a file, and stop reading once it is larger than Canvas stated."""
        with self._asking_for(file.display_name), self._session.get(file.url, stream=True) as response:
            response.raise_for_status()
            data = bytearray()
            for chunk in response.iter_content(_CHUNK_BYTES):
                data += chunk
                if len(data) > file.size:
                    break
            if len(data) != file.size:
                raise CanvasException(f"it did not have the {file.size:,} bytes that Canvas stated")
            return bytes(data)

    def post(self, user: int, grade: str | None, page: Page | None) -> dict[int, str]:
        """Post a grade, a comment with a page, or both. Return the grade of each user whom one reached."""
        with self._asking_for("a change"):
            comment = self._comment_fields(user, page) if page else {}
            if comment and (self.assignment.grades_by_group or not grade):
                # Beside a grade, an older server puts the comment on the group's member with the lowest id.
                self._put(user, comment)
                comment = {}
            if not grade:
                return {}
            reply = self._put(user, _grade_fields(grade) | comment)
            reached = from_json(list[CanvasSubmission], reply.get("all_submissions") or [reply])
            return {submission.user_id: submission.grade for submission in reached}

    @contextlib.contextmanager
    def _asking_for(self, subject: str) -> Iterator[None]:
        """Turn whatever goes wrong with a request into an error that is fit to show."""
        try:
            yield
        except InvalidAccessToken:
            raise UserError(f"{self._url} refused the token in {TOKEN_VARIABLE}. Make a new one.") from None
        except _REQUEST_ERRORS as error:
            cause = _describe(error).replace(self._token, "(token)")
            raise Unreachable(f"Asking {self._url} for {subject} failed: {cause}.") from None

    def _test_students(self) -> list[int]:
        """Find Student View's user, whose name is translated. A token that may not ask does without."""
        with self._asking_for("the test student"):
            try:
                return self._list_ids(
                    f"courses/{self._course.id}/users", ("enrollment_type[]", "student_view")
                )
            except (ResourceDoesNotExist, Unauthorized, Forbidden):
                return []

    def _list_ids(self, path: str, *query: tuple[str, str]) -> list[int]:
        items = PaginatedList(CanvasObject, self._requester, "GET", path, _kwargs=list(query))
        return [item.id for item in items]

    def _put(self, user: int, fields: dict[str, Any]) -> dict[str, Any]:
        path = f"{self._submissions_path}/{user}"
        return self._requester.request("PUT", path, _kwargs=list(fields.items())).json()

    def _comment_fields(self, user: int, page: Page) -> dict[str, Any]:
        """Upload the page, and return the fields of a comment that has it attached."""
        fields = {
            "comment[text_comment]": "Your feedback is attached. Open it in a browser.",
            "comment[file_ids][]": self._upload(user, page),
        }
        if page.attempt:  # or it shows under the first
            fields["comment[attempt]"] = page.attempt
        return fields

    def _upload(self, user: int, page: Page) -> int:
        """Store a page in Canvas and return its id.

        canvasapi's own uploader cannot follow a file store that answers with a Location alone.
        """
        path = f"{self._submissions_path}/{user}/comments/files"
        description = {"name": page.name, "size": len(page.data), "content_type": "text/html"}
        ticket = self._requester.request("POST", path, **description).json()

        files = {"file": (page.name, page.data)}
        response = self._session.post(ticket["upload_url"], ticket.get("upload_params"), files=files)
        response.raise_for_status()
        location = response.headers.get("Location")
        if location:
            response = self._session.get(urljoin(response.url, location))
            response.raise_for_status()
        return json.loads(response.text.removeprefix("while(1);"))["id"]


def _grade_fields(grade: str) -> dict[str, Any]:
    if grade == EXCUSED:
        return {"submission[excuse]": True}
    # A grading scheme may have a grade that is named 7, and stands for 74%.
    return {"submission[posted_grade]": grade, "prefer_points_over_scheme": True}


def _checked_url(url: str) -> str:
    """Cut an address down to its scheme and host. Raises UserError unless the token may be sent there."""
    if is_secure(url.strip()):
        return origin_of(url.strip())
    raise UserError("`url` under [canvas] must be Canvas's address, such as https://school.instructure.com.")


def _read_token() -> str:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not re.fullmatch("[!-~]+", token):
        raise UserError(
            f"Put an access token, and nothing else, in the environment variable {TOKEN_VARIABLE}. "
            "Canvas makes one under Account > Settings > New Access Token."
        )
    return token


def _describe(error: Exception) -> str:
    """Say why a request failed. A file's address is a key to it, so no text of `requests` is passed on."""
    if isinstance(error, ResourceDoesNotExist):
        return "Canvas has no such thing. Check the ids in course.toml"
    if isinstance(error, Unauthorized | Forbidden) and "Rate Limit" not in str(error):
        return "the token's owner may not do that"
    if isinstance(error, RequestException) and not isinstance(error, ValueError):
        if error.response is None:
            return type(error).__name__
        return f"status {error.response.status_code}"
    if isinstance(error, CanvasException):
        return str(error)[:200].strip()
    return "the answer was not Canvas's"
