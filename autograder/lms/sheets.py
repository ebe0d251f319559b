"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

from autograder.model import Standing

_COLUMNS = ("student", "name", "status", "score", "raw_score", "late_penalty", "max_score")
_FORMULA = re.compile(r"[\s\ufeff\u200b]*[=+\-@＝＋－＠]|[\t\r\n]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def plain_csv(standings: Iterable[Standing]) -> str:
    """A row per student and a column per question."""
    everyone = list(standings)
    keys = list(dict.fromkeys(question.key for standing in everyone for question in standing.questions))
    rows = [[*_COLUMNS, *_question_titles(keys), "notes"]]
    for standing in everyone:
        scored = standing.score is not None
        scores = {question.key: question.score for question in standing.questions if scored}
        totals = (standing.score, standing.raw_score, standing.late_penalty if scored else None)
        numbers = (*totals, standing.max_score, *map(scores.get, keys))
        notes = " ".join(" ".join(standing.notes).split())
        rows.append([standing.person.id, standing.person.name, standing.status, *map(points, numbers), notes])
    return csv_text(rows)


def points(value: float | None) -> str:
    return "" if value is None else f"{value + 0.0:.6f}".rstrip("0").rstrip(".")


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell."""
    cell = _UNWRITABLE.sub("\ufffd", cell).replace("\r\n", "\n").replace("\r", "\n")
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def _question_titles(keys: list[str]) -> list[str]:
    """Each question's key, prefixed where one of our own columns has that name."""
    ours = {*_COLUMNS, "notes"}
    return [f"question:{key}" if key.lower() in ours or key.startswith("question:") else key for key in keys]
