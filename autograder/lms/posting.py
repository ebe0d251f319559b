"""The rules of `publish` that hold for every LMS: what may not go out yet, and how the rest is posted."""

from collections.abc import Callable

from autograder.errors import Unreachable
from autograder.lms.api import Change, GradedClass, Publication
from autograder.model import Standing, Status

ROUNDING = 0.005  # An LMS may round to two decimals.
NO_GRADE = ""
STILL_HAS_TIME = "their extension or slip days still run, and feedback shows hidden cases."
_MAX_FAILURES_IN_A_ROW = 5  # after which the LMS is taken to be down


def why_not_final(standing: Standing) -> str:
    """Say why the score of work that counts may still change, or return "" if it is final or missing."""
    if standing.score is None:
        return "" if standing.status is Status.MISSING else f"the work is {standing.status}."
    return f"the work {standing.unfinished}." if standing.unfinished else ""


def given_by_hand(student: str, system: str, theirs: str, ours: str) -> str:
    """The reason to hold back a student whose grade in the LMS is none that we have posted."""
    return (
        f"someone gave {theirs or 'no grade'} in {system}, where we have {ours}. "
        f"--overwrite {student} replaces it."
    )


def agreed_changes(publication: Publication, yes: bool | Publication) -> list[Change]:
    """List the changes that may be posted. The LMS may have changed while a person read an earlier list."""
    if isinstance(yes, bool):
        return publication.changes if yes else []
    if yes.title != publication.title:
        return []
    return [change for change in publication.changes if change in yes.changes]


def post_in_order(students: GradedClass, changes: list[Change], post: Callable[[Change], str]) -> list[str]:
    """Post the changes one at a time, and return the students whose change arrived as planned.

    `post` raises `Unreachable`, or says what the LMS did that was not in the plan. Nothing follows that.
    """
    listener = students.listener
    label = f"Publishing {students.assignment}"
    posted = []
    failures_in_a_row = 0
    for done, change in enumerate(changes):
        listener.progress(label, done, len(changes))
        try:
            unplanned = post(change)
        except Unreachable as error:
            listener.message(f"{change.student}: {error}")
            failures_in_a_row += 1
            if failures_in_a_row == _MAX_FAILURES_IN_A_ROW:
                break
            continue
        if unplanned:
            listener.message(f"{change.student}: {unplanned} Nothing more was posted.")
            break
        posted.append(change.student)
        failures_in_a_row = 0
    if changes:
        listener.progress(label, len(changes), len(changes))
    return posted
