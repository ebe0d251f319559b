"""The checks on what a person typed, which all ways of marking share."""

import getpass
import numbers
import re

from autograder.errors import Conflict, UserError
from autograder.grading.class_list import ClassList
from autograder.store.migration import was_graded_with
from autograder.store.records import CellKey, StudentState
from autograder.text import valid_unicode


def typed_number(text: str) -> float | None:
    """The number in a form's field, written as 2.5 or 2,5. None for an empty field."""
    plain = text.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    if not plain:
        return None
    if not re.fullmatch(r"[+-]?(\d{1,9}\.?\d*|\.\d+)", plain):
        raise UserError(f"{text.strip()[:40]!r} is not a number. Write it as 2.5 or 2,5.")
    return round(float(plain), 6) + 0.0  # adding 0.0 turns -0.0 into 0.0


def clean_comment(comment: str) -> str:
    """The comment in a form that any database can store: without null characters or half characters."""
    comment = comment.replace("\r\n", "\n").replace("\0", "").strip()
    return valid_unicode(comment)


def name_in_log(by: str) -> str:
    """The name that was given, or else the account's."""
    try:
        return by or getpass.getuser()
    except (OSError, KeyError):
        raise UserError("This account has no name for the log. Give yours, with --by.") from None


def is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def require_range(target: str, score: float | None, maximum: float) -> None:
    """Raise UserError unless `score` is None, or a number from 0 to `maximum`."""
    if score is not None and not (is_number(score) and 0 <= score <= maximum):
        raise UserError(f"The mark for {target} must be a number from 0 to {maximum:g}, not {score!r}.")


def require_same_points(class_list: ClassList, state: StudentState, cell: CellKey) -> None:
    """Raise Conflict if the result, the gradebook and the source disagree on the cell's points.

    A mark would then have no clear meaning.
    """
    notebook, grade_id = cell
    maxima: set[float] = set()
    result = class_list.result_in(state)
    if result and (part := result.parts_by_cell.get(cell)):
        maxima.add(part.points)
    if scale := state.grading.scale_of(cell):
        maxima.add(scale.points)
    is_source_unchanged = state.grading.setup and was_graded_with(state.grading.setup, class_list.tests)
    if not is_source_unchanged:  # the plan is slow to make
        for planned in class_list.plan.notebooks:
            if planned.name == notebook:
                maxima.update(source.points or 0.0 for source in planned.cells if source.grade_id == grade_id)
    if len(maxima) > 1:
        raise points_have_changed(class_list, grade_id)


def points_have_changed(class_list: ClassList, target: str) -> Conflict:
    return Conflict(f"The points of {target} have changed since grading. {class_list.run_grade_advice}")


def work_has_changed(class_list: ClassList) -> Conflict:
    return Conflict(f"This work, or the question, has changed since grading. {class_list.run_grade_advice}")
