"""Taking an upload: the limits that it must pass, and storing it as an attempt.

It is all or nothing. `collect` would leave a refused file out and ask staff, but here the student is present,
and can mend it at once.
"""

import math
import os
import threading
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from pathlib import PureWindowsPath
from typing import IO, NamedTuple

from autograder.course import CourseFolder
from autograder.errors import Declined, TooLarge, TooOften
from autograder.lms.archives import Entry, is_junk, why_refused
from autograder.lms.site.attempts import SiteAttempt, SiteAttempts
from autograder.lms.unpacking import handed_out_names, is_notebook, max_attempt_mb, may_be_work, unpack
from autograder.roster.file_names import safe_file_name
from autograder.sandbox.limits import MB

_LEAST_FILE_BYTES = 4096  # what even an empty file takes of a disk
_UNPACKING = threading.Semaphore(3)  # An attempt is unpacked in memory, where a small zip can take 200 MB.


class Upload(NamedTuple):
    """One file, as it was sent."""

    name: str
    stream: IO[bytes]


def max_upload_mb(course: CourseFolder) -> float:
    """The most that the files of one attempt can come to."""
    return min(max_attempt_mb(course.settings.limits.notebook_mb), course.settings.site.space_mb)


def space_used(attempts: Sequence[SiteAttempt], sender: str) -> int:
    """Count the bytes of a student's own among these attempts."""
    own_files = (file for attempt in attempts if attempt.sender == sender for file in attempt.files)
    return sum(max(file.size, _LEAST_FILE_BYTES) for file in own_files)


def receive(
    course: CourseFolder,
    assignment: str,
    sender: str,
    team: Collection[str],
    uploads: Sequence[Upload],
    received: datetime,
) -> SiteAttempt:
    """Store an upload as the next attempt of `sender`, who shares attempts with `team`. Raises Declined."""
    stored = SiteAttempts(course, assignment)
    with stored.locked(team):
        earlier = stored.of(team)
        _require_within_rate(course, [attempt for attempt in earlier if attempt.sender == sender], received)
        with _UNPACKING:
            files = _read_files(course, assignment, uploads)
            _require_space(course, space_used(earlier, sender), files)
            number = 1 + max((attempt.number for attempt in earlier), default=0)
            return stored.add(sender, number, files, received)


def _require_within_rate(course: CourseFolder, attempts: list[SiteAttempt], now: datetime) -> None:
    limit = course.settings.site.attempts_per_hour
    hour = timedelta(hours=1)
    recent = [attempt.received for attempt in attempts if now - attempt.received < hour]
    if len(recent) >= limit:
        minutes = math.ceil((recent[-limit] + hour - now) / timedelta(minutes=1))
        raise TooOften(
            f"You have reached the limit of {limit} attempts in an hour. Try again in {minutes} min."
        )


def _require_space(course: CourseFolder, used: int, files: dict[str, bytes]) -> None:
    limit = course.settings.site.space_mb
    needed = sum(max(len(data), _LEAST_FILE_BYTES) for data in files.values())
    if used + needed > limit * MB:
        raise TooLarge(
            f"You have {limit:g} MB of space for this assignment. Your earlier attempts take "
            f"{used / MB:.3g} MB, and these files {needed / MB:.3g} MB. Clear the notebook's outputs, or ask "
            "your instructor for more space."
        )


def _read_files(course: CourseFolder, assignment: str, uploads: Sequence[Upload]) -> dict[str, bytes]:
    """Read the files under the limits of `collect`, and put the notebook first."""
    max_mb = course.settings.limits.notebook_mb
    entries = [_as_entry(upload, max_mb) for upload in uploads]
    handed_out = handed_out_names(course, assignment)
    contents = unpack([entry for entry in entries if not is_junk(entry.file_name)], handed_out, max_mb)
    if contents.problems:
        kind = TooLarge if any(entry.refusal for entry in entries) else Declined
        raise kind(" ".join(contents.problems))
    if not contents.files:
        raise Declined("Choose your notebook first.")
    for name, data in contents.files.items():
        if not may_be_work(name) and course.held_back(name, len(data)):
            raise Declined(f"This course takes no file of the kind or the size of {name}. Leave it out.")

    order = sorted(contents.files, key=lambda name: (not is_notebook(name), name not in handed_out, name))
    return {name: contents.files[name] for name in order}


def _as_entry(upload: Upload, max_mb: float) -> Entry:
    """Some browsers send a file's whole path, of which only the last part is its name."""
    name = safe_file_name(PureWindowsPath(upload.name).name)
    size = upload.stream.seek(0, os.SEEK_END)
    upload.stream.seek(0)
    return Entry((name,), name, size, 0, upload.stream.read, why_refused((name,), size, 0, max_mb))
