"""`collect --from canvas`, over HTTP."""

import pytest

from autograder import UserError
from tests.lms.canvas.quiz_class import GRADES, SETTINGS
from tests.lms.canvas.server import TOKEN
from tests.lms.quiz import Quiz, signature


def test_a_file_that_fails_costs_only_itself_and_replaces_nothing(quiz, canvas):
    canvas.hand_in(11, quiz.work(7, "Again"))
    canvas.hand_in(12, quiz.work(7, "Again"))
    canvas.submissions[11]["attachments"][0]["size"] += 1
    canvas.submissions[17]["submitted_at"] = "2026-09-24T12:00:00Z"
    report = quiz.hw.collect(from_="canvas")
    assert report.replaced == ["12"] and quiz.results()["11"] == 5
    assert (
        "11: not collected" in report.problems[0] and "17 (Gone, Gus) handed in no file" in report.problems[1]
    )


@pytest.mark.parametrize(
    ("base", "overrides", "score"),
    [
        ("2026-09-24T23:59:00Z", {13: "2026-09-27T00:00:00Z"}, 7),
        ("2026-09-24T23:59:00Z", {13: "2026-09-25T12:00:00Z"}, 6.3),
        ("2026-09-24T23:59:00Z", {13: None}, 7),
        ("2026-09-24T23:59:00Z", {13: "2026-09-20T00:00:00Z", 12: None}, 5.6),
        (None, {13: "2026-09-27T00:00:00Z"}, 7),
        (None, {}, 5.6),
        ("2026-09-27T00:00:00Z", {}, 7),
    ],
)
@pytest.mark.parametrize("collects_again", [True, False])
def test_a_students_own_due_date_counts(quiz, canvas, base, overrides, score, collects_again):
    canvas.assignment["due_at"] = base
    canvas.overrides |= overrides
    if collects_again:
        quiz.hw.collect(from_="canvas")
        quiz.hw.grade()
        assert quiz.results()["13"] == score
        assert ("later than `due`" in quiz.told) == (base == "2026-09-27T00:00:00Z")
    quiz.hw.publish(yes=True)
    assert canvas.grades() == GRADES | {13: score}


def test_work_stays_with_those_who_handed_it_in_when_a_member_moves(quiz, canvas):
    canvas.enrol(19, "Blue, Bea", group=8)
    canvas.hand_in(19, quiz.work(3, "Bea"), "2026-09-24T20:00:00Z")
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    quiz.hw.publish(yes=True)
    canvas.group_of[15] = 8
    canvas.submissions[15]["group"] = canvas.submissions[19]["group"]  # as after a comment
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    assert [quiz.results()[one] for one in ("14", "15", "19")] == [5, 5, 3]
    assert not (result := quiz.hw.publish(yes=True)).held and not result.changes


@pytest.mark.parametrize(("when", "name"), [("2026-10-09", "quiz.ipynb"), ("2026-09-24", "essay.pdf")])
def test_an_earlier_attempt_is_fetched_when_the_latest_cannot_count(quiz, canvas, when, name):
    quiz.settings(SETTINGS.format(canvas.url) + "closes = 2026-10-01")
    canvas.hand_in(17, quiz.work(3, "First"), "2026-09-23T10:00:00Z")
    canvas.hand_in(17, quiz.work(5, "Second"), "2026-09-23T11:00:00Z")
    canvas.hand_in(17, quiz.work(7, "Third"), f"{when}T12:00:00Z", name)
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    assert not quiz.hw.publish(yes=True).held
    assert canvas.grades()[17] == 5 and list(map(signature, canvas.pages(17, attempt=2))) == ["Second"]


def test_the_test_student_is_no_part_of_the_class_in_any_language(quiz, canvas):
    canvas.enrol(99, "Testteilnehmer")
    canvas.test_students.add(99)
    assert [person.id for person in quiz.hw.collect(from_="canvas").missing] == ["17"]
    canvas.hand_in(99, quiz.work(7, "Teacher"))
    assert not quiz.hw.publish().held
    assert not quiz.hw.collect(from_="canvas").new


@pytest.mark.parametrize(
    ("token", "old", "new", "cause"),
    [
        ("wrong", "", "", "refused the token"),
        ("two\nlines", "", "", "nothing else, in the environment"),
        (TOKEN, "canvas_id = 55", "", "needs `url`"),
        (TOKEN, "55", "56", "assignment 56 of course 7 failed: Canvas has no such thing"),
        (TOKEN, "http://", "ftp://", "must be Canvas's address"),
        (TOKEN, "course_id", "course", "may hold: url, course_id"),
    ],
)
def test_a_wrong_setting_is_named(quiz, canvas, monkeypatch, token, old, new, cause):
    monkeypatch.setenv("CANVAS_TOKEN", token)
    settings = SETTINGS.replace(old.replace("http://", "{}"), new.replace("ftp://", "ftp{}"))
    quiz.settings(settings.format(canvas.url))
    with pytest.raises(UserError, match=cause) as raised:
        quiz.hw.collect(from_="canvas")
    assert token not in str(raised.value)


@pytest.mark.parametrize("hands_in_alone", [True, False])
def test_a_group_keeps_its_marks_when_the_member_whose_folder_counted_leaves(
    tmp_path, canvas, hands_in_alone
):
    quiz = Quiz(tmp_path, SETTINGS.format(canvas.url))
    for user in (11, 12, 13):
        canvas.enrol(user, f"No{user}, Sam", group=9)
    canvas.hand_in(12, quiz.work(5, "Team"))
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    quiz.hw.mark("12", "halve", 1.5, "Near enough.")

    del canvas.group_of[11]
    if hands_in_alone:
        canvas.hand_in(11, quiz.work(3, "Sam"))
    else:
        canvas.inactive.add(11)
    quiz.hw.collect(from_="canvas")
    stayed = quiz.hw.grade(["12", "13"])
    assert [(one.score, one.status) for one in stayed] == [(6.5, "graded")] * 2
    assert "Near enough." in quiz.page("13")
