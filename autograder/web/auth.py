"""Who is asking, and what a browser may do with the reply.

A person's link has their token. Opening it sets a cookie, and redirects to the same page without the token.
A request that changes anything must also carry a CSRF token, which each page has and no other site can read.
A program sends a student's token in the header `Authorization`, which no browser adds by itself.

The routes of the blueprint `learning` are for students alone, and all others for staff alone. So a new route
is closed to students unless it is put there. Each has a cookie of its own, so staff can try a student's link.
Only the blueprint `lti` is open to all. A launch from the LMS ends there with the same cookies as a link.
"""

import hmac
import secrets
from collections.abc import Iterable
from urllib.parse import urlencode

from flask import Flask, abort, current_app, g, redirect, request, url_for
from werkzeug.wrappers import Response

from autograder import Course
from autograder.api.student_site import Holder, LinkedStudent, StudentSite

STUDENT_PAGES = "learning.pages"
STUDENT_API = "learning.api"
FROM_LMS = "lti"
_EXTENSION = "pokergrade-auth"  # its key among Flask's extensions

_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'unsafe-inline'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# An LMS shows these pages in a frame, or in a window that keeps in touch with its own. Their forms go to it.
_HEADERS_FOR_LMS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; "
    "base-uri 'none'",
    "Referrer-Policy": "strict-origin",
    "Cross-Origin-Opener-Policy": "unsafe-none",
}
_COOKIE_SECONDS = 30 * 24 * 3600
_LMS_STAFF_COOKIE_SECONDS = 12 * 3600  # Each launch asks the LMS anew whether they are staff.
_NO_LINK = (
    "This needs your own link. Open the assignment in your LMS, or the link that you were sent. "
    "If that one has been revoked, ask for a new one."
)


