"""What an assignment's markers share: each question's rubric, and who has which answer open.

As in `records`, the field names are the file format. `box` is read as `scale`, and `holds` as `locks`.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.model import RubricItem
from autograder.store.records import MarkScale


@dataclass(frozen=True)
class AnswerLock:
    """An answer that a marker has open. It keeps others from being sent there, and blocks no save."""

    by: str
    question: str
    answer: str  # a digest of all that the marker sees of it
    until: float  # seconds since 1970


@dataclass(frozen=True)
class EarlierRubric:
    """A question's rubric as it was before the question's points changed."""

    box: MarkScale
    items: tuple[RubricItem, ...]
    taken_over: tuple[str, ...]  # the ids of the mark scheme's items that it had taken over

    @property
    def scale(self) -> MarkScale:
        return self.box


@dataclass
class RubricsAndLocks:
    """What an assignment's markers share.

    A question's rubric starts as the items of the source's mark scheme, and follows edits to that. Once it is
    used or edited, it is stored here, and the scheme's items count as "taken over". After that the scheme can
    only add items, so an item that a marker has removed or reworded does not come back.
    """

    rubrics: dict[str, list[RubricItem]] = field(default_factory=dict)  # by question, once they are in use
    taken_over: list[str] = field(default_factory=list)  # each a question's key, a space and an item's id
    holds: list[AnswerLock] = field(default_factory=list)
    earlier_rubrics: dict[str, list[EarlierRubric]] = field(default_factory=dict)  # by question, oldest first
    # By question: what a rubric from an earlier term is stated against, until students' records say so.
    inherited_scales: dict[str, MarkScale] = field(default_factory=dict)

    @property
    def locks(self) -> list[AnswerLock]:
        """Also those that have run out."""
        return self.holds

    def put_lock(self, lock: AnswerLock) -> None:
        """Add or renew a lock. Its marker keeps their others, since each may be open in a tab of its own."""
        self.drop_lock(lock.by, lock.question, lock.answer)
        self.holds.append(lock)

    def drop_lock(self, by: str, question: str, answer: str) -> None:
        """End a marker's lock on an answer, if they have one, and forget all that have run out."""
        live = [lock for lock in self.holds if lock.until > time.time()]
        self.holds = [
            lock for lock in live if (lock.by, lock.question, lock.answer) != (by, question, answer)
        ]

    def rubric(self, question: str, scheme: Sequence[RubricItem]) -> list[RubricItem]:
        """The question's rubric: its stored items, and then those that are new in the mark scheme."""
        in_use = self.rubrics.get(question, [])
        texts = {item.text for item in in_use}
        taken_over = self.ids_taken_over(question)
        new_items = [item for item in scheme if item.id not in taken_over and item.text not in texts]
        if any(item.is_private for item in in_use):  # A new item may be a private one, reworded.
            new_items = [replace(item, is_private=True) for item in new_items]
        return [*in_use, *new_items]

    def keep_rubric(self, question: str, scheme: Sequence[RubricItem], items: list[RubricItem]) -> None:
        """Put `items` into use as the question's rubric, in place of those of its mark scheme."""
        self.rubrics[question] = items
        scheme_ids = [item.id for item in scheme]
        self.set_taken_over(question, self.ids_taken_over(question) + scheme_ids)

    def ids_taken_over(self, question: str) -> list[str]:
        """The ids of the mark scheme's items that the question's stored rubric stands for."""
        entries = (entry.rpartition(" ") for entry in self.taken_over)
        return [item_id for key, _, item_id in entries if key == question]

    def set_taken_over(self, question: str, ids: Sequence[str]) -> None:
        entries = {f"{question} {item_id}" for item_id in ids}
        for entry in self.taken_over:
            key, _, _ = entry.rpartition(" ")
            if key != question:
                entries.add(entry)
        self.taken_over = sorted(entries)

    def move_rubric(self, question: str, new_key: str) -> bool:
        """Keep a question's rubric under another key, unless that has one. Returns whether it moved."""
        if question not in self.rubrics or self.rubrics.get(new_key):
            return False
        self.rubrics[new_key] = self.rubrics.pop(question)
        self.earlier_rubrics[new_key] = self.earlier_rubrics.pop(question, [])
        if question in self.inherited_scales:
            self.inherited_scales[new_key] = self.inherited_scales.pop(question)
        self.set_taken_over(new_key, self.ids_taken_over(question))
        self.set_taken_over(question, [])
        return True
