"""The term's table: a row for each student across all assignments, with their total.

This module finds each student in every assignment and decides what counts. The arithmetic is in
`grades.term_total`. Where a total could be wrong, the cell stays empty and a warning says why.
"""

import contextlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum
from typing import Any

from autograder.course import CourseFolder
from autograder.course.settings import TermSettings
from autograder.errors import UserError
from autograder.grades.term_total import Total, assignment_weights, term_total
from autograder.grading.class_list import ClassList
from autograder.grading.renamed import former_assignments
from autograder.listener import Listener
from autograder.model import Credit, Person, Standing, Status
from autograder.notes import listed
from autograder.roster.identities import Identity, join_identities

# The table has a column for each assignment between these.
_TITLES_BEFORE = ("student", "name", "email")
_TITLES_AFTER = ("total", "excused", "missing", "dropped", "slip_days", "notes")


class _Concern(Enum):
    """Something about a row that staff should know. Its value is the warning, with {} for the students."""

    UNMATCHED = (
        "No total for {}: their other work may be in another row. "
        "Collect each assignment with a roster that has their email address or id."
    )
    NO_SCORE = "No total for {}: they have work that is unreadable, or not graded yet."
    NOT_FINAL = "The total may still change for {}: see their notes."
    MISSING_AS_ZERO = (
        "Missing work counts as 0 for {}. "
        'State that in course.toml: under [term], missing = "zero" or "left out".'
    )


@dataclass
class _Row:
    """One student's term. Its tables and lists go by the assignments' names."""

    standings: dict[str, Standing] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)  # of the maximum, for the work that counts
    bonus: float = 0.0  # the weight earned in assignments that are all bonus
    excused: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    slip_days: int = 0
    notes: list[str] = field(default_factory=list)
    concerns: set[_Concern] = field(default_factory=set)

    @property
    def has_total(self) -> bool:
        return self.concerns.isdisjoint({_Concern.UNMATCHED, _Concern.NO_SCORE})

    @property
    def people(self) -> list[Person]:
        """The student as each assignment knows them."""
        return [standing.person for standing in self.standings.values()]

    @property
    def student(self) -> str:
        """Their id in the first assignment that has them."""
        return self.people[0].id

    @property
    def name(self) -> str:
        """Their name in the last assignment that has one."""
        return next((person.name for person in reversed(self.people) if person.name), "")

    @property
    def email(self) -> str:
        """Their address in the last assignment that has one."""
        return next((person.email for person in reversed(self.people) if person.email), "")

    def flag(self, concern: _Concern, note: str) -> None:
        self.concerns.add(concern)
        self.notes.append(note)


def term_table(course: CourseFolder, listener: Listener) -> tuple[list[list[Any]], list[str]]:
    """Return the titles and rows, and any warnings. An assignment counts once somebody has handed it in."""
    term = course.settings.term
    assignments = course.assignments()
    unknown = sorted(set(term.never_drop) - set(assignments))
    if unknown:
        raise UserError(f"`never_drop` in course.toml names {listed(unknown)}, which is no assignment.")
    counted = [name for name in assignments if course.submitters(name)]
    if not counted:
        raise UserError("Nobody has handed in anything. Run `pokergrade collect`, then `grade`.")

    with contextlib.ExitStack() as stack:
        classes = {name: stack.enter_context(ClassList(course, name, listener, None)) for name in counted}
        max_scores = {name: students.max_score for name, students in classes.items()}
        weights = assignment_weights(course.settings, max_scores)
        everyone = join_identities({name: students.identities.values() for name, students in classes.items()})
        rows = [_build_row(identity, classes, weights, term) for identity in everyone]
        deducting = [name for name, students in classes.items() if students.class_record.lms_deducts]

    warnings = _warnings_on_students(rows)
    warnings += course.unused_settings()
    warnings += _warnings_on_left_out(course, listener, [name for name in assignments if name not in counted])
    if deducting:
        warnings.append(
            f"The LMS deducts for lateness in {', '.join(deducting)}. These scores are before that."
        )

    table = [[*_TITLES_BEFORE, *map(_assignment_title, counted), *_TITLES_AFTER]]
    for row in sorted(rows, key=lambda row: (row.student, row.name, row.email)):
        table.append(_cells(row, weights, term))
    return table, warnings