class Auth:
    """Guards every route of `app`.

    For staff whom it lets in, it sets `g.marker` (the person's name) and `g.is_instructor`. For a student it
    sets `g.student`. Without `students` only the marking pages are served, and an instructor is a marker like
    any other.
    """

    def __init__(self, app: Flask, course: Course, students: StudentSite | None) -> None:
        self._has_instructors = students is not None
        self._students = students
        self._markers = course.markers()
        self._tokens_by_ticket: dict[str, str] = {}
        app.extensions[_EXTENSION] = self
        app.before_request(self._authenticate)
        app.after_request(_add_security_headers)

    def ticket_for(self, token: str) -> str:
        """A stand-in for `token` that works once, for a command line, which other users can see."""
        ticket = secrets.token_urlsafe(24)
        self._tokens_by_ticket[ticket] = token
        return ticket

    def is_instructors(self, tokens: Iterable[str]) -> bool:
        """Whether one of these is an instructor's token. The server asks before it takes a large upload."""
        # Looking among the LMS's staff reads the course, and each student's upload comes by here.
        others = (token for token in tokens if not self.student_among([token]))
        holders = filter(None, map(self._staff_with, others))
        return self._has_instructors and any(holder.is_instructor for holder in holders)

    def student_among(self, tokens: Iterable[str]) -> LinkedStudent | None:
        """The student who has the first of these tokens that any has."""
        return next(filter(None, map(self._students.holder_of, tokens)), None) if self._students else None

    def is_signed_in_as_instructor(self) -> bool:
        """Whether this request's browser is, by a link of their own."""
        holder = self._markers.holder_of(request.cookies.get(_cookie_name(is_student=False), ""))
        return bool(holder and holder.is_instructor)

    def sign_in_from_lms(self, response: Response, token: str, is_student: bool) -> None:
        """Set the cookie of someone whom a launch has let in.

        A student's launch signs out any staff who came that way before, on what may be a shared computer.
        """
        _set_cookie(response, token, is_student, _COOKIE_SECONDS if is_student else _LMS_STAFF_COOKIE_SECONDS)
        staff_cookie = _cookie_name(is_student=False)
        staff_token = request.cookies.get(staff_cookie, "")
        if is_student and self._students and self._students.staff_from_lms(staff_token):
            response.delete_cookie(staff_cookie, path=request.script_root or "/")

    def _staff_with(self, token: str) -> Holder | None:
        holder = self._markers.holder_of(token)
        return holder or (self._students.staff_from_lms(token) if self._students else None)

    def _authenticate(self) -> Response | None:
        if request.blueprint == FROM_LMS:
            return None
        if request.blueprint == STUDENT_API:
            self._let_program_in()
            return None
        if request.method == "GET" and request.args.get("token"):
            return self._follow_link(request.args["token"])

        staff_token = request.cookies.get(_cookie_name(is_student=False), "")
        student_token = request.cookies.get(_cookie_name(is_student=True), "")
        student = self.student_among([student_token])
        holder = None if request.blueprint == STUDENT_PAGES else self._staff_with(staff_token)
        if holder:
            g.marker = holder.name
            g.has_instructors = self._has_instructors
            g.is_instructor = self._has_instructors and holder.is_instructor
        elif not student:
            abort(403, _NO_LINK)
        elif request.endpoint == "overview.home":
            return redirect(url_for(f"{STUDENT_PAGES}.home"))
        else:
            g.student = student
            _require_students_route()

        token = staff_token if holder else student_token
        g.csrf_token = hmac.new(token.encode(), b"proof", "sha256").hexdigest()
        if request.method not in ("GET", "HEAD") and not _is_from_our_page():
            abort(403, "This did not come from a page of yours. Reload the page, and try again.")
        return None

    def _let_program_in(self) -> None:
        token = bearer_token(request.headers.get("Authorization", ""))
        if student := self.student_among([token]):
            g.student = student
        elif self._markers.holder_of(token):
            abort(403, "This is for students, and yours is a token of the staff's.")
        else:
            abort(401, "This needs the header `Authorization: Bearer TOKEN`, with the token from your link.")

    def _follow_link(self, in_link: str) -> Response:
        """Move the token from the address into a cookie."""
        token = self._tokens_by_ticket.pop(in_link, in_link)
        is_student = self.student_among([token]) is not None
        if not (is_student or self._markers.holder_of(token)):
            abort(403, _NO_LINK)
        query = urlencode([(name, value) for name, value in request.args.items() if name != "token"])
        address = f"{request.base_url}?{query}".rstrip("?")
        if is_student and request.blueprint != STUDENT_PAGES:
            address = url_for(f"{STUDENT_PAGES}.home")
        response = redirect(address)
        _set_cookie(response, token, is_student, _COOKIE_SECONDS)
        return response


def current_auth() -> Auth:
    return current_app.extensions[_EXTENSION]


def bearer_token(authorization: str) -> str:
    """The token in an `Authorization` header, or "" if it has none."""
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def sign_student_out(response: Response) -> None:
    response.delete_cookie(_cookie_name(is_student=True), path=request.script_root or "/")


def _set_cookie(response: Response, token: str, is_student: bool, seconds: int) -> None:
    response.set_cookie(
        _cookie_name(is_student),
        token,
        seconds,
        path=request.script_root or "/",
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )


def _cookie_name(is_student: bool) -> str:
    role = "student-" if is_student else ""
    return f"pokergrade-{role}{request.environ['SERVER_PORT']}"  # browsers share cookies between ports


def _require_students_route() -> None:
    """An address that is no route has no endpoint, and goes on to its 404."""
    if request.blueprint != STUDENT_PAGES and request.endpoint not in ("static", None):
        abort(403, "This is for staff, and yours is a student's link.")


def _is_from_our_page() -> bool:
    is_same_origin = request.origin in (None, request.host_url.rstrip("/"))
    offered = request.headers.get("X-Proof", "")
    return is_same_origin and hmac.compare_digest(offered.encode(), g.csrf_token.encode())


def _add_security_headers(response: Response) -> Response:
    response.headers.update(_SECURITY_HEADERS)
    if request.blueprint == FROM_LMS:
        response.headers.update(_HEADERS_FOR_LMS)
    if "token" in request.args:  # No page whose address has one may be named as a referrer, even to us.
        response.headers["Referrer-Policy"] = "no-referrer"
    return response
