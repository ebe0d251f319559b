"""`publish`, over HTTP."""

import logging
import subprocess

import pytest

from autograder import UserError
from autograder.files import read_tree
from tests.lms.canvas.quiz_class import GRADES, ONCE_EACH, SETTINGS, authors
from tests.lms.canvas.server import TOKEN
from tests.lms.quiz import Quiz, signature
from tests.marking.rubrics import change_item
from tests.support import command, pokergrade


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
        with quiz.hw.marking().session() as session:
            change_item(session, "why", None, text, 2, "ana")
        with quiz.hw.marking().session() as session:
            why = session.questions["why"]
            why.save("11", why.group_of("11").version, [why.rubric()[-1].id], None, "", "ana", False)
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


def test_a_student_whose_extension_still_runs_is_held_back(quiz, canvas):
    canvas.overrides[11] = "2999-01-01T00:00:00Z"
    assert list(quiz.hw.publish(yes=True).held) == ["11"]
    assert canvas.grades()[11] is None and not canvas.pages(11)
    del canvas.overrides[11]
    assert quiz.hw.publish(yes=True).posted == ["11"]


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


def test_a_moderated_assignment_is_refused_until_its_grades_are_released(quiz, canvas):
    canvas.assignment |= {"moderated_grading": True, "grades_published": False}
    with pytest.raises(UserError, match="is moderated"):
        quiz.hw.publish(yes=True)
    assert not authors(canvas)
    canvas.assignment["grades_published"] = True
    quiz.hw.publish(yes=True)
    assert canvas.grades() == GRADES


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


def test_the_command_asks_first(quiz, canvas):
    pokergrade("collect", "quiz", "--from", "canvas", "--course", quiz.root, expect=0)
    for reply, status, grades in (("", 1, dict.fromkeys(GRADES) | {16: "EX"}), ("y\n", 0, GRADES)):
        done = subprocess.run(
            command("publish", "quiz"), cwd=quiz.root, input=reply, capture_output=True, text=True
        )
        assert "6 to post" in done.stdout and (done.returncode, canvas.grades()) == (status, grades)
    assert "0 to post" in pokergrade("publish", "quiz", "--yes", cwd=quiz.root, expect=0).stdout
