"""What goes in Gradescope's results.json, and when a student may see each piece."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from autograder.model import NO_ANSWER, Part, Plan, Result, Role, Submission, Verdict
from autograder.notes import printable

Json = dict[str, Any]

_WHEN = {"after_published": "once grades are published", "after_due_date": "after the due date"}
_WHEN["hidden"] = "to staff only"
VISIBILITIES = (*_WHEN, "visible")


class _Test(NamedTuple):
    key: str  # of its question
    part: Part
    hidden: bool
    passed: bool
    blank: bool
    message: str


def _tests(plan: Plan, result: Result) -> Iterator[_Test]:
    """In the order that they ran."""
    parts = {(q.key, part.grade_id): (q, part) for q in result.questions for part in q.parts}
    for cell in (cell for cell in plan.cells if cell.role is Role.TEST):
        question, part = parts[str(cell.question), str(cell.grade_id)]
        hidden, passed = cell.source.strip() != cell.released.strip(), part.verdict is Verdict.PASSED
        message = NO_ANSWER if question.blank and not passed else part.message
        yield _Test(question.key, part, hidden, passed, question.blank, message)


def may_tell_of_hidden_input(plan: Plan, result: Result) -> bool:
    """An answer can remember a hidden test's arguments, and put them in the error of a later visible test."""
    tests = list(_tests(plan, result))
    first = next((index for index, test in enumerate(tests) if test.hidden), len(tests))
    if plan.staff_files and (not plan.separate or any(cell.in_process_reason for cell in plan.cells)):
        first = 0  # the student's process has those files from its start
    return any(not (test.hidden or test.passed or test.blank) for test in tests[first:])


def scored(plan: Plan, submission: Submission, result: Result, public: Result, visibility: str) -> Json:
    """Scores come from `result`. What shows at once comes from `public`, which hidden input never reached."""
    entries, any_hidden = [], False
    for test, twin in zip(_tests(plan, result), _tests(plan, public), strict=True):
        any_hidden |= test.hidden
        message = test.message
        if not (test.hidden or test.passed):
            message = twin.message or "This test passes by itself, but fails after the hidden tests have run."
        when, tags = visibility if test.hidden else "visible", [test.key, test.part.grade_id]
        entry = _entry(f"{test.key}: {test.part.title}", message, test.passed, when)
        entries.append(entry | {"score": test.part.score, "max_score": test.part.points, "tags": tags})
    # The other notes arose while the code ran, and so can tell how the hidden tests went.
    late = [note.text for note in result.notes if note.for_student and note not in submission.notes]
    if late:
        when = visibility if any_hidden else "visible"
        entries.append(_entry("Notes from running your notebook", "\n".join(late), False, when))

    lines = ["Your notebook was read and graded."]
    if any_hidden and visibility in _WHEN:
        lines.append(f"The results of the hidden tests are shown {_WHEN[visibility]}.")
    if by_hand := [str(c.question) for c in plan.cells if c.points is not None and c.role is not Role.TEST]:
        lines.append(f"Marked by hand, and not counted here: {', '.join(by_hand)}.")
    if texts := [f"- {note.text}" for note in submission.notes if note.for_student]:
        lines += ["", "Notes:", *texts]
    return _results("\n".join(lines), entries) | ({} if entries else {"score": 0})


def not_graded(cause: str, way_out: str) -> Json:
    """Gradescope insists on a score, and without one would show the student nothing of the cause."""
    text = f"NOT GRADED. {cause}\n\nNo test has been counted: the 0 is a placeholder, not a mark. {way_out}"
    return _results(text, [_entry("Not graded", text, False, "visible")]) | {"score": 0}


def _entry(name: str, output: str, passed: bool, visibility: str) -> Json:
    verdict = {"status": "passed" if passed else "failed", "score": 0, "max_score": 0}
    return {"name": printable(name), "name_format": "text", **verdict, **_text(output, visibility)}


def _results(output: str, tests: list[Json]) -> Json:
    return {**_text(output, "visible"), "stdout_visibility": "hidden", "tests": tests}


def _text(output: str, visibility: str) -> Json:
    return {"output": printable(output), "output_format": "text", "visibility": visibility}
