"""Which row of a roster is each student's. In doubt, none is."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.lms.systems import system_named
from autograder.roster.enrolment import Sender
from autograder.roster.roster_file import ID_FIELDS, RosterFile, RosterIndex, Row
from autograder.roster.spelling import id_key, split_name
from autograder.text import decode_text

MATCHES_FILE = "matches.txt"


@dataclass
class Matching:
    """Each table is keyed by folder id."""

    rows: dict[str, Row] = field(default_factory=dict)
    certain: set[str] = field(default_factory=set)  # matched by id or by staff, not by name
    unsure: dict[str, list[Row]] = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unclaimed: list[Row] = field(default_factory=list)  # the students who surely sent nothing


def match_class(
    course: CourseFolder, assignment: str, roster: RosterFile, senders: Mapping[str, Sender]
) -> Matching:
    path = course.collected(assignment) / MATCHES_FILE
    matching = _match(roster, senders, _read_settled(path, roster, senders))
    for student, rows in matching.unsure.items():
        example = next((key for _, key in rows[0].ids), f"line {rows[0].line}")
        rivals = [other for other, its in matching.unsure.items() if other != student and rows[0] in its]
        also = f", and so could {', '.join(rivals)}" if rivals else ""
        matching.warnings.append(
            f"{_called(student, senders[student])} could be {' or '.join(map(str, rows))} on the roster"
            f"{also}. No upload has their grade until you add a line "
            f"like `{student} = {example}` to {path}."
        )
    if matching.absent:
        listed = ", ".join(_called(student, senders[student]) for student in matching.absent)
        advice = f"If one is there under another name, add a line `FOLDER = ROSTER ID` to {path}."
        if not any(row.person.name for row in roster.rows):
            advice = f"The roster has no names: download it with first and last names. {advice}"
        elif not matching.rows:
            advice = f"Check that the roster is of this class and assignment. {advice}"
        matching.warnings.append(
            f"Handed in work but not on the roster {roster.name}, so in no upload: {listed}. {advice}"
        )
    return matching


def _match(roster: RosterFile, senders: Mapping[str, Sender], settled: Mapping[str, Row]) -> Matching:
    index = RosterIndex(roster)
    by_id: dict[str, list[Row]] = {}
    by_name: dict[str, list[Row]] = {}
    for student, sender in senders.items():
        if student in settled:
            continue
        if (rows := system_named(sender.source).rows_by_id(index, sender)) is not None:
            by_id[student] = [row for row in rows if row not in settled.values()]
        else:
            by_name[student] = index.named(sender.name)
    _drop_coincidences(by_id, by_name, senders)
    _tell_spellings_apart(by_name, senders)

    matching = Matching(dict(settled), set(settled))
    for candidates in (by_id, by_name):
        claims = Counter(row for rows in candidates.values() for row in rows)
        taken = set(matching.rows.values())
        for student, rows in candidates.items():
            if len(rows) == 1 and claims[rows[0]] == 1 and rows[0] not in taken:
                matching.rows[student] = rows[0]
                matching.certain |= {student} if candidates is by_id else set()
            elif free := [row for row in rows if row not in taken]:
                matching.unsure[student] = free
            else:
                matching.absent.append(student)
    claimed = {*matching.rows.values(), *(row for rows in matching.unsure.values() for row in rows)}
    # A nameless row may belong to a student of whom we know only the name.
    hidden = any(student in by_name for student in matching.absent)
    matching.unclaimed = [r for r in roster.rows if r not in claimed and (r.person.name or not hidden)]
    return matching


def _drop_coincidences(
    by_id: dict[str, list[Row]], by_name: dict[str, list[Row]], senders: Mapping[str, Sender]
) -> None:
    """Without names to confirm them, such numbers count as ids only if most are on the roster."""
    theirs = [student for student, sender in senders.items() if system_named(sender.source).ids_may_coincide]
    unconfirmed = [s for s in theirs if any(not row.person.name for row in by_id.get(s, []))]
    if sum(student in by_name for student in theirs) >= len(unconfirmed):
        for student in unconfirmed:
            if not senders[student].email:
                del by_id[student]
                by_name[student] = []


def _tell_spellings_apart(by_name: dict[str, list[Row]], senders: Mapping[str, Sender]) -> None:
    """Wei Li and Li Wei, or José and Jose, are told apart when each has sent work, spelt their own way."""
    groups: dict[tuple[Row, ...], list[str]] = defaultdict(list)
    for student, rows in by_name.items():
        groups[tuple(rows)].append(student)
    for group, students in groups.items():
        exact = {_exact(row.person.name): row for row in group}
        spelt = [_exact(senders[student].name) for student in students]
        if len(exact) == len(group) and sorted(spelt) == sorted(exact):
            by_name.update({student: [exact[name]] for student, name in zip(students, spelt, strict=True)})


def _exact(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(split_name(name))).strip().casefold()


def _called(student: str, sender: Sender) -> str:
    return f"{student} ({sender.name})" if sender.name and sender.name != student else student


def _read_settled(path: Path, roster: RosterFile, students: Iterable[str]) -> dict[str, Row]:
    """Staff's own matches. A line about an id that this roster lacks may be meant for another roster."""
    settled: dict[str, Row] = {}
    folders = {id_key(student): student for student in students}
    lines = decode_text(path.read_bytes()).splitlines() if path.is_file() else []
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        folder, equals, key = map(id_key, line.strip("` ").partition("="))
        if not (folder and equals and key):
            raise UserError(f"{path}, line {number}: write `FOLDER = ROSTER ID`, such as `7301 = aquill`.")
        rows = [row for row in roster.rows if key in {*row.keys(*ID_FIELDS), f"line {row.line}"}]
        if folder not in folders or not rows:
            continue
        student = folders[folder]
        clash = any((other == student) != (row == rows[0]) for other, row in settled.items())
        if len(rows) > 1 or clash:
            raise UserError(
                f"{path}, line {number}: `{line.strip()}` does not pair one folder with one row. "
                "Give each student one line, with an id that only they have."
            )
        settled[student] = rows[0]
    return settled
