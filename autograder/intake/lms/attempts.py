"""Where attempts are kept: the one that counts in submitted/, the others under collected/."""

import dataclasses
import itertools
import shutil
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path

from autograder.course import Course
from autograder.files import digest, list_files, write_atomically
from autograder.intake.lms.archives import MAX_FILE_BYTES
from autograder.intake.lms.unpacking import is_notebook
from autograder.intake.marker import MARKER_FILE, Marker, read_marker, write_marker
from autograder.intake.people import collected_folder
from autograder.intake.timestamps import TIMESTAMP_FILE, parse_time, read_timestamp, written_time


class Outcome(Enum):
    NEW = auto()
    REPLACED = auto()
    REPLACED_OTHERS = auto()  # took the place of a folder that `collect` did not make
    UNCHANGED = auto()
    OLDER = auto()
    SEEMS_OLDER = auto()  # by nothing better than the files' dates
    NO_WORK = auto()  # holds no notebook, and the one that counts does


def fingerprint(files: Mapping[str, bytes]) -> str:
    return digest(*itertools.chain.from_iterable(sorted(files.items())))


class AttemptStore:
    """Folders are built aside and moved whole, and none is ever deleted."""

    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.root = collected_folder(course, assignment)

    def current(self, student: str) -> Path:
        return self.course.path("submitted", self.assignment, student)

    def earlier(self, student: str) -> Path:
        return self.root / "earlier" / student

    def earlier_attempts(self, student: str) -> list[Path]:
        return sorted(path for path in self.earlier(student).glob("*") if path.is_dir())

    def finish_interrupted(self) -> None:
        for folder in sorted((self.root / "incoming").glob("[!.]*")):
            self._move_in(folder.name)

    def offer(self, student: str, files: Mapping[str, bytes], marker: Marker) -> Outcome:
        """Make this attempt the one that counts, or keep it beside the others."""
        current = self.current(student)
        earlier = {folder: _describe(folder) for folder in self.earlier_attempts(student)}
        # A worksheet from before a resubmission holds the time of the attempt before.
        if marker.source == "moodle" and any(
            other.time_as_given == marker.time_as_given and other.content != marker.content
            for other in (*earlier.values(), read_marker(current))
        ):
            marker = dataclasses.replace(marker, time="", time_as_given="")
        if not current.is_dir():
            self._install(student, files, marker)
            return Outcome.NEW
        present = _describe(current)
        if _is_same(marker, present):
            _refresh(current, present, marker)
            return Outcome.UNCHANGED
        seen = any(_is_same(marker, other) for other in earlier.values())
        outcome = self._compare(files, marker, seen, {**earlier, current: present}, current)
        if outcome in (Outcome.REPLACED, Outcome.REPLACED_OTHERS):
            self._install(student, files, marker)
        elif not seen:
            self._build(files, marker).rename(self._next_earlier(student))
        return outcome

    def _compare(
        self, files: Mapping[str, bytes], marker: Marker, seen: bool, known: dict[Path, Marker], current: Path
    ) -> Outcome:
        present = known[current]
        replaced = Outcome.REPLACED if present.source else Outcome.REPLACED_OTHERS
        with_work = [other for folder, other in known.items() if _holds_work(list_files(folder), other)]
        if _holds_work(files, marker) != (present in with_work):
            if present not in with_work:
                return replaced
            return Outcome.OLDER if _is_before(marker, present) else Outcome.NO_WORK
        if any(_is_before(marker, other) for other in (present, *with_work)):
            return Outcome.OLDER if marker.ranked_by_lms or seen else Outcome.SEEMS_OLDER
        if seen:  # with later dates, it is either a fresh copy of an old download or a student going back
            redated = not marker.ranked_by_lms and _is_before(present, marker)
            return Outcome.SEEMS_OLDER if redated else Outcome.OLDER
        surely_later = marker.ranked_by_lms and _is_before(present, marker)
        if marker.problems and not surely_later and not any(map(is_notebook, files)) and not present.problems:
            return Outcome.NO_WORK  # perhaps the same attempt, in a damaged download
        return Outcome.OLDER if self._arrived_before(marker, current) else replaced

    def _arrived_before(self, marker: Marker, current: Path) -> bool:
        """Ranks of different sources do not compare, but times do."""
        zone = self.course.settings.zone
        when = read_timestamp(current, zone).when
        if not when or (marker.ranked_by_lms and read_marker(current).source == marker.source):
            return False
        try:
            return parse_time(marker.time, zone) < when
        except ValueError:
            return False

    def _build(self, files: Mapping[str, bytes], marker: Marker) -> Path:
        folder = self.root / ".building"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        if marker.time:
            write_atomically(folder / TIMESTAMP_FILE, marker.time)
        write_marker(folder, marker)
        return folder

    def _install(self, student: str, files: Mapping[str, bytes], marker: Marker) -> None:
        built = self._build(files, marker)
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


def _describe(folder: Path) -> Marker:
    marker = read_marker(folder)
    if marker.content:
        return marker
    paths = {
        name: path for name, path in list_files(folder).items() if name not in (TIMESTAMP_FILE, MARKER_FILE)
    }
    files = {name: path.read_bytes() for name, path in paths.items() if path.stat().st_size <= MAX_FILE_BYTES}
    return dataclasses.replace(marker, content=fingerprint(files))


def _holds_work(files: Mapping[str, object], marker: Marker) -> bool:
    return bool(marker.problems) or any(map(is_notebook, files))


def _ranks_compare(one: Marker, other: Marker) -> bool:
    return (one.source, one.ranked_by_lms) == (other.source, other.ranked_by_lms)


def _is_before(one: Marker, other: Marker) -> bool:
    return _ranks_compare(one, other) and one.rank < other.rank


def _is_same(one: Marker, other: Marker) -> bool:
    """The same files handed in again later are another attempt, where the LMS tells us so."""
    handed_in_twice = _ranks_compare(one, other) and one.ranked_by_lms and one.rank != other.rank
    return one.content == other.content and not handed_in_twice


def _refresh(folder: Path, present: Marker, offered: Marker) -> None:
    """Take over a new late mark or time for the same files. A time that staff wrote stays."""
    if present.source not in ("", offered.source):
        return
    is_ours = written_time(folder) in (None, present.time, offered.time)
    if offered.time and is_ours:
        if written_time(folder) != offered.time:
            write_atomically(folder / TIMESTAMP_FILE, offered.time)
    else:
        offered = dataclasses.replace(offered, time=present.time, time_as_given=present.time_as_given)
    if offered.source == "moodle":  # only a worksheet says late, and this run may have none
        offered = dataclasses.replace(offered, marked_late=offered.marked_late or present.marked_late)
    if present.source:
        offered = dataclasses.replace(offered, rank=present.rank, ranked_by_lms=present.ranked_by_lms)
    if offered != present:
        write_marker(folder, offered)
