"""Giving a time from staff's table to the attempt that it is meant for.

A table has the time of the LMS's latest attempt. That is usually the one in submitted/. But it may have lost
to a better one or to one from the site, or be held aside. Then the time must not go to the one that counts.
"""

from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import list_files, write_atomically
from autograder.intake.arrival import TIMESTAMP_FILE, Receipt, read_arrival, read_receipt
from autograder.lms.attempts import AttemptStore
from autograder.lms.placement import is_same_attempt
from autograder.lms.unpacking import has_notebook
from autograder.roster.accounts import SITE


def give_time(
    course: CourseFolder, assignment: str, student: str, time: str, downloaded: Receipt | None
) -> None:
    """Write the time, and let that attempt count if it then proves the later one.

    `downloaded` is the student's latest attempt in the download that came with the table, if one did.
    """
    store = AttemptStore(course, assignment)
    current = store.current(student)
    counts_best = course.settings.of(assignment).counts == "best"
    attempt = _attempt_meant(store, student, downloaded, counts_best)
    write_atomically(attempt / TIMESTAMP_FILE, time)
    if attempt == current or attempt in store.held(student):
        return
    when = read_arrival(attempt, course.settings.zone).when
    current_time = read_arrival(current, course.settings.zone).when
    if when and current_time and when > current_time and has_notebook(list_files(attempt)):
        store.promote(student, attempt)


def _attempt_meant(store: AttemptStore, student: str, downloaded: Receipt | None, counts_best: bool) -> Path:
    """Find the folder of the attempt that a table's time is about. In doubt, it is the one that counts."""
    current = store.current(student)
    present = read_receipt(current)
    held = store.held(student)
    receipts = {folder: read_receipt(folder) for folder in (*store.rivals(student), *held)}
    if downloaded:
        folder = next((one for one in receipts if is_same_attempt(receipts[one], downloaded)), current)
        return folder if counts_best or present.source == SITE or folder in held else current
    if counts_best and not present.marked_late:
        late = [folder for folder in receipts if receipts[folder].marked_late]
        return max(late, key=lambda folder: receipts[folder].rank, default=current)
    return current