def _build_row(
    identity: Identity, classes: dict[str, ClassList], weights: dict[str, float], term: TermSettings
) -> _Row:
    row = _Row()
    if identity.is_unsure:
        row.flag(_Concern.UNMATCHED, "Not matched with certainty across assignments.")
    for name, students in classes.items():
        student = identity.ids.get(name)
        if student:
            row.standings[name] = students.standing(student)
            row.slip_days += students.slip_days_spent(student)

    for name, students in classes.items():
        standing = row.standings.get(name)
        if not weights[name]:
            if standing and not students.max_score:
                _count_bonus(row, students, standing)
            continue
        if standing and standing.status is not Status.MISSING:
            _count_work(row, name, standing)
        elif _is_not_due_yet(students, standing.person if standing else row.people[0]):
            row.notes.append(f"{name} is not due yet.")
        elif standing or not identity.is_unsure:  # otherwise their work may be in another row
            _count_missing(row, name, term)
    return row


def _count_work(row: _Row, name: str, standing: Standing) -> None:
    if standing.status is Status.EXCUSED:
        row.excused.append(name)
    elif standing.score is None:
        row.flag(_Concern.NO_SCORE, f"{name} is {standing.status}.")
    elif not standing.max_score:
        row.flag(_Concern.NO_SCORE, f"{name} was graded when it had no points.")
    else:
        row.shares[name] = standing.score / standing.max_score
        if standing.unfinished:
            row.flag(_Concern.NOT_FINAL, f"{name} {standing.unfinished}.")


def _count_bonus(row: _Row, students: ClassList, standing: Standing) -> None:
    """An assignment that is all bonus has no maximum. What it earns comes on top of the total."""
    name = students.assignment
    settings = students.course.settings.of(name)
    bonus_keys = [key for key, credit in settings.credits.items() if credit is Credit.BONUS]
    points = sum(students.plan.question_points[key] for key in bonus_keys)
    weight = points if settings.weight is None else settings.weight
    if not (points and weight) or standing.status in (Status.MISSING, Status.EXCUSED):
        return
    row.bonus += weight * (standing.score or 0.0) / points
    if standing.score is None or standing.unfinished:
        row.flag(_Concern.NOT_FINAL, f"{name} {standing.unfinished or f'is {standing.status}'}.")


def _count_missing(row: _Row, name: str, term: TermSettings) -> None:
    row.missing.append(name)
    if term.missing != "left out":
        row.shares[name] = 0.0
    if not term.missing:
        row.concerns.add(_Concern.MISSING_AS_ZERO)


def _is_not_due_yet(students: ClassList, person: Person) -> bool:
    due = students.class_record.deadline(students.course, students.assignment, person).due
    return due is not None and due > datetime.now(UTC)


def _cells(row: _Row, weights: dict[str, float], term: TermSettings) -> list[Any]:
    total = term_total(row.shares, weights, term, row.bonus) if row.has_total else Total(None, dropped=[])
    scores = [row.standings[name].score if name in row.standings else None for name in weights]
    return [
        row.student,
        row.name,
        row.email,
        *scores,
        total.percent,
        ", ".join(row.excused),
        ", ".join(row.missing),
        ", ".join(total.dropped),
        row.slip_days,
        " ".join(row.notes),
    ]


def _assignment_title(name: str) -> str:
    """Title an assignment's column so that it cannot be taken for one of the others."""
    return f"assignment:{name}" if name.lower() in (*_TITLES_BEFORE, *_TITLES_AFTER) else name


def _warnings_on_students(rows: list[_Row]) -> list[str]:
    warnings = []
    for concern in _Concern:
        students = [row.name or row.student for row in rows if concern in row.concerns]
        if students:
            warnings.append(concern.value.format(listed(students, 30)))
    return warnings


def _warnings_on_left_out(course: CourseFolder, listener: Listener, without_work: list[str]) -> list[str]:
    """Name the assignments that are in no total: those without work, and those that left the source."""
    warnings = []
    if without_work:
        warnings.append(f"Nobody has handed in {', '.join(without_work)}, which the totals leave out.")
    for name, book in former_assignments(course, listener):
        if book.has_results():
            warnings.append(
                f"The gradebook has results for {name}, which is gone from the source, and the totals leave "
                f"it out. If it was renamed, run `pokergrade rename {name} NEW`."
            )
    return warnings
