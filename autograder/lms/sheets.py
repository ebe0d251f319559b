"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from autograder.lms.tables import points
from autograder.model import Standing

_COLUMNS = ("student", "name", "status", "score", "raw_score", "late_penalty", "max_score")
_FORMULA = re.compile(r"[\s\ufeff\u200b]*[=+\-@＝＋－＠]|[\t\r\n]")
_HARMLESS = re.compile(r"-|[+-]?\d+([.,]\d+)?")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def plain_table(standings: list[Standing]) -> list[list[Any]]:
    """Titles, and a row per student with a column per question. Scores are numbers, or None."""
    keys = list(dict.fromkeys(question.key for standing in standings for question in standing.questions))
    rows: list[list[Any]] = [[*_COLUMNS, *_question_titles(keys), "notes"]]
    for standing in standings:
        scores = {question.key: question.score for question in standing.questions}
        penalty = None if standing.score is None else standing.late_penalty
        numbers = (standing.score, standing.raw_score, penalty, standing.max_score, *map(scores.get, keys))
        notes = " ".join(" ".join(map(str, standing.notes)).split())
        rows.append([standing.student, standing.person.name, standing.status.value, *numbers, notes])
    return rows


def csv_text(rows: Iterable[Iterable[str | float | None]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def _as_text(cell: str | float | None) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell."""
    if not isinstance(cell, str):
        return points(cell)
    cell = _UNWRITABLE.sub("\ufffd", cell).replace("\r\n", "\n").replace("\r", "\n")
    return f"'{cell}" if _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell) else cell


def _question_titles(keys: list[str]) -> list[str]:
    """Each question's key, prefixed where one of our own columns has that name."""
    ours = {*_COLUMNS, "notes"}
    return [f"question:{key}" if key.lower() in ours or key.startswith("question:") else key for key in keys]
