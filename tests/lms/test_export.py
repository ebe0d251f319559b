"""From collected work to each row. Here a student's score is the number in their "notebook"."""

import dataclasses

import pytest

from autograder.errors import UserError
from autograder.lms.export import export, plain_table
from autograder.lms.records import read_class_record
from autograder.model import Person, Standing, Status
from autograder.notes import Note
from autograder.spreadsheets import csv_text
from tests.lms.helpers import rows_of, standing

CANVAS = {"quillada_1_10_whowin.ipynb": "17.5"}
MOODLE_TITLES = "First name,Last name,ID number,Email address,Assignment: Whowin (Real)\n"
NAMESAKES = MOODLE_TITLES + "Sam,Lee,7302,lee1@x.edu,\nSam,Lee,7301,lee2@x.edu,\nAda,Quill,,ada@x.edu,\n"


def moodle(*names):
    return {
        f"{name}_{7301 + index}_assignsubmission_file/whowin.ipynb": str(index + 1)
        for index, name in enumerate(names)
    }


def plain_csv(standings):
    return csv_text(plain_table(standings))


def notes(*texts):
    return tuple(Note("late", text) for text in texts)


def grades(rows):
    return [row[-1] for row in rows[1:]]


def test_plain_csv():
    ada = standing(Person("007", "Ada", "Quill"), 17.5, late_penalty=2, notes=notes("Late.", "Two\nlines"))
    assert rows_of(plain_csv([ada, Standing(Person("ben"), Status.MISSING, 20)])) == [
        ["student", "name", "status", "score", "raw_score", "late_penalty", "max_score", "q", "notes"],
        ["007", "Ada Quill", "graded", "15.5", "17.5", "2", "20", "17.5", "Late. Two lines"],
        ["ben", "", "missing", "", "", "", "20", "", ""],
    ]


def test_question_keys_collide_with_nothing():
    ada = standing(Person("ada"), 1)
    questions = tuple(dataclasses.replace(ada.questions[0], key=key) for key in ("score", "question:score"))
    titles = rows_of(plain_csv([dataclasses.replace(ada, questions=questions)]))[0]
    assert len(set(titles)) == len(titles) == 10


@pytest.mark.parametrize("text", ["=1+1", "+cmd|x", "-2+3", "@SUM(A1)", " =1", "＝1"])
def test_no_text_becomes_a_formula(workspace, text):
    row = rows_of(plain_csv([standing(Person(text, text), 1, notes=notes(text))]))[1]
    assert [row[0][0], row[1][0], row[-1][0]] == ["'"] * 3
    workspace.collect(CANVAS)
    rows, _ = workspace.export("canvas", f"Student,ID,Section,Whowin (5)\n{text},1,A,\n")
    assert rows[1] == [f"'{text.strip()}", "1", "A", "17.5"]


@pytest.mark.parametrize(
    ("sender", "first", "last"),
    [
        ("Jose\u0301 Nu\u0301n\u0303ez", "José", "Núñez"),
        ("Jose Nunez", "José", "Núñez"),
        ("NÚÑEZ, José", "José", "Núñez"),
        ("van der Berg Anna Maria", "Anna Maria", "van der Berg"),
        ("Soren ONeil Smith", "Søren", "O’Neil-Smith"),
        ("王芳", "芳", "王"),
    ],
)
def test_names_match_however_they_are_spelt(workspace, sender, first, last):
    workspace.collect(moodle(sender))
    rows, warnings = workspace.export(
        "moodle", f"{MOODLE_TITLES}Ada,Quill,1,a@x.edu,\n{first},{last},2,b@x.edu,\n"
    )
    assert (grades(rows), warnings) == (["", "1"], "")


@pytest.mark.parametrize("senders", [("Sam Lee", "Sam Lee", "Ada Quill"), ("Sam Lee", "Nobody", "Ada Quill")])
def test_namesakes_stay_empty_until_staff_settle_them(workspace, senders):
    report = workspace.collect(moodle(*senders), roster=NAMESAKES)
    assert report.missing == []
    rows, warnings = workspace.export("moodle")
    assert grades(rows) == ["", "", "3"]
    assert "7301 (Sam Lee) could be" in warnings and "matches.txt" in warnings
    workspace.write("course/collected/whowin/matches.txt", "# checked\n7301 = Lee1@x.edu\n7302=lee2@x.edu\n")
    assert workspace.export("moodle")[1] == ""
    assert grades(workspace.export("moodle")[0]) == ["1", "2", "3"]


