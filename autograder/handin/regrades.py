"""Asking for a regrade. A request is kept with the work's marks, and is a review until staff resolve it."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from autograder.errors import Declined
from autograder.grading.class_list import ClassList
from autograder.marking.validation import clean_comment
from autograder.store.records import RegradeRequest, StudentState
from autograder.store.regrade_notes import note_on_request
from autograder.store.resolutions import find_resolution

MAX_REASON_LENGTH = 2000
_MAX_PER_QUESTION = 3


class ShownRequest(NamedTuple):
    """A request as its student sees it."""

    request: RegradeRequest
    is_answered: bool  # Its reply counts only then: staff can take a resolution back.


def requests_in(state: StudentState) -> list[ShownRequest]:
    resolutions = state.grading.resolutions
    return [
        ShownRequest(request, bool(find_resolution(resolutions, note_on_request(request), work="")))
        for request in state.grading.requests
    ]


def ask_for_regrade(class_list: ClassList, student: str, question: str, reason: str) -> None:
    """Add a request about one question of the work that counts for a student. Raises Declined."""
    reason = clean_comment(reason)
    if not reason:
        raise Declined("Say what you think was graded wrongly, and why.")
    if len(reason) > MAX_REASON_LENGTH:
        raise Declined(f"Your reason has {len(reason):,} characters, and the limit is {MAX_REASON_LENGTH:,}.")
    standing = class_list.standing(student)
    if not standing.is_graded:
        raise Declined("This work has no score just now, so there is none to ask about.")
    if question not in (one.key for one in standing.questions):
        raise Declined("Choose the question first.")

    submitter = class_list.submitter(student)
    with class_list.book.writing():
        state = class_list.book.read(submitter)[submitter]
        earlier = [shown for shown in requests_in(state) if shown.request.question == question]
        if not all(shown.is_answered for shown in earlier):
            raise Declined("Staff have yet to answer the last request about this question.")
        if len(earlier) >= _MAX_PER_QUESTION:
            raise Declined(
                f"This question has had {_MAX_PER_QUESTION} requests. Talk to your instructor about it."
            )
        requests = state.grading.requests
        request = RegradeRequest(len(requests) + 1, question, reason, datetime.now(UTC))
        state.grading = replace(state.grading, requests=(*requests, request))
        class_list.book.write_marks(submitter, state)
