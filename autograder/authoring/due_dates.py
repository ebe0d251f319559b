"""An assignment's dates as staff are told of them, and the warning that one has passed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.course import CourseFolder
from autograder.course.folder import SETTINGS_FILE
from autograder.course.settings import in_zone
from autograder.listener import Listener, as_warning
from autograder.store.gradebook import Gradebook


def with_weekday(moment: datetime, zone: ZoneInfo) -> str:
    """Write a time on the course's clock.

    >>> with_weekday(datetime(2027, 2, 1, 23, 59), ZoneInfo("America/New_York"))
    'Monday 2027-02-01 23:59 EST'
    """
    return f"{in_zone(moment, zone):%A %Y-%m-%d %H:%M %Z}"


def past_due_warnings(course: CourseFolder, assignment: str) -> Iterator[str]:
    """Warn if an assignment has closed, or else if its due date has passed. They may be last term's."""
    settings = course.settings.of(assignment)
    zone = course.settings.zone

    def has_passed(moment: datetime) -> bool:
        return in_zone(moment, zone) < datetime.now(UTC)

    if settings.closes and has_passed(settings.closes):
        yield as_warning(
            f"{assignment} closed on {with_weekday(settings.closes, zone)}, which has passed, so work that "
            f"comes now earns nothing. If that is not meant, change its dates in {SETTINGS_FILE}."
        )
        return
    due = settings.due or _due_in_gradebook(course, assignment)
    if due and has_passed(due):
        place = f"`due` in {SETTINGS_FILE}" if settings.due else "its due date in formgrader"
        yield as_warning(
            f"{assignment} was due on {with_weekday(due, zone)}, which has passed, so work that comes now is "
            f"late. If that is not meant, change {place}."
        )


def _due_in_gradebook(course: CourseFolder, assignment: str) -> datetime | None:
    """nbgrader's own due date, where the course goes by it. Elsewhere a deleted `due` has left it behind."""
    if not (course.is_stock_nbgrader or course.uses_nbgrader_penalties(assignment)):
        return None
    with Gradebook(course, assignment, Listener().message) as book:
        return book.due_date(student="")
