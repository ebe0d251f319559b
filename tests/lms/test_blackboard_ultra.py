"""Blackboard Ultra's gradebook as a roster, and the feedback that goes back in it."""

import csv
import io

import pytest

TITLES = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
COLUMN, OTHER = "Who Win [Total Pts: 20 Score] |574283", "Essay [Total Pts: 5 Score] |574284"
COMMENTS = ["Grading Notes", "Notes Format", "Feedback to Learner", "Feedback Format"]
PEOPLE = [
    ["Núñez", "José", "jn", "007", "2026-09-24 21:26:05", "Yes"],
    ["Quill", "Ada", "aq", "008", "2026-09-23 10:00:00", "Yes"],
    ["Gone", "Gus", "gg", "009", "", "No"],
]
SUMMARY = "Score: 15 of 20. Points lost on: q (15 of 20)."


def gradebook(titles, *cells, delimiter=",", encoding="utf-8-sig"):
    rows = [TITLES + titles, *(person + own for person, own in zip(PEOPLE, cells, strict=True))]
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.fixture
def workspace(workspace):
    workspace.collect({"jn.ipynb": "15", "aq.ipynb": "20"})
    for student in ("jn", "aq"):
        (workspace.submitted(student) / f"{student}.ipynb").rename(
            workspace.submitted(student) / "whowin.ipynb"
        )
    return workspace


def uploaded(workspace, roster=None):
    rows, warnings = workspace.export("blackboard", roster)
    assert [row[:6] for row in rows] == [TITLES, *PEOPLE]
    return [row[6:] for row in rows], warnings


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), ("\t", "utf-16")])
def test_a_full_gradebook_gets_the_feedback_columns(workspace, delimiter, encoding):
    cells = (["Needs Grading", "4"], ["", "5"], ["", ""])
    report = workspace.collect(
        None, gradebook([COLUMN, OTHER], *cells, delimiter=delimiter, encoding=encoding)
    )
    assert ([person.id for person in report.missing], report.problems) == (["gg"], [])
    assert uploaded(workspace)[0] == [
        [COLUMN, "Feedback to Learner", "Feedback Format"],
        ["15", SUMMARY, "SMART_TEXT"],
        ["20", "Score: 20 of 20.", "SMART_TEXT"],
        ["", "", ""],
    ]


def test_our_summary_is_renewed_and_what_a_teacher_wrote_stays(workspace):
    teachers = ["- ask Bo", "PLAIN_TEXT", '<p>See me,\n"soon"</p> ', "HTML"]
    first = gradebook([COLUMN, *COMMENTS], [""] * 5, ["3", *teachers], [""] * 5)
    assert uploaded(workspace, first)[0][1:3] == [["15", "", "", SUMMARY, "SMART_TEXT"], ["20", *teachers]]
    (workspace.submitted("jn") / "whowin.ipynb").write_text("20")
    second = gradebook([COLUMN, *COMMENTS], ["15", "", "", f"<p>{SUMMARY}</p>", "HTML"], [""] * 5, [""] * 5)
    assert uploaded(workspace, second)[0][1] == ["20", "", "", "Score: 20 of 20.", "SMART_TEXT"]


def test_the_feedback_of_the_only_grade_may_stand_anywhere(workspace):
    moved = gradebook(["feedback to learner", COLUMN], ["See me.", "3"], ["", ""], ["", ""])
    assert uploaded(workspace, moved)[0][1:3] == [
        ["15", "See me.", ""],
        ["20", "Score: 20 of 20.", "SMART_TEXT"],
    ]


def test_feedback_that_the_roster_does_not_show_is_not_replaced(workspace):
    others = ["4", "", "", "On the essay.", "HTML"]
    rows, warnings = uploaded(
        workspace, gradebook([COLUMN, OTHER, *COMMENTS], ["3", *others], [""] * 6, [""] * 6)
    )
    assert rows == [[COLUMN], ["15"], ["20"], [""]] and "The upload has no feedback" in warnings
