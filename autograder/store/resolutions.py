"""Which notes a person has closed, so that a regrade of the same work does not ask again.

A note is made anew each time that a standing is worked out, and only its resolution is stored. That is kept
under two keys. One is a digest of the note's code, its subject and its `basis`, which is the work that it is
about. The other is a digest of its words and the whole submission. Either one finds it:

>>> asked = Note("uses", "It uses `eval`.", needs_person=True, subject="q1")
>>> stored = dict.fromkeys(resolution_keys(asked, "work 1"), "(Resolved.)")
>>> reworded = Note("uses", "`eval` is used.", needs_person=True, subject="q1")
>>> find_resolution(stored, reworded, "work 1"), find_resolution(stored, asked, "work 2")
('(Resolved.)', '')

Gradebooks hold these keys, so every digest here is part of the file format. The texts that go into them are
spelt out, so that renaming a class or a field reopens no review. Do not change a character of them.
"""

from collections.abc import Mapping

from autograder.files import digest
from autograder.model import RubricItem
from autograder.notes import Note
from autograder.store.records import OriginalMark, RubricSelection, SetAside


def resolution_keys(note: Note, work: str) -> tuple[str, str]:
    """The note's key by kind and its key by words. `work` is the digest of the student's files."""
    return digest(note.code, note.subject, note.basis or work), digest(note.words, work)


def find_resolution(resolutions: Mapping[str, str], note: Note, work: str) -> str:
    """Who closed this note, when and why. It is empty if nobody has."""
    key_by_kind, key_by_words = resolution_keys(note, work)
    return resolutions.get(key_by_kind) or resolutions.get(key_by_words) or ""


def basis_of_unsettled_mark(original: OriginalMark, points: float) -> str:
    """The basis of the note on a mark from another mark scheme, in a cell that now has `points`."""
    scale = original.scale
    scale_text = (
        f"ScoreBox(cell={scale.cell!a}, points={scale.points!a}, question={scale.question!a}, "
        f"scheme={scale.scheme!a})"
    )
    status_text = f"<Fate.{original.status.name}: {original.status.value!a}>"
    text = (
        f"OriginalMark(box={scale_text}, score={original.score!a}, "
        f"award={_selection_text(original.selection)}, now={original.now!a}, fate={status_text})"
    )
    return digest(text.encode(), points)


def basis_of_lost_cell(item: SetAside) -> str:
    """The basis of the note on what was given to a cell that is gone."""
    return digest(_set_aside_text(item).encode())


def basis_of_changed_answer(item: SetAside, new_answer: str | None) -> str:
    """The basis of the note on what was given to an answer whose digest is now `new_answer`."""
    return digest(_set_aside_text(item).encode(), new_answer)


def _set_aside_text(item: SetAside) -> str:
    # The score is the one that was given, so that a change of points reopens nothing.
    score = item.original.score if item.original else item.score
    return (
        f"SetAside(notebook={item.notebook!a}, grade_id={item.grade_id!a}, answer={item.answer!a}, "
        f"score={score!a}, extra_credit={item.extra_credit!a}, comment={item.comment!a})"
    )


def _selection_text(selection: RubricSelection | None) -> str:
    if selection is None:
        return "None"
    items = ", ".join(_item_text(item) for item in selection.items)
    if len(selection.items) == 1:
        items += ","
    return (
        f"Award(cell={selection.cell!a}, answer={selection.answer!a}, score={selection.score!a}, "
        f"items=({items}), offset={selection.offset!a})"
    )


def _item_text(item: RubricItem) -> str:
    return f"RubricItem(id={item.id!a}, text={item.text!a}, points={item.points!a})"
