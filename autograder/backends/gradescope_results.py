"""What goes in Gradescope's results.json, and when a student may see each piece."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.model import Part, Plan, PlanCell, QuestionResult, Result, Role, Submission, Verdict

Json = dict[str, Any]

_WHEN = {
    "after_published": "once grades are published",
    "after_due_date": "after the due date",
    "hidden": "to staff only",
}
VISIBILITIES = (*_WHEN, "visible")
_UNSTORABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True)
class _Test:
    cell: PlanCell
    question: QuestionResult
    part: Part

    @property
    def hidden(self) -> bool:
        return self.cell.source.strip() != self.cell.released.strip()

    @property
    def passed(self) -> bool:
        return self.part.verdict is Verdict.PASSED

    @property
    def message(self) -> str:
        blank = self.question.blank and not self.passed
        return "No answer was found for this question." if blank else self.part.message


def _tests(plan: Plan, result: Result) -> Iterator[_Test]:
    """In the order that they ran."""
    parts = {(q.notebook, part.grade_id): (q, part) for q in result.questions for part in q.parts}
    for notebook in plan.notebooks:
        for cell in notebook.cells:
            if cell.role is Role.TEST:
                yield _Test(cell, *parts[notebook.name, str(cell.grade_id)])


def may_tell_of_hidden_input(plan: Plan, result: Result) -> bool:
    """An answer can remember a hidden test's arguments, and put them in the error of a later visible test."""
    tests = list(_tests(plan, result))
    first = next((index for index, test in enumerate(tests) if test.hidden), len(tests))
    return any(not (test.hidden or test.passed or test.question.blank) for test in tests[first:])


def scored(plan: Plan, submission: Submission, result: Result, public: Result, visibility: str) -> Json:
    """Scores come from `result`. What shows at once comes from `public`, which hidden input never reached."""
    entries, any_hidden = [], False
    for test, twin in zip(_tests(plan, result), _tests(plan, public), strict=True):
        any_hidden |= test.hidden
        message = test.message
        if not (test.hidden or test.passed):
            message = twin.message or "This test passes by itself, but fails after the hidden tests have run."
        entries.append(
            {
                **_entry(f"{test.question.key}: {test.part.title}", message, test.passed),
                "score": test.part.score,
                "max_score": test.part.points,
                "tags": [test.question.key, test.part.grade_id],
                "visibility": visibility if test.hidden else "visible",
            }
        )
    # The other notes arose while the code ran, and so can tell how the hidden tests went.
    late = [note.text for note in result.notes if note.for_student and note not in submission.notes]
    if late:
        notes = _entry("Notes from running your notebook", "\n".join(late), passed=False)
        entries.append(notes | {"visibility": visibility if any_hidden else "visible"})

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
    entry = _entry("Not graded", text, passed=False) | {"visibility": "visible"}
    return _results(text, [entry]) | {"score": 0}


def _entry(name: str, output: str, passed: bool) -> Json:
    return {
        "name": _storable(name),
        "name_format": "text",
        "score": 0,
        "max_score": 0,
        "status": "passed" if passed else "failed",
        "output": _storable(output),
        "output_format": "text",
    }


def _results(output: str, tests: list[Json]) -> Json:
    return {
        "output": _storable(output),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _storable(text: str) -> str:
    return _UNSTORABLE.sub(lambda match: ascii(match[0])[1:-1], text)
