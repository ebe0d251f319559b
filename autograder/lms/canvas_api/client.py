"""One assignment in Canvas, through canvasapi."""

import contextlib
import json
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin, urlsplit

from autograder.course import CourseFolder
from autograder.errors import Unreachable, UserError
from autograder.formats import from_json
from autograder.lms.canvas_api.records import CanvasAssignment, CanvasFile, CanvasSubmission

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

    from autograder.lms.canvas_api.transport import Transport
except ImportError:
    raise UserError(
        "This needs the extra `canvas`. In pokergrade's folder: pip install '.[canvas]'"
    ) from None

TOKEN_VARIABLE = "CANVAS_TOKEN"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Page:
    """A feedback page to attach to a comment."""

    name: str
    data: bytes
    attempt: int | None  # the one that it is about


class CanvasClient(contextlib.ExitStack):
    def __init__(self, course: CourseFolder, assignment: str) -> None:
        super().__init__()
        where, number = course.settings.canvas, course.settings.of(assignment).canvas_id
        if not (where and number):
            raise UserError(
                f"{course.settings_file} needs `url` and `course_id` under [canvas], and `canvas_id` under "
                f"[assignments.{assignment}]. The assignment's address in Canvas shows all three."
            )
        self._url, self._token = _checked_url(where.url), _token()
        with warnings.catch_warnings(action="ignore"):  # of http, which we allow on this machine alone
            canvas = canvasapi.Canvas(self._url, "")
        self._requester = canvas._Canvas__requester
        self._session = self.enter_context(self._requester._session)
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, Transport(self._url, self._token))
        with self._asking(f"assignment {number} of course {where.course_id}"):
            self._course = canvas.get_course(where.course_id)
            # Otherwise a teacher is told the latest date of any student.
            self._assignment = self._course.get_assignment(number, override_assignment_dates=False)
            self.assignment = from_json(CanvasAssignment, vars(self._assignment))
        self._path = f"courses/{where.course_id}/assignments/{number}/submissions"

    @contextlib.contextmanager
    def _asking(self, subject: str) -> Iterator[None]:
        try:
            yield
        except InvalidAccessToken:
            raise UserError(f"{self._url} refused the token in {TOKEN_VARIABLE}. Make a new one.") from None
        except (
            CanvasException,
            RequestException,
            ValueError,
            LookupError,
            AttributeError,
            TypeError,
        ) as error:
            cause = _cause(error).replace(self._token, "(token)")
            raise Unreachable(f"Asking {self._url} for {subject} failed: {cause}.") from None

    def submissions(self, with_comments: bool = False) -> list[CanvasSubmission]:
        """One for each student, whether or not they handed in."""
        include = ["user", "group", "submission_history", *["submission_comments"] * with_comments]
        with self._asking("the submissions"):
            listed = self._assignment.get_submissions(include=include)
            rows = [vars(one) | {"attachments": list(map(vars, one.attachments))} for one in listed]
            by_user = {row["user_id"]: from_json(CanvasSubmission, row) for row in rows}
        test_students = self._test_students()
        return [submission for user, submission in by_user.items() if user not in test_students]

    def _test_students(self) -> list[int]:
        """Student View's user, whose name is translated. A token that may not list users can do without."""
        refusals = (ResourceDoesNotExist, Unauthorized, Forbidden)
        with self._asking("the test student"), contextlib.suppress(*refusals):
            return self._ids(f"courses/{self._course.id}/users", ("enrollment_type[]", "student_view"))
        return []

    def present_groups(self) -> list[list[int]]:
        """The users in each of the assignment's groups, as they are now."""
        with self._asking("the groups"):
            groups = self._ids(f"group_categories/{self.assignment.group_category_id}/groups")
            return [self._ids(f"groups/{group}/users") for group in groups]

    def _ids(self, path: str, *query: tuple[str, str]) -> list[int]:
        listed = PaginatedList(CanvasObject, self._requester, "GET", path, _kwargs=list(query))
        return [one.id for one in listed]

    def deducts_for_lateness(self, submissions: list[CanvasSubmission]) -> bool:
        if any(one.points_deducted for one in submissions):
            return True
        with self._asking("the late policy"), contextlib.suppress(ResourceDoesNotExist):
            policy = vars(self._course.get_late_policy())
            is_on = policy.get("late_submission_deduction_enabled") and policy.get(
                "late_submission_deduction", 1
            )
            return bool(
                is_on and (self.assignment.due_at or any(s.late or s.cached_due_date for s in submissions))
            )
        return False

    def download(self, file: CanvasFile) -> bytes:
        with self._asking(file.display_name), self._session.get(file.url, stream=True) as response:
            response.raise_for_status()
            data = bytearray()
            for chunk in response.iter_content(1 << 16):
                data += chunk
                if len(data) > file.size:
                    break
            if len(data) != file.size:
                raise CanvasException(f"it did not have the {file.size:,} bytes that Canvas stated")
            return bytes(data)

    def post(self, user: int, grade: str | None, page: Page | None) -> dict[int, str]:
        """Post a grade, a comment with a page, or both. Returns the grade of each user whom one reached."""
        with self._asking("a change"):
            comment = self._comment(user, page) if page else {}
            if comment and (self.assignment.grades_by_group or not grade):
                # Beside a grade, an older server puts the comment on the group's member with the lowest id.
                self._put(user, comment)
                comment = {}
            if not grade:
                return {}
            reply = self._put(user, _grade_fields(grade) | comment)
            reached = from_json(list[CanvasSubmission], reply.get("all_submissions") or [reply])
            return {one.user_id: one.grade for one in reached}

    def _put(self, user: int, fields: dict[str, Any]) -> dict[str, Any]:
        return self._requester.request("PUT", f"{self._path}/{user}", _kwargs=list(fields.items())).json()

    def _comment(self, user: int, page: Page) -> dict[str, Any]:
        fields = {
            "comment[text_comment]": "Your feedback is attached. Open it in a browser.",
            "comment[file_ids][]": self._upload(user, page.name, page.data),
        }
        if page.attempt:  # or it shows under the first
            fields["comment[attempt]"] = page.attempt
        return fields

    def _upload(self, user: int, name: str, data: bytes) -> int:
        """canvasapi's own uploader cannot follow a store that answers with a Location alone."""
        about = {"name": name, "size": len(data), "content_type": "text/html"}
        slot = self._requester.request("POST", f"{self._path}/{user}/comments/files", **about).json()
        stored = self._session.post(
            slot["upload_url"], slot.get("upload_params"), files={"file": (name, data)}
        )
        stored.raise_for_status()
        if location := stored.headers.get("Location"):
            (stored := self._session.get(urljoin(stored.url, location))).raise_for_status()
        return json.loads(stored.text.removeprefix("while(1);"))["id"]


