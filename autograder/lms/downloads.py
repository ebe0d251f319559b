"""A download sorted into each student's attempts, and what a system's module says of its downloads."""

import dataclasses
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.intake.timestamps import parse_time
from autograder.lms.archives import Member
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import Field, RosterFile, RosterIndex, Row
from autograder.roster.spelling import squashed

Named = list[tuple[re.Match[str], Member]]


@dataclass(eq=False)
class Attempt:
    sender: Sender
    entries: list[Member] = field(default_factory=list)  # with paths as in the student's folder
    rank: float | None = None  # its place among the student's attempts, where the download tells
    time: str = ""  # as given, so perhaps without a zone
    marked_late: bool = False
    attachment: str = ""  # as in a receipt

    def add(self, entry: Member, *parts: str) -> None:
        self.entries.append(dataclasses.replace(entry, parts=parts))


@dataclass
class Download:
    source: str
    attempts: list[Attempt] = field(default_factory=list)
    unplaced: list[Member] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # for a person to look at


@dataclass(frozen=True)
class Expected:
    """The names that help to tell a student from an assignment."""

    assignment: str
    files: Collection[str] = ()  # the hand-out's, notebooks included
    students: Collection[str] = ()  # ids known already, as id_key spells them

    def names_the_work(self, name: str) -> bool:
        """Whether `name` is a notebook's or the assignment's, perhaps as a numbered copy."""
        stem = os.path.splitext(name)[0]
        notebooks = (file.removesuffix(".ipynb") for file in self.files if file.endswith(".ipynb"))
        ours = {squashed(known) for known in (self.assignment, *notebooks)}
        return bool(ours & {squashed(stem), squashed(re.sub(r"( ?\(\d+\)|-(Copy)?\d)$", "", stem))})


class System:
    """The defaults are those of a plain folder."""

    name = "folder"
    id_kind = "folder"  # what its ids are on a roster. Empty if they change from one assignment to the next
    marks_late_without_time = False  # so work without that mark was on time
    times_come_from_roster = False  # which may be older than the download
    ids_may_coincide = False  # a number in the download can equal a stranger's id on the roster
    time_advice = "Write the time"  # in timestamp.txt, where the download gives none
    dummy_students: tuple[tuple[str, str], ...] = ()  # on its rosters, by first and last name

    def sort(self, entries: list[Member], expected: Expected) -> Download | None:
        """None if the files are not named in this system's way."""
        return None

    def take_times(self, download: Download, roster: RosterFile) -> None:
        """From a roster that was given with the download."""

    def identity(self, sender: Sender) -> tuple[str, ...]:
        """What stays the same in all of a student's attempts. It starts with the id for their folder."""
        return (sender.key,)

    def rows_by_id(self, index: RosterIndex, sender: Sender) -> list[Row] | None:
        """None if this roster's ids cannot tell, and names must. No row means not in the class."""
        by_email = index.with_id(sender.email, Field.EMAIL)
        by_name = index.known_as(sender.name) if sender.source == "folder" else []
        return by_email or index.known_as(sender.key) or by_name or None

    def feedback_name(self, sender: Sender, folder: Path, page: str) -> str | None:
        """Where the file `page` must lie in a zip, for the system to hand it to the sender of `folder`."""
        return None


def unwrapped(entries: list[Member]) -> list[Member] | None:
    """The entries without the one folder that holds them all, if there is such a folder."""
    inside = [entry for entry in entries if entry.parts[0] != ".."]
    if len({entry.parts[0] for entry in inside}) != 1 or any(len(entry.parts) == 1 for entry in inside):
        return None
    return [e if e.parts[0] == ".." else dataclasses.replace(e, parts=e.parts[1:]) for e in entries]


def split_by(pattern: re.Pattern[str], entries: list[Member]) -> tuple[Named, list[Member]]:
    matches = [(pattern.fullmatch(entry.parts[0]), entry) for entry in entries]
    return [(match, e) for match, e in matches if match], [e for match, e in matches if not match]


def path_below(match: re.Match[str], entry: Member) -> tuple[str, ...]:
    parts = (match["file"], *entry.parts[1:]) if match["file"] else entry.parts[1:]
    return parts or entry.parts


def time_rank(time: str) -> float | None:
    """Read in UTC whatever the course's zone, so that a change of zone reorders nothing."""
    try:
        return parse_time(time, ZoneInfo("UTC")).timestamp()
    except ValueError:
        return None
