"""The digests that stored resolutions rest on. If one changes, reviews that staff closed open again."""

from autograder.model import RubricItem
from autograder.store import resolutions
from autograder.store.records import MarkScale, OriginalMark, RubricSelection, ScalingStatus, SetAside

CELL = ("hw", "why")
SELECTION = RubricSelection(CELL, "answer", 3.0, (RubricItem("id", "Zoë's law", 3.0),), 0.0)
ORIGINAL = OriginalMark(MarkScale(CELL, 4.0, "why", "scheme"), 3.0, SELECTION, 3.0, ScalingStatus.UNSETTLED)


def test_the_basis_of_a_note_on_a_mark_never_changes():
    item = SetAside(*CELL, "answer", 6.0, None, "Très bien.", ORIGINAL, (("hw", "reason"),))
    assert resolutions.basis_of_unsettled_mark(ORIGINAL, 8.0) == "ff672ebab9eea8908a22bc9117ce813e"
    assert resolutions.basis_of_lost_cell(item) == "2264cb0744f286083db0b81039e4745c"
    assert resolutions.basis_of_changed_answer(item, "another") == "799057818c03c7ff3f8d3b61d6a96725"
