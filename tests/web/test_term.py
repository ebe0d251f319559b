"""A whole term in a real browser, with no command but `serve`."""

import json
import random

import pytest
from playwright.sync_api import expect

from autograder import Course
from tests.lms.helpers import zipped
from tests.marking.course import SCHEME
from tests.support import (
    QUIZ_ANSWERS,
    files_in,
    given,
    hand_in,
    make_course,
    quiz_cells,
    records,
    written,
)
from tests.web.browsing import Server, button, follow, press, push, unlabelled

pytestmark = pytest.mark.slow

SETTINGS = """\
format = 1  # Keep this.

# The first week.
[assignments.quiz]
weight = 1  # It is short.
"""
ROSTER = """\
Student,ID,Section,Quiz (5521)
Points Possible,,,10
"Quill, Ada",11,A,
"Okafor, Ben",12,A,
"Park, Cy",13,A,
"Rao, Dee",14,A,
"Gone, Eve",15,A,
"""


def download(page, name):
    page.get_by_role("link", name=name).focus()
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    return started.value.path().read_bytes()


def run_step(page, name, section, outcome):
    push(page, name, page.locator(section))
    expect(page.locator(f"{section} .outcome").last).to_contain_text(outcome, timeout=90_000)
    page.wait_for_load_state()
    assert unlabelled(page) == []


def next_step(page):
    row = follow(page, "Assignments").locator("tr", has_text="quiz")
    return row.locator("td").last.inner_text()


def filled_in(handout, **changes):
    notebook = json.loads(handout)
    for cell in notebook["cells"]:
        cell["source"] = (QUIZ_ANSWERS | changes).get(cell["id"], cell["source"])
    return json.dumps(notebook).encode()


