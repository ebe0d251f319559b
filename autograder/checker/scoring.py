"""The points for one test, from how it ended.

As under stock nbgrader, a test that ends in a number earns that many points, and any other that passes earns
them all. Unlike there, `False` or a number out of range does not earn full marks. A test that fails earns
nothing, unless it has given `nbchecks.credit`.
"""

from dataclasses import replace

from autograder.model import Part, PlanCell, Verdict
from autograder.notes import Audience, Notes
from autograder.rpc.failure import Failure, sounds_like_failure


def failure_on_stderr(test: PlanCell, test_stderr: str) -> Failure | None:
    """A test fails by writing to standard error, unless it always does and this sounds harmless."""
    is_usual = test.profile.writes_to_stderr and not sounds_like_failure(test_stderr)
    return Failure.from_test_stderr(test_stderr) if test_stderr and not is_usual else None


def score_test(
    test: PlanCell, failure: Failure | None, value: float | bool | None, notes: Notes
) -> tuple[Part, Failure | None]:
    """A test's part, as yet without a message, and its failure. `value` is that of its last expression."""
    points = test.points or 0.0
    grade_id = str(test.grade_id)
    if failure:
        score = _share_of(points, failure.credit)
    elif value is None or value is True:
        score = points
    else:
        if points > 0 and not 0 <= value <= points:
            text = f"The test {grade_id} gave the score {value:g}, outside 0 to {points:g}."
            notes.flag_for_review("score_out_of_range", text, audience=Audience.STAFF, subject=grade_id)
        score = min(float(value), points) if value > 0 else 0.0
        if score < points or (value is False and points):
            failure = Failure.fixed(Verdict.FAILED, f"This test gave {score:g} of its {points:g} points.")

    part = Part(grade_id, test.title, points, score, Verdict.PASSED)
    if not failure:
        return part, None
    cause = "" if failure.verdict is Verdict.FAILED else failure.stop_reason or failure.kind
    return replace(part, verdict=failure.verdict, cause=cause), failure


def _share_of(points: float, share: float) -> float:
    """A share of some points, to the nearest hundredth. The student's process may send any number."""
    if share == 1:
        return points
    return min(round(share * points, 2), points) if 0 < share < 1 else 0.0
