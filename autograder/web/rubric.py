"""The route that edits a question's rubric. One form holds all its items, and saves them together."""

from flask import Blueprint, g, request

from autograder import UserError
from autograder.api.marking import MarkingSession, new_item, sum_warning, typed_number
from autograder.model import RubricItem
from autograder.web.context import ask_first, requested_question, saved, with_session

_NEW = "new"  # stands for the id in the row that adds an item

routes = Blueprint("rubric", __name__, url_prefix="/a/<assignment>")


@routes.post("/rubric")
@with_session
def edit(session: MarkingSession) -> dict[str, str]:
    """Save the rubric as the form has it. Each field's name ends in its item's id, as in `points:ID`."""
    groups = requested_question(session)
    form = request.form
    before = {item.id: item for item in groups.rubric()}
    ids = [name.removeprefix("text:") for name in form if name.startswith("text:")]
    removed = [item_id for item_id in ids if f"remove:{item_id}" in form]
    typed = (_typed_item(item_id, before.get(item_id)) for item_id in ids if item_id not in removed)
    items = [item for item in typed if item]
    if removed:
        what = "this item" if len(removed) == 1 else f"these {len(removed)} items"
        ask_first("removal", f"Everyone who has {what} loses it, and their mark changes.", f"Remove {what}")

    count = session.edit_rubric(groups.question.key, form["version"], items, g.marker)
    session.back_up()
    updated = f", and updated {count} who had a changed item" if count else ""
    warning = sum_warning(groups.question, items)
    return saved(f"Saved the rubric{updated}. {warning}".strip(), needs_reading=bool(warning))


def _typed_item(item_id: str, old: RubricItem | None) -> RubricItem | None:
    """Read one row of the form. The row for a new item gives None while it is empty."""
    form = request.form
    text = form[f"text:{item_id}"].strip()
    points = typed_number(form[f"points:{item_id}"])
    is_private = f"private:{item_id}" in form
    if item_id == _NEW and not text and points is None:
        return None
    if points is None:
        raise UserError("Give each item its points, such as 1 or -0.5.")
    if item_id == _NEW:
        return new_item(text, points, is_private)
    # A scaled item, such as a third, has more digits than the form.
    if old and round(old.points, 6) == points:
        points = old.points
    return RubricItem(item_id, text, points, is_private)
