"""Which folder counts for a group, when more than one member has handed in.

The latest work counts, as of when it first came. Here Cy sent the same files as Ben a day later, so Ben's
folder counts and the group is not a day later for it:

>>> def sent(folder, work, day):
...     return Candidate(folder, work, datetime(2027, 2, day))
>>> candidates = [sent("ada", "draft", 1), sent("ben", "final", 2), sent("cy", "final", 3)]
>>> choose_work(candidates).folder
'ben'
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from autograder.notes import Audience, Note


@dataclass(frozen=True)
class Candidate:
    """One folder in submitted/ that could count for a group."""

    folder: str
    work: str  # a digest of its files, which is equal for two members who sent the same
    arrived: datetime | None
    rank: float = 0.0  # orders the folders where a time of arrival is missing
    ranked_by: str = ""  # the LMS that gave the rank, if its ranks compare from one student to another
    may_have_notebook: bool = True  # also true of a folder that cannot be read
    is_after_closing: bool = False
    is_draft: bool = False


@dataclass(frozen=True)
class Choice:
    """The folder that counts for a group, or None if nobody handed in, and what staff should know of it."""

    folder: str | None
    notes: tuple[Note, ...] = ()


def choose_work(candidates: Sequence[Candidate]) -> Choice:
    """Choose among one or more folders. If their work differs and the order is unsure, a person is asked."""
    candidates = _eligible(candidates)
    all_have_times = all(candidate.arrived for candidate in candidates)
    rankers = {candidate.ranked_by for candidate in candidates}
    ranks_compare = len(rankers) == 1 and all(rankers)

    def order(candidate: Candidate) -> float:
        if all_have_times and candidate.arrived:
            return candidate.arrived.timestamp()
        return candidate.rank

    # Times are to the second, and ranks may be finer.
    latest = max(candidates, key=lambda candidate: (order(candidate), candidate.rank if ranks_compare else 0))
    latest_work = latest.work
    with_latest_work = [candidate for candidate in candidates if candidate.work == latest_work]
    chosen = min(with_latest_work, key=order).folder
    others = [candidate.folder for candidate in candidates if candidate.work != latest_work]
    if not others:
        return Choice(chosen)
    return Choice(chosen, (_note_on_choice(chosen, others, is_sure=all_have_times or ranks_compare),))


def _eligible(candidates: Sequence[Candidate]) -> Sequence[Candidate]:
    """Set aside folders without a notebook, then those after closing, then drafts, but never all of them."""
    candidates = [candidate for candidate in candidates if candidate.may_have_notebook] or candidates
    candidates = [candidate for candidate in candidates if not candidate.is_after_closing] or candidates
    return [candidate for candidate in candidates if not candidate.is_draft] or candidates


def _note_on_choice(chosen: str, others: list[str], is_sure: bool) -> Note:
    text = f"Several members handed in work, and that of {chosen} counts for the group"
    text += ", as the latest." if is_sure else ". Which is the latest is not known."
    advice = f"For that of {' or '.join(others)} to count, move the others out of submitted/."
    return Note("group_rivals", text, Audience.STAFF, needs_person=not is_sure, advice=advice)
