"""A download sorted into each student's attempts."""

import dataclasses
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from autograder.intake.timestamps import parse_time
from autograder.lms.archives import DownloadedFile
from autograder.lms.people import Sender
from autograder.lms.spelling import squashed

Named = list[tuple[re.Match[str], DownloadedFile]]


@dataclass
class Attempt:
    sender: Sender
    entries: list[DownloadedFile] = field(default_factory=list)  # with paths as in the student's folder
    rank: float | None = None  # its place among the student's attempts, where the download tells
    time: str = ""  # as given, so perhaps without a zone
    marked_late: bool = False

    def add(self, entry: DownloadedFile, *parts: str) -> None:
        self.entries.append(dataclasses.replace(entry, parts=parts))


@dataclass
class Download:
    source: str
    attempts: list[Attempt] = field(default_factory=list)
    unplaced: list[DownloadedFile] = field(default_factory=list)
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


def unwrapped(entries: list[DownloadedFile]) -> list[DownloadedFile] | None:
    """The entries without the one folder that holds them all, if there is such a folder."""
    inside = [entry for entry in entries if entry.parts[0] != ".."]
    if len({entry.parts[0] for entry in inside}) != 1 or any(len(entry.parts) == 1 for entry in inside):
        return None
    return [e if e.parts[0] == ".." else dataclasses.replace(e, parts=e.parts[1:]) for e in entries]


def split_by(pattern: re.Pattern[str], entries: list[DownloadedFile]) -> tuple[Named, list[DownloadedFile]]:
    matches = [(pattern.fullmatch(entry.parts[0]), entry) for entry in entries]
    return [(match, e) for match, e in matches if match], [e for match, e in matches if not match]


def path_below(match: re.Match[str], entry: DownloadedFile) -> tuple[str, ...]:
    parts = (match["file"], *entry.parts[1:]) if match["file"] else entry.parts[1:]
    return parts or entry.parts


def time_rank(time: str) -> float | None:
    """Read in UTC whatever the course's zone, so that a change of zone reorders nothing."""
    try:
        return parse_time(time, ZoneInfo("UTC")).timestamp()
    except ValueError:
        return None
