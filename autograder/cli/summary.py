"""What `grade` prints."""

import json
from collections import Counter
from typing import TYPE_CHECKING

import autograder
from autograder.cli.common import say
from autograder.model import Standing, Status, Verdict
from autograder.notes import SLOW, Note, listed, printable

if TYPE_CHECKING:
    from autograder.api.display import Standings

_TITLES = ("Student", "Name", "Group", "Status", "Score", "Points lost on")
_MAX_PADDED_WIDTH = 60


def print_json(standings: "Standings") -> None:
    """What `grade --json` prints: a list with an object for each student."""
    print(json.dumps([_as_json(standing) for standing in standings]))


def _as_json(standing: Standing) -> dict[str, object]:
    row: dict[str, object] = {
        "student": standing.student,
        "status": standing.status,
        "score": standing.score,
        "max_score": standing.max_score,
        "raw_score": standing.raw_score,
        "late_penalty": standing.late_penalty,
        "protection": standing.protection,
    }
    if standing.adjustment:
        row["adjustment"] = standing.adjustment
    if standing.group:
        row["group"] = standing.group
    row["notes"] = [str(note) for note in standing.notes]
    row["questions"] = {
        question.key: {
            "score": question.score,
            "max_score": question.max_score,
            "verdict": question.verdict,
            "message": question.message,
            **({"credit": question.credit} if question.credit else {}),
        }
        for question in standing.questions
    }
    return row


def print_summary(assignment: "autograder.Assignment", standings: "Standings") -> None:
    """What `grade` prints: a table, the students who need attention, and what to do next."""
    _print_table(standings)
    _print_reviews(assignment.name, standings)
    _print_timeouts(standings)
    _print_totals(assignment, standings)


def _print_table(standings: "Standings") -> None:
    """A row for each student, without any empty column."""
    # It is padded by hand, since Rich takes longer over a large class than a rerun does.
    rows = [_row(standing) for standing in standings]
    columns = []
    for index, title in enumerate(_TITLES):
        cells = [printable(_on_one_line(row[index])) for row in rows]
        if any(cells):
            column = [title, *cells]
            width = min(max(map(len, column)), _MAX_PADDED_WIDTH)
            columns.append([text.ljust(width) for text in column])
    say("\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True)))


def _row(standing: Standing) -> list[str]:
    score = "" if standing.score is None else f"{standing.score:g} / {standing.max_score:g}"
    if standing.late_penalty:
        score += f" ({standing.raw_score:g} less {standing.late_penalty:g} late)"
    if standing.adjustment and score:
        score += f" (adjusted by {standing.adjustment:+g})"
    fine = (Verdict.PASSED, Verdict.MANUAL)
    counted = [question for question in standing.questions if not question.credit]
    lost_on = listed((question.key for question in counted if question.verdict not in fine), 4)
    return [standing.student, standing.person.name, standing.group, standing.status, score, lost_on]


def _print_reviews(assignment: str, standings: "Standings") -> None:
    in_review = [standing for standing in standings if standing.needs_person]
    if not in_review:
        return
    say("\nThese need a look:")
    for standing in in_review:
        for note in standing.notes:
            say(f"   {standing.student}: {_on_one_line(str(note))}")
    say(f"When you have looked: pokergrade resolve {assignment} STUDENT --note TEXT")


def _print_timeouts(standings: "Standings") -> None:
    timeouts: list[tuple[str, Note]] = []
    for standing in standings:
        timeouts.extend((standing.student, note) for note in standing.notes if note.code == SLOW)
    if not timeouts:
        return
    say("\nThese lost points to the time limit:")
    for student, note in timeouts:
        say(f"   {student}: {note.text}")
    _, first_note = timeouts[0]
    say(first_note.advice)


def _print_totals(assignment: "autograder.Assignment", standings: "Standings") -> None:
    name = assignment.name
    statuses = Counter(standing.status for standing in standings)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
    say(f"\n{name}: {counts}. {len(standings.graded)} graded in this run.")

    noted = sum(bool(standing.notes) for standing in standings if standing.status is Status.GRADED)
    if noted:
        have = "has" if noted == 1 else "have"
        say(f"{noted} of the graded {have} notes, such as on repairs: see `pokergrade report {name}`.")
    unmarked = sum(bool(standing.unmarked) for standing in standings)
    if unmarked:
        have = "has" if unmarked == 1 else "have"
        say(f"{unmarked} {have} answers to be marked by hand: `pokergrade mark {name}` opens them.")
    if any(standing.status is not Status.MISSING for standing in standings):
        say(f"Feedback: {assignment.feedback_page('<student>')}")


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
