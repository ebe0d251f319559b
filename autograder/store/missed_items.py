"""Which rubric items a student is told that they missed, and whether that explains the points that they lost.

>>> law = RubricItem("a", "Names the law", 1, is_private=False)
>>> rate = RubricItem("b", "Gives the rate. It is 1/N.", 2, is_private=False)
>>> rude = RubricItem("c", "Is rude", -1, is_private=False)
>>> missed = missed_items([law, rate, rude], [law], mark=1, points=3, is_blank=False)
>>> [item.text for item in missed], unexplained_loss([law], missed, mark=1, points=3)
(['Gives the rate.'], 0)
"""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course.scheme import first_sentence
from autograder.model import RubricItem


def missed_items(
    rubric: Sequence[RubricItem], ticked: Sequence[RubricItem], mark: float, points: float, is_blank: bool
) -> tuple[RubricItem, ...]:
    """List the items that would have earned more, each cut to its first sentence. Private ones are left out.

    A typed mark without items says nothing of which were missed, unless it is 0. A blank answer is told of
    none, since it would get the outline of a solution for no work.
    """
    is_from_items = bool(ticked) or not (mark or is_blank)
    if not is_from_items or mark >= points:
        return ()
    ticked_ids = {item.id for item in ticked}
    ticked_texts = {item.text for item in ticked}  # An item gets a new id with new points in the source.
    missed = []
    for item in rubric:
        is_ticked = item.id in ticked_ids or item.text in ticked_texts
        if item.points > 0 and not (is_ticked or item.is_private):
            missed.append(replace(item, text=first_sentence(item.text)))
    return tuple(missed)


def unexplained_loss(
    ticked: Sequence[RubricItem], missed: Sequence[RubricItem], mark: float, points: float
) -> float:
    """The points that are lost beyond what the student reads of: the deductions, and the `missed` items."""
    deducted = -sum(item.points for item in ticked if item.points < 0)
    explained = deducted + sum(item.points for item in missed)
    return max(round(points - mark - explained, 4), 0)
