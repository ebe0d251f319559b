"""What a student is told of a mark that was given with a rubric, and whether that explains the lost points.

>>> law = RubricItem("a", "Names the law", 1, is_private=False)
>>> rate = RubricItem("b", "Gives the rate. It is 1/N.", 2, is_private=False)
>>> rude = RubricItem("c", "Is rude", -1, is_private=False)
>>> selection = RubricSelection(("hw", "why"), "a digest", score=1, items=(law,), offset=0)
>>> reasons = reasons_for([law, rate, rude], selection, points=3, is_blank=False)
>>> [item.text for item in reasons.missed], reasons.unexplained
(['Gives the rate.'], 0)
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.course.scheme import first_sentence
from autograder.model import RubricItem
from autograder.store.records import RubricSelection


@dataclass(frozen=True)
class Reasons:
    """What a student reads of a mark, apart from any comment."""

    mark: float
    ticked: tuple[RubricItem, ...]
    missed: tuple[RubricItem, ...]  # each cut to its first sentence
    unexplained: float  # the lost points for which those give no reason


def reasons_for(
    rubric: Sequence[RubricItem], selection: RubricSelection, points: float, is_blank: bool
) -> Reasons:
    """Explain the mark that `selection` gives, out of `points`."""
    mark = selection.score
    ticked = selection.items
    if is_blank and not mark:
        return Reasons(mark, ticked, missed=(), unexplained=0)  # Its page says that no answer was found.

    # A typed mark without items says nothing of which were missed, unless it is 0.
    is_from_items = bool(ticked) or not mark
    # For a blank, missed items would outline a solution in return for no work.
    tells_of_missed = is_from_items and mark < points and not is_blank
    missed = _missed_items(rubric, ticked) if tells_of_missed else ()
    deducted = -sum(item.points for item in ticked if item.points < 0)
    explained = deducted + sum(item.points for item in missed)
    return Reasons(mark, ticked, missed, unexplained=max(round(points - mark - explained, 4), 0))


def _missed_items(rubric: Sequence[RubricItem], ticked: Sequence[RubricItem]) -> tuple[RubricItem, ...]:
    """The items that would have earned more, but for the private ones."""
    ticked_ids = {item.id for item in ticked}
    ticked_texts = {item.text for item in ticked}  # An item gets a new id with new points in the source.
    missed = []
    for item in rubric:
        is_ticked = item.id in ticked_ids or item.text in ticked_texts
        if item.points > 0 and not (is_ticked or item.is_private):
            missed.append(replace(item, text=first_sentence(item.text)))
    return tuple(missed)
