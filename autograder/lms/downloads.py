"""A download sorted into each student's attempts, and what adapters use to sort one."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.intake.timestamps import parse_time
from autograder.lms.archives import OUTSIDE, Entry
from autograder.roster.accounts import Account
from autograder.roster.spelling import squashed

MatchedEntries = list[tuple[re.Match[str], Entry]]

_COPY_NUMBER = re.compile(r"( ?\(\d+\)|-(Copy)?\d)$")  # as in "whowin (1)" or "whowin-Copy1"


@dataclass(eq=False)
class Attempt:
    """The files that one student or team handed in at one time."""

    account: Account
    entries: list[Entry] = field(default_factory=list)  # with the paths that they get in the student's folder
    rank: float | None = None  # higher for a later attempt. Without it, the files' dates give the order
    # When it arrived, as text that `intake.timestamps.parse_time` reads. `timestamp_text` there writes such
    # text. A time without a zone is read in the course's.
    time: str = ""
    marked_late: bool = False
    attachment: str = ""  # kept in the receipt, for a system that needs it to return feedback

    def add(self, entry: Entry, parts: tuple[str, ...]) -> None:
        """Add a file, under the path that it is to have in the student's folder."""
        self.entries.append(replace(entry, parts=parts))


@dataclass
class Download:
    """All attempts in one zip or folder."""

    source: str  # the adapter's name
    attempts: list[Attempt] = field(default_factory=list)
    unplaced: list[Entry] = field(default_factory=list)  # files that are nobody's, as far as we can tell
    problems: list[str] = field(default_factory=list)  # each needs a person


@dataclass(frozen=True)
class ListFiles:
    """The lists that staff may give to `collect`, with a download or alone."""

    roster: Path | None = None
    groups: Path | None = None
    times: Path | None = None

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.roster, self.groups, self.times) if path]


@dataclass(frozen=True)
class KnownNames:
    """The names that help to tell, in a file's path, the student from the assignment."""

    assignment: str
    files: Collection[str] = ()  # those of the hand-out, notebooks included
    students: Collection[str] = ()  # the ids that are known already, as `id_key` spells them

    def is_name_of_work(self, name: str) -> bool:
        """Whether `name` is that of a notebook or of the assignment, perhaps as a numbered copy."""
        notebooks = [file.removesuffix(".ipynb") for file in self.files if file.endswith(".ipynb")]
        names_of_work = {squashed(known) for known in (self.assignment, *notebooks)}
        stem, _ = os.path.splitext(name)
        return squashed(stem) in names_of_work or squashed(_COPY_NUMBER.sub("", stem)) in names_of_work


def match_entries(pattern: re.Pattern[str], entries: list[Entry]) -> tuple[MatchedEntries, list[Entry]]:
    """Split entries into those whose top folder or file is named as `pattern` says, and the others."""
    matches = []
    others = []
    for entry in entries:
        match = pattern.fullmatch(entry.parts[0])
        if match:
            matches.append((match, entry))
        else:
            others.append(entry)
    return matches, others


def path_in_attempt(match: re.Match[str], entry: Entry) -> tuple[str, ...]:
    """Take what the LMS added off an entry's path. The pattern's group `file` is the student's own name.

    That group may be empty, where the LMS made a folder for the student and left their names alone.
    """
    below_top = entry.parts[1:]
    if match["file"]:
        return (match["file"], *below_top)
    return below_top or entry.parts


def without_top_folder(entries: list[Entry]) -> list[Entry] | None:
    """Take off the one folder that holds all the entries. Return None if there is no such folder."""
    inside = [entry for entry in entries if entry.parts[0] != OUTSIDE]
    top_names = {entry.parts[0] for entry in inside}
    if len(top_names) != 1 or any(len(entry.parts) == 1 for entry in inside):
        return None
    return [
        entry if entry.parts[0] == OUTSIDE else replace(entry, parts=entry.parts[1:]) for entry in entries
    ]


def time_rank(time: str) -> float | None:
    """Turn a time into an attempt's rank, or None if it cannot be read.

    It is read in UTC whatever the course's zone, so that a change of zone reorders nothing.
    """
    try:
        return parse_time(time, ZoneInfo("UTC")).timestamp()
    except ValueError:
        return None