def as_file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_a_class_goes_from_release_to_upload(tmp_path, visit):
    asking = given("asking", "**Question 4: settling down (3 points).** Why does it settle?", "markdown")
    course = make_course(
        tmp_path / "course", [*quiz_cells()[:-1], asking, written("why", 3, SCHEME)], SETTINGS
    )
    with Server(course, "serve") as server:
        page = visit(server.link)
        assert next_step(page) == "Release the hand-out"
        follow(page, "Set a date").get_by_label("Due").fill("2026-09-24T23:59")
        page.get_by_label("Penalty for each late day").fill("10")
        push(page, "Save the dates")
        assert unlabelled(page) == []

        follow(page, "quiz")
        run_step(page, "Check the tests", "#release", "passed")
        run_step(page, "Release", "#release", "ready")
        handout = files_in(download(page, "Download quiz.zip"))["quiz/quiz.ipynb"]
        assert b"2 * x" not in handout and next_step(page) == "Collect the work"

        # Dee's file is cut off, and Ben and Cy are a day late. The padding makes it a large upload.
        work = {
            "quillada_11_901_quiz.ipynb": filled_in(handout, why="Ada's reason."),
            "quillada_11_902_data.bin": random.Random(1).randbytes(3_000_000),
            "okaforben_LATE_12_903_quiz.ipynb": filled_in(handout, why="Ben's reason.", halve="halve = int"),
            "parkcy_LATE_13_904_quiz.ipynb": filled_in(handout, why="Cy's reason.", total="total = 1"),
            "raodee_14_905_quiz.ipynb": filled_in(handout)[:500],
        }
        follow(page, "Collect the work").get_by_label("The work").set_input_files(
            as_file("all.zip", zipped(work))
        )
        page.get_by_label("The roster").set_input_files(as_file("gradebook.csv", ROSTER.encode()))
        run_step(page, "Collect", "#collect", "4 new")
        assert next_step(page) == "Grade"
        push(page, "Grade")
        expect(page.locator("#grade .outcome")).to_contain_text("Graded 4", timeout=90_000)
        run_step(page, "Look for similar work", "#grade", "Pairs worth a look")
        assert "Commonest mistakes" in follow(page, "See the report").inner_text("body")
        assert "Question 4: settling down" in follow(page, "Ben Okafor").inner_text("body")

        follow(page, "← Back to this student's page").get_by_label("Time of arrival", exact=True).fill(
            "2026-09-25T10:00"
        )
        run_step(page, "Set the time", "#work", "a late penalty of 1")
        page.get_by_label("Points").fill("0,5")
        page.get_by_label("Reason, which the student reads").fill("Helped a friend.")
        push(page, "Adjust")
        follow(follow(page, "Students"), "Cy Park").get_by_label("Until").fill("2099-01-01T12:00")
        push(page, "Give the extension")
        follow(follow(page, "Students"), "Eve Gone").get_by_label("Reason, for staff").fill("Ill.")
        push(page, "Excuse")
        follow(follow(page, "Students"), "Dee Rao")
        page.get_by_label("A good copy").set_input_files(
            as_file("mine.ipynb", filled_in(handout, why="Dee's."))
        )
        run_step(page, "Put it in, and grade it", "#work", "has 7 of 10")
        follow(page, "Drop or credit a question").get_by_label("total").select_option("everyone")
        push(page, "Save")
        assert unlabelled(page) == []

        follow(page, "Markers").get_by_label("Name").fill("Bo")
        push(page, "Invite")
        assert unlabelled(page) == []
        bo = follow(visit(page.get_by_label("The link of Bo").input_value()), "Mark 4")
        for _ in range(3):
            press(bo, "1", "2", "Enter")
        press(bo, "n")
        button(page, "Revoke").click()
        push(page, "Revoke the link")
        assert "revoked" in bo.reload().text()

        page.goto(page.url.replace("/markers", "/a/quiz/return/"))
        assert "Written answers are unmarked" in page.inner_text("#grades")
        page.goto(bo.url)
        press(page, "1", "2", "Enter")
        assert next_step(page) == "Return the grades"
        warnings = follow(page, "Return the grades").inner_text("#grades")
        assert "pay twice" in warnings and "unmarked" not in warnings
        upload = records(download(page, "Download the grades").decode())
        grades = {row["ID"]: row["Quiz (5521)"] for row in upload if row["ID"]}
        assert grades == {"11": "9.5", "12": "7", "13": "9.5", "14": "9.5", "15": "EX"}

        assert next_step(page) == "Return the feedback"
        run_step(follow(page, "Return the feedback"), "Pack the feedback", "#feedback", "Held back from 13")
        assert len(files_in(download(page, "Download the feedback"))) == 3
        assert next_step(page) == "Return the feedback"

        follow(follow(follow(page, "quiz"), "Students"), "Cy Park")
        page.get_by_label("Time of arrival", exact=True).fill("2026-09-25T10:00")
        run_step(page, "Set the time", "#work", "no late penalty")
        page.get_by_label("Until").fill("2026-09-30T12:00")
        push(page, "Change the extension")
        assert next_step(page) == "Return the feedback"
        run_step(follow(page, "Return the feedback"), "Pack the feedback", "#feedback", "packed: 4")
        pages = files_in(download(page, "Download the feedback"))
        [bens] = [data.decode() for name, data in pages.items() if "_12_" in name]
        assert "Missed: Gives an example" in bens and "Helped a friend." in bens
        assert next_step(page) == "✓ Done"

        assert "70" in follow(page, "Totals").locator("tr", has_text="Ben Okafor").inner_text()
        assert [row["total"] for row in records(download(page, "Download as CSV").decode())][:2] == [
            "95",
            "70",
        ]
        assert unlabelled(follow(page, "Settings")) == [] and visit.strays == []

    text = (course / "course.toml").read_text()
    assert text.startswith(SETTINGS) and "due = 2026-09-24 23:59:00" in text and 'credit = "everyone"' in text
    assert not list(course.glob(".pokergrade_cache/site/*/incoming-*"))


def test_marking_goes_on_during_grading_and_a_step_that_a_restart_cut_short_runs_again(course, visit):
    gate = "import time\ntime.sleep(1.5)\ntotal = 465"
    for number in range(6):
        hand_in(course, f"slow{number}", total=gate, why=f"Reason {number}.")
    with Server(course, "serve") as server:
        page = visit(server.link)
        bo = follow(visit(Course(course).markers().invite("bo")), "Mark 5")
        push(page, "Grade")
        expect(page.locator("#running")).to_contain_text("Grading quiz: 1 of 6", timeout=90_000)
        press(bo, "f", "Enter")
        assert bo.inner_text("#status").startswith("Saved 3")

        server.kill()
        expect(page.locator("#running")).to_contain_text("does not answer")
        server.start()
        expect(page.locator("#grade")).to_contain_text("Grading was cut short")
        page.wait_for_load_state()
        run_step(page, "Run it again", "#grade", "that were new or changed")
    quiz = Course(course).assignment("quiz")
    assert all(standing.score is not None for standing in quiz.standings())
    assert {entry.by for entry in quiz.log()} == {"bo"}
