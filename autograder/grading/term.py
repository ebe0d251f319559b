"""A row for each student across the term, with their total."""

import contextlib
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from autograder.course import CourseFolder
from autograder.course.settings import Settings
from autograder.errors import UserError
from autograder.grading.class_list import ClassList
from autograder.grading.renamed import former_assignments
from autograder.listener import Listener
from autograder.model import Standing, Status
from autograder.notes import listed
from autograder.roster.identities import Identity, across

_BEFORE, _AFTER = (
    ("student", "name", "email"),
    ("total", "excused", "missing", "dropped", "slip_days", "notes"),
)
_WARNINGS = {
    "unmatched": "No total for {}: their other work may be in another row. Collect each assignment with a "
    "roster that has their email address or id.",
    "no score": "No total for {}: they have work that is unreadable, or not graded yet.",
    "not final": "The total may still change for {}: see their notes.",
    "missing": 'Missing work counts as 0 for {}. State that in course.toml: under [term], missing = "zero" '
    'or "left out".',
}


@dataclass
class _Row:
    standings: dict[str, Standing] = field(default_factory=dict)
    shares: dict[str, float] = field(default_factory=dict)  # of the maximum, for the work that counts
    excused: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    slip_days: int = 0
    notes: list[tuple[str, str]] = field(default_factory=list)  # each with its key in _WARNINGS, if any

    @property
    def has_total(self) -> bool:
        return not any(kind in ("unmatched", "no score") for kind, _ in self.notes)


def term_table(course: CourseFolder, listener: Listener) -> tuple[list[list[Any]], list[str]]:
    """Titles and rows, and warnings. An assignment counts once somebody has handed it in."""
    settings, names = course.settings, course.assignments()
    if unknown := set(settings.term.never_drop) - set(names):
        raise UserError(
            f"`never_drop` in course.toml names {listed(sorted(unknown))}, which is no assignment."
        )
    if not (held := list(filter(course.submitters, names))):
        raise UserError("Nobody has handed in anything. Run `pokergrade collect`, then `grade`.")
    with contextlib.ExitStack() as stack:
        classes = {name: stack.enter_context(ClassList(course, name, listener, None)) for name in held}
        weights = _weights(settings, {name: one.source.max_score for name, one in classes.items()})
        everyone = across({name: one.identities.values() for name, one in classes.items()})
        rows = [_row(identity, classes, weights, settings) for identity in everyone]
        deducting = [name for name in held if classes[name].enrolment.lms_deducts]
    titles = [f"assignment:{name}" if name.lower() in (*_BEFORE, *_AFTER) else name for name in held]
    lines = [_cells(row, weights, settings) for row in rows]
    concerned = defaultdict(list)
    for row, line in zip(rows, lines, strict=True):
        for kind in {kind for kind, _ in row.notes} | ({"missing"} if row.missing else set()):
            concerned[kind].append(line[1] or line[0])
    kinds = [
        kind for kind in _WARNINGS if concerned[kind] and not (kind == "missing" and settings.term.missing)
    ]
    warnings = [_WARNINGS[kind].format(listed(concerned[kind], 30)) for kind in kinds]
    warnings += course.unused_settings()
    if unheld := [name for name in names if name not in held]:
        warnings.append(f"Nobody has handed in {', '.join(unheld)}, which the totals leave out.")
    for name, book in former_assignments(course, listener):
        if book.has_results():
            warnings.append(
                f"The gradebook has results for {name}, which is gone from the source, and the totals leave "
                f"it out. If it was renamed, run `pokergrade rename {name} NEW`."
            )
    if deducting:
        warnings.append(
            f"Canvas deducts for lateness in {', '.join(deducting)}. These scores are before that."
        )
    return [[*_BEFORE, *titles, *_AFTER], *sorted(lines, key=lambda line: line[:3])], warnings


def _weights(settings: Settings, points: dict[str, float]) -> dict[str, float]:
    given = {name: weight for name in points if (weight := settings.of(name).weight) is not None}
    if any(given.values()) and (lacking := [name for name in points if name not in given]):
        raise UserError(f"course.toml gives a `weight` to some assignments, but not to {', '.join(lacking)}.")
    return {name: given.get(name, most) if most else 0.0 for name, most in points.items()}


def _row(
    identity: Identity, classes: dict[str, ClassList], weights: dict[str, float], settings: Settings
) -> _Row:
    row = _Row(notes=[("unmatched", "Not matched with certainty across assignments.")] * identity.is_unsure)
    for name, students in classes.items():
        if student := identity.ids.get(name):
            row.standings[name] = students.standing(student)
            row.slip_days += students.slip_days_spent(student)
    for name in (name for name in classes if weights[name]):
        standing = row.standings.get(name)
        if standing is None or standing.status is Status.MISSING:
            person = (standing or next(iter(row.standings.values()))).person
            due = classes[name].enrolment.deadline(classes[name].course, name, person).due
            if due and due > datetime.now(UTC):
                row.notes.append(("", f"{name} is not due yet."))
            elif standing or not identity.is_unsure:
                row.missing.append(name)
                row.shares |= {} if settings.term.missing == "left out" else {name: 0.0}
        elif standing.status is Status.EXCUSED:
            row.excused.append(name)
        elif standing.score is None:
            row.notes.append(("no score", f"{name} is {standing.status}."))
        elif not standing.max_score:
            row.notes.append(("no score", f"{name} was graded when it had no points."))
        else:
            row.shares[name] = standing.score / standing.max_score
            row.notes += [("not final", f"{name} {standing.unfinished}.")] * bool(standing.unfinished)
    return row


def _cells(row: _Row, weights: dict[str, float], settings: Settings) -> list[Any]:
    """Of two equal shares the weightier is dropped. One assignment always stays."""
    droppable = [name for name in row.shares if row.has_total and name not in settings.term.never_drop]
    droppable.sort(key=lambda name: (round(row.shares[name], 9), -weights[name]))
    dropped = droppable[: min(settings.term.drop_lowest, max(len(row.shares) - 1, 0))]
    kept = {name: weights[name] for name in row.shares if row.has_total and name not in dropped}
    total = round(100 * sum(row.shares[n] * kept[n] for n in kept) / sum(kept.values()), 2) if kept else None
    people = [standing.person for standing in row.standings.values()]
    return [
        people[0].id,
        next((person.name for person in reversed(people) if person.name), ""),
        next((person.email for person in reversed(people) if person.email), ""),
        *(row.standings[name].score if name in row.standings else None for name in weights),
        total,
        *map(", ".join, (row.excused, row.missing, dropped)),
        row.slip_days,
        " ".join(text for _, text in row.notes),
    ]
