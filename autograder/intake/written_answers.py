"""Finding the text that answers a written question, so that whoever marks it sees it in its cell.

    Why does the area double?       # the question
    YOUR ANSWER HERE                # the answer cell, left as its stub
    Because both sides double.      # a cell of the student's own, whose text moves into the answer cell

Taking the wrong text costs nothing, since a person then reads it. An answer that counts as blank is never
shown for marking, so the search is generous.
"""

import ast
import re
from itertools import takewhile

from autograder.intake.running_order import RunningOrder
from autograder.intake.source_index import SourceCell
from autograder.intake.submitted_cell import SubmittedCell, in_submitted_order, leading_unmatched

MIN_STRAY_CHARACTERS = 40  # anything shorter is a heading or a remark

# Four words in a row, or four characters of a script that may have no spaces.
_SENTENCE = re.compile(r"\b\w++,? \w++,? \w++,? \w|[^\x00-\x7f]{4}")


def place_written_answer(order: RunningOrder, answer: SourceCell) -> None:
    """Move the text that answers one written question into its answer cell, from wherever it stands."""
    matched = {cell.matched_to.index: cell for cell in order.cells if cell.matched_to}
    answer_cell = matched[answer.index]
    above = matched.get(answer.index - 1)
    below = matched.get(answer.index + 1)

    parts = [cell for cell in order.cells if cell.is_own and cell.labelled_as is answer and _is_prose(cell)]
    if answer_cell.is_blank and not parts:
        parts = _prose_nearby(order, answer_cell, above, below) or _stray_texts(order, answer_cell, above)
    if parts:
        _move_into(order, answer_cell, parts)
        text = f"Text of the answer to {answer.title} stood outside its answer cell, and was put into it."
        order.notes.note("answer_moved", text)
    elif answer_cell.is_blank and _may_be_answered_elsewhere(order, answer_cell, above):
        text = f"The answer cell of {answer.title} is blank, but other text may be meant for it."
        order.notes.flag_for_review("maybe_not_blank", text, subject=answer.title)


def _move_into(order: RunningOrder, answer_cell: SubmittedCell, parts: list[SubmittedCell]) -> None:
    """Join `parts` with what the answer cell holds, in the student's order. A copied text comes once."""
    for cell in parts:
        order.remove(cell)
    if not answer_cell.is_blank:
        parts = [answer_cell, *parts]
    texts = {}
    attachments = {}
    for cell in in_submitted_order(parts):
        texts[cell.bare_text] = cell.source
        attachments.update(cell.attachments)
    answer_cell.source = "\n\n".join(texts.values())
    answer_cell.attachments = attachments
    answer_cell.is_blank = False
    answer_cell.stub_of = None


def _prose_nearby(
    order: RunningOrder, answer_cell: SubmittedCell, above: SubmittedCell | None, below: SubmittedCell | None
) -> list[SubmittedCell]:
    """Return the text under the stub, or else under the question, or else where the stub belongs."""
    submitted = in_submitted_order(cell for cell in order.cells if cell.was_submitted)
    places = []
    for landmark in (answer_cell, above):
        if landmark and landmark.was_submitted:
            places.append(leading_unmatched(submitted[submitted.index(landmark) + 1 :]))
    if places or below in submitted:  # a hand-out without the question holds no answer to it
        start = order.rank(above) + 1 if above else 0
        places.append(order.cells[start : order.rank(below)])
    for place in places:
        if prose := [cell for cell in place if cell.is_own and _is_prose(cell)]:
            return prose
    return []


def _is_prose(cell: SubmittedCell) -> bool:
    """Whether a cell may be written text, even if it is a code cell."""
    if not cell.is_code:
        label = cell.labelled_as
        return not (label and label.is_answer and label.is_code)
    if not cell.code.parses:
        return not cell.code.attempted_names and _SENTENCE.search(cell.source) is not None
    # Nothing but comments, strings and numbers.
    nodes = [statement.node for statement in cell.statements]
    return all(isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) for node in nodes)


def _stray_texts(
    order: RunningOrder, answer_cell: SubmittedCell, above: SubmittedCell | None
) -> list[SubmittedCell]:
    """Return the longer texts down to the next answer or, for a deleted cell, the nearest above."""
    was_deleted = _was_deleted(answer_cell, above)
    if not (answer_cell.was_submitted or was_deleted):
        return []
    rank = order.rank(answer_cell)
    if texts := _stray_texts_up_to_an_answer(order.cells[rank + 1 :]):
        return texts
    if was_deleted:
        return _stray_texts_up_to_an_answer(order.cells[:rank][::-1])[:1]
    return []


def _stray_texts_up_to_an_answer(cells: list[SubmittedCell]) -> list[SubmittedCell]:
    passed = takewhile(lambda cell: not cell.is_answer_cell, cells)
    return [cell for cell in passed if _is_stray_text(cell)]


def _is_stray_text(cell: SubmittedCell) -> bool:
    """Whether a cell is a longer text that the student added."""
    is_added_text = cell.is_own and not (cell.is_code or cell.labelled_as or cell.locked)
    return is_added_text and len(cell.bare_text) >= MIN_STRAY_CHARACTERS


def _was_deleted(answer_cell: SubmittedCell, above: SubmittedCell | None) -> bool:
    """Whether the answer cell is gone although its question is there, so that the student did see it."""
    return not answer_cell.was_submitted and above is not None and above.was_submitted


def _may_be_answered_elsewhere(
    order: RunningOrder, answer_cell: SubmittedCell, above: SubmittedCell | None
) -> bool:
    """Whether the question's own cell has grown, or the answer cell is gone and some stray text is left."""
    if above and above.matched_to and not above.is_code:
        question = above.matched_to.planned.released
        if question and len(above.source) >= len(question) + MIN_STRAY_CHARACTERS:
            return True
    return _was_deleted(answer_cell, above) and any(_is_stray_text(cell) for cell in order.cells)
