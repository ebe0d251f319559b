"""The instructor's routes, without a browser: who may use them, and what they refuse."""

import http.client
import io
import json
import re
import time
from urllib.parse import urlsplit

import pytest

from autograder import Course, UserError
from autograder.course import CourseFolder
from autograder.marking.answer_groups import alias_of
from autograder.web.app import SiteApp
from autograder.web.serving import SiteServer
from tests.lms.helpers import zipped
from tests.marking import editing
from tests.support import (
    QUIZ_ANSWERS,
    by_student,
    hand_in,
    handout,
    make_course,
    quiz_cells,
    records,
)
from tests.web.browsing import Server
from tests.web.clients import Person, site

QUIZ = "/teach/a/quiz/"


@pytest.fixture
def app(course):
    return site(course)


@pytest.fixture
def ana(app, course):
    return Person(app, course, "ana", is_instructor=True)


def files_of(course):
    return {
        path: path.read_bytes() for path in course.rglob("*") if path.is_file() and path.suffix != ".lock"
    }


def link(page, words):
    return page.find("a", string=re.compile(words))["href"]


# Who may do what.


def test_a_markers_link_is_refused_on_every_route_that_mark_does_not_have(app, course):
    bo, namesake = Person(app, course, "bo"), Person(app, course, "ana")
    ana = Person(app, course, "ana", is_instructor=True)
    marking = {rule.rule for rule in SiteApp(Course(course)).url_map.iter_rules()}
    rules = [rule for rule in app.url_map.iter_rules() if rule.rule not in marking]
    rules = [rule for rule in rules if not rule.endpoint.startswith(("learning.", "lti."))]  # tested apart
    assert len(rules) > 30
    before = files_of(course)
    for rule in rules:
        path = rule.rule.replace("<assignment>", "quiz").replace("<alias>", alias_of("quiz", "ada"))
        for person in (bo, namesake):
            reply = person.post(path) if "POST" in rule.methods else person.get(path)
            assert reply.status_code == 403 and "for the instructor" in reply.text, path
        assert app.test_client().open(path, method=min(rule.methods & {"GET", "POST"})).status_code == 403
    assert files_of(course) == before
    for rule in rules:
        if "GET" in rule.methods:
            path = rule.rule.replace("<assignment>", "quiz").replace("<alias>", alias_of("quiz", "ada"))
            assert ana.get(path).status_code in (200, 400, 404, 409), path


def test_under_mark_an_instructors_link_is_a_markers(course):
    ana = Person(SiteApp(Course(course)), course, "ana", is_instructor=True)
    assert "What is left to do" in ana.text("/") and ana.get("/teach/").status_code == 404


def test_a_marker_cannot_undo_an_excusal_nor_the_undoing_of_one(app, ana, course):
    bo = Person(app, course, "bo")
    (quiz := Course(course).assignment("quiz")).excuse("cy", "Ill.")
    for status in ("graded", "excused"):
        act = quiz.log()[-1].act
        assert not bo.page("/a/quiz/history").select("main form") and "Ill." not in bo.text("/a/quiz/history")
        assert bo.post("/a/quiz/undo", act=act).status_code == 403
        assert ana.post("/a/quiz/undo", act=act).status_code == 200
        assert by_student(quiz.standings())["cy"].status == status


def test_revoking_a_marker_of_the_same_name_leaves_the_instructor_in(app, ana, course):
    marker = Person(app, course, "ana")
    ana.post("/teach/markers/revoke", name="ana", confirmed="revoke")
    assert (marker.get("/").status_code, ana.get("/").status_code) == (403, 200)
    Course(course).markers().revoke("ana", as_instructor=True)
    assert ana.get("/").status_code == 403


def test_only_an_instructor_may_send_a_large_body(course):
    def status(link):
        address = urlsplit(link)
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        headers = {
            "Cookie": f"pokergrade-{address.port}={link.rpartition('=')[2]}",
            "Content-Type": "multipart/form-data; boundary=x",
            "Content-Length": "5000000",
        }
        try:
            connection.request("POST", f"{QUIZ}collect", b"x" * 5_000_000, headers)
            return connection.getresponse().status
        except OSError:  # The server hung up before the body had gone.
            return 400
        finally:
            connection.close()

    with Server(course, "serve") as server:
        # The instructor's is read whole, and then lacks the page's proof.
        assert [status(server.link), status(Course(course).markers().invite("bo"))] == [403, 400]


# Behind a proxy.


@pytest.mark.parametrize("is_stripped", [True, False])
def test_behind_a_proxy_all_addresses_are_the_public_ones(course, is_stripped):
    client = site(course, url="https://grades.example.edu/poker").test_client(use_cookies=False)
    prefix = "" if is_stripped else "/poker"
    token = Course(course).markers().invite("ana", "x", as_instructor=True).partition("=")[2]
    reply = client.get(f"{prefix}/?token={token}", headers={"X-Forwarded-Host": "other.example"})
    assert reply.location == "https://grades.example.edu/poker/"
    assert "Secure" in reply.headers["Set-Cookie"] and "Path=/poker" in reply.headers["Set-Cookie"]

    headers = {"Cookie": reply.headers["Set-Cookie"].partition(";")[0]}
    page = client.get(f"{prefix}/teach/markers", headers=headers).text
    assert all(target.startswith("/poker/") for target in re.findall('(?:href|src|action)="(.*?)"', page))
    headers["X-Proof"] = re.search('data-proof="(.*?)"', page)[1]
    for origin, status in (("http://localhost", 403), ("https://grades.example.edu", 200)):
        sent = client.post(
            f"{prefix}/teach/markers", data={"name": "bo"}, headers=headers | {"Origin": origin}
        )
        assert sent.status_code == status
    assert Course(course).markers().links()["bo"].startswith("https://grades.example.edu/poker/?token=")


