"""What goes in Gradescope's results.json, and when a student may see each piece.

Gradescope shows each entry of the file according to its "visibility". Visible tests show at once, and hidden
ones when the instructor chose. So nothing that shows at once may depend on a hidden test's input. Where a
visible test's message could, it is taken from a second, *public* run that had no hidden tests.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from autograder.model import NO_ANSWER, Credit, Part, Plan, QuestionResult, Result, Role, Submission, Verdict
from autograder.notes import printable

Json = dict[str, Any]

# Gradescope's visibilities that hold a result back, each with words for the student.
_WHEN_SHOWN = {
    "after_published": "once grades are published",
    "after_due_date": "after the due date",
    "hidden": "to staff only",
}
VISIBILITIES = (*_WHEN_SHOWN, "visible")


class _TestResult(NamedTuple):
    """How one test cell went."""

    question: QuestionResult
    part: Part
    is_hidden: bool  # whether any of its code is

    @property
    def has_passed(self) -> bool:
        return self.part.verdict is Verdict.PASSED

    @property
    def message(self) -> str:
        return NO_ANSWER if self.question.blank and not self.has_passed else self.part.message


def _test_results(plan: Plan, result: Result) -> Iterator[_TestResult]:
    """Yield the results of a plan's tests, in the order in which they ran."""
    parts = {}
    for question in result.questions:
        for part in question.parts:
            parts[question.key, part.grade_id] = (question, part)
    for cell in plan.cells:
        if cell.role is Role.TEST:
            question, part = parts[str(cell.question), str(cell.grade_id)]
            yield _TestResult(question, part, is_hidden=cell.source.strip() != cell.released.strip())


def needs_public_run(plan: Plan, result: Result) -> bool:
    """Whether a visible test failed after the student's process may have seen hidden input.

    An answer can remember a hidden test's arguments, and put them in the error of a later visible test.
    """
    has_test_in_process = not plan.separate or any(cell.in_process_reason for cell in plan.cells)
    # Such a process has the staff's files from its start.
    is_exposed = bool(plan.staff_files) and has_test_in_process
    for test in _test_results(plan, result):
        if test.is_hidden:
            is_exposed = True
        elif is_exposed and not test.has_passed and not test.question.blank:
            return True
    return False


def graded(
    plan: Plan,
    submission: Submission,
    result: Result,
    public: Result,
    visibility: str,
    credits: Mapping[str, Credit],
) -> Json:
    """Make the results for a submission that was graded. `visibility` is that of the hidden tests.

    Scores come from `result`. The messages that show at once come from `public`. `credits` are by question.
    """
    tests = list(_test_results(plan, result))
    entries = []
    for test, public_test in zip(tests, _test_results(plan, public), strict=True):
        entry = _entry_for_test(test, public_test, visibility)
        entries.append(_with_credit(entry, credits.get(test.question.key)))
    if not any(test.is_hidden for test in tests):
        visibility = "visible"

    # The notes that are not the submission's arose while the code ran, and can tell how hidden tests went.
    run_notes = [note.text for note in result.notes if note.for_student and note not in submission.notes]
    if run_notes:
        entries.append(_entry("Notes from running your notebook", "\n".join(run_notes), False, visibility))

    results = _results(_summary(plan, submission, visibility), entries)
    if not entries:
        results["score"] = 0  # Gradescope insists on a score, and has no entries to add up.
    return results


def not_graded(cause: str, advice: str) -> Json:
    """Make the results for a submission that could not be graded.

    Gradescope insists on a score, and without one would show the student nothing of the cause.
    """
    text = f"NOT GRADED. {cause}\n\nNo test has been counted: the 0 is a placeholder, not a mark. {advice}"
    return _results(text, [_entry("Not graded", text, False, "visible")]) | {"score": 0}


def _entry_for_test(test: _TestResult, public_test: _TestResult, hidden_visibility: str) -> Json:
    key = test.question.key
    message = test.message
    if not test.is_hidden and not test.has_passed:
        message = (
            public_test.message or "This test passes by itself, but fails after the hidden tests have run."
        )
    visibility = hidden_visibility if test.is_hidden else "visible"
    entry = _entry(f"{key}: {test.part.title}", message, test.has_passed, visibility)
    return entry | {
        "score": test.part.score,
        "max_score": test.part.points,
        "tags": [key, test.part.grade_id],
    }


def _with_credit(entry: Json, credit: Credit | None) -> Json:
    """Let a test's entry count as its question's `credit` says. Gradescope adds the scores up."""
    match credit:
        case Credit.DROPPED:
            return entry | {"name": f"{entry['name']} (does not count)", "score": 0, "max_score": 0}
        case Credit.EVERYONE:
            return entry | {"name": f"{entry['name']} (full marks for all)", "score": entry["max_score"]}
        case Credit.BONUS:
            return entry | {"name": f"{entry['name']} (bonus)", "max_score": 0}
    return entry


def _summary(plan: Plan, submission: Submission, hidden_visibility: str) -> str:
    """Write the text that heads the results."""
    lines = ["Your notebook was read and graded."]
    if hidden_visibility in _WHEN_SHOWN:
        lines.append(f"The results of the hidden tests are shown {_WHEN_SHOWN[hidden_visibility]}.")
    scored_cells = [cell for cell in plan.cells if cell.points is not None]
    if by_hand := [str(cell.question) for cell in scored_cells if cell.role is not Role.TEST]:
        lines.append(f"Marked by hand, and not counted here: {', '.join(by_hand)}.")
    if notes := [f"- {note.text}" for note in submission.notes if note.for_student]:
        lines += ["", "Notes:", *notes]
    return "\n".join(lines)


def _entry(name: str, output: str, has_passed: bool, visibility: str) -> Json:
    """Make one of the file's "tests", without any points."""
    return {
        "name": printable(name),
        "name_format": "text",
        "status": "passed" if has_passed else "failed",
        "score": 0,
        "max_score": 0,
        **_output_fields(output, visibility),
    }


def _results(output: str, entries: list[Json]) -> Json:
    return {**_output_fields(output, "visible"), "stdout_visibility": "hidden", "tests": entries}


def _output_fields(output: str, visibility: str) -> Json:
    """Mark some output as plain text, so that Gradescope renders no HTML of the student's."""
    return {"output": printable(output), "output_format": "text", "visibility": visibility}
