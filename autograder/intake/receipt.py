"""The hidden file in which `collect` describes the attempt that a folder holds."""

import json
from dataclasses import dataclass
from pathlib import Path

from autograder.files import write_atomically
from autograder.formats import from_json, to_json

RECEIPT_FILE = ".pokergrade.json"
FORMAT = 1


@dataclass(frozen=True)
class Receipt:
    source: str = ""  # the LMS, or "folder"
    content: str = ""  # a fingerprint of the files as they came
    rank: float = 0.0  # grows from one attempt to the next, within one source
    ranked_by_lms: bool = False  # False where the rank is only the files' date
    time: str = ""  # what `collect` wrote to timestamp.txt, to tell it from a time that staff wrote
    time_as_given: str = ""  # perhaps without a zone, and then read anew if the course's zone changes
    marked_late: bool = False
    problems: tuple[str, ...] = ()  # files of this attempt that were refused, and why


def read_receipt(folder: Path) -> Receipt:
    """The receipt in `folder`. A folder that `collect` did not make has an empty one."""
    path = folder / RECEIPT_FILE
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > 1_000_000:
            return Receipt()
        return from_json(Receipt, json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return Receipt()


def write_receipt(folder: Path, receipt: Receipt) -> None:
    write_atomically(folder / RECEIPT_FILE, to_json(receipt, format=FORMAT))
