"""From each system's download to its upload and feedback, which that system's own rules then share out."""

import csv
import email
import email.policy
import io
import json
import re

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from autograder import UserError
from tests.lms.helpers import rows_of, zipped
from tests.lms.quiz import Quiz, signature
from tests.support import QUIZ_ANSWERS, files_in, hand_in, pokergrade, records


@pytest.fixture
def quiz(tmp_path):
    return Quiz(tmp_path)


@pytest.mark.parametrize("names", ["Student", "LastName,FirstName"])
def test_canvas(quiz, names):
    people = {11: "Lee,Sam", 12: "Lee,Sam", 13: "Núñez,José", 14: "Red,Rita", 15: "Red,Rob", 16: "Ex,Eve"}
    people |= {17: "Ill,Ian", 18: "Paper,Pat", 19: "Red,Ria"}
    team, grades = [14, 15, 19], dict.fromkeys(people, "") | {16: "EX", 18: "6", 19: "EX"}
    shown = {id_: f'"{name}"' if names == "Student" else name for id_, name in people.items()}
    roster = f"{names},ID,Section,Quiz (5)\n" + "".join(f"{shown[i]},{i},A,{grades[i]}\n" for i in people)
    quiz.collect({"nunezjose_13_90_quiz.ipynb": quiz.work(3, "Old")}, roster=roster)
    uploads = {
        (11, 101): ("quiz.ipynb", quiz.work(5, "Sam")),
        (11, 102): ("notes.txt", "a side file with a higher id"),
        (12, 103): ("work.zip", zipped({"quiz.ipynb": quiz.work(3, "Namesake")})),
        (13, 127320000000000105): ("quiz-1.ipynb", quiz.work(7, "Jose")),
        (15, 106): ("quiz.ipynb", quiz.work(5, "Team")),
        (16, 107): ("quiz.ipynb", quiz.work(7, "Eve")),
    }
    download = {f"name_{user}_{number}_{name}": data for (user, number), (name, data) in uploads.items()}
    groups = "name,canvas_user_id,group_name\nRita Red,14,Red\nRob Red,15,Red\nRia Red,19,Red\nSam Lee,11,\n"
    report = quiz.collect(download, groups=groups if names == "Student" else "ID,Group\n11,")
    assert (report.replaced, report.problems) == (["13"], [])
    quiz.hw.excuse("17", "Ill.", by="ana")
    quiz.hw.grade()

    upload = quiz.hw.export("canvas")
    assert upload.startswith(f"{names},ID,Section,Quiz (5)\n")
    for row in records(upload):
        user, grade = int(row["ID"]), row["Quiz (5)"]
        mates = [one for one in team if grades[one] != "EX"] if user in team and grade != "EX" else []
        grades |= dict.fromkeys([user, *mates], grade)
    assert grades == {11: "5", 12: "3", 13: "7", 14: "5", 15: "5", 16: "EX", 17: "EX", 18: "6", 19: "EX"}

    received = {}
    for path, data in files_in(quiz.hw.feedback(to="canvas").archive).items():
        user, number = [int(piece) for piece in path.split("_") if piece.isdigit()][:2]
        assert not path.split("_")[-1].startswith("link")
        [data] = files_in(data).values() if uploads[user, number][0].endswith(".zip") else [data]
        assert uploads[user, number][0] != "notes.txt"
        nbformat.validate(nbformat.reads(data.decode(), 4))
        received |= dict.fromkeys(team if user in team else [user], signature(data.decode()))
    assert received == {11: "Sam", 12: "Namesake", 13: "Jose", 16: "Eve", **dict.fromkeys(team, "Team")}


