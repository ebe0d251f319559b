from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from autograder.intake.arrival import read_arrival
from autograder.intake.timestamps import parse_time, timestamp_text
from autograder.model import Arrival

NEW_YORK = ZoneInfo("America/New_York")
INSTANT = datetime(2026, 1, 14, 4, 0, tzinfo=UTC)


@pytest.mark.parametrize(
    "text",
    [
        "2026-01-13 20:00:00 -0800",
        "2026-01-13 20:00:00-08:00",
        "2026-01-13 20:00:00 PST",
        "2026-01-13 20:00 GMT-8",
        "2026-01-13 20:00:00 America/Los_Angeles",
        "2026-01-14 09:30:00 +0530",
        "2026-01-14 04:00:00.999999 UTC",
        "2026-01-14T04:00:00Z",
        "2026-01-13 23:00:00",
        "13.01.2026 23:00",
        "1/13/2026 11:00 PM",
        "Tue Jan 13 20:00:00 PST 2026",
        "Tue, 13 Jan 2026 20:00:00 -0800",
        "Tuesday, 13 January 2026, 11:00\u202fPM",
    ],
)
def test_spellings_of_one_instant(text):
    assert parse_time(text, NEW_YORK) == INSTANT


def test_the_course_zone_settles_an_abbreviation():
    assert parse_time("2026-01-14 12:00 CST", ZoneInfo("Asia/Shanghai")) == INSTANT
    assert parse_time("2026-01-13 22:00 CST", NEW_YORK) == INSTANT
    assert parse_time("2026-01-14 09:30 IST", ZoneInfo("Asia/Kolkata")) == INSTANT


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("yesterday", "a date and a time"),
        ("2026-01-13", "a date and a time"),
        ("01/02/2026 10:00", "either way round"),
        ("2026-01-13 20:00 IST", "no known time zone"),
        ("2026-01-13 20:00 ../../etc", "no known time zone"),
        ("2026-02-30 20:00", "day"),
        ("January 2026 20:00", "absent"),
        ("0001-01-01 00:00 +0100", "year"),
    ],
)
def test_what_cannot_be_read_is_a_problem_and_no_guess(tmp_path, text, cause):
    (tmp_path / "timestamp.txt").write_text(text)
    stamp = read_arrival(tmp_path, NEW_YORK)
    assert stamp.when is None
    assert cause in stamp.notes[0].text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_editor_may_save_it(tmp_path, encoding):
    (tmp_path / "timestamp.txt").write_bytes("2026-01-13 23:00:00\r\n".encode(encoding))
    assert read_arrival(tmp_path, NEW_YORK) == Arrival(INSTANT)


@pytest.mark.parametrize("marker", ["", "[]", '{"rank": "x"}', "[" * 5000], ids=len)
def test_no_file_and_a_damaged_marker_are_no_problem(tmp_path, marker):
    (tmp_path / ".pokergrade.json").write_text(marker)
    assert read_arrival(tmp_path, NEW_YORK) == Arrival()


def test_stock_nbgrader_reads_what_we_write():
    from nbgrader.utils import parse_utc

    assert parse_utc(timestamp_text(INSTANT.astimezone(NEW_YORK))) == INSTANT.replace(tzinfo=None)
