"""The attempts that were handed in on the site. Their files are never changed.

    collected/ASSIGNMENT/site/SITE_ID/3/attempt.json   when it came, and its files' sizes and digests
                                       /files/         the files, with any zip unpacked
                                       /waiting        empty, and there until it has been collected
                                       /check.json     its result, which `handin` writes

An attempt is built aside, synced, and then renamed into place. So after a crash it is there whole, or not at
all. Storing one never waits for the course's lock, which `grade` may hold for minutes: `collecting` copies it
to submitted/ later.
"""

import contextlib
import hashlib
import itertools
import json
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from filelock import FileLock

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.files import digest, sync_to_disk, sync_tree
from autograder.formats import from_json, require_format, to_json
from autograder.sandbox.scratch import write_tree

_FORMAT = 1
_RECORD_FILE = "attempt.json"
_WAITING_FILE = "waiting"
_SET_ASIDE_FILE = "after-closing"  # in place of that, while an extension could still let the attempt count


@dataclass(frozen=True)
class StoredFile:
    """One file of an attempt."""

    name: str  # its relative POSIX path
    size: int
    sha256: str


@dataclass(frozen=True)
class _Record:
    """What attempt.json holds."""

    received: datetime
    files: tuple[StoredFile, ...]


@dataclass(frozen=True)
class SiteAttempt:
    """One upload."""

    folder: Path
    received: datetime  # when its last byte came
    files: tuple[StoredFile, ...]  # the notebook first

    @property
    def sender(self) -> str:
        """The site id of the student who sent it."""
        return self.folder.parent.name

    @property
    def number(self) -> int:
        """It counts on through a group. Students who became a group later may have the same numbers."""
        return int(self.folder.name)

    @property
    def key(self) -> str:
        """What stands for it in a URL."""
        return digest(self.sender, self.number)[:12]

    @property
    def time(self) -> datetime:
        """The time that lateness goes by. As in timestamp.txt, it has no fraction of a second."""
        return self.received.replace(microsecond=0)

    @property
    def rank(self) -> float:
        """Its rank in a receipt, by which its copy in submitted/ is known."""
        return self.received.timestamp()

    @property
    def sha256(self) -> str:
        """The digest of its notebook."""
        return self.files[0].sha256

    @property
    def files_folder(self) -> Path:
        return self.folder / "files"

    @property
    def is_waiting(self) -> bool:
        """Whether it has yet to be collected."""
        return (self.folder / _WAITING_FILE).exists()

    def note_collected(self, is_set_aside: bool) -> None:
        """Record that it has been collected. One that `is_set_aside` came after closing."""
        if is_set_aside:
            (self.folder / _SET_ASIDE_FILE).touch()
        else:
            (self.folder / _SET_ASIDE_FILE).unlink(missing_ok=True)
        (self.folder / _WAITING_FILE).unlink(missing_ok=True)


class SiteAttempts:
    """All attempts at one assignment. Students go by their site ids."""

    def __init__(self, course: CourseFolder, assignment: str) -> None:
        self._course_root = course.root
        self._root = course.collected(assignment) / "site"

    def folder_of(self, sender: str) -> Path:
        """The folder with all that a student has sent, which need not exist."""
        return self._root / sender

    def senders(self) -> list[str]:
        return sorted(path.name for path in self._root.glob("[!.]*"))

    def of(self, senders: Iterable[str]) -> list[SiteAttempt]:
        """List the attempts of these students, oldest first."""
        folders = [folder for sender in senders for folder in self.folder_of(sender).glob("[0-9]*")]
        return _read_all(folders)

    def waiting(self) -> list[SiteAttempt]:
        """List the attempts that have yet to be collected, oldest first."""
        return self._with_file(_WAITING_FILE)

    def set_aside(self) -> list[SiteAttempt]:
        """List the attempts that had come after closing when they were collected."""
        return self._with_file(_SET_ASIDE_FILE)

    def _with_file(self, name: str) -> list[SiteAttempt]:
        return _read_all(path.parent for path in self._root.glob(f"[!.]*/[0-9]*/{name}"))

    @contextlib.contextmanager
    def locked(self, team: Collection[str]) -> Iterator[None]:
        """Keep every other thread and process from adding an attempt for these students, who share them."""
        folder = self.folder_of(min(team))
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"):
            yield

    def pass_on(self, sender: str, teammate: str) -> None:
        """Make a student's attempts a teammate's. Each keeps its number, if that is free."""
        with self.locked([sender, teammate]):
            self.folder_of(teammate).mkdir(exist_ok=True)
            for attempt in self.of([sender]):
                places = (
                    self.folder_of(teammate) / str(number) for number in itertools.count(attempt.number)
                )
                attempt.folder.rename(next(place for place in places if not place.exists()))

    def add(self, sender: str, number: int, files: Mapping[str, bytes], received: datetime) -> SiteAttempt:
        """Store an attempt so that it outlasts a power cut. The caller has the sender's team `locked`."""
        stored = tuple(
            StoredFile(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in files.items()
        )
        attempt = SiteAttempt(self.folder_of(sender) / str(number), received, stored)
        partial = attempt.folder.with_name(".partial")
        shutil.rmtree(partial, ignore_errors=True)  # which a kill has left
        try:
            write_tree(partial / attempt.files_folder.name, files)
            (partial / _RECORD_FILE).write_text(to_json(_Record(received, stored), format=_FORMAT), "utf-8")
            (partial / _WAITING_FILE).touch()
            sync_tree(partial)
            partial.rename(attempt.folder)
        except OSError:
            shutil.rmtree(partial, ignore_errors=True)
            raise
        sync_to_disk(
            *(parent for parent in attempt.folder.parents if parent.is_relative_to(self._course_root))
        )
        return attempt


def _read_all(folders: Iterable[Path]) -> list[SiteAttempt]:
    return sorted(map(_read, folders), key=lambda attempt: (attempt.received, attempt.number))


def _read(folder: Path) -> SiteAttempt:
    path = folder / _RECORD_FILE
    try:
        stored = json.loads(path.read_bytes())
        require_format(path, stored["format"], _FORMAT)
        record = from_json(_Record, stored)
    except (ValueError, KeyError, TypeError, FileNotFoundError):
        raise UserError(
            f"{path} is damaged or gone. Put back a copy, or move its folder out of the course."
        ) from None
    return SiteAttempt(folder, record.received, record.files)
