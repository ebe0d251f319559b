"""From each LMS's zip and roster to its upload, through the real commands and the real grader."""

import json
import subprocess
import sys

import pytest

from tests.lms.helpers import rows_of, zipped
from tests.support import QUIZ_ANSWERS, handout, make_course, pokergrade, quiz_cells

pytestmark = pytest.mark.slow

SETTINGS = """
timezone = "America/New_York"
[assignments.quiz]
due = 2026-09-24 23:59:00
late_percent_per_day = 10
"""


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course", quiz_cells()[:-1], SETTINGS)  # 7 points, none by hand


@pytest.fixture
def work(course):
    """Notebooks by their score. José's first earns 2 and his second 7; Zoë's 7 are two days late."""

    def notebook(*questions):
        return json.dumps(handout(course, "quiz", {name: QUIZ_ANSWERS[name] for name in questions}))

    full = notebook("double", "total", "halve")
    return {
        7: full,
        5: notebook("double", "total"),
        3: notebook("double"),
        2: notebook("total"),
        "cut": full[:200],
    }


def collect(course, files, roster=None, expect=0):
    (course.parent / "download.zip").write_bytes(zipped(files))
    options = []
    if roster:
        options = ["--roster", course.parent / "roster.csv"]
        options[1].write_bytes(roster)
    return pokergrade(
        "collect", "quiz", course.parent / "download.zip", *options, "--course", course, expect=expect
    )


def grade(course):
    pokergrade("grade", "quiz", "--course", course, expect=1)  # one submission is unreadable


def export(course, to, *options, expect=0):
    # The upload is UTF-8 whatever the console's encoding.
    env = {"PYTHONIOENCODING": "ascii"}
    return pokergrade("export", "quiz", "--to", to, *options, "--course", course, expect=expect, env=env)


def test_canvas(course, work):
    roster = (
        "Student,ID,SIS User ID,Section,Essay (5520),Quiz (5521),Current Score\n"
        "    Points Possible,,,,10.00,7.00,(read only)\n"
        '"Lee, Sam",12,002,A,9,,90\n"Lee, Sam",11,001,A,9,,90\n"Núñez, José",13,003,A,9,,90\n'
        '"Müller, Zoë",14,004,B,9,,90\n"Cut, Cy",15,005,B,9,,90\n"Gone, Gus",16,006,B,9,,90\n'
    )
    first = {"nunezjose_13_90_quiz.ipynb": work[2]}
    collect(course, first, roster.encode("utf-8-sig"))
    second = {
        "leesam_11_101_quiz.ipynb": work[5],
        "leesam_12_102_quiz.zip": zipped({"homework/quiz.ipynb": work[3]}),
        "nunezjose_13_103_quiz-1.ipynb": work[7],
        "mullerzoe_LATE_14_104_quiz.ipynb": work[7],
        "cutcy_15_105_quiz.ipynb": work["cut"],
        "stray.txt": "",
    }
    done = collect(course, second, expect=1)
    assert "4 new, 1 resubmitted" in done.stdout and "Gus Gone (16)" in done.stdout
    assert "Not placed: stray.txt" in done.stderr and "no late penalty yet, for 14" in done.stderr
    grade(course)
    assert [row[:4] for row in rows_of(export(course, "csv").stdout)[4:]] == [
        ["14", "Zoë Müller", "review", "7"],
        ["15", "Cy Cut", "unreadable", ""],
        ["16", "Gus Gone", "missing", ""],
    ]
    (course / "submitted/14/quiz/timestamp.txt").write_text("2026-09-26 08:00")
    grade(course)
    assert rows_of(export(course, "canvas").stdout) == [
        ["Student", "ID", "SIS User ID", "Section", "Quiz (5521)"],
        ["Points Possible", "", "", "", "7"],
        ["Lee, Sam", "12", "002", "A", "3"],
        ["Lee, Sam", "11", "001", "A", "5"],
        ["Núñez, José", "13", "003", "A", "7"],
        ["Müller, Zoë", "14", "004", "B", "5.6"],
    ]


def test_moodle(course, work):
    on_time, late = "Thursday, 24 September 2026, 9:26 PM", "Saturday, 26 September 2026, 8:00 AM"
    people = [
        (12, "Sam Lee", on_time),
        (11, "Sam Lee", on_time),
        (13, "José Núñez", on_time),
        (14, "Zoë Müller", late),
        (15, "Cy Cut", on_time),
        (16, "Gus Gone", "-"),
    ]
    titles = "Identifier,Full name,Email address,Grade,Maximum Grade"
    titles += ",Last modified (submission),Last modified (grade)"
    lines = [f'Participant {number},{name},s{number}@x.edu,,7.00,"{time}",-' for number, name, time in people]
    collect(course, {"José Núñez_13_assignsubmission_file/quiz.ipynb": work[2]})
    files = {
        "Sam Lee_11_assignsubmission_file/quiz.ipynb": work[5],
        "Sam Lee_12_assignsubmission_file_/quiz.ipynb": work[3],
        "José Núñez_13_assignsubmission_file/quiz.ipynb": work[7],
        "Zoë Müller_14_assignsubmission_file_quiz.ipynb": work[7],
        "Cy Cut_15_assignsubmission_file/quiz.ipynb": work["cut"],
    }
    collect(course, files, "\n".join([titles, *lines]).encode())
    grade(course)
    grades = ["3", "5", "7", "5.6", "", ""]
    assert rows_of(export(course, "moodle-worksheet").stdout) == [titles.split(",")] + [
        [f"Participant {number}", name, f"s{number}@x.edu", score, "7.00", time, "-"]
        for (number, name, time), score in zip(people, grades, strict=True)
    ]

    gradebook = course.parent / "gradebook.csv"
    lines = [f"{name.replace(' ', ';')};s{number}@x.edu;-;4,5" for number, name, _ in people]
    titles = "First name;Last name;Email address;Assignment: Quiz (Real);Course total (Real)"
    gradebook.write_bytes("\r\n".join([titles, *lines]).encode("cp1252"))
    assert rows_of(export(course, "moodle", "--roster", gradebook).stdout) == [titles.split(";")[:4]] + [
        [*name.split(), f"s{number}@x.edu", score]
        for (number, name, _), score in zip(people, grades, strict=True)
    ]


