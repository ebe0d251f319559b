"""Where a student's attempts are kept, and how they move.

    submitted/STUDENT/ASSIGNMENT/                    the attempt that counts
    collected/ASSIGNMENT/earlier/STUDENT/1/          every other one, numbered
    collected/ASSIGNMENT/after-closing/STUDENT/ID/   those that came after the assignment closed
    collected/ASSIGNMENT/after-feedback/STUDENT/ID/  those that came after the student had their feedback
    collected/ASSIGNMENT/incoming/STUDENT/           one that is on its way to submitted/

The latest one that holds a notebook counts, as `placement` decides, until `grade` promotes a better one or
staff accept one that was held.

A folder is built aside and moved whole, and none is ever deleted. Once it is in incoming/, the next run can
finish the move, so an interruption loses nothing.
"""

import itertools
import shutil
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest, list_files, write_atomically
from autograder.grades.deadline import Deadline
from autograder.intake.arrival import (
    ARRIVAL_FILES,
    TIMESTAMP_FILE,
    Receipt,
    read_arrival,
    read_receipt,
    write_receipt,
    written_time,
)
from autograder.lms.placement import (
    Placement,
    decide_placement,
    is_among,
    is_same_attempt,
    ranks_compare,
    without_stale_time,
)
from autograder.lms.systems import adapter_for
from autograder.lms.unpacking import has_notebook
from autograder.sandbox.limits import MB
from autograder.sandbox.scratch import write_tree

Files = Mapping[str, bytes]

_EARLIER = "earlier"
_AFTER_CLOSING = "after-closing"
_AFTER_FEEDBACK = "after-feedback"
_INCOMING = "incoming"


def fingerprint(files: Files) -> str:
    """Make a digest of the files' names and contents."""
    return digest(*itertools.chain.from_iterable(sorted(files.items())))


