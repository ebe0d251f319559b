"""Comparing a student's attempts, to decide which counts. `attempts` moves their folders accordingly.

Downloads may be collected in any order, and more than once. So each attempt's folder has a receipt, with a
fingerprint of its files and a rank, and a new attempt is compared with all that are known.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.files import list_files
from autograder.intake.arrival import Receipt, read_arrival, read_receipt
from autograder.intake.timestamps import parse_time
from autograder.lms.systems import SITE
from autograder.lms.unpacking import has_notebook


class Placement(Enum):
    """What became of an attempt that was offered to the store."""

    NEW = auto()  # it is the student's first
    REPLACED = auto()  # it took the place of an earlier attempt
    REPLACED_MANUAL = auto()  # it took the place of a folder that `collect` did not make
    UNCHANGED = auto()  # it is the one that counts already
    OLDER = auto()
    SEEMS_OLDER = auto()  # by nothing better than the files' dates
    NO_WORK = auto()  # it holds no notebook, and the one that counts does
    UNTIMED = auto()  # it has no time, and the one that counts was handed in on the site
    HELD = auto()  # it came after the student's feedback


def is_same_attempt(receipt: Receipt, other: Receipt) -> bool:
    """Whether two receipts are of one attempt. The same files sent again are another, if the LMS says so."""
    handed_in_twice = ranks_compare(receipt, other) and receipt.ranked_by_lms and receipt.rank != other.rank
    return receipt.content == other.content and not handed_in_twice


def is_among(receipt: Receipt, others: Iterable[Receipt]) -> bool:
    """Whether any of the other receipts is of the same attempt."""
    return any(is_same_attempt(receipt, other) for other in others)


def decide_placement(
    files: Collection[str], receipt: Receipt, known: dict[Path, Receipt], current: Path, zone: ZoneInfo
) -> Placement:
    """Decide whether an attempt with these `files` replaces the different one in the folder `current`.

    `known` has the receipt of that folder and of each earlier attempt.
    """
    is_stored = is_among(receipt, known.values())
    present = known[current]
    replaced = Placement.REPLACED if present.source else Placement.REPLACED_MANUAL
    with_work = [other for folder, other in known.items() if _holds_work(list_files(folder), other)]

    # An attempt with work beats one without, whichever is later.
    offered_has_work = _holds_work(files, receipt)
    present_has_work = present in with_work
    if offered_has_work and not present_has_work:
        return replaced
    if present_has_work and not offered_has_work:
        return Placement.OLDER if _is_before(receipt, present) else Placement.NO_WORK

    if present.source == SITE and not receipt.time:
        return Placement.OLDER if is_stored else Placement.UNTIMED
    if any(_is_before(receipt, other) for other in (present, *with_work)):
        return Placement.OLDER if receipt.ranked_by_lms or is_stored else Placement.SEEMS_OLDER
    is_later = _is_before(present, receipt)
    if is_stored:
        # With later dates, it is either a fresh copy of an old download or a student going back.
        return Placement.SEEMS_OLDER if is_later and not receipt.ranked_by_lms else Placement.OLDER

    lost_its_notebook = receipt.problems and not has_notebook(files)
    is_surely_later = is_later and receipt.ranked_by_lms
    if lost_its_notebook and not is_surely_later and not present.problems:
        return Placement.NO_WORK  # perhaps the same attempt, in a damaged download
    return Placement.OLDER if _arrived_before(receipt, current, zone) else replaced


def _arrived_before(receipt: Receipt, current: Path, zone: ZoneInfo) -> bool:
    """Whether the times show an attempt to be the older. Ranks of different sources do not compare."""
    current_time = read_arrival(current, zone).when
    if not current_time:
        return False
    if receipt.ranked_by_lms and read_receipt(current).source == receipt.source:
        return False
    try:
        return parse_time(receipt.time, zone) < current_time
    except ValueError:
        return False


def _holds_work(names: Iterable[str], receipt: Receipt) -> bool:
    """Whether an attempt has a notebook, or a refused file that may have been one."""
    return bool(receipt.problems) or has_notebook(names)


def ranks_compare(receipt: Receipt, other: Receipt) -> bool:
    """Whether two ranks are on one scale: of one source, and both the LMS's or both from files' dates."""
    return receipt.source == other.source and receipt.ranked_by_lms == other.ranked_by_lms


def _is_before(receipt: Receipt, other: Receipt) -> bool:
    return ranks_compare(receipt, other) and receipt.rank < other.rank


def without_stale_time(receipt: Receipt, others: Iterable[Receipt]) -> Receipt:
    """Drop a time that other files have: a roster from before a resubmission holds the earlier time."""
    for other in others:
        if other.time_as_given == receipt.time_as_given and other.content != receipt.content:
            return replace(receipt, time="", time_as_given="")
    return receipt
