"""What an LMS says of one student's work beyond the files: their own due date, lateness, a draft.

Some extensions are not stated, and show only in the LMS's late marks. Work that is not marked late, though
earlier work is, must have a later due date than the class's:

>>> times = {"ada": datetime(2027, 2, 1), "ben": datetime(2027, 2, 3), "cy": datetime(2027, 2, 4)}
>>> with_hidden_extension(times, marked_late={"ben"})
['cy']
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

Student = TypeVar("Student")


@dataclass(frozen=True)
class RowStatus:
    """What one row of a roster says of that student's work."""

    due: datetime | None = None  # their own due date; without a zone, it is read in the course's
    is_draft: bool = False
    is_late: bool = False  # by their own due date
    doubt: str = ""  # why they may have a later due date than we know of


def with_hidden_extension(
    times: Mapping[Student, datetime], marked_late: Collection[Student]
) -> list[Student]:
    """Find those whose work is not marked late, though it arrived after work that is."""
    late_times = [time for student, time in times.items() if student in marked_late]
    if not late_times:
        return []
    first_late = min(late_times)
    return [student for student, time in times.items() if time > first_late and student not in marked_late]
