"""The routes that connect an LMS by LTI, confirm its course, and settle who its students and staff are."""

import json
from typing import TYPE_CHECKING

from flask import Blueprint, request, url_for

from autograder import UserError
from autograder.web.context import ask_first, current_site, is_served_locally, render_page, saved

if TYPE_CHECKING:
    from autograder.api.lti_setup import LtiSetup

routes = Blueprint("lms", __name__, url_prefix="/lms")

# What an LMS shows its administrator after a set-up by hand.
_FIELDS = {
    "issuer": "Issuer",
    "client_id": "Client ID",
    "auth_url": "Authentication URL",
    "token_url": "Token URL",
    "keys_url": "Key set URL",
    "token_audience": "Token audience",
}


@routes.get("/")
def page() -> bytes:
    """The next step of connecting, and after that the LMS's students and staff."""
    settings = current_site().course.settings()
    setup = _setup()
    if not settings.lti:
        invitation = setup.invitation()
        address = invitation and url_for("lti.register", code=invitation.code, _external=True)
        return render_page(
            "teaching/lms_connect.html",
            invitation=invitation,
            address=address,
            is_local=is_served_locally(),
            zone=settings.zone,
        )
    return render_page(
        "teaching/lms.html",
        lti=settings.lti,
        offers=setup.offers(),
        record=setup.record(),
        students=setup.students() if settings.lti.context_id else None,
        zone=settings.zone,
    )


# Connecting.


@routes.post("/invite")
def invite() -> dict[str, str]:
    _setup().invite()
    return saved("Copy the address, and send it to your LMS's administrator.")


@routes.get("/by-hand")
def by_hand() -> bytes:
    """The values to paste into each LMS, and the form for those that it gives back."""
    tool = _setup().tool(request.url_root.rstrip("/"))
    return render_page(
        "teaching/lms_by_hand.html",
        tool=tool,
        canvas_json=json.dumps(tool.canvas_configuration(), indent=2),
        fields=_FIELDS,
        is_connected=bool(current_site().course.settings().lti),
    )


@routes.post("/connect")
def connect() -> dict[str, str]:
    _setup().connect({name: request.form.get(name, "") for name in _FIELDS})
    return saved("Connected. Now confirm the course.", url_for(".page"))


@routes.post("/confirm")
def confirm() -> dict[str, str]:
    """Accept an offer, and take the class list at once, so that doubts show before any student meets one."""
    setup = _setup()
    setup.confirm(request.form["offer"], promote="promote" in request.form)
    if setup.record().members_url:
        try:
            setup.take_class_list()
        except UserError as error:
            return saved(f"Confirmed. {error}", needs_reading=True)
    return saved("Confirmed. Go back to your LMS, and try again.")


@routes.post("/disconnect")
def disconnect() -> dict[str, str]:
    question = (
        "No link in the LMS will work, and staff who came by one are signed out. All work and marks stay."
    )
    ask_first("disconnect", question, "Disconnect")
    _setup().disconnect()
    return saved("The LMS is disconnected.")


@routes.post("/rotate")
def rotate() -> dict[str, str]:
    question = "The old key stops working at once. An LMS may take some minutes to fetch the new one."
    ask_first("rotate", question, "Replace the key")
    _setup().rotate_key()
    return saved("The key is replaced.")


# People.


@routes.post("/class-list")
def take_class_list() -> dict[str, str]:
    return saved(f"Students on the LMS's class list: {_setup().take_class_list()}.")


@routes.post("/match")
def match() -> dict[str, str]:
    if not (request.form["user"] and request.form["person"]):
        raise UserError("Choose both first.")
    question = "They will see this person's work and feedback, and get their grades."
    ask_first("match", question, "They are one person")
    _setup().settle(request.form["user"], request.form["person"])
    return saved("Matched.")


@routes.post("/add")
def add() -> dict[str, str]:
    _setup().settle(request.form["user"], "")
    return saved("Added as a new student.")


@routes.post("/unmatch")
def unmatch() -> dict[str, str]:
    question = (
        "They will be signed out, and wait until you match them again. What they have handed in, and any "
        "score that was posted, stays where it is."
    )
    ask_first("unmatch", question, "Undo the match")
    _setup().unmatch(request.form["user"])
    return saved("The match is undone.")


@routes.post("/staff")
def change_staff() -> dict[str, str]:
    user, role = request.form["user"], request.form["role"]
    if role == "none":
        _setup().sign_out_staff(user)
        return saved("Signed out. While the LMS has them as staff, its link makes them a marker again.")
    if role == "instructor":
        question = (
            "They will be able to change any grade or setting. Check their address, and not only the name."
        )
        ask_first("promote", question, "Make them an instructor")
    _setup().set_instructor(user, role == "instructor")
    return saved("Saved.")


@routes.post("/forget")
def forget_link() -> dict[str, str]:
    _setup().forget_link(request.form["link"])
    return saved("Forgotten, until someone opens it again.")


def _setup() -> "LtiSetup":
    return current_site().course.lti_setup()
