"""The warning of a due date that has passed."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from autograder import Course
from autograder.authoring.due_dates import past_due_warnings
from autograder.course import CourseFolder
from autograder.store.gradebook import Gradebook
from tests.support import Heard, make_course


def warnings(folder, dates, zone="America/New_York"):
    make_course(folder, settings=f'timezone = "{zone}"\n[assignments.quiz]\n{dates}\n')
    return list(past_due_warnings(CourseFolder.open(folder), "quiz"))


@pytest.mark.parametrize("dates", ["", "due = 2999-01-01", "due = 2999-01-01\ncloses = 2999-01-02"])
def test_dates_to_come_get_no_warning(tmp_path, dates):
    assert warnings(tmp_path, dates) == [] and not (tmp_path / "gradebook.db").exists()


@pytest.mark.parametrize(
    ("dates", "words"),
    [
        ("due = 2020-02-03\ncloses = 2999-01-01", "Warning: quiz was due on Monday 2020-02-03 23:59 EST"),
        ("due = 2020-02-03\ncloses = 2020-02-04", "Warning: quiz closed on Tuesday 2020-02-04 23:59 EST"),
    ],
)
def test_a_date_that_has_passed_is_named(tmp_path, dates, words):
    [warning] = warnings(tmp_path, dates)
    assert warning.startswith(words)


def test_release_gives_the_warning_and_goes_on(tmp_path):
    [warning] = warnings(tmp_path, "due = 2020-02-03")
    heard = Heard()
    [folder] = Course(tmp_path, heard).assignment("quiz").release()
    assert heard.messages == [warning] and (folder / "quiz.ipynb").exists()


@pytest.mark.parametrize(("zone", "hours", "count"), [("Asia/Tokyo", -2, 1), ("Pacific/Honolulu", 2, 0)])
def test_it_goes_by_the_courses_clock(tmp_path, zone, hours, count):
    due = datetime.now(ZoneInfo(zone)) + timedelta(hours=hours)
    assert len(warnings(tmp_path, f"due = {due:%Y-%m-%d %H:%M:%S}", zone)) == count


def test_the_gradebooks_date_counts_only_where_the_course_goes_by_it(tmp_path):
    make_course(tmp_path, settings=None)
    with Gradebook(CourseFolder.open(tmp_path), "quiz", print) as book, book.writing():
        book.write_due_date(datetime(2020, 2, 3, tzinfo=UTC))
    [warning] = past_due_warnings(CourseFolder.open(tmp_path), "quiz")
    assert "formgrader" in warning and warnings(tmp_path, "") == []