class Moodle:
    """One assignment's grading table. A clock that ticks at each change stands for its dates."""

    TITLES = (
        "Identifier,Full name,Email address,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments"
    )

    def __init__(self, people, team_ids=None):
        self.people, self.team_ids, self.clock = people, team_ids, 0
        self.grades, self.comments, self.changed, self.files = {}, {}, {}, {}

    def worksheet(self):
        csv.writer(text := io.StringIO()).writerows(
            [f"Participant {n}", name, f"s{n}@x.edu", team, self.grades.get(n, ""), "7.00"]
            + [self.changed.get(n, "-"), self.comments.get(n, "")]
            for n, (name, team) in self.people.items()
        )
        return f"{self.TITLES}\n{text.getvalue()}"

    def upload(self, text):
        self.clock += 1
        for row in records(text):
            number, seen = int(row["Identifier"].split()[1]), row["Last modified (grade)"].replace("-", "0")
            if self.changed.get(number, 0) <= int(seen):
                self.grades |= {number: row["Grade"]} if row["Grade"] else {}
                self.comments[number], self.changed[number] = row["Feedback comments"], self.clock

    def upload_files(self, archive):
        self.clock += 1
        for path, data in files_in(archive).items():
            folder, name = path.split("/")
            _, number, *plugin = folder.split("_")
            assert (plugin, name) == (["assignsubmission", "file", ""], "quiz.html")
            team = self.team_ids[int(number)] if self.team_ids else None
            for one in [n for n in self.people if self.people[n][1] == team] if team else [int(number)]:
                self.files[one], self.changed[one] = data.decode(), self.clock


TEAMS = {
    11: ("Sam Lee", "Team_Red"),
    12: ("Olga Outsider", "Blue"),
    13: ("Sam Lee", "Ada's 2"),
    14: ("Rita Red", "Team_Red"),
    15: ("Eve Ex", "Team_Red"),
}


def team_download(quiz):
    return {
        "Team Red_12_assignsubmission_file/quiz.ipynb": quiz.work(5, "Red"),
        "Adas 2_11_assignsubmission_file/quiz.ipynb": quiz.work(7, "Adas"),
    }


def test_moodle_teams(quiz):
    moodle = Moodle(TEAMS, {12: "Team_Red", 11: "Ada's 2", 14: "Blue"})
    moodle.comments[14] = "- see me \n=\u00ad "
    first = {"Adas 2_11_assignsubmission_file/quiz.ipynb": quiz.work(3, "Old")}
    quiz.collect(first, roster=moodle.worksheet())
    report = quiz.collect(team_download(quiz), roster=moodle.worksheet())
    assert (report.replaced, [one.id for one in report.missing], report.problems) == (["team-11"], ["12"], [])
    assert sorted(quiz.hw.grade().graded) == ["team-11", "team-12"]
    quiz.hw.excuse("15", "Private reason.", by="ana")
    quiz.hw.adjust("14", -1, "Rita's alone.", by="ana")
    assert quiz.results() == {"11": 5, "12": "missing", "13": 7, "14": 4, "15": "excused"}

    upload = quiz.hw.export("moodle-worksheet")
    moodle.upload(upload)
    assert moodle.grades == {11: "5", 13: "7", 14: "4"}
    assert (moodle.comments[14], moodle.comments[12]) == ("- see me \n=\u00ad ", "")
    assert moodle.comments[11] == "Score: 5 of 7. Points lost on: halve (0 of 2)."
    assert [warning.partition(",")[0] for warning in upload.warnings] == ["Excused"]

    moodle.upload_files(quiz.hw.feedback(to="moodle").archive)
    assert {n: signature(page) for n, page in moodle.files.items()} == {
        11: "Red",
        13: "Adas",
        14: "Red",
        15: "Red",
    }
    assert not re.search("alone|xcused|Private", moodle.files[11])

    quiz.hw.mark("14", "halve", 1, by="ana")
    assert "fresh worksheet" in quiz.hw.export("moodle-worksheet").warnings[-1]
    moodle.comments[13] += " Well done."
    upload = quiz.hw.export("moodle-worksheet", quiz.file("fresh.csv", moodle.worksheet()))
    moodle.upload(upload)
    assert moodle.grades == {11: "6", 13: "7", 14: "5"} and "fresh" not in "".join(upload.warnings)
    assert moodle.comments[11].startswith("Score: 6 of 7.") and moodle.comments[13].endswith("Well done.")

    assert "team has changed" not in "".join(upload.warnings)
    moved = Moodle(TEAMS | {14: ("Rita Red", "Ada's 2")}, {}).worksheet()
    warning = quiz.hw.export("moodle-worksheet", quiz.file("moved.csv", moved)).warnings[0]
    assert "team has changed since `collect` for Participant 14." in warning


