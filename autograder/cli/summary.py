"""What `grade` prints."""

import json
from collections import Counter
from typing import TYPE_CHECKING

import autograder
from autograder.cli.common import say
from autograder.model import Standing, Status, Verdict
from autograder.notes import SLOW, listed, printable

if TYPE_CHECKING:
    from autograder.api.display import Standings


def print_json(standings: "Standings") -> None:
    def fields(value: object, names: str) -> dict[str, object]:
        return {name: getattr(value, name) for name in names.split()}

    rows = [
        {
            **fields(standing, "student status score max_score raw_score late_penalty protection"),
            **{name: value for name, value in fields(standing, "adjustment group").items() if value},
            "notes": list(map(str, standing.notes)),
            "questions": {q.key: fields(q, "score max_score verdict message") for q in standing.questions},
        }
        for standing in standings
    ]
    print(json.dumps(rows))


def print_summary(opened: "autograder.Assignment", standings: "Standings") -> None:
    """Padded by hand: Rich takes longer over a large class than a rerun does."""
    assignment = opened.name
    rows = [("Student", "Name", "Group", "Status", "Score", "Points lost on"), *map(_row, standings)]
    rows = [tuple(printable(" ".join(text.split())) for text in row) for row in rows]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [min(max(map(len, column)), 60) for column in columns]
    say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)))

    if needy := [s for s in standings if s.needs_person]:
        say("\nThese need a look:")
        for standing in needy:
            for note in standing.notes:
                say(" ".join(["  ", f"{standing.student}:", *str(note).split()]))
        say(f"When you have looked: pokergrade resolve {assignment} STUDENT --note TEXT")

    if slow := [(s.student, note) for s in standings for note in s.notes if note.code == SLOW]:
        say("\nThese lost points to the time limit:")
        for student, note in slow:
            say(f"   {student}: {note.text}")
        say(slow[0][1].advice)

    counts = ", ".join(f"{count} {status}" for status, count in Counter(s.status for s in standings).items())
    say(f"\n{assignment}: {counts}. {len(standings.graded)} graded in this run.")
    if noted := sum(bool(s.notes) for s in standings if s.status is Status.GRADED):
        have = "has" if noted == 1 else "have"
        say(f"{noted} of the graded {have} notes, such as on repairs: see `pokergrade report {assignment}`.")
    if unmarked := sum(bool(standing.unmarked) for standing in standings):
        have = "has" if unmarked == 1 else "have"
        say(f"{unmarked} {have} answers to be marked by hand: `pokergrade mark {assignment}` opens them.")
    if any(standing.status is not Status.MISSING for standing in standings):
        say(f"Feedback: {opened.feedback_page('<student>')}")


def _row(standing: Standing) -> tuple[str, ...]:
    score = "" if standing.score is None else f"{standing.score:g} / {standing.max_score:g}"
    if standing.late_penalty:
        score += f" ({standing.raw_score:g} less {standing.late_penalty:g} late)"
    if standing.adjustment and score:
        score += f" (adjusted by {standing.adjustment:+g})"
    lost = [q.key for q in standing.questions if q.verdict not in (Verdict.PASSED, Verdict.MANUAL)]
    return (
        standing.student,
        standing.person.name,
        standing.group,
        standing.status,
        score,
        listed(lost, most=4),
    )
