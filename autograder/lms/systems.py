"""Whose file is whose, from the names that each LMS gives them."""

import os
import re
from collections import defaultdict
from zoneinfo import ZoneInfo

from autograder.course.settings import decode_typed_file
from autograder.errors import Unreadable
from autograder.intake.timestamps import parse_time
from autograder.lms.archives import DownloadedFile
from autograder.lms.downloads import Attempt, Download, Expected, unwrapped
from autograder.lms.people import Sender
from autograder.lms.plain_folders import sort_plain_folder
from autograder.lms.spelling import squashed
from autograder.lms.unpacking import is_notebook, is_zip

_CANVAS = re.compile(
    r"(?:(?:LATE_)?anon_(?:LATE_)?(?P<anonymous>[A-Za-z0-9]{5})"
    r"|(?P<name>.*?)_(?:LATE_|late_)?(?P<user>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d{0,19})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_CANVAS_REPEAT = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.[^.]+$)")
_MOODLE = re.compile(r"(?P<name>.*?)_(?P<participant>\d+)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<receipt>\.txt))?"
)
_BRIGHTSPACE = re.compile(
    r"(?P<numbers>\d+-\d+) - (?P<name>.+?)"
    r" - (?P<time>(?:(?! - ).)*\b\d{4}\b(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_BRIGHTSPACE_CLOCK = re.compile(
    r"(?<=\s)(\d{1,2})[_:.h]?(\d\d)(\s*[AP]\.?M\.?)?(?:\s*\(\d+\))?$", re.IGNORECASE
)
_UTC = ZoneInfo("UTC")

Named = list[tuple[re.Match[str], DownloadedFile]]


def sort_download(entries: list[DownloadedFile], expected: Expected) -> Download:
    """Recognise the LMS, also below the folders that unpacking and packing again add."""
    level: list[DownloadedFile] | None = entries
    while level:
        # Canvas is last: its names are the least distinctive.
        for recognise in (_blackboard, _moodle, _brightspace, _canvas):
            if download := recognise(level, expected):
                return download
        level = unwrapped(level)
    return sort_plain_folder(entries, expected)


def _split(pattern: re.Pattern[str], entries: list[DownloadedFile]) -> tuple[Named, list[DownloadedFile]]:
    matches = [(pattern.fullmatch(entry.parts[0]), entry) for entry in entries]
    return [(match, e) for match, e in matches if match], [e for match, e in matches if not match]


def _path(match: re.Match[str], entry: DownloadedFile) -> tuple[str, ...]:
    parts = (match["file"], *entry.parts[1:]) if match["file"] else entry.parts[1:]
    return parts or entry.parts


def _moodle(entries: list[DownloadedFile], _: Expected) -> Download | None:
    named, others = _split(_MOODLE, entries)
    attempts: dict[str, Attempt] = {}
    for match, entry in named:
        name = "" if match["name"] == "Participant" else match["name"]
        sender = Sender("moodle", match["participant"], name)
        attempts.setdefault(sender.key, Attempt(sender)).add(entry, *_path(match, entry))
    return Download("moodle", list(attempts.values()), others) if named else None


def _brightspace(entries: list[DownloadedFile], _: Expected) -> Download | None:
    named, others = _split(_BRIGHTSPACE, entries)
    if not named:
        return None
    attempts: dict[tuple[Sender, str], Attempt] = {}
    unread = []
    for match, entry in named:
        sender = Sender("brightspace", match["numbers"], match["name"])
        time = _BRIGHTSPACE_CLOCK.sub(r"\1:\2\3", match["time"])
        if (sender, time) not in attempts:
            rank = _rank(time)
            attempts[sender, time] = Attempt(sender, rank=rank, time=time if rank else "")
            unread += [] if rank else [match["time"]]
        attempts[sender, time].add(entry, *_path(match, entry))
    unplaced = [entry for entry in others if entry.parts != ("index.html",)]
    download = Download("brightspace", list(attempts.values()), unplaced)
    if unread:
        download.doubts.append(
            f"The times of {len(unread)} attempts, such as {unread[0]!r}, cannot be read, so lateness and "
            "the order of attempts are unknown. Download again with Brightspace set to English."
        )
    return download


def _rank(time: str) -> float | None:
    """Read in UTC whatever the course's zone, so that a change of zone reorders nothing."""
    try:
        return parse_time(time, _UTC).timestamp()
    except ValueError:
        return None


