"""Refusing a stale save: one that would overwrite, or rest on, something that its marker has not seen.

Every form, and every row of a sheet, carries a version of what it showed. A save works the version out
again, and calls `require_version`. Where the marker may overwrite the change, the refusal carries the new
version, and saving again with that succeeds:

>>> seen = version_of(2, "Half.")
>>> current = version_of(4, "Good.")  # after another marker's save
>>> try:
...     require_version(seen, current, "Bo has changed it.", overwrite_with=current)
... except Conflict as conflict:
...     print(conflict, conflict.version == current)
Bo has changed it. True

All kinds of version are made here. Sheets that are out for marking hold those of answers, marks and rubrics,
so their form must stay.
"""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.errors import Conflict
from autograder.files import digest
from autograder.model import QuestionResult, RubricItem, Standing
from autograder.store.hand_marks import current_selection
from autograder.store.records import CellKey, StudentState


def version_of(*shown: object) -> str:
    """The version of these values, which must have a stable repr."""
    return digest(*shown)


def require_version(seen: str, current: str | None, message: str, overwrite_with: str = "") -> None:
    """Raise Conflict unless the marker has seen the current version, which is None for a thing that is gone.

    `overwrite_with` is the version that their next save may send. Without it, they must look again.
    """
    if seen != current:
        raise Conflict(message, overwrite_with)


class AnswerVersion(NamedTuple):
    """The version of a marked answer. Another's mark can be overwritten, but a new answer must be read."""

    answer: str
    mark: str

    @classmethod
    def parse(cls, text: str) -> "AnswerVersion":
        answer, _, mark = text.partition(".")
        return cls(answer, mark)

    def __str__(self) -> str:
        return f"{self.answer}.{self.mark}"


def answer_version(identity: str, state: StudentState, cell: CellKey) -> AnswerVersion:
    """The version of the answer with this `AnswerView.identity`, and of its mark and comment."""
    mark: object = state.marks[cell].manual
    if selection := current_selection(state, cell):
        # A change to an item's points is no reason to refuse a save.
        mark = [item.id for item in selection.items], selection.offset
    comment = state.comments.get(cell, "")
    return AnswerVersion(version_of(identity)[:8], version_of(mark, comment)[:8])


def whole_rubric_version(items: Sequence[RubricItem]) -> str:
    """The version of all that the form which edits a rubric shows."""
    return version_of([(item.id, item.text, float(item.points), item.is_private) for item in items])


def rubric_version(items: Sequence[RubricItem]) -> str:
    """The version of what a sheet's letters stand for.

    It starts with the number of items, so that those which are added later can be left out of the comparison.
    """
    return f"{len(items)}x{version_of([item.id for item in items])[:4]}"


def question_version(state: StudentState, question: QuestionResult) -> str:
    """The version of a question's answers, points, marks and comment, for the form that overrules tests."""
    cells = [(question.notebook, part.grade_id) for part in question.parts]
    marks = [(state.marks.get(cell), state.grading.answer_to(cell)) for cell in cells]
    points = [part.points for part in question.parts]
    return version_of(marks, state.comments.get(question.cell, ""), points)


def review_version(standing: Standing, state: StudentState) -> str:
    """The version of a submission and its open notes, for the form that resolves them."""
    return version_of([note for note in standing.notes if note.is_open], state.grading.files)
