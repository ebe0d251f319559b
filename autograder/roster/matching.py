"""Which row of a roster is each student's. In doubt, none is.

Three rules are tried in order: a line that staff wrote in matches.txt, the account's id, and its name. A
student gets a row only if it is their only candidate and nobody else's. Two students called Sam Lee who can
be told apart by no id both stay `unsure`, and a warning says which line in matches.txt would settle it.

The site's own class list knows more: a folder that the class record gives to a student has their row, and a
student who came from the LMS with no roster to vouch for them is found by an exact id alone.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import CourseFolder
from autograder.errors import UserError
from autograder.roster.accounts import Account, Sources
from autograder.roster.roster_file import ID_FIELDS, RosterFile, Row
from autograder.roster.site_roster import rows_from_lms, site_ids_on
from autograder.roster.spelling import caseless, id_key, split_name
from autograder.text import decode_text

MATCHES_FILE = "matches.txt"

Candidates = dict[str, list[Row]]  # the rows that could be each student's


@dataclass
class Matching:
    """How the students who sent work line up with a roster's rows. Students go by their folder ids."""

    rows: dict[str, Row] = field(default_factory=dict)
    certain: set[str] = field(default_factory=set)  # those matched by id or by staff, and not by name
    unsure: Candidates = field(default_factory=dict)
    absent: list[str] = field(default_factory=list)  # those who are not on the roster
    warnings: list[str] = field(default_factory=list)
    unclaimed: list[Row] = field(default_factory=list)  # the rows of students who surely sent nothing


def match_class(
    course: CourseFolder,
    assignment: str,
    roster: RosterFile,
    accounts: Mapping[str, Account],
    sources: Sources,
    site_ids: Mapping[str, str] | None = None,
) -> Matching:
    """Match each student's account to a row, and warn of those who get none. `site_ids` are by folder id."""
    path = course.collected(assignment) / MATCHES_FILE
    manual_matches = _read_manual_matches(path, roster, accounts)
    manual_matches = _rows_of_site_ids(roster, site_ids or {}, accounts, manual_matches) | manual_matches
    matching = _match(roster, accounts, manual_matches, sources)
    for student in matching.unsure:
        matching.warnings.append(_unsure_warning(matching, student, accounts[student], path))
    if matching.absent:
        matching.warnings.append(_absent_warning(matching, roster, accounts, path))
    return matching


def _match(
    roster: RosterFile, accounts: Mapping[str, Account], manual_matches: Mapping[str, Row], sources: Sources
) -> Matching:
    by_id: Candidates = {}
    by_name: Candidates = {}
    settled_rows = set(manual_matches.values())
    for student, account in accounts.items():
        if student in manual_matches:
            continue
        rows = sources[account.source].rows_by_id(roster, account)
        if rows is None:
            by_name[student] = roster.with_name(account.name)
        else:
            by_id[student] = [row for row in rows if row not in settled_rows]
    _drop_coincidences(by_id, by_name, accounts, sources)
    _tell_spellings_apart(by_name, accounts)

    matching = Matching(rows=dict(manual_matches))
    guesses = _take_guesses(roster, accounts, by_id) | _take_guesses(roster, accounts, by_name)
    _accept_unique(matching, by_id)
    matching.certain = set(matching.rows)
    _accept_unique(matching, by_name)
    taken = set(matching.rows.values())
    for student, rows in guesses.items():
        if free_rows := [row for row in rows if row not in taken]:
            matching.unsure[student] = free_rows
        else:
            matching.absent.append(student)

    claimed = set(matching.rows.values())
    for rows in matching.unsure.values():
        claimed.update(rows)
    matching.unclaimed = [row for row in roster.rows if row not in claimed]
    # A nameless row may belong to a student of whom we know only the name.
    if any(student in by_name for student in matching.absent):
        matching.unclaimed = [row for row in matching.unclaimed if row.person.name]
    return matching


def _rows_of_site_ids(
    roster: RosterFile,
    site_ids: Mapping[str, str],
    students: Container[str],
    manual_matches: Mapping[str, Row],
) -> dict[str, Row]:
    """Find the row of each folder whose site id is known, unless staff have given that row to another."""
    taken = set(manual_matches.values())
    rows = {site_id: row for row, site_id in site_ids_on(roster).items() if row not in taken}
    return {one: rows[site_id] for one, site_id in site_ids.items() if one in students and site_id in rows}


def _take_guesses(roster: RosterFile, accounts: Mapping[str, Account], candidates: Candidates) -> Candidates:
    """Take out the students who would get the row of someone from the LMS, by less than an exact id."""
    from_lms = rows_from_lms(roster)
    guesses = {}
    for student, rows in list(candidates.items()):
        own_keys = {id_key(accounts[student].key), id_key(accounts[student].email)}
        if any(row in from_lms and own_keys.isdisjoint(row.keys(*ID_FIELDS)) for row in rows):
            guesses[student] = candidates.pop(student)
    return guesses