@pytest.mark.parametrize(
    "url", ["grades.example.edu", "http://grades.example.edu", "https://a.edu:x", "https://a/?b"]
)
def test_an_address_that_is_unsafe_or_incomplete_is_refused(url):
    with pytest.raises(UserError, match="public address|in the clear"):
        SiteServer("127.0.0.1", 0, None, None, url)


# Steps.


def test_a_step_that_fails_says_why_and_keeps_no_upload(ana, course):
    ana.finish(f"{QUIZ}collect", work=(io.BytesIO(b"PK, but cut"), "../../my <b>work.zip"))
    text = ana.text(QUIZ)
    assert "Collecting failed" in text and "work.zip" in text and "incoming-" not in text
    assert not list(course.glob(".pokergrade_cache/site/quiz/incoming-*"))
    assert "Choose a file" in ana.post(f"{QUIZ}collect", work=(io.BytesIO(), "")).json["error"]

    editing.edit(course, "total", "### BEGIN SOLUTION\ntotal = 0\n### END SOLUTION")
    ana.finish(f"{QUIZ}release")
    text = ana.text(QUIZ)
    assert "Releasing failed" in text and "fails test_total" in text and "Download" not in text


def test_one_step_runs_at_a_time_and_can_be_stopped_and_run_again(ana, course):
    for number in range(4):
        hand_in(course, f"slow{number}", total="import time\ntime.sleep(0.5)\ntotal = 465")
    ana.post(f"{QUIZ}grade")
    assert "Another step of quiz is running" in ana.post(f"{QUIZ}similar").json["error"]
    while ana.get(f"{QUIZ}progress").json["total"] != 4:
        time.sleep(0.02)
    ana.finish(f"{QUIZ}stop")
    assert "Grading was cut short" in ana.text(QUIZ) and "to grade" in ana.text("/")
    ana.finish(f"{QUIZ}again", kind="grade")
    assert "to grade" not in ana.text("/") and ana.post(f"{QUIZ}again", kind="grade").status_code == 409


def test_a_handout_is_outdated_by_a_new_due_date_and_not_by_an_extension(tmp_path):
    course = make_course(tmp_path)
    ana = Person(site(course), course, "ana", is_instructor=True)
    ana.finish(f"{QUIZ}release", single="on")
    assert (
        ana.get(link(ana.page(QUIZ), "Download quiz.ipynb")).data
        == (course / "release/quiz.ipynb").read_bytes()
    )
    assert ana.get(f"{QUIZ}handout?name=../course.toml").status_code == 404
    ana.post(f"{QUIZ}extension", student="ada@example.edu", until="2099-03-01T12:00")
    assert "Collect the work" in ana.text("/")
    ana.submit(f"{QUIZ}dates", "#dates form", {"assignments.quiz.due": "2099-02-01T12:00"})
    assert "Release it again" in ana.text("/")


def test_similar_work_links_to_both_notebooks(ana, course):
    essay = "Each further sample adds less to what is known, so the average wanders ever less. "
    own = """def halve(number):
    # a quirky remark
    wobble = [number * 0.25 for quarter in 'ab']
    return sum(wobble)"""
    for student in ("gus", "hal"):
        hand_in(
            course, student, halve=own, why=essay + "That is why my laptop would melt long before it ends."
        )
    ana.finish(f"{QUIZ}grade")
    ana.finish(f"{QUIZ}similar")
    pair = ana.page("/a/quiz/similar").select_one(".pair")
    for student in ("gus", "hal"):
        assert f"The notebook of {student}" in ana.text(link(pair, student))
    assert 'href="../feedback/gus/quiz/quiz.html"' in (course / "reports/quiz-similar.html").read_text()


def test_a_copy_that_was_cut_short_is_not_put_over_a_later_attempt(tmp_path):
    course = make_course(tmp_path / "course")
    quiz, download = Course(course).assignment("quiz"), tmp_path / "all.zip"
    download.write_bytes(zipped({"ada_1_7_quiz.ipynb": "{"}))
    quiz.collect(download)
    ana = Person(site(course), course, "ana", is_instructor=True)
    blank = io.BytesIO(json.dumps(handout(course, "quiz")).encode())
    with CourseFolder.open(course).locked(print):  # so that it is stopped before it has graded
        ana.post(f"{QUIZ}students/{alias_of('quiz', '1')}/work", work=(blank, "quiz.ipynb"))
        ana.post(f"{QUIZ}stop")
    ana.finish(f"{QUIZ}stop")

    download.write_bytes(zipped({"ada_1_8_quiz.ipynb": json.dumps(handout(course, "quiz", QUIZ_ANSWERS))}))
    quiz.collect(download)
    ana.finish(f"{QUIZ}again", kind="replace")
    assert "Another attempt of theirs" in ana.text(f"{QUIZ}students/{alias_of('quiz', '1')}")
    assert [one.score for one in quiz.grade(jobs=1)] == [7]