class AttemptStore:
    """The folders of all attempts at one assignment."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self._course = course
        self._assignment = assignment
        self._root = course.collected(assignment)
        self._incoming = self._root / _INCOMING

    def current(self, student: str) -> Path:
        """The folder of the attempt that counts, which need not exist."""
        return self._course.path("submitted", self._assignment, student)

    def earlier(self, student: str) -> Path:
        """The folder that holds the student's earlier attempts, which need not exist."""
        return self._root / _EARLIER / student

    def earlier_attempts(self, student: str) -> list[Path]:
        return sorted(path for path in self.earlier(student).glob("*") if path.is_dir())

    def _other_attempts(self, student: str) -> list[Path]:
        """The earlier attempts, but for the damaged files in whose place a good copy now counts."""
        present = read_receipt(self.current(student))
        return [
            folder
            for folder in self.earlier_attempts(student)
            if not (present.content and is_same_attempt(read_receipt(folder), present))
        ]

    def rivals(self, student: str) -> list[Path]:
        """List the attempts that could count: any that does, and the earlier ones."""
        current = self.current(student)
        return [current, *self._other_attempts(student)] if current.is_dir() else []

    def held(self, student: str) -> list[Path]:
        """List the attempts that came after the student's feedback, and have not been accepted."""
        return sorted((self._root / _AFTER_FEEDBACK / student).glob("*"))

    def has(self, student: str, receipt: Receipt) -> bool:
        """Whether this attempt counts already, or is among the earlier ones."""
        folders = [self.current(student), *self.earlier_attempts(student)]
        return is_among(receipt, (self._receipt_of(folder) for folder in folders if folder.is_dir()))

    def other_folders(self, student: str) -> dict[str, Path]:
        """All places, by kind, for the student's attempts that do not count. They need not exist."""
        kinds = (_EARLIER, _AFTER_CLOSING, _AFTER_FEEDBACK, _INCOMING)
        return {kind: self._root / kind / student for kind in kinds}

    def times_after_closing(self, student: str) -> dict[tuple[str, float], str]:
        """The time of each attempt that came after closing, by its receipt's content and rank."""
        times = {}
        for folder in (self._root / _AFTER_CLOSING / student).glob("*"):
            receipt = read_receipt(folder)
            times[receipt.content, receipt.rank] = written_time(folder) or ""
        return times

    def times_of_other_attempts(self, student: str) -> set[str | None]:
        """The times that other attempts have, and the one that counts has not."""
        times = {written_time(folder) for folder in self._other_attempts(student)}
        times.update(self.times_after_closing(student).values())
        times.discard(written_time(self.current(student)))
        return times

    def finish_interrupted(self) -> None:
        """Complete the moves that an earlier run had begun."""
        for folder in sorted(self._incoming.glob("[!.]*")):
            self._move_in(folder.name)

    def offer(self, student: str, files: Files, receipt: Receipt) -> Placement:
        """Make this attempt the one that counts, or keep it beside the others."""
        current = self.current(student)
        earlier = {folder: self._receipt_of(folder) for folder in self.earlier_attempts(student)}
        if adapter_for(receipt.source).roster_with_times:
            receipt = without_stale_time(receipt, [*earlier.values(), read_receipt(current)])
        if not current.is_dir():
            self._install(student, files, receipt)
            return Placement.NEW

        present = self._receipt_of(current)
        if is_same_attempt(receipt, present):
            _update_receipt(current, present, receipt)
            return Placement.UNCHANGED

        known = {**earlier, current: present}
        placement = decide_placement(files, receipt, known, current, self._course.settings.zone)
        if placement in (Placement.REPLACED, Placement.REPLACED_MANUAL):
            self._install(student, files, receipt)
        elif not is_among(receipt, earlier.values()):
            self._build(files, receipt).rename(self._next_earlier(student))
        return placement

    def keep_after_closing(self, student: str, files: Files, receipt: Receipt) -> Path:
        """Store an attempt that came after closing, and say where. After an extension it is offered anew."""
        folder = self._after_closing_folder(student, receipt)
        if not folder.exists():
            self._build(files, receipt).rename(folder)
        return folder

    def hold(self, student: str, files: Files, receipt: Receipt) -> None:
        """Store an attempt that came after the student's feedback, for staff to accept or not."""
        if not is_among(receipt, map(read_receipt, self.held(student))):
            folder = self._root / _AFTER_FEEDBACK / student / digest(receipt.content, receipt.rank)[:8]
            folder.parent.mkdir(parents=True, exist_ok=True)
            self._build(files, receipt).rename(folder)

    def promote(self, student: str, attempt: Path) -> None:
        """Make a stored attempt, the student's or a teammate's, the one that counts for them."""
        if attempt != self.current(student):
            self._incoming.mkdir(parents=True, exist_ok=True)
            shutil.move(attempt, self._incoming / student)  # submitted/ may be on another disk
            self._move_in(student)

    def revert_if_closed(self, student: str, deadline: Deadline) -> Path | None:
        """Let an earlier attempt count again, if it came in time and the current one after closing.

        Returns where the current one has gone, or None if nothing has changed.
        """
        current = self.current(student)
        if not self._is_closed(current, deadline):
            return None
        present = self._receipt_of(current)
        candidates = {}
        for folder in self._other_attempts(student):
            if not self._is_closed(folder, deadline) and has_notebook(list_files(folder)):
                candidates[folder] = read_receipt(folder)
        if not candidates:
            return None

        def order(folder: Path) -> tuple[bool, float]:
            receipt = candidates[folder]
            return ranks_compare(receipt, present), receipt.rank

        self._incoming.mkdir(exist_ok=True)
        max(candidates, key=order).rename(self._incoming / student)
        destination = self._after_closing_folder(student, present)
        if destination.exists():
            destination = self._next_earlier(student)
        shutil.move(current, destination)
        self._move_in(student)
        return destination

    def replace_files(self, student: str, files: Files, receipt: Receipt) -> Path | None:
        """Make these files count, whatever their rank. Returns where the earlier ones are, if there were any.

        A time of arrival among them stays, though the receipt has another.
        """
        earlier = self._next_earlier(student) if self.current(student).exists() else None
        built = self._build(files, receipt)
        if TIMESTAMP_FILE in files:
            write_atomically(built / TIMESTAMP_FILE, files[TIMESTAMP_FILE])
        self._move_in_built(student, built)
        return earlier

    def pass_on(self, student: str, teammate: str) -> None:
        """Give a teammate the student's attempts that do not count, as their own."""
        for folder in self.earlier_attempts(student):
            shutil.move(folder, self._next_earlier(teammate))
        for kind in (_AFTER_CLOSING, _AFTER_FEEDBACK):
            for folder in list((self._root / kind / student).glob("*")):
                destination = self._root / kind / teammate / folder.name
                if not destination.exists():
                    destination.parent.mkdir(exist_ok=True)
                    folder.rename(destination)

    def keep_for(self, student: str, teammate: str) -> None:
        """Make the student's work one of the earlier attempts of a teammate, whose own still counts."""
        shutil.move(self.current(student), self._next_earlier(teammate))

    def hand_over(self, student: str, teammate: str) -> None:
        """Make the student's work count for a teammate, whose own becomes an earlier attempt."""
        self.promote(teammate, self.current(student))

    # Reading.

    def _is_closed(self, folder: Path, deadline: Deadline) -> bool:
        return deadline.is_closed(read_arrival(folder, self._course.settings.zone).when)

    def _receipt_of(self, folder: Path) -> Receipt:
        """Read a folder's receipt. One that `collect` did not make gets the fingerprint of its files."""
        receipt = read_receipt(folder)
        if receipt.content:
            return receipt
        max_bytes = self._course.settings.limits.notebook_mb * MB
        files = {}
        for name, path in list_files(folder).items():
            if name not in ARRIVAL_FILES and path.stat().st_size <= max_bytes:
                files[name] = path.read_bytes()
        return replace(receipt, content=fingerprint(files))

    # Moving.

    def _build(self, files: Files, receipt: Receipt) -> Path:
        """Write an attempt's folder where nothing reads it, for the caller to move whole."""
        folder = self._root / ".building"
        shutil.rmtree(folder, ignore_errors=True)
        write_tree(folder, files)
        if receipt.time:
            write_atomically(folder / TIMESTAMP_FILE, receipt.time)
        write_receipt(folder, receipt)
        return folder

    def _install(self, student: str, files: Files, receipt: Receipt) -> None:
        self._move_in_built(student, self._build(files, receipt))

    def _move_in_built(self, student: str, built: Path) -> None:
        self._incoming.mkdir(exist_ok=True)
        built.rename(self._incoming / student)  # from here on, the next run can finish the move
        self._move_in(student)

    def _move_in(self, student: str) -> None:
        """Move the student's folder in incoming/ to submitted/. What is there becomes an earlier attempt."""
        current = self.current(student)
        if current.exists() or current.is_symlink():
            shutil.move(current, self._next_earlier(student))
        current.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self._incoming / student, current)

    def _next_earlier(self, student: str) -> Path:
        self.earlier(student).mkdir(parents=True, exist_ok=True)
        places = (self.earlier(student) / str(number) for number in itertools.count(1))
        return next(place for place in places if not place.exists() and not place.is_symlink())

    def _after_closing_folder(self, student: str, receipt: Receipt) -> Path:
        parent = self._root / _AFTER_CLOSING / student
        parent.mkdir(parents=True, exist_ok=True)
        return parent / receipt.content[:8]


def _update_receipt(folder: Path, present: Receipt, offered: Receipt) -> None:
    """Take over a new late mark or time for the same files. A time that staff wrote stays."""
    if present.source not in ("", offered.source):
        return
    updated = offered
    time_on_disk = written_time(folder)
    staff_wrote_time = time_on_disk not in (None, present.time, offered.time)
    if staff_wrote_time or not offered.time:
        updated = replace(updated, time=present.time, time_as_given=present.time_as_given)
    elif time_on_disk != offered.time:
        write_atomically(folder / TIMESTAMP_FILE, offered.time)

    if adapter_for(offered.source).roster_with_times:
        # The late mark comes from a roster, and this run may have had none.
        updated = replace(updated, marked_late=offered.marked_late or present.marked_late)
    if present.source:
        updated = replace(
            updated,
            rank=present.rank,
            ranked_by_lms=present.ranked_by_lms,
            collected=present.collected,
            problems=present.problems,  # which a good copy has put an end to
        )
    if updated != present:
        write_receipt(folder, updated)
