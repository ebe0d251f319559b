"""Extensions, overrides, drafts and the default group, as Moodle's worksheet tells of them."""

import csv
import io

import pytest

from autograder import UserError
from tests.lms.quiz import Quiz
from tests.support import files_in, records

SETTINGS = """
timezone = "America/New_York"
[assignments.quiz]
due = 2026-09-24 23:59:00
late_percent_per_day = 10
"""
TITLES = ["Identifier", "Full name", "Status", "Due date", "Grade"]
TITLES += ["Last modified (submission)", "Last modified (grade)"]
GERMAN = ["ID", "Vollständiger Name", "Status", "Termin", "Bewertung"]
GERMAN += ["Zuletzt geändert (Abgabe)", "Zuletzt geändert (Bewertung)"]
DUE, LATER = "Thursday, 24 September 2026, 11:59 PM", "Wednesday, 30 September 2026, 11:59 PM"
SENT = "Saturday, 26 September 2026, 8:00 AM"  # two days late
SUBMITTED, DRAFT = "Submitted for grading", "Draft (not submitted)"
EXTENDED = f"{SUBMITTED} - Graded - Extension granted until: {LATER}"


def table(*rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def worksheet(status=SUBMITTED, due="", titles=TITLES, others=()):
    return table(titles, ["Participant 71", "Eve Marsh", status, due, "", SENT, "-"], *others)


def download(quiz):
    return {"Eve Marsh_71_assignsubmission_file/quiz.ipynb": quiz.work(7, "Eve")}


def eve(quiz):
    standing = quiz.hw.standings()[0]
    return standing.score, standing.status


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    quiz = Quiz(tmp_path_factory.mktemp("moodle"), SETTINGS)
    quiz.collect(download(quiz), roster=worksheet())
    quiz.hw.grade()
    return quiz


@pytest.fixture
def quiz(graded, tmp_path):
    return graded.copy_to(tmp_path)


@pytest.mark.parametrize(
    ("status", "due", "score"),
    [
        (f"{SUBMITTED} - 1 day 8 hours late", DUE, 5.6),
        (EXTENDED, "", 7),
        (EXTENDED, DUE, 7),
        (EXTENDED.replace(" - ", "\n"), "-", 7),
        (f"{SUBMITTED} - Extension granted until: Wednesday, September 30, 2026, 23:59", "", 7),
        (SUBMITTED, LATER, 7),
        (SUBMITTED, "2026-09-26 08:00", 7),  # on the course's clock
        (SUBMITTED, "2026-09-26 07:59", 6.3),
        (f"{SUBMITTED} - 8 hours late - Extension granted until: 25 September 2026, 11:59 PM", LATER, 6.3),
        (f"{SUBMITTED} - 5 days late", "20 September 2026, 11:59 PM", 5.6),
    ],
)
def test_an_extension_or_an_override_is_the_students_due_date(quiz, status, due, score):
    quiz.collect(roster=worksheet(status, due))
    assert eve(quiz) == (score, "graded")


def test_an_extension_stays_until_a_worksheet_takes_it_back(quiz):
    quiz.collect(roster=worksheet(EXTENDED))
    quiz.collect(download(quiz), roster="First name,Last name,Email address\nEve,Marsh,eve@x.edu\n")
    assert eve(quiz) == (7, "graded")
    quiz.collect(roster=worksheet())
    assert eve(quiz) == (5.6, "graded")


def test_an_extension_costs_nothing_where_the_class_has_no_due_date(quiz):
    quiz.settings("[assignments.quiz]\nlate_percent_per_day = 10")
    quiz.collect(roster=worksheet(due=DUE))
    assert eve(quiz) == (7, "graded")


@pytest.mark.parametrize(
    "roster",
    [
        worksheet("Zur Bewertung abgegeben - Verlängerung bis: Mittwoch, 30. September 2026, 23:59"),
        worksheet("Zur Bewertung abgegeben", "Mittwoch, 30. September 2026, 23:59", GERMAN),
        worksheet(due="01/10/2026 23:59"),
        worksheet(others=[["Participant 72", "Al Ash", f"{SUBMITTED} - 1 min late", "", "", DUE, "-"]]),
    ],
)
def test_no_penalty_is_silent_where_the_due_date_is_in_doubt(quiz, roster):
    quiz.collect(roster=roster)
    assert eve(quiz) == (5.6, "review")
    quiz.settings(f"{SETTINGS}extensions.71 = 2026-09-25")
    assert eve(quiz) == (6.3, "graded")
    quiz.settings(SETTINGS.replace("09-24", "09-27"))
    assert eve(quiz) == (7, "graded")
    quiz.settings(SETTINGS)
    quiz.hw.resolve("71", by="ana")
    assert eve(quiz) == (5.6, "graded")


@pytest.mark.parametrize(
    "status",
    [DRAFT, f"{DRAFT} - Extension granted until: {LATER}", "Brouillon (non remis)", "草稿（未提交）"],
)
def test_a_draft_needs_a_person_until_it_is_downloaded_as_submitted(quiz, status):
    quiz.collect(download(quiz), roster=worksheet(status))
    assert eve(quiz)[1] == "review"
    quiz.collect(download(quiz))
    quiz.collect(roster=worksheet())
    assert eve(quiz)[1] == "review"
    quiz.collect(download(quiz), roster=worksheet())
    assert eve(quiz)[1] == "graded"


def test_a_members_draft_does_not_push_out_what_the_group_submitted(quiz):
    draft = ["Participant 72", "Al Ash", DRAFT, "", "", LATER, "-"]
    files = download(quiz) | {"Al Ash_72_assignsubmission_file/quiz.ipynb": quiz.work(3, "Al")}
    quiz.collect(files, roster=worksheet(others=[draft]), groups="ID,Group\n71,Red\n72,Red\n")
    assert [(one.score, one.status) for one in quiz.hw.standings()] == [(5.6, "graded")] * 2


def test_export_does_not_pass_over_what_a_fresh_worksheet_tells(quiz):
    assert "only a draft" in quiz.hw.export("csv", quiz.file("new.csv", worksheet(DRAFT))).warnings[0]
    fresh = quiz.file("new.csv", worksheet(EXTENDED))
    with pytest.raises(UserError, match="pokergrade collect quiz --roster"):
        quiz.hw.export("moodle-worksheet", fresh)
    quiz.hw.collect(roster=fresh)
    assert records(quiz.hw.export("moodle-worksheet", fresh))[0]["Grade"] == "7"


def teams(*members):
    rows = [[f"Participant {n}", f"Sam No{n}", status, team, "", SENT, "-"] for n, team, status in members]
    return table([title.replace("Due date", "Group") for title in TITLES], *rows)


def test_a_team_shares_an_extension_and_a_draft(tmp_path):
    quiz = Quiz(tmp_path, SETTINGS)
    files = {f"{team}_assignsubmission_file/quiz.ipynb": quiz.work(7, "X") for team in ("Red_3", "Blue_9")}
    quiz.collect(files, roster=teams((1, "Red", SUBMITTED), (2, "Red", EXTENDED), (3, "Blue", DRAFT)))
    standings = [(one.score, one.status) for one in quiz.hw.grade()]
    assert standings == [(7, "graded"), (7, "graded"), (5.6, "review")]
    quiz.hw.feedback(to="moodle")
    assert "An older one gives the page of Red to the student" in quiz.told


@pytest.mark.parametrize(("default", "joint"), [("Default group", "/"), ("Standardgruppe", "_")])
def test_work_of_students_in_no_team(tmp_path, default, joint):
    quiz = Quiz(tmp_path)
    files = {"Red_9_assignsubmission_file/quiz.ipynb": quiz.work(7, "Red")}
    files[f"{default}_assignsubmission_file{joint}quiz.ipynb"] = quiz.work(5, "Alone")
    members = [(1, "Red", SUBMITTED), (2, default, SUBMITTED)]
    assert not quiz.collect(files, roster=teams(*members)).problems
    assert [(one.score, one.status) for one in quiz.hw.grade()] == [(7, "graded"), (5, "graded")]
    feedback = quiz.hw.feedback(to="moodle")
    assert list(files_in(feedback.archive)) == ["Red_9_assignsubmission_file_/quiz.html"]
    assert feedback.unreached == ["2"] and "older" not in quiz.told

    quiz.collect(roster=teams(*members, (3, default, SUBMITTED)))
    assert [one.status for one in quiz.hw.standings()] == ["graded", "review", "review"]
    quiz.collect(groups=f"ID,Group\n1,Red\n3,{default}\n")
    assert quiz.results() == {"1": 7, "2": "missing", "3": 5}
    assert not any(one.needs_person for one in quiz.hw.standings())


def test_a_draft_stays_one_when_its_sender_is_removed(tmp_path):
    quiz, teammate = Quiz(tmp_path), ["Participant 72", "Bo Lee", "No submission", "", "", "-", "-"]
    roster, groups = worksheet(DRAFT, others=[teammate]), "Name,Group\nEve Marsh,Red\nBo Lee,Red\n"
    quiz.collect(download(quiz), roster=roster, groups=groups)
    quiz.course.remove("71", yes=True)
    assert [note.code for note in quiz.hw.grade()[0].notes if note.is_open] == ["draft"]


@pytest.mark.parametrize(("status", "is_told"), [(SUBMITTED, True), (f"{SUBMITTED} - 1 day late", False)])
def test_staff_are_told_where_the_whole_class_seems_to_have_a_later_date(tmp_path, status, is_told):
    (quiz := Quiz(tmp_path, SETTINGS)).collect(download(quiz), roster=worksheet(status))
    assert ("If the due date was moved in Moodle" in quiz.told) == is_told
