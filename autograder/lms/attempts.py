"""Where attempts are kept: the one that counts in submitted/, the others under collected/."""

import dataclasses
import itertools
import shutil
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

from autograder.course import CourseFolder
from autograder.files import digest, list_files, write_atomically
from autograder.grades.lateness import Deadline
from autograder.intake import arrival
from autograder.intake.arrival import ARRIVAL_FILES, TIMESTAMP_FILE, Receipt, read_receipt, write_receipt
from autograder.intake.timestamps import parse_time
from autograder.lms.archives import MB
from autograder.lms.systems import system_named
from autograder.lms.unpacking import is_notebook
from autograder.sandbox.scratch import write_tree

Files = Mapping[str, bytes]


class Placement(Enum):
    NEW = auto()
    REPLACED = auto()
    REPLACED_OTHERS = auto()  # took the place of a folder that `collect` did not make
    UNCHANGED = auto()
    OLDER = auto()
    SEEMS_OLDER = auto()  # by nothing better than the files' dates
    NO_WORK = auto()  # holds no notebook, and the one that counts does


def fingerprint(files: Files) -> str:
    return digest(*itertools.chain.from_iterable(sorted(files.items())))


class AttemptStore:
    """Folders are built aside and moved whole, and none is ever deleted."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.root = course.collected(assignment)

    def current(self, student: str) -> Path:
        return self.course.path("submitted", self.assignment, student)

    def earlier(self, student: str) -> Path:
        return self.root / "earlier" / student

    def earlier_attempts(self, student: str) -> list[Path]:
        return sorted(path for path in self.earlier(student).glob("*") if path.is_dir())

    def others_of(self, student: str) -> dict[str, Path]:
        """The folders, which need not exist, of the student's attempts that do not count."""
        return {kind: self.root / kind / student for kind in ("earlier", "after-closing", "incoming")}

    def hand_over(self, student: str, heir: str) -> None:
        """Make the student's work count for a teammate, whose own becomes an earlier attempt."""
        (self.root / "incoming").mkdir(parents=True, exist_ok=True)
        shutil.move(self.current(student), self.root / "incoming" / heir)
        self._move_in(heir)

    def finish_interrupted(self) -> None:
        for folder in sorted((self.root / "incoming").glob("[!.]*")):
            self._move_in(folder.name)

    def offer(self, student: str, files: Files, receipt: Receipt) -> Placement:
        """Make this attempt the one that counts, or keep it beside the others."""
        current = self.current(student)
        earlier = {folder: self._describe(folder) for folder in self.earlier_attempts(student)}
        # A roster from before a resubmission holds the time of the attempt before.
        if system_named(receipt.source).times_come_from_roster and any(
            other.time_as_given == receipt.time_as_given and other.content != receipt.content
            for other in (*earlier.values(), read_receipt(current))
        ):
            receipt = dataclasses.replace(receipt, time="", time_as_given="")
        if not current.is_dir():
            self._install(student, files, receipt)
            return Placement.NEW
        present = self._describe(current)
        if is_same(receipt, present):
            _refresh(current, present, receipt)
            return Placement.UNCHANGED
        seen = any(is_same(receipt, other) for other in earlier.values())
        outcome = self._compare(files, receipt, seen, {**earlier, current: present}, current)
        if outcome in (Placement.REPLACED, Placement.REPLACED_OTHERS):
            self._install(student, files, receipt)
        elif not seen:
            self._build(files, receipt).rename(self._next_earlier(student))
        return outcome

    def keep_out(self, student: str, files: Files, receipt: Receipt) -> Path:
        """For an attempt that came after closing. It is offered anew if an extension lets it in."""
        if not (folder := self._place_outside(student, receipt)).exists():
            self._build(files, receipt).rename(folder)
        return folder

    def kept_out(self, student: str) -> dict[tuple[str, float], str]:
        """The time of each such attempt, by its content and rank."""
        found = {one: read_receipt(one) for one in (self.root / "after-closing" / student).glob("*")}
        return {(one.content, one.rank): arrival.written_time(folder) or "" for folder, one in found.items()}

    def times_of_other_attempts(self, student: str) -> set[str | None]:
        times = {*map(arrival.written_time, self.earlier_attempts(student)), *self.kept_out(student).values()}
        return times - {arrival.written_time(self.current(student))}

    def step_back(self, student: str, deadline: Deadline) -> Path | None:
        """Where the attempt that counted is now, if it came after closing and an earlier one did not."""

        def is_closed(folder: Path) -> bool:
            return deadline.is_closed(arrival.read_arrival(folder, self.course.settings.zone).when)

        if not is_closed(current := self.current(student)):
            return None
        present = self._describe(current)
        earlier = {one: read_receipt(one) for one in self.earlier_attempts(student) if not is_closed(one)}
        with_work = [one for one in earlier if any(map(is_notebook, list_files(one)))]
        if not with_work:
            return None
        latest = max(with_work, key=lambda one: (_ranks_compare(earlier[one], present), earlier[one].rank))
        (self.root / "incoming").mkdir(exist_ok=True)
        latest.rename(self.root / "incoming" / student)
        if (outside := self._place_outside(student, present)).exists():
            outside = self._next_earlier(student)
        shutil.move(current, outside)
        self._move_in(student)
        return outside

    def _place_outside(self, student: str, receipt: Receipt) -> Path:
        (folder := self.root / "after-closing" / student).mkdir(parents=True, exist_ok=True)
        return folder / receipt.content[:8]

    def _compare(
        self, files: Files, receipt: Receipt, seen: bool, known: dict[Path, Receipt], current: Path
    ) -> Placement:
        present = known[current]
        replaced = Placement.REPLACED if present.source else Placement.REPLACED_OTHERS
        with_work = [other for folder, other in known.items() if _holds_work(list_files(folder), other)]
        if _holds_work(files, receipt) != (present in with_work):
            if present not in with_work:
                return replaced
            return Placement.OLDER if _is_before(receipt, present) else Placement.NO_WORK
        if any(_is_before(receipt, other) for other in (present, *with_work)):
            return Placement.OLDER if receipt.ranked_by_lms or seen else Placement.SEEMS_OLDER
        if seen:  # with later dates, it is either a fresh copy of an old download or a student going back
            redated = not receipt.ranked_by_lms and _is_before(present, receipt)
            return Placement.SEEMS_OLDER if redated else Placement.OLDER
        surely_later = receipt.ranked_by_lms and _is_before(present, receipt)
        if receipt.problems and not (surely_later or present.problems or any(map(is_notebook, files))):
            return Placement.NO_WORK  # perhaps the same attempt, in a damaged download
        return Placement.OLDER if self._arrived_before(receipt, current) else replaced

    def _arrived_before(self, receipt: Receipt, current: Path) -> bool:
        """Ranks of different sources do not compare, but times do."""
        zone = self.course.settings.zone
        when = arrival.read_arrival(current, zone).when
        if not when or (receipt.ranked_by_lms and read_receipt(current).source == receipt.source):
            return False
        try:
            return parse_time(receipt.time, zone) < when
        except ValueError:
            return False

    def _build(self, files: Files, receipt: Receipt) -> Path:
        folder = self.root / ".building"
        shutil.rmtree(folder, ignore_errors=True)
        write_tree(folder, files)
        if receipt.time:
            write_atomically(folder / TIMESTAMP_FILE, receipt.time)
        write_receipt(folder, receipt)
        return folder

    def _install(self, student: str, files: Files, receipt: Receipt) -> None:
        built = self._build(files, receipt)
        (self.root / "incoming").mkdir(exist_ok=True)
        built.rename(self.root / "incoming" / student)  # from here on, the next run can finish the move
        self._move_in(student)

    def _move_in(self, student: str) -> None:
        current = self.current(student)
        if current.exists() or current.is_symlink():
            shutil.move(current, self._next_earlier(student))
        current.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.root / "incoming" / student, current)

    def _next_earlier(self, student: str) -> Path:
        self.earlier(student).mkdir(parents=True, exist_ok=True)
        places = (self.earlier(student) / str(number) for number in itertools.count(1))
        return next(place for place in places if not place.exists() and not place.is_symlink())

    def _describe(self, folder: Path) -> Receipt:
        if (receipt := read_receipt(folder)).content:
            return receipt
        most = self.course.settings.limits.notebook_mb * MB
        paths = {name: path for name, path in list_files(folder).items() if name not in ARRIVAL_FILES}
        files = {name: path.read_bytes() for name, path in paths.items() if path.stat().st_size <= most}
        return dataclasses.replace(receipt, content=fingerprint(files))


