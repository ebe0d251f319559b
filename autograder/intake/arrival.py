"""What a submission's folder tells of its arrival: timestamp.txt, and the receipt that `collect` leaves.

timestamp.txt is nbgrader's, and staff may write a time into it by hand. The receipt holds what else the LMS
said of the attempt.
"""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course import CourseFolder
from autograder.files import digest, list_files, write_atomically
from autograder.formats import from_json, to_json
from autograder.intake.timestamps import parse_time
from autograder.model import Arrival, HandedIn, Person
from autograder.notes import Audience, Notes
from autograder.sandbox.limits import MB
from autograder.text import decode_text

RECEIPT_FILE = ".pokergrade.json"
_RECEIPT_FORMAT = 1
TIMESTAMP_FILE = "timestamp.txt"
SECRET_FILE = "submission_secret.txt"  # by which nbgrader's exchange hands feedback back
ARRIVAL_FILES = (TIMESTAMP_FILE, RECEIPT_FILE)  # in a student's folder, but not their work
_MAX_RECEIPT_BYTES = 1_000_000
_MAX_LINE_BYTES = 1000  # read of a time or a secret


@dataclass(frozen=True)
class Receipt:
    """What `collect` learnt of one attempt. Its fields are stored under these names."""

    source: str = ""  # the LMS, or "folder"
    content: str = ""  # a fingerprint of the files as they came
    rank: float = 0.0  # grows from one attempt to the next, within one source
    ranked_by_lms: bool = False  # False where the rank is only the files' date
    time: str = ""  # what `collect` wrote to timestamp.txt, to tell it from a time that staff wrote
    time_as_given: str = ""  # perhaps without a zone, and then read anew if the course's zone changes
    marked_late: bool = False
    problems: tuple[str, ...] = ()  # files of this attempt that were refused, and why
    collected: datetime | None = None  # for late work without a time
    attachment: str = ""  # Canvas's id and name of the file that held the notebook


def read_receipt(folder: Path) -> Receipt:
    """Return the receipt in `folder`. It is empty if `collect` left none, or if it is damaged."""
    path = folder / RECEIPT_FILE
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_RECEIPT_BYTES:
            return Receipt()
        return from_json(Receipt, json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return Receipt()


def write_receipt(folder: Path, receipt: Receipt) -> None:
    """Store an attempt's receipt in its folder."""
    write_atomically(folder / RECEIPT_FILE, to_json(receipt, format=_RECEIPT_FORMAT))


def read_arrival(folder: Path, zone: ZoneInfo) -> Arrival:
    """Return when a submission came in, with doubts about refused files and about a time that is unreadable.

    `zone` is the course's, for a time that names none.
    """
    receipt = read_receipt(folder)
    notes = Notes()
    for problem in receipt.problems:
        notes.flag_for_review("file_refused", problem, subject=problem)
    try:
        when = _arrival_time(folder, receipt, zone)
    except (ValueError, OSError) as error:
        when = None
        cause = error.strerror if isinstance(error, OSError) else error
        notes.flag_for_review(
            "time_unreadable",
            f"{TIMESTAMP_FILE} cannot be read: {cause}. No late penalty was applied.",
            audience=Audience.STAFF,
            advice="Staff can settle it by writing a time such as 2027-02-01 23:59:00 -0500 in that file.",
            subject=str(cause),
        )
    return Arrival(when, receipt.marked_late, tuple(notes), receipt.collected)


def _arrival_time(folder: Path, receipt: Receipt, zone: ZoneInfo) -> datetime | None:
    """Return the time in timestamp.txt, or None without that file. Raises ValueError or OSError."""
    path = folder / TIMESTAMP_FILE
    if os.path.islink(path) or (os.path.exists(path) and not path.is_file()):
        raise ValueError("it is not a plain file")
    text = written_time(folder)
    if text is None:
        return None
    if text == receipt.time and receipt.time_as_given:  # staff have not changed it, so read the LMS's own
        text = receipt.time_as_given
    return parse_time(text, zone)


def written_time(folder: Path) -> str | None:
    """Return the text of timestamp.txt, if there is such a file."""
    path = folder / TIMESTAMP_FILE
    if not os.path.isfile(path):
        return None
    with path.open("rb") as file:
        return decode_text(file.read(_MAX_LINE_BYTES)).strip()


def read_secret(folder: Path) -> str:
    """Return the secret that the exchange left, or "" unless `nbgrader release_feedback` can use it."""
    path = folder / SECRET_FILE
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        secret = file.read(_MAX_LINE_BYTES)
    return secret.decode("ascii") if secret.isalnum() else ""


def read_handed_in(course: CourseFolder, assignment: str, person: Person) -> HandedIn:
    """Return when a person's submission came in, with digests that tell whether it has changed.

    One digest is of all the files, and the other of the work alone, without the files about its arrival.
    """
    folder = course.path("submitted", assignment, person.id)
    max_bytes = course.settings.limits.notebook_mb * MB
    digests = {}
    error = None
    try:
        for name, path in list_files(folder).items():
            size = path.stat().st_size
            digests[name] = digest(path.read_bytes() if size <= max_bytes else size)
    except OSError as raised:
        error = raised

    # These digests are stored, so their parts must keep this form.
    parts: list[object] = []
    for name, file_digest in digests.items():
        parts += [name, file_digest]
    if error:
        parts.append(error.errno)
    work = [(name, file_digest) for name, file_digest in digests.items() if name not in ARRIVAL_FILES]

    arrival = read_arrival(folder, course.settings.zone)
    return HandedIn(person, assignment, arrival, digest(*parts), digest(*work), str(error) if error else "")