def test_two_senders_of_one_name_do_not_share_a_row(workspace):
    workspace.collect(moodle("Ada Quill", "Ada Quill"))
    assert grades(workspace.export("moodle", NAMESAKES)[0]) == ["", "", ""]


@pytest.mark.parametrize("lines", ["7301 lee1@x.edu", "7301 = lee1@x.edu\n7302 = lee1@x.edu"])
def test_a_faulty_match_is_refused(workspace, lines):
    workspace.collect(moodle("Sam Lee", "Sam Lee"))
    workspace.write("course/collected/whowin/matches.txt", lines)
    with pytest.raises(UserError, match="matches.txt, line"):
        workspace.export("moodle", NAMESAKES)


def test_a_worksheet_teaches_the_emails_that_tell_namesakes_apart(workspace):
    worksheet = "Identifier,Email address,Grade\nParticipant 7301,lee1@x.edu,\nParticipant 7302,lee2@x.edu,\n"
    workspace.collect(moodle("Sam Lee", "Sam Lee"), roster=worksheet)
    assert grades(workspace.export("moodle", NAMESAKES)[0]) == ["1", "2", ""]


@pytest.mark.parametrize(
    ("senders", "expected"), [(["Li Wei", "Wei Li"], ["2", "1"]), (["Li Wei"], ["", ""])]
)
def test_near_namesakes(workspace, senders, expected):
    workspace.collect(moodle(*senders))
    assert (
        grades(workspace.export("moodle", f"{MOODLE_TITLES}Wei,Li,1,a@x.edu,\nLi,Wei,2,b@x.edu,\n")[0])
        == expected
    )


def test_a_dropped_student_does_not_fill_a_namesakes_row(workspace):
    workspace.collect(CANVAS)
    rows, warnings = workspace.export(
        "canvas", 'Student,ID,SIS User ID,Section,Whowin (5)\n"Quill, Ada",2,1,A,12\n'
    )
    assert grades(rows) == []
    assert "not on the roster" in warnings and "1 (quillada)" in warnings and "shows stays" in warnings


def test_a_roster_given_later_changes_no_folder_and_a_latecomer_is_no_longer_missing(workspace):
    roster = MOODLE_TITLES + "Ada,Quill,,ada@x.edu,\nBen,Okafor,,ben@x.edu,\n"
    workspace.collect(moodle("Ada Quill"))
    assert [row[2] for row in workspace.export("csv", roster)[0][1:]] == ["graded", "missing"]
    assert [person.name for person in workspace.collect(moodle("Ada Quill"), roster=roster).missing] == [
        "Ben Okafor"
    ]
    workspace.collect(moodle("Ada Quill", "Ben Okafor"))
    assert list(read_class_record(workspace.course, "whowin").people.values()) == [
        Person("7301", "Ada", "Quill", "ada@x.edu"),
        Person("7302", "Ben", "Okafor", "ben@x.edu"),
    ]


def test_plain_folders_match_any_id_or_the_name(workspace):
    owners = ["AQuill", "0042", "cdiaz", "lee_dana", "whowin_42"]
    workspace.collect({f"{owner}/whowin.ipynb": str(index) for index, owner in enumerate(owners)})
    roster = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Whowin (5)\n"
        'A,1,,aquill,,\nB,2,0042,,,\nC,3,,cdiaz,,\n"Lee, Dana",4,,,,\nE,5,42,,,\n'
    )
    assert grades(workspace.export("canvas", roster)[0]) == ["0", "1", "2", "3", "4"]


def test_a_brightspace_roster_without_names(workspace):
    workspace.collect({f"{n}-9 - Name {n} - Sep 24, 2026 926 PM/whowin.ipynb": str(n) for n in (1, 2, 3)})
    titles = "OrgDefinedId,Whowin Points Grade,End-of-Line Indicator\n"
    rows, _ = workspace.export("brightspace", titles + "#3,,#\n#1,,#\n#2,,#\n")
    assert rows[1:] == [["#3", "3", "#"], ["#1", "1", "#"], ["#2", "2", "#"]]
    rows, warnings = workspace.export("brightspace", titles + "#3,,#\n#71,,#\n#72,,#\n")
    assert [row[1] for row in rows[1:]] == ["", "", ""]
    assert "download it with first and last names" in warnings