def _holds_work(files: Mapping[str, object], receipt: Receipt) -> bool:
    return bool(receipt.problems) or any(map(is_notebook, files))


def _ranks_compare(one: Receipt, other: Receipt) -> bool:
    return (one.source, one.ranked_by_lms) == (other.source, other.ranked_by_lms)


def _is_before(one: Receipt, other: Receipt) -> bool:
    return _ranks_compare(one, other) and one.rank < other.rank


def is_same(one: Receipt, other: Receipt) -> bool:
    """The same files handed in again later are another attempt, where the LMS tells us so."""
    handed_in_twice = _ranks_compare(one, other) and one.ranked_by_lms and one.rank != other.rank
    return one.content == other.content and not handed_in_twice


def _refresh(folder: Path, present: Receipt, offered: Receipt) -> None:
    """Take over a new late mark or time for the same files. A time that staff wrote stays."""
    if present.source not in ("", offered.source):
        return
    is_ours = arrival.written_time(folder) in (None, present.time, offered.time)
    if offered.time and is_ours:
        if arrival.written_time(folder) != offered.time:
            write_atomically(folder / TIMESTAMP_FILE, offered.time)
    else:
        offered = dataclasses.replace(offered, time=present.time, time_as_given=present.time_as_given)
    if system_named(offered.source).times_come_from_roster:  # and this run may have none
        offered = dataclasses.replace(offered, marked_late=offered.marked_late or present.marked_late)
    if present.source:
        offered = dataclasses.replace(offered, rank=present.rank, ranked_by_lms=present.ranked_by_lms)
        offered = dataclasses.replace(offered, collected=present.collected)
    if offered != present:
        write_receipt(folder, offered)
