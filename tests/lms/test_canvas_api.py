"""`collect --from canvas` and `publish`, over HTTP."""

import logging
import subprocess

import pytest

from autograder import UserError
from autograder.files import read_tree
from autograder.lms.canvas.api import transport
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
    canvas.enrol(18, "Later, Lu")
    canvas.overrides[18] = "2026-09-30T00:00:00Z"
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


def test_other_rubric_items_for_the_same_score_replace_the_feedback(tmp_path, canvas):
    quiz = Quiz(tmp_path, SETTINGS.format(canvas.url), with_written=True)
    canvas.enrol(11, "Lee, Sam")
    canvas.hand_in(11, quiz.work(7, "Sam"))
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    for text in ("Names the law.", "Gives an example."):
        with quiz.hw.marking().sitting() as sitting:
            sitting.change_item("why", None, text, 2, "ana")
        with quiz.hw.marking().sitting() as sitting:
            why = sitting.questions["why"]
            why.save("11", why.pile("11").version, [why.rubric()[-1].id], None, "", "ana", False)
        assert quiz.hw.publish(yes=True).posted == ["11"]
        assert canvas.grades() == {11: 9} and text in canvas.pages(11)[-1]
    quiz.hw.grade(force=True)
    assert not quiz.hw.publish().changes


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


def test_an_extension_shows_through_a_zip_and_a_table_of_times(tmp_path, canvas):
    quiz = Quiz(tmp_path, SETTINGS.format(canvas.url))
    for user, day in ((11, 25), (12, 26)):
        canvas.enrol(user, f"No{user}, Sam")
        canvas.hand_in(user, quiz.work(7, "Sam"), f"2026-09-{day}T08:00:00Z")
    canvas.overrides[12] = "2026-09-30T00:00:00Z"
    files = dict.fromkeys(["sam_LATE_11_1000_quiz.ipynb", "sam_12_1002_quiz.ipynb"], quiz.work(7, "Sam"))
    quiz.collect(files, times="ID,Time\n11,2026-09-25 08:00Z\n12,2026-09-26 08:00Z\n")
    assert [one.status for one in quiz.hw.grade()] == ["graded", "review"]
    quiz.hw.publish(yes=True)
    assert canvas.grades() == {11: 6.3, 12: 7}


def test_an_extension_that_is_taken_back_no_longer_counts(quiz, canvas):
    quiz.hw.publish(yes=True)
    del canvas.overrides[18]
    assert quiz.hw.publish(yes=True).posted == ["18"]
    assert canvas.grades()[18] == 3.5


@pytest.mark.parametrize(("newcomer", "cause"), [(11, "same grade to 11"), (12, "differ"), (17, "no work")])
def test_a_grade_does_not_spread_to_someone_who_joined_the_group_later(quiz, canvas, newcomer, cause):
    canvas.grade(11, 1)
    canvas.group_of[newcomer] = 9
    result = quiz.hw.publish(yes=True)
    assert cause in result.held["14"] and cause in result.held["15"]
    assert canvas.grades() == GRADES | dict.fromkeys([newcomer, 14, 15]) | {11: 1}


def test_a_grade_does_not_spread_to_a_member_whom_canvas_does_not_list(quiz, canvas):
    canvas.enrol(19, "Idle, Ida", group=9, score=2)
    canvas.inactive.add(19)
    assert "user 19" in quiz.hw.publish(yes=True).held["14"]
    assert canvas.grades()[19] == 2


def test_a_member_whose_excusal_is_held_back_keeps_their_grade(quiz, canvas):
    canvas.submissions[15] |= {"score": 2, "entered_score": 2, "grader_id": 1}
    quiz.hw.excuse("15", "Ill.", by="ana")
    assert quiz.hw.publish(yes=True).held.keys() == {"14", "15"}
    assert canvas.grades() == GRADES | {14: None, 15: 2}


def test_lifting_a_members_excusal_does_not_change_the_groups_grade(quiz, canvas):
    quiz.hw.excuse("15", "Ill.", by="ana")
    quiz.hw.publish(yes=True)
    quiz.hw.excuse("15", "Well again.", undo=True, by="ana")
    quiz.hw.adjust("15", -2, "Did less.", by="ana")
    assert "differ" in quiz.hw.publish(yes=True).held["15"]
    assert canvas.grades() == GRADES | {15: "EX"}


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


def test_a_member_who_left_gets_a_grade_of_their_own(quiz, canvas):
    del canvas.group_of[15]
    quiz.hw.adjust("15", -2, "Left early.", by="ana")
    assert not quiz.hw.publish(yes=True).held
    assert canvas.grades() == GRADES | {15: 3}


def test_publishing_stops_when_a_grade_reaches_someone_unforeseen(quiz, canvas):
    quiz.heard.progress = lambda *_: canvas.group_of.update({17: 9})
    assert quiz.hw.publish(yes=True).posted == ["11", "12", "13"]
    assert "also gave 5 to user 17" in quiz.told and canvas.grades()[18] is None


@pytest.mark.parametrize("is_old", [False, True])
def test_points_are_not_taken_for_the_name_of_a_grade(quiz, canvas, is_old):
    canvas.assignment["grading_type"], canvas.scheme, canvas.is_old = "gpa_scale", {"7": 0.74}, is_old
    result = quiz.hw.publish(yes=True)
    assert canvas.grades()[18] == (5.18 if is_old else 7)
    assert ("18" not in result.posted) == ("turned 7 into 5.18" in quiz.told) == is_old


def test_an_older_server_gives_each_member_their_own_page(quiz, canvas):
    canvas.is_old = True
    quiz.hw.publish(yes=True)
    assert (canvas.grades(), authors(canvas)) == (GRADES, ONCE_EACH)
    assert "Rob Red" in canvas.pages(15)[0]


def test_feedback_goes_under_the_attempt_that_was_graded(quiz, canvas):
    quiz.hw.publish(yes=True)
    canvas.hand_in(11, quiz.work(7, "Again"), "2026-09-24T13:00:00Z")
    quiz.hw.collect(from_="canvas")
    quiz.hw.grade()
    assert quiz.hw.publish(yes=True).posted == ["11"]
    assert [list(map(signature, canvas.pages(11, attempt))) for attempt in (1, 2)] == [["Sam"], ["Again"]]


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


def test_a_moderated_assignment_is_refused_until_its_grades_are_released(quiz, canvas):
    canvas.assignment |= {"moderated_grading": True, "grades_published": False}
    with pytest.raises(UserError, match="is moderated"):
        quiz.hw.publish(yes=True)
    assert not authors(canvas)
    canvas.assignment["grades_published"] = True
    quiz.hw.publish(yes=True)
    assert canvas.grades() == GRADES


def test_the_test_student_is_no_part_of_the_class_in_any_language(quiz, canvas):
    canvas.enrol(99, "Testteilnehmer")
    canvas.test_students.add(99)
    assert [person.id for person in quiz.hw.collect(from_="canvas").missing] == ["17"]
    canvas.hand_in(99, quiz.work(7, "Teacher"))
    assert not quiz.hw.publish().held
    assert not quiz.hw.collect(from_="canvas").new


def test_a_grade_that_was_never_sent_is_not_recorded_as_ours(quiz, canvas):
    canvas.grade(18, 1)
    canvas.faults = [("comments/files", 500, False)] * 5
    assert not quiz.hw.publish(yes=True, overwrite="18").posted
    assert "someone gave 1" in quiz.hw.publish(yes=True).held["18"]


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