def _accept_unique(matching: Matching, candidates: Candidates) -> None:
    """Give each student their row if it is free and theirs alone. The rest are unsure or absent."""
    claims = Counter[Row]()
    for rows in candidates.values():
        claims.update(rows)
    taken = set(matching.rows.values())
    for student, rows in candidates.items():
        free_rows = [row for row in rows if row not in taken]
        if not free_rows:
            matching.absent.append(student)
        elif len(rows) == 1 and claims[rows[0]] == 1:
            matching.rows[student] = rows[0]
        else:
            matching.unsure[student] = free_rows


def _drop_coincidences(
    by_id: Candidates, by_name: Candidates, accounts: Mapping[str, Account], sources: Sources
) -> None:
    """Take back the matches by id that may be chance.

    Some systems' numbers can equal a stranger's id. Without names to confirm them, such numbers count as ids
    only if most of them are on the roster.
    """
    at_risk = [student for student, account in accounts.items() if sources[account.source].ids_may_coincide]
    not_found = [student for student in at_risk if student in by_name]
    unconfirmed = []
    for student in at_risk:
        if any(not row.person.name for row in by_id.get(student, [])):
            unconfirmed.append(student)
    if len(unconfirmed) > len(not_found):
        return
    for student in unconfirmed:
        if not accounts[student].email:
            del by_id[student]
            by_name[student] = []


def _tell_spellings_apart(by_name: Candidates, accounts: Mapping[str, Account]) -> None:
    """Tell Wei Li from Li Wei, or José from Jose, where each has sent work under their own spelling."""
    students_by_rows: dict[tuple[Row, ...], list[str]] = defaultdict(list)
    for student, candidates in by_name.items():
        students_by_rows[tuple(candidates)].append(student)

    for rows, students in students_by_rows.items():
        row_by_name = {_exact_name(row.person.name): row for row in rows}
        names = {student: _exact_name(accounts[student].name) for student in students}
        rows_differ = len(row_by_name) == len(rows)
        if rows_differ and sorted(names.values()) == sorted(row_by_name):
            for student, name in names.items():
                by_name[student] = [row_by_name[name]]


def _exact_name(name: str) -> str:
    """Spell a name with its accents, the first name first."""
    first, last = split_name(name)
    return caseless(f"{first} {last}")


def _read_manual_matches(path: Path, roster: RosterFile, students: Iterable[str]) -> dict[str, Row]:
    """Read the lines `FOLDER = ROSTER ID` that staff wrote.

    A line about an id that this roster lacks is passed over, since it may be meant for another roster.
    """
    if not path.is_file():
        return {}
    student_by_key = {id_key(student): student for student in students}
    matches: dict[str, Row] = {}
    for number, line in enumerate(decode_text(path.read_bytes()).splitlines(), start=1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        # The line may have been copied from our warning, with its backticks.
        folder_text, _, id_text = line.strip("` ").partition("=")
        folder_key = id_key(folder_text)
        roster_key = id_key(id_text)
        if not (folder_key and roster_key):
            raise UserError(f"{path}, line {number}: write `FOLDER = ROSTER ID`, such as `7301 = aquill`.")
        rows = roster.with_id_or_line(roster_key)
        if folder_key not in student_by_key or not rows:
            continue
        student = student_by_key[folder_key]
        if len(rows) > 1 or _contradicts(matches, student, rows[0]):
            raise UserError(
                f"{path}, line {number}: `{line.strip()}` does not pair one folder with one row. "
                "Give each student one line, with an id that only they have."
            )
        matches[student] = rows[0]
    return matches


def _contradicts(matches: Mapping[str, Row], student: str, row: Row) -> bool:
    """Whether the student has another row already, or the row another student."""
    if student in matches:
        return matches[student] != row
    return row in matches.values()


def _unsure_warning(matching: Matching, student: str, account: Account, path: Path) -> str:
    rows = matching.unsure[student]
    first_row = rows[0]
    example = next((key for _, key in first_row.ids), f"line {first_row.line}")
    rivals = []
    for other, other_rows in matching.unsure.items():
        if other != student and first_row in other_rows:
            rivals.append(other)

    doubt = f"{_label(student, account)} could be {' or '.join(map(str, rows))} on the roster"
    if rivals:
        doubt += f", and so could {', '.join(rivals)}"
    return f"{doubt}. No upload has their grade until you add a line like `{student} = {example}` to {path}."


def _absent_warning(
    matching: Matching, roster: RosterFile, accounts: Mapping[str, Account], path: Path
) -> str:
    absent = ", ".join(_label(student, accounts[student]) for student in matching.absent)
    advice = f"If one is there under another name, add a line `FOLDER = ROSTER ID` to {path}."
    if not any(row.person.name for row in roster.rows):
        advice = f"The roster has no names: download it with first and last names. {advice}"
    elif not matching.rows:
        advice = f"Check that the roster is of this class and assignment. {advice}"
    return f"Handed in work but not on the roster {roster.name}, so in no upload: {absent}. {advice}"


def _label(student: str, account: Account) -> str:
    if account.name and account.name != student:
        return f"{student} ({account.name})"
    return student
