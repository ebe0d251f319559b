"""The staff's preview of an assignment: its hand-out, and the feedback on made-up submissions.

It shows wrong answers and the hints of hidden tests, so it is not for students.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.views.feedback import Feedback
from autograder.views.pages import render

_MOST_UNFOLDED = 8  # With more wrong answers than this, each starts folded.


@dataclass(frozen=True)
class HandoutCell:
    """A cell of a released notebook."""

    cell_type: str
    source: str
    pictures: dict[str, Any]  # by name, in the form of attachments
    is_answer: bool
    is_folded: bool

    @property
    def title(self) -> str:
        """What an editor shows of the cell while it is folded."""
        first_line = self.source.strip().partition("\n")[0]
        return first_line.removeprefix("# @title ")


@dataclass(frozen=True)
class Handout:
    """What students receive."""

    notebooks: dict[str, list[HandoutCell]]  # by file name
    files: dict[str, int]  # the sizes in bytes of those beside the notebooks, by relative path
    only_in_zip: dict[str, int]  # likewise


@dataclass(frozen=True)
class Sample:
    """A made-up submission, with what grading made of it."""

    label: str
    feedback: Feedback | None  # None if it could not be graded
    score: float = 0.0  # on the questions that the feedback shows
    max_score: float = 0.0
    remark: str = ""  # for staff: what is amiss
    is_marked_by_hand: bool = False


def render_preview(
    assignment: str,
    handout: Handout,
    blank: Sample,
    wrong_answers: dict[str, list[Sample]],
    warnings: Sequence[str],
) -> str:
    """The page as HTML. `wrong_answers` are by the key of the question that they answer."""
    count = sum(map(len, wrong_answers.values()))
    return render(
        "preview.html",
        assignment=assignment,
        handout=handout,
        blank=blank,
        wrong_answers=wrong_answers,
        warnings=warnings,
        is_unfolded=count <= _MOST_UNFOLDED,
        by_top_folder=_by_top_folder,
    )


def _by_top_folder(sizes: dict[str, int]) -> dict[str, dict[str, int]]:
    """Group files' sizes under their top folder, as "data/". A file in no folder is a group of its own."""
    groups: dict[str, dict[str, int]] = {}
    for path, size in sizes.items():
        top, slash, below = path.partition("/")
        groups.setdefault(top + slash, {})[below or top] = size
    return groups