def _grade_fields(grade: str) -> dict[str, Any]:
    if grade == "EX":
        return {"submission[excuse]": True}
    # A grading scheme may have a grade that is named 7, and stands for 74%.
    return {"submission[posted_grade]": grade, "prefer_points_over_scheme": True}


def _checked_url(url: str) -> str:
    with contextlib.suppress(ValueError):
        parts = urlsplit(url.strip())
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK)
        if is_safe and parts.hostname and parts.port != 0 and "@" not in parts.netloc:
            return f"{parts.scheme}://{parts.netloc}"
    raise UserError("`url` under [canvas] must be Canvas's address, such as https://school.instructure.com.")


def _token() -> str:
    if not re.fullmatch("[!-~]+", token := os.environ.get(TOKEN_VARIABLE, "").strip()):
        raise UserError(
            f"Put an access token, and nothing else, in the environment variable {TOKEN_VARIABLE}. "
            "Canvas makes one under Account > Settings > New Access Token."
        )
    return token


def _cause(error: Exception) -> str:
    """A file's address is a key to it, so no text of `requests` is passed on."""
    if isinstance(error, ResourceDoesNotExist):
        return "Canvas has no such thing. Check the ids in course.toml"
    if isinstance(error, Unauthorized | Forbidden) and "Rate Limit" not in str(error):
        return "the token's owner may not do that"
    if isinstance(error, RequestException) and not isinstance(error, ValueError):
        return f"status {error.response.status_code}" if error.response is not None else type(error).__name__
    return str(error)[:200].strip() if isinstance(error, CanvasException) else "the answer was not Canvas's"
