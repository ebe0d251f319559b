"""What a submission's folder tells of its arrival: timestamp.txt, and the receipt that `collect` leaves."""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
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
FORMAT = 1
TIMESTAMP_FILE = "timestamp.txt"
SECRET_FILE = "submission_secret.txt"  # by which nbgrader's exchange hands feedback back
ARRIVAL_FILES = (TIMESTAMP_FILE, RECEIPT_FILE)  # in a student's folder, but not their work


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
    collected: datetime | None = None  # for late work without a time
    attachment: str = ""  # Canvas's id and name of the file that held the notebook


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


def read_arrival(folder: Path, zone: ZoneInfo) -> Arrival:
    receipt, path, when, notes = read_receipt(folder), folder / TIMESTAMP_FILE, None, Notes()
    for problem in receipt.problems:
        notes.flag_for_review("file_refused", problem, subject=problem)
    try:
        if os.path.islink(path) or (os.path.exists(path) and not path.is_file()):
            raise ValueError("it is not a plain file")
        if (text := written_time(folder)) is not None:
            when = parse_time((text == receipt.time and receipt.time_as_given) or text, zone)
    except (ValueError, OSError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        text = f"{TIMESTAMP_FILE} cannot be read: {cause}. No late penalty was applied."
        advice = "Staff can settle it by writing a time such as 2027-02-01 23:59:00 -0500 in that file."
        notes.flag_for_review(
            "time_unreadable", text, audience=Audience.STAFF, advice=advice, subject=str(cause)
        )
    return Arrival(when, receipt.marked_late, tuple(notes), receipt.collected)


def written_time(folder: Path) -> str | None:
    """The text of timestamp.txt, if there is such a file."""
    if not os.path.isfile(folder / TIMESTAMP_FILE):
        return None
    with (folder / TIMESTAMP_FILE).open("rb") as file:
        return decode_text(file.read(1000)).strip()


def read_secret(folder: Path) -> str:
    """Empty unless it is one that `nbgrader release_feedback` can use."""
    path = folder / SECRET_FILE
    if os.path.islink(path) or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with path.open("rb") as file:
        secret = file.read(1000)
    return secret.decode() if secret.isalnum() else ""


def read_handed_in(course: CourseFolder, assignment: str, person: Person) -> HandedIn:
    folder, limit = course.path("submitted", assignment, person.id), course.settings.limits.notebook_mb * MB
    contents, errors = {}, []
    try:
        for name, path in list_files(folder).items():
            contents[name] = digest(path.read_bytes() if (size := path.stat().st_size) <= limit else size)
    except OSError as error:
        errors.append(error)
    files = digest(*chain(*contents.items()), *(error.errno for error in errors))
    work = digest(*(item for item in contents.items() if item[0] not in ARRIVAL_FILES))
    arrival = read_arrival(folder, course.settings.zone)
    return HandedIn(person, assignment, arrival, files, work, "".join(map(str, errors)))