def test_blackboard(course, work):
    column = "Quiz [Total Pts: 10 Score] |574283"
    people = [
        "Lee,Sam,slee2",
        "Lee,Sam,s_lee",
        "Núñez,José,jnunez",
        "Müller,Zoë,zm",
        "Cut,Cy,cc",
        "Gone,Gus,gg",
    ]
    roster = "\r\n".join([f"Last Name,First Name,Username,{column}", *(f"{who}," for who in people)])
    attempts = {
        "s_lee_attempt_2026-09-24-23-58-59": 5,
        "slee2_attempt_2026-09-24-10-00-00": 3,
        "jnunez_attempt_2026-09-24-21-26-05": 7,
        "jnunez_attempt_2026-09-23-21-26-05": 2,
        "zm_attempt_2026-09-26-08-00-00": 7,
        "cc_attempt_2026-09-24-10-00-00": "cut",
    }
    files = {f"Quiz_{attempt}_quiz.ipynb": work[score] for attempt, score in attempts.items()}
    files |= {f"Quiz_{attempt}.txt": "Assignment: Quiz\n" for attempt in attempts}
    collect(course, files, roster.replace(",", "\t").encode("utf-16"))
    grade(course)
    upload = course.parent / "upload.csv"
    done = export(course, "blackboard", "--output", upload)
    assert done.stdout == ""
    assert "is 10, and ours is 7" in done.stderr and "Unreadable, so left empty: Cy Cut (cc)" in done.stderr
    lines = [f"{who},{score}" for who, score in zip(people, ["3", "5", "7", "5.6", "", ""], strict=True)]
    assert upload.read_text(encoding="utf-8").splitlines() == [
        '"' + line.replace(",", '","') + '"' for line in [f"Last Name,First Name,Username,{column}", *lines]
    ]

    saved = (course.parent / "roster.csv").read_bytes()
    assert (
        "is the roster" in export(course, "blackboard", "--output", course / "../roster.csv", expect=2).stderr
    )
    assert (course.parent / "roster.csv").read_bytes() == saved


def test_brightspace_with_the_roster_given_only_to_export(course, work):
    files = {
        "11-9 - Sam Lee - Sep 24, 2026 1159 PM/quiz.ipynb": work[5],
        "12-9 - Sam Lee - Sep 24, 2026 926 PM/quiz.ipynb": work[3],
        "13-9 - José Núñez - Sep 24, 2026 115 PM/quiz.ipynb": work[7],
        "13-9 - José Núñez - Sep 24, 2026 1022 AM/quiz.ipynb": work[2],
        "14-9 - Zoë Müller - Sep 26, 2026 800 AM - quiz.ipynb": work[7],
        "15-9 - Cy Cut - Sep 24, 2026 926 PM/quiz.ipynb": work["cut"],
        "index.html": "",
    }
    collect(course, files)
    grade(course)
    titles = "OrgDefinedId,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:7>,End-of-Line Indicator"
    people = ["#02,Lee,Sam", "#01,Lee,Sam", "#03,Núñez,José", "#04,Müller,Zoë", "#05,Cut,Cy", "#06,Gone,Gus"]
    roster = course.parent / "roster.csv"
    roster.write_text("\n".join([titles, *(f"{who},,#" for who in people)]), encoding="utf-8")

    def upload(*scores):
        return [titles, *(f"{who},{score},#" for who, score in zip(people, scores, strict=True))]

    done = export(course, "brightspace", "--roster", roster)
    assert done.stdout.splitlines() == upload("", "", 7, 5.6, "", "")
    assert "11 (Sam Lee) could be Sam Lee (02) or Sam Lee (01)" in done.stderr
    (course / "collected/quiz/matches.txt").write_text("11 = 01\n12 = #02\n")
    assert export(course, "brightspace", "--roster", roster).stdout.splitlines() == upload(
        3, 5, 7, 5.6, "", ""
    )


def test_the_lms_modules_import_nothing_heavy():
    modules = "autograder.api.course, autograder.lms.export, autograder.lms.collect"
    code = f"import sys, {modules}; autograder.lms.systems.all_adapters(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pandas", "openpyxl", "nbgrader", "sqlalchemy", "dateutil"} & set(loaded.split())