def test_a_worksheet_in_another_language(workspace):
    workspace.collect(moodle("Teilnehmer_in"))
    titles = (
        "ID;Vollständiger Name;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)"
    )
    rows, warnings = workspace.export(
        "moodle-worksheet", f"{titles}\nTeilnehmer/in7301;Ada Quill;;10,00;-;-\n"
    )
    assert rows == [titles.split(";"), ["Teilnehmer/in7301", "Ada Quill", "1", "10,00", "-", "-"]]
    assert "is 10, and ours is 20" in warnings


@pytest.mark.parametrize(
    ("to", "titles", "wanted", "chosen"),
    [
        ("canvas", ["Whowin 2 (4)", "WHOWIN (5)", "Whowin Current Score"], None, 1),
        ("canvas", ["Quiz (4)", "HW 3: Who Win (5)"], None, 1),
        ("canvas", ["Quiz (4)", "Homework 3 (5)"], "homework 3", 1),
        ("canvas", ["Whowin (4)", "Whowin (5)"], "5", 1),
        (
            "moodle",
            ["Assignment: Whowin (Percentage)", "Assignment: Whowin (Real)", "Course total (Real)"],
            None,
            1,
        ),
        ("blackboard", ["Total [Total Pts: up to 40 Score] |1", "Whowin [Total Pts: 20 Score] |2"], None, 1),
        (
            "brightspace",
            ["Whowin Points Grade <Numeric MaxPoints:20 Weight:5>", "Quiz Points Grade"],
            None,
            0,
        ),
    ],
)
def test_only_the_assignments_column_is_uploaded(workspace, to, titles, wanted, chosen):
    workspace.collect({"1/whowin.ipynb": "17.5"})
    ids = "Student,ID,Section" if to == "canvas" else "Last Name,Username,First Name"
    rows, warnings = workspace.export(to, f"{ids},{','.join(titles)}\nQ,1,A{',9' * len(titles)}\n", wanted)
    assert [row[:4] for row in rows] == [[*ids.split(","), titles[chosen]], ["Q", "1", "A", "17.5"]]
    assert rows[0][4:] == ["End-of-Line Indicator"] * (to == "brightspace")
    assert "maximum" not in warnings


@pytest.mark.parametrize(
    ("to", "roster", "cause"),
    [
        ("canvas", "Student,ID,Quiz (4),Essay (5)\nQ,1,,", "no column for whowin.*Quiz.*--column"),
        ("canvas", "Student,ID,Quiz (4)\nQ,1,9", "no column for whowin"),
        ("canvas", "Student,ID,Euler 54 (4)\nQ,1,", "no column for whowin"),
        ("canvas", "Student,ID,Whowin (4),Whowin (5)\nQ,1,,", "several columns"),
        ("canvas", "Username,Whowin\nq,", "no roster for --to canvas"),
        ("blackboard", "Username,Whowin\nq,", "column id"),
        ("blackboard", None, "needs a roster"),
    ],
)
def test_no_column_is_guessed(workspace, to, roster, cause):
    workspace.write("course/source/euler54/euler54.ipynb", "{}")
    workspace.collect(CANVAS)
    with pytest.raises(UserError, match=cause):
        workspace.export(to, roster)


def test_a_differing_maximum_is_named_and_nothing_is_scaled(workspace):
    workspace.collect(
        CANVAS, roster="student;id;whowin (5)\n;;Manual Posting\nPoints Possible;;100,00\nQ;1;\n"
    )
    rows, warnings = workspace.export("canvas")
    assert rows == [
        ["Student", "ID", "Section", "whowin (5)"],
        ["Points Possible", "", "", "100"],
        ["Q", "1", "", "17.5"],
    ]
    assert "is 100, and ours is 20" in warnings


def test_canvas_needs_no_roster_but_is_warned(workspace):
    workspace.collect(CANVAS)
    rows, warnings = workspace.export("canvas")
    assert rows[2] == ["quillada", "1", "", "17.5"]
    assert "new assignment" in warnings


def test_warnings_name_the_students(workspace):
    standings = [
        standing(Person("ada"), None),
        standing(Person("ben"), 3, Status.REVIEW),
        Standing(Person("cy"), Status.UNREADABLE, 20),
        Standing(Person("di"), Status.UNGRADED, 20),
        standing(Person("ed"), 3, outdated=True),
    ]
    unmarked, review, empty, ungraded, outdated = export(workspace.course, "whowin", standings)[1]
    assert "unmarked, and count as 0, for ada." in unmarked
    assert "`review`" in review and ": ben." in review
    assert "left empty: cy." in empty
    assert "di. Run `pokergrade grade whowin`" in ungraded
    assert "changed since: ed." in outdated
