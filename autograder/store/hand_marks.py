"""What becomes of marks and comments given by hand when a submission is graded again."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.store.records import CellKey, Entry, Mark, Record, SetAside

Digests = Mapping[str, Mapping[str, str]]  # by notebook and grade_id


def carry_over(old: Entry, marked_on: Digests, record: Record) -> Entry:
    """The entry for `record`: what was given to an unchanged answer stays, and the rest is set aside.

    What was set aside earlier comes back if its answer has.
    """
    new = Entry()
    for question in record.result.questions if record.result else ():
        for part in question.parts:
            new.marks[question.notebook, part.grade_id] = Mark(auto=part.score)

    given = [_given(old, key, marked_on) for key in dict.fromkeys([*old.marks, *old.comments])]
    current = [item for item in given if item.holds_something]
    same_files = record.files == old.record.files
    placed: set[CellKey] = set()
    kept_aside = []
    for item in (*current, *reversed(old.record.set_aside)):
        key, answer = (item.notebook, item.grade_id), record.answers.get(item.notebook, {}).get(item.grade_id)
        # Without a digest there is nothing to show that the answer changed.
        unchanged = item.answer in (answer, "") or (same_files and item in current)
        has_a_box = key in new.marks or not item.holds_points
        if answer is None or not unchanged or not has_a_box or key in placed:
            kept_aside.append(item)
            continue
        placed.add(key)
        if key in new.marks:
            new.marks[key] = replace(new.marks[key], manual=item.score, extra_credit=item.extra_credit)
        if item.comment:
            new.comments[key] = item.comment
    new.record = replace(record, set_aside=tuple(reversed(kept_aside)))
    return new


def _given(entry: Entry, key: CellKey, marked_on: Digests) -> SetAside:
    mark, answer = entry.marks.get(key, Mark()), marked_on.get(key[0], {}).get(key[1], "")
    return SetAside(*key, answer, mark.manual, mark.extra_credit, entry.comments.get(key))


def set_aside(record: Record, item: SetAside) -> Record:
    """A written answer's mark and its comment leave the gradebook in turn, and become one item."""
    item = replace(item, answer=record.answers.get(item.notebook, {}).get(item.grade_id, ""))
    others = list(record.set_aside)
    for other in record.set_aside:
        same_answer = (other.notebook, other.grade_id, other.answer) == (
            item.notebook,
            item.grade_id,
            item.answer,
        )
        if same_answer and not (other.comment or item.holds_points):
            others.remove(other)
            item = replace(other, comment=item.comment)
    return replace(record, set_aside=(*others, item))