def _blackboard(entries: list[DownloadedFile], expected: Expected) -> Download | None:
    named, others = _split(_BLACKBOARD, entries)
    if not named:
        return None
    receipts = {(match["owner"], match["time"]): _stated(entry) for match, entry in named if match["receipt"]}
    names = {owner: receipt["name"] for (owner, _), receipt in receipts.items() if "name" in receipt}
    senders = _blackboard_senders({match["owner"] for match, _ in named}, names, expected)
    attempts: dict[tuple[str, str], Attempt] = {}
    for match, entry in named:
        key = match["owner"], match["time"]
        if key not in attempts:
            time = "{}-{}-{} {}:{}:{}".format(*match["time"].split("-"))
            stated = receipts.get(key, {}).get("date submitted", "")
            attempts[key] = Attempt(senders[match["owner"]], rank=_rank(time), time=_with_zone(time, stated))
        if not match["receipt"]:
            attempts[key].add(entry, *_path(match, entry))
    return Download("blackboard", list(attempts.values()), others)


def _stated(entry: DownloadedFile) -> dict[str, str]:
    """Only its first lines: further down is the student's own text."""
    try:
        text = "" if entry.refusal or entry.size > 1_000_000 else decode_typed_file(entry.read())
    except Unreadable:
        return {}
    fields = [line.partition(":") for line in text.splitlines()[:4]]
    return {label.strip().lower(): value.strip() for label, _, value in reversed(fields)}


def _with_zone(time: str, stated: str) -> str:
    """The receipt repeats the time in the file's name, and adds its zone."""
    match = re.fullmatch(r"(.+?)(?: o'clock)? ((?![AP]M)[A-Z]{3,5}(?:[+-][\d:]+)?)", stated)
    if match and _rank(match[1]) == _rank(time) and _rank(f"{time} {match[2]}"):
        return f"{time} {match[2]}"
    return time


def _blackboard_senders(owners: set[str], names: dict[str, str], expected: Expected) -> dict[str, Sender]:
    """An owner is TITLE_USER, and both may hold underscores. Receipts say `Ada Quill (aquill)`."""
    stated = {owner: re.fullmatch(r"(.*?) ?\(([^()]+)\)", names.get(owner, "")) for owner in owners}
    titles = sorted(
        {
            owner.removesuffix(match[2])
            for owner, match in stated.items()
            if match and owner.endswith(f"_{match[2]}")
        }
    )
    if len(owners) > 1 and (shared := os.path.commonprefix(list(owners)).rpartition("_")[0]):
        titles.append(f"{shared}_")
    senders = {}
    for owner, match in stated.items():
        cuts = [owner[: cut.end()] for cut in re.finditer("_(?=.)", owner)]
        ours = [cut for cut in cuts if squashed(cut).endswith(squashed(expected.assignment))]
        title = next(title for title in (*titles, *ours, cuts[-1]) if title in cuts)
        senders[owner] = Sender(
            "blackboard", owner[len(title) :], match[1] if match else names.get(owner, "")
        )
    return senders


def _canvas(entries: list[DownloadedFile], expected: Expected) -> Download | None:
    named, others = _split(_CANVAS, entries)
    by_user: dict[str, Named] = defaultdict(list)
    for match, entry in named:
        by_user[match["user"] or match["anonymous"]].append((match, entry))
    # Names such as ada_2026_10_whowin.ipynb only look like Canvas's: they would give a class one id.
    shared_id = any(len({match["name"] for match, _ in files}) > 1 for files in by_user.values())
    loose = {
        e.parts[0] for e in others if not e.refusal and (is_notebook(e.parts[-1]) or is_zip(e.parts[-1]))
    }
    if not named or shared_id or len(loose) > len(named):
        return None
    download = Download("canvas", unplaced=others)
    for user, files in by_user.items():
        download.attempts += _canvas_attempts(
            Sender("canvas", user, files[0][0]["name"] or ""), files, expected
        )
    return download


def _canvas_attempts(sender: Sender, files: Named, expected: Expected) -> list[Attempt]:
    """Attachment ids grow with time. A repeated name or another late mark shows an earlier attempt."""
    names = {match["file"] for match, _ in files}
    attempts: list[Attempt] = []
    for match, entry in sorted(files, key=lambda file: -int(file[0]["attachment"] or 0)):
        name = match["file"] or match["page"]
        original = _CANVAS_REPEAT.sub("", name)
        is_repeat = original in names or original in expected.files or original.endswith(".py")
        if name not in expected.files and (is_repeat or expected.names_the_work(original)):
            name = original
        parts = (name, *entry.parts[1:])
        before_id = match.string[: match.start("user" if match["user"] else "anonymous")]
        late = "LATE" in before_id.split("_") or before_id[len(match["name"] or "") :] == "_late_"
        for attempt in attempts:
            if attempt.marked_late == late and all(other.parts != parts for other in attempt.entries):
                break
        else:
            rank = float(match["attachment"]) if match["attachment"] else None
            attempts.append(attempt := Attempt(sender, rank=rank, marked_late=late))
        attempt.add(entry, *parts)
    return attempts
