"""The table that `grade` prints."""

from collections import Counter

from autograder.cli.common import printable, say
from autograder.course import CourseFolder
from autograder.grading.batch import Summary
from autograder.model import Standing, Status, Verdict

_MAX_LISTED = 4


def print_summary(course: CourseFolder, assignment: str, summary: Summary) -> None:
    """Padded by hand: Rich takes longer over a large class than a rerun does."""
    standings = summary.standings
    rows = [("Student", "Name", "Status", "Score", "Points lost on"), *map(_row, standings)]
    rows = [tuple(printable(" ".join(text.split())) for text in row) for row in rows]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [min(max(map(len, column)), 40) for column in columns]
    say("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in zip(*columns, strict=True)))

    if needy := [s for s in standings if s.status in (Status.REVIEW, Status.UNREADABLE)]:
        say("\nThese need a look:")
        for standing in needy:
            for note in standing.notes:
                say(" ".join(["  ", f"{standing.person.id}:", *note.split()]))

    counts = ", ".join(f"{count} {status}" for status, count in Counter(s.status for s in standings).items())
    say(f"\n{assignment}: {counts}. {len(summary.graded)} graded in this run.")
    if noted := sum(bool(s.notes) for s in standings if s.status is Status.GRADED):
        say(
            f"{noted} of the graded have notes, on repairs or lateness: see `pokergrade report {assignment}`."
        )
    if unmarked := sum(bool(standing.unmarked) for standing in standings):
        say(f"{unmarked} have answers to be marked by hand: `pokergrade formgrader` opens them.")
    say(f"Feedback: {course.feedback_page(assignment, '<student>')}")


def _row(standing: Standing) -> tuple[str, ...]:
    score = "" if standing.score is None else f"{standing.score:g} / {standing.max_score:g}"
    if standing.late_penalty:
        score += f" ({standing.raw_score:g} less {standing.late_penalty:g} late)"
    lost = [q.key for q in standing.questions if q.verdict not in (Verdict.PASSED, Verdict.MANUAL)]
    if len(lost) > _MAX_LISTED:
        lost[_MAX_LISTED - 1 :] = [f"and {len(lost) - _MAX_LISTED + 1} more"]
    return standing.person.id, standing.person.name, standing.status, score, ", ".join(lost)