@pytest.mark.parametrize("title", ["Group", "Ryhmä"])
def test_moodle_teams_whose_worksheet_comes_later(quiz, title):
    moodle = Moodle(TEAMS)
    quiz.collect(team_download(quiz))
    quiz.hw.grade()
    assert "Participant 12" not in quiz.hw.export("moodle-worksheet")
    worksheet = quiz.file("later.csv", moodle.worksheet().replace(",Group,", f",{title},"))
    moodle.upload(quiz.hw.export("moodle-worksheet", worksheet))
    assert moodle.grades == {11: "5", 13: "7", 14: "5", 15: "5"}
    assert not quiz.hw.collect(roster=worksheet).problems
    assert sorted((s.person.name, s.score or 0) for s in quiz.hw.standings()) == [
        *[("Eve Ex", 5), ("Olga Outsider", 0), ("Rita Red", 5), ("Sam Lee", 5), ("Sam Lee", 7)]
    ]
    rows = "".join(f"{name.replace(' ', ',')},s{n}@x.edu,\n" for n, (name, _) in TEAMS.items())
    gradebook = quiz.file(
        "gradebook.csv", f"First name,Last name,Email address,Assignment: Quiz (Real)\n{rows}"
    )
    assert [row[-1] for row in rows_of(quiz.hw.export("moodle", gradebook))[1:]] == ["5", "", "7", "5", "5"]


def test_moodle_without_teams(quiz):
    moodle = Moodle({11: ("Sam Lee", "A"), 12: ("Sam Lee", "A"), 13: ("Bo_b 7", "B"), 14: ("No Work", "B")})
    folders = {"Sam Lee_11": (5, "Sam"), "Sam Lee_12": (3, "Namesake"), "Bo b 7_13": (7, "Bob")}
    download = {
        f"{name}_assignsubmission_file/quiz.ipynb": quiz.work(*work) for name, work in folders.items()
    }
    quiz.collect(download, roster=moodle.worksheet(), groups="Email,Team\ns13@x.edu,X\ns14@x.edu,X\n")
    quiz.hw.grade()
    moodle.upload_files(quiz.hw.feedback(to="moodle", output=quiz.folder / "out.zip").archive)
    assert {n: signature(page) for n, page in moodle.files.items()} == {
        11: "Sam",
        12: "Namesake",
        13: "Bob",
        14: "Bob",
    }
    assert "fresh worksheet" in quiz.hw.export("moodle-worksheet").warnings[-1]


def test_brightspace(quiz):
    work = {
        "11-9 - Sam Lee - Sep 24, 2026 1159 PM": (5, "Sam"),
        "12-9 - Sam Lee - Sep 24, 2026 926 PM": (3, "Namesake"),
        "13-9 - José Núñez - Sep 24, 2026 1022 AM": (3, "Old"),
        "13-9 - José Núñez - Sep 24, 2026 115 PM": (7, "Jose"),
        "14-9 - Rita Red - Sep 24, 2026 926 PM": (5, "Team"),
        "16-9 - Eve Ex - Sep 24, 2026 926 PM": (7, "Eve"),
    }
    people = ["#01,Lee,Sam,", "#02,Lee,Sam,", "#03,Núñez,José,", "#04,Red,Rita,", "#05,Red,Rob,"]
    people += ["#06,Ex,Eve,Exempt", "#07,Paper,Pat,6"]
    roster = "\n".join(["OrgDefinedId,Last Name,First Name,Quiz Points Grade", *people])
    download = {f"{name}/quiz.ipynb": quiz.work(*one) for name, one in work.items()}
    assert quiz.collect(download, roster=roster, groups="OrgDefinedId,Group\n04,Red\n05,Red\n").problems
    (quiz.root / "collected/quiz/matches.txt").write_text("11 = 01\n12 = 02\n")
    assert not quiz.collect(roster=roster).problems
    quiz.hw.grade()
    assert quiz.results()["16"] == "excused"
    uploaded = {
        row["OrgDefinedId"]: row["Quiz Points Grade"] for row in records(quiz.hw.export("brightspace"))
    }
    assert uploaded == {"#01": "5", "#02": "3", "#03": "7", "#04": "5", "#05": "5"}
    written = quiz.hw.feedback(to="brightspace")
    assert {name: signature(page.decode()) for name, page in files_in(written.archive).items()} == {
        f"{folder.rpartition(' - ')[0]}/quiz.html": author
        for folder, (_, author) in work.items()
        if author != "Old"
    }


