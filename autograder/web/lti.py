"""The routes that an LMS sends people to, below /lti. They need no sign-in, and may be shown in its frames.

The rest of the site is never in a frame, where a browser may refuse its cookies. So a launch ends at `enter`,
in a tab of its own. Only the choice of an assignment for a new link stays in the frame, and needs no cookie.
"""

import logging
from typing import TYPE_CHECKING, Any, NamedTuple

from flask import Blueprint, current_app, redirect, request, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response

from autograder import UserError
from autograder.errors import LaunchRefused
from autograder.web.auth import current_auth
from autograder.web.context import current_site, current_students, render_page, site_address

if TYPE_CHECKING:
    from autograder.api.lti_launches import Launch

routes = Blueprint("lti", __name__, url_prefix="/lti")


class _Choice(NamedTuple):
    """An assignment that staff can link to."""

    name: str
    max_score: float
    is_on_site: bool
    token: str


@routes.route("/login", methods=["GET", "POST"])
def login() -> Response:
    launches = current_students().launches
    is_framed = request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")
    url, state = launches.log_in(request.values, _launch_url(), is_framed)
    response = redirect(url)
    if not is_framed:
        # The launch is a POST from another site, which brings only a cookie that allows it.
        same_site = "None" if request.is_secure else None
        response.set_cookie(
            _state_cookie(state),
            state,
            launches.login_seconds,
            path=_cookie_path(),
            secure=request.is_secure,
            httponly=True,
            samesite=same_site,
        )
    return response


@routes.route("/launch", methods=["GET", "POST"])
def launch() -> bytes | Response:
    """A GET has no form, and so is told what this address takes."""
    launches = current_students().launches
    state = request.form.get("state", "")
    verified, is_framed = launches.verify(request.form, request.cookies.get(_state_cookie(state), ""))
    if verified.deep_linking:
        return render_page("lti/choose.html", choices=_choices(verified), return_url=verified.return_url)
    arrival = launches.let_in(verified, site_address())
    way_in = url_for(".enter", ticket=launches.ticket_for(arrival, "" if is_framed else state))
    if is_framed:
        return render_page("lti/open.html", arrival=arrival, way_in=way_in)
    return redirect(way_in, 303)


@routes.get("/enter")
def enter() -> Response:
    """Sign in whoever a launch has let in, and go to its assignment."""
    arrival, state = current_students().launches.redeem(request.args.get("ticket", ""))
    _require_same_browser(state)
    auth = current_auth()
    # An instructor's own link must outlast a launch that would make them a marker.
    stays_instructor = not arrival.is_student and auth.is_signed_in_as_instructor()
    if arrival.is_student:
        home, page = "learning.pages.home", "learning.pages.page"
    elif stays_instructor or auth.is_instructors([arrival.token]):
        home, page = "teaching.term.home", "teaching.assignment.page"
    else:
        home, page = "overview.home", "overview.start"
    response = redirect(url_for(page, assignment=arrival.assignment) if arrival.assignment else url_for(home))
    response.delete_cookie(_state_cookie(state), path=_cookie_path())
    if not stays_instructor:
        auth.sign_in_from_lms(response, arrival.token, arrival.is_student)
    return response


@routes.get("/keys")
def keys() -> dict[str, Any]:
    return current_students().launches.public_keys()


@routes.get("/register")
def register() -> bytes:
    fields = request.args
    current_site().course.lti_setup().register(
        request.url_root.rstrip("/"),
        code=fields.get("code", ""),
        configuration_url=fields.get("openid_configuration", ""),
        token=fields.get("registration_token", ""),
    )
    return render_page("lti/registered.html")


@routes.get("/registered.js")
def script() -> Response:
    """The site's other scripts are for those who are signed in."""
    return current_app.send_static_file("registered.js")


def explain_error(error: Exception) -> tuple[bytes, int]:
    """Tell whoever came from the LMS what went wrong. Words that are meant for staff may quote a solution."""
    if isinstance(error, LaunchRefused):
        text, status = str(error), 403
    elif isinstance(error, HTTPException):
        text, status = str(error.description), error.code or 500
    else:
        logging.getLogger(__name__).error("A request from the LMS for %r failed: %s", request.path, error)
        text, status = "The site has a problem, which its log names. Tell your instructor.", 503
    return render_page("lti/refused.html", text=text), status


def _require_same_browser(state: str) -> None:
    """Keep anyone from signing another's browser in as themselves, to receive that one's work."""
    if state:
        is_same = request.cookies.get(_state_cookie(state)) == state
    else:  # The launch was in a frame. A browser tells whether our own page's button was pressed.
        is_same = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if not is_same:
        raise LaunchRefused("This address cannot be copied or passed on. Open the link in your LMS.")


def _choices(verified: "Launch") -> list[_Choice]:
    site = current_site()
    choices = []
    for assignment in site.course.assignments():
        try:
            with site.marking(assignment.name).session() as session:
                view = session.class_view()
                max_score, is_on_site = view.max_score, bool(view.settings.opens)
        except UserError:  # One broken source must not hide the others. The home page tells of it.
            continue
        token = current_students().launches.signed_link(verified, _launch_url(), assignment.name, max_score)
        choices.append(_Choice(assignment.name, max_score, is_on_site, token))
    return choices


def _launch_url() -> str:
    return url_for(".launch", _external=True)


def _cookie_path() -> str:
    return f"{request.script_root}{routes.url_prefix}"


def _state_cookie(state: str) -> str:
    """Each login has its own, so that several tabs can launch at once."""
    return f"pokergrade-{state}"
