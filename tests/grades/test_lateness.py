from zoneinfo import ZoneInfo

import pytest

from autograder.course.settings import AssignmentSettings
from autograder.grades.lateness import apply_late_policy
from autograder.intake.timestamps import parse_time
from autograder.model import Arrival, Person
from autograder.roster.deadlines import deadline_of, policy_warnings
from tests.lms.helpers import standing

ZONE = ZoneInfo("America/New_York")
ADA = Person("aquill", "Ada", "Quill", "ada@example.edu")


def lateness(time, raw=18, marked=False, by=None, **settings):
    settings = AssignmentSettings(**{"due": "2026-09-24 23:59:00", "late_percent_per_day": 10, **settings})
    work = standing(ADA, raw, submitted_at=time and parse_time(time, ZONE))
    arrival = Arrival(work.submitted_at, marked, by=by and parse_time(by, ZONE))
    return apply_late_policy(settings, ZONE, work, arrival, deadline_of(settings, ZONE, [ADA]))


@pytest.mark.parametrize(
    ("time", "settings", "penalty"),
    [
        ("2026-09-24 23:59:00", {}, 0),
        ("2026-09-25 03:59:00 UTC", {}, 0),
        ("2026-09-24 23:59:01", {}, 2),
        ("2026-09-25 23:59:00", {}, 2),
        ("2026-09-25 23:59:01", {}, 4),
        ("2026-09-25 00:14:00", {"grace_minutes": 15}, 0),
        ("2026-09-25 00:14:01", {"grace_minutes": 15}, 2),
        ("2026-09-26 00:05:00", {"grace_minutes": 15}, 4),
        ("2026-10-24 12:00:00", {"late_percent_max": 25}, 5),
        ("2027-09-24 12:00:00", {}, 18),
        ("2026-09-24 20:30:00", {"due": "2026-09-25T00:00:00Z"}, 2),
        ("2026-09-27 22:00:00", {"extensions": {"AQuill": "2026-09-27"}}, 0),
        ("2026-09-28 01:00:00", {"extensions": {"ada@example.edu": "2026-09-27"}}, 2),
        ("2026-09-27 22:00:00", {"extensions": {"bokafor": "2026-09-27"}}, 6),
        ("2026-09-24 22:00:00", {"extensions": {"aquill": "2026-09-01"}}, 0),
        # The clocks go back on 1 November and forward on 8 March.
        ("2026-11-01 23:30:00", {"due": "2026-10-31 23:59:00"}, 2),
        ("2026-03-09 00:30:00", {"due": "2026-03-07 23:59:00"}, 4),
        ("2026-11-01 01:10:00 EST", {"due": "2026-11-01 01:30:00"}, 2),
    ],
)
def test_penalty(time, settings, penalty):
    assert lateness(time, **settings).late_penalty == penalty


def test_the_note_shows_both_times_the_raw_score_and_the_penalty():
    (note,) = lateness("2026-09-26 08:00").notes
    assert "2026-09-26 08:00:00 EDT, due 2026-09-24 23:59:00 EDT: 2 days late" in note.text
    assert "4 of 18 points (20% of 20)" in note.text


def test_a_late_mark_without_a_time_is_flagged():
    result = lateness(None, marked=True)
    assert result.late_penalty == 0
    [note] = result.notes
    assert note.needs_person and "timestamp.txt" in note.advice and "timestamp.txt" not in note.text
    assert "`due`" in lateness("2026-09-26 08:00", marked=True, due=None).notes[0].advice


def test_a_time_settles_a_late_mark():
    result = lateness("2026-09-24 10:00", marked=True)
    assert (result.late_penalty, result.notes) == (0, ())


def test_without_a_late_policy_a_late_mark_is_only_noted():
    result = lateness(None, marked=True, due=None, late_percent_per_day=0)
    assert [note.needs_person for note in result.notes] == [False]


def test_an_extension_for_nobody_is_named():
    settings = AssignmentSettings(extensions={"aquil": "2026-09-27", "ADA@example.edu": "2026-09-27"})
    (warning,) = policy_warnings(settings, [ADA])
    assert "'aquil'" in warning


@pytest.mark.parametrize(
    ("extension", "collected", "needs_person"),
    [
        ("2199-01-01", None, False),
        ("2026-09-27", "2026-09-27 09:00", False),
        ("2026-09-27", "2026-09-28 09:00", True),
    ],
)
def test_work_that_is_here_before_an_extension_ends_is_in_time(extension, collected, needs_person):
    work = lateness(None, marked=True, by=collected, extensions={"aquill": extension})
    assert (work.needs_person, work.late_penalty) == (needs_person, 0)