def test_blackboard_and_mail(quiz):
    column = "Quiz [Total Pts: 7 Score] |574283"
    people = ["Lee,Sam,lee1", "Lee,Sam,lee2", "Núñez,José,jn", "Red,Rita,rita", "Red,Rob,rob", "Ex,Eve,eve"]
    rows = [f"{who},{who.split(',')[2]}@x.edu,{'4' * who.endswith('eve')}" for who in people]
    roster = "\n".join([f"Last Name,First Name,Username,Email,{column}", *rows, '"Bcc: x@y.z",=?Al,al,a b,'])
    work = {
        "lee1": (5, "Sam"),
        "lee2": (3, "Namesake"),
        "jn": (7, "Jose"),
        "eve": (7, "Eve"),
        "al": (3, "Al"),
    }
    work["Team Red"] = (5, "Team")
    download = {
        f"Quiz_{who}_attempt_2026-09-24-21-26-05_quiz.ipynb": quiz.work(*one) for who, one in work.items()
    }
    download["Quiz_jn_attempt_2026-09-23-21-26-05_quiz.ipynb"] = quiz.work(3, "Old")
    report = quiz.collect(
        download, roster=roster, groups="Group Code,User Name\nTeam_Red,rita\nTeam_Red,rob\n"
    )
    assert not report.problems and not report.missing
    quiz.hw.grade()
    drafts = quiz.hw.feedback(to="mail").archive
    (drafts / "theirs.eml").write_text("Subject: not ours")
    quiz.hw.excuse("eve", "Ill.", by="ana")
    uploaded = {row["Username"]: row[column] for row in records(quiz.hw.export("blackboard"))}
    assert uploaded == {"lee1": "5", "lee2": "3", "jn": "7", "rita": "5", "rob": "5", "al": "3"}

    (quiz.root / "submitted/lee2/quiz/quiz.ipynb").write_text(quiz.work(7, "NotGraded"))
    done = pokergrade("feedback", "quiz", "--to", "mail", "--course", quiz.root, expect=1)
    assert "This will not reach al." in done.stderr
    (drafts / "theirs.eml").unlink()
    received = {}
    for path in drafts.iterdir():
        message = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        assert not message["Bcc"] and not message.defects
        [page] = message.iter_attachments()
        received[tuple(one.addr_spec for one in getattr(message["To"], "addresses", ()))] = signature(
            page.get_content()
        )
    expected = {"lee1": "Sam", "jn": "Jose", "rita": "Team", "rob": "Team", "eve": "Eve"}
    assert received == {(f"{who}@x.edu",): author for who, author in expected.items()} | {(): "Al"}


def test_the_notebook_says_what_the_page_says_and_text_stays_text(tmp_path):
    quiz, hostile = Quiz(tmp_path, with_written=True), "```\n\n<script>x</script> *a* $b$ \\(c\\) [d](e)"
    code = f"{QUIZ_ANSWERS['double']}\nimport matplotlib.pyplot as plt\nplt.plot([1])\nprint({hostile!r})"
    path = hand_in(
        quiz.root, "x", double=code, why=hostile, halve=f"def halve(x): raise OSError({hostile!r})"
    )
    quiz.collect({"x_1_2_quiz.ipynb": path.read_text()})
    path.unlink()
    quiz.hw.grade("1")
    quiz.hw.mark("1", "why", 1, comment=hostile, by="ana")
    [notebook] = files_in(quiz.hw.feedback(to="canvas").archive).values()
    shown = "".join(markdown2html(cell["source"]) for cell in json.loads(notebook)["cells"])
    ours, page = (BeautifulSoup(text, "html.parser") for text in (shown, quiz.page("1")))
    assert re.sub(r"[\s:¶]", "", ours.get_text()) == re.sub(r"[\s:]", "", page.body.get_text())
    assert not ours.select("script, em, a[href=e]")
    assert [image["src"] for image in ours.select("img")] == [page.select_one("img")["src"]]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"to": "blackboard"}, "use mail"),
        ({"to": "moodle"}, "No work in quiz came from Moodle"),
        ({"to": "canvas", "zip": True}, "Choose one"),
        ({"to": "canvas", "output": "quiz.ipynb"}, "ending in .zip"),
        ({"to": "nbgrader", "output": "x.zip"}, "reads feedback/"),
    ],
)
def test_wrong_use_of_feedback_is_refused(quiz, options, cause):
    if options["to"] == "moodle":
        hand_in(quiz.root, "ada")
        quiz.hw.grade()
    with pytest.raises(UserError, match=cause):
        quiz.hw.feedback(**options)
