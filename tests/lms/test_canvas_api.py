"""`collect --from canvas` and `publish`, over HTTP."""

import logging
import subprocess

import pytest

from autograder import UserError
from autograder.files import read_tree
from autograder.lms.canvas_api import transport
from tests.lms.canvas_server import TOKEN, Canvas
from tests.lms.quiz import Quiz, signature
from tests.support import command, pokergrade

SETTINGS = """
[canvas]
url = "{}/courses/7"
course_id = 7
[assignments.quiz]
canvas_id = 55
due = 2026-09-24 23:59:00
late_percent_per_day = 10
"""
GRADES = {11: 5, 12: 3, 13: 5.6, 14: 5, 15: 5, 16: "EX", 17: None, 18: 7}


@pytest.fixture
def canvas(monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", f"{TOKEN}\n")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transport, "WAITS", [0] * len(transport.WAITS))
    yield (canvas := Canvas())
    canvas.close()


@pytest.fixture(scope="module")
def first_graded():
    return []


@pytest.fixture
def quiz(tmp_path, tmp_path_factory, canvas, first_graded):
    """Collected and graded. Grading takes a while, so later tests get a copy."""
    quiz = (
        first_graded[0]
        if first_graded
        else Quiz(tmp_path_factory.mktemp("graded"), SETTINGS.format(canvas.url))
    )
    for user, name in enumerate(["Lee, Sam", "Lee, Sam", "Núñez, José", "Red, Rita", "Red, Rob"], 11):
        canvas.enrol(user, name, group=9 if "Red" in name else None)
    canvas.enrol(16, "Ex, Eve", excused=True)
    canvas.enrol(17, "Gone, Gus")
    canvas.enrol(18, "Later, Lu", cached_due_date="2026-09-30T00:00:00Z")
    for user, score, author in ((11, 5, "Sam"), (12, 3, "Namesake"), (15, 5, "Team"), (16, 7, "Eve")):
        canvas.hand_in(user, quiz.work(score, author))
    canvas.hand_in(13, quiz.work(7, "Jose"), "2026-09-26T08:00:00Z", "quiz-1.ipynb")
    canvas.hand_in(18, quiz.work(7, "Lu"), "2026-09-29T08:00:00Z")
    if not first_graded:
        quiz.hw.collect(from_="canvas")
        quiz.hw.grade()
        first_graded.append(quiz)
    (quiz := quiz.copy_to(tmp_path)).settings(SETTINGS.format(canvas.url))
    return quiz


def authors(canvas):
    return {
        user: list(map(signature, canvas.pages(user))) for user in canvas.submissions if canvas.pages(user)
    }


ONCE_EACH = {11: ["Sam"], 12: ["Namesake"], 13: ["Jose"], 14: ["Team"], 15: ["Team"], 18: ["Lu"]}


@pytest.mark.parametrize("upload_status", [303, 201])
def test_there_and_back_with_throttling_and_faults(quiz, canvas, caplog, upload_status):
    caplog.set_level(logging.DEBUG)
    canvas.upload_status = upload_status
    canvas.faults = [("GET .*submissions", status, False) for status in (429, 403, 502, 429)]
    canvas.faults += [("download", "drop", False), ("PUT", 429, False), ("POST /$", 403, False)]
    report = quiz.hw.collect(from_="canvas")
    assert (report.unchanged, report.problems) == (["11", "12", "13", "14", "16", "18"], [])
    assert [person.name for person in report.missing] == ["Gus Gone"]
    assert quiz.results() == {str(user): grade for user, grade in GRADES.items()} | {
        "16": "excused",
        "17": "missing",
    }
    preview = quiz.hw.publish()
    assert "13 (José Núñez): no grade -> 5.6, with feedback" in str(preview)
    assert all(line.startswith("GET") for _, line, _ in canvas.requests)
    assert len(quiz.hw.publish(yes=True).posted) == 6 and not canvas.faults
    assert (canvas.grades(), authors(canvas)) == (GRADES, ONCE_EACH)
    assert not quiz.hw.publish(yes=True).changes
    assert {token for is_store, _, token in canvas.requests if is_store} == {None}
    assert TOKEN[5:] not in caplog.text + quiz.told + str(read_tree(quiz.root))


@pytest.mark.parametrize(
    "fault", [("PUT.*/14", "drop", True), ("PUT.*/14", 500, False), ("/api/v1/files", 400, False)]
)
def test_a_second_run_finishes_without_a_second_comment(quiz, canvas, fault):
    canvas.faults = [fault]
    assert len(quiz.hw.publish(yes=True).posted) == 5
    again = quiz.hw.publish(yes=True)
    assert (len(again.posted), again.held) == (0 if fault[2] else 1, {})
    assert (canvas.grades(), authors(canvas)) == (GRADES, ONCE_EACH)


def test_after_an_interruption_a_grade_that_arrived_is_still_ours(quiz, canvas):
    def interrupt(label, done, total):
        if done == 4:  # Rita's grade has gone to Rob too
            raise KeyboardInterrupt

    quiz.heard.progress = interrupt
    with pytest.raises(KeyboardInterrupt):
        quiz.hw.publish(yes=True)
    del quiz.heard.progress
    quiz.hw.mark("15", "halve", 1, by="ana")
    assert not quiz.hw.publish(yes=True).held
    assert canvas.grades() == GRADES | {14: 6, 15: 6}
    assert authors(canvas) == ONCE_EACH | {14: ["Team", "Team"]}


def test_a_grade_that_someone_changed_stays(quiz, canvas):
    canvas.grade(11, 1)
    canvas.submissions[18] |= {"score": 0, "grader_id": None, "grade_matches_current_submission": False}
    preview = quiz.hw.publish()
    canvas.grade(12, 2)  # while the list is being read
    quiz.hw.adjust("13", 1, "Not in the list.", by="ana")
    assert quiz.hw.publish(preview).posted == ["14", "15", "18"]
    canvas.submissions[15] |= {"score": 4, "entered_score": 4}
    quiz.hw.mark("14", "halve", 2, by="ana")
    result = quiz.hw.publish(yes=True, overwrite="12")
    assert result.held.keys() == {"11", "14", "15"} and "same grade to 15" in result.held["14"]
    assert canvas.grades() == GRADES | {11: 1, 13: 6.6, 15: 4}


def test_unfinished_work_is_held_back(quiz, canvas):
    canvas.hand_in(11, quiz.work(7, "Again"))
    (quiz.root / "submitted/12/quiz/timestamp.txt").write_text("no time")
    quiz.hw.grade()
    (quiz.root / "submitted/13/quiz/notes.txt").write_text("new")
    quiz.hw.adjust("14", 1, "Did more.", by="ana")
    canvas.submissions[18]["excused"] = True
    quiz.hw.excuse("17", "Ill.", by="ana")
    result = quiz.hw.publish(yes=True)
    causes = {"11": "not collected", "12": "open review", "13": "ungraded", "14": "differ", "15": "differ"}
    assert result.held.keys() == {*causes, "18"} and all(causes[one] in result.held[one] for one in causes)
    assert canvas.grades() == dict.fromkeys(GRADES) | {16: "EX", 17: "EX", 18: "EX"}
    canvas.assignment["grade_group_students_individually"] = True
    assert quiz.hw.collect(from_="canvas").replaced == ["11"]
    quiz.hw.grade()
    quiz.hw.resolve("12", by="ana")
    assert not quiz.hw.publish(yes=True).held
    assert canvas.grades() == GRADES | {11: 7, 14: 6, 17: "EX", 18: "EX"}


def test_unmarked_answers_are_held_back(tmp_path, canvas):
    quiz = Quiz(tmp_path, SETTINGS.format(canvas.url), with_written=True)
    canvas.enrol(11, "Lee, Sam")
    canvas.hand_in(11, quiz.work(7, "Sam"))
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    result = quiz.hw.publish(yes=True)
    assert "not marked" in result.held["11"] and "maximum is 7, and ours 10" in str(result)
    assert canvas.grades() == {11: None}


def test_lateness_costs_once(quiz, canvas):
    canvas.late_policy = {"late_submission_deduction_enabled": True, "late_submission_deduction": 10}
    quiz.hw.publish(yes=True)
    assert canvas.submissions[13]["entered_score"] == 7
    assert "its own late policy" in canvas.pages(13)[0] and "penalty" not in canvas.pages(13)[0]
    assert not (again := quiz.hw.publish()).changes and not again.held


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


def test_a_next_page_elsewhere_is_not_asked_for(quiz, canvas):
    canvas.next_host = canvas.store_url
    canvas.requests.clear()
    with pytest.raises(UserError, match="was not Canvas's"):
        quiz.hw.publish(yes=True)
    assert not any(is_store for is_store, *_ in canvas.requests)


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


def test_the_command_asks_first(quiz, canvas):
    pokergrade("collect", "quiz", "--from", "canvas", "--course", quiz.root, expect=0)
    for reply, status, grades in (("", 1, dict.fromkeys(GRADES) | {16: "EX"}), ("y\n", 0, GRADES)):
        done = subprocess.run(
            command("publish", "quiz"), cwd=quiz.root, input=reply, capture_output=True, text=True
        )
        assert "6 to post" in done.stdout and (done.returncode, canvas.grades()) == (status, grades)
    assert "0 to post" in pokergrade("publish", "quiz", "--yes", cwd=quiz.root, expect=0).stdout
