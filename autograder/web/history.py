"""The routes that show who did what, and undo it."""

from flask import Blueprint, abort, g, request

from autograder.api.marking import MarkingSession
from autograder.web.context import ask_first, render_page, saved, shown_name, with_session

_ACTS_ON_FIRST_PAGE = 200

routes = Blueprint("history", __name__, url_prefix="/a/<assignment>")


@routes.get("/history")
@with_session
def history(session: MarkingSession) -> bytes:
    """The assignment's log: the latest acts, or with `?all` every one."""
    acts = session.history()
    shown = acts if "all" in request.args else acts[:_ACTS_ON_FIRST_PAGE]
    return render_page("history.html", session, acts=shown, older=len(acts) - len(shown))


@routes.post("/undo")
@with_session
def undo(session: MarkingSession) -> dict[str, str]:
    """Take back the act that the form names."""
    act_id = request.form["act"]
    act = session.act(act_id)
    if act.is_instructors and not g.is_instructor:
        abort(403, "Only the instructor can undo an excusal or an adjustment.")
    if len(act.students) > 1:
        ask_first(
            "everyone", f"This was done for {len(act.students)} students at once.", "Undo it for them all"
        )

    left_out = session.undo(act_id, g.marker)
    session.back_up()
    if not left_out:
        return saved("Undone.")
    names = ", ".join(shown_name(session, student) for student in left_out)
    message = f"Undone, but not for those whose mark or answer has changed since: {names}."
    if act.rubric_change:
        message = (
            "The rubric is back, and every mark follows its items. An item that was removed is not given "
            f"back to those whose mark or answer has changed since: {names}."
        )
    return saved(message, needs_reading=True)