# The way back.


def test_no_download_has_grades_or_feedback_that_have_changed_since_the_page(ana, course):
    ana.finish(f"{QUIZ}return/feedback", to="")
    page = ana.page(f"{QUIZ}return/")
    grades, feedback = link(page, "Download the grades"), link(page, "Download the feedback")
    assert len(records(ana.get(grades).text)) == 6 and ana.get(feedback).data.startswith(b"PK")

    Course(course).assignment("quiz").mark("cy", "why", 1)
    assert (ana.get(grades).status_code, ana.get(feedback).status_code) == (409, 409)
    assert "Pack it again" in ana.text(f"{QUIZ}return/")

    ana.finish(f"{QUIZ}return/feedback", to="")
    editing.edit(course, "asked", "In other words.")
    ana.finish(f"{QUIZ}grade")
    assert ana.get(feedback).status_code == 409


def test_the_pages_tell_of_no_roster_of_missing_work_and_of_what_lateness_goes_by(tmp_path):
    settings = "[assignments.quiz]\ndue = 2026-01-01\nlate_percent_per_day = 10"
    course = make_course(tmp_path / "course", quiz_cells()[:-1], settings)
    ana = Person(site(course), course, "ana", is_instructor=True)
    download = zipped({"ada_1_7_quiz.ipynb": json.dumps(handout(course, "quiz"))})
    ana.finish(f"{QUIZ}collect", work=(io.BytesIO(download), "all.zip"))
    assert "has no roster yet" in ana.text(QUIZ)
    roster = b'Student,ID,Section,quiz (5)\n"Lee, Ada",1,A,\n"Ray, Bo",2,A,\n'
    ana.finish(f"{QUIZ}collect", roster=(io.BytesIO(roster), "roster.csv"))
    ana.finish(f"{QUIZ}grade")
    assert "has no roster yet" not in ana.text(QUIZ)

    text = ana.text(f"{QUIZ}return/")
    assert "Nothing was handed in by Bo Ray (2)" in text and "Canvas's zip has no times" in text
    totals = ana.text("/teach/totals")
    assert "quizof 7" in totals and "Bo Ray 2 missing 0%" in totals


# Settings.


def test_a_form_writes_only_what_was_changed_and_overwrites_no_other_change(ana, course):
    path = course / "course.toml"
    path.write_text("[assignments.quiz]\ndue = 2027-02-01  # all day\n")
    ana.submit(f"{QUIZ}dates", "#dates form", {"assignments.quiz.late_percent_per_day": "2,5"})
    assert path.read_text() == "[assignments.quiz]\ndue = 2027-02-01  # all day\nlate_percent_per_day = 2.5\n"

    stale = {"assignments.quiz.due": "2027-03-01T12:00", "was:assignments.quiz.due": "2027-01-01T12:00"}
    assert "changed meanwhile" in ana.post(f"{QUIZ}dates", stale).json["error"]
    for field, text, told in [
        ("due", "0027-02-01T12:00", "all four digits"),
        ("closes", "2027-01-01T12:00", "before it is `due`"),
        ("grace_minutes", "ten", "Minutes of grace: 'ten' is not a number"),
    ]:
        assert (
            told
            in ana.submit(f"{QUIZ}dates", "#dates form", {f"assignments.quiz.{field}": text}).json["error"]
        )


def test_an_extension_replaces_the_students_other_and_must_be_later_than_the_due_date(ana, course):
    (course / "course.toml").write_text("[assignments.quiz]\ndue = 2027-02-01\nextensions.ADA = 2027-02-09\n")
    assert (
        "must end after"
        in ana.post(f"{QUIZ}extension", student="ada", until="2027-01-05T12:00").json["error"]
    )
    assert (
        "No student" in ana.post(f"{QUIZ}extension", student="adda", until="2027-02-05T12:00").json["error"]
    )
    ana.post(f"{QUIZ}extension", student="ada", until="2027-02-05T12:00")
    assert [until.day for until in Course(course).settings().of("quiz").extensions.values()] == [5]
    ana.post(f"{QUIZ}extension", student="ada", remove="")
    assert Course(course).settings().of("quiz").extensions == {}


def test_a_stock_nbgrader_course_gets_a_settings_file_only_after_asking(tmp_path):
    course = make_course(tmp_path, settings=None)
    ana = Person(site(course), course, "ana", is_instructor=True)
    change = {"timezone": "Europe/Oslo"}
    question = ana.submit("/teach/settings", "main form", change).json["ask"]
    assert not (course / "course.toml").exists()
    ana.submit("/teach/settings", "main form", change | {"confirmed": question["key"]})
    assert Course(course).settings().timezone == "Europe/Oslo"
